"""``arff-runner init``. It never overwrites a file."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from runner import shipped
from runner.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR", help="where to (default: here)")
    parser.add_argument(
        "--data", nargs="+", action="extend", default=[], metavar="PATH", help="your data files, or folders of them"
    )
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="their class (default: the last attribute)")
    parser.add_argument(
        "--targets", nargs="+", metavar="NAME", help="instead of a class: columns for finding subgroups"
    )
    parser.add_argument("--from-weka", type=Path, metavar="FILE.xml", help="an experiment saved by Weka's Experimenter")


def run(args: Namespace) -> int:
    if args.class_name and (args.from_weka or not args.data):
        raise InputError("--class goes with --data, and without --from-weka")
    if args.targets and (args.from_weka or args.class_name or not args.data):
        raise InputError("--targets goes with --data, and without --class or --from-weka")
    if not args.data and not args.from_weka:
        _copy_shipped(args.folder)
        return 0
    target = args.folder / "experiment.toml"
    if args.from_weka:
        from runner.weka.readers.saved import convert

        text = convert(args.from_weka, [Path(path) for path in args.data], args.folder)
    else:
        from runner.experiment.file.starter import starter_file

        text = starter_file(args.data, args.folder, args.class_name, args.targets)
    if not _create(target, text.encode()):
        raise InputError(f"{target} exists already and is left as it is; give another folder: init DIR …")
    for line in text.splitlines():
        if line.lstrip().startswith("# Note: "):
            print(line.lstrip("# "), file=sys.stderr)
    print(f"Wrote {target}. Look it over, then:\n  arff-runner check {target}\n  arff-runner {target}")
    return 0


def _create(path: Path, content: bytes) -> bool:
    """Whether the file now has this content."""
    if path.exists():
        return path.read_bytes() == content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return True


def _copy_shipped(folder: Path) -> None:
    files = [path for path in sorted(shipped.EXPERIMENTS.rglob("*.*")) if path.suffix != ".pyc"]
    for source in (*files, shipped.DATA / "README.md"):
        target = folder / source.relative_to(shipped.DATA.parent)
        print(target if _create(target, source.read_bytes()) else f"{target} differs from ours, and is left as it is")
    print(f"\nTo begin: arff-runner {folder / 'experiments' / 'quickstart.toml'}")
