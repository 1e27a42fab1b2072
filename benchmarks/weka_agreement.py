"""Print the share of test rows on which each learner predicts the class that Weka predicts, on the same ten folds.

python benchmarks/weka_agreement.py [--other FILE.arff ...] [--cache FOLDER] [--only KIND ...] [--details]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from weka_side import PAIRS, Pair, builtin, run_ours, run_weka

from runner.datasets.reading import read_arff
from runner.datasets.sources.builtin import UCI
from runner.datasets.table import Problem
from runner.datasets.to_table import to_problem

ALTERED = ("autos", "balance", "breast-cancer", "diabetes", "ecoli", "heart", "hepatitis", "vote", "vowel", "wine")


def weighted(problem: Problem, seed: int) -> Problem:
    """Weights around 1 or, for odd seeds, around 20, and 0 for a row in twenty."""
    random = np.random.default_rng(seed)
    weights = random.lognormal(3 * (seed % 2), 0.8, len(problem.y)).round(2)
    return replace(problem, weights=weights * (random.random(len(weights)) > 0.05))


def with_gaps(problem: Problem, seed: int) -> Problem:
    gaps = np.random.default_rng(seed).random(problem.X.shape) < 0.2
    return replace(problem, X=np.where(gaps, np.nan, problem.X))


def many_valued(cards: tuple[int, ...], seed: int, n_rows: int = 500) -> Problem:
    """Every attribute bears on the class, some values are rare, and one of the five declared classes never occurs."""
    random = np.random.default_rng(seed)
    X, evidence = np.empty((n_rows, len(cards))), random.normal(size=(n_rows, 4))
    for j, card in enumerate(cards):
        if card:
            codes = (card * random.random(n_rows) ** 2).astype(int)
            X[:, j], evidence = codes, evidence + random.normal(size=(card, 4))[codes]
        else:
            X[:, j] = random.normal(size=n_rows).round(2)
            evidence += X[:, [j]] * random.normal(size=4)
    X[random.random(X.shape) < 0.03] = np.nan
    return Problem(
        X=X,
        cards=np.array(cards),
        y=np.array([0, 1, 3, 4], np.int32)[evidence.argmax(axis=1)],
        weights=np.ones(n_rows),
        names=tuple(f"a{j}" for j in range(len(cards))),
        values=tuple(tuple(map(str, range(card))) for card in cards),
        classes=tuple("abcde"),
        class_name="class",
    )


def collections(other: list[Path]) -> dict[str, dict[str, Problem]]:
    uci = {name: builtin(name) for name in UCI}
    shapes = [(40, 25, 3, 0), (500, 8, 2, 0, 0), (150, 200), (135, 60, 0), (1, 12, 12, 12)]
    return {
        "UCI": uci,
        **({"other": {path.stem: to_problem(read_arff(path)) for path in other}} if other else {}),
        "weighted": {name: weighted(uci[name], seed) for seed, name in enumerate(ALTERED)},
        "missing": {name: with_gaps(uci[name], seed) for seed, name in enumerate(ALTERED)},
        "many-valued": {str(cards): many_valued(cards, seed) for seed, cards in enumerate(shapes)},
    }


def affordable(problem: Problem, pair: Pair) -> bool:
    """Whether Weka finishes in about a minute."""
    n_rows, n_inputs = len(problem.y), np.maximum(problem.cards, 1).sum()
    if pair.kind == "mlp" and not pair.settings:
        return n_rows * n_inputs**2 <= 250_000
    if pair.settings and n_rows * len(problem.cards) > 500_000:
        return False
    return n_rows <= 1000 or pair.kind not in ("svm", "mlp") or not pair.settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--other", nargs="+", type=Path, default=[], metavar="FILE", help="further ARFF files")
    parser.add_argument("--cache", type=Path, help="keep Weka's output in this folder, and reuse it")
    parser.add_argument("--only", nargs="+", metavar="KIND", choices=sorted({pair.kind for pair in PAIRS.values()}))
    parser.add_argument("--details", action="store_true", help="also list each dataset on which a row differs")
    arguments = parser.parse_args()

    data = collections(arguments.other)
    print(f"| Weka | {' | '.join(data)} | lowest on a dataset | probabilities |\n|---|{'--:|' * len(data)}---|--:|")
    details = []
    for label, pair in PAIRS.items():
        if arguments.only and pair.kind not in arguments.only:
            continue
        cases = [(group, name) for group in data for name in data[group] if affordable(data[group][name], pair)]
        theirs = run_weka([(data[group][name], pair) for group, name in cases], arguments.cache)
        same, close = {}, []
        for (group, name), weka in zip(cases, theirs, strict=True):
            ours = run_ours(data[group][name], pair).probabilities
            same[group, name] = equal = ours.argmax(axis=1) == weka.probabilities.argmax(axis=1)
            close.append(np.abs(ours - weka.probabilities).max(axis=1) <= 1e-6)
            if not (equal & close[-1]).all():
                counts = f"{np.count_nonzero(~equal)} classes and {np.count_nonzero(~close[-1])} probability vectors"
                details.append(f"{label}, {group}, {name}: of {len(equal)} rows, {counts} differ")
        cells = []
        for group in data:
            parts = [equal for case, equal in same.items() if case[0] == group]
            count = "" if len(parts) == len(data[group]) else f" ({len(parts)})"
            cells.append(percent(np.concatenate(parts)) + count if parts else "–")
        worst = min(same, key=lambda case: same[case].mean())
        lowest = percent(same[worst]) + ("" if same[worst].all() else f", {worst[1]} ({worst[0]})")
        print(f"| `{label}` | {' | '.join(cells)} | {lowest} | {percent(np.concatenate(close))} |", flush=True)
    if arguments.details:
        print("", *details, sep="\n")


def percent(equal: np.ndarray) -> str:
    """Rounded down, so that 100 means every row."""
    return "100" if equal.all() else f"{10_000 * equal.sum() // len(equal) / 100:.2f}"


if __name__ == "__main__":
    main()
