"""The collections of datasets on which we are compared with Weka."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.reading import read_data
from runner.datasets.sources.builtin import BUILTIN, REGRESSION, UCI

ALTERED = ("autos", "balance", "breast-cancer", "diabetes", "ecoli", "heart", "hepatitis", "vote", "vowel", "wine")
SHAPES = [(40, 25, 3, 0), (500, 8, 2, 0, 0), (150, 200), (135, 60, 0), (1, 12, 12, 12)]


def collection(name: str) -> dict[str, Dataset]:
    """The datasets that a name stands for.

    It is ``uci``, ``regression``, ``weighted``, ``missing``, ``many-valued``, a built-in dataset, a file, or a folder
    of ARFF files. ``weighted:``, ``unweighted:`` or ``missing:`` before any of these alters its datasets.
    """
    how, _, source = name.partition(":")
    if how in ALTERATIONS:
        datasets = collection(source) if source else {one: read_data(f"builtin:{one}") for one in ALTERED}
        return {one: ALTERATIONS[how](dataset, seed) for seed, (one, dataset) in enumerate(datasets.items())}
    if name in ("uci", "regression"):
        return {one: read_data(f"builtin:{one}") for one in (UCI if name == "uci" else REGRESSION)}
    if name == "many-valued":
        return {str(cards): many_valued(cards, seed) for seed, cards in enumerate(SHAPES)}
    if name in BUILTIN:
        return {name: read_data(f"builtin:{name}")}
    paths = sorted(Path(name).glob("*.arff")) if Path(name).is_dir() else [Path(name)]
    return {path.stem: read_data(path) for path in paths}


def weighted(dataset: Dataset, seed: int) -> Dataset:
    """Give rows weights around 1 or, for odd seeds, around 20, and 0 to a row in twenty."""
    random = np.random.default_rng(seed)
    weights = random.lognormal(3 * (seed % 2), 0.8, len(dataset.frame)).round(2)
    return replace(dataset, weights=weights * (random.random(len(weights)) > 0.05))


def with_gaps(dataset: Dataset, seed: int) -> Dataset:
    """Remove a fifth of the values, but no class."""
    gaps = np.random.default_rng(seed).random(dataset.frame.shape) < 0.2
    gaps[:, dataset.frame.columns.get_loc(dataset.y.name)] = False
    return replace(dataset, frame=dataset.frame.mask(gaps))


def many_valued(cards: tuple[int, ...], seed: int, n_rows: int = 500) -> Dataset:
    """Every attribute bears on the class, some values are rare, and one of the five declared classes never occurs."""
    random = np.random.default_rng(seed)
    attributes, frame, evidence = [], pd.DataFrame(), random.normal(size=(n_rows, 4))
    for j, card in enumerate(cards):
        attribute = Attribute(f"a{j}", "nominal" if card else "numeric", tuple(f"v{i}" for i in range(card)))
        attributes.append(attribute)
        if card:
            codes = (card * random.random(n_rows) ** 2).astype(int)
            frame[attribute.name] = pd.Categorical.from_codes(codes, attribute.values)
            evidence += random.normal(size=(card, 4))[codes]
        else:
            frame[attribute.name] = numbers = random.normal(size=n_rows).round(2)
            evidence += np.outer(numbers, random.normal(size=4))
    frame = frame.mask(random.random(frame.shape) < 0.03)
    frame["class"] = pd.Categorical.from_codes(np.array([0, 1, 3, 4])[evidence.argmax(axis=1)], list("abcde"))
    return Dataset("generated", [*attributes, Attribute("class", "nominal", tuple("abcde"))], frame)


ALTERATIONS = {"weighted": weighted, "unweighted": lambda data, _: replace(data, weights=None), "missing": with_gaps}
