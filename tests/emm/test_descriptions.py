import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from runner import InputError
from runner.emm.api import select_rows
from runner.emm.conditions import AT_LEAST, AT_MOST, IS, IS_NOT, Condition, Descriptors
from runner.emm.data import encode_descriptors
from runner.emm.descriptions import describe, in_words, parse, with_round_cuts
from runner.networks.bitsets import pack, unpack

FRAME = pd.DataFrame(
    {
        "depth": [0.5, 0.7, np.nan, 2.0],
        "soil": ["sand", "clay and loam", "clay", None],
        "sown on": pd.to_datetime(["2020-01-01", "2020-06-01", "2021-01-01", None]),
    }
)


def one_column(values, labels=()):
    return Descriptors(("x",), (labels,), (False,), np.array([values], float))


def conditions(descriptors, rows=None, bins=4, min_size=1):
    found = descriptors.refinements(descriptors.select(()) if rows is None else pack(rows), bins, min_size)
    return [found.condition(i) for i in range(len(found))]


def cuts(*arguments, **keywords):
    return [describe((condition,), arguments[0]) for condition in conditions(*arguments, **keywords)]


def test_cuts_are_between_equal_frequency_bins_of_the_rows_being_refined():
    column = one_column(range(1, 17))
    assert cuts(column) == ["x <= 4", "x <= 8", "x <= 12", "x >= 5", "x >= 9", "x >= 13"]
    assert cuts(column, np.arange(16) < 8) == ["x <= 2", "x <= 4", "x <= 6", "x >= 3", "x >= 5", "x >= 7"]
    assert cuts(column, min_size=9) == ["x <= 12", "x >= 5"]


def test_a_rare_value_of_a_numeric_flag_can_be_selected():
    assert cuts(one_column([0] * 97 + [1] * 3)) == ["x <= 0", "x >= 1"]


def test_nominal_values_give_both_conditions_and_missing_meets_neither():
    column = one_column([0, 0, 2, np.nan], ("a", "b", "c"))
    assert cuts(column) == ["x == 'a'", "x == 'c'", "x != 'a'", "x != 'c'"]
    assert cuts(column, min_size=2) == ["x == 'a'", "x != 'c'"]


@given(
    st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 4.5, 7, np.inf, np.nan]), min_size=1, max_size=40), st.integers(2, 50)
)
def test_cuts_equal_a_plain_version(values, bins):
    known = sorted(value for value in values if value == value)
    gaps = set()
    for place in {bound * len(known) // bins for bound in range(1, bins)} - {0}:
        first, last = known.index(known[place]), np.searchsorted(known, known[place], "right")
        gaps |= {place} if first == place else {first, last} - {0, len(known)}
    expected = [(0, AT_MOST, known[gap - 1]) for gap in sorted(gaps)] + [
        (0, AT_LEAST, known[gap]) for gap in sorted(gaps)
    ]
    assert conditions(one_column(values), bins=bins) == expected


@given(st.lists(st.floats(allow_nan=True), min_size=2, max_size=12))
@example([0.1 + 0.2, 0.3, -0.0, 1e-300, 1e300, np.inf, -np.inf])
def test_a_printed_cut_selects_exactly_its_rows(values):
    column = one_column(values)
    for condition in conditions(column, bins=12):
        text = describe(with_round_cuts((condition,), column), column)
        expected = (
            np.array(values) <= condition.value
            if condition.operator == AT_MOST
            else np.array(values) >= condition.value
        )
        assert (unpack(column.select(parse(text, column)), len(values)) == expected).all()


def test_cuts_get_no_more_decimals_than_they_need():
    column = one_column([0.123456, 0.2718, 0.2731])
    assert describe(with_round_cuts((Condition(0, AT_MOST, 0.123456),), column), column) == "x <= 0.2"
    assert describe(with_round_cuts((Condition(0, AT_LEAST, 0.2731),), column), column) == "x >= 0.273"


awkward = st.text("ab <>=!`'\"\\\n&é-1", max_size=6) | st.sampled_from(["and", "a and b", "<script>", "=1+1", "a|b"])


@given(st.lists(awkward, min_size=2, max_size=2, unique=True), st.lists(awkward, min_size=2, max_size=2, unique=True))
def test_any_names_and_values_parse_back(names, labels):
    descriptors = Descriptors(tuple(names), (tuple(labels), ()), (False, False), np.zeros((2, 1)))
    pattern = (Condition(0, IS_NOT, 1), Condition(1, AT_MOST, -1e-7), Condition(0, IS, 0))
    assert parse(describe(pattern, descriptors), descriptors) == pattern


def test_brackets_that_belong_to_a_name_or_a_value_stay():
    frame = pd.DataFrame({"(a) size": ["(1, 2)", "(2, 3)"]})
    assert select_rows(frame, "(a) size = (1, 2)").tolist() == [True, False]
    assert select_rows(frame, "((a) size = (2, 3))").tolist() == [False, True]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float16"])
def test_narrow_floats_are_compared_as_they_print(dtype):
    frame = pd.DataFrame({"x": [0.3, 0.4, 0.7, None]}, dtype=dtype)
    assert select_rows(frame, "x <= 0.4").tolist() == [True, True, False, False]
    assert select_rows(frame, "x >= 0.7").tolist() == [False, False, True, False]


def test_dates_are_printed_as_dates():
    descriptors = encode_descriptors(FRAME, ["sown on"])
    pattern = (conditions(descriptors, bins=3)[1],)
    assert describe(pattern, descriptors) == "`sown on` <= '2020-06-01'"
    assert in_words(pattern, descriptors) == "sown on is on or before 2020-06-01"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("depth >= 0.7 and soil != 'sand'", [1]),
        ('depth≥0.7 AND soil ≠ "sand"', [1]),
        ("  depth > .5 & soil <> sand ", [1]),
        ("(depth >= 0.7) & ( soil != 'sand' )", [1]),
        ("(`sown on` >= 2020-06-01) and depth < 1", [1]),
        ("depth < 7e-1", [0]),
        ("depth != 2", [0, 1]),
        ("soil = 'clay and loam'", [1]),
        ("soil == clay", [2]),
        ("sown on >= 2020-06-01", [1, 2]),
        ("`sown on` < '2020-06-01T00:00:01'", [0, 1]),
    ],
)
def test_descriptions_as_users_type_them(text, rows):
    assert np.flatnonzero(select_rows(FRAME, text)).tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dept >= 1", 'did you mean "depth"'),
        ("soil == 'snad'", 'did you mean "sand"'),
        ("soil >= 'sand'", "nominal"),
        ("depth >= 0,7", "a number such as 0.7"),
        ("depth >= nan", "a number such as 0.7"),
        ("sown on >= 01/02/2020", "a date such as"),
        ("depth >= 1 or depth <= 0", 'joined by "and"'),
        ("(dept >= 1)", '"dept" is not a descriptor'),
        ("(depth >= 1) | (depth <= 0)", 'joined by "and"'),
        ("0 < depth < 1", 'joined by "and"'),
        ("depth >= 1 and ", 'joined by "and"'),
        ("", 'joined by "and"'),
    ],
)
def test_a_wrong_description_says_why(text, message):
    with pytest.raises(InputError, match=message):
        select_rows(FRAME, text)
