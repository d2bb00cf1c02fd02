"""A hierarchy that is held in flat arrays, and is pruned to stay within a size."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.formation import search, sorting
from diav.formation.counts import KNOWN, Counts, most_nodes
from diav.formation.cuts import Cluster, cut_groups
from diav.formation.hierarchy import ROOT, Hierarchy
from diav.formation.search import FIRST, LIVE, NEXT, NONE, SPARE, SQUARES, TOP, Tree
from diav.formation.stream import Rows
from diav.jit.kernel import runner
from diav.learn.options import check_count, option


@dataclass(eq=False)
class LinkedHierarchy(Hierarchy):
    """The storage that `search` works on."""

    max_nodes: int | None = option(None, "The most concepts to keep. By default, what fits in 400 MB.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_nodes is not None:
            check_count("max_nodes", self.max_nodes, least=3)
        self.clear()

    def clear(self) -> None:
        """Forget every row, but not the vocabulary."""
        self.grouped = False
        """This and the next two are as in `sorting.Within`."""
        self.variances: NDArray[np.float64] = np.zeros(0)
        self.coupling: NDArray[np.float64] = np.zeros((0, 0))
        self._lay_out(Counts.zeros(1, 0, 0), *np.zeros((2, 1), np.int64))

    def start_groups(self, count: int) -> None:
        """Forget every row, and give the root so many empty groups, numbered from 1."""
        self.clear()
        widths, squares = np.zeros((2, count + 1), np.int64)
        widths[ROOT], self.grouped = count, True
        self._lay_out(Counts.zeros(count + 1, 0, 0), widths, squares)

    def _clusters(self, k: int | None) -> list[Cluster]:
        return cut_groups(self, k, self._log_likelihood) if self.grouped else super()._clusters(k)

    def _log_likelihood(self, cluster: Cluster) -> float:
        """Of a cluster's rows under one concept, up to a constant. Acuity would hide near groups' gap."""
        counts, width = self.counts.take(cluster).pooled(), len(self.variances)
        held = counts.features[counts.features > 0]
        variances = counts.deviations()[0, :width] ** 2 + self.variances + sys.float_info.min
        numbers = counts.moments[0, :width, KNOWN] @ np.log(variances)
        return float(held @ np.log(held / counts.sizes[0]) - numbers / 2)

    def _lay_out(self, counts: Counts, widths: NDArray[np.int64], squares: NDArray[np.int64]) -> None:
        """Take up nodes in breadth-first order, given the number of children and the squares of each."""
        nodes, ends = len(widths), np.cumsum(widths)
        self.links = np.zeros((len(counts.sizes), 3), np.int64)
        self.links[:nodes, FIRST] = np.where(widths, ends - widths + 1, NONE)
        self.links[:nodes, NEXT] = np.arange(1, nodes + 1)
        self.links[np.append(ends, 0), NEXT] = NONE
        self.links[:nodes, SQUARES] = squares
        self.counts, self.ledger = counts, np.array([nodes, nodes, NONE], np.int64)
        self.widen()

    def widen(self) -> None:
        """Make room in the arrays for one more row."""
        lines, spare = len(self.counts.sizes), SPARE + 2
        self.counts = self.counts.with_room(int(self.ledger[TOP]) + spare, self.encoder, self.bound() + spare)
        if len(self.links) < len(self.counts.sizes):
            links = np.zeros((len(self.counts.sizes), 3), np.int64)
            links[:lines] = self.links
            self.links = links

    def make_room(self) -> None:
        if self.ledger[TOP] > self.bound():  # New features have made each node larger.
            self.prune()
        self.widen()

    def bound(self) -> int:
        """The most nodes that there may be."""
        return int(min(self.max_nodes or most_nodes(self.encoder), 2**62))

    def arrays(self, acuities: NDArray[np.float64] | None = None) -> Tree:
        """The tree as kernels take it."""
        return Tree(*self.counts, self.links, self.ledger, self.acuities() if acuities is None else acuities)

    def within(self) -> sorting.Within:
        """Its groups as kernels take them."""
        return sorting.Within(self.grouped, self.variances, self.coupling, np.empty(len(self.variances)))

    def children(self, node: int) -> list[int]:
        children = [int(self.links[node, FIRST])]
        while children[-1] != NONE:
            children.append(int(self.links[children[-1], NEXT]))
        return children[:-1]

    def _listed(self, least: int = 0) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        order, widths = np.zeros((2, self.ledger[LIVE]), np.int64)
        count = runner(search.breadth_first, len(order) * 1e-6)(self.arrays(), least, order, widths)
        return order[:count], widths[:count]

    def renumber(self, least: int = 0) -> None:
        """Number the nodes level by level, as loading does. Those of under `least` rows become leaves."""
        order, widths = self._listed(least)
        if 2 * len(order) < len(self.counts.sizes):
            self.counts = self.counts.take(np.append(order, np.zeros(SPARE + 2, np.int64)))
            for array in self.counts:
                array[len(order) :] = 0
        else:
            self.counts.rearrange(order)
        self._lay_out(self.counts, widths, self.links[order, SQUARES])

    def prune(self) -> None:
        """Make leaves of the smallest concepts, until a third of the bound is free."""
        order, widths = self._listed()
        sizes = self.counts.sizes[order]
        largest_first = np.argsort(-sizes, kind="stable")
        over = np.cumsum(widths[largest_first]) >= self.bound() * 2 // 3
        self.renumber(int(sizes[largest_first[over.argmax()]]) + 1 if over.any() else 0)

    def paths(self, rows: Rows) -> NDArray[np.int32]:
        return self._sort(rows, look_ahead=False)[0]

    def paths_to_best_level(self, rows: Rows) -> list[NDArray[np.int32]]:
        """The greedy path, which noise misleads less, and one that looks ahead for a closer match."""
        found = (self._sort(rows, look_ahead) for look_ahead in (False, True))
        return [np.where(np.arange(paths.shape[1]) > levels[:, None], -1, paths) for paths, levels in found]

    def paths_within(self, rows: Rows, deepest: int) -> NDArray[np.int32]:
        return self._sort(rows, False, deepest + 1, deepest)[0]

    def _sort(
        self, rows: Rows, look_ahead: bool, width: int = 32, deepest: int = sys.maxsize
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        count = len(rows.features)
        paths, levels = np.full((count, width), -1, np.int32), np.zeros(count, np.int64)
        sort = runner(sorting.sort, rows.features.size * 6e-6 * min(deepest, 5))
        longest = sort(self.arrays(), self.within(), rows, look_ahead, deepest, paths, levels)
        return (paths[:, :longest], levels) if longest <= width else self._sort(rows, look_ahead, longest)

    def state(self) -> dict[str, Any]:
        order, widths = self._listed()
        within = {"variances": self.variances.tolist(), "coupling": self.coupling.ravel().tolist()}
        groups = {"groups": within} if self.grouped else {}
        return {"children": widths.tolist(), **groups, **self.counts.take(order).state(self.encoder)}

    def restore(self, state: Mapping[str, Any]) -> None:
        counts, widths = Counts.restored(state, self.encoder), np.array(state["children"], np.int64)
        nodes, ends = len(counts.sizes), np.cumsum(widths)
        whole = widths.shape == (nodes,) and widths.min() >= 0 and widths.max() < nodes == ends[-1] + 1
        if not (whole and (ends[:-1] > np.arange(nodes - 1)).all() and counts.sizes[1:].all()):
            raise ValueError("its nodes do not form a tree")
        self._lay_out(counts, widths, np.einsum("ij,ij->i", counts.features, counts.features, dtype=np.int64))
        if "groups" in state:
            self._restore_groups(state["groups"])

    def _restore_groups(self, state: Mapping[str, Any]) -> None:
        variances, coupling = (np.array(state[key], np.float64).ravel() for key in ("variances", "coupling"))
        width = len(variances) if len(coupling) else 0
        self.grouped, self.variances, self.coupling = True, variances, coupling.reshape(width, width)
        in_range = (np.abs(coupling) < 1e100).all() and ((variances >= 0) & (variances < np.inf)).all()
        if not (in_range and self.children(ROOT)):
            raise ValueError("its groups are out of range")
