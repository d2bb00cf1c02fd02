"""Pages: a scene set out in points, from the top left corner, so that no text collides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from diav.draw.labels import BOLD_WIDTH, LEADING, LONGEST, PAD, Letterer, Lettering, Measure, abridged
from diav.draw.scene import Entry, Panel, Scale, Scene, Section, Strip
from diav.draw.theme import FAINT_INK, INK

MARGIN = 14.0
LARGEST_GRID = (960.0, 800.0)
TEXT_SIZE = 9.0
NAME_SIZE = 8.5
SAMPLE = (19.0, 13.0)
_BAR = (280.0, 11.0)
SMALL = 0.62
"""The size of cells where there are several panels."""
_NARROWEST_PANEL, _GUTTER, _WIDEST_SHEET = 220.0, 22.0, 1500.0
_LONGEST_CAPTION = 12
_STRIPES = ("#f3f5f7", "#e3e7ec")


class Label(NamedTuple):
    """One line of text. `y` is its middle, or for upright text `x` is."""

    x: float
    y: float
    text: str
    size: float
    align: Literal["left", "center", "right"] = "left"
    upright: bool = False
    bold: bool = False
    colour: str = INK


class Box(NamedTuple):
    """A rectangle."""

    x: float
    y: float
    width: float
    height: float


@dataclass
class Page:
    """What to paint where."""

    width: float = 0.0
    height: float = MARGIN
    labels: list[Label] = field(default_factory=list)
    stripes: dict[str, list[Box]] = field(default_factory=lambda: {colour: [] for colour in _STRIPES})
    panels: list[tuple[Panel, Box]] = field(default_factory=list)

    def write(self, lines: Sequence[str], label: Label) -> None:
        """Add lines in the style of a label, centred on its place."""
        for index, line in enumerate(lines):
            shift = (index - (len(lines) - 1) / 2) * label.size * LEADING
            x, y = (label.x + shift, label.y) if label.upright else (label.x, label.y + shift)
            self.labels.append(label._replace(x=x, y=y, text=line))


def set_out(scene: Scene, measure: Measure, zoom: float = 1.0) -> Page:
    """The page of a scene, with cells `zoom` times their usual size."""
    letterer = Letterer(measure)
    several = len(scene.panels) > 1
    frames = [_Frame(panel, letterer, zoom * (SMALL if several else 1)) for panel in scene.panels]
    needs = [max(_NARROWEST_PANEL * zoom, frame.width) + _GUTTER for frame in frames]
    across = min(scene.across or _across(len(frames), max(needs)), len(frames))
    pitches = np.array([max(needs[column::across]) for column in range(across)])
    sections = [*scene.legend, *(section for panel in scene.panels for section in panel.legend)]
    longest = letterer.widest([entry.text for section in sections for entry in section.shown])
    prose = min(max(longest * TEXT_SIZE + 100, 420.0), 660.0)
    width = max(prose * zoom, float(pitches.sum()) - _GUTTER)
    lefts = MARGIN + np.cumsum([0, *pitches]) * (width + _GUTTER) / pitches.sum()
    page = Page(width + 2 * MARGIN)
    text = Prose(page, measure)
    text.paragraph(Label(MARGIN, 0, scene.title, 14.0, bold=True))
    text.paragraph(Label(MARGIN, 0, scene.subtitle, 9.5, colour=FAINT_INK))
    if scene.is_sheet:
        text.legend(scene.legend)
    for start in range(0, len(frames), across):
        page.height += 16 if several and start else 8
        _place_row(frames[start : start + across], lefts.tolist(), text)
    if not scene.is_sheet:
        text.legend(scene.legend)
    page.height += 4
    for note in (*letterer.notes(), *scene.notes):
        text.paragraph(Label(MARGIN, 0, note, 8.0, colour=FAINT_INK))
    page.height += MARGIN - 4
    return page


def _across(count: int, pitch: float) -> int:
    """The panels in a row: the fewest that need no more rows than a full page does."""
    rows = math.ceil(count / max(1, int(_WIDEST_SHEET / pitch)))
    return math.ceil(count / rows)


def _place_row(frames: Sequence["_Frame"], lefts: Sequence[float], text: "Prose") -> None:
    """Headings, then grids, then captions, each kind starting at one height. `lefts` has one to spare."""
    page = text.page

    def heading(frame: _Frame, x: float, right: float) -> None:
        text.paragraph(Label(x, 0, frame.panel.heading, 10.5, bold=True), right)
        page.height += 3 * bool(frame.panel.heading)

    def caption(frame: _Frame, x: float, right: float) -> None:
        for paragraph in frame.panel.caption:
            page.height += 2
            text.paragraph(Label(x, 0, paragraph, TEXT_SIZE), right, _LONGEST_CAPTION)

    for place in (heading, lambda frame, x, _: frame.place(page, x), caption):
        top = bottom = page.height
        for index, frame in enumerate(frames):
            page.height = top
            place(frame, lefts[index], lefts[index + 1] - _GUTTER)
            bottom = max(bottom, page.height)
        page.height = bottom
    for frame in frames:
        if frame.panel.legend:
            text.legend(frame.panel.legend)


def _cell_size(panel: Panel, letterer: Letterer, zoom: float) -> tuple[float, float]:
    """Cells keep their shape, unless that would flatten a lopsided grid or crowd a small one."""
    n_rows, n_columns = panel.fills.shape
    width, height = panel.cell
    across, down = LARGEST_GRID[0] / (n_columns * width), LARGEST_GRID[1] / (n_rows * height)
    most = 1.5 if max(n_rows, n_columns) <= 8 else 1.0
    scale = min(most, across, down)
    wide, high = (min(most, max(scale, fill / 5)) * zoom for fill in (across, down))
    # A few columns can afford to be as wide as their labels.
    few = panel.columns and 1 < n_columns <= 12
    label = letterer.widest(panel.columns[-1].labels) * TEXT_SIZE + 3 * PAD if few else 0.0
    return max(width * wide, min(label, 80.0, 560 / n_columns) * zoom), height * high


class _Frame:
    """A panel with its margins: row names above their strips, column names to the right of theirs."""

    def __init__(self, panel: Panel, letterer: Letterer, zoom: float) -> None:
        self.panel = panel
        self.cell = _cell_size(panel, letterer, zoom)
        self.top = [letterer.strip(strip, self.cell[0], level=True) for strip in panel.columns]
        self.side = [letterer.strip(strip, self.cell[1], level=False) for strip in panel.rows]
        bold = NAME_SIZE * BOLD_WIDTH
        self.top_names = [
            letterer.keyed(
                strip.name, 1.8 * LONGEST / bold, max(1, int(fit.thickness / (NAME_SIZE * LEADING)))
            )
            for strip, fit in zip(panel.columns, self.top, strict=True)
        ]
        self.side_names = [letterer.keyed(strip.name, LONGEST / bold, 2) for strip in panel.rows]
        lengths = [letterer.widest(lines) * bold + 2 * PAD for lines in self.side_names]
        depths = [len(lines) * NAME_SIZE * LEADING + PAD for lines in self.side_names]
        widening = sum(max(0.0, n - fit.thickness) for n, fit in zip(lengths, self.side, strict=True))
        self.upright = widening > 170 * zoom**2 or not all(fit.step for fit in self.side)
        widths, heights = (depths, lengths) if self.upright else (lengths, depths)
        self.side = [
            f._replace(thickness=max(f.thickness, w)) for f, w in zip(self.side, widths, strict=True)
        ]
        self.left = sum(fit.thickness for fit in self.side) + PAD
        self.header = max([sum(fit.thickness for fit in self.top), *heights]) + PAD
        right = max(map(letterer.widest, self.top_names), default=0.0) * bold + 2 * PAD
        self.width = self.left + self.cell[0] * panel.fills.shape[1] + right
        if panel.sketch is not None:
            self.width = panel.sketch.size[0]

    def place(self, page: Page, x: float) -> None:
        if (sketch := self.panel.sketch) is not None:
            top = page.height
            page.panels.append((self.panel, Box(x, top, *sketch.size)))
            page.labels += [
                Label(x + dx, top + dy, text, size, "center") for dx, dy, text, size in sketch.words
            ]
            page.height += sketch.size[1]
            return
        n_rows, n_columns = self.panel.fills.shape
        grid = Box(x + self.left, page.height + self.header, n_columns * self.cell[0], n_rows * self.cell[1])
        page.panels.append((self.panel, grid))
        y = grid.y - PAD - sum(fit.thickness for fit in self.top)
        for strip, fit, name in zip(self.panel.columns, self.top, self.top_names, strict=True):
            _place_strip(page, strip, fit, Box(grid.x, y, grid.width, fit.thickness), level=True)
            place = grid.x + grid.width + 2 * PAD, y + fit.thickness / 2
            page.write(name, Label(*place, "", NAME_SIZE, bold=True))
            y += fit.thickness
        for strip, fit, name in zip(self.panel.rows, self.side, self.side_names, strict=True):
            _place_strip(page, strip, fit, Box(x, grid.y, fit.thickness, grid.height), level=False)
            rise = 1.5 * PAD + (0 if self.upright else len(name) * NAME_SIZE * LEADING / 2)
            label = Label(x + fit.thickness / 2, grid.y - rise, "", NAME_SIZE, "center", bold=True)
            page.write(name, label._replace(align="left", upright=True) if self.upright else label)
            x += fit.thickness
        page.height = grid.y + grid.height + 4


def _place_strip(page: Page, strip: Strip, fit: Lettering, box: Box, level: bool) -> None:
    """Each run's stripe and label. Runs too thin to see share one stripe."""
    cell = (box.width if level else box.height) / strip.edges[-1]

    def run_box(run: int) -> Box:
        start, stop = (strip.edges[run : run + 2] * cell).tolist()
        if level:
            return Box(box.x + start, box.y, stop - start, box.height - 1)
        return Box(box.x, box.y + start, box.width - 1, stop - start)

    if strip.edges[-1] * cell / len(strip.levels) < 1.5:
        page.stripes[_STRIPES[0]].append(box._replace(width=box.width - 1, height=box.height - 1))
    else:
        for run in range(len(strip.levels)):
            page.stripes[_STRIPES[run % 2]].append(run_box(run))
    for run in range(0, len(strip.levels), fit.step) if fit.step else ():
        x, y, width, height = run_box(run)
        label = Label(x + width / 2, y + height / 2, "", fit.size, "center", upright=level != fit.along)
        page.write(fit.lines[strip.levels[run]], label)


