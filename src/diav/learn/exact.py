"""Minimum covers: all primes, then the covering problem as an integer program.

After Quine (1952) and McCluskey (1956). Essential primes are taken first, and what is left goes to
HiGHS in place of Petrick's method. A minimum has the fewest terms and, of those, the fewest conditions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.concept import Concept
from diav.core.covers import MOST_LISTED_CELLS, rules_of
from diav.core.cube_search import Flags
from diav.core.errors import DiavError, count_text, plural
from diav.core.formula import moved, support
from diav.core.minimiser import condition_counts, cover_cost, minimise_cells
from diav.core.rule import Rule
from diav.core.space import Space
from diav.jit.bits import pack, unpack
from diav.jit.kernel import clock
from diav.jit.pace import aside
from diav.learn.options import LARGEST, check_count
from diav.learn.primes import prime_cubes

TIME_LIMIT = 10.0
MOST_COVERS = 100
MOST_PAIRS = 1 << 28
"""The most primes times cells to cover. Each takes a bit, and for a moment a byte."""
_TIMED_OUT = "the time limit was reached"
_OPTIMAL, _INFEASIBLE = 0, 2


class Found(NamedTuple):
    """Covers as cubes, the cheapest first."""

    covers: list[Flags]
    proved: bool
    """Whether no cover has fewer terms."""
    stopped: str = ""
    """Why the search ended early, if it did."""


@dataclass(frozen=True)
class Covers:
    """Covers of a concept with equally few rules, those with the fewest conditions first."""

    covers: list[list[Rule]]
    proved: bool
    """Whether no cover has fewer rules."""
    complete: bool
    """Whether these are all such covers by primes."""
    note: str
    """The same in words."""

    @property
    def rules(self) -> list[Rule]:
        """The first cover."""
        return self.covers[0]


def minimum_cover(
    concept: Concept, dont_care: Concept | None = None, time_limit: float = TIME_LIMIT
) -> Covers:
    """The fewest rules for a concept or, when the seconds run out, the best so far.

    >>> space = Space.of({"a": "01", "b": "01"})
    >>> found = minimum_cover(space.concept("[a=1][b=1]"), dont_care=space.concept("[a=1][b=0]"))
    >>> found.rules, found.proved
    ([<Rule [a=1]>], True)
    """
    space, on, off = _listed(concept, dont_care)
    found = exact_covers(space, on, off, deadline_after(time_limit))
    return Covers([rules_of(space, found.covers[0])], found.proved, False, verdict(found))


def minimal_covers(
    concept: Concept,
    dont_care: Concept | None = None,
    time_limit: float = TIME_LIMIT,
    most: int = MOST_COVERS,
) -> Covers:
    """Every cover of a concept by the fewest primes, or the first `most` of them."""
    return listed_covers(*_listed(concept, dont_care), time_limit, most)


def listed_covers(space: Space, on: NDArray[Any], off: NDArray[Any], time_limit: float, most: int) -> Covers:
    """The same for cells to cover and cells to avoid."""
    check_count("most", most)
    found = exact_covers(space, on, off, deadline_after(time_limit), most + 1)
    covers = [rules_of(space, cubes) for cubes in found.covers[:most]]
    complete = not found.stopped and len(found.covers) <= most
    if not found.proved:
        note = verdict(found)
    elif complete:
        note = f"The minimum is proved, and there {'is' if len(covers) == 1 else 'are'} exactly "
        note += f"{plural(len(covers), 'minimal cover')}."
    else:
        note = f"The minimum is proved. The list stops at {plural(len(covers), 'minimal cover')}: "
        note += f"{found.stopped}." if found.stopped else "there are more."
    return Covers(covers, found.proved, complete, note)


def verdict(found: Found) -> str:
    """Whether the minimum was proved, in a sentence."""
    if not found.proved:
        return f"The minimum is not proved: {found.stopped}. This is the best cover so far."
    return "The minimum is proved" + (
        f" for rules, but not conditions: {found.stopped}." if found.stopped else "."
    )


def deadline_after(time_limit: float) -> float:
    """The reading of `clock` so many seconds from now."""
    if not (isinstance(time_limit, Real) and time_limit > 0):
        raise DiavError(f"time_limit must be a number of seconds above 0, not {time_limit!r}.")
    return clock() + min(time_limit, LARGEST)


def exact_covers(
    space: Space, on: NDArray[Any], off: NDArray[Any], deadline: float, most: int = 1, seed: int | None = None
) -> Found:
    """Up to `most` minimum covers of the cells `on` that avoid `off`. The heuristic's is the fallback."""
    fallback = minimise_cells(space, on, off, seed)
    if not len(on) or not len(off):
        return Found([fallback], True)
    try:
        primes = prime_cubes(~Concept.from_cells(space, off), intervals=True, deadline=deadline)
    except TimeoutError:
        return Found([fallback], False, _TIMED_OUT)
    except DiavError:
        return Found([fallback], False, "there are too many primes to list")
    if len(primes) * len(on) > MOST_PAIRS:
        return Found([fallback], False, f"{len(primes):,} primes of {len(on):,} cells are too many to solve")
    if seed is not None:
        primes = primes[np.random.default_rng(seed).permutation(len(primes))]
    chart = _Chart(space, primes, on, deadline)
    covers = [cover for _, cover in zip(range(most), chart.covers(), strict=False)]
    if chart.stopped and (not covers or cover_cost(space, fallback) < cover_cost(space, covers[0])):
        covers = [fallback]
    return Found(covers, chart.proved, chart.stopped)


