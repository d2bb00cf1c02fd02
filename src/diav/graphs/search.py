"""SUBDUE's beam search: patterns grow one edge at a time, and the best of each level grow on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from diav.graphs.canonical import SOURCE, TARGET, VERTEX_MASK, Form, extended
from diav.graphs.graph import Flags, Ints
from diav.graphs.growth import (
    CLOSES,
    MOVE,
    NEGATIVE_EXAMPLES,
    NEGATIVES,
    POSITIVES,
    SIBLING,
    Growth,
    Source,
    choose,
    gather,
    grow,
)
from diav.graphs.host import Host, Longs, Rows
from diav.graphs.inexact import near_misses
from diav.graphs.match import FIRST, STEPS, occurrences
from diav.graphs.measures import Measure
from diav.graphs.options import Subdue
from diav.graphs.result import Considered
from diav.jit.kernel import clock
from diav.jit.progress import report

MOST_SEEDS = 500
"""The vertex labels that a search starts from, the most promising first."""
BEAMS = 4, 32
BEAM_WORK = 8_000
"""The default beam is this divided by the positives' edges, within BEAMS."""
ENDS_PER_EDGE, SPARE_ENDS = 4, 4_000
"""The edge ends from which one pattern's occurrences are grown: this many for each edge, and some more."""
PATIENCE = 3
"""The levels without a better pattern after which the default search of a large graph narrows."""


@dataclass(eq=False)
class Candidate:
    """A pattern with occurrences. The first `count` rows in `order` are the instances that `value` counts.

    The rows are `complete` if the pattern has no other occurrence.
    """

    form: Form
    rows: Rows
    order: Ints
    count: int
    negatives: int
    value: float
    complete: bool

    @cached_property
    def rank(self) -> tuple[float, int, int, bytes]:
        """Sorts the best first. Ties go to fewer negatives, then fewer edges, and never to numbering."""
        return -self.value, self.negatives, len(self.form.edges), self.form.key()


@dataclass(eq=False)
class _Child:
    """A pattern whose occurrences are yet to be gathered, from moves of `parent` and perhaps others."""

    form: Form
    parent: Candidate
    complete: bool
    sources: list[Source]


