"""``arff-runner inspect FILE``."""

import json
import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a data file or address, builtin:NAME or openml:ID")
    parser.add_argument("--json", action="store_true", help="print all of it, as JSON")
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="the class (default: the last attribute)")
    parser.add_argument("--encoding", help="the file's text encoding, if it is not UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    parser.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a table's decimal mark: . or ,")


def run(args: Namespace) -> int:
    from runner.datasets.reading import read_data
    from runner.datasets.summary import as_json, remarks, summarise

    options = ("class_name", "encoding", "sheet", "decimal")
    keys = {key: value for key in options if (value := getattr(args, key)) is not None}
    dataset = read_data(args.file, **keys)
    print(json.dumps(as_json(dataset)) if args.json else summarise(dataset))
    if args.json:
        for remark in remarks(dataset):
            print(remark, file=sys.stderr)
    return 0
