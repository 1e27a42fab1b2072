from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from runner.datasets.arff.reader import parse_arff
from runner.datasets.arff.writer import format_arff
from runner.datasets.frames import encode_frame, to_frame
from runner.datasets.table import Split
from runner.datasets.to_table import table_notes, table_warnings, to_dataset, to_table
from runner.errors import InputError
from runner.resampling.folds import make_splits

NAN = np.nan
VISITS = """@relation visits
@attribute patient string
@attribute day date yyyy-MM-dd
@attribute ward {west, east, unused}
@attribute age numeric
@attribute ill {yes, no}
@data
ann, 1970-01-02, east, 31, no, {2}
bob, ?, ?, Infinity, yes
ann, 1969-12-31, west, ?, yes
?, 1970-01-01, west, 5, ?
"""


def dataset(header, rows):
    attributes = "".join(f"@attribute {declaration}\n" for declaration in header.split(";"))
    return parse_arff(f"@relation r\n{attributes}@data\n" + rows.replace(";", "\n"), "r.arff")


def warnings_of(data, group=None):
    return table_warnings(data, to_table(data, group=group), group)


def test_a_dataset_becomes_arrays_and_says_what_happened():
    table = to_table(visits := replace(parse_arff(VISITS, "visits.arff"), notes=["Read well."]))
    assert_array_equal(table.X, [[86_400_000, 1, 31], [NAN, NAN, np.inf], [-86_400_000, 0, NAN], [0, 0, 5]])
    assert (table.header.names, table.cards.tolist()) == (("day", "ward", "age"), [0, 3, 0])
    assert (table.header.classes, table.y.tolist(), table.weights.tolist()) == (
        ("yes", "no"),
        [1, 0, 0, -1],
        [2, 1, 1, 1],
    )
    notes = " ".join(table_notes(visits, table))
    assert all(part in notes for part in ("Read well.", 'left out: "patient"', '1970): "day"', "1 of 4", "weights"))
    assert any('infinite values in "age"' in warning for warning in table_warnings(visits, table))


def test_a_group_may_be_missing_only_where_the_class_is():
    visits = parse_arff(VISITS, "visits.arff")
    table = to_table(visits, group="patient")
    assert sorted(sorted(split.test) for split in make_splits(table, folds=2)) == [[0, 2], [1]]
    assert "left out" not in " ".join(table_notes(visits, table))
    with pytest.raises(InputError, match='the group "ward" is missing in 1 of 4 rows, first in row 2'):
        to_table(visits, group="ward")


def test_groups_are_the_same_whatever_the_columns_type():
    for kind in ("numeric", "string", "{3,7,10}"):
        table = to_table(dataset(f"g {kind};x numeric;c {{a,b}}", "10,1,a;3,1,b;10,1,a;7,1,b"), group="g")
        assert (table.groups.tolist(), table.header.names) == ([0, 1, 0, 2], ("x",))


@pytest.mark.parametrize(("train", "test", "warned"), [([0, 1], [2, 3], True), ([0, 2], [1, 3], False)])
def test_a_given_split_that_parts_a_group_gets_a_warning(train, test, warned):
    visits = replace(parse_arff(VISITS, "visits.arff"), given=[Split(1, 1, np.array(train), np.array(test))])
    assert any("in both" in warning for warning in warnings_of(visits, "patient")) == warned


def test_a_class_in_a_single_group_gets_a_warning():
    data = dataset("g numeric;x numeric;c {a,b,c}", "1,1,a;2,1,a;2,1,b;2,2,b")
    assert warnings_of(data, "g")[-1].endswith('That is so for "b".')


def test_a_single_occurring_class_gets_a_warning():
    assert 'All rows have the class "b"' in warnings_of(dataset("x numeric;c {a,b}", "1,b;2,b"))[-1]


@pytest.mark.parametrize(
    "rows", ["'a b',y,1.5,v;?,n,?,u,{2};c,?,0,?", "{0 'a b',2 1.5,3 v};{0 ?,1 n,2 ?},{2};{0 c,1 ?,3 ?}"]
)
def test_a_table_is_written_with_the_files_own_columns(rows):
    data = dataset("t string;c {y,n};x numeric;z {u,v}", rows)
    data.class_name = "c"
    assert format_arff(to_dataset(to_table(data), "r")) == format_arff(data)


