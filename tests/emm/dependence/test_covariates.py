import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.emm.data import encode_descriptors
from runner.emm.dependence.covariates import Covariates, _best_cut


@given(st.integers(0, 10**6), st.booleans())
def test_the_best_cut_is_that_of_plain_least_squares(seed, with_factor):
    random = np.random.default_rng(seed)
    column, outcomes = random.random(60).round(1), random.normal(size=(60, 2))
    factor = np.maximum(random.normal(0.5, 1, 60), 0) if with_factor else np.ones(60)
    basis = np.linalg.qr(np.column_stack([np.ones(60), random.random(60)]))[0]
    residuals = outcomes - basis @ (basis.T @ outcomes)

    gains = []
    for cut in np.unique(column[factor > 0]):
        above, below = ((column > cut) & (factor > 0)).sum(), ((column <= cut) & (factor > 0)).sum()
        for bends, term in ((False, column > cut), (True, np.maximum(column - cut, 0))):
            if above >= 5 and (bends or below >= 5):
                left = np.linalg.lstsq(np.column_stack([basis, factor * term]), outcomes)[1].sum()
                gains.append(((residuals**2).sum() - left, cut, bends))
    found = _best_cut(column, np.argsort(-column), factor, np.hstack([residuals, basis]), 2)
    assert found[:2] == pytest.approx(max(gains)[:2])  # At the last cut, a step and a bend are the same.


def test_the_covariates_follow_a_step_a_curve_and_a_conjunction():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((4000, 4)), columns=list("abcd")).assign(k=random.choice(list("xyz"), 4000))
    truth = 0.1 + 0.25 * (frame.a > 0.31) + (frame.b - 0.5) ** 2 + 0.3 * ((frame.c > 0.6) & (frame.k == "x"))
    indicators = (random.random((4000, 5)) < truth.to_numpy()[:, None]).astype(float)
    covariates = Covariates(encode_descriptors(frame, list(frame)), indicators)
    assert covariates.complete
    assert np.linalg.lstsq(covariates.terms, truth)[1][0] < 0.02 * truth.var() * 4000
