import shutil
import subprocess

import numpy as np
import pytest

from runner.settings import ReportOptions
from runner.study import DatasetInfo, Fit, LearnerInfo, Predictions, SplitScheme, Study

AWKWARD = [
    "<script>alert(1)</script>",
    "a|b",
    "50%_x $y$ #1 {z}",
    "=1+1",
    "../x",
    "[日本語] Москва ñ 🙂",
    "*a* \\ ~^`&amp;",
]


def _learner(learner):
    return LearnerInfo(learner, "sklearn", learner) if isinstance(learner, str) else learner


def _study(correct, learners, *, folds=5, shares=(100.0,), classes=("no", "yes"), **options):
    """``correct[dataset][learner]`` of each fold's 100 test rows are right, give or take offsets that cancel."""
    learners, k = [_learner(each) for each in learners], len(classes)
    actual, rng = np.arange(100) % k, np.random.default_rng(0)
    study = Study("A study", learners=learners, options=ReportOptions(**options), fit_on="fold")
    validation = f"stratified {folds}-fold cross-validation, seed 1" if folds > 1 else "a 66% split, seed 1"
    for dataset, counts in correct.items():
        info = DatasetInfo(
            dataset,
            relation=dataset,
            n_rows=100 * folds,
            attributes=["a", "b", "c"],
            n_numeric=1,
            n_missing=0,
            class_name="class",
            classes=list(classes),
        )
        info.class_counts, info.validation, info.digest = (
            (np.bincount(actual) * folds).tolist(),
            validation,
            "ab12" * 16,
        )
        study.datasets.append(info)
        for position, (learner, n_right) in enumerate(zip(learners, counts, strict=True)):
            offsets = rng.permutation(np.resize([1, -1], folds) * (np.arange(folds) < folds // 2 * 2))
            for share in shares:
                for fold, offset in enumerate(offsets.tolist(), 1):
                    right = np.arange(100) < n_right + offset - (100 - share) // 10
                    predicted = np.where(right, actual, (actual + 1) % k)
                    probabilities = np.eye(k)[predicted] * 0.6 + 0.4 / k
                    (study.fits if share == 100 else study.curve_fits).append(Fit(
                        dataset, learner.name, fold=fold, share=share,
                        split_scheme=SplitScheme.decode(f"cv:{folds}:1" if folds > 1 else "split:66:1"),
                        n_train=400, n_test=100,
                        predictions=Predictions(np.arange(100), actual, predicted, probabilities),
                        prepare_seconds=0.001, fit_seconds=0.001 * 1.3**position, predict_seconds=0.001,
                        machine={"cpu": "Some CPU", "python": "3.11.0"},
                    ))  # fmt: skip
    return study


def _score_table(scores, learners, better="higher"):
    fits = [
        Fit(dataset, learner, fold=None, metrics={"score": score})
        for dataset, row in scores.items()
        for learner, score in zip(learners, row, strict=True)
        if score is not None
    ]
    infos = [LearnerInfo(name, "table", name, source="/home/ann/scores.csv") for name in learners]
    return Study("Scores", [DatasetInfo(name) for name in scores], infos, fits, score=better)


@pytest.fixture(scope="session")
def make_study():
    return _study


@pytest.fixture(scope="session")
def make_score_table():
    return _score_table


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def pdflatex():
    """Compiles a file in its folder, and gives the log and the PDF's path."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile_file(path):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace", timeout=120)
        assert done.returncode == 0, done.stdout[-2000:]
        return path.with_suffix(".log").read_text(errors="replace")

    return compile_file


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium = driver.chromium.launch(executable_path=program, args=quiet)
        yield chromium
        chromium.close()
