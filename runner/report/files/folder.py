"""Puts a report's files in their folder without harming what is there."""

import os
import re
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from runner.errors import InputError

PAGE = "report.html"
MANIFEST = ".report-files"
"""Lists the files that we wrote, which are the only ones that we ever replace or delete."""
_STAGED = ".partial"
_OUR_NAME = re.compile(r"(?:[\w-]+/)?\w[\w.-]*", re.ASCII)
_SIGNATURE = re.compile(rb"<!-- arff-runner wrote: ([^>]*)-->\s*\Z")
_CHUNK = 1 << 20


def signature(files: Mapping[str, str | bytes]) -> str:
    """The page's last line. It tells our files from the user's where the manifest was not copied or committed."""
    sums = "".join(f"{name}={_checksum(_encoded(files[name]))} " for name in sorted(files) if name != PAGE)
    return f"<!-- arff-runner wrote: {sums}-->\n"


def check_folder(out: Path, names: Iterable[str] = (PAGE, "report.md", "results.csv", "tests.csv")) -> None:
    """Raise InputError if something that we did not write is in the place of one of these files."""
    _refuse_foreign(out, set(names) - _ours(out))


def replace_files(out: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write ``files`` (relative path → content), and delete those of an earlier report that are not among them.

    Every file is written in full beside its place before the first is moved there, so a full disk raises OSError and
    leaves the old report whole. A file whose content is unchanged is not touched. If a file that we did not write
    is in the way, InputError is raised and nothing is written.
    """
    if unsafe := [name for name in files if not _OUR_NAME.fullmatch(name)]:
        raise ValueError(f"not the name of a report's file: {unsafe[0]!r}")
    out.mkdir(parents=True, exist_ok=True)
    earlier, contents = _ours(out), {name: _encoded(text) for name, text in files.items()}
    _refuse_foreign(out, {name for name in contents.keys() - earlier if not _holds(out / name, contents[name])})
    _list(out, earlier | set(files))  # so that the next run can clear up if this one is killed
    staged = []
    try:
        for name, data in contents.items():
            if not _holds(out / name, data):
                staged.append(out / name)
                _stage(out / name, data)
        for path in staged:
            _staging(path).replace(path)
    except BaseException:
        for path in staged:
            with suppress(OSError):
                _staging(path).unlink()
        with suppress(OSError):
            _list(out, earlier | {name for name, data in contents.items() if _holds(out / name, data)})
        raise
    for name in earlier:
        _staging(out / name).unlink(missing_ok=True)
    _delete(out, earlier - set(files))
    _list(out, set(files))
    return [out / name for name in files]


def _refuse_foreign(out: Path, names: set[str]) -> None:
    paths = {out / name for name in names}
    paths |= {path.parent for path in paths if not path.parent.is_dir()}
    if taken := sorted(path.relative_to(out).as_posix() for path in paths if os.path.lexists(path)):
        which = ", ".join(taken[:5]) + f" and {len(taken) - 5} more" * (len(taken) > 5)
        raise InputError(
            f"{out.absolute()}: writing here would replace {which}, which arff-runner did not write; move "
            f"{'it' if len(taken) == 1 else 'them'} away, or choose another folder"
        )


def _delete(out: Path, names: set[str]) -> None:
    for path in (out / name for name in names):
        if path.is_file():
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
            if unlisted and _checksum((out / name).read_bytes()) == checksum:
                names.add(name)
    return names


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _checksum(data: bytes) -> str:
    """Whichever line ends git has given the file."""
    return format(zlib.crc32(data.replace(b"\r", b"")), "08x")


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


def _holds(path: Path, data: bytes) -> bool:
    if not path.is_file() or path.stat().st_size != len(data):
        return False
    with path.open("rb") as file:
        return all(file.read(_CHUNK) == data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))


def _staging(path: Path) -> Path:
    return path.with_name(f".{path.name.lstrip('.')}{_STAGED}")


def _stage(path: Path, data: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with _staging(path).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # some file systems tell of a full disk only now
