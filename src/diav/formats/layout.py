"""Finding the table on a page: titles above it, its header, and a row of units or totals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, zip_longest
from typing import Any

import numpy as np

from diav.core.errors import DiavError, plural
from diav.core.examples import Origin
from diav.core.schema.cells import MISSING_WORDS, cell_text, means_no_quantity
from diav.core.source import Source
from diav.core.words import Vocabulary
from diav.formats.cells import Cells, Written, distinct_names, tidy_all
from diav.formats.inference import Context, is_date, is_number
from diav.formats.number_inference import proven_decimal
from diav.formats.sheet import Hints, Sheet
from diav.formats.split import LineOf, Row
from diav.formats.stray_rows import blank_rows, ends_in_totals, repeats_of_header, without_rows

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
    units: list[str]
    """The cells of a row of units under the header, if there is one."""
    proven_decimal: str | None
    notes: tuple[str, ...]
    first_line: int
    """The line of the header or, without one, of the first row of data."""


def find_layout(
    sample: Sequence[Row], hints: Hints, usually_headed: bool = True, is_text: bool = True
) -> Layout:
    """The layout that a page's first rows suggest. Unless it `is_text`, their cells have types."""
    if not sample:
        raise DiavError("the file is empty. Give a table with a row for each example.")
    rows = [tidy_all(cells if is_text else [*map(cell_text, cells)]) for _, cells in sample]
    top = _named_top(rows, hints) if hints.every_row else _top(rows, hints)
    notes = [f"skipped {plural(top, 'title row')} above line {sample[top][0]}"] if top else []
    headed = hints.header
    if headed is None:
        prior = 1.0 if usually_headed and hints.like is None else -_CONVINCING
        headed = prior + _header_evidence(rows[top], rows[top + 1 :], hints) > 0
    start, units = top + headed, []
    if headed and not hints.every_row and _is_units(rows[start:]):
        notes.append(f"skipped the units on line {sample[start][0]}")
        start, units = start + 1, rows[start]
    width = len(rows[top])
    while width > 1 and not rows[top][width - 1] and rows[start:] and len(rows[start]) < width:
        width -= 1
    body = zip_longest(*(cells for _, cells in sample[start : start + 50]), fillvalue="")
    decimal = proven_decimal(
        column if is_text else [cell for cell in column if type(cell) is str] for column in body
    )
    header = rows[top][:width] if headed else None
    return Layout(start, width, header, units, decimal, tuple(notes), sample[top][0])


