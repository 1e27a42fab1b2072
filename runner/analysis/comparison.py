"""A study's analysis. Each part is computed when it is first asked for."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from runner import metrics
from runner.analysis.curves import Curves, learning_curves
from runner.analysis.grids import find_axes, find_learner, first_variants
from runner.analysis.measure import Measure
from runner.analysis.results import results_frame
from runner.analysis.scores import Cells, complete_block, denoise
from runner.analysis.significance import significance_frame
from runner.analysis.standings import Standings, standings
from runner.errors import InputError
from runner.metrics import Metric
from runner.study import Study

TIME = "learning_seconds"


def chosen_metrics(study: Study) -> list[str]:
    """Name the metrics that a study is compared by, the headline first."""
    if study.score:
        return ["score"]
    if "metrics" not in study.options.model_fields_set:
        return [metrics.default(study.task).name]
    return list(dict.fromkeys(study.options.metrics))


class Analysis:
    """Scores, ranks and tests of a study's learners. Learners and datasets go by their full names."""

    def __init__(self, study: Study) -> None:
        self.study, options, learners = study, study.options, study.learners
        if len({dataset.task for dataset in study.datasets}) > 1:
            numeric, nominal = ({d.task: d.name for d in study.datasets}[t] for t in ("regression", "classification"))
            raise InputError(
                f'datasets mixes a numeric class, in "{numeric}", with a nominal one, in "{nominal}". No metric '
                "applies to both, so study them in two experiments"
            )
        self.subject = options.against_rest and find_learner(options.against_rest, learners, "against_rest")
        """The learner that the experiment compares with the rest, if it names one."""
        self.axes = find_axes(options.effect_of, learners) if options.effect_of else set()
        """The axes of the setting whose effect the experiment asks for, if any."""
        named = options.baseline and find_learner(options.baseline, learners, "baseline")
        self.baseline = named or self.subject or (learners[0].name if learners else "")
        self._measures: dict[str, Measure] = {}

    @cached_property
    def results(self) -> pd.DataFrame:
        """results.csv: a row for each of ``study.all_fits``."""
        return results_frame(self.study)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """tests.csv."""
        return significance_frame([*self.metrics, *self.efforts.values()], self.standings)

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.study, self.results)

    def measure(self, name: str) -> Measure:
        """Analyse the study by any metric of its task."""
        if name not in self._measures:
            self._measures[name] = Measure(self.cells, self._metric(name), self.baseline, self.subject)
        return self._measures[name]

    def scores(self, column: str) -> pd.DataFrame:
        """Any column of ``results`` as datasets × learners, NaN at a gap."""
        return self.cells.scores(column).values

    @cached_property
    def metrics(self) -> list[Measure]:
        """The chosen metrics; none for a study without learners."""
        return [self.measure(name) for name in chosen_metrics(self.study)] if self.study.learners else []

    @property
    def headline(self) -> Measure:
        return self.metrics[0]

    @cached_property
    def efforts(self) -> dict[str, Measure]:
        """Learning time and the other metrics of effort, as far as some learner reports them."""
        names = [metric.name for metric in metrics.efforts() if self.results[metric.name].notna().any()]
        return {name: self.measure(name) for name in names}

    @cached_property
    def standings(self) -> Standings | None:
        """The main comparison of the learners.

        Any variant of a grid may be the best learner, so all take part. Where the experiment asks something else, a
        grid's near-copies would only distort the ranks, and its first variant stands for it.
        """
        if not self.metrics:
            return None
        if self.axes or self.study.options.claims or first_variants(self.study.learners) == self.cells.learners:
            return standings(self.headline, self.headline.rankings[None])
        return standings(self.headline, self.headline.overall)

    @cached_property
    def rope(self) -> float:
        """Half-width of the region of practical equivalence: as given, or else 1% of the headline metric's scale."""
        headline = self.headline
        if self.study.options.rope is not None:
            return self.study.options.rope
        if headline.relative or headline.metric.unit == "%":
            return 1.0
        if headline.metric.digits is None:
            return float(f"{np.nanmax(headline.scores.values.abs().to_numpy(), initial=0) / 100:.1g}")
        return 0.01

    @cached_property
    def curves(self) -> Curves | None:
        return learning_curves(self.cells, self.headline.name) if self.study.curve_fits else None

    @cached_property
    def pareto(self) -> pd.DataFrame | None:
        """By learner, fastest first: mean ``score`` and learning ``seconds``, and whether it is ``on_front``.

        The score of a metric that has no mean over datasets is the mean rank. None without times to compare.
        """
        if TIME not in self.efforts:
            return None
        headline, times = self.headline, self.efforts[TIME].comparable
        block = complete_block(headline.scores.values[times.columns].where(times.notna()))
        if block.empty:
            return None
        scores = block.rank(axis=1) if headline.relative else block
        points = pd.DataFrame({"score": scores.mean(), "seconds": times.loc[block.index, block.columns].mean()})
        loss = denoise(points["score"].to_numpy()) * (-1 if headline.higher_is_better else 1)
        seconds = denoise(points["seconds"].to_numpy())
        order = np.lexsort((loss, seconds))
        loss, seconds = loss[order], seconds[order]
        best = np.minimum.accumulate(loss)
        first_to_reach = np.searchsorted(-best, -best)
        return points.iloc[order].assign(on_front=(loss == best) & (seconds == seconds[first_to_reach]))

    def _metric(self, name: str) -> Metric:
        """Look a metric up. One that is about the positive class gets that class into its label."""
        study = self.study
        if study.score and name == "score":
            return Metric(name, name, higher_is_better=study.score == "higher", digits=None, maximum=None)
        metric = metrics.find(name, study.task)
        if not metric.one_class:
            return metric
        positives = {dataset.positive for dataset in study.datasets if dataset.positive is not None}
        if not positives:
            raise InputError(
                f'the metric "{name}" is for one class, but no dataset names that class; give the dataset '
                'positive = "CLASS", or choose a metric over all classes, such as "f1_weighted"'
            )
        positive = positives.pop() if len(positives) == 1 else "positive class"
        named = any(positive in dataset.classes for dataset in study.datasets)  # Weka's results only describe the class
        which = f'class "{positive}"' if named else f"the {positive}"
        return replace(metric, label=f"{metric.label} of {which}")
