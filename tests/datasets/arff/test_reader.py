"""ARFF against Weka's recorded readings and against liac-arff."""

import bz2
import gzip
import io
import json
import lzma
import math
import zipfile
from pathlib import Path

import arff as liac
import numpy as np
import pytest

from runner.cli import main
from runner.datasets.arff.reader import parse_arff
from runner.datasets.dataset import plain_rows
from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.summary import as_json
from runner.datasets.text import read_text
from runner.errors import InputError

CASES = Path(__file__).parents[2] / "fixtures" / "reading" / "arff"
FILES = {path.name.partition(".")[0]: path for path in sorted(CASES.glob("*.arff*"))}
GOOD = [name for name in FILES if not name.startswith("bad_")]
CAUSES = {
    "bad_date": '"2021-02-30"',
    "bad_duplicate_name": 'two attributes are named "mass"',
    "bad_empty": "empty",
    "bad_no_data": "no @data",
    "bad_one_extra_column": "expected 3 values but found 4",
    "bad_sparse_index": 'index "3" is not one of 0 to 2',
    "bad_text_in_numeric": '"n/a" in "mass" is not a number',
    "bad_too_few_columns": "expected 3 values but found 2",
    "bad_too_many_columns": "expected 3 values but found 5",
    "bad_truncated": "expected 3 values",
    "bad_undeclared_nominal": 'did you mean "dark"?',
    "bad_unknown_type": 'unknown type "unknown"',
}
HEAD = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"


def expected(name):
    return json.loads((CASES / f"{name}.json").read_text("utf-8"))


def test_every_case_is_tested():
    assert sorted([*GOOD, *CAUSES]) == sorted(path.stem for path in CASES.glob("*.json"))
    assert len(GOOD) == 41


@pytest.mark.parametrize("name", GOOD)
def test_inspect_prints_what_weka_reads(name, capsys):
    assert main(["inspect", str(FILES[name]), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == expected(name)
    assert main(["inspect", str(FILES[name])]) == 0
    assert f": {len(expected(name)['rows'])} rows, " in capsys.readouterr().out


@pytest.mark.parametrize("name", GOOD)
def test_the_token_rules_alone_read_the_same(name):
    assert as_json(parse_arff(read_text(FILES[name]), name, fast=False)) == expected(name)


@pytest.mark.parametrize("name", CAUSES)
def test_a_malformed_file_is_refused_with_its_line_and_cause(name, capsys):
    assert main(["inspect", str(FILES[name]), "--json"]) == 2
    out, message = capsys.readouterr()
    line = expected(name)["error_line"]
    assert message.startswith(f"{FILES[name]}, line {line}: " if line else f"{FILES[name]}: ")
    assert CAUSES[name] in message
    assert not out


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("meka_labels_first", ["sweet", "sour", "crisp"]),
        ("meka_labels_last_sparse", ["sweet", "sour"]),
        ("mulan_xml", ["sweet", "cook's pick", "sour"]),
        ("discretized_labels", None),
    ],
)
def test_labels_of_multi_label_files(name, labels):
    assert read_arff(FILES[name]).labels == labels


