"""AdaBoost.M1 and LogitBoost."""

import math
from dataclasses import dataclass, replace

import numpy as np

from runner.datasets.header import predictor
from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.weka_sort import weka_argsort
from runner.learners.base import Learner, Model, Output
from runner.learners.functions.boosted_lines import softmax_rows, working_responses
from runner.learners.meta.members import EnsembleModel, MetaLearner, member_seed, numbers_of, total
from runner.learners.trees.decision_stump import DecisionStump
from runner.resampling.bootstrap import resample
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import number_text
from runner.schemes.declaration import option

_NO_ERROR = 1e-6
_MOST_RESAMPLES = 10


def _softmax(scores: np.ndarray) -> np.ndarray:
    softmax_rows(scores, probabilities := np.empty_like(scores))
    return probabilities


class Booster(MetaLearner):
    """Trains a learner again and again, on rows that are weighted by what the earlier rounds got wrong."""

    tasks = ("classification",)
    always_described = ("n_rounds",)
    weka_ignored = "-resume"

    base: Learner = option(DecisionStump(), "-W", "The learner to boost.")
    n_rounds: int = option(10, "-I", "The most rounds.", gt=0)
    resample: bool = option(False, "-Q", "Draw rows by weight, as is always done for a learner that ignores weights.")
    weight_percent: int = option(100, "-P", "Train on the heaviest rows, up to this share of the weight.", gt=0, le=100)
    random_state: int = option(1, "-S", "The seed.")

    def draws_rows(self) -> bool:
        return self.resample or not self.base.can_use("weights")

    def heaviest(self, table: Table) -> Table:
        """The rows that hold ``weight_percent`` of the weight, and any that weigh as much as the last of them."""
        if self.weight_percent == 100:
            return table
        order = weka_argsort(table.weights)[::-1]
        weights = table.weights[order]
        enough = weights.cumsum() > total(table.weights) * (self.weight_percent / 100)
        ends = np.flatnonzero(enough[:-1] & (weights[:-1] != weights[1:]))
        return table.take(order[: ends[0] + 1] if len(ends) else order)


@dataclass
class AdaBoostModel(EnsembleModel):
    votes: list[float]
    """Each member's weight. A single member has no need of one."""

    def output(self, rows: Table) -> Output:
        if len(self.members) == 1:
            return Output(numbers_of(self.members[0], rows))
        scores, each_row = np.zeros((len(rows), rows.n_classes)), np.arange(len(rows))
        for member, vote in zip(self.members, self.votes, strict=True):
            scores[each_row, member.output(rows).checked().predicted] += vote
        return Output(_softmax(scores))

    def describe(self) -> str:
        if len(self.members) == 1:
            return f"AdaBoostM1: No boosting possible, one classifier used!\n\n{self.members[0].describe()}"
        parts = ["AdaBoostM1: Base classifiers and their weights:"]
        for member, vote in zip(self.members, self.votes, strict=True):
            parts += [member.describe(), f"Weight: {number_text(vote, 2)}"]
        return "\n\n".join([*parts, f"Number of performed Iterations: {len(self.members)}"])


class AdaBoostM1(Booster):
    """A weighted vote of models. It ends early at a model without errors, or with errors on half the weight.

    With many classes a decision stump often errs that much at once, and is then the whole model, as in Weka.
    """

    kind = "ada_boost"
    method = "AdaBoost.M1 (Freund and Schapire, 1996)"
    papers = ("Freund, Y. and Schapire, R. E. (1996). Experiments with a new boosting algorithm. Proc. ICML, 148–156.",)
    weka = "weka.classifiers.meta.AdaBoostM1 -P 100 -S 1 -I 10 -W weka.classifiers.trees.DecisionStump"

    def learn(self, table: Table, seed: int) -> AdaBoostModel:
        random, model = JavaRandom(self.random_state), AdaBoostModel([], [])
        table = replace(table, reused={})
        weights = table.weights / total(table.weights) if self.draws_rows() else table.weights
        for number in range(self.n_rounds):
            member, wrong, error = self._round(table.with_weights(weights), random, member_seed(seed, number))
            if not _NO_ERROR <= error <= 0.5 - _NO_ERROR:
                return model if model.members else AdaBoostModel([member], [1.0])
            model.members.append(member)
            model.votes.append(math.log(odds := (1 - error) / error))
            raised = np.where(wrong, weights * odds, weights)
            weights = raised * total(weights) / total(raised)
        return model

    def _round(self, table: Table, random: JavaRandom, seed: int) -> tuple[Model, np.ndarray, float]:
        """A model, the rows that it gets wrong, and their share of the weight."""
        rows, draws = self.heaviest(table), self.draws_rows()
        for _ in range(_MOST_RESAMPLES if draws else 1):
            if draws:
                member = self.base.train(resample(rows, random), seed)
            else:
                member = self.base.reseeded(random).train(rows, seed)
            wrong = member.output(table).checked().predicted != table.y
            if (error := total(table.weights[wrong]) / total(table.weights)) >= _NO_ERROR:
                break
        return member, wrong, error


