from collections import Counter
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from diav.graphs.compress import Members, compress
from diav.graphs.graph import Graph, Graphs
from diav.graphs.host import Host
from diav.graphs.length import description_length
from diav.graphs.match import covered, instances, isomorphic
from diav.graphs.measures import Measure
from diav.graphs.options import Subdue
from diav.graphs.reading import read_graphs
from diav.graphs.result import Instance
from diav.graphs.subdue import discover


def shuffled(graph, rng):
    return graph.part(rng.permutation(graph.n_vertices), rng.permutation(graph.n_edges))


def random_graph(rng, size, extra):
    ends = [(rng.integers(v), v) for v in range(1, size)] + list(rng.integers(size, size=(extra, 2)))
    return Graph.of(rng.choice(["a", "b"], size, p=[0.8, 0.2]), [(*e, "x", rng.random() < 0.3) for e in ends])


def incidence(graph):
    """A simple graph with a node for each edge, so that networkx tells parallel edges apart."""
    result = nx.DiGraph()
    result.add_nodes_from((v, {"label": label}) for v, label in enumerate(graph.vertices()))
    for index, (a, b, label, directed) in enumerate(graph.edges()):
        result.add_node(~index, label=(label, directed, a == b))
        result.add_edges_from([(a, ~index), (~index, b) if directed else (b, ~index)])
    return result


def matcher(graph, pattern):
    return nx.isomorphism.DiGraphMatcher(incidence(graph), incidence(pattern), node_match=dict.__eq__)


@pytest.mark.parametrize("seed", range(40))
def test_instances_and_isomorphism_agree_with_networkx(seed):
    rng = np.random.default_rng(seed)
    graph, pattern, other = (
        random_graph(rng, 8, 8),
        random_graph(rng, 3, seed % 2),
        random_graph(rng, 3, seed % 2),
    )
    maps = matcher(graph, pattern).subgraph_monomorphisms_iter()
    expected = {tuple(sorted(~node for node in found if node < 0)) for found in maps}
    found = instances(pattern, Host(Graphs.of([graph])), overlap=True)
    assert sorted(tuple(sorted(one.edges)) for one in found) == sorted(expected)
    assert isomorphic(pattern, other) == matcher(pattern, other).is_isomorphic()
    assert isomorphic(graph, shuffled(graph, rng))


@pytest.mark.parametrize("seed", range(20))
def test_reports_agree_with_the_matcher_and_with_compressing_outright(seed):
    rng = np.random.default_rng(seed)
    graphs = Graphs.of([random_graph(rng, 8, 5) for _ in range(4)], [True, True, True, False])
    for best in discover(graphs, Subdue(beam=2, limit=8, minsize=2)).best:
        examples = best.positive_examples + best.negative_examples
        assert list(examples) == np.flatnonzero(covered(best.pattern, Host(graphs))).tolist()
        host, found = Host(graphs), best.positive_instances + best.negative_instances
        own = description_length(best.pattern, len(host.labels))
        value = Measure(host, "mdl").of_members(own, best.pattern.n_vertices, Members.of(found))
        assert best.value == pytest.approx(value)


def test_worked_description_lengths(graph_data):
    sample = read_graphs(graph_data / "subdue/sample.g")
    graphs = read_graphs(graph_data / "benzene/benzene_posneg.g")
    packed, _ = compress(graphs, instances(graphs.example(0), Host(graphs)), "SUB")
    worked = [
        (sample.graph, 7, 252.196),
        (graphs.select(graphs.positive).graph, 3, 181.154),
        (graphs.example(0), 3, 52.946),
        (packed.select(graphs.positive).graph, 4, 7.585),
        (graphs.select(~graphs.positive).graph, 3, 349.356),
        (packed.select(~graphs.positive).graph, 4, 376.749),
    ]
    for graph, n_labels, bits in worked:
        assert description_length(graph, n_labels) == pytest.approx(bits, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("subdue/sample.g", 1.86818, 1.86820),
        ("benzene/benzene_pos.g", 2.99274, 2.99276),
        ("benzene/benzene_posneg.g", 8.763, 8.765),
        ("subdue/carbon.g", 2.94185, 4),
        ("subdue/house.g", 4.477, 4.479),
    ],
)
def test_best_values(graph_data, name, least, most):
    best = discover(read_graphs(graph_data / name)).best[0]
    assert least <= best.value <= most
    assert not best.negative_examples


