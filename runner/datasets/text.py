"""A user's file as bytes or text, unzipped and decoded."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from runner.datasets.size_limits import check_bytes
from runner.errors import InputError, suggest
from runner.settings import DEFAULT_LIMITS, Limits

ZIP_MAGIC = b"PK\x03\x04"
UNZIP_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_BZIP2_MAGIC = re.compile(rb"BZh[1-9]1AY&SY")


def read_text(path: Path | str, *, encoding: str | None = None, limits: Limits = DEFAULT_LIMITS) -> str:
    r"""The file's text, with every line end as ``\n``. Compression is recognised by content."""
    return unify_line_ends(decode(read_bytes(Path(path), str(path), limits), str(path), encoding))


def read_bytes(path: Path, source: str, limits: Limits) -> bytes:
    """The file's content, out of gzip, bzip2, xz or a zip archive of one file. A workbook stays as it is."""
    try:
        with ExitStack() as stack:
            stream = _open_content(path, source, stack)
            size = 0
            while chunk := stream.read(1 << 20):  # measured first, so that a refusal costs no memory
                size += len(chunk)
                check_bytes(size, source, limits)
            stream.seek(0)
            return stream.read(size)
    except FileNotFoundError:
        raise no_such_file(path, source) from None
    except IsADirectoryError:
        raise InputError(f'{source}: this is a folder; name a file, or several as in "{source}/*.arff"') from None
    except UNZIP_ERRORS as error:
        reason = getattr(error, "strerror", None) or f"the archive is damaged, cut off or locked ({error})"
        raise InputError(f"{source}: cannot be read: {reason}") from None


def no_such_file(path: Path, source: str) -> InputError:
    """The error for an absent file, with the nearest name in its folder."""
    hint = suggest(path.name, sorted(other.name for other in path.parent.glob("*")))
    return InputError(f"{source}: no such file" + (f"; {hint}" if hint.endswith("?") else ""))


def _open_content(path: Path, source: str, stack: ExitStack) -> Any:
    file = stack.enter_context(path.open("rb"))
    magic = file.read(10)
    file.seek(0)
    if magic.startswith(b"\x1f\x8b"):
        return stack.enter_context(gzip.GzipFile(fileobj=file))
    if _BZIP2_MAGIC.match(magic):
        return stack.enter_context(bz2.BZ2File(file))
    if magic.startswith(b"\xfd7zXZ"):
        return stack.enter_context(lzma.LZMAFile(file))
    if magic.startswith(ZIP_MAGIC):
        archive = stack.enter_context(zipfile.ZipFile(file))
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if len(names) == 1:
            return stack.enter_context(archive.open(names[0]))
        if "[Content_Types].xml" not in names:
            raise InputError(
                f"{source}: a zip archive of {len(names)} files; unzip it or, if it is a spreadsheet, save it as xlsx"
            )
        file.seek(0)
    return file


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """Text in the given encoding, or else in UTF-8, UTF-16 or Windows-1252."""
    return decode_and_name(data, source, encoding)[0]


def decode_and_name(data: bytes, source: str, encoding: str | None = None) -> tuple[str, str | None]:
    """As `decode`, with the name of the encoding that was found, if none was given."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), None
        except LookupError:
            raise InputError(f'{source}: "{encoding}" is not a known encoding') from None
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"{source}, line {line}: the text is not in the encoding {encoding}") from None
    # The first encoding that fits must win. Left to judge by the letters, the library takes some UTF-8 for cp1252.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=[*_ENCODINGS], preemptive_behaviour=False).best()
    if match is None:
        raise InputError(
            f"{source}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8, or set the dataset's `encoding`"
        )
    return str(match), _ENCODINGS.get(match.encoding)


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def blocks(text: str, start: int = 0, size: int = 1 << 21) -> Iterator[str]:
    r"""Pieces of about ``size`` characters that end where a line does.

    >>> list(blocks("a\nbb\nc", size=2))
    ['a\nbb\n', 'c']
    """
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end


def quoted(value: object, most: int = 60) -> str:
    """A user's value for a message: in quotes, on one line and cut short."""
    text = str(value)
    shown = "".join(character if character.isprintable() else repr(character)[1:-1] for character in text[:most])
    return f'"{shown}…"' if len(text) > most else f'"{shown}"'
