"""LIBSVM's format: a class, then ``index:value`` for each cell that is not zero."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.formats.detect import Content
from runner.datasets.size_limits import check_cells
from runner.datasets.sparse import SparseDataset
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import DEFAULT_LIMITS, Limits

_SEVERAL_LABELS = re.compile(r"^ *\d+, ?\d", re.MULTILINE)
_CELLS_PER_ATTRIBUTE = 25
"""An attribute's declaration takes the memory of about this many cells, and one index can ask for billions."""


def parse_libsvm(contents: Sequence[Content], limits: Limits, expected: Sequence[str] = ()) -> list[Dataset]:
    """A dataset per file, all with the attributes ``att_1``, ``att_2``, … and a numeric ``class``.

    A file does not say how many attributes there are, so it has at least those among the ``expected`` names.
    """
    parts = [_parse(content, limits) for content in contents]
    indices = [int(name[4:]) for name in expected if re.fullmatch(r"att_\d+", name)]
    first = 0 if 0 in indices or any((X.indices == 0).any() for X, _ in parts) else 1
    width = max([X.shape[1] for X, _ in parts] + [index + 1 for index in indices])
    if width * _CELLS_PER_ATTRIBUTE > max(limits.cells, DEFAULT_LIMITS.cells):
        raise InputError(
            f"{contents[0].source}: the index {width - 1:,} asks for as many attributes. If that is intended, set "
            f"`cells` under [limits] in the experiment file to {width * _CELLS_PER_ATTRIBUTE} or more"
        )
    attributes = [*(Attribute(f"att_{j}", "numeric") for j in range(first, width)), Attribute("class", "numeric")]
    for X, _ in parts:
        X.resize(X.shape[0], width)
    return [
        SparseDataset("", list(attributes), sparse.hstack([X[:, first:], sparse.csr_array(y[:, None])]), {})
        for X, y in parts
    ]


def _parse(content: Content, limits: Limits) -> tuple[Any, np.ndarray]:
    text, source = content.data, content.source
    if _SEVERAL_LABELS.search(text):
        raise InputError(f"{source}: this is in LIBSVM's format with several labels per row; save it as ARFF")
    check_cells(text.count(":") + text.count("\n"), source, limits)
    if not isinstance(parsed := _rows_or_error(text), str):
        return parsed
    lines = text.split("\n")
    good, bad = 0, len(lines)  # scikit-learn does not say where the fault is, so halve the lines that hold it
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if isinstance(_rows_or_error("\n".join(lines[good:middle])), str) else (middle, bad)
    raise InputError(
        f"{source}, line {bad}: {quoted(lines[good])} is not a row of LIBSVM's format, which is a number and then "
        f"index:value pairs with rising indices ({parsed[:80]})"
    )


def _rows_or_error(text: str) -> tuple[Any, np.ndarray] | str:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        return str(error)
