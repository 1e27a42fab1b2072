"""Drawing rows with replacement, as Weka's Bagging and boosters do."""

import numpy as np

from runner.datasets.table import Table
from runner.kernels import kernel
from runner.resampling.java_random import JavaRandom, next_double


class Bootstrap:
    """Draws rows with chances in proportion to their weights, by the alias method (Walker, 1977).

    >>> Bootstrap(np.array([1.0, 0.0, 3.0])).draw(8, JavaRandom(1)).tolist()
    [2, 2, 0, 2, 2, 0, 2, 2]
    """

    def __init__(self, weights: np.ndarray) -> None:
        n_rows = len(weights)
        self.aliases = np.arange(n_rows)
        if (weights == weights[0]).all():
            self.chances = np.ones(n_rows)
        else:
            self.chances = n_rows * (weights / np.cumsum(weights)[-1])  # np.sum would add in another order than Weka
            light, heavy = np.flatnonzero(self.chances < 1), np.flatnonzero(self.chances >= 1)
            _assign_aliases(np.concatenate([light, heavy[::-1]]), len(light), self.chances, self.aliases)

    def draw(self, count: int, random: JavaRandom) -> np.ndarray:
        """Row numbers, in order of drawing."""
        rows = np.empty(count, np.int64)
        _draw(random.state, self.chances, self.aliases, rows)
        return rows


def resample(table: Table, random: JavaRandom) -> Table:
    """As many rows again, drawn with chances in proportion to their weights. Each has weight 1."""
    return table.take(Bootstrap(table.weights).draw(len(table), random)).with_weights(np.ones(len(table)))


@kernel(_nrt=False)
def _assign_aliases(queue: np.ndarray, donor: int, chances: np.ndarray, aliases: np.ndarray) -> None:
    """Fill each row's cell from a heavy row. The heavy rows start at position ``donor`` of the queue."""
    for position in range(len(queue) - 1):
        if donor == len(queue):
            break
        row = queue[position]
        aliases[row] = queue[donor]
        chances[queue[donor]] += chances[row] - 1
        if chances[queue[donor]] < 1:
            donor += 1


@kernel(_nrt=False)
def _draw(state: np.ndarray, chances: np.ndarray, aliases: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(rows)):
        point = len(chances) * next_double(state)
        cell = int(point)
        rows[i] = cell if point < cell + chances[cell] else aliases[cell]
