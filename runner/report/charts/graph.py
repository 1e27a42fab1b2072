"""Directed graphs: a tree from left to right, and any other graph with its nodes on a circle."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from runner.report import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

# All lengths are in points.
_TEXT: dict[str, Any] = {"size": style.SMALL, "va": "center"}
_PLAIN = {"color": style.MUTED, "linewidth": 0.7}
_LINE_HEIGHT = 1.25 * style.SMALL
_TITLE_HEIGHT = 20
_LABEL_LENGTH = 28
"""Longer labels are wrapped."""


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    label: str = ""
    directed: bool = True
    kind: str = ""
    """Chooses the line's look, and names it in the legend."""


class Graph(NamedTuple):
    nodes: Mapping[Any, str]
    """Each node's label, by the id that edges use."""
    edges: Sequence[Edge]
    title: str = ""


def draw_graphs(
    canvas: "Canvas", graphs: Sequence[Graph], looks: Mapping[str, Mapping[str, Any]] | None = None
) -> None:
    """Draw graphs as panels, and size the canvas so that no two labels overlap.

    A single graph that is a rooted tree is drawn as one, children in the order of their edges. Otherwise the nodes
    that have an edge in any panel stand on a circle, in the same place in each; without any edge, all do.
    ``looks`` gives the ``color``, ``linewidth`` and ``linestyle`` of each kind of edge.
    """
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    if len(graphs) == 1 and not looks and (order := _tree_order(graphs[0])):
        width, height = _draw_tree(axes, graphs[0], order)
    else:
        width, height = _draw_circles(axes, graphs, looks or {})
    canvas.set_size_inches(width / 72, height / 72)
    axes.set(xlim=(0, width), ylim=(-height, 0))


def _tree_order(graph: Graph) -> list[Hashable]:
    """List the nodes depth first from the root; none if the graph is not a rooted tree."""
    children, targets = defaultdict(list), {edge.target for edge in graph.edges if edge.directed}
    for edge in graph.edges:
        children[edge.source].append(edge.target)
    waiting = [node for node in graph.nodes if node not in targets]
    if len(waiting) != 1 or len(targets) != len(graph.edges):
        return []
    order = []
    while waiting:
        order.append(node := waiting.pop())
        waiting += reversed(children[node])
    return order if len(order) == len(graph.nodes) else []


def _draw_tree(axes: "Axes", graph: Graph, order: list[Hashable]) -> tuple[float, float]:
    """Give each leaf a row of its own, and centre each parent on its children. Return the drawing's size."""
    from matplotlib.collections import LineCollection

    labels = {node: style.wrap(graph.nodes[node], _LABEL_LENGTH) for node in order}
    tests = {edge.target: style.wrap(edge.label, _LABEL_LENGTH) for edge in graph.edges}
    children = defaultdict(list)
    for edge in graph.edges:
        children[edge.source].append(edge.target)

    # A node's row must hold the tallest label on its way from the root.
    left, right = {order[0]: 4.0}, {}
    lines_above = {order[0]: labels[order[0]].count("\n")}
    y: dict[Hashable, float] = {}
    height: float = _TITLE_HEIGHT if graph.title else 0
    for node in order:
        right[node] = left[node] + style.text_width(labels[node]) + 3
        for child in children[node]:
            left[child] = right[node] + 26 + max(style.text_width(tests[each]) for each in children[node])
            lines_above[child] = max(lines_above[node], labels[child].count("\n"), 2 * tests[child].count("\n"))
        if not children[node]:
            row = _LINE_HEIGHT * (lines_above[node] + 1) + 9
            y[node], height = -height - row / 2, height + row
    for node in reversed(order):
        if children[node]:
            y[node] = (y[children[node][0]] + y[children[node][-1]]) / 2

    paths = []
    for edge in graph.edges:
        start, end, fork = y[edge.source], y[edge.target], right[edge.source] + 8
        paths.append([(right[edge.source], start), (fork, start), (fork, end), (left[edge.target] - 3, end)])
        axes.text(fork + 5, end + 0.5, tests[edge.target], size=style.SMALL, va="bottom")
    axes.add_collection(LineCollection(paths, colors=style.MUTED, linewidths=0.7))
    for node in order:
        face, rim = (style.PAPER, style.MUTED) if children[node] else (style.TINT, style.BLUE)
        box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": rim, "linewidth": 0.7}
        axes.text(left[node], y[node], labels[node], bbox=box, **_TEXT)
    axes.text(0, -10, graph.title, weight="bold")
    return max(right.values()) + 2, height


