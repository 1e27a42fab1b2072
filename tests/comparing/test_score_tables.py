import pytest

from runner.comparing.sources import parse_source
from runner.errors import InputError

SCORES = {("iris", "NB"): 95.5, ("iris", "C4.5"): 94.0, ("vote", "NB"): 90.25, ("vote", "C4.5"): 96.5}


def scores(text):
    return {(fit.dataset, fit.learner): fit.metrics["score"] for fit in parse_source(text, "scores.csv").fits}


@pytest.mark.parametrize(
    "text",
    [
        "dataset,NB,C4.5\niris,95.5,94\nvote,90.25,96.5\n",
        "Table 3\n\nData;NB;C4.5\r\niris;95,5;94\r\n;;\r\nvote;90,25;96,5",
        "\tNB\tC4.5\niris\t95.5%\t94 %\nvote\t90.25%\t96.5%\n",
        "dataset,NB,C4.5\niris,95.5 ± 1.2,94.0 (2) *\nvote,90.25+/-3,**96.5** v\n",
        ",dataset,NB,C4.5\n0,iris,95.5,94\n1,vote,90.25,96.5\n",
        "dataset,Instances,NB,C4.5,Average\niris,150,95.5,94,94.75\nvote,435,90.25,96.5,93.4\nMean,,92.9,95.2,\n",
        "dataset,NB,C4.5\niris,95.5,94\nvote,90.25,96.5\nAvg. rank,1.5,1.5\nW/T/L,,1/0/1\n",
        "NB,Data set,C4.5\n95.5,iris,94\n90.25,vote,96.5\n",
        "dataset,NB,C4.5,Remarks\niris,95.5,94,checked\nvote,90.25,96.5,\n",
        "Classifier,iris,vote\nNB,95.5,90.25\nC4.5,94,96.5\n",
    ],
)
def test_tables_as_people_write_them_read_the_same(text):
    assert scores(text) == SCORES


def test_an_empty_cell_is_no_score_and_escaped_names_are_restored():
    assert scores("dataset,'=1+1,B\n'-x,1,n/a\n007,,2\n") == {("-x", "=1+1"): 1, ("007", "B"): 2}


def test_what_is_left_out_and_mixed_units_are_pointed_out():
    study = parse_source("dataset,A,B,Mean\niris,0.95,94,1\nvote,0.9,96,2\n", "scores.csv")
    assert '"Mean"' in study.notes[0]
    assert "one unit" in study.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("iris,95.5,94\nvote,90.25,96.5\n", "learners' names"),
        ("NB,C4.5,TAN\n95.5,94,93\n90.25,96.5,91\n", "holds numbers"),
        ("dataset,NB\niris,95.5\niris,94\n", "line 3"),
        ("dataset,NB,TAN\niris,95.5,9\nvote,9o.2,8\n", 'line 3: "9o.2"'),
        ("dataset,NB,TAN\niris,95.5,9\nvote,90.", "line 3"),
        ("dataset,learner,fold,accuracy\niris,NB,1,95\n", "folder"),
        ("Dear all,\nthe results are attached.\n", "scores.csv"),
    ],
)
def test_what_is_no_score_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        scores(text)
