"""A workspace as the page sees it: small JSON, described in docs/workbench-protocol.md."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from diav import registry
from diav.core.errors import DiavError, count_text
from diav.core.examples import Examples
from diav.core.model import Model, prompt_concept
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.draw.predictions import predictions
from diav.learn.ballot import Ballot
from diav.workbench import columns, contents, pictures
from diav.workbench.catalogue import CATALOGUE
from diav.workbench.editing import editable_text
from diav.workbench.transcript import counts_text
from diav.workbench.workspace import MOST_PANES, Data, ModelSource, Pane, Workspace

Json = dict[str, Any]
MOST_STEPS, LONGEST_CODE, MOST_VALUES, MOST_CLASSES = 100, 2000, 200, 50
MOST_CONCEPTS, LONGEST_MODEL = 300, 20_000
_LAYERS = ("truth", "learned", "classes", "errors", "examples", "model", "grid", "outline", "theme")


def state_of(workspace: Workspace) -> Json:
    """Everything but the pictures. Computing it also checks every part of the workspace."""
    steps = list(enumerate(workspace.transcript, 1))[-MOST_STEPS:]
    opened = workspace.model if workspace.data == Data() else None
    return {
        "catalogue": [{"name": n, "title": e.title, "summary": e.summary} for n, e in CATALOGUE.items()],
        "learners": [_learner(name) for name in registry.LEARNERS],
        "space": _space(workspace) if contents.has_space(workspace) else None,
        "examples": _examples(workspace.data),
        "concepts": [
            {"name": name, "text": text, "cells": _cells(Workspace(workspace.data, ((name, text),), opened))}
            for name, text in workspace.concepts
        ],
        "model": workspace.model and _model(workspace.data, workspace.model) | {"errors": _errors(workspace)},
        "diagrams": [
            _diagram(pictures.inputs(workspace, pane)) | {"id": pane.id} for pane in workspace.panes
        ],
        "transcript": [
            {
                "number": number,
                "title": step.title,
                "counts": dict(step.counts),
                "python": _short(step.python),
            }
            for number, step in steps
        ],
    }


@lru_cache(64)
def _cells(workspace: Workspace) -> str:
    """The size of a workspace's one concept. Finding that it cannot be counted takes seconds."""
    concept = contents.concept_of(workspace, workspace.concepts[0][0])
    try:
        return count_text(concept.count())
    except DiavError:
        return "uncounted"


def _short(python: str) -> str:
    return (
        python if len(python) <= LONGEST_CODE else f"{python[:LONGEST_CODE]}…\n# The download has the rest."
    )


@cache
def _learner(name: str) -> Json:
    options = [option._asdict() | {"type": option.type.__name__} for option in registry.options(name)]
    return {"name": name, "summary": registry.entry(name).summary, "options": options}


def _attributes(space: Space) -> list[Json]:
    return [{"name": a.name, "kind": a.kind.value, "values": a.labels[:MOST_VALUES]} for a in space]


def _space(workspace: Workspace) -> Json:
    space = contents.space_of(workspace)
    return {
        "name": space.name,
        "cells": count_text(space.n_cells),
        "text": workspace.data.space or None,
        "attributes": _attributes(space),
    }


@lru_cache(4)
def _examples(data: Data) -> Json | None:
    if (examples := contents.examples_of(data)) is None:
        return None
    origin, target = examples.origin, examples.target
    classes = [] if target is None else zip(examples.classes, examples.class_weights().tolist(), strict=True)
    return {
        "count": len(examples),
        "classes": [{"name": name, "count": count} for name, count in classes][:MOST_VALUES],
        "text": editable_text(data),
        "notes": origin.notes,
        "table": data.table and columns.described(data.table),
    }


@lru_cache(8)
def _model(data: Data, given: ModelSource) -> Json:
    model, seconds, error = contents.learned_of(data, given)
    state = {"learner": given.learner or None, "options": dict(given.options), "error": error}
    state |= dict.fromkeys(("text", "policy", "otherwise", "conditions", "accuracy", "confusion"))
    described: Json = state | {"rules": [], "notes": [], "seconds": seconds, "holds_rows": False}
    if model is not None:
        listed = _listed(model)
        described |= {"policy": model.policy, "conditions": model.n_conditions, "notes": [*model.notes]}
        described["holds_rows"] = model.holds_rows
        if listed is None or str(model) != str(listed):
            described["text"] = _cut(str(model))
        described["otherwise"] = None if listed is None else listed.otherwise
        described["rules"] = [
            {"text": str(r), "premise": r.premise, "label": r.label, "covered": r.t, "unique": r.u}
            | {"wrong": r.n if listed is None else listed.wrong(r)}
            for r in model.rules
        ]
    examples = contents.examples_of(data)
    if model is not None and examples is not None and examples.target is not None:
        described |= _scores(model, examples.labelled())
    return described


