"""Whether a run bears out each claim of the MultiDN slides, with the figures that decide it."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from runner.analysis.families import Pair
from runner.analysis.scores import complete_block, denoise
from runner.papers.multidn_2008.reuse import STRATEGIES, efforts, percent_change
from runner.papers.multidn_2008.slides import Replication
from runner.report.formats import number, p_phrase
from runner.report.names import short_labels
from runner.words import count, listing

_BLIND = ("first", "intersection")
_INFORMED = ("best_logl", "threshold_logl")
_TOO_FEW = "The run has too few of the slides' datasets for a test to be significant."


@dataclass
class Verdict:
    """One claim, as this run finds it."""

    claim: str
    holds: bool | None = None
    """None where the run lacks what it takes to tell."""
    evidence: str = "Learners or datasets that this claim is about are lacking."


class Judge:
    """Checks the claims with one of the run's MultiDN learners in the role of the slides' own."""

    def __init__(self, run: Replication, multidn: str | None) -> None:
        self.run, self.multidn, self.grid = run, multidn, run.grid(multidn)
        self.kdb, self.multibn, self.svm = (run.first(column) for column in ("kDB", "MultiBN", "SVM"))
        self.labels = short_labels(run.study.learners)
        self.tabulated = [name for name in (self.kdb, self.multibn, multidn) if name]
        self.others = run.untabulated()

    def verdicts(self) -> list[Verdict]:
        return [self._best(), *self._comparable(), *self._speed(), *self._savings(), self._robust(), self._minority()]

    def _too_few(self, n_datasets: int) -> bool:
        return 2.0 ** (1 - n_datasets) > self.run.analysis.alpha

    def _judge(self, claim: str, pairs: list[Pair | None], expected: str | None, what: str) -> Verdict:
        """The claim is that side ``expected`` wins every pair significantly or, for None, that neither side does."""
        tests = [pair for pair in pairs if pair]
        if not tests or len(tests) < len(pairs):
            return Verdict(claim)
        alpha = self.run.analysis.alpha
        if self._too_few(min(pair.n for pair in tests)):
            return Verdict(claim, None, _TOO_FEW)
        against = [pair for pair in tests if pair.winner != (getattr(pair, expected) if expected else None)]
        shown = tests if len(tests) <= 4 or not against else against
        findings = [
            f"{self.labels[pair.a]} against {self.labels[pair.b]}, {pair.wins}/{pair.ties}/{pair.losses}, "
            f"{p_phrase(pair.p_adjusted, alpha)}"
            for pair in shown
        ]
        which = "" if shown is tests else f" for the {len(shown)} of {len(tests)} that go against the claim"
        return Verdict(claim, not against, f"Wins/ties/losses in {what}{which}: {'; '.join(findings)}.")

    def _best(self) -> Verdict:
        claim = "SVM has the best mean accuracy."
        rivals = [*self.tabulated, *(each.name for each in self.run.answering("MultiBN")[1:]), *self.others]
        block = complete_block(self.run.scores("accuracy")[[self.svm, *rivals] if self.svm else []])
        if self.svm not in block or block.shape[1] < 2:
            return Verdict(claim)
        means = block.mean()
        rival = means.drop(self.svm).idxmax()
        return Verdict(
            claim,
            bool(denoise(means[self.svm] - means[rival]) >= 0),
            f"Over {count(len(block), 'dataset')}, SVM has {number(means[self.svm])}%; the best of "
            f"{count(len(means) - 1, 'other learner')} is {self.labels[rival]}, with {number(means[rival])}%.",
        )

    def _comparable(self) -> list[Verdict]:
        svm = self.svm or ""
        tests = self.run.test("accuracy", [(name, svm) for name in self.tabulated + self.others])
        named = [tests.get((name or "", svm)) for name in (self.kdb, self.multibn, self.multidn)]
        rest = [tests.get((name, svm)) for name in self.others]
        return [
            self._judge("kDB (k = 1), MultiBN and MultiDN are comparable to SVM.", named, None, "accuracy"),
            self._judge("No other learner is comparable to SVM.", rest, "b", "accuracy"),
        ]

    def _speed(self) -> list[Verdict]:
        fast, slow = (self.multidn or "", self.svm or ""), (self.kdb or "", self.multibn or "")
        members = [(a, b) for a in fast for b in slow]
        tests = self.run.test("learning_seconds", [*members, fast])
        faster = [tests.get(member) for member in members]
        return [
            self._judge("SVM and MultiDN learn significantly faster than kDB and MultiBN.", faster, "a", "time"),
            self._judge("SVM and MultiDN do not differ significantly in time.", [tests.get(fast)], None, "time"),
        ]

    def _savings(self) -> list[Verdict]:
        """Complexity is counted exactly, so its totals decide. A change in time must be significant as well."""
        lowers = Verdict("Every reuse strategy lowers the complexity.")
        saves = Verdict("Only First and Intersection save time.")
        costs = Verdict("BESTlogL and THRESHOLDlogL cost time.")
        if self.grid is None:
            return [lowers, saves, costs]
        means, datasets = efforts(self.run.analysis, self.grid.learners)
        changes = percent_change(means).reindex(list(STRATEGIES)[1:])

        def evidence(change: pd.Series, unsure: Collection[str] = ()) -> str:
            figures = [
                f"{STRATEGIES[key]} {number(value, 1, signed=True, unit='%')}"
                + " (not confirmed by the test)" * (key in unsure)
                for key, value in change.items()
            ]
            return f"Change in the total over {count(len(datasets), 'dataset')}: {listing(figures)}."

        if (complexity := changes["complexity"]).notna().all():
            lowers.holds, lowers.evidence = bool((complexity < 0).all()), evidence(complexity)
        time, pairs = changes["learning_seconds"], self.grid.pairs(self.run.analysis.costs.get("learning_seconds"))
        sure = [key for key, pair in pairs.items() if pair.winner == (pair.a if time[key] < 0 else pair.b)]
        for verdict, keys, sign, expected in ((saves, time.index, -1, _BLIND), (costs, _INFORMED, 1, _INFORMED)):
            change = time[list(keys)]
            if change.isna().any():
                continue
            if self._too_few(len(datasets)):
                verdict.evidence = _TOO_FEW
                continue
            verdict.holds = {key for key in keys if key in sure and sign * change[key] > 0} == set(expected)
            verdict.evidence = evidence(change, change.index.difference(sure))
        return [lowers, saves, costs]

    def _robust(self) -> Verdict:
        claim = "BESTlogL, THRESHOLDlogL and First improve accuracy significantly."
        if self.grid is None:
            return Verdict(claim)
        none, strategies = self.grid.none.name, self.grid.strategies
        tests = self.run.test("accuracy", [(name, none) for name in strategies.values()], "robustness")
        pairs = [tests.get((strategies.get(strategy, ""), none)) for strategy in (*_INFORMED, "first")]
        verdict = self._judge(claim, pairs, "a", "accuracy on the datasets of the slides' robustness table")
        if verdict.holds is False:
            unadjusted = listing(p_phrase(pair.p, self.run.analysis.alpha) for pair in pairs if pair)
            verdict.evidence += f" Without Holm's correction, {unadjusted}."
        return verdict

    def _minority(self) -> Verdict:
        claim = "On hepatitis, First raises accuracy, and most in the smaller class."
        if self.grid is None or "first" not in self.grid.strategies:
            return Verdict(claim)
        before, after = (self.run.hepatitis(self.grid.learners[strategy]) for strategy in ("none", "first"))
        if before is None or after is None:
            return Verdict(claim)
        gained, sizes = denoise((after - before).to_numpy().diagonal()), before.sum(axis=1).to_numpy()
        smaller, larger = (number(rows, 1, signed=True) for rows in gained)
        return Verdict(
            claim,
            bool(denoise(gained.sum()) > 0 and gained[0] / sizes[0] > gained[1] / sizes[1]),
            f"Per repeat, First changes the rows classified rightly by {smaller} of {sizes[0]:g} in the smaller class, "
            f"and by {larger} of {sizes[1]:g} in the larger.",
        )
