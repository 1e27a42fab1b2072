"""What users stored with a release opens, whole, in this one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from runner.api import render_report
from runner.experiment.store import FORMAT_VERSION

STORES = Path(__file__).parents[1] / "fixtures" / "stores"
NAMES = [*(f"format-{n + 1}" for n in range(FORMAT_VERSION)), "format-2-regression"]
formats = pytest.mark.parametrize("kept", [STORES / name for name in NAMES], ids=NAMES)


def read(file):
    """A CSV file, with its lists as numbers, however those are spelled."""
    return pd.read_csv(file, converters={"probabilities": lambda text: json.loads(text or "[]")})


@formats
def test_it_gives_the_figures_that_its_release_gave(kept, tmp_path):
    shutil.copy(kept / "results.sqlite", tmp_path)
    render_report(tmp_path)
    assert (tmp_path / "results.sqlite").read_bytes() == (kept / "results.sqlite").read_bytes()
    for file in {kept / "results.csv.gz", *kept.glob("*.csv.gz")}:
        then = read(file)
        pd.testing.assert_frame_equal(read(tmp_path / file.stem)[then.columns], then)


@formats
def test_its_keys_are_still_found(kept, lab):
    lab.out.mkdir()
    shutil.copy(kept / "results.sqlite", lab.out)
    only_zero_r = "[[learners]]".join((kept / "study.toml").read_text(encoding="utf-8").split("[[learners]]")[:2])
    study = lab.fit(only_zero_r.replace('networks = ["labor"]', ""), frozen=True)
    assert (lab.fitted, len(study.all_fits)) == (0, 12)
