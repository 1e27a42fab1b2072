"""Where each kind of scheme is declared. A new one needs a line here, and is imported only when it is used."""

from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from runner.schemes.declaration import Scheme

KINDS: dict[str, dict[str, str]] = {
    "learner": {
        # Bayes
        "naive_bayes": "runner.learners.bayes.naive_bayes:NaiveBayes",
        "naive_bayes_multinomial": "runner.learners.bayes.multinomial:NaiveBayesMultinomial",
        "bayes_net": "runner.learners.bayes.augmented_bayes:BayesNet",
        "tan": "runner.learners.bayes.augmented_bayes:TAN",
        "kdb": "runner.learners.bayes.augmented_bayes:KDB",
        "multibn": "runner.learners.bayes.multibn:MultiBN",
        "chisqdn": "runner.learners.bayes.chisqdn:ChiSqDN",
        "multidn": "runner.learners.bayes.multidn:MultiDN",
        "weighted_multidn": "runner.learners.bayes.weighted_multidn:WeightedMultiDN",
        "hybrid_multidn": "runner.learners.bayes.hybrid.learner:HybridMultiDN",
        # Trees
        "c45": "runner.learners.trees.c45:C45",
        "decision_stump": "runner.learners.trees.decision_stump:DecisionStump",
        "rep_tree": "runner.learners.trees.rep_tree:REPTree",
        "random_tree": "runner.learners.trees.random_tree:RandomTree",
        "random_forest": "runner.learners.trees.random_forest:RandomForest",
        "m5p": "runner.learners.trees.m5p:M5P",
        # Rules
        "zero_r": "runner.learners.rules.zero_r:ZeroR",
        "one_r": "runner.learners.rules.one_r:OneR",
        "part": "runner.learners.rules.part:PART",
        "jrip": "runner.learners.rules.jrip:JRip",
        # Functions and neighbours
        "linear_regression": "runner.learners.functions.linear_regression:LinearRegression",
        "logistic": "runner.learners.functions.logistic:Logistic",
        "simple_logistic": "runner.learners.functions.logistic:SimpleLogistic",
        "svm": "runner.learners.functions.svm:SVM",
        "mlp": "runner.learners.functions.mlp:MLP",
        "knn": "runner.learners.lazy.knn:KNN",
        # Learners that hold learners
        "ada_boost": "runner.learners.meta.boosting:AdaBoostM1",
        "logit_boost": "runner.learners.meta.boosting:LogitBoost",
        "bagging": "runner.learners.meta.ensembles:Bagging",
        "vote": "runner.learners.meta.ensembles:Vote",
        "stacking": "runner.learners.meta.ensembles:Stacking",
        "filtered": "runner.learners.meta.filtered:FilteredClassifier",
        "attribute_selected": "runner.learners.meta.filtered:AttributeSelectedClassifier",
        "cost_sensitive": "runner.learners.meta.cost_sensitive:CostSensitiveClassifier",
    },
    "filter": {
        "supervised_discretize": "runner.filters.discretize:SupervisedDiscretize",
        "discretize": "runner.filters.discretize:Discretize",
        "numeric_to_nominal": "runner.filters.discretize:NumericToNominal",
        "normalize": "runner.filters.columns:Normalize",
        "standardize": "runner.filters.columns:Standardize",
        "replace_missing_values": "runner.filters.columns:ReplaceMissingValues",
        "remove": "runner.filters.columns:Remove",
        "attribute_selection": "runner.filters.selection:AttributeSelection",
        "string_to_word_vector": "runner.filters.text:StringToWordVector",
        "resample": "runner.filters.rows:Resample",
        "supervised_resample": "runner.filters.rows:SupervisedResample",
        "spread_subsample": "runner.filters.rows:SpreadSubsample",
        "class_balancer": "runner.filters.rows:ClassBalancer",
        "smote": "runner.filters.rows:SMOTE",
        "multi_filter": "runner.filters.base:MultiFilter",
        "all_filter": "runner.filters.base:AllFilter",
    },
    "evaluator": {
        "cfs": "runner.filters.selection:CFS",
        "info_gain": "runner.filters.selection:InfoGain",
        "gain_ratio": "runner.filters.selection:GainRatio",
    },
    "search": {
        "best_first": "runner.filters.selection:BestFirst",
        "ranker": "runner.filters.selection:Ranker",
    },
    "tokenizer": {
        "words": "runner.filters.text:WordTokenizer",
        "n_grams": "runner.filters.text:NGramTokenizer",
        "alphabetic": "runner.filters.text:AlphabeticTokenizer",
    },
}
"""By family and kind, the module and the class."""

_Scheme = TypeVar("_Scheme", bound=Scheme)


def scheme_class(kind: str, family: str = "learner") -> Any:
    """The class that declares a kind."""
    module, _, name = KINDS[family][kind].partition(":")
    return getattr(import_module(module), name)


def all_classes() -> list[type[Scheme]]:
    """The class of every kind, in every family."""
    return [scheme_class(kind, family) for family, kinds in KINDS.items() for kind in kinds]


def weka_classes(base: type[_Scheme]) -> list[type[_Scheme]]:
    """The schemes under a base class that have a Weka line. Parts without a kind, such as kernels, are among them."""
    return _weka_classes(base, sum(map(len, KINDS.values())))


@cache
def _weka_classes(base: Any, n_kinds: int) -> list[Any]:
    all_classes()
    found = [base]
    for declared in found:
        found += declared.__subclasses__()
    return [declared for declared in dict.fromkeys(found) if vars(declared).get("weka")]
