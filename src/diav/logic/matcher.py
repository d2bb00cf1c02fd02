"""Matching an instance against a theory, with the work counted in joins.

A join combines two lists of bindings. A clause is matched from left to right and dropped at its first
empty list. The bindings of an intermediate concept are found once for an instance, when first needed.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from diav.core.errors import DiavError
from diav.logic.conjunctions import places
from diav.logic.terms import Clause, Key, Term, Var, arguments, key_of, picker, renumbered, variables

Row = tuple[Term, ...]
MOST_BINDINGS = 1_000_000
_UNBOUND: set[Row] = {()}


class Match(NamedTuple):
    """Whether an instance's head follows from its conditions, and the joins that it took to say."""

    accepted: bool
    joins: int


class Theory:
    """Clauses without recursion. It prints as Prolog."""

    def __init__(self, clauses: Iterable[Clause]) -> None:
        self.definitions: dict[Key, list[Clause]] = {}
        for clause in clauses:
            self.definitions.setdefault(key_of(clause.head), []).append(clause)

    @property
    def clauses(self) -> list[Clause]:
        """The clauses, with those of a predicate together."""
        return [clause for group in self.definitions.values() for clause in group]

    @property
    def conditions(self) -> int:
        """The number of literals in all bodies."""
        return sum(len(clause.body) for clause in self.clauses)

    def match(self, instance: Clause) -> Match:
        """Try the clauses for the instance's head until one gives it. Its variables are distinct objects."""
        work, wanted = _Work(self, instance.body), arguments(instance.head)
        tried = self.definitions.get(key_of(instance.head), ())
        return Match(any(wanted in work.heads(clause) for clause in tried), work.joins)

    def __str__(self) -> str:
        return "\n".join(map(str, self.clauses))


def selective_length(parts: Sequence[Sequence[Term]], facts: Sequence[Term], most: int) -> int:
    """How many parts of a conjunction can be joined before facts that hold it match in over `most` ways."""
    body = tuple(literal for part in parts for literal in part)
    steps = iter(_plan(Clause(("", *variables(("", *body))), body))[0])
    work, rows = _Work(Theory(()), facts), _UNBOUND
    for done, part in enumerate(parts):
        for step in islice(steps, len(part)):
            if len(rows := _joined(rows, work.index(step.lookup), step)) > most:
                return done
    return len(parts)


class _Lookup(NamedTuple):
    """A literal whose variables count from 0, and those of them that have a value already."""

    key: Key
    parts: Row
    given: tuple[int, ...]


class _Step(NamedTuple):
    """A join. `given` picks the values to look up, and `kept` what is needed of a binding and its match."""

    lookup: _Lookup
    given: Callable[[Row], Row]
    kept: Callable[[Row], Row]


@lru_cache(maxsize=1 << 16)
def _plan(clause: Clause) -> tuple[list[_Step], list[Var]]:
    """A clause's joins, and the variables that the last one leaves."""
    last_use = {v: at for at, literal in enumerate((*clause.body, clause.head)) for v in places(literal)}
    steps, bound = [], list[Var]()
    for at, literal in enumerate(clause.body):
        own = list(dict.fromkeys(places(literal)))
        shared = [variable for variable in own if variable in bound]
        lookup = _Lookup(key_of(literal), arguments(renumbered(literal)), tuple(map(own.index, shared)))
        given, both = picker(list(map(bound.index, shared))), bound + own
        bound = [variable for variable in dict.fromkeys(both) if last_use[variable] > at]
        steps.append(_Step(lookup, given, picker(list(map(both.index, bound)))))
    return steps, bound


class _Work:
    """The relations of one instance: those that it states, and those derived so far."""

    def __init__(self, theory: Theory, facts: Iterable[Term]) -> None:
        self.definitions, self.joins = theory.definitions, 0
        self.relations: dict[Key, set[Row]] = {}
        self._indexes: dict[_Lookup, dict[Row, list[Row]]] = {}
        for fact in facts:
            if key_of(fact) not in self.definitions:
                self.relations.setdefault(key_of(fact), set()).add(arguments(fact))

    def index(self, lookup: _Lookup) -> dict[Row, list[Row]]:
        """The values of a literal's variables, by those that are given."""
        if (index := self._indexes.get(lookup)) is None:
            key, parts, given = lookup
            if key not in self.relations:
                self.relations[key] = set().union(*map(self.heads, self.definitions.get(key, ())))
            index = self._indexes[lookup] = {}
            for row in self.relations[key]:
                binding = {part: value for part, value in zip(parts, row, strict=True) if type(part) is Var}
                if tuple([binding.get(part, part) for part in parts]) == row:
                    values = tuple(binding.values())
                    index.setdefault(tuple([values[at] for at in given]), []).append(values)
        return index

    def heads(self, clause: Clause) -> set[Row]:
        """The arguments for which a clause gives its head."""
        (steps, left), rows = _plan(clause), _UNBOUND
        for at, step in enumerate(steps):
            if not (index := self.index(step.lookup)):
                return set()
            self.joins += at > 0
            if not (rows := _joined(rows, index, step)):
                return set()
        bindings = (dict(zip(left, row, strict=True)) for row in rows)
        return {tuple([each.get(part, part) for part in arguments(clause.head)]) for each in bindings}


def _joined(rows: set[Row], index: dict[Row, list[Row]], step: _Step) -> set[Row]:
    _, given, kept = step
    partners = [index.get(given(row), ()) for row in rows]
    if sum(map(len, partners)) > MOST_BINDINGS:
        raise DiavError(
            f"an instance matches a clause in over {MOST_BINDINGS:,} ways. "
            "Describe fewer objects, or add conditions that tell them apart."
        )
    return {kept(row + other) for row, others in zip(rows, partners, strict=True) for other in others}
