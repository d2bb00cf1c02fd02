"""Chooses the attributes and bands whose cells best reproduce a model's responses.

The grid is an oblivious regression tree, as in Kohavi and Li, "Oblivious Decision Trees, Graphs, and
Top-Down Pruning" (1995): each split runs through all cells. Ours has a budget of cells, charges for
each cell as Mallows's Cp does, and reconsiders every split once the others are in place.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.bands import Bands
from diav.core.column import Column, distinct_numbers
from diav.core.moments import moment_between
from diav.jit.progress import report

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

MOST_BANDS = 5
MOST_LEVELS = 48
_CELL_CHARGE = 2.0
"""What a cell with rows must earn, in residual variances. By chance it earns 1."""
_LEAST_GAIN = 0.001
"""What a split must earn, as a share of all variation."""
_SPLIT_CHARGE = 4.0
"""And what it must earn besides, in the residual variation of so many real rows."""
_LABEL_COST = 0.15
"""Added to a split's cost, the logarithm of the growth in cells, since each band must be read."""
_HALVING = 100
_MOST_SEARCHED = 60
_TRUST = 0.02
"""The share of its effect that a hidden attribute is granted: half of an exclusive-or earns nothing."""


@dataclass(eq=False)
class Candidate:
    """A column in a few dozen *steps*, which the search gathers into bands."""

    source: Attribute
    column: Column
    steps_of_levels: Codes
    steps: Codes
    """Each row's step."""
    effect: float
    """The share of the responses' variation that redrawing it causes."""
    pinned: bool

    @classmethod
    def of(
        cls, source: Attribute, column: Column, response: Floats, effect: float, pinned: bool
    ) -> "Candidate":
        """Numbers in quantiles, and many values gathered by their mean `response`."""
        if source.kind is Kind.NUMERIC:
            source = source.cut_at(_quantiles(column.data))
        levels, steps = column.levels(source), np.arange(source.size)
        if source.kind is Kind.NOMINAL and source.size > MOST_LEVELS:
            means = np.bincount(levels, response, source.size) / (np.bincount(levels, None, source.size) + 10)
            steps = np.searchsorted(np.quantile(means, np.linspace(0, 1, MOST_LEVELS)[1:-1]), means)
        elif source.kind is Kind.ORDERED and source.size > MOST_LEVELS:
            steps = np.append(steps[: source.known_size] * MOST_LEVELS // source.known_size, MOST_LEVELS)[
                : source.size
            ]
        return cls(source, column, steps, steps[levels], effect, pinned)

    @property
    def n_steps(self) -> int:
        """The number of steps."""
        return int(self.steps_of_levels.max()) + 1

    def bands(self, groups: Codes) -> Bands:
        """The bands that hold the steps as grouped. A number keeps only the cuts between them."""
        bands = Bands(self.source, tuple(_renumbered(groups[self.steps_of_levels]).tolist()))
        if self.source.kind is not Kind.NUMERIC:
            return bands
        ranges = range(len(bands.cuts) + 1)
        return Bands(
            replace(self.source, cuts=tuple(bands.cuts)), (*ranges, *bands.groups[self.source.known_size :])
        )

    def orders(self, steps: Codes, table: Floats) -> Iterator[Codes]:
        """The orders of some steps whose prefixes are worth trying. `table` holds theirs."""
        if self.source.kind is not Kind.NOMINAL:
            yield np.arange(len(steps))
            if self.source.missing and steps[-1] == self.n_steps - 1:
                yield np.roll(np.arange(len(steps)), 1)
            return
        means = table[1:4].sum(axis=1, keepdims=True) / np.maximum(table[0].sum(axis=0), 1)
        residuals = (table[1:4] - table[0] * means).sum(axis=2) / (table[0].sum(axis=1) + 1)
        yield from np.argsort(residuals, axis=1, kind="stable")


class _Split(NamedTuple):
    gain: float
    groups: Codes


