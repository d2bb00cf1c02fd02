"""The picture of each pane, with the Python that draws it. Both come from one list of arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from diav.core.errors import DiavError
from diav.core.model import Model, prompt_concept
from diav.core.notation import parse_rules
from diav.core.projection import Projection
from diav.core.rule import Rule
from diav.core.space import Space
from diav.draw import live
from diav.draw.diagram import Diagram
from diav.draw.layout import Layout
from diav.draw.model import model_diagram, table_diagram, typical
from diav.draw.picture import Picture
from diav.draw.scene import Scene
from diav.draw.summary import Summary
from diav.draw.theme import theme_named
from diav.formats.projection import parse_projection
from diav.workbench import contents
from diav.workbench.workspace import MOST_PANES, Data, Pane, Star, Workspace

if TYPE_CHECKING:
    from diav.learn.trace import Trace


class Drawn(NamedTuple):
    """A picture, its counts, and code that sets `diagram` and `counts` to the same."""

    picture: Picture
    counts: dict[str, int]
    python: str
    subject: Any = None
    """The demo, explanation, gaps or clusters that are shown."""


class Still(Picture):
    """One scene of something that has several."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def scene(self) -> Scene:
        """That scene."""
        return self._scene


class _Call:
    """Keyword arguments, as values and as code."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._code: list[str] = []

    def add(self, name: str, value: object, code: str | None = None) -> None:
        self.values[name] = value
        self._code.append(f"{name}={code or repr(value)}")

    def look(self, pane: Pane) -> None:
        for name in ("rows", "columns", "grid", "theme"):
            if getattr(pane, name) != getattr(Pane, name):
                self.add(name, getattr(pane, name))

    def code(self, function: str, *first: str) -> str:
        return f"diagram = {function}({', '.join([*first, *self._code])})"


def inputs(workspace: Workspace, pane: Pane) -> Workspace:
    """Just what a pane's picture depends on, so that other changes do not draw it again."""
    names = {pane.truth, pane.learned, *pane.classes}
    concepts = tuple(concept for concept in workspace.concepts if concept[0] in names)
    modelled = pane.model or pane.kind == "explain" or workspace.data == Data()
    return Workspace(workspace.data, concepts, workspace.model if modelled else None, (replace(pane, id=0),))


def drawn(workspace: Workspace, pane: Pane) -> Drawn:
    """A pane's picture."""
    return _drawn(inputs(workspace, pane))


@lru_cache(2 * MOST_PANES)
def _drawn(workspace: Workspace) -> Drawn:
    return _KINDS[workspace.panes[0].kind](workspace, workspace.panes[0])


@lru_cache(2 * MOST_PANES)
def described(picture: Picture) -> dict[str, Any]:
    """A picture as the view takes it."""
    return live.describe(picture)


@lru_cache(2 * MOST_PANES)
def projections(space: Space, texts: tuple[str, ...]) -> tuple[Projection, ...]:
    """Each text's projection, from the space that the one before it leads to."""
    if not texts:
        return ()
    earlier = projections(space, texts[:-1])
    return (*earlier, parse_projection(texts[-1], earlier[-1].space if earlier else space))


def pane_space(workspace: Workspace, pane: Pane) -> Space:
    """The attributes that a pane can show, hidden ones included."""
    space = contents.space_of(workspace)
    return projections(space, pane.projections)[-1].space if pane.projections else space


def hidden(space: Space, pane: Pane) -> list[str]:
    """The attributes that the user placed nowhere."""
    if pane.rows is None or pane.columns is None:
        return []
    placed = {space.index(name) for name in (*pane.rows, *pane.columns, *dict(pane.slice))}
    return [name for at, name in enumerate(space.names) if at not in placed]


def chain(workspace: Workspace, pane: Pane) -> list[Projection]:
    """The steps from the workspace's space to the one that a pane of cells draws."""
    space = pane_space(workspace, pane)
    steps = list(projections(contents.space_of(workspace), pane.projections))
    return [*steps, space.project(drop=away, name=space.name)] if (away := hidden(space, pane)) else steps


