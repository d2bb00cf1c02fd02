"""Saved models: versioned JSON that holds rules as text, or any other model's state."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from diav.core.attribute import Attribute, Kind
from diav.core.errors import located
from diav.core.examples import Origin
from diav.core.model import Model
from diav.core.notation import parse_rule
from diav.core.record import LearnedRule
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.formats.document import any_document, checked, head, undamaged
from diav.formats.files import FilePath, source_name, write_text
from diav.formats.text import read_text

VERSION = 1


@dataclass(frozen=True)
class SavedModel:
    """A model, and how it was made."""

    model: Model
    learner: str
    options: Mapping[str, Any] = field(default_factory=dict)
    labels: list[Any] | None = None
    """The classes as the numbers or booleans that they were, if they were not text."""

    @property
    def rules(self) -> RuleSet:
        """The model as a rule set. One that is no such thing is an error."""
        return self.model.as_rules()


def write_model(saved: SavedModel, path: FilePath) -> None:
    """Save a model. A file of rules holds names, values and counts, and no row or path of the data."""
    write_text(path, model_text(saved))


def model_text(saved: SavedModel) -> str:
    """The text of a saved file."""
    model, state = saved.model, saved.model.state()
    document = head("model" if state else "rules", VERSION) | {
        "learner": saved.learner,
        "options": {name: plain_option(value) for name, value in saved.options.items()},
        "name": model.space.name,
        "target": model.target.name,
        "classes": model.classes,
        "labels": saved.labels,
        **({} if state else _rules_entry(model.as_rules())),
        "columns": model.origin.columns,
        "has_header": model.origin.has_header,
        "attributes": [attribute_entry(attribute) for attribute in model.space],
    }
    text = json.dumps(document, indent=1)
    if not state:
        return text + "\n"
    # A state may hold a whole table, which indentation would spread over a line for each cell.
    return text.removesuffix("\n}") + f',\n "state": {json.dumps(state, separators=(",", ":"))}\n}}\n'


def _rules_entry(rules: RuleSet) -> dict[str, Any]:
    return {
        "rules": [_rule_entry(rule) for rule in rules.rules],
        "default": _rule_entry(rules.default),
        "start": rules.start,
        "emphasis": rules.emphasis,
        **({"notes": rules.notes} if rules.notes else {}),
    }


def plain_option(option: Any) -> Any:
    """An option's value as JSON. It may hold rules, or the NumPy scalars of a parameter grid."""
    if isinstance(option, Mapping):
        return {str(key): plain_option(value) for key, value in option.items()}
    if isinstance(option, list | tuple):
        return list(map(plain_option, option))
    if callable(option):  # A function guides the search, and the saved model does not need it.
        return None
    return str(option) if isinstance(option, Rule) else np.asarray(option).tolist()


def read_model(path: FilePath) -> SavedModel:
    """Open a saved model."""
    with located(source_name(path)):
        return parse_model(read_text(path))


def parse_model(text: str) -> SavedModel:
    """The model in the text of a saved file."""
    return model_in(any_document(text))


def model_in(document: dict[str, Any]) -> SavedModel:
    """The model in the content of a saved file."""
    checked(document, "model", VERSION)
    with undamaged("model"):
        space = Space(tuple(map(parse_attribute, document["attributes"])), str(document["name"]))
        target = Attribute(document["target"], document["classes"])
        origin = Origin(columns=tuple(document["columns"]), has_header=bool(document["has_header"]))
        labels = document["labels"]
        if labels is not None and len(labels) != target.size:
            raise ValueError("its labels and classes differ in number")
        model = (_ruleset if document["kind"] == "rules" else _restored)(document, space, target, origin)
        return SavedModel(model, str(document["learner"]), dict(document["options"]), labels)


def _ruleset(document: Mapping[str, Any], space: Space, target: Attribute, origin: Origin) -> Model:
    *rules, default = (_rule(entry, space, target) for entry in [*document["rules"], document["default"]])
    if not sum(sum(rule.decided) for rule in (*rules, default)) > 0:
        raise ValueError("it counts no examples")
    start = document["start"] and tuple(map(int, _per_class(document["start"], target)))
    emphasis = document["emphasis"] and _per_class(document["emphasis"], target)
    model = RuleSet(
        space.cut_by(rules), target, tuple(rules), default, origin, start or None, emphasis or None
    )
    return replace(model, notes=tuple(map(str, document.get("notes", ()))))


def _restored(document: Mapping[str, Any], space: Space, target: Attribute, origin: Origin) -> Model:
    """The file names its learner, never a module, so it cannot choose what code is run."""
    from diav import registry

    learner = registry.resolve(registry.entry(document["learner"]).learner)
    model: Model = learner.restore(document["state"], space, target, origin)
    return model


def attribute_entry(attribute: Attribute) -> dict[str, Any]:
    """An attribute as JSON."""
    levels = {"cuts": attribute.cuts} if attribute.kind is Kind.NUMERIC else {"values": attribute.values}
    rare = {"dated": True} if attribute.dated else {}
    return {
        "name": attribute.name,
        "kind": attribute.kind.value,
        **levels,
        "missing": attribute.missing,
        **rare,
    }


def parse_attribute(entry: Mapping[str, Any]) -> Attribute:
    """The attribute that `attribute_entry` wrote."""
    levels = entry.get("values", ()), entry["kind"], entry.get("cuts", ())
    return Attribute(
        str(entry["name"]),
        *levels,
        missing=bool(entry["missing"]),
        dated=bool(entry.get("dated")),
    )


def _rule_entry(rule: LearnedRule) -> dict[str, Any]:
    record = {"t": rule.t, "u": rule.u, "n": rule.n, "decided": rule.decided}
    return {"if": rule.premise, "then": rule.label, "points": rule.points, **record}


def _rule(entry: Mapping[str, Any], space: Space, target: Attribute) -> LearnedRule:
    conditions, label = parse_rule(entry["if"], space).conditions, target.values[target.level(entry["then"])]
    t, u, n = (float(entry[key]) for key in "tun")
    return LearnedRule(conditions, label, int(entry["points"]), t, u, n, _per_class(entry["decided"], target))


def _per_class(numbers: list[Any], target: Attribute) -> tuple[float, ...]:
    if len(numbers) != target.size:
        raise ValueError("a list of numbers does not have one for each class")
    return tuple(map(float, numbers))
