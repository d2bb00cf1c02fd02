"""Searches for the rows and columns on which a diagram is easiest to read.

The search is a local one. It moves one attribute to any other place, or swaps it with another, for
as long as that lowers the clutter or improves the shape.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.concept import Concept
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.formula import Cubes, leaves
from diav.core.grid import Axis
from diav.core.rule import Rule
from diav.core.space import Space
from diav.jit.progress import report

Orders = NDArray[np.intp]
"""Candidates, shape (orders, attributes + 1). `len(space)` stands between the rows and the columns."""
Floats = NDArray[np.float64]
Clutter = Callable[[Orders], Floats]
"""The logarithm of the number of pieces that each order breaks a picture into."""

ASPECT = 4 / 3
MOST_RULES = 200
"""Of more rules than this, the largest decide."""
MOST_VALUES = 1 << 22
"""In a larger space, cells are not compared with their neighbours unless their values are given."""
_EFFORT = 30_000_000
"""The search stops after so many steps of a rule through an attribute."""


def arrangement(
    space: Space,
    rules: Sequence[Rule] | NDArray[np.bool_] | None = None,
    values: ArrayLike | None = None,
    wordy: bool = False,
) -> tuple[list[str], list[str]]:
    """The names for the rows and for the columns, outermost first. The same input gives the same answer.

    `rules`, or their cubes, fall into few rectangles. Without rules, neighbouring cells have like
    `values`: a number or a vector for each cell in the space's order. Floats are alike as far as they
    are near, and anything else only if equal. With neither, only the shape counts. If labels are
    `wordy`, long ones are kept off the narrow inner columns.

    >>> space = Space.of({name: "01" for name in "abcd"})
    >>> arrangement(space, [Rule.parse("[b=1][d=1]")])
    (['d', 'b'], ['c', 'a'])
    """
    if len(space) < 2 or not space.n_cells:
        return [], list(space.names)
    cubes = rules if isinstance(rules, np.ndarray) else space.cubes(rules or ())
    clutter, start, weight = _rectangles(space, cubes) if len(cubes) else (None, list(range(len(space))), 1)
    if clutter is None and values is not None:
        clutter, weight = _contrasts(space, np.asarray(values)), 20
    shape = _shape_cost(space, wordy)

    def cost(orders: Orders) -> Floats:
        return (shape(orders) + (0 if clutter is None else clutter(orders))).round(9)

    starts = np.array([_halved(space, list(range(len(space)))), _dealt(space, start)])
    rounds = _EFFORT // (4 * len(space) ** 2 * (weight + 4))
    found = np.array([_improved(order, cost, rounds) for order in starts])
    best = found[cost(found).argmin()].tolist()
    fold = best.index(len(space))
    return [space.names[at] for at in best[:fold]], [space.names[at] for at in best[fold + 1 :]]


def arrangement_for(
    space: Space, concepts: Sequence[Concept], examples: Examples | None, fixed: Mapping[int, int]
) -> tuple[list[str], list[str]]:
    """The arrangement of the attributes that are not `fixed`, by the concepts' rules or else by cells."""
    free = space.select(name for at, name in enumerate(space.names) if at not in fixed)
    parts = list(dict.fromkeys(leaf for concept in concepts for leaf in leaves(concept.formula)))
    listed = [leaf if isinstance(leaf, Cubes) else leaf.as_cubes(space, MOST_RULES) for leaf in parts]
    cubes = np.concatenate([space.cubes(()), *(each.split(space)[1].cubes for each in listed if each)])
    cubes = cubes[cubes[:, [space.parts[at].start + level for at, level in fixed.items()]].all(axis=1)]
    cubes = cubes[:, np.repeat([at not in fixed for at in range(len(space))], space.sizes)]
    cubes = cubes[~cubes.all(axis=1)]
    ruled = len(cubes) and all(isinstance(leaf, Cubes) for leaf in parts)
    if ruled or not 0 < space.n_cells * len(parts) <= MOST_VALUES:
        return arrangement(free, cubes)
    layers = [concept.flags()[:, None].astype(np.float32) for concept in concepts]
    if examples is not None and (shares := class_shares(space, examples)) is not None:
        layers.append(shares)
    # Attributes of one value are left out, since an array has at most 64 dimensions.
    wide = [at for at, size in enumerate(space.sizes) if size > 1]
    values = np.hstack(layers).reshape(*(space.sizes[at] for at in wide), -1)
    return arrangement(
        free, values=values[tuple(fixed.get(at, slice(None)) for at in wide)].reshape(free.n_cells, -1)
    )


def class_shares(space: Space, examples: Examples) -> NDArray[np.float32] | None:
    """The share of each class among each cell's examples, or nothing if that is too large to hold."""
    kinds = 1 if examples.target is None else len(examples.classes) + 1
    if space.n_cells * kinds > MOST_VALUES:
        return None
    codes = 0 if examples.target is None else examples.target.data.astype(np.intp) + 1
    slots = Axis.of_cells(space.cells_of(examples)).offsets(space.strides) * kinds + codes
    table = np.bincount(slots, examples.total_weights, space.n_cells * kinds).reshape(-1, kinds)
    return np.asarray(table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300), np.float32)


def _halved(space: Space, order: list[int]) -> list[int]:
    """The attributes in their order, folded where the shape is best."""
    logs = np.cumsum([0, *(math.log(space.sizes[at]) for at in order)])
    fold = int(np.abs(logs[-1] - 2 * logs - math.log(ASPECT)).argmin())
    return [*order[:fold], len(space), *order[fold:]]


