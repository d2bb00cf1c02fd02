"""The search of COBWEB and CLASSIT, as kernels over a tree in flat arrays.

A node's *guesses* are those of `Counts.guesses`. The category utility of k children of a node with n rows
is then (the children's guesses - the node's) / n / k, and an operator changes only a few of the terms.
"""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from diav.formation.counts import KNOWN, MEAN, SCATTER
from diav.formation.stream import Rows
from diav.jit.bits import unsigned
from diav.jit.kernel import kernel

Array = NDArray[Any]
FIRST, NEXT, SQUARES = range(3)
"""A node's links: its first child, its next sibling, and the sum of its squared feature counts."""
TOP, LIVE, FREE = range(3)
"""The ledger: lines ever used, nodes in the tree, and a freed line. Those are chained by NEXT."""
NONE = 0
"""The root is nobody's child or sibling, so its number can end a chain."""
SPARE = 64
"""The most nodes that one row may add."""
WIDEST = 64
"""The most children. Rows with nothing in common would each get one, which takes quadratic time."""
TIE = 1e-12
"""Scores this close, relative to their terms, are equal."""


class Tree(NamedTuple):
    """`Counts`, with the links between nodes and the acuity of each quantity."""

    sizes: Array
    features: Array
    moments: Array
    links: Array
    ledger: Array
    acuities: Array


@kernel
def joined(known: float, mean: float, scatter: float, others: float, centre: float) -> Any:
    """Moments after taking in so many numbers at a centre."""
    if others == 0 or centre != centre:
        return known, mean, scatter
    step, total = centre - mean, known + others
    return total, mean + step * (others / total), scatter + step * step * (known * others / total)


@kernel
def _sharp(known: float, scatter: float, acuity: float) -> float:
    """A quantity's counterpart of the sum of squared counts."""
    if scatter <= acuity * acuity * known:
        return known * known
    return known * known * acuity * math.sqrt(known / scatter)


@kernel
def _guesses(tree: Tree, node: int, rows: Rows, row: int) -> tuple[float, float]:
    """A node's guesses without a row and with it."""
    shared = 0
    for attribute in range(rows.features.shape[1]):
        feature = rows.features[row, attribute]
        if feature >= 0:
            shared += 2 * tree.features[node, unsigned(feature)] + 1
    before = float(tree.links[node, SQUARES])
    after = before + shared
    for quantity in range(rows.numbers.shape[1]):
        known, scatter = tree.moments[node, quantity, KNOWN], tree.moments[node, quantity, SCATTER]
        before += _sharp(known, scatter, tree.acuities[quantity])
        mean = tree.moments[node, quantity, MEAN]
        known, _, scatter = joined(known, mean, scatter, 1.0, rows.numbers[row, quantity])
        after += _sharp(known, scatter, tree.acuities[quantity])
    return before / max(tree.sizes[node], 1), after / (tree.sizes[node] + 1)


@kernel
def count_row(tree: Tree, node: int, rows: Rows, row: int) -> None:
    """Add a row to a node's counts."""
    tree.sizes[node] += 1
    shared = 0
    for attribute in range(rows.features.shape[1]):
        feature = rows.features[row, attribute]
        if feature >= 0:
            shared += 2 * tree.features[node, unsigned(feature)] + 1
            tree.features[node, unsigned(feature)] += 1
    tree.links[node, SQUARES] += shared
    for quantity in range(rows.numbers.shape[1]):
        _absorb(tree.moments, node, quantity, 1.0, rows.numbers[row, quantity])


@kernel
def _absorb(moments: Array, node: int, quantity: int, others: float, centre: float) -> None:
    known, mean = moments[node, quantity, KNOWN], moments[node, quantity, MEAN]
    known, mean, scatter = joined(known, mean, moments[node, quantity, SCATTER], others, centre)
    moments[node, quantity, KNOWN], moments[node, quantity, MEAN] = known, mean
    moments[node, quantity, SCATTER] = scatter


@kernel
def _pool(tree: Tree, node: int, one: int, other: int) -> None:
    """Make a line the sum of two others."""
    tree.sizes[node] = tree.sizes[one] + tree.sizes[other]
    squares = 0
    for feature in range(tree.features.shape[1]):
        count = tree.features[one, feature] + tree.features[other, feature]
        tree.features[node, feature] = count
        squares += count * count
    tree.links[node, SQUARES] = squares
    moments = tree.moments
    for quantity in range(moments.shape[1]):
        for moment in range(3):
            moments[node, quantity, moment] = moments[one, quantity, moment]
        moments[node, quantity, SCATTER] += moments[other, quantity, SCATTER]
        _absorb(moments, node, quantity, moments[other, quantity, KNOWN], moments[other, quantity, MEAN])


@kernel
def new_child(tree: Tree, parent: int, one: int, other: int) -> int:
    """A new first child that is the sum of two lines. The last line of all is always empty."""
    node: int = tree.ledger[FREE]
    if node == NONE:
        node = tree.ledger[TOP]
        tree.ledger[TOP] += 1
    else:
        tree.ledger[FREE] = tree.links[node, NEXT]
    tree.ledger[LIVE] += 1
    _pool(tree, node, one, other)
    tree.links[node, FIRST] = NONE
    _attach(tree.links, parent, node)
    return node


