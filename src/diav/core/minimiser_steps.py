"""The minimiser's steps, each applied to one term of a cover after another.

They ask two things of the function being minimised: whether a cube would hold a cell that must stay out,
and which cells a term alone covers. Listed cells and cubes differ only there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.cube_search import CellIndex, CubeIndex, Flags, Positions, find_cells, find_gap, put, rule_out
from diav.jit.bits import bit, copy, row, unsigned
from diav.jit.kernel import kernel


class Function(NamedTuple):
    """What is to be covered: listed cells, or else whatever the terms and the don't-care cubes hold."""

    listed: bool
    on: CellIndex
    off: CellIndex
    levels: NDArray[np.int32]
    """Shape (cells of `on`, attributes): where each cell's levels lie in a cube."""
    times: NDArray[np.int32]
    """How many terms hold each cell of `on`."""
    cubes: CubeIndex
    """The terms, then the don't-care cubes."""
    bounds: Positions
    """Where each attribute's levels start, and last where they all end."""
    ordered: Positions
    """For each attribute, how many of its levels must stay one interval."""
    found: Positions
    """Room for the positions of cells or terms."""
    probe: Flags
    """Room for a cube."""


class Cover(NamedTuple):
    """Terms, with room for working on one of them."""

    terms: Flags
    kept: Flags
    trial: Flags
    reach: Flags
    """The levels that the term being expanded may yet gain."""


class Choices(NamedTuple):
    """What guides an expansion."""

    waiting: CellIndex
    """One cell of each term that is neither expanded nor absorbed yet."""
    corners: NDArray[np.int32]
    """Shape (terms, attributes): where that cell's levels lie in a cube."""
    single: Flags
    """Which terms have no other cell."""
    attributes: Positions
    """The order in which conditions are dropped."""
    prices: NDArray[np.float64]
    """For each level, a number near 1 that breaks ties."""
    demand: NDArray[np.float64]
    """Room for the number of candidates that have each level."""
    candidates: Positions
    """Room for the terms that an expansion tries to absorb."""
    costs: NDArray[np.float64]


@kernel
def expand(function: Function, cover: Cover, choices: Choices, order: Positions) -> None:
    """Make each term prime, growing it towards other terms, and drop those that it then holds."""
    terms, kept, _, reach = cover
    for term in order:
        if not kept[term]:
            continue
        cube = row(terms, term)
        put(choices.waiting.present, term, False)
        for level in range(len(reach)):
            reach[level] = True
        if _narrow_reach(function, cube, reach):
            _absorb(function, cover, choices, cube)
            _make_prime(function, cover, choices.attributes, cube)
            if not function.listed:
                _enter(function, term, cube)
        for at in range(find_cells(choices.waiting, cube, function.found, len(terms))):
            other = function.found[at]
            if _lies_in(terms, other, cube):
                kept[other] = False
                put(choices.waiting.present, other, False)
                if not function.listed:
                    _withdraw(function, other, cube)


@kernel
def _narrow_reach(function: Function, cube: Flags, reach: Flags) -> bool:
    """Rule out the levels that a cube cannot gain even one at a time. Returns whether any remain."""
    bounds, probe, remain = function.bounds, function.probe, False
    if function.listed:
        rule_out(function.off, cube, reach)
    for attribute in range(len(bounds) - 1):
        start, stop = bounds[attribute], bounds[attribute + 1]
        end = start + function.ordered[attribute]
        low = start
        while low < end and not cube[low]:
            low += 1
        # Outwards from an interval, since it cannot grow past a level that it cannot gain.
        for step in range(stop - start):
            level = low + step if low + step < stop else stop - 1 - step
            if low < end and level < end and level != low:
                reach[level] &= reach[level - 1 if level > low else level + 1]
            if reach[level] and not cube[level]:
                if not function.listed:
                    _slice(cube, start, stop, level, probe)
                    reach[level] = not find_gap(function.cubes, probe)
                remain |= reach[level]
    return remain


@kernel
def _absorb(function: Function, cover: Cover, choices: Choices, cube: Flags) -> None:
    """Grow a cube over one waiting term after another, the cheapest first."""
    terms, _, trial, reach = cover
    candidates, costs = choices.candidates, choices.costs
    count, grown = find_cells(choices.waiting, reach, candidates, len(candidates)), False
    count = _price(cover, choices, cube, count)
    while count:
        best = 0
        for at in range(count):
            if costs[at] < costs[best]:
                best = at
        for level in range(len(cube)):
            trial[level] = cube[level] or terms[candidates[best], level]
        count -= 1
        candidates[best], costs[best] = candidates[count], costs[count]
        _fill_intervals(function, trial)
        if _try(function, trial, cube):
            count, grown = _price(cover, choices, cube, count), True
        elif grown:
            _narrow_reach(function, cube, reach)
            count, grown = _price(cover, choices, cube, count), False


@kernel
def _price(cover: Cover, choices: Choices, cube: Flags, count: int) -> int:
    """Keep the candidates that are in reach and not yet held. A level that many of them need is cheap."""
    terms, reach, candidates, demand = cover.terms, cover.reach, choices.candidates, choices.demand
    corners, single, left = choices.corners, choices.single, 0
    for level in range(len(cube)):
        demand[level] = 0.0
    for at in range(count):
        term = candidates[at]
        if _lies_in(terms, term, reach) and not _lies_in(terms, term, cube):
            candidates[left] = term
            left += 1
            if single[term]:
                for attribute in range(corners.shape[1]):
                    demand[unsigned(corners[term, attribute])] += 1.0
            else:
                for level in range(len(cube)):
                    demand[level] += terms[term, level]
    for level in range(len(cube)):
        demand[level] = 0.0 if cube[level] else choices.prices[level] / max(demand[level], 1.0)
    for at in range(left):
        cost, term = 0.0, candidates[at]
        if single[term]:
            for attribute in range(corners.shape[1]):
                cost += demand[unsigned(corners[term, attribute])]
        else:
            for level in range(len(cube)):
                cost += demand[level] * terms[term, level]
        choices.costs[at] = cost
    return left


