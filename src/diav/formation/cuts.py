"""Cutting a hierarchy into clusters."""

import heapq
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import combinations, count, islice
from typing import TYPE_CHECKING

from diav.learn.options import check_count

if TYPE_CHECKING:
    from diav.formation.hierarchy import Hierarchy

Cluster = tuple[int, ...]
"""One node, or some taken together."""
Fit = Callable[[Cluster], float]
"""How well one concept describes a cluster's rows. The merger that loses least of it is made first."""

LEVELS = 12
"""The cuts among which the best is sought. Utility is divided by their size, so it soon falls."""
SMALLEST_GROUP, RAREST_GROUP = 3, 0.001
"""A group with fewer rows, or a smaller share of them, is taken for outliers."""
PAIRED = 48
"""The most clusters whose every pair is tried for a merger."""


def _cuts(tree: "Hierarchy", strays: Collection[int] = ()) -> Iterator[tuple[dict[int, None], list[int]]]:
    """Ever finer cuts, each with its newest nodes. The node whose children tell most is opened next."""
    cut: dict[int, None] = {}
    waiting: list[tuple[float, int, int]] = []
    newest, arrival, acuities = [0], count(), tree.acuities()
    while True:
        for node in newest:
            cut[node] = None
            if children := tree.children(node):
                counts = tree.counts.take(children)
                gain = counts.guesses(acuities).sum() - counts.pooled().guesses(acuities)[0]
                heapq.heappush(waiting, (-gain / max(len(children) - 1, 1), next(arrival), node))
        yield cut, newest
        if not waiting:
            return
        node = heapq.heappop(waiting)[-1]
        del cut[node]
        newest = [child for child in tree.children(node) if child not in strays]


def best_cut(tree: "Hierarchy") -> list[Cluster]:
    """The cut with the highest category utility."""
    cuts: list[list[Cluster]] = [[(node,) for node in cut] for cut, _ in islice(_cuts(tree), LEVELS)]
    return max(cuts[1:] or cuts, key=tree.utility)


def cut_into(
    tree: "Hierarchy", k: int, strays: Collection[int] = (), fit: Fit | None = None
) -> list[Cluster]:
    """`k` clusters. If the last node opened has too many children, the most alike stay together."""
    check_count("the number of clusters", k)
    for cut, newest in _cuts(tree, strays):
        if len(cut) >= k:
            older: list[Cluster] = [(node,) for node in cut if node not in newest]
            return older + _merged(tree, newest, k - len(older), fit or tree.guesses)
    return [(node,) for node in cut]


def cut_groups(tree: "Hierarchy", k: int | None, fit: Fit) -> list[Cluster]:
    """`k` clusters of a tree whose top level is well-separated groups, or by default those groups.

    An outlier has a node of its own, so that it distorts no group, but is not worth a cluster.
    """
    tops = tree.children(0)
    least = min(max(SMALLEST_GROUP, tree.count() * RAREST_GROUP), max(map(tree.count, tops)))
    strays = [node for node in tops if tree.count(node) < least]
    if k is None or (k > 1 and k == len(tops) - len(strays)):
        clusters: list[Cluster] = [(node,) for node in tops if node not in strays]
    else:
        clusters = cut_into(tree, k, strays, fit)
    if clusters == [(0,)]:
        return clusters
    while k and strays and len(clusters) < k:
        clusters.append((strays.pop(),))
    fit = cache(fit)
    for stray in strays:
        gains = [fit((*cluster, stray)) - fit(cluster) for cluster in clusters]
        clusters[gains.index(max(gains))] += (stray,)
    return clusters


def _merged(tree: "Hierarchy", nodes: list[int], k: int, fit: Fit) -> list[Cluster]:
    nodes = sorted(nodes, key=tree.count, reverse=True)
    apart = max(k, PAIRED) - 1
    clusters: list[Cluster] = [(node,) for node in nodes[:apart]]
    clusters += [tuple(nodes[apart:])] if nodes[apart:] else []
    fit = cache(fit)
    while len(clusters) > k:
        one, other = max(
            combinations(clusters, 2), key=lambda pair: fit(pair[0] + pair[1]) - sum(map(fit, pair))
        )
        clusters = [one + other, *(cluster for cluster in clusters if cluster not in (one, other))]
    return clusters
