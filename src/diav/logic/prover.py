"""SLD resolution with bounds on depth and steps, as in Progol (Muggleton 1995, section 8).

The machine is one loop over a linked list of goals and a stack of choices, so a deep proof uses no
Python stack. It departs from standard Prolog in one way: where that would raise an error, the goal fails
and the prover notes the reason.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from diav.jit.progress import report
from diav.logic.bindings import (
    GoalError,
    Ref,
    Trail,
    build,
    deref,
    frozen,
    match,
    rewritten,
    thawed,
    undo,
    unify,
)
from diav.logic.builtins import OUTSIDE, TESTS, refuse
from diav.logic.control import CHOICES
from diav.logic.library import library, walks_a_list
from diav.logic.machine import DONE, Goals, Machine
from diav.logic.program import Facts, Part, Program, Rule
from diav.logic.terms import Key, Term, Var, subterms
from diav.logic.writer import key_text

_FEW = 6
_MOST_KEY = 400
_REPORT_EVERY = 0xFFFF
_NOT_SHOWN = {(",", 2), (";", 2), ("->", 2), ("*->", 2), ("!", 0), ("true", 0)}


class Step(NamedTuple):
    """A goal of a proof, as proved. The steps that follow it one level deeper are its clause's body."""

    level: int
    goal: Term


class Prover:
    """Proves goals from a program, which may change between proofs.

    `depth` bounds the nesting of calls, except the library's walks along a given list, and `steps` bounds
    the calls of one query. `bound_hit` says whether a bound has cut short any query since it was last set
    to False, and `bounds_hit` counts such queries.
    `undefined` holds the predicates that were called without a definition, and `errors` the reasons
    why built-ins failed. `solving` and `hypothesis` are what solving/0 and hypothesis/3 give: the
    latter is None or (head, body, number). While `strict`, a query ends where it first gets too deep,
    since a standard Prolog would never come back from there.
    """

    def __init__(self, program: Program, depth: int = 1000, steps: int = 1_000_000, seed: int = 0) -> None:
        self.program = program
        self.depth = depth
        self.steps = steps
        self.random = random.Random(seed)
        self.bound_hit = False
        self.bounds_hit = 0
        self.undefined: set[Key] = set()
        self.errors: dict[Key, str] = {}
        self.solving = self.strict = False
        self.hypothesis: tuple[Term, Term, int] | None = None

    def holds(self, goal: Term) -> bool:
        """Whether a goal has a proof within the bounds."""
        return any(True for _ in self._run(thawed(goal), Machine(self)))

    def solve(self, goal: Term, answer: Term = None) -> Iterator[Term]:
        """The goal, or `answer` if given, as each proof instantiates it. Variables left free count from 0.

        Answers come lazily, in Prolog's order and with its repeats. Queries may be interleaved.
        """
        cells: dict[Term, Term] = {}
        goal = rewritten(goal, cells, Ref)
        answer = goal if answer is None else rewritten(answer, cells, Ref)
        for _ in self._run(goal, Machine(self)):
            try:
                yield frozen(answer)
            except RecursionError:
                self._hit_bound()

    def proof(self, goal: Term) -> list[Step] | None:
        """The steps of the first proof, or None if there is none."""
        machine = Machine(self)
        steps: dict[Ref, None] = {}
        for _ in self._run(thawed(goal), machine, steps):
            free: dict[Term, Term] = {}
            return [Step(*rewritten(cell.value, free, Var)) for cell in machine.trail if cell in steps]
        return None

    def _hit_bound(self) -> None:
        self.bound_hit = True
        self.bounds_hit += 1

    def _run(self, query: Term, machine: Machine, shown: dict[Ref, None] | None = None) -> Iterator[None]:
        """Yield at each proof. A goal in `goals` is (term, depth, choices that its cut keeps, the rest)."""
        trail, choices, predicates = machine.trail, machine.choices, self.program.predicates
        most_depth, most_steps, steps, too_deep = self.depth, self.steps, 0, False
        goals: Goals = (query, 0, 0, DONE)
        while True:
            key = ("call", 1)
            try:
                while goals is None:
                    if not choices:
                        return
                    mark, alternatives = choices[-1]
                    while len(trail) > mark:
                        trail.pop().value = None
                    if (goals := next(alternatives, None)) is None:
                        choices.pop()
                if goals is DONE:
                    goals = None
                    yield
                    continue
                goal, depth, cut, goals = goals
                if type(goal) is Ref:
                    goal, cut = deref(goal), len(choices)
                if type(goal) is tuple:
                    key = (goal[0], len(goal) - 1)
                elif type(goal) is str:
                    key = (goal, 0)
                elif callable(goal):
                    goals = goals if goal() else None
                    continue
                else:
                    raise GoalError("a goal is a number or a free variable")
                if (steps := steps + 1) > most_steps:
                    self._hit_bound()
                    return
                if not steps & _REPORT_EVERY:
                    report("Proving")
                if shown is not None and key not in _NOT_SHOWN:
                    # On the trail, a step is dropped when the proof backtracks over it.
                    shown[cell := Ref()] = None
                    unify(cell, (depth, goal), trail)
                parts = predicates.get(key)
                if parts is None and (test := TESTS.get(key)):
                    goals = goals if test(machine, *goal[1 : key[1] + 1]) else None
                    continue
                if parts is None and (choice := CHOICES.get(key)):
                    choices.append((len(trail), choice(machine, goal, depth, cut, goals)))
                elif parts is None and (parts := library().get(key)) is None:
                    if key[0] in OUTSIDE:
                        refuse(key[0])
                    self.undefined.add(key)
                elif depth < most_depth or (key not in predicates and walks_a_list(goal)):
                    choices.append((len(trail), _resolve(parts, goal, depth + 1, len(choices), goals, trail)))
                elif not too_deep:
                    too_deep = True
                    self._hit_bound()
                    if self.strict:
                        return
                goals = None
            except GoalError as error:
                self.errors.setdefault(key, f"{key_text(key)} failed because {error}")
                goals = None
            except RecursionError:
                self._hit_bound()
                return


