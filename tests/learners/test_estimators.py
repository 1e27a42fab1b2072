import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV

from runner import KDB, SVM, TAN, InputError, MultiDN, NaiveBayes, ZeroR, read_arff

ROWS = [["sun", 30.5, True], ["rain", 12, False], ["sun", None, True], [None, 14, False], ["fog", 9, True]] * 4
PLAY = ["yes", "no", "yes", "no", "no"] * 4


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


def test_a_categorical_y_gives_its_declared_classes_sorted_and_ties_go_to_the_first_declared():
    model = ZeroR().fit([[0]] * 4, pd.Series(pd.Categorical(["z", "a", "a", "z"], categories=["z", "never", "a"])))
    assert model.classes_.tolist() == ["a", "never", "z"]
    assert model.predict_proba([[0]])[0] == pytest.approx([3 / 7, 1 / 7, 3 / 7])
    assert model.predict([[0]]).tolist() == ["z"]


@pytest.mark.parametrize("form", [list, pd.Series, pd.Categorical])
def test_rows_without_a_class_are_left_out(form):
    model = ZeroR().fit([[0]] * 4, form(["a", None, "b", "b"]))
    assert model.predict_proba([[0]])[0] == pytest.approx([0.4, 0.6])


def test_nan_among_text_labels_is_no_class():
    assert ZeroR().fit([[0]] * 3, ["a", np.nan, "b"]).classes_.tolist() == ["a", "b"]


@pytest.mark.parametrize("learner", [NaiveBayes(), SVM()], ids=repr)
@pytest.mark.parametrize("scorer", ["roc_auc", "neg_log_loss"])
def test_scorers_give_the_same_for_declared_and_for_sorted_classes(shipped, learner, scorer):
    data = shipped("kr-vs-kp")
    X, y = data.X[::10], data.y[::10]
    assert list(y.cat.categories) != sorted(y.cat.categories)
    scores = [get_scorer(scorer)(learner.fit(X, classes), X, classes) for classes in (y, np.asarray(y))]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_what_is_kept_by_class_follows_classes_():
    model = NaiveBayes().fit([[0]] * 4, pd.Categorical(list("zzza"), categories=["z", "a"]))
    assert model.prior_ == pytest.approx([2 / 6, 4 / 6])


def test_string_attributes_are_left_out_as_in_a_run(lab):
    rows = "".join(f"id{i % 2},1,{'ab'[i % 2]}\n" for i in range(10))
    header = "@relation r\n@attribute id string\n@attribute x real\n@attribute c {a,b}\n@data\n"
    data = read_arff(lab.write("ids.arff", header + rows))
    assert NaiveBayes().fit(data.X, data.y).predict_proba(data.X) == pytest.approx(0.5)


def test_the_modules_of_release_1_0_still_hold_their_estimators():
    from runner.learners.augmented_bayes import TAN as then

    assert then is TAN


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
    assert TAN(tree="CMI").learner().tree == "cmi"
