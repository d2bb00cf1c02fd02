"""From a concept's formula to a short list of rules."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from diav.core.condition import conditions_for
from diav.core.cube_search import Flags
from diav.core.errors import DiavError
from diav.core.formula import Cubes, Formula, Leaf, Operator, fold, moved, paint, row_keys, support
from diav.core.grid import Grid
from diav.core.minimiser import minimise_cells, minimise_cubes, not_empty
from diav.core.rule import Rule
from diav.core.space import Space
from diav.jit.bits import pack
from diav.jit.progress import report

MOST_LISTED_CELLS = 1 << 21
"""Up to so many combinations of its attributes, a concept of any shape can be minimised cell by cell."""
MOST_CUBES = 10_000
"""Beyond that, it is multiplied out, into at most so many cubes."""
_FEW_CUBES = 300
_CELLS_A_CUBE = 200
"""Multiplying out keeps the shape of the user's rules. Listing cells is quicker only if there are more
than few cubes, and fewer than so many cells for each."""
_MOST_MERGES = 12
"""How often a result is minimised on the way, which bounds the wait for a refusal."""


class _TooMany(Exception):
    """A formula does not multiply out into few enough cubes."""


def short_rules(space: Space, formula: Formula, dont_care: Formula) -> list[Rule]:
    """Few rules that hold a formula's cells apart from the don't-cares."""
    tested = sorted({*support(formula, space), *support(dont_care, space)})
    cells = math.prod(space.sizes[index] for index in tested)
    small = Space(tuple(space.attributes[index] for index in tested))
    places = {index: place for place, index in enumerate(tested)}
    formula, dont_care = (moved(part, space, small, places) for part in (formula, dont_care))
    algebra = _Algebra(small, min(max(_FEW_CUBES, cells // _CELLS_A_CUBE), MOST_CUBES))
    try:
        found = minimise_cubes(small, algebra.cubes(formula), algebra.cubes(dont_care))
    except _TooMany:
        if cells > MOST_LISTED_CELLS:
            raise DiavError(
                f"the concept multiplies out into more than {MOST_CUBES:,} rules, too many to minimise. "
                "Narrow it with AND, use fewer rules or attributes, or minimise its complement."
            ) from None
        grid = Grid.over(small, range(len(small)))
        inside, free = (grid.unpack(paint(part, small, grid)).ravel() for part in (formula, dont_care))
        on, off = (small.cells_at(np.flatnonzero(side & ~free)) for side in (inside, ~inside))
        found = minimise_cells(small, on, off)
    return rules_of(small, found)


def rules_of(space: Space, cubes: Flags) -> list[Rule]:
    """The rule of each cube. They share their conditions, so that half a million take a second."""
    columns = []
    for attribute, part in zip(space, space.parts, strict=True):
        if not (flags := cubes[:, part]).all():
            keys = row_keys(np.packbits(flags, axis=1))
            known = {
                key: conditions_for(attribute, flags[at], negate=attribute.size > 4)
                for key, at in dict(zip(keys, range(len(keys)), strict=True)).items()
            }
            columns.append(list(map(known.__getitem__, keys)))
    if not columns:
        return [Rule()] * len(cubes)
    return [Rule(tuple(chain.from_iterable(parts))) for parts in zip(*columns, strict=True)]


class _Signed(NamedTuple):
    """The cells of some cubes or, if negated, all others. A complement is costly, so it is put off."""

    cubes: Flags
    negated: bool = False

    def __invert__(self) -> "_Signed":
        return _Signed(self.cubes, not self.negated)


class _Algebra:
    """Multiplies formulas out into at most so many cubes."""

    def __init__(self, space: Space, most: int) -> None:
        self.space, self.most, self.merges = space, most, _MOST_MERGES
        self.owners = np.repeat(np.arange(len(space)), space.sizes)

    def cubes(self, formula: Formula) -> Flags:
        cubes, negated = fold(formula, self._leaf, self._join)
        return self._difference(np.ones((1, cubes.shape[1]), bool), cubes) if negated else cubes

    def _leaf(self, leaf: Leaf) -> _Signed:
        listed = leaf if isinstance(leaf, Cubes) else leaf.as_cubes(self.space, self.most)
        if listed is None:
            raise _TooMany
        cubes = listed.cubes[not_empty(self.space, listed.cubes)]
        return ~_Signed(cubes[:0]) if cubes.all(axis=1).any() else _Signed(self._joined(cubes))

    def _join(self, operator: Operator, left: _Signed, right: _Signed) -> _Signed:
        if operator == "xor":
            sides = self._difference(left.cubes, right.cubes), self._difference(right.cubes, left.cubes)
            return _Signed(self._joined(*sides), left.negated != right.negated)
        if operator == "or":
            return ~self._both(~left, ~right)
        return self._both(left, ~right if operator == "diff" else right)

    def _both(self, left: _Signed, right: _Signed) -> _Signed:
        if left.negated and right.negated:
            return ~_Signed(self._joined(left.cubes, right.cubes))
        if left.negated:
            left, right = right, left
        return _Signed((self._difference if right.negated else self._product)(left.cubes, right.cubes))

    def _joined(self, *parts: Flags) -> Flags:
        if sum(map(len, parts)) > self.most:
            raise _TooMany
        return np.concatenate(parts)

    def _product(self, left: Flags, right: Flags) -> Flags:
        whole_left = _held(left, right)
        whole_right = _held(right, left[~whole_left])
        cubes = self._joined(left[whole_left], right[whole_right])
        left, right = sorted((left[~whole_left], right[~whole_right]), key=len)
        for cube in left:
            cubes = self._joined(cubes, right[self._meeting(right, cube)] & cube)
        return cubes

    def _difference(self, left: Flags, right: Flags) -> Flags:
        """Each cube that meets one of `right` is cut into disjoint pieces around it."""
        left = left[~_held(left, right)]
        tidy_at = len(left) + _FEW_CUBES
        for cube in right[np.argsort(-right.sum(axis=1), kind="stable")]:
            # Pieces often merge again, which is worth trying for as long as it removes a third of them.
            if self.merges and tidy_at < len(left) <= self.most // 3:
                self.merges -= 1
                before, left = len(left), minimise_cubes(self.space, left)
                tidy_at = 2 * len(left) + _FEW_CUBES if 3 * len(left) < 2 * before else self.most
            if (meeting := self._meeting(left, cube)).any():
                left = self._joined(left[~meeting], *self._pieces(left[meeting], cube))
        return left

    def _pieces(self, cubes: Flags, cube: Flags) -> list[Flags]:
        """What is left of cubes that all meet one cube, once that is taken out."""
        found: list[Flags] = []
        for part in self._tested(cube | ~cubes.any(axis=0)):
            found.append(cubes[(cubes[:, part] > cube[part]).any(axis=1)])
            found[-1][:, part] &= ~cube[part]
            cubes[:, part] &= cube[part]
        return found

    def _tested(self, cube: Flags) -> list[slice]:
        """Where the attributes that a cube tests lie in it."""
        return [self.space.parts[index] for index in dict.fromkeys(self.owners[~cube].tolist())]

    def _meeting(self, cubes: Flags, cube: Flags) -> Flags:
        report("Multiplying out")
        meeting, columns = np.ones(len(cubes), bool), cubes.T
        for part in self._tested(cube):
            meeting &= np.logical_or.reduce(columns[part][cube[part]])
        return meeting


def _held(cubes: Flags, others: Flags) -> Flags:
    """Which cubes lie within a single one of the others."""
    words, held = pack(cubes), np.zeros(len(cubes), bool)
    for outside in ~pack(others):
        held |= ~(words & outside).any(axis=1)
    return held
