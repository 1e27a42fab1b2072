import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.errors import InputError
from runner.learners.base import Learner
from runner.schemes.lines import read_line, write_line
from runner.schemes.registry import scheme_class, weka_classes
from runner.schemes.short_lines import normalise
from runner.schemes.words import join_options, split_options

SEARCH = r'-A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -R first-last\""'
SMO = "weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1"
KERNELS = "weka.classifiers.functions.supportVector"
CALIBRATOR = '-calibrator "weka.classifiers.functions.Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
TAN = (
    "weka.classifiers.bayes.BayesNet -D -Q weka.classifiers.bayes.net.search.local.TAN -- -S BAYES "
    "-E weka.classifiers.bayes.net.estimate.SimpleEstimator -- -A"
)
AS_WEKA_PRINTS_THEM = [
    ("weka.classifiers.rules.ZeroR", "zero_r", {}),
    ("weka.classifiers.bayes.NaiveBayes -D", "naive_bayes", {"discretize": True}),
    ("weka.classifiers.trees.J48 -C 0.1 -M 5", "c45", {"confidence": 0.1, "min_leaf": 5}),
    ("weka.classifiers.trees.J48 -U -A -M 3", "c45", {"pruned": False, "laplace": True, "min_leaf": 3}),
    ("weka.classifiers.trees.J48 -S -A -C 0.25 -M 2", "c45", {"subtree_raising": False, "laplace": True}),
    (f"weka.classifiers.lazy.IBk -K 3 -W 0 -I {SEARCH}", "knn", {"k": 3, "weighting": "inverse"}),
    (f'{SMO} -K "{KERNELS}.PolyKernel -E 1.0 -C 250007" {CALIBRATOR}', "svm", {}),
    (f'{SMO} -K "{KERNELS}.PolyKernel -E 3.0 -C 250007" {CALIBRATOR}', "svm", {"kernel": "poly", "degree": 3}),
    (f'{SMO} -K "{KERNELS}.RBFKernel -C 250007 -G 0.5" {CALIBRATOR}', "svm", {"kernel": "rbf", "gamma": 0.5}),
    (
        'weka.classifiers.functions.MultilayerPerceptron -L 0.1 -M 0.0 -N 50 -V 0 -S 0 -E 20 -H "a, 3"',
        "mlp",
        {"learning_rate": 0.1, "momentum": 0.0, "epochs": 50, "hidden": "a,3", "random_state": 0},
    ),
    (f"{TAN.replace('TAN --', 'K2 -- -P 1')} 0.5", "bayes_net", {}),
    (
        f"{TAN.replace('TAN -- -S BAYES', 'K2 -- -P 3 -N -S BDeu')} 1.0",
        "bayes_net",
        {"max_parents": 3, "start_naive": False, "criterion": "bdeu", "smoothing": 1.0},
    ),
    ("weka.classifiers.bayes.NaiveBayes -K", "naive_bayes", {"kernel_density": True}),
    (f"weka.classifiers.lazy.IBk -K 3 -W 0 -F {SEARCH}", "knn", {"k": 3, "weighting": "similarity"}),
    (f"{TAN} 1.0", "tan", {"smoothing": 1.0}),
]


@pytest.mark.parametrize(("line", "kind", "settings"), AS_WEKA_PRINTS_THEM)
def test_wekas_own_lines_go_both_ways(line, kind, settings):
    assert read_line(line, Learner) == scheme_class(kind)(**settings)
    assert write_line(scheme_class(kind)(**settings)) == line


