import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source
from runner.datasets.text import read_text
from runner.errors import InputError

PIECES = [
    *"\n ,;|?*'\"\\():=+-09",
    *("", "===", "1e999", "NaN", "99999999999999999999", "-1", "²", "inst#", "=== Stratified cross-validation ==="),
]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 40, 900]), st.sampled_from(PIECES)), max_size=4)


def edited(text, edits):
    for place, length, piece in edits:
        start = int(place * len(text))
        text = text[:start] + piece + text[start + length :]
    return text


@pytest.mark.parametrize(
    "name",
    [
        "3.9.7/explorer-J48-labor.txt",
        "3.6.14/cli-IBk3-vote.txt",
        "3.9.7/analyse-tab.txt",
        "cases/awkward-listing.csv",
        "cases/awkward-listing-3.6.txt",
        "cases/split-70.arff",
        "3.9.7-de/two-runs.csv.gz",
    ],
)
@given(edits=EDITS)
def test_a_damaged_file_gives_sound_figures_or_our_own_error(weka, name, edits):
    try:
        study = parse_source(edited(read_text(weka / name), edits), "damaged.txt")
    except InputError as error:
        assert "damaged.txt" in str(error)
    else:
        assert results_frame(study)["accuracy"].dropna().between(0, 100).all()
