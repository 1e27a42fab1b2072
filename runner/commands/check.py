"""``arff-runner check FILE.toml``."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from runner.datasets.dataset import Dataset
    from runner.datasets.spec import DatasetSpec
    from runner.experiment.plan.data import Data
    from runner.experiment.plan.status import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the result folder (default: reports/<file's stem>)")


def run(args: Namespace) -> int:
    from runner.api import default_folder
    from runner.experiment.file.learners import expand_learners
    from runner.experiment.file.reader import read_experiment

    file = read_experiment(args.file)
    learners = expand_learners(file)

    from runner.commands.output import print_warnings
    from runner.datasets.summary import describe_columns
    from runner.experiment.execution.run import status_of
    from runner.experiment.load import manifest, study_of
    from runner.experiment.plan.status import Redo
    from runner.experiment.plan.tasks import make_plan
    from runner.experiment.store import FILE_NAME, Store
    from runner.report.context import ReportContext
    from runner.report.warnings import warnings

    remarks: dict[str, list[str]] = {}

    def look_at(spec: "DatasetSpec", dataset: "Dataset") -> None:
        if not str(spec.path).startswith("builtin:"):
            remarks[dataset.name] = [describe_columns(dataset)]

    plan = make_plan(file, learners, look_at)
    folder = args.out or default_folder(file.path)
    with closing(Store(folder)) if (folder / FILE_NAME).exists() else nullcontext() as store:
        status = status_of(plan, store, Redo())
        report = ReportContext(study_of(manifest(plan), store))

    for data in plan.data:
        _show_dataset(data, remarks.get(data.info.name, []))
    for note in plan.study.notes:
        print(note)
    splits = ((data.info.name, data.table.y[split.test]) for data in plan.data for split in data.splits)
    print_warnings(warnings(report, splits), sys.stdout)
    _show_status(status, folder)
    return 0


def _show_dataset(data: "Data", remarks: list[str]) -> None:
    from runner.commands.output import print_rows

    info, table, positive = data.info, data.table, data.table.header.positive
    target = f"{len(info.classes)} classes" if info.classes else "a numeric class"
    shape = f"{info.n_rows:,} rows, {len(info.attributes):,} attributes, {target}"
    print(f'{info.name}: {shape} in "{info.class_name}"; {info.validation}')
    for remark in (*remarks, *info.notes):
        print(indent(remark, "  "))
    if table.groups is None and positive is None:
        return
    columns = ["Repeat", "Fold", "Training rows", "Test rows"]
    rows = [[split.repeat, split.fold, len(split.train), len(split.test)] for split in data.splits]
    if counts := info.class_counts:
        rare = positive if positive is not None else counts.index(min(filter(None, counts)))
        columns.append(f"{'Rarest class' if positive is None else 'Positives'} ({info.classes[rare]}) in test")
        for row, split in zip(rows, data.splits, strict=True):
            row.append(int((table.y[split.test] == rare).sum()))
    if table.groups is not None:
        columns += ["Training groups", "Test groups"]
        for row, split in zip(rows, data.splits, strict=True):
            row += [len(set(table.groups[side].tolist())) for side in (split.train, split.test)]
    print_rows(columns, rows)


def _show_status(status: "Status", folder: Path) -> None:
    from runner.commands.output import print_rows

    counts = status.counts
    rows: list[list[str | int]] = []
    for name, one in counts.items():
        remarks = [one.reasons, f"{one.failed} of the stored failed" if one.failed else ""]
        rows.append([name, one.stored, one.new, one.outdated.total(), "; ".join(filter(None, remarks))])
    print()
    print_rows(["Learner", "Stored", "New", "Outdated", ""], rows)
    stored, new, outdated = (sum(int(row[column]) for row in rows) for column in (1, 2, 3))
    print(f"\nThe file is valid. In {folder}: {stored:,} stored, {new:,} new, {outdated:,} outdated.")
