"""Names for display and for files. Full names stay in the CSV files and in the table of learners."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from anyascii import anyascii

from runner.study import LearnerInfo

LABEL_WIDTH = 36
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def safe_name(text: str) -> str:
    """A file stem that is valid on every system and stays in its folder. Different texts may give the same one.

    >>> safe_name("../Größe 50%_x"), safe_name("///"), safe_name("NUL")
    ('grosse-50-x', 'unnamed', 'nul-file')
    """
    stem = re.sub(r"[^a-z0-9]+", "-", anyascii(text).lower()).strip("-")[:80].rstrip("-") or "unnamed"
    return f"{stem}-file" if _WINDOWS_DEVICES.fullmatch(stem) else stem


def safe_names(texts: Iterable[str]) -> list[str]:
    """`safe_name` of each text, numbered where they would collide.

    >>> safe_names(["a b", "A/B", "c"])
    ['a-b', 'a-b-2', 'c']
    """
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for text in texts:
        name = stem = safe_name(text)
        while name in taken:
            uses[stem] += 1
            name = f"{stem}-{uses[stem] + 1}"
        taken[name] = None
    return list(taken)


def shorten(text: str, width: int = LABEL_WIDTH) -> str:
    """One line of at most ``width`` characters, which keeps both ends of the text.

    >>> shorten("a_very_long_attribute_name_17", 16)
    'a_very_lon…me_17'
    """
    text = " ".join(text.split())
    tail = width // 3
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"


def variant_label(learner: LearnerInfo) -> str:
    """What tells a grid's variant from the others: words alone, any other value with its setting's name.

    >>> variant_label(LearnerInfo("", "multidn", "", grid={"test": "bic", "alpha": 0.01}))
    'bic, alpha=0.01'
    """
    return ", ".join(
        value if isinstance(value, str) and value[:1].isalpha() else f"{key.rsplit('.', 1)[-1]}={setting_text(value)}"
        for key, value in learner.grid.items()
    )


def setting_text(value: object) -> str:
    """A setting's value, close to how an experiment file spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={setting_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(setting_text, value)) + "]"
    return str(value)


def short_labels(learners: Sequence[LearnerInfo]) -> dict[str, str]:
    """A short label for each learner's full name. No two are the same; pass all the study's learners.

    >>> name = "multidn (test=bic, reuse=first)"
    >>> short_labels([LearnerInfo(name, "multidn", "multidn", grid={"test": "bic", "reuse": "first"})])[name]
    'multidn (bic, first)'
    """
    labels = {}
    for learner in learners:
        in_grid = learner.grid and learner.name.startswith(f"{learner.entry} (") and learner.name.endswith(")")
        label = f"{learner.entry} ({variant_label(learner)})" if in_grid else learner.name
        labels[learner.name] = shorten(re.sub(r"^weka\.classifiers\.([a-z]\w*\.)*", "", label), 48)
    uses = Counter(labels.values())
    for position, (name, label) in enumerate(labels.items(), 1):
        if label != name and (uses[label] > 1 or label in labels):
            labels[name] = name if len(name) <= 48 else f"{shorten(label, 42)} #{position}"
    return labels
