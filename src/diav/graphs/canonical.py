"""Patterns in a standard numbering, so that equal arrays prove two of them isomorphic.

Colour refinement splits the vertices by their surroundings, and ties are broken one vertex at a time,
as in McKay and Piperno, "Practical graph isomorphism, II" (2014), but along one branch only. So a few
highly regular patterns have more than one form. `diav.graphs.match.isomorphic` settles those.
"""

from typing import NamedTuple

import numpy as np

from diav.graphs.graph import Graph, Ints
from diav.graphs.host import IN, UNDIRECTED, Host, Longs
from diav.jit.bits import scratch
from diav.jit.kernel import kernel

# An edge is one integer: source, target, label, and a last bit that is set if it is directed.
SOURCE, TARGET = 43, 23
VERTEX_MASK, TAG_MASK = (1 << SOURCE - TARGET) - 1, (1 << TARGET) - 1
MOST_LABELS = TAG_MASK // 2


class Form(NamedTuple):
    """Vertex labels, sorted edges, and colours that are equal for vertices which refinement cannot part."""

    labels: Ints
    edges: Longs
    colours: Ints

    @classmethod
    def vertex(cls, label: int) -> "Form":
        return cls(np.array([label], np.int32), np.zeros(0, np.int64), np.zeros(1, np.int32))

    def key(self) -> bytes:
        return self.labels.tobytes() + self.edges.tobytes()

    def graph(self, labels: tuple[str, ...]) -> Graph:
        sources, targets = self.edges >> SOURCE, self.edges >> TARGET & VERTEX_MASK
        columns = (column.astype(np.int32) for column in (sources, targets, (self.edges & TAG_MASK) >> 1))
        return Graph(labels, self.labels, next(columns), next(columns), next(columns), self.edges & 1 == 1)


def extended(host: Host, form: Form, near: int, far: int, kind: int) -> tuple[Form, Ints]:
    """A pattern with one more edge, and the old number of each of its vertices. A new `far` is the last."""
    rest, far_label = divmod(kind, len(host.labels))
    label, way = divmod(rest, 3)
    source, target = (far, near) if way == IN else (near, far)
    size = max(len(form.labels), far + 1)
    child = Form(np.empty(size, np.int32), np.empty(len(form.edges) + 1, np.int64), np.empty(size, np.int32))
    child.labels[-1], child.edges[-1] = (
        far_label,
        source << SOURCE | target << TARGET | label << 1 | (way != UNDIRECTED),
    )
    child.labels[: len(form.labels)], child.edges[:-1] = form.labels, form.edges
    return child, standard(host, child)


def standard(host: Host, form: Form) -> Ints:
    """Renumber a pattern in place, fill in its colours, and give the old number of each vertex."""
    order = np.arange(len(form.labels), dtype=np.int32)
    host.run(_renumber)(form.labels, form.edges, form.colours, order)
    form.edges.sort()
    return order


@kernel
def _renumber(labels: Ints, edges: Longs, colours: Ints, order: Ints) -> None:
    """Renumber a pattern in place. A vertex's cell is the first place of its class in `order`."""
    size = len(labels)
    cell = scratch(np.zeros(size, np.int64))
    signature = scratch(np.zeros(size, np.int64))
    old = scratch(np.zeros(size, np.int64))
    for vertex in range(size):
        signature[vertex] = old[vertex] = labels[vertex]
    stalks = scratch(np.zeros(size, np.int64))
    for edge in edges:
        source, target = edge >> SOURCE, edge >> TARGET & VERTEX_MASK
        stalks[source] = -1 if stalks[source] else target + 1
        stalks[target] = -1 if stalks[target] else source + 1
    for place in range(size):
        if place == 0 or (cell[order[place]] != place and not _part_leaves(cell, stalks, order, place - 1)):
            if place:
                signature[order[place - 1]] = -1
            _split(cell, signature, order)
            _sign(edges, cell, signature)
            while _split(cell, signature, order):
                _sign(edges, cell, signature)
        if place == 0:
            for other in range(size):
                colours[other] = cell[order[other]]
    for vertex in range(size):
        labels[cell[vertex]] = old[vertex]
    for index in range(len(edges)):
        source, target = cell[edges[index] >> SOURCE], cell[edges[index] >> TARGET & VERTEX_MASK]
        if source > target and not edges[index] & 1:
            source, target = target, source
        edges[index] = source << SOURCE | target << TARGET | edges[index] & TAG_MASK


@kernel
def _part_leaves(cell: Longs, stalks: Longs, order: Ints, start: int) -> bool:
    """Part a cell at once if it holds leaves of one vertex, whose order changes nothing else.

    `stalks` has, for a leaf, one more than the number of its neighbour.
    """
    stop = start
    while stop < len(order) and cell[order[stop]] == start:
        if not 0 < stalks[order[stop]] == stalks[order[start]]:
            return False
        stop += 1
    for place in range(start, stop):
        cell[order[place]] = place
    return True


@kernel
def _sign(edges: Longs, cell: Longs, signature: Longs) -> None:
    """Hash each vertex's edges and the cells at their far ends."""
    for vertex in range(len(cell)):
        signature[vertex] = 0
    for edge in edges:
        source, target, tag = edge >> SOURCE, edge >> TARGET & VERTEX_MASK, edge & TAG_MASK
        signature[source] += _mix(cell[target] * 8191 + tag * 524287 + (source == target) * 127)
        signature[target] += _mix(cell[source] * 8191 + tag * 524287 + (tag & 1) * 31)


@kernel
def _mix(value: int) -> int:
    value = (value & 0x7FFFFFFF) * 1597334677 + 12345 & 0x7FFFFFFF
    value = (value ^ value >> 15) * 1812433253 & 0x7FFFFFFF
    return value ^ value >> 13


@kernel
def _split(cell: Longs, signature: Longs, order: Ints) -> bool:
    """Sort each cell by signature and part it where they differ. Say whether any was parted."""
    for place in range(1, len(order)):
        vertex, hole = order[place], place
        while hole > cell[vertex] and signature[order[hole - 1]] > signature[vertex]:
            order[hole] = order[hole - 1]
            hole -= 1
        order[hole] = vertex
    parted, start = False, 0
    for place in range(1, len(order)):
        vertex = order[place]
        if cell[vertex] == place or signature[vertex] != signature[order[place - 1]]:
            start = place
        parted |= cell[vertex] != start
        cell[vertex] = start
    return parted
