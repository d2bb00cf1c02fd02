"""Turning a column into the small integers that a search counts, and sets of them into conditions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import FEW_WHOLE_NUMBERS, Column
from diav.core.condition import Condition, conditions_for
from diav.core.examples import Examples
from diav.core.moments import moment_between
from diav.learn.rare_values import MANY_VALUES, nameable_counts


@dataclass(frozen=True, eq=False)
class Levels:
    """The distinctions that a learner may draw within one attribute.

    Levels `0 .. known - 1` hold the values seen in training, and level `known` the missing ones.
    """

    attribute: Attribute
    known: int
    missing: bool
    groups: NDArray[np.intp]
    """If discrete: the level of each of the attribute's values, -1 for one not seen."""
    gaps: NDArray[np.float64]
    """If numeric: the numbers seen on either side of each border, shape (known - 1, 2)."""
    pooled: bool = False
    """Whether the last known level holds all the rare values, which no condition names."""

    @property
    def size(self) -> int:
        """The number of levels."""
        return self.known + self.missing

    @property
    def ordered(self) -> bool:
        """Whether a bound on the levels is a bound on the values."""
        return self.attribute.kind is not Kind.NOMINAL and not self.pooled

    @property
    def takes_sets(self) -> bool:
        """Whether any set of the levels makes a fair condition. Many ordered levels take only bounds."""
        return not self.ordered or (self.attribute.kind is Kind.ORDERED and self.known <= FEW_WHOLE_NUMBERS)

    def mask(self, conditions: Iterable[Condition]) -> NDArray[np.bool_]:
        """The levels that pass those of the conditions that test this attribute, judged by one value each."""
        if self.attribute.kind is Kind.NUMERIC:
            typical = np.append(self.gaps[:, 0], [*(self.gaps[-1:, 1] if len(self.gaps) else [0.0]), np.nan])
        else:
            typical = np.append((self.groups == np.arange(self.known)[:, None]).argmax(axis=1), -1)
        column, mask = Column(self.attribute, typical[: self.size]), np.ones(self.size, bool)
        for condition in conditions:
            if condition.attribute == self.attribute.name:
                mask &= condition.holds(column)
        return mask

    def conditions(self, mask: NDArray[Any], negate: bool = True) -> list[Condition]:
        """The conditions that pass the marked levels. With `negate` they use `<>` where it is shorter."""
        mask = np.asarray(mask, bool)
        if mask.all():
            return []
        name, kind = self.attribute.name, self.attribute.kind
        inside, gap = mask[: self.known], mask[self.known :]
        if kind is Kind.NUMERIC:
            borders = np.flatnonzero(inside[1:] != inside[:-1])
            cuts = tuple(
                threshold_between(low, high, self.attribute.scale)
                for low, high in self.gaps[borders].tolist()
            )
            spans = inside[np.append(borders, self.known - 1)]
            return conditions_for(
                replace(self.attribute, cuts=cuts, missing=self.missing), np.append(spans, gap)
            )
        groups = self.groups
        if self.pooled:
            # Listing the rare values is avoided: they go with `<>` if they pass, and unsaid if not.
            listed = np.flatnonzero((groups >= 0) & (inside[groups] != inside[-1]))
            values = tuple(self.attribute.values[index] for index in listed)
            return [Condition(name, "<>" if inside[-1] else "=", values, bool(gap.any()))]
        seen = np.flatnonzero(groups >= 0)
        values = tuple(self.attribute.values[index] for index in seen)
        order = self.attribute.values
        found = conditions_for(Attribute(name, values, kind, (), self.missing), mask, negate)
        return [Condition(c.attribute, c.relation, c.values, c.missing, c.order and order) for c in found]


def levels_of(
    column: Column, examples: Examples, weights: NDArray[np.float64] | None, most: int, most_numeric: int
) -> tuple[Levels, NDArray[Any]]:
    """A column's levels, at most `most` (or `most_numeric`) known ones, and each row's level.

    `weights` are those of the search. Values that are too many, or too rare to name, share the last level.
    """
    if column.is_numeric:
        return _numeric_levels(column, examples.labels.data, weights, most_numeric)
    # Shifted by one, a missing value has the first slot.
    totals = np.bincount(column.data + 1, examples.counts, len(column.attribute.values) + 1)
    seen = np.flatnonzero(totals[1:])
    groups = np.full(len(totals) - 1, -1)
    nameable = totals[1:] if len(seen) <= MANY_VALUES else nameable_counts(column, examples)
    if pooled := len(seen) > min(most, named := int(np.count_nonzero(nameable))):
        groups[seen] = min(most - 1, named)
        seen = np.sort(np.argsort(-nameable, kind="stable")[: min(most - 1, named)])
    groups[seen] = np.arange(len(seen))
    levels = Levels(column.attribute, len(seen) + pooled, bool(totals[0]), groups, np.empty((0, 2)), pooled)
    dtype = np.min_scalar_type(levels.known)
    if len(seen) == len(groups) and not levels.missing:
        return levels, column.data.astype(dtype)
    return levels, np.append(groups, levels.known).astype(dtype).take(column.data)


