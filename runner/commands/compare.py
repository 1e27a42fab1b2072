"""``arff-runner compare SOURCE…``."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from runner.errors import InputError, suggest
from runner.words import count

if TYPE_CHECKING:
    from runner.study import Study

_DEFAULT_TOLERANCE = 0.5
_DIFFERENCES_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", type=Path, nargs="+", metavar="SOURCE", help="a result folder, a file from Weka, or a score table")
    add("--out", type=Path, default=Path("reports", "compare"), metavar="DIR", help="default: reports/compare")
    add("--metrics", metavar="A,B", help="what to tabulate and test; the first is the headline")
    add("--baseline", metavar="NAME", help="the learner that the others are tested against (default: the first)")
    add("--positive", metavar="CLASS", help="the class for f1, precision, recall and pr_auc")
    add("--lower-is-better", action="store_true", help="a score table holds errors or costs")
    add("--dataset", metavar="NAME", help="the dataset of text that names none (default: from the file's name)")
    add("--scheme", "--learner", metavar="LINE", help="its scheme, or any label (default: from the file's name)")
    add("--seed", type=int, metavar="N", help="the seed of its cross-validation, which lets its folds be paired")
    add("--match", action="append", default=[], metavar="OLD=NEW", help="take one dataset or learner for another")
    add("--check", action="store_true", help="exit with 1 if the sources differ, or if nothing matched")
    add("--tolerance", type=float, metavar="POINTS", help=f"for --check, in accuracy points ({_DEFAULT_TOLERANCE})")


def run(args: Namespace) -> int:
    from runner.commands.output import show
    from runner.experiment.store import FILE_NAME
    from runner.report.write import write_report

    if (args.out / FILE_NAME).exists():
        raise InputError(f"{args.out} holds a run's own results and report; give --out another folder")
    if args.tolerance is not None and not (args.check and args.tolerance >= 0):
        raise InputError("--tolerance goes with --check, and cannot be negative")
    study = _compare(args)
    show(write_report(study, args.out))
    return _check(study, args)


def _compare(args: Namespace) -> "Study":
    from runner.comparing.matching import split_matches
    from runner.comparing.merge import merge
    from runner.metrics.classification import HIGHER_IS_BETTER
    from runner.settings import ReportOptions

    studies = [_read(path, args) for path in args.sources]
    if args.lower_is_better and not any(study.score for study in studies):
        raise InputError("--lower-is-better is for score tables, and no source is one")
    asked = _metrics(args.metrics)
    if asked and all(study.score for study in studies) and HIGHER_IS_BETTER[asked[0]] == args.lower_is_better:
        advice = "leave out" if args.lower_is_better else "add"
        raise InputError(f"if the tables hold {asked[0]}, {advice} --lower-is-better")
    metrics = asked or next((study for study in studies if not study.score), studies[0]).options.metrics
    shared = studies[0].options.model_dump(include={"aggregate", "alpha", "baseline"})
    for study in studies:
        study.options = ReportOptions.model_validate(shared | {"metrics": metrics})
        for info in study.datasets:
            info.positive = args.positive if args.positive in info.classes else info.positive
    merged = merge(studies, split_matches(args.match, studies))
    merged.title = "Comparison of " + (
        ", ".join(path.resolve().name for path in args.sources) if len(studies) < 4 else f"{len(studies)} sources"
    )
    merged.minings, merged.published, merged.experiment_name, merged.experiment_text = [], {}, "", ""
    _check_choices(merged, args)
    return merged


def _read(path: Path, args: Namespace) -> "Study":
    from runner.comparing.sources import read_source
    from runner.experiment.load import load_study
    from runner.experiment.store import FILE_NAME
    from runner.weka.naming import Hints

    if not path.is_dir() and path.name != FILE_NAME:
        return read_source(path, Hints(args.dataset, args.scheme, args.seed, args.lower_is_better))
    study = load_study(path)
    if not study.learners:
        raise InputError(f"{path} has no classification results to compare")
    for learner in study.learners:
        learner.source = learner.source or str((path if path.is_dir() else path.parent).resolve().name)
    return study


def _metrics(text: str | None) -> list[str]:
    from runner import metrics

    names = (text or "").lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in metrics.names()]:
        raise InputError(f'--metrics has "{unknown[0]}"; {metrics.suggest_metric(unknown[0])}')
    return list(dict.fromkeys(names))


def _check_choices(study: "Study", args: Namespace) -> None:
    """Set the baseline, and refuse a class or a headline metric that the sources do not have."""
    from runner.analysis.results import results_frame
    from runner.settings import ONE_CLASS_METRICS

    names = list(dict.fromkeys(name for info in study.learners for name in (info.name, info.entry)))
    if args.baseline is not None and args.baseline not in names:
        raise InputError(f'--baseline is "{args.baseline}"; {suggest(args.baseline, names)}')
    baseline = args.baseline or study.options.baseline
    study.options = study.options.model_copy(update={"baseline": baseline if baseline in names else None})
    if args.positive is not None and all(info.positive != args.positive for info in study.datasets):
        classes = dict.fromkeys(name for info in study.datasets for name in info.classes)
        raise InputError(
            f'--positive is "{args.positive}", a class that no source names; {suggest(args.positive, classes)}'
        )
    headline = study.options.metrics[0]
    if not study.score and results_frame(study)[headline].isna().all():
        advice = "; name its class with --positive" * (headline in ONE_CLASS_METRICS)
        raise InputError(f"no source has figures for {headline}{advice}")


def _check(study: "Study", args: Namespace) -> int:
    from runner.comparing.agreement import agreement
    from runner.report.agreement import agreement_sentence

    found = agreement(study)
    if found.pairs:
        print(agreement_sentence(found))
    if not args.check:
        return 0
    tolerance = _DEFAULT_TOLERANCE if args.tolerance is None else args.tolerance
    if study.score and all(fit.metrics["score"] <= 1 for fit in study.fits):
        tolerance /= 100  # the scores are fractions
    beyond = sorted(found.beyond(tolerance), key=lambda pair: -abs(pair.difference))
    matched = {(pair.dataset, learner) for pair in found.pairs for learner in pair.learners}
    if lacking := sum(fit.status != "ok" and (fit.dataset, fit.learner) in matched for fit in study.fits):
        print(f"Check failed: the matched results lack {count(lacking, 'fit')}; see the report.", file=sys.stderr)
        return 1
    if found.pairs and not beyond:
        print(f"Check passed: no difference is above {tolerance:g}.")
        return 0
    lines = [f"Check failed: {len(beyond)} of {len(found.pairs)} results differ by more than {tolerance:g}."]
    lines += [
        f"  {pair.learners[0]} on {pair.dataset}: {pair.a:.4f} in {pair.sources[0]}, {pair.b:.4f} in {pair.sources[1]}"
        for pair in beyond[:_DIFFERENCES_SHOWN]
    ]
    nothing = "Check failed: nothing matched. The report lists what each source holds; see --match."
    print("\n".join(lines) if found.pairs else nothing, file=sys.stderr)
    return 1
