"""``arff-runner train FILE.toml --out MODEL``."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml")
    parser.add_argument("--learner", metavar="NAME", help="its name in the report; not needed if there is only one")
    parser.add_argument("--dataset", metavar="NAME", help="not needed if there is only one")
    parser.add_argument("--out", type=Path, metavar="MODEL", required=True, help="the model file to write")


def run(args: Namespace) -> int:
    from runner.experiment.file.learners import expand_learners
    from runner.experiment.file.reader import read_experiment

    file = read_experiment(args.file)
    learners = expand_learners(file)

    from runner.commands.output import print_warnings
    from runner.commands.show import print_model
    from runner.experiment.training import train_model
    from runner.learners.model_file import check_replaceable

    check_replaceable(args.out)
    model, dataset = train_model(file, learners, args.learner, args.dataset)
    model.save(args.out)
    for note in dataset.notes:
        print(note, file=sys.stderr)
    print_warnings(dataset.warnings, sys.stderr)
    print_model(model)
    print(f"\nModel: {args.out}")
    return 0
