"""Examples as the arrays that the search kernels count on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.condition import Condition
from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.jit.bits import Words, pack
from diav.jit.progress import report
from diav.jit.threads import parallel_map
from diav.learn.levels import Levels, levels_of
from diav.learn.weights import effective_weights

Cube = NDArray[np.uint8]
"""A rule during a search: one flag for each level of each attribute in turn."""

MOST_LEVELS = 255
PACKED_LEVELS = 16
"""An attribute with no more levels than this is counted with a bitset for each."""


class Table(NamedTuple):
    """Distinct rows, sorted by class and weight. Attributes that have bitsets come first."""

    levels: NDArray[np.uint8]
    """Each row's level of each attribute, shape (rows, attributes)."""
    label: NDArray[np.int32]
    weight: NDArray[np.float64]
    start: NDArray[np.int64]
    """Where each attribute's levels begin in a cube, and where the last one's end."""
    known: NDArray[np.int64]
    """Each attribute's levels, without the one for missing values."""
    takes_sets: NDArray[np.bool_]
    takes_bounds: NDArray[np.bool_]
    packed: int
    """How many attributes have bitsets."""
    bitsets: Words
    """The rows at each level of those attributes, shape (levels, words)."""
    runs: NDArray[np.int64]
    """Where each run of words begins, and where the last ends."""
    uniform: NDArray[np.bool_]
    """For each run, whether all its rows have one class and one weight, so that a popcount weighs them."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """A table for the kernels, and the way back from its cubes to the user's words.

    The order of the examples leaves no trace, and a repeated row is the same as a counted one.
    """

    table: Table
    attributes: tuple[Levels, ...]
    positions: tuple[int, ...]
    """Each attribute's place among the examples' columns."""
    _worded: dict[tuple[int, bytes], list[Condition]] = field(default_factory=dict)

    @classmethod
    def of(cls, examples: Examples) -> "Encoding":
        """Encode labelled examples."""
        classes, weights = examples.labels.data, effective_weights(examples)
        total = len(examples) if weights is None else weights.sum()
        # Each level is looked at in every step of the search, so a wide table gets fewer.
        most_numeric = int(
            np.clip(min(max(total // 64, 48), 6000 // len(examples.columns)), PACKED_LEVELS - 1, MOST_LEVELS)
        )

        def encode(index: int) -> tuple[int, Levels, NDArray[Any]]:
            report("encoding", index / len(examples.columns))
            return index, *levels_of(examples.columns[index], examples, weights, MOST_LEVELS, most_numeric)

        encoded = parallel_map(encode, range(len(examples.columns)), len(examples) > 20_000)
        useful = sorted((e for e in encoded if e[1].size > 1), key=lambda e: e[1].size > PACKED_LEVELS)
        attributes = tuple(levels for _, levels, _ in useful)
        matrix = np.array([codes for _, _, codes in useful], np.uint8).reshape(len(useful), len(examples))
        del encoded
        return cls(_table(attributes, matrix, classes, weights), attributes, tuple(e[0] for e in useful))

    def rule(self, cube: Cube, label: str, points: int = 0) -> Rule:
        """A cube as a rule, with its conditions in the order of the columns."""
        start = self.table.start
        tested = np.flatnonzero(~np.logical_and.reduceat(cube, start[:-1])).tolist()
        conditions: list[Condition] = []
        for index in sorted(tested, key=self.positions.__getitem__):
            mask = cube[start[index] : start[index + 1]]
            if (key := (index, mask.tobytes())) not in self._worded:
                self._worded[key] = self.attributes[index].conditions(mask)
            conditions += self._worded[key]
        return Rule(tuple(conditions), label, points)

    def cube(self, rule: Rule) -> Cube:
        """The cube that comes nearest to a rule."""
        masks = [attribute.mask(rule.conditions) for attribute in self.attributes]
        return np.concatenate([np.empty(0, bool), *masks]).astype(np.uint8)


def _table(
    attributes: tuple[Levels, ...],
    columns: NDArray[np.uint8],
    classes: NDArray[Any],
    weights: NDArray[np.float64] | None,
) -> Table:
    rows, weight = _distinct_rows(columns, classes, weights)
    sizes = np.array([attribute.size for attribute in attributes], np.int64)
    empty = Table(
        np.empty((0, len(attributes)), np.uint8),
        np.empty(0, np.int32),
        np.empty(0),
        np.append(0, np.cumsum(sizes)),
        np.array([attribute.known for attribute in attributes], np.int64),
        np.array([attribute.takes_sets for attribute in attributes], bool),
        np.array([attribute.ordered for attribute in attributes], bool),
        int((sizes <= PACKED_LEVELS).sum()),
        np.empty((0, 0), np.uint64),
        np.zeros(1, np.int64),
        np.empty(0, bool),
    )
    return _filled(empty, columns.take(rows, axis=1), classes[rows].astype(np.int32), weight)


def sampled(table: Table, count: int) -> Table:
    """So many of a table's rows, evenly spaced, which keeps the shares of the classes."""
    rows = np.linspace(0, len(table.label) - 1, count).astype(np.intp)
    return _filled(table, np.ascontiguousarray(table.levels[rows].T), table.label[rows], table.weight[rows])


