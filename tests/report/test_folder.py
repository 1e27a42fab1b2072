import errno
import os

import pytest

from runner.errors import InputError
from runner.report.files.folder import MANIFEST, check_folder, replace_files
from runner.report.write import write_report


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    replace_files(tmp_path, {"report.md": "old", "tables/a.tex": "a", "figures/a.svg": "a"})
    (tmp_path / "tables" / "mine.tex").write_text("mine")
    replace_files(tmp_path, {"report.md": "new"})
    assert contents(tmp_path) == {"report.md": "new", "tables/mine.tex": "mine"}
    assert not (tmp_path / "figures").exists()
    (tmp_path / "tables" / "a.tex").write_text("now mine too")
    replace_files(tmp_path, {})
    assert contents(tmp_path) == {"tables/a.tex": "now mine too", "tables/mine.tex": "mine"}


@pytest.mark.parametrize("mine", ["report.md", "report.html", "results.csv", "tables/accuracy.tex", "tables"])
def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path, make_study, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    for _ in range(2):
        with pytest.raises(InputError, match=f"would replace {mine}, which"):
            write_report(make_study({"d": [80]}, "A"), tmp_path)
    assert contents(tmp_path) == {mine: "mine"}


def test_a_cloned_report_is_known_without_its_list_but_a_namesake_is_not(tmp_path, make_study):
    write_report(make_study({"old": [80]}, "A"), tmp_path)
    for path in tmp_path.glob("report.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / MANIFEST).unlink()
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match=r"would replace results\.csv, which"):
        check_folder(tmp_path)
    (tmp_path / "results.csv").unlink()
    written = write_report(make_study({"new": [90]}, "A"), tmp_path)
    assert {tmp_path / name for name in contents(tmp_path)} == set(written.files)


@pytest.mark.parametrize("room", range(4))
def test_a_full_disk_leaves_the_old_report_whole(tmp_path, monkeypatch, room):
    old = {"results.csv": "old", "tables/a.tex": "old", "report.md": "old"}
    replace_files(tmp_path, old)
    writes = iter(range(room))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        replace_files(tmp_path, {"results.csv": "new", "tables/b.tex": "new", "report.md": "new"})
    assert contents(tmp_path) == old
    replace_files(tmp_path, {"report.md": "newer"})
    assert contents(tmp_path) == {"report.md": "newer"}


def test_an_edited_list_reaches_nothing_outside_the_folder(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / MANIFEST).write_text(f"../thesis.tex\n{tmp_path / 'thesis.tex'}\n..\n")
    replace_files(tmp_path / "out", {"report.md": "new"})
    assert contents(tmp_path) == {"thesis.tex": "mine", "out/report.md": "new"}
    with pytest.raises(ValueError, match="not the name"):
        replace_files(tmp_path / "out", {"../thesis.tex": "lost"})


def test_a_file_that_another_program_has_locked_is_named(tmp_path, monkeypatch):
    replace_files(tmp_path, {"results.csv": "old"})

    def locked(source, target):
        raise PermissionError(13, "Access is denied", str(source))

    monkeypatch.setattr(type(tmp_path), "replace", locked)
    with pytest.raises(InputError, match=r"results\.csv cannot be replaced.*Excel"):
        replace_files(tmp_path, {"results.csv": "new"})
    assert (tmp_path / "results.csv").read_text() == "old" and not list(tmp_path.glob("*.partial"))
