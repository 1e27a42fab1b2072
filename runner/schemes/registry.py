"""The table of kinds: each one's class and the settings that an experiment file may give it.

Nothing heavy is imported here, so that a file is validated at once.
"""

from importlib import import_module
from typing import Any, Literal, NamedTuple

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from runner.settings import Settings


class MultiDNSettings(Settings):
    test: Literal["bic", "g2", "chi2"] = "bic"
    reuse: Literal["none", "best_logl", "threshold_logl", "first", "intersection", "union"] = "none"
    alpha: float = Field(0.05, gt=0, lt=1)
    penalty: PositiveFloat = 1.0
    df: Literal["full", "adjusted"] = "full"


class NaiveBayesSettings(Settings):
    discretize: bool = False


class TANSettings(Settings):
    tree: Literal["weka", "cmi"] = "weka"
    smoothing: PositiveFloat = 0.5


class KDBSettings(Settings):
    k: NonNegativeInt = 1


class MultiBNSettings(Settings):
    search: Literal["bic", "k2", "pc"] = "bic"
    alpha: float = Field(0.05, gt=0, lt=1)
    df: Literal["adjusted", "full"] = "adjusted"


class ChiSqDNSettings(Settings):
    alpha: float = Field(0.05, gt=0, lt=1)


class C45Settings(Settings):
    confidence: float = Field(0.25, gt=0, le=0.5)
    min_leaf: PositiveInt = 2
    pruned: bool = True
    subtree_raising: bool = True
    laplace: bool = False


class KNNSettings(Settings):
    k: PositiveInt = 1
    weighting: Literal["none", "inverse"] = "none"


class SVMSettings(Settings):
    c: PositiveFloat = 1.0
    kernel: Literal["linear", "poly", "rbf"] = "linear"
    degree: PositiveInt = 2
    gamma: PositiveFloat = 0.01


class MLPSettings(Settings):
    hidden: str = Field("a", pattern=r"^\s*([aiot]|[1-9]\d*)(\s*,\s*([aiot]|[1-9]\d*))*\s*$")
    learning_rate: PositiveFloat = 0.3
    momentum: float = Field(0.2, ge=0, le=1)
    epochs: PositiveInt = 500
    random_state: NonNegativeInt | None = None


class Kind(NamedTuple):
    """A classifier of ours. Its constructor takes the settings' fields, with the same defaults."""

    module: str
    class_name: str
    settings: type[Settings]

    def load(self) -> Any:
        return getattr(import_module(f"runner.learners.{self.module}"), self.class_name)


KINDS = {
    "multidn": Kind("bayes.multidn", "MultiDN", MultiDNSettings),
    "weighted_multidn": Kind("bayes.weighted_multidn", "WeightedMultiDN", Settings),
    "zero_r": Kind("rules.zero_r", "ZeroR", Settings),
    "naive_bayes": Kind("bayes.naive_bayes", "NaiveBayes", NaiveBayesSettings),
    "tan": Kind("bayes.augmented_bayes", "TAN", TANSettings),
    "kdb": Kind("bayes.augmented_bayes", "KDB", KDBSettings),
    "multibn": Kind("bayes.multibn", "MultiBN", MultiBNSettings),
    "chisqdn": Kind("bayes.chisqdn", "ChiSqDN", ChiSqDNSettings),
    "c45": Kind("trees.c45", "C45", C45Settings),
    "knn": Kind("lazy.knn", "KNN", KNNSettings),
    "svm": Kind("functions.svm", "SVM", SVMSettings),
    "mlp": Kind("functions.mlp", "MLP", MLPSettings),
}
