"""Finding the table on a page: titles above it, its header, and a row of units or totals."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import distinct_numbers
from diav.core.errors import DiavError, plural
from diav.core.examples import Origin
from diav.core.source import Source
from diav.core.words import Vocabulary
from diav.formats import dates, numerals
from diav.formats.cells import Cells, Ids, Numerals, Untyped, cells_in, distinct_names, tidy_all
from diav.formats.infer import GAPS, is_gap
from diav.formats.sheet import Hints, LineOf, Sheet
from diav.formats.split import Columns, Row

_TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt):?"
_COMMON_NAMES = ("class", "label", "target", "outcome", "result", "id", "name", "y")
_CONVINCING = 2.0
"""Evidence for a header, as a log odds, that is enough to overrule what is usual."""


@dataclass(frozen=True)
class Layout:
    """Where the data of a page starts, and what stands above it."""

    start: int
    """The first row of data, among the rows that are not empty."""
    width: int
    header: list[str] | None
    decimal: str | None
    notes: tuple[str, ...]
    first_line: int
    """The line of the header or, without one, of the first row of data."""
    has_units: bool


def find_layout(sample: Sequence[Row], hints: Hints, usually_headed: bool = True) -> Layout:
    """The layout that a page's first rows suggest."""
    if not sample:
        raise DiavError("the file is empty. Give a table with a row for each example.")
    rows = [tidy_all(cells) for _, cells in sample]
    top = _top(rows, hints)
    notes = [f"skipped {plural(top, 'title row')} above line {sample[top][0]}"] if top else []
    headed = hints.header
    if headed is None:
        prior = 1.0 if usually_headed and hints.like is None else -_CONVINCING
        headed = prior + _header_evidence(rows[top], rows[top + 1 :], hints) > 0
    start = top + headed
    if headed and _is_units(rows[start:]):
        notes.append(f"skipped the units on line {sample[start][0]}")
        start += 1
    width = len(rows[top])
    while width > 1 and not rows[top][width - 1] and rows[start:] and len(rows[start]) < width:
        width -= 1
    columns = zip_longest(*rows[start : start + 50], fillvalue="")
    decimal = hints.decimal or numerals.decimal_mark(columns)
    header = rows[top][:width] if headed else None
    return Layout(start, width, header, decimal, tuple(notes), sample[top][0], start > top + headed)


