"""The Python half of the interactive view. The other half, which only paints, is the folder canvas.

`describe(picture)` gives the JSON that the view's `show` takes. `answer(picture, request)` gives
the JSON that its `ask` must return. Rows and columns count from 0 over the whole layout, and are
decimal strings since they may pass 2^53; requests may also use numbers. A range is [start, stop].

    {"kind": "tile", "rows": RANGE, "columns": RANGE, "resolution": [600, 800]}
        the pixels of part of a large diagram
    {"kind": "cell", "panel": 0, "row": "3", "column": "5"}
        {"values": [[name, value]], "answers": [[name, words]], "rules": [position in the
        description's rules], "rows": null or {"count", "classes": [[name, count]], "numbers"}}
    {"kind": "outline", "panel": 0, "rule": POSITION or TEXT}
        {"outlines": [...]}, one for each rule in the text

A bad request raises `DiavError`. `selected(picture, selection)` turns what the view's `onSelect`
gives, {"panel": 0, "rows": RANGE, "columns": RANGE}, into a concept. `selected_cells` lists it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.concept import BITMAP_CELLS, Concept
from diav.core.errors import DiavError, count_text, unknown
from diav.core.formula import Cubes
from diav.core.grid import Axis
from diav.core.words import printable
from diav.draw import layers, wire
from diav.draw.diagram import Diagram
from diav.draw.facts import Facts
from diav.draw.layout import Layout
from diav.draw.picture import Picture
from diav.draw.scene import DOT, Panel, Scene, Section
from diav.draw.view import LONGEST_SIDE, RESOLUTION, View, window_ranges
from diav.draw.wire import Json

MOST_LISTED = 1 << 20
"""The most cells of a selection that are listed one by one."""
_UNTILED = layers.MOST_MARKED**2
_LONGEST_WALK = 1 << 960
"""A browser's numbers cannot hold the scale of a longer side."""
_MOST_CARDS = 1 << 15
_WHOLE = ":,:"


class _EveryCell(View):
    """A whole layout, cell by cell. Fills take a byte each, so the budget for shares does not apply."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, None, (layout.n_rows, layout.n_columns))

    def check_size(self, n_regions: int = 1) -> None:
        pass


def describe(picture: Picture | Scene, offline: bool = False) -> Json:
    """All that the view needs at first. `offline` adds what it would otherwise have to ask for."""
    if isinstance(picture, Diagram) and _can_walk(picture):
        scene, extras = _overview(picture, offline)
        panels = [_panel(scene, 0, picture.facts[0], offline) | extras]
    else:
        scene = picture if isinstance(picture, Scene) else picture.scene()
        panels = [_panel(scene, at, _facts(scene, at), offline) for at in range(len(scene.panels))]
    premises = [rule["premise"] for rule in panels[0]["rules"]]
    return {
        "title": scene.title,
        "subtitle": scene.subtitle,
        "across": scene.across,
        "panels": panels,
        "legend": [wire.section(each, premises) for each in scene.legend],
        "notes": [*scene.notes],
    }


def answer(picture: Picture | Scene, request: Mapping[str, Any]) -> Json:
    """The reply to one of the view's questions."""
    kinds = {"tile": _answer_tile, "cell": _answer_cell, "outline": _answer_outline}
    if (kind := str(request.get("kind"))) not in kinds:
        raise unknown("a kind of request", kind, list(kinds))
    return kinds[kind](picture, request)


def selected(picture: Picture | Scene, selection: Mapping[str, Any]) -> Concept:
    """The cells of a rectangle, however large, as a concept of the space that is drawn."""
    layout = _needed_facts(picture, selection).layout
    space, (down, across) = layout.space, _ranges(layout, selection)
    sides = (layout.row_indices, down), (layout.column_indices, across)
    boxes = list(product(*(_boxes([space.sizes[at] for at in side], cells) for side, cells in sides)))
    cubes = np.zeros((len(boxes), sum(space.sizes)), bool)
    for cube, (rows, columns) in zip(cubes, boxes, strict=True):
        for at, levels in zip(layout.row_indices + layout.column_indices, rows + columns, strict=True):
            cube[space.parts[at]][levels] = True
        cube[[space.parts[at].start + level for at, level in layout.fixed.items()]] = True
    return Concept(space, Cubes(cubes))


def selected_cells(picture: Picture | Scene, selection: Mapping[str, Any]) -> NDArray[np.intp]:
    """The levels of a rectangle's cells in reading order, shape (cells, attributes)."""
    layout = _needed_facts(picture, selection).layout
    return _cells(layout, *_ranges(layout, selection))


