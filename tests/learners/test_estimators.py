import datetime
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV

from runner import KDB, TAN, InputError, MultiDN, NaiveBayes, ZeroR
from runner.filters.views import fit_encoder
from runner.schemes.registry import KINDS

ROWS = [["sun", 30.5, True], ["rain", 12, False], ["sun", None, True], [None, 14, False], ["fog", 9, True]] * 4
PLAY = ["yes", "no", "yes", "no", "no"] * 4


@pytest.mark.parametrize("kind", KINDS)
def test_fit_gives_the_array_cores_output(shipped, problem_of, kind):
    data, problem, learner = shipped("labor"), problem_of("labor"), KINDS[kind].load()()
    if "random_state" in learner.get_params():
        learner.set_params(random_state=1)
    X, y, weights = problem.X[:40], problem.y[:40], problem.weights[:40]
    encoder = fit_encoder(learner.view, X, problem.cards, y, 2, weights)
    learner.fit_arrays(encoder.transform(X), encoder.cards, y, 2, weights)
    expected = learner.predict_arrays(encoder.transform(problem.X[40:])).probabilities
    assert (learner.fit(data.X[:40], data.y[:40]).predict_proba(data.X[40:]) == expected).all()


FORMS = {
    "object array": lambda rows: np.array(rows, object),
    "frame": pd.DataFrame,
    "object frame": lambda rows: pd.DataFrame(rows, dtype=object),
    "nullable types": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "categorical": lambda rows: pd.DataFrame(rows).astype({0: "category"}),
    "reordered categories": lambda rows: pd.DataFrame(rows).astype({0: pd.CategoricalDtype(["sun", "rain", "fog"])}),
    "repeated index": lambda rows: pd.DataFrame(rows, index=[7] * len(rows)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_form_of_the_rows_does_not_matter(form):
    expected = NaiveBayes().fit(ROWS, PLAY).predict_proba(ROWS)
    assert NaiveBayes().fit(form(ROWS), PLAY).predict_proba(ROWS) == pytest.approx(expected)
    assert NaiveBayes().fit(ROWS, PLAY).predict_proba(form(ROWS)) == pytest.approx(expected)


def test_an_unseen_value_counts_as_missing():
    model = NaiveBayes().fit(ROWS, PLAY)
    unseen, missing, seen = model.predict_proba([["hail", None, True], [None, None, True], ["fog", None, True]])
    assert (unseen == missing).all()
    assert (unseen != seen).all()
    assert model.predict_proba([[None, None, None]])[0] == pytest.approx(model.prior_)


def test_codes_match_as_integers_floats_or_text():
    model = NaiveBayes().fit(pd.DataFrame(pd.Categorical(["1", "2"] * 5)), ["a", "b"] * 5)
    assert [model.predict([[value]])[0] for value in (2, 2.0, "2", 1.0)] == ["b", "b", "b", "a"]


def test_dates_are_numbers():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=20)})
    model = MultiDN().fit(days, ["early"] * 10 + ["late"] * 10)
    later = pd.DataFrame({"day": [datetime.date(2019, 1, 1), datetime.date(2021, 1, 1)]})
    assert model.predict(later).tolist() == ["early", "late"]


def test_text_in_a_numeric_column_is_refused_by_name():
    model = MultiDN().fit(pd.DataFrame({"age": [20, 60]}), ["a", "b"])
    with pytest.raises(InputError, match='"age" should hold numbers'):
        model.predict(pd.DataFrame({"age": ["old"]}))


def test_columns_in_another_order_are_refused():
    frame = pd.DataFrame(ROWS, columns=["sky", "heat", "wind"])
    with pytest.raises(ValueError, match="same order"):
        MultiDN().fit(frame, PLAY).predict(frame[["wind", "heat", "sky"]])


def test_a_categorical_y_gives_its_declared_classes():
    model = ZeroR().fit([[0]] * 4, pd.Series(pd.Categorical(["z", "a", "a", "z"], categories=["z", "never", "a"])))
    assert model.classes_.tolist() == ["z", "never", "a"]
    assert model.predict_proba([[0]])[0] == pytest.approx([3 / 7, 1 / 7, 3 / 7])
    assert model.predict([[0]]).tolist() == ["z"]


@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
def test_rows_without_a_class_are_left_out(form):
    model = ZeroR().fit([[0]] * 4, form(["a", None, "b", "b"]))
    assert model.predict_proba([[0]])[0] == pytest.approx([0.4, 0.6])


def test_nan_among_text_labels_is_no_class():
    assert ZeroR().fit([[0]] * 3, ["a", np.nan, "b"]).classes_.tolist() == ["a", "b"]


def test_scorers_that_assume_sorted_classes_get_a_warning(shipped):
    data = shipped("kr-vs-kp")
    X, y = data.X[::10], data.y[::10]
    declared, ordered = NaiveBayes().fit(X, y), NaiveBayes().fit(X, np.asarray(y))
    with pytest.warns(UserWarning, match="sorted order"):
        get_scorer("roc_auc")(declared, X, y)
    with warnings.catch_warnings(action="error"):
        right = roc_auc_score(y == "won", declared.predict_proba(X)[:, 0])
        assert get_scorer("roc_auc")(ordered, X, np.asarray(y)) == pytest.approx(right)
        assert get_scorer("accuracy")(declared, X, y) == ordered.score(X, y)


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (MultiDN(reuse="frist"), "MultiDN: reuse is 'frist'; did you mean \"first\"?"),
        (MultiDN(alpha=5), "MultiDN: alpha is 5; input should be less than 1"),
        (KDB(k=True), "KDB: k is True; input should be a valid integer"),
    ],
)
def test_a_bad_setting_names_itself(learner, message):
    with pytest.raises(InputError) as error:
        learner.fit(ROWS, PLAY)
    assert str(error.value) == message


@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [0, 0], [1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        ZeroR().fit([[0], [1]], ["a", "b"], weights)


def test_a_grid_search_may_pass_numpy_numbers():
    X, y = [["a", "a"], ["b", "b"], ["a", "b"], ["b", "a"]] * 6, [0, 0, 1, 1] * 6
    assert GridSearchCV(KDB(), {"k": np.arange(2)}, cv=2, error_score="raise").fit(X, y).best_params_ == {"k": 1}


def test_a_setting_in_another_letter_case_is_not_taken_for_some_other_one():
    with pytest.raises(InputError, match='did you mean "weka"'):
        TAN(tree="WEKA").fit([[0], [1]], [0, 1])
