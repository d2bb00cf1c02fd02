"""The minimiser's two searches: for the listed cells inside a cube, and for a gap in a list of cubes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.space import Space
from diav.jit.bits import Words, bit, lowest_bit, pack, unsigned, without_lowest
from diav.jit.kernel import kernel

Flags = NDArray[np.bool_]
Positions = NDArray[np.int64]

MOST_BRANCHES = 2000
"""Looking for a gap is NP-complete. After so many branches one is assumed, which costs only brevity."""
_MOST_VISITS = 1 << 22
"""Among thousands of cubes it gives up sooner: at so many words visited, if each cube has one search."""


class CellIndex(NamedTuple):
    """Cells as bitsets, under two tiers of summaries that let a search skip 64 or 4,096 at a time.

    A bit of a summary stands for a word of the tier below. Summaries help if the cells are sorted.
    """

    before: Words
    """Shape (words, levels + 1): the exclusive or, over all earlier levels, of the cells that have each
    (in a summary, of the words whose cells all have it). Two entries give the cells in any run of levels."""
    present: Words
    middle: int
    """The first word of the middle tier."""
    top: int
    opens: Flags
    """Which levels are the first of their attribute."""
    runs: Positions
    """Room for the start and stop of each run of levels that a cube lacks."""


class CubeIndex(NamedTuple):
    """Cubes as bitsets, with room for a search."""

    allowing: Words
    """Shape (words, levels): the cubes that allow a level."""
    present: Words
    bounds: Positions
    """Where each attribute's levels start, and last where they all end."""
    near: Positions
    """The words with a cube that meets the region searched."""
    removed: Positions
    """For each level, the depth at which it left the region, or 0."""
    branches: Positions
    """Shape (depths, 3): the cube and the attribute that split the region, and which side is searched."""


def cell_index(space: Space, cells: NDArray[Any]) -> CellIndex:
    """The index of cells, shape (cells, attributes)."""
    present = [pack(np.ones(len(cells), bool))]
    having = [np.zeros((len(present[0]), sum(space.sizes)), np.uint64)]
    for part, levels in zip(space.parts, cells.T, strict=True):
        flags = np.arange(part.stop - part.start, dtype=cells.dtype)[:, None] == np.ascontiguousarray(levels)
        having[0][:, part] = pack(flags).T
    for _ in range(2):
        having.append(pack(present[-1] == having[-1].T).T)
        present.append(pack(np.ones(len(present[-1]), bool)))
    middle, top = len(present[0]), len(present[0]) + len(present[1])
    before = np.zeros((top + len(present[2]), sum(space.sizes) + 1), np.uint64)
    np.bitwise_xor.accumulate(np.concatenate(having), axis=1, out=before[:, 1:])
    opens = np.zeros(sum(space.sizes), bool)
    opens[[part.start for part in space.parts]] = True
    return CellIndex(before, np.concatenate(present), middle, top, opens, np.zeros(2 * len(opens), np.int64))


def cube_index(space: Space, cubes: Flags) -> CubeIndex:
    """The index of cubes, shape (cubes, levels)."""
    present, levels = pack(np.ones(len(cubes), bool)), cubes.shape[1]
    return CubeIndex(
        np.ascontiguousarray(pack(cubes.T).T),
        present,
        np.cumsum([0, *space.sizes], dtype=np.int64),
        np.zeros(len(present), np.int64),
        np.zeros(levels, np.int64),
        np.zeros((levels + 2, 3), np.int64),
    )


@kernel
def find_cells(index: CellIndex, cube: Flags, found: Positions, most: int) -> int:
    """List the positions of up to `most` cells that lie in a cube. Returns how many there are."""
    return _search(index, cube, found, most, cube)


@kernel
def rule_out(index: CellIndex, cube: Flags, reach: Flags) -> None:
    """Clear in `reach` each level that would alone let a cell into a cube that holds none."""
    _search(index, cube, index.runs, -len(reach), reach)


@kernel
def _search(index: CellIndex, cube: Flags, found: Positions, most: int, reach: Flags) -> int:
    """List the cells in a cube or, if `most` is negative, rule out the levels of those beside it."""
    before, present, middle, top, opens, runs = index
    lacking, count, beside = _lacking(cube, opens, runs), 0, most < 0
    for high in range(len(present) - top):
        blocks = _passing(before, present, top + high, runs, lacking, beside)
        while blocks:
            block, blocks = high * 64 + lowest_bit(blocks), without_lowest(blocks)
            words = _passing(before, present, middle + block, runs, lacking, beside)
            while words:
                word, words = block * 64 + lowest_bit(words), without_lowest(words)
                cells = _passing(before, present, word, runs, lacking, beside)
                for at in range(0, lacking if beside and cells else 0, 2):
                    if cells & (before[word, runs[at]] ^ before[word, runs[at + 1]]):
                        for level in range(unsigned(runs[at]), unsigned(runs[at + 1])):
                            reach[level] &= not cells & (before[word, level] ^ before[word, level + 1])
                while cells and count < most:
                    found[count], cells = word * 64 + lowest_bit(cells), without_lowest(cells)
                    count += 1
                if count == most:
                    return count
    return count


