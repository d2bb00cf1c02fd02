"""The space in which models are compared, and the points at which each of its cells is put to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import DiavError, count_text, listing
from diav.core.examples import Examples, Origin
from diav.core.minimiser import MOST_FLAGS
from diav.core.model import levels_between
from diav.core.space import Space
from diav.draw.selection import Chooser, cut_at_quartiles, sample, table_splits, values_within
from diav.learn.levels import threshold_between

MOST_CELLS = 1 << 20
_MOST_BANDED = 1 << 15
"""A table whose numbers would make more cells than this is compared on a few of its columns."""
_AIMED_CELLS, _MOST_BANDS = 600, 16
_MOST_PER_CELL, _MOST_POINTS = 25, 1 << 17
_CANDIDATES, _MOST_CLASSES = 48, 64
_CHANCE_GAIN = 4.0
"""A fall in the classes' sum of squares that the best of the candidates may reach by luck."""


@dataclass(frozen=True, eq=False)
class Points:
    """Rows for the models: `each` of them for every cell in turn, made a batch at a time."""

    space: Space
    each: int
    values: tuple[Column, ...]
    """For each column of a row, `each` values for every level, or in all if the space leaves it out."""
    places: tuple[int | None, ...]
    """Where each is in the space."""
    origin: Origin = field(default_factory=Origin)

    @property
    def hidden(self) -> list[str]:
        """The examples' columns that the space leaves out."""
        return [column.name for column, at in zip(self.values, self.places, strict=True) if at is None]

    def __len__(self) -> int:
        return self.space.n_cells * self.each

    def take(self, rows: slice, /) -> Examples:
        """Some of the rows."""
        start, stop, _ = rows.indices(len(self))
        turns, columns = np.arange(start, stop) % self.each, []
        for column, at in zip(self.values, self.places, strict=True):
            if at is None:
                columns.append(column.take(turns))
            else:
                levels = levels_between(start, stop, self.space.strides[at] * self.each, self.space.sizes[at])
                columns.append(column.take(levels * self.each + turns))
        return Examples(tuple(columns), origin=self.origin)


def too_wide(space: Space) -> bool:
    """Whether a table's space, with its bands, has too many cells to be of use."""
    numeric = [attribute for attribute in space if attribute.kind is Kind.NUMERIC]
    cells = space.n_cells // math.prod(attribute.size for attribute in numeric)
    cells *= math.prod(max(attribute.known_size, 3) + attribute.missing for attribute in numeric)
    return cells > (_MOST_BANDED if numeric else _most_cells(space))


