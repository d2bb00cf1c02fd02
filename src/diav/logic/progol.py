"""PROGOL: logic programs from examples, by inverse entailment.

Muggleton, "Inverse entailment and Progol" (1995). `bottom`, `search` and `cover_loop` follow the paper
and say where they depart. Recursive clauses are always tested by proof from the theory so far, as
Progol does after `unset(cover)`. An example that no clause covers is not added to the theory.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf
from typing import NamedTuple

from diav.jit.kernel import clock
from diav.jit.progress import report
from diav.logic.cover_loop import Covered, CoverLoop, TimeUp
from diav.logic.prover import Prover
from diav.logic.task import Task
from diav.logic.terms import Key, key_of, refusing_deep_terms
from diav.logic.writer import key_text, term_text

_REPORT_SECONDS = 0.05


class Learned(NamedTuple):
    """A theory, what the user should know about it, and the number of clauses that were tried."""

    clauses: tuple[Covered, ...]
    notes: tuple[str, ...]
    nodes: int


@contextmanager
def collector_paused() -> Iterator[None]:
    """The collector would spend a third of the time rereading tables. Who needs it collects what is new."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@collector_paused()
@refusing_deep_terms()
def learn(task: Task, seed: int | None = None, seconds: float | None = None) -> Learned:
    """A theory for each target that has positive examples. At the time limit, it is the best so far."""
    if seed is not None:
        task = replace(task, settings=replace(task.settings, seed=seed))
    prover = task.prover(task.background.copy(task.targets))
    for example in task.positives:  # Until a target is learned, its examples stand for it.
        prover.program.add_fact(example)
    watch = _Watch(seconds)
    clauses: list[Covered] = []
    notes, nodes = list(_lacks(task)), 0
    for target in _in_order(task):
        loop = watch.loop = CoverLoop(task, target, prover, watch.tick)
        try:
            loop.run()
        except TimeUp:
            notes.append(f"The time limit of {seconds:g} s was reached; this is the best theory so far.")
        clauses += loop.finish()
        notes += _remarks(loop)
        nodes += loop.nodes
        loop.tables.release()
    return Learned(tuple(clauses), tuple(dict.fromkeys([*notes, *_troubles(task, prover)])), nodes)


class _Watch:
    """Reports progress and keeps the time limit."""

    def __init__(self, seconds: float | None) -> None:
        self.loop: CoverLoop | None = None
        self._deadline = inf if seconds is None else clock() + seconds
        self._next = -inf

    def tick(self) -> None:
        if (now := clock()) >= self._next and (loop := self.loop):
            if now >= self._deadline:
                raise TimeUp
            self._next = min(now + _REPORT_SECONDS, self._deadline)
            gc.collect(0)
            report(f"Learning {key_text(loop.target)}", loop.share)


def _in_order(task: Task) -> list[Key]:
    """The targets that have positives, each after those that its clauses may call, where that can be."""
    taught = set(map(key_of, task.positives))
    waiting = [target for target in task.targets if target in taught]
    calls = {
        t: {key for m in task.modes_for(t) for key in task.background.reached(m.atom)} - {t} for t in waiting
    }
    order = []
    while waiting:
        order.append(min(waiting, key=lambda target: len(calls[target].intersection(waiting))))
        waiting.remove(order[-1])
    return order


def _lacks(task: Task) -> Iterator[str]:
    """What a task asks for that is not done."""
    used = {mode.key for mode in task.body_modes}
    for key in sorted(task.solvers & used):
        yield f"Constraint solvers are not supported, so the modes of {key_text(key)} were left out."
    for key in sorted(task.lazy):
        yield f"Lazy evaluation is not supported, so {key_text(key)} takes its constants from one example."
    if task.settings.cover:
        yield "set(cover) has no effect: recursive clauses are always tested by proof, as after unset(cover)."
    if task.clause_examples:
        yield f"Only ground facts are generalised, so {len(task.clause_examples)} clauses are background."
    taught = set(map(key_of, task.positives))
    for target in task.targets:
        if target == ("false", 0):
            yield "Learning integrity constraints, with the head mode false, is not supported."
        elif target not in taught:
            yield f"{key_text(target)} has no positive examples, so nothing was learned for it."


def _remarks(loop: CoverLoop) -> Iterator[str]:
    name = key_text(loop.target)
    yield from loop.notes
    if not loop.has_literals and loop.task.modes_for(loop.target) and loop.share:
        called = ", ".join(dict.fromkeys(key_text(mode.key) for mode in loop.task.modes_for(loop.target)))
        yield f"No body mode ({called}) had a ground answer for an example of {name}. Check the modes."
    if loop.positives_only and not loop.settings.positives_only:
        yield f"{name} has no negative examples, so it was learned from positives only."
    if loop.positives_only and any(not loop.against & ~each.cover for each in loop.theory):
        yield f"A clause of {name} accepts every random instance too. Negative examples would narrow it."
    for goal in loop.referee.broken:
        yield f"The examples break the constraint {term_text(goal)}, so it was left out."
    if missed := (loop.positives & ~loop.covered).bit_count():
        yield f"No clause covers {missed} of the {loop.positives.bit_count()} positive examples of {name}."


def _troubles(task: Task, prover: Prover) -> Iterator[str]:
    if prover.bound_hit:
        depth, steps = task.settings.depth, task.settings.steps
        yield f"Some proofs were cut off at the bound on depth (h = {depth}) or on steps (r = {steps})."
    for key in sorted(prover.undefined):
        yield f"{key_text(key)} is called but not defined, so it failed."
    yield from (f"{error}." for error in prover.errors.values())
