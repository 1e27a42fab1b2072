"""The verbs, as a user types them."""

import gzip
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from runner import read_arff, run_experiment, shipped

NB = '[[learners]]\nkind = "naive_bayes"\n'
RESULT_COLUMNS = (
    "dataset learner kind repeat fold status n_train n_test n_correct accuracy prepare_seconds fit_seconds "
    "predict_seconds calls complexity error"
)


def test_a_run_gives_wekas_predictions_and_its_report_needs_only_the_store(lab, fixtures):
    shutil.copy(shipped.DATA / "uci" / "labor.arff", lab.folder)
    lab.study('datasets = ["*.arff"]\nreport.predictions = true\n' + NB + '[[learners]]\nkind = "multidn"')
    status, said, _ = lab.cli(lab.file)
    out = lab.folder / "reports" / "study"
    assert status == 0
    assert "reports/study/report.html" in said
    assert "NaiveBayes" in said
    results = pd.read_csv(out / "results.csv")
    assert list(results.columns[:16]) == RESULT_COLUMNS.split()
    assert (results[results.kind == "multidn"].complexity > 0).all()

    ours = pd.read_csv(out / "predictions.csv").query("learner == 'naive_bayes'")
    weka = pd.read_csv(io.BytesIO(gzip.decompress((fixtures / "experiment" / "labor-NaiveBayes.csv.gz").read_bytes())))
    assert (ours.row - 1).tolist() == weka.row.tolist()
    assert (ours.fold - 1).tolist() == weka.fold.tolist()
    np.testing.assert_allclose([json.loads(cell) for cell in ours.probabilities], weka.iloc[:, -2:], atol=1e-9)

    (lab.folder / "labor.arff").unlink()
    lab.file.unlink()
    (lab.folder / "alone").mkdir()
    shutil.copy(out / "results.sqlite", lab.folder / "alone")
    assert lab.cli("report", "alone")[0] == 0
    for name in ("report.md", "report.html", "results.csv", "tests.csv", "predictions.csv", "weka_results.arff"):
        assert (lab.folder / "alone" / name).read_bytes() == (out / name).read_bytes()
    assert lab.cli("report", "alone", "--metrics", "kappa,AUC")[0] == 0
    assert {"kappa", "auc"} <= set(pd.read_csv(lab.folder / "alone" / "tests.csv").metric)
    for metrics, message in [("kapa", 'did you mean "kappa"'), ("f1", "positive")]:
        status, _, error = lab.cli("report", "alone", "--metrics", metrics)
        assert (status, message in error) == (2, True)


def test_awkward_names_stay_text_and_choose_no_path(lab):
    names = ["<script>alert(1)</script>", "a|b", "50%_x", "=1+1", "../x", "[bold]'; DROP TABLE results;--"]
    datasets = ", ".join(f'{{ name = "{name}", path = "builtin:iris" }}' for name in names)
    tables = "".join(f'[[learners]]\nname = "{name}"\nkind = "knn"\nk = {k + 1}\n' for k, name in enumerate(names))
    lab.study(f'title = "{names[0]}"\ndatasets = [{datasets}]\nvalidation.folds = 2\n{tables}')
    result = run_experiment(lab.file, lab.out, quiet=True)
    assert set(result.results.learner) == set(result.results.dataset) == set(names)
    assert "'=1+1" in set(pd.read_csv(lab.out / "results.csv").learner)
    assert "<script>alert" not in result.report.read_text()
    assert result.fitted == 12
    assert lab.cli("export", lab.file, "--out", lab.out / "folds")[0] == 0
    assert len(list((lab.out / "folds").iterdir())) == len(names)
    assert sorted(path.name for path in lab.folder.iterdir()) == ["out", "study.toml"]
    assert names[-1] in lab.cli("check", lab.file)[1]


