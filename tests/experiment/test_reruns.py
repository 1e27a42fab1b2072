"""What is fitted again, and what never is."""

import shutil

import pandas as pd
import pytest

from runner import shipped
from runner.errors import InputError
from runner.filters import views as encoding
from runner.learners.bayes.naive_bayes import NaiveBayes

STUDY = """\
datasets = ["flowers.arff"]
[validation]
folds = 3
[[learners]]
kind = "naive_bayes"
[[learners]]
kind = "knn"
k = [1, 3]
"""


@pytest.fixture
def done(lab):
    shutil.copy(shipped.DATA / "uci" / "iris.arff", lab.folder / "flowers.arff")
    lab.first = lab.fit(STUDY)
    assert lab.fitted == 9
    return lab


def test_a_second_run_fits_nothing_and_leaves_the_store_alone(done):
    before = (done.out / "results.sqlite").read_bytes()
    assert done.outputs(done.fit(frozen=True)) == done.outputs(done.first)
    assert done.fitted == 0
    assert (done.out / "results.sqlite").read_bytes() == before


def test_months_later_only_the_new_baseline_is_fitted(done, tmp_path_factory):
    moved = tmp_path_factory.mktemp("elsewhere") / "copy"
    shutil.copytree(done.folder, moved)
    done.folder, done.out, done.file = moved, moved / "out", moved / "study.toml"
    (moved / "flowers.arff").rename(moved / "renamed.arff")
    text = STUDY.replace("flowers", "renamed").replace(
        '"naive_bayes"', '"naive_bayes"\nname = "NB"\ndiscretize = false'
    )
    study = done.fit(text + '[[learners]]\nkind = "zero_r"\n[report]\nmetrics = ["kappa", "auc"]', frozen=True)
    assert done.fitted == 3
    assert {fit.dataset for fit in study.fits} == {"renamed"}
    assert done.accuracy(study, "NB") == done.accuracy(done.first, "naive_bayes")


def test_the_report_has_only_what_is_now_asked_for_and_the_rest_is_kept(done):
    assert {fit.learner for fit in done.fit(STUDY.replace("[1, 3]", "[3, 5]")).fits} == {
        "naive_bayes",
        "knn (k=3)",
        "knn (k=5)",
    }
    assert done.fitted == 3
    done.fit(STUDY)
    assert done.fitted == 0


def test_more_repeats_add_only_the_new_ones(done):
    done.fit(STUDY.replace("folds = 3", "folds = 3\nrepeats = 2"), frozen=True)
    assert done.fitted == 9


@pytest.mark.parametrize(
    ("old", "new", "fits", "reason"),
    [
        ('"naive_bayes"', '"naive_bayes"\ndiscretize = true', 3, "its settings have changed"),
        ("folds = 3", "folds = 3\nseed = 2", 9, "the splits have changed"),
        ('"flowers.arff"', '{ path = "flowers.arff", drop = ["petalwidth"] }', 9, "the data has changed"),
        ("[validation]", '[preprocessing]\nfit_on = "dataset"\n[validation]', 9, "the data has changed"),
    ],
)
def test_an_edit_reruns_what_it_changes_unless_frozen(done, old, new, fits, reason):
    before = (done.out / "results.sqlite").read_bytes()
    with pytest.raises(InputError, match=f"(?s)--frozen.*{reason}"):
        done.fit(STUDY.replace(old, new), frozen=True)
    assert (done.out / "results.sqlite").read_bytes() == before
    done.fit()
    assert done.fitted == fits
    assert reason in done.said


@pytest.mark.parametrize("row", ["5.1,3.5,1.4,0.3,Iris-setosa", "5.1,3.5,1.4,0.2,Iris-setosa,{2}"])
def test_one_changed_cell_or_weight_outdates_a_dataset(done, row):
    path = done.folder / "flowers.arff"
    path.write_text(path.read_text().replace("5.1,3.5,1.4,0.2,Iris-setosa", row, 1))
    done.fit()
    assert done.fitted == 9


def test_a_new_algorithm_version_reruns_that_learner_alone(done, monkeypatch):
    monkeypatch.setattr(NaiveBayes, "version", NaiveBayes.version + 1)
    done.fit()
    assert (done.fitted, "version has changed" in done.said) == (3, True)
    monkeypatch.setattr(encoding, "VERSION", encoding.VERSION + 1)
    done.fit()
    assert done.fitted == 9


def test_refit_takes_a_learner_or_a_whole_grid(done):
    for name, fits in [("knn (k=3)", 3), ("knn", 6)]:
        assert done.outputs(done.fit(refit=(name,))) == done.outputs(done.first)
        assert done.fitted == fits
    with pytest.raises(InputError, match='did you mean "naive_bayes"'):
        done.fit(refit=("naive",))
    with pytest.raises(InputError, match="--fresh was given"):
        done.fit(fresh=True, frozen=True)


MIXED = """
    datasets = ["builtin:labor", "builtin:zoo"]
    [validation]
    folds = 4
    [[learners]]
    kind = "multidn"
    reuse = ["none", "best_logl"]
    [[learners]]
    estimator = "sklearn.ensemble.ExtraTreesClassifier"
    params = { n_estimators = 3 }
    [[learners]]
    kind = "mlp"
    epochs = 3
    [emm]
    datasets = ["builtin:emotions"]
    depth = 1
    top = 5
    refits = 2
    draws = 5
    permutations = 2
"""


def test_two_workers_give_the_same_results_as_one(lab):
    one, two = lab.fit(MIXED, jobs=1), lab.fit(jobs=2, out=lab.folder / "two")
    assert lab.outputs(one) == lab.outputs(two)
    assert [task.value for task in one.minings[0].results] == [task.value for task in two.minings[0].results]
    assert all(task.status == "ok" for task in one.minings[0].results)
    lab.fit(MIXED.replace("permutations = 2", "permutations = 5"), frozen=True)
    assert lab.fitted == 3


def test_every_learner_is_charged_the_whole_cost_of_a_shared_fold(lab):
    study = lab.fit('datasets = ["builtin:diabetes"]\n[[learners]]\nkind = "kdb"\nk = [1, 2]')
    seconds = pd.DataFrame([(f.fold, f.prepare_seconds) for f in study.fits], columns=["fold", "seconds"])
    assert (seconds.groupby("fold").seconds.nunique() == 1).all()
    assert (seconds.seconds > 0).all()
