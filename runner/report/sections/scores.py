"""Tables of scores: by dataset and learner with Weka's marks, and learner by learner on one dataset."""

from typing import Any

from runner.analysis.corrected_t import TTests
from runner.analysis.families import by_entry
from runner.analysis.measure import Measure
from runner.report.context import ReportContext, capital, tally
from runner.report.document import Cell, Table, Value
from runner.report.formats import number_cells
from runner.report.names import shorten, variant_label
from runner.words import count


def learner_columns(words: ReportContext, learners: list[str]) -> tuple[list[str], list[str]]:
    """Column headings and groups: a grid's variants stand under their entry's name."""
    entries = by_entry([words.learners[name] for name in learners])
    columns, groups = [], []
    for name in learners:
        learner = words.learners[name]
        variants = [shorten(variant_label(each)) for each in entries[learner.entry]]
        grouped = len(set(variants)) == len(variants) > 1 and learner.name.startswith(f"{learner.entry} (")
        columns.append(shorten(variant_label(learner)) if grouped else words.labels[name])
        groups.append(shorten(learner.entry) if grouped else "")
    return columns, groups


def scores_table(words: ReportContext, measure: Measure) -> Table:
    """A row per dataset and a column per learner, over means, mean ranks and the count of marks."""
    scale, overall, tests = words.scale(measure), measure.overall, measure.t_tests
    values = measure.scores.values
    if measure.name == "complexity":
        values = values.dropna(axis=1, how="all")
    learners = values.columns.tolist()
    marks = (tests.marks.where(values.notna(), "").to_numpy().tolist()) if tests else [[]] * len(values)
    gaps = {
        (gap.dataset, gap.learner): "failed" if gap.failed else "timeout"
        for gap in words.analysis.gaps
        if gap.failed or gap.timed_out
    }
    rows: list[list[Value]] = []
    for dataset, scores, signs in zip(values.index, values.to_numpy(), marks, strict=True):
        cells = zip(learners, scale.as_given.cells(scores, signs), strict=True)
        rows.append(
            [dataset, *(Cell(gaps[dataset, name]) if (dataset, name) in gaps else cell for name, cell in cells)]
        )
    footer: list[list[Value]] = []
    over = f" of {len(overall.ranks)}" if overall.left_out_datasets else ""
    if len(overall.ranks):
        footer.append([f"Mean{over}", *scale.cells(overall.means.reindex(learners).to_numpy())])
    if len(overall.mean_ranks) > 1:
        footer.append(["Mean rank", *number_cells(overall.mean_ranks.reindex(learners), best="low")])
    key = [f"{scale.heading} per dataset{words.protocol(cost=measure.name in words.analysis.costs)}."]
    key += [words.definition(measure), f"Bold is the {scale.best} of a row." * (len(learners) > 1)]
    if tests:
        counts = tests.against_baseline[["wins", "ties", "losses"]].T.to_dict("list")
        footer.append(
            ["Win/tie/loss", *(tally(*counts[name]) if sum(counts.get(name, [])) else "" for name in learners)]
        )
        key += [
            words.marks_key(measure),
            "? marks one that could not be tested." * any("?" in signs for signs in marks),
        ]
        key.append("Win/tie/loss counts the datasets on which a learner is significantly better, neither, and worse.")
    columns, groups = learner_columns(words, learners)
    note = " ".join(filter(None, [*measure.notes, words.time_warning(measure)]))
    return Table(measure.name, " ".join(filter(None, key)), ["Dataset", *columns], rows, footer, ["", *groups], note)


def ranking_table(words: ReportContext, measure: Measure, tests: TTests) -> Table | None:
    """Weka's ranking: significant wins less significant losses."""
    if tests.ranking is None or len(tests.ranking) < 3:
        return None
    rows: list[list[Value]] = [
        [words.labels[name], difference, wins, losses]
        for name, difference, wins, losses in tests.ranking[["difference", "wins", "losses"]].itertuples()
    ]
    caption = (
        f"Ranking by {measure.label}: how often each learner is significantly better (wins) and worse (losses) than "
        f"another on one dataset, over all pairs and {count(tests.pairs['dataset'].nunique(), 'dataset')} (corrected "
        f"resampled t-test, α = {words.alpha:g}, not adjusted for the number of tests)."
    )
    return Table(f"ranking {measure.name}", caption, ["Learner", "Wins less losses", "Wins", "Losses"], rows)


def baseline_tests(words: ReportContext, measure: Measure) -> dict[str, dict[str, Any]]:
    """The corrected t-tests against the baseline, by dataset and learner."""
    found: dict[str, dict[str, Any]] = {name: {} for name in words.datasets}
    if measure.t_tests:
        pairs = measure.t_tests.pairs
        for test in pairs[pairs["b"] == words.analysis.baseline].itertuples():
            found[test.dataset][test.a] = test
    return found


def dataset_table(words: ReportContext, measure: Measure, dataset: str, tests: dict[str, Any]) -> Table:
    """A row per learner: its score on one dataset, the spread over the folds, and the test against the baseline."""
    scale, learners = words.scale(measure), list(words.learners)
    marks = measure.t_tests.marks.loc[dataset].to_dict() if measure.t_tests else {}
    scores = scale.cells(
        measure.scores.values.loc[dataset].to_numpy(), [marks[n] if n in tests else "" for n in learners]
    )
    columns: dict[str, list[Any]] = {"Learner": [words.labels[name] for name in learners], "score": scores}
    key = [f"{scale.heading} on {shorten(dataset, 80)}{words.protocol(dataset)}."]
    key.append(f"Bold is the {scale.best}." * (len(learners) > 1))
    if (deviations := measure.scores.deviations.loc[dataset]).notna().any():
        columns["SD"] = [scale.cell(value) for value in deviations]
        key.append("SD is the standard deviation over the folds.")
    if tests:
        found = [tests.get(name) for name in learners]
        columns["Difference"] = [test and scale.cell(test.difference, signed=True) for test in found]
        columns[f"{words.level} interval"] = [test and scale.interval(test.low, test.high) for test in found]
        columns["p"] = [test and words.p_cell(test.p) for test in found]
        key += [f"The difference{scale.difference_unit} from {words.baseline} is the mean over paired folds."]
        key.append(words.marks_key(measure))
        if any(test.difference and test.low == test.high for test in tests.values()):
            key.append("An interval of no width means that all folds differ equally; its p then says little.")
    headings = [capital(scale.heading) if name == "score" else name for name in columns]
    rows = list(zip(*columns.values(), strict=True))
    return Table(f"{measure.name} on {dataset}", " ".join(filter(None, key)), headings, rows)