def _can_walk(diagram: Diagram) -> bool:
    return max(diagram.layout.n_rows, diagram.layout.n_columns) <= _LONGEST_WALK


def _facts(picture: Picture | Scene, panel: int) -> Facts | None:
    if isinstance(picture, Diagram) and not _can_walk(picture):
        return None
    if isinstance(picture, Scene):
        find = picture.panels[panel].facts if 0 <= panel < len(picture.panels) else None
        return find() if find else None
    return picture.facts[panel] if 0 <= panel < len(picture.facts) else None


def _needed_facts(picture: Picture | Scene, request: Mapping[str, Any]) -> Facts:
    if (facts := _facts(picture, _number(request.get("panel", 0)))) is None:
        raise DiavError("this panel does not stand for the cells of a space. Choose another.")
    return facts


def _panel(scene: Scene, at: int, facts: Facts | None, offline: bool) -> Json:
    panel = scene.panels[at]
    if facts is None:
        rules, rows, columns = [], [*map(wire.strip, panel.rows)], [*map(wire.strip, panel.columns)]
    else:
        rules, layout = _rules(facts), facts.layout
        rows, columns = (wire.nested_strips(layout, s) for s in (layout.row_indices, layout.column_indices))
    return {
        "heading": panel.heading,
        "caption": [*panel.caption],
        "legend": [wire.section(each, [rule["premise"] for rule in rules]) for each in panel.legend],
        "grid": panel.grid,
        "cell": [*panel.cell],
        "size": [*map(str, panel.fills.shape)],
        "rows": rows,
        "columns": columns,
        "tile": wire.tile(panel, (*scene.legend, *panel.legend)),
        "rules": rules,
        "asks": facts is not None,
        "cards": _cards(facts) if offline and facts else None,
    }


def _rules(facts: Facts) -> list[Json]:
    return [
        {"text": str(rule), "premise": rule.premise, "owner": printable(owner) if owner else ""}
        | wire.outline(facts.layout, cube)
        for rule, cube, owner in facts.rules
    ]


def _cards(facts: Facts) -> Json | None:
    """By offset, the cards of all cells or, if they are many, of those that hold rows."""
    layout = facts.layout
    if (n_cells := layout.n_rows * layout.n_columns) <= _UNTILED:
        cells = _cells(layout, range(layout.n_rows), range(layout.n_columns))
    elif facts.rows is not None and n_cells <= BITMAP_CELLS:
        cells = facts.rows.cells
        cells = cells[(cells[:, list(layout.fixed)] == list(layout.fixed.values())).all(axis=1)]
        cells = cells[np.unique(layout.offsets(cells), return_index=True)[1][:_MOST_CARDS]]
    else:
        return None
    return dict(zip(map(str, layout.offsets(cells).tolist()), facts.cards(cells), strict=True))


def _overview(diagram: Diagram, offline: bool) -> tuple[Scene, Json]:
    """The scene of a whole layout, with words that hold at any zoom, and what lets the view walk it."""
    layout = diagram.layout
    size = layout.n_rows, layout.n_columns
    tiled = math.prod(size) > _UNTILED
    view = diagram.view(_WHOLE, RESOLUTION if tiled else size)
    scene = diagram.scene(view)
    extras: Json = {
        "size": [*map(str, size)],
        "tile": _tile(diagram, view, scene),
        "tiled": tiled and not offline,
        "window": diagram.window and _window(*window_ranges(layout, diagram.window)),
    }
    notes = [note for note in scene.notes if note == view.place() or note not in view.notes()]
    if offline and not view.is_fine:
        if math.prod(size) <= BITMAP_CELLS and max(size) <= LONGEST_SIDE:
            extras["detail"] = _tile(diagram, every := _EveryCell(layout), diagram.scene(every))
        else:
            notes.append(
                f"This file holds only an overview of the {count_text(math.prod(size))} cells. "
                "To zoom in on single cells, use diav open or a notebook widget."
            )
            if diagram.window is not None:
                extras["detail"] = _tile(diagram, diagram.view(), diagram.scene())
    legend = [
        replace(each, heading="Share covered, where a pixel holds many cells")
        if each.heading == "Share"
        else each
        for each in scene.legend
        if each.heading != "Pixels"
    ]
    if _has_dots(scene.panels[0]) and diagram.examples is not None:
        keys = layers.example_marks(diagram.examples, view, diagram.theme, dots=False)[1]
        legend.append(Section("Examples, close up", tuple(keys)))
    return replace(scene, legend=tuple(legend), notes=tuple(notes)), extras


def _has_dots(panel: Panel) -> bool:
    return any(marks.symbol == DOT for marks in panel.marks)


