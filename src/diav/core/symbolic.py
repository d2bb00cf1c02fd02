"""Exact counts and projections in spaces too large for a bitmap.

The formula becomes a reduced ordered binary decision diagram (Bryant, "Graph-Based Algorithms for
Boolean Function Manipulation", 1986), with each attribute's level spelled in binary. Single cells
stay out of it: each would cost a node per variable, and is cheaper to test directly.
"""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray
from oxidd.bcdd import BCDDFunction, BCDDManager

from diav.core.concept import BITMAP_CELLS
from diav.core.errors import DiavError
from diav.core.formula import (
    Bitmap,
    Branches,
    Cubes,
    Formula,
    Leaf,
    Operator,
    combine,
    fold,
    leaves,
    map_leaves,
    paint,
    row_keys,
)
from diav.core.grid import POINT, Axis, Grid
from diav.core.space import Space
from diav.jit.progress import report

T = TypeVar("T")
Tables = tuple[list[NDArray[np.int32]], list[BCDDFunction]]

MAX_NODES = 1 << 23
"""The memory budget of a count: about 700 MB."""
_FEWER_NODES = 1 << 18, 1 << 20
MAX_VARIABLES = 10_000
"""Diagrams are walked recursively, so their depth is bounded too."""
MAX_BRANCHES = 1 << 21
"""The most entries in the tables of a projected concept."""

_LOCAL = 12
"""A part of a formula with up to this many attributes wants them close together in the order."""
_REMEDY = "Count with fewer rules or attributes, or compare the concepts on examples with .covers(examples)."
_PROJECTION_REMEDY = "Keep fewer attributes, use fewer rules, or project examples with .examples(examples)."


def count(formula: Formula, space: Space) -> int:
    """The exact number of a space's cells that a formula holds."""
    parts = {leaf: leaf.split(space) for leaf in leaves(formula) if isinstance(leaf, Cubes)}
    broad = map_leaves(formula, lambda leaf: parts[leaf][1] if isinstance(leaf, Cubes) else leaf)
    order = attribute_order(broad, space)
    total = _built(space, order, lambda diagram: diagram.count(broad), "an exact count", _REMEDY)
    singles = [cells for cells, _ in parts.values() if len(cells)]
    if not singles:
        return total
    # The formula differs from its broad part only at the single cells.
    cells = np.concatenate(singles)
    distinct = list({key: at for at, key in enumerate(row_keys(cells))}.values())
    grid = Grid(POINT, Axis.of_cells(cells[distinct]))
    with_them, without = (int(np.bitwise_count(paint(f, space, grid)).sum()) for f in (formula, broad))
    return total + with_them - without


def witness(formula: Formula, space: Space) -> dict[int, int] | None:
    """Levels of the tested attributes that put a cell inside a formula, if there are any."""
    diagram, function = _built(
        space,
        attribute_order(formula, space),
        lambda diagram: (diagram, diagram.function(formula, diagram.order)),
        "checking the definitions",
        "Define the values by fewer rules.",
    )
    if not function.satisfiable():
        return None
    levels = {}
    for index in diagram.order:
        options = enumerate(diagram.branches(function, index))
        levels[index], function = next(option for option in options if option[1].satisfiable())
    return levels


def exists(formula: Formula, space: Space, shown: Sequence[int]) -> Leaf:
    """The combinations of the `shown` attributes that some cell of a formula has."""
    order = attribute_order(formula, space)
    attributes = tuple(index for index in order if index in shown)
    hidden = [index for index in order if index not in shown]

    def project(diagram: DecisionDiagram) -> Tables:
        digits = (diagram.manager.var(digit) for index in hidden[::-1] for digit in diagram.digits[index])
        function = diagram.function(formula, hidden).exists(reduce(and_, digits, diagram.true))
        return diagram.tables(function, attributes)

    tables, ends = _built(space, order, project, "the projected concept", _PROJECTION_REMEDY)
    inside = np.array([end.satisfiable() for end in ends], np.int32)
    if math.prod(space.sizes[index] for index in attributes) <= BITMAP_CELLS:
        return Bitmap(np.packbits(_spread(tables, inside.astype(bool))), attributes)
    return Branches((*tables[:-1], inside[tables[-1]]), attributes)


def tally(
    formula: Formula, space: Space, shown: Sequence[int], hidden: Sequence[int], dtype: DTypeLike
) -> NDArray[Any]:
    """For each combination of the `shown` attributes, how many of the `hidden` ones complete it."""

    def add_up(diagram: DecisionDiagram) -> NDArray[Any]:
        tables, ends = diagram.tables(diagram.function(formula, hidden), shown)
        spare = sum(len(diagram.digits[index]) for index in shown)
        counts = [end.sat_count(diagram.manager.num_vars()) >> spare for end in ends]
        return _spread(tables, np.array(counts, dtype))

    order = list(dict.fromkeys([*shown, *attribute_order(formula, space), *hidden]))
    return _built(space, order, add_up, "the tally", _PROJECTION_REMEDY)


