import json

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax

from runner import KDB, TAN, ChiSqDN, MultiBN, MultiDN, NaiveBayes, WeightedMultiDN
from runner.learners.bayes import multinet, weighted_multidn

STRATEGIES = ["none", "best_logl", "threshold_logl", "first", "intersection", "union"]
LEARNERS = [
    MultiDN(),
    MultiDN(test="g2", reuse="best_logl"),
    MultiDN(test="chi2", df="adjusted", reuse="union"),
    WeightedMultiDN(),
    NaiveBayes(discretize=True),
    TAN(),
    TAN(tree="cmi"),
    KDB(k=3),
    *(MultiBN(search=search) for search in ("bic", "k2", "pc")),
    ChiSqDN(),
]


def fit(learner, *arrays):
    learner.fit_arrays(*arrays)
    return learner


def plain_multidn(plain, X, cards, y, weights, test, reuse):
    """Each class's blankets, and the sizes of the conditioning sets asked about."""
    blankets, asked, attributes = {}, [], range(len(cards))
    for c in sorted(set(y), key=lambda c: -weights[y == c].sum()):

        def score(i, parents, c=c):
            logs = plain.log_probabilities(X[y == i], cards, weights[y == i], parents, X[y == c])
            return np.average(logs, axis=0, weights=weights[y == c])

        scores = {i: (score(i, blankets[i]), score(i, [[]] * len(cards))) for i in blankets}
        found = []
        for j in attributes:
            earlier = [set(blankets[i][j]) for i in blankets]
            above = [i for i in blankets if scores[i][0][j] > scores[i][1][j]]
            sources = {
                "none": [],
                "first": earlier[:1],
                "union": earlier,
                "intersection": [set.intersection(*earlier)] if earlier else [],
                "threshold_logl": [blankets[i][j] for i in above],
                "best_logl": [blankets[i][j] for i in sorted(above, key=lambda i: -scores[i][0][j])[:1]],
            }
            blanket, sizes = plain.iamb(X[y == c], cards, weights[y == c], j, set().union(*sources[reuse]), test)
            found.append(blanket)
            asked += sizes
        blankets[c] = found
    return blankets, asked


def plain_posterior(plain, arrays, parents, smoothing=1.0):
    X, cards, y, n_classes, weights = arrays
    scores = [
        np.log(weights[y == c].sum() + smoothing)
        + plain.log_probabilities(X[y == c], cards, weights[y == c], parents[c], X, smoothing).sum(axis=1)
        for c in range(n_classes)
    ]
    return softmax(np.column_stack(scores), axis=1)


@pytest.mark.parametrize("reuse", STRATEGIES)
@pytest.mark.parametrize("test", ["bic", "g2"])
def test_multidn_equals_the_plain_version(plain, three_classes, test, reuse):
    X, cards, y, _, weights = three_classes
    model = fit(MultiDN(test=test, reuse=reuse), *three_classes)
    blankets, asked = plain_multidn(plain, X, cards, y, weights, test, reuse)
    expected = [blankets[0], blankets[1], blankets[2], [[]] * 5]
    assert model.details() == {"calls": len(asked), "complexity": sum(asked) + 2 * len(asked), "blankets": expected}
    assert model.predict_arrays(X).probabilities == pytest.approx(plain_posterior(plain, three_classes, expected))


def test_the_strategies_all_differ_on_real_data(shipped):
    data = shipped("soybean")
    assert len({MultiDN(reuse=reuse).fit(data.X, data.y).complexity_ for reuse in STRATEGIES}) == 6


@pytest.mark.parametrize("learner", [TAN(smoothing=0.3), KDB(k=2), MultiBN(), MultiBN(search="pc")], ids=repr)
def test_baselines_predict_by_their_networks(plain, three_classes, learner):
    fit(learner, *three_classes)
    parents = learner.parents_ if isinstance(learner, MultiBN) else [learner.parents_] * 4
    assert any(parents[1])
    expected = plain_posterior(plain, three_classes, parents, getattr(learner, "smoothing", 1))
    assert learner.predict_arrays(three_classes[0]).probabilities == pytest.approx(expected)


def test_kdb_without_parents_is_naive_bayes(shipped):
    data = shipped("iris")
    naive = NaiveBayes(discretize=True).fit(data.X, data.y)
    assert KDB(k=0).fit(data.X, data.y).predict_proba(data.X) == pytest.approx(naive.predict_proba(data.X))


def test_chisqdn_equals_the_plain_version(plain, three_classes):
    X, cards, y, n_classes, weights = three_classes
    whole, all_cards = np.column_stack([X, y]), np.append(cards, n_classes)
    parents = [plain.iamb(whole, all_cards, weights, j, [], "chi2", shrink=False)[0] for j in range(6)]
    supposed = [np.column_stack([X, np.full(len(X), c)]) for c in range(n_classes)]
    scores = [plain.log_probabilities(whole, all_cards, weights, parents, rows).sum(axis=1) for rows in supposed]
    model = fit(ChiSqDN(), *three_classes)
    assert model.parents_ == parents
    assert model.predict_arrays(X).probabilities == pytest.approx(softmax(np.column_stack(scores), axis=1))


