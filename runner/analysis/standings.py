"""The one comparison of learners on which a report's opening, its table and its diagram all rest."""

from dataclasses import dataclass

import numpy as np

from runner.analysis.measure import Measure
from runner.analysis.pairs import BASELINE, MOST_LEARNERS_IN_PAIRS, Pair, Test, all_pairs
from runner.analysis.ranks import Ranking
from runner.analysis.scores import denoise


@dataclass(frozen=True, kw_only=True)
class Standings:
    """Learners in order of merit, and the test of each against one of them."""

    ranking: Ranking
    order: list[str]
    """Best first, without those that lack too many scores to be ranked."""
    subject: str
    """The first, or the learner that the experiment asks about."""
    leaders: list[str]
    """The subject and, unless it was named beforehand, the learners with the same rank and the same mean score."""
    pairs: dict[str, Pair]
    """By learner, with the subject as ``b``."""
    n_tests: int
    """How many tests the p-values allow for."""

    @property
    def tested(self) -> list[Pair]:
        return [pair for pair in self.pairs.values() if not np.isnan(pair.p_adjusted)]

    @property
    def test(self) -> Test | None:
        return self.tested[0].test if self.tested else None


def standings(measure: Measure, ranking: Ranking) -> Standings | None:
    """Order and test the ranked learners. None if none has a score.

    The first is known only after seeing the scores, so its tests allow for all pairs: by Nemenyi's test where
    Friedman's applies, and else by Holm's correction. A subject that was named beforehand needs only its own tests.
    """
    order = ranking.learners
    if not order:
        return None
    if measure.subject:
        family = measure.families.get(BASELINE if measure.subject == measure.baseline else f"against {measure.subject}")
        subject, tests = measure.subject, family.pairs if family else []
    elif ranking.friedman:
        subject, tests = order[0], [_nemenyi(measure, ranking, name, order[0]) for name in order[1:]]
    else:
        few = len(order) <= MOST_LEARNERS_IN_PAIRS
        tests = measure.test(all_pairs(order) if few else [(name, order[0]) for name in order[1:]], ranking.datasets)
        if tests and tests[0].test == "wilcoxon" and (tests[0].winner or tests[0].difference):
            first = tests[0].winner or (tests[0].a if tests[0].gains.sum() > 0 else tests[0].b)
            order = sorted(order, key=lambda name: name != first)  # of two learners, the rank says less than this
        subject = order[0]
    own = [pair.against(subject) for pair in tests if subject in (pair.a, pair.b)]
    pairs = {pair.a: pair for pair in sorted(own, key=lambda pair: [*order, pair.a].index(pair.a))}
    n_tests = sum(not np.isnan(pair.p) for pair in tests)
    leaders = [subject]
    if not measure.subject:
        ranks, means = ranking.mean_ranks, measure.comparable.loc[ranking.datasets].mean()
        leaders = [
            name for name in order if ranks[name] == ranks[subject] and not denoise(means[name] - means[subject])
        ]
    return Standings(ranking=ranking, order=order, subject=subject, leaders=leaders, pairs=pairs, n_tests=n_tests)


def _nemenyi(measure: Measure, ranking: Ranking, a: str, first: str) -> Pair:
    """Test a learner against the first, if Friedman's test has found that the learners differ at all."""
    distance, p = ranking.nemenyi(a, first) if ranking.significant else (np.nan, np.nan)
    differences = measure.differences(*measure.comparable.loc[ranking.datasets, [a, first]].to_numpy().T)
    return Pair(
        a=a, b=first, test="nemenyi", differences=differences, higher_is_better=measure.higher_is_better,
        statistic=distance, p=p, p_adjusted=p, favoured=first,
        winner=first if distance >= ranking.critical_difference else None,
    )  # fmt: skip
