"""MultiDN's network for each class, on the datasets that ``[report] networks`` names."""

from collections import Counter
from functools import partial

from runner.report.charts.blankets import draw_networks
from runner.report.context import ReportContext
from runner.report.document import Block, Details, Figure, Paragraph, Section
from runner.report.names import shorten
from runner.study import DatasetInfo, Fit
from runner.words import count

MOST_NODES = 36
PANELS = 4
MOST_CLASSES = 28


def network_sections(words: ReportContext) -> list[Section]:
    datasets = {dataset.name: dataset for dataset in words.study.datasets}
    blocks: list[Block] = []
    for name in dict.fromkeys(words.study.options.networks):
        fits = (fit for learner in words.learners for fit in words.analysis.cells.fits(name, learner)[:1])
        drawable = (fit for fit in fits if words.learners[fit.learner].kind == "multidn" and "blankets" in fit.details)
        fit = next((fit for fit in drawable if _matches(fit, datasets[name])), None)
        if fit is None:
            text = f"There are no networks for {name}: no multidn learner was fitted on its attributes as they are."
            blocks.append(Paragraph(text))
        else:
            blocks += _networks(words, datasets[name], fit)
    return [Section("Networks per class", blocks)] if blocks else []


def _matches(fit: Fit, dataset: DatasetInfo) -> bool:
    """Steps before a learner change its columns, and the blankets then say nothing of the dataset's own."""
    blankets = fit.details["blankets"]
    return len(blankets) == len(dataset.classes) and all(len(each) == len(dataset.attributes) for each in blankets)


def _networks(words: ReportContext, dataset: DatasetInfo, fit: Fit) -> list[Block]:
    name, label = shorten(dataset.name, 40), words.labels[fit.learner]
    arcs = [
        {(member, attribute) for attribute, blanket in enumerate(blankets) for member in blanket}
        for blankets in fit.details["blankets"][:MOST_CLASSES]
    ]
    degrees = Counter(node for network in arcs for arc in sorted(network) for node in arc)
    if not degrees:
        return [Paragraph(f"On {name}, {label} found no dependence between attributes in its first training set.")]
    nodes = list(range(len(dataset.attributes)))
    shown = ""
    if len(nodes) > MOST_NODES:
        nodes = sorted(node for node, _ in degrees.most_common(MOST_NODES))
        shown = f" Only the {len(nodes)} most connected of the {len(dataset.attributes)} attributes are drawn."
    if len(dataset.classes) > MOST_CLASSES:
        shown += f" Only the first {MOST_CLASSES} of the {len(dataset.classes)} classes are drawn."
    place = {node: index for index, node in enumerate(nodes)}
    networks = [
        (
            f"{shorten(value, 16)}: {count(len({frozenset(arc) for arc in network}), 'link')}",
            {(place[a], place[b]) for a, b in network if a in place and b in place},
        )
        for value, network in zip(dataset.classes, arcs, strict=False)
    ]
    names = [shorten(dataset.attributes[node], 18) for node in nodes]
    caption = (
        f"The dependency network of each class of {name}, as {label} learned it from the first training set; other "
        "folds may give other links. An arrow from A to B puts A in B's Markov blanket, and a thick line means both "
        f"ways; neither is a claim about causes. A hollow attribute has no link.{shown}"
    )
    figures: list[Block] = [
        Figure(
            f"networks {dataset.name}",
            caption,
            partial(draw_networks, names=names, networks=networks[start : start + PANELS]),
            alt=f"Networks of {name}: " + "; ".join(title for title, _ in networks[start : start + PANELS]),
        )
        for start in range(0, len(networks), PANELS)
    ]
    return [figures[0], Details(f"The other classes of {name}", figures[1:])] if len(figures) > 1 else figures
