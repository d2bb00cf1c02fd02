"""SUBDUE: find the substructure that best compresses some graphs, compress them with it, and repeat.

Cook and Holder, "Substructure discovery using minimum description length and background knowledge"
(1994). Ours keeps overlapping occurrences while it searches, reports exactly which examples a pattern
covers, and never rewards a pattern for lengthening the negatives. See docs/subdue-method.md.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from math import inf

import numpy as np

from diav.core.errors import DiavError
from diav.graphs.canonical import MOST_LABELS
from diav.graphs.compress import Members, compress
from diav.graphs.finalists import best_substructures, marks_of, substructure
from diav.graphs.graph import Graph, Graphs
from diav.graphs.host import Host, used_labels
from diav.graphs.match import instances
from diav.graphs.measures import Measure
from diav.graphs.options import Subdue
from diav.graphs.result import Discovery, Iteration, Substructure
from diav.graphs.search import MOST_SEEDS, Search
from diav.jit.kernel import clock


def discover(graphs: Graphs, options: Subdue | None = None) -> Discovery:
    """The best substructures of each iteration, and the graphs that they leave."""
    options = options or Subdue()
    if not _has_positives(graphs):
        raise DiavError("There is no positive example with a vertex. Give at least one.")
    if len(graphs.graph.labels) > MOST_LABELS:
        raise DiavError(f"The graphs have over {MOST_LABELS:,} different labels. Group or round them.")
    started = clock()
    deadline = started + (options.time_limit or inf)
    current, notes = graphs, []
    taken = used_labels(graphs.graph)
    predefined: list[Iteration] = []
    for number, pattern in enumerate(options.predefined, 1):
        if step := _predefined(current, pattern, _fresh(f"PS_SUB_{number}", taken), options, deadline):
            predefined.append(step)
            current = step.compressed
        if clock() > deadline:
            notes.append(f"Time ran out at predefined pattern {number}. It may occur more often than shown.")
        elif not step:
            notes.append(
                f"Predefined pattern {number} does not occur. Check its labels and its edges' directions."
            )
    iterations: list[Iteration] = []
    for number in range(1, options.iterations + 1) if options.iterations else count(1):
        begun = clock()
        search = Search(Host(current), options, deadline)
        best = best_substructures(search, {step.label for step in predefined + iterations})
        notes += [note for note in _notes(search) if note not in notes]
        if not best or (iterations and not options.iterations and not _gains(best[0], options)):
            break
        label = _fresh(f"SUB_{number}", taken)
        step = _step(search.measure, best, label, options.measure == "setcover", search.n_seeds, begun)
        iterations.append(replace(step, considered=tuple(search.considered)))
        current = iterations[-1].compressed
        if search.timed_out or not _has_positives(current):
            break
        if (
            options.measure != "setcover"
            and not current.positive[current.example_of[current.graph.sources]].any()
        ):
            break
    if not iterations:
        notes.append("No substructure was found: none of the sizes asked for is repeated in the positives.")
    return Discovery(graphs, tuple(predefined), tuple(iterations), tuple(notes), clock() - started)


def _has_positives(graphs: Graphs) -> bool:
    return bool(graphs.positive[graphs.example_of].any())


def _fresh(label: str, taken: set[str]) -> str:
    """A label that the input does not use, as it will if it was itself compressed."""
    while label in taken:
        label += "_"
    return label


def _gains(best: Substructure, options: Subdue) -> bool:
    return options.measure == "setcover" or (
        best.value > 1 and best.pattern.n_edges + bool(best.recursion) > 0
    )


def _notes(search: Search) -> list[str]:
    notes = []
    if search.timed_out:
        notes.append("The time limit was reached. These are the best so far, and may occur in more examples.")
    elif search.unsure:
        notes.append("A pattern was too hard to match everywhere, and may occur in more examples.")
    if search.n_seeds > MOST_SEEDS:
        notes.append(f"Patterns were grown from the {MOST_SEEDS} commonest vertex labels only.")
    return notes


def _predefined(
    graphs: Graphs, pattern: Graph, label: str, options: Subdue, deadline: float
) -> Iteration | None:
    begun = clock()
    if not (found := instances(pattern, host := Host(graphs), options.overlap, lambda: clock() > deadline)):
        return None
    measure = Measure(host, options.measure)
    own = measure.own(pattern.n_vertices, marks_of(pattern))
    value = measure.of_members(own, pattern.n_vertices, Members.of(found))
    return _step(measure, [substructure(measure.host, pattern, value, found)], label, False, 0, begun)


def _step(
    measure: Measure, best: Sequence[Substructure], label: str, covering: bool, n_seeds: int, begun: float
) -> Iteration:
    """Compress with the best substructure or, when covering, drop the positives that have it."""
    graphs = measure.host.graphs
    if covering:
        left = np.ones(len(graphs), bool)
        left[list(best[0].positive_examples)] = False
        staying = left[graphs.example_of]
        compressed, merged = graphs.select(left), np.where(staying, staying.cumsum() - 1, -1).astype(np.int32)
    else:
        compressed, merged = compress(graphs, best[0].positive_instances + best[0].negative_instances, label)
    bits = measure.sides[0].bits, measure.sides[1].bits
    n_labels = len(measure.host.labels)
    return Iteration(label, graphs, tuple(best), compressed, merged, bits, n_labels, n_seeds, clock() - begun)
