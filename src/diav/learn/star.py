"""The STAR method: strict AQ, whose covers are complete and consistent.

After Michalski (1969), as section 6 of the DIAV 2.0 manual (Wnek, 1995) demonstrates it. Sets of
examples and of levels are Python integers used as bitsets. The manual has only discrete attributes;
here a number is extended up to the last border before the negative example's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, compress, islice
from operator import or_
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.condition import Condition
from diav.core.errors import DiavError
from diav.core.rule import Rule
from diav.jit.bits import members
from diav.jit.progress import report
from diav.learn.levels import Levels

Criterion = Literal["new", "total", "conditions"]
"""More positives not yet covered, more positives in all, fewer conditions."""
MOST_LISTED = 3
"""A set of more values is written with `<>` where that is shorter."""
MOST_RULE_ROWS = 10**10
"""A cover that is on course for more rules times rows is refused: it would take hours and gigabytes."""
_COURSE = 100
"""The latest rules, by whose new examples that is judged."""
_CACHED_BITS = 1 << 29
_MANY = 12
"""Among more attributes than this, it pays to count before any complex is made."""
Run = tuple[int, int, int]
"""An attribute, and the first and last of some of its levels."""


class Complex(NamedTuple):
    """A conjunction, and the examples that it covers."""

    excluded: int
    """The levels that it leaves out: a bit for each level of each attribute in turn."""
    tested: int
    """The attributes that have such a level."""
    rows: int

    def within_another(self, others: Sequence["Complex"]) -> bool:
        """Whether one of the others, not counting this one, covers every cell that this one does."""
        excluded, tested, _ = self
        for other in others:
            if (
                other is not self
                and other.tested | tested == tested
                and other.excluded | excluded == excluded
            ):
                return True
        return False

    def meet(self, other: "Complex") -> "Complex":
        """The conjunction of both."""
        return Complex(self.excluded | other.excluded, self.tested | other.tested, self.rows & other.rows)


class Step(NamedTuple):
    """The state of a search, with examples as row numbers. With no `negative`, the star is finished."""

    cover: tuple[Complex, ...]
    seed: int
    star: tuple[Complex, ...]
    negative: int | None
    """The example that the star is about to be extended against."""


def bitset(flags: NDArray[np.bool_]) -> int:
    """The set of the positions that are flagged."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def flags_of(bits: int, count: int) -> NDArray[np.bool_]:
    """A flag for each of the first `count` positions of a set."""
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(bool)


def rows_of(complexes: Sequence[Complex]) -> int:
    """The examples that any of the complexes covers."""
    return reduce(or_, (member.rows for member in complexes), 0)


def _first(rows: int) -> int:
    return (rows ^ (rows - 1)).bit_length() - 1