def _cells(workspace: Workspace, pane: Pane) -> Drawn:
    call, lines, examples = _Call(), [], contents.examples_of(workspace.data)
    if pane.examples and examples is not None:
        call.add("examples", examples, "examples")
    _add_concepts(call, workspace, pane)
    away = hidden(space := pane_space(workspace, pane), pane)
    if steps := chain(workspace, pane):
        sources = ["space", *["steps[-1].space"] * len(steps)]
        made = [
            f"parse_projection({text!r}, {on})" for text, on in zip(pane.projections, sources, strict=False)
        ]
        made += [f"{sources[len(made)]}.project(drop={away!r})"] * bool(away)
        lines = ["steps = []", *(f"steps.append({step})" for step in made)]
        call.add("project", steps, "steps")
    outline = [
        replace(rule, conditions=tuple(c for c in rule.conditions if c.attribute not in away))
        for rule in _rules(pane.outline, space)
    ]
    _add_outline(call, outline)
    if pane.slice:
        call.add("slice", dict(pane.slice))
    call.look(pane)
    diagram = Diagram(contents.space_of(workspace), **call.values)
    return _counted(diagram, *lines, call.code("diav.Diagram", "space"))


def _add_concepts(call: _Call, workspace: Workspace, pane: Pane) -> None:
    space, model = contents.space_of(workspace), _model(workspace, pane)
    for role, name in ("truth", pane.truth), ("learned", None if model is not None else pane.learned):
        if name is not None:
            call.add(role, contents.concept_of(workspace, name), f"concepts[{name!r}]")
    if model is not None and pane.truth is not None:
        label = contents.class_for(model, pane.truth)
        call.add("learned", prompt_concept(model, label, space), f"model.concept({label!r}, space)")
    elif model is not None:
        classes = {label: prompt_concept(model, label, space) for label in model.classes}
        call.add("classes", classes, "{label: model.concept(label, space) for label in model.classes}")
    elif pane.classes and pane.truth is None and pane.learned is None:
        classes = {name: contents.concept_of(workspace, name) for name in pane.classes}
        call.add("classes", classes, f"{{name: concepts[name] for name in {pane.classes!r}}}")
    if pane.errors and {"truth", "learned"} <= call.values.keys():
        call.add("errors", pane.errors)


def _summary(workspace: Workspace, pane: Pane) -> Drawn:
    call, space, model = _Call(), contents.space_of(workspace), _model(workspace, pane)
    texts = [workspace.rules(name) for name in (pane.truth, pane.learned, *pane.classes) if name is not None]
    _add_outline(call, [rule for text in (*texts, pane.outline) for rule in _rules(text, space)])
    call.look(pane)
    if model is None:
        diagram = table_diagram(contents.required_examples(workspace), **call.values)
        return _counted(diagram, call.code("diav.table_diagram", "examples"))
    if pane.examples:
        call.add("examples", contents.examples_of(workspace.data), "examples")
    return _counted(model_diagram(model, **call.values), call.code("model_diagram", "model"))


def _star(workspace: Workspace, pane: Pane) -> Drawn:
    from diav.learn.demo import StarDemo

    star, call = pane.star, _Call()
    trace, layout = _trace(Data() if star.text else workspace.data, star)
    if pane.rows is not None or pane.columns is not None:
        layout = Layout(trace.space, pane.rows, pane.columns)
    demo = StarDemo(trace, layout, None, theme_named(pane.theme), pane.grid, None)
    if not demo.drawable:
        raise DiavError("the space is too large to draw the STAR method in. Choose fewer attributes for it.")
    call.look(pane)
    if star.text:
        code = f"Path('workbench.demo').write_text({star.text!r}, 'utf-8')\n"
        code += call.code("diav.star_demo", "'workbench.demo'")
    else:
        for name in ("maxstar", "positive", "attributes"):
            call.add(name, getattr(star, name))
        code = call.code("diav.star_demo", "typical(examples)" if star.banded else "examples")
    code += f"\nframe = diagram.frame({pane.frame})\ncounts = {{'frames': len(diagram)}}"
    return Drawn(Still(demo.scene(pane.frame)), {"frames": len(demo)}, code, demo)


