"""Random instances of a target, which stand in for negative examples.

As in Muggleton, "Learning from positive data" (1996), each place of a head mode is drawn from its type,
read as a stochastic logic program. Here a type's clauses are equally likely, and a small set of
instances is listed in full instead of sampled.
"""

from collections.abc import Sequence
from itertools import product
from math import prod

from diav.logic.bindings import Ref, Trail, frozen, thawed, undo, unify
from diav.logic.modes import Mode, place_values
from diav.logic.prover import Prover
from diav.logic.terms import Clause, Key, Term, Var, is_callable, is_ground, key_of, substitute

_FEW = 1000
_TRIES = 10
_MOST_STEPS = 200


def instances(modes: Sequence[Mode], examples: Sequence[Term], count: int, prover: Prover) -> list[Term]:
    """About `count` instances of the head modes that some example fits, or all if they are few."""
    sampler = Sampler(prover)
    seen = _fitting(modes, examples)
    modes = list(seen)
    domains = [[sampler.domain(place.type) for place in mode.places] for mode in modes]
    sizes = [prod(map(len, places)) for places in domains]
    if all(sizes) and sum(sizes) <= max(count, _FEW):
        rows = [(mode, row) for mode, places in zip(modes, domains, strict=True) for row in product(*places)]
    else:
        rows = [(mode, sampler.row(mode, seen[mode])) for mode in prover.random.choices(modes, k=count)]
    return [_instance(mode, row) for mode, row in rows]


def near_misses(modes: Sequence[Mode], examples: Sequence[Term], count: int, prover: Prover) -> list[Term]:
    """Up to `count` examples with one place taken from another, for the modes that have an endless type.

    Random lists never come near the examples, so by them alone a recursive clause is no narrower than
    the same clause without its recursive call.
    """
    wide = [m for m in modes if m.places[1:] and any(prover.program.rules((p.type, 1)) for p in m.places)]
    seen, found = _fitting(wide, examples), []
    for mode in prover.random.choices(list(seen), k=count) if seen else ():
        one, other = prover.random.choices(seen[mode], k=2)
        if one[at := prover.random.randrange(len(one))] != other[at]:
            found.append(_instance(mode, (*one[:at], other[at], *one[at + 1 :])))
    return found


def _fitting(modes: Sequence[Mode], examples: Sequence[Term]) -> dict[Mode, list[list[Term]]]:
    """What the examples have at the places of each mode that some fit."""
    seen = {mode: [v for e in examples if (v := place_values(mode.atom, e)) is not None] for mode in modes}
    return {mode: rows for mode, rows in seen.items() if rows}


def _instance(mode: Mode, row: Sequence[Term]) -> Term:
    return substitute(mode.atom, {Var(at): value for at, value in enumerate(row)})


class Sampler:
    """Draws from the types of a prover's program."""

    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self._clauses: dict[Key, list[Clause]] = {}

    def domain(self, type_: Term) -> list[Term]:
        """The members of a type that is a list of facts. Any other type gives none."""
        program = self.prover.program
        return [] if program.rules((type_, 1)) else [fact[1] for fact in program.facts((type_, 1))]

    def row(self, mode: Mode, seen: Sequence[Sequence[Term]]) -> tuple[Term, ...]:
        """A value for each place. A type that only tests gives a value that an example has in that type."""
        values = []
        for place in mode.places:
            if (value := self.member(place.type)) is None:
                alike = [at for at, other in enumerate(mode.places) if other.type == place.type]
                value = self.prover.random.choice(seen)[self.prover.random.choice(alike)]
            values.append(value)
        return tuple(values)

    def member(self, type_: Term) -> Term:
        """A random member of a type, or None if the type only tests."""
        for _ in range(_TRIES if (type_, 1) in self.prover.program else 0):
            value = Ref()
            if self._derives((type_, value)) and is_ground(member := frozen(value)):
                return member
        return None

    def _derives(self, goal: Term) -> bool:
        """Resolve a goal with random clauses, without going back on a choice."""
        goals, trail = [goal], Trail()
        for _ in range(_MOST_STEPS):
            goal = goals.pop()
            if is_callable(goal) and key_of(goal) in self.prover.program:
                body = self._resolved(goal, trail)
            else:
                answer = next(self.prover.solve(frozen(goal)), None)
                body = () if answer is not None and unify(goal, thawed(answer), trail) else None
            if body is None:
                return False
            if not (goals := goals + list(reversed(body))):
                return True
        return False

    def _resolved(self, goal: Term, trail: Trail) -> Sequence[Term] | None:
        if (key := key_of(goal)) not in self._clauses:
            self._clauses[key] = list(self.prover.program.clauses(key))
        clauses, mark = self._clauses[key], len(trail)
        start = self.prover.random.randrange(len(clauses) or 1)
        for index in range(start - len(clauses), start):
            _, head, *body = thawed((":-", clauses[index].head, *clauses[index].body))
            if unify(head, goal, trail):
                return list(body)
            undo(trail, mark)
        return None
