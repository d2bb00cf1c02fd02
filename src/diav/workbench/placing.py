"""Operations that place, remove and move examples by their cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, plural
from diav.core.examples import Examples
from diav.core.space import Space
from diav.formats.manual_examples import class_name, examples_text
from diav.formats.manual_space import space_text
from diav.workbench import contents
from diav.workbench.editing import refitted
from diav.workbench.pictures import chain, drawn
from diav.workbench.selecting import Selection, selected_concept, shown_cells
from diav.workbench.workspace import Change, Data, Workspace

MOST_EXAMPLES = 20_000
"""The most examples that can be edited by hand."""
Cells = Sequence[Sequence[int]]


def place(
    workspace: Workspace, /, selection: Selection, label: str | None, diagram: int | None = None
) -> Change:
    """Make each cell hold one example of a class or, with no class, none."""
    if label is not None and not label.strip():
        raise DiavError("an example needs a class. Give it one, such as Positive.")
    space, examples = _editable(workspace)
    cells = _cells(workspace, diagram, selection)
    if label is not None and (examples is None or label not in examples.classes):
        label = class_name(label.strip())
    title = "Remove examples" if label is None else f"Place {plural(len(cells), 'example')} of {label}"
    code = f"examples = placed(space, examples, {cells!r}, {label!r})"
    return _with_examples(workspace, placed(space, examples, cells, label), title, diagram, code)


def move(
    workspace: Workspace, /, source: Selection, destination: Selection, diagram: int | None = None
) -> Change:
    """Move the examples of one cell to another."""
    space, examples = _editable(workspace)
    starts, ends = (_cells(workspace, diagram, selection) for selection in (source, destination))
    if len(starts) != 1 or len(ends) != 1:
        raise DiavError("examples move from one cell to one cell. Show every attribute, and drag again.")
    if examples is None or not Concept.from_cells(space, starts).covers(examples).any():
        raise DiavError("that cell holds no example. Drag from one that does.")
    code = f"examples = moved(space, examples, {starts[0]!r}, {ends[0]!r})"
    return _with_examples(
        workspace, moved(space, examples, starts[0], ends[0]), "Move an example", diagram, code
    )


def placed(space: Space, examples: Examples | None, cells: Cells, label: str | None) -> Examples | None:
    """The examples, with those in some cells (given as levels) replaced by one of a class in each."""
    old, labels, classes = np.empty((0, len(space)), np.intp), [], []
    if examples is not None:
        kept = examples.take(~Concept.from_cells(space, cells).covers(examples))
        old, labels, classes = space.cells_of(kept), kept.labels.words(), list(examples.classes)
    if label is None:
        return _examples(space, old, labels, classes) if labels else None
    return _examples(space, np.vstack([old, cells]), [*labels, *[label] * len(cells)], [*classes, label])


def moved(space: Space, examples: Examples, source: Sequence[int], destination: Sequence[int]) -> Examples:
    """The examples, with those of one cell (given as levels) in another."""
    cells = space.cells_of(examples).copy()
    cells[(cells == source).all(axis=1)] = destination
    return Examples.from_cells(space, cells, examples.labels)


def _examples(space: Space, cells: NDArray[Any], labels: list[str | None], classes: list[str]) -> Examples:
    present = set(labels)
    codes: dict[str | None, int] = {}
    for label in classes:
        if label in present:
            codes.setdefault(label, len(codes))
    target = Column.from_codes("class", [str(label) for label in codes], [codes[label] for label in labels])
    return Examples.from_cells(space, cells, target)


def _editable(workspace: Workspace) -> tuple[Space, Examples | None]:
    """The space and the examples, if the manual's format can hold them without loss."""
    space, examples = contents.space_of(workspace), contents.examples_of(workspace.data)
    if any(attribute.kind is Kind.NUMERIC for attribute in space):
        raise DiavError("a cell does not say what number an example has. Edit the examples as text instead.")
    if examples is not None and (examples.target is None or examples.target.gaps().any()):
        raise DiavError("some examples have no class. Give each one, or pick another class column.")
    if examples is not None and (len(examples) > MOST_EXAMPLES or examples.total_weights is not None):
        raise DiavError(
            f"only up to {MOST_EXAMPLES:,} examples without weights or counts can be edited. Edit the file."
        )
    return space, examples


def _cells(workspace: Workspace, diagram: int | None, selection: Selection) -> list[list[int]]:
    pane = workspace.pane(diagram, "cells", "summary")
    concept = selected_concept(workspace, pane, selection)
    if not 0 < concept.count() <= MOST_EXAMPLES:
        raise DiavError(f"select from 1 to {MOST_EXAMPLES:,} cells that an example can lie in.")
    # A vast space cannot list the cells of a concept, but its diagram can list those of a selection.
    direct = pane.kind == "cells" and not chain(workspace, pane)
    found = shown_cells(drawn(workspace, pane).picture, selection) if direct else concept.cells()
    cells: list[list[int]] = found.tolist()
    return cells


def _with_examples(
    workspace: Workspace, examples: Examples | None, title: str, diagram: int | None, code: str
) -> Change:
    declared = workspace.data.space
    data = Data(
        declared or space_text(contents.space_of(workspace)), examples_text(examples) if examples else ""
    )
    change = refitted(replace(workspace, data=data), title)
    return change._replace(pane=diagram, python=code if declared else None)
