import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.errors import InputError
from runner.experiment.file.grid import Grid
from runner.experiment.file.learners import expand_learners
from runner.experiment.file.reader import read_experiment

IRIS = 'datasets = ["builtin:iris"]\n'
NB = '[[learners]]\nkind = "naive_bayes"\n'
TREE = '[[learners]]\nestimator = "sklearn.tree.DecisionTreeClassifier"\n'


def learners(lab, text):
    return expand_learners(read_experiment(lab.study(text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (IRIS + NB + '[[learners]]\nkind = "multidn"\nreuse = ["none", "frist"]', 'line 6: learners[2].reuse is "frist"; did you mean "first"?'),
        (IRIS + '[[learners]]\nkind = "multidn"\nresue = "first"', 'line 4: learners[1].resue is not a known key; did you mean "reuse"?'),
        (IRIS + '[[learners]]\nkind = "naive_bays"', 'line 3: learners[1].kind is "naive_bays"; did you mean "naive_bayes"?'),
        (IRIS + '[[learners]]\nkind = "J48"', 'did you mean "c45"?'),
        (IRIS + '[[learners]]\nknid = "knn"', 'learners[1].knid is not a known key; did you mean "kind"?'),
        (IRIS + '[[learner]]\nkind = "knn"', 'line 2: learner is not a known key; did you mean "learners"?'),
        (IRIS + "[validation]\nfodls = 5\n" + NB, 'line 3: validation.fodls is not a known key; did you mean "folds"?'),
        (IRIS + '[validation]\nfolds = "5"\n' + NB, 'validation.folds is "5"; it should be a whole number'),
        (IRIS + "[validation]\nfolds = 1\n" + NB, "validation.folds is 1; it should be greater than or equal to 2"),
        (IRIS + "[validation]\nfolds = 5\ntrain_percent = 66\n" + NB, "both folds and train_percent"),
        (IRIS + "[validation]\ntrain_percent = 0.66\n" + NB, "write 66, not 0.66"),
        (IRIS + "[validation]\ncurve = [0.25, 0.5, 1]\n" + NB, "write 25, not 0.25"),
        (NB + IRIS, "above the first table"),
        ("[validation]\n" + IRIS + NB, "validation.datasets is not a known key here; it belongs at the top"),
        (IRIS + "folds = 5\n" + NB, "it belongs under [validation]"),
        ('datasets = [\n"builtin:iris",\n{ path = "a.arff", clas = "y" },\n]\n' + NB, 'line 3: datasets[2].clas is not a known key; did you mean "class"?'),
        (IRIS + '[report]\nmetrics = ["acuracy"]\n' + NB, 'report.metrics[1] is "acuracy"; did you mean "accuracy"?'),
        ('[emm]\ndatasets = ["builtin:emotions"]\nbeamwidth = 3', 'emm.beamwidth is not a known key; did you mean "beam_width"?'),
        (IRIS + NB + NB, 'learners[2] is a second learner called "naive_bayes"'),
        (IRIS, "no learner"),
        ("", "nothing to run"),
        (IRIS + '[[learners]]\nkind = "knn"\nk = true', "k is true; it should be a whole number"),
        (IRIS + '[[learners]]\nkind = "knn"\nk = []', "is an empty list"),
        (IRIS + '[[learners]]\nkind = "knn"\nk = [1, 1]', "holds 1 twice"),
        (IRIS + '[[learners]]\nkind = "knn"\nselect = true', "needs a grid"),
        (IRIS + '[[learners]]\nkind = "knn"\nparams = { k = 3 }', "write other settings directly"),
        (IRIS + '[[learners]]\nkind = "knn"\ninput = "frame"', "is only for an estimator"),
        (IRIS + TREE + "params = { max_dept = 3 }", 'did you mean "max_depth"?'),
        (IRIS + TREE + "max_depth = 3", "belongs inside params"),
        (IRIS + '[[learners]]\nestimator = "sklearn.tree.DecisionTreeClasifier"', 'did you mean "DecisionTreeClassifier"?'),
        (IRIS + '[[learners]]\nestimator = "absent_package.Thing"', "is it installed?"),
        (IRIS + '[[learners]]\nestimator = "mine.py:Mine"', "there is no file"),
        (IRIS + '[[learners]]\nweka = "J48 -Z"', "J48 -Z is not implemented; to run it in Weka"),
        (IRIS + "[[learners]]\nkind = knn", "line 3: not valid TOML (Invalid value); text needs quotes"),
        (IRIS + "[[learners]]\nkind = “knn”", "not curly ones"),
        (IRIS + 'title\u00a0= "Pasted"', "no-break or invisible space"),
        ('datasets = ["C:\\Users\\me\\a.arff"]', "single quotes"),
        ("@relation a\n@attribute x numeric", "is data, not an experiment file"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (IRIS + TREE + "params = { max_depth = " + "[" * 30 + "]" * 30 + " }", "[limits] nesting"),
        (IRIS + "[validation]\nrepeats = 1_000_000_000\n" + NB, "[limits] tasks"),
        (IRIS + TREE + "[learners.params]\n" + "".join(f"p{i} = [1, 2, 3]\n" for i in range(40)), "[limits] tasks"),
    ],
    ids=lambda value: value[-40:],
)  # fmt: skip
def test_a_mistake_names_itself_and_its_cure(lab, text, message):
    with pytest.raises(InputError) as error:
        learners(lab, text)
    assert message in str(error.value)
    assert "study.toml" in str(error.value)


CLEAN = (
    'title = "Größe"\n' + IRIS + '[report]\nmetrics = ["auc"]\n[[learners]]\nkind = "multidn"\ntest = ["bic", "g2"]\n'
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("multidn", "MultiDN").replace("bic", "BIC").replace("auc", "AUC").encode(),
        CLEAN.replace("kind", "Kind").replace("test =", "Test =").replace("[report]", "[Report]").encode(),
        CLEAN.replace('["auc"]', '"auc"').replace('["builtin:iris"]', '"builtin:iris"').encode(),
        CLEAN.replace("[[learners]]", "[learners]").encode(),
    ],
    ids=range(9),
)
def test_a_file_as_users_save_it_means_the_same(lab, content):
    expected = read_experiment(lab.study(CLEAN))
    lab.file.write_bytes(content)
    found = read_experiment(lab.file)
    assert expand_learners(found) == expand_learners(expected)
    assert (found.experiment.title, found.experiment.report) == ("Größe", expected.experiment.report)
    assert found.experiment.datasets == expected.experiment.datasets


def test_a_grid_names_only_what_varies(lab):
    text = IRIS + '[[learners]]\nkind = "multidn"\ntest = ["bic", "g2"]\nreuse = ["none", "first"]\nalpha = [0.01]'
    found = learners(lab, text)
    assert [learner.info.name for learner in found] == [
        "multidn (test=bic, reuse=none)",
        "multidn (test=bic, reuse=first)",
        "multidn (test=g2, reuse=none)",
        "multidn (test=g2, reuse=first)",
    ]
    assert {learner.info.settings["alpha"] for learner in found} == {0.01}


def test_params_hold_lists_none_functions_and_estimators(lab):
    text = """
        datasets = ["builtin:iris"]
        [[learners]]
        estimator = "sklearn.ensemble.BaggingClassifier"
        params = { estimator = { estimator = "sklearn.tree.DecisionTreeClassifier", params = { max_depth = [2, "None"] } } }
        steps = [
          { estimator = "sklearn.preprocessing.MinMaxScaler", params = { feature_range = [[-1, 1]] } },
          { estimator = "sklearn.feature_selection.SelectKBest", params = { score_func = "mutual_info_classif" } },
        ]
    """
    found = learners(lab, text)
    assert [learner.info.name for learner in found] == [f"BaggingClassifier (max_depth={d})" for d in (2, None)]
    assert [learner.learner.estimator.build(7, {}).estimator.max_depth for learner in found] == [2, None]
    scaler, selector = (step.build(7, {}) for step in found[0].learner.steps)
    assert (scaler.feature_range, selector.score_func.__name__) == ((-1, 1), "mutual_info_classif")
    assert found[0].learner.estimator.build(7, {}).random_state == 7


def test_wekas_line_and_our_keys_are_one_learner(lab):
    text = IRIS + '[[learners]]\nweka = "J48 -C 0.1 -M 5"\n[[learners]]\nweka = "J48"\n'
    line, default, ours = learners(lab, text + '[[learners]]\nkind = "c45"\nconfidence = 0.1\nmin_leaf = 5')
    assert (line.info.name, default.info.name) == ("J48 -C 0.1 -M 5", "J48")
    assert line.learner.settings_digest() == ours.learner.settings_digest() != default.learner.settings_digest()


@given(st.dictionaries(st.sampled_from("abcd"), st.lists(st.integers(), min_size=1, max_size=3, unique=True)))
def test_a_grid_is_the_product_of_its_lists(axes):
    from sklearn.model_selection import ParameterGrid

    found = [table["params"] for _, table in Grid({"params": axes})]
    assert sorted(sorted(table.items()) for table in found) == sorted(sorted(p.items()) for p in ParameterGrid(axes))


@pytest.mark.parametrize(
    ("table", "condition"),
    [
        ('kind = "svm"\ngamma = [0.1, 1]', "kernel is rbf"),
        ('kind = "multidn"\nalpha = [0.01, 0.05]', "test is g2 or chi2"),
        ('kind = "c45"\npruned = false\nconfidence = [0.1, 0.2]', "pruned is true"),
    ],
)
def test_a_grid_over_a_setting_without_effect_is_refused(lab, table, condition):
    with pytest.raises(InputError, match=f"has no effect unless {condition}"):
        learners(lab, f"{IRIS}[[learners]]\n{table}")


def test_the_fit_that_only_compiles_is_small_whatever_the_settings(lab):
    [named] = learners(lab, IRIS + '[[learners]]\nkind = "mlp"\nhidden = "2000,2000"\nepochs = 1')
    assert named.learner.for_warm_up().hidden == "a"


def test_a_nested_learner_means_the_same_as_a_table_and_as_a_line(lab):
    tables = [
        'kind = "bagging"\nbase = { kind = "c45", min_leaf = [2, 5] }',
        'name = "line inside"\nkind = "bagging"\nbase = "J48 -M 5"',
        'name = "one line"\nweka = "Bagging -W weka.classifiers.trees.J48 -- -M 5"',
    ]
    default, *same = learners(lab, IRIS + "".join(f"[[learners]]\n{table}\n" for table in tables))
    assert (default.info.name, same[0].info.name) == ("Bagging (J48) (min_leaf=2)", "Bagging (J48) (min_leaf=5)")
    assert default.learner != same[0].learner == same[1].learner == same[2].learner


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('kind = "bagging"\nbase = { kind = "c45", min_lef = 2 }', 'base.min_lef is not a known key; did you mean "min_leaf"?'),
        ('kind = "vote"\nbase = ["c45", { kind = "knm" }]', 'base[2].kind is "knm"; did you mean "knn"?'),
        ('kind = "filtered"\nfilter = { kind = "c45" }', 'filter.kind is "c45"'),
        ('kind = "bagging"\nbase = "J48 -Z"', "J48 -Z is not implemented"),
        ('kind = "bagging"\nbase = "random_forrest"', 'did you mean "random_forest"'),
    ],
)  # fmt: skip
def test_a_mistake_inside_a_learner_names_its_place(lab, table, message):
    with pytest.raises(InputError) as error:
        learners(lab, f"{IRIS}[[learners]]\n{table}")
    assert message in str(error.value)
