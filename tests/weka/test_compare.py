import pandas as pd
import pytest

from runner.api import run_experiment
from runner.cli import main
from runner.datasets.text import read_text


@pytest.fixture
def compare(tmp_path, capsys):
    """Run the verb, and give its exit status and all that it printed."""

    def run(*arguments):
        status = main(["compare", "--out", str(tmp_path / "out"), *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


def test_the_report_leads_with_the_agreement_and_check_applies_its_tolerance(compare, converted_run, weka, tmp_path):
    sources = converted_run("percentage-split"), weka / "experiments/percentage-split.results.arff"
    status, printed = compare(*sources, "--check")
    report = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert status == 0 and "equal in 59 of 60 shared folds" in printed
    assert report.split("\n## ")[1].startswith("Agreement between the sources")
    status, printed = compare(*sources, "--check", "--tolerance", "0.1")
    assert status == 1 and "IBk -I -K 3 on iris" in printed.partition("Check failed")[2]


def test_check_fails_if_nothing_matched(compare, weka):
    status, printed = compare(weka / "3.9.7/cli-J48-diabetes.txt", weka / "3.9.7/cli-IBk3-vote.txt", "--check")
    assert status == 1 and "nothing matched" in printed


def test_one_results_file_is_enough(compare, weka, tmp_path):
    assert compare(weka / "3.9.7-de/two-runs.csv.gz", "--metrics", "f1", "--baseline", "J48")[0] == 0
    tests = pd.read_csv(tmp_path / "out/tests.csv").query("test == 'corrected_t' and metric == 'f1'")
    assert (tests["dataset"].tolist(), tests["n"].tolist()) == (["iris", "labor"], [20, 20])
    assert "first declared class" in (tmp_path / "out/report.md").read_text(encoding="utf-8")


def test_a_table_of_errors_is_led_by_the_lowest(compare, tmp_path):
    (tmp_path / "errors.csv").write_text("dataset,<b>high,low\na,3,1\nb,4,2\nc,9,5\n")
    status, printed = compare(tmp_path / "errors.csv", "--lower-is-better")
    rows = [line.split()[0] for line in printed.splitlines() if line.startswith(("low", "<b>"))]
    assert (status, rows) == (0, ["low", "<b>high"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--metrics", "kapa"], 'did you mean "kappa"'),
        (["--metrics", "f1"], "--positive"),
        (["--metrics", "f1", "--positive", "goood"], 'did you mean "good"'),
        (["--baseline", "J47"], 'did you mean "J48"'),
        (["--lower-is-better"], "for score tables"),
        (["--tolerance", "1"], "goes with --check"),
        (["--match", "labor"], "OLD=NEW"),
        (["absent.arff"], "no such file"),
    ],
)
def test_bad_arguments_write_nothing(compare, weka, tmp_path, options, message):
    status, printed = compare(weka / "3.9.7/explorer-J48-labor.txt", *options)
    assert status == 2 and message in printed
    assert not (tmp_path / "out").exists()


def test_a_runs_own_report_is_not_overwritten(compare, converted_run):
    folder = converted_run("percentage-split")
    status, printed = compare(folder, "--out", folder)
    assert status == 2 and "another folder" in printed


def test_an_experiment_shows_wekas_results_beside_its_learners(weka, tmp_path):
    (tmp_path / "old.csv").write_text(read_text(weka / "3.9.7-de/two-runs.csv.gz"))
    (tmp_path / "study.toml").write_text(
        'datasets = ["builtin:labor"]\n[report]\nweka_results = ["old.csv"]\n[[learners]]\nkind = "naive_bayes"\n'
    )
    results = run_experiment(tmp_path / "study.toml", out=tmp_path / "out", jobs=1).results
    assert results["learner"].unique().tolist() == ["naive_bayes", "NaiveBayes", "J48"]
    assert "equal in 10 of 10 shared folds" in (tmp_path / "out/report.md").read_text(encoding="utf-8")
