"""The default learner's one decision: rules in order, or rules that vote.

A list suits a table that follows a logical formula, exactly or with random slips. A vote suits one
where evidence adds up. Both are learned, and the list is kept unless the vote fits better.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diav.core.rule import Rule
from diav.core.ruleset import POINT
from diav.jit.bits import pack
from diav.jit.threads import workers
from diav.learn.covering import (
    Found,
    Limits,
    RuleList,
    exception_bits,
    learn_list,
    rule_price,
)
from diav.learn.encoding import Encoding, Table, sampled
from diav.learn.odds import Floats
from diav.learn.voting import MOST_ODDS, Ballot, learn_votes

SAMPLE_ROWS = (2000, 8000)
"""The contest is held on an eighth of the rows if that is at least so many, and on at most so many."""
SAMPLE_MINORITY = 250
"""The sample grows until it has about so many rows outside the commonest class."""
EXACT = 0.01
"""A list that surely leaves less than this share of the errors of a blind guess needs no contest."""
WORTH_THREADS = 150_000
"""With fewer cells times the width of the star, a search is over before a thread has the interpreter."""


@dataclass(frozen=True)
class Contest:
    """A list tries the classes in each of the `orders`, and starts from the `given` rules."""

    orders: Sequence[list[int]]
    classes: int
    limits: Limits
    given: Sequence[Found] = ()
    scales: Floats | None = None
    """For a vote on weighted rows, `diav.learn.weights.class_scales`."""

    def learn(self, table: Table, policy: str) -> RuleList | Ballot:
        """The best model under a policy: `first`, `vote` or `auto`."""
        rows = len(table.label)
        if policy == "auto" and rows * self.classes <= MOST_ODDS:
            minority = 1 - np.bincount(table.label).max() / (rows + 1)
            size = max(min(rows // 8, SAMPLE_ROWS[1]), int(SAMPLE_MINORITY / minority))
            if rows // 8 < SAMPLE_ROWS[0] or size > rows // 2:
                return self._winner(table)
            narrow = replace(self, limits=self.limits._replace(maxstar=1))
            trial = narrow._winner(sampled(table, size))
            if isinstance(trial, RuleList):
                won = [order for order in self.orders if order[-1] == trial.default or not trial.rules]
                return replace(self, orders=won)._best_list(table)
            policy = "vote"
        return (
            learn_votes(table, self.classes, self.limits, self.scales)
            if policy == "vote"
            else self._best_list(table)
        )

    def _winner(self, table: Table) -> RuleList | Ballot:
        """The list, if it errs no more than the vote and is no more surprised by the classes."""
        listed, rows = self._best_list(table), float(table.weight.sum())
        if listed.errors + 3 <= EXACT * (rows - np.bincount(table.label, table.weight).max()):
            return listed
        ballot = learn_votes(table, self.classes, self.limits, self.scales)
        if not ballot.proven:
            return listed
        # Weights can make a class too light for its rules to save bits, however well the rows prove them.
        if self.scales is not None and not listed.rules:
            return ballot
        # A voter's say is shrunk, so it overfits less than its length suggests, and pays less for it.
        price = min(math.sqrt(rows) / 300, 0.5)
        briefer = listed.surprise + price * _bits(listed) <= ballot.surprise + price * _bits(ballot)
        return listed if briefer and listed.errors <= ballot.errors + rows / 2000 else ballot

    def _best_list(self, table: Table) -> RuleList:
        # Even for one order: a search can take seconds, and only a thread that waits can see Ctrl-C.
        with workers(table.levels.size * self.limits.maxstar > WORTH_THREADS) as parallel:
            lists = parallel(lambda order: learn_list(table, order, self.limits, self.given), self.orders)

        def cost(model: RuleList, price: float) -> float:
            return round(exception_bits(table, model.errors) + price * _bits(model), 6)

        # Rules fitted to pure noise save under half their length, so any that save more are worth showing.
        price = rule_price(table)
        best = min([model for model in lists if model.rules] or lists, key=lambda model: cost(model, price))
        return min(
            [*(model for model in lists if not model.rules), best], key=lambda model: cost(model, price / 2)
        )


def _bits(model: RuleList | Ballot) -> float:
    return sum(rule.bits for rule in model.rules)


def found(encoding: Encoding, rule: Rule, label: int) -> Found:
    """A user's rule as a start for the search, which will work out its bits."""
    table, cube = encoding.table, encoding.cube(rule)
    covered = np.ones(len(table.label), bool)
    for index, levels in enumerate(table.levels.T):
        covered &= cube[table.start[index] :].view(bool).take(levels)
    return Found(cube, label, pack(covered), 0.0)


def in_words(
    model: RuleList | Ballot, encoding: Encoding, classes: Sequence[str]
) -> tuple[list[Rule], str | list[int]]:
    """A model's rules in the user's words, and its default class or each class's start."""
    if isinstance(model, RuleList):
        return [encoding.rule(rule.cube, classes[rule.label]) for rule in model.rules], classes[model.default]
    points = [round(say / POINT) for say in model.says]
    strongest = sorted(zip(model.rules, points, strict=True), key=lambda pair: (pair[0].label, -pair[1]))
    rules = [encoding.rule(rule.cube, classes[rule.label], points) for rule, points in strongest if points]
    seen = np.isfinite(model.start)
    start = np.where(seen, (model.start - model.start[seen].min()) / POINT, -1000)
    return rules, start.round().astype(int).tolist()