@kernel
def _lacking(cube: Flags, opens: Flags, runs: Positions) -> int:
    """Write where each run of levels that a cube lacks starts and stops. Returns how many entries that is."""
    count, held = 0, True
    for level in range(len(cube)):
        if not cube[level]:
            if held or opens[level]:
                runs[unsigned(count)] = level
                count += 2
            runs[unsigned(count - 1)] = level + 1
        held = cube[level]
    return count


@kernel
def _passing(before: Words, present: Words, word: int, runs: Positions, lacking: int, beside: bool) -> Any:
    """Those of a word that lie in none of the runs or, with `beside`, in at most one."""
    near = inside = present[word]
    at = 0
    while near and at < lacking:
        outside = ~(before[word, unsigned(runs[at])] ^ before[word, unsigned(runs[at + 1])])
        near, inside = inside | near & outside if beside else near & outside, inside & outside
        at += 2
    return near


@kernel
def put(words: Words, item: int, flag: bool) -> None:
    """Set or clear one bit of a bitset."""
    words[item // 64] &= ~bit(item % 64)
    if flag:
        words[item // 64] |= bit(item % 64)


@kernel
def find_gap(index: CubeIndex, region: Flags) -> bool:
    """Whether the cubes leave part of a region uncovered. If so, the region shrinks to such a part.

    It is the search of Davis, Logemann and Loveland (1962), on many-valued attributes.
    """
    allowing, present, bounds, _, removed, branches = index
    for level in range(len(region)):
        removed[level] = 0 if region[level] else -1
    nearby, depth = _gather(index), 0
    for _ in range(min(MOST_BRANCHES, 1 + _MOST_VISITS // (1 + 64 * len(present) * nearby))):
        cube, attribute = _tightest(index, nearby)
        if cube < 0:
            for level in range(len(region)):
                region[level] = removed[level] == 0
            return True
        if attribute >= 0:
            depth += 1
            branches[depth, 0], branches[depth, 1], branches[depth, 2] = cube, attribute, 0
        else:
            while depth and branches[depth, 2]:
                depth -= 1
            if not depth:
                return False
            branches[depth, 2] = 1
            for level in range(len(region)):
                if removed[level] >= depth:
                    removed[level] = 0
        # First the side that avoids the cube, then the side that it allows.
        cube, attribute, inside = branches[depth, 0], branches[depth, 1], branches[depth, 2] == 1
        for level in range(bounds[attribute], bounds[attribute + 1]):
            if not removed[level] and bool(allowing[cube // 64, level] & bit(cube % 64)) != inside:
                removed[level] = depth
    return True


@kernel
def _gather(index: CubeIndex) -> int:
    """List the words with a cube that meets the region."""
    allowing, present, bounds, near, removed, _ = index
    kept = 0
    for word in range(len(present)):
        meeting, attribute = present[word], 0
        while meeting and attribute < len(bounds) - 1:
            avoiding = meeting
            for level in range(bounds[attribute], bounds[attribute + 1]):
                if not removed[level]:
                    avoiding &= ~allowing[word, level]
            meeting ^= avoiding
            attribute += 1
        if meeting:
            near[kept] = word
            kept += 1
    return kept


@kernel
def _tightest(index: CubeIndex, nearby: int) -> tuple[int, int]:
    """A cube that meets the region and falls short of it in few attributes, and one of those.

    The cube is -1 if none meets the region, and the attribute is -1 if the cube holds all of it.
    """
    allowing, present, bounds, near, removed, _ = index
    best, fewest = -1, 5
    for at in range(nearby):
        word = near[at]
        # Those that fall short in at most 0, 1, 2, 3 and any number of attributes.
        none = one = two = three = meeting = present[word]
        for attribute in range(len(bounds) - 1):
            avoiding = holding = meeting
            for level in range(bounds[attribute], bounds[attribute + 1]):
                if not removed[level]:
                    avoiding &= ~allowing[word, level]
                    holding &= allowing[word, level]
            meeting ^= avoiding
            if not meeting:
                break
            none, one, two, three = (
                none & holding,
                none | one & holding,
                one | two & holding,
                two | three & holding,
            )
        for short, cubes in enumerate((none, one, two, three, meeting)):
            if short < fewest and cubes & meeting:
                best, fewest = word * 64 + lowest_bit(cubes & meeting), short
        if fewest == 0:
            return best, -1
    if best >= 0:
        for attribute in range(len(bounds) - 1):
            for level in range(bounds[attribute], bounds[attribute + 1]):
                if not removed[level] and not allowing[best // 64, level] & bit(best % 64):
                    return best, attribute
    return -1, -1
