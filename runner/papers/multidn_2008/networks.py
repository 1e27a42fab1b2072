"""MultiDN's network for each class, on the datasets that ``[report] networks`` names."""

from collections import Counter
from functools import partial

from runner.report.charts.graph import Edge, Graph, draw_graphs
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph
from runner.study import DatasetInfo, Fit
from runner.words import count, sentences

_MOST_NODES, _MOST_CLASSES, _PANELS = 36, 28, 4


def networks(report: ReportContext) -> list[Block]:
    blocks: list[Block] = []
    for name in dict.fromkeys(report.study.options.networks):
        learners = (learner.name for learner in report.study.learners if learner.kind == "multidn")
        fits = (fit for learner in learners for fit in report.analysis.cells.fits(name, learner)[:1])
        if fit := next((fit for fit in fits if _is_drawable(fit, report.datasets[name])), None):
            blocks += _figures(report, report.datasets[name], fit)
        else:
            blocks.append(
                Paragraph(f"There are no networks for {name}: no MultiDN was fitted on its attributes as they are.")
            )
    return blocks


def _is_drawable(fit: Fit, dataset: DatasetInfo) -> bool:
    """Steps before a learner change its columns, and the blankets then say nothing of the dataset's own."""
    blankets = fit.details.get("blankets", [])
    return len(blankets) == len(dataset.classes) and all(len(each) == len(dataset.attributes) for each in blankets)


def _figures(report: ReportContext, dataset: DatasetInfo, fit: Fit) -> list[Block]:
    arcs = [
        {(member, attribute) for attribute, blanket in enumerate(blankets) for member in blanket}
        for blankets in fit.details["blankets"][:_MOST_CLASSES]
    ]
    degrees = Counter(node for network in arcs for arc in sorted(network) for node in arc)
    if not degrees:
        return [
            Paragraph(f"On {dataset.name}, {report.labels[fit.learner]} found no dependence in its first training set.")
        ]
    nodes = {node: dataset.attributes[node] for node, _ in sorted(degrees.most_common(_MOST_NODES))}
    graphs = []
    for label, network in zip(dataset.classes, arcs, strict=False):
        drawn = [(a, b) for a, b in sorted(network) if a in nodes and b in nodes and (a < b or (b, a) not in network)]
        edges = [Edge(a, b, directed=(b, a) not in network) for a, b in drawn]
        graphs.append(Graph(nodes=nodes, edges=edges, title=f"{label}: {count(len(edges), 'link')}"))
    caption = sentences(
        f"The network of each class of {dataset.name}, as {report.labels[fit.learner]} learned it from the first "
        "training set; other folds may give other links. An arrow from A to B puts A in B's Markov blanket, and a "
        "plain line means both ways; neither is a claim about causes.",
        len(degrees) > len(nodes) and f"Only the {len(nodes)} attributes with most links are drawn.",
        len(dataset.classes) > len(arcs)
        and f"Only the first {len(arcs)} of the {len(dataset.classes)} classes are drawn.",
    )
    first, *others = (
        Figure(f"networks {dataset.name}", caption, partial(draw_graphs, graphs=graphs[start : start + _PANELS]))
        for start in range(0, len(graphs), _PANELS)
    )
    return [first, Details(f"The other classes of {dataset.name}", others)] if others else [first]
