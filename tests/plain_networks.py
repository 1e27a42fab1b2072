"""Plain versions of the compiled kernels, written from the definitions, and data to try them on."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import chi2, chi2_contingency

from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import BUILTIN
from runner.datasets.to_table import to_table


def tables(X, cards, weights, target, candidate, given):
    """The contingency table of each stratum that occurs."""
    strata = defaultdict(lambda: np.zeros((cards[target], cards[candidate])))
    for row, weight in zip(X.tolist(), weights, strict=True):
        strata[tuple(row[j] for j in given)][row[target], row[candidate]] += weight
    return [table[table.any(axis=1)][:, table.any(axis=0)] for table in strata.values()]


def statistic(strata, name):
    power = "pearson" if name == "chi2" else "log-likelihood"
    return sum(chi2_contingency(t, correction=False, lambda_=power).statistic for t in strata if min(t.shape) > 1)


def family_score(X, cards, weights, child, parents, name, penalty=1.0, prior=1.0):
    counts = defaultdict(lambda: np.zeros(cards[child]))
    for row, weight in zip(X.tolist(), weights, strict=True):
        counts[tuple(row[j] for j in parents)][row[child]] += weight
    n = np.array(list(counts.values()))
    if name == "k2":
        whole = prior * cards[child]
        return (gammaln(n + prior) - gammaln(prior)).sum() - (gammaln(n.sum(axis=1) + whole) - gammaln(whole)).sum()
    likelihood = (n * np.log(np.where(n > 0, n / n.sum(axis=1, keepdims=True), 1))).sum()
    parameters = (cards[child] - 1) * np.prod([float(cards[j]) for j in parents])
    return likelihood - penalty * np.log(max(weights.sum(), 1)) / 2 * parameters


def strength(X, cards, weights, target, candidate, given, name, alpha=0.05, penalty=1.0, df="full"):
    if name in ("bic", "k2"):
        more, fewer = (family_score(X, cards, weights, target, p, name, penalty) for p in ([*given, candidate], given))
        return more - fewer
    strata = tables(X, cards, weights, target, candidate, given)
    degrees = (cards[target] - 1) * (cards[candidate] - 1) * np.prod(cards[list(given)])
    if df == "adjusted":
        degrees = sum((t.shape[0] - 1) * (t.shape[1] - 1) for t in strata if t.size)
    return np.log(alpha) - (chi2.logsf(statistic(strata, name), degrees) if degrees else 0)


def iamb(X, cards, weights, target, seed, name, shrink=True, **settings):
    """SeededIAMB as on the slides: the blanket, and the size of each question's conditioning set."""
    blanket, asked = sorted(seed), []

    def ask(candidate, given):
        asked.append(len(given))
        return round(strength(X, cards, weights, target, candidate, given, name, **settings), 7)

    while strengths := {j: ask(j, blanket) for j in range(len(cards)) if j != target and j not in blanket}:
        best = max(strengths, key=strengths.get)
        if strengths[best] <= 0:
            break
        blanket.append(best)
    for member in list(blanket) if shrink else []:
        if ask(member, [j for j in blanket if j != member]) <= 0:
            blanket.remove(member)
    return sorted(blanket), asked


def log_probabilities(X, cards, weights, parents, rows, smoothing=1.0):
    """Rows × attributes, by comparing each row with all the training rows."""
    result = np.empty(rows.shape)
    for j, given in enumerate(parents):
        alike = (rows[:, None, given] == X[None, :, given]).all(axis=2)
        joint = (alike & (rows[:, None, j] == X[None, :, j])) @ weights
        result[:, j] = np.log((joint + smoothing) / (alike @ weights + smoothing * cards[j]))
    return result


def tangled(seed, n_rows, cards):
    """Rows in which each attribute often copies one of the two before it."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, cards, (n_rows, len(cards))).astype(np.int32)
    for j in range(1, len(cards)):
        source = X[np.arange(n_rows), rng.integers(max(j - 2, 0), j, n_rows)]
        X[:, j] = np.where(rng.random(n_rows) < rng.uniform(0.3, 0.9), source % cards[j], X[:, j])
    return X


@pytest.fixture(scope="session")
def plain():
    return SimpleNamespace(
        family_score=family_score, strength=strength, iamb=iamb, log_probabilities=log_probabilities, tangled=tangled
    )


@pytest.fixture(scope="session")
def known_network():
    """20,000 rows from 0 → 2 ← 1, 2 → 3 → 5 ← 4, with 6 apart; and the graph, as [child, parent]."""
    parents = {2: [0, 1], 3: [2], 5: [3, 4]}
    rng = np.random.default_rng(3)
    X, graph = np.zeros((20_000, 7), np.int32), np.zeros((7, 7), bool)
    for j in range(7):
        graph[j, parents.get(j, [])] = True
        X[:, j] = rng.random(len(X)) < (0.1 + 0.8 * X[:, parents[j]].mean(axis=1) if j in parents else 0.5)
    return X, graph


@pytest.fixture(scope="session")
def three_classes():
    """X, cards, y, the number of classes and weights. The classes differ in size, and a fourth has no rows."""
    cards = np.array([2, 3, 2, 4, 3])
    parts = [tangled(seed, n_rows, cards) for seed, n_rows in enumerate([60, 150, 100])]
    parts[2] = parts[2][:, [2, 4, 0, 3, 1]]
    y = np.repeat(np.arange(3, dtype=np.int32), [len(part) for part in parts])
    return np.ascontiguousarray(np.vstack(parts)), cards, y, 4, np.random.default_rng(0).choice([0.5, 1, 2], len(y))


@pytest.fixture(scope="session")
def shipped():
    return lambda name: read_arff(BUILTIN[name].path)


@pytest.fixture(scope="session")
def table_of(shipped):
    return lambda name: to_table(shipped(name))
