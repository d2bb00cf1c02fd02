"""The search of the clauses between a head and its bottom clause (Muggleton 1995, algorithm 42).

It is best first, by a clause's score less the literals it still needs to bind the head's outputs. A
clause is dropped when no refinement could beat the best so far. Beyond the paper, a literal that ruins
a clause is not tried again below that clause.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple, Protocol

from diav.jit.bits import members
from diav.logic.bottom import Bottom, Literal
from diav.logic.coverage import Coverage, Part
from diav.logic.scores import Score
from diav.logic.tables import Row

Parts = tuple[tuple[int, int], ...]
"""For each part of a body, the bitsets of its variables and of its literals."""

_TIE = 1e-7
"""Of two clauses with one score, that with fewer negatives is refined first."""


class Candidate(NamedTuple):
    """Some literals of a bottom clause, and the examples that they cover."""

    bottom: Bottom
    chosen: Row
    cover: int

    @property
    def literals(self) -> tuple[Literal, ...]:
        """The body."""
        return tuple(self.bottom.body[at] for at in self.chosen)


class Judge(Protocol):
    """What the cover loop knows and the search does not."""

    prunes: bool

    def pruned(self, bottom: Bottom, chosen: Row) -> bool:
        """Whether the user's prune rules drop a clause and its refinements."""

    def cover(self, coverage: Coverage, bottom: Bottom, chosen: Row, examples: int) -> int | None:
        """The examples that a recursive or impure clause covers, or None if many of its proofs do not end."""

    def admits(self, candidate: Candidate) -> bool:
        """Whether a clause that would be the best so far keeps the integrity constraints."""


class Aim(NamedTuple):
    """What one search is after. The first three are bitsets of examples.

    `against` counts in the score, and `negatives` towards `noise`. `good` is told of each clause that is
    complete and within the noise, and says whether it meets the other settings.
    """

    wanted: int
    against: int
    negatives: int
    score: Score
    floor: float
    least: int
    noise: Callable[[int], float]
    good: Callable[[Bottom, Row, int], bool]
    length: int
    nodes: int


