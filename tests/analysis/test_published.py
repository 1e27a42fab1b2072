from math import nan

import pytest
from pytest import approx

from runner.analysis.published import on_our_datasets, parse_published, resolve
from runner.datasets.sources.builtin import UCI
from runner.errors import InputError
from runner.papers.multidn_2008.slides import slide_table
from runner.report.context import ReportContext
from runner.report.document import Paragraph, walk
from runner.report.sections.published import SECTION
from runner.study import DatasetInfo, LearnerInfo
from tests.analysis.studies import folds_of, grid, study_of, tables_of

CLEAN = "dataset,NB,Their method\niris,95.5,96\nvote,90.25,\n"


@pytest.mark.parametrize(
    "text",
    [
        "Table 3: accuracy\n\ndataset;NB;Their method\niris;95,5;96\n\nvote;90,25;-\nAverage;92,9;96\n",
        "\tNB\tTheir method\r\niris\t95.5%\t96%\r\nvote\t90.25%\tn/a\r\n",
        "dataset,NB,Their method\niris,95.5 ± 1.2,**96** (0.4) v\nvote,90.25+-3*,?\nMean rank,1.5,1.5\n",
    ],
)
def test_tables_as_people_save_them_read_like_the_clean_one(text):
    found = parse_published(text, "t.csv").values
    assert (found.index.tolist(), found.columns.tolist()) == (["iris", "vote"], ["NB", "Their method"])
    assert found.to_numpy().ravel() == approx([95.5, 96, 90.25, nan], nan_ok=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,NB\niris,95\nvote,9o.2\n", 'line 3: "9o.2" under "NB" is not a number'),
        ("dataset,NB\niris,95\nvote,90-92\n", "line 3"),
        ("dataset,NB\niris,95\niris,96\n", 'line 3: this row is the second for "iris"'),
        ("dataset,NB,TAN\niris,95,96\n,96,97\n", "line 3: this row has no name"),
        ("dataset (kapa),NB\niris,0.9\n", 'did you mean "kappa"'),
        ("dataset (error),NB\niris,4.5\n", "names no metric"),
        ("dataset\niris\n", "a column per learner"),
        ("", ""),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=f"^t.csv.*{message}"):
        parse_published(text, "t.csv")


@pytest.mark.parametrize(("heading", "metric"), [("Data", None), ("Kappa", "kappa"), ("data (ROC area)", "auc")])
def test_the_first_heading_may_name_the_metric(heading, metric):
    assert parse_published(f"{heading},NB\niris,0.9\n", "t.csv").metric == metric


def test_shipped_tables_are_found_by_name(tmp_path):
    table = parse_published(resolve("builtin:multidn_2008_accuracy", tmp_path).read_text(), "slides")
    assert (table.metric, tuple(table.values.index)) == ("accuracy", UCI)
    assert resolve("t.csv", tmp_path) == tmp_path / "t.csv"
    with pytest.raises(InputError, match="did you mean"):
        resolve("builtin:../multidn_2008_acuracy", tmp_path)


def test_the_shipped_figures_give_the_averages_that_the_slides_print():
    assert slide_table("accuracy").mean().tolist() == approx([85.72, 85.91, 85.4, 86.62], abs=0.006)
    assert slide_table("robustness").mean().tolist() == approx([0.13, 0.13, 0.14, 0.07, 0.08], abs=0.006)
    assert slide_table("time")["MultiDN"].mean() == approx(slide_table("savings").at["none", "time"], rel=0.001)
    assert slide_table("hepatitis")[["DIE", "LIVE"]].sum(axis=1).tolist() == approx([32, 123, 32, 123])


def test_rows_are_matched_by_name_then_relation_and_never_in_doubt():
    table = parse_published("d,NB\nSpam-Base,1\npima_diabetes,2\nshared,3\nA,4\na,5\n", "t.csv").values
    relations = {"a": "", "diabetes": "pima_diabetes", "spambase": "", "x": "shared", "y": "shared"}
    datasets = [DatasetInfo(name, relation=relation) for name, relation in relations.items()]
    assert on_our_datasets(table, datasets)["NB"].to_dict() == {"a": 5, "diabetes": 2, "spambase": 1}


def sections_for(text):
    learners = [*grid("nb", "naive_bayes", discretize=[False, True]), LearnerInfo("TAN", "tan", "TAN")]
    fits = [
        fit
        for dataset, level in (("iris", 94), ("vote", 91), ("zoo", 50))
        for number, learner in enumerate(learners)
        for fit in folds_of(dataset, learner.name, [level + number] * 2)
    ]
    study = study_of(fits, learners=learners, published={"papers/t.csv": text})
    return SECTION.build(ReportContext(study))


@pytest.mark.parametrize("text", [CLEAN, "dataset,NB,Their method\niris,0.955,0.96\nvote,0.9025,\n"])
def test_published_figures_stand_beside_ours(text):
    tables = tables_of(sections_for(text))
    assert tables["published-t.csv"] == [
        ["iris", "95.50", "94.00", "96.00"],
        ["vote", "90.25", "91.00", "–"],
        ["Mean", "95.50", "94.00", "96.00"],
    ]
    assert tables["published-t.csv-gaps"][0][2:] == ["2", "92.88", "92.50", "-0.38", "1.12", "-1.50 (iris)"]


def test_a_table_of_other_learners_stands_beside_our_entries():
    assert tables_of(sections_for("d,Theirs\nzoo,60\n"))["published-t.csv"][0] == ["zoo", "60.00", "50.00", "52.00"]


def test_a_table_of_other_datasets_is_named_as_such():
    (paragraph,) = (each for each in walk(sections_for("d,NB\nwine,60\n")) if isinstance(each, Paragraph))
    assert "wine" in paragraph.text


def test_rows_that_are_left_out_of_a_published_table_are_named():
    paragraph, *_ = sections_for("d,NB\niris,95\nvote,90\nMean,92.5\n")
    assert 'not being scores: "Mean"' in paragraph.text
