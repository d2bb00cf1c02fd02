"""A column of many codes is used where it says something, and never memorised."""

import numpy as np
import pytest

import diav
from diav import registry
from diav.formats.frames import from_frame
from diav.learn.rare_values import is_noise


def estimator(name, **options):
    return registry.resolve(registry.entry(name).estimator)(**options)


def codes(numbers):
    return [f"z{number}" for number in numbers]


@pytest.mark.parametrize("name", registry.LEARNERS)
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


@pytest.mark.parametrize("name", ["sop", "psop", "hamming", "vote", "forest", "bayes", "mlp"])
@pytest.mark.parametrize("size", [40, 400])
def test_random_codes_cost_no_accuracy_however_often_they_repeat(name, size):
    random = np.random.default_rng(size)
    X = {column: random.choice(list("pqr"), 3000) for column in "abc"}
    y = ((X["a"] == "p") | (X["b"] == "q")) ^ (random.random(3000) < 0.1)
    scores = []
    for table in (X, X | {"shop": codes(random.integers(size, size=3000))}):
        seen, new = ({k: v[part] for k, v in table.items()} for part in (slice(2000), slice(2000, None)))
        scores.append(estimator(name).fit(seen, y[:2000]).score(new, y[2000:]))
    assert scores[1] >= scores[0] - 0.005


@pytest.mark.parametrize("other", ["words", "numbers"])
def test_codes_that_matter_only_with_another_column_are_kept(other):
    numbers, flags = np.tile(np.arange(30), 40), np.repeat(np.arange(40), 30)
    X = {"part": codes(numbers), "side": codes(flags // 20) if other == "words" else flags + 0.5}
    y = numbers % 2 == flags // 20
    assert diav.SOPClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("seed", range(10))
def test_a_weak_effect_of_common_codes_is_not_noise(seed):
    random = np.random.default_rng(seed)
    numbers = random.integers(50, size=5000)
    examples = from_frame({"state": codes(numbers)}, random.random(5000) < 0.4 + 0.2 * (numbers % 2))
    assert not is_noise(examples.columns[0], examples)
