"""Noise-tolerant covering: rules for one class after another, kept only if they shorten the table.

A rule must save more bits in describing the classes than it takes to write (Rissanen, 1978).
The revision of each rule in the context of the others follows RIPPER (Cohen, 1995), but judges by
description length on all rows, with no pruning set.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from diav.jit.bits import Words, pack, unpack
from diav.jit.kernel import runner
from diav.jit.progress import report
from diav.learn.beam import Goal, search
from diav.learn.encoding import Cube, Table
from diav.learn.selectors import ERRORS, EVIDENCE, Aim

PRECISIONS = (0.9, 0.7, 0.5)
"""Rules clearly better than the first precision are found first, so that a broad, impure rule does
not take the rows of several exact ones."""
TRIFLE = 5e-5
"""On a vast table even a trifle is significant, so a bit of rule costs at least this share of the errors."""


@dataclass(frozen=True, eq=False)
class Found:
    """A rule during the search, with the rows that it covers and the bits that write it."""

    cube: Cube
    label: int
    rows: Words
    bits: float


class Limits(NamedTuple):
    """The width of the star, the most conditions in a rule, and the most rules."""

    maxstar: int
    max_conditions: int
    max_rules: int


class RuleList(NamedTuple):
    """Rules in order, and the class of all other rows."""

    rules: list[Found]
    default: int
    errors: float
    surprise: float
    """The bits that write every row's class, given the class shares under each rule."""


def learn_list(table: Table, order: list[int], limits: Limits, given: Sequence[Found] = ()) -> RuleList:
    """Cover each class in turn against those after it, from any given rules. The last is the default."""
    found = _in_turn(table, order, limits, given, Cover.learn)
    if len(found.rules) <= limits.max_rules:
        return found
    return _in_turn(table, order, limits, _most_needed(table, found, limits.max_rules), Cover.revised)


def _in_turn(
    table: Table,
    order: list[int],
    limits: Limits,
    given: Sequence[Found],
    work: Callable[["Cover"], list[Found]],
) -> RuleList:
    rows = pack(np.ones(len(table.label), bool))
    rules: list[Found] = []
    for label in order[:-1]:
        cover = Cover(table, label, rows, limits, [rule for rule in given if rule.label == label])
        rules += work(cover)
        rows = rows & ~cover.covered()
    deciders, classes = np.full(len(table.label), len(rules)), max(int(table.label[-1]), *order) + 1
    for position, rule in reversed(list(enumerate(rules))):
        deciders[unpack(rule.rows, len(deciders))] = position
    counts = np.bincount(deciders * classes + table.label, table.weight, (len(rules) + 1) * classes)
    counts = counts.reshape(-1, classes)
    right = counts[np.arange(len(counts)), [*(rule.label for rule in rules), order[-1]]].sum()
    surprise = -(counts * np.log2((counts + 1e-12) / (counts.sum(axis=1, keepdims=True) + 1e-12))).sum()
    return RuleList(rules, order[-1], max(float(counts.sum() - right), 0.0), float(surprise))


