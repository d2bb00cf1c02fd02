"""Examples in a declared space are definitions, and the default learner covers them exactly."""

from dataclasses import replace

import numpy as np
import pytest

import diav
from diav.core.column import Column
from diav.formats.manual_examples import examples_text, parse_examples
from diav.learn.aq import AQ
from diav.workbench.placing import placed

ROBOTS = diav.datasets.robots()


def test_every_robot_gets_its_class():
    examples = diav.datasets.robots_problem().examples
    for given in (examples, parse_examples(examples_text(examples), ROBOTS)):
        assert AQ().learn(given).accuracy(given) == 1
    assert diav.AQClassifier().fit(examples).model_.accuracy(examples) == 1


@pytest.mark.parametrize("classes", [("Positive", "Negative"), ("a", "b", "c")])
def test_placed_examples_are_never_contradicted(classes):
    random = np.random.default_rng(0)
    for _ in range(40):
        examples = None
        for at, cell in enumerate(ROBOTS.cells_at(random.choice(ROBOTS.n_cells, 7, replace=False)).tolist()):
            examples = placed(
                ROBOTS, examples, [cell], classes[at] if at < 2 else str(random.choice(classes))
            )
        assert AQ().learn(examples).accuracy(examples) == 1


@pytest.mark.parametrize("bits", [3, 4, 6, 8])
def test_a_parity_function_is_covered(bits):
    space = diav.Space.of({f"x{at}": "01" for at in range(bits)})
    cells = space.cells_at(np.arange(space.n_cells))
    examples = diav.Examples.from_cells(space, cells, Column.from_codes("f", "01", cells.sum(axis=1) % 2))
    model = AQ().learn(examples)
    assert (model.accuracy(examples), len(model)) == (1, 2 ** (bits - 1))


@pytest.mark.parametrize("seed", range(3))
def test_a_long_formula_is_covered_whatever_the_order(seed):
    sample = diav.datasets.monks(2, sample=260, seed=seed).examples
    model = AQ().learn(sample)
    assert model.accuracy(sample) == 1
    assert model.accuracy(diav.datasets.monks(2).examples) > 0.9
    assert AQ().learn(sample.take(np.random.default_rng(seed).permutation(260))) == model


@pytest.mark.parametrize(("noise", "most"), [(0.1, 10), (0.5, 3)])
def test_a_noisy_problem_is_a_sample(noise, most):
    tables = (diav.datasets.monks(3, sample=260, noise=noise, seed=seed).examples for seed in range(4))
    assert max(len(AQ().learn(table)) for table in tables) <= most


def test_examples_that_contradict_each_other_are_a_sample():
    sample = diav.datasets.planted(2000, attributes=5, rules=2).examples
    assert AQ().learn(replace(sample, origin=replace(sample.origin, declared=True))) == AQ().learn(sample)


def test_limits_on_rules_still_hold():
    examples = diav.datasets.monks(2).examples
    assert len(AQ(max_rules=3).learn(examples)) <= 3
    assert max((rule.n_conditions for rule in AQ(max_conditions=2).learn(examples).rules), default=0) <= 2


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"max_rules": 5000},
        {"max_conditions": 12},
        {"rules": []},
        {"rules": ""},
        {"ignore": []},
        {"class_weight": {}},
        {"class_weight": {"Positive": 3, "Negative": 3}},
        {"prefer": ["new", "total", "conditions"]},
    ],
)
def test_an_option_that_says_what_the_default_does_changes_nothing(options, declared):
    examples = diav.datasets.monks(2, sample=260).examples
    examples = replace(examples, origin=replace(examples.origin, declared=declared))
    assert AQ(**options).learn(examples) == AQ().learn(examples)


def test_strict_covering_takes_the_default_limit():
    assert AQ(strict=True, max_rules=5000).strict
