"""A workspace as versioned JSON."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from diav.core.errors import DiavError
from diav.formats.document import head, parse_document
from diav.workbench.migration import migrated
from diav.workbench.typed import Unpack, arguments
from diav.workbench.workspace import MOST_PANES, File, Workspace

VERSION = 2


def _packed(file: File) -> str:
    return b64encode(file.data).decode()


def workspace_text(workspace: Workspace, pack: Callable[[File], str] = _packed) -> str:
    """The workspace as a file, which by default holds the content of every file that it uses."""

    def parts(value: Any) -> dict[str, Any]:
        if isinstance(value, File):
            return {"name": value.name, "data": pack(value)}
        return {field.name: getattr(value, field.name) for field in fields(value)}

    document = head("workspace", VERSION) | {"workspace": workspace}
    return json.dumps(document, default=parts) + "\n"


def parse_workspace(text: str, unpack: Unpack = b64decode) -> Workspace:
    """The workspace that `workspace_text` wrote."""
    document = parse_document(text, "workspace", VERSION)
    try:
        workspace = Workspace(**arguments(Workspace, document.get("workspace"), unpack))
    except ValueError as error:
        raise DiavError(f"this workspace is damaged: {error} Save it again from the workbench.") from None
    if not len({pane.id for pane in workspace.panes}) == len(workspace.panes) <= MOST_PANES:
        raise DiavError(f"a workspace has at most {MOST_PANES} diagrams, each with an id of its own.")
    return migrated(workspace) if document["version"] == 1 else workspace
