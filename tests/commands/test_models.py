"""``train``, ``show`` and ``predict``, as a user runs them."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, root_mean_squared_error

import runner

NB = '[[learners]]\nkind = "naive_bayes"\n'
WEATHER = pd.DataFrame(
    {
        "sky": ["sun", "rain", "sun", "fog", "rain", "sun"] * 5,
        "zone": ["01", "02", "02", "01", "x", "01"] * 5,
        "heat": np.arange(30) / 2,
        "play": ["yes", "no", "yes", "no", "no", "no"] * 5,
    }
)


@pytest.fixture
def model(lab):
    WEATHER.to_csv("weather.csv", index=False)
    lab.study('datasets = ["weather.csv"]\n' + NB)
    assert lab.cli("train", lab.file, "--out", "nb.model")[0] == 0
    return "nb.model"


def predictions(lab, model, data, *flags):
    status, out, err = lab.cli("predict", model, data, *flags)
    assert status == 0, err
    return pd.read_csv(io.StringIO(out)), err


def test_train_fits_exactly_as_a_fold_would(lab):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 3)), random.choice(["a", "b"], 60)
    lab.arff("train.arff", X[:40], y[:40])
    lab.arff("test.arff", X[40:], y[40:])
    text = 'datasets = [{ name = "d", train = "train.arff", test = "test.arff" }]\n'
    [fit] = lab.fit(
        text + '[[learners]]\nestimator = "sklearn.ensemble.ExtraTreesClassifier"\nparams.n_estimators = 3'
    ).fits
    lab.cli("train", lab.file, "--out", "m.model")
    found, _ = predictions(lab, "m.model", "test.arff", "--trust")
    assert found.probabilities.map(json.loads).tolist() == fit.predictions.probabilities.tolist()


def test_show_prints_what_train_printed(lab, model):
    printed = lab.cli("train", lab.file, "--out", model)[1]
    assert printed == lab.cli("show", model)[1] + f"\nModel: {model}\n"
    assert printed.startswith('NaiveBayes, trained on 30 rows of weather to predict "play".')


def test_predict_gives_pythons_numbers_and_scores_rows_with_a_class(lab, model):
    found, said = predictions(lab, model, "weather.csv")
    loaded = runner.load_model(model)
    assert list(found.columns) == ["row", "predicted", "confidence", "probabilities"]
    assert found.predicted.tolist() == loaded.predict(WEATHER).tolist()
    assert found.confidence.to_numpy() == pytest.approx(loaded.predict_proba(WEATHER).max(axis=1))
    assert f"{100 * accuracy_score(WEATHER.play, found.predicted):.2f}" in said.split("accuracy")[1].splitlines()[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: rows[["heat", "zone", "sky"]].to_csv("new.csv", index=False),
        lambda rows: rows.assign(play="?", id=range(len(rows))).to_csv("new.csv", index=False),
        lambda rows: rows.assign(play=None).to_csv("new.csv", index=False, sep=";", decimal=","),
        lambda rows: rows.rename(columns=str.upper).assign(SKY=rows.sky.str.title()).to_csv("new.csv", index=False),
        lambda rows: rows.assign(zone=rows.zone.astype(int)).to_csv("new.csv", index=False),
    ],
    ids=["other order, no class", "unknown class, more columns", "semicolons", "capitals", "01 became 1"],
)
def test_new_rows_may_be_saved_in_any_way(lab, model, save):
    expected = predictions(lab, model, "weather.csv")[0][:4]
    save(WEATHER[:4])
    pd.testing.assert_frame_equal(predictions(lab, model, "new.csv")[0], expected)


def test_an_unseen_value_counts_as_missing_with_a_note(lab, model):
    lab.write("new.csv", "sky,zone,heat\nhail,01,3\n?,01,3\nsun,01,3\n")
    found, said = predictions(lab, model, "new.csv")
    assert found.probabilities[0] == found.probabilities[1] != found.probabilities[2]
    assert '"sky" has a value that the model has not seen ("hail")' in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict nb.model few.csv", 'lacks 2 columns that the model needs: "zone" and "heat"'),
        ("predict nb.model words.csv", 'line 2: "warm" in "heat" is not a number'),
        ("predict nb.model weather.csv --out weather.csv", "would replace an input"),
        ("predict weather.csv nb.model", "is not a model file"),
        ("train study.toml --out weather.csv", "exists and is not a model file"),
        ("train study.toml --learner naive_bays --out m", 'did you mean "naive_bayes"?'),
        ("train two.toml --out m", 'choose one with --learner: "naive_bayes" and "zero_r"'),
        ("show nb.model --figure f.svg", "has no tree or network to draw"),
        ("unlabelled.toml", "predict"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(lab, model, arguments, message):
    lab.write("few.csv", "sky,play\nsun,no\nfog,no\n")
    lab.write("words.csv", "sky,zone,heat\nsun,x,warm\nsun,x,3\n")
    lab.write("two.toml", 'datasets = ["weather.csv"]\n' + NB + '[[learners]]\nkind = "zero_r"')
    WEATHER.assign(play="?").to_csv("new.csv", index=False)
    lab.write("unlabelled.toml", 'datasets = [{ name = "w", train = "weather.csv", test = "new.csv" }]\n' + NB)
    before = (lab.folder / "weather.csv").read_bytes()
    status, _, said = lab.cli(*arguments.split())
    assert (status, (lab.folder / "weather.csv").read_bytes()) == (2, before)
    assert message in said


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["c45", "multidn", "tan"])
def test_a_figure_names_every_attribute_that_has_an_edge(lab, kind):
    lab.study(f'datasets = ["builtin:vote"]\n[[learners]]\nkind = "{kind}"')
    lab.cli("train", lab.file, "--out", "m.model")
    assert [lab.cli("show", "m.model", "--figure", f"f.{form}")[0] for form in ("svg", "pdf")] == [0, 0]
    assert (lab.folder / "f.pdf").read_bytes().startswith(b"%PDF")
    drawn = (lab.folder / "f.svg").read_text(encoding="utf-8")
    graphs = runner.load_model("m.model").graphs()
    names = {graph.nodes[edge[0]] for graph in graphs for edge in graph.edges}
    assert len(names) > 3
    assert [name for name in names if name.split("-")[0] not in drawn] == []


def test_show_says_what_a_selector_kept_and_what_select_chose(lab):
    steps = 'steps = [{ estimator = "sklearn.feature_selection.SelectKBest", params = { k = [1, 2] } }]\nselect = true'
    lab.study('datasets = ["builtin:iris"]\n' + NB + steps)
    shown = lab.cli("train", lab.file, "--out", "m.model")[1]
    assert "chosen" in next(line for line in shown.splitlines() if line.startswith("2 "))
    assert "kept 2 of 4 attributes: petallength, petalwidth" in shown


def test_a_model_of_binned_data_bins_new_rows(lab):
    lab.study('datasets = ["builtin:iris"]\npreprocessing.fit_on = "dataset"\n' + NB)
    runner.train(lab.file).save("m.model")
    iris = runner.read_data("builtin:iris")
    expected = runner.NaiveBayes(discretize=True).fit(iris.X, iris.y).predict_proba(iris.X)
    assert runner.load_model("m.model").predict_proba(iris.X) == pytest.approx(expected)


def test_a_numeric_class_is_predicted_and_scored(lab):
    from sklearn.linear_model import LinearRegression

    lab.study('datasets = ["builtin:cpu"]\n[[learners]]\nweka = "LinearRegression -S 1 -C"')
    lab.cli("train", lab.file, "--out", "m.model")
    found, said = predictions(lab, "m.model", "builtin:cpu")
    cpu = runner.read_data("builtin:cpu")
    assert found.predicted.to_numpy() == pytest.approx(LinearRegression().fit(cpu.X, cpu.y).predict(cpu.X), abs=1e-4)
    assert f"{root_mean_squared_error(cpu.y, found.predicted):.6g}" in said


def test_a_text_column_reaches_a_vectoriser_in_training_and_prediction(lab):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    texts = [f"{word} deal number {i}, said the shop" for i, word in enumerate(["good", "bad", "fine", "poor"] * 6)]
    notes = pd.DataFrame({"text": texts, "mood": ["up", "down"] * 12})
    notes.to_csv("notes.csv", index=False)
    lab.study("""
        datasets = [{ path = "notes.csv", string = ["text"] }]
        [[learners]]
        estimator = "sklearn.linear_model.LogisticRegression"
        steps = [{ estimator = "sklearn.feature_extraction.text.TfidfVectorizer" }]
        [[learners]]
        kind = "naive_bayes_multinomial"
        steps = [{ estimator = "sklearn.feature_extraction.text.CountVectorizer" }]
    """)
    new = pd.DataFrame({"text": ["a good shop", "poor and unheard of"]})
    expected = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, notes.mood).predict_proba(new.text)
    assert runner.train(lab.file, "LogisticRegression").predict_proba(new) == pytest.approx(expected)
    lab.cli("train", lab.file, "--learner", "naive_bayes_multinomial", "--out", "m.model")
    new.to_csv("new.csv", index=False)
    assert predictions(lab, "m.model", "new.csv", "--trust")[0].predicted.tolist() == ["up", "down"]
