"""A measurement is never taken for classes."""

from dataclasses import replace

import numpy as np
import pytest

import diav
from diav import registry
from diav.core.column import Column
from diav.core.examples import Origin


def priced(form, values=300):
    numbers = np.arange(3000) % values
    target = Column.from_words("price", [form.format(900 + 7 * number) for number in numbers])
    return diav.Examples((Column.from_numbers("size", numbers // 100),), target)


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_every_learner_names_the_column_and_the_remedies(name):
    with pytest.raises(diav.DiavError, match=r"'price' has 300 .* bands.*--type price=words"):
        registry.create(name, {}).learn(priced("{}"))


@pytest.mark.parametrize("form", ["{}.5", "${:,}", "-{}", "{} kg", "{}%", "{}-01-31", "USD {}"])
def test_a_measurement_is_known_however_it_is_written(form):
    with pytest.raises(diav.DiavError, match="measurement"):
        diav.evaluate("aq", priced(form))


def test_words_few_numbers_and_stated_classes_pass():
    stated = replace(priced("{}"), origin=Origin(stated=("price",)))
    for examples, classes in ((priced("kind{}"), 300), (priced("{}", 40), 40), (stated, 300)):
        assert len(registry.create("tree", {}).learn(examples).classes) == classes