def _filled(
    table: Table, columns: NDArray[np.uint8], label: NDArray[np.int32], weight: NDArray[np.float64]
) -> Table:
    """A table of the same attributes with other rows."""
    start, count = table.start, len(label)
    bitsets = np.empty((start[table.packed], -(-count // 64)), np.uint64)
    for index in range(table.packed):
        each_level = np.arange(start[index + 1] - start[index], dtype=np.uint8)[:, None]
        bitsets[start[index] : start[index + 1]] = pack(columns[index] == each_level)
    stratum = np.cumsum(np.append(0, (label[1:] != label[:-1]) | (weight[1:] != weight[:-1])))
    first = np.arange(0, count, 64)
    kind = np.where(stratum[first] == stratum[np.minimum(first + 63, count - 1)], stratum[first], -1)
    runs = np.flatnonzero(np.diff(kind, prepend=-2, append=-2))
    levels, uniform = np.ascontiguousarray(columns.T), kind[runs[:-1]] >= 0
    return table._replace(
        levels=levels, label=label, weight=weight, bitsets=bitsets, runs=runs, uniform=uniform
    )


def row_groups(columns: Sequence[NDArray[Any]]) -> NDArray[np.intp]:
    """A number for each row, the same for equal rows, that depends on the rows' content alone."""
    digest = np.zeros(len(columns[0]), np.uint64)
    for index, column in enumerate(columns):
        digest *= np.uint64(0x9E3779B97F4A7C15)
        np.add(digest, column, out=digest, dtype=np.uint64, casting="unsafe")
        if index % 4 == 0:
            digest ^= digest >> np.uint64(29)
    order = np.argsort(digest)
    digest = digest[order]
    # Equal digests almost always mean equal rows, and the rest are told apart here.
    suspects = np.flatnonzero(digest[1:] == digest[:-1])
    one, other = order[suspects], order[suspects + 1]
    same = np.ones(len(suspects), bool)
    for column in columns:
        same &= column[one] == column[other]
    new = np.ones(len(order), bool)
    new[suspects[same] + 1] = False
    groups = np.empty(len(order), np.intp)
    groups[order] = np.cumsum(new) - 1
    return groups


def _distinct_rows(
    columns: NDArray[Any], classes: NDArray[Any], weights: NDArray[np.float64] | None
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """One row for each set of equal ones and its total weight, ordered by class, weight and content."""
    groups = row_groups([classes, *columns])
    weight = np.bincount(groups, weights).astype(np.float64)
    rows = np.empty(len(weight), np.intp)
    rows[groups] = np.arange(len(groups))
    ranked = np.lexsort((weight, classes[rows]))
    return rows[ranked], weight[ranked]
