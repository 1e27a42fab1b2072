"""Transformers and samplers before a learner. They are fitted on training rows, and samplers never touch test rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from runner.datasets.to_table import encode_frame
from runner.errors import InputError
from runner.experiment.prepared import Fold, cpu_seconds
from runner.experiment.recipe import Recipe
from runner.learners.adapters.outside import Labels, inputs, weight_arguments


@dataclass
class Stepped:
    """Rows as the last step left them, with ``y`` as outside code sees it."""

    train: Any
    test: Any
    y: np.ndarray
    weights: np.ndarray
    cards: np.ndarray | None
    """Which columns are still nominal; None once a step has made new ones."""
    rows: np.ndarray | None
    """Positions in the training fold, as long as steps have only picked rows."""
    seconds: float


def apply_steps(recipe: Recipe, fold: Fold, labels: Labels, seed: int) -> Stepped:
    train, test, seconds = inputs(fold, recipe.input)
    start = cpu_seconds()
    cards = _input_cards(fold, recipe.input)
    data = Stepped(train, test, labels.encode(fold.y), fold.weights, cards, np.arange(len(fold.y)), seconds)
    for component in recipe.steps:
        step = component.build(seed, labels.by_name)
        (_resample if hasattr(step, "fit_resample") else _transform)(step, data)
    data.seconds += cpu_seconds() - start
    return data


def _input_cards(fold: Fold, form: str) -> np.ndarray | None:
    if form == "frame":
        return None  # its columns carry their own types
    if form == "binned":
        return fold.view("binned").cards
    return np.repeat(np.where(fold.cards > 0, 2, 0), np.where(fold.cards > 2, fold.cards, 1))


def _transform(step: Any, data: Stepped) -> None:
    weights = weight_arguments(step, data.weights)
    if hasattr(step, "fit_transform"):
        data.train = step.fit_transform(data.train, data.y.copy(), **weights)
    else:
        step.fit(data.train, data.y.copy(), **weights)
        data.train = step.transform(data.train)
    n_test = np.shape(data.test)[0]
    data.test = step.transform(data.test)
    if (np.shape(data.train)[0], np.shape(data.test)[0]) != (len(data.y), n_test):
        raise InputError(
            f"{type(step).__name__} changed the number of rows, which only a step with fit_resample may do"
        )
    data.cards = data.cards[step.get_support()] if data.cards is not None and hasattr(step, "get_support") else None
    data.rows = None


def _resample(step: Any, data: Stepped) -> None:
    data.train, y = step.fit_resample(data.train, data.y.copy())
    data.y = np.asarray(y)
    # With shrinkage, RandomOverSampler says which rows it drew but then moves them.
    picked = None if getattr(step, "shrinkage", None) else getattr(step, "sample_indices_", None)
    if picked is not None and len(picked) == len(data.y):
        data.weights, data.rows = data.weights[picked], None if data.rows is None else data.rows[picked]
    elif (data.weights == 1).all():
        data.weights, data.rows = np.ones(len(data.y)), None
    else:
        raise InputError(f"the rows have weights, which {type(step).__name__} cannot give to the rows that it makes")


def as_fold(data: Stepped, fold: Fold, labels: Labels) -> Fold:
    """The steps' result as a fold, for our learners and Weka's. What was nominal stays so wherever it can."""
    start = cpu_seconds()
    y = labels.decode(data.y, "the resampled y")
    if data.rows is not None:
        result = replace(fold, train=fold.train[data.rows], y=y, weights=data.weights)
        return replace(result, seconds=data.seconds + cpu_seconds() - start)
    frames = [pd.DataFrame(X.toarray() if sparse.issparse(X) else X) for X in (data.train, data.test)]
    train, cards, values = encode_frame(frames[0])
    test = encode_frame(frames[1], values)[0]
    if data.cards is not None:
        both = np.vstack([train, test])
        cards = np.where(((both == both.round()) & (both >= 0) & (both < data.cards)).all(axis=0), data.cards, 0)
        values = tuple(tuple(map(str, range(card))) for card in cards)
    if not len(cards):
        raise InputError("the steps left no attribute to learn from")
    names = tuple(f"x{column + 1}" for column in range(len(cards)))
    seconds = data.seconds + cpu_seconds() - start
    return Fold(train, test, cards.astype(np.int64), y, data.weights, names, values, fold.classes, seconds)
