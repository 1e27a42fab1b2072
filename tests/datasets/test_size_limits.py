"""Input past a limit is refused, with the key that raises it. benchmarks/reading_limits.py has the cost."""

import gzip
import io
import zipfile

import openpyxl
import pytest

from runner.cli import main
from runner.datasets.reading import read_data
from runner.errors import InputError
from runner.settings import Limits

HEAD = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
WIDE = "@relation r\n" + "".join(f"@attribute a{j} real\n" for j in range(100)) + "@data\n"


def workbook(old=b"", new=b""):
    """Five rows of two cells, with a replacement in the sheet's XML."""
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in [["x", "y"], *[[1, "a"]] * 5]:
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if "sheet1" in name else source.read(name))
    return edited.getvalue()


def nested(depth):
    opened = "".join(f"@attribute b{i} relational\n" for i in range(depth))
    closed = "".join(f"@end b{i}\n" for i in reversed(range(depth)))
    return f"@relation r\n{opened}@attribute x numeric\n{closed}@data\n?\n"


@pytest.mark.parametrize(
    ("content", "key", "enough"),
    [
        (HEAD + "1,a\n" * 5, "cells", 10),
        (HEAD + "{0 1,1 b}\n" * 3 + "{}\n", "cells", 7),
        (WIDE + "{0 1,90 2}\n" * 3, "cells", 6),
        ("1 1:2 90:3\n" * 3, "cells", 9),
        (nested(1).replace("?", r"'1\n2\n3'"), "cells", 4),
        ("x,y\n" + "1,a\n" * 5, "cells", 10),
        (workbook(), "cells", 12),
        (gzip.compress((HEAD + "%" * 1_500_000).encode()), "unzipped_mb", 2),
        (workbook(b"<sheetData>", b"<sheetData>" + b" " * 1_500_000), "unzipped_mb", 2),
        (nested(3), "nesting", 3),
    ],
    ids=["dense", "sparse", "wide and sparse", "LIBSVM", "bag", "CSV", "xlsx", "gzip", "unzipped xlsx", "relational"],
)
def test_a_limit_is_exact_and_adjustable(read, refusal, content, key, enough):
    assert f"raise `{key}` under [limits]" in refusal(content, limits=Limits(**{key: enough - 1}))
    assert read(content, limits=Limits(**{key: enough})).attributes


def test_a_narrow_table_is_refused_before_its_rows_are_parsed(refusal):
    text = "x,y\n1,a\n" + '2,"b\n' + "1,a\n" * 300
    assert "a quote is not closed" in refusal(text)
    assert "more than 600 cells" in refusal(text, limits=Limits(cells=600))


def test_a_large_file_is_refused_before_it_is_decoded(refusal):
    assert "more than 1,000 cells" in refusal(b"\x81" + b"1,a\n" * 13_000_000, limits=Limits(cells=1000))


def test_joined_files_count_together(save):
    save("experiment.toml", 'datasets = [{path = ["*.arff"]}]\nlimits.cells = 79\n[[learners]]\nkind = "zero_r"')
    for name in ("a.arff", "b.arff"):
        save(name, HEAD + "1,a\n2,b\n" * 10)
    assert main(["check", "experiment.toml"]) == 2
    save("experiment.toml", 'datasets = [{path = ["*.arff"]}]\nlimits.cells = 80\n[[learners]]\nkind = "zero_r"')
    assert main(["check", "experiment.toml"]) == 0


def test_the_defaults_stop_a_small_file_that_would_be_huge(refusal):
    wide = "".join(f"@attribute a{j} real\n" for j in range(2000))
    assert "more than 100,000,000 cells" in refusal(f"@relation r\n{wide}@data\n" + "0," * 2000 + "\n{}" * 50_001)
    assert "nested more than 20" in refusal(nested(5000))
    assert "nested more than 20" in refusal(workbook(b"<sheetData>", b"<sheetData>" + b"<a>" * 5000))
    assert "more rows than Excel allows" in refusal(workbook(b'<row r="6"', b'<row r="2000000000"'))


def test_xml_entities_are_refused(refusal, save):
    entity = '<!DOCTYPE a [<!ENTITY e "ee">]>'
    assert "declares entities" in refusal(workbook(b"<worksheet", entity.encode() + b"<worksheet"))
    save("r.xml", f'{entity}<labels><label name="y"/></labels>')
    with pytest.raises(InputError, match="declares entities"):
        read_data(save("r.arff", HEAD))
