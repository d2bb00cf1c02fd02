from diav.graphs.graph import Graph, Graphs
from diav.graphs.options import Subdue
from diav.graphs.subdue import discover


def test_the_time_limit_stops_a_predefined_pattern_without_calling_it_absent():
    # The ring is longer than any that alternates sides, but backtracking needs ages to find that out.
    edges = [(a, b, "e", False) for a in range(12) for b in range(12, 40) if (a * b + a + b // 3) % 7]
    host = Graph.of("a" * 40, edges)
    ring = Graph.of("a" * 26, [(a, (a + 1) % 26, "e", False) for a in range(26)])
    found = discover(Graphs.of([host]), Subdue(predefined=(ring,), time_limit=0.05))
    assert not found.predefined
    assert found.notes[0].startswith("Time ran out at predefined pattern 1.")
    assert not any("does not occur" in note for note in found.notes)
