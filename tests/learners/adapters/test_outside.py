"""Own classifiers, given splits, groups, steps and selection, against scikit-learn run by hand."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from runner import read_data
from runner.errors import InputError
from runner.learners.adapters.calls import Labels

HEAD = 'datasets = ["builtin:iris"]\n[validation]\nfolds = 3\n'
NB = '[[learners]]\nkind = "naive_bayes"\n'
MINE = """
    import numpy as np

    class Mine:
        def fit(self, X, y):
            {line}
            self.answer = np.unique(y)[pick()]

        def predict(self, X):
            return np.full(len(X), self.answer)
"""


def answers(study, learner="Mine"):
    return {int(code) for fit in study.fits if fit.learner == learner for code in fit.predictions.predicted}


@pytest.mark.parametrize(
    ("helper", "line"),
    [
        ("code/helper.py", "from helper import pick"),
        ("code/tools/deep.py", "from tools.deep import pick"),
        ("code/helper.py", "import importlib; pick = importlib.import_module('hel' + 'per').pick"),
        ("code/statistics.py", "from statistics import pick"),
        ("helper.py", "from helper import pick"),
        ("tools/helper.py", "from tools.helper import pick"),
        ("code/lib/late.py", "import sys; sys.path.append(__file__[:-7] + 'lib'); from late import pick"),
    ],
)
def test_an_edit_to_an_imported_module_refits_that_learner_alone(lab, helper, line):
    lab.write("code/mine.py", MINE.format(line=line))
    lab.write(helper, "def pick(): return 0")
    assert answers(lab.fit(HEAD + NB + '[[learners]]\nestimator = "code/mine.py:Mine"')) == {0}
    lab.write(helper, "def pick(): return 2")
    assert answers(lab.fit()) == {2}
    assert (lab.fitted, "Mine: 3 stored results are outdated, as its source code has changed" in lab.said) == (3, True)
    lab.write("unrelated.py", "x = 1")
    lab.fit()
    assert lab.fitted == 0


def test_a_module_on_a_path_that_the_file_adds_counts_too(lab):
    start = (
        "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\nfrom far import pick\n"
    )
    lab.write("mine.py", start + "if True:" + MINE.format(line="pass"))
    for answer in (1, 2):
        lab.write("lib/far.py", f"def pick(): return {answer}")
        assert answers(lab.fit(HEAD + '[[learners]]\nestimator = "mine.Mine"')) == {answer}


@pytest.mark.parametrize("line", ["from .helper import pick", "from method.helper import pick"])
def test_a_file_inside_a_package_imports_from_it(lab, line):
    lab.write("method/__init__.py", "")
    lab.write("method/mine.py", MINE.format(line=line))
    for answer in (1, 2):
        lab.write("method/helper.py", f"def pick(): return {answer}")
        assert answers(lab.fit(HEAD + '[[learners]]\nestimator = "method/mine.py:Mine"')) == {answer}


def test_a_module_that_cannot_be_watched_is_pointed_out(lab):
    line = "import sys; sys.path.append(__file__[:-7] + 'b' + 'in'); from unseen import pick"
    lab.write("mine.py", MINE.format(line=line))
    lab.write("bin/unseen.py", "def pick(): return 0")
    lab.study(HEAD + '[[learners]]\nestimator = "mine.py:Mine"')
    assert lab.cli(lab.file, "--out", lab.out, "--jobs", 1)[0] == 0
    assert "edits to unseen.py go unnoticed" in (lab.out / "details.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("generator", "draw"),
    [
        ("np.random.default_rng(5)", "integers"),
        ("np.random.RandomState(5)", "randint"),
        ("random.Random(5)", "randrange"),
    ],
)
def test_a_generator_at_the_top_of_the_file_starts_every_fit_anew(lab, generator, draw):
    start = f"import random\nimport numpy as np\nrng = {generator}\ndef pick(): return rng.{draw}(3)\n"
    lab.write("mine.py", start + "if True:" + MINE.format(line="pass"))
    exec(start, by_hand := {})
    study = lab.fit('datasets = ["builtin:iris"]\n[[learners]]\nestimator = "mine.py:Mine"')
    assert answers(study) == {by_hand["pick"]()}


def test_a_second_class_of_one_name_is_new_and_outdates_nothing(lab):
    for answer in (0, 1):
        lab.write(f"m{answer}.py", MINE.format(line=f"pick = lambda: {answer}"))
    lab.fit(first := HEAD + '[[learners]]\nestimator = "m0.py:Mine"\n')
    lab.fit(first + '[[learners]]\nname = "rival"\nestimator = "m1.py:Mine"\n', frozen=True)
    assert (lab.fitted, "outdated" in lab.said) == (3, False)


def test_select_passes_over_a_variant_that_the_rows_are_too_few_for(lab):
    knn = '[[learners]]\nestimator = "sklearn.neighbors.KNeighborsClassifier"\nselect = true\n'
    fit = lab.fit(HEAD + knn + "params = { n_neighbors = [500, 3] }").fits[0]
    assert (fit.details["selected"], "passed over" in fit.details["warnings"][0]) == ({"n_neighbors": 3}, True)
    assert "n_neighbors" in lab.fit(HEAD + knn + "params = { n_neighbors = [500, 600] }").fits[0].error


def test_a_class_that_is_a_number_is_named_by_that_number(lab):
    assert lab.fit('datasets = [{ path = "builtin:wine", positive = 2 }]\n' + NB).datasets[0].positive == "2"
    y = np.array([0, 2, 1])
    assert Labels.of("123", y).encode(y).tolist() == [1, 3, 2]
    assert Labels.of("123", y, {"xgboost"}).encode(y).tolist() == [0, 2, 1]


def test_two_files_of_one_name_keep_their_own_helpers(lab):
    text = HEAD
    for answer, folder in enumerate("ab"):
        lab.write(f"{folder}/mine.py", MINE.format(line="from helper import pick"))
        lab.write(f"{folder}/helper.py", f"def pick(): return {answer}")
        text += f'[[learners]]\nname = "{folder}"\nestimator = "{folder}/mine.py:Mine"\n'
    study = lab.fit(text)
    assert (answers(study, "a"), answers(study, "b")) == ({0}, {1})


@pytest.mark.parametrize(
    ("code", "message"),
    [("x = 1\ndef (", "mine.py, line 2: SyntaxError"), ("x = 1\ny = 1 / 0", "mine.py, line 2, in <module>: ZeroDiv")],
)
def test_a_file_that_cannot_be_imported_is_refused_at_its_line(lab, code, message):
    lab.write("mine.py", code)
    with pytest.raises(InputError, match=message):
        lab.fit(HEAD + '[[learners]]\nestimator = "mine.py:Mine"')


def test_each_input_form_is_what_it_says_and_is_the_learners_own(lab):
    lab.write(
        "forms.py",
        """
        import numpy as np

        class Expects:
            def __init__(self, form):
                self.form = form

            def fit(self, X, y):
                if self.form == "frame":
                    assert X.shape[1] == 16 and X["pension"].dtype == "category" and X.isna().any().any()
                    return
                assert np.isfinite(X).all() and X.max() > 0
                assert {"numeric": X.max() > 30 and X.shape[1] > 16, "scaled": X.max() == 1,
                        "binned": X.dtype.kind == "i" and X.shape[1] == 16}[self.form]
                X[:] = 0

            def predict(self, X):
                return ["good"] * len(X)
        """,
    )
    forms = ["numeric", "scaled", "binned", "frame"] * 2
    tables = [
        f'[[learners]]\nname = "{i}"\nestimator = "forms.py:Expects"\ninput = "{form}"\nparams.form = "{form}"\n'
        + 'steps = [{ estimator = "sklearn.preprocessing.FunctionTransformer" }]\n' * (i > 3)
        for i, form in enumerate(forms)
    ]
    study = lab.fit('datasets = ["builtin:labor"]\n' + "".join(tables))
    assert [fit.error for fit in study.fits if fit.error] == []
    assert lab.accuracy(study) == pytest.approx(100 * 37 / 57)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("def predict(self, X): return np.full(len(X), 0.5)", "has the value 0.5"),
        ("def predict(self, X): return np.zeros(3)", "shape (3,) for 50 rows"),
        ("def predict_proba(self, X): return np.full((len(X), 3), 0.5)", "not probabilities"),
        ("def predict_proba(self, X): return np.full((len(X), 2), 0.5)", "not (50, 3)"),
    ],
)
def test_output_that_makes_no_sense_fails_the_fit(lab, method, message):
    lab.write("mine.py", MINE.format(line="pick = int") + f"\n        {method}\n")
    assert all(message in fit.error for fit in lab.fit(HEAD + '[[learners]]\nestimator = "mine.py:Mine"').fits)


def test_a_given_split_equals_scikit_learn_by_hand(lab):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(160, 6)), rng.choice(["pear", "apple", "fig"], 160)
    X[:, 0] += y == "fig"
    classes = ["pear", "unseen", "fig", "apple"]
    lab.arff("a-train.arff", X[:100], y[:100], classes=classes)
    lab.arff("a-test.arff", X[100:], y[100:], classes=classes)
    forest, selected = lab.fit("""
        datasets = [{ name = "a", train = "a-train.arff", test = "a-test.arff" }]
        [[learners]]
        estimator = "sklearn.ensemble.RandomForestClassifier"
        params = { n_estimators = 4, random_state = 3, class_weight = { fig = 5 } }
        [[learners]]
        estimator = "sklearn.linear_model.LogisticRegression"
        steps = [{ estimator = "sklearn.feature_selection.SelectKBest", params = { k = 2 } }]
    """).fits
    by_hand = [
        RandomForestClassifier(4, random_state=3, class_weight={"apple": 1, "fig": 5, "pear": 1}),
        make_pipeline(SelectKBest(k=2), LogisticRegression()),
    ]
    for fit, model in zip((forest, selected), by_hand, strict=True):
        model.fit(X[:100], y[:100])
        assert [classes[code] for code in fit.predictions.predicted] == model.predict(X[100:]).tolist()
        np.testing.assert_allclose(fit.predictions.probabilities[:, [3, 2, 0]], model.predict_proba(X[100:]))


def test_weights_are_used_or_the_learner_says_that_it_cannot(lab):
    rng = np.random.default_rng(1)
    X, y, weights = rng.normal(size=(60, 2)), rng.choice(["a", "b"], 60), rng.integers(1, 9, 60)
    lab.arff("w.arff", X, y, weights)
    linear, neighbours = lab.fit("""
        datasets = ["w.arff"]
        validation.train_percent = 50
        [[learners]]
        estimator = "sklearn.linear_model.LogisticRegression"
        [[learners]]
        estimator = "sklearn.neighbors.KNeighborsClassifier"
    """).fits
    test = linear.predictions.rows
    train = np.setdiff1d(np.arange(60), test)
    expected = LogisticRegression().fit(X[train], y[train], weights[train]).predict_proba(X[test])
    np.testing.assert_allclose(linear.predictions.probabilities, expected, atol=1e-6)
    assert linear.predictions.weights.tolist() == weights[test].tolist()
    assert "weights, which KNeighborsClassifier cannot use" in neighbours.error


def test_feature_selection_and_select_stay_at_chance_on_wide_noise(lab):
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(120, 1000)).round(3), np.array(["a", "b"] * 60)
    lab.arff("noise.arff", X, y)
    lab.arff("leaked.arff", SelectKBest(k=20).fit_transform(X, y), y)
    study = lab.fit("""
        datasets = ["noise.arff", "leaked.arff"]
        validation.folds = 5
        [[learners]]
        kind = "naive_bayes"
        steps = [{ estimator = "sklearn.feature_selection.SelectKBest", params = { k = [5, 20] } }]
        select = true
    """)
    assert lab.accuracy(study, dataset="noise") < 62 < 75 < lab.accuracy(study, dataset="leaked")
    assert {fit.details["selected"]["k"] for fit in study.fits} <= {5, 20}


@pytest.mark.parametrize("metric", ["accuracy", "log_loss"])
def test_select_picks_the_better_candidate_and_then_equals_it(lab, metric):
    grid = '[[learners]]\nestimator = "sklearn.ensemble.ExtraTreesClassifier"\n'
    grid += "params = { n_estimators = 8, min_samples_leaf = [60, 3] }\n"
    study = lab.fit(f'report.metrics = ["{metric}"]\n' + HEAD + grid + grid + 'select = true\nname = "chosen"')
    outputs = lab.outputs(study)
    for fold in (1, 2, 3):
        assert outputs["iris", "chosen", 1, fold, 100] == outputs["iris", study.learners[1].name, 1, fold, 100]
    assert [fit.details["selected"] for fit in study.fits if fit.learner == "chosen"] == [{"min_samples_leaf": 3}] * 3


def test_groups_govern_folds_splits_curves_and_inner_folds(lab):
    """Features identify the patient and nothing else, so any leak gives 1-NN a perfect score."""
    rng = np.random.default_rng(3)
    patient = np.repeat(np.arange(120), 5)
    X = rng.normal(size=(120, 4))[patient] + rng.normal(scale=1e-3, size=(600, 4))
    lab.arff("visits.arff", np.column_stack([patient, X]), rng.choice(["ill", "well"], 120)[patient])
    text = """
        datasets = [{ path = "visits.arff", group = "x0" }, { name = "leaky", path = "visits.arff", drop = ["x0"] }]
        validation = { %s, curve = [50] }
        [[learners]]
        kind = "knn"
        k = [1, 3]
        select = true
    """
    for scheme in ("folds = 5", "train_percent = 50, repeats = 3"):
        study = lab.fit(text % scheme)
        assert lab.accuracy(study, dataset="visits") < 62 < 85 < lab.accuracy(study, dataset="leaky")
        grouped = [fit for fit in study.all_fits if fit.dataset == "visits"]
        assert np.mean([fit.details["inner_scores"] for fit in grouped]) < 62
        assert {fit.share for fit in grouped} == {50, 100}
        assert all(fit.n_train % 5 == 0 for fit in grouped)
    assert "x0" not in study.datasets[0].attributes


def test_vowel_is_easy_only_for_known_speakers(lab):
    study = lab.fit("""
        datasets = [
          { name = "mixed", path = "builtin:vowel", drop = ["Train or Test"] },
          { name = "by speaker", path = "builtin:vowel", drop = ["Train or Test"], group = "Speaker Number" },
        ]
        [[learners]]
        kind = "knn"
    """)
    assert lab.accuracy(study, dataset="mixed") > 98
    assert 52 < lab.accuracy(study, dataset="by speaker") < 68


def test_samplers_change_training_rows_only(lab):
    imblearn = pytest.importorskip("imblearn")
    study = lab.fit("""
        datasets = ["builtin:diabetes"]
        validation.train_percent = 66
        [[learners]]
        estimator = "sklearn.neighbors.KNeighborsClassifier"
        steps = [{ estimator = "imblearn.over_sampling.SMOTE", params = { random_state = 1 } }]
        [[learners]]
        kind = "zero_r"
        steps = [{ estimator = ["imblearn.under_sampling.RandomUnderSampler", "imblearn.over_sampling.SMOTE"] }]
    """)
    data, split = read_data("builtin:diabetes"), lab.plan().data[0].splits[0]
    X, y = data.X.to_numpy(), data.y.cat.codes.to_numpy()
    model = imblearn.pipeline.make_pipeline(imblearn.over_sampling.SMOTE(random_state=1), KNeighborsClassifier())
    expected = model.fit(X[split.train], y[split.train]).predict(X[split.test])
    assert study.fits[0].predictions.predicted.tolist() == expected.tolist()
    for balanced in study.fits[1:]:
        assert balanced.predictions.probabilities.tolist() == [[0.5, 0.5]] * len(split.test)


def test_nominal_attributes_stay_nominal_through_a_selector(lab):
    text = 'datasets = ["builtin:vote"]\n[[learners]]\nkind = "tan"\n[[learners]]\nkind = "tan"\nname = "all"\n'
    study = lab.fit(text + 'steps = [{ estimator = "sklearn.feature_selection.SelectKBest", params = { k = "all" } }]')
    for plain, stepped in zip(study.fits[::2], study.fits[1::2], strict=True):
        np.testing.assert_allclose(stepped.predictions.probabilities, plain.predictions.probabilities)


def test_survey_codes_give_the_results_of_real_gaps(lab):
    rng = np.random.default_rng(4)
    X, y = rng.integers(20, 60, size=(60, 2)), rng.choice(["no", "yes"], 60)
    X[::4, 0] = 99
    coded = lab.arff("coded.arff", X, y)
    lab.write("gaps.arff", coded.read_text().replace("99", "?"))
    datasets = '{ path = "coded.arff", missing = { x0 = [99] } }, "gaps.arff", { name = "raw", path = "coded.arff" }'
    study = lab.fit(f"datasets = [{datasets}]\n" + NB)
    outputs = lab.outputs(study)
    coded, gaps, raw = (outputs[name, "naive_bayes", 1, 1, 100] for name in ("coded", "gaps", "raw"))
    assert coded == gaps != raw


def test_a_selector_that_keeps_everything_changes_nothing(lab):
    text = 'datasets = ["builtin:labor"]\n[[learners]]\nkind = "c45"\n[[learners]]\nkind = "c45"\nname = "all"\n'
    study = lab.fit(text + 'steps = [{ estimator = "sklearn.feature_selection.SelectKBest", params = { k = "all" } }]')
    outputs = lab.outputs(study)
    assert all(outputs["labor", "all", 1, fold, 100] == outputs["labor", "c45", 1, fold, 100] for fold in range(1, 11))
    assert "after SelectKBest" in study.learners[1].description.replace("sklearn.feature_selection.", "")


def test_a_class_of_the_running_script_is_refused_as_edits_to_it_cannot_be_noticed(lab, monkeypatch):
    monkeypatch.setattr("__main__.Mine", LogisticRegression, raising=False)
    with pytest.raises(InputError, match=r"\.py:Mine"):
        lab.fit(HEAD + '[[learners]]\nestimator = "__main__.Mine"')


def test_weights_reach_the_estimators_inside_a_search(lab):
    rng = np.random.default_rng(1)
    X, y, weights = rng.normal(size=(60, 2)), rng.choice(["a", "b"], 60), rng.integers(1, 9, 60)
    lab.arff("w.arff", X, y, weights)
    plain, searched = lab.fit("""
        datasets = ["w.arff"]
        validation.train_percent = 50
        [[learners]]
        estimator = "sklearn.linear_model.LogisticRegression"
        [[learners]]
        estimator = "sklearn.model_selection.GridSearchCV"
        params = { estimator = { estimator = "sklearn.linear_model.LogisticRegression" }, param_grid = { C = [[1.0]] } }
    """).fits
    np.testing.assert_allclose(searched.predictions.probabilities, plain.predictions.probabilities)


def test_one_of_our_estimators_named_as_an_outside_one_is_outdated_by_its_version(lab, monkeypatch):
    lab.fit(HEAD + '[[learners]]\nestimator = "runner.ZeroR"')
    monkeypatch.setattr("runner.learners.rules.zero_r.ZeroR.version", 99)
    lab.fit()
    assert (lab.fitted, "outdated" in lab.said) == (3, True)


def test_a_regressor_gets_wekas_folds_and_gives_its_own_numbers(lab):
    from sklearn.linear_model import Ridge

    ridge = '[[learners]]\nestimator = "sklearn.linear_model.Ridge"'
    study, cpu = lab.fit('datasets = ["builtin:cpu"]\n' + ridge), read_data("builtin:cpu")
    for fit in study.fits:
        test, train = cpu.frame.index.isin(fit.predictions.rows), ~cpu.frame.index.isin(fit.predictions.rows)
        expected = Ridge().fit(cpu.X[train], cpu.y[train]).predict(cpu.X.loc[fit.predictions.rows])
        assert (fit.predictions.predicted, fit.n_train) == (pytest.approx(expected), len(test) - test.sum())
    with pytest.raises(InputError, match="Ridge is a regressor"):
        lab.fit(HEAD + ridge)
    with pytest.raises(InputError, match="J48 needs a nominal class"):
        lab.fit('datasets = ["builtin:cpu"]\n[[learners]]\nkind = "c45"')


def test_sparse_rows_reach_an_estimator_that_takes_them_and_are_dense_for_the_others(lab):
    rows = "".join(f"{{{i % 2} 3, 2 {'ab'[i % 2]}}}\n" for i in range(20))
    lab.write("s.arff", f"@relation r\n@attribute u real\n@attribute v real\n@attribute c {{a,b}}\n@data\n{rows}")
    lab.write(
        "forms.py",
        """
        from sklearn.naive_bayes import GaussianNB, MultinomialNB

        class Sparse(MultinomialNB):
            def fit(self, X, y):
                assert X.nnz == len(y)
                return super().fit(X, y)
        """,
    )
    study = lab.fit('datasets = ["s.arff"]\n[[learners]]\nestimator = ["forms.py:Sparse", "forms.py:GaussianNB"]')
    assert [fit.error for fit in study.fits if fit.error] == []
    assert lab.accuracy(study) == 100
