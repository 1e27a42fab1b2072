"""The generator that ``java.util.Random`` specifies, so that a seed means the same rows here as in Weka."""

import numpy as np
from numba import njit

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = (1 << 48) - 1


class JavaRandom:
    """A 48-bit linear congruential generator.

    >>> JavaRandom(42).next_double()
    0.7275636800328681
    """

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def next_double(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return ((self._next_bits(26) << 27) + self._next_bits(27)) / (1 << 53)

    def shuffled(self, items: np.ndarray) -> np.ndarray:
        """A shuffled int64 copy of whole numbers."""
        result = np.array(items, dtype=np.int64)
        self._state = _shuffle(result, self._state)
        return result

    def _next_bits(self, count: int) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
        return self._state >> (48 - count)


@njit(cache=True, nogil=True)
def _shuffle(items: np.ndarray, state: int) -> int:
    """Fisher-Yates from the last position down, in place. Returns the generator's new state."""
    for n in range(len(items), 1, -1):
        while True:
            state = (state * _MULTIPLIER + _INCREMENT) & _MASK
            draw = state >> 17
            if n & (n - 1) == 0:
                other = (n * draw) >> 31
                break
            other = draw % n
            if draw - other + n - 1 < 1 << 31:  # a draw from the last, incomplete run of n would favour low positions
                break
        items[n - 1], items[other] = items[other], items[n - 1]
    return state
