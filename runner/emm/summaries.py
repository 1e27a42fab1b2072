"""Datasets and subgroups as the records that are stored, so that a report needs no data file."""

from typing import Any

import numpy as np

from runner.emm.conditions import Descriptors, Pattern
from runner.emm.data import MiningData, present_state
from runner.emm.descriptions import describe, in_words, value_text
from runner.emm.distance.quality import split_entropy
from runner.emm.results import Members, Overview, Places, Summary
from runner.emm.settings import EmmSettings
from runner.networks.bitsets import sizes, unpack


def overview(data: MiningData, settings: EmmSettings) -> Overview:
    descriptors, places = data.descriptors, None
    if data.map_columns:
        coordinates = descriptors.data[list(data.map_columns)]
        known = np.isfinite(coordinates).all(axis=0)
        names = [descriptors.names[column] for column in data.map_columns]
        places = Places(names=names, rows=data.rows[known].tolist(), coordinates=coordinates[:, known].tolist())
    counts = [
        np.bincount(codes, minlength=card).tolist() for codes, card in zip(data.targets.T, data.cards, strict=True)
    ]
    return Overview(
        settings=settings,
        digest=data.digest,
        n_rows=descriptors.n_rows,
        n_descriptors=len(descriptors.names),
        n_groups=None if data.groups is None else int(data.groups.max()) + 1,
        targets=list(data.target_names),
        states=[list(states) for states in data.states],
        present=[present_state(states) for states in data.states],
        counts=counts,
        listed=list(data.listed),
        map=places,
        notes=data.notes,
        warnings=data.warnings,
    )


def summarise(descriptors: Descriptors, pattern: Pattern, **figures: Any) -> Summary:
    """A subgroup's description and size, with the ``figures`` that its quality gives."""
    size = sizes(descriptors.select(pattern))
    return Summary(
        description=describe(pattern, descriptors),
        words=in_words(pattern, descriptors),
        conditions=len(pattern),
        size=int(size),
        entropy=float(split_entropy(size, descriptors.n_rows)),
        **figures,
    )


def members(data: MiningData, pattern: Pattern) -> Members:
    descriptors = data.descriptors
    inside = unpack(descriptors.select(pattern), descriptors.n_rows)
    described = [
        (descriptors.names[j], [value_text(descriptors, j, value) for value in descriptors.data[j, inside].tolist()])
        for j in dict.fromkeys(condition.column for condition in pattern)
    ]
    return Members(rows=data.rows[inside].tolist(), described=described, targets=data.targets[inside].T.tolist())
