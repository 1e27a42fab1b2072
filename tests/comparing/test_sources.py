import gzip
import re

import numpy as np
import pandas as pd
import pytest

from runner.analysis.results import results_frame
from runner.comparing.sources import parse_source, read_source
from runner.datasets.text import read_text
from runner.errors import InputError

CSV = "3.9.7-de/two-runs.csv.gz"
ARFF = "experiments/percentage-split.results.arff"


def figures(study):
    return results_frame(study)[["dataset", "learner", "repeat", "fold", "n_test", "n_correct", "accuracy", "auc"]]


def as_spreadsheet_saves_it(text):
    rows = [line.split(",") for line in text.splitlines()]
    cells = [[re.sub(r"^(-?\d+)\.(\d)", r"\1,\2", cell) for cell in row] for row in rows]
    return "Results;;\n\n" + "".join(";".join(f'"{cell}"' for cell in row) + ";\r\n" for row in cells) + ";;;\r\n"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (CSV, as_spreadsheet_saves_it),
        (CSV, lambda text: text.replace(",", "\t")),
        (CSV, lambda text: text.replace(",", ", ").replace("Key_", "KEY_")),
        (CSV, lambda text: text.replace(",?", ",")),
        (ARFF, lambda text: "% my experiment\n" + text.replace("\n", "\r\n")),
        ("3.9.7/pred-J48-iris-distribution.csv", lambda text: text.replace(",", ";").replace("0.", "0,")),
        ("3.9.7/pred-J48-iris-distribution.csv", lambda text: text[text.index("inst#") :].replace(",", "\t")),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text)),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: re.sub(r" +", " ", text).replace("\n", "\r\n\r\n")),
        ("3.9.7/cli-IBk3-vote.txt", lambda text: "WARNING: An illegal reflective access operation\n" + text),
        ("3.6.14/cli-IBk3-vote.txt", lambda text: "$ java weka.classifiers.lazy.IBk -t vote.arff\n" + text),
    ],
)
def test_files_as_people_save_them_read_the_same(weka, tmp_path, name, change):
    path = tmp_path / (weka / name).name
    path.write_bytes(gzip.compress(change(read_text(weka / name)).encode("utf-16")))
    pd.testing.assert_frame_equal(figures(read_source(path)), figures(read_source(weka / name)))


@pytest.mark.parametrize(
    "name", [CSV, ARFF, "3.9.7/cli-J48-diabetes.txt", "3.9.7/explorer-J48-labor.txt", "3.9.7/analyse-tab.txt"]
)
def test_a_cut_off_file_is_refused(weka, name):
    text = read_text(weka / name)
    for share in np.linspace(0.08, 0.93, 11):
        cut = text[: int(share * len(text))]
        for part in (cut, cut[: cut.rfind("\n") + 1]):
            if name == CSV and part.count("\n") == 41 and part.endswith("\n"):
                continue  # all of the first scheme and nothing else: a whole experiment
            with pytest.raises(InputError, match=r"cut\.txt"):
                parse_source(part, "cut.txt")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("cases/awkward.arff", str, "is a dataset, not results"),
        ("cases/averaged.arff", str, "averages over folds"),
        ("cases/learning-rate.arff", str, "key_total_instances"),
        ("experiments/crossvalidation.xml", str, "init --from-weka"),
        ("3.9.7/ttest-ranking.txt", str, "give the results file"),
        (
            "3.9.7/cli-J48-diabetes.txt",
            lambda text: text[: text.index("=== Stratified")],
            "training data are never used",
        ),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: text + text, "a second evaluation"),
        ("3.9.7/cli-J48-diabetes.txt", lambda text: text.replace(" 407 ", " 406 "), "contradicts"),
        (
            "3.9.7/pred-J48-iris.txt",
            lambda text: text.replace("under cross-validation", "on training data"),
            "training",
        ),
        (CSV, lambda text: text.replace(",100.0,", ",many,", 1), 'line 2: Percent_correct cannot be "many"'),
        (CSV, lambda text: "", "is empty"),
    ],
)
def test_a_foreign_file_gets_its_own_message(weka, name, change, message):
    with pytest.raises(InputError, match=message):
        parse_source(change(read_text(weka / name)), "file")
