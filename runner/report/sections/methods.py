"""A methods paragraph to paste, and the works that it cites."""

import re
from collections import Counter
from collections.abc import Iterator

from runner import __version__
from runner.analysis.families import ALL_PAIRS, BASELINE, by_entry
from runner.analysis.signed_rank import MOST_EXACT
from runner.report.context import ReportContext
from runner.report.names import setting_text, shorten
from runner.report.sections.inventory import caveats
from runner.study import LearnerInfo
from runner.words import count, listing

KINDS = {
    "multidn": "MultiDN (Gámez et al., 2008)",
    "weighted_multidn": "a weighted form of MultiDN (Gámez et al., 2008)",
    "zero_r": "the majority class",
    "naive_bayes": "naive Bayes",
    "tan": "tree-augmented naive Bayes (Friedman et al., 1997)",
    "kdb": "the k-dependence Bayesian classifier (Sahami, 1996)",
    "multibn": "a Bayesian network per class",
    "chisqdn": "ChiSqDN",
    "c45": "C4.5 (Quinlan, 1993)",
    "knn": "nearest neighbours",
    "svm": "a support vector machine",
    "mlp": "a multilayer perceptron",
}
TELLING = {"kdb": ["k"], "knn": ["k"], "multibn": ["search"], "svm": ["kernel", "c"], "sklearn": ["estimator"]}
"""The settings without which a kind's name says too little."""
MOST_NAMED = 60
ALWAYS_BINNED = {"multidn", "weighted_multidn", "tan", "kdb", "multibn", "chisqdn"}
REFERENCES = {
    ("Benavoli", 2017): "Benavoli, A., Corani, G., Demšar, J. and Zaffalon, M. (2017). Time for a change: a tutorial "
    "for comparing multiple classifiers through Bayesian analysis. Journal of Machine Learning Research 18(77), 1–36.",
    ("Demšar", 2006): "Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of "
    "Machine Learning Research 7, 1–30.",
    ("Duivesteijn", 2010): "Duivesteijn, W., Knobbe, A., Feelders, A. and van Leeuwen, M. (2010). Subgroup discovery "
    "meets Bayesian networks: an exceptional model mining approach. IEEE International Conference on Data Mining.",
    ("Fayyad", 1993): "Fayyad, U. M. and Irani, K. B. (1993). Multi-interval discretization of continuous-valued "
    "attributes for classification learning. International Joint Conference on Artificial Intelligence.",
    ("Friedman", 1997): "Friedman, N., Geiger, D. and Goldszmidt, M. (1997). Bayesian network classifiers. Machine "
    "Learning 29, 131–163.",
    ("Gámez", 2008): "Gámez, J. A., Mateo, J. L., Nielsen, T. D. and Puerta, J. M. (2008). Robust classification using "
    "mixtures of dependency networks. European Workshop on Probabilistic Graphical Models.",
    ("Holm", 1979): "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6(2), 65–70.",
    ("Nadeau", 2003): "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52, "
    "239–281.",
    ("Quinlan", 1993): "Quinlan, J. R. (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.",
    ("Sahami", 1996): "Sahami, M. (1996). Learning limited dependence Bayesian classifiers. International Conference "
    "on Knowledge Discovery and Data Mining.",
}  # fmt: skip


def references(text: str) -> list[str]:
    """The works that a text cites by first author and year."""
    return [entry for (author, year), entry in REFERENCES.items() if re.search(rf"{author}\D{{0,50}}{year}", text)]


def methods_paragraph(words: ReportContext) -> str:
    """Only what was done in this study."""
    sentences = [*_design(words), *_tests(words), *caveats(words)]
    return " ".join([*sentences, f"The analysis was made with arff-runner {__version__}."])


def _describe(what: str, variants: list[LearnerInfo]) -> str:
    """A method, with the settings that tell its variants apart and those that its name leaves open.

    >>> _describe(KINDS["kdb"], [LearnerInfo("", "kdb", "", settings={"k": k}) for k in (1, 2)])
    'the k-dependence Bayesian classifier (Sahami, 1996; 2 variants; k = 1 or 2)'
    """
    details = [f"{len(variants)} variants"] * (len(variants) > 1)
    settings = [variant.settings | variant.grid for variant in variants]
    for key in dict.fromkeys(key for each in settings for key in each):
        values = list(dict.fromkeys(shorten(setting_text(each[key]), 60) for each in settings if key in each))
        if len(values) > 1 or (key in TELLING.get(variants[0].kind, []) and values != [what]):
            details.append(f"{key} = {' or '.join(filter(None, [', '.join(values[:-1]), values[-1]]))}")
    opening = f"{what[:-1]}; " if what in KINDS.values() and what.endswith(")") else f"{what} ("
    return f"{opening}{'; '.join(details)})" if details else what