class Search:
    """One search of one set of examples."""

    def __init__(self, host: Host, options: Subdue, deadline: float) -> None:
        self.host, self.options, self.deadline = host, options, deadline
        self.measure = Measure(host, options.measure)
        n_edges = max(1, len(self.measure.sides[0].edges))
        self.beam = options.beam or min(max(BEAM_WORK // n_edges, BEAMS[0]), BEAMS[1])
        self.budget = (ENDS_PER_EDGE * host.graph.n_edges + SPARE_ENDS) * (8 if options.overlap else 1)
        self.extended = self.n_seeds = 0
        self.timed_out = self.unsure = False
        self.considered: list[Considered] = []
        # The parts of a telling pattern may be common in the negatives, so a second beam ignores them.
        # Under set cover it seeks the fewest negatives instead, since shedding them may first cost positives.
        self.scouting = self.measure.n_negatives > 0 and options.beam is None

    def late(self) -> bool:
        self.timed_out = self.timed_out or clock() > self.deadline
        return self.timed_out

    def levels(self) -> Iterator[list[Candidate]]:
        """The one-vertex patterns, and then the beam at each number of edges."""
        level, width = self._seeds(), self.beam
        tops: list[float] = []
        while level:
            yield level
            tops.append(level[0].value if len(level[0].form.labels) >= self.options.minsize else 0.0)
            report(f"Growing patterns of {len(tops)} edges; the best value is {max(tops):.6g}")
            if self.options.limit is None and not (width := self._width(tops)):
                self._note(level, [])
                return
            level = self._next(level, width)

    def _width(self, tops: list[float]) -> int:
        """The beam for the next level, or 0 to stop, given the best value of each level so far."""
        peak = tops.index(max(tops))
        stale = len(tops) - 1 - peak
        if (
            not tops[peak]
            or stale <= PATIENCE
            or stale * self.budget * self.beam < 1_500_000 * (self.beam > BEAMS[0])
        ):
            return self.beam
        rising = tops[-1] > max(tops[-1 - 2 * PATIENCE : -1])
        # Some patterns compress only once they are large, and a small graph can afford to see.
        patient = stale * self.budget < (600_000 if tops[peak] > 1 else 20_000_000)
        if stale > 4 * PATIENCE + peak and not (rising or patient):
            return 0
        return self.options.beam or 1

    def _seeds(self) -> list[Candidate]:
        host, labels = self.host, self.host.graph.vertex_labels
        positives = np.bincount(labels[~host.negative], minlength=len(host.labels))
        # A label that occurs once can still tell the only positive from the negatives.
        frequent = np.flatnonzero(
            positives >= min(2, host.graphs.positive.sum() + 1 - bool(self.measure.n_negatives))
        )
        self.n_seeds = len(frequent)
        seeds = []
        for label in frequent[np.argsort(-positives[frequent], kind="stable")][:MOST_SEEDS].tolist():
            vertices = np.flatnonzero(labels == label).astype(np.int32)[:, None].copy()
            seeds.append(self.scored(Form.vertex(label), host.rows(vertices, vertices[:, :0].copy()), True))
            if self.late():
                break
        return sorted(seeds, key=lambda seed: seed.rank)

    def _next(self, level: list[Candidate], width: int) -> list[Candidate]:
        grown = []
        for parent in level:
            if self.extended == self.options.limit or self.late():
                break
            if self._may_grow(parent):
                self.extended += 1
                growth, taken = grow(self.host, parent.rows, parent.order, parent.form.colours, self.budget)
                grown.append((parent, growth, parent.complete and taken == len(parent.order)))
        self._note(level, [parent for parent, _, _ in grown])
        scored = []
        children = self._shortlist(grown, width, False)
        if self.scouting:
            children |= self._shortlist(grown, width, True)
        for child in children.values():
            if self.late():
                break
            if (candidate := self._gathered(child)) is None:
                continue
            if candidate.count > candidate.negatives and not (
                self.options.prune and candidate.value < child.parent.value
            ):
                scored.append(candidate)
        scored.sort(key=lambda candidate: candidate.rank)
        if self.options.valuebased:
            values = sorted({candidate.value for candidate in scored})[-width:]
            return [candidate for candidate in scored if candidate.value >= values[0]]
        scouts = sorted(scored[width:], key=self._scout_rank) if self.scouting else []
        return sorted(scored[:width] + scouts[:width], key=lambda candidate: candidate.rank)

    def _note(self, level: list[Candidate], extended: list[Candidate]) -> None:
        for one in level if self.options.trace else ():
            counts = one.count - one.negatives, one.negatives
            self.considered.append(
                Considered(one.form.graph(self.host.labels), one.value, *counts, one in extended)
            )

    def _scout_rank(self, candidate: Candidate) -> tuple[int, int]:
        if self.options.measure != "setcover":
            return 0, candidate.negatives - candidate.count
        return int(self.host.covered(candidate.rows)[~self.host.graphs.positive].sum()), candidate.negatives

    def _scout_estimates(self, groups: Longs) -> NDArray[np.float64]:
        positives = groups[:, POSITIVES].astype(np.float64)
        if self.options.measure != "setcover":
            return positives
        return positives / (positives + groups[:, NEGATIVES] + 1) - groups[:, NEGATIVE_EXAMPLES]

    def _may_grow(self, parent: Candidate) -> bool:
        if self.options.measure == "setcover" and len(parent.form.labels) >= self.options.minsize:
            return parent.negatives > 0
        return parent.negatives > 0 or parent.count > 1

    def _shortlist(
        self, grown: list[tuple[Candidate, Growth, bool]], width: int, scouts: bool
    ) -> dict[bytes, _Child]:
        """The distinct children that are worth measuring exactly, judged by their counts."""
        options = self.options
        offers = []
        wanted = width + max(width // 2, 1)
        if options.valuebased or options.threshold or options.overlap or options.beam:
            wanted = 4 * width + 4
        for index, (parent, growth, _) in enumerate(grown):
            size, groups = len(parent.form.labels), growth.groups
            estimates = (
                self._scout_estimates(groups)
                if scouts
                else self.measure.estimates(size, len(parent.form.edges), groups)
            )
            possible = (groups[:, POSITIVES] > 0) & ((groups[:, CLOSES] == 1) | (size != options.maxsize))
            moves = growth.moves[groups[:, MOVE]]
            order = np.lexsort((parent.form.colours[moves[:, 0]], moves[:, 2], -estimates))
            best = order[possible[order]][: 2 * wanted]
            offers += [
                (-estimate, index, group)
                for estimate, group in zip(estimates[best].tolist(), best.tolist(), strict=True)
            ]
        children: dict[bytes, _Child] = {}
        for _, index, group in sorted(offers, key=lambda offer: offer[:2]):
            if len(children) >= wanted:
                break
            self._pool(children, *grown[index], group)
        return children

    def _pool(
        self, children: dict[bytes, _Child], parent: Candidate, growth: Growth, complete: bool, group: int
    ) -> None:
        """File a group's moves under the patterns that they give. One complete group has every occurrence."""
        settled = {key for key, child in children.items() if child.complete and not self.options.threshold}
        move = int(growth.groups[group, MOVE])
        while move >= 0:
            near, far, kind, *_ = row = growth.moves[move].tolist()
            form, order = extended(self.host, parent.form, near, far, kind)
            if (key := form.key()) not in settled:
                child = children.setdefault(key, _Child(form, parent, complete, []))
                child.complete |= complete
                child.sources.append(Source(parent.rows, growth, move, order))
            move = row[SIBLING]

    def _gathered(self, child: _Child) -> Candidate | None:
        size = len(child.form.labels) + len(child.form.edges)
        allowed = int(self.options.threshold * size + 1e-9)
        sources = child.sources + (near_misses(self.host, child.sources, allowed) if allowed else [])
        rows, whole = gather(self.host, sources, 2 * self.budget // size + 1, allowed)
        if allowed and self.host.negative[rows.vertices[rows.costs == 0, 0]].all():
            return None  # Grown from near misses alone, it is a pattern that no positive has.
        complete = child.complete and whole
        if not complete and self.measure.n_negatives:
            # An occurrence in a negative that was merely lost from the sample must not pass for a gain.
            rows, sure = self.completed(child.form, rows, self.host.covered(child.parent.rows), 20)
            if not sure:
                return None
        return self.scored(child.form, rows, complete)

    def completed(self, form: Form, rows: Rows, possible: Flags, effort: int) -> tuple[Rows, bool]:
        """The rows, with one more for each possible example that has the pattern and no row.

        Matching can take exponential time, so it has `effort` budgets. The flag says that they sufficed.
        """
        done = self.host.covered(rows) | ~possible
        if done.all():
            return rows, True
        turns = self.budget * effort // STEPS + 1

        def give_up() -> bool:
            nonlocal turns
            turns = 0 if self.late() else turns - 1
            return not turns

        found = occurrences(self.host, form.graph(self.host.labels), FIRST, done, give_up)
        return rows.joined([found]), turns > 0

    def confirmed(self, candidate: Candidate) -> Rows:
        """A candidate's rows, with one in every example that has the pattern."""
        if candidate.complete or self.measure.n_negatives:  # With negatives, the search has seen to it.
            return candidate.rows
        rows, sure = self.completed(candidate.form, candidate.rows, self.host.graphs.positive, 5_000)
        self.unsure |= not sure
        return rows

    def scored(self, form: Form, rows: Rows, complete: bool) -> Candidate:
        order, count = choose(self.host, rows)
        if self.options.overlap:
            count = len(order)
        marks = [(edge >> SOURCE, edge >> TARGET & VERTEX_MASK) for edge in form.edges.tolist()]
        own = self.measure.own(len(form.labels), marks)
        value = self.measure.of_rows(own, rows, order[:count], self.options.overlap)
        negatives = len(self.measure.by_side(rows, order[:count])[1])
        return Candidate(form, rows, order, count, negatives, value, complete)