def _most_needed(table: Table, found: RuleList, count: int) -> list[Found]:
    """Drop the rules whose loss adds the fewest errors, a tenth of the excess at a time."""
    rules = found.rules
    while len(rules) > count:
        report("choosing among the rules")
        first, second = np.full((2, len(table.label)), len(rules))
        for position, rule in reversed(list(enumerate(rules))):
            covered = unpack(rule.rows, len(first))
            second[covered], first[covered] = first[covered], position
        labels = np.array([*(rule.label for rule in rules), found.default])
        lost = (labels[first] == table.label).astype(float) - (labels[second] == table.label)
        harm = np.bincount(first, lost * table.weight, len(labels))[:-1]
        dropped = np.argsort(harm, kind="stable")[: 1 + (len(rules) - count) // 10]
        rules = [rule for position, rule in enumerate(rules) if position not in dropped]
    return rules


def exception_bits(table: Table, errors: float) -> float:
    """The bits that point out the rows which a model gets wrong, and give their classes.

    That code is longest at the errors of a random guess, and beyond them shortens again. But a model
    that is reliably wrong is of no use, so each further error costs a bit.
    """
    total, classes = float(table.weight.sum()), int(np.count_nonzero(np.diff(table.label))) + 1
    excess = max(errors - total * (classes - 1) / classes, 0.0)
    errors -= excess
    which = math.lgamma(total + 1) - math.lgamma(errors + 1) - math.lgamma(total - errors + 1)
    return which / math.log(2) + errors * math.log2(max(classes - 1, 1)) + excess


def interpreted_seconds(table: Table) -> float:
    """About how long learning would take without compiling."""
    return table.levels.size * 1e-4


def rule_price(table: Table) -> float:
    """The cost of a bit of rule. A table of a dozen rows can prove nothing, and is described anyway."""
    rows = float(table.weight.sum())
    return rows / (rows + 20)


class Cover:
    """The rules for one class among some rows."""

    def __init__(self, table: Table, label: int, rows: Words, limits: Limits, given: list[Found]) -> None:
        self.table, self.label, self.rows, self.limits = table, label, rows, limits
        self.rules = [replace(rule, rows=rule.rows & rows) for rule in given]
        self._search = runner(search, interpreted_seconds(table))
        self._positive = pack(table.label == label)
        self._price = rule_price(table)

    def learn(self) -> list[Found]:
        """Mend any given rules, find the precise ones, then whatever else removes errors."""
        self._revise(self._evidence(PRECISIONS[-1]))
        for precision in PRECISIONS:
            self._extend(self._evidence(precision), self.limits.maxstar)
        self._extend(self._fewest_errors(), 3 * self.limits.maxstar)
        return self.revised()

    def revised(self) -> list[Found]:
        """The rules after a revision for the fewest errors, those that cover most first."""
        self._revise(self._fewest_errors())
        return sorted(self.rules, key=lambda rule: -self._weight(rule.rows & self._positive))

    def covered(self) -> Words:
        """The rows that some rule covers."""
        covered = np.zeros_like(self.rows)
        for rule in self.rules:
            covered |= rule.rows
        return covered

    def _extend(self, aim: Aim, maxstar: int) -> None:
        """Add rules for the rows not yet covered, while they pay."""
        within = self.rows & ~self.covered()
        while (best := self._best(within, aim, maxstar))[0] > 0:
            self.rules.append(best[1])
            within &= ~best[1].rows

    def _revise(self, aim: Aim) -> None:
        """Repair, regrow or drop each rule, on the rows that no other covers."""
        waiting, self.rules, done = self.rules, [], np.zeros_like(self.rows)
        later = [*accumulate((rule.rows for rule in waiting[:0:-1]), np.bitwise_or, initial=done)]
        for rule in waiting:
            within = self.rows & ~(done | later.pop())
            repaired, regrown = self._best(within, aim, 0, rule.cube), self._best(within, aim, 1)
            value, better = regrown if regrown[0] > repaired[0] else repaired
            if value > 0:
                self.rules.append(better)
                done = done | better.rows

    def _best(self, within: Words, aim: Aim, maxstar: int, start: Cube | None = None) -> tuple[float, Found]:
        report(f"learning rules ({len(self.rules)} so far)")
        cube = np.ones(self.table.start[-1], np.uint8) if start is None else start.copy()
        rows = np.empty_like(within)
        goal = Goal(self.label, aim, self.limits.max_conditions)
        value, bits = self._search(self.table, within, goal, maxstar, cube, self.rows, rows)
        return value, Found(cube, self.label, rows, bits)

    def _evidence(self, precision: float) -> Aim:
        return Aim(EVIDENCE, precision, max(0.45 * self._price, TRIFLE * self._errors()))

    def _fewest_errors(self) -> Aim:
        """The fewer errors are left, the more bits each takes to point out, and the more a rule may cost."""
        errors = self._errors()
        bits_per_error = math.log2((self._weight(self.rows) - errors + 1) / (errors + 1))
        return Aim(ERRORS, max(bits_per_error, 1.0), max(self._price, TRIFLE * errors))

    def _errors(self) -> float:
        return self._weight((self.covered() ^ self._positive) & self.rows)

    def _weight(self, rows: Words) -> float:
        return float(self.table.weight[unpack(rows, len(self.table.weight))].sum())
