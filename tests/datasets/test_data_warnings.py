from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.reading import read_data
from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.sources.entries import load
from runner.datasets.spec import DatasetSpec

RANDOM = np.random.default_rng(0)
HONEST = pd.DataFrame({"income": RANDOM.integers(0, 10**6, 60), "mass": RANDOM.random(60), "y": ["u", "v"] * 30})


def warnings_of(read, frame):
    return dataset_warnings(read(frame.to_csv(index=False), class_name="y"))


@pytest.mark.parametrize(
    ("y", "leaks"), [(["u"] * 30 + ["v"] * 30, True), (np.arange(60) ** 1.5, True), (RANDOM.random(60), False)]
)
def test_a_row_number_is_found_in_shuffled_rows(read, y, leaks):
    (warning,) = warnings_of(read, HONEST.assign(n=range(60), y=y).sample(frac=1, random_state=0))
    assert warning.startswith('"n" looks like an identifier')
    assert ('gives "y" away' in warning) == leaks


def test_duplicates_count_beyond_chance_and_behind_an_identifier(read):
    assert warnings_of(read, HONEST) == []
    doubled = pd.concat([HONEST, HONEST[:20]]).assign(id=range(80))
    assert warnings_of(read, doubled)[1].startswith('Duplicate rows: 20 of 80, apart from "id".')
    assert warnings_of(read, pd.DataFrame(RANDOM.choice(["p", "q"], (200, 3)), columns=["a", "b", "y"])) == []


def test_test_classes_that_are_never_trained_on(save):
    data = read_data(save("a.csv", "x,y\n1,ripe\n2,raw\n"))
    assert dataset_warnings(data) == []
    spec = DatasetSpec(train="a.csv", test=save("b.csv", "x,y\n3,mature\n4,raw\n"))
    assert dataset_warnings(load(spec, Path()))[0].startswith("1 of the 2 test rows have a class that none")


def test_the_shipped_datasets_raise_no_alarm():
    assert {name: found for name in BUILTIN if (found := dataset_warnings(read_data(f"builtin:{name}")))} == {}
