"""The share of each block of cells that a concept covers, in a space of any size.

Where the blocks' cells are few enough they are painted and counted, a tile at a time. Elsewhere a
concept is a signed sum of cubes (see `terms`). A cube covers some rows times some columns, and the
same number of cells in every block that it reaches, so the counts are one product of matrices.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from diav.core.formula import Combination, Cubes, Formula, Leaf, fold, paint, support
from diav.core.grid import Axis, Grid
from diav.draw.span import Span
from diav.draw.terms import Expander, TooManyTerms, distinct, pack
from diav.jit.progress import report

Floats = NDArray[np.float64]

QUICK_CELLS = 1 << 26
"""Up to this many cells are painted without trying a sum of cubes first."""
MOST_CELLS = 1 << 33
"""The most cells that are painted when a sum of cubes is too long."""
_TILE = 1 << 22
_LONGEST_SIDE = 1 << 16
_EXACT = 1 << 48
"""In blocks of up to this many cells, every partial sum is a whole number that a float holds."""
_NOISE = 1e-13


def shares(formulas: Sequence[Formula], rows: Span, columns: Span) -> Floats:
    """The share of each block that each formula covers, shape (formulas, rows, columns).

    Attributes that no formula tests cost nothing. A share is a count of cells divided by the
    block's; where a block has over 2^48 combinations of tested attributes, it is right to about 12 decimals.
    Raises `TooManyTerms` if neither way of counting can do it.
    """
    # Cached, so that what the formulas share is still shared once they are restricted.
    restrict, join = cache(lambda leaf: _restricted(leaf, rows, columns)), cache(Combination)
    blocks = _Blocks([fold(formula, restrict, join) for formula in formulas], rows, columns)
    if blocks.effort > QUICK_CELLS:
        try:
            return blocks.shares(blocks.expanded)
        except TooManyTerms:
            if blocks.effort > MOST_CELLS:
                raise
    return blocks.shares(blocks.painted)


def _restricted(leaf: Leaf, rows: Span, columns: Span) -> Leaf:
    """The leaf without the cubes that miss the spans, or the conditions that all of their cells pass."""
    if not isinstance(leaf, Cubes):
        return leaf
    cubes = leaf.cubes.copy()
    # Single cells stay as they are, since then they need no intersecting.
    broad = cubes.sum(axis=1) > len(rows.space)
    for index, levels in {**rows.axis.levels, **columns.axis.levels}.items():
        part = rows.space.parts[index]
        passed = cubes[:, part][:, np.bincount(levels, minlength=part.stop - part.start) > 0]
        cubes[broad & passed.all(axis=1), part] = True
        cubes, broad = cubes[kept := passed.any(axis=1)], broad[kept]
    return Cubes(cubes)


class _Blocks:
    """Counts cells in blocks. Counts are scaled by a power of two, which keeps them exact and in range."""

    def __init__(self, formulas: Sequence[Formula], rows: Span, columns: Span) -> None:
        self.formulas, self.rows, self.columns, self.space = formulas, rows, columns, rows.space
        tested = {index for formula in formulas for index in support(formula, self.space)}
        self.inner = [[index for index in span.inner if index in tested] for span in (rows, columns)]
        self.depths = [math.prod(self.space.sizes[index] for index in inner) for inner in self.inner]
        self.cells = math.prod(self.depths)
        self.scale = self.cells.bit_length()
        down, across = rows.axis.length * self.depths[0], columns.axis.length * self.depths[1]
        self.effort = down * across + 256 * (down + across)
        self.expander = Expander(self.space)

    def shares(self, measure: Callable[[Formula], Floats]) -> Floats:
        known: dict[object, Floats] = {}

        def once(formula: Formula) -> Floats:
            key: object = formula
            if isinstance(formula, Combination) and formula.operator == "and":
                key = frozenset((formula.left, formula.right))
            if key not in known:
                known[key] = measure(formula)
            return known[key]

        def counted(formula: Formula) -> Floats:
            """The errors of two concepts all follow from the concepts and their one intersection."""
            if not isinstance(formula, Combination) or formula.operator not in ("diff", "xor"):
                return once(formula)
            common = once(Combination("and", formula.left, formula.right))
            sides = [formula.left] if formula.operator == "diff" else [formula.left, formula.right]
            total: Floats = np.sum([once(side) for side in sides], axis=0)
            return self._denoised(total - len(sides) * common, total)

        found = np.zeros((len(self.formulas), self.rows.length, self.columns.length))
        for at, formula in enumerate(self.formulas):
            found[at] = counted(formula)
        found /= np.outer(np.diff(self.rows.edges), np.diff(self.columns.edges)) * (
            self.cells / (1 << self.scale)
        )
        return found if self.cells <= _EXACT else np.where(found > 1 - _NOISE, 1.0, found)

    def _denoised(self, counts: Floats, sizes: Floats) -> Floats:
        """Counts without the rounding error that is left where terms of some total size cancel."""
        return counts if self.cells <= _EXACT else np.where(counts > _NOISE * sizes, counts, 0.0)

    def painted(self, formula: Formula) -> Floats:
        """Counts from every cell's bit."""
        counts = np.zeros((self.rows.length, self.columns.length))
        widest = min(self.columns.axis.length * self.depths[1], _LONGEST_SIDE)
        for across, columns, wide in self._pieces(1, widest):
            for down, rows, high in self._pieces(0, min(_TILE // widest, _LONGEST_SIDE)):
                report("Measuring shares")
                grid = Grid(rows, columns)
                flags = grid.unpack(paint(formula, self.space, grid)).view(np.uint8)
                by_row = flags.reshape(high, -1).sum(axis=0, dtype=np.min_scalar_type(high))
                tile = by_row.reshape(len(down), wide, -1).sum(axis=1, dtype=np.uint32)
                if self.rows.group == self.columns.group == 1:
                    counts[down[0] : down[-1] + 1, across[0] : across[-1] + 1] += tile
                else:
                    np.add.at(counts, np.ix_(down, across), tile.astype(np.float64))
        return np.ldexp(counts, -self.scale)

    def _pieces(self, side: int, most: int) -> Iterator[tuple[NDArray[np.intp], Axis, int]]:
        """Axes of at most so many positions, each with its blocks and the times that it runs through them."""
        span, inner = (self.rows, self.columns)[side], self.inner[side]
        blocks = np.repeat(np.arange(span.length), np.diff(span.edges))
        for start in range(0, span.axis.length, most):
            outer = span.axis.part(slice(start, start + most))
            step = most // outer.length
            for first in range(0, self.depths[side], step):
                fine = Axis.nested(self.space, inner, first, first + step)
                levels = {index: np.tile(each, fine.length) for index, each in outer.levels.items()}
                levels |= {index: np.repeat(each, outer.length) for index, each in fine.levels.items()}
                yield blocks[start : start + most], Axis(outer.length * fine.length, levels), fine.length

    def expanded(self, formula: Formula) -> Floats:
        """Counts from a signed sum of cubes, gathered by what each asks of the rows and of the columns."""
        from scipy.sparse import csr_array

        cubes, weights = self.expander.terms(formula)
        counts, sizes = np.zeros((2, self.rows.length, self.columns.length))
        if not len(cubes):
            return counts
        (down, row), (across, column) = (
            distinct(cubes | self._all_but(span)) for span in (self.rows, self.columns)
        )
        table = csr_array((weights * self._volumes(cubes), (row, column)))
        step = max(1, _TILE // max(self.rows.axis.length, self.columns.axis.length, sum(self.space.sizes)))
        for start in range(0, len(across), 4 * step):
            part = table[:, start : start + 4 * step]
            reached = self._reached(self.columns, across[start : start + 4 * step])
            used = np.flatnonzero(np.diff(part.indptr))
            for first in range(0, len(used), step):
                report("Measuring shares", start / len(across))
                some = used[first : first + step]
                rows = self._reached(self.rows, down[some]).T
                counts += rows @ (part[some] @ reached)
                if self.cells > _EXACT:
                    sizes += rows @ (abs(part[some]) @ reached)
        return self._denoised(counts, sizes)

    def _all_but(self, span: Span) -> NDArray[np.uint8]:
        """A packed cube with every level of the attributes that do not tell a span's blocks apart."""
        flags = np.repeat([i not in span.axis.levels for i in range(len(self.space))], self.space.sizes)
        return pack(flags[None])

    def _reached(self, span: Span, cubes: NDArray[np.uint8]) -> Floats:
        return span.summed(span.axis.allowed(self.space, self.expander.unpack(cubes))).astype(np.float64)

    def _volumes(self, cubes: NDArray[np.uint8]) -> Floats:
        """The scaled number of combinations of the inner attributes that each packed cube allows."""
        words, volumes = np.ascontiguousarray(cubes.view(np.uint64).T), np.ones(len(cubes))
        cells, scale = 1, 0
        for index in self.inner[0] + self.inner[1]:
            flags = np.zeros((1, sum(self.space.sizes)), bool)
            flags[0, self.space.parts[index]] = True
            masks = pack(flags).view(np.uint64)[0]
            allowed = sum(
                np.bitwise_count(words[at] & masks[at]).astype(np.int32) for at in masks.nonzero()[0]
            )
            cells *= self.space.sizes[index]
            volumes *= allowed * 2.0 ** (scale - cells.bit_length())
            scale = cells.bit_length()
        return volumes * 2.0 ** (scale - self.scale)
