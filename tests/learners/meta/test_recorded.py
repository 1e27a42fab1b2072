"""Meta-learners and filters against what Weka 3.9.7 predicted in two folds. benchmarks/weka_record.py records it."""

from contextlib import chdir
from functools import cache
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from benchmarks.weka_datasets import collection
from benchmarks.weka_runs import read_recording, run_ours

ROOT = Path(__file__).parents[3]
RECORDED = read_recording(ROOT / "tests" / "fixtures" / "classic" / "meta_weka.npz")


@cache
def dataset(name):
    with chdir(ROOT):
        return next(iter(collection(name).values()))


@pytest.mark.parametrize(("line", "name"), RECORDED)
def test_predictions_are_wekas(line, name):
    assert_allclose(run_ours(line, dataset(name), folds=2).predictions, RECORDED[line, name].predictions, 1e-5, 1e-6)
