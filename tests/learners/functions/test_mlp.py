from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from runner import MLP
from runner.learners.functions.mlp import train


def plain_training(layers, X, y, rates, momentum, epochs):
    layers, steps = [layer.copy() for layer in layers], [0] * len(layers)
    for row, label, rate in list(zip(X, y, rates, strict=True)) * epochs:
        values = [row]
        for layer in layers:
            values.append(expit(layer[0] + values[-1] @ layer[1:]))
        error = np.eye(len(values[-1]))[label] - values[-1]
        for i in reversed(range(len(layers))):
            delta = error * values[i + 1] * (1 - values[i + 1])
            error = layers[i][1:] @ delta
            steps[i] = rate * np.outer([1, *values[i]], delta) + momentum * steps[i]
            layers[i] += steps[i]
    return layers


@given(seed=st.integers(0, 10**6), sizes=st.lists(st.integers(1, 20), min_size=3, max_size=5))
def test_the_kernel_equals_plain_back_propagation(seed, sizes):
    random = np.random.default_rng(seed)
    layers = [random.normal(size=(1 + n_inputs, n_units)) for n_inputs, n_units in pairwise(sizes)]
    rows = random.normal(size=(7, sizes[0])), random.integers(sizes[-1], size=7, dtype=np.int32), random.random(7)
    for ours, plain in zip(train(layers, *rows, 0.4, 3), plain_training(layers, *rows, 0.4, 3), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-10)


@pytest.mark.parametrize(("hidden", "sizes"), [("a", [3]), (" i, 7 ,o", [5, 7, 2]), ("t", [7])])
def test_layer_sizes_count_one_hot_columns(hidden, sizes):
    X = pd.DataFrame({"number": [1, 2, 3], "two": list("aab"), "three": list("abc")})
    layers = MLP(hidden=hidden, epochs=1).fit(X, [0, 1, 0]).layers_
    assert [layer.shape for layer in layers] == [(1 + a, b) for a, b in pairwise([5, *sizes, 2])]


def test_the_seed_decides_the_network_and_is_wekas_by_default():
    X, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
    unset, zero, one = (MLP(epochs=2, random_state=seed).fit(X, y).predict_proba(X) for seed in (None, 0, 1))
    assert (unset == zero).all()
    assert (zero != one).all()
