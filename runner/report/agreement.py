"""The section on how far a comparison's sources agree."""

from runner.comparing.agreement import Agreement, Pair, Unmatched, agreement
from runner.report.document import Block, Bullets, Details, Paragraph, Section, Table, Value
from runner.report.formats import number_cell
from runner.study import Study
from runner.words import count, listing

_MOST_FOLDS_LISTED = 200
_HEADINGS = {"accuracy": "Accuracy (%)", "rmse": "RMSE", "score": "Score"}
_UNITS = {"accuracy": " accuracy points", "rmse": "% of the RMSE", "score": ""}


def agreement_sections(study: Study) -> list[Section]:
    """Nothing for a study from a single source."""
    found = agreement(study)
    if len(found.sources) < 2:
        return []
    blocks: list[Block] = [Paragraph(agreement_sentence(found))]
    if found.pairs:
        blocks.append(_pairs_table(found))
    if differing := [(pair, fold) for pair in found.pairs for fold in pair.differing]:
        rows: list[list[Value]] = [
            [pair.dataset, _learners(pair), str(fold.run), fold.fold, *_cells(found, fold.a, fold.b)]
            for pair, fold in differing[:_MOST_FOLDS_LISTED]
        ]
        columns = ["Dataset", "Learner", "Run", "Fold", "A", "B", "B − A"]
        caption = f"{_HEADINGS[found.metric]} in each fold in which the first source, A, and the other, B, differ."
        note = f"The first {len(rows)}; results.csv has every fold." if len(rows) < len(differing) else ""
        table = Table("agreement-folds", caption, columns, rows, note=note, key_columns=2)
        blocks.append(Details(f"{count(len(differing), 'fold')} with a difference", [table]))
    if found.unmatched:
        advice = "Datasets are matched by relation name and learners by their options; --match OLD=NEW overrides that."
        lists: list[Block] = [
            Bullets([_unmatched_sentence(rest) for rest in found.unmatched]),
            Paragraph(advice, "note"),
        ]
        blocks.append(Section("Not matched", lists) if found.pairs else Details("What each source holds", lists))
    return [Section("Agreement between the sources", blocks)]


def agreement_sentence(found: Agreement) -> str:
    """What matched, in how many folds the sources are equal, and their largest difference."""
    if not found.pairs:
        return "No two sources hold the same learner on the same dataset, so they cannot be checked against each other."
    sentences = [f"The sources share {count(len(found.pairs), 'result')} of a learner on a dataset."]
    if n_folds := sum(len(pair.folds) for pair in found.pairs):
        equal = n_folds - sum(len(pair.differing) for pair in found.pairs)
        what = _HEADINGS[found.metric].removesuffix(" (%)")
        sentences.append(f"{what} is equal in {equal:,} of {count(n_folds, 'shared fold')}.")
    worst = max(found.pairs, key=found.size)
    if worst.difference:
        size = f"{found.size(worst):.3g}{_UNITS[found.metric]}"
        sentences.append(
            f"The largest difference is {size}, for {_learners(worst)} on {worst.dataset} ({worst.basis})."
        )
    else:
        sentences.append("The overall values are equal.")
    return " ".join(sentences)


def _learners(pair: Pair) -> str:
    first, second = pair.learners
    return first if second.startswith(f"{first} [") else f"{first} / {second}"


def _cells(found: Agreement, a: float, b: float) -> list[Value]:
    digits = 2 if found.metric == "accuracy" else 4
    return [number_cell(a, digits), number_cell(b, digits), number_cell(b - a, digits, signed=True)]


def _pairs_table(found: Agreement) -> Table:
    sources = {pair.sources for pair in found.pairs}
    rows: list[list[Value]] = []
    for pair in found.pairs:
        equal = f"{len(pair.folds) - len(pair.differing)} of {len(pair.folds)}" if pair.folds else None
        largest = max((abs(fold.b - fold.a) for fold in pair.folds), default=None)
        names = list(pair.sources) if len(sources) > 1 else []
        cells = _cells(found, pair.a, pair.b)
        rows.append(
            [
                pair.dataset,
                _learners(pair),
                *names,
                *cells,
                equal,
                number_cell(largest, 2 if found.metric == "accuracy" else 4),
                pair.basis,
            ]
        )
    which = "two sources" if len(sources) > 1 else "{} (A) and {} (B)".format(*found.pairs[0].sources)
    return Table(
        "agreement",
        f"{_HEADINGS[found.metric]} of the same learner on the same dataset in {which}. On the same folds, A and B "
        "are means over the folds that both have. Pooled values count all folds' test rows together.",
        [
            *("Dataset", "Learner", *(("Source A", "Source B") if len(sources) > 1 else ())),
            *("A", "B", "B − A", "Equal folds", "Largest in a fold", "Compared on"),
        ],
        rows,
        key_columns=2,
    )


def _unmatched_sentence(rest: Unmatched) -> str:
    kinds = {"dataset": rest.datasets, "learner": rest.learners}
    parts = [f"{count(len(names), kind)} ({listing(names, 50)})" for kind, names in kinds.items() if names]
    if rest.cells:
        parts.append(listing((f"{learner} on {dataset}" for learner, dataset in rest.cells), 50))
    return f"Only in {rest.source}: {'; '.join(parts)}."
