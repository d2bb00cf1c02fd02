"""AQ: rules that cover the examples of each class."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.core.examples import NEGATIVE, POSITIVE, Examples
from diav.core.record import Matches
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.learn.baseline import TOLERANCE, baseline_offset, commonest_class
from diav.learn.classes import classes_by_weight, heaviest_classes, teachable
from diav.learn.covering import Limits
from diav.learn.encoding import Encoding, row_groups
from diav.learn.guidance import Rules, affirmed, expert_rules
from diav.learn.levels import all_levels
from diav.learn.options import check_apart, check_choice, check_count, check_kind, option, set_options
from diav.learn.star import Criterion, StarSearch, bitset
from diav.learn.tolerant import Contest, found, in_words
from diav.learn.trim import Trim, trimmed
from diav.learn.weights import ClassWeight, class_emphasis, class_scales, class_weight_option, normalised

Policy = Literal["auto", "first", "vote"]

MOST_RULES = 5000
_FOR_LISTS = ("strict", "trim", "default_class", "rules")
"""Options that have a meaning only where the first matching rule decides."""


@dataclass(frozen=True)
class AQ:
    """Michalski's covering learner (1969), tolerant of noise unless `strict`.

    Strict AQ is in `diav.learn.star`. The default departs from it: a star is specialised against
    all negatives at once and for every seed at once (`diav.learn.beam`), and a rule may cover
    negatives where that describes the table more briefly (`diav.learn.covering`). Where evidence
    adds up rather than following a formula, the rules vote (`diav.learn.voting`).

    Examples in a declared space are definitions, so the default covers them exactly. It does not if they
    contradict each other, if a vote is asked for, or if the cover would exceed a limit.
    """

    strict: bool = option(False, "cover every positive example and no negative one")
    maxstar: int = option(3, "the rules kept at each step of a star")
    max_conditions: int | None = option(None, "the most conditions in one rule")
    max_rules: int | None = option(None, f"the most rules; by default {MOST_RULES:,}")
    policy: Policy = option("auto", "whether the first matching rule decides, or the rules vote")
    trim: Trim = option("general", "how far rules shrink to their examples")
    prefer: Sequence[Criterion] = option(("new", "total", "conditions"), "strict AQ's criteria, in order")
    default_class: str | None = option(None, "the class that gets no rules")
    class_weight: ClassWeight | None = class_weight_option()
    rules: Rules | None = option(None, "your own rules, kept and put first; a command may name their file")
    refine: bool = option(False, "let the learner mend or drop your rules")
    ignore: Sequence[str] = option((), "attributes that no rule may test")
    negation: bool = option(True, "allow conditions with <>")

    def __post_init__(self) -> None:
        check_count("maxstar", self.maxstar, 1000)
        for name in ("max_conditions", "max_rules"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        for name in ("strict", "refine", "negation"):
            check_choice(name, getattr(self, name), (False, True))
        check_choice("policy", self.policy, get_args(Policy))
        check_choice("trim", self.trim, get_args(Trim))
        check_kind("prefer", self.prefer, Iterable, "a list of criteria")
        check_kind("ignore", self.ignore, Iterable, "a list of attributes")
        check_kind("rules", self.rules, Iterable | Rule | None, "rule text or a list of rules")
        check_kind("class_weight", self.class_weight, str | Mapping | None, "text or a dict by class")
        for criterion in self.prefer:
            check_choice("prefer", criterion, get_args(Criterion))
        check_apart(self, "strict", self.strict, "max_conditions", "class_weight", "rules")
        check_apart(self, "strict", self.strict and self.max_rules != MOST_RULES, "max_rules")
        check_apart(self, "specific trimming", self.trim == "specific", "max_conditions")
        check_apart(self, "a vote", self.policy == "vote", *_FOR_LISTS)

    def learn(self, examples: Examples) -> RuleSet:
        """The rule set for labelled examples."""
        examples, _ = teachable(examples)
        usable = _without(examples, [self.ignore] if isinstance(self.ignore, str) else self.ignore)
        emphasis = class_emphasis(self.class_weight, examples)
        given = [] if self.rules is None else expert_rules(self.rules, usable)
        kept = [] if self.refine else self._within_limits(given)
        rest = usable.take(~np.any([*Matches.of(kept, usable)], axis=0)) if kept else usable
        rest = rest if len(rest) else usable.of_class(usable.classes[classes_by_weight(usable)[-1]])

        order, named = classes_by_weight(rest), self._named_default(examples)
        default: str | list[int]
        if self.strict:
            last = order[-1] if named is None else named
            rules, default = list(self._strict_rules(rest, order, last)), examples.classes[last]
        else:
            rules, default = self._default_rules(normalised(rest, emphasis), order, named, given)
        rules = trimmed(rules, rest, self.trim)
        if not self.negation:
            rules = [affirmed(rule, usable) for rule in rules]
        model = RuleSet.measured([*kept, *rules], default, examples)
        if emphasis is not None:
            return replace(model, emphasis=tuple(emphasis.tolist()))
        return model if kept or self.default_class is not None else _at_least_baseline(model, examples)

    def _within_limits(self, rules: list[Rule]) -> list[Rule]:
        longest = max((rule.n_conditions for rule in rules), default=0)
        if len(rules) > (self.max_rules or len(rules)) or longest > (self.max_conditions or longest):
            raise DiavError(
                "the given rules exceed max_rules or max_conditions. Raise the limit, or refine them."
            )
        return rules

    def _named_default(self, examples: Examples) -> int | None:
        if self.default_class is not None:
            return examples.labels.attribute.level(self.default_class)
        return examples.classes.index(NEGATIVE) if set(examples.classes) == {POSITIVE, NEGATIVE} else None

    def _default_rules(
        self, examples: Examples, order: list[int], default: int | None, given: list[Rule]
    ) -> tuple[list[Rule], str | list[int]]:
        """Tolerant rules or, where those get a definition wrong, an exact cover."""
        limits = Limits(
            int(self.maxstar),
            int(min(self.max_conditions or math.inf, 2 * len(examples.columns))),
            int(self.max_rules or MOST_RULES) - (0 if self.refine else len(given)),
        )
        policy = "first" if set_options(self, _FOR_LISTS) else self.policy
        defined = _definitions(examples) if policy != "vote" else None
        if defined is None:
            return self._tolerant_rules(examples, order, default, given, limits, policy)
        # Where the tolerant search is exact, it is also the briefer.
        rules, rest = self._tolerant_rules(examples, order, default, given, limits, "first")
        if RuleSet.measured(rules, rest, defined).accuracy(defined) == 1:
            return rules, rest
        last = order[-1] if default is None else default
        exact = list(islice(self._strict_rules(defined, order, last), limits.max_rules + 1))
        if len(exact) <= limits.max_rules and all(r.n_conditions <= limits.max_conditions for r in exact):
            return exact, examples.classes[last]
        if policy == "first":
            return rules, rest
        return self._tolerant_rules(examples, order, default, given, limits, policy)

    def _tolerant_rules(
        self,
        examples: Examples,
        order: list[int],
        default: int | None,
        given: list[Rule],
        limits: Limits,
        policy: Policy,
    ) -> tuple[list[Rule], str | list[int]]:
        """A list tries the classes from the rarest, from the commonest, and no rule at all."""
        encoding, classes = Encoding.of(examples), examples.classes
        starts = [found(encoding, rule, classes.index(str(rule.label))) for rule in given if self.refine]
        if default is None and starts:
            default = max(reversed(order), key=lambda label: all(start.label != label for start in starts))
        heaviest = int(np.bincount(encoding.table.label, encoding.table.weight).argmax())
        orders = [order, order[::-1], [heaviest]]
        if default is not None:
            orders = [
                [*(label for label in labels if label != default), default]
                for labels in (order, order[::-1], [])
            ]
        distinct = [labels for at, labels in enumerate(orders) if labels not in orders[:at]]
        contest = Contest(distinct, len(classes), limits, starts, class_scales(examples))
        model = contest.learn(encoding.table, policy)
        return in_words(model, encoding, classes)

    def _strict_rules(self, examples: Examples, order: list[int], default: int) -> Iterator[Rule]:
        """A cover for each class against all others, with seeds taken in the order of the examples."""
        search, labels = self.star_search(examples)
        for label in order:
            if label != default:
                for member in search.members(bitset(labels == label), bitset(labels != label)):
                    yield search.rule(member, examples.classes[label])

    def star_search(self, examples: Examples) -> tuple[StarSearch, NDArray[np.intp]]:
        """Strict AQ's search, and the class that it sees in each row.

        Rows that differ only in class all take the class of most weight, or the commoner in a tie.
        """
        classes = examples.labels.data
        attributes, columns = zip(*(all_levels(column, classes) for column in examples.columns), strict=True)
        group = row_groups(columns)
        labels = heaviest_classes(examples, group)[group]
        compact = [
            column.astype(np.min_scalar_type(a.size)) for a, column in zip(attributes, columns, strict=True)
        ]
        return StarSearch(attributes, compact, self.maxstar, self.prefer), labels


def _definitions(examples: Examples) -> Examples | None:
    """The distinct examples of a declared space in an order of their own, unless some contradict others."""
    if not examples.origin.declared:
        return None
    labels = examples.labels.data
    groups = row_groups([all_levels(column, labels)[1] for column in examples.columns])
    firsts = np.unique(groups, return_index=True)[1]
    return examples.take(firsts) if (labels[firsts][groups] == labels).all() else None


def _at_least_baseline(model: RuleSet, examples: Examples) -> RuleSet:
    """The model, unless always answering the commonest class is more accurate on the examples.

    A vote is fitted to the odds rather than to the errors, so it keeps its rules and moves its start.
    """
    decided = np.array([rule.decided for rule in (*model.rules, model.default)])
    right = decided[np.arange(len(decided)), model.rule_classes].sum()
    if right >= decided.sum(axis=0).max() - TOLERANCE * decided.sum():
        return model
    commonest = commonest_class(examples)
    if model.start is None:
        return RuleSet.measured((), examples.classes[commonest], examples)
    start = list(model.start)
    start[commonest] += round(baseline_offset(model.points(examples), examples))
    return RuleSet.measured(model.rules, start, examples)


def _without(examples: Examples, names: Sequence[str]) -> Examples:
    dropped = {examples.space.index(str(name)) for name in names}
    if len(dropped) == len(examples.columns):
        raise DiavError("every attribute is ignored, so there is nothing to learn from. Keep one.")
    return replace(examples, columns=tuple(c for at, c in enumerate(examples.columns) if at not in dropped))