def _named_top(rows: list[list[str]], hints: Hints) -> int:
    """The first row of a table to predict. Only comments, or titles above its names, are skipped."""
    if hints.header is not False:
        names = hints.like.columns if hints.like else ()
        vocabulary, fullest = Vocabulary(names), 0
        for at, row in enumerate(rows[:50]):
            filled = [cell for cell in row if cell]
            matches = {vocabulary.find(cell) for cell in filled if not is_number(cell)} - {None}
            if (
                matches
                and len(filled) > fullest
                and _header_evidence(row, rows[at + 1 :], hints) > _CONVINCING
            ):
                is_title = len(filled) == 1 and any(sum(map(bool, later)) > 1 for later in rows[at + 1 :])
                if not is_title:
                    return at
            fullest = max(fullest, 0 if _is_comment(row, len(rows[-1])) else len(filled))
    return next((at for at, row in enumerate(rows) if not _is_comment(row, len(rows[-1]))), 0)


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
        lone = sum(map(bool, row)) < 2 and not is_number(max(row))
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
        matches = {vocabulary.find(cell) for cell in first if not is_number(cell)} - {None}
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
    if cell in MISSING_WORDS:
        return -1.0 if cell else 0.0
    counts = Counter(map(str.casefold, filterfalse(MISSING_WORDS.__contains__, below)))
    if cell.casefold() in counts:
        return -2.5
    # Good and Turing's estimate of the chance that a row of data holds a value that no other row has.
    novelty = (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
    if is_number(cell):
        is_year = len(cell) == 4 and cell.isdigit() and cell[:2] in ("19", "20")
        return -math.log(novelty) / 2 - (0.0 if is_year else 2.0)
    some = list(counts)[:20]
    dated = some and all(map(is_date, some)) and not is_date(cell)
    above_numbers = not means_no_quantity(cell) and (dated or _are_numbers(some))
    return max(-math.log(novelty), 4.0 if above_numbers else 0.0) + 4 * (cell.casefold() in _COMMON_NAMES)


def _are_numbers(words: Sequence[str]) -> bool:
    known = [word for word in words if not means_no_quantity(word)]
    return bool(known) and all(map(is_number, known))


def _is_units(rows: list[list[str]]) -> bool:
    """Whether the first row has only new words, and has them above columns of numbers."""
    if len(rows) < 4 or any(map(is_number, rows[0])):
        return False
    filled = [(cell, below) for cell, *below in zip(*rows, strict=False) if not means_no_quantity(cell)]
    if any(cell in below for cell, below in filled):
        return False
    above_numbers = sum(_are_numbers(below) for _, below in filled)
    return above_numbers > 1 or above_numbers == len(filled) == 1


def sheet_from(
    layout: Layout, columns: list[Written], line_of: LineOf, hints: Hints, context: Context, **page: Any
) -> Sheet:
    """The sheet of a page's columns, without the rows and columns that are not part of the table.

    `page` gives the fields of its `Source` that depend on the format.
    """
    notes = list(layout.notes)
    data = np.ones(len(columns[0]), bool)
    filled = data.copy()
    if not hints.every_row:
        filled[blank_rows(columns)] = False
        data &= filled
        if layout.header and len(repeats := repeats_of_header(layout.header, columns)):
            data[repeats] = False
            notes.append(f"skipped {plural(len(repeats), 'repeat')} of the header")
        if ends_in_totals(columns, np.flatnonzero(data)):
            data[np.flatnonzero(data)[-1]] = False
            notes.append("skipped the totals in the last row")
    columns, line_of = without_rows(columns, line_of, np.flatnonzero(~data))
    names = distinct_names(layout.header or [""] * layout.width)
    notes += [
        f"column {at} repeats the name {given!r}, and is called {name!r}"
        for at, (given, name) in enumerate(zip(layout.header or (), names, strict=False), 1)
        if given and given != name
    ]
    fields = dict(zip(names, columns, strict=True))
    for at in reversed(range(layout.width)):
        trailing = at == len(fields) - 1 and at >= (len(hints.like.columns) if hints.like else 1)
        if (not layout.header[at] if layout.header else trailing) and _is_empty(columns[at]):
            del fields[names[at]]
    index = {names[0]: "id"} if layout.header and not layout.header[0] and _is_index(columns[0]) else {}
    skipped = np.append([True] if layout.units else [], ~data[filled])
    source = Source(
        places={name: at for at, name in enumerate(names) if name in fields},
        n_rows=len(columns[0]),
        width=layout.width,
        first_line=layout.first_line,
        has_header=layout.header is not None,
        skipped=tuple(np.flatnonzero(skipped).tolist()),
        decimal=hints.decimal or (context.mark.decimal if context.mark.proven else None),
        **page,
    )
    return Sheet(
        fields,
        Origin(has_header=layout.header is not None, left_out=index, notes=tuple(notes)),
        context=context,
        line_of=line_of,
        header=layout.header or (),
        units=dict(zip(names, layout.units, strict=False)),
        source=source,
    )


def _is_empty(column: Written) -> bool:
    return isinstance(column, Cells) and not any(cell_text(item).strip() for item in column.items)


def _is_index(column: Written) -> bool:
    """Whether a first column without a name holds the row names that pandas and R write."""
    first = column.take(slice(1000)).cells().texts().items
    if any("." in word and is_number(word) for word in first) or len(column) < 2:
        return False
    return (len(column.items) if isinstance(column, Cells) else column.count_distinct()) == len(column)
