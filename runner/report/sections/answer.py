"""The opening sentences: who won, by how much, whether that is significant, and what the data cannot show."""

import math
from collections.abc import Iterator

import pandas as pd

from runner.analysis.families import ALL_PAIRS, BASELINE, CREDIBLE, Family, Pair, by_entry
from runner.analysis.measure import Measure
from runner.analysis.scores import denoise
from runner.report.context import ReportContext, best_first, capital
from runner.report.document import Paragraph
from runner.report.names import setting_text, shorten
from runner.report.sections.curves import curve_sentences
from runner.report.sections.inventory import CAVEATS
from runner.report.sections.ranks import friedman_verdict
from runner.words import count, listing

MOST_AXES = 3
MOST_VALUES = 3


def answer(words: ReportContext) -> list[Paragraph]:
    headline = words.analysis.headline
    order = best_first(headline.overall.means, headline)
    if not order:
        failed = bool(words.analysis.gaps) and not words.analysis.cells.complete
        cause = "every learner has failed or missing fits on every dataset" if failed else "it is undefined everywhere"
        return [Paragraph(f"There is no {headline.label} to compare: {cause}.", lead="No result.")]
    parts = {"Result.": _result(words, order)}
    if len(order) > 1 and len(headline.overall.ranks) == 1:
        parts["Significance."] = _on_one_dataset(words, order)
    elif len(order) > 1:
        parts["Significance."] = _over_datasets(words, order)
        parts["Baseline."] = _against_baseline(words)
        parts["Settings."] = _settings(words)
    parts["Learning curves."] = curve_sentences(words)
    parts["Limits."] = _limits(words, order)
    return [Paragraph(text, lead=lead) for lead, sentences in parts.items() if (text := " ".join(sentences))]


def _result(words: ReportContext, order: list[str]) -> Iterator[str]:
    headline, labels = words.analysis.headline, words.labels
    scale, overall, best = words.scale(headline), headline.overall, order[0]
    means, datasets = overall.means, overall.ranks.index.tolist()
    what = headline.label if len(datasets) == 1 else f"mean {headline.label}"
    where = f"on {shorten(datasets[0], 40)}" if len(datasets) == 1 else f"over {len(datasets)} datasets"
    if overall.left_out_datasets and len(datasets) > 1:
        where = f"over {len(datasets)} of the {len(words.datasets)} datasets"
    tied = [name for name in order if denoise(means[name] - means[best]) == 0]
    if len(order) == 1:
        yield f"The {what} of {labels[best]} {where} is {scale.amount(means[best])}."
        if len(datasets) > 1:
            scores = headline.scores.values[best].dropna()
            low, high = (f"{scale.amount(scores[at])} ({shorten(at, 40)})" for at in (scores.idxmin(), scores.idxmax()))
            yield f"Per dataset it runs from {low} to {high}."
    elif len(tied) == len(order):
        who = words.names(order) if len(order) == 2 else f"All {len(order)} learners with a score"
        yield f"{who} have the same {what} {where}, {scale.amount(means[best])}."
    elif len(tied) > 1:
        yield f"{words.names(tied)} share the {scale.best} {what} {where}, {scale.amount(means[best])}."
    else:
        yield (
            f"{labels[best]} has the {scale.best} {what} {where}, {scale.amount(means[best])}, which is "
            f"{scale.gap(means[best] - means[order[1]])} ahead of {labels[order[1]]} ({scale.amount(means[order[1]])})."
        )
    ranks = overall.mean_ranks
    if len(order) > 1 and denoise(ranks[tied].min() - ranks.iloc[0]) > 0:
        yield (
            f"By mean rank, {labels[ranks.index[0]]} does better ({ranks.iloc[0]:.2f} against {ranks[best]:.2f} for "
            f"{labels[best]})."
        )
    if overall.left_out_learners:
        yield words.left_out(overall.left_out_learners, [], "this leaves")
    times = words.analysis.costs.get("learning_seconds")
    points = words.analysis.pareto
    if times and points is not None and best in points.index and len(points) > 1 and not words.unlike_times:
        seconds, amount = points["seconds"], words.scale(times).amount
        if order[1] in seconds.index:
            yield (
                f"Learning takes {amount(seconds[best])} per fit for {labels[best]}, and "
                f"{amount(seconds[order[1]])} for {labels[order[1]]}."
            )
    if words.learners[best].kind in CAVEATS:
        yield CAVEATS[words.learners[best].kind]


