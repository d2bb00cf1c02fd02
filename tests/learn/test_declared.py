from itertools import product

import numpy as np
import pytest

import diav
from diav.learn.aq import AQ


@pytest.mark.parametrize("bits", [3, 4, 5, 6, 8])
def test_a_whole_parity_table_is_covered(bits):
    X = np.array(list(product("01", repeat=bits)))
    y = (X == "1").sum(axis=1) % 2
    model = diav.AQClassifier().fit(X, y)
    assert (model.score(X, y), len(model.rules_)) == (1, 2 ** (bits - 1))


@pytest.mark.parametrize("seed", range(3))
def test_a_long_formula_is_found_in_a_sample_whatever_its_order(seed):
    sample = diav.datasets.monks(2, sample=260, seed=seed).examples
    model = AQ().learn(sample)
    assert model.accuracy(diav.datasets.monks(2).examples) > 0.9
    assert AQ().learn(sample.take(np.random.default_rng(seed).permutation(260))) == model


@pytest.mark.parametrize(("noise", "most"), [(0.1, 10), (0.5, 3)])
def test_noise_in_a_full_space_is_not_learned_by_heart(noise, most):
    tables = (diav.datasets.monks(3, sample=260, noise=noise, seed=seed).examples for seed in range(4))
    assert max(len(AQ().learn(table)) for table in tables) <= most


def test_flaky_runs_of_every_combination_get_no_rules():
    X = np.array(list(product("01", repeat=6)))
    for seed in range(8):
        assert len(diav.AQClassifier().fit(X, np.random.default_rng(seed).random(64) < 0.15).rules_) <= 1


def test_limits_on_rules_still_hold():
    assert len(AQ(max_rules=3).learn(diav.datasets.monks(2).examples)) <= 3
