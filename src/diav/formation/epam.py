"""EPAM: a discrimination net, with a test at each inner node and an image of a row at each leaf."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from diav.core.schema.cells import cell_text
from diav.core.words import MISSING, name_text, number_text, value_text
from diav.formation.cells import Cell, cells_of, checked, padded
from diav.formation.counts import Counts, most_nodes
from diav.formation.days import moment_after, moment_text
from diav.formation.hierarchy import ROOT, Hierarchy
from diav.formation.resemblance import Chooser
from diav.formation.stream import Rows
from diav.learn.options import check_count, option

DEEPEST_CUT = 40
"""Below this depth each number has a branch of its own, or sorted numbers would make an endless chain."""
SAMPLE, TRIALS = 200, 16
Branch = Cell | tuple[bool]
"""A value, or whether a number lies above the node's cut."""


@dataclass(slots=True)
class Node:
    """A leaf has an `image`: the first cells of a row. Any other node tests an attribute."""

    image: list[Cell] = field(default_factory=list)
    attribute: int = -1
    cut: float | None = None
    branches: dict[Branch, int] = field(default_factory=dict)

    def branch(self, cell: Cell) -> Branch:
        """The outcome of the node's test."""
        return (cell > self.cut,) if self.cut is not None and type(cell) is float else cell


