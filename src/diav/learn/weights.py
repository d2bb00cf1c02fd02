"""What weights mean to a learner.

A weight says how much a row matters, and a count how often it was seen. Only counts are evidence, so a
search that asks whether a pattern could be chance scales the weights to the effective sample size
(Kish, *Survey Sampling*, 1965).
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.words import to_number
from diav.learn.options import check_kind, option

Floats = NDArray[np.float64]
ClassWeight = str | Mapping[Any, float]

_PRECISION = 2.0**32
"""Ratios of weights keep so many steps, which hides the rounding errors of scaling them all."""
NEGLIGIBLE = 1e-4
"""A learner that fits every row exactly leaves out those with less than this share of the mean weight."""


def class_weight_option() -> Any:
    """The field `class_weight`, which every learner has."""
    return option(None, 'the weight of classes: balanced, or as in "rare=10"')


def class_emphasis(class_weight: ClassWeight | None, examples: Examples) -> Floats | None:
    """A weight for each class, from `"balanced"`, a mapping, or text such as `"rare=10,other=2"`.

    It is `None` if the classes that have examples all weigh the same.
    """
    check_kind("class_weight", class_weight, str | Mapping | None, "text or a dict by class")
    if class_weight is None:
        return None
    totals = examples.class_weights()
    if class_weight == "balanced":
        emphasis = float(totals[totals > 0].mean()) / np.where(totals > 0, totals, totals.sum())
    else:
        emphasis = _listed_emphasis(class_weight, examples)
    return emphasis if np.ptp(emphasis[totals > 0]) else None


def _listed_emphasis(class_weight: ClassWeight, examples: Examples) -> Floats:
    if isinstance(class_weight, str):
        pairs = [item.strip().rpartition("=")[::2] for item in class_weight.split(",")]
    else:
        pairs = [(str(label), str(weight)) for label, weight in class_weight.items()]
    emphasis = np.ones(len(examples.classes))
    for label, weight in pairs:
        if not label or not 0 < (to_number(weight.strip()) or 0) < math.inf:
            raise DiavError(
                f'class_weight is "balanced" or gives classes positive weights, not {class_weight!r}.'
            )
        emphasis[examples.labels.attribute.level(label)] = float(weight)
    return emphasis


def normalised(examples: Examples, emphasis: Floats | None = None) -> Examples:
    """Labelled examples whose weights, times their class's `emphasis`, average one. Equal weights go."""
    weights = examples.weights
    if emphasis is not None:
        by_class = (emphasis / emphasis.max())[examples.labels.data]
        weights = by_class if weights is None else weights * by_class
    if weights is None:
        return examples
    ratios = _rounded(weights / weights.max())
    if ratios.min() == 1:
        return replace(examples, weights=None)
    # Whole steps add up exactly, so the order of the rows leaves no trace.
    steps = np.rint(ratios / _rounded(np.average(ratios, weights=examples.counts)) * _PRECISION)
    return replace(examples, weights=np.maximum(steps, 1) / _PRECISION)


def without_negligible(examples: Examples) -> Examples:
    """The `normalised` examples without those that hardly matter, which then act like rows of no weight."""
    return examples if examples.weights is None else examples.take(examples.weights >= NEGLIGIBLE)


def effective_weights(examples: Examples) -> Floats | None:
    """Each row's total weight, scaled so that the rows add up to the effective sample size."""
    totals = examples.total_weights
    if totals is None or examples.weights is None:
        return totals
    return totals * _rounded(totals.sum() / (totals * examples.weights).sum())


def class_scales(examples: Examples) -> Floats | None:
    """For each class, the factor that takes its `effective_weights` to its own effective sample size.

    Weights that differ between classes change how common the classes seem, not what is known of each.
    """
    effective = effective_weights(examples)
    if effective is None or examples.weights is None:
        return None
    labels, size = examples.labels.data, len(examples.classes)
    each = effective if examples.counts is None else effective / examples.counts
    sums, squares = np.bincount(labels, effective, size), np.bincount(labels, effective * each, size)
    return _rounded(np.divide(sums, squares, out=np.ones(size), where=squares > 0))


def _rounded(numbers: Any) -> Floats:
    mantissas, exponents = np.frexp(numbers)
    return np.asarray(np.ldexp(np.rint(mantissas * _PRECISION) / _PRECISION, exponents))
