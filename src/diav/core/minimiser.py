"""A heuristic minimiser of many-valued functions with don't-cares.

After Espresso-MV (Rudell and Sangiovanni-Vincentelli, "Multiple-Valued Minimization for PLA
Optimization", 1987): terms are expanded to primes, redundant ones are dropped, and the rest are
reduced so that they can expand another way. Ours never builds a complement. It drops terms greedily,
not by solving a covering problem, and leaves a local minimum by shuffling, not by a "last gasp".
Among sparse cells it also breaks small terms up.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core import minimiser_steps as steps
from diav.core.attribute import Kind
from diav.core.cube_search import Flags, Positions, cell_index, cube_index
from diav.core.errors import DiavError, listing
from diav.core.space import Space
from diav.jit.kernel import runner
from diav.jit.pace import paced

MOST_FLAGS = 1 << 28
"""The most listed cells times the levels of all attributes. Each takes a byte."""
_IDLE_ROUNDS = 6
"""So many rounds without a gain end the search."""
_MOST_SCATTERED = 1 << 15
"""With more cells to cover times attributes, breaking terms into cells takes too long."""
_EFFORT = 20_000
"""No round starts that would take the work of all rounds past this, counted in terms."""


def minimise_cells(space: Space, on: ArrayLike, off: ArrayLike, seed: int | None = None) -> Flags:
    """Few cubes that hold every cell of `on` and none of `off`. All other cells are don't-cares.

    Cells have shape (cells, attributes), and their order and repeats do not matter. The cubes, shape
    (cubes, levels), are prime and irredundant, largest first. A seed breaks ties at random.
    """
    search, terms = _prepared(space, on, off, seed)
    return search.run(terms)


def random_covers(space: Space, on: ArrayLike, off: ArrayLike, seed: int) -> Iterator[Flags]:
    """Endless covers like that of `minimise_cells`, each from a brief search with ties broken anew."""
    search, terms = _prepared(space, on, off, seed)
    while True:
        yield search.run(terms, idle_rounds=1)


def cover_cost(space: Space, cubes: Flags) -> tuple[int, int]:
    """The terms, then their conditions."""
    return len(cubes), int(condition_counts(space, cubes).sum())


def condition_counts(space: Space, cubes: Flags) -> NDArray[np.intp]:
    """The conditions of each cube, where the two bounds of a numeric interval count as two."""
    starts, sizes = np.array([part.start for part in space.parts]), np.array(_interval_sizes(space))
    counts: NDArray[np.intp] = (~np.logical_and.reduceat(cubes, starts, axis=1)).sum(axis=1)
    first, last = starts[sizes > 2], (starts + sizes - 1)[sizes > 2]
    between = np.logical_or.reduceat(cubes, np.column_stack([first, last]).ravel(), axis=1)[:, ::2]
    counts += (between & ~cubes[:, first] & ~cubes[:, last]).sum(axis=1, dtype=np.intp)
    return counts


def _prepared(space: Space, on: ArrayLike, off: ArrayLike, seed: int | None) -> tuple["_Search", Flags]:
    on, off = (_distinct(space, space.checked_cells(cells)) for cells in (on, off))
    if (len(on) + len(off)) * sum(space.sizes) > MOST_FLAGS:
        raise DiavError(
            f"{len(on) + len(off):,} cells of attributes with {sum(space.sizes):,} values in all are too "
            "many to minimise. Use fewer attributes, or group their values."
        )
    both = np.sort(np.concatenate([_keys(on), _keys(off)]), kind="stable")
    if len(shared := both[1:][both[1:] == both[:-1]]):
        cell = space.event(on[_keys(on) == shared[0]][0])
        raise DiavError(f"the cell {listing(cell.values())} is both inside and outside. Choose one side.")
    terms = space.cell_cubes(on)
    return _Search(space, on, off, terms[:0], seed), terms


def minimise_cubes(space: Space, on: Flags, dont_care: Flags | None = None, seed: int | None = None) -> Flags:
    """Few cubes that hold the same cells as `on`, apart from those of `dont_care`.

    All have shape (cubes, levels). The result has no more cubes than `on` has once each is split into
    single intervals. It is prime and irredundant unless a proof of that would have taken too long.
    """
    free = on[:0] if dont_care is None else dont_care
    no_cells = np.zeros((0, len(space)), np.intp)
    terms = _as_intervals(space, on[not_empty(space, on)])
    return _Search(space, no_cells, no_cells, free, seed).run(terms)


def not_empty(space: Space, cubes: Flags) -> Flags:
    """Which cubes hold any cell."""
    result = np.ones(len(cubes), bool)
    for part in space.parts:
        result &= cubes[:, part].any(axis=1)
    return result


def _keys(cells: NDArray[Any]) -> NDArray[Any]:
    """Each cell as one value that sorts. A space of no attributes needs the padding."""
    padded = np.zeros((len(cells), cells.shape[1] + 1), cells.dtype.newbyteorder(">"))
    padded[:, :-1] = cells
    return padded.view(f"V{padded.shape[1] * padded.itemsize}").ravel()


def _distinct(space: Space, cells: NDArray[Any]) -> NDArray[Any]:
    """The cells in order, once each."""
    cells = cells.astype(np.min_scalar_type(max(space.sizes, default=0)))
    cells = cells[_keys(cells).argsort(kind="stable")]
    first = np.ones(len(cells), bool)
    first[1:] = (cells[1:] != cells[:-1]).any(axis=1)
    return cells[first]


def _interval_sizes(space: Space) -> list[int]:
    return [attribute.known_size if attribute.kind is Kind.NUMERIC else 0 for attribute in space]


def _as_intervals(space: Space, cubes: Flags) -> Flags:
    """Cubes with the same cells, none of which has a hole in a numeric attribute."""
    for part, size in zip(space.parts, _interval_sizes(space), strict=True):
        if size > 2:
            known = slice(part.start, part.start + size)
            flags = cubes[:, known]
            runs = np.cumsum(np.diff(flags, prepend=False) & flags, axis=1)
            pieces = np.maximum(runs[:, -1], 1)
            if pieces.sum() * cubes.shape[1] > MOST_FLAGS >> 4:
                raise DiavError("the rules fall into too many intervals. Use fewer conditions with holes.")
            source = np.repeat(np.arange(len(cubes)), pieces)
            run = np.arange(len(source)) - np.searchsorted(source, source) + 1
            cubes = cubes[source]
            cubes[:, known] &= runs[source] == run[:, None]
    return cubes


class _Search:
    """The loop, for listed cells or, if there are none, for the cubes that it starts from."""

    def __init__(
        self, space: Space, on: NDArray[Any], off: NDArray[Any], free: Flags, seed: int | None
    ) -> None:
        self.space, self.free, self.shuffles = space, free, seed is not None
        self.random = np.random.default_rng(seed or 0)
        self.sparse = 0 < on.size <= _MOST_SCATTERED and 16 * (len(on) + len(off)) < space.n_cells
        bounds = np.cumsum([0, *space.sizes], dtype=np.int64)
        self.function = steps.Function(
            listed=len(on) > 0,
            on=cell_index(space, on),
            off=cell_index(space, off),
            levels=np.ascontiguousarray(on + bounds[:-1].astype(np.int32), np.int32),
            times=np.zeros(len(on), np.int32),
            cubes=cube_index(space, free),
            bounds=bounds,
            ordered=np.array(_interval_sizes(space), np.int64),
            found=np.zeros(0, np.int64),
            probe=np.zeros(bounds[-1], bool),
        )

    def run(self, terms: Flags, idle_rounds: int = _IDLE_ROUNDS) -> Flags:
        if not len(terms) or not len(self.space):
            return terms[: 0 if len(self.free) else 1]
        before, terms = len(terms), self._expanded(terms)
        # Among many cubes a search for a gap gives up early, so fewer may expand further.
        while not self.function.listed and 64 < before > 1.2 * len(terms):
            before, terms = len(terms), self._expanded(terms)
        best = terms = self._irredundant(terms)
        least, idle, effort = cover_cost(self.space, best), 0, 0
        while least > (1, 1) and idle < idle_rounds and (effort := effort + self._effort(terms)) <= _EFFORT:
            self.shuffles = True
            reduced = self._shrunk(terms, self.random.permutation(len(terms)), partly=True)
            if np.array_equal(reduced, terms):
                break
            terms = self._irredundant(self._scattered(reduced) if self.sparse else self._expanded(reduced))
            cost = cover_cost(self.space, terms)
            best, least, idle = (terms, cost, 0) if cost < least else (best, least, idle + 1)
        best = best[_keys(np.packbits(~best, axis=1)).argsort(kind="stable")]
        return best[np.argsort(-self._sizes(best), kind="stable")]

    def _effort(self, terms: Flags) -> int:
        """The work of a round. Among cubes, each term is compared with all the others, 64 at a time."""
        return len(terms) * (1 if self.function.listed else 1 + (len(terms) + len(self.free)) // 64)

    def _sizes(self, terms: Flags) -> NDArray[np.float64]:
        """The logarithm of each term's cells, rounded so that equal sizes tie."""
        sizes = np.zeros(len(terms))
        for part in self.space.parts:
            sizes += np.log(np.einsum("ij->i", terms[:, part], dtype=np.int32))
        return sizes.round(6)

    def _order(self, count: int) -> Positions:
        return self.random.permutation(count) if self.shuffles else np.arange(count)

    def _scattered(self, reduced: Flags) -> Flags:
        """Expand after breaking the smaller terms into cells, which the others may then share out."""
        held = np.ones((len(reduced), len(self.function.levels)), bool)
        for levels in self.function.levels.T:
            held &= reduced[:, levels]
        rising = np.argsort(held.sum(axis=1) * self.random.uniform(1, 1.5, len(held)))
        whole = rising[1 + len(held) // 4 :]
        bare = self.function.levels[~held[whole].any(axis=0)]
        singles = np.zeros((len(bare), reduced.shape[1]), bool)
        np.put_along_axis(singles, bare, True, axis=1)
        return self._expanded(np.concatenate([reduced[whole], singles]), first=len(whole))

    def _expanded(self, terms: Flags, first: int = 0) -> Flags:
        """The terms made prime, the `first` ones before the others."""
        corners = np.empty((len(terms), len(self.space)), np.min_scalar_type(max(self.space.sizes)))
        for index, part in enumerate(self.space.parts):
            corners[:, index] = terms[:, part].argmax(axis=1)
        rising = _keys(corners).argsort(kind="stable")
        function, cover = self._state(terms[rising])
        levels, considered = terms.shape[1], max(32, min(len(terms), (1 << 24) // len(terms)))
        choices = steps.Choices(
            waiting=cell_index(self.space, corners[rising]),
            corners=np.add(corners[rising], function.bounds[:-1], dtype=np.int32),
            single=np.count_nonzero(cover.terms, axis=1) == len(self.space),
            attributes=self._order(len(self.space))[::-1].copy(),
            prices=1 + self._order(levels) / levels / 1000,
            demand=np.zeros(levels),
            candidates=np.zeros(considered, np.int64),
            costs=np.zeros(considered),
        )
        order = self._order(len(terms))
        _sweep(
            steps.expand, (function, cover, choices), order[np.argsort(rising[order] >= first, kind="stable")]
        )
        return cover.terms[cover.kept]

    def _irredundant(self, terms: Flags) -> Flags:
        order = self._order(len(terms))
        return self._shrunk(terms, order[self._sizes(terms)[order].argsort(kind="stable")], partly=False)

    def _shrunk(self, terms: Flags, order: Positions, partly: bool) -> Flags:
        function, cover = self._state(terms.copy())
        if function.listed:
            function.times[:] = 0
            _sweep(steps.tally, (function, cover), np.arange(len(terms)))
        _sweep(steps.shrink, (function, cover, partly), order)
        return cover.terms[cover.kept]

    def _state(self, terms: Flags) -> tuple[steps.Function, steps.Cover]:
        function = self.function._replace(found=np.zeros(max(len(terms), len(self.function.times)), np.int64))
        if not function.listed:
            function = function._replace(cubes=cube_index(self.space, np.concatenate([terms, self.free])))
        trial, reach = np.zeros((2, terms.shape[1]), bool)
        return function, steps.Cover(np.ascontiguousarray(terms), np.ones(len(terms), bool), trial, reach)


def _sweep(step: Callable[..., None], arguments: tuple[Any, ...], order: Positions) -> None:
    """Apply a step to terms in order."""
    function = arguments[0]
    items = len(order) + len(function.times) + 64 * (function.off.middle + len(function.cubes.present))
    seconds = 4e-8 * items * len(function.probe) ** 2
    for part in paced(len(order), "Minimising", len(order) if seconds < 0.1 else 1):
        runner(step, seconds)(*arguments, order[part])
