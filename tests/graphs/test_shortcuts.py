"""The matcher with its shortcuts, against networkx and on graphs that it could not finish without them."""

import random

import networkx as nx
import pytest

import diav
from diav.graphs import match
from diav.graphs.host import Host


def one(graph):
    return diav.read_graphs(graph).graph


def blown_up(rng, size, directed):
    """A random labelled graph in which many vertices are twins."""
    kinds = [rng.randrange(3) for _ in range(size)]
    linked = {(a, b): rng.random() < 0.7 for a in range(3) for b in range(3)}
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from((v, {"label": "ab"[kind == 0]}) for v, kind in enumerate(kinds))
    pairs = ((a, b) for a in range(size) for b in range(size) if a < b or (directed and a != b))
    graph.add_edges_from((a, b) for a, b in pairs if linked[kinds[a], kinds[b]] != (rng.random() < 0.04))
    return graph


@pytest.mark.parametrize("seed", range(60))
def test_shortcuts_lose_no_occurrence(seed, monkeypatch):
    rng, directed = random.Random(seed), seed % 3 == 0
    graph, pattern = blown_up(rng, 8, directed), blown_up(rng, 4 + seed % 2, directed)
    pattern = pattern.subgraph(max(nx.connected_components(pattern.to_undirected()), key=len))
    matcher = nx.isomorphism.DiGraphMatcher if directed else nx.isomorphism.GraphMatcher

    def occurrences(within):
        found = matcher(within, pattern, lambda a, b: a == b).subgraph_monomorphisms_iter()
        images = ({own: vertex for vertex, own in each.items()} for each in found)
        pair = tuple if directed else frozenset
        return {
            (frozenset(m.values()), frozenset(pair((m[a], m[b])) for a, b in pattern.edges)) for m in images
        }

    monkeypatch.setattr(match, "STEPS", 3)  # So short that every match counts as hard.
    monkeypatch.setattr(Host, "run", lambda self, kernel: kernel)
    host = Host(diav.read_graphs(graph))
    assert len(match.instances(one(pattern), host, overlap=True)) == len(occurrences(graph))
    assert match.covered(one(pattern), host)[0] == bool(occurrences(graph))
    taken = {
        v for each in match.occurrences(host, one(pattern), match.DISJOINT).vertices.tolist() for v in each
    }
    assert not occurrences(graph.subgraph(set(graph) - taken))


def spider(*legs):
    return nx.Graph(
        [((leg, at - 1) if at else 0, (leg, at)) for leg, size in enumerate(legs) for at in range(size)]
    )


@pytest.mark.parametrize(
    ("pattern", "graph", "count"),
    [
        (nx.cycle_graph(17), nx.complete_bipartite_graph(12, 12), 0),
        (nx.cycle_graph(26), nx.complete_bipartite_graph(12, 20), 0),
        (nx.cycle_graph(41), nx.grid_2d_graph(20, 20), 0),
        (nx.complete_graph(30), nx.complete_graph(80), 2),
        (nx.complete_graph(9), nx.turan_graph(32, 8), 0),
        (nx.complete_graph(12), nx.gnp_random_graph(80, 0.5, seed=0), 0),
        (spider(*[3] * 14), spider(*[3] * 13, 2, 2), 0),
    ],
    ids=["odd ring", "long ring", "grid", "clique", "twins", "dense", "spider"],
)
def test_symmetric_patterns_are_settled(pattern, graph, count):
    turns = iter(range(400))
    found = match.instances(one(pattern), Host(diav.read_graphs(graph)), give_up=lambda: next(turns) > 300)
    assert len(found) == count
    assert next(turns) < 300


def test_an_edge_to_no_vertex_is_refused_before_any_kernel_sees_it():
    with pytest.raises(diav.DiavError, match="not there"):
        diav.Graph.of("ab", [(0, -1, "x", True)])