def _on_one_dataset(words: ReportContext, order: list[str]) -> Iterator[str]:
    headline, baseline = words.analysis.headline, words.analysis.baseline
    scale, dataset = words.scale(headline), headline.overall.ranks.index[0]
    tests = headline.t_tests.pairs if headline.t_tests else None
    if tests is None or (tests := tests[tests["dataset"] == dataset]).empty:
        yield (
            "Nothing was tested: that takes several datasets, or several folds that the learners share, so any "
            "difference here may be chance."
        )
        return
    top = tests[tests["a"].isin(order[:2]) & tests["b"].isin(order[:2])]
    if top.empty:
        yield f"{words.names(order[:2])} were not tested against each other."
    else:
        test = top.iloc[0]
        low, high = (test["low"], test["high"]) if test["a"] == order[0] else (-test["high"], -test["low"])
        yield (
            f"The difference between {words.names(order[:2])} is {'' if test['outcome'] else 'not '}significant "
            f"({words.p(test['p'])} over {test['n']} folds; {words.level} interval {scale.figure(low, signed=True)} "
            f"to {scale.figure(high, signed=True)}{' points' if scale.unit == '%' else ''})."
        )
    against = tests[tests["b"] == baseline].set_index("a")["outcome"]
    if len(order) > 2 and len(against):
        better, worse = ([name for name in order if against.get(name) == outcome] for outcome in (1, -1))
        yield _tally_sentence(words, better, worse, len(against))
    yield (
        "The test is the corrected resampled t-test, which allows for the overlap of the folds' training rows"
        + ("; its p-values are not adjusted for the number of pairs." if len(tests) > 1 else ".")
    )
    if dataset in words.analysis.pooled:
        yield "It compares the folds' own scores, not the pooled ones."


def _tally_sentence(words: ReportContext, better: list[str], worse: list[str], n_tested: int) -> str:
    tested = f"Of {count(n_tested, 'learner')} tested against the baseline, {words.baseline},"
    if not better and not worse:
        return f"{tested} none differs significantly from it."

    def side(names: list[str], word: str) -> str:
        if not names:
            return f"none is {word}"
        return f"{len(names)} {'is' if len(names) == 1 else 'are'} {word} ({words.names(names, 3)})"

    return f"{tested} {side(better, 'significantly better')} and {side(worse, 'significantly worse')}."


def _find(measure: Measure, learners: list[str]) -> tuple[Family, Pair] | None:
    """The test of two learners: a planned one if there is one, and else that among all pairs."""
    found = ((family, pair) for family in measure.families for pair in family.pairs if pair.n)
    return next(((family, pair) for family, pair in found if {pair.a, pair.b} == set(learners)), None)


def _within_reach(family: Family, alpha: float) -> bool:
    """Whether any test could survive Holm's correction, were all its differences of one sign."""
    smallest = [pair.wilcoxon.smallest_p for pair in family.pairs if pair.n]
    return bool(smallest) and min(smallest) * len(smallest) <= alpha


def _over_datasets(words: ReportContext, order: list[str]) -> Iterator[str]:
    headline, labels = words.analysis.headline, words.labels
    top = order[:2]
    if _find(headline, top) is None:
        top = best_first(headline.rankings[0].means, headline)[:2]
        fall_back = len(top) == 2 and _find(headline, top) is not None
        yield f"{words.names(order[:2])} were not tested against each other" + (
            "; with each grid represented by its first variant, the leaders are " + words.names(top) + "."
            if fall_back
            else "."
        )
    if found := _find(headline, top):
        family, pair = found
        wins, losses = (pair.wins, pair.losses) if pair.a == top[0] else (pair.losses, pair.wins)
        n_tests = sum(bool(each.n) for each in family.pairs)
        among = f"all {n_tests} pairs" if family.name == ALL_PAIRS else f"{n_tests} comparisons"
        p = words.p(pair.p_adjusted) + (f" after Holm's correction for {among}" if n_tests > 1 else "")
        p += f"; {words.p(pair.p)} before" * (words.p(pair.p) != words.p(pair.p_adjusted))
        verdict = {None: "not significant", top[0]: "significant"}.get(pair.winner)
        if pair.ties == pair.n:
            yield f"{words.names(top)} have the same score on each of {count(pair.n, 'dataset')}."
        else:
            yield (
                f"{labels[top[0]]} beats {labels[top[1]]} on {wins} of {count(pair.n, 'dataset')} and loses on "
                f"{losses or 'none'}, which is {verdict or f'significant in favour of {labels[top[1]]}'} ({p})."
            )
            if pair.wilcoxon.smallest_p > words.alpha or not _within_reach(family, words.alpha):
                among_them = 1 if _within_reach(family, words.alpha) else n_tests
                needed = math.ceil(1 - math.log2(words.alpha / among_them))
                yield f"It could not have been: that takes a difference on at least {needed} datasets."
    if headline.rankings[0].friedman:
        yield friedman_verdict(words, headline.rankings[0])
    all_pairs = headline.family(ALL_PAIRS)
    duels = [pair for pair in all_pairs.pairs if top and top[0] in (pair.a, pair.b)] if all_pairs else []
    if len(duels) > 1 and (beaten := sum(pair.winner == top[0] for pair in duels)):
        yield (
            f"With all pairs tested and corrected together, {labels[top[0]]} is significantly better than "
            f"{beaten} of its {len(duels)} rivals."
        )
    if any(pair.n for family in headline.families for pair in family.pairs):
        yield (
            "The test of a pair is Wilcoxon's signed-rank test, as scores on different datasets need not be normally "
            "distributed."
        )


