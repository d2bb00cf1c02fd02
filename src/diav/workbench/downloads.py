"""Whatever the workbench exports, as a file in memory."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from diav.core.column import Column
from diav.core.errors import DiavError, unknown
from diav.core.examples import Examples
from diav.formats.manual_space import space_text
from diav.workbench import contents
from diav.workbench.document import workspace_text
from diav.workbench.pictures import drawn
from diav.workbench.transcript import script
from diav.workbench.workspace import File, ModelSource, Workspace

What = Literal["workspace", "transcript", "model", "space", "examples", "picture", "concept"]
_PICTURES = ("png", "svg", "pdf", "html")


def download(
    workspace: Workspace, /, what: What, format: str | None = None, diagram: str | None = None, name: str = ""
) -> File:
    """Part of the workspace, or all of it, under a name that is safe on any system."""
    if what == "workspace":
        return File("workspace.diav.json", workspace_text(contents.keeping(workspace)).encode())
    if what == "transcript":
        return File("transcript.py", script(workspace).encode())
    if what == "space":
        return File("space.rs", (workspace.data.space or space_text(contents.space_of(workspace))).encode())
    if what == "examples":
        return _examples(contents.required_examples(workspace))
    if what == "model":
        return _model(workspace)
    if what == "concept":
        return _concept(workspace, name, format or "rules")
    if (format := format or "png") not in _PICTURES:
        raise unknown("a format of pictures", format, _PICTURES)
    return _written(f"diagram.{format}", drawn(workspace, workspace.pane(pane_id(diagram))).picture.save)


def pane_id(text: str | None) -> int | None:
    """The id that an address gives, if any."""
    if text and not re.fullmatch("[0-9]{1,9}", text):
        raise DiavError(f"{text!r:.40} is not the id of a diagram.")
    return int(text) if text else None


def _examples(examples: Examples) -> File:
    """The examples as CSV, with any weights and counts as columns before the class."""
    from diav.formats.write import write_table

    column_for = {role: name for name, role in examples.origin.left_out.items()}
    columns = list(examples.columns)
    for role, numbers in ("weight", examples.weights), ("count", examples.counts):
        if numbers is not None:
            columns.append(Column.from_numbers(column_for.get(role, role), numbers))
    if examples.target is not None:
        columns.append(examples.target)
    return _written("examples.csv", lambda path: write_table(columns, path))


def _model(workspace: Workspace) -> File:
    model, source = contents.required_model(workspace), workspace.model or ModelSource()
    if source.file is not None:
        return File("model.json", source.file.data)
    return contents.model_file(model, source)


def _concept(workspace: Workspace, name: str, format: str) -> File:
    from diav.formats.concept_files import FORMATS, concept_format

    stem = "concept-" + "-".join(re.findall("[A-Za-z0-9]+", name))[:60]
    ending = FORMATS[concept_format("", format)][0]
    return _written(stem.rstrip("-") + ending, contents.concept_of(workspace, name).save)


def _written(name: str, write: Callable[[Path], None]) -> File:
    """What a writer makes of a path: one file, or a zip of several."""
    with TemporaryDirectory(prefix="diav-") as folder:
        try:
            write(Path(folder, name))
        except DiavError as error:
            error.source = name
            raise
        paths = sorted(Path(folder).iterdir())
        if len(paths) == 1:
            return File(name, paths[0].read_bytes())
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for path in paths:
                archive.write(path, path.name)
    return File(f"{Path(name).stem}.zip", packed.getvalue())
