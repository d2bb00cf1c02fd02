"""Layers: classes, examples and rules turned into fills, marks and outlines, each with its legend."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import plural
from diav.core.examples import NEGATIVE, POSITIVE, Examples
from diav.core.grid import Axis
from diav.core.space import Space
from diav.core.words import printable
from diav.draw.scene import DOT, MOST_ENTRIES, Entry, Fill, Marks, Outline, entry, runs, sample_mark
from diav.draw.theme import BLANK, INK, Theme, blend
from diav.draw.view import View

Flags = NDArray[np.bool_]

MOST_MARKED = 128
"""With more rows or columns than this, a cell is too small for a symbol."""
MOST_OUTLINES = MOST_ENTRIES

_YES = {POSITIVE.casefold(), "pos", "yes", "y", "true", "t", "1", "+"}
_NO = {NEGATIVE.casefold(), "neg", "no", "n", "false", "f", "0", "-", "-1"}
_DASHES = ((), (3.0, 1.5), (1.0, 1.2), (4.0, 1.2, 1.0, 1.2), (7.0, 2.0))


class Ground(NamedTuple):
    """The fill of every cell."""

    fills: NDArray[Any]
    palette: tuple[Fill, ...]
    entries: tuple[Entry, ...]
    marks: tuple[Marks, ...] = ()


def class_fills(count: int, theme: Theme) -> list[Fill]:
    """A fill for each class."""
    return [Fill(colour, _letter(index)) for index, colour in enumerate(theme.class_colours(count))]


def class_numbers(classes: Sequence[str]) -> list[str]:
    """A number for each class: its name if they are all small numbers, else its position from 1."""
    if all(name.isascii() and name.isdigit() and len(name) < 3 for name in classes):
        return list(classes)
    return [str(number) for number in range(1, len(classes) + 1)]


def class_name(name: str, number: str) -> str:
    """A class as the legend names it, with the number that tags its cells if there is one."""
    return printable(name) if number in ("", name) else f"{number}: {printable(name)}"


def class_tag(number: str, cells: NDArray[Any]) -> Marks:
    """A class's number in the corner of cells, for when there are too many classes to tell by colour."""
    return Marks(number, cells, 0.25, (0.1 * max(len(number), 2), 0.19), bold=False, aside=True)


def leaning(name: str) -> int:
    """1 for a class named like `yes`, -1 for one named like `no`, and otherwise 0."""
    return (name.casefold() in _YES) - (name.casefold() in _NO)


def class_symbols(classes: Sequence[str]) -> list[str]:
    """`+` and `−` for two classes, or for one that is named as either. Otherwise their numbers."""
    leanings = list(map(leaning, classes))
    if len(classes) == 2:
        return ["+", "−"] if leanings[0] >= leanings[1] else ["−", "+"]
    if len(classes) == 1 and leanings[0]:
        return ["+" if leanings[0] > 0 else "−"]
    return class_numbers(classes)


def example_marks(
    examples: Examples, view: View, theme: Theme, dots: bool | None = None
) -> tuple[list[Marks], list[Entry]]:
    """A symbol in each cell that holds examples, and one of its own where their classes differ.

    `dots` chooses coloured dots instead, which is the default where cells are too small for symbols.
    """
    offsets = view.offsets(view.space.cells_of(examples))
    classes = () if examples.target is None else examples.classes
    codes = np.full(len(examples), -1) if examples.target is None else examples.target.data
    occupied, places = np.unique(offsets[offsets >= 0], return_inverse=True)
    codes = codes[offsets >= 0]
    owner = np.full(len(occupied), -1)
    known, known_codes = places[codes >= 0], codes[codes >= 0]
    owner[known] = known_codes
    owner[known[owner[known] != known_codes]] = len(classes)

    mixed, unit = ("ambiguous", "cell") if view.is_fine else ("several classes", "pixel")
    names = ["no class" if classes else "example", *map(printable, classes), mixed]
    symbols = ["•", *class_symbols(classes), "±" if len(classes) == 2 else "✱"]
    colours: Sequence[str | None] = [None] * len(symbols)
    if max(view.shape) > MOST_MARKED if dots is None else dots:
        symbols, colours = [DOT] * len(symbols), [INK, *_dot_colours(len(classes), theme), INK]
    totals = np.bincount(codes.astype(np.intp) + 1, minlength=len(names)).tolist()
    marks, entries = [], []
    for code, (name, symbol, colour, total) in enumerate(
        zip(names, symbols, colours, totals, strict=True), -1
    ):
        cells = occupied[owner == code]
        if total or len(cells):
            digits = symbol.isdigit()
            marks.append(Marks(symbol, cells, 0.55 if digits else 0.75, colour=colour, bold=not digits))
            amount = f"{total:,}" if total else plural(len(cells), unit)
            entries.append(
                entry(f"{name} ({amount})", BLANK, [sample_mark(symbol, 0.75, colour, not digits)])
            )
    return marks, entries


def ambiguous_cells(space: Space, examples: Examples) -> int:
    """The number of cells that hold examples of different classes."""
    cells = space.cells_of(examples)
    if examples.target is None:
        return 0
    codes = examples.target.data
    cells, codes = cells[codes >= 0], codes[codes >= 0]
    if space.n_cells < 1 << 62:
        cells = Axis.of_cells(cells).offsets(space.strides)[:, None]
    order = np.lexsort(cells.T)
    cells, codes = cells[order], codes[order]
    moved = (cells[1:] != cells[:-1]).any(axis=1)
    clashing = np.cumsum(moved)[~moved & (codes[1:] != codes[:-1])]
    return int(np.count_nonzero(np.bincount(clashing)))


def _dot_colours(count: int, theme: Theme) -> list[str]:
    colours = theme.class_colours(count)
    return [blend(colour, INK, 0.15) for colour in colours] if theme.hues else colours


def outlines(
    names: Sequence[str], rows: Flags, columns: Flags, theme: Theme
) -> tuple[list[Outline], list[Entry]]:
    """An outline for each rule, given the rows and the columns that each reaches."""
    made, entries = [], []
    one = np.array([[0, 1]])
    for index, name in enumerate(names[:MOST_OUTLINES]):
        style = theme.lines[index % len(theme.lines)], _DASHES[index % len(_DASHES)], _letter(index).lower()
        made.append(Outline(runs(rows[index]), runs(columns[index]), *style))
        entries.append(entry(name, BLANK, outlines=[Outline(one, one, *style)]))
    if rest := len(names) - len(made):
        entries.append(Entry(f"and {plural(rest, 'more rule')}, too many to outline"))
    return made, entries


def _letter(index: int) -> str:
    return ascii_uppercase[index % len(ascii_uppercase)]
