import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from runner import KNN


def plain_probabilities(X, cards, y, weights, row, k, inverse):
    squared = np.zeros(len(X))
    for column, value, card in zip(X.T, row, cards, strict=True):
        if card:
            squared += column != value
            continue
        low, width = np.nanmin(column), np.nanmax(column) - np.nanmin(column)
        column, value = (column - low) / width, (value - low) / width
        known = np.where(np.isnan(column), value, column)
        farthest = np.nan_to_num(np.maximum(known, 1 - known), nan=1)
        squared += np.where(np.isnan(column - value), farthest, column - value) ** 2
    near = squared <= np.sort(squared)[:k][-1]
    votes = weights / (np.sqrt(squared / len(cards)) + 0.001) if inverse else weights
    votes = 1 / len(X) + np.bincount(y[near], votes[near], 3)
    return votes / votes.sum()


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([30, 64, 65, 1031]),
    k=st.sampled_from([1, 2, 7, 50]),
    inverse=st.booleans(),
)
def test_the_kernel_equals_a_plain_version(seed, n_rows, k, inverse):
    random = np.random.default_rng(seed)
    cards = np.array([0, 4, 0, 4])
    X, test = random.integers(4, size=(n_rows, 4)) * 1.0, random.integers(4, size=(6, 4)) * [2.0, 1, 1, 1]
    for table in (X, test):
        table[random.random(table.shape) < 0.15] = np.nan
    y, weights = random.integers(3, size=n_rows, dtype=np.int32), random.random(n_rows)
    learner = KNN(k=k, weighting="inverse" if inverse else "none")
    learner.fit_arrays(X, cards, y, 3, weights)
    expected = [plain_probabilities(X, cards, y, weights, row, k, inverse) for row in test]
    np.testing.assert_allclose(learner.predict_arrays(test).probabilities, expected)


def test_equal_votes_go_to_the_first_class_in_any_row_order():
    X, y = np.array([-1, -2, -5, -7, 1, 2, 5, 7])[:, None], np.repeat([0, 1], 4)
    X = np.vstack([X, [[-8], [8]]])
    y = np.append(y, [0, 1])
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(y))
        first, second = KNN(k=10, weighting="inverse").fit(X[order], y[order]).predict_proba([[0]])[0]
        assert first == second


def test_an_infinite_value_is_the_end_of_the_range():
    learner = KNN().fit([[0], [1], [9], [10]], list("abcd"))
    assert learner.predict_arrays(np.array([[-np.inf], [np.inf]])).probabilities.argmax(axis=1).tolist() == [0, 3]
