from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from runner.datasets.reading import read_arff, read_data
from runner.datasets.sources.builtin import BUILTIN, MULTILABEL, UCI
from runner.datasets.to_table import to_table
from runner.shipped import DATA

SHAPES = {
    "australian": (690, 14, 2), "autos": (205, 25, 7), "balance": (625, 4, 3), "breast-cancer": (286, 9, 2),
    "breast-w": (699, 9, 2), "car": (1728, 6, 4), "cmc": (1473, 9, 3), "diabetes": (768, 8, 2), "ecoli": (336, 7, 8),
    "heart": (270, 13, 2), "hepatitis": (155, 19, 2), "ionosphere": (351, 34, 2), "iris": (150, 4, 3),
    "kr-vs-kp": (3196, 36, 2), "labor": (57, 16, 2), "mushroom": (8124, 22, 2), "nursery": (12960, 8, 5),
    "page-blocks": (5472, 10, 5), "post-op": (90, 8, 3), "segment": (2310, 19, 7), "soybean": (683, 35, 19),
    "spambase": (4601, 57, 2), "vehicle": (846, 18, 4), "vote": (435, 16, 2), "vowel": (990, 13, 11),
    "waveform": (5000, 40, 3), "wine": (178, 13, 3), "zoo": (101, 16, 7),
}  # fmt: skip
"""Rows, attributes and classes as UCI lists them, but for the row that page-blocks lacks."""


def both(name, shared):
    """The shipped file and the reference, whose declarations must be the same."""
    path = BUILTIN[name].path
    ours, reference = read_arff(path), read_arff(shared / "datasets" / path.relative_to(DATA))
    assert (ours.relation, ours.attributes) == (reference.relation, reference.attributes)
    assert set(ours.labels or ()) == set(reference.labels or ())
    return ours.frame, reference.frame


def test_builtin_datasets_have_their_published_shapes():
    tables = {name: to_table(read_data(f"builtin:{name}")) for name in UCI}
    assert {name: (*table.X.shape, len(table.header.classes)) for name, table in tables.items()} == SHAPES


def test_every_shipped_file_is_builtin_and_credited():
    assert {path for path in DATA.glob("*/*.arff") if path.parent.name != "external"} == {
        entry.path for entry in BUILTIN.values()
    }
    credits = (DATA / "README.md").read_text(encoding="utf-8")
    assert [name for name in BUILTIN if f"| {name} |" not in credits] == []


@pytest.mark.parametrize(("name", "expected"), [("emotions", (593, 78, 6, 1.87)), ("yeast", (2417, 117, 14, 4.24))])
def test_multilabel_datasets_are_those_of_duivesteijn_et_al(name, expected):
    dataset = read_data(f"builtin:{name}")
    cardinality = (dataset.frame[dataset.labels] == "1").sum(axis="columns").mean()
    assert (*dataset.frame.shape, len(dataset.labels), round(cardinality, 2)) == expected


@pytest.mark.parametrize("name", sorted({*UCI, *MULTILABEL} - {"page-blocks", "waveform"}))
def test_every_cell_equals_the_reference(shared, name):
    tolerance = {"segment": {"rtol": 1e-5, "atol": 0}, "emotions": {"rtol": 0, "atol": 4.1e-6}}.get(name, {})
    pd.testing.assert_frame_equal(*both(name, shared), check_exact=not tolerance, **tolerance)


def test_page_blocks_lacks_one_row_and_has_two_damaged(shared):
    ours, reference = (Counter(frame.itertuples(index=False)) for frame in both("page-blocks", shared))
    assert ((ours - reference).total(), (reference - ours).total()) == (2, 3)


def test_waveform_has_the_distribution_of_the_reference(shared):
    ours, reference = both("waveform", shared)
    for label in "012":
        a, b = (frame[frame["class"] == label].iloc[:, :-1].to_numpy() for frame in (ours, reference))
        assert ks_2samp(a, b, method="asymp").pvalue.min() > 0.01 / 120
        assert abs(np.corrcoef(a.T) - np.corrcoef(b.T)).max() < 0.16  # 4.6 standard errors