def _tile(diagram: Diagram, view: View, scene: Scene) -> Json:
    """`close` holds the symbols that replace the examples' dots once cells are large enough."""
    [panel] = scene.panels
    tile = wire.tile(panel, scene.legend if view.is_fine else ()) | _window(
        view.rows.cells, view.columns.cells
    )
    if view.is_fine and _has_dots(panel) and diagram.examples is not None:
        symbols = layers.example_marks(diagram.examples, view, diagram.theme, dots=False)[0]
        tile["close"] = [wire.marks(each) for each in (*symbols, *panel.marks) if each.symbol != DOT]
    return tile


def _window(rows: range, columns: range) -> Json:
    return {"rows": [str(rows.start), str(rows.stop)], "columns": [str(columns.start), str(columns.stop)]}


def _answer_tile(picture: Picture | Scene, request: Mapping[str, Any]) -> Json:
    if not isinstance(picture, Diagram):
        raise DiavError("only a diagram has tiles. Any other picture is described whole.")
    layout = picture.layout
    if layout.n_rows * layout.n_columns <= _UNTILED:
        view = picture.view(_WHOLE, (layout.n_rows, layout.n_columns))
    else:
        view = picture.view(_ranges(layout, request), _pair(request.get("resolution", RESOLUTION)))
    return _tile(picture, view, picture.scene(view))


def _answer_cell(picture: Picture | Scene, request: Mapping[str, Any]) -> Json:
    row, column = _number(request.get("row")), _number(request.get("column"))
    if (facts := _facts(picture, _number(request.get("panel", 0)))) is None:
        return {"values": None, "answers": [], "rules": [], "rows": None}
    space = facts.layout.space
    cells = _cells(facts.layout, *window_ranges(facts.layout, ((row, row + 1), (column, column + 1))))
    [own] = space.cell_cubes(cells)
    return facts.cards(cells)[0] | {
        "values": [[printable(name), printable(value)] for name, value in space.event(cells[0]).items()],
        "rules": [at for at, each in enumerate(facts.rules) if each.cube[own].all()],
    }


def _answer_outline(picture: Picture | Scene, request: Mapping[str, Any]) -> Json:
    facts, rule = _needed_facts(picture, request), request.get("rule")
    if isinstance(rule, str):
        cubes = list(facts.cubes(rule))
    elif 0 <= (at := _number(rule)) < len(facts.rules):
        cubes = [facts.rules[at].cube]
    else:
        raise DiavError(f"there is no rule {at}. The panel has {len(facts.rules):,}, counted from 0.")
    return {"outlines": [wire.outline(facts.layout, cube) for cube in cubes]}


def _number(given: Any) -> int:
    try:
        return int(str(given))
    except ValueError:
        raise DiavError(f"the request needs a whole number, not {str(given)[:40]!r}.") from None


def _pair(given: Any) -> tuple[int, int]:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise DiavError("the request needs its rows, columns and any resolution as two numbers each.")
    return _number(given[0]), _number(given[1])


def _ranges(layout: Layout, request: Mapping[str, Any]) -> tuple[range, range]:
    return window_ranges(layout, (_pair(request.get("rows")), _pair(request.get("columns"))))


def _cells(layout: Layout, down: range, across: range) -> NDArray[np.intp]:
    height, width = down.stop - down.start, across.stop - across.start
    if height * width > MOST_LISTED:
        raise DiavError(
            f"{count_text(height * width)} cells are too many to list. Select at most {MOST_LISTED:,}."
        )
    rows = Axis.nested(layout.space, layout.row_indices, down.start, down.stop).fixing(layout.fixed)
    columns = Axis.nested(layout.space, layout.column_indices, across.start, across.stop)
    cells = np.empty((height, width, len(layout.space)), np.intp)
    for at in range(len(layout.space)):
        cells[..., at] = rows.levels[at][:, None] if at in rows.levels else columns.levels[at]
    return cells.reshape(height * width, len(layout.space))


def _boxes(sizes: Sequence[int], cells: range) -> Iterator[list[slice]]:
    """A run of combinations as a few boxes, each a range of levels for every attribute."""
    start, steps = cells.start, [math.prod(sizes[at + 1 :]) for at in range(len(sizes))]
    if not sizes:
        yield []
        return
    while start < cells.stop:
        depth = next(at for at, step in enumerate(steps) if start % step == 0 and start + step <= cells.stop)
        *outer, level = (start // step % size for step, size in zip(steps[: depth + 1], sizes, strict=False))
        count = min(sizes[depth] - level, (cells.stop - start) // steps[depth])
        inner = [slice(None)] * (len(sizes) - depth - 1)
        yield [*(slice(each, each + 1) for each in outer), slice(level, level + count), *inner]
        start += count * steps[depth]