def _spread(tables: Sequence[NDArray[np.int32]], values: NDArray[Any]) -> NDArray[Any]:
    """The value of the last state of every path through some tables, the first table outermost."""
    for table in reversed(tables):
        values = values[table].reshape(len(table), -1)
    return values.ravel()


def _built(
    space: Space, order: Sequence[int], work: Callable[["DecisionDiagram"], T], job: str, remedy: str
) -> T:
    """What some work makes of a small diagram or, if that fills up, of a larger one.

    A cache of operations much smaller than the diagram slows it fivefold, and a large one is slow to clear.
    """
    for nodes in (*(few for few in _FEWER_NODES if few < MAX_NODES), MAX_NODES):
        with suppress(MemoryError):
            return work(DecisionDiagram(space, order, nodes))
    raise DiavError(f"{job} needs a larger decision diagram than fits in memory. {remedy}")


def _tests(cubes: NDArray[np.bool_], space: Space) -> NDArray[np.bool_]:
    """Which attributes each cube tests, shape (cubes, attributes)."""
    return ~np.logical_and.reduceat(cubes, [part.start for part in space.parts], axis=1)


def _local_parts(formula: Formula, space: Space) -> NDArray[np.bool_]:
    """The attributes of each small bitmap and each small XOR, which is how a derived attribute is tied."""
    groups: dict[frozenset[int], None] = {}

    def note(attributes: set[int], tied: bool) -> set[int]:
        if tied and 1 < len(attributes) <= _LOCAL:
            groups[frozenset(attributes)] = None
        return attributes

    fold(
        formula,
        lambda leaf: note(leaf.support(space), isinstance(leaf, Bitmap)),
        lambda operator, left, right: note(left | right, operator == "xor"),
    )
    tests = np.zeros((len(groups), len(space)), bool)
    for row, group in zip(tests, groups, strict=True):
        row[list(group)] = True
    return tests


def attribute_order(formula: Formula, space: Space) -> list[int]:
    """The tested attributes, in an order that keeps few cubes half read at any level.

    A diagram's width grows exponentially with those. So the next attribute is the one that brings
    begun cubes nearest to their end and begins the fewest others.
    """
    found = leaves(formula)
    listed = [leaf.attributes for leaf in found if not isinstance(leaf, Cubes)]
    stored = [index for attributes in listed if len(attributes) > _LOCAL for index in attributes]
    cubes = [leaf.cubes for leaf in found if isinstance(leaf, Cubes)]
    tests = _tests(np.concatenate([np.zeros((0, sum(space.sizes)), bool), *cubes]), space)
    tests = np.concatenate([tests, _local_parts(formula, space)])
    unread = tests.sum(axis=1)
    gains = np.full(len(tests), -0.3)
    scores = np.where(tests.any(axis=0), -0.3 * tests.sum(axis=0), -np.inf)
    order = []
    for _ in range(int(np.isfinite(scores).sum())):
        order.append(index := int(scores.argmax()))
        touched = np.flatnonzero(tests[:, index])
        unread[touched] -= 1
        # Long cubes gain next to nothing, and skipping them keeps this loop from being cubic.
        new = np.where(unread[touched] > 12, 0.0, 4 * 0.5 ** unread[touched])
        moved = new != gains[touched]
        scores += (new - gains[touched])[moved] @ tests[touched[moved]]
        gains[touched] = new
        scores[index] = -np.inf
    return list(dict.fromkeys(stored + order + [index for attributes in listed for index in attributes]))


