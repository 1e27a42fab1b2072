"""``arff-runner show MODEL``."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from runner.errors import InputError

if TYPE_CHECKING:
    from runner.learners.base import Model


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--figure", type=Path, metavar="FILE", help="draw the tree or the networks, as .svg or .pdf")


def add_model_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` wrote")
    parser.add_argument("--trust", action="store_true", help="open a model that holds outside code, and so runs it")


def run(args: Namespace) -> int:
    from runner.learners.model_file import load_model

    model = load_model(args.model, args.trust)
    if args.figure:
        _draw(model, args.figure)
    print_model(model)
    if args.figure:
        print(f"\nFigure: {args.figure}")
    return 0


def print_model(model: "Model") -> None:
    """Print what a model is, and what it has learned. Control characters in the data's names never reach a terminal."""
    title = model.learner.title()
    if training := model.training:
        title += f", trained on {training.n_rows:,} rows" + (f" of {training.dataset}" if training.dataset else "")
    text = f'{title} to predict "{model.header.target.name}".\n\n{model.describe().rstrip()}'
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text))


def _draw(model: "Model", path: Path) -> None:
    from runner.report.charts.graph import Edge, Graph, draw_graphs
    from runner.report.render.pictures import save_drawing

    graphs = [
        Graph(dict(enumerate(one.nodes)), [Edge(*edge) for edge in one.edges], one.title) for one in model.graphs()
    ]
    if not graphs:
        raise InputError(f"a model of {model.learner.title()} has no tree or network to draw; leave out --figure")
    path.parent.mkdir(parents=True, exist_ok=True)
    save_drawing(lambda canvas: draw_graphs(canvas, graphs), path)
