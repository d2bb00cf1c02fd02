"""Rules that vote: each gives points to its class, and the most points win.

Rules are added one at a time to explain what the others leave unexplained, as in gradient-boosted
rule ensembles (Dembczynski, Kotlowski and Slowinski, 2008). Unlike there, every rule's say is refitted
under a lasso penalty that grows with its length and its noise, and each rule is later repaired or dropped.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diav.core.errors import DiavError
from diav.core.ruleset import first_best
from diav.jit.bits import pack
from diav.jit.kernel import runner
from diav.jit.pace import paced
from diav.jit.progress import report
from diav.jit.threads import Mapper, workers
from diav.learn.beam import Goal, search
from diav.learn.covering import Found, Limits, interpreted_seconds, rule_price
from diav.learn.encoding import Table
from diav.learn.odds import Floats, Odds, best_say, residuals, settle, shift
from diav.learn.selectors import VOTES, Aim

SEARCH = Aim(VOTES, 0.25, 0.65)
"""How the search scores a voter. Whether it stays is decided by the bits that it really saves."""
FAINT = 0.1
"""The least weight that a row has in a search. Lighter rows are thinned."""
SEARCHED_ROWS = 150_000
"""A vast class is thinned further, until about so many of its rows are left at the start."""
MOST_ODDS = 1 << 27
"""A vote keeps a number for each row and class. Past so many, the rules form a list."""


@dataclass(eq=False)
class Voter:
    """A rule, what it adds to the log odds of its class, and the bits that it saves beyond its price."""

    rule: Found
    say: float = 0.0
    worth: float = -math.inf
    toll: float = 0.0
    """The lasso penalty for each unit of its say."""

    @cached_property
    def key(self) -> tuple[int, bytes]:
        """What equal rules have in common."""
        return self.rule.label, self.rule.cube.tobytes()


class Ballot(NamedTuple):
    """Rules, what each adds to the log odds of its class, and each class's start."""

    rules: list[Found]
    says: list[float]
    start: Floats
    errors: float
    surprise: float
    """The bits that write every row's class, given the odds."""
    proven: bool
    """Whether any rule paid for itself at full price. If none did, they may all describe noise."""


def learn_votes(table: Table, classes: int, limits: Limits, scales: Floats | None = None) -> Ballot:
    """Add rules while they pay, revise them all, and add again.

    With `scales`, each class's weights are multiplied by its scale during the search, and the starts are
    corrected afterwards, as for a case-control sample (King and Zeng, 2001).
    """
    if len(table.label) * classes > MOST_ODDS:
        raise DiavError(
            f"a vote takes at most {MOST_ODDS:,} distinct rows times classes, not {len(table.label):,} times "
            f'{classes:,}. Use --policy first (policy="first" in Python).'
        )
    searched = table if scales is None else table._replace(weight=table.weight * scales[table.label])
    with workers(table.levels.size > 200_000) as parallel:
        election = _Election(searched, classes, limits, parallel)
        election.extend()
        election.revise()
        election.extend()
        election.settle(3)
    (odds, total, label, _), start, weight = election.state, election.start, table.weight
    if scales is not None:
        odds, start = odds / scales[:, None], start - np.log(scales)
        total = odds.sum(axis=0)
    errors = float(weight[first_best(odds) != label].sum())
    surprise = -float((weight * np.log2(odds[label, np.arange(len(label))] / total)).sum())
    rules, says = [voter.rule for voter in election.voters], [voter.say for voter in election.voters]
    return Ballot(rules, says, start, errors, surprise, election.proven)


