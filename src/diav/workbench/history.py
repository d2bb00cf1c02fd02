"""The operations by name, and the history that undoes and redoes them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from diav.core.errors import DiavError, listing, unknown
from diav.workbench import arranging, catalogue, columns, concepts, editing, learning, placing
from diav.workbench.opening import Role, opened
from diav.workbench.transcript import recorded
from diav.workbench.typed import arguments
from diav.workbench.workspace import Change, File, Workspace

MOST_UNDONE = 500
_FUNCTIONS: tuple[Callable[..., Change], ...] = (
    catalogue.example,
    *(editing.target, columns.column, editing.space, editing.examples),
    *(concepts.rules, concepts.remove_concept, concepts.combine, concepts.paint),
    *(placing.place, placing.move),
    *(arranging.layout, arranging.arrange, arranging.show, arranging.add_diagram, arranging.close_diagram),
    *(arranging.project, arranging.projection),
    *(learning.learn, learning.forget, learning.star, learning.frame),
    *(learning.explain, learning.drill, learning.gaps, learning.cluster),
)
OPERATIONS = {function.__name__: function for function in _FUNCTIONS}
_TYPED = {"text", "number", "outline"}
"""The arguments that change from one keystroke to the next."""


class Entry(NamedTuple):
    """A workspace, and the title of the step between it and the present."""

    workspace: Workspace
    title: str


@dataclass(frozen=True)
class History:
    """The present workspace, with those before and after it. `run` names what is being typed."""

    present: Workspace = field(default_factory=Workspace)
    past: tuple[Entry, ...] = ()
    future: tuple[Entry, ...] = ()
    run: object = None

    def after(self, request: Any) -> "History":
        """The history after `{op, ...}`."""
        if not isinstance(request, dict) or not isinstance(op := request.get("op"), str):
            raise DiavError('an operation is an object such as {"op": "undo"}.')
        if op in ("undo", "redo"):
            return self._undone() if op == "undo" else self._redone()
        if op == "reset":
            return self.then(Workspace(), "Start afresh")
        if op not in OPERATIONS:
            raise unknown("an operation", op, [*OPERATIONS, "undo", "redo", "reset"])
        given = arguments(OPERATIONS[op], {name: value for name, value in request.items() if name != "op"})
        fixed = {name: value for name, value in request.items() if name not in _TYPED}
        run = fixed if op != "project" and _TYPED & given.keys() else None
        # Each keystroke starts from before the run, so what a half-typed space dropped comes back.
        start = self._undone() if run is not None and run == self.run else self
        change = OPERATIONS[op](start.present, **given)
        return start.then(recorded(start.present, change), change.title, run)

    def opening(
        self, files: Sequence[File], role: Role = None, types: Mapping[str, str] | None = None
    ) -> "History":
        """The history after opening files, with the `types` of some of a table's columns."""
        workspace = opened(self.present, files, role, types)
        return self.then(workspace, f"Open {listing(file.name for file in files)}")

    def then(self, workspace: Workspace, title: str, run: object = None) -> "History":
        """The history with one more step."""
        return History(workspace, (*self.past[1 - MOST_UNDONE :], Entry(self.present, title)), (), run)

    def _undone(self) -> "History":
        if not self.past:
            raise DiavError("there is nothing to undo.")
        workspace, title = self.past[-1]
        return History(workspace, self.past[:-1], (*self.future, Entry(self.present, title)))

    def _redone(self) -> "History":
        if not self.future:
            raise DiavError("there is nothing to redo.")
        workspace, title = self.future[-1]
        return History(workspace, (*self.past, Entry(self.present, title)), self.future[:-1])
