"""The hybrid MultiDN: its local models beside plain versions, and the whole as a user sees it."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import log_softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, mutual_info_score

import runner
from runner import HybridMultiDN
from runner.learners.bayes.hybrid import contexts, learner, regressions, weights
from runner.learners.bayes.hybrid.rows import Rows, Scale, relevance
from runner.learners.bayes.hybrid.tables import BlanketTables
from runner.learners.inputs import training_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def mixed(n_rows, seed=0, gaps=0.05):
    """The class moves "size", and decides whether "twin" follows or opposes "base". "noise" says nothing."""
    random = np.random.default_rng(seed)
    y = random.integers(3, size=n_rows)
    base = random.normal(size=n_rows)
    X = pd.DataFrame({"noise": random.normal(size=n_rows), "size": 4.0 * (y == 2) + random.normal(size=n_rows)})
    X["base"], X["twin"] = base, np.where(y == 1, base, -base) + random.normal(0, 0.3, n_rows)
    X["colour"] = pd.Categorical.from_codes(random.integers(3, size=n_rows), ["red", "green", "blue"])
    X["shade"] = pd.Categorical(np.where((X.colour == "red") ^ (random.random(n_rows) < 0.05), "light", "dark"))
    return X.mask(random.random(X.shape) < gaps), pd.Series(np.array(["a", "b", "c"])[y], name="kind")


@pytest.fixture(scope="module")
def table():
    table = training_table(*mixed(150), np.random.default_rng(0).uniform(0.5, 2, 150), "classification")[0]
    return replace(table, X=Scale.fit(table).apply(table.X))


def left_out_and_not(table):
    """All rows, left out whole and as if new; and for some of them, the weights without that row."""
    for rows in (Rows(table.X, table.y, table.weights), Rows.new(table.X)):
        yield rows, {i: table.weights - (np.arange(len(table)) == i) * rows.left_out for i in range(0, len(table), 7)}


def test_tables_equal_counts_without_the_row(table):
    part = BlanketTables.fit(table)
    codes, cards = part.bins.transform(table.X), part.pooled.cards
    assert (4, 5) in part.links(0)
    for rows, without in left_out_and_not(table):
        found = part.log_probabilities(rows)
        for i, w in without.items():
            same = codes == codes[i]
            for c, j in np.ndindex(3, 6):
                own, given = w * (table.y == c), same[:, part.blankets[c].parents()[j]].all(axis=1)
                pooled = (w @ same[:, j] + 1) / (w.sum() + cards[j])
                marginal = (own @ same[:, j] + cards[j] * pooled) / (own.sum() + cards[j])
                blanket = (own @ (given & same[:, j]) + 4 * marginal) / (own @ given + 4)
                assert found[:, c, i, j] == pytest.approx(np.log([marginal, blanket]), abs=1e-5)


@pytest.mark.parametrize("pooling", [regressions.CLASS_POOLING, regressions.FULL_POOLING])
def test_regressions_equal_scipys_t_density_of_regressions_fitted_without_the_row(table, pooling):
    columns = regressions.make_columns(table, relevance(table), normal_scores=True)
    part = regressions.Regressions.fit(table, columns, pooling)
    Z = np.nan_to_num([np.interp(table.X[:, j], knots, numbers) for j, knots, numbers in columns]).T
    with_zeros, total = np.vstack([Z, np.zeros(len(columns))]), table.weights.sum()

    def moments(w):
        for c in range(3):
            own = np.append(w * (table.y == c), 0.01)
            yield own.sum(), own @ with_zeros / own.sum(), np.cov(with_zeros.T, aweights=own, ddof=0) * own.sum()

    shrinkage = 1 + len(columns) ** 2 / total
    diagonal = shrinkage * (sum(scatter for _, _, scatter in moments(table.weights)).diagonal() + 1) / total + 0.01
    for rows, without in left_out_and_not(table):
        found = part.log_probabilities(rows)[0]
        for i, w in without.items():
            pooled = (sum(scatter for _, _, scatter in moments(w)) + np.diag(diagonal)) / (total + shrinkage)
            expected = np.zeros((3, 6))
            for c, (size, mean, scatter) in enumerate(moments(w)):
                covariance, offset = (scatter + pooling * pooled) / (size + pooling), Z[i] - mean
                for k, column in enumerate(columns):
                    slopes = np.linalg.solve(covariance[:k, :k], covariance[:k, k])
                    spread = np.sqrt(covariance[k, k] - slopes @ covariance[:k, k])
                    expected[c, column.attribute] += stats.t.logpdf(offset[k], 7, slopes @ offset[:k], spread)
            expected *= ~np.isnan(table.X[i])
            assert found[:, i] - found[0, i] == pytest.approx(expected - expected[0], abs=2e-3)


def test_contexts_equal_counts_without_the_row(table):
    part = contexts.Contexts.fit(table, relevance(table))
    part.trees, X = part.trees[:4], np.where(np.isnan(table.X), part.fill, table.X)
    for rows, without in left_out_and_not(table):
        found = part.log_probabilities(rows)[0]
        for i, w in without.items():
            expected = np.zeros((3, 6))
            for tree in part.trees:
                node, inside = 0, w
                while tree.children[node]:
                    j, cut = tree.attributes[node], tree.cuts[node]
                    passes = X[:, j] == cut if table.cards[j] else X[:, j] < cut
                    same = inside * (passes == passes[i])
                    if not (share := same.sum() / inside.sum()):
                        break
                    conditional = (np.bincount(table.y, same) + share) / (np.bincount(table.y, inside) + 1)
                    expected[:, j] += np.log(conditional / share) / 4
                    node, inside = tree.children[node] + (not passes[i]), same
            assert expected.any() and found[:, i] == pytest.approx(expected, abs=1e-8)


def test_relevance_is_scikit_learns_mutual_information_less_chance():
    X, y = mixed(200, gaps=0)
    found = relevance(training_table(X, y, None, "classification")[0])
    assert found[4] == pytest.approx(mutual_info_score(X.colour, y) - 2 * 2 / 2 / 200)
    assert found[1] == pytest.approx(mutual_info_score(pd.qcut(X["size"], 5, labels=False), y) - 4 * 2 / 2 / 200)


def test_the_weights_minimise_their_stated_loss(monkeypatch):
    from scipy.optimize import minimize

    random = np.random.default_rng(0)
    y, w, log_prior = random.integers(3, size=200), random.uniform(0.5, 2, 200), np.log([0.3, 0.3, 0.4])
    evidence = random.normal(size=(3, 200, 3, 2))
    evidence[y, np.arange(200)] += [[1, 0.3], [0.5, 0], [-1, -1]]
    credibility = weights._credibility(evidence - evidence[y, np.arange(200)], log_prior, w)

    def unpack(x):
        return (1 / 3 + x[:3, None]) * credibility * np.exp(x[3:5] + x[5:11].reshape(3, 2)), log_prior + x[11:]

    def loss(x):
        scores = (evidence * unpack(x)[0]).sum(axis=(2, 3)).T + unpack(x)[1]
        return np.repeat([30, 1.5, 6, 1], [3, 2, 6, 3]) @ x**2 - log_softmax(scores, axis=1)[np.arange(200), y] @ w

    expected = unpack(minimize(loss, np.zeros(14), method="SLSQP", bounds=[(-1 / 3, 9)] * 14, tol=1e-12).x)
    monkeypatch.setattr(weights, "_STOP", {"ftol": 1e-14})
    found = weights.fit_weights(evidence.copy(), log_prior, y, w)
    assert found[0] == pytest.approx(expected[0], abs=1e-3) and found[1] == pytest.approx(expected[1], abs=1e-3)
    assert found[0][2] == pytest.approx(0, abs=1e-12)


def wide(n_rows, seed):
    y = np.arange(n_rows) % 15
    X = np.random.default_rng(seed).normal(size=(n_rows, 250))
    X[:, :8] += np.random.default_rng(99).normal(0, 2.5, (15, 8))[y]
    return X, y


def ring(n_rows, seed):
    X = np.random.default_rng(seed).uniform(-1, 1, (n_rows, 2))
    return X, np.sin(8 * np.hypot(*X.T)) > 0


@pytest.mark.parametrize(("data", "n_rows"), [(mixed, 200), (wide, 75), (ring, 400)])
def test_it_matches_scikit_learns_forest_on_new_rows(data, n_rows):
    (X, y), (new, truth) = data(n_rows, 1), data(600, 2)
    ours = HybridMultiDN().fit(X, y)
    coded, new_coded = (pd.get_dummies(pd.DataFrame(rows)) for rows in (X, new))
    forest = RandomForestClassifier(random_state=0).fit(coded, y)
    assert ours.score(new, truth) > forest.score(new_coded, truth) - 0.02
    assert log_loss(truth, ours.predict_proba(new)) < log_loss(truth, forest.predict_proba(new_coded))


def test_heavy_rows_are_not_learned_by_heart():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 5)), random.integers(2, size=400)
    model = HybridMultiDN().fit(X[:200], y[:200], random.integers(20, 40, 200))
    assert log_loss(y[200:], model.predict_proba(X[200:])) < np.log(2) + 0.05


def test_a_frequency_table_gives_the_shares_of_its_counts():
    X, y = [[a, b] for a in "pq" for b in "uv"] * 2, ["yes"] * 4 + ["no"] * 4
    model = HybridMultiDN().fit(X, y, [900, 200, 300, 600, 100, 800, 700, 400])
    assert model.predict_proba(X[:4])[:, 1] == pytest.approx([0.9, 0.2, 0.3, 0.6], abs=0.02)


def test_rows_of_weight_zero_and_the_unit_of_a_number_change_nothing():
    X, y = mixed(120)
    expected = HybridMultiDN().fit(X[:100], y[:100]).predict_proba(X)
    X["size"] *= 2.0**900
    assert HybridMultiDN().fit(X, y, np.arange(120) < 100).predict_proba(X) == pytest.approx(expected, abs=1e-6)


def test_extreme_values_constant_columns_and_a_class_of_one_row():
    X, y = mixed(200)
    X = X.assign(constant=1.0, empty=np.nan, name=pd.Categorical(np.arange(200)))
    X.loc[:3, "noise"], y[4] = [np.inf, -np.inf, 1.7e308, -1.7e308], "lone"
    model = HybridMultiDN().fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.75
    assert model.feature_importances_[6:8] == pytest.approx(0, abs=1e-4)  # smoothing leaves a trace
    assert model.predict(X[:1].assign(size=np.inf)).tolist() == ["c"]


def test_past_the_memory_limit_the_weights_are_fitted_on_a_sample(monkeypatch):
    (X, y), (new, truth) = mixed(600), mixed(300, 1)
    whole = HybridMultiDN().fit(X, y)
    monkeypatch.setattr(learner, "MOST_CELLS", 200 * 3 * 5 * 6)
    sampled = HybridMultiDN().fit(X, y)
    assert (sampled.weights_ != whole.weights_).any()
    assert sampled.score(new, truth) == pytest.approx(whole.score(new, truth), abs=0.03)


def test_each_kind_of_local_model_can_be_left_out():
    X, y = mixed(60)
    assert HybridMultiDN(tables=False, regressions=False).fit(X, y).local_models_ == ["contexts"]
    nothing = HybridMultiDN(tables=False, regressions=False, contexts=False).fit(X, y)
    assert nothing.predict_proba(X) == pytest.approx(runner.ZeroR().fit(X, y).predict_proba(X))


def test_it_describes_the_attributes_that_matter_and_each_classs_links():
    model = HybridMultiDN().fit(*mixed(400, gaps=0))
    ranking, _, *networks = model.describe().split("\n\n")
    assert {line.split()[1] for line in ranking.splitlines()[1:3]} <= {"size", "base", "twin"}
    assert model.feature_importances_[[0, 4, 5]].max() < 0.1
    assert [network.partition(".")[0] for network in networks] == ["Class a", "Class b", "Class c"]
    for graph in model.model_.graphs():
        assert {edge[:2] for edge in graph.edges} >= {(2, 3), (3, 2), (4, 5), (5, 4)}


def test_an_explanations_terms_add_up_to_the_log_odds():
    model, (new, _) = HybridMultiDN().fit(*mixed(200, gaps=0)), mixed(50, 1, gaps=0.2)
    terms, probabilities = model.explain(new), np.sort(model.predict_proba(new))
    by_row = terms.groupby("row")
    assert by_row.log_odds.sum().to_numpy() == pytest.approx(np.log(probabilities[:, -1] / probabilities[:, -2]))
    assert by_row.predicted.first().tolist() == model.predict(new).tolist()
    assert set(by_row.first().query("predicted == 'c' and log_odds > 3").attribute) == {"size"}
    gaps = terms[terms.value.isna() & (terms.attribute != "(class prior)")]
    assert len(gaps) == new.isna().sum().sum() and (gaps.log_odds == 0).all()


@pytest.mark.parametrize(
    "entry",
    [
        'kind = "hybrid_multidn"',
        'kind = "filtered"\nfilter = { kind = "normalize" }\nbase = { kind = "hybrid_multidn" }',
    ],
)
def test_predict_explains_each_row(lab, entry):
    X, y = mixed(150)
    X.join(y).to_csv("things.csv", index=False)
    lab.study(f'datasets = ["things.csv"]\n[[learners]]\n{entry}\n')
    assert lab.cli("train", lab.file, "--out", "m.model")[0] == 0
    status, out, err = lab.cli("predict", "m.model", "things.csv", "--explain")
    assert status == 0, err
    found = pd.read_csv(io.StringIO(out))
    assert found.runner_up.tolist() == [
        np.array(list(y.unique()))[np.argsort(json.loads(p))[-2]] for p in found.probabilities
    ]
    assert found.explanation[X["size"] > 4].str.match(r"size = [\d.]+ \(\+\d").all()
    assert found.explanation.str.contains("colour = red (", regex=False).any()


def test_a_model_that_cannot_explain_says_so(lab):
    X, y = mixed(30)
    X.to_csv("things.csv", index=False)
    runner.ZeroR().fit(X, y).save("m.model")
    status, out, err = lab.cli("predict", "m.model", "things.csv", "--explain")
    assert status and not out and "ZeroR cannot explain single rows; one of hybrid_multidn can" in err
