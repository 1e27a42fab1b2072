"""``arff-runner predict MODEL DATA``."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from runner.commands.show import add_model_arguments
from runner.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from runner.datasets.header import Header
    from runner.datasets.table import Table
    from runner.learners.base import Model, Output

_HOW_WRITTEN = ("encoding", "sheet", "decimal")
_MOST_TERMS = 5
_EXPLAINED_AT_ONCE = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("data", metavar="DATA", help="the new rows, in any format; the class may be absent")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="where to write (default: print them)")
    parser.add_argument("--explain", action="store_true", help="add the attributes that decided each row")
    parser.add_argument("--encoding", help="the data's text encoding, if it is not UTF-8")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    parser.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a table's decimal mark: . or ,")


def run(args: Namespace) -> int:
    from runner.commands.output import print_warnings
    from runner.datasets.new_rows import read_like
    from runner.datasets.to_table import rows_under
    from runner.learners.adapters.components import explain
    from runner.learners.model_file import load_model
    from runner.report.files.csv_files import to_csv

    if args.out and args.out.resolve() in (args.model.resolve(), Path(args.data).resolve()):
        raise InputError(f"--out is {args.out}, which would replace an input; choose another name")
    model = load_model(args.model, args.trust)
    keys = {key: value for key in _HOW_WRITTEN if (value := getattr(args, key)) is not None}
    keys |= model.training.keys if model.training else {}
    dataset = read_like(args.data, model.header, model.learner.can_use("text"), **keys)
    if not dataset.n_rows:
        raise InputError(f"{args.data} has no rows to predict")
    rows = rows_under(model.header, dataset, dataset.names)
    rows = rows if dataset.weights is None else replace(rows, weights=dataset.weights)
    try:
        output = model.output(rows.without_classes()).checked()
    except Exception as error:
        raise InputError(f"{args.model} failed on {args.data}: {explain(error)}") from error
    for note in dataset.notes:
        print(note, file=sys.stderr)
    print_warnings(dataset.warnings, sys.stderr)

    frame = _frame(output, model.header)
    text = to_csv(frame.join(_explanations(model, rows)) if args.explain else frame)
    if args.out:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        args.out.write_text(text, encoding="utf-8", newline="")
    else:
        sys.stdout.write(text)
    lines = [_scores(model, rows, output)] if rows.labelled.any() else []
    if output.probabilities is not None:
        lines.append(f"The probabilities are those of {json.dumps(model.header.classes, ensure_ascii=False)}.")
    if args.explain:
        lines.append("An explanation gives the largest terms in the log odds of the prediction against the runner-up.")
    lines += [f"Predictions: {args.out}"] if args.out else []
    print(*lines, sep="\n", file=sys.stdout if args.out else sys.stderr)
    return 0


def _frame(output: "Output", header: "Header") -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    predicted, probabilities = output.predicted, output.probabilities
    columns: dict[str, Any] = {"row": np.arange(1, len(predicted) + 1), "predicted": predicted}
    columns |= {"confidence": np.nan, "probabilities": None}
    if header.classes:
        columns["predicted"] = np.array(header.classes, dtype=object)[predicted]
    if probabilities is not None:
        columns["confidence"] = probabilities[np.arange(len(predicted)), predicted]
        columns["probabilities"] = [json.dumps(row) for row in probabilities.tolist()]
    return pd.DataFrame(columns)


def _explanations(model: "Model", rows: "Table") -> "pd.DataFrame":
    """Each row's runner-up, and its largest terms in words: "width = 2.3 (+3.10); colour = red (-0.42)"."""
    import numpy as np
    import pandas as pd

    from runner.learners.explanation import PRIOR, explain_odds

    def in_words(attribute: str, value: Any, log_odds: float) -> str:
        value = "?" if value is None else f"{value:.15g}" if isinstance(value, float) else value
        return f"class prior ({log_odds:+.2f})" if attribute == PRIOR else f"{attribute} = {value} ({log_odds:+.2f})"

    frames = []
    for start in range(0, len(rows), _EXPLAINED_AT_ONCE):
        block = rows.take(np.arange(start, min(start + _EXPLAINED_AT_ONCE, len(rows)))).without_classes()
        terms = explain_odds(model.score_terms(block), _MOST_TERMS)
        terms = terms[(terms["log_odds"].abs() >= 0.005) | ~terms["row"].duplicated()].copy()  # the rest read "0.00"
        terms["words"] = list(map(in_words, terms["attribute"], terms["value"], terms["log_odds"]))
        frames.append(terms.groupby("row").agg(runner_up=("runner_up", "first"), explanation=("words", "; ".join)))
    return pd.concat(frames, ignore_index=True)


def _scores(model: "Model", rows: "Table", output: "Output") -> str:
    """Every metric that is defined on the rows that have a class."""
    import numpy as np
    from tabulate import tabulate

    from runner import metrics
    from runner.learners.base import as_predictions
    from runner.words import count

    known, header = np.flatnonzero(rows.labelled), model.header
    mean = model.training.mean if model.training else None
    predictions = as_predictions(output.take(known), mean, rows.take(known))
    lines = []
    for metric in metrics.of_task(header.task):
        if not np.isnan(value := metrics.score(metric.name, predictions, rows.n_classes, header.positive)):
            lines.append(
                [metric.name, f"{value:.6g}" if metric.digits is None else f"{value:.{metric.digits}f}", metric.unit]
            )
    scores = tabulate(lines, tablefmt="plain", disable_numparse=True, colalign=("left", "right"))
    return f"Scores on the {count(len(known), 'row')} with a class:\n{scores}"
