"""Sorting rows down a tree by what they are known to hold, however little that is."""

import math
from typing import Any

from diav.formation.counts import KNOWN, MEAN, SCATTER
from diav.formation.hierarchy import ACUITY
from diav.formation.search import FIRST, NEXT, NONE, Array, Tree
from diav.formation.stream import Rows
from diav.jit.kernel import kernel

PRIOR = 0.5
"""The rows of the whole stream that are mixed into each concept, so that no value is impossible."""
GROUP_PRIOR = 5.0
"""The rows for which the spread within all groups counts, beside a group's own."""
TELLING = math.log(2)
"""A row's cells choose a child if they are twice as likely there as in some sibling."""


@kernel
def likelihood(tree: Tree, node: int, rows: Rows, row: int, spreads: Array, measured: int) -> float:
    """The log-likelihood of a row's known cells in a concept, up to a constant.

    The first so many quantities are `measured` against `spreads`, their variances within groups. That is
    for a concept that is a group, since the whole column's variance would blur near ones.
    """
    total, product = 0.0, 1.0
    weight, share = PRIOR / max(tree.sizes[0], 1), 1 / (tree.sizes[node] + PRIOR)
    for attribute in range(rows.features.shape[1]):
        feature = rows.features[row, attribute]
        if feature >= 0 and tree.features[0, feature] > 0:
            product *= (tree.features[node, feature] + weight * tree.features[0, feature]) * share
            if product < 1e-200:
                total, product = total + math.log(product), 1.0
    for quantity in range(rows.numbers.shape[1]):
        number, scatter = rows.numbers[row, quantity], tree.moments[0, quantity, SCATTER]
        if number == number and scatter > 0:
            known = tree.moments[node, quantity, KNOWN]
            overall = scatter / tree.moments[0, quantity, KNOWN]
            prior, least = PRIOR, tree.acuities[quantity] * tree.acuities[quantity]
            if quantity < measured:
                prior, overall = GROUP_PRIOR, max(spreads[quantity], overall * 1e-12)
                least = overall * ACUITY * ACUITY
            variance = (tree.moments[node, quantity, SCATTER] + prior * overall) / (known + prior)
            variance = max(variance, least, 1e-300)
            step = number - tree.moments[node if known > 0 else 0, quantity, MEAN]
            total -= (min(step * step / variance, 1e100) + math.log(variance)) / 2
    return total + math.log(product)


@kernel
def choices(tree: Tree, node: int, rows: Rows, row: int, spreads: Array) -> Any:
    """The two likeliest children, and whether the row's cells tell the children apart."""
    best = second = tree.links[node, FIRST]
    best_score = second_score = most = -math.inf
    child, least = best, math.inf
    while child != NONE:
        fit = likelihood(tree, child, rows, row, spreads, len(spreads) if node == 0 else 0)
        score, least, most = fit + math.log(tree.sizes[child]), min(least, fit), max(most, fit)
        if score > best_score:
            second, second_score, best, best_score = best, best_score, child, score
        elif score > second_score:
            second, second_score = child, score
        child = tree.links[child, NEXT]
    return best, second, most > least + TELLING


@kernel
def _promise(tree: Tree, node: int, rows: Rows, row: int, spreads: Array) -> float:
    """The likelihood of a row in the leaf that the likeliest children lead to."""
    while tree.links[node, FIRST] != NONE:
        node = choices(tree, node, rows, row, spreads)[0]
    return likelihood(tree, node, rows, row, spreads, 0 * node)


@kernel
def sort(
    tree: Tree, spreads: Array, rows: Rows, look_ahead: bool, deepest: int, paths: Array, levels: Array
) -> int:
    """Write each row's path through the likeliest children, and the last level that its cells chose.

    With `look_ahead`, the second child is taken if it leads to a far likelier leaf. Gives the length of
    the longest path. If `paths` is narrower than that, the rest is not written. No path has more than
    `deepest` steps.
    """
    longest = 1
    for row in range(rows.features.shape[0]):
        node = depth = 0 * row
        paths[row, 0] = levels[row] = 0
        promise = _promise(tree, node, rows, row, spreads) if look_ahead else math.inf
        while tree.links[node, FIRST] != NONE and depth < deepest:
            node, second, telling = choices(tree, node, rows, row, spreads)
            rival = _promise(tree, second, rows, row, spreads) if look_ahead else -math.inf
            if rival > promise + TELLING:
                node, promise, telling = second, rival, True
            depth += 1
            if depth < paths.shape[1]:
                paths[row, depth] = node
            if telling:
                levels[row] = depth
        longest = max(longest, depth + 1)
    return longest
