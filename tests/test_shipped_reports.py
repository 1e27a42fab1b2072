"""The copies in reports/ link only to what they hold, and hold only what they link to.

They are read from git's index, as running an experiment writes a whole report over its copy.
"""

import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
MOST_BYTES = 6_000_000
FIX = "run scripts/refresh_reports.py, and add the result to git"


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True).stdout.decode()


@pytest.fixture(scope="module")
def copies():
    """The text of each file, by its report and its path in that."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    found = {}
    for path in git("ls-files", "reports").splitlines():
        _, report, name = path.split("/", 2)
        found.setdefault(report, {})[name] = git("show", f":{path}")
    return found


def test_each_copy_holds_exactly_the_files_that_it_links_to(copies):
    assert "uci_reuse" in copies
    for report, files in copies.items():
        page = files["report.html"]
        links = {*re.findall(r"\]\(([^)]+)\)", files["report.md"]), *re.findall(r'(?:href|src)="([^"]+)"', page)}
        linked = {unquote(link) for link in links if not link.startswith(("#", "data:"))}
        assert linked | {"report.md"} == set(files), f"{report}: {FIX}"
        assert {link[1:] for link in links if link[0] == "#"} <= set(re.findall(r' id="([^"]+)"', page)), report


def test_the_copies_are_light_and_each_has_its_experiment(copies):
    assert sum(len(text) for files in copies.values() for text in files.values()) < MOST_BYTES
    assert set(copies) <= {path.stem for path in ROOT.glob("experiments/**/*.toml")}


def test_the_main_report_is_short_and_has_what_the_study_is_about(copies):
    text = copies["uci_reuse"]["report.md"]
    assert len(text.splitlines()) <= 300
    assert all(word in text for word in ("Accuracy", "Learning time", "Call complexity", "Wilcoxon", "Friedman"))