def all_levels(column: Column, classes: NDArray[Any]) -> tuple[Levels, NDArray[Any]]:
    """Every declared value of a column, or every border between classes, and each row's level."""
    if column.is_numeric:
        return _numeric_levels(column, classes, None, len(column) + 1)
    attribute = column.attribute
    known = attribute.known_size
    return Levels(attribute, known, attribute.missing, np.arange(known), np.empty((0, 2))), column.levels()


def _numeric_levels(
    column: Column, classes: NDArray[Any], weights: NDArray[np.float64] | None, most: int
) -> tuple[Levels, NDArray[Any]]:
    """Borders lie only where the classes change (Fayyad and Irani, 1992).

    Too many are thinned evenly, but the sharpest steps in the classes' shares keep their exact place.
    """
    rows = np.flatnonzero(~np.isnan(column.data)) if column.attribute.missing else None
    order = np.argsort(column.data) if rows is None else rows[np.argsort(column.data[rows])]
    numbers, classes = column.data[order], classes[order]
    borders = np.flatnonzero(numbers[1:] != numbers[:-1]) + 1
    if len(borders):
        firsts = np.append(0, borders)
        low, high = np.minimum.reduceat(classes, firsts), np.maximum.reduceat(classes, firsts)
        borders = borders[np.minimum(low[1:], low[:-1]) != np.maximum(high[1:], high[:-1])]
    if len(borders) >= most:
        steps = _sharpest_steps(borders, classes, None if weights is None else weights[order])
        even = np.linspace(0, len(borders) - 1, most - 1 - len(steps)).round().astype(int).tolist()
        borders = borders[sorted({*even, *steps})]
    known = len(borders) + 1
    codes = np.full(len(column), known, np.min_scalar_type(known))
    codes[order] = np.repeat(
        np.arange(known, dtype=codes.dtype), np.diff(borders, prepend=0, append=len(order))
    )
    gaps = np.stack([numbers[borders - 1], numbers[borders]], axis=1)
    return Levels(column.attribute, known, len(order) < len(column), np.empty(0, np.intp), gaps), codes


def _sharpest_steps(
    borders: NDArray[np.intp], classes: NDArray[Any], weights: NDArray[np.float64] | None
) -> list[int]:
    """Up to seven borders, by position, that part the sorted rows' classes beyond doubt (chi-square)."""
    ends = np.append(borders, len(classes)) - 1
    common = np.argsort(-np.bincount(classes, weights), kind="stable")[:4]
    seen = ends + 1.0 if weights is None else weights.cumsum()[ends]
    found = [
        (classes == label if weights is None else (classes == label) * weights).cumsum()[ends]
        for label in common
    ]
    running = np.hstack([np.zeros((len(common) + 1, 1)), [seen, *found]])
    steps: list[int] = []
    spans = [(0, len(ends))]
    while spans and len(steps) < 7:
        low, high = spans.pop(0)
        below = running[:, low + 1 : high] - running[:, low, None]
        whole = running[:, high] - running[:, low]
        shares = whole[1:, None] / whole[0]
        excess = ((below[1:] - shares * below[0]) ** 2 / (shares + 1e-12)).sum(axis=0)
        chi_square = excess * whole[0] / (below[0] * (whole[0] - below[0]) + 1e-12)
        if chi_square.max(initial=0) > 30:
            steps.append(step := low + int(chi_square.round(6).argmax()))
            spans += [(low, step + 1), (step + 1, high)]
    return steps


def threshold_between(low: float, high: float, scale: type[float] = float) -> float:
    """The roundest number near the middle of a gap, for `x <= t` to pass `low` and fail `high`.

    Between neighbouring whole numbers it is `low` itself. A fraction is never a threshold of its own
    gap, since the same value held as `float32` could fall on the other side of it.
    """
    if scale is not float:
        is_fine = low % 1 > 0 and high - low < 1
        return scale(threshold_between(low, high) if is_fine else moment_between(low, high))
    width = high - low
    if not 1e-290 < width < 1e290:
        return low if math.isfinite(low) else math.nextafter(high, low)
    if width == 1 and low % 1 == 0:
        return low
    middle = low + width / 2
    first = -math.floor(math.log10(width)) - 1
    for digits in range(first, first + 3):
        rounded = round(middle, digits)
        if abs(rounded - middle) <= width / 4 and low <= rounded < high:
            return rounded
    return low