@pytest.mark.parametrize("name", ["autos", "breast-cancer", "ionosphere", "labor", "soybean", "vowel", "emotions"])
def test_liac_arff_reads_the_same(name):
    theirs = liac.loads(BUILTIN[name].path.read_text("utf-8"))
    ours = read_arff(BUILTIN[name].path)
    assert plain_rows(ours.frame) == theirs["data"]
    assert [(one.name, list(one.values)) for one in ours.attributes] == [
        (name, kind if isinstance(kind, list) else []) for name, kind in theirs["attributes"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, end):
    text = "@relation r\n@attribute Größe numeric\n@attribute y {Köln,'5 €'}\n@data\n1.5,'5 €'\n"
    data = read(text.replace("\n", end).encode(encoding), "r.arff")
    assert data.frame.to_dict("list") == {"Größe": [1.5], "y": ["5 €"]}


def test_another_encoding_is_named_by_its_key(read, refusal):
    content = (HEAD + "1,a\n").replace("a,b", "a,да").encode("koi8-r")
    assert read(content, "r.arff", encoding="koi8-r").attributes[1].values == ("a", "да")
    assert "line 3: the text is not in the encoding utf-8" in refusal(content, "r.arff", encoding="utf-8")
    assert "not a known encoding" in refusal(content, "r.arff", encoding="russian")


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inside.arff", content)
        archive.writestr("__MACOSX/._inside.arff", b"")
    return buffer.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compression_and_format_are_told_by_content(read, refusal, compress):
    content = compress(FILES["plain"].read_bytes())
    assert as_json(read(content, "download")) == expected("plain")
    assert "damaged, cut off or locked" in refusal(content[:-30], "download")


@pytest.mark.parametrize(
    ("written", "value"),
    [("1d", 1), ("-Infinity", -math.inf), ("1e999", math.inf), ("0x1.8p1", 3), ("0.30000000000000004", 0.1 + 0.2)],
)
def test_numbers_are_javas(read, written, value):
    assert read(f"{HEAD}{written},a\n", "r.arff").frame["x"].tolist() == [value]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        *((f"{word},a", "is not a number") for word in ["inf", "nan", "NA", "1_0", "true", "١", "1e", "'?'"]),
        (",a", "a missing value is written ?"),
        ("1;a", "not semicolons"),
        ("1,5,a", "found 3"),
        ("{1 a,0 1}", "must rise"),
        ("{0 1", "closed by }"),
        ("1,a,{-1}", "a weight of 0 or more"),
    ],
)
def test_what_python_would_take_and_weka_does_not(refusal, row, cause):
    message = refusal(f"{HEAD}1,a\n\n% note\n{row}\n2,b\n", "r.arff")
    assert message.startswith("r.arff, line 8: ")
    assert cause in message


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("@attribute y {a,a}", 'declares "a" twice'),
        ("@attribute y {a,b", "closing }"),
        ("@attribute body mass numeric", "a name with spaces needs quotes"),
        ("@attribute birth date numeric", "a name with spaces needs quotes"),
        ("@attribute y", "needs a name and a type"),
        ("1,2,3", "expected @attribute or @data"),
    ],
)
def test_bad_declarations(refusal, declaration, cause):
    message = refusal(f"@relation r\n{declaration}\n@data\n", "r.arff")
    assert message.startswith("r.arff, line 2: ")
    assert cause in message


def test_plain_and_awkward_stretches_of_a_long_file_agree_on_rows_and_lines():
    values = np.random.default_rng(0).normal(size=30_000)
    rows = [f"{value!r},{' ' * 400}{'ab'[i % 2]}\n" for i, value in enumerate(values.tolist())]
    rows[15_000] = rows[15_000].replace("\n", ",{3} % one weight\n")
    data = parse_arff(HEAD + "".join(rows), "r.arff")
    assert data.frame["x"].tolist() == values.tolist()
    assert data.y.tolist() == ["a", "b"] * 15_000
    assert np.flatnonzero(data.weights != 1).tolist() == [15_000]
    with pytest.raises(InputError, match=r"r\.arff, line 30005: "):
        parse_arff(HEAD + "".join(rows) + "1,c\n", "r.arff")


def test_a_thousand_attributes_and_five_thousand_values(read):
    head = "".join(f"@attribute a{j} numeric\n" for j in range(1000))
    labels = ",".join(f"v{k}" for k in range(5000))
    row = ",".join(map(str, range(1000)))
    data = read(f"@relation r\n{head}@attribute y {{{labels}}}\n@data\n{row},v4999\n", "r.arff")
    assert plain_rows(data.frame) == [[*range(1000), "v4999"]]
    assert len(data.y.cat.categories) == 5000


def test_an_absent_file_names_its_nearest_neighbour(save):
    save("seeds.arff", HEAD)
    with pytest.raises(InputError, match=r'seed\.arff: no such file; did you mean "seeds\.arff"'):
        read_arff("seed.arff")
    with pytest.raises(InputError, match="is a folder"):
        read_arff(".")
