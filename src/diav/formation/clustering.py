"""A hierarchy cut into clusters, as people see it: descriptions, the tree, and a diagram."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.errors import DiavError, plural
from diav.core.examples import Examples
from diav.core.tree import LabelledTree
from diav.formation.counts import Counts
from diav.formation.cuts import Cluster
from diav.formation.description import describe
from diav.formation.epam import EpamNet
from diav.formation.hierarchy import ROOT, Hierarchy
from diav.formation.saved import learner as learner_named
from diav.formation.stream import Rows, as_records, flattened
from diav.formats.cells import distinct_names
from diav.formats.frames import column_from

if TYPE_CHECKING:
    from diav.draw.diagram import Diagram
    from diav.draw.layout import Names
    from diav.draw.tree import TreePicture

PRINTED, DRAWN = 20, 20_000
"""The concepts in the text and in a picture or page, the largest ones."""
MOST_CLASSES = 40
ALL = "all rows"


def cluster(examples: Examples, learner: str = "cobweb", n_clusters: int | None = None) -> "Clustering":
    """Cluster examples without looking at their class."""
    return Clustering(learner_named(learner)().fit(replace(examples, target=None)), n_clusters, examples)


def examples_for(tree: Hierarchy, X: Any, y: Any = None) -> Examples:
    """Anything that a hierarchy learns from as examples, with `y` as their class if it is given."""
    if (records := as_records(X)) is not None:
        rows = [
            dict(cell for item in row.items() for cell in flattened(*item)) for row in tree.matched(records)
        ]
        X = {name: [row.get(name) for row in rows] for name in tree.encoder.fields}
    if not isinstance(X, Examples):
        X = Examples(tuple(column for column, _ in tree.encoder.columns(X)))
    elif X.target is not None and X.target.name in tree.encoder.fields:
        X = replace(X, columns=(*X.columns, X.target), target=None)
    examples: Examples = X
    return (
        examples
        if y is None
        else replace(examples, target=column_from(str(getattr(y, "name", None) or "class"), y))
    )


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """A hierarchy as it is now, cut into `k` clusters or at its best level, perhaps with rows to sort.

    The class of the `examples` is hidden while they are sorted, and is then shown beside the clusters.
    """

    tree: Hierarchy
    k: int | None = None
    examples: Examples | None = None

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The nodes of each cluster, the largest first."""
        return self.tree.cut(self.k)

    @cached_property
    def descriptions(self) -> list[str]:
        """What sets each cluster apart from all other rows."""
        tree, groups = self.tree, [self.tree.counts.take(nodes).pooled() for nodes in self.clusters]
        if len(groups) == 1:
            return [ALL]
        # Concepts may overlap, so the rows that were sorted into a cluster say more truly what it is.
        if self.examples is not None and len(self.examples) == tree.count():
            rows = tree.encode(replace(self.examples, target=None))
            for label in set(self.codes.tolist()):
                groups[label] = _counted(rows.take(self.codes == label), groups[label].features.shape[1])
        return [describe(tree.encoder, own, tree.counts.take([ROOT])) for own in groups]

    @property
    def _examples(self) -> Examples:
        if self.examples is None:
            raise DiavError("there are no rows to sort into the clusters. Give a table.")
        return self.examples

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """The cluster of each example."""
        return self.tree.predict(replace(self._examples, target=None), self.k)

    @cached_property
    def confusion(self) -> NDArray[np.intp] | None:
        """Shape (clusters, classes): the examples of each, if they have a class."""
        if self.examples is None or (target := self.examples.target) is None:
            return None
        counts = np.zeros((len(self.clusters), len(target.attribute.values) + 1), np.intp)
        np.add.at(counts, (self.codes, target.data), 1)
        return counts[:, :-1] if counts[:, :-1].any() else None

    @property
    def overview(self) -> str:
        """The learner and the sizes of what it made."""
        concepts = plural(self._sizes[ROOT] + 1, "concept")
        level = " at the best level" if self.k is None else ""
        made = f"{self.tree.name.upper()} formed {concepts} from {plural(self.tree.count(), 'row')}"
        return f"{made}; {plural(len(self.clusters), 'cluster')}{level}"

    @cached_property
    def _parents(self) -> dict[int, int]:
        """Each node's parent, parents first."""
        return {child: node for node, _ in self.tree.walk() for child in self.tree.children(node)}

    @cached_property
    def _sizes(self) -> dict[int, int]:
        """How many nodes lie below each."""
        below = dict.fromkeys([ROOT, *self._parents], 0)
        for node, parent in reversed(self._parents.items()):
            below[parent] += below[node] + 1
        return below

    @cached_property
    def cluster_of(self) -> dict[int, int]:
        """The cluster of each node in the cut."""
        return {node: label for label, nodes in enumerate(self.clusters) for node in nodes}

    def top(self, most: int) -> list[int]:
        """Some nodes, each after its parent: those down to the cut, and then the largest."""
        leading = {each for node in self.cluster_of for each in self._lineage(node)}
        nodes: list[int] = []
        waiting = [(False, 0, 0, ROOT)]
        while waiting and len(nodes) < most:
            nodes.append(heapq.heappop(waiting)[-1])
            for at, child in enumerate(self.tree.children(nodes[-1])):
                heapq.heappush(waiting, (child not in leading, -self.tree.count(child), at, child))
        return nodes

    def describe(self, node: int) -> str:
        """What sets a concept apart from its siblings."""
        if node != ROOT and node not in self._parents:
            raise DiavError(f"there is no node {node!r}. Take one from walk(), children() or cut().")
        return self._line(node, None)

    def _line(self, node: int, told: str | None) -> str:
        take = self.tree.counts.take
        return (
            ALL
            if node == ROOT
            else describe(self.tree.encoder, take([node]), take([self._parents[node]]), told)
        )

    def lines(self, nodes: list[int]) -> LabelledTree:
        """Those nodes of `top` with their words. Each remark counts the concepts that are left out below."""
        tree, place = self.tree, {node: at for at, node in enumerate(nodes)}
        edges: dict[int, str] = {}
        texts, remarks = [], []
        for node in nodes:
            parent, told = self._parents.get(node, ROOT), None
            if isinstance(tree, EpamNet):
                edges |= tree.edges(node)
                told = list(tree.encoder.fields)[tree.nodes[parent].attribute] if node != ROOT else None
            texts.append(self._line(node, told))
            hidden = sum(self._sizes[child] + 1 for child in tree.children(node) if child not in place)
            remarks.append(f"{hidden:,} more below" if hidden else "")
        parents = [place[self._parents[node]] if node != ROOT else -1 for node in nodes]
        weights = [float(tree.count(node)) for node in nodes]
        return LabelledTree(parents, texts, [edges.get(n, "") for n in nodes], weights, remarks=remarks)

    def labelled(self, most: int = DRAWN) -> LabelledTree:
        """The largest concepts as a tree to print or draw, with the clusters marked."""
        lines = self.lines(nodes := self.top(most))
        marks = [f"cluster {self.cluster_of[node]}:" if node in self.cluster_of else "" for node in nodes]
        return replace(lines, edges=[" ".join(pair).strip() for pair in zip(marks, lines.edges, strict=True)])

    def __str__(self) -> str:
        return str(self.labelled(PRINTED))

    __repr__ = __str__

    def picture(self, title: str | None = None, theme: str = "colour") -> "TreePicture":
        """The tree, with the shares of the classes under each concept, or else those of the clusters."""
        from diav.draw.tree import TreePicture

        tree, nodes, subtitle = self.labelled(), self.top(DRAWN), f"{self.overview}."
        if self.confusion is not None and self.confusion.shape[1] <= MOST_CLASSES:
            tree = replace(tree, shares=_shares(self._class_counts(nodes)), classes=self._examples.classes)
            subtitle += f" The bars show {self._examples.labels.name}."
        elif len(self.clusters) <= MOST_CLASSES:
            names = [f"cluster {label}" for label in range(len(self.clusters))]
            tree = replace(tree, shares=_shares(self._cluster_counts(nodes)), classes=names)
        return TreePicture(tree, self._title("concepts", title), subtitle, 16, 3, theme)

    def _class_counts(self, nodes: list[int]) -> NDArray[np.float64]:
        """The examples of each class that pass each of some nodes."""
        examples = self._examples
        place = np.full(len(self.tree.counts.sizes) + 1, -1)
        place[nodes] = np.arange(len(nodes))
        counts = np.zeros((len(nodes) + 1, len(examples.classes) + 1))
        rows = self.tree.encode(replace(examples, target=None))
        for piece in self.tree.encoder.pieces(len(examples), "sorting rows"):
            np.add.at(
                counts, (place[self.tree.paths(rows.take(piece))], examples.labels.data[piece, None]), 1
            )
        return counts[:-1, :-1]

    def _cluster_counts(self, nodes: list[int]) -> NDArray[np.float64]:
        """How much of each cluster lies in each of some nodes."""
        place = {node: at for at, node in enumerate(nodes)}
        counts = np.zeros((len(nodes), len(self.clusters)))
        for node, label in self.cluster_of.items():
            size = self.tree.count(node)
            for each in self._lineage(node):
                if each in place:
                    counts[place[each], label] += size
        for at, node in enumerate(nodes):
            if not counts[at].any():
                counts[at] = counts[place[self._parents.get(node, ROOT)]]
        return counts

    def _lineage(self, node: int) -> list[int]:
        nodes = [node]
        while nodes[-1] != ROOT:
            nodes.append(self._parents[nodes[-1]])
        return nodes

    def _title(self, subject: str, title: str | None) -> str:
        name = "" if self.examples is None else self.examples.name
        return (
            title if title is not None else f"{name}: {subject}" if name else subject[0].upper() + subject[1:]
        )

    def table(self) -> Examples:
        """The examples with their cluster as the class, to draw or to learn rules from."""
        *_, name = distinct_names([*self._examples.space.names, "cluster"])
        numerals = [str(label) for label in range(len(self.clusters))]
        return replace(self._examples, target=Column.from_codes(name, numerals, self.codes))

    def diagram(
        self,
        *,
        rows: "Names" = None,
        columns: "Names" = None,
        theme: str = "colour",
        grid: bool = True,
        title: str | None = None,
    ) -> "Diagram":
        """The clusters on a General Logic Diagram, over the attributes that best tell them apart."""
        from diav.draw.model import table_diagram

        title = self._title(f"clusters by {self.tree.name.upper()}", title)
        return table_diagram(self.table(), rows=rows, columns=columns, theme=theme, grid=grid, title=title)

    def facts(self, most: int) -> list[dict[str, Any]]:
        """The largest concepts as JSON, each after its parent."""
        lines = self.lines(nodes := self.top(most))
        return [
            {
                "node": node,
                "parent": lines.parents[at] if at else None,
                "text": " ".join(lines.wording(at)[:2]).strip(),
                "rows": self.tree.count(node),
                "remark": lines.remarks[at],
                "cluster": self.cluster_of.get(node),
            }
            for at, node in enumerate(nodes)
        ]


def _counted(rows: Rows, width: int) -> Counts:
    """One line of counts for some rows."""
    known = ~np.isnan(rows.numbers)
    each = np.stack([known, np.nan_to_num(rows.numbers), np.zeros(known.shape)], 2)
    counts = Counts(np.ones(len(each), np.int64), np.zeros((len(each), 0), np.int32), each).pooled()
    features = np.bincount(rows.features[rows.features >= 0], minlength=width)
    return counts._replace(features=features[None].astype(np.int32))


def _shares(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    shares: NDArray[np.float64] = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    return shares
