import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from runner.emm.findings import assemble
from runner.emm.results import EdgeChange
from runner.emm.settings import EmmSettings
from runner.report.document import Figure, Link, Paragraph, Table
from runner.report.render.pictures import render
from runner.report.sections.emm.edges import refits_disagree
from runner.report.sections.emm.files import emm_files
from runner.study import TaskResult
from tests.report.emm.reading import blocks, methods, opening, sentences, table

SETTINGS = EmmSettings(top=10, refits=4, draws=10, permutations=19, leading=2, beam_width=50)
QUICK = EmmSettings(depth=1, bins=2, top=3, refits=2, draws=0, permutations=0, leading=1)


@pytest.fixture(scope="module")
def study(study_of, planted):
    return study_of(*planted[:2], SETTINGS, "../sites", map=["east", "north"], subgroups=["depth<=0.5 and soil=clay"])


def test_sentences_frequencies_and_rows_agree_with_pandas(study, planted):
    _, targets, inside = planted
    edges = pd.read_csv(io.StringIO(emm_files(study)["subgroup_edges.csv"])).query("rank.isna()")
    assert {"-".join(sorted(pair)) for pair in edges[["a", "b"]].to_numpy()} >= {"fern-moss", "fern-vole", "moss-oak"}
    for edge in edges.itertuples():
        here, elsewhere = (targets[rows].groupby(edge.a)[edge.b].mean() for rows in (inside, ~inside))
        assert edge.sentence == (
            f"Lost: {edge.a} – {edge.b}. Here {here[1]:.0%} of rows with {edge.a} have {edge.b}, against {here[0]:.0%} "
            f"of the others; elsewhere {elsewhere[1]:.0%} against {elsewhere[0]:.0%}. "
            "The edge is in 0% of the subgroup's refits and 100% of the whole data's."
        )
        assert edge.sentence in sentences(study)
    for name, here, elsewhere, _ in table(study, "sites-listed-1-frequencies"):
        assert [here, elsewhere] == [f"{100 * targets[name][rows].mean():.1f}" for rows in (inside, ~inside)]
    rows = pd.read_csv(io.StringIO(emm_files(study)["subgroups/sites-listed-1.csv"]), index_col="row")
    assert rows.index.tolist() == (np.flatnonzero(inside) + 1).tolist()
    assert (rows.to_numpy() == planted[0][["depth", "soil"]].join(targets)[inside].to_numpy()).all()


def test_subgroups_csv_is_the_plain_ranking_and_every_link_has_its_file(study):
    files = emm_files(study)
    assert files["subgroups.csv"].startswith(
        "dataset,rank,description,size,quality,distance,entropy,p_subsets,p_patterns,p_permutation,"
    )
    assert pd.read_csv(io.StringIO(files["subgroups.csv"]))["rank"].tolist() == list(range(1, 11))
    assert "depth <= 0.5 and soil == 'clay'" in files["listed_subgroups.csv"]
    assert {link.path for link in blocks(study, Link)} <= set(files)


def test_stored_values_survive_json(study):
    (mining,) = study.minings

    def stored(value):
        return json.loads(json.dumps(value, allow_nan=False))

    results = [
        replace(result, identity=stored(result.identity), value=stored(result.value)) for result in mining.results
    ]
    again = replace(mining, overview=stored(mining.overview), results=results[::-1])
    assert emm_files(replace(study, minings=[again])) == emm_files(study)


@pytest.mark.slow
def test_figures_show_the_networks_the_map_and_the_nulls(study):
    figures = {figure.name: figure for figure in blocks(study, Figure)}
    for name, words in {
        "networks": ("vole", "lost"),
        "map": ("north",),
        "nulls": ("Shuffled searches", "found"),
    }.items():
        svg = render(figures[f"sites-rank-1-{name}"], name).svg
        assert all(word in svg for word in words)


def test_the_verdict_claims_only_what_the_permutations_show(study):
    (mining,) = study.minings

    def answer(best_values):
        others = [result for result in mining.results if result.identity["stage"] != "permutation"]
        shuffled = [
            TaskResult({"stage": "permutation", "number": number}, "ok", value={"best": best})
            for number, best in enumerate(best_values)
        ]
        return opening(replace(study, minings=[replace(mining, results=others + shuffled)]))

    assert "Searches on shuffled data seldom find so large a difference" in opening(study)
    assert "may be chance" in answer([1.0] + [0.0] * 18)
    assert "cannot reach 0.05 with only 9" in answer([0.0] * 9)
    assert "nothing shows" in answer([])
    strict = replace(study, options=study.options.model_copy(update={"alpha": 0.01}))
    assert opening(study).startswith("Yes.")
    assert opening(strict).startswith("Not tested.")
    assert "19 times" in methods(study)


def test_where_nothing_passes_the_report_says_so_first_draws_nothing_and_points_to_dependence(study):
    (mining,) = study.minings
    results = [replace(r, value={"best": 1.0}) if r.identity["stage"] == "permutation" else r for r in mining.results]
    beaten = replace(study, minings=[replace(mining, results=results)])
    assert opening(beaten).startswith("None was found.")
    assert 'quality = "dependence"' in opening(beaten)
    assert not blocks(beaten, Figure)