def _against_baseline(words: ReportContext) -> Iterator[str]:
    headline = words.analysis.headline
    family = headline.family(BASELINE)
    if family is None:
        yield f"The baseline, {words.baseline}, has no score, so nothing is tested against it."
        return
    order = best_first(pd.Series({pair.a: pair.mean.value for pair in family.pairs}), headline)
    pairs = {pair.a: pair for pair in family.pairs}
    if len(words.learners) > 2 and _within_reach(family, words.alpha):
        better = [name for name in order if pairs[name].winner == name]
        worse = [name for name in reversed(order) if pairs[name].winner == pairs[name].b]
        yield _tally_sentence(words, better, worse, len(order))
    elif tests := headline.t_tests:
        counts = tests.against_baseline[["wins", "ties", "losses"]]
        if order and sum(row := counts.loc[order[0]].tolist()):
            yield (
                f"Dataset by dataset, {words.labels[order[0]]} is significantly better than the baseline, "
                f"{words.baseline}, on {row[0] or 'none'} of {sum(row)} and significantly worse on {row[2] or 'none'} "
                "(corrected resampled t-test on the folds)."
            )
    alike = [pair.a for pair in family.pairs if pair.equivalent]
    if alike:
        yield (
            f"{words.names(alike, 2) if len(alike) < 3 else count(len(alike), 'learner')} "
            f"{'is' if len(alike) == 1 else 'are'} practically equivalent to {words.baseline}: within {words.rope} "
            f"with a probability of at least {CREDIBLE:.0%} (Bayesian signed-rank test)."
        )


def _settings(words: ReportContext) -> Iterator[str]:
    """What each axis of the largest grids changes."""
    analysis = words.analysis
    axes = [family for family in analysis.headline.families if family.axis]
    axes = [family for family in axes if _within_reach(family, words.alpha)]
    for family in sorted(axes, key=lambda family: -len(family.pairs))[:MOST_AXES]:
        measures = [each for each in (analysis.headline, *analysis.costs.values()) if not words.time_warning(each)]
        changes = [_change(words, measure, same) for measure in measures if (same := measure.family(family.name))]
        how_many = f" ({len(family.pairs)} comparisons)" * (len(family.pairs) > 1)
        yield f"{capital(words.axis_phrase(family))}{how_many}: {'; '.join(changes)}."


def _change(words: ReportContext, measure: Measure, family: Family) -> str:
    def value(pair: Pair) -> str:
        return shorten(setting_text(words.learners[pair.a].grid.get(family.axis or "")))

    def in_(pairs: list[Pair]) -> str:
        """The values are named where they alone pick these pairs."""
        if len(pairs) == len(family.pairs):
            return " in all" * (len(pairs) > 1)
        values = list(dict.fromkeys(map(value, pairs)))
        named = len(values) <= MOST_VALUES and sum(value(pair) in values for pair in family.pairs) == len(pairs)
        return f" with {listing(values)}" if named else f" in {len(pairs)}"

    better = [pair for pair in family.pairs if pair.winner == pair.a]
    worse = [pair for pair in family.pairs if pair.winner == pair.b]
    higher, lower = (better, worse) if measure.higher_is_better else (worse, better)
    sides = [word + in_(pairs) for word, pairs in (("higher", higher), ("lower", lower)) if pairs]
    text = f"is significantly {', and '.join(sides)}" if sides else "shows no significant change"
    contrary = [pair for pair in higher if pair.mean.value < 0] + [pair for pair in lower if pair.mean.value > 0]
    if contrary:  # the test goes by ranks, and a table of means would seem to contradict it
        text += f", though a few datasets turn the mean the other way{in_(contrary)}"
    alike = [pair for pair in family.pairs if pair.equivalent]
    return f"{measure.label} {text}" + (f", and stays within {words.rope}{in_(alike)} (Bayesian test)" if alike else "")


def _limits(words: ReportContext, order: list[str]) -> Iterator[str]:
    headline = words.analysis.headline
    datasets = headline.overall.ranks.index.tolist()
    if len(words.learners) == 1:
        yield "With one learner there is nothing to compare or test."
    if len(datasets) == 1:
        yield f"One dataset cannot show how {'it does' if len(order) == 1 else 'the learners do'} on others."
    elif len(order) > 1:
        yield "The findings hold for data like these datasets, and for the settings that were tried."
    undecided = any(pair.n and not pair.winner for family in headline.families for pair in family.pairs)
    if len(datasets) == 1 and headline.t_tests:
        undecided |= not headline.t_tests.pairs["outcome"].all()
    if len(order) > 1 and undecided:
        yield "A difference that is not significant is not thereby shown to be absent."
    if headline.overall.left_out_datasets:
        yield words.left_out([], headline.overall.left_out_datasets, "means and ranks leave")
    grids = [entry for entry, variants in by_entry(words.study.learners).items() if len(variants) > 1]
    if (entry := words.learners[order[0]].entry) in grids:
        yield (
            f"{words.labels[order[0]]} is the best row of the {shorten(entry)} grid, picked after seeing the test "
            "scores, which flatters it; select = true chooses inside the training rows instead."
        )
    elif grids:
        yield "Picking a grid's best row after seeing these scores flatters it."
