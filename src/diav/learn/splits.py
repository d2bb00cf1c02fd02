"""The kernels that grow a decision tree, breadth first, into flat arrays.

Information is counted in nats times weight. A cut is a level's place among an attribute's levels.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.jit.bits import row, unsigned
from diav.jit.kernel import kernel, runner
from diav.jit.progress import report
from diav.learn.rare_values import MANY_VALUES

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

LEAF, EACH, ONE, BOUND, BOUND_WITH_GAPS = range(5)
"""How a node splits: not at all; a branch for each level; one level against the rest; or the levels up
to a cut against those above, with missing values above or, in the last kind, below."""

_TIE = 1e-9
_BRANCH_PRICE = 2.0
"""What a branch on one of many codes costs, in namings of its class. By chance it gains up to about one."""
_CELLS_A_CALL = 20_000_000


class Rows(NamedTuple):
    """The examples."""

    levels: NDArray[np.uint16]
    """Shape (attributes, rows). An attribute's level `known` holds its missing values."""
    known: Ints
    ordered: NDArray[np.bool_]
    label: Ints
    weight: Floats


class Settings(NamedTuple):
    """The learner's options as the kernels take them."""

    max_depth: int
    min_leaf: float
    ratio: bool
    binary: bool
    wary: bool
    """Whether thresholds and many codes pay for the search among them, and thresholds avoid the ends."""


class Nodes(NamedTuple):
    """A tree in which parents come first and siblings are adjacent."""

    parent: Ints
    branch: Ints
    """The level that leads to a node if its parent splits by `EACH`, and otherwise 0 or 1."""
    depth: Ints
    start: Ints
    stop: Ints
    """A node's rows are `order[start:stop]`."""
    kind: Ints
    attribute: Ints
    cut: Ints
    above: Ints
    """The first level above the cut that has rows at the node."""
    weight: Floats
    errors: Floats
    """The weight outside the node's commonest class."""
    order: Ints


class _Work(NamedTuple):
    """Space for one node's counts, and for each attribute's best split of it."""

    label: Ints
    weight: Floats
    totals: Floats
    classes: Ints
    """The classes that are present."""
    below: Floats
    counts: Floats
    """The weight of each class at each level in turn."""
    marks: Ints
    seen: Ints
    """The levels that are present."""
    moved: Ints
    kind: Ints
    cut: Ints
    above: Ints
    gain: Floats
    spread: Floats
    """The information in the split itself."""


def grown(rows: Rows, settings: Settings) -> Nodes:
    """The tree before any pruning."""
    attributes, count = rows.levels.shape
    classes, levels = int(rows.label.max()) + 1, int(rows.known.max(initial=0)) + 2

    def ints(size: int) -> Ints:
        return np.zeros(size, np.int32)

    most = 2 * count  # Every split has two branches or more, and none is empty.
    nodes = Nodes._make([*map(ints, [most] * 9), *np.zeros((2, most)), np.arange(count, dtype=np.int32)])
    nodes.parent[0], nodes.stop[0] = -1, count
    by_row = ints(count), np.zeros(count)
    by_class = np.zeros(classes), ints(classes), np.zeros(classes)
    by_level = np.zeros(levels * classes), ints(levels), ints(levels)
    best = ints(attributes), ints(attributes), ints(attributes), np.zeros(attributes), np.zeros(attributes)
    work = _Work._make([*by_row, *by_class, *by_level, ints(count), *best])
    grow = runner(_grow, count * (attributes * 8e-6 + int(rows.known.sum()) * classes * 1e-7))
    done, made = 0, 1
    while done < made:
        report("growing the tree")
        done, made = grow(rows, settings, nodes, work, done, made)
    return Nodes._make([*(array[:made] for array in nodes[:-1]), nodes.order])


