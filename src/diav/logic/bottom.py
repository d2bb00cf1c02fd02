"""The bottom clause: the most specific clause in the mode language that covers one example.

After Muggleton, "Inverse entailment and Progol" (1995), algorithm 40. Progol splits variables during
its search. Here every place of the head has a variable of its own, and places that hold one term are
joined by equalities that the search may take or leave. They do not count towards the length limit.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from diav.jit.bits import members
from diav.logic.modes import Mode
from diav.logic.prover import Prover
from diav.logic.sampling import Sampler
from diav.logic.tables import BOUND, Row, Tables, Untabled
from diav.logic.terms import Clause, Key, Term, Var, is_compound, is_ground, renumbered, substitute, variables

EQUAL = ("=", Var(0), Var(1))
MOST_LITERALS = 20_000
MOST_RECALL = 100
"""What Progol takes `*` to mean. It is applied to calls that are not tabled, which may never end."""
_GUESSES = 20
_INEQUALITIES = {(name, 2) for name in ("<", ">", "=<", ">=")}


class Literal(NamedTuple):
    """A mode's atom. Each place holds a variable's number, or `~n` for the term numbered n.

    `needs` and `uses` are bitsets of its input variables and of all its variables.
    """

    template: Term
    places: Row
    needs: int
    uses: int


class Bottom(NamedTuple):
    """A head whose k-th place is variable k, and a body that starts with `equalities` equalities.

    The head's `needs` are its inputs. `cut_short` says that the body reached `MOST_LITERALS`.
    """

    head: Literal
    body: tuple[Literal, ...]
    equalities: int
    cut_short: bool

    @classmethod
    def of_fact(cls, fact: Term) -> "Bottom":
        """The bottom clause that holds a ground fact and nothing else."""
        return cls(Literal(fact, (), 0, 0), (), 0, False)

    def having(self, templates: Container[Term]) -> int:
        """The bitset of the literals that have one of some templates."""
        return sum(1 << at for at, literal in enumerate(self.body) if literal.template in templates)

    def circling(self) -> int:
        """The bitset of the calls of the head's own mode that bring no argument nearer to an end.

        As in Cameron-Jones and Quinlan, "Avoiding pitfalls when learning recursive theories" (1993), a
        call makes progress if it passes, in some place, a value derived from the head's in that place.
        """
        origins, circling = {at: 1 << at for at in members(self.head.needs)}, 0
        for index, (template, places, needs, uses) in enumerate(self.body):
            if template == self.head.template:
                moved = (v != at and origins.get(v, 0) >> at & 1 for at, v in enumerate(places))
                circling |= (not any(moved)) << index
            if index >= self.equalities:
                inputs = reduce(or_, (origins.get(variable, 0) for variable in members(needs)), 0)
                for variable in members(uses & ~needs):
                    origins[variable] = origins.get(variable, 0) | inputs
        return circling

    def clause(self, chosen: Iterable[int], terms: Sequence[Term]) -> Clause:
        """The clause with some of the literals. Equalities on the head's variables are worked into it."""
        head = atom_of(self.head, terms)
        goals = [atom_of(self.body[index], terms) for index in chosen]
        kept: list[Term] = []
        while goals:
            goal = goals.pop(0)
            if binding := _binding(goal, head, kept):
                head, kept, goals = (
                    substitute(head, binding),
                    [substitute(other, binding) for other in kept],
                    [substitute(other, binding) for other in goals],
                )
            elif not (is_compound(goal, "=", 2) and goal[1] == goal[2]):
                kept.append(goal)
        whole = renumbered((":-", head, *kept))
        return Clause(whole[1], whole[2:])


def _binding(goal: Term, head: Term, before: list[Term]) -> dict[Var, Term] | None:
    """What an equality says of a variable of the head, unless it tests what an earlier goal found."""
    if not is_compound(goal, "=", 2):
        return None
    given = set(variables(head))
    found = set(variables(("", *before))) - given
    for one, other in (goal[1:], goal[:0:-1]):
        if one in given and not {one, *found} & set(variables(other)):
            return {one: other}
    return None


def atom_of(literal: Literal, terms: Sequence[Term]) -> Term:
    """A literal as a term."""
    places = {Var(at): Var(place) if place >= 0 else terms[~place] for at, place in enumerate(literal.places)}
    return substitute(literal.template, places)


class _Call:
    """A body mode made ready for many calls. Its answers hold the `-` and `#` places."""

    def __init__(self, mode: Mode, tables: Tables, recursive: bool, commutative: bool) -> None:
        self.mode, self.recursive, self.commutative = mode, recursive, commutative
        self.inputs = [(at, place.type) for at, place in enumerate(mode.places) if place.sign == "+"]
        self.others = [(at, place) for at, place in enumerate(mode.places) if place.sign != "+"]
        numbers = {at: number for number, (at, _) in enumerate(self.others)}
        self.pattern = tuple(numbers.get(at, BOUND) for at in range(len(mode.places)))
        self.tables = tables
        self.relation = tables.relation(mode.atom, self.pattern)
        self.guesses = mode.key in _INEQUALITIES and mode.key not in tables.program and bool(self.others)

    def _guessed(self, inputs: Row, prover: Prover) -> list[Row]:
        """Constants for an inequality, which cannot make its own: members of their type that satisfy it."""
        sampler, recall = Sampler(prover), self.mode.recall or MOST_RECALL
        values = {Var(at): self.tables.terms[n] for (at, _), n in zip(self.inputs, inputs, strict=True)}
        found: list[Row] = []
        for _ in range(_GUESSES * recall):
            drawn = {Var(at): sampler.member(place.type) for at, place in self.others}
            if len(found) == recall or None in drawn.values():
                break
            if prover.holds(substitute(self.mode.atom, values | drawn)):
                found.append(self.tables.row(drawn.values()))
        return found

    def answers(self, inputs: Row, prover: Prover) -> Sequence[Row]:
        if self.guesses:
            return self._guessed(inputs, prover)
        if not self.recursive:
            try:
                return self.relation[inputs][: self.mode.recall]
            except Untabled:
                pass
        found = self.relation.proved(inputs, self.mode.recall or MOST_RECALL, prover)
        return [self.tables.row(answer[1:]) for answer in found if is_ground(answer)]