class Prose:
    """Adds titles, the legend and notes to the foot of a page."""

    def __init__(self, page: Page, measure: Measure) -> None:
        self.page, self.measure = page, measure

    def paragraph(self, label: Label, right: float | None = None, most: int = 6) -> None:
        room = (
            ((right or self.page.width - MARGIN) - label.x) / label.size / (BOLD_WIDTH if label.bold else 1)
        )
        for line in abridged(label.text, room, most, self.measure) if label.text else ():
            self.page.labels.append(label._replace(y=self.page.height + label.size * 0.7, text=line))
            self.page.height += label.size * 1.4

    def legend(self, sections: Sequence[Section]) -> None:
        self.page.height += 6
        indent = max((self.measure(s.heading) * BOLD_WIDTH * TEXT_SIZE + 10 for s in sections), default=0.0)
        for section in sections:
            self._section(section, MARGIN + min(indent, (self.page.width - 2 * MARGIN) / 3))

    def _section(self, section: Section, left: float) -> None:
        page = self.page
        top = page.height = page.height + 4
        self.paragraph(Label(MARGIN, 0, section.heading, TEXT_SIZE, bold=True), left)
        bottom, room = page.height, page.width - MARGIN - left
        if section.scale is not None:
            top = self._scale(section.scale, Box(left, top, min(_BAR[0], room), _BAR[1]))
            bottom = max(bottom, top)
        widths = [SAMPLE[0] + 22 + self.measure(entry.text) * TEXT_SIZE for entry in section.shown]
        if section.listed or sum(widths) > room:
            widths = [room if section.listed else room / max(1, room // max(widths))] * len(widths)
        x = left
        for entry, width in zip(section.shown, widths, strict=True):
            if x + width > left + room + 0.01:
                x, top = left, bottom
            page.height = top
            self._entry(entry, x)
            x, bottom = x + width, max(bottom, page.height + 3.5)
        page.height = bottom

    def _scale(self, scale: Scale, box: Box) -> float:
        """A bar with its labels beneath. Returns where they end."""
        self.page.panels.append((Panel(np.arange(len(scale.fills))[None], scale.fills, grid=False), box))
        last = len(scale.labels) - 1
        for index, text in enumerate(scale.labels):
            label = Label(box.x + box.width * index / max(last, 1), box.y + box.height + 7, text, 8.0)
            self.page.labels.append(
                label._replace(align="center" if 0 < index < last else "right" if index else "left")
            )
        return box.y + box.height + 15

    def _entry(self, entry: Entry, x: float) -> None:
        if entry.sample is not None:
            self.page.panels.append((entry.sample, Box(x, self.page.height, *SAMPLE)))
            x += SAMPLE[0] + 6
        self.paragraph(Label(x, 0, entry.text, TEXT_SIZE))
