"""``arff-runner compare SOURCE…``."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from runner.errors import InputError
from runner.words import count

if TYPE_CHECKING:
    from runner.comparing.agreement import Agreement
    from runner.study import Study

_DEFAULT_TOLERANCE = 0.5
_DIFFERENCES_SHOWN = 10
_PASSED_ON = "out metrics baseline positive lower_is_better dataset scheme seed match keep leave_out"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", type=Path, nargs="+", metavar="SOURCE", help="a result folder, a file from Weka, or a score table")
    add("--out", type=Path, metavar="DIR", help="default: reports/compare")
    add("--metrics", metavar="A,B", help="what to tabulate and test; the first is the headline")
    add("--baseline", metavar="NAME", help="the learner that the others are tested against (default: the first)")
    add("--positive", metavar="CLASS", help="the class for f1, precision, recall and pr_auc")
    add("--lower-is-better", action="store_true", help="a score table holds errors or costs")
    add("--keep", action="append", default=[], metavar="NAME", help="a score table's row or column holds scores")
    add("--leave-out", action="append", default=[], metavar="NAME", help="a score table's row or column does not")
    add("--dataset", metavar="NAME", help="the dataset of text that names none (default: from the file's name)")
    add("--scheme", "--learner", metavar="LINE", help="its scheme, or any label (default: from the file's name)")
    add("--seed", type=int, metavar="N", help="the seed of its cross-validation, which lets its folds be paired")
    add("--match", action="append", default=[], metavar="OLD=NEW", help="take one dataset or learner for another")
    add("--check", action="store_true", help="exit with 1 if the sources differ, or if nothing matched")
    add("--tolerance", type=float, metavar="N", help="for --check: accuracy points, or percent of the RMSE (0.5)")


def run(args: Namespace) -> int:
    from runner.api import compare
    from runner.commands.output import show
    from runner.comparing.agreement import agreement
    from runner.report.agreement import agreement_sentence

    if args.tolerance is not None and not (args.check and args.tolerance >= 0):
        raise InputError("--tolerance goes with --check, and cannot be negative")
    result = compare(*args.sources, **{name: getattr(args, name) for name in _PASSED_ON.split()})
    show(result.written)
    found = agreement(result.study)
    if found.pairs:
        print(agreement_sentence(found))
    if not args.check:
        return 0
    tolerance = _DEFAULT_TOLERANCE if args.tolerance is None else args.tolerance
    if result.study.score and all(fit.metrics["score"] <= 1 for fit in result.study.fits):
        tolerance /= 100  # the scores are fractions
    if fault := _fault(result.study, found, tolerance):
        print(f"Check failed: {fault}", file=sys.stderr)
        return 1
    print(f"Check passed: no difference is above {tolerance:g}.")
    return 0


def _fault(study: "Study", found: "Agreement", tolerance: float) -> str:
    """Say why ``--check`` fails; empty if it passes."""
    if not found.pairs:
        return "nothing matched. The report lists what each source holds; see --match."
    matched = {(pair.dataset, learner) for pair in found.pairs for learner in pair.learners}
    if lacking := sum(fit.status != "ok" and (fit.dataset, fit.learner) in matched for fit in study.fits):
        return f"the matched results lack {count(lacking, 'fit')}; see the report."
    beyond = [pair for pair in sorted(found.pairs, key=found.size, reverse=True) if found.size(pair) > tolerance + 1e-6]
    lines = [f"{len(beyond)} of {len(found.pairs)} results differ by more than {tolerance:g}."] + [
        f"  {pair.learners[0]} on {pair.dataset}: {pair.a:.4f} in {pair.sources[0]}, {pair.b:.4f} in {pair.sources[1]}"
        for pair in beyond[:_DIFFERENCES_SHOWN]
    ]
    return "\n".join(lines) if beyond else ""
