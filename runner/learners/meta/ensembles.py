"""Bagging, voting and stacking."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from runner.datasets.header import Header, predictor
from runner.datasets.table import Table
from runner.errors import InputError
from runner.learners.base import Graph, Learner, Model, Output
from runner.learners.meta.members import EnsembleModel, MetaLearner, as_output, member_seed, needs_resample, numbers_of
from runner.learners.rules.zero_r import ZeroR
from runner.learners.trees.rep_tree import REPTree
from runner.resampling.bootstrap import Bootstrap, resample
from runner.resampling.folds import inner_splits
from runner.resampling.java_random import JavaRandom
from runner.resampling.row_seed import data_seeded
from runner.schemes.declaration import option

Rule = Literal["average", "product", "majority", "minimum", "maximum", "median"]


_COMBINE: dict[str, np.ufunc] = {"product": np.multiply, "minimum": np.minimum, "maximum": np.maximum}


@dataclass
class CombinedModel(EnsembleModel):
    rule: Rule

    def output(self, rows: Table) -> Output:
        answers = np.stack([numbers_of(member, rows) for member in self.members])
        summed = sum(answers[1:], answers[0])
        match self.rule:
            case "average":
                return as_output(summed if rows.n_classes else summed / len(answers), rows)
            case "median":
                return as_output(np.sort(answers, axis=0)[(len(answers) - 1) // 2], rows)
            case "majority":
                votes = (answers == answers.max(axis=2, keepdims=True)).sum(axis=0)
                tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
                return Output(np.eye(rows.n_classes)[np.where(tied[:, None], summed, votes).argmax(axis=1)])
        combined = _COMBINE[self.rule].reduce(answers)
        if rows.n_classes:  # Where every class has been ruled out by some member, Weka leaves the row unclassified.
            combined = np.where(combined.any(axis=1, keepdims=True), combined, summed)
        return as_output(combined, rows)

    def describe(self) -> str:
        return f"{self.learner.title()}: the {self.rule} of {len(self.members)} members\n\n{self.describe_members()}"


class Bagging(MetaLearner):
    """The mean of models that are each trained on a bootstrap sample."""

    kind = "bagging"
    method = "bagging (Breiman, 1996)"
    papers = ("Breiman, L. (1996). Bagging predictors. Machine Learning 24, 123–140.",)
    always_described = ("n_members",)
    weka = (
        "weka.classifiers.meta.Bagging -P 100 [-represent-copies-using-weights] -S 1 -num-slots 1 -I 10 "
        "-W weka.classifiers.trees.REPTree -- -M 2 -V 0.001 -N 3 -S 1 -L -1 -I 0.0"
    )
    weka_ignored = "-num-slots -O -print -store-out-of-bag-predictions -output-out-of-bag-complexity-statistics"

    base: Learner = option(REPTree(), "-W", "The learner. Each member gets a seed of its own.")
    n_members: int = option(10, "-I", "The number of models.", gt=0)
    bag_percent: int = option(100, "-P", "The size of each sample, in percent of the rows.", gt=0, le=100)
    copies_as_weights: bool = option(
        False, "-represent-copies-using-weights", "Give a row that is drawn k times once, with weight k."
    )
    random_state: int = option(1, "-S", "The seed.")

    def check(self, table: Table) -> None:
        super().check(table)
        if self.copies_as_weights and not self.base.can_use("weights"):
            raise InputError(f"{self.base.title()} ignores weights, so Bagging cannot give it copies as weights")

    def learn(self, table: Table, seed: int) -> CombinedModel:
        bootstrap, bag_size = Bootstrap(table.weights), int(len(table) * (self.bag_percent / 100))
        if not bag_size:
            raise InputError(f"bag_percent = {self.bag_percent} of {len(table)} training rows is less than one row")
        members, seeds = [], JavaRandom(self.random_state)
        for number in range(self.n_members):
            rows, copies = bootstrap.draw(bag_size, JavaRandom(self.random_state + number)), np.ones(bag_size, np.int64)
            if self.copies_as_weights:
                rows, copies = np.unique(rows, return_counts=True)
            bag = table.take(rows).with_weights(copies.astype(np.float64))
            members.append(self.base.reseeded(seeds).train(bag, member_seed(seed, number)))
        return CombinedModel(members, "average")


class Vote(MetaLearner):
    """Combines the probabilities, or the numbers, of several learners by a fixed rule."""

    kind = "vote"
    method = "a vote (Kittler et al., 1998)"
    papers = (
        "Kittler, J., Hatef, M., Duin, R. P. W. and Matas, J. (1998). On combining classifiers. IEEE Transactions on "
        "Pattern Analysis and Machine Intelligence 20, 226–239.",
    )
    always_described = ("rule",)
    weka = 'weka.classifiers.meta.Vote -S 1 -B "weka.classifiers.rules.ZeroR " -R AVG'
    weka_ignored = "-do-not-print"

    base: list[Learner] = option([ZeroR()], "-B", "The members: a list, which is not a grid.", min_length=1)
    rule: Rule = option(
        "average",
        "-R",
        "`product` and `majority` need a nominal class. `median`, the lower of two middle values, needs a numeric one.",
        words={
            "AVG": "average",
            "PROD": "product",
            "MAJ": "majority",
            "MIN": "minimum",
            "MAX": "maximum",
            "MED": "median",
        },
    )
    random_state: int = option(1, "-S", "The seed for drawing weighted rows for a member that ignores weights.")

    @property
    def depends_on(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset() if all(one.can_use("weights") for one in self.base) else frozenset({"layout"})

    def check(self, table: Table) -> None:
        super().check(table)
        if self.rule in (("median",) if table.n_classes else ("product", "majority")):
            has = "nominal" if table.n_classes else "numeric"
            raise InputError(f'Vote cannot take the {self.rule}, as "{table.header.target.name}" is {has}')

    def learn(self, table: Table, seed: int) -> CombinedModel:
        members = []
        for number, learner in enumerate(self.base):
            rows = resample(table, data_seeded(table, self.random_state)) if needs_resample(learner, table) else table
            members.append(learner.train(rows, member_seed(seed, number)))
        return CombinedModel(members, self.rule)


@dataclass
class StackingModel(EnsembleModel):
    combiner: Model

    def output(self, rows: Table) -> Output:
        return self.combiner.output(Table.unlabelled(self.combiner.header, _side_by_side(self.members, rows)))

    def describe(self) -> str:
        return f"Stacking\n\n=== Combiner ===\n\n{self.combiner.describe()}\n\n{self.describe_members()}"

    def graphs(self) -> list[Graph]:
        return self.combiner.graphs() or super().graphs()


def _side_by_side(members: list[Model], rows: Table) -> np.ndarray:
    return np.ascontiguousarray(np.hstack([numbers_of(member, rows) for member in members]))


class Stacking(MetaLearner):
    """Learns how to combine several learners, from their predictions in a cross-validation of the training rows.

    Weka's default combiner is ZeroR, which ignores the members, so choose another.
    """

    kind = "stacking"
    method = "stacking (Wolpert, 1992)"
    papers = ("Wolpert, D. H. (1992). Stacked generalization. Neural Networks 5, 241–259.",)
    weka = (
        'weka.classifiers.meta.Stacking -X 10 -M "weka.classifiers.rules.ZeroR " -S 1 -num-slots 1 '
        '-B "weka.classifiers.rules.ZeroR "'
    )
    weka_ignored = "-num-slots"
    handles = frozenset()
    depends_on = frozenset({"groups"})

    base: list[Learner] = option([ZeroR()], "-B", "The members: a list, which is not a grid.", min_length=1)
    combiner: Learner = option(ZeroR(), "-M", "The learner whose attributes are the members' predictions.")
    n_folds: int = option(10, "-X", "The folds. They never split a group.", gt=1)
    random_state: int = option(1, "-S", "The seed of the folds.")

    @property
    def caveat(self) -> str:  # type: ignore[override]
        return "Its combiner is ZeroR, which ignores the members." if isinstance(self.combiner, ZeroR) else ""

    def learners(self) -> list[Learner]:
        return self.base

    def title(self) -> str:
        return f"Stacking ({', '.join(one.title() for one in self.base)}; by {self.combiner.title()})"

    def check(self, table: Table) -> None:
        super().check(table)
        header = self._combiner_header(table.header)
        self.combiner.check(Table(header, np.zeros((len(table), len(header.names))), table.y, np.ones(len(table))))

    def learn(self, table: Table, seed: int) -> StackingModel:
        splits = inner_splits(table, self.n_folds, self.random_state)
        answers = [
            _side_by_side(self._members(table.take(split.train), seed), table.take(split.test).without_classes())
            for split in splits
        ]
        table = table.take(np.concatenate([split.test for split in splits]))
        rows = replace(table, header=self._combiner_header(table.header), X=np.concatenate(answers), texts=())
        combiner = self.combiner.train(rows.with_weights(np.ones(len(rows))), seed)
        return StackingModel(self._members(table, seed), combiner)

    def _members(self, table: Table, seed: int) -> list[Model]:
        return [learner.train(table, member_seed(seed, number)) for number, learner in enumerate(self.base)]

    def _combiner_header(self, header: Header) -> Header:
        endings = [f":{name}" for name in header.classes] or [""]
        names = (f"{one.title()}-{number}{end}" for number, one in enumerate(self.base, 1) for end in endings)
        return replace(Header.of(map(predictor, names), header.target), positive=header.positive)
