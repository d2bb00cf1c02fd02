"""A discovery as text, in the layout of the original SUBDUE."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from diav.core.words import printable
from diav.graphs.g_format import graph_lines, label_token
from diav.graphs.graph import Graph, Graphs
from diav.graphs.options import Subdue
from diav.graphs.result import Discovery, Instance, Iteration, Substructure

_SIDES = (("positive", True), ("negative", False))


def parameter_lines(
    options: Subdue, files: Sequence[str | None], flags: Sequence[bool], level: int
) -> list[str]:
    """`files` are the input, `-ps` and `-out`, and `flags` are compress, directed and incremental."""
    source, predefined, out = (file or "none" for file in files)
    values = {
        "Input file": source,
        "Predefined substructure file": predefined,
        "Output file": out,
        "Beam width": options.beam or "automatic",
        "Compress": flags[0],
        "Evaluation method": "MDL" if options.measure == "mdl" else options.measure,
        "'e' edges directed": flags[1],
        "Incremental": flags[2],
        "Iterations": options.iterations or "infinite",
        "Limit": options.limit or "automatic",
        "Minimum size of substructures": options.minsize,
        "Maximum size of substructures": options.maxsize or "none",
        "Number of best substructures": options.nsubs,
        "Output level": level,
        "Allow overlapping instances": options.overlap,
        "Prune": options.prune,
        "Threshold": f"{options.threshold:f}",
        "Value-based queue": options.valuebased,
        "Recursion": options.recursion,
    }
    words = (
        str(value).lower() if isinstance(value, bool) else printable(str(value)) for value in values.values()
    )
    return ["Parameters:", *(f"  {name:.<31} {word}" for name, word in zip(values, words, strict=True))]


def discovery_lines(found: Discovery, options: Subdue, level: int = 2) -> Iterator[str]:
    """Level 1 gives each iteration's best, 2 its list of the best, 3 their instances too, 4 and 5 a trace."""
    for side, sign in _SIDES:
        if count := (found.graphs.positive == sign).sum():
            yield f"Read {count} total {side} graphs"
    if options.predefined:
        yield f"Read {len(options.predefined)} predefined substructures"
    for step in found.predefined:
        count = len(step.best[0].positive_instances) + len(step.best[0].negative_instances)
        yield f"Found {count} instances of {step.label}"
    yield ""
    for number, step in enumerate(found.iterations, 1):
        if options.iterations != 1:
            yield from (f"----- Iteration {number} -----", "")
        yield from _sizes(step, options.measure == "mdl")
        yield from (f"{step.n_labels} unique labels", "", f"{step.n_initial} initial substructures", "")
        yield from _trace(step, options, level) if level > 3 else ()
        yield from () if level == 1 else (f"Best {len(step.best)} substructures:", "")
        for rank, substructure in enumerate(step.best[: 1 if level == 1 else None], 1):
            yield from _entry("Best" if level == 1 else f"({rank})", substructure, step.graphs, level > 2)
        if options.iterations != 1:
            yield from (f"Elapsed time for iteration {number} = {step.seconds:.2f} seconds.", "")
    if not found.iterations:
        yield from ("No substructures found.", "")
    yield from (f"Note: {note}" for note in found.notes)


def _trace(step: Iteration, options: Subdue, level: int) -> Iterator[str]:
    """A count of the patterns extended and each new best and, at level 5, every pattern in the beam."""
    best, extended = -inf, 0
    for one in step.considered:
        counts = f"value = {one.value:.6g}, pos instances = {one.positives}, neg instances = {one.negatives}"
        if level > 4:
            yield from (f"Considering Substructure: {counts}", *_pattern(one.pattern), "")
        if one.extended:
            extended += 1
            left = options.limit and f"{options.limit - extended} substructures left to be considered"
            yield left or f"{extended} substructures extended"
        if one.value > best and one.pattern.n_vertices >= options.minsize:
            best = one.value
            yield from (f"New best Substructure: {counts}", *_pattern(one.pattern), "")
    yield ""


def _pattern(pattern: Graph) -> list[str]:
    return [f"  Graph({pattern.n_vertices}v,{pattern.n_edges}e):", *_indented(pattern)]


def _sizes(step: Iteration, with_bits: bool) -> Iterator[str]:
    graphs = step.graphs
    for (side, sign), bits in zip(_SIDES, step.bits, strict=True):
        if (examples := graphs.positive == sign).any():
            vertices = examples[graphs.example_of]
            sizes = f"{vertices.sum()} vertices, {vertices[graphs.graph.sources].sum()} edges"
            yield f"{examples.sum()} {side} graphs: {sizes}" + f", {bits:.0f} bits" * with_bits


def _entry(rank: str, found: Substructure, graphs: Graphs, with_instances: bool) -> Iterator[str]:
    sides = (found.positive_instances, found.negative_instances)
    head = f"{rank} Substructure: value = {found.value:.6g}"
    if with_instances:
        yield head
        for side, each, examples in zip(
            ("pos", "neg"), sides, (found.positive_examples, found.negative_examples), strict=True
        ):
            yield f"{'':18}{side} instances = {len(each)}, {side} examples = {len(examples)}"
    else:
        yield f"{head}, pos instances = {len(sides[0])}, neg instances = {len(sides[1])}"
    yield from _pattern(found.pattern)
    if found.recursion is not None:
        yield f"    re {label_token(found.recursion)}"
    yield ""
    for (side, sign), each in zip(_SIDES, sides, strict=True):
        if with_instances and each:
            yield from (f"  {side.capitalize()} instances:", "")
            numbers = np.cumsum(graphs.positive == sign)
            for number, instance in enumerate(each, 1):
                where = f" in {side} example {numbers[instance.example]}" if numbers[-1] > 1 else ""
                yield from (f"  Instance {number}{where}:", *instance_lines(instance, graphs), "")


def vertex_ids(instance: Instance, graphs: Graphs) -> list[str]:
    """An instance's vertices under the user's ids, or else counted from 1 in their example."""
    first = int(graphs.starts[instance.example]) - 1
    return [graphs.vertex_ids[v] if graphs.vertex_ids else str(v - first) for v in instance.vertices]


def instance_lines(instance: Instance, graphs: Graphs) -> list[str]:
    """An instance as `v`, `d` and `u` lines."""
    graph, edges = graphs.graph, list(instance.edges)
    place = {vertex: at for at, vertex in enumerate(instance.vertices)}
    sources, targets = (
        np.array([place[end] for end in ends[edges].tolist()], np.int32)
        for ends in (graph.sources, graph.targets)
    )
    labels = graph.vertex_labels[list(instance.vertices)]
    part = Graph(graph.labels, labels, sources, targets, graph.edge_labels[edges], graph.directed[edges])
    return _indented(part, vertex_ids(instance, graphs))


def _indented(graph: Graph, ids: Sequence[str] = ()) -> list[str]:
    return [f"    {line}" for line in graph_lines(graph, [printable(key) for key in ids])]