@pytest.mark.parametrize(
    ("header", "rows", "group", "message"),
    [
        ("x numeric;c numeric", "1,Infinity", None, '"c" is infinite in row 1'),
        ("x numeric;c string", "1,a", None, r'"c" is a string.*nominal = \["c"\]'),
        ("x numeric;c date yyyy", "1,2020", None, '"c" is a date attribute'),
        ("x numeric;c {a}", "1,a", None, 'only the value "a"'),
        ("x numeric;c {a,b}", "", None, "no rows"),
        ("x numeric;c {a,b}", "1,?", None, "no row has a value"),
        ("x numeric;c {a,b}", "1,a,{0}", None, "every row has the weight 0"),
        ("bag relational\n@attribute z numeric\n@end bag;c {a,b}", "'1',a", None, r'relational.*drop = \["bag"\]'),
        ("x numeric;c {a,b}", "1,a", "x", "no attribute is left"),
        ("x numeric;c {a,b}", "1,a", "c", 'group is "c", which is the class'),
        ("patient numeric;c {a,b}", "1,a", "Patient", 'did you mean "patient"'),
    ],
)
def test_what_cannot_be_learned_is_refused(header, rows, group, message):
    data = dataset(header, rows)
    with pytest.raises(InputError, match=message):
        to_table(data, group=group)


@pytest.mark.parametrize("weight", [-1, NAN, np.inf])
def test_impossible_weights_are_refused(weight):
    with pytest.raises(InputError, match="row 2 has the weight"):
        to_table(replace(dataset("x numeric;c {a,b}", "1,a;2,b"), weights=np.array([1, weight])))


@pytest.mark.parametrize(
    ("column", "codes", "values"),
    [
        (pd.Categorical(["b", None], ["z", "b"]), [1, NAN], ("z", "b")),
        (pd.Categorical([2.0, 1.5]), [1, 0], ("1.5", "2")),
        (pd.array(["b", None, "a"], "string"), [1, NAN, 0], ("a", "b")),
        (pd.Series(["b", 1, None], dtype=object), [1, 0, NAN], ("1", "b")),
        ([True, False], [1, 0], ("False", "True")),
        (pd.array([True, None], "boolean"), [0, NAN], ("True",)),
        (pd.array([3, None], "Int64"), [3, NAN], ()),
        (pd.Series([3, 0.5, None, pd.NA], dtype=object), [3, 0.5, NAN, NAN], ()),
        ([None, None], [NAN, NAN], ()),
        (pd.array([None], "string"), [NAN], ()),
        (pd.to_datetime(["1970-01-01T01:00:01+01:00", None]), [1000, NAN], ()),
        (np.array(["1500-01-01", "NaT"], "datetime64[s]"), [-14_831_769_600_000, NAN], ()),
        ([date(1970, 1, 2), None], [86_400_000, NAN], ()),
        (pd.to_timedelta(["2s", None]), [2000, NAN], ()),
    ],
)
def test_pandas_types(column, codes, values):
    X, cards, found = encode_frame(pd.DataFrame({"a": column}))
    assert_array_equal(X[:, 0], codes)
    assert (cards.tolist(), found) == ([len(values)], (values,))


def test_a_later_frame_is_read_by_value_not_by_position():
    *_, values = encode_frame(pd.DataFrame({"a": pd.Categorical([1, 2]), "b": ["x", "y"], "c": [0.5, 1]}))
    later = pd.DataFrame({"a": [2.0, NAN], "b": pd.Categorical(["new", "x"]), "c": [1, 2]})
    assert_array_equal(encode_frame(later, values)[0], [[1, NAN, 1], [NAN, 0, 2]])
    with pytest.raises(InputError, match='"c" should hold numbers'):
        encode_frame(later.assign(c=["one", "two"]), values)


def test_a_frame_survives_the_round_trip():
    frame = pd.DataFrame({"a": pd.Categorical(["y", None], ["z", "y"]), "b": [NAN, 2.5]})
    X, _, values = encode_frame(frame)
    pd.testing.assert_frame_equal(to_frame(X, ["a", "b"], values), frame)
    assert to_frame(np.array([[-1], [0]], np.int32), ["a"], [("z",)])["a"].isna().tolist() == [True, False]
    assert to_frame(X[:, :0], [], []).shape == (2, 0)
