"""A column of many codes is used where it says something, and never memorised."""

import numpy as np
import pytest

import diav
from diav import registry


def estimator(name, **options):
    return registry.resolve(registry.entry(name).estimator)(**options)


def codes(numbers):
    return [f"z{number}" for number in numbers]


@pytest.mark.parametrize("name", sorted(set(registry.LEARNERS) - {"sop", "psop"}))
@pytest.mark.parametrize("size", [150, 1000])
def test_random_codes_change_no_answer(name, size):
    random = np.random.default_rng(size)
    X = {"zip": codes(random.integers(size, size=1200)), "x": random.integers(10, size=1200)}
    model = estimator(name, class_weight="balanced").fit(
        X, random.random(1200) < np.where(X["x"] > 7, 0.2, 0.03)
    )
    shuffled = X | {"zip": random.permutation(X["zip"])}
    assert (model.predict(shuffled) == model.predict(X)).all()


@pytest.mark.parametrize("name", ["aq", "tree"])
def test_common_codes_are_named_and_their_long_tail_is_not(name):
    random = np.random.default_rng(0)
    numbers = np.where(
        random.random(3000) < 0.5, random.integers(4, size=3000), random.integers(4, 900, 3000)
    )
    y = random.random(3000) < np.where(numbers == 0, 0.9, 0.2)
    model = estimator(name, class_weight="balanced").fit({"zip": codes(numbers)}, y)
    assert np.flatnonzero(model.predict({"zip": codes(range(1000))})).tolist() == [0]


@pytest.mark.parametrize("name", ["aq", "tree"])
def test_rare_codes_that_decide_the_class_are_learned(name):
    numbers = np.random.default_rng(0).integers(100, size=700)
    X, y = {"part": codes(numbers)}, numbers % 3 == 0
    assert estimator(name).fit(X, y).score(X, y) > 0.95


def test_one_telling_code_stands_out_from_the_tail():
    random = np.random.default_rng(0)
    numbers = random.integers(200, size=4000)
    model = diav.AQClassifier().fit({"shop": codes(numbers)}, (random.random(4000) < 0.05) | (numbers == 7))
    assert np.flatnonzero(model.predict({"shop": codes(range(200))})).tolist() == [7]