def test_the_ring_wins_however_it_is_numbered(manual):
    graphs, rng = read_graphs(manual / "benzene.g"), np.random.default_rng(0)
    for _ in range(100):
        mixed = Graphs.of([shuffled(graphs.example(i), rng) for i in range(len(graphs))], graphs.positive)
        assert isomorphic(discover(mixed).best[0].pattern, graphs.example(0))


def test_groups_compress_well_and_each_reported_instance_is_real(graph_data):
    graphs = read_graphs(graph_data / "subdue/groups.g")
    best = discover(graphs, Subdue(nsubs=1)).best[0]
    assert best.value == pytest.approx(23.0, abs=0.1)
    for one in best.positive_instances + best.negative_instances:
        part = graphs.graph.part(np.array(one.vertices), np.array(one.edges))
        assert (part.vertices(), part.edges()) == (best.pattern.vertices(), best.pattern.edges())


def calls(group):
    """A group of groups.g as its actors, with the number of communications from each to each."""
    ends = {(a, label): b for a, b, label, _ in group.edges()}
    pairs = Counter((b, ends[a, "Respondent"]) for (a, label), b in ends.items() if label == "Initiator")
    return nx.DiGraph((a, b, {"n": n}) for (a, b), n in pairs.items())


def holds(group, part):
    enough = nx.isomorphism.DiGraphMatcher(group, part, edge_match=lambda has, needs: has["n"] >= needs["n"])
    return enough.subgraph_is_monomorphic()


def traffic(group, a, b):
    """The communications each way between two actors, and those of each with anyone else."""
    there, back = (group.get_edge_data(*pair, {"n": 0})["n"] for pair in ((a, b), (b, a)))
    sent, received = group.out_degree(weight="n"), group.in_degree(weight="n")
    return np.array([there, back, sent[a] - there, received[a] - back, sent[b] - back, received[b] - there])


def test_a_pattern_in_no_negative_group_has_one_instance_and_compresses_little(graph_data):
    graphs = read_graphs(graph_data / "subdue/groups.g")
    groups = [calls(group) for group in graphs]
    negatives = [groups[index] for index in np.flatnonzero(~graphs.positive)]
    # A pattern is connected, so it is in every negative that holds its whole component.
    ((index, actors),) = [
        (index, actors)
        for index in np.flatnonzero(graphs.positive)
        for actors in nx.weakly_connected_components(groups[index])
        if not any(holds(negative, groups[index].subgraph(actors)) for negative in negatives)
    ]
    # Two instances would have at most two of its four actors each, and a negative holds one such half.
    assert len(actors) == 4
    offered = np.array([traffic(one, *pair) for one in negatives for pair in permutations(one, 2)])
    for pair in combinations(actors, 2):
        halves = pair, actors - set(pair)
        assert any((offered >= traffic(groups[index], *half)).all(axis=1).any() for half in halves)
    ends = [edge[:2] for edge in graphs.graph.edges()]
    inside = sorted(nx.node_connected_component(nx.Graph(ends), graphs.starts[index] + min(actors)))
    whole = Instance(index, tuple(inside), tuple(np.flatnonzero(np.isin(graphs.graph.sources, inside))))
    host = Host(graphs)
    own = description_length(graphs.graph.part(np.array(inside)), len(host.labels))
    value = Measure(host, "mdl").of_members(own, len(inside), Members.of([whole]))
    assert value == pytest.approx(16.69, abs=0.01)


def test_set_cover_finds_a_pattern_in_no_negative_group(graph_data):
    best = discover(read_graphs(graph_data / "subdue/groups.g"), Subdue(measure="setcover", nsubs=1)).best[0]
    assert (best.value, len(best.positive_examples), best.negative_examples) == (0.8, 1, ())


@pytest.mark.parametrize("seed", range(10))
def test_an_inexact_pattern_occurs_exactly_in_a_positive(seed):
    rng = np.random.default_rng(seed)
    graphs = Graphs.of([random_graph(rng, 5, 1) for _ in range(5)], [True, True, True, False, False])
    for best in discover(graphs, Subdue(threshold=0.3, beam=4, limit=16, minsize=3)).best:
        assert any(matcher(graphs.example(i), best.pattern).subgraph_is_monomorphic() for i in range(3))
