"""Sparse files against their dense form."""

import pytest

from runner.datasets.arff.reader import parse_arff
from runner.datasets.arff.writer import format_arff
from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.summary import as_json

HEAD = "@relation r\n@attribute s string\n@attribute x real\n@attribute z real\n@attribute y {a,b}\n@data\n"
SPARSE = HEAD + "{0 'p q',1 2}\n{2 ?,3 b} {2}\n{0 r,1 9,2 1}\n{0 'p q',1 2}\n"
DENSE = HEAD + "'p q',2,0,a\n?,0,?,b,{2}\nr,9,1,a\n'p q',2,0,a\n"


@pytest.mark.parametrize("keys", [{}, {"drop": ["s"]}, {"nominal": ["s", "x"]}, {"missing": {"*": [9, "a"]}}])
def test_a_sparse_file_stays_sparse_and_equals_its_dense_form(read, keys):
    data = read(SPARSE, **keys)
    assert dataset_warnings(data)[0].startswith("Duplicate rows: 1 of 4")
    written = format_arff(data)
    assert "frame" not in vars(data)
    assert "@data\n{" in written
    assert as_json(data) == as_json(read(DENSE, **keys)) == as_json(parse_arff(written, "r.arff"))
