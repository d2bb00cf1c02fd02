"""What spares the matcher from trying the same thing twice. It is worked out only once a match proves hard.

Of the occurrences that a symmetry of the pattern or of the graph turns into each other, only the one
with the lowest vertices is sought, as in Grochow and Kellis, "Network motif discovery using subgraph
enumeration and symmetry-breaking" (2007), and Ren and Wang, "Exploiting vertex relationships in
speeding up subgraph isomorphism over large graphs" (2015).
"""

import numpy as np

from diav.graphs.canonical import SOURCE, TARGET, Form, standard
from diav.graphs.graph import Flags, Graph, Ints
from diav.graphs.host import UNDIRECTED, Adjacency, Host, Longs
from diav.jit.bits import scratch
from diav.jit.kernel import kernel
from diav.jit.progress import report

_MOST_FORMS = 5_000
"""The symmetries of a pattern that are tested. One that is missed costs time, and never an occurrence."""


def lower_images(host: Host, pattern: Graph, order: list[int]) -> Ints:
    """For each vertex of a pattern, an earlier one in `order` that may be given the lower image, or -1."""
    ends = pattern.sources.astype(np.int64) << SOURCE | pattern.targets.astype(np.int64) << TARGET
    edges, labels = ends | pattern.edge_labels << 1 | pattern.directed, pattern.vertex_labels.copy()
    lower, tests = np.full(pattern.n_vertices, -1, np.int32), iter(range(_MOST_FORMS))

    def form(marked: int) -> tuple[bytes, Ints]:
        """The standard form with one vertex set apart, and the colour of each vertex."""
        report("Seeking a pattern's symmetries")
        made = Form(labels.copy(), edges.copy(), np.empty_like(labels))
        made.labels[marked] = len(host.labels) + marked_so_far
        places = standard(host, made).argsort()
        return made.key(), made.colours[places]

    colours = pattern.vertex_labels
    for marked_so_far, vertex in enumerate(order):
        later = np.array(order[marked_so_far + 1 :], int)
        if len(alike := later[colours[later] == colours[vertex]]):
            key, colours = form(vertex)
            for other, _ in zip(alike.tolist(), tests, strict=False):
                if form(other)[0] == key:
                    lower[other] = vertex
        labels[vertex] = len(host.labels) + marked_so_far
    return lower


def lower_twins(host: Host) -> Ints:
    """For each vertex, the nearest lower one with the same label and the same edges to all others, or -1."""
    offsets, fars, _, kinds, ways = host.adjacency
    size, labels = host.graph.n_vertices, host.graph.vertex_labels
    nears, kind_of = np.repeat(np.arange(size), np.diff(offsets)), np.unique(kinds, return_inverse=True)[1]
    random = np.random.default_rng(0)
    of_vertex, of_kind, of_label = (
        random.integers(2**64, size=count, dtype=np.uint64) | np.uint64(1)
        for count in (size, host.n_kinds, len(host.labels))
    )
    hashes = of_label[labels]
    np.add.at(hashes, nears, of_vertex[fars] * of_kind[kind_of])
    twins, order = np.full(size, -1, np.int32), np.argsort(hashes, kind="stable")
    same = hashes[order[1:]] == hashes[order[:-1]]
    twins[order[1:][same]] = order[:-1][same]
    # Twins that an edge joins, as in a clique, are alike but for that edge.
    rest = [
        hashes[one] - of_vertex[other] * of_kind[kind_of] for one, other in ((nears, fars), (fars, nears))
    ]
    joined = (ways == UNDIRECTED) & (fars < nears) & (rest[0] == rest[1])
    np.maximum.at(twins, nears[joined], fars[joined])
    return twins


def near_odd_rings(host: Host, graph: Adjacency) -> Flags:
    """Whether each vertex is connected to a ring of odd length. A pattern with one can lie only there."""
    odd = np.zeros(len(graph.offsets) - 1, bool)
    host.run(_colour)(graph.offsets, graph.far, odd)
    return odd


@kernel
def _colour(offsets: Ints, fars: Ints, odd: Flags) -> None:
    sides: Longs = scratch(np.zeros(len(odd), np.int64))
    queue: Longs = scratch(np.zeros(len(odd), np.int64))
    for start in range(len(odd)):
        if sides[start]:
            continue
        sides[start], queue[0], done, size, clash = 1, start, 0, 1, False
        while done < size:
            near = queue[done]
            done += 1
            for slot in range(offsets[near], offsets[near + 1]):
                clash |= sides[fars[slot]] == sides[near]
                if not sides[fars[slot]]:
                    sides[fars[slot]], queue[size] = -sides[near], fars[slot]
                    size += 1
        for index in range(size):
            odd[queue[index]] = clash
