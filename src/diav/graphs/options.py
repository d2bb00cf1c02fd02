"""SUBDUE's options, under the original's names."""

from dataclasses import dataclass
from numbers import Integral, Real

from diav.core.errors import DiavError, unknown
from diav.graphs.graph import Graph

MEASURES = ("mdl", "size", "setcover")
"""In the order of the original's `-eval 1`, `2` and `3`."""


@dataclass(frozen=True)
class Subdue:
    """How to search. A `beam` or `limit` of None lets the search choose; a number is kept to.

    beam: the children kept at each level; with `valuebased`, the distinct values kept.
    limit: the patterns extended in each iteration.
    nsubs: the substructures reported.
    minsize, maxsize: the vertices that a reported pattern may have.
    iterations: how often to search and compress; 0 goes on while that gains anything.
    prune: drop a child whose value is below its parent's.
    overlap: let instances share vertices.
    threshold: the share of an instance's vertices and edges that may differ from the pattern.
    recursion: also score patterns whose instances are chained by edges of one label.
    predefined: patterns with which to compress before the search.
    time_limit: the seconds after which the best so far is returned.
    trace: keep each pattern that was considered.
    """

    beam: int | None = None
    limit: int | None = None
    valuebased: bool = False
    nsubs: int = 3
    minsize: int = 1
    maxsize: int | None = None
    measure: str = "mdl"
    iterations: int = 1
    prune: bool = False
    overlap: bool = False
    threshold: float = 0.0
    recursion: bool = False
    predefined: tuple[Graph, ...] = ()
    time_limit: float | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        for name in ("beam", "limit", "nsubs", "minsize", "maxsize", "time_limit"):
            value = getattr(self, name)
            kind, noun = (Real, "number") if name == "time_limit" else (Integral, "whole number")
            if value is not None and (not isinstance(value, kind) or not getattr(self, name) > 0):
                raise DiavError(f"{name} is {value!r}. Give a {noun} above 0.")
        if not isinstance(self.iterations, Integral) or self.iterations < 0:
            raise DiavError(
                f"iterations is {self.iterations}. Give a count, or 0 for as many as gain anything."
            )
        if self.maxsize is not None and self.maxsize < self.minsize:
            raise DiavError(f"maxsize is {self.maxsize}, below minsize. Give at least {self.minsize}.")
        if not isinstance(self.threshold, int | float) or not 0 <= self.threshold <= 1:
            raise DiavError(f"threshold is {self.threshold}. Give a number from 0 to 1.")
        if self.measure not in MEASURES:
            raise unknown("a measure", self.measure, MEASURES)
