"""Learning tasks from data frames: each frame is a predicate, and its columns suggest the modes."""

import numbers
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from diav.core.errors import DiavError, located
from diav.core.schema.cells import cell_text, is_missing
from diav.formats.frames import column_names, named_series
from diav.jit.progress import report
from diav.logic.task import Task
from diav.logic.task_files import TaskBuilder
from diav.logic.terms import Term, real
from diav.logic.writer import atom_text

MISSING = "?"
_CLAUSE_LENGTH = 5
"""Room for the head, two frames and a bound on each."""
_FEW_WORDS = 6

_BOUNDS = """
at_least(X,Y) :- number(X), number(Y), X >= Y.
at_least(X,X) :- number(X).
at_most(X,Y) :- number(X), number(Y), X =< Y.
at_most(X,X) :- number(X).
"""


@dataclass(frozen=True)
class _Relation:
    name: str
    columns: list[str]
    rows: list[tuple[Term, ...]]

    @classmethod
    def of(cls, name: str, frame: Any) -> "_Relation":
        if hasattr(type(frame), "to_frame"):
            frame = frame.to_frame()
        elif isinstance(frame, list | np.ndarray) and all(map(np.isscalar, frame)):
            frame = np.array(frame, object)[:, None]
        with located(f"the rows of {name!r}"):
            given, series = named_series(frame)
        cells = [list(map(_term, s.to_list() if hasattr(s, "to_list") else list(s))) for s in series]
        return cls(name, column_names(given, len(series)), list(zip(*cells, strict=True)))

    def facts(self) -> list[Term]:
        return [(self.name, *row) for row in self.rows]

    def values(self, place: int) -> set[Term]:
        return {row[place] for row in self.rows} - {MISSING}


def _term(cell: Any) -> Term:
    if type(cell) is int:  # The tests for any kind of number are slow.
        return cell
    if is_missing(cell):
        return MISSING
    if isinstance(cell, bool) or not isinstance(cell, numbers.Real):
        return cell_text(cell)
    # A gap turns a frame's whole numbers into floats, which must still join with the others.
    if isinstance(cell, numbers.Integral):
        return int(cell)
    return int(float(cell)) if float(cell).is_integer() else real(float(cell))


def relational_task(
    target: str,
    positives: Any,
    negatives: Any = None,
    *,
    facts: Mapping[str, Any],
    modes: str | None = None,
    background: str = "",
) -> Task:
    """A task with Aleph's default settings, whose examples and facts are the rows of frames.

    Args:
        target: The name of the predicate to learn, of which `positives` and `negatives` are the rows.
        facts: A frame for each background predicate.
        modes: Mode declarations in Prolog. By default, those of `propose_modes`.
        background: Further clauses and directives in Prolog.
    """
    examples = [_Relation.of(target, frame) for frame in (positives, negatives) if frame is not None]
    if len({len(relation.columns) for relation in examples}) > 1:
        raise DiavError("the positives and the negatives differ in their columns. Give both the same ones.")
    relations = _relations(facts)
    builder = TaskBuilder("aleph")
    for relation in relations:
        report("Reading facts")
        for fact in relation.facts():
            builder.program.add_fact(fact)
    with located("the modes"):
        builder.read(_proposal(examples, relations) if modes is None else modes)
    with located("the background"):
        builder.read(background)
    return builder.task(*(relation.facts() for relation in examples))


def propose_modes(target: str, positives: Any, facts: Mapping[str, Any]) -> str:
    """Mode declarations that suit the frames' columns, as Prolog to read or to edit.

    Columns have one type if they have the same name, or if most words of one are in the other. A type
    that the target has, or that links two columns, names objects. Other numbers are compared with
    bounds, and other words are constants.
    """
    return _proposal([_Relation.of(target, positives)], _relations(facts))


def _relations(facts: Mapping[str, Any]) -> list[_Relation]:
    if not isinstance(facts, Mapping):
        raise DiavError('the facts need names. Give them as in facts={"order": orders}.')
    return [_Relation.of(str(name), frame) for name, frame in facts.items()]


def _proposal(examples: list[_Relation], relations: list[_Relation]) -> str:
    target = _Relation(examples[0].name, examples[0].columns, [row for part in examples for row in part.rows])
    types = _types([target, *relations])
    linked = Counter(kind for kinds in types for kind in kinds)
    objects = set(types[0]) | {
        kind
        for relation, kinds in zip(relations, types[1:], strict=True)
        for place, kind in enumerate(kinds)
        # Few values, such as yes and no, are shared by columns that have nothing to do with each other.
        if linked[kind] > 1 and len(relation.values(place)) > 2
    }
    lines = [_mode("modeh", "1", target.name, (f"+{atom_text(kind)}" for kind in types[0]))]
    measured: dict[str, None] = {}
    for relation, kinds in zip(relations, types[1:], strict=True):
        signs = []
        for place, kind in enumerate(kinds):
            values = relation.values(place)
            is_measure = len(values) > 4 and not any(isinstance(value, str) for value in values)
            signs.append("-" if kind in objects or is_measure else "#")
            if is_measure and kind not in objects:
                measured[kind] = None
        for place in (place for place, kind in enumerate(kinds) if kind in objects):
            for choice in _with_constants_left_open(signs):
                marks = (
                    ("+" if at == place else choice[at]) + atom_text(kind) for at, kind in enumerate(kinds)
                )
                lines.append(_mode("modeb", "*", relation.name, marks))
    for kind in map(atom_text, measured):
        lines += [_mode("modeb", "1", name, (f"+{kind}", f"#{kind}")) for name in ("at_least", "at_most")]
    return "\n".join([*lines, f":- set(clauselength, {_CLAUSE_LENGTH}).\n"]) + _BOUNDS * bool(measured)


def _with_constants_left_open(signs: list[str]) -> Iterator[list[str]]:
    """A row's signs with few of its words as constants, since a rule seldom depends on all of them."""
    words = [at for at, sign in enumerate(signs) if sign == "#"]
    for count in range(2 + (len(words) <= _FEW_WORDS)):
        for kept in combinations(words, count):
            yield ["#" if at in kept else "-" for at in range(len(signs))]


def _mode(which: str, recall: str, name: str, places: Iterable[str]) -> str:
    return f":- {which}({recall}, {atom_text(name)}({', '.join(places)}))."


def _types(relations: list[_Relation]) -> list[list[str]]:
    """A type for each column of each relation, named after the first column that has it."""
    columns = [(name, r.values(place)) for r in relations for place, name in enumerate(r.columns)]
    kinds = list(range(len(columns)))
    for later, (name, values) in enumerate(columns):
        for earlier, (other, known) in enumerate(columns[:later]):
            words = sum(isinstance(value, str) for value in values & known)
            if name == other or 2 * words > min(len(values), len(known)):
                low, high = sorted((kinds[earlier], kinds[later]))
                kinds = [low if kind == high else kind for kind in kinds]
    names = iter(columns[kind][0] for kind in kinds)
    return [[next(names) for _ in relation.columns] for relation in relations]
