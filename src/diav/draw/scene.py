"""Scenes: everything in a picture as plain data, for a painter to paint.

Positions count cells from the top left corner. Colours are `#rrggbb`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.core.grid import Axis
from diav.core.space import Space
from diav.core.words import printable

if TYPE_CHECKING:
    from diav.draw.facts import Facts

DOT = "●"
"""The symbol that stays visible however small its cell is."""
MOST_ENTRIES = 200
"""Under one heading of a legend."""


@dataclass(frozen=True)
class Fill:
    """The background of a cell."""

    colour: str
    glyph: str = " "
    """One character that stands for it in text without colour."""
    parts: tuple[tuple[str, float], ...] = ()
    """Colours and their shares of the width, for a cell that is split."""


@dataclass(frozen=True, eq=False)
class Marks:
    """One symbol, written in some cells."""

    symbol: str
    cells: NDArray[Any]
    """Their offsets, in reading order."""
    size: float = 0.62
    """The font size, as a share of the cell's height."""
    at: tuple[float, float] = (0.5, 0.5)
    """The symbol's centre, as shares of the cell's width and height."""
    colour: str | None = None
    """By default black or white, whichever shows on the cell."""
    bold: bool = True
    aside: bool = False
    """Whether it is a tag in a corner, which text has no room for."""


@dataclass(frozen=True, eq=False)
class Outline:
    """The rectangles where runs of rows meet runs of columns, each run a (start, stop) pair."""

    rows: NDArray[Any]
    columns: NDArray[Any]
    colour: str
    dashes: tuple[float, ...]
    glyph: str
    loop: bool = False
    """Whether it is rounded, and left open where it carries on at the opposite edge of the grid."""


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through some points, shape (points, 2). With a `fill` it is closed."""

    points: NDArray[Any]
    colour: str
    width: float = 1.0
    fill: str | None = None
    """It may end in two digits of opacity."""
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Sketch:
    """A free drawing, measured in points. Later strokes cover earlier ones, and words cover all."""

    size: tuple[float, float]
    strokes: tuple[Stroke, ...]
    words: tuple[tuple[float, float, str, float], ...]
    """The centre, the text and the font size of each."""


@dataclass(frozen=True, eq=False)
class Strip:
    """One attribute's labels along a margin. Run `i` lies between `edges[i]` and `edges[i + 1]`."""

    name: str
    labels: tuple[str, ...]
    edges: NDArray[Any]
    levels: NDArray[Any]
    """Each run's position in `labels`."""


@dataclass(frozen=True, eq=False)
class Panel:
    """One grid of cells with its margins, whose strips run from the outermost to the innermost."""

    fills: NDArray[Any]
    """Each cell's position in `palette`, shape (rows, columns)."""
    palette: tuple[Fill, ...]
    marks: tuple[Marks, ...] = ()
    outlines: tuple[Outline, ...] = ()
    rows: tuple[Strip, ...] = ()
    columns: tuple[Strip, ...] = ()
    grid: bool = True
    cell: tuple[float, float] = (21.0, 21.0)
    """The width and height of a cell in points, where there is room."""
    heading: str = ""
    caption: tuple[str, ...] = ()
    """Paragraphs to wrap under the grid."""
    dots: NDArray[Any] | None = None
    """The diameter of each cell's dot, as a share of the cell's height, shaped like `fills`. 0 is none."""
    legend: "tuple[Section, ...]" = ()
    """What explains this panel alone. It follows the panel's row, at the page's width."""
    facts: "Callable[[], Facts] | None" = None
    """Finds what the cells hold. Only an interactive view asks."""
    sketch: Sketch | None = None
    """What a still picture shows in place of the grid. Text and the interactive view keep the grid."""


@dataclass(frozen=True)
class Entry:
    """A line of the legend. Its sample is a panel of one cell."""

    text: str
    sample: Panel | None = None


@dataclass(frozen=True)
class Scale:
    """A colour bar: fills from low to high, and labels spread evenly from one end to the other."""

    fills: tuple[Fill, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """Entries of the legend under a heading: side by side or, if `listed`, one to a line."""

    heading: str
    entries: tuple[Entry, ...]
    listed: bool = False
    scale: Scale | None = None
    """It comes before the entries."""

    @property
    def shown(self) -> tuple[Entry, ...]:
        """The entries that are written out."""
        rest = len(self.entries) - MOST_ENTRIES
        return self.entries if rest <= 1 else (*self.entries[:MOST_ENTRIES], Entry(f"and {rest:,} more"))


@dataclass(frozen=True)
class Scene:
    """Panels that share a title, a legend and notes. Several are set side by side, in rows."""

    title: str
    subtitle: str
    panels: tuple[Panel, ...]
    legend: tuple[Section, ...] = ()
    notes: tuple[str, ...] = ()
    across: int | None = None
    """The most panels in a row. By default, as many as suit the page or the terminal."""

    @property
    def is_sheet(self) -> bool:
        """Whether it has several panels or a caption. Its legend then comes first."""
        return len(self.panels) > 1 or any(panel.caption for panel in self.panels)


def entry(text: str, fill: Fill, marks: Sequence[Marks] = (), outlines: Sequence[Outline] = ()) -> Entry:
    """A line of the legend that shows a fill, and any marks and outlines on it."""
    return Entry(text, Panel(np.zeros((1, 1), np.uint8), (fill,), tuple(marks), tuple(outlines)))


def sample_mark(symbol: str, size: float = 0.8, colour: str | None = None, bold: bool = True) -> Marks:
    """A symbol for the one cell of a legend's sample."""
    return Marks(symbol, np.zeros(1, np.intp), size, colour=colour, bold=bold)


def plain_strip(names: Sequence[str], name: str = "model") -> Strip:
    """A margin with one label for each row or column."""
    return Strip(name, tuple(map(printable, names)), np.arange(len(names) + 1), np.arange(len(names)))


def strips(space: Space, attributes: Sequence[int], axis: Axis) -> tuple[Strip, ...]:
    """The labels along an axis, which may be a window on the attributes' combinations."""
    begins = np.arange(axis.length) == 0
    made = []
    for index in attributes:
        attribute, levels = space.attributes[index], axis.levels[index]
        begins[1:] |= levels[1:] != levels[:-1]
        starts = np.flatnonzero(begins)
        labels = tuple(map(printable, attribute.labels))
        made.append(Strip(printable(attribute.name), labels, np.append(starts, axis.length), levels[starts]))
    return tuple(made)


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The (start, stop) of each run of set flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
