import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from runner.emm.settings import EmmSettings
from runner.report.document import Figure, Link, Paragraph
from runner.report.render.pictures import render
from runner.report.sections.emm.files import emm_files
from tests.report.emm.reading import blocks, methods, opening, sentences, table

SETTINGS = EmmSettings(quality="dependence", depth=1)


def pair(inside_equal, outside_equal, n_rows=2000):
    """Two targets that are equal in so many of the rows in the north, and of the others."""
    north, oak, chance = np.random.default_rng(0).random((3, n_rows))
    equal = chance < np.where(north < 0.3, inside_equal, outside_equal)
    targets = pd.DataFrame({"oak": oak < 0.5, "moss": (oak < 0.5) == equal}).astype(int)
    return pd.DataFrame({"region": np.where(north < 0.3, "north", "south")}), targets


@pytest.mark.parametrize(
    ("inside", "outside", "change"),
    [(0.2, 0.8, "is reversed"), (0.9, 0.7, "is stronger"), (0.7, 0.9, "is weaker"), (0.8, 0.5, "appears only"),
     (0.5, 0.8, "is weaker or absent")],
)  # fmt: skip
def test_the_opening_says_how_a_link_differs_with_the_odds_ratios_of_the_tables(inside, outside, change, study_of):
    descriptors, targets = pair(inside, outside)
    study = study_of(descriptors, targets, SETTINGS)
    assert opening(study).startswith("Yes. The targets depend on each other differently where region is north")
    assert f"The link between oak and moss {change} there" in opening(study)
    link = pd.read_csv(io.StringIO(emm_files(study)["subgroup_links.csv"])).iloc[0]
    for side, region in (("inside", "north"), ("outside", "south")):
        counts = targets[descriptors.region == region].value_counts()
        ratio = counts[0, 0] * counts[1, 1] / counts[0, 1] / counts[1, 0]
        assert link[f"odds_ratio_{side}"] == pytest.approx(ratio, rel=0.03)
        assert link[f"high_{side}"] == pytest.approx(ratio * np.exp(1.96 * np.sqrt((1 / counts).sum())), rel=0.04)
    assert table(study, "sites-rank-1-links")[0][2] in sentences(study)[0]
    assert any("Frequencies differ most" in paragraph.text for paragraph in blocks(study, Paragraph))
    assert {link.path for link in blocks(study, Link)} <= set(emm_files(study))


def test_the_short_report_tells_listed_from_found_subgroups_and_says_which_rows_were_left_out(study_of):
    descriptors, targets = pair(0.2, 0.8)
    targets["moss"] = targets.moss.mask(targets.index < 30).mask(targets.index > 1900, 2)
    study = study_of(descriptors, targets, SETTINGS, subgroups=["region == south"])
    assert "1 listed subgroup passed too." in opening(study)
    assert "more subgroup" not in opening(study)
    assert "30 of 2,000" in methods(study)
    assert "against all other values" in blocks(study, Figure)[0].caption


def test_where_nothing_passes_the_report_says_so_first_with_the_effect_that_could_have_shown(study_of):
    few, many = (study_of(*pair(0.7, 0.7, n), SETTINGS, subgroups=["region == south"]) for n in (300, 3000))
    folds = []
    for study in (few, many):
        assert opening(study).startswith("None was found.")
        assert not blocks(study, Figure)
        assert "permutation" not in opening(study) + methods(study)
        folds.append(float(opening(study).split("roughly ")[1].split("-fold")[0]))
    assert np.log(folds[0]) / np.log(folds[1]) == pytest.approx(np.sqrt(10), rel=0.15)


@pytest.mark.slow
def test_a_change_of_frequencies_passes_by_a_network_alone_and_the_opening_says_so(study_of):
    descriptors, targets = pair(0.5, 0.5, 600)
    targets.loc[(descriptors.region == "north") & (targets.index % 10 > 0), "oak"] = 0
    by_network = study_of(descriptors, targets, EmmSettings(quality="hellinger", permutations=19, draws=0))
    both = replace(by_network, minings=by_network.minings + study_of(descriptors, targets, SETTINGS).minings)
    assert "sites (hellinger): yes." in opening(both)
    assert "sites (dependence): none was found." in opening(both)
    assert "passes by its network alone" in opening(both)
    assert "passes by its network alone" not in opening(by_network)


@pytest.mark.slow
def test_the_figure_names_the_link(study_of):
    (figure,) = blocks(study_of(*pair(0.2, 0.8), SETTINGS), Figure)
    assert "oak and moss" in render(figure, "odds").svg
