import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.metrics import pool

CSV = "3.9.7-de/two-runs.csv.gz"


@pytest.mark.parametrize(
    "name", ["3.9.7/pred-J48-iris.txt", "3.9.7/pred-J48-iris-distribution.csv", "3.6.14/pred-J48-iris-distribution.txt"]
)
def test_a_listing_gives_each_fold(weka, name):
    study = read_source(weka / name)
    experimenter = [fit for fit in read_source(weka / CSV).fits if (fit.dataset, fit.learner) == ("iris", "J48")][:10]
    ours = results_frame(study)
    assert ours["n_correct"].tolist() == [fit.metrics["n_correct"] for fit in experimenter]
    assert {fit.split_scheme.encode() for fit in study.fits} == {""}
    assert ours["log_loss"].isna().all()
    if "distribution" in name:
        assert ours["mae"].tolist() == pytest.approx([fit.metrics["mae"] for fit in experimenter], abs=5e-4)


@pytest.mark.parametrize("name", ["awkward-listing.txt", "awkward-listing.csv", "awkward-listing-3.6.txt"])
def test_a_listing_with_awkward_labels_attributes_and_an_unlabelled_row(weka, name):
    study = read_source(weka / "cases" / name)
    rows = pool(fit.predictions for fit in study.fits)
    assert (rows.actual.tolist(), rows.predicted.tolist()) == ([1, 3, 0, 2, 1, 3, 0], [0, 3, 2, 1, 2, 3, 1])
    assert study.datasets[0].classes[1:] == ["a,b", "1:2 +", "it's"]
    assert rows.scores is None if name == "awkward-listing.txt" else rows.scores[0].tolist() == [0.999, 0.001, 0, 0]


@pytest.mark.parametrize("lines", [9, 26, 101, 150])
def test_a_cut_off_listing_is_refused(weka, lines):
    with pytest.raises(InputError, match="cut off"):
        parse_source("\n".join(read_text(weka / "3.9.7/pred-J48-iris.txt").split("\n")[:lines]), "J48-iris.txt")