class Search:
    """Grows a grid for `responses`, shape (outputs, probes). The probes stem from `n_real` rows."""

    def __init__(self, candidates: Sequence[Candidate], responses: Floats, budget: int, n_real: int) -> None:
        self.candidates, self.budget, self.n_real = candidates, budget, n_real
        self.responses = responses - responses.mean(axis=1, keepdims=True)
        self.variation = float((self.responses**2).sum())
        self.groups: dict[Candidate, Codes] = {}
        """For each attribute that is shown, the band of each step."""
        self._bands: dict[Candidate, Codes] = {}
        self._update()

    def run(self) -> list[Bands]:
        """The bands of the attributes to show, in the order that they were chosen."""
        for candidate in self.candidates:
            if candidate.pinned:
                split = self._best_split(candidate, self._table(candidate), self._groups(candidate))
                self._keep(candidate, split.groups if split else self._groups(candidate))
        if len(self.candidates) > _MOST_SEARCHED:
            self.candidates = sorted(self.candidates, key=self._promise, reverse=True)[:_MOST_SEARCHED]
        for trust in (_TRUST, 0.0):
            while self._grow(trust):
                report("choosing the attributes")
            for candidate in list(self.groups):
                self._reconsider(candidate, moving=True)
            for candidate in [each for each in self.groups if each.source.kind is Kind.NUMERIC]:
                self._polish(candidate)
            for candidate in list(self.groups):
                self._reconsider(candidate, moving=False)
        return [candidate.bands(groups) for candidate, groups in self.groups.items()]

    def _promise(self, candidate: Candidate) -> float:
        split = self._best_split(candidate, self._table(candidate), self._groups(candidate))
        return split.gain if split else -math.inf

    def _groups(self, candidate: Candidate) -> Codes:
        return self.groups.get(candidate, np.zeros(candidate.n_steps, np.intp))

    def _keep(self, candidate: Candidate, groups: Codes) -> None:
        self.groups[candidate], self._bands[candidate] = groups, groups[candidate.steps]
        if not groups.any() and not candidate.pinned:
            del self.groups[candidate], self._bands[candidate]
        self._update()

    def _cells_without(self, left_out: Candidate | None) -> tuple[Codes, int]:
        cells, count = np.zeros(self.responses.shape[1], np.intp), 1
        for candidate, groups in self.groups.items():
            if candidate is not left_out:
                cells += count * self._bands[candidate]
                count *= int(groups.max()) + 1
        return cells, count

    def _update(self) -> None:
        self._cells, self.n_cells = self._cells_without(None)
        table = self._totals(self._cells, self.n_cells)
        residual = max(self.variation - float(_explained(table).sum()), 0.0)
        self._charge = _CELL_CHARGE * residual / max(len(self._cells) - int(np.count_nonzero(table[0])), 1)
        self._least = _LEAST_GAIN * self.variation + _SPLIT_CHARGE * residual / self.n_real

    def _totals(self, keys: Codes, count: int) -> Floats:
        return np.array(
            [np.bincount(keys, weights, count) for weights in (None, *self.responses)], np.float64
        )

    def _table(self, candidate: Candidate) -> Floats:
        """Rows and summed responses, shape (1 + outputs, steps, cells of the other attributes)."""
        cells, count = (
            self._cells_without(candidate) if candidate in self.groups else (self._cells, self.n_cells)
        )
        return self._totals(candidate.steps * count + cells, candidate.n_steps * count).reshape(
            -1, candidate.n_steps, count
        )

    def _score(self, table: Floats) -> Any:
        return _explained(table).sum(axis=-1) - self._charge * np.count_nonzero(table[0], axis=-1)

    def _best_split(
        self, candidate: Candidate, table: Floats, groups: Codes, only: int | None = None
    ) -> _Split | None:
        """The best division in two of any band, or of `only` one."""
        best = None
        for band in range(groups.max() + 1) if only is None else [only]:
            steps = np.flatnonzero(groups == band)
            part = table[:, steps]
            whole = part.sum(axis=1, keepdims=True)
            orders = list(candidate.orders(steps, part))
            sides = [part[:, order[:-1]].cumsum(axis=1) for order in orders]
            members = [order[:end] for order in orders for end in range(1, len(steps))]
            if candidate.source.kind is Kind.NOMINAL:
                sides, members = [*sides, part], [*members, *np.arange(len(steps))[:, None]]
            left = np.concatenate(sides, axis=1)
            right = whole - left
            gains = self._score(left) + self._score(right) - self._score(whole)
            if candidate.pinned and not groups.any():
                # Where a pinned column makes no difference, halves say so better than a sliver does.
                share = left[0].sum(axis=1) / whole[0].sum()
                gains += (_HALVING * self._charge + 1e-6) * share * (1 - share)
            gains[~(left[0].any(axis=1) & right[0].any(axis=1))] = -np.inf
            if (gain := gains.max(initial=-np.inf)) > (best.gain if best else -np.inf):
                divided = groups.copy()
                divided[steps[members[gains.argmax()]]] = groups.max() + 1
                best = _Split(gain - self._least, _renumbered(divided))
        return best

    def _grow(self, trust: float) -> bool:
        """Make the split that earns most for the cells that it costs, if any earns its keep."""
        best, most = None, 0.0
        for candidate in self.candidates:
            size = int((groups := self._groups(candidate)).max()) + 1
            if size == MOST_BANDS or self.n_cells // size * (size + 1) > self.budget:
                continue
            if split := self._best_split(candidate, self._table(candidate), groups):
                granted = trust * candidate.effect * self.variation if size == 1 else 0.0
                worth = max(split.gain, granted) / (math.log((size + 1) / size) + _LABEL_COST)
                if worth > most:
                    best, most = (candidate, split.groups), worth
        if best:
            self._keep(*best)
        return best is not None

    def _reconsider(self, candidate: Candidate, moving: bool) -> None:
        """Join two bands if parting them no longer pays. If `moving`, first look for a better parting."""
        table, groups = self._table(candidate), self.groups[candidate]
        for first, second in reversed(list(combinations(range(groups.max() + 1), 2))):
            if second > groups.max() or (candidate.source.kind is not Kind.NOMINAL and second > first + 1):
                continue
            joined = _renumbered(np.where(groups == second, first, groups))
            split = self._best_split(candidate, table, joined, first) if moving else None
            before, after = self._worth(table, groups), self._worth(table, joined)
            if split and self._worth(table, split.groups) > before + self._least * candidate.pinned:
                groups, before = split.groups, self._worth(table, split.groups)
            if before - after <= self._least and (joined.any() or not candidate.pinned):
                groups = joined
        self._keep(candidate, groups)

    def _worth(self, table: Floats, groups: Codes) -> float:
        return float(
            sum(self._score(table[:, groups == band].sum(axis=1)) for band in range(groups.max() + 1))
        )

    def _polish(self, candidate: Candidate) -> None:
        """Move a number's cuts off the quantiles, to where the responses really change."""
        bands, cuts = candidate.bands(self.groups[candidate]), list[float]()
        for band, cut in enumerate(bands.cuts):
            cuts.append(self._exact_cut(candidate, band, cut, cuts[-1] if cuts else -np.inf))
        source = replace(bands.source, cuts=(*(set(candidate.source.cuts) - set(bands.cuts)), *cuts))
        candidate.source, candidate.steps = source, candidate.column.levels(source)
        candidate.steps_of_levels = np.arange(source.size)
        groups = np.searchsorted(cuts, [*source.cuts, np.inf]).tolist()
        self._keep(candidate, np.array([*groups, *bands.groups[bands.source.known_size :]], np.intp))

    def _exact_cut(self, candidate: Candidate, band: int, cut: float, floor: float) -> float:
        """The roundest number near a band's upper end that is no worse than the best, bar chance."""
        bands, numbers = self._bands[candidate], candidate.column.data
        near = np.abs(candidate.steps - candidate.source.cuts.index(cut) - 0.5) < 2
        rows = np.flatnonzero(
            near & ((bands == band) | (bands == band + 1)) & (numbers > floor) & np.isfinite(numbers)
        )
        rows = rows[np.argsort(numbers[rows], kind="stable")]
        if len(distinct := distinct_numbers(numbers[rows])) < 2:
            return cut
        cells, count = self._cells_without(candidate)
        table = self._totals(bands * count + cells, (bands.max() + 1) * count)
        means = table[1:] / np.maximum(table[0], 1)
        below, above = (
            ((self.responses[:, rows] - means[:, side * count + cells[rows]]) ** 2).sum(axis=0)
            for side in (band, band + 1)
        )
        losses = np.append(0, np.cumsum(below - above))[
            np.searchsorted(numbers[rows], distinct[:-1], "right")
        ]
        if candidate.source.scale is not float:
            return moment_between(*distinct[losses.argmin() :][:2].tolist())
        coarsest = -math.ceil(math.log10(np.abs(distinct).max()))
        for decimals in range(coarsest, min(coarsest + 16, 300)):
            tried = np.round(distinct, decimals)
            tried = tried[(distinct[0] <= tried) & (tried < distinct[-1])]
            loss = losses[np.searchsorted(distinct, tried, "right") - 1]
            if loss.min(initial=np.inf) <= losses.min() + self._charge:
                return round(float(tried[loss.argmin()]), decimals)
        return float(distinct[losses.argmin()])


def _explained(table: Floats) -> Any:
    """The variation that each cell's mean accounts for."""
    return np.einsum("i...,i...->...", table[1:], table[1:]) / np.maximum(table[0], 1)


def _renumbered(groups: Codes) -> Codes:
    """Bands numbered in the order that they first occur."""
    order: dict[int, int] = {}
    return np.array([order.setdefault(band, len(order)) for band in groups.tolist()], np.intp)


def _quantiles(numbers: Floats) -> list[float]:
    """Values to cut at: evenly through the rows, and more finely in the tails, where rare outcomes lie."""
    rising = np.sort(numbers[np.isfinite(numbers)])
    if len(distinct := distinct_numbers(rising)) <= MOST_LEVELS:
        return list(distinct[:-1])
    shares = (1 - np.cos(np.linspace(0, np.pi, MOST_LEVELS + 1)[1:-1])) / 2
    places = np.searchsorted(distinct, rising[(shares * len(rising)).astype(np.intp)])
    # A value that many rows share can then have a band to itself.
    places = np.append(places, places[1:][np.diff(places) == 0] - 1)
    return list(distinct[places.clip(0, len(distinct) - 2)])