def _listed(concept: Concept, dont_care: Concept | None) -> tuple[Space, NDArray[Any], NDArray[Any]]:
    """The attributes that matter, with the cells inside and outside."""
    free = concept.space.concept() if dont_care is None else dont_care
    on, off = concept - free, ~(concept | free)
    tested = sorted({*support(on.formula, on.space), *support(off.formula, on.space)}) or [0]
    small = on.space.select(on.space.names[index] for index in tested)
    if small.n_cells > MOST_LISTED_CELLS:
        raise DiavError(
            f"the concept's attributes have {count_text(small.n_cells)} combinations, and exact minimisation "
            f"takes {MOST_LISTED_CELLS:,}. Use the heuristic minimiser, or fewer attributes."
        )
    places = {index: place for place, index in enumerate(tested)}
    inside, outside = (Concept(small, moved(c.formula, on.space, small, places)).cells() for c in (on, off))
    return small, inside, outside


class _Chart:
    """Which prime holds which cell, without the essential primes and the cells that they hold."""

    def __init__(self, space: Space, primes: Flags, on: NDArray[Any], deadline: float) -> None:
        self.primes, self.deadline, self.proved, self.stopped = primes, deadline, False, ""
        having, words = pack(primes.T), np.tile(pack(np.ones(len(primes), bool)), (len(on), 1))
        for part, levels in zip(space.parts, on.T, strict=True):
            words &= having[part][levels]
        words = np.unique(words, axis=0)
        holds = unpack(words, len(primes))
        self.essential = holds[holds.sum(axis=1) == 1].any(axis=0)
        holds = holds[~holds[:, self.essential].any(axis=1)]
        self.open = np.flatnonzero(holds.any(axis=0))
        self.holds, self.costs = holds[:, self.open], condition_counts(space, primes[self.open])

    def covers(self) -> Iterator[Flags]:
        """The minimum covers by rising conditions. One found as time runs out may not be a minimum."""
        if not len(self.holds) or self.holds.all():
            # At most one more prime is needed and any will do, which spares importing SciPy.
            self.proved = True
            choices = [[at] for at in np.argsort(self.costs, kind="stable")] or [[]]
            yield from map(self._cover, choices)
            return
        ones = np.ones(len(self.open))
        chosen = self._solve(ones, [])
        if chosen is None:
            return
        self.proved, terms = not self.stopped, len(chosen)
        limits: list[tuple[Any, int]] = [(ones, terms)]
        if self.proved and np.ptp(self.costs):
            chosen = min(chosen, self._solve(self.costs, limits) or chosen, key=lambda c: self.costs[c].sum())
        while chosen is not None:
            yield self._cover(chosen)
            limits.append((np.bincount(chosen, minlength=len(ones)), terms - 1))
            chosen = None if self.stopped else self._solve(self.costs, limits)

    def _cover(self, chosen: list[Any]) -> Flags:
        taken = self.essential.copy()
        taken[self.open[chosen]] = True
        cubes: Flags = self.primes[taken]
        return cubes

    def _solve(self, costs: NDArray[Any], limits: list[tuple[Any, int]]) -> list[int] | None:
        """The cheapest primes that hold every cell, where each row of `limits` has its most."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import csr_array

        constraints = [LinearConstraint(csr_array(self.holds), 1, np.inf)]
        if limits:
            rows, mosts = zip(*limits, strict=True)
            constraints.append(LinearConstraint(csr_array(np.array(rows)), -np.inf, mosts))
        options = {"time_limit": max(self.deadline - clock(), 0.0), "mip_rel_gap": 0}
        # HiGHS cannot be interrupted, and may overrun its limit.
        result = aside(
            lambda: milp(costs, integrality=1, bounds=Bounds(0, 1), constraints=constraints, options=options),
            "Solving the covering problem",
            self.deadline + 1,
        )
        if result is None or result.status not in (_OPTIMAL, _INFEASIBLE):
            self.stopped = _TIMED_OUT if clock() > self.deadline - 0.1 else "the solver failed"
        return None if result is None or result.x is None else np.flatnonzero(result.x > 0.5).tolist()
