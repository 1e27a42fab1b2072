"""Sentences, tables and figures for the quality "dependence"."""

import math
from functools import partial

from runner.emm.findings import Findings, Subgroup
from runner.emm.results import LinkChange, OddsRatio, Overview
from runner.emm.settings import EmmSettings
from runner.report.document import Cell, Figure, Table
from runner.report.formats import p_cell, p_phrase
from runner.report.sections.emm.charts import draw_odds_ratios
from runner.report.sections.emm.common import Mined, Shown, state_name
from runner.words import count

_MEANING = (
    "An odds ratio above 1 means that two targets go together, and one below 1 that they avoid each other, given the "
    "other targets and the descriptors' effects on frequencies."
)
_HUGE_RATIO = 1000


def verdict(mined: Mined, subgroup: Subgroup) -> str:
    p = p_phrase(subgroup.p_dependence, mined.alpha)
    rows = "on all rows" if subgroup.rank is None else "on rows that the search had not seen"
    if subgroup.p_dependence <= mined.alpha:
        return f"A test {rows} confirms that the targets depend on each other differently there ({p})."
    return f"A test {rows} finds no changed dependence there ({p})."


def link_sentences(mined: Mined, subgroup: Subgroup) -> list[str]:
    """Say for each changed link, the clearest first, how it differs and by how much."""
    sentences = []
    for link in subgroup.links:
        a, b = _ends(mined.findings.overview, link)
        text = (
            f"The link between {a} and {b} {_kind_of_change(link)} there: its odds ratio is "
            f"{_with_interval(link.inside, '95% interval ')} inside, against {_with_interval(link.outside)} outside."
        )
        sentences.append(text if link.p <= mined.alpha else f"{text} This link is not confirmed by itself.")
    return sentences


def sensitivity(findings: Findings) -> str:
    """Say what size of effect the rows could have shown."""
    if not findings.dependence:
        return ""
    best, typical = findings.dependence.detectable_at_best, findings.dependence.detectable_typically
    if best > _HUGE_RATIO:
        return "These rows are too few, or the targets too rare or too predictable, to show a change in a single link."
    text = (
        "To show in a third of these rows, the odds ratio of two targets would have to change roughly "
        f"{_ratio(best)}-fold or more"
    )
    if typical > 1.5 * best:
        needed = _ratio(min(typical, _HUGE_RATIO))
        text += f" ({needed}-fold or more for half of the pairs)"
    return f"{text}."


def links_table(mined: Mined, shown: Shown) -> Table:
    def cell(ratio: OddsRatio) -> Cell:
        return Cell(_with_interval(ratio), ratio.estimate)

    overview, links = mined.findings.overview, shown.subgroup.links
    note = "Each p is corrected for the subgroup's other links."
    if shown.subgroup.rank:
        note += " The odds ratios use all rows, half of which chose the subgroup, so they overstate a slight change."
    return Table(
        f"{shown.stem}-links",
        f"Odds ratios, with 95% intervals, of the links that change in {shown.name}.",
        ["Link", "Inside", "Outside", "p"],
        [
            [" and ".join(_ends(overview, link)), cell(link.inside), cell(link.outside), p_cell(link.p, mined.alpha)]
            for link in links
        ],
        note=note,
    )


def figure(mined: Mined, shown: Shown) -> Figure:
    overview, links = mined.findings.overview, shown.subgroup.links
    labels = [" and ".join(_ends(overview, link)) for link in links]
    caption = f"Odds ratios, with 95% intervals, inside and outside {shown.name} ({shown.subgroup.words}). {_MEANING}"
    if any(len(overview.states[target]) > 2 for link in links for target in (link.a, link.b)):
        caption += " A named value is set against all other values of its target."
    return Figure(f"{shown.stem}-odds-ratios", caption, partial(draw_odds_ratios, labels=labels, links=links))


def methods(settings: EmmSettings, overviews: list[Overview]) -> str:
    grouped = any(overview.n_groups for overview in overviews)
    split = "Whole groups of rows were" if grouped else "The rows were"
    robust = ", with cluster-robust variances" if grouped else ""
    text = (
        "A subgroup's quality was the evidence that odds ratios between targets differ between it and the other rows, "
        "in logistic regressions of each target on other targets and on covariates for the descriptors' effects on "
        f"frequencies, chosen by forward selection. {split} split at random in halves (seed {settings.seed}). Each "
        f"half in turn chose up to {count(math.ceil(settings.leading / 2), 'subgroup')} and the direction of their "
        f"changes, and the other half tested them by a one-sided score test{robust}. The p-values have a weighted "
        "Bonferroni correction for all subgroups so tested."
    )
    if any(overview.listed for overview in overviews):
        text += (
            " Subgroups that were specified in advance were tested on all rows, with Simes' correction for the links "
            "and Holm's for the subgroups."
        )
    return text


def _ends(overview: Overview, link: LinkChange) -> tuple[str, str]:
    return state_name(overview, link.a, link.state_a), state_name(overview, link.b, link.state_b)


def _kind_of_change(link: LinkChange) -> str:
    """Put a link's change into words. It counts as present inside, or outside, if that interval excludes 1."""
    inside, outside = ((ratio.low > 1) - (ratio.high < 1) for ratio in (link.inside, link.outside))
    stronger = abs(math.log(link.inside.estimate)) > abs(math.log(link.outside.estimate))
    if inside and outside:
        return "is reversed" if inside != outside else "is stronger" if stronger else "is weaker"
    if inside and stronger:
        return "appears only"
    return "is weaker or absent" if outside and not stronger else "differs"


def _with_interval(ratio: OddsRatio, label: str = "") -> str:
    return f"{_ratio(ratio.estimate)} ({label}{_ratio(ratio.low)} to {_ratio(ratio.high)})"


def _ratio(value: float) -> str:
    """Round to two significant digits.

    >>> [_ratio(value) for value in (0.01234, 0.999, 16.4, 1234.0, 1e-9, 1e9)]
    ['0.012', '1.0', '16', '1,200', 'under 0.0001', 'over 10,000']
    """
    if not 1e-4 <= value <= 1e4:
        return "over 10,000" if value > 1 else "under 0.0001"
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.{max(0, 1 - math.floor(math.log10(rounded)))}f}"
