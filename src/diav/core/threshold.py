"""Weighted votes as formulas, for spaces in which they cannot be counted cell by cell.

The points are added by a network of full adders (Eén and Sörensson, "Translating Pseudo-Boolean
Constraints into SAT", 2006). Ours adds a constant too, so that the last carry is the comparison.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from diav.core.formula import Combination, Formula, constant
from diav.core.space import Space


def at_least(space: Space, terms: Sequence[tuple[Formula, int]], needed: int) -> Formula:
    """The cells in which the points of the terms that hold add up to enough. Points may be negative."""
    always, never = constant(space, True), constant(space, False)
    needed -= sum(points for _, points in terms if points < 0)
    terms = [
        (term if points > 0 else Combination("diff", always, term), abs(points)) for term, points in terms
    ]
    total = sum(points for _, points in terms)
    if not 0 < needed <= total:
        return always if needed <= 0 else never
    terms = [*terms, (always, (1 << total.bit_length()) - needed)]
    carries: list[Formula] = []
    for place in range(total.bit_length()):
        digits = [term for term, points in terms if points >> place & 1] + carries
        carries = _carries([*digits, never])
    either: Callable[[Formula, Formula], Formula] = partial(Combination, "or")
    return reduce(either, [never, *carries])


def _carries(digits: Sequence[Formula]) -> list[Formula]:
    """What adding up one place's digits carries to the next. A last one without a partner is dropped."""
    running, carries = digits[0], list[Formula]()
    for one, other in zip(digits[1::2], digits[2::2], strict=False):
        either = Combination("xor", one, other)
        carries.append(Combination("or", Combination("and", one, other), Combination("and", running, either)))
        running = Combination("xor", running, either)
    return carries
