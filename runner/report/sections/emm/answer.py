"""The short report on subgroups: whether any was found, and what differs in those that were."""

from collections import Counter

from runner.report.document import Block, Bullets, Paragraph, Table, Value
from runner.report.formats import p_cell, p_phrase
from runner.report.sections.emm import dependence, distance, edges, subgroup
from runner.report.sections.emm.common import Mined, Shown, without_empty_columns
from runner.words import count

_MOST_SENTENCES = 3
_TASKS = {
    "search": ("search", "searches"),
    "permutation": ("search on shuffled data", "searches on shuffled data"),
    "leading": ("leading subgroup", "leading subgroups"),
    "listed": ("listed subgroup", "listed subgroups"),
    "subsets": ("batch of random subsets", "batches of random subsets"),
    "patterns": ("batch of random patterns", "batches of random patterns"),
}


def opening(minings: list[Mined]) -> list[Block]:
    """Answer for each dataset, and add one table and, if anything passed, one figure."""
    blocks: list[Block] = [Paragraph(_answer(mined), lead=_lead(mined, len(minings) > 1)) for mined in minings]
    if advice := _between_qualities(minings):
        blocks.append(Paragraph(advice))
    blocks += [Paragraph(text, "warning") for mined in minings for text in _warnings(mined)]
    if any(mined.shown for mined in minings):
        blocks.append(_headline(minings))
    if (first := first_passed(minings)) and (figure := subgroup.main_figure(*first)):
        blocks.append(figure)
    return blocks


def first_passed(minings: list[Mined]) -> tuple[Mined, Shown] | None:
    """The subgroup that the opening draws."""
    return next(((mined, shown) for mined in minings for shown in mined.passed), None)


def what_differs(minings: list[Mined]) -> list[Block]:
    """Describe each dataset's first subgroups that passed, and give the verdict on the listed ones."""
    blocks: list[Block] = []
    for mined in minings:
        first = [shown for shown in mined.passed if shown.subgroup.rank][: 3 if mined.by_dependence else 1]
        for shown in first + [shown for shown in mined.shown if not shown.subgroup.rank]:
            found = shown.subgroup
            text = f"{subgroup.place(mined, found)}. {subgroup.verdict(mined, found)}"
            if not mined.is_drawn(found):
                blocks.append(Paragraph(text, lead=f"{shown.title}:"))
                continue
            sentences = subgroup.change_sentences(mined, found)
            if len(sentences) > _MOST_SENTENCES + 1:
                sentences[_MOST_SENTENCES:] = [f"The details have {len(sentences) - _MOST_SENTENCES} more changes."]
            blocks.append(Paragraph(f"{text} {subgroup.frequency_sentence(mined, found)}", lead=f"{shown.title}:"))
            if sentences:
                blocks.append(Bullets(sentences))
    return blocks


def methods(minings: list[Mined]) -> list[Block]:
    """Paragraphs for a paper's methods section, which end with what was left out of the data."""
    by_quality = {mined.findings.settings.quality: mined.findings.settings for mined in minings}
    shared, overviews = minings[0].findings.settings, [mined.findings.overview for mined in minings]
    search = (
        f"Subgroups were found by exceptional model mining (Duivesteijn et al., 2010): a beam search of width "
        f"{shared.beam_width} and depth {shared.depth}, with numeric descriptors cut at {shared.bins} equal-frequency "
        f"bins and at least {count(shared.min_size, 'row')} per subgroup."
    )
    first, *others = (
        dependence.methods(settings, overviews) if quality == "dependence" else distance.methods(settings)
        for quality, settings in by_quality.items()
    )
    notes = {mined.findings.dataset: " ".join(mined.findings.overview.notes) for mined in minings}
    on_data = [Paragraph(text, lead=f"{name}:") for name, text in notes.items() if text]
    return [Paragraph(f"{search} {first}"), *map(Paragraph, others), *on_data]


def _lead(mined: Mined, named: bool) -> str:
    if mined.passed:
        answer = "Yes"
    elif mined.findings.n_candidates is None:
        answer = "No result"
    else:
        answer = "None was found" if mined.tested or not mined.shown else "Not tested"
    return f"{mined.name}: {answer.lower()}." if named else f"{answer}."


