"""Terms during a proof, when variables are cells that are bound and, on backtracking, freed."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import TypeAlias

from diav.logic.terms import Term, Var

MOST_NODES = 500_000
"""The size at which a term is taken to be cyclic, as after X = f(X)."""

MOST_SIZE = 50_000
"""The longest list or atom, and the widest compound, that a built-in makes."""


class GoalError(Exception):
    """A built-in was given arguments that it cannot use. The goal fails, and the prover notes why."""


class Ref:
    """A variable of a running proof. `value` is None while it is free."""

    __slots__ = ("value",)

    def __init__(self) -> None:
        self.value: Term = None


Trail: TypeAlias = list[Ref]
"""The cells bound so far, oldest first."""


def deref(term: Term) -> Term:
    """What a term stands for now, at its top level."""
    while type(term) is Ref and term.value is not None:
        term = term.value
    return term


def undo(trail: Trail, mark: int) -> None:
    """Free the cells bound since the trail had this length."""
    while len(trail) > mark:
        trail.pop().value = None


def unify(left: Term, right: Term, trail: Trail) -> bool:
    """Unify without the occurs check. After a failure, the caller undoes the trail."""
    nodes = 0
    pairs: list[tuple[Term, Term]] = []
    while True:
        while type(left) is Ref and left.value is not None:
            left = left.value
        while type(right) is Ref and right.value is not None:
            right = right.value
        if left is right:
            pass
        elif type(right) is Ref:
            right.value = left
            trail.append(right)
        elif type(left) is Ref:
            left.value = right
            trail.append(left)
        elif type(left) is tuple and type(right) is tuple:
            if len(left) != len(right) or left[0] != right[0]:
                return False
            if (nodes := nodes + 1) > MOST_NODES:
                raise RecursionError
            pairs += zip(left[:0:-1], right[:0:-1], strict=True)
        elif left != right:
            return False
        if not pairs:
            return True
        left, right = pairs.pop()


def template(term: Term, numbers: Mapping[Var, Var]) -> Term:
    """A clause's term with each compound that holds a variable as a list, so the rest is never copied."""
    spine = []
    while type(term) is tuple:
        spine.append(term)
        term = term[-1]
    made = numbers[term] if type(term) is Var else term
    for compound in reversed(spine):
        parts = [*(template(part, numbers) for part in compound[:-1]), made]
        made = parts if any(type(part) in (Var, list) for part in parts) else compound
    return made


def build(pattern: Term, frame: list[Term]) -> Term:
    """A template's instance. `frame` holds each variable's value, or None until it has one."""
    if type(pattern) is not list:
        return build([pattern], frame)[0] if type(pattern) is Var else pattern
    parts = []
    for part in pattern:
        if type(part) is Var:
            value = frame[part.number]
            if value is None:
                value = frame[part.number] = Ref()
            parts.append(value)
        else:
            parts.append(build(part, frame) if type(part) is list else part)
    return tuple(parts)


def match(pattern: Term, term: Term, frame: list[Term], trail: Trail) -> bool:
    """Unify a compound template with a term, building only the parts that a free cell is bound to."""
    while type(term) is Ref:
        if term.value is None:
            term.value = build(pattern, frame)
            trail.append(term)
            return True
        term = term.value
    if type(term) is not tuple or len(term) != len(pattern) or term[0] != pattern[0]:
        return False
    for place in range(1, len(pattern)):
        part = pattern[place]
        if type(part) is Var:
            if frame[part.number] is None:
                frame[part.number] = term[place]
            elif not unify(frame[part.number], term[place], trail):
                return False
        elif type(part) is list:
            if not match(part, term[place], frame, trail):
                return False
        elif not unify(part, term[place], trail):
            return False
    return True


def rewritten(term: Term, free: dict[Term, Term], kind: type) -> Term:
    """A copy without bound cells, whose variables are replaced by those in `free`.

    A variable not yet in `free` is entered there as a new one of this `kind`: `Var` or `Ref`.
    """
    return _rewritten(term, free, kind, count(), MOST_SIZE)


def _rewritten(term: Term, free: dict[Term, Term], kind: type, nodes: Iterator[int], room: int) -> Term:
    """`room` is the depth that is left, since Python cannot hash a tuple of any depth."""
    spine = []
    while type(term := deref(term)) is tuple:
        if (room := room - 1) < -1 or next(nodes) > MOST_NODES:
            raise RecursionError
        spine.append([x if type(x) is str else _rewritten(x, free, kind, nodes, room) for x in term[:-1]])
        term = term[-1]
    if type(term) is Ref or type(term) is Var:
        if term not in free:
            free[term] = Ref() if kind is Ref else Var(len(free))
        term = free[term]
    for parts in reversed(spine):
        term = (*parts, term)
    return term


def frozen(term: Term) -> Term:
    """A running term as an ordinary one, with its free variables numbered from 0."""
    return rewritten(term, {}, Var)


def thawed(term: Term) -> Term:
    """A copy of a term with fresh cells for its variables."""
    return rewritten(term, {}, Ref)


def free_cells(term: Term) -> list[Ref]:
    """The free variables of a running term, in order of first appearance."""
    free: dict[Term, Term] = {}
    rewritten(term, free, Var)
    return list(free)
