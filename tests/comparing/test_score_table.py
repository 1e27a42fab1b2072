import numpy as np
import pandas as pd
import pytest

from runner.comparing.sources import parse_source
from runner.errors import InputError
from runner.weka.naming import Hints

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
        "dataset,NB,NB_std,C4.5,C4.5_std\niris,95.5,2,94,3\nvote,90.25,1,96.5,2\n",
        "dataset,NB,NB Abw,C4.5,C4.5 Abw\niris,95.5,2,94,3\nvote,90.25,1,96.5,2\n",
        "dataset,NB,C4.5,Δ\niris,95.5,94,-1.5\nvote,90.25,96.5,6.25\n",
        "dataset,NB,C4.5\niris,95.5,94\nvote,90.25,96.5\nFriedman rank,1.5,1.5\nAverage (%),92.88,95.25\n",
        "dataset,NB,C4.5\niris,95.5,94\nvote,90.25,96.5\nRang,1.5,1.5\nWins / losses,1/1,1/1\n",
        "classifier_name,dataset_name,accuracy\nNB,iris,95.5\nNB,vote,90.25\nC4.5,iris,94\nC4.5,vote,96.5\n",
        ",dataset,clf,acc\n0,iris,NB,95.5\n1,iris,C4.5,94\n2,vote,NB,90.25\n3,vote,C4.5,96.5\n",
        "| Dataset | NB | C4.5 |\n|:--|--:|--:|\n| iris | 95.5 | 94 |\n| vote | 90.25 | **96.5** |\n",
        "dataset,#Inst,#Attr.,NB,C4.5,p-value\niris,150,4,95.5,94,0.3\nvote,435,16,90.25,96.5,0.01\n",
        "dataset,NB,C4.5,Max\niris,95.5,94,95.5\nvote,90.25,96.5,96.5\n",
        "dataset,NB,C4.5\nMean accuracy (%),92.88,95.25\niris,95.5,94\nvote,90.25,96.5\n",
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
        ("Data & NB & TAN \\\\\niris & 95.5 & 94 \\\\\n", "LaTeX"),
        ("Dear all,\nthe results are attached.\n", "scores.csv"),
    ],
)
def test_what_is_no_score_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        scores(text)


FOUR = "dataset,A,B,C\nmoss,70,80,90\nfern,72,82,92\nreed,74,84,94\nkelp,76,86,96\n"


@pytest.mark.parametrize(
    ("row", "hints", "kept", "warned"),
    [
        ("Ortalama,73,83,93", {}, False, True),
        ("Ortalama,73,83,93", {"keep": ("Ortalama",)}, True, False),
        ("abalone,9,12,15", {}, True, True),
        ("abalone,9,12,15", {"leave_out": ("abalone",)}, False, False),
        ("sedge,71,85,90", {}, True, False),
    ],
)
def test_a_doubtful_row_is_pointed_out_and_a_flag_decides(row, hints, kept, warned):
    study = parse_source(f"{FOUR}{row}\n", "s.csv", Hints(**hints))
    assert (len(study.datasets), bool(study.warnings)) == (5 if kept else 4, warned)


@pytest.mark.parametrize(
    ("heading", "better"),
    [("dataset (rmse)", "lower"), ("Data (error rate, %)", "lower"), ("dataset (kappa)", "higher"), ("data", "higher")],
)
def test_the_heading_says_which_way_is_better(heading, better):
    study = parse_source(FOUR.replace("dataset", f'"{heading}"'), "s.csv")
    assert study.score == better
    assert f"4 datasets (moss, fern, reed and kelp) and 3 learners (A, B and C); {better} is" in study.notes[0]


THREE = ["a,95.5,96.0,94.1", "b,90.1,96.3,95.0", "c,93,92,96"]


@pytest.mark.parametrize(
    "rows",
    [
        ["All,92.87,94.77,95.03", *THREE],
        [*THREE, "Median (%),93,96,95"],
        [*THREE, "GM,92.84,94.75,95.03"],
        [*THREE, "Average (small),92.87,94.77,95.03", "d,70,71,72", "e,60,65,61", "Average (large),65,68,66.5"],
    ],
)
def test_a_summary_is_known_by_its_values_wherever_it_stands(rows):
    found = {dataset for dataset, _ in scores("\n".join(["dataset,A,B,C", *rows]))}
    assert found == {name for name, *_ in (row.split(",") for row in rows) if len(name) == 1}


def test_real_scores_are_not_taken_for_summaries():
    random = np.random.default_rng(1)
    for decimals in (0, 1, 2) * 4:
        shape = random.integers(4, 15), random.integers(3, 7)
        values = (random.uniform(60, 95, (shape[0], 1)) + random.normal(0, 2, shape)).round(decimals)
        table = pd.DataFrame(values).add_prefix("learner ").add_prefix("data ", axis=0).rename_axis("dataset")
        assert len(scores(table.to_csv())) == table.size


@pytest.mark.parametrize(
    ("start", "better", "warned"),
    [
        ("RMSE per dataset,A,B", "lower", False),
        ("dataset (Hamming ↓),A,B", "lower", False),
        ("dataset (1 - accuracy),A,B", "lower", False),
        ("dataset (neg_log_loss),A,B", "higher", False),
        ("dataset,A RMSE,B RMSE", "lower", False),
        ("dataset,A (error %),B (error %)", "lower", False),
        ("Table 2 (lower is better)\n\ndataset,A,B", "lower", False),
        ("Accuracy with standard errors\n\ndataset,Cost-sensitive A,B", "higher", False),
        ("Error rates\n\ndataset,A,B", "higher", True),
        ("dataset (sMAPE),A,B", "higher", True),
        ("dataset,Hinge loss,Focal loss", "higher", True),
        ("dataset,A,Time (s)", "higher", True),
    ],
)
def test_a_stated_direction_is_followed_and_a_doubtful_one_is_pointed_out(start, better, warned):
    study = parse_source(f"{start}\nmoss,4.9,3.2\nfern,6.5,4.1\nreed,2.3,1.7\n", "s.csv")
    assert (study.score, bool(study.warnings)) == (better, warned)


@pytest.mark.parametrize(("heading", "cell"), [("rmse_mean", ""), ("metric,value", "rmse,")])
def test_a_long_table_states_its_metric(heading, cell):
    rows = "".join(f"{dataset},{learner},{cell}{ord(learner)}\n" for dataset in "ab" for learner in "XY")
    assert parse_source(f"dataset,model,{heading}\n{rows}", "s.csv").options.metrics == ["rmse"]