@kernel
def _make_prime(function: Function, cover: Cover, attributes: Positions, cube: Flags) -> None:
    """Drop whole conditions where that is possible, then add single levels to the others."""
    bounds, trial, reach = function.bounds, cover.trial, cover.reach
    for attribute in attributes:
        gains, possible = False, True
        for level in range(bounds[attribute], bounds[attribute + 1]):
            gains, possible = gains or not cube[level], possible and reach[level]
        if gains and possible:
            copy(cube, trial)
            for level in range(bounds[attribute], bounds[attribute + 1]):
                trial[level] = True
            _try(function, trial, cube)
    grown = True
    for attribute in attributes:
        start, stop = bounds[attribute], bounds[attribute + 1]
        end, stale = start + function.ordered[attribute], grown
        # Upwards and then downwards, since an interval grows only at its ends.
        for step in range(2 * (stop - start)):
            level = start + step if start + step < stop else 2 * stop - start - step - 1
            touches = (
                level >= end or (level > start and cube[level - 1]) or (level + 1 < end and cube[level + 1])
            )
            if reach[level] and not cube[level] and touches:
                if not function.listed:
                    _slice(cube, start, stop, level, trial)
                    reach[level] = not find_gap(function.cubes, trial)
                elif stale:  # One search answers for all of an attribute's levels.
                    rule_out(function.off, cube, reach)
                    stale = grown = False
                cube[level] = reach[level]
                grown |= reach[level]


@kernel
def tally(function: Function, cover: Cover, order: Positions) -> None:
    """Count the terms that hold each listed cell."""
    for term in order:
        _count(function, row(cover.terms, term), 1)


@kernel
def shrink(function: Function, cover: Cover, partly: bool, order: Positions) -> None:
    """Drop each term that the others make needless. With `partly`, cut the rest down to what is needed."""
    terms, kept, trial, _ = cover
    for term in order:
        if not kept[term]:
            continue
        cube = row(terms, term)
        _withdraw(function, term, cube)
        kept[term] = _own_part(function, cube, trial, partly)
        if kept[term]:
            if partly:
                _fill_intervals(function, trial)
                copy(trial, cube)
            _enter(function, term, cube)


@kernel
def _own_part(function: Function, cube: Flags, hull: Flags, whole: bool) -> bool:
    """Whether a withdrawn term leaves needed cells bare. With `whole`, `hull` becomes their smallest cube."""
    bounds, probe, found = function.bounds, function.probe, function.found
    if function.listed:
        for level in range(len(hull)):
            hull[level] = False
        needed = False
        for at in range(find_cells(function.on, cube, found, len(function.times))):
            if not function.times[found[at]]:
                needed = True
                for attribute in range(len(bounds) - 1):
                    hull[function.levels[found[at], attribute]] = True
        return needed
    copy(cube, hull)
    if not find_gap(function.cubes, hull):
        return False
    for attribute in range(len(bounds) - 1 if whole else 0):
        for level in range(bounds[attribute], bounds[attribute + 1]):
            if cube[level] and not hull[level]:
                _slice(cube, bounds[attribute], bounds[attribute + 1], level, probe)
                if find_gap(function.cubes, probe):
                    for other in range(len(hull)):
                        hull[other] |= probe[other]
    return True


@kernel
def _withdraw(function: Function, term: int, cube: Flags) -> None:
    if function.listed:
        _count(function, cube, -1)
    else:
        put(function.cubes.present, term, False)


@kernel
def _enter(function: Function, term: int, cube: Flags) -> None:
    """Record a term as it now is."""
    if function.listed:
        _count(function, cube, 1)
        return
    put(function.cubes.present, term, True)
    for level in range(len(cube)):
        function.cubes.allowing[term // 64, level] &= ~bit(term % 64)
        if cube[level]:
            function.cubes.allowing[term // 64, level] |= bit(term % 64)


@kernel
def _count(function: Function, cube: Flags, change: int) -> None:
    times, found = function.times, function.found
    for at in range(find_cells(function.on, cube, found, len(times))):
        times[found[at]] += change


@kernel
def _try(function: Function, trial: Flags, cube: Flags) -> bool:
    """Grow a cube into a trial one, unless that holds a cell which must stay uncovered."""
    if function.listed:
        blocked = find_cells(function.off, trial, function.found, 1) > 0
    else:
        copy(trial, function.probe)
        blocked = find_gap(function.cubes, function.probe)
    if not blocked:
        copy(trial, cube)
    return not blocked


@kernel
def _slice(cube: Flags, start: int, stop: int, level: int, result: Flags) -> None:
    """A cube with one attribute, whose levels run from `start` to `stop`, set to one level."""
    copy(cube, result)
    for other in range(start, stop):
        result[other] = other == level


@kernel
def _fill_intervals(function: Function, cube: Flags) -> None:
    for attribute in range(len(function.ordered)):
        low = function.bounds[attribute]
        high = low + function.ordered[attribute] - 1
        while low < high and not cube[low]:
            low += 1
        while low < high and not cube[high]:
            high -= 1
        for level in range(low, high):
            cube[level] = True


@kernel
def _lies_in(terms: Flags, term: int, cube: Flags) -> bool:
    outside = False
    for level in range(len(cube)):
        outside |= terms[term, level] > cube[level]
    return not outside