@kernel
def _attach(links: Array, parent: int, child: int) -> None:
    links[child, NEXT] = links[parent, FIRST]
    links[parent, FIRST] = child


@kernel
def _detach(links: Array, parent: int, child: int) -> None:
    node, link = parent, FIRST
    while links[node, link] != child:
        node, link = links[node, link], NEXT
    links[node, link] = links[child, NEXT]


@kernel
def _split(tree: Tree, parent: int, node: int) -> None:
    _detach(tree.links, parent, node)
    while tree.links[node, FIRST] != NONE:
        child = tree.links[node, FIRST]
        tree.links[node, FIRST] = tree.links[child, NEXT]
        _attach(tree.links, parent, child)
    tree.sizes[node] = 0
    tree.links[node, NEXT] = tree.ledger[FREE]
    tree.ledger[FREE] = node
    tree.ledger[LIVE] -= 1


@kernel
def _hosts(tree: Tree, parent: int, rows: Rows, row: int) -> Any:
    """The children's number and guesses, and the two that gain most by the row, with own guesses and gain.

    A tie goes to the smaller child, which keeps a tree of rows with nothing in common shallow.
    """
    count, total = 0, 0.0
    best, best_own, best_gain = NONE, 0.0, -math.inf
    second, second_own, second_gain = NONE, 0.0, -math.inf
    child = tree.links[parent, FIRST]
    while child != NONE:
        own, after = _guesses(tree, child, rows, row)
        count, total, gain = count + 1, total + own, after - own
        tie = TIE * (after + best_own)
        if gain > best_gain + (-tie if tree.sizes[child] < tree.sizes[best] else tie):
            second, second_own, second_gain = best, best_own, best_gain
            best, best_own, best_gain = child, own, gain
        elif gain > second_gain:
            second, second_own, second_gain = child, own, gain
        child = tree.links[child, NEXT]
    return count, total, best, best_own, best_gain, second, second_own, second_gain


@kernel
def operators(tree: Tree, node: int, rows: Rows, row: int) -> Any:
    """The best two hosts for a row, then the utilities of add, create, merge and split, times the rows."""
    empty = len(tree.sizes) - 1
    count, total, best, best_own, best_gain, second, second_own, second_gain = _hosts(tree, node, rows, row)
    gain = total - _guesses(tree, node, rows, row)[1]
    add = (gain + best_gain) / count
    create = (gain + _guesses(tree, empty, rows, row)[1]) / (count + 1)
    merge = split = -math.inf
    if count >= WIDEST:
        create = -math.inf
    if count > 2:
        _pool(tree, empty - 1, best, second)
        merge = (gain - best_own - second_own + _guesses(tree, empty - 1, rows, row)[1]) / (count - 1)
    if tree.links[best, FIRST] != NONE:
        promoted, own, _, _, their_gain, _, _, _ = _hosts(tree, best, rows, row)
        if count + promoted <= WIDEST:
            split = (gain - best_own + own + max(their_gain, second_gain)) / (count - 1 + promoted)
    return best, second, add, create, merge, split


@kernel
def _step(tree: Tree, node: int, rows: Rows, row: int, room: int) -> int:
    """Apply the best operator beneath a node, and give the child that the row goes to."""
    empty = len(tree.sizes) - 1
    while True:
        best, second, add, create, merge, split = operators(tree, node, rows, row)
        if tree.ledger[LIVE] >= room:
            create = merge = -math.inf
        add += TIE * tree.sizes[node] * rows.features.shape[1]
        if add >= max(create, merge, split):
            return int(best)
        if create >= max(merge, split):
            return new_child(tree, node, empty, empty)
        if merge >= split:
            merged = new_child(tree, node, best, second)
            for child in (second, best):
                _detach(tree.links, node, child)
                _attach(tree.links, merged, child)
            return merged
        _split(tree, node, best)


@kernel
def place(tree: Tree, root: int, rows: Rows, row: int, room: int, cutoff: float) -> None:
    """Sort a row down from a node, applying the best operator at each level."""
    node, empty = root, len(tree.sizes) - 1
    while tree.links[node, FIRST] != NONE:
        child = _step(tree, node, rows, row, room)
        count_row(tree, node, rows, row)
        node = child
    if tree.sizes[node] > 0 and tree.ledger[LIVE] + 2 <= room:
        own, together = _guesses(tree, node, rows, row)
        if (own + _guesses(tree, empty, rows, row)[1] - together) / 2 > cutoff + TIE * own:
            count_row(tree, new_child(tree, node, empty, empty), rows, row)
            new_child(tree, node, node, empty)
    count_row(tree, node, rows, row)


@kernel
def breadth_first(tree: Tree, least: int, order: Array, widths: Array) -> int:
    """List the nodes and their numbers of children, with none beneath one of under `least` rows."""
    count, at = 1, 0
    while at < count:
        node = order[at]
        child = tree.links[node, FIRST]
        while child != NONE and (at == 0 or tree.sizes[node] >= least):
            order[count] = child
            widths[at] += 1
            count += 1
            child = tree.links[child, NEXT]
        at += 1
    return count