class StarSearch:
    """AQ over fixed examples. `columns[a][i]` is the level of attribute `a` in example `i`."""

    def __init__(
        self,
        attributes: Sequence[Levels],
        columns: Sequence[NDArray[Any]],
        maxstar: int | None,
        prefer: Sequence[Criterion],
    ) -> None:
        self.attributes, self.columns, self.maxstar, self.prefer = attributes, columns, maxstar, prefer
        self.everything = (1 << len(columns[0])) - 1
        self._starts = [0, *accumulate(attribute.size for attribute in attributes)]
        room = _CACHED_BITS // (self._starts[-1] + len(columns[0]) + 8192) + 1
        self._without, self._worded = (
            lru_cache(room)(self._complex_without),
            lru_cache(room)(self._conditions),
        )
        widest = max(attribute.size for attribute in attributes)
        self._cells = np.stack(columns, 1, dtype=np.min_scalar_type(widest), casting="unsafe")

    def cover(self, positives: int, negatives: int) -> tuple[Complex, ...]:
        """Complexes that cover every positive and no negative. None may equal a negative."""
        return tuple(self.members(positives, negatives))

    def members(self, positives: int, negatives: int) -> Iterator[Complex]:
        """The complexes of `cover`, each as soon as it is found."""
        left = [positives.bit_count()]
        uncovered = positives
        for step in self.steps(positives, negatives):
            if step.negative is None:
                yield step.star[0]
                uncovered &= ~step.star[0].rows
                left.append(uncovered.bit_count())
                _check_course(left, len(self._cells))

    def steps(self, positives: int, negatives: int) -> Iterator[Step]:
        """Every step of the search. The best complex of each finished star joins the cover."""
        cover: tuple[Complex, ...] = ()
        uncovered = positives
        while uncovered:
            seed = _first(uncovered)
            for star, negative in self.stars(seed, negatives, positives, uncovered):
                yield Step(cover, seed, star, negative)
            cover += (star[0],)
            uncovered &= ~star[0].rows
            report("covering", 1 - uncovered.bit_count() / positives.bit_count())

    def stars(
        self, seed: int, negatives: int, positives: int, uncovered: int
    ) -> Iterator[tuple[tuple[Complex, ...], int | None]]:
        """The partial stars of a seed, best first, each with the nearest negative that it still covers."""
        levels = enumerate(self._cells[seed].tolist())
        differing = [self._without(a, level, level).rows for a, level in levels]
        distance = _tally(differing)
        star: tuple[Complex, ...] = (Complex(0, 0, self.everything),)
        while left := negatives & rows_of(star):
            negative = _nearest(left, distance, differing)
            yield star, negative
            counted = {"new": uncovered, "total": positives}.get(next(iter(self.prefer), ""))
            star = self.best(self.extend(star, seed, negative, counted)[0], positives, uncovered)
        yield star, None

    def extend(
        self, star: Sequence[Complex], seed: int, negative: int, counted: int | None = None
    ) -> tuple[list[Complex], list[Complex]]:
        """The ways to leave a negative out of each complex while keeping the seed in.

        Returns the maximal ones, and those that lie within another. Given the examples that are
        `counted` first in choosing among them, it may leave out those that cannot be chosen.
        """
        kept, dropped = self._cells[seed], self._cells[negative]
        runs = {
            self._starts[a] + drop: (a, *self._to_exclude(self.attributes[a], kept.item(a), drop))
            for a in (kept != dropped).nonzero()[0].tolist()
            for drop in [dropped.item(a)]
        }
        # A new complex excludes one level of the negative, so only those that exclude it can subsume it.
        alike: dict[int, list[Complex]] = {level: [] for level in runs}
        if counted is not None and self.maxstar and len(runs) > _MANY + self.maxstar:
            sets = [member.rows & counted for member in star if member.rows >> negative & 1]
            runs = self._promising(runs, sets, self.maxstar)
        extensions = {level: self._without(*run) for level, run in runs.items()}
        extended: list[tuple[Complex, Sequence[Complex]]] = []
        bit = 1 << negative
        for member in star:
            if not member.rows & bit:
                extended.append((member, ()))
                alike[next(level for level in alike if member.excluded >> level & 1)].append(member)
                continue
            for level, extension in extensions.items():
                if (new := member.meet(extension)) not in alike[level]:
                    extended.append((new, alike[level]))
                    alike[level].append(new)
        maximal: list[Complex] = []
        subsumed: list[Complex] = []
        for member, rivals in extended:
            (subsumed if member.within_another(rivals) else maximal).append(member)
        return maximal, subsumed

    def _promising(self, runs: dict[int, Run], sets: list[int], count: int) -> dict[int, Run]:
        """The runs whose exclusion leaves most of one of the sets: so many, and any that tie with them."""
        tested, low, high = np.array(list(runs.values())).T
        low, span = low.astype(self._cells.dtype), (high - low).astype(self._cells.dtype)
        most = np.zeros(len(runs), np.intp)
        for rows in sets:
            cells = self._cells[flags_of(rows, len(self._cells))].take(tested, axis=1)
            # Levels have no sign, so those below a run wrap round to above it.
            most = np.maximum(most, np.count_nonzero(cells - low > span, axis=0))
        return dict(compress(runs.items(), (most >= np.partition(most, -count)[-count]).tolist()))

    @staticmethod
    def _to_exclude(attribute: Levels, keep: int, drop: int) -> tuple[int, int]:
        """The first and last level to give up: the negative's own and, on a scale, all beyond it."""
        if attribute.takes_sets or drop == attribute.known:
            return drop, drop
        if keep == attribute.known:
            return 0, attribute.known - 1
        return (0, drop) if drop < keep else (drop, attribute.known - 1)

    def best(self, complexes: list[Complex], positives: int, uncovered: int) -> tuple[Complex, ...]:
        """The `maxstar` most preferred complexes, best first. Among equals, the earlier."""

        def cost(member: Complex, criterion: Criterion) -> int:
            if criterion == "conditions":
                return member.tested.bit_count()
            return -(member.rows & (uncovered if criterion == "new" else positives)).bit_count()

        def ranked(members: list[Complex], criteria: Sequence[Criterion]) -> Iterator[Complex]:
            """Counting is slow, so a later criterion is asked only to break a tie that matters."""
            if len(members) == 1 or not criteria:
                yield from members
                return
            ties = defaultdict(list)
            for member in members:
                ties[cost(member, criteria[0])].append(member)
            for key in sorted(ties):
                yield from ranked(ties[key], criteria[1:])

        return tuple(islice(ranked(complexes, self.prefer), self.maxstar))

    def _complex_without(self, attribute: int, low: int, high: int) -> Complex:
        """The complex that excludes just a run of one attribute's levels."""
        column = self.columns[attribute]
        levels = ((2 << high) - (1 << low)) << self._starts[attribute]
        return Complex(levels, 1 << attribute, bitset((column < low) | (column > high)))

    def rule(self, member: Complex, label: str | None = None) -> Rule:
        """A complex in the user's words. Short sets are listed, as the manual lists them."""
        conditions = []
        for a in members(member.tested):
            excluded = member.excluded >> self._starts[a] & (1 << self.attributes[a].size) - 1
            conditions += self._worded(a, excluded)
        return Rule(tuple(conditions), label)

    def _conditions(self, attribute: int, excluded: int) -> list[Condition]:
        mask = ~flags_of(excluded, self.attributes[attribute].size)
        return self.attributes[attribute].conditions(mask, negate=bool(mask.sum() > MOST_LISTED))

    def cube(self, member: Complex) -> NDArray[np.bool_]:
        """The levels that a complex allows."""
        return ~flags_of(member.excluded, self._starts[-1])

    def complex(self, cube: NDArray[np.bool_]) -> Complex:
        """The complex that allows the flagged levels."""
        masks = np.split(cube, self._starts[1:-1])
        covered = np.all([mask[column] for mask, column in zip(masks, self.columns, strict=True)], axis=0)
        return Complex(bitset(~cube), bitset(np.array([not mask.all() for mask in masks])), bitset(covered))


