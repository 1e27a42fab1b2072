"""A stable sort of one attribute that stays quick when the rows outgrow the processor's cache."""

import numpy as np

from runner.kernels import kernel

_MAGNITUDE = (1 << 63) - 1


def sort_known(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values that are not missing, in rising order, and the row of each. Equal values stay in row order.

    Sorting integers is many times quicker than ``argsort``, so each row's number travels in the low bits of its value.

    >>> sort_known(np.array([2.5, np.nan, -1.0, 2.5]))
    (array([-1. ,  2.5,  2.5]), array([2, 0, 3]))
    """
    values = np.add(column, 0.0, dtype=np.float64)  # -0.0 becomes 0.0
    row_bits = (1 << len(values).bit_length()) - 1
    rows = _keys(values, values.view(np.int64), row_bits)
    rows.sort()
    rows &= row_bits
    values = values[rows]
    if (values[1:] < values[:-1]).any():  # some differed only in the bits that were given up
        order = np.argsort(values, kind="stable")
        return values[order], rows[order]
    return values, rows


@kernel
def _keys(values: np.ndarray, bits: np.ndarray, row_bits: int) -> np.ndarray:
    """For each known value, an integer that sorts as its high bits do and ends in its row."""
    keys = np.empty(len(values), np.int64)
    count = 0
    for row in range(len(values)):
        ordered = bits[row] ^ ((bits[row] >> 63) & _MAGNITUDE)  # among negatives, a greater magnitude comes first
        keys[count] = (ordered & ~row_bits) | row
        count += not np.isnan(values[row])
    return keys[:count]
