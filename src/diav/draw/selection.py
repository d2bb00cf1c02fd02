"""Chooses the attributes and bands on which to show a table that has too many cells to draw."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.bands import Bands
from diav.core.column import Column, distinct_numbers
from diav.core.condition import Condition
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.draw.predictions import predictions

BUDGET = 300
"""The most cells whose counts can be read at a glance."""
MOST_BANDS = 6
MOST_SPLITS = 150
SAMPLE_ROWS = 10_000
_UNCLUTTERED = 32
"""So few cells are read at once, whether or not each attribute tells anything."""
_ROWS_TO_RANK = 20
"""With fewer rows to a value, grouping values by their classes would draw noise as a pattern."""
_LEAST_GAIN = 0.002
"""Granted to every split, since half of an exclusive-or tells nothing until the other half is shown."""


class Split(NamedTuple):
    """A way to divide an attribute's levels in two, and how much it is used."""

    attribute: Attribute
    mask: NDArray[np.bool_]
    weight: float


def sample(examples: Examples) -> Examples:
    """Enough of the rows to choose by."""
    if len(examples) <= SAMPLE_ROWS:
        return examples
    return examples.take(np.random.default_rng(0).choice(len(examples), SAMPLE_ROWS, replace=False))


def imagined(space: Space, model: Model) -> Examples:
    """Rows to choose by when there are none: drawn from any rules as often as they decided in training."""
    if (rows := model.remembered()) is not None:
        return sample(rows)
    rules, random = (Rule(), *model.rules), np.random.default_rng(0)
    shares = np.ones(len(rules))
    if isinstance(model, RuleSet):
        rules = (*model.rules, model.default)
        shares = np.array([sum(rule.decided) for rule in rules]) + 1e-9
    cubes = space.cubes(rules)[random.choice(len(rules), SAMPLE_ROWS // 5, p=shares / shares.sum())]
    levels = [(cubes[:, part] * random.random(cubes[:, part].shape)).argmax(axis=1) for part in space.parts]
    return Examples.from_cells(space, np.column_stack(levels))


def tried(
    model: Model, background: Examples, bands: Sequence[Bands], cells: NDArray[Any]
) -> NDArray[np.bool_]:
    """The classes that a model gives to some background rows moved into each cell, shape (cells, classes)."""
    random, each = np.random.default_rng(0), max(SAMPLE_ROWS // len(cells), 8)
    owners = np.repeat(np.arange(len(cells)), each)
    rows = background.take(random.integers(len(background), size=len(owners)))
    columns = {column.name: column for column in rows.columns}
    for band, wanted in zip(bands, cells[owners].T, strict=True):
        sizes = np.bincount(band.groups)
        places = (np.cumsum(sizes) - sizes)[wanted] + random.integers(sizes[wanted])
        name, levels = band.source.name, np.argsort(band.groups, kind="stable")[places]
        columns[name] = values_within(band.source, levels, background[name], random.random(len(owners)))
    given = np.zeros((len(cells), len(model.classes)), bool)
    given[owners, predictions(model, replace(rows, columns=tuple(columns.values())))] = True
    return given


def values_within(
    attribute: Attribute, levels: NDArray[Any], real: Column, quantiles: NDArray[Any]
) -> Column:
    """A value of each level: if numeric, a quantile of the real values in that band, if it has any."""
    typical = Column.at_levels(attribute, levels)
    if attribute.kind is not Kind.NUMERIC:
        return typical
    numbers = np.sort(real.numbers()[~real.gaps()])
    edges = np.array([0, *np.searchsorted(numbers, attribute.cuts, "right"), len(numbers), len(numbers)])
    start, count = edges[levels], np.diff(edges)[levels]
    drawn = np.append(numbers, np.nan)[start + (quantiles * count).astype(np.intp)]
    return replace(typical, data=np.where(count > 0, drawn, typical.data))


def rule_splits(space: Space, rules: Sequence[Rule], coverage: Sequence[float]) -> list[Split]:
    """The rules' conditions, each weighted by the coverage of the rules that divide the levels so."""
    by_condition: dict[Condition, float] = defaultdict(float)
    for rule, covered in zip(rules, coverage, strict=True):
        for condition in rule.conditions:
            by_condition[condition] += covered
    splits: dict[Bands, Split] = {}
    for condition, weight in by_condition.items():
        attribute = space[condition.attribute]
        mask = condition.mask(attribute)
        key = Bands.single(attribute).split(mask)
        splits[key] = Split(attribute, mask, weight + (splits[key].weight if key in splits else 0.0))
    return list(splits.values())


def cut_at_quartiles(space: Space, examples: Examples) -> Space:
    """The space with each numeric attribute that has no other cuts cut at the rows' quartiles.

    A concept painted on those bands has some of the same cuts, and must not move the bands.
    """

    def cut(attribute: Attribute) -> Attribute:
        if attribute.kind is not Kind.NUMERIC:
            return attribute
        numbers = examples[attribute.name].numbers()
        if not len(distinct := distinct_numbers(numbers)):
            return attribute
        quartiles = np.nanquantile(numbers, (0.25, 0.5, 0.75), method="lower")
        rounded = [float(f"{number:.4g}") if number % 1 else number for number in quartiles.tolist()]
        inside = [number for number in rounded if distinct[0] <= number < distinct[-1]]
        cuts = inside or [n for n in (*quartiles, *distinct[-2:-1]) if n < distinct[-1]]
        return attribute.cut_at(cuts) if set(attribute.cuts) <= set(cuts) else attribute

    return Space(tuple(map(cut, space)), space.name)


def table_splits(space: Space, examples: Examples | None) -> Iterator[Split]:
    """Splits that need no rules: at each step of a scale, or some values against the rest."""
    for attribute in space:
        levels = np.arange(attribute.size)
        if attribute.kind is Kind.NOMINAL:
            rows = levels if examples is None else examples[attribute.name].levels(attribute)
            common = np.argsort(-np.bincount(rows, minlength=attribute.size), kind="stable")
            masks = [levels == level for level in common[: min(attribute.size - 1, 2 * MOST_BANDS)]]
            if examples is not None and MOST_BANDS < attribute.size <= len(rows) // _ROWS_TO_RANK:
                masks += _by_class_share(rows, attribute.size, examples.target)
        else:
            masks = [levels <= level for level in levels[:-1][:: -(-attribute.size // (2 * MOST_BANDS)) or 1]]
        yield from (Split(attribute, mask, 1.0) for mask in masks)


def _by_class_share(rows: NDArray[Any], size: int, target: Column | None) -> list[NDArray[np.bool_]]:
    """The values in which the commonest class is rarest, against the rest, at evenly spread ranks.

    For two classes the best division of the values is of this kind (Breiman et al., 1984, section 4.2).
    """
    if target is None:
        return []
    codes = target.data.astype(np.intp) + 1
    common = np.bincount(rows, codes == np.bincount(codes).argmax(), size)
    shares = common / np.maximum(np.bincount(rows, minlength=size), 1)
    steps = np.unique(shares)[:-1]
    return [shares <= step for step in steps[:: -(-len(steps) // (6 * MOST_BANDS)) or 1]]


class Chooser:
    """Adds one split at a time: the one that is worth most for the cells that it costs.

    A split's worth is its weight times how much better it lets cells separate the rows' `outcomes`
    (the fall in Gini impurity). The first split of an attribute has the weight of all its splits.
    """

    def __init__(self, examples: Examples | None, outcomes: NDArray[Any]) -> None:
        self.examples, self.outcomes = examples, outcomes.astype(np.intp)
        self.chosen: dict[str, Bands] = {}
        self._levels: dict[str, NDArray[np.intp]] = {}
        self._cells = np.zeros(len(outcomes), np.intp)

    @property
    def n_cells(self) -> int:
        """The cells of the bands chosen so far."""
        return math.prod(map(len, self.chosen.values()))

    def pin(self, attribute: Attribute, splits: Sequence[Split]) -> None:
        """Show an attribute whatever it is worth, on the best of its splits."""
        self.chosen[attribute.name] = Bands.single(attribute)
        if splits:
            best = max(splits, key=lambda split: split.weight * self._gain(self._after(split)))
            self._keep(self._after(best))

    def spend(self, splits: Sequence[Split], budget: int) -> None:
        """Split until no split fits the budget."""
        totals: dict[str, float] = defaultdict(float)
        for split in splits:
            totals[split.attribute.name] += split.weight

        def worth(split: Split) -> float:
            name, after = split.attribute.name, self._after(split)
            size = len(self.chosen[name]) if name in self.chosen else 1
            if len(after) == size or self.n_cells // size * len(after) > budget:
                return 0.0
            if len(after) > MOST_BANDS and size > 1:
                return 0.0
            weight = split.weight if size > 1 else math.sqrt(split.weight * totals[name])
            return weight * self._gain(after) / math.log(len(after) / size)

        while ranked := sorted((-value, at) for at, split in enumerate(splits) if (value := worth(split))):
            best, *splits = (splits[at] for _, at in ranked[:MOST_SPLITS])
            self._keep(self._after(best))

    def prune(self, pinned: Sequence[str]) -> None:
        """Drop the attributes that, beside the others, separate the outcomes no better than chance would.

        Each cell that chance adds raises the purity by about one row's worth of the impurity.
        """
        for name in reversed([name for name in self.chosen if name not in pinned]):
            if self.n_cells <= _UNCLUTTERED or len(self.chosen) <= 2:
                return
            coarse = Chooser(self.examples, self.outcomes)
            for bands in self.chosen.values():
                if bands.source.name != name:
                    coarse._keep(bands)
            purity, added = self._purity(coarse._cells), self._cells.max() - coarse._cells.max()
            if (self._purity(self._cells) - purity) * len(self._cells) <= 2 * added * (1 - purity):
                self.chosen, self._cells = coarse.chosen, coarse._cells

    def _after(self, split: Split) -> Bands:
        return self.chosen.get(split.attribute.name, Bands.single(split.attribute)).split(split.mask)

    def _cells_with(self, bands: Bands) -> NDArray[np.intp]:
        if self.examples is None:
            return self._cells
        if (name := bands.source.name) not in self._levels:
            self._levels[name] = self.examples[name].levels(bands.source)
        return self._cells * len(bands) + np.array(bands.groups, np.intp).take(self._levels[name])

    def _keep(self, bands: Bands) -> None:
        self.chosen[bands.source.name] = bands
        self._cells = np.unique(self._cells_with(bands), return_inverse=True)[1]

    def _gain(self, bands: Bands) -> float:
        return max(self._purity(self._cells_with(bands)) - self._purity(self._cells), 0.0) + _LEAST_GAIN

    def _purity(self, cells: NDArray[np.intp]) -> float:
        """The chance that a row has the outcome of a row drawn from its own cell."""
        if not len(cells):
            return 0.0
        kinds = self.outcomes.max() + 1
        table = np.bincount(cells * kinds + self.outcomes, minlength=(cells.max() + 1) * kinds).reshape(
            -1, kinds
        )
        return float(((table**2).sum(axis=1) / np.maximum(table.sum(axis=1), 1)).sum() / len(cells))
