"""Patterns apart from the graphs that they came from: they save, load, and are looked for in new graphs."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.words import printable
from diav.formats.document import head, parse_document, undamaged
from diav.formats.files import BINARY_TABLES, FilePath, read_bytes, source_name, write_text
from diav.formats.text import plain_text
from diav.graphs.compress import compress
from diav.graphs.graph import Flags, Graph
from diav.graphs.host import Host, adjacency
from diav.graphs.match import covered, instances
from diav.graphs.reading import read_graphs
from diav.graphs.result import Instance
from diav.jit.progress import report

KIND, VERSION = "substructures", 1


class Pattern(NamedTuple):
    """A connected graph to look for.

    label: what its instances are compressed to, if later patterns may hold them as vertices.
    decides: a graph that holds it is predicted to be positive.
    """

    name: str
    graph: Graph
    label: str | None = None
    decides: bool = True


@dataclass(frozen=True)
class Patterns:
    """Patterns in the order of their discovery. Each method takes whatever `read_graphs` takes."""

    patterns: tuple[Pattern, ...]
    overlap: bool = False

    def __post_init__(self) -> None:
        if len(set(self.names)) < len(self.names):
            raise DiavError("two patterns have one name. Give each its own.")
        for pattern in self.patterns:
            graph = pattern.graph
            if not graph.n_vertices or len(reached(graph, [0], graph.n_vertices)) < graph.n_vertices:
                raise DiavError(
                    f"the pattern {printable(pattern.name)} is empty or in pieces. Give one connected graph."
                )

    @classmethod
    def of(cls, source: Any, overlap: bool = False, undirected: bool = False) -> "Patterns":
        """Given graphs as patterns, named S1, S2 and so on."""
        graphs = read_graphs(source, undirected=undirected)
        return cls(tuple(Pattern(f"S{n}", graph) for n, graph in enumerate(graphs, 1)), overlap)

    @property
    def names(self) -> list[str]:
        return [pattern.name for pattern in self.patterns]

    def hosts(self, source: Any) -> Iterator[tuple[Pattern, Host]]:
        """Each pattern with the graphs to look in, which are compressed if it holds earlier patterns."""
        plain = Host(read_graphs(source, need_positive=False))
        packed, labels, waiting = plain, set[str](), list[Pattern]()
        for index, pattern in enumerate(self.patterns):
            report("finding patterns", index / len(self.patterns))
            built = labels.intersection(pattern.graph.vertices())
            while built and waiting:
                earlier = waiting.pop(0)
                if found := instances(earlier.graph, packed, self.overlap):
                    packed = Host(compress(packed.graphs, found, str(earlier.label))[0])
            yield pattern, packed if built else plain
            if pattern.label:
                labels.add(pattern.label)
                waiting.append(pattern)

    def find(self, source: Any) -> dict[str, list[Instance]]:
        """Each pattern's instances."""
        return {p.name: instances(p.graph, host, self.overlap) for p, host in self.hosts(source)}

    def transform(self, source: Any, counts: bool = False) -> NDArray[np.int64]:
        """1 where a pattern occurs, or else its count of instances. Shape (graphs, patterns)."""
        graphs = read_graphs(source, need_positive=False)
        table = np.zeros((len(graphs), len(self.patterns)), np.int64)
        for column, (pattern, host) in zip(table.T, self.hosts(graphs), strict=True):
            if counts:
                np.add.at(column, [each.example for each in instances(pattern.graph, host, self.overlap)], 1)
            else:
                column[:] = covered(pattern.graph, host)
        return table

    def predict(self, source: Any) -> Flags:
        """For each graph, whether it holds a deciding pattern."""
        return np.asarray(self.transform(source)[:, [p.decides for p in self.patterns]].any(axis=1))

    def table(self, source: Any, counts: bool = False) -> Examples:
        """A row for each graph and an attribute for each pattern, with any classes."""
        graphs = read_graphs(source, need_positive=False)
        columns = tuple(
            Column.from_numbers(name, cells) if counts else Column.from_codes(name, ("no", "yes"), cells)
            for name, cells in zip(self.names, self.transform(graphs, counts).T, strict=True)
        )
        classes = [label or None for label in graphs.classes]
        return Examples(columns, Column.from_words("class", classes) if classes else None)

    def save(self, path: FilePath) -> None:
        """Write versioned JSON, which `diav.load` opens."""
        entries = [
            {"name": name, "label": label, "decides": decides, **graph_entry(graph)}
            for name, graph, label, decides in self.patterns
        ]
        document = head(KIND, VERSION) | {"overlap": self.overlap, "patterns": entries}
        write_text(path, json.dumps(document) + "\n")


def reached(graph: Graph, seeds: list[int], most: int) -> list[int]:
    """The seeds and then the vertices nearest to them, up to `most`."""
    offsets, fars, *_ = adjacency(graph)
    found, ring = dict.fromkeys(seeds[:most]), seeds[:most]
    while ring and len(found) < most:
        beyond = {far for near in ring for far in fars[offsets[near] : offsets[near + 1]].tolist()}
        ring = sorted(far for far in beyond if far not in found)[: most - len(found)]
        found.update(dict.fromkeys(ring))
    return list(found)


def graph_entry(graph: Graph) -> dict[str, Any]:
    """A graph as JSON: labels, and [source, target, label, directed] with vertices counted from 0."""
    return {"vertices": graph.vertices(), "edges": graph.edges()}


def read_patterns(path: FilePath, undirected: bool = False) -> Patterns:
    """Saved patterns, or the graphs of any file as patterns."""
    with located(source_name(path)):
        data = None if os.path.isdir(path) else read_bytes(path)
        text = plain_text(data) if data and not os.fspath(path).lower().endswith(BINARY_TABLES) else ""
        if not re.match(r'\s*\{\s*"', text):
            return Patterns.of(read_graphs(path, undirected=undirected, data=data))
        document = parse_document(text, KIND, VERSION)
        with undamaged("file of substructures"):
            return Patterns(tuple(map(_pattern, document["patterns"])), bool(document["overlap"]))


def _pattern(entry: Mapping[str, Any]) -> Pattern:
    vertices = list(map(str, entry["vertices"]))
    place = range(len(vertices)).index
    edges = [(place(a), place(b), str(label), bool(arrow)) for a, b, label, arrow in entry["edges"]]
    label = entry["label"] and str(entry["label"])
    return Pattern(str(entry["name"]), Graph.of(vertices, edges), label, bool(entry["decides"]))