@pytest.mark.parametrize("stage", ["search", "permutation", "leading", "listed", "subsets", "patterns"])
@pytest.mark.parametrize("absent", [False, True])
def test_failed_or_absent_tasks_leave_a_report(stage, absent, study):
    (mining,) = study.minings
    results = [result for result in mining.results if result.identity["stage"] != stage]
    if not absent:
        results += [
            TaskResult(r.identity, "timeout", "took over 5 s") for r in mining.results if r.identity["stage"] == stage
        ]
    broken = replace(study, minings=[replace(mining, results=results)])
    assert any("took over 5 s" in paragraph.text for paragraph in blocks(broken, Paragraph)) != absent
    assert {link.path for link in blocks(broken, Link)} <= set(emm_files(broken))
    assert ("subgroups.csv" in {link.path for link in blocks(broken, Link)}) == (stage != "search")


def test_tests_that_were_not_run_get_no_columns(study, study_of, planted):
    def headings(study):
        return {table.name: list(table.columns) for table in blocks(study, Table)}

    untested = study_of(*planted[:2], QUICK)
    assert headings(untested)["emm-headline"] == ["Dataset", "Subgroup", "Size"]
    assert headings(untested)["emm-best-subgroups"] == ["Dataset", "Size", "Quality"]
    assert headings(untested)["sites-leading"] == ["Rank", "Rows where", "Size", "Quality", "SD", "Distance"]
    assert not any("permutation" in table.caption for table in blocks(untested, Table))
    assert headings(study)["emm-best-subgroups"][3:] == ["Mean", "SD", "p", "Mean", "SD", "p", "Mean", "p"]
    assert headings(study)["sites-leading"][6:8] == ["p", "Normal"]


@pytest.mark.parametrize(
    ("kind", "here", "whole", "disagree"),
    [
        ("lost", 0.1, 0.9, False),
        ("lost", 0.6, 1.0, True),
        ("lost", 0.0, 0.5, True),
        ("gained", 0.9, 0.1, False),
        ("gained", 0.1, 0.9, True),
        ("opposite", 1.0, 1.0, False),
    ],
)
def test_a_change_that_most_refits_do_not_show_is_flagged(kind, here, whole, disagree):
    assert refits_disagree(EdgeChange.model_construct(kind=kind, share_here=here, share_whole=whole)) == disagree


def test_an_edge_lost_to_a_constant_target_is_flagged(study_of):
    random = np.random.default_rng(0)
    north, a = random.random((2, 400)) < 0.5
    targets = pd.DataFrame({"a": a, "b": a & ~north}).astype(int)
    study = study_of(pd.DataFrame({"north": north.astype(int)}), targets, QUICK)
    assert "Caution: b is nearly constant here." in sentences(study)[0]
    assert any("nearly constant in the subgroup (b)" in paragraph.text for paragraph in blocks(study, Paragraph))


def test_an_edge_that_bdeu_gives_to_constant_targets_is_flagged(study_of):
    north, a, b = np.random.default_rng(0).random((3, 400)) < [[0.5], [0.05], [0.05]]
    data = pd.DataFrame({"north": north.astype(int)}), pd.DataFrame({"a": a & ~north, "b": b & ~north}).astype(int)
    assert not sentences(study_of(*data, QUICK))
    plain = study_of(*data, QUICK.model_copy(update={"constant_targets": "score"}))
    assert sentences(plain)[0].startswith("Gained")
    assert "Caution: a and b are nearly constant here." in sentences(plain)[0]
    assert "got no arcs" not in methods(plain)


def test_a_changed_sign_is_told_with_the_values_names(study_of):
    random = np.random.default_rng(0)
    side, a = random.random((2, 600)) < [[0.25], [0.5]]
    targets = pd.DataFrame({"size": np.where(a, "big", "small"), "coat": np.where(a ^ side, "dark", "pale")})
    study = study_of(
        pd.DataFrame({"side": side.astype(int)}), targets, QUICK.model_copy(update={"quality": "hellinger"})
    )
    assert sentences(study)[0].startswith("Kept, with the opposite sign")
    assert "size = " in sentences(study)[0]


@pytest.mark.slow
def test_with_many_targets_only_the_changed_part_is_drawn(study_of):
    random = np.random.default_rng(0)
    side, targets = np.arange(600) < 300, random.integers(2, size=(600, 100))
    targets[:, 99] = np.where(side, targets[:, 99], targets[:, 70])
    study = study_of(
        pd.DataFrame({"side": side.astype(int)}), pd.DataFrame(targets).add_prefix("t"), QUICK, subgroups=["side >= 1"]
    )
    (figure,) = [figure for figure in blocks(study, Figure) if figure.name == "sites-listed-1-networks"]
    svg = render(figure, "wide").svg
    assert ">t70<" in svg
    assert ">t99<" in svg
    assert sum(f">t{j}<" in svg for j in range(100)) <= 16
    assert assemble(study.minings[0]).listed[0].networks.changes[0].kind == "lost"
