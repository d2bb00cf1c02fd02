"""Taking in rows: each goes to its group, if the tree has groups, and COBWEB's search places it beneath."""

import math

from diav.formation.counts import KNOWN, MEAN, SCATTER
from diav.formation.search import (
    FIRST,
    LIVE,
    NEXT,
    NONE,
    SPARE,
    TOP,
    WIDEST,
    Array,
    Tree,
    count_row,
    joined,
    new_child,
    place,
)
from diav.formation.sorting import Within, choices, group_likelihood, likelihood
from diav.formation.stream import Rows
from diav.jit.kernel import borrowing_kernel, kernel

ANY, ANY_OR_NEW = -1, -2
"""The home of a row that joins its likeliest group, and of one that may also start a group."""


@kernel
def _is_novel(tree: Tree, within: Within, root: int, group: int, rows: Rows, row: int) -> bool:
    """Whether a row is far likelier in the stream at large than in its likeliest group.

    The odds against a new group are the rows so far, squared, so that chance starts few however many come.
    """
    groups, child = 0, tree.links[root, FIRST]
    while child != NONE:
        groups, child = groups + 1, tree.links[child, NEXT]
    gain = likelihood(tree, root, rows, row) - group_likelihood(tree, within, group, rows, row)[0]
    return groups < WIDEST and gain > 2 * math.log(tree.sizes[root])


@borrowing_kernel
def learn(
    tree: Tree, within: Within, rows: Rows, homes: Array, start: int, scales: Array, cutoff: float, bound: int
) -> int:
    """Take in rows until the arrays or the `bound` on nodes are nearly used up, and give the next row.

    A row's home is its group's node, `ANY` or `ANY_OR_NEW`. It is not read if the tree has no groups.
    A quantity's acuity is its scale or, if that is negative, that share of the column's deviation.
    """
    root = 0 * start  # Not a literal, for which Numba would compile the callees again.
    empty = len(tree.sizes) - 1
    for row in range(start, rows.features.shape[0]):
        if tree.ledger[TOP] + SPARE + 2 > len(tree.sizes):
            return row
        for quantity in range(rows.numbers.shape[1]):
            known, mean = tree.moments[root, quantity, KNOWN], tree.moments[root, quantity, MEAN]
            scatter = tree.moments[root, quantity, SCATTER]
            known, _, scatter = joined(known, mean, scatter, 1.0, rows.numbers[row, quantity])
            scale = scales[quantity]
            tree.acuities[quantity] = scale if scale > 0 else -scale * math.sqrt(scatter / max(known, 1.0))
        node, room = root, min(bound, tree.ledger[LIVE] + SPARE)
        if within.grouped:
            node = homes[row] if homes[row] > 0 else choices(tree, within, root, rows, row)[0]
            may_start = homes[row] == ANY_OR_NEW and tree.ledger[LIVE] < room
            if may_start and _is_novel(tree, within, root, node, rows, row):
                node = new_child(tree, root, empty, empty)
            count_row(tree, root, rows, row)
        place(tree, node, rows, row, room, cutoff)
        if tree.ledger[LIVE] >= bound - 1:
            return row + 1
    return int(rows.features.shape[0])
