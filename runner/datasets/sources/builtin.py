"""The shipped datasets, which an experiment file names as ``builtin:NAME``."""

from pathlib import Path
from typing import NamedTuple

from runner.shipped import DATA


class Builtin(NamedTuple):
    """A shipped file, and what is known about its columns."""

    path: Path
    class_name: str | None = None
    """None where the class is the last attribute, and for multi-label data."""
    drop: tuple[str, ...] = ()


UCI: tuple[str, ...] = (
    "australian", "autos", "balance", "breast-cancer", "breast-w", "car", "cmc",
    "diabetes", "ecoli", "heart", "hepatitis", "ionosphere", "iris", "kr-vs-kp",
    "labor", "mushroom", "nursery", "page-blocks", "post-op", "segment", "soybean",
    "spambase", "vehicle", "vote", "vowel", "waveform", "wine", "zoo",
)  # fmt: skip
"""The datasets of Gámez, Mateo, Nielsen and Puerta (2008), which ``builtin:uci`` stands for."""

MULTILABEL: tuple[str, ...] = ("emotions", "yeast")
REGRESSION: tuple[str, ...] = ("cpu", "diabetes-progression", "engel", "grunfeld")

BUILTIN: dict[str, Builtin] = {
    **{name: Builtin(DATA / "uci" / f"{name}.arff") for name in UCI},
    **{name: Builtin(DATA / "multilabel" / f"{name}.arff") for name in MULTILABEL},
    **{name: Builtin(DATA / "regression" / f"{name}.arff") for name in REGRESSION},
    "messages": Builtin(DATA / "text" / "messages.arff"),
    "wine": Builtin(DATA / "uci" / "wine.arff", class_name="class"),
    "zoo": Builtin(DATA / "uci" / "zoo.arff", drop=("animal",)),
}
