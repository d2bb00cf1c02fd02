"""Paints a scene as text, with or without 24-bit colour."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

import numpy as np

from diav.core.errors import DiavError
from diav.draw.scene import Entry, Panel, Scale, Scene, Section, Strip
from diav.draw.theme import channels, ink_on

MOST_CELLS = 1 << 16
_LABEL_WIDTHS = (24, 12, 8, 6, 4, 3, 2, 1)
_NARROWEST_PANEL, _GUTTER = 34, 4
_LARGE_DOT = 0.35
_COLOURING = re.compile(r"\x1b\[[0-9;]*m")
# Indexed by weight: 1 is a light line and 2 a heavy one.
_UPRIGHT, _LEVEL = " │┃", " ─━"
_CROSSING = {(1, 1): "┼", (1, 2): "╂", (2, 1): "┿", (2, 2): "╋"}


def scene_text(scene: Scene, colour: bool, width: int | None) -> str:
    """The scene as lines of text, no wider than `width` if the cells allow it."""
    lines = [line for text in (scene.title, scene.subtitle) for line in _wrapped(text, width)]
    share = width and (width + _GUTTER) // (scene.across or 1) - _GUTTER
    grids = [_fitted(panel, colour, share) for panel in scene.panels]
    legend = ["", *(line for section in scene.legend for line in _section_lines(section, colour, width))]
    several = len(grids) > 1
    pitch = max(min(_NARROWEST_PANEL, width or _NARROWEST_PANEL), *(grid.width for grid in grids)) + _GUTTER
    across = max(1, min(scene.across or len(grids), ((width or 100) + _GUTTER) // pitch))
    room = pitch - _GUTTER if several and across > 1 else width
    body = []
    for at in range(0, len(grids), across):
        own = (section for panel in scene.panels[at : at + across] for section in panel.legend)
        body += ["", *_row(grids[at : at + across], room)]
        body += [line for section in own for line in _section_lines(section, colour, width)]
    lines += [*legend, *body, ""] if scene.is_sheet else [*body, *legend]
    keys = dict.fromkeys(key for grid in grids for key in grid.keys)
    lines += [line for note in (*keys, *scene.notes) for line in _wrapped(note, width)]
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def _fitted(panel: Panel, colour: bool, width: int | None) -> "_Grid":
    """The panel with the longest labels that fit."""
    for most in _LABEL_WIDTHS:
        grid = _Grid(panel, colour, most)
        if width is None or grid.width <= width:
            break
    return grid


def _row(grids: Sequence["_Grid"], room: int | None) -> Iterator[str]:
    """Panels side by side, each `room` wide: their headings, their grids and their captions."""
    for blocks in (
        [_wrapped(grid.panel.heading, room) for grid in grids],
        [grid.lines() for grid in grids],
        [[line for text in grid.panel.caption for line in _wrapped(text, room)] for grid in grids],
    ):
        for parts in zip_longest(*blocks, fillvalue=""):
            spare = ((room or 0) + _GUTTER - _width(_COLOURING.sub("", part.rstrip())) for part in parts)
            yield "".join(part.rstrip() + " " * gap for part, gap in zip(parts, spare, strict=True))


def narrowest(scene: Scene) -> int:
    """The least width that the scene can be printed in."""
    return max(_Grid(panel, False, _LABEL_WIDTHS[-1]).width for panel in scene.panels)


class _Grid:
    """One panel as text, with labels of at most `most` characters on the rows."""

    def __init__(self, panel: Panel, colour: bool, most: int) -> None:
        if panel.fills.size > MOST_CELLS:
            raise DiavError(f"{panel.fills.size:,} cells are too many for text. Save a picture instead.")
        self.panel, self.colour = panel, colour
        self.keys: list[str] = []
        self.contents = _contents(panel)
        longest = max(1, *map(_width, self.contents))
        self.cell = 1 + longest + (longest > 2)
        n_rows, n_columns = panel.fills.shape
        self.across = _weights(panel.columns, n_columns, panel.grid)
        self.down = _weights(panel.rows, n_rows, panel.grid)
        # Innermost labels would run together without a spare place after each.
        if most > 8 and panel.columns:
            self.cell = max(self.cell, min(max(map(_width, panel.columns[-1].labels)), most // 3) + 1)
        self.side = [self._shortened(strip, most) for strip in panel.rows]
        self.names = self._shortened_names(most)
        self.widths = [max(map(_width, [*a, b])) + 1 for a, b in zip(self.side, self.names, strict=True)]
        names = max((_width(strip.name) + 1 for strip in panel.columns), default=0)
        self.margin = max(sum(self.widths), min(names, 2 * most))
        self.width: int = self.margin + n_columns * self.cell + sum(map(bool, self.across))

    def lines(self) -> list[str]:
        lines = [self._header(strip) for strip in self.panel.columns]
        lines.append(self._margin(self.names) + self._rule(2, "┏┯┳┓"))
        starts = [dict(zip(s.edges[:-1].tolist(), s.levels.tolist(), strict=True)) for s in self.panel.rows]
        n_columns = self.panel.fills.shape[1]
        for row in range(len(self.panel.fills)):
            if row and self.down[row]:
                weight = self.down[row]
                ends = " ┠┣"[weight] + _CROSSING[weight, 1] + _CROSSING[weight, 2] + " ┨┫"[weight]
                lines.append(" " * self.margin + self._rule(weight, ends))
            labels = [side[at[row]] if row in at else "" for side, at in zip(self.side, starts, strict=True)]
            cells = (
                _UPRIGHT[self.across[column]].strip()
                + _cell(self.panel, offset, self.contents[offset], self.cell, self.colour)
                for column, offset in enumerate(range(row * n_columns, (row + 1) * n_columns))
            )
            lines.append(self._margin(labels) + "".join(cells) + _UPRIGHT[2])
        return [*lines, " " * self.margin + self._rule(2, "┗┷┻┛")]

    def _margin(self, labels: Sequence[str]) -> str:
        return _padded("".join(map(_padded, labels, self.widths)), self.margin)

    def _rule(self, weight: int, joints: str) -> str:
        """A level line. `joints` are its left end, its light and heavy crossings and its right end."""
        stretch = _LEVEL[weight] * self.cell
        inner = "".join((joints[crossed] if crossed else "") + stretch for crossed in self.across[1:-1])
        return joints[0] + stretch + inner + joints[3]

    def _header(self, strip: Strip) -> str:
        places = np.cumsum([bool(weight) for weight in self.across]) + np.arange(len(self.across)) * self.cell
        rooms = np.diff(places[strip.edges]).tolist()
        labels = self._shortened(strip, min(rooms) - 1)
        name = _cut(strip.name, self.margin - 1)
        if name != strip.name:
            self.keys.append(f"{name} = {strip.name}")
        runs = (_padded(labels[level], room) for level, room in zip(strip.levels, rooms, strict=True))
        return " " * (self.margin - 1 - _width(name)) + name + "  " + "".join(runs)

    def _shortened(self, strip: Strip, most: int) -> list[str]:
        short = _distinct(strip.labels, most)
        if changed := [f"{a} = {b}" for a, b in zip(short, strip.labels, strict=True) if a != b]:
            self.keys.append(f"{strip.name}: {', '.join(changed)}")
        return short

    def _shortened_names(self, most: int) -> list[str]:
        names = [strip.name for strip in self.panel.rows]
        short = _distinct(names, max(most, 2))
        self.keys += [f"{a} = {b}" for a, b in zip(short, names, strict=True) if a != b]
        return short


def _weights(strips: Sequence[Strip], length: int, grid: bool) -> list[int]:
    """The weight of the line before each cell and after the last. The innermost strip has none."""
    weights = np.zeros(length + 1, int)
    for depth, strip in reversed(list(enumerate(strips[:-1] if grid else ()))):
        weights[strip.edges] = 1 if depth else 2
    weights[[0, -1]] = 2
    return [int(weight) for weight in weights]


def _contents(panel: Panel) -> list[str]:
    """What is written in each cell: its dot and its marks, then a letter for each outline around it."""
    contents = np.full(panel.fills.shape, "", object)
    if panel.dots is not None:
        contents[panel.dots > 0] = "•"
        contents[panel.dots > _LARGE_DOT] = "●"
    for marks in panel.marks:
        contents.flat[marks.cells] += "" if marks.aside else marks.symbol
    for outline in panel.outlines:
        for top, bottom in outline.rows:
            for left, right in outline.columns:
                contents[top:bottom, left:right] += outline.glyph
    return list(contents.flat)


def _cell(panel: Panel, offset: int, content: str, width: int, colour: bool) -> str:
    fill = panel.palette[int(panel.fills.flat[offset])]
    if not colour:
        shade = fill.glyph if fill.glyph in "░▒█" else " "
        return fill.glyph + (content or ("·" if fill.glyph == " " else "")).ljust(width - 1, shade)
    back, ink = (";".join(map(str, channels(c))) for c in (fill.colour, ink_on(fill.colour)))
    text = (fill.glyph if fill.parts else " ") + content
    return f"\x1b[48;2;{back};38;2;{ink}m{text.ljust(width)}\x1b[0m"


def _section_lines(section: Section, colour: bool, width: int | None) -> list[str]:
    lines, used = [f"{section.heading}:"], _width(section.heading) + 1
    if section.scale is not None:
        lines.append(f"  {_scale_text(section.scale, colour)}")
        used = width or 100
    for entry in section.shown:
        if entry.sample and any(marks.aside for marks in entry.sample.marks):
            continue
        needed = 2 + _width(_sample(entry, False) + entry.text)
        if section.listed or used + needed > (width or 100):
            first, *rest = _wrapped(entry.text, width and width - 8)
            lines += [f"  {_sample(entry, colour)}{first}", *(" " * 7 + line for line in rest)]
            used = needed
        else:
            lines[-1] += f"  {_sample(entry, colour)}{entry.text}"
            used += needed
    return lines


def _scale_text(scale: Scale, colour: bool) -> str:
    """One fill for each glyph, between the labels of the two ends."""
    fills = tuple({fill.glyph: fill for fill in scale.fills}.values())
    bar = Panel(np.arange(len(fills))[None], fills)
    cells = "".join(_cell(bar, at, " ", 2, colour) for at in range(len(fills)))
    return f"{scale.labels[0]} {cells.rstrip()} {scale.labels[-1]}"


def _sample(entry: Entry, colour: bool) -> str:
    if entry.sample is None:
        return ""
    [content] = _contents(entry.sample)
    return _cell(entry.sample, 0, content, 1 + max(len(content), 1), colour) + " "


def _distinct(labels: Sequence[str], most: int) -> list[str]:
    """The labels cut to a width or, if that makes two alike, letters in their place."""
    short = [_cut(label, most) for label in labels]
    if all(short) and all(a != b for a, b in pairwise(sorted(short))):
        return short
    return [np.base_repr(index + 10, 36).lower()[-most:] for index in range(len(labels))]


def _cut(text: str, most: int) -> str:
    text = text[: max(most, 0)]
    while _width(text) > max(most, 0):
        text = text[:-1]
    return text.rstrip()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _wrapped(text: str, width: int | None) -> list[str]:
    return textwrap.wrap(text, max(width or len(text), 20), break_on_hyphens=False)
