"""Whether a run bears out each claim of the slides, judged as they judged it: by Wilcoxon's test, uncorrected."""

from dataclasses import dataclass, replace

from runner.analysis.pairs import Pair, corrected
from runner.analysis.scores import complete_block, denoise
from runner.analysis.signed_rank import datasets_needed
from runner.papers.multidn_2008.reuse import mean_efforts, percent_change
from runner.papers.multidn_2008.slides import STRATEGIES, Replication
from runner.report.formats import number
from runner.report.scale import PERCENT
from runner.words import count, listing

SPEED_CLAIMS = (
    "SVM and MultiDN learn faster than kDB and MultiBN, and about as fast as each other.",
    "Only first and intersection save time; best_logl and threshold_logl cost time.",
)
"""These are about the authors' Java programs, so the times of ours cannot confirm or refute them."""


@dataclass(frozen=True)
class Verdict:
    """One claim, as a run finds it."""

    claim: str
    holds: bool | None = None
    """None where the run lacks what it takes to tell."""
    evidence: str = "The run lacks learners or datasets that this claim is about."
    holds_corrected: bool | None = None
    """For a claim that rests on tests, whether it holds after Holm's correction."""


class Judge:
    """Checks the claims, with one of the run's MultiDN learners in the role of the slides' own."""

    def __init__(self, run: Replication, multidn: str | None) -> None:
        self.run, self.report, self.labels, self.grid = run, run.report, run.report.labels, run.grid(multidn)
        self.svm, self.others = run.first("SVM") or "", run.untabulated()
        self.tabulated = [run.first("kDB") or "", run.first("MultiBN") or "", multidn or ""]
        self.against_svm = run.test([(name, self.svm) for name in self.tabulated + self.others], "accuracy")

    def verdicts(self) -> list[Verdict]:
        return [
            self._best(),
            self._tested(
                "kDB (k = 1), MultiBN and MultiDN are comparable to SVM.", self.against_svm, self.tabulated, 0
            ),
            self._tested("No other learner is comparable to SVM.", self.against_svm, self.others, -1),
            self._complexity(),
            self._robust(),
            self._minority(),
        ]

    def _tested(self, claim: str, family: dict[str, Pair], learners: list[str], expected: int) -> Verdict:
        """Judge the claim that each of the learners is significantly better (1), worse (-1) or neither (0)."""
        if not learners or not set(learners) <= set(family):
            return Verdict(claim)
        pairs, alpha = [family[name] for name in learners], self.report.alpha
        if min(pair.n for pair in pairs) < datasets_needed(alpha) or pairs[0].test != "wilcoxon":
            return Verdict(claim, evidence="The run has too few of the slides' datasets for a test to be significant.")

        def agrees(pair: Pair, p: float) -> bool:
            return expected == (0 if p > alpha else 1 if pair.favoured == pair.a else -1)

        against = [pair for pair in pairs if not agrees(pair, pair.p)]
        shown = against if against and len(pairs) > 4 else pairs
        findings = [
            f"{self.labels[pair.a]} {number(pair.difference, signed=True)} ({self.report.p(pair.p)})" for pair in shown
        ]
        which = "" if shown is pairs else f", for the {len(shown)} of {len(pairs)} that go against the claim"
        return Verdict(
            claim,
            holds=not against,
            evidence=f"Mean difference in points from {self.labels[pairs[0].b]}, over {pairs[0].n} datasets{which}: "
            f"{'; '.join(findings)}.",
            holds_corrected=all(agrees(pair, pair.p_adjusted) for pair in pairs),
        )

    def _best(self) -> Verdict:
        claim = "SVM has the best mean accuracy."
        rivals = [
            *filter(None, self.tabulated),
            *(each.name for each in self.run.answering("MultiBN")[1:]),
            *self.others,
        ]
        block = complete_block(self.run.scores("accuracy")[[self.svm, *rivals] if self.svm else []])
        if self.svm not in block or block.shape[1] < 2:
            return Verdict(claim)
        means = block.mean()
        rival = means.drop(self.svm).idxmax()
        return Verdict(
            claim,
            holds=bool(denoise(means[self.svm] - means[rival]) >= 0),
            evidence=f"Over {count(len(block), 'dataset')}, SVM has {number(means[self.svm])}%; the best of "
            f"{count(len(means) - 1, 'other learner')} is {self.labels[rival]}, with {number(means[rival])}%.",
        )

    def _complexity(self) -> Verdict:
        claim = "Every reuse strategy lowers the call complexity."
        if self.grid is None or not len(self.run.published("datasets")):
            return Verdict(claim)
        changes = percent_change(mean_efforts(self.report.analysis, self.grid)[0]).reindex(STRATEGIES[1:])
        if changes["per_network"].isna().any():
            return Verdict(claim)
        evidence = (
            f"Per network, which we infer is the slides' unit, it changes by {PERCENT.span(changes.per_network)}."
        )
        if not changes["complexity"].equals(changes["per_network"]):
            evidence += f" The mean per fit changes by {PERCENT.span(changes['complexity'])}."
        return Verdict(claim, holds=bool((changes["per_network"] < 0).all()), evidence=evidence)

    def _robust(self) -> Verdict:
        """On the slides' own table, the one-sided test picks out exactly the three strategies that they name."""
        named = ["best_logl", "threshold_logl", "first"]
        claim = f"The strategies {listing(named)} improve accuracy significantly."
        if self.grid is None:
            return Verdict(claim)
        family = self.run.test([(name, self.grid.none.name) for name in self.grid.strategies.values()], "robustness")
        one_sided = [replace(p, p=p.p / 2 if p.favoured == p.a else 1 - p.p / 2) for p in family.values()]
        family = {pair.a: pair for pair in corrected(one_sided, self.report.alpha)}
        return self._tested(claim, family, [self.grid.strategies.get(strategy, "") for strategy in named], 1)

    def _minority(self) -> Verdict:
        claim = "On hepatitis, the strategy first raises accuracy, and most in the smaller class."
        if self.grid is None or "first" not in self.grid.strategies:
            return Verdict(claim)
        before, after = (self.run.hepatitis(self.grid.learners[strategy]) for strategy in ("none", "first"))
        if before is None or after is None:
            return Verdict(claim)
        gained, sizes = denoise((after - before).to_numpy().diagonal()), before.sum(axis=1).to_numpy()
        smaller, larger = (number(rows, 1, signed=True) for rows in gained)
        return Verdict(
            claim,
            holds=bool(denoise(gained.sum()) > 0 and gained[0] / sizes[0] > gained[1] / sizes[1]),
            evidence=f"Per repeat, the rows classified rightly change by {smaller} of {sizes[0]:g} in the smaller "
            f"class, and by {larger} of {sizes[1]:g} in the larger.",
        )
