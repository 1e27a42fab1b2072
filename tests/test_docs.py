"""The docs' examples run, their links lead somewhere, and the reference matches the schema."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest

from runner.cli import main
from runner.datasets.spec import DatasetSpec
from runner.experiment.file import schema
from runner.experiment.file.learners import expand_learners
from runner.experiment.file.reader import read_experiment
from runner.settings import Limits, ReportOptions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def validate(text, folder):
    """A piece of an experiment file, completed as a reader would."""
    tables = tomllib.loads(text)
    if "datasets" not in tables and ("learners" in tables or "emm" not in tables):
        text = 'datasets = ["builtin:iris"]\n' + text
    if "learners" not in tables and "datasets" in tomllib.loads(text):
        text += '\n[[learners]]\nkind = "zero_r"\n'
    (folder / "piece.toml").write_text(text, encoding="utf-8")
    file = read_experiment(folder / "piece.toml")
    if "jar" not in tables and not any(entry.jar for entry in file.experiment.learners):
        assert expand_learners(file) or file.experiment.emm


@pytest.mark.slow
@pages
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, file, text in re.findall(r"(?ms)^```(\w+)(?: file=(\S+))?\n(.*?)^```", page.read_text("utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        if language == "toml":
            validate(text, tmp_path)
        elif language == "python" and not file:
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "console":
            for line in re.findall(r"(?m)^\$ arff-runner (.*)", text):
                assert main(shlex.split(line, comments=True)) == 0, (line, capsys.readouterr().err)


@pages
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pages
def test_links_to_headings_lead_to_one(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / file if file else page).read_text("utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], file


@pytest.mark.parametrize(
    ("heading", "model"),
    [
        ("A dataset", DatasetSpec),
        ("`[validation]`", schema.Validation),
        ("`[preprocessing]`", schema.Preprocessing),
        ("`[execution]`", schema.Execution),
        ("`[report]`", ReportOptions),
        ("`[[learners]]`", schema.LearnerEntry),
        ("`[emm]`", schema.Emm),
        ("`[limits]`", Limits),
    ],
)
def test_the_reference_has_every_key_and_default(heading, model):
    page = (ROOT / "docs" / "experiment-file.md").read_text("utf-8")
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|(.*?)\|", page.split(f"## {heading}\n")[1].split("\n## ")[0]))
    assert set(rows) == set(model.file_keys())
    for key, default in model().model_dump(by_alias=True).items():
        if default not in (None, [], {}):
            assert tomllib.loads(f"value = {rows[key].strip(' `')}")["value"] == default, key
    assert all(re.search(rf"`\[*{key}\]*`", page) for key in schema.Experiment.file_keys())


def test_the_settings_page_is_what_the_declarations_say():
    script = runpy.run_path(str(ROOT / "docs" / "write_settings.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run python docs/write_settings.py"