def _draw_circles(axes: "Axes", graphs: Sequence[Graph], looks: Mapping[str, Mapping[str, Any]]) -> tuple[float, float]:
    """Draw a panel per graph, with labels that point away from its centre. Return the drawing's size."""
    from matplotlib.lines import Line2D

    linked = {node for graph in graphs for edge in graph.edges for node in (edge.source, edge.target)}
    labels = {
        node: style.wrap(label, _LABEL_LENGTH)
        for graph in graphs
        for node, label in graph.nodes.items()
        if node in linked or not linked
    }
    n_lines = 1 + max((label.count("\n") for label in labels.values()), default=0)
    radius = max(44.0, len(labels) * (n_lines * _LINE_HEIGHT + 2) / (2 * np.pi))
    angles = np.pi / 2 - 2 * np.pi * (np.arange(len(labels)) + 0.5) / max(len(labels), 1)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    lengths = np.array([radius + 8 + style.text_width(label) for label in labels.values()])
    reach = (np.abs(directions) * lengths[:, None]).max(axis=0, initial=radius) + n_lines * _LINE_HEIGHT / 2
    titles = [style.wrap(graph.title, max(int(reach[0] / 3.2), 16)) for graph in graphs]
    title_height = _TITLE_HEIGHT + _LINE_HEIGHT * max((title.count("\n") for title in titles), default=0)
    width, height = 2 * reach[0] + 8, 2 * reach[1] + title_height + 6
    n_columns = min(len(graphs), max(int(1.2 * 72 * style.WIDTH // width), 2 if len(graphs) > 2 else 1))

    for position, (graph, title) in enumerate(zip(graphs, titles, strict=True)):
        row, column = divmod(position, n_columns)
        centre = np.array([width * (column + 0.5), -height * row - title_height - reach[1]])
        places = centre + radius * directions
        axes.text(centre[0], -height * row - 4, title, ha="center", va="top", weight="bold")
        _draw_edges(axes, graph.edges, dict(zip(labels, places, strict=True)), looks)
        own = {node for edge in graph.edges for node in (edge.source, edge.target)}
        faces = [style.INK if node in own else style.PAPER for node in labels]
        axes.scatter(places[:, 0], places[:, 1], s=14, facecolors=faces, edgecolors=style.INK, linewidths=0.5, zorder=3)
        for label, angle, direction in zip(labels.values(), np.degrees(angles), directions, strict=True):
            side, turn = ("right", angle + 180) if direction[0] < -1e-9 else ("left", angle)
            x, y = centre + (radius + 6) * direction
            axes.text(x, y, label, rotation=turn, rotation_mode="anchor", ha=side, **_TEXT)

    drawn = {edge.kind for graph in graphs for edge in graph.edges}
    if handles := [Line2D([], [], label=kind, **look) for kind, look in looks.items() if kind and kind in drawn]:
        axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, handlelength=2.6)
    return width * n_columns, height * math.ceil(len(graphs) / n_columns)


def _draw_edges(
    axes: "Axes", edges: Sequence[Edge], places: Mapping[Hashable, np.ndarray], looks: Mapping[str, Mapping[str, Any]]
) -> None:
    from matplotlib.collections import LineCollection, PolyCollection

    for kind in dict.fromkeys([*looks, *(edge.kind for edge in edges)]):
        look: dict[str, Any] = {**_PLAIN, **looks.get(kind, {})}
        lines, heads = [], []
        for edge in edges:
            if edge.kind != kind or edge.source == edge.target:
                continue
            start, end = places[edge.source], places[edge.target]
            along = (end - start) / np.hypot(*(end - start))
            across = np.array([-along[1], along[0]]) * (1.3 + 0.8 * look["linewidth"])
            lines.append([start, end - 7 * along if edge.directed else end])
            if edge.directed:
                heads.append([end - 2 * along, end - 8 * along + across, end - 8 * along - across])
            if edge.label:
                x, y = (start + end) / 2
                axes.text(x, y, edge.label, ha="center", bbox={"color": style.PAPER, "pad": 0.5}, **_TEXT)
        axes.add_collection(LineCollection(lines, **look))
        axes.add_collection(PolyCollection(heads, facecolors=look["color"]))
