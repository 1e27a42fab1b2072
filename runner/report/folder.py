"""Puts a report's files in their folder without harming what is there."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

MANIFEST = ".report-files"
"""Lists the files that we wrote, which are the only ones that we ever delete."""
_STAGED = ".partial"
_OUR_NAME = re.compile(r"(?:[\w-]+/)?\w[\w.-]*", re.ASCII)


def replace_files(out: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write ``files`` (relative path → content), and delete those of an earlier report that are not among them.

    Every file is written in full beside its place before the first is moved there, so a full disk raises OSError and
    leaves the old report whole. A file whose content is unchanged is not touched.
    """
    if unsafe := [name for name in files if not _OUR_NAME.fullmatch(name)]:
        raise ValueError(f"not the name of a report's file: {unsafe[0]!r}")
    out.mkdir(parents=True, exist_ok=True)
    earlier = _listed(out)
    _list(out, earlier | set(files))  # so that the next run can clear up if this one is killed
    contents = {name: text.encode(errors="replace") if isinstance(text, str) else text for name, text in files.items()}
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


def remove_files(out: Path) -> None:
    """Delete the report in a folder, and nothing else."""
    _delete(out, _listed(out))
    (out / MANIFEST).unlink(missing_ok=True)


def _delete(out: Path, names: set[str]) -> None:
    for path in (out / name for name in names):
        if path.is_file():
            path.unlink()
        if path.parent != out:
            with suppress(OSError):  # it holds other files
                path.parent.rmdir()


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
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _staging(path: Path) -> Path:
    return path.with_name(f".{path.name.lstrip('.')}{_STAGED}")


def _stage(path: Path, data: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with _staging(path).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # some file systems tell of a full disk only now
