"""Operations that learn from the examples or study them: learners, STAR, explanations, gaps, clusters."""

from dataclasses import replace

from diav import registry
from diav.workbench import contents
from diav.workbench.arranging import changed
from diav.workbench.pictures import drawn
from diav.workbench.selecting import Selection, shown_concept
from diav.workbench.workspace import Change, ModelSource, Pane, Setting, Star, Workspace


def learn(
    workspace: Workspace, /, learner: str = registry.DEFAULT, options: dict[str, Setting] | None = None
) -> Change:
    """Learn from the examples, now and whenever they change."""
    workspace = with_model(workspace, ModelSource(learner, tuple((options or {}).items())))
    contents.required_model(workspace)
    return Change(workspace, f"Learn with {learner}")


def with_model(workspace: Workspace, model: ModelSource) -> Workspace:
    """The workspace with a model. Unless some diagrams show the model already, all do."""
    shown = any(pane.model for pane in workspace.panes)
    panes = tuple(
        replace(pane, drilled=(), model=pane.model or (not shown and pane.kind in ("cells", "summary")))
        for pane in workspace.panes
    )
    return replace(workspace, model=model, panes=panes)


def forget(workspace: Workspace, /) -> Change:
    """Drop the model, with its explanations."""
    panes = tuple(replace(pane, model=False) for pane in workspace.panes if pane.kind != "explain")
    workspace = replace(workspace, model=None, panes=panes)
    return Change(workspace if contents.has_space(workspace) else Workspace(), "Forget the model")


def star(
    workspace: Workspace,
    /,
    maxstar: int = 2,
    positive: str | None = None,
    attributes: tuple[str, ...] | None = None,
    banded: bool = False,
) -> Change:
    """Show the STAR method on the examples."""
    asked = Star(maxstar, positive, attributes, banded=banded)
    return _only(workspace, Pane(0, "star", star=asked), "Run the STAR method")


def frame(workspace: Workspace, /, number: int, diagram: int | None = None) -> Change:
    """Show one frame of a STAR demo."""
    return changed(workspace, replace(workspace.pane(diagram, "star"), frame=number), f"Go to frame {number}")


def explain(workspace: Workspace, /) -> Change:
    """Show what the model says on the attributes that matter most to it."""
    return _only(workspace, Pane(0, "explain"), "Explain the model")


def drill(workspace: Workspace, /, diagram: int | None = None, selection: Selection | None = None) -> Change:
    """Explain one cell of an explanation or, with none, go back up."""
    pane = workspace.pane(diagram, "explain")
    if selection is None:
        return changed(workspace, replace(pane, drilled=pane.drilled[:-1]), "Go back up")
    view = drawn(workspace, pane).subject
    cell = view.cell(int(shown_concept(view, selection).flags().argmax()))
    return changed(workspace, replace(pane, drilled=(*pane.drilled, cell.index)), f"Drill into {cell.rule}")


def gaps(workspace: Workspace, /) -> Change:
    """Show the combinations that the examples lack."""
    return _only(workspace, Pane(0, "gaps"), "List the gaps")


def cluster(workspace: Workspace, /, learner: str = "cobweb", k: int | None = None) -> Change:
    """Form a hierarchy of concepts from the examples, and show its clusters."""
    return _only(workspace, Pane(0, "clusters", former=learner, k=k), f"Cluster with {learner}")


def _only(workspace: Workspace, pane: Pane, title: str) -> Change:
    """Add a diagram, in the place of any other of its kind."""
    id = next((each.id for each in workspace.panes if each.kind == pane.kind), workspace.next_id)
    return changed(workspace, replace(pane, id=id), title)
