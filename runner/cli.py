"""The command line: finds the verb, and turns errors into messages and exit statuses."""

import argparse
import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from runner import __version__
from runner.errors import InputError, out_of_memory, suggest
from runner.experiment.execution.machine import THREAD_VARIABLES

VERBS = {
    "run": "run what is not stored yet, and write the report (the word may be left out)",
    "check": "validate an experiment and its data, and say what is stored, new or outdated",
    "report": "write a result folder's report again, without data or fits",
    "compare": "make one report from result folders, Weka's output and score tables",
    "train": "train one learner on all rows of a dataset, then save and show its model",
    "show": "print a saved model, or draw its tree or networks",
    "predict": "apply a saved model to new rows",
    "inspect": "summarise a data file",
    "init": "copy out the shipped experiments, or write one for your files or from Weka's",
    "export": "write an experiment's folds, raw or preprocessed, as ARFF files",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="arff-runner",
        usage="%(prog)s FILE.toml [options]\n       %(prog)s COMMAND …",
        description="Compare classifiers on ARFF files with Weka's folds and numbers; get a report fit for a paper.",
        epilog="To begin: arff-runner init --data mydata.arff, then arff-runner experiment.toml. "
        "Exit status: 0 done, 1 some fits failed, 2 bad input, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    verbs = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="arff-runner")
    for verb, summary in VERBS.items():
        command = import_module(f"runner.commands.{verb}")
        own = verbs.add_parser(verb, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.add_arguments(own)
        own.set_defaults(command=command.run)
    return parser


def _with_verb(arguments: list[str]) -> list[str]:
    first = arguments[0] if arguments else "--help"
    if first in (*VERBS, "-h", "--help", "--version"):
        return arguments or [first]
    if first.isalpha() and not Path(first).exists():
        raise InputError(f'"{first}" is neither a command nor a file; {suggest(first, VERBS)}')
    return ["run", *arguments]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    gc.set_threshold(100_000)  # With Python's own, a fifth of a short run goes to searching the imports for garbage.
    atexit.register(gc.freeze)
    for name in THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    gc.set_threshold(20_000)  # By default, imports alone spend half a second on looking for garbage.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):  # A batch system ends a job with the second.
        signal.signal(number, signal.default_int_handler)
    try:
        args = _parser().parse_args(_with_verb(list(sys.argv[1:] if arguments is None else arguments)))
        status: int = args.command(args)
        sys.stdout.flush()
        return status
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except MemoryError as error:
        print(out_of_memory(error), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Finished fits are stored, and the same command goes on from there.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as in `inspect FILE --json | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "; make room on the disk, and the same command goes on from what is stored" if full else ""
        print(f"{error.filename or 'cannot go on'}: {error.strerror or error}{advice}", file=sys.stderr)
        return 2