class _Election:
    """The rules so far, and the odds that they give."""

    def __init__(self, table: Table, classes: int, limits: Limits, parallel: Mapper) -> None:
        self.table = table._replace(uniform=np.zeros_like(table.uniform))
        self.limits, self.parallel = limits, parallel
        self.voters: list[Voter] = []
        self.proven, self.full_price = False, rule_price(table)
        totals = np.bincount(table.label, table.weight, classes)
        self.classes = np.flatnonzero(totals).tolist()
        self.start = np.log(totals / totals.sum(), out=np.full(classes, -np.inf), where=totals > 0)
        odds = np.repeat(np.exp(self.start)[:, None], len(table.label), axis=1)
        self.state = Odds(odds, odds.sum(axis=0), table.label, table.weight)
        self.everywhere = pack(np.ones(len(table.label), bool))
        # On a large table even a trifle is significant, so a bit of rule costs more there.
        self.price = math.sqrt(totals.sum()) / 1500
        self.faint = np.maximum(FAINT, np.minimum(totals, totals.sum() - totals) / SEARCHED_ROWS).tolist()
        seconds = interpreted_seconds(table)
        self._search, self._shift = runner(search, seconds), runner(shift, seconds)
        self._residuals = runner(residuals, seconds)
        self._best_say, self._settle = runner(best_say, seconds), runner(settle, seconds)

    def extend(self) -> None:
        """Search the two classes whose last rules were worth most, until no class has one that pays."""
        hope = dict.fromkeys(self.classes, math.inf)
        due = len(self.voters) + 1.0
        while len(self.voters) < self.limits.max_rules and max(hope.values()) > 0:
            labels = sorted(hope, key=lambda label: -hope[label])[:2]
            for label, voter in zip(labels, self.parallel(self._propose, labels), strict=True):
                hope[label] = self._appraise(voter).worth
                bar = max([0.0, *(worth / 2 for worth in hope.values() if worth < math.inf)])
                if voter.worth > bar and len(self.voters) < self.limits.max_rules:
                    self._seat(voter)
            if len(self.voters) >= due:
                self.settle(1)
                due = len(self.voters) * 1.5
        self.settle(2)

    def revise(self) -> None:
        """Repair or drop each rule in the context of the others, two at a time."""
        waiting = list(self.voters)
        for pair in (waiting[at : at + 2] for at in range(0, len(waiting), 2)):
            repaired = self.parallel(lambda old: self._propose(old.rule.label, old), pair)
            for old, new in zip(pair, repaired, strict=True):
                self.voters.remove(old)
                self._shift(self.state, old.rule.rows, old.rule.label, -old.say)
                choices = [old] if new.key == old.key else [old, new]
                if (best := max(map(self._appraise, choices), key=lambda voter: voter.worth)).worth > 0:
                    self._seat(best)
        self.settle(1)

    def settle(self, passes: int) -> None:
        """Refit every class's start and every rule's say."""
        starts = len(self.classes)
        covers = np.array([self.everywhere] * starts + [voter.rule.rows for voter in self.voters])
        labels = np.array(self.classes + [voter.rule.label for voter in self.voters], np.int64)
        tolls = np.array([0.0] * starts + [voter.toll for voter in self.voters])
        says = np.array([*self.start[self.classes], *(voter.say for voter in self.voters)])
        for _ in range(passes):
            for part in paced(
                len(says), f"weighing {len(self.voters)} rules", 2**22 // len(self.state.label)
            ):
                self._settle(self.state, covers[part], labels[part], tolls[part], says[part])
        self.state.odds.sum(axis=0, out=self.state.total)
        self.start[self.classes] = says[:starts]
        for voter, say in zip(self.voters, says[starts:].tolist(), strict=True):
            voter.say = say
        self.voters = [voter for voter in self.voters if voter.say > 0]

    def _propose(self, label: int, old: Voter | None = None) -> Voter:
        """The best new rule for a class, or the repair of an old one. Rows weigh as they surprise."""
        report(f"learning rules ({len(self.voters)} so far)")
        weights, within = np.empty_like(self.table.weight), np.zeros_like(self.everywhere)
        without, say = (within[:0], 0.0) if old is None else (old.rule.rows, old.say)
        self._residuals(self.state, label, without, say, self.faint[label], len(self.voters), weights, within)
        table = self.table._replace(weight=weights)
        cube = np.ones(table.start[-1], np.uint8) if old is None else old.rule.cube.copy()
        rows = np.zeros_like(self.everywhere)
        # A row that stands for several is still one observation, so flukes grow and the price must too.
        scale = max(1.0, self.faint[label])
        goal = Goal(label, Aim(VOTES, SEARCH.level * scale, SEARCH.price * scale), self.limits.max_conditions)
        _, bits = self._search(table, within, goal, int(old is None), cube, self.everywhere, rows)
        return Voter(Found(cube, label, rows, bits), 0.0 if old is None else old.say)

    def _appraise(self, voter: Voter) -> Voter:
        rule = voter.rule
        voter.say, saved, voter.toll = self._best_say(self.state, rule.rows, rule.label, rule.bits, voter.say)
        self.proven |= saved > self.full_price * rule.bits > 0
        voter.worth = saved - self.price * rule.bits
        return voter

    def _seat(self, voter: Voter) -> None:
        if twin := next((other for other in self.voters if other.key == voter.key), None):
            twin.say += voter.say
        else:
            self.voters.append(voter)
        self._shift(self.state, voter.rule.rows, voter.rule.label, voter.say)