@kernel
def _grow(rows: Rows, settings: Settings, nodes: Nodes, work: _Work, node: int, made: int) -> tuple[int, int]:
    """Split waiting nodes for a moment. Returns how many nodes are done and how many there are."""
    cells = 0
    while node < made and cells < _CELLS_A_CALL:
        present = _weigh(rows, nodes, work, node)
        total = nodes.weight[node]
        if present > 1 and total >= 2 * settings.min_leaf and nodes.depth[node] < settings.max_depth:
            _try_all(rows, settings, nodes, work, node, present)
            best = _choose(work, settings.ratio, total)
            if best >= 0:
                made = _split(rows, nodes, work, node, best, made)
            cells += (nodes.stop[node] - nodes.start[node] + 16 * present) * len(rows.known)
        node += 1
    return node, made


@kernel
def _weigh(rows: Rows, nodes: Nodes, work: _Work, node: int) -> int:
    """Gather a node's classes and weights. Returns how many classes are present."""
    for label in range(len(work.totals)):
        work.totals[label] = 0.0
    for place in range(nodes.start[node], nodes.stop[node]):
        work.label[place] = rows.label[nodes.order[place]]
        work.weight[place] = rows.weight[nodes.order[place]]
        work.totals[work.label[place]] += work.weight[place]
    present, total, most = 0, 0.0, 0.0
    for label in range(len(work.totals)):
        if work.totals[label] > 0:
            work.classes[present] = label
            present += 1
            total += work.totals[label]
            most = max(most, work.totals[label])
    nodes.weight[node], nodes.errors[node] = total, total - most
    return present


@kernel
def _try_all(rows: Rows, settings: Settings, nodes: Nodes, work: _Work, node: int, present: int) -> None:
    """Note each attribute's best split of a node, or `LEAF` if it has none."""
    # Passing a tuple of arrays costs a reference count for each, so the loop keeps to plain arrays.
    order, counts, marks, label, weight = nodes.order, work.counts, work.marks, work.label, work.weight
    levels, classes, found, width, total = (
        rows.levels,
        work.classes,
        work.seen,
        len(work.totals),
        nodes.weight[node],
    )
    entropy = _x_log_x(total)
    for index in range(present):
        entropy -= _x_log_x(work.totals[classes[index]])
    for attribute in range(len(rows.known)):
        for place in range(unsigned(nodes.start[node]), unsigned(nodes.stop[node])):
            level = levels[attribute, unsigned(order[place])]
            counts[unsigned(level * width + label[place])] += weight[place]
            marks[level] = 1
        known, ordered, seen = rows.known[attribute], rows.ordered[attribute], 0
        for level in range(known + 1):
            found[seen] = level
            seen, marks[level] = seen + marks[level], 0
        kind, left, sizes = LEAF, 0.0, 0.0
        if seen > 1 and (ordered or settings.binary):
            kind, left, sizes = _in_two(work, settings, attribute, known, ordered, seen, present, total)
        elif seen > 1:
            kind, left, sizes = _by_level(counts, found, seen, classes, present, width, settings.min_leaf)
        if settings.wary and not ordered and known > MANY_VALUES and seen > 1:
            # Deep in a tree even common codes are rare, so a split pays for the choices that they offer.
            left += math.log(seen) if settings.binary else _BRANCH_PRICE * (seen - 1) * math.log(present)
        work.kind[attribute] = kind if entropy - left >= -_TIE * total else LEAF
        work.gain[attribute], work.spread[attribute] = entropy - left, _x_log_x(total) - sizes
        for at in range(seen):
            for index in range(present):
                counts[found[at] * width + classes[index]] = 0.0


@kernel
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 and x != 1 else 0.0


@kernel
def _by_level(
    counts: Floats, levels: Ints, seen: int, classes: Ints, present: int, width: int, min_leaf: float
) -> tuple[int, float, float]:
    """A branch for each level, of which two must be large enough.

    Returns the kind of split, the entropy that it leaves, and the sum of x log x over its branches' sizes.
    """
    left, sizes, large = 0.0, 0.0, 0
    for at in range(seen):
        size = 0.0
        for index in range(present):
            count = counts[levels[at] * width + classes[index]]
            size, left = size + count, left - _x_log_x(count)
        sizes, large = sizes + _x_log_x(size), large + (size >= min_leaf)
    return EACH if large > 1 else LEAF, left + sizes, sizes


