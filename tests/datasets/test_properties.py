"""What is written is read back, and damaged input gives a result or our own error. All seeded."""

import csv
import io
import os
import random
from datetime import datetime
from pathlib import Path

import arff as liac
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from runner.datasets.arff.reader import parse_arff
from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Attribute, Dataset, plain_rows
from runner.datasets.summary import as_json, summarise
from runner.errors import InputError

CASES = Path(__file__).parents[1] / "fixtures" / "reading" / "arff"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
"""Set FUZZ_ROUNDS for a longer search."""
AWKWARD = st.text("ab ,;%'\"{}\\?@\n\r\t\0é\u2028", max_size=5)
FINITE = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def datasets(draw):
    count = draw(st.integers(0, 4))
    attributes, columns = [], {}

    def cells(values):
        return draw(st.lists(st.none() | values, min_size=count, max_size=count))

    for name in draw(st.lists(AWKWARD, min_size=1, max_size=4, unique=True)):
        kind, labels = draw(st.sampled_from(["numeric", "nominal", "string", "date"])), []
        if kind == "nominal":
            labels = draw(st.lists(AWKWARD, min_size=1, max_size=3, unique=True))
            columns[name] = pd.Categorical(cells(st.sampled_from(labels)), labels)
        elif kind == "numeric":
            columns[name] = np.array(cells(st.floats()), float)
        elif kind == "date":
            columns[name] = np.array(cells(st.datetimes(datetime(1600, 1, 1))), "datetime64[ms]")
        else:
            columns[name] = pd.Series(cells(AWKWARD), dtype=object)
        attributes.append(Attribute(name, kind, tuple(labels)))
    weights = np.array([weight or 1.0 for weight in cells(st.sampled_from([1, 1, 0.1, 3]))], float)
    return Dataset(draw(AWKWARD), attributes, pd.DataFrame(columns), weights if (weights != 1).any() else None)


@settings(max_examples=ROUNDS // 3)
@given(datasets())
def test_arff_that_we_write_is_read_back(dataset):
    for fast in (True, False):
        assert as_json(parse_arff(format_arff(dataset), "r.arff", fast=fast)) == as_json(dataset)


@given(st.lists(st.tuples(st.none() | FINITE, st.text("ab ,%'\"\\\n\té", min_size=1)), min_size=1, max_size=5))
def test_arff_that_liac_arff_writes_is_read_back(rows):
    text = liac.dumps({"relation": "r", "attributes": [("x", "REAL"), ("text", "STRING")], "data": rows})
    assert plain_rows(parse_arff(text, "r.arff").frame) == [list(row) for row in rows]


@settings(max_examples=ROUNDS // 5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(
        st.tuples(
            st.none() | FINITE,
            st.none() | st.integers(-9999, 9999),
            st.sampled_from([None, "a,b", "a;b", 'a "b"', "it's", "Köln", "two\nlines", "#1 seed"]),
            st.sampled_from(["yes", "no"]),
        ),
        max_size=8,
    ),
    form=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", ",,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    index=st.booleans(),
)
def test_a_table_that_pandas_writes_is_read_back(read, rows, form, quoting, index):
    rows = [*rows, (0.5, 1, "plain", "yes")]
    frame = pd.DataFrame(rows, columns=["x", "n", "text", "y"])
    frame["x"] = ["" if x is None else repr(x).replace(".", form[1]) for x, *_ in rows]
    data = read(frame.astype({"n": "Int64"}).to_csv(sep=form[0], quoting=quoting, index=index))
    assert list(data.frame) == list(frame)
    assert plain_rows(data.frame) == [list(row) for row in rows]


def damage(content, pieces, rng):
    """A few insertions, cuts and copies, of text or bytes."""
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at, other = (int(len(content) * rng.random() ** 0.5) for _ in range(2))
        edits = [rng.choice(pieces), rng.choice(pieces), content[:0], content[other : other + 30]]
        content = content[:at] + rng.choice(edits) + content[at + rng.choice([0, 0, 0, 1, 3, 40]) :]
    return content[: rng.randrange(len(content) + 1)] if rng.random() < 0.1 else content


