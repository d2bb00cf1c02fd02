"""The default learner, as a whole."""

from dataclasses import replace

import numpy as np
import pytest
from random_tables import random_table

import diav
from diav.core.column import Column
from diav.learn.aq import AQ


def held_out(examples):
    test = np.random.default_rng(0).random(len(examples)) < 0.3
    return AQ().learn(examples.take(~test)).accuracy(examples.take(test))


def test_monk1(tables):
    train = diav.read_table(tables / "monks-1.train", 1)
    assert AQ().learn(train).accuracy(diav.read_table(tables / "monks-1.test", like=train)) == 1


@pytest.mark.parametrize(("file", "least"), [("mushroom.arff", 0.999), ("adult.data", 0.85)])
def test_held_out_accuracy(tables, file, least):
    assert held_out(diav.read_table(tables / file)) >= least


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_formula_is_recovered_through_noise(seed):
    problem = diav.datasets.planted(20_000, seed)
    assert AQ().learn(problem.examples).concept("Positive") == problem.concept


def test_tic_tac_toe_is_its_eight_lines():
    problem = diav.datasets.tic_tac_toe()
    model = AQ().learn(problem.examples)
    assert (len(model), model.n_conditions, model.accuracy(problem.examples)) == (8, 24, 1)


def test_pure_noise_gets_next_to_no_rules():
    sizes = [AQ().learn(random_table(seed, 1000, 2, noise=1)).n_conditions for seed in range(8)]
    assert np.mean(sizes) < 3


@pytest.mark.parametrize("seed", range(4))
def test_order_repeats_and_threads_leave_no_trace(seed, monkeypatch):
    weighted = random_table(seed, 1500, weighted=True)
    rows = np.random.default_rng(seed).permutation(np.repeat(np.arange(1500), weighted.counts.astype(int)))
    monkeypatch.setenv("DIAV_THREADS", "1")
    expected = AQ().learn(weighted)
    monkeypatch.setenv("DIAV_THREADS", "4")
    assert AQ().learn(replace(weighted.take(rows), counts=None)) == expected
    assert len(expected) > 1


def test_the_scale_of_fractional_weights_does_not_matter():
    examples = random_table(0, 512)
    scaled = replace(examples, weights=np.full(512, 1 / 512))
    assert list(map(str, AQ().learn(scaled).rules)) == list(map(str, AQ().learn(examples).rules))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("most", [1, 2])
def test_max_conditions_is_never_exceeded(seed, most):
    model = AQ(max_conditions=most, trim=["general", "minimal"][seed % 2]).learn(random_table(seed, 600))
    assert all(rule.n_conditions <= most for rule in model.rules)
    assert model.rules or most == 1


def test_a_column_of_many_values_and_unseen_ones():
    random = np.random.default_rng(0)
    towns = np.where(random.random(20_000) < 0.2, 7, random.integers(0, 3000, 20_000))
    model = diav.AQClassifier().fit({"town": [f"t{town}" for town in towns]}, towns == 7)
    assert model.n_conditions_ == 1
    assert model.predict({"town": ["t7", "t8", "nowhere"]}).tolist() == [True, False, False]


def test_missing_values_can_be_the_signal():
    numbers = np.where(np.arange(200) % 4, np.arange(200) * 0.37, np.nan)
    model = diav.AQClassifier().fit({"x": numbers}, np.isnan(numbers))
    assert list(map(str, model.rules_)) == ["[x=?] => True"]


def test_constant_columns_give_just_a_default():
    model = diav.AQClassifier().fit({"a": ["x"] * 9, "b": [None] * 9}, list("ppppppnnn"))
    assert (model.rules_, model.predict({"a": ["y"], "b": [1]}).tolist()) == ([], ["p"])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["p"] * 60, "only one class"),
        ([f"{n / 7:.2f}" for n in range(60)], "a measurement"),
        ([None] * 60, "no example"),
    ],
)
def test_a_column_that_is_no_class_is_refused(labels, message):
    with pytest.raises(diav.DiavError, match=message):
        AQ().learn(replace(random_table(0, 60), target=Column.from_words("y", labels)))


@pytest.mark.parametrize(
    "options",
    [
        {"maxstar": 0},
        {"maxstar": 1.5},
        {"trim": "minimum"},
        {"prefer": ["newest"]},
        {"strict": True, "max_conditions": 2},
    ],
)
def test_bad_options_are_errors(options):
    with pytest.raises(diav.DiavError, match=list(options)[-1]):
        AQ(**options)


@pytest.mark.parametrize(("bits", "used"), [(2, 2), (4, 2), (6, 2)])
def test_a_whole_truth_table_of_parity_is_learned_though_no_column_tells_anything(bits, used):
    X = np.indices([2] * bits).reshape(bits, -1).T
    y = X[:, -used:].sum(axis=1) % 2
    assert diav.AQClassifier().fit(X, y).score(X, y) == 1
