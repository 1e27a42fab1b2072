import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import read_source
from runner.errors import InputError


def test_experimenter_results_have_the_means_of_wekas_analyse_table(weka):
    folds = results_frame(read_source(weka / "experiments/crossvalidation.results.arff.gz"))
    for name in ("3.9.7/analyse-tab.txt", "3.6.14/ttest-table.txt"):
        table = results_frame(read_source(weka / name))
        both = table.merge(
            folds.groupby(["dataset", "learner"], as_index=False)["accuracy"].mean(), on=["dataset", "learner"]
        )
        assert (len(table), len(both)) == (30, 6)
        assert both["accuracy_x"].tolist() == both["accuracy_y"].round(2).tolist()


def test_errors_of_a_numeric_class_are_not_taken_for_errors_of_probabilities(weka):
    with pytest.raises(InputError, match="not from classification"):
        read_source(weka / "regression/ttest-table.txt")
