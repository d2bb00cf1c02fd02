"""The words that go with a picture of a model."""

import math

import numpy as np

from diav.core.errors import plural
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.ruleset import RuleSet
from diav.core.words import printable
from diav.draw.layers import class_fills
from diav.draw.predictions import predictions
from diav.draw.scene import Entry, Section, entry
from diav.draw.theme import Theme

MOST_RULES = 8
LONGEST_PREMISE = 400


def listed_rules(ruleset: RuleSet) -> list[int]:
    """The positions of the rules that decide most rows, or hand out most points, in their order."""
    effects = [rule.points * (rule.t + rule.n) or sum(rule.decided) for rule in ruleset.rules]
    by_size = sorted(range(len(ruleset)), key=lambda index: -effects[index])
    return sorted(by_size if len(by_size) <= MOST_RULES + 2 else by_size[:MOST_RULES])


def rule_sections(model: Model | None, theme: Theme) -> tuple[Section, ...]:
    """The top rules and the default, each beside the colour of its class, or how another model decides."""
    if model is None:
        return ()
    if not isinstance(model, RuleSet):
        return (Section("Model", (Entry(printable(model.policy)),), listed=True),)
    fills = dict(zip(model.classes, class_fills(len(model.classes), theme), strict=True))
    listed = listed_rules(model)
    entries = []
    for index in (*listed, len(model)) if model.start is None else listed:
        rule = (*model.rules, model.default)[index]
        premise = f"#{index + 1}  {rule.premise}" if index < len(model) else "otherwise"
        if len(premise) > LONGEST_PREMISE:
            premise = premise[:LONGEST_PREMISE] + "…"
        outcome = printable(rule.label) + (f" +{rule.points}" if rule.points else "")
        record = f"covers {rule.t + rule.n:,.0f}" if rule.points else f"decides {sum(rule.decided):,.0f}"
        if wrong := model.wrong(rule):
            record += f", {wrong:,.0f} wrong"
        entries.append(entry(f"{premise} → {outcome}   ({record})", fills[rule.label]))
    if others := len(model) - len(listed):
        entries.insert(len(listed), Entry(f"and {plural(others, 'smaller rule')}"))
    if model.start is not None:
        entries.append(Entry(model.otherwise))
    if model.start is not None or len({rule.label for rule in model.rules}) > 1:
        entries.append(Entry(model.policy))
    return (Section("Rules", tuple(entries), listed=True),)


def speaker(model: Model | None, verb: str) -> str:
    """`the rules say` or `the model says`."""
    return f"the rules {verb}" if isinstance(model, RuleSet) else f"the model {verb}s"


def overview(model: Model | None, examples: Examples | None) -> str:
    """The number of any rules, and how well the model does on the rows that are drawn."""
    if model is None:
        return plural(len(examples or ()), "row")
    rules = plural(len(model.rules), "rule") if model.rules or isinstance(model, RuleSet) else "No formula"
    if examples is None:
        return rules
    if examples.target is None or not (labelled := int(np.count_nonzero(~examples.target.gaps()))):
        return f"{rules} · {plural(len(examples), 'row')}"
    # Rounded down, so that 100% always means every row.
    percent = math.floor(model.accuracy(examples, predictions(model, examples)) * 1000 + 1e-9) / 10
    return f"{rules} · right on {percent:g}% of these {plural(labelled, 'row')}"
