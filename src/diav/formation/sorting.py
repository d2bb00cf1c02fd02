"""Sorting rows down a tree by what they are known to hold, however little that is."""

import math
from typing import Any, NamedTuple

from diav.formation.counts import KNOWN, MEAN, SCATTER
from diav.formation.hierarchy import ACUITY
from diav.formation.search import FIRST, NEXT, NONE, Array, Tree
from diav.formation.stream import Rows
from diav.jit.kernel import borrowing_kernel, kernel

PRIOR = 0.5
"""The rows of the whole stream that are mixed into each concept, so that no value is impossible."""
GROUP_PRIOR = 5.0
"""The rows for which the variance within all groups counts, beside a group's own."""
TELLING = math.log(2)
"""A row's cells choose a child if they are twice as likely there as in some sibling."""


class Within(NamedTuple):
    """How numbers varied within a tree's well-separated groups when those were found.

    The arrays leave out the quantities that came later.
    """

    grouped: bool
    """Whether the root's children are such groups, which are neither merged nor split."""
    variances: Array
    """Shape (quantities,)."""
    coupling: Array
    """Shape (quantities, quantities): the inverse of the correlations, less the identity. May be empty."""
    scores: Array
    """Shape (quantities,): room for a row's standard scores, of which each caller has its own."""


@kernel
def _word_likelihood(tree: Tree, node: int, rows: Rows, row: int) -> float:
    total, product = 0.0, 1.0
    weight, share = PRIOR / max(tree.sizes[0], 1), 1 / (tree.sizes[node] + PRIOR)
    for attribute in range(rows.features.shape[1]):
        feature = rows.features[row, attribute]
        if feature >= 0 and tree.features[0, feature] > 0:
            product *= (tree.features[node, feature] + weight * tree.features[0, feature]) * share
            if product < 1e-200:
                total, product = total + math.log(product), 1.0
    return total + math.log(product)


@kernel
def likelihood(tree: Tree, node: int, rows: Rows, row: int) -> float:
    """The log-likelihood of a row's known cells in a concept, up to a constant."""
    total = _word_likelihood(tree, node, rows, row)
    for quantity in range(rows.numbers.shape[1]):
        number, scatter = rows.numbers[row, quantity], tree.moments[0, quantity, SCATTER]
        if number == number and scatter > 0:
            known = tree.moments[node, quantity, KNOWN]
            overall = scatter / tree.moments[0, quantity, KNOWN]
            variance = (tree.moments[node, quantity, SCATTER] + PRIOR * overall) / (known + PRIOR)
            variance = max(variance, tree.acuities[quantity] * tree.acuities[quantity], 1e-300)
            step = number - tree.moments[node if known > 0 else 0, quantity, MEAN]
            total -= (min(step * step / variance, 1e100) + math.log(variance)) / 2
    return total


@kernel
def group_likelihood(tree: Tree, within: Within, node: int, rows: Rows, row: int) -> tuple[float, float]:
    """`likelihood` in a group, and what the correlations add to it if none of the row's numbers is missing.

    A group's variance is drawn toward that within all groups. The whole column's would blur near ones.
    """
    total, scored = _word_likelihood(tree, node, rows, row), 0
    for quantity in range(rows.numbers.shape[1]):
        number, scatter = rows.numbers[row, quantity], tree.moments[0, quantity, SCATTER]
        measured, score = quantity < len(within.variances), 0.0
        if number == number and scatter > 0:
            known = tree.moments[node, quantity, KNOWN]
            overall = scatter / tree.moments[0, quantity, KNOWN]
            usual = max(within.variances[quantity], overall * 1e-12) if measured else overall
            variance = (tree.moments[node, quantity, SCATTER] + GROUP_PRIOR * usual) / (known + GROUP_PRIOR)
            deviation = math.sqrt(max(variance, usual * ACUITY * ACUITY, 1e-300))
            score = (number - tree.moments[node if known > 0 else 0, quantity, MEAN]) / deviation
            score = max(min(score, 1e50), -1e50)
            total -= score * score / 2 + math.log(deviation)
        if measured and (number == number or scatter == 0):
            within.scores[quantity] = score
            scored += 1
    coupled = 0.0
    for one in range(scored if scored == len(within.coupling) else 0):
        partial = within.coupling[one, one] * within.scores[one] / 2
        for other in range(one):
            partial += within.coupling[one, other] * within.scores[other]
        coupled -= partial * within.scores[one]
    return total, coupled


@kernel
def choices(tree: Tree, within: Within, node: int, rows: Rows, row: int) -> Any:
    """The two likeliest children, and whether the row's cells tell the children apart."""
    best = second = tree.links[node, FIRST]
    best_score = second_score = most = -math.inf
    child, least = best, math.inf
    while child != NONE:
        if node == 0 and within.grouped:
            independent, coupled = group_likelihood(tree, within, child, rows, row)
            fit = independent + coupled
        else:
            fit = likelihood(tree, child, rows, row)
        score, least, most = fit + math.log(tree.sizes[child]), min(least, fit), max(most, fit)
        if score > best_score:
            second, second_score, best, best_score = best, best_score, child, score
        elif score > second_score:
            second, second_score = child, score
        child = tree.links[child, NEXT]
    return best, second, most > least + TELLING


@kernel
def _promise(tree: Tree, within: Within, node: int, rows: Rows, row: int) -> float:
    """The likelihood of a row in the leaf that the likeliest children lead to."""
    while tree.links[node, FIRST] != NONE:
        node = choices(tree, within, node, rows, row)[0]
    return likelihood(tree, node, rows, row)


@borrowing_kernel
def sort(
    tree: Tree, within: Within, rows: Rows, look_ahead: bool, deepest: int, paths: Array, levels: Array
) -> int:
    """Write each row's path through the likeliest children, and the last level that its cells chose.

    With `look_ahead`, the second child is taken if it leads to a far likelier leaf. No path has more than
    `deepest` steps. Gives the length of the longest. If `paths` is narrower, the rest is not written.
    """
    longest = 1
    for row in range(rows.features.shape[0]):
        node = depth = 0 * row
        paths[row, 0] = levels[row] = 0
        promise = math.inf
        while tree.links[node, FIRST] != NONE and depth < deepest:
            node, second, telling = choices(tree, within, node, rows, row)
            if look_ahead and depth == 0:
                promise = _promise(tree, within, node, rows, row)
            rival = _promise(tree, within, second, rows, row) if look_ahead else -math.inf
            if rival > promise + TELLING:
                node, promise, telling = second, rival, True
            depth += 1
            if depth < paths.shape[1]:
                paths[row, depth] = node
            if telling:
                levels[row] = depth
        longest = max(longest, depth + 1)
    return longest
