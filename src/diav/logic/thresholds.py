"""Literals that compare a number with a constant, such as `at_least(B,80)`.

Progol takes the constant from the seed, so it cannot learn an interval, and its bounds are no wider
than one example. Here a bottom clause also gets bounds from other positives, and `polish` then moves
the bounds of a clause to where they do best.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from diav.logic.bottom import Bottom, Literal
from diav.logic.join import BY_ORDER
from diav.logic.modes import Mode
from diav.logic.tables import BOUND, Tables
from diav.logic.terms import Term

_MOST_EACH = 3
_ROOMY, _ROOMY_WITH_NOISE = 400, 80
"""The literals up to which a bottom clause borrows. A wider search of noisy examples mostly fits noise."""

_Slot = tuple[Term, Term, int]
"""A comparison, and the predicate and place that its number comes from."""


class Thresholds:
    """The comparisons among some modes, and the constants that positives have lent to them."""

    def __init__(self, tables: Tables, modes: Iterable[Mode], noisy: bool) -> None:
        self.tables, self._roomy = tables, _ROOMY_WITH_NOISE if noisy else _ROOMY
        self.relations = {
            mode.atom: relation
            for mode in modes
            if sorted(place.sign for place in mode.places) == ["#", "+"]
            and (relation := tables.relation(mode.atom, (BOUND, BOUND))).kind == BY_ORDER
        }
        self._lent: dict[_Slot, set[int]] = {}

    def constant(self, literal: Literal) -> int | None:
        """The term that a literal compares with, if it is a threshold."""
        if literal.template not in self.relations or not min(literal.places) < 0 <= max(literal.places):
            return None
        number = ~min(literal.places)
        return number if self.tables.numbers[number, 0] else None

    def moved(self, literal: Literal, number: int) -> Literal:
        """A threshold with another constant."""
        return literal._replace(places=tuple(~number if place < 0 else place for place in literal.places))

    def _is_looser(self, literal: Literal, number: int) -> bool:
        own = ~min(literal.places)
        call = tuple(number if place < 0 else own for place in literal.places)
        return number != own and bool(self.relations[literal.template][call])

    def line(self, literal: Literal) -> list[int]:
        """The known numbers that a threshold may take, from the tightest to the loosest."""
        kinds, values = self.tables.numbers[: len(self.tables.terms)].T
        own = ~min(literal.places)
        for sign in (1, -1):
            taken = np.zeros(len(kinds), bool)
            for kind in (1, 2):  # A comparison may accept floats and refuse integers.
                beyond = np.flatnonzero((kinds == kind) & (sign * values > sign * values[own]))
                if len(beyond) and self._is_looser(literal, int(beyond[0])):
                    taken |= kinds == kind
            if taken.any():
                numbers = np.flatnonzero(taken)
                line: list[int] = numbers[np.argsort(sign * values[numbers], kind="stable")].tolist()
                return line
        return []

    def _slots(self, bottom: Bottom) -> Iterator[tuple[int, _Slot, int]]:
        """Where each threshold stands in a body, with its slot and its constant."""
        sources: dict[int, tuple[Term, int]] = {}
        for at, literal in enumerate((bottom.head, *bottom.body), -1):
            if (number := self.constant(literal)) is not None and at >= 0:
                yield at, (literal.template, *sources[max(literal.places)]), number
            for place, variable in enumerate(literal.places):
                sources.setdefault(variable, (literal.template, place))

    def room(self, bottom: Bottom) -> int:
        """How many constants each threshold of a bottom clause may borrow."""
        spare = self._roomy - len(bottom.body)
        count = sum(1 for _ in self._slots(bottom)) if self.relations and spare > 0 else 0
        return count and min(_MOST_EACH, spare // count)

    def lend(self, bottom: Bottom) -> None:
        """Take note of a positive's constants."""
        for _, slot, number in self._slots(bottom):
            self._lent.setdefault(slot, set()).add(number)

    def widened(self, bottom: Bottom) -> Bottom:
        """A bottom clause in which each threshold is followed by looser ones, the loosest among them."""
        room, body = self.room(bottom), list(bottom.body)
        for at, slot, own in reversed(list(self._slots(bottom))):
            literal, values = body[at], self.tables.numbers[:, 1]
            looser = [number for number in self._lent.get(slot, ()) if self._is_looser(literal, number)]
            looser.sort(key=lambda number: (-abs(values[number] - values[own]), number))
            body[at + 1 : at + 1] = [self.moved(literal, number) for number in spread(looser, room)]
        return bottom._replace(body=tuple(dict.fromkeys(body)))


def spread(items: Sequence[int], count: int) -> list[int]:
    """Up to `count` items at even distances, from the first on."""
    return list(dict.fromkeys(items[at * len(items) // count] for at in range(count if items else 0)))
