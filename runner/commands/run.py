"""``arff-runner FILE.toml``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the result folder (default: reports/<file's stem>)")
    parser.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one per core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at tcp://HOST:PORT")
    parser.add_argument("--fresh", action="store_true", help="forget the folder's stored results first")
    parser.add_argument("--refit", action="append", default=[], metavar="NAME", help="fit this learner again")
    parser.add_argument("--retry-failed", action="store_true", help="run failed and timed-out fits again")
    parser.add_argument("--frozen", action="store_true", help="refuse to redo anything that is stored")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(args: Namespace) -> int:
    from runner.api import run_experiment
    from runner.commands.output import finish

    options = {name: getattr(args, name) for name in ("jobs", "scheduler", "fresh", "refit", "retry_failed", "frozen")}
    return finish(run_experiment(args.file, args.out, quiet=args.quiet, **options))
