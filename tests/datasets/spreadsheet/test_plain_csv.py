"""Long CSV files, which pandas reads, against the same files read row by row."""

import random

import pytest

from runner.datasets.spreadsheet import reader
from runner.datasets.summary import as_json
from runner.errors import InputError

ODD_CELLS = ["NA", "-", "x", "1,5", '"1,5"', "1.234", "007", "inf", "true", " 3 ", '"a\nb"', '"', "", "1_0", "#", "n"]
ODD_CELLS += ["1.5", "1,234", "1.234,5", "1,234,567", ".", ","]
ODD_LINES = ["", "# note", "Total,1,2,,", ",,,,", "1,2", "n,x,town,day,y", "Source: the clinic", "1,2,a,,u,9"]


def outcome(read, text, keys):
    try:
        data = read(text, **keys)
    except InputError as error:
        return str(error)
    return as_json(data), data.notes, data.warnings


@pytest.mark.parametrize("seed", range(96))
def test_pandas_reads_what_the_row_by_row_reader_does(read, monkeypatch, seed):
    rng, separator = random.Random(seed), ",,;\t"[seed % 4]
    mark = "," if seed >= 48 and separator != "," else "."
    rows = [
        [str(i), rng.choice([number, "?"]), rng.choice(["a", "b.c"]), "13.01.2024", rng.choice("01")]
        for i, number in enumerate(repr(rng.gauss(0, 1e3)).replace(".", mark) for _ in range(320))
    ]
    if seed % 3 == 1:
        rows[rng.choice([5, 310, 319])][rng.randrange(5)] = rng.choice(ODD_CELLS)
    if seed % 3 == 2:
        rows.insert(rng.choice([5, 310, 320]), rng.choice(ODD_LINES).split(","))
    text = "".join(separator.join(row) + "\n" for row in [["n", "x", "town", "day", "y"], *rows])
    keys = rng.choice([{}, {}, {"class_name": "x"}, {"nominal": ["n"]}, {"drop": ["y"]}])
    used, read_plain = [], reader.read_plain
    monkeypatch.setattr(reader, "read_plain", lambda *arguments: used.append(read_plain(*arguments)) or used[0])
    quick = outcome(read, text, keys)
    assert seed % 3 or used[0].decimal == mark
    monkeypatch.setattr(reader, "HEAD_ROWS", 10**6)
    assert quick == outcome(read, text, keys)


@pytest.mark.parametrize("labels", [("0", "1"), ("01", "02"), ("True", "False")])
def test_a_long_file_keeps_labels_that_look_like_numbers_or_truth_values(read, labels):
    assert read("x,class\n" + "".join(f"{i}.5,{labels[i % 2]}\n" for i in range(400))).y.tolist() == [*labels] * 200
