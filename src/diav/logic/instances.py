"""RINCON's input: implications whose conditions are plain relations, and their generalisation."""

import os
import re
from collections.abc import Iterable

from diav.core.errors import DiavError, located
from diav.formats.files import source_name
from diav.formats.text import read_text
from diav.logic.builtins import TESTS
from diav.logic.control import CHOICES
from diav.logic.reader import Reader
from diav.logic.terms import (
    Clause,
    Term,
    Var,
    arguments,
    is_callable,
    is_ground,
    key_of,
    refusing_deep_terms,
    variables,
)
from diav.logic.writer import key_text

Instances = str | os.PathLike[str] | Iterable[Clause | str]
"""The path of a Prolog file, or clauses, each as a `Clause` or as text."""

MOST_CONDITIONS = 200
RESERVED = re.compile(r"\$[0-9]+")
"""The names that intermediate concepts have until they are printed."""

_FORM = "Write each instance as `cup(a) :- light(a), part(a,b), handle(b).`"


@refusing_deep_terms()
def read_instances(instances: Instances) -> list[Clause]:
    """The checked clauses."""
    if isinstance(instances, str | os.PathLike):
        if not (found := parse_instances(read_text(instances), source_name(instances))):
            raise DiavError(f"it holds no instance. {_FORM}", source_name(instances))
        return found
    return [
        clause
        for item in instances
        for clause in (parse_instances(item) if isinstance(item, str) else [checked(item)])
    ]


def parse_instances(text: str, source: str | None = None) -> list[Clause]:
    """The checked clauses of a text."""
    reader, clauses = Reader(text, source), []
    for term in reader:
        with located(source or "the text", reader.line):
            clauses.append(checked(Clause.of(term)))
    return clauses


def checked(clause: Clause) -> Clause:
    """The clause without repeated conditions, if it is one that joins alone can match."""
    if not isinstance(clause, Clause) or not clause.body:
        raise DiavError(f"this is not an implication. {_FORM}")
    if len(clause.body) > MOST_CONDITIONS:
        raise DiavError(
            f"an instance may have {MOST_CONDITIONS} conditions. Leave out those that do not matter."
        )
    for literal in (clause.head, *clause.body):
        if not is_callable(literal):
            raise DiavError(f"a number or a variable stands where a relation should. {_FORM}")
        if (key := key_of(literal)) in TESTS or key in CHOICES or RESERVED.fullmatch(key[0]):
            raise DiavError(
                f"{key_text(key)} belongs to Prolog, and RINCON matches plain relations only. "
                "Rename it, or state its result as a relation."
            )
        if any(type(part) is tuple and not is_ground(part) for part in arguments(literal)):
            raise DiavError(f"{key_text(key)} has a variable inside a term. Give it an argument of its own.")
    if not set(variables(clause.head)) <= set(variables(("", *clause.body))):
        raise DiavError("a variable of the head is in no condition. Add a condition that names it.")
    return Clause(clause.head, tuple(dict.fromkeys(clause.body)))


def generalised(instance: Clause) -> Clause:
    """An instance with a variable for each object. A clause that has variables stays as it is.

    An object is an atom that is the first argument of a condition, or is in both the head and a
    condition. Numbers and other atoms, such as `red` in `colour(a,red)`, are values.
    """
    if not is_ground(("", instance.head, *instance.body)):
        return instance
    named = [
        part
        for literal in instance.body
        for place, part in enumerate(arguments(literal))
        if type(part) is str and (place == 0 or part in arguments(instance.head))
    ]
    objects = {name: Var(number) for number, name in enumerate(dict.fromkeys(named))}

    def opened(literal: Term) -> Term:
        parts = [objects.get(part, part) for part in arguments(literal)]
        return (literal[0], *parts) if parts else literal

    return Clause(opened(instance.head), tuple(map(opened, instance.body)))