def _tally(sets: Sequence[int]) -> list[int]:
    """How many of the sets hold each example, in binary: one bitset per digit, the lowest first."""
    digits = [0] * len(sets).bit_length()
    for carry in sets:
        for place, digit in enumerate(digits):
            digits[place], carry = digit ^ carry, digit & carry
    return digits


def _nearest(rows: int, distance: list[int], differing: list[int]) -> int:
    """The row that differs from the seed in the fewest attributes, then in the earliest ones."""
    for digit in reversed(distance):
        rows = rows ^ (rows & digit) or rows
    for differs in differing:
        if narrower := rows & differs:
            rows = narrower
            if rows == 1 << (last := rows.bit_length() - 1):
                return last
    return _first(rows)


def _check_course(left: list[int], rows: int) -> None:
    """Refuse a cover that is growing too long, given the examples that were left after each rule."""
    if len(left) > _COURSE:
        needed = len(left) + left[-1] * _COURSE // (left[-1 - _COURSE] - left[-1])
        if needed * rows > MOST_RULE_ROWS:
            raise DiavError(
                f"a strict cover is on course for {needed:,} rules, and with {rows:,} rows it may have "
                f"{MOST_RULE_ROWS // rows:,}. Leave strict out to tolerate noise, or use fewer rows."
            )
