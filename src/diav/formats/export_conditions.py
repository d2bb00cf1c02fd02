"""Conditions in the two forms that every export writes: a set of words, or a comparison of quantities."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.condition import Condition
from diav.core.ruleset import RuleSet


class WordTest(NamedTuple):
    """A condition on words, as the values that it treats differently from an unseen word."""

    listed: tuple[str | None, ...]
    """None stands for a missing value."""
    negated: bool
    """Whether those fail, and all others pass."""


def tested_attributes(model: RuleSet) -> dict[str, Attribute]:
    """The attributes that the rules test, each with the format by which `predict` reads it."""
    return {attribute.name: attribute.with_format() for attribute in model.tested}


def word_test(condition: Condition, attribute: Attribute) -> WordTest:
    """The values on which a condition of a column of words turns."""
    values = (*attribute.values, None)
    codes = np.append(np.arange(len(attribute.values)), -1)
    passes = dict(zip(values, condition.holds(Column(attribute, codes)).tolist(), strict=True))
    other = attribute.word_format.other
    negated = condition.relation == "<>" if other is None else passes[other]
    return WordTest(tuple(value for value in values if passes[value] != negated), negated)


def spellings_of(attribute: Attribute, values: tuple[str | None, ...]) -> dict[str | None, str | None]:
    """The keys (see `WordFormat.key`) under which some values are found, each with its value."""
    names, wanted = (*attribute.values, None), set(values)
    return {key: names[code] for key, code in attribute.spellings.items() if names[code] in wanted}


def quantity_test(condition: Condition, attribute: Attribute) -> Condition:
    """The condition with numbers for values, as it may not have if the attribute is ordered."""
    return condition.about(replace(attribute, kind=Kind.NUMERIC))
