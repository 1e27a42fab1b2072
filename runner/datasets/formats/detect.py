"""Opens a data file and tells its format from its content."""

import re
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from runner.datasets.size_limits import check_cells
from runner.datasets.sources.file_names import extension
from runner.datasets.text import ZIP_MAGIC, decode_and_name, read_bytes, unify_line_ends
from runner.errors import InputError
from runner.settings import Limits

Format = Literal["arff", "csv", "xlsx", "libsvm"]

_ARFF = re.compile(r"(?:[\x00-\x20,]++|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
_LIBSVM_ROW = re.compile(r"(?:[-+\w.]++(?:, ?\d++(?!:))*+(?!:))?(?:\s*+(?:\d++|qid):[^\s:#]++)*+\s*+(?:#.*)?")
_PAIR = re.compile(r"(?<!\S)(?!\d\d?:[0-5]\d\b)\d+:")
"""An index with its value, which cannot be a time of day."""
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as xlsx or CSV, without a password",
    rb"PAR1\x15": "a Parquet file; save it as CSV",
    rb"\$FL2": "an SPSS file; save it as CSV",
    rb"%PDF-": "a PDF document, not a data file",
    rb"<\?xml": "XML, not a data file; in Weka, save the data as ARFF",
    rb"\xac\xed\x00\x05": "a serialised Java object; in Weka, save the data as ARFF",
    rb"(?i)\s*<(!doctype html|html)": "a web page; download the raw file",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the data with `git lfs pull`",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON; save it as CSV",
}
_LARGE_BYTES = 50_000_000
_HEADER_CELLS = 1_000_000
"""Room for the separators and line ends of declarations and comments."""


class Content(NamedTuple):
    source: str
    """The file's name in messages."""
    format: Format
    data: Any
    r"""A workbook's bytes, or else text with ``\n`` as its line end."""
    notes: tuple[str, ...] = ()


def read_content(path: Path, source: str, encoding: str | None, limits: Limits) -> Content:
    data = read_bytes(path, source, limits)
    if data.startswith(ZIP_MAGIC):
        return Content(source, "xlsx", data)
    _refuse_other_formats(data[:1000], source)
    if len(data) > max(_LARGE_BYTES, limits.cells):  # as text it can take four times the memory, so count first
        check_cells(max(map(data.count, b",;\t")) + data.count(b"\n") - _HEADER_CELLS, source, limits)
    text, found = decode_and_name(data, source, encoding)
    del data  # or three copies would be held at once
    text = unify_line_ends(text)
    note = f"{source} is not valid UTF-8 and is read as {found}. If letters look wrong, repair it or set `encoding`."
    notes = (note,) if found == "Windows-1252" else ()
    return Content(source, text_format(text, source), text, notes)


def text_format(text: str, source: str) -> Format:
    r"""Tell the format of a text file, or refuse one that is not data.

    >>> text_format("+1 1:0.5 3:2\n-1\n", "a.txt"), text_format("9 10:30\n", "a.txt")
    ('libsvm', 'csv')
    """
    if _ARFF.match(text):
        return "arff"
    _refuse_other_formats(text[:1000].encode(errors="replace"), source)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{source}, line {line}: a NUL character, which text does not have; "
            "save the file as UTF-8, or set the dataset's `encoding`"
        )
    if extension(source) == ".names":
        raise InputError(f"{source}: this describes the columns of a C4.5 dataset; give the .data file beside it")
    if extension(source) in (".libsvm", ".svmlight") or _looks_like_libsvm(text):
        return "libsvm"
    return "arff" if extension(source) == ".arff" else "csv"


def _looks_like_libsvm(text: str) -> bool:
    """Whether the first rows are LIBSVM's. If most have several pairs, the others may be faulty."""
    rows = [line[0].strip() for line in islice(re.finditer(".+", text), 50)]
    fitting = [row.partition("#")[0] for row in rows if _LIBSVM_ROW.fullmatch(row)]
    n_long = sum(row.count(":") > 1 for row in fitting)
    return n_long > len(rows) / 2 or (len(fitting) == len(rows) and (n_long > 0 or any(map(_PAIR.search, fitting))))


def _refuse_other_formats(start: bytes, source: str) -> None:
    for pattern, what in _NOT_READ.items():
        if re.match(pattern, start):
            raise InputError(f"{source}: this is {what}")
