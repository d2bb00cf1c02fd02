"""Prolog terms as plain, hashable Python values.

| Prolog     | Python                                     |
|------------|--------------------------------------------|
| `abc`      | `"abc"`                                    |
| `3`, `0.5` | `3`, `0.5`; make every float with `real`   |
| `f(a, X)`  | `("f", "a", Var(0))`                       |
| `[a]`      | `(".", "a", "[]")`; see `make_list`        |
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple, TypeAlias

from diav.core.errors import DiavError

Term: TypeAlias = Any
"""A str, an int, a float, a `Var` or a tuple. Hot loops tell them apart by `type(term) is`."""

Key: TypeAlias = tuple[str, int]
"""A predicate's name and arity."""

NIL = "[]"


class Var:
    """A numbered variable. There is one object for each number, so `is` compares them."""

    __slots__ = ("number",)
    _made: ClassVar[dict[int, "Var"]] = {}
    number: int

    def __new__(cls, number: int) -> "Var":
        if number in cls._made:
            return cls._made[number]
        made = super().__new__(cls)
        made.number = number
        return cls._made.setdefault(number, made)

    def __reduce__(self) -> tuple[type["Var"], tuple[int]]:
        return Var, (self.number,)

    def __repr__(self) -> str:
        lap, letter = divmod(self.number, 26)
        return chr(ord("A") + letter) + (str(lap) if lap else "")


class WholeFloat(float):
    """A float such as 1.0. Python says that it equals 1, and Prolog says that it does not."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def real(value: float) -> float:
    """A float as a term."""
    return WholeFloat(value) if value.is_integer() else float(value)


class Clause(NamedTuple):
    """`head :- body`. It prints as standard Prolog."""

    head: Term
    body: tuple[Term, ...] = ()

    @classmethod
    def of(cls, term: Term) -> "Clause":
        """The clause that a term `H :- B` or `H` stands for."""
        return cls(term[1], conjuncts(term[2])) if is_compound(term, ":-", 2) else cls(term)

    @property
    def term(self) -> Term:
        """The clause as one term."""
        return (":-", self.head, conjunction(self.body)) if self.body else self.head

    def __str__(self) -> str:
        from diav.logic.writer import clause_text

        return clause_text(self)


@contextmanager
def refusing_deep_terms() -> Iterator[None]:
    """Turn Python's failure to compare or walk a deeply nested tuple into a message."""
    try:
        yield
    except RecursionError:
        raise DiavError(
            "a list is too long, or a term too deep, to use. Keep lists to 800 items and nesting to 200 "
            "levels, or state the parts as facts."
        ) from None


def is_compound(term: Term, name: str, arity: int) -> bool:
    """Whether a term has this name and this many arguments, one or more."""
    return type(term) is tuple and len(term) == arity + 1 and term[0] == name


def is_callable(term: Term) -> bool:
    """Whether a term is an atom or a compound."""
    return type(term) is tuple or type(term) is str


def key_of(goal: Term) -> Key:
    """The predicate of an atom or a compound."""
    return (goal[0], len(goal) - 1) if type(goal) is tuple else (goal, 0)


def arguments(term: Term) -> tuple[Term, ...]:
    """A compound's arguments. Other terms have none."""
    return term[1:] if type(term) is tuple else ()


def picker(places: Sequence[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """A function that gives some places of a row, always as a tuple."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def make_list(items: Iterable[Term], tail: Term = NIL) -> Term:
    """The Prolog list of some terms."""
    for item in reversed(list(items)):
        tail = (".", item, tail)
    return tail


def list_parts(term: Term) -> tuple[list[Term], Term]:
    """A list's items and its tail, which is `NIL` for a proper list."""
    items = []
    while is_compound(term, ".", 2):
        items.append(term[1])
        term = term[2]
    return items, term


def conjunction(goals: Sequence[Term]) -> Term:
    """`a, b, c` as one term, or `true`."""
    term = goals[-1] if goals else "true"
    for goal in reversed(goals[:-1]):
        term = (",", goal, term)
    return term


def conjuncts(term: Term) -> tuple[Term, ...]:
    """The goals of `a, b, c`."""
    goals: list[Term] = []
    while is_compound(term, ",", 2):
        goals += conjuncts(term[1])
        term = term[2]
    return (*goals, term)


def subterms(term: Term) -> Iterator[Term]:
    """A term and everything in it, from left to right."""
    stack = [term]
    while stack:
        yield (term := stack.pop())
        if type(term) is tuple:
            stack += term[:0:-1]


def depth(term: Term) -> int:
    """The levels of a term, of which each item of a list adds one."""
    levels, level = 0, [term]
    while level := [part for each in level if type(each) is tuple for part in each]:
        levels += 1
    return levels


def variables(term: Term) -> list[Var]:
    """A term's variables, in order of first appearance."""
    return list(dict.fromkeys(part for part in subterms(term) if type(part) is Var))


def is_ground(term: Term) -> bool:
    """Whether a term has no variable."""
    if type(term) is tuple and tuple not in (kinds := set(map(type, term))):  # Most terms are flat.
        return Var not in kinds
    return not any(type(part) is Var for part in subterms(term))


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    """A term with some of its variables replaced."""
    if type(term) is not tuple:
        return values.get(term, term) if type(term) is Var else term
    # The last argument is followed in a loop, so that a long list needs no Python stack.
    spine = []
    while type(term) is tuple:
        spine.append([substitute(part, values) for part in term[:-1]])
        term = term[-1]
    term = substitute(term, values)
    for parts in reversed(spine):
        term = (*parts, term)
    return term


def renumbered(term: Term) -> Term:
    """A term whose variables count from 0 in order of appearance. Variants become equal."""
    return substitute(term, {old: Var(number) for number, old in enumerate(variables(term))})
