"""Description length (Rissanen, 1978): the bits that write features, rules and the classes given them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.construct.feature import Feature
from diav.construct.loop import Stage
from diav.core.attribute import Kind
from diav.core.condition import Condition
from diav.core.space import Space
from diav.learn.weights import effective_weights

THRESHOLD_BITS = 5.0
FORM_BITS = 4.0
"""What says that a feature follows, of which form, and with which relation."""
VOTER = 0.5
"""A voter's say is shrunk, so it overfits less than its length suggests, and pays this share of it."""


def conditions_bits(conditions: Sequence[Condition], space: Space) -> float:
    """The bits that write some conditions, whose order carries no meaning."""
    bits = len(conditions) * math.log2(len(space)) - math.log2(math.factorial(len(conditions)))
    for condition in conditions:
        attribute = space[condition.attribute]
        if attribute.kind is Kind.NUMERIC:
            bits += THRESHOLD_BITS * condition.size
        else:
            bits += min(attribute.size - 1, 1 + len(condition.values) * math.log2(attribute.size))
    return bits


def feature_bits(feature: Feature, space: Space) -> float:
    """The bits that define a feature."""
    if feature.compared:
        return FORM_BITS + 2 * math.log2(len(space))
    bounds = len({feature.at_least, feature.at_most} - {None}) * math.log2(len(feature.rules) + 1)
    return FORM_BITS + bounds + conditions_bits([c for r in feature.rules for c in r.conditions], space)


def stage_bits(stage: Stage) -> float:
    """The whole description: the features, the rules, and each row's class at the odds that they give."""
    examples, model = stage.table.examples, stage.model
    weights = np.ones(len(examples)) if (effective := effective_weights(examples)) is None else effective
    chances = model.predict_proba(examples)[np.arange(len(examples)), examples.labels.data]
    each_rule = math.log2(len(model.classes)) + math.log2(weights.sum() + 1) / 2
    parts = (
        -float((weights * np.log2(chances + 1e-12)).sum()),
        *(
            (each_rule + conditions_bits(rule.conditions, examples.space)) * (VOTER if rule.points else 1)
            for rule in model.rules
        ),
        *(feature_bits(feature, examples.space) for feature in stage.table.features.values()),
    )
    return round(sum(parts), 4)


def class_bits(tallies: NDArray[Any]) -> NDArray[np.float64]:
    """The bits that write the classes in each part of a partition, and each part's class shares.

    `tallies` has the shape (classes, parts, ...), and the first two axes are summed.
    """
    sizes = tallies.sum(axis=0)
    shares = (len(tallies) - 1) / 2 * np.log2(sizes + 1)
    bits: NDArray[np.float64] = (_spread(sizes) - _spread(tallies).sum(axis=0) + shares).sum(axis=0)
    return bits


def _spread(counts: NDArray[Any]) -> Any:
    return counts * np.log2(np.maximum(counts, 1e-9))
