"""Which values of a column of many codes a learner may name, so that it cannot memorise the rare ones."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.examples import Examples

Floats = NDArray[np.float64]

MANY_VALUES = 20
"""A column with no more values than this has too few for a long tail."""
LEAST_EXPECTED = 5
"""A value is rare if fewer of its rows are expected outside the commonest class (Cochran, 1954)."""
DEVIATIONS = 3.0
"""The standard errors by which the rare values together must beat the overall shares, to be named."""
SIGNIFICANCE = 0.01
"""The chance that a column of random codes has one rare value that is named on its own evidence."""


def nameable_counts(column: Column, examples: Examples) -> Floats:
    """How often each value of a discrete column was seen, or 0 for a rare one that says nothing of the class.

    Weights play no part: they would let the class pick the values.
    """
    size = len(column.attribute.values)
    known = column.data >= 0
    codes, labels = column.data[known].astype(np.intp), examples.labels.data[known].astype(np.intp)
    counts = None if examples.counts is None else examples.counts[known]
    seen = np.bincount(codes, counts, size).astype(np.float64)
    few = np.count_nonzero(seen) <= MANY_VALUES
    if few or column.attribute.kind is not Kind.NOMINAL or examples.origin.declared:
        return seen
    minority = 1 - np.bincount(labels, counts).max() / seen.sum()
    rare = (seen > 0) & (seen * minority < LEAST_EXPECTED)
    if np.count_nonzero(rare) < 2:
        return seen
    tail = rare[codes]
    silent = _uninformative(codes[tail], labels[tail], None if counts is None else counts[tail], size)
    return np.where(rare & silent, 0.0, seen)


def unnameable(column: Column, examples: Examples) -> list[int]:
    """The values that a column has but a learner may not name, as positions among its attribute's."""
    if len(column.attribute.values) <= MANY_VALUES:
        return []
    present = np.bincount(column.data + 1, minlength=len(column.attribute.values) + 1)[1:] > 0
    return list(np.flatnonzero(present & (nameable_counts(column, examples) == 0)).tolist())


def is_noise(column: Column, examples: Examples) -> bool:
    """Whether a column has many values, and none that a learner may name."""
    return len(column.attribute.values) > MANY_VALUES and not nameable_counts(column, examples).any()


def _uninformative(
    codes: NDArray[np.intp], labels: NDArray[np.intp], counts: Floats | None, size: int
) -> NDArray[np.bool_]:
    """For each value, whether its rows' classes could be chance, both alone and among all the values."""
    seen = np.bincount(codes, counts, size)
    totals = np.bincount(labels, counts)
    pairs, pair = np.unique(codes * len(totals) + labels, return_inverse=True)
    code, label = np.divmod(pairs, len(totals))
    observed, shares = np.bincount(pair, counts), totals / totals.sum()
    if _predictive(observed, seen[code], shares[label], 1 / (1 - shares.max() + 1e-12)):
        return np.zeros(size, bool)
    # The log likelihood ratio bounds the chance of a value's classes, and every value had that chance.
    log_ratio = np.bincount(code, observed * np.log(observed / (seen[code] * shares[label])), size)
    bar = math.log(np.count_nonzero(seen) * np.count_nonzero(totals) / SIGNIFICANCE)
    return log_ratio <= bar


def _predictive(observed: NDArray[Any], seen: NDArray[Any], shares: Floats, smoothing: float) -> bool:
    """Whether the other rows of its value predict a row's class better than the overall shares do.

    The arrays give, for each pair of a value and a class, its rows, the value's rows and the class's share.
    The score is leave-one-out log loss, with an m-estimate of the value's shares (Cestnik, 1990).
    """
    estimates = (observed - 1 + smoothing * shares) / (seen - 1 + smoothing)
    gains = observed * np.log(estimates / shares)
    return bool(gains.sum() > DEVIATIONS * math.sqrt((gains**2).sum()))