def _resolve(
    parts: list[Part], goal: Term, depth: int, cut: int, rest: Goals, trail: Trail
) -> Iterator[Goals]:
    """What is left to prove after each clause whose head unifies with the goal."""
    mark = len(trail)
    # A call sees the clauses that were there when it began.
    last = parts[-1] if parts else None
    known = len(last.rows) if isinstance(last, Facts) else 0
    for part in tuple(parts):
        if isinstance(part, Rule):
            frame: list[Term] = [None] * part.size
            head = part.head
            if match(head, goal, frame, trail) if type(head) is list else unify(head, goal, trail):
                goals = rest
                for pattern in part.goals:
                    goals = (build(pattern, frame), depth, cut, goals)
                yield goals
            elif len(trail) > mark:
                undo(trail, mark)
        elif part is last and len(part.rows) > known:
            yield from _matching(Facts(part.rows[:known]), goal, rest, trail)
        else:
            yield from _matching(part, goal, rest, trail)


def _matching(facts: Facts, goal: Term, rest: Goals, trail: Trail) -> Iterator[Goals]:
    """Bind the goal to each fact that fits, looking only at those under its most selective argument."""
    rows: Sequence[Term] = facts.rows
    fixed, open_ = [], []
    for place in range(1, len(goal) if type(goal) is tuple else 0):
        value = deref(goal[place])
        if type(value) is Ref or type(value) is tuple:
            open_.append((place, value))
            if type(value) is Ref or len(rows) <= _FEW or not (value := _ground(value)):
                continue
        else:
            fixed.append((place, value))
        if len(rows) > _FEW and len(found := facts.having(place, value)) < len(rows):
            rows = found
    mark = len(trail)
    for row in islice(rows, len(rows)):
        for place, value in fixed:
            if row[place] != value:
                break
        else:
            for place, value in open_:
                if type(value) is Ref and value.value is None:
                    value.value = row[place]
                    trail.append(value)
                elif not unify(value, row[place], trail):
                    undo(trail, mark)
                    break
            else:
                yield rest


def _ground(compound: Term) -> Term:
    """A compound as the key of an index, or None if it has a variable or is too big for Python to compare."""
    free: dict[Term, Term] = {}
    term = rewritten(compound, free, Var)
    return None if free or next(islice(subterms(term), _MOST_KEY, None), None) is not None else term
