"""The space, examples, concepts and model that a workspace describes, each computed once."""

import json
import time
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from types import GenericAlias
from typing import NamedTuple

from diav import registry
from diav.core.concept import Concept
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.space import Space
from diav.draw.layers import leaning
from diav.formats.manual_examples import parse_examples
from diav.formats.manual_space import parse_space
from diav.formats.model import SavedModel, model_text, parse_model
from diav.formats.text import plain_text
from diav.workbench import reading
from diav.workbench.typed import typed
from diav.workbench.wording import page_message
from diav.workbench.workspace import Data, File, Kept, ModelSource, Workspace


class Learned(NamedTuple):
    """A model, or else the reason why its learner cannot learn from the present examples."""

    model: Model | None
    seconds: float = 0.0
    error: str | None = None


@lru_cache(4)
def examples_of(data: Data) -> Examples | None:
    """The examples, if there are any."""
    if data.table is not None:
        return reading.read(data.table).examples
    return parse_examples(data.examples, _declared(data.space)) if data.examples.strip() else None


def required_examples(workspace: Workspace) -> Examples:
    """The examples, without which the work cannot go on."""
    if (examples := examples_of(workspace.data)) is None:
        raise DiavError("there are no examples. Open a table, or place some on the diagram.")
    return examples


def classed_examples(data: Data) -> Examples:
    """The examples, which must have classes."""
    if (examples := required_examples(Workspace(data))).target is None:
        raise DiavError(
            "the examples have no classes. Pick the class column, or list them under class names."
        )
    return examples


def has_space(workspace: Workspace) -> bool:
    """Whether anything is open that has attributes."""
    return bool(workspace.data != Data() or (workspace.model and workspace.model.file))


def space_of(workspace: Workspace) -> Space:
    """The space of the table, the declared one, or else that of an opened model."""
    if workspace.data.table is not None:
        return required_examples(workspace).space
    if workspace.data.space:
        return _declared(workspace.data.space)
    if workspace.model and workspace.model.file:
        return saved_model(workspace.model.file).space
    raise DiavError("there is no space yet. Open a space, a table or an example first.")


def concept_of(workspace: Workspace, name: str) -> Concept:
    """The concept of a name."""
    return _concept(space_of(workspace), workspace.rules(name))


@lru_cache(8)
def learned_of(data: Data, model: ModelSource | None) -> Learned:
    """The opened model, or what the learner makes of the examples."""
    if model is None or model.file is not None:
        return Learned(saved_model(model.file) if model and model.file else None)
    learner = learner_of(model)
    if model.kept is not None and model.kept.digest == digest(data, model):
        return Learned(saved_model(model.kept.file), model.kept.seconds)
    try:
        examples, started = classed_examples(data), time.perf_counter()
        if data.table is not None and (doubt := reading.class_doubt(examples)):
            remedy = ", or state that it holds words." if doubt.types else "."
            raise DiavError(f"{doubt.text} Pick another class column{remedy}")
        return Learned(learner.learn(examples), time.perf_counter() - started)
    except DiavError as error:
        return Learned(None, error=page_message(error))


def keeping(workspace: Workspace) -> Workspace:
    """The workspace as it is saved. Learning again takes time, and a time limit may end it elsewhere."""
    if workspace.model is None or workspace.model.file is not None:
        return workspace
    return replace(workspace, model=replace(workspace.model, kept=_kept(workspace.data, workspace.model)))


@lru_cache(1)
def _kept(data: Data, source: ModelSource) -> Kept | None:
    if source.kept is not None and source.kept.digest == digest(data, source):
        return source.kept
    model, seconds, _ = learned_of(data, source)
    if model is None:
        return None
    return Kept(digest(data, source), model_file(model, source, whole=True), seconds)


def digest(data: Data, source: ModelSource) -> str:
    """A name for all that a learned model depends on. Saved work holds it, so a change needs a migration."""
    parts: list[object] = [data.space, data.examples, source.learner, source.options]
    if (table := data.table) is not None:
        parts += [table.file.name, table.file.digest, table.names and table.names.digest]
        parts += [table.target, table.types, table.weights, table.counts, table.ignored]
    return sha256(json.dumps(parts).encode()).hexdigest()


def model_file(model: Model, source: ModelSource, whole: bool = False) -> File:
    """A learned model as `diav learn --save` writes it or, beside its table, with its `whole` space."""
    return File(
        "model.json", model_text(SavedModel(model, source.learner, dict(source.options)), whole).encode()
    )


def required_model(workspace: Workspace) -> Model:
    """The model, without which the work cannot go on."""
    learned = learned_of(workspace.data, workspace.model)
    if learned.model is None:
        raise DiavError(learned.error or "there is no model. Learn one, or open a saved one.")
    return learned.model


def learner_of(model: ModelSource) -> registry.Learner:
    """The learner, with options of the types that a form can hold."""
    options = {option.name: option for option in registry.options(model.learner)}
    for name, value in model.options:
        if (option := options.get(name)) and not (value is None and option.default is None):
            hint = GenericAlias(tuple, (option.type, ...)) if option.many else option.type
            typed(name, hint, value)
    return registry.create(model.learner, dict(model.options))


def class_for(model: Model, concept: str) -> str:
    """The class to compare with a concept: its namesake, else the one named most like `yes`."""
    return concept if concept in model.classes else max(model.classes, key=leaning)


@lru_cache(4)
def saved_model(file: File) -> Model:
    """The model in a file."""
    with located(file.name):
        return parse_model(plain_text(file.data)).model


_declared = lru_cache(8)(parse_space)


@lru_cache(64)
def _concept(space: Space, text: str) -> Concept:
    return space.concept(text if text.strip() else ())
