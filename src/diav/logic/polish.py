"""Making the most of the clause that a search found: thresholds move, and idle tests go."""

from bisect import bisect_left
from collections.abc import Callable
from functools import reduce
from math import inf, log
from operator import or_

from diav.jit.bits import members
from diav.logic.bottom import Bottom, Literal
from diav.logic.search import Aim, Candidate, Search
from diav.logic.thresholds import Thresholds

Body = tuple[Literal, ...]

_PROBES, _MOST_NUMBERS = 6, 40
_EVIDENCE = 3.0
"""The log of the likelihood ratio that a literal must earn from positives alone: odds of 20 to 1."""


class Polisher:
    """Improves clauses of one head, so that they cover a seed.

    `accurate` says whether a cover meets the settings.
    """

    def __init__(
        self, search: Search, aim: Aim, seed: int, thresholds: Thresholds, accurate: Callable[[int], bool]
    ) -> None:
        self.coverage, self.bottom, self.aim = search.coverage, search.bottom, aim
        self.thresholds, self.accurate, self.judge = thresholds, accurate, search.judge
        self._slow = {search.bottom.body[at].template for at in members(search.unjoinable)}
        self._covers: dict[Body, int] = {}
        self._most_wrong = 0
        self._head, self._seed, self._sampled = search.bottom.head, seed, aim.against != aim.negatives

    def stretched(self, earlier: Candidate) -> Candidate | None:
        """An earlier clause with one number changed, if it then covers the seed and loses no positive."""
        body, needed = earlier.literals, earlier.cover & self.aim.wanted | 1 << self._seed
        for at, literal in enumerate(body if earlier.bottom.head == self._head else ()):
            if self.thresholds.constant(literal) is None:
                others = self._renumbered(literal)[:_MOST_NUMBERS]
            else:
                others = self._reaching(body, at, needed)
            for other in others:
                wider = (*body[:at], other, *body[at + 1 :])
                if self.coverage.of_body(wider, needed) == needed and self._score(wider) > -inf:
                    return self._candidate(wider)
        return None

    def _reaching(self, body: Body, at: int, needed: int) -> list[Literal]:
        """The tightest form of a threshold that covers some examples, unless a gap lies before them."""

        def changed(number: int) -> Body:
            return (*body[:at], self.thresholds.moved(body[at], number), *body[at + 1 :])

        line = self.thresholds.line(body[at])
        first = bisect_left(line, True, key=lambda n: self.coverage.of_body(changed(n), needed) == needed)
        found = map(changed, line[first : first + 1])
        return [wider[at] for wider in found if not self._sampled or self._is_as_dense(body, wider)]

    def _renumbered(self, literal: Literal) -> list[Literal]:
        """A literal with a number from a like literal of the seed's bottom clause, the nearest first."""
        numbers, found = self.coverage.tables.numbers, {}
        for other in (each for each in self.bottom.body if each.template == literal.template):
            for at, (old, new) in enumerate(zip(literal.places, other.places, strict=True)):
                if old != new and max(old, new) < 0 and numbers[~old, 0] and numbers[~new, 0]:
                    places = (*literal.places[:at], new, *literal.places[at + 1 :])
                    found[literal._replace(places=places)] = abs(numbers[~old, 1] - numbers[~new, 1])
        return sorted(found, key=found.__getitem__)

    def polished(self, found: Candidate) -> Candidate:
        """The clause that the search found, or a better one that covers no more negatives."""
        body = start = found.literals
        self._most_wrong = (found.cover & self.aim.negatives).bit_count()
        for at in range(len(body)):
            if opened := self._opened(body, at):
                body = max(body, *opened, key=self._score)
        for at in reversed(range(len(body))):
            if self.thresholds.constant(body[at]) is not None:
                body = self._moved(body, at)
        for at in reversed(range(len(body)) if self._sampled else ()):
            wider = (*body[:at], *body[at + 1 :])
            gains = self._is_linked(wider) and self._cover(wider) & ~self._cover(body) & self.aim.wanted
            if gains and self._is_as_dense(body, wider) and self._evidence(wider, ()) > _EVIDENCE:
                body = wider
        return found if body == start else self._candidate(body)

    def _opened(self, body: Body, at: int) -> list[Body]:
        """The bodies in which a literal has new variables for some constants, as another mode allows."""
        own, used = body[at], reduce(or_, (literal.uses for literal in body), self._head.uses)
        return [
            (*body[:at], other, *body[at + 1 :])
            for other in self.bottom.body
            if (other.template, other.needs) == (own.template, own.needs)
            and other.uses & used == own.uses != other.uses
            and all(old == new or old < 0 <= new for old, new in zip(own.places, other.places, strict=True))
        ]

    def _candidate(self, body: Body) -> Candidate:
        return Candidate(Bottom(self._head, body, 0, False), tuple(range(len(body))), self._cover(body))

    def _cover(self, body: Body) -> int:
        """The examples that a body covers: none, if its proofs do not end."""
        if body not in self._covers:
            self.coverage.tick()
            examples = self.coverage.of_head(self._head.places)
            if any(literal.template in self._slow for literal in body):
                whole = Bottom(self._head, body, 0, False), tuple(range(len(body)))
                self._covers[body] = self.judge.cover(self.coverage, *whole, examples) or 0
            else:
                self._covers[body] = self.coverage.of_body(body, examples)
        return self._covers[body]

    def _score(self, body: Body) -> float:
        aim, cover = self.aim, self._cover(body)
        count = (cover & aim.wanted).bit_count()
        allowed = count >= aim.least and (cover & aim.negatives).bit_count() <= self._most_wrong
        if not (allowed and cover >> self._seed & 1 and self.accurate(cover)):
            return -inf
        return aim.score(count, (cover & aim.against).bit_count(), len(body))

    def _moved(self, body: Body, at: int) -> Body:
        """The body with a threshold at its best constant, or without it."""
        line, without = self.thresholds.line(body[at]), (*body[:at], *body[at + 1 :])

        def at_index(index: int) -> Body:
            return (*body[:at], self.thresholds.moved(body[at], line[index]), *body[at + 1 :])

        if (own := self.thresholds.constant(body[at])) not in line:
            return body
        peak = _peak(line.index(own), len(line), lambda index: self._score(at_index(index)))
        if self._sampled:  # The peak is partly the luck of the sample.
            inner, beyond = at_index(peak), range(peak + 1, len(line))
            peak += bisect_left(beyond, True, key=lambda index: not self._is_as_dense(inner, at_index(index)))
        wanted = self._cover(at_index(peak)) & self.aim.wanted
        tightest = bisect_left(
            range(peak), True, key=lambda index: not wanted & ~self._cover(at_index(index))
        )
        moved = at_index(tightest) if self._score(at_index(tightest)) > -inf else body
        return max(without, moved, key=self._score)

    def _is_as_dense(self, body: Body, wider: Body) -> bool:
        """Whether what a wider body adds has about as many positives to a random instance."""
        return self._score(wider) > -inf and self._evidence(body, wider) <= _EVIDENCE

    def _evidence(self, body: Body, wider: Body) -> float:
        """The log of the likelihood ratio for one density of positives in a body and another around it."""
        inner = self._cover(body)
        table = [
            [(cover & self.aim.wanted).bit_count(), (cover & self.aim.against).bit_count()]
            for cover in (inner, self._cover(wider) & ~inner)
        ]
        rows, columns = list(map(sum, table)), list(map(sum, zip(*table, strict=True)))
        return sum(
            count * log(count * sum(rows) / rows[row] / columns[column])
            for row, counts in enumerate(table)
            for column, count in enumerate(counts)
            if count
        )

    def _is_linked(self, body: Body) -> bool:
        bound = self._head.needs
        for literal in body:
            if literal.needs & ~bound:
                return False
            bound |= literal.uses
        return not self._head.uses & ~bound


def _peak(start: int, size: int, score: Callable[[int], float]) -> int:
    """The last index with the best score, as ever closer probes around the best so far find it."""
    best, step = start, size
    while step > 1:
        step = -(-step // _PROBES)
        probes = range(best + step * _PROBES, best - step * _PROBES - 1, -step)
        best = max((index for index in probes if 0 <= index < size), key=score)
    return best
