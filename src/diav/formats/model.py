"""Saved models: versioned JSON that holds rules as text, or any other model's state."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from diav.core.attribute import Attribute, Kind
from diav.core.errors import DiavError, located
from diav.core.examples import Origin
from diav.core.model import Model
from diav.core.notation import parse_rule
from diav.core.record import LearnedRule
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.schema.words import WordFormat
from diav.core.space import Space
from diav.core.spellings import are_answers
from diav.formats.attribute_json import (
    attribute_entry,
    format_entry,
    migrated_attribute,
    parse_attribute,
    parse_format,
)
from diav.formats.cells import distinct_names
from diav.formats.document import any_document, checked, head, undamaged
from diav.formats.files import FilePath, source_name, write_text
from diav.formats.text import read_text

VERSION = 2
HOLDS_ROWS = "holds the training rows, which this kind of model needs to predict. Share it as you would them."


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
    """Save a model, with only the columns and values that it uses, and never a path."""
    source = saved.model.origin.source
    if source and os.path.isfile(source) and os.path.isfile(path) and os.path.samefile(source, path):
        raise DiavError("the model was learned from that file. Choose another path.", os.fspath(path))
    write_text(path, model_text(saved))


def model_text(saved: SavedModel, whole: bool = False) -> str:
    """The text of a saved file. It has the `whole` space if that is asked for, or was declared."""
    model, state = saved.model, saved.model.state()
    space = model.space if whole or model.origin.declared else _used_space(model)
    labels = model.target.typed_values if model.target.word_format.label_type else None

    def named(columns: Sequence[str]) -> list[str | None]:
        shown = {*space.names, model.target.name}
        return [name if name in shown or not model.origin.has_header else None for name in columns]

    document = head("model" if state else "rules", VERSION) | {
        "learner": saved.learner,
        "options": {name: plain_option(value) for name, value in saved.options.items()},
        "name": model.space.name,
        "target": model.target.name,
        "classes": model.classes,
        "labels": saved.labels or labels,
        "class_format": format_entry(model.target.word_format._replace(label_type="")),
        **({} if state else _rules_entry(model.as_rules())),
        "columns": named(model.origin.columns),
        "inputs": named(model.inputs),
        "has_header": model.origin.has_header,
        "declared": model.origin.declared,
        "attributes": [attribute_entry(attribute) for attribute in space],
    }
    text = json.dumps(document, indent=1)
    if not state:
        return text + "\n"
    # A state may hold a whole table, which indentation would spread over a line for each cell.
    return text.removesuffix("\n}") + f',\n "state": {json.dumps(state, separators=(",", ":"))}\n}}\n'


def _used_space(model: Model) -> Space:
    """The tested attributes. Of their words, those that no condition names become one."""
    if (conditions := model.conditions()) is None:
        return model.tested
    named: dict[str, set[str]] = {name: set() for name in model.tested.names}
    for condition in conditions:
        if condition.attribute in named and not condition.is_numeric:
            named[condition.attribute] |= condition.names()

    def used(attribute: Attribute) -> Attribute:
        kept = named[attribute.name]
        is_plain = attribute.kind is not Kind.NOMINAL or are_answers(attribute.values)
        if is_plain or kept >= set(attribute.values) or attribute.name in model.compared():
            return attribute
        return attribute.restricted(kept)

    return Space(tuple(map(used, model.tested)), model.space.name)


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
        if document["version"] == 1:
            document = _migrated(document)
        space = Space(tuple(map(parse_attribute, document["attributes"])), str(document["name"]))
        labels = document["labels"]
        target = _target(document)
        origin = Origin(
            columns=_names(document["columns"]),
            has_header=bool(document["has_header"]),
            declared=bool(document["declared"]),
            inputs=_names(document["inputs"]),
            attributes=(*space, target),
        )
        model = (_ruleset if document["kind"] == "rules" else _restored)(document, space, target, origin)
        return SavedModel(model, str(document["learner"]), dict(document["options"]), labels)


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """A file of version 1 as it would be written today."""
    # A scikit-learn model is fitted again from its rows, and answers as it did only on the same numbers.
    keeps_digits = "sklearn" in document.get("state", ())
    attributes = [migrated_attribute(entry, keeps_digits) for entry in document["attributes"]]
    added = {"attributes": attributes, "inputs": [], "declared": False, "class_format": None}
    return document | added


def _target(document: Mapping[str, Any]) -> Attribute:
    target, labels = Attribute(document["target"], document["classes"]), document["labels"]
    format = parse_format(document["class_format"]) if document["class_format"] else target.word_format
    if not isinstance(format, WordFormat) or (labels is not None and len(labels) != target.size):
        raise ValueError("its labels do not fit its classes")
    label_type = {bool: "bool", int: "int", float: "float"}[type(labels[0])] if labels else ""
    target = replace(target, format=format._replace(label_type=label_type))
    if labels and target.typed_values != labels:
        raise ValueError("its labels are not its classes")
    return target


def _names(names: Sequence[Any]) -> tuple[str, ...]:
    """The names of some columns. One that the model does not use is called after its position."""
    return tuple(distinct_names("" if name is None else str(name) for name in names))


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
