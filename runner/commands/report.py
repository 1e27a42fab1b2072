"""``arff-runner report DIR``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--metrics", metavar="A,B", help="what to tabulate and test; the first is the headline")


def run(args: Namespace) -> int:
    from runner.api import render_report
    from runner.commands.output import finish

    return finish(render_report(args.folder, None if args.metrics is None else args.metrics.replace(",", " ").split()))
