"""The generator that ``java.util.Random`` specifies, so that a seed means the same rows here as in Weka.

Python code uses `JavaRandom`. Kernels take its ``state``, an array of one number, and call the functions below.
"""

import numpy as np

from runner.kernels import inner, kernel

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = (1 << 48) - 1


class JavaRandom:
    """A 48-bit linear congruential generator.

    >>> JavaRandom(42).next_double(), JavaRandom(42).next_int(), JavaRandom(42).next_int(10)
    (0.7275636800328681, -1170105035, 0)
    """

    def __init__(self, seed: int) -> None:
        self.state = np.array([(int(seed) ^ _MULTIPLIER) & _MASK], dtype=np.int64)

    def next_double(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return ((self._next_bits(26) << 27) + self._next_bits(27)) / (1 << 53)

    def next_int(self, bound: int | None = None) -> int:
        """A whole number from 0 up to, but not including, ``bound``. Without a bound, any signed 32-bit number."""
        if bound is not None:
            return next_int(self.state, bound)
        return (self._next_bits(32) ^ (1 << 31)) - (1 << 31)

    def shuffled(self, items: np.ndarray) -> np.ndarray:
        """A shuffled int64 copy of whole numbers."""
        result = np.array(items, dtype=np.int64)
        shuffle(self.state, result)
        return result

    def _next_bits(self, count: int) -> int:
        self.state[0] = state = (int(self.state[0]) * _MULTIPLIER + _INCREMENT) & _MASK
        return state >> (48 - count)


@inner
def next_bits(state: np.ndarray, count: int) -> int:
    state[0] = (state[0] * _MULTIPLIER + _INCREMENT) & _MASK
    return state[0] >> (48 - count)


@inner
def next_double(state: np.ndarray) -> float:
    high = next_bits(state, 26)
    return ((high << 27) + next_bits(state, 27)) / (1 << 53)


@kernel(error_model="numpy", _nrt=False)
def next_int(state: np.ndarray, bound: int) -> int:
    while True:
        draw = next_bits(state, 31)
        if bound & (bound - 1) == 0:
            return (bound * draw) >> 31
        value = draw % bound
        if draw - value + bound - 1 < 1 << 31:  # a draw from the last, incomplete run would favour low values
            return value


@kernel(_nrt=False)
def shuffle(state: np.ndarray, items: np.ndarray) -> None:
    """Shuffle in place, by Fisher-Yates from the last position down."""
    for n in range(len(items), 1, -1):
        other = next_int(state, n)
        items[n - 1], items[other] = items[other], items[n - 1]
