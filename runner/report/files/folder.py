"""Putting a report's files in their folder without harming what is there."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from runner.errors import InputError
from runner.words import listing

PAGE = "report.html"
MANIFEST = ".report-files"
"""Lists the files that we wrote, which are the only ones that we ever replace or delete."""
_STAGED = ".partial"
_OUR_NAME = re.compile(r"(?:[\w-]+/)?\w[\w.-]*", re.ASCII)
_SIGNATURE = re.compile(rb"<!-- arff-runner wrote: ([^>]*)-->\s*\Z")

Content = str | bytes | Iterator[bytes]
"""A file that may be too large for the memory comes in pieces."""


def check_folder(
    out: Path, names: Iterable[str] = (PAGE, "report.md", "details.md", "results.csv", "tests.csv")
) -> None:
    """Raise InputError if something that we did not write is in the place of one of these files."""
    _refuse_foreign(out, set(names) - _ours(out))


def replace_files(out: Path, files: Mapping[str, Content]) -> list[Path]:
    """Write ``files`` (relative path → content), and delete those of an earlier report that are not among them.

    Every file is written in full beside its place before the first is moved there, so a full disk raises OSError and
    leaves the old report whole. A file whose content is unchanged is not touched. If a file that we did not write
    is in the way, InputError is raised and nothing is written.

    The page gets a last line with the other files' checksums. It tells our files from the user's where the manifest
    was not copied or committed.
    """
    if unsafe := [name for name in files if not _OUR_NAME.fullmatch(name)]:
        raise ValueError(f"not the name of a report's file: {unsafe[0]!r}")
    out.mkdir(parents=True, exist_ok=True)
    earlier = _ours(out)
    contents = {name: data.encode(errors="replace") if isinstance(data, str) else data for name, data in files.items()}
    _refuse_foreign(out, {name for name in contents.keys() - earlier if not _holds(out / name, contents[name])})
    _list(out, earlier | set(files))  # so that the next run can clear up if this one is killed
    sums: dict[str, str] = {}
    moved = set()
    try:
        for name in sorted(contents, key=lambda name: name == PAGE):
            data = contents[name]
            if name == PAGE and isinstance(data, bytes):
                listed = "".join(f"{other}={checksum} " for other, checksum in sorted(sums.items()))
                data = _SIGNATURE.sub(b"", data) + f"<!-- arff-runner wrote: {listed}-->\n".encode()
            _staging(out / name).unlink(missing_ok=True)
            sums[name] = _checksum_of(out / name) if _holds(out / name, data) else _stage(out / name, data)
        for name in contents:
            if _staging(out / name).exists():
                with _unlocked(out / name):
                    _staging(out / name).replace(out / name)
            moved.add(name)
    except BaseException:
        for name in contents:
            with suppress(OSError):
                _staging(out / name).unlink()
        with suppress(OSError):
            _list(out, earlier | moved)
        raise
    for name in earlier:
        _staging(out / name).unlink(missing_ok=True)
    _delete(out, earlier - set(files))
    _list(out, set(files))
    return [out / name for name in files]


@contextmanager
def _unlocked(path: Path) -> Iterator[None]:
    """Explain why a file cannot be replaced or deleted: on Windows, a program that has it open locks it."""
    try:
        yield
    except PermissionError:
        raise InputError(
            f"{path} cannot be replaced. If it is open in another program, such as Excel, close it there and give the "
            "same command again; no result is lost"
        ) from None


def _refuse_foreign(out: Path, names: set[str]) -> None:
    paths = {out / name for name in names}
    paths |= {path.parent for path in paths if not path.parent.is_dir()}
    if taken := sorted(path.relative_to(out).as_posix() for path in paths if os.path.lexists(path)):
        raise InputError(
            f"{out.absolute()}: writing here would replace {listing(taken, 5)}, which arff-runner did not write; move "
            f"{'it' if len(taken) == 1 else 'them'} away, or choose another folder"
        )


def _delete(out: Path, names: set[str]) -> None:
    for path in (out / name for name in names):
        if path.is_file():
            with _unlocked(path):
                path.unlink()
        if path.parent != out:
            with suppress(OSError):  # it holds other files
                path.parent.rmdir()


def _ours(out: Path) -> set[str]:
    names = _listed(out)
    if (out / PAGE).is_file() and (signed := _SIGNATURE.search((out / PAGE).read_bytes())):
        names.add(PAGE)
        for name, _, checksum in (entry.partition("=") for entry in signed[1].decode(errors="replace").split()):
            unlisted = name not in names and _OUR_NAME.fullmatch(name) and (out / name).is_file()
            if unlisted and _checksum_of(out / name) == checksum:
                names.add(name)
    return names


def _checksum_of(path: Path) -> str:
    """Sum a file up, whichever line ends git has given it."""
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            checksum = zlib.crc32(piece.replace(b"\r", b""), checksum)
    return format(checksum, "08x")


def _listed(out: Path) -> set[str]:
    try:
        lines = (out / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        return set()
    return set(filter(_OUR_NAME.fullmatch, lines))


def _list(out: Path, names: set[str]) -> None:
    path, data = out / MANIFEST, "".join(f"{name}\n" for name in sorted(names)).encode()
    if not _holds(path, data):
        try:
            _stage(path, data)
            _staging(path).replace(path)
        finally:
            _staging(path).unlink(missing_ok=True)


def _holds(path: Path, data: bytes | Iterator[bytes]) -> bool:
    return isinstance(data, bytes) and path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _staging(path: Path) -> Path:
    return path.with_name(f".{path.name.lstrip('.')}{_STAGED}")


def _stage(path: Path, data: bytes | Iterator[bytes]) -> str:
    """Write a file beside its place, and return its checksum."""
    path.parent.mkdir(exist_ok=True)
    with _staging(path).open("wb") as file:
        file.writelines([data] if isinstance(data, bytes) else data)
        file.flush()
        os.fsync(file.fileno())  # some file systems tell of a full disk only now
    return _checksum_of(_staging(path))