class DecisionDiagram:
    """Builds functions over the binary digits of some attributes' levels."""

    def __init__(self, space: Space, order: Sequence[int], nodes: int = MAX_NODES) -> None:
        self.space, self.order = space, order
        widths = [(space.sizes[index] - 1).bit_length() for index in order]
        if sum(widths) > MAX_VARIABLES:
            raise DiavError(f"an exact count is limited to {MAX_VARIABLES:,} binary variables. {_REMEDY}")
        self.manager = BCDDManager(nodes, nodes, 1)
        self.false, self.true = self.manager.false(), self.manager.true()
        self.digits = {i: self.manager.add_vars(width) for i, width in zip(order, widths, strict=True)}
        self._selectors: dict[tuple[int, bytes], BCDDFunction] = {}

    def count(self, formula: Formula) -> int:
        codes = self.function(formula, self.order).sat_count(self.manager.num_vars())
        return codes * math.prod(size for at, size in enumerate(self.space.sizes) if at not in self.digits)

    def function(self, formula: Formula, counted: Sequence[int]) -> BCDDFunction:
        """A formula, without the codes of the `counted` attributes that spell no level."""
        # Three levels take two digits, and the fourth code is no cell.
        real = (self._choice(i, [0, self.space.sizes[i]], [self.true, self.false]) for i in reversed(counted))
        return fold(formula, self._leaf, _combine) & reduce(and_, real, self.true)

    def branches(self, function: BCDDFunction, index: int) -> list[BCDDFunction]:
        """What is left of a function at each level of an attribute, if it tests no earlier one."""
        options = [function]
        for digit in self.digits[index]:
            pairs = (f.cofactors() if f.node_var() == digit else None for f in options)
            options = [
                part for f, pair in zip(options, pairs, strict=True) for part in (pair or (f, f))[::-1]
            ]
        return options[: self.space.sizes[index]]

    def tables(self, function: BCDDFunction, attributes: Iterable[int]) -> Tables:
        """A function's first attributes as the tables of `Branches`, and the function of each last state."""
        tables: list[NDArray[np.int32]] = []
        states, entries = [function], 0
        for index in attributes:
            report("Projecting cells")
            if (entries := entries + len(states) * self.space.sizes[index]) > MAX_BRANCHES:
                raise MemoryError
            after: dict[BCDDFunction, int] = {}
            table = [after.setdefault(part, len(after)) for f in states for part in self.branches(f, index)]
            tables.append(np.array(table, np.int32).reshape(len(states), -1))
            states = list(after)
        return tables, states

    def _leaf(self, leaf: Leaf) -> BCDDFunction:
        if isinstance(leaf, Branches):
            after = [self.false, self.true]
            for index, table in zip(leaf.attributes[::-1], leaf.tables[::-1], strict=True):
                report("Counting cells")
                starts = list(range(table.shape[1]))
                after = [self._choice(index, starts, [after[at] for at in row]) for row in table.tolist()]
            return after[0]
        if isinstance(leaf, Bitmap):
            shape = leaf.shape(self.space)
            flags = np.unpackbits(leaf.bits, count=math.prod(shape)).reshape(shape)
            return self._bitmap(leaf, flags, {})
        tests = _tests(leaf.cubes, self.space)[:, self.order]
        terms = [self._cube(cube, tested) for cube, tested in zip(leaf.cubes, tests, strict=True)]
        # Joining in pairs builds the large unions only at the end.
        waiting = deque(terms or [self.false])
        while len(waiting) > 1:
            waiting.append(_combine("or", waiting.popleft(), waiting.popleft()))
        return waiting[0]

    def _cube(self, cube: NDArray[np.bool_], tested: NDArray[np.bool_]) -> BCDDFunction:
        report("Counting cells")
        term = self.true
        for at in np.flatnonzero(tested)[::-1].tolist():
            index = self.order[at]
            term &= self._selector(index, cube[self.space.parts[index]])
        return term

    def _selector(self, index: int, mask: NDArray[np.bool_]) -> BCDDFunction:
        key = index, mask.tobytes()
        if key not in self._selectors:
            starts = [0, *(np.flatnonzero(np.diff(mask)) + 1).tolist()]
            runs = [self.true if mask[start] else self.false for start in starts]
            self._selectors[key] = self._choice(index, starts, runs)
        return self._selectors[key]

    def _bitmap(
        self, leaf: Bitmap, flags: NDArray[np.uint8], built: dict[tuple[int, bytes], BCDDFunction]
    ) -> BCDDFunction:
        """The function of a block of a bitmap, which spans its last `flags.ndim` attributes."""
        if not flags.any() or flags.all():
            return self.true if flags.any() else self.false
        key = flags.ndim, np.packbits(flags).tobytes()
        if key not in built:
            report("Counting cells")
            index = leaf.attributes[-flags.ndim]
            levels = np.arange(len(flags))
            starts = np.searchsorted(leaf.parents.get(index, levels), levels).tolist()
            built[key] = self._choice(index, starts, [self._bitmap(leaf, block, built) for block in flags])
        return built[key]

    def _choice(self, index: int, starts: list[int], options: list[BCDDFunction]) -> BCDDFunction:
        """The function that is `options[k]` where an attribute's level is in the run from `starts[k]`."""
        return self._from_code(0, self.digits[index], starts, options)

    def _from_code(
        self, low: int, digits: range, starts: list[int], options: list[BCDDFunction]
    ) -> BCDDFunction:
        """A choice among the codes from `low` that the remaining digits can spell."""
        width = 1 << len(digits)
        run = bisect_left(starts, low + 1) - 1
        if run == bisect_left(starts, low + width) - 1:
            return options[run]
        upper, lower = (self._from_code(at, digits[1:], starts, options) for at in (low + width // 2, low))
        return self.manager.var(digits[0]).ite(upper, lower)


def _combine(operator: Operator, left: BCDDFunction, right: BCDDFunction) -> BCDDFunction:
    report("Counting cells")
    return combine(operator, left, right)
