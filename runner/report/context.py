"""What every section is built from: the study, its analysis, and the names and phrases that they all share."""

from collections.abc import Iterable
from functools import cached_property

from runner.analysis.comparison import Analysis
from runner.analysis.measure import Measure
from runner.report.document import Cell
from runner.report.formats import p_cell, p_phrase
from runner.report.names import entry_label, file_labels, learner_labels
from runner.report.scale import Scale
from runner.study import Study
from runner.words import capital, count, listing, sentences

TEST_NAMES = {
    "wilcoxon": "Wilcoxon's signed-rank test",
    "nemenyi": "Nemenyi's test",
    "corrected_t": "the corrected resampled t-test",
    "mcnemar": "McNemar's test",
}


class ReportContext:
    def __init__(self, study: Study) -> None:
        self.study, self.analysis = study, Analysis(study)
        self.learners = {learner.name: learner for learner in study.learners}
        self.datasets = {dataset.name: dataset for dataset in study.datasets}
        self.labels = learner_labels(study.learners)
        """What the report calls each learner."""
        self.file_labels = file_labels(study.learners)
        """What the names of files call each learner."""
        self.baseline = self.labels.get(self.analysis.baseline, "")
        self.alpha = study.options.alpha
        self.level = f"{100 * (1 - self.alpha):g}%"
        self.compares = bool(study.learners and study.datasets)
        """False for a study that only mines subgroups."""
        self._scales: dict[str, Scale] = {}

    def scale(self, measure: Measure, dataset: str | None = None) -> Scale:
        """How to print a metric: over the datasets, or on one of them."""
        if measure.name not in self._scales:
            self._scales[measure.name] = Scale.of(measure)
        scale = self._scales[measure.name]
        return scale if dataset is None else scale.on_dataset(measure.scores.values.loc[dataset].to_numpy())

    def names(self, learners: Iterable[str], most: int = 4) -> str:
        """List learners in a sentence. A name with a comma of its own, outside brackets, stands in quotes."""
        labels = [self.labels[name] for name in learners]
        return listing((f"“{each}”" if labels[1:] and "," in each.partition("(")[0] else each for each in labels), most)

    def entry_label(self, entry: str) -> str:
        """What the report calls a grid as a whole."""
        labels = {entry_label(each) for each in self.study.learners if each.entry == entry}
        return labels.pop() if len(labels) == 1 else entry

    def where(self, datasets: list[str]) -> str:
        """For example "on iris", or "over 5 of the 7 datasets"."""
        if len(datasets) == 1:
            return f"on {datasets[0]}"
        if len(datasets) < len(self.datasets):
            return f"over {len(datasets)} of the {len(self.datasets)} datasets"
        return f"over {count(len(datasets), 'dataset')}"

    def p(self, value: float) -> str:
        return p_phrase(value, self.alpha)

    def p_cell(self, value: float) -> Cell:
        return p_cell(value, self.alpha)

    def test_name(self, test: str, n_tests: int = 1) -> str:
        """Name a test, with the correction that its p-values have."""
        if n_tests < 2 or test == "nemenyi":
            return TEST_NAMES[test]
        return f"{TEST_NAMES[test]}, with Holm's correction for {n_tests:,} tests"

    @property
    def rope(self) -> str:
        unit = self.scale(self.analysis.headline).differences.unit
        words = {"": "", "%": "%", "points": " point" if self.analysis.rope == 1 else " points"}
        return f"±{self.analysis.rope:g}{words[unit]}"

    @cached_property
    def validation(self) -> str:
        """Empty where no source tells it."""
        kinds = list(dict.fromkeys(dataset.validation for dataset in self.study.datasets))
        return "validation differs by dataset" if len(kinds) > 1 else "".join(kinds)

    def pooling(self, measure: Measure, datasets: list[str]) -> str:
        """Say how the scores on these datasets come from their folds; nothing if they have none."""
        pooled = [name for name in measure.scores.pooled if name in datasets]
        if measure.is_effort:
            return "mean per fit"
        if not any(len(rows) > 1 and cell[0] in datasets for cell, rows in measure.cells.positions.items()):
            return ""
        if len(pooled) == len(datasets):
            return "all folds' test rows pooled"
        return f"mean over folds, but test rows pooled on {listing(pooled, 4)}" if pooled else "mean over folds"

    def protocol(self, measure: Measure, datasets: list[str] | None = None) -> str:
        """Say in brackets, after a space, where a caption's numbers come from; or nothing."""
        names = list(self.datasets) if datasets is None else datasets
        validation = self.datasets[names[0]].validation if len(names) == 1 else self.validation
        leak = "bins learned on the whole dataset" if self.study.fit_on == "dataset" else ""
        parts = [part for part in (validation, self.pooling(measure, names), leak) if part]
        return f" ({'; '.join(parts)})" if parts else ""

    @cached_property
    def _with_decision_scores(self) -> list[str]:
        one_each = {fit.learner: fit.predictions for fit in self.study.fits if fit.predictions is not None}
        return [name for name, predictions in one_each.items() if predictions.scores is not None]

    def definition(self, measure: Measure) -> str:
        """Explain a metric whose name does not say enough."""
        positives = {name: info.positive for name, info in self.datasets.items() if info.positive is not None}
        if measure.metric.one_class and len(set(positives.values())) > 1:
            named = [f'"{positive}" in {name}' for name, positive in positives.items()]
            return f"The positive class is {listing(named)}."
        if measure.name == "cost" and (costs := self.study.options.costs):
            by_cost: dict[float, list[str]] = {}
            for one in costs:
                where = f" in {one.dataset}" if one.dataset else ""
                by_cost.setdefault(one.cost, []).append(f'"{one.actual}" as "{one.predicted}"{where}')
            each = [f"Predicting {listing(cases, 6, 'or')} costs {cost:g}." for cost, cases in by_cost.items()]
            return sentences(
                "Cost is the mean per test row.",
                *each[:6],
                "The experiment file lists the other costs." if each[6:] else "Any other error costs 1.",
            )
        if measure.name == "auc" and self._with_decision_scores:
            return (
                f"For {self.names(self._with_decision_scores)}, the ROC area comes from decision scores, which Weka "
                "does not use."
            )
        if measure.name == "score":
            return f"{'Higher' if measure.higher_is_better else 'Lower'} is better."
        if measure.metric.unit == "s" and any(learner.imported for learner in self.study.learners):
            return "Learning time is the time of training, as each source reports it."
        return f"{capital(measure.label)} is {measure.metric.description}." if measure.is_effort else ""

    def doubts(self, measure: Measure) -> str:
        """Say why a table's times must be compared with care. Nothing for other metrics."""
        if measure.metric.unit != "s":
            return ""
        found = [self._mixed_machines]
        if in_jar := [name for name, each in self.learners.items() if each.kind == "weka" and not each.imported]:
            found.append(
                f"For {self.names(in_jar)}, run in Weka itself, the time includes starting Java and predicting."
            )
        if measure.too_fast:
            found.append(
                f"On {listing(measure.too_fast, 4)}, some fits were too fast for the clock and count as 0, so the "
                "times there are neither ranked nor tested."
            )
        return " ".join(filter(None, found))

    @cached_property
    def _mixed_machines(self) -> str:
        timed = [fit for fit in self.study.fits if fit.fit_seconds is not None]
        processors = {fit.machine["cpu"] for fit in timed if fit.machine.get("cpu")}
        sources = {self.learners[fit.learner].source for fit in timed if not fit.machine.get("cpu")}
        if len(processors) + len(sources) < 2:
            return ""
        if sources:
            return "The times come from different sources, perhaps from different machines, so compare them with care."
        return f"The times were measured on different machines ({listing(sorted(processors), 3)})."
