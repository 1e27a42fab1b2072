"""A methods paragraph to paste into a paper, and the works that it cites."""

import re
from collections import Counter
from collections.abc import Iterator

from runner import __version__
from runner.analysis.comparison import TIME
from runner.analysis.pairs import Pair
from runner.report.context import ReportContext
from runner.report.document import Block, Bullets, Details, Paragraph, Section
from runner.report.names import entry_label, setting_text
from runner.report.registry import SectionSpec
from runner.study import LearnerInfo
from runner.words import count, listing, sentences, with_choices

_MOST_NAMED = 60
_LONG = 400
"""A list of learners with more characters is a paragraph of its own."""
_REFERENCES = {
    ("Benavoli", 2017): "Benavoli, A., Corani, G., Demšar, J. and Zaffalon, M. (2017). Time for a change: a tutorial "
    "for comparing multiple classifiers through Bayesian analysis. Journal of Machine Learning Research 18(77), 1–36.",
    ("Demšar", 2006): "Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of "
    "Machine Learning Research 7, 1–30.",
    ("Duivesteijn", 2010): "Duivesteijn, W., Knobbe, A., Feelders, A. and van Leeuwen, M. (2010). Subgroup discovery "
    "meets Bayesian networks: an exceptional model mining approach. IEEE International Conference on Data Mining.",
    ("Fayyad", 1993): "Fayyad, U. M. and Irani, K. B. (1993). Multi-interval discretization of continuous-valued "
    "attributes for classification learning. International Joint Conference on Artificial Intelligence.",
    ("Gámez", 2008): "Gámez, J. A., Mateo, J. L., Nielsen, T. D. and Puerta, J. M. (2008). Robust classification using "
    "mixtures of dependency networks. European Workshop on Probabilistic Graphical Models.",
    ("Holm", 1979): "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6(2), 65–70.",
    ("McNemar", 1947): "McNemar, Q. (1947). Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika 12(2), 153–157.",
    ("Nadeau", 2003): "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52, "
    "239–281.",
}  # fmt: skip


def with_references(report: ReportContext, paragraphs: list[Block]) -> list[Section]:
    """Make the methods section: its paragraphs, and the works that they cite by first author and year."""
    text = " ".join(block.text for block in paragraphs if isinstance(block, Paragraph))
    cited = {entry for (author, year), entry in _REFERENCES.items() if re.search(rf"{author}\D{{0,50}}{year}", text)}
    cited |= {entry for learner in report.study.learners for entry in learner.references}
    entries = sorted({entry.partition(").")[0]: entry for entry in sorted(cited)}.values(), key=str.casefold)
    references = [Details(count(len(entries), "reference"), [Bullets(entries)])] if entries else []
    return [Section("Methods", [*paragraphs, *references])] if paragraphs else []


def _paragraph(report: ReportContext) -> list[Block]:
    """Say what was done in this study, and nothing else."""
    learners, *design = _design(report)
    rest = sentences(*design, *_tests(report), f"The software was arff-runner {__version__}.")
    return [Paragraph(learners), Paragraph(rest)] if len(learners) > _LONG else [Paragraph(f"{learners} {rest}")]


def _describe(report: ReportContext, variants: list[LearnerInfo]) -> str:
    """Say what an entry is and, if that does not start with it, what the report calls it."""
    first = variants[0]
    label = entry_label(first) if len(variants) > 1 else report.labels[first.name]
    text = first.description or first.scheme or label
    remarks = (
        [] if re.match(rf"{re.escape(label)}(?!\w)", text) or _letters(text) == _letters(label) else [f"called {label}"]
    )
    if len(variants) > 1:
        values = {axis: [each.grid[axis] for each in variants if axis in each.grid] for axis in first.grid}
        choices = {axis: [*dict.fromkeys(map(setting_text, found))] for axis, found in values.items()}
        text = with_choices(text, {axis: found for axis, found in choices.items() if len(found) > 1})
        remarks.append(f"in {len(variants)} variants")
    return ", ".join([text, *remarks])


def _letters(text: str) -> str:
    return text.replace(" ", "").casefold()