@pytest.mark.parametrize(
    ("line", "same"),
    [
        ("trees.J48 -M 2.0 -C .25 -L -Q 7 -batch-size 5 -output-debug-info", "j48"),
        ("J48 –C 0.1 –M 5", "J48 -C 0.1 -M 5"),
        ("weka.classifiers.trees.J48 '-C 0.1 -M 5' -217733168393644444", "J48 -M 5 -C 0.1"),
        ("weka.classifiers.bayes.NaiveBayes,'',5995231201785697655", "NaiveBayes -O"),
        (r"(3) lazy.IBk '-K 1 -W 0 -A \"LinearNNSearch -A \\\"EuclideanDistance -R first-last\\\"\"' -30", "IBk"),
        (f'{SMO} -K "{KERNELS}.PolyKernel -C 250007 -E 1.0"', "SMO -W 5"),
        (f"{TAN} 0.5", "BayesNet -Q TAN"),
        ("BayesNet", "BayesNet -D -Q K2 -- -P 1"),
        ("BayesNet -Q K2", "BayesNet -Q K2 -- -P 100000"),
        ("MultilayerPerceptron -H 10", "MultilayerPerceptron -S 0 -E 5 -H 10"),
    ],
)
def test_spellings_of_one_scheme_are_equal(line, same):
    assert read_line(line, Learner) == read_line(same, Learner)
    assert normalise(line) == normalise(same)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("PART -R", "PART -R is not implemented"),
        ("J48 -Y -Z 5", "J48 -Y, J48 -Z 5 are not implemented"),
        ("J48 -C 0.7", "J48 -C 0.7 is not implemented"),
        ("J48 -M 2.5", "J48 -M 2.5"),
        ("J48 -M", "J48 -M needs a value"),
        ("J48 -M 2 -M 3", "-M is given twice"),
        ("J48 -U -C 0.1", "Weka refuses it beside -U"),
        ("MultilayerPerceptron -L 2", "-L is at most 1"),
        ("J48 -Z", "J48 -Z is not implemented"),
        ("IBk -X", "IBk -X"),
        ("IBk -W 100", "IBk -W 100"),
        ("IBk -A weka.core.neighboursearch.KDTree", "KDTree"),
        ('IBk -A "LinearNNSearch -A weka.core.ManhattanDistance"', "ManhattanDistance"),
        (r'IBk -A "LinearNNSearch -A \"EuclideanDistance -D\""', "EuclideanDistance -D"),
        ("SMO -M", "SMO -M"),
        ("SMO -N 2", "SMO -N 2"),
        ('SMO -K "PolyKernel -E 1.5"', "PolyKernel -E 1.5"),
        ('SMO -K "PolyKernel -E 2 -L"', "PolyKernel -L"),
        (f"SMO -K {KERNELS}.NormalizedPolyKernel", "NormalizedPolyKernel"),
        ("MultilayerPerceptron -V 10", "MultilayerPerceptron -V 10"),
        ("MultilayerPerceptron -H 0", "MultilayerPerceptron -H 0"),
        ("NaiveBayes -K -D", "exclude each other"),
        ("BayesNet -Q K2 -- -P 2 -R", "K2 -R"),
        ("BayesNet -Q HillClimber", "HillClimber"),
        ("BayesNet -Q weka.classifiers.bayes.net.search.global.TAN", "global.TAN"),
        ("BayesNet -Q TAN -- -S MDL", "TAN -S MDL"),
        ("LMT", "LMT is not implemented"),
        ("my.own.J48", "my.own.J48 is not implemented"),
        ('SMO -K "PolyKernel', "not closed"),
        ("-C 0.25", "starts with a class name"),
    ],
)
def test_what_we_do_not_implement_is_refused_by_name(line, named):
    with pytest.raises(InputError, match=re.escape(named)):
        read_line(line, Learner)


def test_schemes_that_we_lack_are_still_told_apart():
    meta = "weka.classifiers.meta.Bagging -P 100 -W weka.classifiers.trees.J48 -- -M"
    lines = [
        "J48",
        "J48 -B",
        "J48 -R",
        "J48 -R -N 5",
        "J48 -Z",
        "BayesNet",
        "BayesNet -Q TAN",
        f"{meta} 2",
        f"{meta} 3",
    ]
    assert len(set(map(normalise, lines))) == len(lines)
    assert normalise(f"{meta} 2") == normalise("Bagging -W trees.J48 -P 100.0 -- -M 2")


def test_learners_that_weka_lacks_have_no_line():
    without = [("multidn", {}), ("tan", {"tree": "cmi"}), ("mlp", {"random_state": None})]
    assert [write_line(scheme_class(kind)(**settings)) for kind, settings in without] == [None] * 3


@given(st.lists(st.text()))
def test_joined_options_split_into_the_same_words(words):
    assert split_options(join_options(words)) == words


OPTIONS = [
    "-C",
    "-M",
    "-K",
    "-A",
    "-Q",
    "-E",
    "-H",
    "-W",
    "-B",
    "-F",
    "J48",
    "--",
    "0",
    "-1",
    "1e999",
    "TAN",
    '"',
    '""',
    '"RBFKernel -G"',
    "'",
]


@settings(max_examples=300)
@given(st.sampled_from([one.weka_class() for one in weka_classes(Learner)]), st.lists(st.sampled_from(OPTIONS)))
def test_any_scheme_line_is_refused_or_means_what_we_print_for_it(name, options):
    line = " ".join([name, *options])
    try:
        normalise(line)
        learner = read_line(line, Learner)
    except InputError:
        return
    assert read_line(write_line(learner), Learner) == learner
