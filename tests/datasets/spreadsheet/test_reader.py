"""CSV, TSV and xlsx as people and programs save them."""

import io
import math
import re
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from runner.cli import main
from runner.datasets.dataset import plain_rows
from runner.datasets.reading import read_data

R_FILES = sorted((Path(__file__).parents[2] / "fixtures" / "reading" / "r").glob("write.*"))
CLEAN = "age,mass,town,ill\n31,61.5,Köln,yes\n45,,Bonn,no\n52,1234.25,Köln,no\n"
ROWS = [[31, 61.5, "Köln", "yes"], [45, None, "Bonn", "no"], [52, 1234.25, "Köln", "no"]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.replace("61.5", '"61,5"').replace("1234.25", '"1234,25"'),
    "thousands": CLEAN.replace("1234.25", '"1,234.25"'),
    "German Excel": (GERMAN.replace("1234", "1.234").replace(";;", ";#NV;") + ";;;\n")
    .replace("\n", "\r\n")
    .encode("cp1252"),
    "Excel's Unicode text": GERMAN.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Excel's hint": "sep=;\n" + GERMAN,
    "SPSS": CLEAN.replace(",,", ", ,").replace("\n", "\r\n").encode("utf-8-sig"),
    "SPSS through Excel": CLEAN.replace(",,", ",#NULL!,"),
    "Weka": CLEAN.replace(",,", ",?,"),
    "all text in single quotes": re.sub(r"([^\W\d]+)", r"'\1'", CLEAN),
    "NumPy's header": "# " + CLEAN.replace(",,", ",nan,").replace(",", " "),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "empty rows": "\n,,,\n" + CLEAN.replace("yes\n", "yes\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "title": "Visits, 2024\n\n" + CLEAN,
    "padded title": "Visits;;;\nExported;01.02.2024;;\n;;;\n" + GERMAN,
    "comments": "# visits\n" + CLEAN.replace("yes\n", "yes\n# second day\n"),
    "units": f"{HEADER}\n(years),(kg),,\n{BODY}",
    "repeated header": CLEAN.replace("yes\n", f"yes\n{HEADER}\n"),
    "footnote": CLEAN + "\nSource: the clinic\n",
    "totals": CLEAN + "Total,1295.75,,\n",
    "German totals": GERMAN + "Summe;1295,75;;\n",
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
}


def workbook(merge=None, **sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(buffer)
    return buffer.getvalue()


def column(cells, separator=","):
    """A table whose column x has these cells."""
    rows = [["n", "x", "y"], *([str(i), f'"{cell}"', "uv"[i % 2]] for i, cell in enumerate(cells))]
    return "".join(separator.join(row) + "\n" for row in rows)


def values(data):
    return [value for (value,) in plain_rows(data.frame[["x"]])]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_is_saved(read, form):
    data = read(SAVED[form])
    assert list(data.frame) == ["age", "mass", "town", "ill"]
    assert plain_rows(data.frame) == ROWS


def test_skipped_lines_are_named(read):
    assert 'line 1 "Visits 2024"' in read(SAVED["title"]).notes[0]
    assert 'line 5 starts with "Total"' in read(SAVED["totals"]).warnings[0]
    assert not read(CLEAN).notes + read(CLEAN).warnings


@pytest.mark.parametrize("label", ["斤甫净涟", "да", "ÄÖÜ", "½", "% charset=cp1252 é"])
def test_utf_8_is_never_taken_for_windows_1252(read, label):
    assert values(read(column([label, "Köln"]))) == [label, "Köln"]


def test_windows_1252_is_read_however_odd_its_letters(read):
    assert values(read(column(["ÄÖÜ", "°C"] * 20).encode("cp1252"))) == ["ÄÖÜ", "°C"] * 20


@pytest.mark.parametrize("path", R_FILES, ids=lambda path: path.stem + path.suffix)
def test_what_r_exports(path):
    assert plain_rows(read_data(path).frame) == [
        [31, 0.0001, "Köln", "TRUE", "2024-01-15T00:00:00", "0"],
        [None, 31.125, "Den Haag, NL", "FALSE", "2024-02-01T00:00:00", "1"],
        [45, None, None, "TRUE", None, "1"],
        [52, 1234.5, "Köln", None, "2023-12-03T00:00:00", "0"],
        [60, 100000, 'it\'s "here"', "FALSE", "2024-03-04T00:00:00", "1"],
        [22, -0.25, "Köln", "TRUE", "2024-03-05T00:00:00", "0"],
    ]


@pytest.mark.parametrize("names", [["5", "3", "9"], ["Fiat 128", "Valiant", "Merc 230"]])
def test_rs_row_names_are_left_out(read, names):
    rows = "".join(f'"{name}",{line}\n' for name, line in zip(names, BODY.splitlines(), strict=True))
    assert plain_rows(read(f"{HEADER}\n{rows}".replace(",", "\t")).frame) == ROWS


def test_pandas_index_never_becomes_a_feature(read):
    frame = pd.read_csv(io.StringIO(CLEAN))
    reloaded = pd.read_csv(io.StringIO(frame.to_csv()))
    for text in (frame.to_csv(), frame.set_axis([0, 1, 0]).to_csv(), reloaded.to_csv(index=False)):
        assert plain_rows(read(text).frame) == ROWS
    assert read(frame.to_csv(), group="column1").frame["column1"].tolist() == ["0", "1", "2"]


@pytest.mark.parametrize("form", ["German Excel", "Excel's Unicode text", "SPSS", "padded title", "xlsx", "R"])
def test_init_writes_an_experiment_that_check_accepts(save, capsys, form):
    others = {"xlsx": workbook(Visits=[HEADER.split(","), *ROWS]), "R": R_FILES[2].read_bytes()}
    assert main(["init", "study", "--data", save("my visits.txt", (SAVED | others)[form])]) == 0
    assert main(["check", "study/experiment.toml"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["1", "age", "numeric"] in [line[:3] for line in lines]
    assert ["ill", "(class)", "nominal"] in [line[1:4] for line in lines]


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1,234", "2,5"], ",", [1.234, 2.5]),
        (["1,234", "2.5"], ",", [1234, 2.5]),
        (["1,234", "900"], ";", [1.234, 900]),
        (["1.234", "0.125"], ";", [1.234, 0.125]),
        (["1.234", "900"], ",", [1.234, 900]),
        (["1.234.567", "900"], ";", [1234567, 900]),
        ([",5", "-,25", "1,5E-03"], ";", [0.5, -0.25, 0.0015]),
        (["1\u00a0234,5", "1'000"], ";", [1234.5, 1000]),
        (["$1,200.50", "(3.5)", "−2"], ",", [1200.5, -3.5, -2]),
        (["12%", "7.5%"], ",", [12, 7.5]),
        (["inf", "2.5", "-Inf", "3"], ",", [math.inf, 2.5, -math.inf, 3]),
        (["NA", "-", ".", "n/a", "NaN", "1"], ",", [None] * 5 + [1]),
    ],
)
def test_numbers(read, cells, separator, numbers):
    assert values(read(column(cells, separator))) == numbers


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1.234", ";"), ("1,234", "\t")])
def test_thousands_or_decimals_are_not_guessed(read, refusal, cell, separator):
    text = column(["900", cell], separator)
    assert f'line 3: "{cell}" in "x" may have decimals or thousands' in refusal(text)
    assert values(read(text, decimal=cell[1])) == [900, 1.234]
    assert values(read(text, decimal=",."[cell[1] == ","])) == [900, 1234]


def test_points_that_may_mark_thousands_between_tabs_get_one_warning(read):
    data = read("x\tz\ty\n1.234\t5.678\tu\n900\t2\tv\n")
    assert values(data) == [1.234, 900]
    assert ['"1.234" in "x" is read with a decimal point' in warning for warning in data.warnings] == [True]


def test_inspect_takes_the_decimal_mark_and_keeps_remarks_out_of_its_json(save, capsys):
    assert main(["inspect", save("a.csv", column(["1.234", "9"], ";")), "--decimal", ",", "--json"]) == 0
    out, remarks = capsys.readouterr()
    assert out.endswith('[[0.0, 1234.0, "u"], [1.0, 9.0, "v"]]}\n')
    assert remarks == "Note: Numbers are read with a decimal comma.\n"


@pytest.mark.parametrize("stray", ["about 5", "<0.1", "#DIV/0!", "01. Mai", "15%", "1_0"])
def test_a_word_among_numbers_is_refused_with_two_ways_out(read, refusal, stray):
    text = column(["1.5", "2.5", stray, "4"])
    assert f'line 4: "{stray}" in "x" is not a number' in refusal(text)
    assert values(read(text, missing={"x": [stray]})) == [1.5, 2.5, None, 4]
    assert values(read(text, nominal=["x"])) == ["1.5", "2.5", stray, "4"]
    assert list(read(text, drop=["x"]).frame) == ["n", "y"]


def test_numbers_never_become_labels_in_silence(read, refusal):
    assert '"#DIV/0!" in "x" is not a number' in refusal(column(["1", "#DIV/0!", "#DIV/0!", "2", "#DIV/0!"]))
    for cells in (["2", "4", "more"] * 4, ["None", "2.5", "None", "3.5", "None"]):
        data = read(column(cells))
        assert values(data) == cells
        assert "mixes numbers with words" in data.warnings[0]
    assert "have units" in read(column([f"{n} kg" for n in range(12)])).warnings[0]


@pytest.mark.parametrize(
    ("cells", "keys", "classes"),
    [
        (["10", "2", "2.0", "10"], {}, ("2", "10")),
        (["1", "-1", "+1", "-1"], {}, ("-1", "1")),
        ([str(n % 100) for n in range(200)], {}, tuple(map(str, range(100)))),
        (["250.1", "250.10", "250.1"], {}, ("250.1", "250.10")),
        (["007", "7", "12"], {"nominal": ["x"]}, ("007", "7", "12")),
        (["1.5", "2.25", "3.75"], {}, ()),
    ],
)
def test_a_class_of_numbers(read, cells, keys, classes):
    assert read(column(cells), class_name="x", **keys).attributes[1].values == classes


@pytest.mark.parametrize(
    ("cells", "labels", "warning"),
    [
        (["None", "mild", "NA", "?"], ["None", "mild", None, None], None),
        (["+", "-", "-"], ["+", "-", "-"], None),
        (["TRUE", "false", "True"], ["TRUE", "false", "TRUE"], None),
        (["NA", "EU", "AS"], ["NA", "EU", "AS"], '"NA" in "x" is kept'),
        (["Bonn", "bonn", "Köln"], ["Bonn", "bonn", "Köln"], 'both "Bonn" and "bonn"'),
        (["it's", "it’s"], ["it's", "it’s"], "count as different values"),
    ],
)
def test_labels(read, cells, labels, warning):
    data = read(column(cells))
    assert values(data) == labels
    assert [warning in text for text in data.warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    "written", ["2024-01-13", "13.01.2024", "13.1.24", "1/13/2024", "13-Jan-2024", "2024-01-13T01:00:00+01:00"]
)
def test_dates(read, written):
    assert values(read(column([written, ""]))) == ["2024-01-13T00:00:00", None]


def test_day_or_month_first_is_not_guessed(read, refusal):
    text = column(["01/02/2024", "03/04/2024"])
    assert 'line 2: "01/02/2024" in "x" may be d/M/yyyy or M/d/yyyy' in refusal(text)
    assert values(read(text, dates={"x": "M/d/yyyy"})) == ["2024-01-02T00:00:00", "2024-03-04T00:00:00"]
    assert values(read(column(["01/02/2024", "13/04/2024"])))[0] == "2024-02-01T00:00:00"
    assert 'line 3: "2024-02-30" in "x" is not a date' in refusal(column(["2024-02-01", "2024-02-30", "2024-03-01"]))


def test_a_table_without_a_header_loses_no_row(read):
    data = read("1,,,u\n2,3,4,u\n3,4,5,v\n4,5,6,u\n")
    assert plain_rows(data.frame)[:2] == [[1, None, None, "u"], [2, 3, 4, "u"]]
    assert "Line 1 of data.csv looks like data" in data.warnings[0]
    assert not read(BODY, header=False).warnings
    assert plain_rows(read("Visits,,,\n" + BODY).frame) == ROWS


def test_names_that_are_numbers(read):
    assert list(read("400,410,class\n1.5,2.5,u\n1.6,2.7,v\n").frame) == ["400", "410", "class"]
    assert list(read("0,1,2\n1.5,2.5,0\n1.6,2.7,1\n").frame) == ["0", "1", "2"]
    assert list(read("7,8,9\n1.5,2.5,0\n1.6,2.7,1\n", header=True).frame) == ["7", "8", "9"]


def test_a_last_row_with_a_class_is_data_whatever_it_starts_with(read):
    assert read("method,x,y\nmax,2.5,u\nmin,3.5,v\nmean,1.5,u\n").frame["method"].tolist() == ["max", "min", "mean"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "60,70\n", "line 5: expected 4 values, as on line 1, but found 2"),
        (CLEAN.replace("61.5", "61,5"), "line 2: expected 4 values, as on line 1, but found 5"),
        (CLEAN.replace("yes", '"yes'), "line 2: a quote is not closed"),
        (CLEAN.replace("mass", "age"), 'line 1: two columns are named "age"'),
        (CLEAN.replace("mass", ""), "line 1: column 2 has values but no name"),
        (CLEAN.replace("\n", "\nHow old?,How heavy?,Where?,Ill?\n", 1), "if it is a second header"),
        (CLEAN.replace("Bonn", "B\0nn"), "line 3: a NUL"),
        (CLEAN.encode("utf-16-le"), "set the dataset's `encoding`"),
        (HEADER, "no rows below the header"),
        ("", "the file is empty"),
        ("\ufeff", "the file is empty"),
        ("é", "no rows below the header"),
        ("a\nb\nc\n", "two or more columns"),
        ('[{"a": 1, "y": "u"},\n{"a": 2, "y": "v"}]', "this is JSON"),
        ("<!DOCTYPE html>\n<html lang=en>\n", "a web page"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS pointer"),
        ("1,3 1:0.5 2:2\n2,3 1:1 2:4\n", "this is in LIBSVM's format"),
        (b"$FL2@(#) IBM SPSS", "an SPSS file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or password-protected Excel"),
    ],
)
def test_refusals_name_their_cause(refusal, content, message):
    assert message in refusal(content)


def test_names_stay_text(read):
    names = ["<script>", "a|b", "50%_x", "=1+1", "../x"]
    data = read(",".join(names) + "\n" + ",".join(reversed(names)) + "\na,b,c,d,e\n")
    assert list(data.frame) == names
    assert plain_rows(data.frame)[0] == names[::-1]


def test_a_workbook_keeps_its_cells_types(read):
    rows = [[], ["Visits"], [], [None, "x", "day", "ok", "text", "y"]]
    rows += [[None, 1.234, date(2024, 1, 2), True, "2,5", 1], [None, 1234, datetime(2024, 3, 4, 5, 6), False, "3", 0]]
    assert plain_rows(read(workbook(Notes=[["Read me"]], Data=rows), "data.xlsx").frame) == [
        [1.234, "2024-01-02T00:00:00", "TRUE", 2.5, "1"],
        [1234, "2024-03-04T05:06:00", "FALSE", 3, "0"],
    ]


def test_one_of_several_sheets_must_be_chosen(read, refusal):
    book = workbook(First=[["x", "y"], [1, "u"]], Second=[["x", "y"], [2, "v"]])
    assert 'several sheets hold a table ("First", "Second")' in refusal(book, "data.xlsx")
    assert values(read(book, "data.xlsx", sheet="Second")) == [2]
    assert 'did you mean "Second"?' in refusal(book, "data.xlsx", sheet="secnd")


def test_cells_that_would_pass_for_missing_values(read, refusal):
    assert "formula in cell A3 has never been" in refusal(workbook(S=[["x", "y"], [1, "u"], ["=A2*2", "v"]]), "a.xlsx")
    merged = workbook("A2:A3", S=[["x", "z", "y"], [1, 2, "u"], [None, 3, "v"]])
    assert "merged across rows, such as A2:A3" in read(merged, "a.xlsx").warnings[0]


def test_an_archive_of_several_files_is_refused(refusal):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", CLEAN)
        archive.writestr("b.csv", CLEAN)
    assert "a zip archive of 2 files" in refusal(buffer.getvalue(), "both.zip")


@pytest.mark.parametrize("cells", [["'90s'", "a\\b", "ab"], ["'90s'", "modern"], ["'rock n roll'", "hip hop"]])
def test_single_quotes_in_a_standard_file_are_text(read, cells):
    assert values(read(pd.DataFrame({"x": cells, "y": "u"}).to_csv(index=False))) == cells


def test_wekas_single_quotes_and_rs_escapes(read):
    assert values(read("x,y\n'Den Haag, NL',u\n'it\\'s',v\nBonn,u\n")) == ["Den Haag, NL", "it's", "Bonn"]
    assert values(read('x,y\n"a \\"b\\"",u\n"a\\b",v\n')) == ['a "b"', "a\\b"]


def test_a_trimmed_last_tab_is_a_missing_value(read):
    data = read("kind\tmass\tx\nwren\t9.5\thedge\ntit\t11\nwren\t10\twall\n")
    assert values(data) == ["hedge", None, "wall"]
    assert "fewer than 3 values on line 3" in data.warnings[0]


def test_one_bad_byte_in_utf_8_gets_a_note(read):
    assert "not valid UTF-8 and is read as Windows-1252" in read(CLEAN.encode() + b"1,2,\xe9,no\n").notes[0]


def test_json_has_no_bare_infinity(save, capsys):
    assert main(["inspect", "--json", save("a.csv", "x,y\ninf,u\n1.5,v\n")]) == 0
    assert '[["Infinity", "u"], [1.5, "v"]]' in capsys.readouterr().out


def test_formulas_with_a_placeholder_are_refused(read, refusal):
    xlsxwriter = pytest.importorskip("xlsxwriter")

    def book(*results):
        with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, ["n", "x"])
            for row, result in enumerate(results, 1):
                sheet.write(row, 0, row)
                sheet.write_formula(row, 1, f"=A{row + 1}-1", None, result)
        return buffer.getvalue()

    assert "formula in cell B2 has never been calculated" in refusal(book(0, 0, 0), "a.xlsx")
    assert values(read(book(0, 1, 2), "a.xlsx")) == [0, 1, 2]


def test_the_task_decides_what_a_class_of_numbers_is(read, refusal):
    ratings = column(["1", "2", "3"] * 4)
    assert read(ratings, class_name="x").attributes[1].type == "nominal"
    assert values(read(ratings, class_name="x", task="regression")) == [1, 2, 3] * 4
    assert values(read(column(["1.5", "2.5", "4"]), class_name="x", task="classification")) == ["1.5", "2.5", "4"]
    assert 'line 2: "u" in "y" is not a number' in refusal(ratings, task="regression")


def test_sentences_are_strings_even_if_some_recur(read):
    assert read(column([f"call me at {i % 15} today" for i in range(20)])).attributes[1].type == "string"
    assert read(column(["a b", "c"]), string=["x"]).attributes[1].type == "string"