@dataclass(eq=False)
class EpamNet(Hierarchy):
    """EPAM (Feigenbaum, 1963), as Gennari, Langley and Fisher (1989) describe it.

    A row is sorted to a leaf. If the image there agrees with it, *familiarisation* adds to the image.
    Otherwise *discrimination* adds a test that tells the two apart.

    Ours has no branch for "other": a new value gets its own at once, so a row need not be sorted twice.
    Numbers are tested against a cut, a gap is a value, and every node counts its rows so that it can guess.
    """

    name: ClassVar[str] = "epam"

    pace: int = option(1, "The cells that an image gains from a later row that agrees with it.")
    max_nodes: int | None = option(None, "The most nodes; by default, what fits in 400 MB.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("pace", self.pace)
        if self.max_nodes is not None:
            check_count("max_nodes", self.max_nodes)
        self.nodes = [Node()]
        self.changes = 0
        """The familiarisations and discriminations so far."""

    def children(self, node: int) -> list[int]:
        """A node's children, the oldest first."""
        return list(self.nodes[node].branches.values())

    def holds_rows(self) -> bool:
        """An image is the first cells of a row."""
        return any(node.image for node in self.nodes) or super().holds_rows()

    def fit(self, X: Any) -> Self:
        """Study each row until it changes nothing, in a fixed shuffled order. One pass then is enough.

        The first rows settle the top tests for good, so several beginnings are tried on a sample.
        """
        rows = self.encode(X, grow=True)
        self.make_room()
        order = np.random.default_rng(0).permutation(len(rows.features))
        starts = [np.roll(order[:SAMPLE], -2 * trial) for trial in range(min(TRIALS, len(order)))]
        order[:SAMPLE] = max(starts, key=lambda start: self._tried(rows.take(start)), default=order)
        self._learn(rows.take(order), len(self.encoder.fields))
        return self

    def _tried(self, rows: Rows) -> float:
        """The utility of the first test that some rows lead to."""
        net = EpamNet(max_nodes=TRIALS)
        net.encoder = self.encoder
        net.make_room()
        net._learn(rows, len(self.encoder.fields))
        return round(net.utility(), 9)

    def learn_rows(self, rows: Rows) -> None:
        """Show each row once."""
        self._learn(rows, self.pace)

    def _learn(self, rows: Rows, pace: int) -> None:
        for row, cells in enumerate(cells_of(rows, self.encoder, "growing the net")):
            path = self._descend([ROOT], cells)
            node = self.nodes[path[-1]]
            if node.branches:
                path += self._add_branch(node, cells[node.attribute], cells[:pace])
            elif node.image != cells[: len(node.image)]:
                path += self._discriminate(path, cells, pace)
            elif len(node.image) < len(cells):
                node.image = cells[: len(node.image) + pace]
                self.changes += 1
            self.counts.add(path, rows, row)

    def _descend(self, path: list[int], cells: list[Cell]) -> list[int]:
        """Extend a path to a leaf, or to a node with no branch for the row."""
        node = self.nodes[path[-1]]
        while node.branches and (child := node.branches.get(node.branch(cells[node.attribute]))):
            path.append(child)
            node = self.nodes[child]
        return path

    def _has_room(self, nodes: int) -> bool:
        return len(self.nodes) + nodes <= self._bound()

    def _bound(self) -> int:
        return int(self.max_nodes or most_nodes(self.encoder))

    def _add_branch(self, node: Node, cell: Cell, image: list[Cell]) -> list[int]:
        """The new leaf, if there is room for one."""
        if not self._has_room(1):
            return []
        node.branches[node.branch(cell)] = len(self.nodes)
        self.nodes.append(Node(image))
        self.counts = self.counts.with_room(len(self.nodes), self.encoder, self._bound())
        self.changes += 1
        return [len(self.nodes) - 1]

    def _discriminate(self, path: list[int], cells: list[Cell], pace: int) -> list[int]:
        """Turn a leaf into a test. The attributes take turns, so that no one number is cut ever finer."""
        if not self._has_room(2):
            return []
        node = self.nodes[path[-1]]
        image, node.image = node.image, []
        last = self.nodes[path[-2]].attribute if len(path) > 1 else -1
        differing = [at for at, cell in enumerate(image) if cell != cells[at]]
        node.attribute = next((at for at in differing if at > last), differing[0])
        old, new = image[node.attribute], cells[node.attribute]
        if type(old) is float and type(new) is float and len(path) <= DEEPEST_CUT:
            node.cut = _between(min(old, new), max(old, new))
        [heir] = self._add_branch(node, old, image)
        for counts in self.counts:
            counts[heir] = counts[path[-1]]
        return self._add_branch(node, new, cells[: max(pace, node.attribute + 1)])

    def paths(self, rows: Rows) -> NDArray[np.int32]:
        """Where a row has no branch, as when the value is hidden, it takes the one that it resembles most."""
        paths, chooser = [], Chooser(self)
        for row, cells in enumerate(cells_of(rows, self.encoder, "sorting rows")):
            path = self._descend([ROOT], cells)
            while self.nodes[path[-1]].branches:
                path += chooser.children(path[-1], rows.take(slice(row, row + 1))).tolist()
                self._descend(path, cells)
            paths.append(path)
        return padded(paths)

    def recall(self, X: Any) -> list[dict[str, Any]]:
        """The image that each row leads to. An attribute that it has not yet noticed is absent."""
        return [
            {
                name: moment_after(cell, known.grain) if known.grain and isinstance(cell, float) else cell
                for (name, known), cell in zip(
                    self.encoder.fields.items(), self.nodes[path[path >= 0][-1]].image, strict=False
                )
            }
            for path in self.paths(self.encode(X))
        ]

    def edges(self, node: int) -> dict[int, str]:
        """The test that leads to each of a node's children."""
        test = self.nodes[node]
        if not test.branches:
            return {}
        known = list(self.encoder.fields.values())[test.attribute]
        name = name_text(known.name)

        def spelled(number: float) -> str:
            return moment_text(moment_after(number, 1)) if known.grain else number_text(number)

        def outcome(branch: Branch) -> str:
            if isinstance(branch, tuple):
                return f"{'>' if branch[0] else '<='}{spelled(test.cut or 0)}"
            if isinstance(branch, float):
                return f"={spelled(branch)}"
            return f"={MISSING if branch is None else value_text(cell_text(branch))}"

        return {child: f"[{name}{outcome(branch)}]" for branch, child in test.branches.items()}

    def state(self) -> dict[str, Any]:
        """The nodes and their counts."""
        return {
            "nodes": [[n.image, n.attribute, n.cut, list(n.branches.items())] for n in self.nodes],
            "counts": self.counts.take(range(len(self.nodes))).state(self.encoder),
            "changes": self.changes,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave."""
        self.counts, self.changes = Counts.restored(state["counts"], self.encoder), int(state["changes"])
        self.nodes, width = [], len(self.encoder.fields)
        for at, (image, attribute, cut, branches) in enumerate(state["nodes"]):
            node = Node(list(map(checked, image)), int(attribute), None if cut is None else float(cut))
            for branch, child in branches:
                node.branches[(bool(branch[0]),) if isinstance(branch, list) else checked(branch)] = int(
                    child
                )
            if len(image) > width or not all(
                at < c and 0 <= attribute < width for c in node.branches.values()
            ):
                raise ValueError("a node is out of place")
            self.nodes.append(node)
        children = sorted(child for node in self.nodes for child in node.branches.values())
        if children != list(range(1, len(self.nodes))) or len(self.nodes) != len(self.counts.sizes):
            raise ValueError("the nodes do not form a tree")


def _between(low: float, high: float) -> float:
    """A number with few digits near the middle, which is at least `low` and under `high`."""
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}e}") for digits in range(17))
    return next((cut for cut in rounded if abs(cut - middle) <= (high - low) / 4 and low <= cut < high), low)