def _answer(mined: Mined) -> str:
    findings = mined.findings
    if mined.passed:
        return _finding(mined)
    if findings.n_candidates is None:
        return "The search failed, or has not run."
    if not findings.ranking:
        return f"No condition selects at least {count(findings.settings.min_size, 'row')} and leaves out others."
    best = findings.ranking[0]
    if mined.by_dependence:
        p = p_phrase(min(shown.subgroup.p_dependence for shown in mined.shown), mined.alpha)
        return f"No subgroup shows a changed dependence (at best {p}). {dependence.sensitivity(findings)}"
    if best.quality == 0:
        return "No subgroup's network differs from the whole data's."
    return f"The best candidate is {subgroup.place(mined, best)}. {subgroup.verdict(mined, best)}"


def _finding(mined: Mined) -> str:
    (best, _, _), *others = mined.passed
    place = subgroup.place(mined, best)
    if mined.by_dependence:
        p = p_phrase(best.p_dependence, mined.alpha)
        clearest, *more = subgroup.change_sentences(mined, best)
        sentences = [f"The targets depend on each other differently {place}, {p}.", clearest]
        if more:
            sentences.append(f"{count(len(more), 'more link differs', 'more links differ')}.")
    else:
        sentences = [
            f"The targets' network differs from the whole data's {place}.",
            subgroup.verdict(mined, best),
            edges.constancy_caveat(mined.findings.overview, best) or subgroup.frequency_sentence(mined, best),
        ]
    if n_found := sum(1 for shown in others if shown.subgroup.rank):
        sentences.append(f"{count(n_found, 'more subgroup')} passed.")
    if n_listed := len(others) - n_found:
        sentences.append(f"{count(n_listed, 'listed subgroup')} passed too.")
    return " ".join(filter(None, sentences))


def _between_qualities(minings: list[Mined]) -> str:
    """Point to "dependence" where distances alone found nothing, or say why they pass where it does not."""
    if not any(mined.passed or mined.by_dependence for mined in minings) and any(mined.tested for mined in minings):
        return (
            'Distances between networks need thousands of rows to pass this test. Try quality = "dependence" under '
            "[emm]: it tests the dependence directly, and finds a change in a few hundred rows."
        )
    unconfirmed = {mined.findings.dataset for mined in minings if mined.findings.dependence and not mined.passed}
    if any(mined.passed and mined.findings.dataset in unconfirmed for mined in minings):
        return (
            'A network can also change where targets are only rarer or commoner; "dependence" allows for that. So a '
            "subgroup that passes by its network alone is unusual, but is not shown to have a changed dependence."
        )
    return ""


def _warnings(mined: Mined) -> list[str]:
    findings = mined.findings
    reasons = Counter((failure.identity["stage"], failure.error or failure.status) for failure in findings.failures)
    texts = [f"there is no result for {count(n, *_TASKS[stage])}: {error}" for (stage, error), n in reasons.items()]
    done, asked = len(findings.permutations.qualities), findings.settings.permutations
    if done < asked and not mined.by_dependence:
        texts.append(f"the permutation test has only {done:,} of its {asked:,} searches on shuffled data.")
    if mined.passed and findings.dependence and not findings.dependence.covariates_complete:
        texts.append(
            f"the descriptors shift the targets' frequencies in more ways than {findings.dependence.covariates} "
            "covariates can follow. What is left can look like a slightly changed dependence."
        )
    return [f"In {mined.name}, {text}" for text in texts]


def _headline(minings: list[Mined]) -> Table:
    rows: list[list[Value]] = []
    for mined in minings:
        for best, _, _ in (mined.passed or mined.shown)[:1]:
            passed = ("yes" if mined.passed else "no") if mined.tested else None
            rows.append([mined.name, best.description, best.size, p_cell(best.p_verdict, mined.alpha), passed])
    table = without_empty_columns(Table("emm-headline", "", ["Dataset", "Subgroup", "Size", "p", "Passed"], rows))
    table.caption = "The best subgroup of each dataset."
    if "Passed" in table.columns:
        table.caption += f" It passes if p, which allows for the search, is at most {minings[0].alpha:g}."
    return table
