"""Background knowledge as integer tables: facts in bulk, and pure rules call by call as they are needed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from diav.jit.kernel import runner
from diav.logic.join import BY_ORDER, COMPLETE, HEADER, ON_DEMAND, place
from diav.logic.machine import open_list
from diav.logic.prover import Prover
from diav.logic.terms import Clause, Term, Var, arguments, is_ground, key_of, picker, substitute, subterms

Row = tuple[int, ...]
"""Ground terms, by their numbers."""

BOUND = -1
"""In a call's pattern, a place that has a value. Any other place holds the number of its output."""

MOST_ANSWERS = 10_000
_EXACT = 2**53
_IDENTITIES = {("=", 2): True, ("==", 2): True, ("\\=", 2): False, ("\\==", 2): False}
"""What each of these says of two ground terms that are the same."""
_COMPARISONS = {*_IDENTITIES, *((name, 2) for name in ("<", ">", "=<", ">=", "=:=", "=\\="))}
_TYPE_TESTS = {(name, 1) for name in ("var", "nonvar", "number", "float", "integer", "atom", "atomic")}
_CONNECTIVES = {(",", 2), (";", 2), ("->", 2), ("not", 1), ("\\+", 1), ("!", 0)}


class Untabled(Exception):
    """A call is impure, has too many answers or leaves a variable free, so only the prover can run it."""


class Unfolded(NamedTuple):
    """A clause as a join over a row that starts with the call's inputs and the clause's constants."""

    constants: Row
    equal: list[tuple[int, int]]
    steps: list[tuple["Relation", Callable[[Row], Row]]]
    answer: Callable[[Row], Row]


class Relation(dict[Row, Sequence[Row]]):
    """The distinct answers, in Prolog's order, of a goal under one pattern of bound places, by its inputs."""

    def __init__(self, tables: "Tables", template: Term, pattern: Row) -> None:
        self.tables, self.template, self.pattern = tables, template, pattern
        self.number = len(tables.relations)
        self.inputs, self.outputs = pattern.count(BOUND), max(pattern, default=BOUND) + 1
        self.pure = tables.program.is_pure(template)
        self.flat = arguments(template) == tuple(map(Var, range(len(pattern))))
        self.stored = False
        built_in = key_of(template) if self.flat and key_of(template) not in tables.program else None
        self.same = _IDENTITIES.get(built_in) if built_in and self.inputs == 2 else None
        self.is_member = built_in == ("member", 2) and pattern[1] == BOUND
        self.unfolded: list[Unfolded] | None = None
        self.kind = ON_DEMAND

    def __missing__(self, inputs: Row) -> Sequence[Row]:
        if self.kind == COMPLETE:
            return ()
        if not self.pure:
            raise Untabled
        if self.same is not None:
            return [()] if (inputs[0] == inputs[1]) == self.same else ()
        if self.is_member and (items := self.tables.items(inputs[-1])) is not None:
            return items if self.outputs else [()] * (inputs[:1] in items)
        if self.unfolded is not None:
            try:
                return self.setdefault(inputs, self._joined(inputs, self.unfolded))
            except Untabled:
                self.unfolded = None
        hit = self.tables.prover.bounds_hit
        answers = self.proved(inputs, MOST_ANSWERS + 1)
        cut_short = self.outputs and self.tables.prover.bounds_hit > hit
        if cut_short or len(answers) > MOST_ANSWERS or not all(map(is_ground, answers)):
            self.pure = False
            raise Untabled
        return self.setdefault(inputs, [*dict.fromkeys(self.tables.row(answer[1:]) for answer in answers)])

    def proved(self, inputs: Row, most: int, prover: Prover | None = None) -> list[Term]:
        """The prover's first answers, each a term whose arguments are the outputs."""
        values = (self.tables.terms[number] for number in inputs)
        places = {Var(at): next(values) if k == BOUND else Var(k) for at, k in enumerate(self.pattern)}
        goal, answer = substitute(self.template, places), ("answer", *map(Var, range(self.outputs)))
        return list(islice((prover or self.tables.prover).solve(goal, answer), most if self.outputs else 1))

    def complete(self) -> bool:
        """Whether every call is there. Clauses that only rearrange facts are filled in at once."""
        if self.kind == COMPLETE or not self.unfolded:
            return self.kind == COMPLETE
        places = tuple(range(self.inputs))
        for constants, equal, steps, _ in self.unfolded:
            if constants or equal or len(steps) != 1:
                return False
            if tuple(sorted(steps[0][1](places))) != places or not steps[0][0].complete():
                return False
        found: dict[Row, list[Row]] = {}
        for _, _, [(relation, key)], answer in self.unfolded:
            inverse = picker([key(places).index(at) for at in places])
            for called, rows in relation.items():
                inputs = inverse(called)
                answers = found.setdefault(inputs, [])
                for row in rows:
                    answers.append(answer(inputs + row))
        self.clear()
        self.update({inputs: [*dict.fromkeys(rows)] if rows[1:] else rows for inputs, rows in found.items()})
        self.kind = COMPLETE
        return True

    def _joined(self, inputs: Row, clauses: list[Unfolded]) -> list[Row]:
        answers: list[Row] = []
        for constants, equal, steps, answer in clauses:
            rows = [inputs + constants]
            if equal and any(rows[0][one] != rows[0][other] for one, other in equal):
                continue
            for relation, key in steps:
                rows = [row + found for row in rows for found in relation[key(row)]]
                if len(rows) > MOST_ANSWERS:
                    raise Untabled
            answers += map(answer, rows)
            if answers and not self.outputs:
                break
        return [*dict.fromkeys(answers)]