class Search:
    """One search. `unjoinable` is the bitset of the literals that only the prover can test."""

    def __init__(self, bottom: Bottom, coverage: Coverage, unjoinable: int, aim: Aim, judge: Judge) -> None:
        self.bottom, self.coverage, self.unjoinable = bottom, coverage, unjoinable
        self.aim, self.judge = aim, judge
        self.best: Candidate | None = None
        self.best_score = aim.floor
        self.nodes = 0
        self._most_noise = aim.noise(aim.wanted.bit_count())
        self._open: list[tuple[float, int, Row, int, Parts, int, list[int]]] = []
        self._leasts: dict[int, int] = {}
        self._parts: dict[int, Part] = {}
        self._outputs = bottom.head.uses & ~bottom.head.needs
        self._by_needs: dict[int, int] = {}
        for index, literal in enumerate(bottom.body):
            self._by_needs[literal.needs] = self._by_needs.get(literal.needs, 0) | 1 << index
        self._ready: dict[int, int] = {}
        self._distances: dict[int, int] = {}

    def run(self, barred: int = 0) -> None:
        """Search without the `barred` literals until the clauses or the nodes run out.

        `best` stands even after an interruption.
        """
        head = self.bottom.head
        if self.judge.prunes and self.judge.pruned(self.bottom, ()):
            return
        cover = self.coverage.of_head(head.places)
        rank = self._weigh((), head.needs, cover, (cover & self.aim.wanted).bit_count(), 0)
        if rank is not None:
            self._open.append((rank, 0, (), head.needs, (), cover, [barred]))
        while self._open and self.nodes < self.aim.nodes:
            self.coverage.tick()
            self._refine(*heappop(self._open)[2:])

    def _refine(self, chosen: Row, bound: int, parts: Parts, cover: int, inherited: list[int]) -> None:
        """Try each literal that may follow a clause. `inherited` holds the bitset of ruinous literals.

        This is the learner's inner loop, so the test of a cached part is written out in it.
        """
        aim, body, known, test = self.aim, self.bottom.body, self._parts, self.coverage.test
        wanted, size, equalities = cover & aim.wanted, len(chosen) + 1, self.bottom.equalities
        length = size - bisect_left(chosen, equalities)
        if (least := self._least(size)) > (most := wanted.bit_count()):
            return
        options = self._options(chosen, bound, length, inherited[0])
        ruinous, local = inherited.copy(), ~self.bottom.head.uses
        slow = -1 if self.unjoinable and any(self.unjoinable >> at & 1 for at in chosen) else self.unjoinable
        while options and least <= most and self.nodes < aim.nodes:
            group = bit = options & -options
            options ^= bit
            index = bit.bit_length() - 1
            uses, child = body[index].uses, (*chosen, index)
            variables = uses & local
            self.nodes += 1
            if bit & slow:
                count, covered = self._proved(child, cover, least)
            else:
                for shared, literals in parts:
                    if shared & uses:
                        group |= literals
                        variables |= shared
                part = known.get(group)
                if part is None:
                    part = known[group] = self.coverage.part([body[at] for at in child if group >> at & 1])
                if untried := part.untried & wanted:
                    test(part, untried)
                count = (part.proved & wanted).bit_count()
                if count >= least and (untried := part.untried & cover):
                    test(part, untried)
                covered = part.proved & cover
                if count < least or (covered == cover and not (variables or uses & ~bound)):
                    ruinous[0] |= bit  # It loses too much, or tests only the head and to no effect.
                    continue
            if count < least:
                continue
            best = self.best
            rank = self._weigh(child, bound | uses, covered, count, length - (index < equalities))
            if rank is not None:
                after = (*[pair for pair in parts if not pair[1] & group], (variables, group))
                heappush(self._open, (rank, self.nodes, child, bound | uses, after, covered, ruinous))
            if best is not self.best:
                least = self._least(size)

    def _options(self, chosen: Row, bound: int, length: int, ruinous: int) -> int:
        """The literals that may come next, where one that is no equality makes the body `length` long."""
        bottom, start = self.bottom, chosen[-1] + 1 if chosen else 0
        options = (self._ready_for(bound) & ~ruinous) >> start << start
        if length > self.aim.length:
            options &= (1 << bottom.equalities) - 1
        for index in members(options if self._outputs or self.judge.prunes else 0):
            needed = length - (index < bottom.equalities) + self._distance(bound | bottom.body[index].uses)
            if needed > self.aim.length or (
                self.judge.prunes and self.judge.pruned(bottom, (*chosen, index))
            ):
                options ^= 1 << index
        return options

    def _proved(self, chosen: Row, cover: int, least: int) -> tuple[int, int]:
        """How many wanted examples the prover finds a clause to cover and, if enough, its whole cover."""
        wanted = cover & self.aim.wanted
        covered = self.judge.cover(self.coverage, self.bottom, chosen, wanted)
        if covered is None or covered.bit_count() < least:
            return 0, 0
        others = self.judge.cover(self.coverage, self.bottom, chosen, cover ^ wanted)
        return (0, 0) if others is None else (covered.bit_count(), covered | others)

    def _weigh(self, chosen: Row, bound: int, cover: int, count: int, length: int) -> float | None:
        """Keep a clause if it is the best. The result is its rank for refinement, if that may pay."""
        aim, size = self.aim, len(chosen)
        against = (cover & aim.against).bit_count()
        if self._outputs & ~bound:
            return self._distance(bound) - aim.score(count, against, size)
        wrong = against if aim.against == aim.negatives else (cover & aim.negatives).bit_count()
        allowed = wrong <= self._most_noise and count >= aim.least and wrong <= aim.noise(count)
        if allowed and aim.good(self.bottom, chosen, cover):
            score, found = aim.score(count, against, size), Candidate(self.bottom, chosen, cover)
            if score > self.best_score and self.judge.admits(found):
                self.best, self.best_score = found, score
                self._leasts.clear()
        if length >= aim.length > 0 or count < self._least(size + 1):
            return None
        return _TIE * against - aim.score(count, against, size)

    def _least(self, size: int) -> int:
        """The fewest wanted examples with which a clause of some size could still be the best."""
        if size not in self._leasts:
            aim = self.aim
            counts = range(aim.wanted.bit_count() + 1)
            self._leasts[size] = bisect_right(
                counts, self.best_score, aim.least, key=lambda p: aim.score(p, 0, size)
            )
        return self._leasts[size]

    def _ready_for(self, bound: int) -> int:
        """The literals whose inputs are among some variables."""
        if bound not in self._ready:
            self._ready[bound] = sum(
                [found for needs, found in self._by_needs.items() if needs & bound == needs]
            )
        return self._ready[bound]

    def _distance(self, bound: int) -> int:
        """A lower bound on the literals that it takes to bind the head's outputs."""
        if bound not in self._distances:
            body, reached, distance = self.bottom.body, bound, 0
            for literal in body[: self.bottom.equalities]:
                reached |= literal.uses
            while self._outputs & ~reached and distance <= self.aim.length:
                before, distance = reached, distance + 1
                for index in members(self._ready_for(reached)):
                    reached |= body[index].uses
                if reached == before:
                    distance = self.aim.length + 1
            self._distances[bound] = distance
        return self._distances[bound]
