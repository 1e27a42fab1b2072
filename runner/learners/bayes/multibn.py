"""MultiBN: a Bayesian network per class."""

from typing import Literal

from runner.datasets.table import Table
from runner.learners.bayes.multinet import MultinetModel, NetworkLearner, rows_by_class
from runner.learners.rules.zero_r import class_prior
from runner.schemes.declaration import option


class MultiBN(NetworkLearner):
    """A Bayesian network per class, with Laplace smoothing: one of the baselines of Gámez et al. (2008).

    A fitted estimator has ``parents_``, where ``parents_[c][j]`` lists column j's parents in class ``classes_[c]``.

    >>> from runner import MultiBN
    >>> X = [["a", "a"], ["b", "b"]] * 10 + [["a", "b"], ["b", "a"]] * 10
    >>> MultiBN().fit(X, ["same"] * 20 + ["other"] * 20).predict([["a", "b"]]).tolist()
    ['other']
    """

    kind = "multibn"
    method = "a Bayesian network per class"
    always_described = ("search",)
    version = 2

    search: Literal["bic", "k2", "pc"] = option(
        "bic", "", "Hill climbing on the BIC or K2 score, or the PC algorithm with G² tests."
    )
    alpha: float = option(0.05, "", "The level of the tests.", gt=0, lt=1, when={"search": "pc"})
    df: Literal["adjusted", "full"] = option(
        "adjusted",
        "",
        "Adjusted degrees of freedom leave out empty rows and columns. With full ones, a test on a sparse table never "
        "rejects, and the graphs stay nearly empty.",
        when={"search": "pc"},
    )

    def learn(self, table: Table, seed: int) -> MultinetModel:
        from runner.networks.climbing import climb
        from runner.networks.independence import make_criterion
        from runner.networks.pc import learn_pc

        search = learn_pc if self.search == "pc" else climb
        criterion = make_criterion("g2" if self.search == "pc" else self.search, alpha=self.alpha, df=self.df)
        tables = [rows.tables(search(rows.sample(), criterion)) for rows in rows_by_class(table)]
        return MultinetModel(tables, class_prior(table.y, table.n_classes, table.weights), smoothing=1.0)
