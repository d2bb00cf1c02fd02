import math
from dataclasses import fields

import pytest

import diav
from diav import registry
from diav.formation import saved
from diav.learn.genetic import Genetic

MAKERS = {name: registry.resolve(entry.learner) for name, entry in registry.LEARNERS.items()}
MAKERS |= {name: saved.learner(name) for name in registry.FORMERS}


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("value", [-1, math.nan])
def test_no_number_may_be_negative_or_nan(name, value):
    numeric = [field.name for field in fields(MAKERS[name]) if type(field.default) in (int, float)]
    for option in numeric:
        with pytest.raises(diav.DiavError, match=option):
            MAKERS[name](**{option: value})


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("aq", "maxstar", 10**9),
        ("aq", "class_weight", 3),
        ("aq", "ignore", 3),
        ("genetic", "population", 10**9),
        ("genetic", "parsimony", 10**400),
        ("mlp", "hidden", (4096,) * 4),
        ("cobweb", "acuity", [1, 2]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_absurd_options_are_refused_before_any_work(name, option, value):
    with pytest.raises(diav.DiavError, match=option):
        MAKERS[name](**{option: value})


def test_a_population_must_fit_in_memory_with_the_rows():
    with pytest.raises(diav.DiavError, match="population can be at most 50,000"):
        Genetic(population=100_000).learn(diav.datasets.planted(20_000).examples)
