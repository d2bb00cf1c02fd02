"""Constructive induction around AQ: counts, comparisons, parity and conjunctions."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from diav.construct.comparisons import best_comparisons
from diav.construct.counts import CountSearch
from diav.construct.evidence import Evidence
from diav.construct.feature import Feature
from diav.construct.length import FORM_BITS, conditions_bits, feature_bits, stage_bits
from diav.construct.loop import Builder, Shortlist, Stage, Table
from diav.construct.parity import best_parity
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.jit.libraries import one_blas_thread
from diav.learn.aq import AQ, Policy
from diav.learn.options import check_count, option
from diav.learn.weights import ClassWeight, class_weight_option

MARGIN = 0.05
"""The share of the description that features must save. Less is within the luck of the rule search."""
MARGIN_IF_WORSE = 0.2
"""The share if more training rows then go wrong. Rules that got every row right are not traded so."""


@dataclass(frozen=True)
class Constructive(Builder):
    """AQ in a space that it improves, after AQ17 (Bloedorn, Wnek and Michalski, 1993).

    As there, features come both from the data and from the learner's own rules. The searches are
    ours, and so is the test: a feature stays only if features, rules and exceptions together take
    fewer bits with it. AQ17 judges by a quality measure or by held-out examples.
    """

    max_rounds: int = option(3, "the most rounds of construction")
    max_candidates: int = option(100_000, "the most features scored in a round")
    policy: Policy = option("auto", "whether the first matching rule decides, or the rules vote")
    seed: int = option(0, "picks the samples in which parity is sought")
    class_weight: ClassWeight | None = class_weight_option()

    inner = "aq"

    def __post_init__(self) -> None:
        check_count("max_rounds", self.max_rounds, least=0)
        check_count("max_candidates", self.max_candidates)
        check_count("seed", self.seed, least=0)
        AQ(policy=self.policy)

    def fit(self, examples: Examples) -> Model:
        """AQ's rules."""
        return _tolerant(examples, self.policy)

    def detect(self, stage: Stage) -> bool:
        """Whether the rules and their exceptions are long enough for a feature to pay."""
        space = stage.table.examples.space
        defined = sum(feature_bits(feature, space) for feature in stage.table.features.values())
        return len(space) > 1 and stage_bits(stage) - defined > 4 * (FORM_BITS + math.log2(len(space)))

    def select(self, stage: Stage) -> Iterable[Feature]:
        """The best features of each form that would pay for themselves alone, the most promising first."""
        evidence, budget = Evidence.of(stage), self.max_candidates - 1  # One is left for `generalise`.
        if len(evidence.attributes) < 2:
            return []
        # On products as small as the searches', more threads burn four times the CPU for nothing.
        with one_blas_thread():
            parities, solved = best_parity(evidence, int(self.seed), budget // 4)
            comparisons, compared = best_comparisons(evidence, budget // 4)
            search = CountSearch(evidence, budget - solved - compared)
            counts = search.best()
        proposals = sorted([*comparisons, *parities, *counts], key=lambda each: -round(each.saving, 3))
        worthy = [each.feature for each in proposals if each.saving > max(0, proposals[0].saving / 4)]
        return Shortlist(worthy, solved + compared + search.scored)

    def generalise(self, candidates: Sequence[Feature], stage: Stage) -> Iterable[Feature]:
        """The candidates, and the conjunction that is most worth naming because many rules share it."""
        space = stage.table.examples.space
        shared = Counter(
            part
            for rule in stage.model.rules
            for size in (2, 3)
            for part in combinations(rule.conditions[:8], size)
        )
        savings = {
            part: (uses - 1) * conditions_bits(part, space) - uses * (math.log2(len(space)) + 1) - FORM_BITS
            for part, uses in shared.most_common(32)
        }
        best = max(savings, key=savings.__getitem__, default=None)
        if best is None or savings[best] <= MARGIN * stage_bits(stage):
            return candidates
        return [*candidates, Feature("any", (Rule(best),))]

    def evaluate(self, candidates: Sequence[Feature], stage: Stage) -> Stage | None:
        """The shortest description with the candidates that AQ takes up, or with the first of them.

        Rules over the features alone are tried too, which drops attributes that only fit the noise.
        """
        table = stage.table.adding(candidates)
        trials = [self._tried(table, table.examples)]
        table = trials[0].table
        if not (taken := [name for name in table.features if name not in stage.table.features]):
            return None
        trials.append(self._tried(table, table.examples.like([*table.examples.space.select(table.features)])))
        if len(taken) > 1:
            table = table.keeping([*stage.table.features, taken[0]])
            trials.append(self._tried(table, table.examples))
        best = _shortest(trials[::-1], stage)
        if best is None or not _votes(stage) or _votes(best):
            return best
        # The saving may come from giving up the vote, and owe nothing to the features.
        listed = Stage(stage.table, _tolerant(stage.table.examples, "first"))
        return min(listed, best, key=stage_bits)

    def _tried(self, table: Table, shown: Examples) -> Stage:
        """The rules for some of a table's columns. The table loses the features that they do not need."""
        model = self.fit(shown)
        return Stage(table.keeping(model.tested.names), model)


def _tolerant(examples: Examples, policy: Policy) -> RuleSet:
    """Tolerant rules even in a declared space, since features are judged by the exceptions that they save."""
    return AQ(policy=policy).learn(replace(examples, origin=replace(examples.origin, declared=False)))


def _shortest(trials: Sequence[Stage], old: Stage) -> Stage | None:
    """The first of the shortest trials, among those that beat the old stage by their margin."""
    limit, before = stage_bits(old), _accuracy(old)
    for bits, trial in sorted(((stage_bits(trial), trial) for trial in trials), key=lambda pair: pair[0]):
        margin = MARGIN if _accuracy(trial) >= before else MARGIN_IF_WORSE if before < 1 else 1
        if bits < (1 - margin) * limit and trial.table.features.keys() - old.table.features.keys():
            return trial
    return None


def _votes(stage: Stage) -> bool:
    return any(rule.points for rule in stage.model.rules)


def _accuracy(stage: Stage) -> float:
    return round(stage.model.accuracy(stage.table.examples), 9)
