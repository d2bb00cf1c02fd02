"""Replacing the instances of a pattern by single vertices."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from diav.core.errors import DiavError
from diav.graphs.graph import Graph, Graphs, Ints
from diav.graphs.host import Longs
from diav.graphs.result import Instance

MOST_COPIES = 10_000_000


class Members(NamedTuple):
    """Instances, flat: all their vertices, the instance of each vertex, and all their edges."""

    vertices: Ints
    owners: Longs
    edges: Ints

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> "Members":
        return cls(
            np.fromiter(chain.from_iterable(instance.vertices for instance in instances), np.int32),
            np.repeat(np.arange(len(instances)), [len(instance.vertices) for instance in instances]),
            np.fromiter(chain.from_iterable(instance.edges for instance in instances), np.int32),
        )


def compress(graphs: Graphs, instances: Sequence[Instance], label: str) -> tuple[Graphs, Ints]:
    """The examples with a vertex labelled `label` for each instance, and what each old vertex has become.

    In each example the new vertices come first. Instances that overlap are joined by an OVERLAP edge.
    """
    graph, merged = contract(graphs.graph, Members.of(instances), label)
    example_of = np.empty(graph.n_vertices, np.int32)
    example_of[merged] = graphs.example_of
    example_of[: len(instances)] = [instance.example for instance in instances]
    order = np.argsort(example_of, kind="stable")
    starts = np.searchsorted(example_of[order], np.arange(len(graphs) + 1)).astype(np.int32)
    return Graphs(graph.part(order), starts, graphs.positive, graphs.names), order.argsort().astype(np.int32)[
        merged
    ]


def contract(graph: Graph, members: Members, label: str) -> tuple[Graph, Ints]:
    """One graph in which the instances are the first vertices, and what each old vertex has become.

    A shared vertex goes to the first instance that has it. Its other edges are copied to the later ones.
    """
    count = int(members.owners.max(initial=-1)) + 1
    merged = np.full(graph.n_vertices, count, np.int32)
    np.minimum.at(merged, members.vertices, members.owners.astype(np.int32))
    untouched = np.flatnonzero(merged == count)
    merged[untouched] += np.arange(len(untouched), dtype=np.int32)
    kept = np.delete(np.arange(graph.n_edges), members.edges)
    later = merged[members.vertices] != members.owners
    shared, sharers = members.vertices[later], members.owners[later]
    from_shared, new_sources = _copies(graph.sources, kept, shared, sharers)
    to_shared, new_targets = _copies(
        graph.targets, kept[graph.sources[kept] != graph.targets[kept]], shared, sharers
    )
    firsts, seconds = np.divmod(np.unique(merged[shared].astype(np.int64) * count + sharers), max(count, 1))
    sources, targets = merged[graph.sources], merged[graph.targets]
    copied = np.concatenate([kept, from_shared, to_shared])
    codes = {name: code for code, name in enumerate(graph.labels)}
    vertex_code = codes.setdefault(label, len(codes))
    edge_code = codes.setdefault(label.replace("SUB", "OVERLAP"), len(codes)) if len(firsts) else 0
    return Graph(
        tuple(codes),
        _ints(np.full(count, vertex_code), graph.vertex_labels[untouched]),
        _ints(sources[kept], new_sources, sources[to_shared], firsts),
        _ints(targets[kept], targets[from_shared], new_targets, seconds),
        _ints(graph.edge_labels[copied], np.full(len(firsts), edge_code)),
        np.concatenate([graph.directed[copied], np.zeros(len(firsts), bool)]),
    ), merged


def _copies(ends: Ints, edges: Longs, shared: Ints, sharers: Longs) -> tuple[Longs, Longs]:
    """Each of the edges that ends at a shared vertex, once for each later instance; and those instances."""
    order = np.argsort(shared, kind="stable")
    first, stop = (np.searchsorted(shared[order], ends[edges], side) for side in ("left", "right"))
    counts = stop - first
    if counts.sum() > MOST_COPIES:
        raise DiavError(
            f"overlapping instances share a vertex with so many edges that compressing would make over "
            f"{MOST_COPIES:,} copies of them. Leave out overlap."
        )
    places = np.arange(counts.sum()) + np.repeat(stop - counts.cumsum(), counts)
    return np.repeat(edges, counts), sharers[order][places]


def _ints(*parts: Ints | Longs) -> Ints:
    return np.concatenate(parts).astype(np.int32)
