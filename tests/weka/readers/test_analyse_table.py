from runner.analysis.results import results_frame
from runner.comparing.sources import read_source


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
    names = "regression/ttest-table.txt", "experiments/regression.results.arff"
    table, folds = (read_source(weka / name) for name in names)
    means = results_frame(folds).groupby(["dataset", "learner"])["rmse"].mean().round(2)
    assert table.task == "regression"
    assert results_frame(table).set_index(["dataset", "learner"])["rmse"].to_dict() == means.to_dict()
