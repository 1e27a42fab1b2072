"""One far-off learner, such as ZeroR, would squeeze all others into a corner; it is drawn at the edge instead."""

from collections.abc import Sequence

FEWEST_KEPT = 4


def crowd(values: Sequence[float]) -> tuple[float, float]:
    """Find the range of the values without outliers: one or two whose gap to the rest is over twice the rest's range.

    >>> crowd([49, 81, 84, 86, 87]), crowd([75, 81, 84, 86, 87]), crowd([49, 86, 87])
    ((81, 87), (75, 87), (49, 87))
    """
    order = sorted(values)
    for n_far in (2, 1):
        if len(order) - n_far < FEWEST_KEPT:
            continue
        for low, high, gap in (
            (order[n_far], order[-1], order[n_far] - order[n_far - 1]),
            (order[0], order[-n_far - 1], order[-n_far] - order[-n_far - 1]),
        ):
            if gap > 2 * (high - low) > 0:
                return low, high
    return order[0], order[-1]
