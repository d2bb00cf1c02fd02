"""What both genetic learners must do."""

import re
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest
from random_tables import random_table

import diav
from diav import datasets
from diav.formats.frames import from_frame
from diav.jit.progress import watching
from diav.learn import evolution, genes
from diav.learn.genetic import Genetic
from diav.learn.gp import GeneticProgramming

pytestmark = pytest.mark.parametrize("learner", [Genetic, GeneticProgramming])


def multiplexer(address):
    cells = np.array(list(product((0, 1), repeat=address + 2**address)))
    chosen = cells[np.arange(len(cells)), address + cells[:, :address] @ 2 ** np.arange(address)]
    return from_frame({f"x{at}": column.astype(str) for at, column in enumerate(cells.T)}, chosen.astype(str))


def successes(learner, training, whole):
    return sum(learner(seed=seed).learn(training(seed)).accuracy(whole) == 1 for seed in range(10))


def test_monk_1_is_found_from_samples(learner):
    whole = datasets.monks(1).examples
    assert successes(learner, lambda seed: datasets.monks(1, sample=124, seed=seed).examples, whole) >= 9


def test_monk_1_is_found_from_the_published_file(learner, tables):
    training = diav.read_table(tables / "monks-1.train", target="1")
    whole = diav.read_table(tables / "monks-1.test", like=training)
    assert successes(learner, lambda _: training, whole) >= 9


def test_the_6_multiplexer_is_found(learner):
    whole = multiplexer(2)
    assert successes(learner, lambda _: whole, whole) >= 9


def test_generations_improve_on_the_founders(learner):
    whole = multiplexer(3)
    first, last = learner(generations=1).learn(whole), learner().learn(whole)
    assert "limit of generations after 1 generation," in first.notes[0]
    assert "converged" in last.notes[0]
    assert first.accuracy(whole) < 0.9
    assert last.accuracy(whole) == 1


def test_the_reported_fitness_is_that_of_the_model(learner):
    examples = datasets.monks(3, sample=200, noise=0.1).examples
    model = learner().learn(examples)
    accuracy = model.accuracy(examples)
    expected = accuracy - model.n_conditions * (0.03 / len(examples) ** 0.5 + 0.015 * (1 - accuracy))
    assert float(re.search(r"fitness (.*)\.", model.notes[0])[1]) == pytest.approx(expected, abs=1e-4)


def test_parsimony_shortens_the_model(learner):
    examples = datasets.monks(3, sample=100, noise=0.15).examples
    sizes = [learner(parsimony=parsimony).learn(examples).n_conditions for parsimony in (0, 5, 1000)]
    assert sizes[0] > sizes[1] > sizes[2] == 0


def test_order_and_repeats_leave_no_trace(learner):
    examples, random = random_table(2, 60).labelled(), np.random.default_rng(0)
    counts = random.integers(1, 4, len(examples))
    repeated = examples.take(random.permutation(np.repeat(np.arange(len(examples)), counts)))
    assert learner().learn(repeated) == learner().learn(replace(examples, counts=counts))


def test_numbers_and_three_classes(learner):
    x, y = np.random.default_rng(0).integers(0, 100, (2, 300)) / 10
    examples = from_frame({"x": x, "y": y}, np.where(x > 8, "far", np.where(y > 5, "high", "low")))
    model = learner().learn(examples)
    assert (model.accuracy(examples), model.n_conditions) == (1, 2)


def test_rows_that_cannot_be_told_apart_get_the_commonest_class(learner):
    examples = from_frame({"a": ["x"] * 6}, list("pqqqrr"))
    assert set(learner().learn(examples).predict(examples)) == {"q"}


def test_a_long_table_is_sampled(learner, monkeypatch):
    for module in (genes, evolution):
        monkeypatch.setattr(module, "MOST_ROWS", 200)
    examples = datasets.monks(1).examples
    model = learner().learn(examples)
    assert (model.accuracy(examples), model.notes[-1]) == (1, "Fitness was counted on a sample of 200 rows.")


def test_the_time_limit_keeps_the_best_so_far(learner, monkeypatch):
    monkeypatch.setattr(evolution.time, "monotonic", count().__next__)
    whole = multiplexer(3)
    model = learner(time_limit=12).learn(whole)
    assert "reached the time limit" in model.notes[0]
    assert 0.6 < model.accuracy(whole) < 1


def test_a_watcher_can_stop_the_search(learner):
    def stop(activity, share):
        if activity.startswith("generation 2"):
            raise KeyboardInterrupt

    with watching(stop), pytest.raises(KeyboardInterrupt):
        learner().learn(multiplexer(2))


@pytest.mark.parametrize(
    "bad", [{"population": 1}, {"patience": 0}, {"parsimony": -1}, {"seed": None}, {"time_limit": "soon"}]
)
def test_a_bad_option_is_named(learner, bad):
    with pytest.raises(diav.DiavError, match=next(iter(bad))):
        learner(**bad)