def _listed(model: Model) -> RuleSet | None:
    """The model's rules with their default, if they decide every row or are how it prints."""
    if isinstance(model, Ballot):
        return model.formula
    try:
        return model.as_rules() if model.rules or isinstance(model, RuleSet) else None
    except DiavError:
        return None


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_MODEL else f"{text[:LONGEST_MODEL]}…\nExport the model for the rest."


def _scores(model: Model, examples: Examples) -> Json:
    if not len(examples):
        return {}
    classes = list(dict.fromkeys([*examples.classes, *model.classes]))
    places = {label: place for place, label in enumerate(classes)}
    predicted = np.array([places[label] for label in model.classes])[predictions(model, examples)]
    actual, size = examples.labels.data.astype(np.intp), len(classes)
    scores: Json = {"accuracy": float(np.average(actual == predicted, weights=examples.total_weights))}
    if size <= MOST_CLASSES:
        counts = np.bincount(actual * size + predicted, examples.total_weights, size * size).reshape(
            size, size
        )
        scores["confusion"] = {"classes": classes, "counts": counts.tolist()}
    return scores


def _errors(workspace: Workspace) -> Json | None:
    """The model's errors against the first target that a diagram shows."""
    name = next((pane.truth for pane in workspace.panes if pane.truth is not None), None)
    if name is None:
        return None
    return _errors_against(Workspace(workspace.data, ((name, workspace.rules(name)),), workspace.model))


@lru_cache(8)
def _errors_against(workspace: Workspace) -> Json | None:
    [(name, _)] = workspace.concepts
    try:
        model, truth = contents.required_model(workspace), contents.concept_of(workspace, name)
        learned = prompt_concept(model, contents.class_for(model, name), contents.space_of(workspace))
        omission, commission = (count_text(cells.count()) for cells in (truth - learned, learned - truth))
    except DiavError:  # There is no model just now, or its cells are too intricate to count.
        return None
    return {"concept": name, "omission": omission, "commission": commission}


@lru_cache(2 * MOST_PANES)
def _diagram(inputs: Workspace) -> Json:
    [pane] = inputs.panes
    shown = pictures.drawn(inputs, pane)
    pictures.described(shown.picture)  # A step whose picture cannot be drawn fails now, and is not taken.
    layout = getattr(shown.picture if shown.subject is None else shown.subject, "layout", None)
    rows, columns = ((), ()) if layout is None else (layout.rows, layout.columns)
    space = shown.subject.trace.space if pane.kind == "star" else pictures.pane_space(inputs, pane)
    placed = {*rows, *columns, *dict(pane.slice)}
    titles = {
        "star": "The STAR method",
        "explain": "The model, explained",
        "gaps": "Gaps",
        "clusters": "Clusters",
    }
    return {
        "kind": pane.kind,
        "title": titles.get(pane.kind, space.name or "Diagram"),
        "revision": f"{hash(inputs):x}",
        "attributes": _attributes(space),
        "rows": rows,
        "columns": columns,
        "hidden": [name for name in space.names if name not in placed],
        "slice": dict(pane.slice),
        "projection": pane.projections[-1] if pane.projections else None,
        "counts": counts_text(shown.counts),
        **{name: getattr(pane, name) for name in _LAYERS},
        **_details(pane, shown.subject),
    }


def _details(pane: Pane, subject: Any) -> Json:
    if pane.kind == "star":
        frame = subject.frame(pane.frame)
        words = {"title": frame.heading, "text": "\n".join(frame.caption)}
        return {"star": {"frame": pane.frame, "frames": len(subject), **words}}
    if pane.kind == "explain":
        rules = [str(rule) for rule in subject.rules()]
        return {"explain": {"depth": len(pane.drilled), "fidelity": subject.fidelity, "rules": rules}}
    if pane.kind == "gaps":
        found = [{"text": str(g), "expected": g.expected_text, "surprising": g.surprising} for g in subject]
        return {"gaps": {"overview": subject.overview, "found": found}}
    if pane.kind == "clusters":
        asked = {"learner": pane.former, "k": pane.k}
        return {"clusters": asked | {"overview": subject.overview, "nodes": subject.facts(MOST_CONCEPTS)}}
    return {}
