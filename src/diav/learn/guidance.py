"""What a user can tell a rule learner: their own rules, and how to word conditions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from diav.core.condition import Condition, Value
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.notation import parse_rules
from diav.core.rule import Rule

Rules = str | Sequence[str | Rule]


def expert_rules(given: Rules, examples: Examples) -> list[Rule]:
    """A user's rules, checked against the table and spelled as it spells them."""
    items = [given] if isinstance(given, str | Rule) else given
    with located("the given rules"):
        rules = [rule for item in items for rule in parse_rules(str(item), examples.space)]
        for rule in rules:
            if rule.label is None:
                raise DiavError(f"{rule} has no class. End it with, say, => {examples.classes[0]}.")
        return [
            Rule(rule.conditions, examples.classes[examples.labels.attribute.level(rule.label)])
            for rule in rules
        ]


def affirmed(rule: Rule, examples: Examples) -> Rule:
    """The rule with each `<>` replaced by a list of the values that pass it in training."""

    def listed(condition: Condition) -> Condition:
        column = examples[condition.attribute]
        if column.is_numeric:
            return replace(condition, relation=">=", values=(float(np.nanmin(column.data)),))
        passing = np.flatnonzero(np.bincount(column.data[condition.holds(column) & ~column.gaps()]))
        numbers = column.attribute.numbers
        values: Sequence[Value] = column.attribute.values if numbers is None else numbers.tolist()
        return replace(condition, relation="=", values=tuple(values[code] for code in passing.tolist()))

    return replace(rule, conditions=tuple(listed(c) if c.relation == "<>" else c for c in rule.conditions))
