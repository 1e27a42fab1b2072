import sqlite3
import tomllib
from contextlib import closing

import pandas as pd
import pytest

import runner
from runner.api import run_experiment
from runner.cli import main
from runner.comparing.sources import read_source
from runner.datasets.text import read_text
from runner.report.names import learner_labels
from runner.schemes.short_lines import normalise
from runner.shipped import DATA


@pytest.fixture
def compare(tmp_path, capsys):
    """Run the verb, and give its exit status and all that it printed."""

    def run(*arguments):
        status = main(["compare", "--out", str(tmp_path / "out"), *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


def zero_r_run(folder, start='datasets = ["builtin:labor"]'):
    folder.with_suffix(".toml").write_text(f'{start}\n[[learners]]\nkind = "zero_r"')
    return run_experiment(folder.with_suffix(".toml"), out=folder, jobs=1).report.parent


def test_check_fails_on_an_unfinished_run(compare, tmp_path):
    whole, part = zero_r_run(tmp_path / "whole"), zero_r_run(tmp_path / "part")
    with closing(sqlite3.connect(part / "results.sqlite")) as store, store:
        store.execute("DELETE FROM results WHERE rowid > 3")
    status, printed = compare(whole, part, "--check")
    assert status == 1 and "lack 7 fits" in printed


def test_only_the_source_that_leaks_labels_is_said_to(compare, tmp_path):
    leaky = zero_r_run(tmp_path / "leaky", 'datasets = ["builtin:labor"]\npreprocessing.fit_on = "dataset"')
    printed = compare(zero_r_run(tmp_path / "sound"), leaky)[1]
    assert printed.count("leaks") == printed.count("In leaky alone") == 1


def test_the_report_leads_with_the_agreement_and_check_applies_its_tolerance(compare, converted_run, weka, tmp_path):
    sources = converted_run("percentage-split"), weka / "experiments/percentage-split.results.arff"
    status, printed = compare(*sources, "--check")
    report = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert status == 0 and "equal in 59 of 60 shared folds" in printed
    assert report.split("\n## ")[1].startswith("Agreement between the sources")
    status, printed = compare(*sources, "--check", "--tolerance", "0.1")
    assert status == 1 and "IBk -I -K 3 on iris" in printed.partition("Check failed")[2]


@pytest.mark.slow
def test_a_saved_applied_study_runs_without_java_and_agrees_with_weka(compare, weka, tmp_path, monkeypatch):
    for variable in ("WEKA_JAR", "JAVA_HOME", "PATH"):
        monkeypatch.setenv(variable, "")
    saved, file = weka / "experiments/applied.xml", tmp_path / "experiment.toml"
    assert main(["init", str(tmp_path), "--from-weka", str(saved), "--data", str(DATA)]) == 0
    assert "jar" not in tomllib.loads(file.read_text(encoding="utf-8"))
    assert main([str(file), "--out", str(tmp_path / "ours"), "--jobs", "1"]) == 0
    results = weka / "experiments/applied.results.arff.gz"
    status, printed = compare(tmp_path / "ours", results, "--check")
    assert status == 0 and "equal in 120 of 120 shared folds" in printed
    exported = read_source(tmp_path / "ours/weka_results.arff")
    assert [each.name for each in exported.learners] == [normalise(each.scheme) for each in exported.learners]
    assert [normalise(each.scheme) for each in exported.learners] == [
        each.name for each in read_source(results).learners
    ]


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
    assert (status, rows[:2]) == (0, ["low", "<b>high"])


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


def test_tables_of_fractions_are_checked_in_hundredths_and_never_mixed_with_percentages(compare, tmp_path):
    for name, scores in {"a": "0.95,0.9", "near": "0.95,0.903", "far": "0.95,0.5", "percent": "95,90"}.items():
        (tmp_path / f"{name}.csv").write_text(f"dataset,A,B\niris,{scores}\nvote,{scores}\n")
    others = ("near", "far", "percent")
    assert [compare(tmp_path / "a.csv", tmp_path / f"{name}.csv", "--check")[0] for name in others] == [0, 1, 2]
    assert "add --lower-is-better" in compare(tmp_path / "a.csv", "--metrics", "log_loss")[1]


def test_a_table_in_percent_is_brought_to_the_metrics_scale(compare, weka, tmp_path):
    (tmp_path / "paper.csv").write_text("dataset,Theirs\nlabor,86\n")
    assert compare(weka / "3.9.7/explorer-J48-labor.txt", tmp_path / "paper.csv", "--metrics", "auc")[0] == 0
    assert pd.read_csv(tmp_path / "out/results.csv")["auc"].tolist() == pytest.approx([0.695, 0.86])


@pytest.mark.parametrize(
    ("keys", "warned"), [('class = "class"', False), ('drop = ["pension"]', True), ('class = "vacation"', True)]
)
def test_a_run_on_an_altered_dataset_is_not_silently_set_beside_wekas(compare, weka, tmp_path, keys, warned):
    run = zero_r_run(tmp_path / "run", f'datasets = [{{ path = "builtin:labor", {keys} }}]')
    compare(run, weka / "3.9.7-de/two-runs.csv.gz")
    assert ("different problems" in (tmp_path / "out/report.md").read_text(encoding="utf-8")) == warned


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


def test_a_frame_is_compared_with_wekas_file_from_python(weka, tmp_path):
    scores = pd.DataFrame({"Mine": [0.97, 0.8]}, index=["iris", "labor"])
    result = runner.compare(scores, weka / "3.9.7-de/two-runs.csv.gz", out=tmp_path, quiet=True)
    assert result.results.query("learner == 'Mine'")["accuracy"].tolist() == [97, 80]
    assert (result.report.is_file(), len(result.study.datasets)) == (True, 2)


def test_a_split_beside_cross_validation_is_warned_of(compare, weka, tmp_path):
    _, printed = compare(*sorted((weka / "cases/mixed").iterdir()))
    for text in (printed, (tmp_path / "out/report.md").read_text(encoding="utf-8")):
        assert "NaiveBayes by percentage split (14 test rows)" in text


def test_a_nested_scheme_is_labelled_by_what_is_inside(weka):
    labels = learner_labels(read_source(weka / "experiments/applied.results.arff.gz").learners)
    assert list(labels.values())[4:6] == ["AdaBoostM1 (J48)", "J48 after Discretize"]
