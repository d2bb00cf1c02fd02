"""Examples as the numbers that scikit-learn's classifiers take."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.learn.encoding import row_groups

MOST_FLAGS = 100
"""Only so many of an attribute's commonest values get a feature. The others count as unseen."""
MOST_NUMBERS = 1 << 28
_FARTHEST = 1e6


def merged(examples: Examples) -> Examples:
    """Each distinct row once with its count and mean weight, in an order that depends on content alone."""
    columns = tuple(map(_finite, examples.columns))
    keys = [c.data.view(np.uint64) if c.is_numeric else c.data for c in (examples.labels, *columns)]
    groups = row_groups(keys)
    rows = np.empty(groups.max() + 1, np.intp)
    rows[groups] = np.arange(len(groups))
    counts = np.bincount(groups, examples.counts).astype(np.float64)
    weights = None if examples.weights is None else np.bincount(groups, examples.total_weights) / counts
    return replace(replace(examples, columns=columns).take(rows), weights=weights, counts=counts)


def _finite(column: Column) -> Column:
    """An infinity becomes the farthest finite number on its side."""
    if not column.is_numeric:
        return column
    known = column.data[np.isfinite(column.data)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 0.0)
    return replace(column, data=np.where(column.gaps(), np.nan, column.data.clip(low, high) + 0.0))


@dataclass(frozen=True, eq=False)
class Coder:
    """One attribute's features: a flag for each value that was seen or for a gap, and any magnitude.

    Real numbers are standardised. Ordered values get a magnitude that spans 1, beside their flags.
    A missing magnitude is the mean, and an unseen value raises no flag.
    """

    attribute: Attribute
    flag_of: NDArray[np.intp]
    """The flag of each value, then of an unseen one, then of a gap. -1 is none."""
    centre: float = 0.0
    spread: float = 0.0
    """Zero if there is no magnitude."""

    @classmethod
    def of(cls, column: Column, seen: NDArray[np.float64] | None, unnamed: Sequence[int] = ()) -> "Coder":
        """The features that suit a training column, given how often each row was seen.

        The `unnamed` values get no flag.
        """
        attribute, size = column.attribute, len(column.attribute.values) + 2
        counts = np.bincount(_codes(attribute, column) % size, seen, size)
        counts[[-2, *unnamed]] = 0
        common = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_FLAGS, np.count_nonzero(counts))])
        flag_of = np.full(size, -1)
        flag_of[common] = np.arange(len(common))
        if (
            attribute.kind is Kind.NOMINAL
            or len(attribute.values) == 2
            or not (known := ~column.gaps()).any()
        ):
            return cls(attribute, flag_of)
        numbers, weights = _numbers(attribute, column)[known], None if seen is None else seen[known]
        if numbers.min() == numbers.max():
            return cls(attribute, flag_of)
        unit = np.abs(numbers).max()  # Squares of large numbers would overflow.
        centre = np.average(numbers := numbers / unit, weights=weights)
        deviation = np.average((numbers - centre) ** 2, weights=weights) ** 0.5
        return cls(
            attribute, flag_of, centre * unit, (deviation if column.is_numeric else np.ptp(numbers)) * unit
        )

    @property
    def n_flags(self) -> int:
        """The number of its flags."""
        return int(self.flag_of.max()) + 1

    def flags(self, column: Column) -> NDArray[np.intp]:
        """The flag that each row raises, or -1."""
        return self.flag_of[_codes(self.attribute, column)]

    def magnitudes(self, column: Column) -> NDArray[np.float64]:
        """Each row's scaled number."""
        with np.errstate(over="ignore"):
            scaled = (_numbers(self.attribute, column) - self.centre) / self.spread
        return np.asarray(np.nan_to_num(scaled.clip(-_FARTHEST, _FARTHEST)))


def _codes(attribute: Attribute, column: Column) -> NDArray[np.intp]:
    """Each row's position among the attribute's values, with -2 for an unseen one and -1 for a gap."""
    size = len(attribute.values)
    if not size:
        return column.gaps() - np.intp(2)
    if attribute.numbers is None:
        codes = column.data.astype(np.intp)
    else:
        codes = np.searchsorted(attribute.numbers, numbers := column.numbers())
        codes[attribute.numbers.take(codes, mode="clip") != numbers] = size
    return np.where(column.gaps(), -1, np.where(codes < size, codes, -2))


def _numbers(attribute: Attribute, column: Column) -> NDArray[np.float64]:
    """Each row's number or, if the values are words, its rank."""
    if attribute.numbers is not None:
        return column.numbers()
    return np.where((codes := _codes(attribute, column)) < 0, np.nan, codes)


@dataclass(frozen=True, eq=False)
class Features:
    """The features of every attribute. Examples must be spelled as the training examples were."""

    coders: tuple[Coder, ...]

    @classmethod
    def of(cls, examples: Examples, unnamed: Mapping[str, Sequence[int]] | None = None) -> "Features":
        """The features that suit training examples, with none for the `unnamed` values of some columns."""
        unnamed = unnamed or {}
        features = cls(tuple(Coder.of(c, examples.counts, unnamed.get(c.name, ())) for c in examples.columns))
        if len(examples) * features.width > MOST_NUMBERS:
            raise DiavError(
                f"{len(examples):,} rows of {features.width:,} features are more than the {MOST_NUMBERS:,} "
                "numbers that this learner takes. Use fewer rows or columns, or the learner aq."
            )
        return features

    @property
    def width(self) -> int:
        """The number of features. A classifier needs one, even if no attribute varies."""
        return max(1, sum(coder.n_flags + bool(coder.spread) for coder in self.coders))

    def paired(self, examples: Examples) -> Iterator[tuple[Coder, Column]]:
        """Each attribute's coder with its column."""
        return zip(self.coders, examples.columns, strict=True)

    def matrix(self, examples: Examples, dtype: type = np.float64) -> NDArray[Any]:
        """Shape (examples, features)."""
        matrix: NDArray[Any] = np.zeros((len(examples), self.width), dtype)
        start = 0
        for coder, column in self.paired(examples):
            rows = np.flatnonzero((flags := coder.flags(column)) >= 0)
            matrix[rows, start + flags[rows]] = 1
            start += coder.n_flags
            if coder.spread:
                matrix[:, start] = coder.magnitudes(column)
                start += 1
        return matrix