@kernel
def _in_two(
    work: _Work,
    settings: Settings,
    attribute: int,
    known: int,
    ordered: bool,
    seen: int,
    present: int,
    total: float,
) -> tuple[int, float, float]:
    """Like `_by_level`: the best threshold with gaps on either side, or one level against the rest."""
    counts, below, totals, classes = work.counts, work.below, work.totals, work.classes
    width, gaps, least = len(totals), work.seen[seen - 1] == known, settings.min_leaf
    if ordered and settings.wary:
        least = max(least, min(25.0, 0.1 * total / present))
    for index in range(present):
        below[index] = 0.0
    kind, lowest, its_sizes, tried = LEAF, math.inf, 0.0, 0
    for at in range(seen):
        level = work.seen[at]
        running = ordered and level < known
        if running and at + 1 + gaps == seen:
            continue
        for turn in range(2 if running and gaps else 1):
            size, entropy = 0.0, 0.0
            for index in range(present):
                count = counts[level * width + classes[index]]
                if turn:
                    count = below[index] + counts[known * width + classes[index]]
                elif running:
                    below[index] += count
                    count = below[index]
                size += count
                entropy -= _x_log_x(count) + _x_log_x(totals[classes[index]] - count)
            if min(size, total - size) >= (least if running else settings.min_leaf):
                tried += 1
                sizes = _x_log_x(size) + _x_log_x(total - size)
                if entropy + sizes < lowest - _TIE * total:
                    kind, lowest, its_sizes = BOUND + turn if running else ONE, entropy + sizes, sizes
                    work.cut[attribute], work.above[attribute] = level, work.seen[at + 1]
    return kind, lowest + (math.log(tried) if tried and ordered and settings.wary else 0.0), its_sizes


@kernel
def _choose(work: _Work, ratio: bool, total: float) -> int:
    """The attribute with the most gain, or with the best gain ratio among those of at least average gain."""
    gains, count = 0.0, 0
    for attribute in range(len(work.kind)):
        if work.kind[attribute] != LEAF:
            gains, count = gains + work.gain[attribute], count + 1
    best, highest = -1, -1.0
    for attribute in range(len(work.kind)):
        if work.kind[attribute] != LEAF and work.gain[attribute] >= gains / count - _TIE * total:
            score = work.gain[attribute] / (work.spread[attribute] if ratio else total)
            if score > highest + _TIE:
                best, highest = attribute, score
    return best


@kernel
def _split(rows: Rows, nodes: Nodes, work: _Work, node: int, attribute: int, made: int) -> int:
    """Sort a node's rows by branch, and add its children. Returns how many nodes there are."""
    kind, cut, known = work.kind[attribute], work.cut[attribute], rows.known[attribute]
    nodes.kind[node], nodes.attribute[node] = kind, attribute
    nodes.cut[node], nodes.above[node] = cut, work.above[attribute]
    column, order, marks, branches = row(rows.levels, attribute), nodes.order, work.marks, work.seen
    for level in range(known + 1):
        first = level == cut if kind == ONE else level <= cut or (level == known and kind == BOUND_WITH_GAPS)
        branches[level] = level if kind == EACH else 0 if first else 1
    for place in range(nodes.start[node], nodes.stop[node]):
        work.moved[place] = order[place]
        marks[branches[column[order[place]]]] += 1
    start = nodes.start[node]
    for branch in range(known + 1):
        if marks[branch]:
            nodes.parent[made], nodes.branch[made], nodes.depth[made] = node, branch, nodes.depth[node] + 1
            nodes.start[made], nodes.stop[made] = start, start + marks[branch]
            marks[branch], start = start, nodes.stop[made]
            made += 1
    for place in range(nodes.start[node], nodes.stop[node]):
        branch = branches[column[work.moved[place]]]
        order[marks[branch]] = work.moved[place]
        marks[branch] += 1
    for branch in range(known + 1):
        marks[branch] = 0
    return made