class Saturator:
    """Builds bottom clauses. Modes that are `recursive` are proved afresh, and the rest are tabled."""

    def __init__(
        self, tables: Tables, modes: Sequence[Mode], recursive: set[Term], commutative: Iterable[Key]
    ) -> None:
        self.terms, symmetric = tables.terms, set(commutative)
        self.calls = [_Call(mode, tables, mode.atom in recursive, mode.key in symmetric) for mode in modes]

    def bottom(
        self, mode: Mode, values: Row, layers: int, prover: Prover, tick: Callable[[], None]
    ) -> Bottom:
        """The bottom clause of an example with `values` at the places of a head mode."""
        growth = _Growth(mode, values)
        equalities = len(growth.body)
        made = {"any", *growth.known, *(place.type for call in self.calls for _, place in call.others)}
        others = {type_: None for call in self.calls for _, type_ in call.inputs if type_ not in made}
        for layer in range(layers):
            if layer and not growth.new:
                break
            # A type that no mode gives out, such as a subtype, is had by the terms that pass its test.
            for type_, variable in product(others, members(growth.new)):
                if (type_, 1) in prover.program and prover.holds(
                    (type_, self.terms[growth.values[variable]])
                ):
                    growth.know(variable, type_)
            known = {type_: list(found) for type_, found in growth.known.items()}
            new, growth.new = growth.new, 0
            for call in self.calls:
                for inputs in product(*(known.get(type_, ()) for _, type_ in call.inputs)):
                    needs = 0
                    for variable in inputs:
                        needs |= 1 << variable
                    if not (needs & new if inputs else layer == 0):
                        continue
                    tick()
                    for answer in call.answers(tuple([growth.values[v] for v in inputs]), prover):
                        growth.add(call, inputs, needs, answer)
                    if len(growth.body) >= MOST_LITERALS:
                        return Bottom(growth.head, tuple(growth.body), equalities, True)
        return Bottom(growth.head, tuple(growth.body), equalities, False)


class _Growth:
    """A bottom clause as it grows: each variable's term, and the variables that may be inputs, by type."""

    def __init__(self, mode: Mode, values: Row) -> None:
        self.values = list(values)
        self.known: dict[Term, dict[int, None]] = {}
        self.new = 0
        self.body: list[Literal] = []
        self._typed: dict[tuple[int, Term], list[int]] = {}
        self._results: dict[int, list[int]] = {}
        self._seen: dict[tuple[Term, Row], list[int]] = {}
        free = [(at, place) for at, place in enumerate(mode.places) if place.sign != "#"]
        for at, place in free:
            if place.sign == "+":
                self._typed.setdefault((values[at], place.type), []).append(at)
                self.know(at, place.type)
            else:
                self._results.setdefault(values[at], []).append(at)
        places = tuple(~values[at] if place.sign == "#" else at for at, place in enumerate(mode.places))
        self.head = Literal(mode.atom, places, self.new, sum(1 << at for at, _ in free))
        for (one, first), (other, second) in combinations(free, 2):
            both = 1 << one | 1 << other
            if values[one] == values[other] and first.type == second.type and both & self.head.needs:
                self.body.append(Literal(EQUAL, (one, other), both & self.head.needs, both))

    def know(self, variable: int, type_: Term) -> None:
        """Let a variable be an input of some type."""
        if variable not in (known := self.known.setdefault(type_, {})):
            known[variable] = None
            self.known.setdefault("any", {})[variable] = None
            self.new |= 1 << variable

    def _variables(self, value: int, type_: Term) -> list[int]:
        """The variables that an output may be: those that stand for its term, or else a new one."""
        found = self._typed.get((value, type_), []) + self._results.get(value, [])
        if not found:
            found = self._typed[value, type_] = [len(self.values)]
            self.values.append(value)
        for variable in found:
            self.know(variable, type_)
        return found

    def add(self, call: _Call, inputs: Row, needs: int, answer: Row) -> None:
        """Add the literals for one answer of a call."""
        choices: list[Sequence[int]] = [()] * len(call.pattern)
        for (at, _), variable in zip(call.inputs, inputs, strict=True):
            choices[at] = (variable,)
        for (at, place), value in zip(call.others, answer, strict=True):
            choices[at] = (~value,) if place.sign == "#" else self._variables(value, place.type)
        template = call.mode.atom
        repeats_head = call.recursive and template == self.head.template and needs == self.head.needs
        if repeats_head and inputs == tuple(at for at, _ in call.inputs):
            return  # The clause would call itself for ever.
        for places in product(*choices):
            same = (*sorted(inputs), *(places[at] for at, _ in call.others)) if call.commutative else places
            earlier = self._seen.setdefault((template, same), [])
            if earlier and any(other & needs == other for other in earlier):
                continue
            earlier.append(needs)
            uses = 0
            for variable in places:
                uses |= 1 << variable if variable >= 0 else 0
            self.body.append(Literal(template, places, needs, uses))