def _top(rows: list[list[str]], hints: Hints) -> int:
    """The first row of the table: a convincing header if one follows some partial rows."""
    [(width, _)] = Counter(map(len, reversed(rows))).most_common(1)
    body = [row for row in rows[len(rows) // 2 :][:20] if len(row) == width]
    used = [at for at, cells in enumerate(zip(*body, strict=True)) if any(cells)]
    if len(used) < 2:
        return 0
    # An index column often has no name.
    full = (
        at for at, row in enumerate(rows) if len(row) > used[-1] and all(row[place] for place in used[1:])
    )
    first = next((at for at in full if not _is_comment(rows[at], width)), 0)
    if (
        first
        and (hints.header is not False)
        and _header_evidence(rows[first], rows[first + 1 :], hints) > _CONVINCING
    ):
        return first
    for at, row in enumerate(rows[:first]):
        lone = sum(map(bool, row)) < 2 and not numerals.is_number(max(row))
        seen = len(row) == width and any(
            cell and cell == other[0] for cell in row[:1] for other in rows[first:]
        )
        if not _is_comment(row, width) and (seen or not lone):
            return at
    return first


def _is_comment(row: list[str], width: int) -> bool:
    return len(row) != width and row[0].startswith(("#", "%", "|", "//"))


def _header_evidence(first: list[str], body: list[list[str]], hints: Hints) -> float:
    """How much likelier the row is as a header than as data, as a log odds."""
    body = [row for row in body if len(row) >= len(first) - 1 and row != first]
    evidence = 0.0
    if hints.like:
        vocabulary = Vocabulary(hints.like.columns)
        matches = {vocabulary.find(cell) for cell in first if not numerals.is_number(cell)} - {None}
        evidence += 20 * len(matches) / min(len(first), len(hints.like.columns) or 1)
        if first == list(hints.like.columns):
            return math.inf
    if len(first) > 2 and first in (
        [str(at) for at in range(len(first))],
        ["", *map(str, range(len(first) - 1))],
    ):
        evidence += 2.0 * len(first)
    target = hints.target.casefold() if isinstance(hints.target, str) and not hints.target.isdigit() else None
    columns = list(zip(first, zip_longest(*body, fillvalue="") if body else [()] * len(first), strict=False))
    for cell, below in columns if len(columns) <= 40 else columns[:20] + columns[-20:]:
        evidence += _cell_evidence(cell, below) + 10 * (cell.casefold() == target)
    return evidence


def _cell_evidence(cell: str, below: Sequence[str]) -> float:
    if cell in GAPS:
        return -1.0 if cell else 0.0
    counts = Counter(map(str.casefold, filterfalse(GAPS.__contains__, below)))
    if cell.casefold() in counts:
        return -2.5
    # Good and Turing's estimate of the chance that a row of data holds a value that no other row has.
    novelty = (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
    if numerals.is_number(cell):
        is_year = len(cell) == 4 and cell.isdigit() and cell[:2] in ("19", "20")
        return -math.log(novelty) / 2 - (0.0 if is_year else 2.0)
    some = list(counts)[:20]
    dated = some and all(map(dates.is_date, map(str.upper, some))) and not dates.is_date(cell)
    above_numbers = not is_gap(cell) and (dated or _are_numbers(some))
    return max(-math.log(novelty), 4.0 if above_numbers else 0.0) + 4 * (cell.casefold() in _COMMON_NAMES)


def _are_numbers(words: Sequence[str]) -> bool:
    known = [word for word in words if not is_gap(word)]
    return bool(known) and all(map(numerals.is_number, known))


def _is_units(rows: list[list[str]]) -> bool:
    """Whether the first row has only new words, and has them above columns of numbers."""
    if len(rows) < 4 or any(map(numerals.is_number, rows[0])):
        return False
    filled = [(cell, below) for cell, *below in zip(*rows, strict=False) if not is_gap(cell)]
    if any(cell in below for cell, below in filled):
        return False
    above_numbers = sum(_are_numbers(below) for _, below in filled)
    return above_numbers > 1 or above_numbers == len(filled) == 1


def sheet_from(layout: Layout, columns: Columns, line_of: LineOf, hints: Hints, **page: Any) -> Sheet:
    """The sheet of a page's columns, without the rows and columns that are not part of the table.

    `page` gives the fields of its `Source` that depend on the format.
    """
    notes = list(layout.notes)
    data = np.ones(len(columns[0]), bool)
    if layout.header and len(repeats := _repeats(layout.header, columns)):
        data[repeats] = False
        notes.append(f"skipped {plural(len(repeats), 'repeat')} of the header")
    if _ends_in_totals(columns):
        data[-1] = False
        notes.append("skipped the totals in the last row")
    if not data.all():
        columns = [column.take(data) for column in columns]
    names = distinct_names(layout.header or [""] * layout.width)
    notes += [
        f"column {at} repeats the name {given!r}, and is called {name!r}"
        for at, (given, name) in enumerate(zip(layout.header or (), names, strict=False), 1)
        if given and given != name
    ]
    fields = dict(zip(names, columns, strict=True))
    for at in reversed(range(layout.width)):
        column = columns[at]
        trailing = at == len(fields) - 1 and at >= (len(hints.like.columns) if hints.like else 1)
        if (
            isinstance(column, Cells)
            and column.words == [""]
            and (not layout.header[at] if layout.header else trailing)
        ):
            del fields[names[at]]
    index = {names[0]: "id"} if layout.header and not layout.header[0] and _is_index(columns[0]) else {}
    origin = Origin(has_header=layout.header is not None, left_out=index, notes=tuple(notes))
    source = Source(
        places={name: at for at, name in enumerate(names) if name in fields},
        n_rows=len(columns[0]),
        width=layout.width,
        first_line=layout.first_line,
        has_header=origin.has_header,
        skipped=tuple(np.flatnonzero(np.append(True, ~data) if layout.has_units else ~data).tolist()),
        decimal=layout.decimal,
        **page,
    )
    return Sheet(
        fields,
        origin,
        decimal=layout.decimal,
        line_of=lambda row: line_of(np.flatnonzero(data)[row]),
        header=layout.header or (),
        source=source,
    )


def _repeats(header: list[str], columns: Columns) -> NDArray[np.intp]:
    """The rows that repeat the header in every column."""
    none, pairs = np.empty(0, np.intp), list(zip(header, columns, strict=False))
    if not all(_may_hold(column, name) for name, column in pairs) or not any(
        isinstance(column, Cells) for column in columns
    ):
        return none
    held = [cells_in(column).holds(name) for name, column in pairs]
    repeats = np.logical_and.reduce(held)
    # Columns may be named like their values, but then rows hold those values in other mixtures too.
    return np.flatnonzero(repeats) if any((own == repeats).all() for own in held) else none


def _may_hold(column: Untyped, word: str) -> bool:
    """False if the word cannot be in the column, as far as that shows without splitting the text again."""
    if isinstance(column, Numerals):
        return is_gap(word) or numerals.is_number(word) or dates.is_date(word)
    return isinstance(column, Ids) or word in column.words


def _is_index(column: Untyped) -> bool:
    """Whether a first column without a name holds the row names that pandas and R write."""
    if isinstance(column, Cells):
        return len(column.words) == len(column) > 1 and not any("." in word for word in column.words)
    if isinstance(column, Ids):
        return True
    return len(distinct_numbers(column.numbers)) == len(column) and not (column.numbers % 1).any()


def _last_word(column: Untyped) -> str:
    if isinstance(column, Numerals) or not len(column):
        return ""
    return column.last if isinstance(column, Ids) else column.words[column.codes[-1]]


def _ends_in_totals(columns: Columns) -> bool:
    last = [(column, _last_word(column)) for column in columns if len(column) > 2]
    words = [(column, word) for column, word in last if word and not numerals.is_number(word)]
    if len(words) != 1 or not re.fullmatch(_TOTAL, words[0][1]):
        return False
    [(column, word)] = words
    dated = (own for own in columns if isinstance(own, Numerals) and own.note)
    return all(np.isnan(own.numbers[-1]) for own in dated) and bool(cells_in(column).holds(word).sum() == 1)
