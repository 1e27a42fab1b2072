"""LIBSVM, C4.5 and frames, and given splits of each kind."""

import io
from pathlib import Path

import pandas as pd
import pytest

from runner.datasets.dataset import plain_rows
from runner.datasets.sources.entries import load
from runner.datasets.spec import DatasetSpec
from runner.datasets.summary import as_json
from runner.errors import InputError
from runner.experiment.file.reader import read_experiment

HEAD = "@relation r\n@attribute c {p,q}\n@attribute y {a,b}\n@data\n"
CSV = "x,town,y\n1.5,b,1\n,a,0\n3,b,1\n4,,0\n"


def split(save, train, test, names=("a.txt", "b.txt")):
    return load(DatasetSpec(train=save(names[0], train), test=save(names[1], test)), Path())


def test_libsvm_files_share_their_attributes(save, refusal):
    data = split(save, "+1 1:0.5 3:2\n-1\n", "-1 2:1 4:7 # note\n")
    assert data.names == ["att_1", "att_2", "att_3", "att_4", "class"]
    assert plain_rows(data.frame) == [[0.5, 0, 2, 0, "1"], [0, 0, 0, 0, "-1"], [0, 1, 0, 7, "-1"]]
    assert "line 2: " in refusal("1 1:2 2:3\n1 2:1 1:3\n1 1:1\n")


@pytest.mark.parametrize(
    ("names", "first"), [("ripe, raw.\n\nsize: continuous.\n", "size"), ("Title: fruit", "column1")]
)
def test_c45s_closing_period_is_no_part_of_the_class(save, names, first):
    save("f.names", names)
    data = split(save, "1.5, ripe\n2, raw\n3, ripe\n", "|held out\n4, raw.\n5, raw.\n", ("f.data", "f.test"))
    assert (data.names[0], data.y.tolist()) == (first, ["ripe", "raw", "ripe", "raw", "raw"])


def test_labels_of_a_test_file_are_matched_by_name(save):
    data = split(save, HEAD + "p,a\nq,b\n", "@relation r\n@attribute y {b,a}\n@attribute c {z,q}\n@data\na,q\nb,z\n")
    assert plain_rows(data.frame) == [["p", "a"], ["q", "b"], ["q", "a"], [None, "b"]]
    assert "matched by name" in data.notes[-1]


@pytest.mark.parametrize(
    ("train", "test"), [(HEAD + "p,a\n", HEAD + "p,?\n"), (CSV, "x,town\n1,a\n"), (CSV, "x,town,y\n1,a,?\n")]
)
def test_a_test_file_without_classes_points_to_predict(save, train, test):
    with pytest.raises(InputError, match="arff-runner predict MODEL"):
        split(save, train, test)


@pytest.mark.parametrize(
    "keys", [{}, {"task": "regression"}, {"drop": ["y"], "missing": {"x": [3]}}, {"nominal": ["x"]}]
)
def test_a_frame_gives_what_its_csv_file_gives(read, keys):
    frame = pd.read_csv(io.StringIO(CSV)).set_axis([7, 7, 3, 1])
    file = read_experiment({"datasets": [{"name": "data", "frame": frame, **keys}], "learners": [{"kind": "zero_r"}]})
    assert as_json(load(file.experiment.datasets[0], Path())) == as_json(read(CSV, **keys))
    assert "<a pandas frame of 4 rows and 3 columns>" in file.text


def test_libsvm_rows_of_one_pair_are_told_from_times_of_day(read):
    assert plain_rows(read("1 1:0.5\n0 2:1\n").frame) == [[0.5, 0, "1"], [0, 1, "0"]]
    assert read("1 10:30\n0 11:45\n1 10:30\n").names == ["column1", "column2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2 1:1\n0 2:-.5\n", "several labels"),
        ("1, 2 1:1 2:1\n0 2:1 3:4\n", "several labels"),
        ("3 4 2\n1,2 2:1 3:4\n0 1:1 2:1\n1 1:1 2:2\n", "several labels"),
        ("1 1:0.5 2:1\n0 2:1 3:?\n", "line 2: .* not a row of LIBSVM's"),
        ("1 1:0,5 2:1\n0 2:1 3:4,5\n", "line 1: .* not a row of LIBSVM's"),
    ],
)
def test_a_libsvm_file_that_cannot_be_read_is_never_taken_for_a_table(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_names_file_may_name_its_class_and_leave_labels_to_the_rows(save):
    save("f.names", "kind. | the target\nid: label.\nkind: ripe, raw.\nskin: discrete 9.\nsize: continuous.\n")
    data = load(DatasetSpec(path=save("f.data", "a1, raw, red, 1.\na2, ripe, blue, .\n")), Path())
    assert (data.class_name, plain_rows(data.frame)) == ("kind", [["raw", "red", 1], ["ripe", "blue", None]])