@lru_cache(4)
def _trace(data: Data, star: Star) -> "tuple[Trace, Layout]":
    from diav.learn.demo import star_demo
    from diav.learn.trace_file import parse_trace

    if star.text:
        return (trace := parse_trace(star.text)), Layout(trace.space)
    examples = contents.classed_examples(data)
    examples = typical(examples) if star.banded else examples
    demo = star_demo(examples, maxstar=star.maxstar, positive=star.positive, attributes=star.attributes)
    return demo.trace, demo.layout


def _explanation(workspace: Workspace, pane: Pane) -> Drawn:
    from diav.audit.explanation import explain

    if pane.drilled:
        above = drawn(workspace, replace(pane, drilled=pane.drilled[:-1]))
        view = above.subject.drill(pane.drilled[-1])
        code = above.python.partition("\n")[0] + f".drill({pane.drilled[-1]})"
    else:
        (call := _Call()).look(pane)
        view = explain(
            contents.required_model(workspace), contents.required_examples(workspace), **call.values
        )
        code = call.code("diav.explain", "model", "examples")
    return Drawn(view, {"cells": view.n_cells}, f"{code}\ncounts = {{'cells': diagram.n_cells}}", view)


def _gaps(workspace: Workspace, pane: Pane) -> Drawn:
    from diav.audit.gaps import gaps

    found = gaps(contents.required_examples(workspace))
    counts = {"gaps": len(found), "surprising": len(found.surprising)}
    code = "diagram = diav.gaps(examples)\n"
    code += "counts = {'gaps': len(diagram), 'surprising': len(diagram.surprising)}"
    return Drawn(Still(found.scene()), counts, code, found)


def _clusters(workspace: Workspace, pane: Pane) -> Drawn:
    from diav.formation.clustering import cluster

    (call := _Call()).look(pane)
    found = cluster(contents.required_examples(workspace), pane.former, pane.k)
    code = f"found = diav.cluster(examples, {pane.former!r}, {pane.k})\n{call.code('found.diagram')}\n"
    code += "counts = {'clusters': len(found.clusters)}"
    return Drawn(found.diagram(**call.values), {"clusters": len(found.clusters)}, code, found)


def _model(workspace: Workspace, pane: Pane) -> Model | None:
    return contents.learned_of(workspace.data, workspace.model).model if pane.model else None


def _rules(text: str, space: Space) -> list[Rule]:
    return parse_rules(text, space) if text.strip() else []


def _add_outline(call: _Call, rules: Sequence[Rule]) -> None:
    if rules:
        call.add("outline", [str(rule) for rule in rules])


def _counted(diagram: Diagram, *lines: str) -> Drawn:
    if not diagram.space.n_cells:
        raise DiavError("the space has no cells, since an attribute has no values. Give it some.")
    counts = {
        "cells": diagram.space.n_cells,
        "rows": diagram.layout.n_rows,
        "columns": diagram.layout.n_columns,
    }
    # Nearly every cell of a summary holds several classes, and counting those would read the whole table.
    try:
        counts = counts if isinstance(diagram, Summary) else diagram.counts()
    except DiavError:  # Rules too intricate to count can still be drawn.
        return Drawn(diagram, counts, "\n".join([*lines, "counts = {'cells': diagram.space.n_cells}"]))
    return Drawn(diagram, counts, "\n".join([*lines, "counts = diagram.counts()"]))


_KINDS: dict[str, Callable[[Workspace, Pane], Drawn]] = {
    "cells": _cells,
    "summary": _summary,
    "star": _star,
    "explain": _explanation,
    "gaps": _gaps,
    "clusters": _clusters,
}
