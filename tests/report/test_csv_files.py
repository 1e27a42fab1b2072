import csv
import io
import json

import numpy as np
import pandas as pd

from runner.report.files.csv_files import to_csv
from runner.report.files.predictions import predictions_csv, predictions_frame
from runner.study import DatasetInfo, Fit, Predictions
from tests.analysis.studies import hard, study_of


def read(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_formulas_become_text_and_numbers_stay():
    names = ["=1+1", "@x", "-a", "+", "-1.5", "+2e3", "a,b\n", "'=x", "a\r=1", None]
    rows = read(to_csv(pd.DataFrame({"=name": names, "n": [3.0] * 9 + [np.nan], "x": -0.1 - 0.2})))
    assert [row[0] for row in rows] == [
        "'=name", "'=1+1", "'@x", "'-a", "'+", "-1.5", "+2e3", "a,b\n", "''=x", "a\r=1", "",
    ]  # fmt: skip
    assert (rows[1][1:], rows[-1][1]) == (["3", "-0.30000000000000004"], "")


def test_predictions_name_classes_count_from_one_and_leave_out_curves():
    found = Predictions(np.array([4]), np.array([0]), np.array([1]), np.array([[0.25, 0.75]]), np.array([[-1.5, 1.5]]))
    fits = [
        Fit("d", "=L", predictions=found),
        Fit("d", "=L", share=50.0, predictions=found),
        Fit("d", "votes", predictions=hard([1], [0])),
    ]
    study = study_of(fits, [DatasetInfo("d", classes=["-", "yes"])])
    header, *rows = read(b"".join(predictions_csv(study)).decode())
    assert ",".join(header) == "dataset,learner,repeat,fold,row,actual,predicted,confidence,probabilities,scores"
    assert rows == [
        ["d", "'=L", "1", "1", "5", "'-", "yes", "0.75", json.dumps([0.25, 0.75]), json.dumps([-1.5, 1.5])],
        ["d", "votes", "1", "1", "1", "yes", "'-", "", "", ""],
    ]
    assert predictions_frame(study).iloc[0].tolist() == [
        "d",
        "=L",
        1,
        1,
        5,
        "-",
        "yes",
        0.75,
        [0.25, 0.75],
        [-1.5, 1.5],
    ]
