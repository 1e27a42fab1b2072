"""Tables that set a paper's scores, a row per dataset, beside ours."""

import pandas as pd

from runner.report.document import Table, Value
from runner.report.formats import number, number_cell
from runner.words import count, listing

Ours = dict[str, dict[str, pd.Series]]
"""For a published column, the scores by dataset of each of our learners that answers to it, under its heading."""


def beside(
    name: str, caption: str, theirs: pd.DataFrame, ours: Ours, digits: int, *, signed: bool = False, mean: bool = True
) -> Table:
    """Each published column followed by ours, with means over the rows that have every score."""
    columns = []
    for group in dict.fromkeys([*theirs.columns, *ours]):
        columns += [(group, "published", theirs[group])] if group in theirs else []
        columns += [(group, "ours" if label == group else label, each) for label, each in ours.get(group, {}).items()]
    table = pd.concat([scores.reindex(theirs.index) for *_, scores in columns], axis=1)
    complete = table.loc[:, table.notna().any().to_numpy()].dropna().index
    left_out = table.index.difference(complete, sort=False)

    def row(label: str, scores: pd.Series) -> list[Value]:
        return [label, *(number_cell(value, digits, signed=signed) for value in scores)]

    return Table(
        name,
        caption,
        ["Dataset", *(heading for _, heading, _ in columns)],
        [row(dataset, scores) for dataset, scores in table.iterrows()],
        footer=[row("Mean", table.loc[complete].mean())] if mean else [],
        groups=["", *(group for group, _, _ in columns)],
        note=f"The means leave out {listing(left_out)}, where a score is lacking." if mean and len(left_out) else "",
    )


def gap_table(name: str, what: str, theirs: pd.DataFrame, ours: Ours, digits: int) -> Table:
    """How far each of our learners is from the published column that it answers to."""
    rows: list[list[Value]] = []
    for group, learners in ours.items():
        for label, scores in learners.items():
            gaps = (scores.reindex(theirs.index) - theirs[group]).dropna()
            if len(gaps):
                means = [theirs.loc[gaps.index, group].mean(), scores[gaps.index].mean()]
                widest = gaps.abs().idxmax()
                rows.append(
                    [
                        group,
                        label,
                        len(gaps),
                        *(number_cell(mean, digits) for mean in means),
                        number_cell(gaps.mean(), digits, signed=True),
                        number_cell(gaps.abs().mean(), digits),
                        f"{number(gaps[widest], digits, signed=True)} ({widest})",
                    ]
                )
    return Table(
        name,
        f"Gaps to the published {what}, on up to {count(len(theirs), 'dataset')}. A gap is our score less the "
        "published one; the mean gap is taken without sign, so gaps do not cancel.",
        ["Published", "Ours", "Datasets", "Published mean", "Our mean", "Difference", "Mean gap", "Widest gap"],
        rows,
        key_columns=2,
    )