class Tables:
    """The numbered terms and the relations of one program, and their copy in arrays for `join`."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.program = prover, prover.program
        self.terms: list[Term] = []
        self.relations: list[Relation] = []
        self.slots = np.zeros(1024, np.int32)
        self.cells = np.zeros(1024, np.int32)
        self.numbers = np.zeros((1024, 2))
        """For each term: 1 for an integer, 2 for a float and 0 for anything else, then its value."""
        self._numbered: dict[Term, int] = {}
        self._relations: dict[tuple[Term, Row], Relation] = {}
        self._facts: dict[Term, list[Row]] = {}
        self._items: dict[int, list[Row] | None] = {}
        self._records, self._end = 0, 1

    def release(self) -> None:
        """Free the tables now. They refer to each other, so the collector would do it only much later."""
        for relation in self.relations:
            relation.clear()
        self._facts.clear()
        self._numbered.clear()

    def number(self, term: Term) -> int:
        """The number of a ground term."""
        number = self._numbered.setdefault(term, len(self.terms))
        if number == len(self.terms):
            self.terms.append(term)
            if number == len(self.numbers):
                self.numbers = np.concatenate([self.numbers, np.zeros_like(self.numbers)])
            if isinstance(term, int | float) and abs(term) < _EXACT:
                self.numbers[number] = 1 + isinstance(term, float), term
        return number

    def row(self, terms: Iterable[Term]) -> Row:
        """The numbers of some ground terms."""
        numbered = self._numbered
        return tuple([numbered[term] if term in numbered else self.number(term) for term in terms])

    def items(self, number: int) -> list[Row] | None:
        """A list's distinct items, unless it is so long that the prover's bound on depth has a say."""
        if number not in self._items:
            items = open_list(self.terms[number])[0]
            short = len(items) < self.prover.depth
            self._items[number] = [(item,) for item in dict.fromkeys(self.row(items))] if short else None
        return self._items[number]

    def relation(self, template: Term, pattern: Row) -> Relation:
        """The table of a goal that has `Var(k)` at its k-th place."""
        relation = self._relations.get((template, pattern))
        if relation is None:
            relation = self._relations[template, pattern] = Relation(self, template, pattern)
            self.relations.append(relation)
            key = key_of(template)
            if not (relation.pure and relation.flat):
                return relation
            if key in self.program and not self.program.rules(key):
                self._index(relation)
            elif pattern == (BOUND, BOUND) and self._only_compares(template):
                relation.kind = BY_ORDER
            elif key in self.program and relation.inputs + relation.outputs == len(pattern):
                relation.unfolded = self._unfold(relation)
        return relation

    def _index(self, relation: Relation) -> None:
        template, pattern = relation.template, relation.pattern
        if template not in self._facts:
            facts = dict.fromkeys(self.program.facts(key_of(template)))
            self._facts[template] = [self.row(arguments(fact)) for fact in facts]
        rows = self._facts[template]
        for at, output in enumerate(pattern):
            if output != BOUND and (first := pattern.index(output)) < at:
                rows = [row for row in rows if row[first] == row[at]]
        key = picker([at for at, output in enumerate(pattern) if output == BOUND])
        answer = picker([pattern.index(output) for output in range(relation.outputs)])
        index: dict[Row, list[Row]] = {}
        for row in rows:
            index.setdefault(key(row), []).append(answer(row))
        relation.update(index)
        relation.kind = COMPLETE

    def _only_compares(self, goal: Term) -> bool:
        """Whether a goal on two numbers can tell no more than their types and which is the greater."""

        def plain(test: Term) -> bool:
            if type(test) not in (tuple, str) or key_of(test) in self.program:
                return False
            if key_of(test) in _CONNECTIVES:
                return all(map(plain, arguments(test)))
            return key_of(test) in _COMPARISONS | _TYPE_TESTS and _all_variables(test)

        if key_of(goal) not in self.program:
            return plain(goal)
        clauses = self.program.clauses(key_of(goal))
        return all(_all_variables(head) and all(map(plain, body)) for head, body in clauses)

    def _unfold(self, relation: Relation) -> list[Unfolded] | None:
        """A predicate's clauses as joins, if they have no recursion, structure or cut that matters."""
        key = key_of(relation.template)
        clauses = list(self.program.clauses(key))
        if not relation.outputs:  # A test stops at its first proof anyway.
            clauses = [Clause(head, body[:-1] if body[-1:] == ("!",) else body) for head, body in clauses]
        goals = {goal for clause in clauses for goal in clause.body}
        if self.program.facts(key) or any(
            "!" in subterms(g) or key in self.program.reached(g) for g in goals
        ):
            return None
        for atom in (*goals, *(clause.head for clause in clauses)):
            if any(type(part) is tuple and not is_ground(part) for part in arguments(atom)):
                return None
        try:
            return [join for clause in clauses if (join := self._unfold_clause(clause, relation.pattern))]
        except Untabled:
            return None

    def _unfold_clause(self, clause: Clause, pattern: Row) -> Unfolded | None:
        """The join of a clause, or None if var/1 or nonvar/1 rules it out."""
        head = list(zip(arguments(clause.head), pattern, strict=True))
        parts = [part for atom in (clause.head, *clause.body) for part in arguments(atom)]
        constants = [part for part in dict.fromkeys(parts) if type(part) is not Var]
        row = [part for part, output in head if output == BOUND] + constants
        equal = [(row.index(part), at) for at, part in enumerate(row) if row.index(part) < at]
        steps = []
        for goal in clause.body:
            key, parts = key_of(goal), list(arguments(goal))
            if key in (("var", 1), ("nonvar", 1)) and key not in self.program:
                if (parts[0] in row) == (goal[0] == "var"):
                    return None
                continue
            fresh = [part for part in dict.fromkeys(parts) if part not in row]
            template = (key[0], *map(Var, range(key[1]))) if parts else goal
            called = self.relation(template, tuple(fresh.index(p) if p in fresh else BOUND for p in parts))
            steps.append((called, picker([row.index(part) for part in parts if part in row])))
            row += fresh
        if any(part not in row for part, _ in head):
            raise Untabled
        answer = picker([row.index(part) for part, output in head if output != BOUND])
        return Unfolded(self.row(constants), equal, steps, answer)

    def store_facts(self, relation: Relation) -> None:
        """Copy a relation into the arrays, if it is all there and has not been copied."""
        if relation.stored:
            return
        relation.stored = True
        if relation.complete():
            self._store([((relation.number, *inputs), answers) for inputs, answers in relation.items()])

    def store_calls(self, wanted: list[int]) -> None:
        """Answer the calls that `join` listed."""
        calls, at = dict[Row, None](), 0
        while at < len(wanted):
            calls[tuple(wanted[at + 1 : (at := at + 1 + wanted[at])])] = None
        records: dict[Row, Sequence[Row]] = {}
        for call in calls:
            relation = self.relations[call[0]]
            key = self.stored_key(call) if relation.kind == BY_ORDER else call
            if key not in records:
                records[key] = relation[call[1:]]
        self._store(list(records.items()))

    def stored_key(self, call: Row) -> Row:
        """The key under which a comparison is kept."""
        (kind, one), (other_kind, other) = self.numbers[call[1]].tolist(), self.numbers[call[2]].tolist()
        if kind and other_kind:
            return call[0], -int(2 * kind + other_kind), 2 * (one > other) + (one < other)
        return call

    def _store(self, records: list[tuple[Row, Sequence[Row]]]) -> None:
        start, cells = self._end, list[int]()
        for key, answers in records:
            size = HEADER + len(key) + (len(answers) * len(answers[0]) if answers else 0)
            cells += (len(key), len(answers), start + len(cells) + size, *key)
            for answer in answers:
                cells += answer
        self._end += len(cells)
        self._records += len(records)
        if self._end > len(self.cells):
            self.cells = np.resize(self.cells, 2 * self._end)
        self.cells[start : self._end] = cells
        if 2 * self._records > len(self.slots):
            self.slots, start = np.zeros(4 << self._records.bit_length(), np.int32), 1
        runner(place, (self._end - start) * 3e-7)(self.slots, self.cells, start, self._end)


def _all_variables(atom: Term) -> bool:
    return all(type(part) is Var for part in arguments(atom))
