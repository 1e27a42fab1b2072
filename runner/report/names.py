"""Names for display and for files. Full names stay in the CSV files and in the table of learners."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from anyascii import anyascii

from runner.study import LearnerInfo

LABEL_WIDTH = 36
_WEKA_PACKAGE = re.compile(r"^weka\.classifiers\.([a-z]\w*\.)*")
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


def entry_label(learner: LearnerInfo) -> str:
    """Name a learner's entry: as the user did or, where it is named by its kind, class or Weka line, by its title.

    >>> entry_label(LearnerInfo("AdaBoostM1", "ada_boost", "AdaBoostM1", title="AdaBoostM1 (J48)"))
    'AdaBoostM1 (J48)'
    >>> entry_label(LearnerInfo("", "weka", "Bagging -I 50 -W J48", title="Bagging (J48)"))
    'Bagging (J48)'
    """
    entry = _WEKA_PACKAGE.sub("", learner.entry)
    if learner.named:
        return entry
    classes = {learner.title.partition(" (")[0], learner.scheme.partition(" ")[0].rpartition(".")[2]}
    start, _, options = entry.partition(" ")
    is_nested_line = start in classes and learner.title != start and re.search(r"(?:^| )-[WBF] ", options)
    return learner.title if learner.title and (entry in {learner.kind, *classes} or is_nested_line) else entry


def learner_labels(learners: Sequence[LearnerInfo]) -> dict[str, str]:
    """Give each learner's full name a label for the report. No two are the same; pass all the study's learners.

    >>> name = "multidn (test=bic, reuse=first)"
    >>> grid = {"test": "bic", "reuse": "first"}
    >>> learner_labels([LearnerInfo(name, "multidn", "multidn", grid=grid, title="MultiDN")])[name]
    'MultiDN (bic, first)'
    """
    labels = {}
    for learner in learners:
        label = entry_label(learner) if learner.name == learner.entry else _WEKA_PACKAGE.sub("", learner.name)
        labels[learner.name] = " ".join((_grid_label(learner) if in_grid(learner) else label).split())
    uses = Counter(labels.values())
    return {name: name if uses[label] > 1 or label in labels else label for name, label in labels.items()}


def _grid_label(learner: LearnerInfo) -> str:
    """The entry's label with the variant's values. A learner or filter that the title names is not named again.

    >>> grid = {"base": "J48", "n_rounds": 5}
    >>> _grid_label(LearnerInfo("", "ada_boost", "ada_boost", grid=grid, title="AdaBoostM1 (J48)"))
    'AdaBoostM1 (J48, n_rounds=5)'
    """
    label, rest = entry_label(learner), dict(learner.grid)
    for key, value in learner.grid.items() if label == learner.title else ():
        titles = [str(value), str(value).rpartition(" (")[0]]  # The value may end in the scheme's settings.
        named = (re.search(rf"(?<=[ (]){re.escape(title)}(?!\w)", label) for title in titles if title[:1].isupper())
        if found := next(filter(None, named), None):
            label = label[: found.start()] + rest.pop(key) + label[found.end() :]
    return f"{label} ({variant_label(replace(learner, grid=rest))})".replace(") (", ", ") if rest else label


def file_labels(learners: Sequence[LearnerInfo]) -> dict[str, str]:
    """Name each learner for the names of files. Papers read those files in place, so these labels never change."""
    names = {each.name: f"{each.entry} ({variant_label(each)})" if in_grid(each) else each.name for each in learners}
    return {name: shorten(_WEKA_PACKAGE.sub("", label), 48) for name, label in names.items()}


def in_grid(learner: LearnerInfo) -> bool:
    """Whether its name is its entry's, followed by its values on the grid."""
    return bool(learner.grid) and learner.name.startswith(f"{learner.entry} (") and learner.name.endswith(")")
