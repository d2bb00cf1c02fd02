"""What SUBDUE finds: substructures, their instances, and the iterations that build a hierarchy."""

from dataclasses import dataclass
from typing import NamedTuple

from diav.graphs.graph import Graph, Graphs, Ints


@dataclass(frozen=True, eq=False)
class Instance:
    """Where a pattern occurs, as vertices and edges of the joined graph.

    They are in the order of the pattern's own, unless the match is inexact or the pattern recursive.
    """

    example: int
    vertices: tuple[int, ...]
    edges: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Substructure:
    """A pattern, with the instances that its value counts and every example in which it occurs.

    `recursion` is the label of the edges that chain the instances of a recursive pattern.
    """

    pattern: Graph
    value: float
    positive_instances: tuple[Instance, ...]
    negative_instances: tuple[Instance, ...]
    positive_examples: tuple[int, ...]
    negative_examples: tuple[int, ...]
    recursion: str | None = None


class Considered(NamedTuple):
    """A pattern in the beam, with its value and its counts of instances as the search then had them."""

    pattern: Graph
    value: float
    positives: int
    negatives: int
    extended: bool


@dataclass(frozen=True, eq=False)
class Iteration:
    """One search of `graphs`, or one predefined pattern. The instances in `best` are numbered as in `graphs`.

    `compressed` is what the next iteration searches: each instance of `best[0]` has become a vertex
    labelled `label` or, under set cover, the positives that it covers are gone. `merged` gives the
    vertex of `compressed` that each vertex of `graphs` has become, or -1. `bits` holds the
    description lengths of the positives and of the negatives. `considered` is filled with the option `trace`.
    """

    label: str
    graphs: Graphs
    best: tuple[Substructure, ...]
    compressed: Graphs
    merged: Ints
    bits: tuple[float, float]
    n_labels: int
    n_initial: int
    seconds: float
    considered: tuple[Considered, ...] = ()


@dataclass(frozen=True, eq=False)
class Discovery:
    """The predefined patterns that occurred, then each iteration that found something."""

    graphs: Graphs
    predefined: tuple[Iteration, ...]
    iterations: tuple[Iteration, ...]
    notes: tuple[str, ...]
    seconds: float

    @property
    def best(self) -> tuple[Substructure, ...]:
        """The best substructures of the first iteration."""
        return self.iterations[0].best if self.iterations else ()

    @property
    def compressed(self) -> Graphs:
        """The examples after the last iteration."""
        steps = self.predefined + self.iterations
        return steps[-1].compressed if steps else self.graphs

    @property
    def hierarchy(self) -> dict[str, tuple[str, ...]]:
        """For each new label, the earlier ones among the vertices of its pattern, with repeats."""
        parts: dict[str, tuple[str, ...]] = {}
        for step in self.predefined + self.iterations:
            parts[step.label] = tuple(label for label in step.best[0].pattern.vertices() if label in parts)
        return parts
