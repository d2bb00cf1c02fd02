"""Operations on the data: its class column, and the space and the examples as text."""

from contextlib import suppress
from dataclasses import replace

from diav.core.attribute import Kind
from diav.core.errors import DiavError, listing
from diav.formats.manual_space import parse_space
from diav.formats.text import plain_text
from diav.workbench import contents, reading
from diav.workbench.pictures import drawn
from diav.workbench.workspace import Change, Data, File, Pane, PaneKind, Table, Workspace

LONGEST_TEXT = 200_000
"""Examples that take more characters are too long for a text box."""
MOST_WHOLE = 4096
"""A table whose space has more cells is first shown as a summary."""


def target(workspace: Workspace, /, column: str | None) -> Change:
    """Pick a table's class column."""
    if (table := workspace.data.table) is None:
        raise DiavError("only a table has columns to choose from. Open one first.")
    data = Data(table=replace(table.using(column, "attribute") if column else table, target=column or ""))
    return refitted(replace(workspace, data=data), f"Take {column or 'no column'} as the class")


def space(workspace: Workspace, /, text: str) -> Change:
    """Declare the space. It takes the place of any table."""
    parse_space(text)
    changed = replace(workspace, data=Data(text, workspace.data.examples))
    try:
        contents.examples_of(changed.data)
    except DiavError:
        return refitted(replace(changed, data=Data(text)), "Edit the space", ("the examples",))
    return refitted(changed, "Edit the space")


def examples(workspace: Workspace, /, text: str) -> Change:
    """Replace the examples, in the manual's format or in that of the open table."""
    data = workspace.data
    if data.table is not None:
        data = Data(table=_with_file(data.table, File(data.table.file.name, text.encode())))
    elif data.space:
        data = replace(data, examples=text)
    else:
        raise DiavError("examples need a space. Open or declare one first.")
    contents.examples_of(data)
    return refitted(replace(workspace, data=data), "Edit the examples")


def _with_file(table: Table, file: File) -> Table:
    """The table with other content, and with nothing said of the columns that it no longer has."""
    names = reading.sheet_of(file, table.names).fields
    for name in (table.weights, table.counts, *table.ignored):
        if name is not None and name not in names:
            table = table.using(name, "attribute")
    types = tuple(pair for pair in table.types if pair[0] in names)
    return replace(table, file=file, types=types, edited=True)


def editable_text(data: Data) -> str | None:
    """The examples as text, unless they are too long or in a binary format."""
    if data.table is None:
        return data.examples if len(data.examples) <= LONGEST_TEXT else None
    content = data.table.file.data
    if len(content) <= LONGEST_TEXT and not content.startswith((b"PK\x03\x04", b"\xd0\xcf", b"PAR1")):
        with suppress(DiavError):
            return plain_text(content)
    return None


def first_kind(workspace: Workspace) -> PaneKind:
    """Every cell of a declared or small space, and otherwise a summary."""
    space = contents.space_of(workspace)
    if workspace.data.space:
        return "cells"
    small = space.n_cells <= MOST_WHOLE and all(attribute.kind is not Kind.NUMERIC for attribute in space)
    examples = contents.examples_of(workspace.data)
    return "cells" if small and (examples is None or len(examples) <= space.n_cells) else "summary"


def refitted(workspace: Workspace, title: str, lost: tuple[str, ...] = ()) -> Change:
    """A change of the data, without whatever no longer fits it, which the title names."""
    contents.space_of(workspace)
    for name, _ in workspace.concepts:
        try:
            contents.concept_of(workspace, name)
        except DiavError:
            workspace, lost = without_concept(workspace, name), (*lost, f"the concept {name}")
    if not model_fits(workspace):
        workspace, lost = replace(workspace, model=None), (*lost, "the model")
    panes = [_refitted_pane(workspace, pane) for pane in workspace.panes]
    lost += ("a diagram",) * panes.count(None)
    kept = tuple(pane for pane in panes if pane is not None) or (Pane(1, first_kind(workspace)),)
    return Change(replace(workspace, panes=kept), f"{title}, dropping {listing(lost)}" if lost else title)


def model_fits(workspace: Workspace) -> bool:
    """Whether the data has every attribute that an opened model tests."""
    if workspace.model is None or workspace.model.file is None:
        return True
    space = contents.space_of(workspace)
    return all(name in space for name in contents.saved_model(workspace.model.file).tested.names)


def without_concept(workspace: Workspace, name: str) -> Workspace:
    """The workspace with a concept neither kept nor shown."""
    panes = tuple(
        replace(
            pane,
            truth=None if pane.truth == name else pane.truth,
            learned=None if pane.learned == name else pane.learned,
            classes=tuple(each for each in pane.classes if each != name),
        )
        for pane in workspace.panes
    )
    return replace(workspace, concepts=tuple(c for c in workspace.concepts if c[0] != name), panes=panes)


def _refitted_pane(workspace: Workspace, pane: Pane) -> Pane | None:
    pane = replace(pane, drilled=(), frame=pane.frame if pane.star.text else 1)
    plain = replace(pane, rows=None, columns=None, slice=(), outline="")
    if pane.kind == "cells" and not pane.projections:
        plain = replace(plain, kind=first_kind(workspace))
        pane = replace(pane, kind=plain.kind) if pane.rows is None else pane
    for candidate in pane, plain:
        with suppress(DiavError):
            drawn(workspace, candidate)
            return candidate
    return None
