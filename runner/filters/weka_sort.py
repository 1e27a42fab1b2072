"""The unstable sort that Weka uses, for where the order of equal keys decides a sum or a tie.

It is the median-of-three quicksort of the textbooks (Sedgewick, 1978), without a switch to insertion sort.
"""

import numpy as np

from runner.kernels import inner, kernel

LARGEST = float(np.finfo(np.float64).max)
"""The key of a missing value."""


def weka_argsort(values: np.ndarray) -> np.ndarray:
    """The positions of the values in rising order, missing ones last.

    >>> weka_argsort(np.array([1, np.nan, 1, 1, 0])).tolist()
    [4, 3, 2, 0, 1]
    """
    order = np.arange(len(values), dtype=np.int32)
    weka_sort(np.where(np.isnan(values), LARGEST, values).astype(np.float64), order, len(order))
    return order


@kernel(_nrt=True)
def weka_sort(keys: np.ndarray, items: np.ndarray, count: int) -> None:
    """Sort the first ``count`` keys in place, and move the items with them. No key may be NaN."""
    waiting = np.empty(128, np.int64)  # the longer part waits, so at most 64 ranges do
    waiting[0], waiting[1], top = 0, count - 1, 2
    while top:
        top -= 2
        first, last = waiting[top], waiting[top + 1]
        while last > first:
            middle = (first + last) // 2
            _put_in_order(keys, items, first, middle)
            _put_in_order(keys, items, first, last)
            _put_in_order(keys, items, middle, last)
            if last - first < 3:
                break
            pivot = keys[middle]
            _exchange(keys, items, middle, last - 1)
            left, right = first + 1, last - 2
            while True:
                while keys[np.uint64(left)] < pivot:
                    left += 1
                while keys[np.uint64(right)] > pivot:
                    right -= 1
                if left >= right:
                    break
                _exchange(keys, items, left, right)
                left, right = left + 1, right - 1
            _exchange(keys, items, left, last - 1)
            if left - first < last - left:
                waiting[top], waiting[top + 1], last = left + 1, last, left - 1
            else:
                waiting[top], waiting[top + 1], first = first, left - 1, left + 1
            top += 2


@inner
def _put_in_order(keys: np.ndarray, items: np.ndarray, low: int, high: int) -> None:
    if keys[np.uint64(low)] > keys[np.uint64(high)]:
        _exchange(keys, items, low, high)


@inner
def _exchange(keys: np.ndarray, items: np.ndarray, one: int, other: int) -> None:
    i, j = np.uint64(one), np.uint64(other)  # an unsigned index spares the check for a negative one
    keys[i], keys[j] = keys[j], keys[i]
    items[i], items[j] = items[j], items[i]
