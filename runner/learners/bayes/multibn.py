"""MultiBN: a Bayesian network per class."""

from typing import Any

import numpy as np

from runner.learners.bayes.multinet import Multinet, rows_by_class
from runner.networks.climbing import climb
from runner.networks.independence import make_criterion
from runner.networks.pc import learn_pc


class MultiBN(Multinet):
    """A Bayesian multinet with Laplace smoothing, one of the baselines of Gámez et al. (2008).

    Parameters
    ----------
    search : {"bic", "k2", "pc"}
        Hill climbing on the BIC or K2 score, or the PC algorithm with G² tests.
    alpha : float
        The level of PC's tests.
    df : {"adjusted", "full"}
        Whether their degrees of freedom leave out empty rows and columns. PC drops an edge when any one test fails to
        reject, and on sparse tables "full" never rejects, so it leaves graphs nearly empty.

    Attributes
    ----------
    parents_ : list
        ``parents_[c][j]`` lists the column numbers of column j's parents, in class ``classes_[c]``.

    Examples
    --------
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> MultiBN().fit(X, ["same"] * 20 + ["other"] * 20).predict([["a", "b"]]).tolist()
    ['other']
    """

    version = 2

    def __init__(self, search: str = "bic", alpha: float = 0.05, df: str = "adjusted") -> None:
        self.search = search
        self.alpha = alpha
        self.df = df

    def fit_arrays(self, X: np.ndarray, cards: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        learn = learn_pc if self.search == "pc" else climb
        criterion = make_criterion("g2" if self.search == "pc" else self.search, alpha=self.alpha, df=self.df)
        classes = rows_by_class(X, cards, y, n_classes, weights)
        self._keep((rows.tables(learn(rows.sample(), criterion)) for rows in classes), y, weights)
        self.parents_ = [tables.parents() for tables in self._tables]

    def details(self) -> dict[str, Any]:
        return {"parents": self.parents_}