@dataclass
class LogitBoostModel(EnsembleModel):
    """``members`` holds, round after round, a regression for each class; of two classes, only for the first."""

    def output(self, rows: Table) -> Output:
        scores, n_fitted = np.zeros((len(rows), rows.n_classes)), _n_fitted(rows.n_classes)
        rows = Table.unlabelled(self.members[0].header, rows.X, rows.texts)
        for start in range(0, len(self.members), n_fitted):
            _add_round(scores, self.members[start : start + n_fitted], rows, self.learner.shrinkage)
        return Output(_softmax(scores))

    def describe(self) -> str:
        parts, n_fitted = ["LogitBoost"], _n_fitted(len(self.header.classes))
        for position, member in enumerate(self.members):
            number, label = divmod(position, n_fitted)
            parts += [f"=== Round {number + 1}, class {self.header.classes[label]} ===", member.describe()]
        return "\n\n".join(parts)


def _n_fitted(n_classes: int) -> int:
    return 1 if n_classes == 2 else n_classes


def _add_round(scores: np.ndarray, members: list[Model], rows: Table, shrinkage: float) -> None:
    n_classes = scores.shape[1]
    fits = [shrinkage * member.output(rows).checked().predicted for member in members]
    if n_classes == 2:
        fits.append(-fits[0])
    scores += (np.array(fits) - sum(fits) / n_classes).T * (n_classes - 1) / n_classes


class LogitBoost(Booster):
    """Additive logistic regression. Its learner predicts numbers: each round fits it once for each class."""

    kind = "logit_boost"
    method = "LogitBoost (Friedman et al., 2000)"
    papers = (
        "Friedman, J., Hastie, T. and Tibshirani, R. (2000). Additive logistic regression: a statistical view of "
        "boosting. Annals of Statistics 28, 337–407.",
    )
    weka = (
        "weka.classifiers.meta.LogitBoost -P 100 -L -1.7976931348623157E308 -H 1.0 -Z 3.0 -O 1 -E 1 -S 1 -I 10 "
        "-W weka.classifiers.trees.DecisionStump"
    )
    weka_ignored = "-O -E -resume"

    shrinkage: float = option(1.0, "-H", "The factor on each round's fit.", gt=0)
    largest_response: float = option(3.0, "-Z", "The limit on the numbers that a round fits.", gt=0)

    def check(self, table: Table) -> None:
        if "regression" not in self.base.tasks:
            raise InputError(f"LogitBoost needs a learner that predicts numbers, which {self.base.title()} does not")
        if not table.n_classes:
            super().check(table)
        self.base.check(_for_regression(table))

    def learn(self, table: Table, seed: int) -> LogitBoostModel:
        random, model = JavaRandom(self.random_state), LogitBoostModel([])
        rows, scores = _for_regression(table), np.zeros((len(table), table.n_classes))
        y, given, n_fitted = np.array(table.y), np.array(table.weights), _n_fitted(table.n_classes)
        for _ in range(self.n_rounds):
            probabilities = _softmax(scores)
            for label in range(n_fitted):
                responses, weights = np.empty((2, len(table)))
                weight = working_responses(probabilities, y, given, label, self.largest_response, responses, weights)
                if weight > 0:
                    weights *= total(given) / weight
                else:  # every row is certain already
                    responses, weights = np.zeros(len(table)), given
                sample = self.heaviest(replace(rows, y=responses, weights=weights))
                sample = resample(sample, random) if self.draws_rows() else sample
                model.members.append(self.base.train(sample, member_seed(seed, len(model.members))))
            _add_round(scores, model.members[-n_fitted:], rows, self.shrinkage)
        return model


def _for_regression(table: Table) -> Table:
    """The rows with a numeric class in place of theirs."""
    columns = list(table.header.columns)
    columns[table.header.class_index] = predictor(table.header.target.name)
    header = replace(table.header, columns=tuple(columns), positive=None)
    return replace(table, header=header, y=np.zeros(len(table)), weights_are_counts=False, reused={})
