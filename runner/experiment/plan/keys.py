"""The hashes of data and code that a fit's key is made of. Stored results depend on them, so they never change."""

from typing import Any

from runner.datasets.table import MOST_DENSE_CELLS, Table
from runner.digest import digest
from runner.filters import views
from runner.schemes.declaration import Scheme

ADAPTERS_VERSION = 1
"""Raise it when a change to steps, ``select`` or the calling of outside learners alters any output."""


def content_digest(table: Table) -> str:
    """A hash of the predictors' values, the classes and the weights."""
    X, (n_rows, n_columns) = table.X, table.X.shape
    if not table.is_sparse:
        cells = [X]
    elif n_rows * n_columns <= MOST_DENSE_CELLS:  # Release 1.0 read such a file as dense.
        cells = [X.toarray()]
    else:
        cells = [X.indptr, X.indices, X.data]
    return digest(*cells, table.y, table.weights, table.header.values, table.header.classes)


def data_digest(content: str, table: Table, learner: Scheme) -> str:
    """A hash of all in a table that a learner's result can depend on."""
    header, needs = table.header, {need for scheme in learner.walk() for need in scheme.depends_on}
    parts = [
        content,
        digest(header.names, header.target.name) if "names" in needs else None,
        digest(table.groups) if "groups" in needs else None,
        header.positive if "positive" in needs else None,
    ]
    if "layout" in needs and (header.class_index != len(header.names) or table.texts or header.sparse):
        parts.append(
            digest(header.class_index, header.text_positions, header.sparse, [t.tolist() for t in table.texts])
        )
    return digest(*parts)


def code_digest(learner: Scheme) -> str:
    """A hash of the versions of all the code that decides a learner's results."""
    versions: dict[str, list[Any]] = {"own": [], "jar": [], "outside": [], "adapter": []}
    for scheme in learner.walk():
        for place, version in scheme.code_versions():
            versions[place].append(version)
    adapted = versions["jar"] or versions["outside"] or versions["adapter"]
    return digest(
        views.VERSION, ADAPTERS_VERSION if adapted else 0, versions["own"], versions["jar"], versions["outside"]
    )