def test_weighted_multidn_minimises_its_loss_on_rows_really_left_out(three_classes):
    X, cards, y, n_classes, _ = three_classes
    arrays = (X, cards, y, n_classes, np.ones(len(y)))
    graphs = [fit(MultiDN(**settings), *arrays).blankets_ for settings in ({}, {"test": "g2", "df": "adjusted"})]

    def features(counted):
        """Rows × classes × local models, where row r is predicted from the rows that ``counted[r]`` marks."""
        result = np.empty((len(X), n_classes, 3, len(cards)))
        for c, j in np.ndindex(n_classes, len(cards)):
            rows, same = counted & (y == c), X[:, None, j] == X[None, :, j]
            marginal = result[:, c, 0, j] = ((rows & same).sum(axis=1) + 1) / (rows.sum(axis=1) + cards[j])
            for model, blankets in enumerate(graphs, 1):
                alike = rows & (X[:, None, blankets[c][j]] == X[None, :, blankets[c][j]]).all(axis=2)
                result[:, c, model, j] = ((alike & same).sum(axis=1) + 4 * marginal) / (alike.sum(axis=1) + 4)
        return np.log(result).reshape(len(X), n_classes, -1)

    def log_posterior(logs, point):
        return log_softmax(logs @ point[:15] + point[15:] + np.log(np.bincount(y, minlength=4) + 1), axis=1)

    left_out = features(~np.eye(len(X), dtype=bool))
    start = np.array([0.2] * 15 + [0] * 4)

    def loss(point):
        return 5 * ((point - start) ** 2).sum() - log_posterior(left_out, point)[np.arange(len(y)), y].sum()

    model = fit(WeightedMultiDN(), *arrays)
    found = np.concatenate([model.weights_.ravel(), model.biases_])
    assert np.abs(approx_fprime(found, loss)).max() < 0.02 < 1 < np.abs(approx_fprime(start, loss)).max()
    everyone = features(np.ones((len(X), len(X)), bool))
    assert model.predict_arrays(X).probabilities == pytest.approx(np.exp(log_posterior(everyone, found)))


def test_weighted_multidn_fits_its_weights_on_a_sample_past_the_memory_limit(monkeypatch, three_classes):
    X = three_classes[0]
    whole = fit(WeightedMultiDN(), *three_classes)
    monkeypatch.setattr(weighted_multidn, "MOST_FEATURES", 200 * 4 * 15)
    sampled = fit(WeightedMultiDN(), *three_classes)
    assert not np.allclose(sampled.weights_, whole.weights_)
    assert (sampled.weights_ == fit(WeightedMultiDN(), *three_classes).weights_).all()
    assert np.abs(sampled.predict_arrays(X).probabilities - whole.predict_arrays(X).probabilities).mean() < 0.05


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
class TestEveryLearner:
    def test_a_weight_is_that_many_rows_in_any_order(self, three_classes, learner):
        X, cards, y, n_classes, _ = three_classes
        rng = np.random.default_rng(1)
        times = rng.integers(0, 4, len(y))
        rows = rng.permutation(np.repeat(np.arange(len(y)), times))
        weighted = fit(learner, X, cards, y, n_classes, times.astype(float)).predict_arrays(X).probabilities
        repeated = fit(learner, X[rows], cards, y[rows], n_classes, np.ones(len(rows))).predict_arrays(X).probabilities
        assert weighted == pytest.approx(repeated, abs=1e-6)

    def test_the_arrays_are_left_alone_and_details_are_json(self, three_classes, learner):
        before = [np.copy(array) for array in three_classes]
        details = fit(learner, *three_classes).details()
        assert json.loads(json.dumps(details)) == details
        assert all(np.array_equal(a, b) for a, b in zip(before, three_classes, strict=True))

    def test_predicting_in_blocks_changes_nothing(self, monkeypatch, three_classes, learner):
        X = three_classes[0]
        whole = fit(learner, *three_classes).predict_arrays(X).probabilities
        monkeypatch.setattr(multinet, "_CELLS_AT_ONCE", 500)
        assert (learner.predict_arrays(X).probabilities == whole).all()
        assert learner.predict_arrays(X[:0]).probabilities.shape == (0, 4)

    @pytest.mark.parametrize("cards", [[], [1], [1, 1, 1]], ids=["no attribute", "a constant", "constants"])
    def test_without_information_the_larger_class_wins(self, learner, cards):
        X, y = np.zeros((5, len(cards)), np.int32), np.array([0, 1, 1, 1, 1], np.int32)
        probabilities = fit(learner, X, np.array(cards, np.int64), y, 2, np.ones(5)).predict_arrays(X).probabilities
        assert (probabilities[:, 1] > 0.7).all()

    @pytest.mark.parametrize(
        ("cards", "n_classes"),
        [([2] * 150, 2), ([2] + [5000] * 8, 2), ([100, 3, 3], 100)],
        ids=["attributes", "values", "classes"],
    )
    def test_many_attributes_values_or_classes(self, learner, cards, n_classes):
        X = np.random.default_rng(0).integers(0, cards, (1000 if n_classes > 2 else 150, len(cards)), np.int32)
        y = X[:, 0].copy()
        model = fit(learner, X, np.array(cards), y, n_classes, np.ones(len(y)))
        probabilities = model.predict_arrays(X).probabilities
        assert probabilities.sum(axis=1) == pytest.approx(1)
        assert (probabilities.argmax(axis=1) == y).mean() > 0.6
