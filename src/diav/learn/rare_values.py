"""Which values of a column of many codes a learner may name, so that it cannot memorise the rare ones."""

import math
from dataclasses import replace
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
_MOST_CELLS = 1 << 18
"""With more pairs of a code and a class, a column gets only the test of its rare values."""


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
    silent = present if _is_independent(column, examples) else nameable_counts(column, examples) == 0
    return list(np.flatnonzero(present & silent).tolist())


def is_noise(column: Column, examples: Examples) -> bool:
    """Whether a column has many values, which are all rare and silent or show no link with the class."""
    if len(column.attribute.values) <= MANY_VALUES:
        return False
    return not nameable_counts(column, examples).any() or _is_independent(column, examples)


def without_noise(examples: Examples) -> Examples:
    """The examples without their columns of random codes, unless they have no others."""
    columns = tuple(column for column in examples.columns if not is_noise(column, examples))
    return replace(examples, columns=columns) if 0 < len(columns) < len(examples.columns) else examples


def _is_independent(column: Column, examples: Examples) -> bool:
    """Whether many codes say nothing of the class: together, one by one, or given any one other column.

    However often they repeat, a learner that cannot ignore an attribute would fit their noise.
    """
    if column.attribute.kind is not Kind.NOMINAL or examples.origin.declared:
        return False
    shape, counts = (len(column.attribute.values) + 1, len(examples.classes)), examples.counts
    size = math.prod(shape)
    if size > _MOST_CELLS:
        return False
    cells = (column.data.astype(np.intp) + 1) * shape[1] + examples.labels.data
    table = np.bincount(cells, counts, size).reshape(shape)
    if np.count_nonzero(table[1:].any(axis=1)) <= MANY_VALUES or _chi_square_score(table[None]) > DEVIATIONS:
        return False
    codes, labels = np.nonzero(table)
    if not _uninformative(codes, labels, table[codes, labels].astype(np.float64), len(table)).all():
        return False
    # Each other column is one more chance for noise to pass.
    bar = math.sqrt(DEVIATIONS**2 + 2 * math.log(len(examples.columns)))
    for other in examples.columns:
        if other.name != column.name:
            strata = _strata(other, counts)
            tables = np.bincount(strata * size + cells, counts, (int(strata.max()) + 1) * size)
            if _chi_square_score(tables.reshape(-1, *shape)) > bar:
                return False
    return True


def _strata(column: Column, counts: Floats | None) -> NDArray[np.intp]:
    """Each row's value from 1, and 0 for a gap. Numbers and many values are halved at their mean."""
    if not column.is_numeric and len(column.attribute.values) <= MANY_VALUES:
        return column.data.astype(np.intp) + 1
    known = ~column.gaps()
    finite = known & np.isfinite(column.data)
    shares = finite if counts is None else finite * counts
    mean = (np.where(finite, column.data, 0) * (shares / max(shares.sum(), 1))).sum()
    return np.where(known, 1 + (column.data > mean), 0)


def _chi_square_score(tables: NDArray[Any]) -> float:
    """Pearson's chi-square, summed over tables of shape (strata, codes, classes), as a normal score.

    Its mean is the exact one for fixed margins, since most cells are nearly empty. The cube root makes it
    normal (Wilson and Hilferty, 1931).
    """
    by_code, by_class = tables.sum(axis=2, dtype=np.float64), tables.sum(axis=1, dtype=np.float64)
    totals = by_class.sum(axis=1)
    expected = by_code[:, :, None] * (by_class / np.maximum(totals, 1)[:, None])[:, None]
    statistic = float(((tables - expected) ** 2 / np.where(expected > 0, expected, 1)).sum())
    freedom = (np.count_nonzero(by_code, axis=1) - 1) * (np.count_nonzero(by_class, axis=1) - 1)
    mean = float((freedom * totals / np.maximum(totals - 1, 1)).sum())
    if not mean:
        return 0.0
    variance = 2 / (9 * mean)
    return (math.cbrt(statistic / mean) - 1 + variance) / math.sqrt(variance)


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