def _dealt(space: Space, order: list[int]) -> list[int]:
    """Each attribute in turn on the side that is shorter."""
    rows: list[int] = []
    columns: list[int] = []
    excess = -math.log(ASPECT)
    for at in order:
        (rows if excess > 0 else columns).append(at)
        excess += math.log(space.sizes[at]) * (-1 if excess > 0 else 1)
    return [*rows, len(space), *columns]


def _improved(order: Orders, cost: Callable[[Orders], Floats], rounds: int) -> Orders:
    """Give each attribute in turn its best place, until none moves or the rounds are spent."""
    places, settled = np.arange(len(order)), 0
    for turn in range(rounds):
        report("Arranging the attributes")
        here = int(np.flatnonzero(order == turn % len(order))[0])
        others = np.delete(order, here)
        moves = others[np.clip(places - (places > places[:, None]), 0, len(others) - 1)]
        swaps = np.tile(order, (len(order), 1))
        swaps[:, here] = order
        moves[places, places] = swaps[places, places] = order[here]
        candidates = np.vstack([order, moves, swaps])
        best = int(cost(candidates).argmin())
        order, settled = candidates[best], 0 if best else settled + 1
        if settled == len(order):
            break
    return order


def _shape_cost(space: Space, wordy: bool) -> Clutter:
    logs = np.log([*space.sizes, 1])
    letters = np.log([*(max(1, *map(len, attribute.labels)) / 7 for attribute in space), 1e-9])

    def cost(orders: Orders) -> Floats:
        across = np.cumsum(orders == len(space), axis=1)
        widths = logs[orders] * across
        skew = 2 * widths.sum(axis=1) - logs.sum() - math.log(ASPECT)
        spans = widths.sum(axis=1, keepdims=True) - widths.cumsum(axis=1)
        crowding = (np.maximum(letters[orders] - spans, 0) * across).sum(axis=1)
        costs: Floats = 0.5 * skew**2 + 0.6 * wordy * crowding
        return costs

    return cost


def _rectangles(space: Space, cubes: NDArray[np.bool_]) -> tuple[Clutter, list[int], int]:
    """The clutter of cubes, the attributes with the most tested first, and the number of cubes used.

    A cube's rectangles are its runs of rows times its runs of columns. An attribute repeats the runs
    inside it once for each level allowed, and joins two repeats if those runs reach both ends.
    """
    starts = np.array([part.start for part in space.parts])
    allowed = np.add.reduceat(cubes, starts, axis=1, dtype=np.intp)
    sizes = np.log(np.maximum(allowed, 1e-300) / space.sizes).sum(axis=1)
    used = np.argsort(-sizes, kind="stable")[:MOST_RULES]
    cubes, allowed = cubes[used], allowed[used]
    adjoining = cubes & np.roll(cubes, 1, axis=1)
    adjoining[:, starts] = False
    # Each has a last row for the fold, where the runs of the other side begin afresh.
    repeats, joins, ends = (
        np.vstack([table.T, np.full(len(cubes), fold)])
        for table, fold in (
            (np.maximum(allowed, 1), 1.0),
            (np.add.reduceat(adjoining, starts, axis=1, dtype=np.intp), 0.0),
            (cubes[:, starts] & cubes[:, starts + space.sizes - 1], True),
        )
    )

    def clutter(orders: Orders) -> Floats:
        # Kept as a logarithm and a reciprocal, since the runs can outgrow a float.
        logs = np.zeros((len(orders), len(cubes)))
        joinable = np.ones_like(logs)
        for step in orders.T[::-1]:
            growth = repeats[step] - joins[step] * joinable
            logs += np.log(growth)
            joinable *= ends[step] / growth
            joinable[step == len(space)] = 1
        total: Floats = np.logaddexp.reduce(logs, axis=1)
        return total

    return clutter, np.argsort(-(allowed < space.sizes).sum(axis=0), kind="stable").tolist(), len(cubes)


def _contrasts(space: Space, values: NDArray[Any]) -> Clutter:
    """The clutter of values: how much neighbouring cells differ in all."""
    if not values.ndim or len(values) != space.n_cells:
        raise DiavError(f"an arrangement needs a value for each of the {space.n_cells:,} cells.")
    wide = [at for at, size in enumerate(space.sizes) if size > 1]
    values = values.reshape(*(space.sizes[at] for at in wide), -1)

    @cache
    def contrast(attribute: int, inner: frozenset[int]) -> float:
        """Where an attribute takes its next value, those inside it go from their last to their first."""
        if attribute not in wide:
            return 0.0
        before, after = (
            values[tuple(step if at == attribute else end if at in inner else slice(None) for at in wide)]
            for step, end in ((slice(None, -1), -1), (slice(1, None), 0))
        )
        if values.dtype.kind == "f":
            return float(np.nansum(np.abs(before - after), dtype=np.float64))
        return float(np.count_nonzero(before != after))

    def total(order: list[int]) -> float:
        fold = order.index(len(space))
        sides = order[:fold], order[fold + 1 :]
        return sum(contrast(at, frozenset(side[n:])) for side in sides for n, at in enumerate(side, 1))

    return lambda orders: np.log([total(order) + 1e-9 for order in orders.tolist()])