def _most_cells(space: Space) -> int:
    """Fewer if the attributes have hundreds of values, since each model's cells are minimised into rules."""
    return min(MOST_CELLS, max(_MOST_BANDED, MOST_FLAGS // max(sum(space.sizes), 1)))


def narrowed(
    space: Space, examples: Examples, answers: Sequence[NDArray[Any]], pinned: Sequence[str]
) -> Space:
    """The pinned attributes, and the few that best tell apart what the models say of the examples."""
    some = sample(replace(examples, target=None, weights=np.arange(len(examples), dtype=np.float64)))
    rows, outcomes = np.asarray(some.weights, np.intp), np.zeros(len(some), np.intp)
    for given in answers:
        outcomes = np.unique(outcomes * (int(given.max()) + 2) + given[rows] + 1, return_inverse=True)[1]
    chooser = Chooser(some, outcomes.clip(max=_MOST_CLASSES))
    chooser.spend(list(table_splits(cut_at_quartiles(space, some), some)), _AIMED_CELLS)
    names = list(pinned)
    for name in [*chooser.chosen, *space.names[:1]]:
        sizes = (max(a.size, 3 * (a.kind is Kind.NUMERIC)) for a in space.select({*names, name}))
        if math.prod(sizes) <= _AIMED_CELLS or not names:
            names.append(name)
    return space.select(name for name in space.names if name in names)


def with_bands(space: Space, examples: Examples | None) -> Space:
    """The space with its numeric attributes cut into as many bands as a small picture has room for."""
    numeric = [attribute for attribute in space if attribute.kind is Kind.NUMERIC]
    if examples is None or not numeric or space.n_cells > MOST_CELLS:
        return space
    room = _AIMED_CELLS * math.prod(attribute.size for attribute in numeric) / space.n_cells
    bands = min(_MOST_BANDS, max(3, int(room ** (1 / len(numeric)))))
    some = sample(examples)
    return Space(tuple(_cut(a, some, bands) if a in numeric else a for a in space), space.name)


def _cut(attribute: Attribute, examples: Examples, bands: int) -> Attribute:
    """Adds one round cut at a time: where the classes clearly change, or else where it evens the bands."""
    numbers = examples[attribute.name].numbers()
    order = np.argsort(numbers)
    order = order[np.isfinite(numbers[order])]
    numbers, targets = numbers[order], np.linspace(0, 1, len(order))[:, None]
    if examples.target is not None:
        classes = examples.target.data[order]
        targets = np.column_stack([targets, classes[:, None] == np.unique(classes)[:_MOST_CLASSES]])
    sums = np.vstack([np.zeros(targets.shape[1]), targets.cumsum(axis=0)])
    marks = np.unique(np.append(numbers[:: len(numbers) // _CANDIDATES + 1], numbers[-1:])).tolist()
    cuts = np.array([threshold_between(low, high, attribute.scale) for low, high in pairwise(marks)])
    places = np.searchsorted(numbers, cuts, "right")

    def fit(start: NDArray[Any], stop: NDArray[Any]) -> Any:
        return (sums[stop] - sums[start]) ** 2 / (stop - start)[:, None]

    while attribute.known_size < bands:
        edges = np.array([0, *np.searchsorted(numbers, attribute.cuts, "right"), len(numbers)])
        if not (free := ~np.isin(places, edges)).any():
            break
        at = places[free]
        after = np.searchsorted(edges, at)
        start, stop = edges[after - 1], edges[after]
        gains = fit(start, at) + fit(at, stop) - fit(start, stop)
        worth = gains[:, 0] + (gains[:, 1:].sum(axis=1) - _CHANCE_GAIN).clip(min=0)
        attribute = attribute.cut_at([cuts[free][worth.argmax()]])
    return attribute


def points_of(space: Space, examples: Examples | None) -> Points:
    """One row for a cell that is a single point, and otherwise several, from the examples' own values."""
    if space.n_cells > (most := _most_cells(space)):
        raise DiavError(
            f"the space has {count_text(space.n_cells)} cells, and a comparison draws at most "
            f"{most:,}. Let diav.explain(model, X, against=other) or the command diav explain choose "
            "the attributes that matter, or name a few with space=[...] or --attributes."
        )
    numeric = [attribute for attribute in space if attribute.kind is Kind.NUMERIC]
    if examples is None:
        if uncut := [attribute.name for attribute in numeric if not attribute.cuts]:
            raise DiavError(f"nothing says what numbers to try for {listing(uncut)}. Give examples.")
        values = tuple(Column.at_levels(attribute, np.arange(attribute.size)) for attribute in space)
        return Points(space, 1, values, tuple(range(len(space))))
    shown = {examples[name].name: at for at, name in enumerate(space.names)}
    several = numeric or len(shown) < len(examples.columns)
    # An odd number, so that two classes never tie.
    each = (min(_MOST_PER_CELL, _MOST_POINTS // space.n_cells or 1) - 1) | 1 if several else 1
    # Every cell gets the same draws, so that two cells differ only by their own values.
    random = np.random.default_rng(0)
    lenders = random.integers(len(examples), size=each)

    def drawn(column: Column) -> Column:
        if column.name not in shown:
            return column.take(lenders)
        attribute = space.attributes[shown[column.name]]
        quantiles = np.tile((random.permutation(each) + 0.5) / each, attribute.size)
        return values_within(attribute, np.arange(attribute.size).repeat(each), column, quantiles).renamed(
            column.name
        )

    places = tuple(map(shown.get, examples.space.names))
    return Points(space, each, tuple(map(drawn, examples.columns)), places, examples.origin)