def test_check_says_what_is_stored_new_and_outdated_and_writes_nothing(lab):
    rows = "".join(f"v{i};p{i // 4};{i % 7},5;{'ja' if i % 8 < 2 else 'nein'}\n" for i in range(48))
    lab.write("visits.csv", "visit;patient;dose;ill\n" + rows)
    head = 'datasets = [{ path = "visits.csv", group = "patient", positive = "ja" }]\nvalidation.folds = 3\n'
    status, said, _ = lab.cli("check", lab.study(head + NB))
    assert (status, "0 stored, 3 new, 0 outdated" in said) == (0, True)
    assert all(text in said for text in ("dose", "numeric", "Positives (ja)", "Test groups", "visit"))
    assert not (lab.folder / "reports").exists()
    lab.fit(head + NB + '[[learners]]\nkind = "knn"')
    lab.study(head + NB + '[[learners]]\nkind = "knn"\nk = 2\n[[learners]]\nkind = "kdb"\nk = [1, 2]')
    said = lab.cli("check", lab.file, "--out", lab.out)[1]
    assert all(text in said for text in ("3 stored, 6 new, 3 outdated", "its settings have changed", "kdb (k=2)"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('datasets = ["absent.arff"]', "absent.arff"),
        ('datasets = ["builtin:irsi"]', 'did you mean "iris"'),
        ('datasets = ["builtin:iris", "builtin:uci"]', "iris"),
        ('datasets = [{ path = "builtin:iris", class = "petalwidth" }]', 'needs a nominal class, and "petalwidth" is numeric'),
        ('datasets = [{ path = "builtin:vote", positive = "democrats" }]', 'did you mean "democrat"'),
        ('datasets = ["builtin:iris"]\nvalidation.folds = 151', "more than the 150 rows"),
        ('datasets = ["builtin:iris"]\nreport.baseline = "naive"', "line 2: report.baseline"),
        ('datasets = ["builtin:vote"]\nreport.metrics = ["f1"]', 'positive = "republican"'),
        ('datasets = ["builtin:iris"]\nreport.networks = ["vote"]', "which is no dataset"),
        ('datasets = ["builtin:iris"]\nreport.weka_results = ["absent.arff"]', "absent.arff"),
        ('datasets = [{ path = "absent.arff", optional = true }]', "nothing to run"),
        ('datasets = ["builtin:uci"]\nlimits.tasks = 100', "280 tasks or more"),
    ],
)  # fmt: skip
def test_bad_input_is_refused_before_anything_is_written(lab, text, message):
    status, said, error = lab.cli(lab.study(f"{text}\n{NB}"))
    assert (status, said) == (2, "")
    assert message in error
    assert not (lab.folder / "reports").exists()


def test_a_wrong_verb_or_file_gets_a_message(lab):
    for arguments, message in [(["chekc", "a.toml"], 'did you mean "check"'), (["a.toml"], "a.toml"), (["report", "."], "results.sqlite")]:  # fmt: skip
        status, _, error = lab.cli(*arguments)
        assert (status, message in error) == (2, True)


def test_help_and_a_typo_need_no_heavy_library(lab):
    lab.study('datasets = ["builtin:iris"]\n[[learners]]\nkind = "multidn"\nreuse = "frist"')
    code = "import sys; from runner.cli import main; print(main(['study.toml']), *sys.modules)"
    status, *modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert status == "2"
    assert not {"numba", "sklearn", "pandas", "scipy", "matplotlib"} & set(modules)


def test_init_copies_the_experiments_and_keeps_edits(lab):
    assert lab.cli("init")[0] == 0
    edited = lab.write("experiments/uci_reuse.toml", "# mine")
    assert "left as it is" in lab.cli("init")[1]
    assert edited.read_text() == "# mine"
    assert lab.cli("check", "experiments/own_study/own_study.toml")[0] == 0


@pytest.mark.parametrize("path", sorted(shipped.EXPERIMENTS.glob("**/*.toml")), ids=lambda path: path.stem)
def test_every_shipped_experiment_is_valid(lab, path):
    status, said, error = lab.cli("check", path)
    assert (status, error, "The file is valid" in said) == (0, "", True)


def test_the_example_study_shows_what_grouping_changes(lab):
    lab.file = shipped.EXPERIMENTS / "own_study" / "own_study.toml"
    study = lab.fit()
    assert all(fit.status == "ok" for fit in study.fits)
    assert lab.accuracy(study, "1-NN", "known speakers") > 95 > 70 > lab.accuracy(study, "1-NN", "new speakers")


