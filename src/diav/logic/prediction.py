"""Which of many examples a finished clause covers, by the join that the search uses."""

import gc
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diav.jit.progress import report
from diav.logic.bottom import EQUAL, Literal
from diav.logic.coverage import Coverage
from diav.logic.example_sets import indices
from diav.logic.tables import Tables
from diav.logic.terms import Clause, Term, Var, arguments, is_ground, key_of


def covered(clause: Clause, examples: Sequence[Term], tables: Tables) -> NDArray[np.bool_]:
    """A flag for each ground example. The clause must be pure, and neither recur nor cut."""
    found: list[Term] = []
    head = _opened(clause.head, found)
    arity, numbers = len(found), dict[Var, int]()
    body = [
        Literal(EQUAL, (numbers[variable], at), 0, 0)
        for at, variable in enumerate(found)
        if numbers.setdefault(variable, at) != at
    ]
    for goal in clause.body:
        found = []
        parts = [_place(part, found) if is_ground(part) else _opened(part, found) for part in arguments(goal)]
        places = (
            numbers.setdefault(part, arity + len(numbers)) if type(part) is Var else ~tables.number(part)
            for part in found
        )
        body.append(Literal((key_of(goal)[0], *parts) if parts else goal, tuple(places), 0, 0))
    coverage = Coverage(tables, head, arity, examples, _tick)
    flags = np.zeros(len(examples), bool)
    flags[indices(coverage.of_body(body, coverage.of_head(tuple(range(arity)))))] = True
    return flags


def _tick() -> None:
    gc.collect(0)
    report("Testing")


def _place(term: Term, found: list[Term]) -> Var:
    found.append(term)
    return Var(len(found) - 1)


def _opened(term: Term, found: list[Term]) -> Term:
    """A term with a place of its own wherever a variable stands. `found` gains those variables."""
    if type(term) is Var:
        return _place(term, found)
    return tuple(_opened(part, found) for part in term) if type(term) is tuple else term
