"""The trees and PART against what Weka 3.9.7 predicted and printed. benchmarks/weka_record.py makes the recording."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from benchmarks.weka_datasets import collection
from benchmarks.weka_runs import read_recording, run_ours

RECORDED = read_recording(Path(__file__).parents[2] / "fixtures" / "classic" / "trees_weka.npz")


@cache
def dataset(name):
    return next(iter(collection(name).values()))


def lines_of(model):
    """A model's text without rounding noise. Of a forest's, only the importances are as in Weka."""
    model = re.sub(r"\d+\.\d{12,}", lambda number: f"{float(number[0]):.9f}", model).replace("/-0)", "/0)")
    return [line.rstrip() for line in model.split("Attribute importance")[-1].strip().splitlines()]


@pytest.mark.parametrize(("line", "name"), RECORDED)
def test_predictions_and_printed_model_are_wekas(line, name):
    ours, wekas = run_ours(line, dataset(name), folds=2, text=True), RECORDED[line, name]
    np.testing.assert_allclose(ours.predictions, wekas.predictions, rtol=1e-5, atol=1e-6)
    assert lines_of(ours.model) == lines_of(wekas.model)
