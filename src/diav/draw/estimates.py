"""Shares that are estimated, for rules that overlap in too many ways to be counted.

Counting the cells of a union of cubes is #P-complete. So each block is tried at the same random
combinations of its inner attributes, which keeps like blocks alike.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from diav.core.errors import DiavError
from diav.core.formula import Cubes, Formula, Leaf, combine, fold
from diav.core.grid import Axis, Bits, Grid
from diav.core.space import Space
from diav.draw.shares import Floats
from diav.draw.span import Span
from diav.jit.progress import report

SAMPLES = 1024
"""With so many, 19 shares in 20 are right to within 3 percentage points."""
MOST_TRIED = 1 << 26
"""The most pixels times regions, which bounds the time and the memory."""


def estimated_shares(formulas: Sequence[Formula], rows: Span, columns: Span) -> Floats:
    """The share of each block that each formula covers, shape (formulas, rows, columns)."""
    if rows.axis.length * columns.axis.length * len(formulas) > MOST_TRIED:
        raise DiavError(
            "the rules overlap in too many ways to measure so many pixels. Draw a smaller window "
            "(--window), a lower resolution (--resolution), a slice (--slice) or fewer rules."
        )
    random, space = np.random.default_rng(0), rows.space
    inner = {index: random.integers(space.sizes[index], size=SAMPLES) for index in rows.inner + columns.inner}
    samples = Axis(SAMPLES, inner)
    grid = Grid(rows.axis, columns.axis)
    painter = cache(partial(_painter, space, grid, samples))
    counts = np.zeros((len(formulas), rows.axis.length, columns.axis.length), np.uint16)
    for sample in range(SAMPLES):
        report("Estimating shares", sample / SAMPLES)
        painted = cache(lambda leaf, sample=sample: painter(leaf)(sample))
        for total, formula in zip(counts, formulas, strict=True):
            total += grid.unpack(fold(formula, painted, combine))
    by_block = rows.summed(columns.summed(counts).swapaxes(1, 2)).swapaxes(1, 2)
    found: Floats = by_block / (SAMPLES * np.outer(np.diff(rows.edges), np.diff(columns.edges)))
    return found


def _painter(space: Space, grid: Grid, samples: Axis, leaf: Leaf) -> Callable[[int], Bits]:
    """Paints a leaf on the blocks at one of the samples. Few cubes pass any one sample."""
    if not isinstance(leaf, Cubes):

        def at(sample: int) -> Axis:
            return grid.rows.fixing({index: levels[sample] for index, levels in samples.levels.items()})

        return lambda sample: leaf.paint(space, Grid(at(sample), grid.columns))
    passing, down = samples.allowed(space, leaf.cubes), grid.rows.allowed(space, leaf.cubes)
    across = np.packbits(grid.columns.allowed(space, leaf.cubes), axis=1)

    def paint(sample: int) -> Bits:
        bits = grid.blank()
        for cube in np.flatnonzero(passing[:, sample]):
            bits[down[cube]] |= across[cube]
        return bits

    return paint
