import tomllib

import pytest

from runner.emm.settings import EmmSettings
from runner.papers.emm_2010.report import beside_the_paper
from runner.report.sections.emm.common import minings
from runner.shipped import EXPERIMENTS
from runner.study import Study

QUICK = EmmSettings(depth=1, bins=2, top=3, refits=2, draws=0, permutations=0, leading=1)


def tables(mining):
    built = beside_the_paper(minings(Study("", minings=[mining])))
    return {table.name: [[cell.text for cell in row] for row in table.body()] for table in built}


def test_published_figures_stand_only_beside_the_papers_data_and_measure(emotions, load_problem, mine):
    _, published = tables(mine(emotions, QUICK, "songs"))["emm-best-subgroups-published"]
    assert published[:7] == ["songs", "published", "94", "0.675", "0.339", "0.060", "1.3e-08"]
    fewer = load_problem("builtin:emotions", drop=[emotions.descriptors.names[0]])
    assert not tables(mine(fewer, QUICK, "emotions"))
    assert not tables(mine(emotions, QUICK.model_copy(update={"quality": "essential"}), "emotions"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("builtin:emotions", [["2", "84", "1", "94", "0.675"]]),
        ("builtin:yeast", [["2", "677", "1", "681", "0.437"], ["3", "529", "5", "530", "0.369"]]),
    ],
)
def test_the_shipped_experiment_lists_the_papers_subgroups_and_gets_its_figures(path, expected, load_problem, mine):
    shipped = tomllib.loads((EXPERIMENTS / "emm_2010.toml").read_text("utf-8"))["emm"]["datasets"]
    (listed,) = [entry["subgroups"] for entry in shipped if entry["path"] == path]
    data = load_problem(path, subgroups=[listed[0].split(" and ")[0], *listed])
    assert [row[:2] + row[3:] for row in tables(mine(data, QUICK))["data-listed-published"]] == expected
