"""AQ: rules that cover the examples of each class."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.core.examples import NEGATIVE, POSITIVE, Examples
from diav.core.record import Matches
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.learn.classes import classes_by_weight, heaviest_classes, teachable
from diav.learn.covering import Limits
from diav.learn.encoding import Encoding, row_groups
from diav.learn.guidance import ClassWeight, Rules, affirmed, class_emphasis, expert_rules
from diav.learn.intricate import exact_rules
from diav.learn.levels import all_levels
from diav.learn.options import check_apart, check_choice, check_count, check_kind, option, set_options
from diav.learn.star import Criterion, StarSearch, bitset
from diav.learn.tolerant import Contest, found, in_words
from diav.learn.trim import Trim, trimmed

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
    """

    strict: bool = option(False, "cover every positive example and no negative one")
    maxstar: int = option(3, "the rules kept at each step of a star")
    max_conditions: int | None = option(None, "the most conditions in one rule")
    max_rules: int | None = option(None, "the most rules")
    policy: Policy = option("auto", "whether the first matching rule decides, or the rules vote")
    trim: Trim = option("general", "how far rules shrink to their examples")
    prefer: Sequence[Criterion] = option(("new", "total", "conditions"), "strict AQ's criteria, in order")
    default_class: str | None = option(None, "the class that gets no rules")
    class_weight: ClassWeight | None = option(None, 'the weight of classes: balanced, or as in "rare=10"')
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
        check_apart(self, "strict", self.strict, "max_conditions", "max_rules", "class_weight", "rules")
        check_apart(self, "specific trimming", self.trim == "specific", "max_conditions")
        check_apart(self, "a vote", self.policy == "vote", *_FOR_LISTS)

    def learn(self, examples: Examples) -> RuleSet:
        """The rule set for labelled examples."""
        examples, _ = teachable(examples)
        usable = _without(examples, [self.ignore] if isinstance(self.ignore, str) else self.ignore)
        emphasis = None if self.class_weight is None else class_emphasis(self.class_weight, examples)
        given = [] if self.rules is None else expert_rules(self.rules, usable)
        kept = [] if self.refine else self._within_limits(given)
        rest = usable.take(~np.any([*Matches.of(kept, usable)], axis=0)) if kept else usable
        rest = rest if len(rest) else usable.of_class(usable.classes[classes_by_weight(usable)[-1]])

        order, named = classes_by_weight(rest), self._named_default(examples)
        default: str | list[int]
        if self.strict:
            last = order[-1] if named is None else named
            rules, default = self._strict_rules(rest, order, last), examples.classes[last]
        else:
            rules, default = self._tolerant_rules(rest, order, named, emphasis, given)
        rules = trimmed(rules, rest, self.trim)
        if not self.negation:
            rules = [affirmed(rule, usable) for rule in rules]
        model = RuleSet.measured([*kept, *rules], default, examples)
        return model if emphasis is None else replace(model, emphasis=tuple(emphasis.tolist()))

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

    def _tolerant_rules(
        self,
        examples: Examples,
        order: list[int],
        default: int | None,
        emphasis: NDArray[np.float64] | None,
        given: list[Rule],
    ) -> tuple[list[Rule], str | list[int]]:
        """A list tries the classes from the rarest, from the commonest, and no rule at all."""
        encoding, classes = Encoding.of(examples, emphasis), examples.classes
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
        limits = Limits(
            int(self.maxstar),
            int(min(self.max_conditions or math.inf, 2 * len(examples.columns))),
            int(self.max_rules or MOST_RULES) - (0 if self.refine else len(given)),
        )
        policy = "first" if set_options(self, _FOR_LISTS) else self.policy
        distinct = [labels for at, labels in enumerate(orders) if labels not in orders[:at]]
        model = Contest(distinct, len(classes), limits, starts).learn(encoding.table, policy)
        unbounded = policy == "auto" and not set_options(
            self, ("max_conditions", "max_rules", "class_weight")
        )
        if unbounded and (exact := exact_rules(encoding, model, orders[0], limits.maxstar)):
            return [encoding.rule(cube, classes[label]) for label, cube in exact], classes[orders[0][-1]]
        return in_words(model, encoding, classes)

    def _strict_rules(self, examples: Examples, order: list[int], default: int) -> list[Rule]:
        """A cover for each class against all others, with seeds taken in the order of the examples."""
        search, labels = self.star_search(examples)
        rules = []
        for label in order:
            if label != default:
                cover = search.cover(bitset(labels == label), bitset(labels != label))
                rules += [search.rule(member, examples.classes[label]) for member in cover]
        return rules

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


def _without(examples: Examples, names: Sequence[str]) -> Examples:
    dropped = {examples.space.index(str(name)) for name in names}
    if len(dropped) == len(examples.columns):
        raise DiavError("every attribute is ignored, so there is nothing to learn from. Keep one.")
    return replace(examples, columns=tuple(c for at, c in enumerate(examples.columns) if at not in dropped))
