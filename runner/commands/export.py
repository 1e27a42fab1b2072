"""``arff-runner export FILE.toml``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from runner.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to (default: reports/<file's stem>/folds)")
    parser.add_argument(
        "--view",
        choices=["raw", "binned", "numeric", "scaled"],
        default="raw",
        help="the rows as they are (default), or preprocessed as learned from each training fold",
    )


def run(args: Namespace) -> int:
    from runner.api import default_folder
    from runner.datasets.sources import entries as sources
    from runner.experiment.file.reader import read_experiment
    from runner.experiment.fold_files import fold_files
    from runner.experiment.plan.data import prepare_data
    from runner.report.files.folder import replace_files
    from runner.report.names import safe_names

    file = read_experiment(args.file)
    if not file.experiment.datasets:
        raise InputError(f"{file.path} has no datasets for learners, so it has no folds")
    specs, *_ = sources.expand(file.experiment.datasets, file.folder)
    all_data = [prepare_data(file, spec, sources.load(spec, file.folder, file.experiment.limits)) for spec in specs]
    out = args.out or default_folder(file.path) / "folds"
    for data, name in zip(all_data, safe_names(data.info.name for data in all_data), strict=True):
        replace_files(out / name, dict(fold_files(data.table, data.splits, data.info.relation, args.view)))
        print(f"{out / name}: {data.info.validation}")
    return 0