def test_init_writes_a_working_experiment_for_the_users_files(lab):
    frame = read_arff(shipped.DATA / "uci" / "iris.arff").frame
    (lab.folder / "my data").mkdir()
    frame.to_csv(lab.folder / "my data" / "it's [1].csv", sep=";", decimal=",", index=False)
    shutil.copy(shipped.DATA / "uci" / "vote.arff", lab.folder / "my data")
    assert lab.cli("init", "project", "--data", "my data")[0] == 0
    lab.file = lab.folder / "project" / "experiment.toml"
    study = lab.fit()
    assert lab.accuracy(study, "C4.5", "vote") == pytest.approx(96.3218, abs=1e-4)  # Weka's J48
    assert lab.accuracy(study, "NB", "it's [1]") == pytest.approx(96)
    status, _, error = lab.cli("init", "project", "--data", "my data/vote.arff")
    assert (status, "exists already" in error) == (2, True)


def test_inspect_prints_a_summary_or_everything(lab):
    path = lab.arff("a.arff", [[1.5], [2.0]], ["p", "q"])
    assert "x0" in lab.cli("inspect", path)[1]
    assert json.loads(lab.cli("inspect", path, "--json")[1])["rows"] == [[1.5, "p"], [2.0, "q"]]


@pytest.mark.parametrize(("view", "learner"), [("raw", "tan"), ("binned", "tan"), ("scaled", "svm")])
def test_exported_folds_give_the_same_results_as_given_splits(lab, view, learner):
    table = f'[[learners]]\nkind = "{learner}"'
    own = lab.fit('datasets = ["builtin:labor"]\nvalidation.folds = 3\n' + table)
    assert lab.cli("export", lab.file, "--out", "folds", "--view", view)[0] == 0
    files = 'train = "folds/labor/repeat1-fold{fold}-train.arff", test = "folds/labor/repeat1-fold{fold}-test.arff"'
    given = [lab.fit(f"datasets = [{{ {files.replace('{fold}', str(fold))} }}]\n{table}").fits[0] for fold in (1, 2, 3)]
    for ours, again in zip(own.fits, given, strict=True):
        np.testing.assert_allclose(again.predictions.probabilities, ours.predictions.probabilities)
    listed = pd.read_csv(lab.folder / "folds" / "labor" / "test-rows.csv")
    assert listed.row.tolist() == [row + 1 for fit in own.fits for row in fit.predictions.rows]


def test_a_users_own_report_stops_the_run_before_any_fit(lab):
    mine = lab.write("out/report.md", "My draft")
    lab.study('datasets = ["builtin:iris"]\n[[learners]]\nkind = "zero_r"\n')
    status, _, error = lab.cli(lab.file, "--out", lab.out)
    assert (status, mine.read_text(), lab.stored()) == (2, "My draft", 0)
    assert "report.md" in error


def test_no_learner_is_always_timed_first(lab):
    lab.study('datasets = ["builtin:iris"]\n[validation]\nrepeats = 3\n[[learners]]\nkind = "knn"\nk = [1, 2, 3]\n')
    tasks = list(lab.plan().fits.values())
    assert [task.batch for task in tasks] == [batch for batch in range(30) for _ in range(3)]
    assert {task.algorithm for task in tasks[::3]} == {"knn (k=1)", "knn (k=2)", "knn (k=3)"}


def test_folds_too_small_for_the_headline_metric_are_pointed_out(lab):
    text = 'datasets = ["builtin:labor"]\n[[learners]]\nkind = "zero_r"\n[report]\nmetrics = ["kappa"]\n[validation]\n'
    for folds, warned in ((5, False), (57, True)):
        lab.study(f"{text}folds = {folds}")
        assert ('aggregate = "pooled"' in lab.cli(lab.file, "--jobs", 1)[2]) == warned


def test_other_labels_among_the_attributes_are_pointed_out(lab):
    lab.study('datasets = ["builtin:emotions"]\n[[learners]]\nkind = "zero_r"\n')
    assert "multi-label" in lab.plan().study.datasets[0].warnings[0]
