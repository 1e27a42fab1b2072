"""The regressions and their score tests, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from runner.datasets.spec import DatasetSpec
from runner.emm.api import _as_dataset
from runner.emm.data import prepare_mining
from runner.emm.dependence import logistic, model
from runner.emm.dependence.comparison import Comparison
from runner.emm.descriptions import parse
from runner.emm.settings import EmmSettings


@pytest.fixture
def unpenalised(monkeypatch):
    for module in (logistic, model):
        monkeypatch.setattr(module, "PENALTY", 1e-8)
    monkeypatch.setattr(logistic, "_CONVERGED", 1e-12)


@pytest.mark.parametrize("n_values", [2, 3, 5])
def test_coefficients_covariances_and_score_tests_equal_statsmodels(n_values, unpenalised):
    random = np.random.default_rng(n_values)
    design = sm.add_constant(random.normal(size=(500, 4)))
    codes = (design @ random.normal(0, 0.5, (5, n_values)) + random.gumbel(size=(500, n_values))).argmax(axis=1)
    outcomes = np.roll(np.eye(n_values)[codes], -1, axis=1)  # statsmodels' reference is the first value
    fit, witness = logistic.Logistic(design[:, :4], outcomes), sm.MNLogit(codes, design[:, :4]).fit(disp=False)
    assert fit.coefficients == pytest.approx(witness.params.T, abs=1e-5)
    assert fit.solve(np.eye(fit.coefficients.size)) == pytest.approx(witness.cov_params(), abs=1e-6)

    added = np.zeros((1, 500, n_values))
    added[0, :, 0] = design[:, 4]
    terms, variances = fit.score_terms(added)
    larger, at = sm.MNLogit(codes, design), np.vstack([witness.params, np.zeros(n_values - 1)]).ravel(order="F")
    free = [i for i in range(len(at)) if i % 5 < 4 or i == 4]
    score, information = larger.score(at)[free], -larger.hessian(at)[np.ix_(free, free)]
    assert terms.sum() ** 2 / variances[0] == pytest.approx(score @ np.linalg.solve(information, score), rel=1e-5)


def test_rare_values_get_the_coefficients_and_covariances_of_statsmodels(unpenalised):
    random = np.random.default_rng(0)
    design = sm.add_constant(random.normal(size=(4000, 2)))
    codes = (design @ [[0, -4, -5], [0, 1, 1], [0, 1, -1]] + random.gumbel(size=(4000, 3))).argmax(axis=1)
    fit = logistic.Logistic(design, np.roll(np.eye(3)[codes], -1, axis=1))
    witness = sm.MNLogit(codes, design).fit(disp=False)
    assert fit.coefficients == pytest.approx(witness.params.T, abs=1e-5)
    assert fit.solve(np.eye(6)) == pytest.approx(witness.cov_params(), abs=1e-6)


def test_a_separated_outcome_gets_finite_coefficients():
    x = np.arange(40) < 3
    fit = logistic.Logistic(sm.add_constant(x.astype(float)), np.eye(2)[1 - x])
    assert 3 < fit.coefficients[0, 1] < 15


@pytest.mark.parametrize("grouped", [False, True])
def test_a_subgroups_test_and_odds_ratios_agree_with_an_interaction_in_statsmodels(grouped, unpenalised):
    random = np.random.default_rng(0)
    groups = np.arange(3000) // 10
    x, own = random.random(300)[groups], random.normal(0, 1.0 * grouped, 300)[groups]
    inside, c = x <= 0.4, random.random(3000) < 0.5
    b = random.random(3000) < expit(2 * x + c - 1.5)
    a = random.random(3000) < expit(x - c + (1.2 - 0.7 * inside + own) * (b - 0.5))
    dataset = _as_dataset(pd.DataFrame({"x": x, "g": groups}), pd.DataFrame({"a": a, "b": b, "c": c}))
    spec = DatasetSpec(group="g" if grouped else None)
    data = prepare_mining(dataset, spec, EmmSettings(quality="dependence"))
    comparison = Comparison(model.Model(data), data.descriptors, parse("x <= 0.4", data.descriptors))
    link = np.array([[0, 1]])

    covariates = np.column_stack([comparison._covariates, c])
    covariates = np.linalg.svd(covariates, full_matrices=False)[0][:, : np.linalg.matrix_rank(covariates)]
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": groups}} if grouped else {}
    witness = sm.Logit(a, np.column_stack([b * inside, b * ~inside, covariates])).fit(disp=False, **robust)
    for side, ratio in enumerate(comparison.odds_ratios(link[0], link)):
        assert ratio.estimate == pytest.approx(np.exp(witness.params[side]), rel=1e-4)
        assert [ratio.low, ratio.high] == pytest.approx(np.exp(witness.conf_int()[side]), rel=0.01 if grouped else 1e-4)
    wald = witness.t_test([1, -1, *[0] * covariates.shape[1]]).tvalue.item()
    assert wald < -2
    # Ours sums the scores of both targets and bounds their variance from above, so it is a little smaller.
    assert 0.9 < comparison.z_scores(np.arange(3000), link, np.eye(1))[0] / wald < 1.02
