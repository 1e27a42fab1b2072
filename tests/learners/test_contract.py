"""What every registered learner must do. A new kind is tested here without a word being added."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

import runner
from runner.learners.estimators import estimator_class
from runner.schemes.declaration import Scheme
from runner.schemes.lines import read_line, write_line
from runner.schemes.registry import KINDS, all_classes, scheme_class

CASES = [(kind, task) for kind in KINDS["learner"] for task in scheme_class(kind).tasks]
each_case = pytest.mark.parametrize(("kind", "task"), CASES)
SETTINGS = {
    "mlp": {"epochs": 30},
    "vote": {"base": ["knn", "random_tree"]},
    "stacking": {"base": ["knn", "rep_tree"], "combiner": "rep_tree"},
    "filtered": {"filter": "standardize", "base": "knn"},
}
"""Where the defaults are slow, or learn nothing."""


def estimator(kind, task, n_classes=3):
    regressor = task == "regression" and len(scheme_class(kind).tasks) == 2
    costs = {"base": "naive_bayes", "cost_matrix": (1 - np.eye(n_classes)).tolist()}
    return estimator_class(kind, regressor)(**(costs if kind == "cost_sensitive" else SETTINGS.get(kind, {})))


def rows(kind, task):
    """Numbers and labels with gaps, and a class that follows the first column. Its values are not declared in order."""
    random = np.random.default_rng(1)
    codes = np.arange(90) % 3
    X = pd.DataFrame({"size": 9.0 * codes + random.random(90), "noise": random.integers(5, size=90).astype(float)})
    X["rest"] = 20 - X["size"]
    if not scheme_class(kind).needs_counts:
        X["colour"] = pd.Categorical(random.choice(["red", "grün", "a b"], 90), ["red", "never", "grün", "a b"])
        X = X.mask(random.random(X.shape) < 0.03)
    return X, pd.Series(pd.Categorical.from_codes(codes, ["z", "a", "m"]) if task == "classification" else 5.0 * codes)


def answers(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") and len(model.classes_) else model.predict(X)


@pytest.mark.parametrize("declared", all_classes(), ids=lambda declared: declared.kind)
def test_a_scheme_says_what_it_and_its_settings_are(declared):
    assert scheme_class(declared.kind, declared.family) is declared
    assert declared.__doc__ and declared().description()
    assert [name for name, field in declared.model_fields.items() if not field.description] == []
    if line := write_line(declared()):
        assert write_line(read_line(line, Scheme)) == line
    if declared.weka and declared.kind != "cost_sensitive":  # whose line needs the costs
        assert read_line(declared.weka_class(), Scheme).weka_class() == declared.weka_class()


def test_declarations_load_no_heavy_library():
    code = "import sys; from runner.schemes.registry import all_classes; all_classes(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numba", "pandas", "scipy", "sklearn", "matplotlib"}.isdisjoint(loaded)


@each_case
def test_the_constructors_defaults_are_the_experiment_files(kind, task):
    made = type(estimator(kind, task))()
    assert made.learner() == scheme_class(kind)()
    assert getattr(runner, type(made).__name__) is type(made)


@pytest.mark.slow
@each_case
def test_a_saved_model_is_data_and_answers_as_before(kind, task, tmp_path):
    X, y = rows(kind, task)
    fitted = estimator(kind, task).fit(X, y)
    fitted.save(tmp_path / "saved.model")
    model = runner.load_model(tmp_path / "saved.model")

    np.testing.assert_array_equal(answers(model, X[X.columns[::-1]]), answers(fitted, X))
    assert model.predict(X).tolist() == fitted.predict(X).tolist()
    assert model.describe() == fitted.describe() != ""
    assert json.loads(json.dumps(model.details())) == json.loads(json.dumps(fitted.details()))
    assert model.graphs() == fitted.model_.graphs()
    assert all(0 <= end < len(graph.nodes) for graph in model.graphs() for edge in graph.edges for end in edge[:2])


@pytest.mark.slow
@each_case
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    n_rows=st.integers(1, 25),
    cards=st.lists(st.sampled_from([0, 0, 1, 2, 5]), min_size=1, max_size=4),
    n_classes=st.integers(1, 4),
    gaps=st.sampled_from([0, 0.3, 1]),
)
def test_any_small_table_gives_predictions_or_a_message(kind, task, seed, n_rows, cards, n_classes, gaps):
    random = np.random.default_rng(seed)
    columns = [
        pd.Categorical(random.integers(c, size=n_rows), range(c)) if c else random.choice(4, n_rows) for c in cards
    ]
    X = pd.DataFrame(dict(enumerate(columns))).mask(random.random((n_rows, len(cards))) < gaps)
    y = pd.Categorical(random.integers(n_classes, size=n_rows), range(n_classes))
    y, weights = (
        y if task == "classification" else y.codes * 1.5,
        random.choice([0.5, 1, 40] if seed % 2 else [1], n_rows),
    )
    try:
        model = estimator(kind, task, n_classes).fit(X, y, weights)
    except runner.InputError:
        no_error_to_cost = kind == "cost_sensitive" and n_classes == 1
        assert scheme_class(kind).needs_counts or no_error_to_cost or n_rows < 10  # too few rows for inner folds
        return
    found = answers(model, X)
    assert np.isfinite(found).all() and model.describe()
    assert answers(model, X[-1:]) == pytest.approx(found[-1:], abs=1e-9)
    if task == "classification":
        assert found.shape == (n_rows, n_classes) and (found >= 0).all()
        assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)


WEIGHTS_ARE_COUNTS = {"zero_r", "naive_bayes", "tan", "kdb", "multibn", "chisqdn", "multidn", "weighted_multidn", "c45"}
"""The others follow Weka, which draws rows at random, counts rows, or scales a step or a vote."""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(("kind", "task"), [case for case in CASES if case[0] != "cost_sensitive"])
def test_scikit_learns_checks_pass(kind, task):
    """A cost matrix fits one number of classes, and the checks try several."""
    excused = [] if kind in WEIGHTS_ARE_COUNTS else ["dense", "sparse"]
    excused = {f"check_sample_weight_equivalence_on_{form}_data": "a weight is not a repeated row" for form in excused}
    if scheme_class(kind).needs_counts:
        worded = ("check_fit_non_negative", "check_positive_only_tag_during_fit", "check_estimators_nan_inf")
        excused |= dict.fromkeys(worded, "it refuses such values in our words")
    if kind == "stacking":
        excused["check_fit2d_1sample"] = "it refuses a single row in our words"
    results = check_estimator(estimator(kind, task), expected_failed_checks=excused, on_fail=None)
    assert {result["check_name"]: repr(result["exception"]) for result in results if result["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40