def test_damaged_arff_gives_the_same_result_or_error_by_both_ways_of_reading():
    rng = random.Random(1)
    texts = [path.read_text("latin-1")[:900] for path in sorted(CASES.glob("*.arff"))]
    texts = [text[: text.rfind("\n") + 1] for text in texts]
    pieces = [*",,  \t\n\n\r'\"\\%{}?\0\x0b\x1a\x85\ufeff.e-+", "1e999", "inf", "nan", "NA", "true", "9" * 400, "{2}"]
    pieces += ["\n@data\n", "\n@end bag\n", "\n@attribute z relational\n", "\n@outputs class\n", " date 'yyyy", "\n \n"]
    outcomes = []
    for _ in range(ROUNDS):
        text, results = damage(rng.choice(texts), pieces, rng), []
        for fast in (True, False):
            try:
                results.append(as_json(parse_arff(text, "r.arff", fast=fast)))
            except InputError as error:
                results.append(str(error))
        assert results[0] == results[1], text
        outcomes.append(isinstance(results[0], dict))
    assert 0.1 < np.mean(outcomes) < 0.9


TABLES = [
    'Visits\n\nid;mass;day;town;ill\n1;1.234,5;01.02.2024;"Köln; D";ja\n2;;13.02.2024;B;nein\n3;2,5;;B;ja\nTotal;;;;\n',
    ',a,b,y\n0,1.5,2024-01-02T10:00:00Z,0\n1,NA,2024-01-03 11:00,1\n2,"1,000",,1\n\nSource: none\n',
    "1 2 5% u\n3 4 6% v\n5 6 7% u\n",
    "sep=|\na|b\n(kg)|-\n'x y'|1\n'z'|2\n",
]


def test_a_damaged_table_gives_a_result_or_our_own_error(read):
    rng = random.Random(2)
    pieces = [*',,;;\t\t  \n\n\r""\'\\#|.-%?\0²١\ufeff', "NA", "inf", "1e999", "9" * 400, "31/12/9999", "Total", ",,,,"]
    keys = [{}] * 6 + [{"header": False}, {"header": True}, {"decimal": ","}, {"separator": " "}, {"nominal": ["a"]}]
    keys += [{"missing": {"*": [1, "u"]}}, {"dates": {"b": "yyyy"}}, {"group": "a"}, {"drop": ["y"]}]
    outcomes = []
    for _ in range(ROUNDS):
        try:
            outcomes.append(bool(summarise(read(damage(rng.choice(TABLES), pieces, rng), **rng.choice(keys)))))
        except InputError as error:
            assert str(error).startswith("data.csv")
            outcomes.append(False)
    assert 0.1 < np.mean(outcomes) < 0.9


def test_a_damaged_workbook_gives_a_result_or_our_own_error(read):
    book, buffer, rng = openpyxl.Workbook(), io.BytesIO(), random.Random(3)
    for row in [["a", "y"], [1.5, "u"], [2, "v"]]:
        book.active.append(row)
    book.save(buffer)
    for _ in range(ROUNDS // 5):
        content = bytearray(buffer.getvalue())
        content[rng.randrange(4, len(content))] = rng.randrange(256)
        try:
            assert plain_rows(read(bytes(content), "data.xlsx").frame) == [[1.5, "u"], [2, "v"]]
        except InputError as error:
            assert str(error).startswith("data.xlsx")


@pytest.mark.parametrize("piece", ["'", "\\", "1", " ", "{", "1,", "1.", '"', "% ", "(", "1 "])
def test_long_runs_of_one_piece_do_not_hang(read, piece):
    run = piece * 50_000
    head = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n"
    for content in (f"{head}@data\n{run}x,a\n", f"{head}@attribute {run}x\n", f"x,y\n1,a\n{run}x,b\n2,a\n"):
        try:
            assert len(read(content).frame) <= 3
        except InputError as error:
            assert len(str(error)) < 400