def _design(report: ReportContext) -> Iterator[str]:
    study, analysis = report.study, report.analysis
    alike: dict[tuple[str, ...], list[LearnerInfo]] = {}  # A grid over inner learners holds several methods.
    for learner in study.learners:
        inner = [value for value in learner.grid.values() if isinstance(value, str) and value.endswith(")")]
        alike.setdefault((learner.entry, learner.title, *inner), []).append(learner)
    entries = [_describe(report, variants) for variants in alike.values()]
    named = listing(entries, _MOST_NAMED)
    if len(entries) > 1 and any(", " in entry or " and " in entry for entry in entries):
        last = entries[-1] if len(entries) <= _MOST_NAMED else f"{len(entries) - _MOST_NAMED + 1} more"
        named = f"{'; '.join(entries[:_MOST_NAMED][:-1])}; and {last}"
    data = count(len(study.datasets), "dataset") if len(study.datasets) > 1 else f"the dataset {study.datasets[0].name}"
    yield f"We evaluated {count(len(study.learners), 'learner')} on {data}: {named}."
    validations = Counter(dataset.validation for dataset in study.datasets if dataset.validation)
    if len(validations) == 1 and validations.total() == len(study.datasets):
        yield f"Validation was by {report.validation}."
    elif validations:
        users = {kind: [each.name for each in study.datasets if each.validation == kind] for kind in validations}
        kinds = [f"{kind} (on {listing(names, 3)})" for kind, names in users.items()]
        yield f"Validation was by {listing(kinds, 4)}."
    if n_read := sum(bool(learner.source) for learner in study.learners):
        yield f"The results of {count(n_read, 'learner')} were read from existing files."
    elif len(study.learners) > 1:
        yield "All learners were trained and tested on the same splits."
    if study.fit_on == "dataset":
        yield (
            "Missing values were replaced by the mean or mode, and numeric attributes were discretised (Fayyad and "
            "Irani, 1993), on each whole dataset before it was split, so the test rows' classes influenced the bins."
        )
    elif study.fit_on == "fold":
        yield f"All preprocessing{' of our own runs' if n_read else ''} was learned from the training rows alone."
    if any("selected" in fit.details for fit in study.fits):
        yield "Where a learner chose its settings, it did so by cross-validation within each training set."
    if not study.score:
        ways: dict[str, list[str]] = {}
        for measure in analysis.metrics:
            ways.setdefault(report.pooling(measure, list(report.datasets)), []).append(measure.label)
        kinds = [f"{listing(names, 20)} ({how})" if how else listing(names, 20) for how, names in ways.items()]
        yield f"We report {listing(kinds)}."
        yield from dict.fromkeys(map(report.definition, analysis.metrics))
    if times := analysis.efforts.get(TIME):
        yield sentences(report.definition(times), report.doubts(times))
    if analysis.curves:
        shares = listing([f"{share:g}%" for share in analysis.curves.scores], 20)
        yield f"Learning curves use {shares} of each training set."
    if gaps := analysis.cells.gaps:
        yield f"In {count(len(gaps), 'case')} a learner lacked results on a dataset, and was given no score there."
    yield from dict.fromkeys(learner.caveat for learner in study.learners)


def _tests(report: ReportContext) -> Iterator[str]:
    """Name the tests of the short report."""
    analysis, headline, main = report.analysis, report.analysis.headline, report.analysis.standings
    pairs: list[Pair] = [
        pair for each in headline.families.values() if each.axis in analysis.axes for pair in each.pairs
    ]
    pairs += main.tested if main else []
    pairs += [pair for found in headline.against_baseline.values() for pair in found.values()]
    tests = {pair.test for pair in pairs if pair.p >= 0}
    friedman = main.ranking.friedman if main and not analysis.subject else None
    if friedman:
        form = "Iman and Davenport's statistic" if friedman.exact_p is None else "the exact permutation p"
        yield (
            f"Following Demšar (2006), we compared the learners' ranks by Friedman's test, corrected for ties, with "
            f"{form}, followed by Nemenyi's test."
        )
    if "wilcoxon" in tests or report.study.options.claims:
        yield sentences(
            "Pairs were compared over the datasets by the two-sided Wilcoxon signed-rank test (Demšar, 2006), with "
            "zero differences dropped.",
            headline.relative and "A difference was taken in percent of the larger of the two errors.",
        )
    if "corrected_t" in tests:
        yield "Within a dataset we used the corrected resampled t-test (Nadeau and Bengio, 2003) on paired folds."
    if "mcnemar" in tests:
        yield "On a single split we used the exact form of McNemar's (1947) test."
    several = main and main.test not in (None, "nemenyi") and main.n_tests > 1
    if report.study.options.claims or several or any(pair.p_adjusted > pair.p for pair in pairs):
        yield "Where a table says so, p-values were adjusted by Holm's (1979) method."
    if tests or friedman:
        yield f"The level of significance was {report.alpha:g}."


SECTION = SectionSpec("Methods", "methods", _paragraph, applies=lambda report: report.compares)