def _design(words: ReportContext) -> Iterator[str]:
    study, analysis = words.study, words.analysis
    methods: dict[str, list[LearnerInfo]] = {}
    for entry, variants in by_entry(study.learners).items():
        first = variants[0]
        what = KINDS.get(first.kind) if first.plain else None
        methods.setdefault(what or (entry if len(variants) > 1 else words.labels[first.name]), []).extend(variants)
    parts = [_describe(what, variants) for what, variants in methods.items()]
    data = count(len(study.datasets), "dataset") if len(study.datasets) > 1 else f"the dataset {words.datasets[0]}"
    if len(study.learners) == 1:
        yield f"We evaluated {parts[0]} on {data}."
    else:
        yield f"We compared {len(study.learners)} learners on {data}: {listing(parts, MOST_NAMED)}."
    validations = Counter(dataset.validation for dataset in study.datasets if dataset.validation)
    if len(validations) == 1 and validations.total() == len(study.datasets):
        yield f"Validation was by {words.validation}."
    elif validations:
        kinds = [f"{validation} ({count(n, 'dataset')})" for validation, n in validations.items()]
        yield f"Validation was by {listing(kinds, 4)}."
    if len(study.learners) > 1 and not any(learner.source for learner in study.learners):
        yield "All learners were trained and tested on the same splits."
    if any(learner.source for learner in study.learners):
        imported = sum(bool(learner.source) for learner in study.learners)
        whose = "The results" if imported == len(study.learners) else f"The results of {count(imported, 'learner')}"
        yield f"{whose} were read from existing files."
    whose = " of our own runs" if any(learner.source for learner in study.learners) else ""
    if study.fit_on == "dataset":
        yield (
            "Missing values were replaced by the mean or mode, and numeric attributes were discretised (Fayyad and "
            "Irani, 1993), on each whole dataset before it was split, so the test rows' classes influenced the bins."
        )
    elif study.fit_on == "fold":
        binned = any(each.kind in ALWAYS_BINNED or each.settings.get("discretize") for each in study.learners)
        binned &= any(dataset.n_numeric for dataset in study.datasets)
        such = ", such as discretisation (Fayyad and Irani, 1993)," * binned
        yield f"All preprocessing{whose}{such} was learned from the training rows alone."
    if any("selected" in fit.details for fit in study.fits):
        yield "Where a learner chose its settings, it did so by cross-validation within each training set."
    if not study.score:
        how = f" ({words.pooling})" if words.pooling else ""
        yield f"We report {listing([metric.label for metric in analysis.metrics], 20)}{how}."
    if "learning_seconds" in analysis.costs:
        yield f"{words.timing} {words.unlike_times}".strip()
    if analysis.curves:
        shares = listing([f"{share:g}%" for share in analysis.curves.scores], 20)
        yield f"Learning curves use {shares} of each training set."
    if analysis.gaps:
        yield (
            f"In {count(len(analysis.gaps), 'case')} a learner's results on a dataset were missing or incomplete "
            "and it was given no score there; "
            "each test used the datasets with scores for all of its learners."
        )


def _tests(words: ReportContext) -> Iterator[str]:
    headline = words.analysis.headline
    pairs = [pair for family in headline.families for pair in family.pairs if pair.n]
    if pairs:
        exact = "exact " * all(pair.wilcoxon.n <= MOST_EXACT for pair in pairs)
        yield (
            f"Following Demšar (2006), we compared pairs of learners over the datasets by the {exact}two-sided "
            "Wilcoxon signed-rank test, with zero differences dropped and mid-ranks for ties."
        )
    families = [family for family in headline.families if len(family.pairs) > 1]
    if pairs and families:
        kinds = {BASELINE: f"the comparisons with the baseline ({words.baseline})", ALL_PAIRS: "all pairs"}
        within = listing(dict.fromkeys(kinds.get(family.name, "each axis of a grid") for family in families))
        yield f"Holm's (1979) correction was applied per metric within each family of tests: {within}."
    if ways := {ranking.friedman.exact_p is not None for ranking in headline.rankings if ranking.friedman}:
        forms = {False: "Iman and Davenport's statistic", True: "the exact permutation p"}
        form = " or, for small tables, ".join(forms[key] for key in sorted(ways))
        yield (
            f"Several learners were compared by Friedman's test, corrected for ties, with {form}, followed by "
            "Nemenyi's test."
        )
    if pairs and len(headline.rankings) > 1:
        yield "In the ranks and pairs across learners, each grid of settings was represented by its first variant."
    if any(pair.posterior for pair in pairs):
        yield (
            "Practical equivalence was assessed by the Bayesian signed-rank test (Benavoli et al., 2017), with a "
            f"region of {words.rope}."
        )
    if headline.t_tests:
        yield "Within a dataset we used the corrected resampled t-test (Nadeau and Bengio, 2003) on paired folds."
    if pairs or headline.t_tests:
        yield f"The level of significance was {words.alpha:g}."
