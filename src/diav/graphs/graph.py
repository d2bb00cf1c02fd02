"""Labelled multigraphs as flat arrays, and sets of them as positive and negative examples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError

Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]
Edge = tuple[int, int, str, bool]
"""Source, target, label, and whether the edge is directed."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Vertices and edges, each numbered from 0. Loops, parallel edges and mixed directions are allowed.

    Vertices and edges share one table of `labels`, and hold positions in it. It may list unused ones.
    """

    labels: tuple[str, ...]
    vertex_labels: Ints
    sources: Ints
    targets: Ints
    edge_labels: Ints
    directed: Flags

    @classmethod
    def of(cls, vertices: Iterable[str], edges: Iterable[Edge] = ()) -> "Graph":
        """The graph with these vertex labels and these edges."""
        codes: dict[str, int] = {}
        vertex_labels = np.array([codes.setdefault(label, len(codes)) for label in vertices], np.int32)
        rows = [(a, b, codes.setdefault(label, len(codes)), arrow) for a, b, label, arrow in edges]
        table = np.array(rows, np.int64).reshape(-1, 4)
        if ((table[:, :2] < 0) | (table[:, :2] >= len(vertex_labels))).any():
            raise DiavError(
                f"an edge names a vertex that is not there. Count the {len(vertex_labels):,} from 0."
            )
        sources, targets, edge_labels, directed = table.T.astype(np.int32, order="C")
        return cls(tuple(codes), vertex_labels, sources, targets, edge_labels, directed.astype(bool))

    @property
    def n_vertices(self) -> int:
        return len(self.vertex_labels)

    @property
    def n_edges(self) -> int:
        return len(self.edge_labels)

    def vertices(self) -> list[str]:
        """The label of each vertex."""
        return [self.labels[code] for code in self.vertex_labels.tolist()]

    def edges(self) -> list[Edge]:
        labels = [self.labels[code] for code in self.edge_labels.tolist()]
        return list(
            zip(self.sources.tolist(), self.targets.tolist(), labels, self.directed.tolist(), strict=True)
        )

    def part(self, vertices: NDArray[np.integer], edges: NDArray[np.integer] | None = None) -> "Graph":
        """Some vertices, renumbered in the order given, with some edges among them or else all."""
        place = np.full(self.n_vertices, -1, np.int32)
        place[vertices] = np.arange(len(vertices))
        if edges is None:
            edges = np.flatnonzero((place[self.sources] >= 0) & (place[self.targets] >= 0))
        ends = place[self.sources[edges]], place[self.targets[edges]]
        return Graph(
            self.labels, self.vertex_labels[vertices], *ends, self.edge_labels[edges], self.directed[edges]
        )

    def __repr__(self) -> str:
        return f"<Graph of {self.n_vertices:,} vertices and {self.n_edges:,} edges>"


@dataclass(frozen=True, eq=False)
class Graphs:
    """Examples, joined into one graph. Example `i` has the vertices from `starts[i]` up to `starts[i + 1]`.

    `names` (one per example) and `vertex_ids` (one per vertex) are the user's, or empty if there are none.
    """

    graph: Graph
    starts: Ints
    positive: Flags
    names: tuple[str, ...] = ()
    vertex_ids: tuple[str, ...] = ()

    @classmethod
    def of(cls, examples: Sequence[Graph], positive: Iterable[bool] | None = None) -> "Graphs":
        """Separate graphs as examples, all positive unless `positive` says otherwise."""
        starts = np.cumsum([0, *(example.n_vertices for example in examples)], dtype=np.int32)
        vertices = [label for example in examples for label in example.vertices()]
        edges = [
            (a + start, b + start, label, directed)
            for example, start in zip(examples, starts.tolist(), strict=False)
            for a, b, label, directed in example.edges()
        ]
        signs = np.ones(len(examples), bool) if positive is None else np.array(list(positive), bool)
        return cls(Graph.of(vertices, edges), starts, signs)

    def __len__(self) -> int:
        return len(self.positive)

    @cached_property
    def example_of(self) -> Ints:
        """The example of each vertex."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def example(self, index: int) -> Graph:
        return self.graph.part(np.arange(self.starts[index], self.starts[index + 1]))

    def select(self, kept: Flags) -> "Graphs":
        """The examples that are flagged, in their order."""
        vertices = np.flatnonzero(kept[self.example_of])
        return Graphs(
            self.graph.part(vertices),
            np.cumsum([0, *np.diff(self.starts)[kept]], dtype=np.int32),
            self.positive[kept],
            tuple(name for name, keep in zip(self.names, kept, strict=False) if keep),
            tuple(self.vertex_ids[vertex] for vertex in vertices) if self.vertex_ids else (),
        )

    def __repr__(self) -> str:
        return f"<Graphs: {self.positive.sum():,} positive, {(~self.positive).sum():,} negative>"
