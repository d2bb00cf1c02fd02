"""Built-ins that steer the proof or have several answers. Each yields what is left to prove, per answer."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

from diav.logic.arithmetic import order, ordered
from diav.logic.bindings import GoalError, Ref, deref, free_cells, thawed, undo
from diav.logic.machine import Goals, Machine, integer, open_list, sized
from diav.logic.terms import (
    NIL,
    Clause,
    Key,
    Term,
    arguments,
    conjunction,
    is_callable,
    is_compound,
    key_of,
    make_list,
)

Choice = Callable[[Machine, Term, int, int, Goals], Iterator[Goals]]
"""Takes the machine, the goal, its depth, the choices that a cut beside it keeps, and the goals after it."""


def _and(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    yield goal[1], depth, cut, (goal[2], depth, cut, rest)


def _cut(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    machine.cut(cut)
    yield rest


def _or(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    first, here = goal[1], len(machine.choices)
    proved = False

    def note_proof() -> bool:
        nonlocal proved
        proved = True
        return True

    if is_compound(first, "->", 2):
        yield first[1], depth, here, ("!", depth, here - 1, (first[2], depth, cut, rest))
    elif is_compound(first, "*->", 2):
        yield first[1], depth, here, (note_proof, 0, 0, (first[2], depth, cut, rest))
    else:
        yield first, depth, cut, rest
    if not proved:
        yield goal[2], depth, cut, rest


def _as_or(rewrite: Callable[[Term], tuple[Term, Term]]) -> Choice:
    return lambda machine, goal, *where: _or(machine, (";", *rewrite(goal)), *where)


def _call(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    called = deref(goal[1])
    if len(goal) > 2 and is_callable(called):
        called = (key_of(called)[0], *arguments(called), *goal[2:])
    yield called, depth, len(machine.choices), rest


def _collecting(machine: Machine, wanted: Term, goal: Term, depth: int, found: list[Term]) -> Goals:
    """Goals that put a copy of `wanted` in `found` for each proof of a goal, and then fail."""
    return goal, depth + 1, len(machine.choices), (lambda: found.append(thawed(wanted)), 0, 0, None)


def _each(machine: Machine, term: Term, values: Iterable[Term], rest: Goals) -> Iterator[Goals]:
    mark = len(machine.trail)
    for value in values:
        if machine.unify(term, value):
            yield rest
        undo(machine.trail, mark)


def _findall(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    found: list[Term] = []
    yield _collecting(machine, goal[1], goal[2], depth, found)
    sized(len(found))
    yield from _each(machine, goal[3], [make_list(found)], rest)


def _bagof(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    """bagof/3 and setof/3: one answer for each binding of the goal's free variables."""
    inner, cells, hidden = deref(goal[2]), free_cells(goal[2]), set(free_cells(goal[1]))
    while is_compound(inner, "^", 2):
        hidden.update(free_cells(inner[1]))
        inner = deref(inner[2])
    witness = ("v", NIL, *(cell for cell in cells if cell not in hidden))
    found: list[Term] = []
    yield _collecting(machine, ("-", witness, goal[1]), inner, depth, found)
    sized(len(found))
    groups: dict[Term, list[Term]] = {}
    for pair in found:
        groups.setdefault(order(pair[1], {}), []).append(pair)
    for _, group in sorted(groups.items()):
        for pair in group:
            machine.unify(pair[1], witness)
        items = [pair[2] for pair in group]
        bag = ordered(items, machine.ranks) if goal[0] == "setof" else items
        yield ("=", goal[3], make_list(bag)), depth, cut, rest


def _between(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    low, high, value = integer(goal[1]), deref(goal[2]), deref(goal[3])
    endless = high in ("inf", "infinite")
    if type(value) is Ref:
        # Each answer is a call, so that it counts as a step.
        for number in count(low) if endless else range(low, integer(high) + 1):
            yield ("=", value, number), depth, cut, rest
    elif low <= integer(value) and (endless or value <= integer(high)):
        yield rest


def _length(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    items, tail = open_list(goal[1])
    if type(tail) is not Ref:
        yield from _each(machine, ("-", tail, goal[2]), [("-", NIL, len(items))], rest)
        return
    free = type(deref(goal[2])) is Ref
    for size in count(len(items)) if free else [integer(goal[2])]:
        if size > machine.prover.depth and free:
            raise RecursionError
        if size >= len(items):
            more = make_list(Ref() for _ in range(sized(size - len(items))))
            yield from _each(machine, ("-", tail, goal[2]), [("-", more, size)], rest)


def _arg(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    pairs = (("arg", place, part) for place, part in enumerate(arguments(deref(goal[2])), 1))
    return _each(machine, ("arg", goal[1], goal[3]), pairs, rest)


def _clause(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    """clause/2 and retract/1."""
    wanted = deref(goal[1]) if goal[0] == "retract" else (":-", *goal[1:])
    if not is_compound(wanted, ":-", 2):
        wanted = (":-", wanted, "true")
    if not is_callable(head := deref(wanted[1])):
        raise GoalError("the head of a clause was needed")
    program = machine.prover.program
    clauses: list[Clause] = list(program.clauses(key_of(head)))
    for clause in clauses:
        for _ in _each(machine, wanted, [thawed((":-", clause.head, conjunction(clause.body)))], rest):
            if goal[0] == "retract":
                program.make_dynamic(key_of(head))
                program.remove(clause)
            yield rest


def _repeat(machine: Machine, goal: Term, depth: int, cut: int, rest: Goals) -> Iterator[Goals]:
    while True:
        yield "true", depth, cut, rest


_not = _as_or(lambda goal: (("->", goal[1], "fail"), "true"))

CHOICES: dict[Key, Choice] = {
    (",", 2): _and,
    ("!", 0): _cut,
    (";", 2): _or,
    ("->", 2): _as_or(lambda goal: (goal, "fail")),
    ("*->", 2): _as_or(lambda goal: (goal, "fail")),
    ("\\+", 1): _not,
    ("not", 1): _not,
    ("once", 1): _as_or(lambda goal: (("->", goal[1], "true"), "fail")),
    ("ignore", 1): _as_or(lambda goal: (("->", goal[1], "true"), "true")),
    ("forall", 2): _as_or(lambda goal: (("->", (",", goal[1], ("\\+", goal[2])), "fail"), "true")),
    **{("call", arity): _call for arity in range(1, 9)},
    ("findall", 3): _findall,
    ("bagof", 3): _bagof,
    ("setof", 3): _bagof,
    ("between", 3): _between,
    ("length", 2): _length,
    ("arg", 3): _arg,
    ("clause", 2): _clause,
    ("retract", 1): _clause,
    ("repeat", 0): _repeat,
}
