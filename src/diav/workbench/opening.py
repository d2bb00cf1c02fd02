"""Opening files, each recognised by its content."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from diav.core.errors import DiavError, listing, located
from diav.core.notation import parse_rules
from diav.formats.inputs import Input, read_concept, read_concepts, read_examples
from diav.formats.manual_examples import examples_text, is_classed_examples, parse_examples
from diav.formats.manual_space import space_text
from diav.formats.text import plain_text
from diav.workbench import arranging, columns, contents, reading
from diav.workbench.concepts import free_name, stored, text_of
from diav.workbench.document import parse_workspace
from diav.workbench.editing import first_kind, model_fits, refitted
from diav.workbench.learning import with_model
from diav.workbench.placing import MOST_EXAMPLES
from diav.workbench.transcript import recorded
from diav.workbench.workspace import Change, Data, File, ModelSource, Pane, Star, Table, Workspace

Role = Literal["target", "learned", "examples", "projection"] | None
_ORDER = ("workspace", "space", "table", "examples", "model", "rules", "projection", "demo")
_HEAD = 1 << 16
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")


def opened(
    workspace: Workspace, files: Sequence[File], role: Role = None, types: Mapping[str, str] | None = None
) -> Workspace:
    """The workspace with some files opened, each after those that it may depend on."""
    described = [file for file in files if file.name.lower().endswith("names")]
    # Where a table comes with both, its .names file is prose and its .c45-names file declares it.
    declarations = {_stem(file): file for file in sorted(described, key=lambda file: len(file.name))}
    others = [file for file in files if file not in described]
    for stem in declarations.keys() - {_stem(file) for file in others}:
        message = f"it only describes a table. Open it together with {stem}.data."
        raise DiavError(message, declarations[stem].name)
    kinds = [(file, "table" if _stem(file) in declarations else _kind(file)) for file in others]
    if len(tables := [file.name for file, kind in kinds if kind == "table"]) > 1:
        raise DiavError(f"the workbench holds one table at a time. Open just one of {listing(tables)}.")
    spaced = role == "projection"
    for file, kind in sorted(kinds, key=lambda pair: _ORDER.index(pair[1])):
        # A projection that only drops attributes looks like any space, so a second space is taken as one.
        kind, spaced = "projection" if spaced and kind == "space" else kind, spaced or kind == "space"
        with located(file.name):
            if kind == "workspace":
                workspace = parse_workspace(plain_text(file.data))
                continue
            if role in ("target", "learned") and kind in ("table", "examples", "model", "rules"):
                change = _concepts(workspace, file, declarations.get(_stem(file)), role)
            elif kind == "table":
                change = _table(workspace, file, declarations.get(_stem(file)), role, types or {})
            else:
                change = _OPENERS[kind](workspace, file)
            workspace = recorded(workspace, change)
    if types and not tables:
        return recorded(workspace, columns.restated(workspace, types))
    return workspace


def _stem(file: File) -> str:
    return file.name.rsplit(".", 1)[0]


def _kind(file: File) -> str:
    if file.data.startswith(_BINARY):
        return "table"
    with located(file.name):
        # Whole lines from the start tell the formats apart, however large the file.
        whole = len(file.data) <= _HEAD or file.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = plain_text(file.data if whole else file.data[: file.data.rfind(b"\n", 0, _HEAD) + 1 or _HEAD])
        if not text.strip():
            raise DiavError("the file is empty. Open a space, a table, examples, rules or a model.")
    if re.match(r'\s*\{\s*["}]', text):
        return "workspace" if re.search(r'"kind"\s*:\s*"workspace"', text) else "model"
    given = Input(file.name, file.data, text)
    if given.has_rules():
        if "<::" in text:
            return "projection"
        declares = re.search(r"\([0-9, ]+\)\s*$", given.first_line)
        return "demo" if declares or given.ending == ".demo" else "rules"
    if is_classed_examples(text) or given.ending in (".examples", ".aq"):
        return "examples"
    return "space" if given.is_space() and "(" in text else "table"


def _anew(data: Data, file: File, model: ModelSource | None = None) -> Change:
    workspace = Workspace(data, model=model)
    if model and not model_fits(workspace):
        workspace = Workspace(data)
    pane = Pane(1, first_kind(workspace), model=workspace.model is not None)
    return Change(workspace.with_pane(pane), f"Open {file.name}")


def _space(workspace: Workspace, file: File) -> Change:
    return _anew(Data(plain_text(file.data)), file)


def _table(
    workspace: Workspace, file: File, names: File | None, role: Role, types: Mapping[str, str]
) -> Change:
    """Rows of the declared space if they have its attributes, and otherwise a table in its own right."""
    if workspace.data.space:
        space, sheet = contents.space_of(workspace), reading.sheet_of(file, names)
        if role or (set(space.names) <= set(sheet.fields) and len(sheet) <= MOST_EXAMPLES):
            with suppress(*() if role else (DiavError,)), reading.staged(file, names) as path:
                path.write_bytes(file.data)
                if (examples := read_examples(path, space, {"types": types})).total_weights is None:
                    return _with_examples(workspace, examples_text(examples), file)
    saved = workspace.model if workspace.model and workspace.model.file else None
    table = columns.with_types(Table(file, names), types)
    if saved and saved.file:
        table = columns.as_trained(table, contents.saved_model(saved.file))
    return _anew(Data(table=table), file, saved)


def _examples(workspace: Workspace, file: File) -> Change:
    text = plain_text(file.data)
    if workspace.data.space:
        return _with_examples(workspace, text, file)
    return _anew(Data(space_text(parse_examples(text).space), text), file)


def _with_examples(workspace: Workspace, text: str, file: File) -> Change:
    contents.examples_of(data := replace(workspace.data, examples=text))
    return refitted(replace(workspace, data=data), f"Open {file.name}")


def _model(workspace: Workspace, file: File) -> Change:
    model = contents.saved_model(file)
    changed = with_model(workspace, ModelSource(file=file))
    if (table := workspace.data.table) is not None:
        changed = replace(changed, data=Data(table=columns.as_trained(table, model)))
    if workspace.data == Data() or not model_fits(changed):
        return _anew(Data(), file, changed.model)
    return refitted(changed, f"Open {file.name}")


def _concepts(workspace: Workspace, file: File, names: File | None = None, role: Role = None) -> Change:
    texts = _concept_texts(workspace, file, names)
    pane = workspace.pane(None, "cells", "summary")
    for label, text in texts.items():
        name = free_name(workspace, label or _stem(file) or "concept")
        if len(texts) > 1:
            pane = replace(pane, truth=None, learned=None, model=False, classes=(*pane.classes, name))
        elif role is not None:
            pane = replace(pane, truth=name) if role == "target" else replace(pane, learned=name, model=False)
        workspace = stored(workspace.with_pane(pane), name, text, pane.id)
    return Change(workspace, f"Open {file.name}" + f": {listing(texts)}" * (len(texts) > 1), pane.id)


def _concept_texts(workspace: Workspace, file: File, names: File | None) -> dict[str, str]:
    """The rules of each class in a file. Plain rules stay as they were written."""
    space = contents.space_of(workspace)
    with suppress(DiavError):
        text = plain_text(file.data)
        if all(rule.label is None for rule in parse_rules(text, space)):
            return {"": text}
    with reading.staged(file, names) as path:
        path.write_bytes(file.data)
        try:
            return {"": text_of(read_concept(path, space))}
        except DiavError as error:
            if error.line:
                raise
            return {label: text_of(concept) for label, concept in read_concepts(path, space).items()}


def _projection(workspace: Workspace, file: File) -> Change:
    """Project from the last diagram whose space the file speaks of."""
    failure = None
    for pane in [*reversed(workspace.panes)] or [Pane(0)]:
        try:
            return arranging.project(workspace, plain_text(file.data), pane.id)
        except DiavError as error:
            failure = error
    assert failure is not None
    raise failure


def _demo(workspace: Workspace, file: File) -> Change:
    pane = Pane(workspace.next_id, "star", star=Star(text=plain_text(file.data)))
    return arranging.changed(workspace, pane, f"Open {file.name}")


_OPENERS: dict[str, Callable[[Workspace, File], Change]] = {
    "space": _space,
    "examples": _examples,
    "model": _model,
    "rules": _concepts,
    "projection": _projection,
    "demo": _demo,
}
