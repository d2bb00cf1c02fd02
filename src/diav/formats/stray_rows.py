"""Rows in the body of a training table that are no examples: empty ones, repeated headers and totals."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diav.core.schema.cells import cell_text
from diav.core.schema.numerals import split_numeral
from diav.formats.cells import Cells, Written, tidy
from diav.formats.inference import is_number
from diav.formats.split import LineOf

_TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt):?"


def _rows_that_hold(words: Sequence[str], columns: Sequence[Written]) -> NDArray[np.intp]:
    """The rows that have each word in its column."""
    rows = np.arange(len(columns[0]))
    # Hashed columns rule out most rows at once.
    for word, column in sorted(
        zip(words, columns, strict=True), key=lambda pair: not isinstance(pair[1], Cells)
    ):
        some = column if len(rows) == len(column) else column.take(rows)
        if not isinstance(some, Cells):
            rows = rows[some.may_hold(word)]
            some = column.take(rows).cells()
        rows = rows[some.may_hold(word)]
        if not len(rows):
            break
    return rows


def blank_rows(columns: Sequence[Written]) -> NDArray[np.intp]:
    """The rows with nothing in any cell."""
    return _rows_that_hold([""] * len(columns), columns)


def without_rows(
    columns: Sequence[Written], line_of: LineOf, dropped: NDArray[np.intp]
) -> tuple[list[Written], LineOf]:
    """The columns without some rows, and the line of each row that is left."""
    if not len(dropped):
        return list(columns), line_of
    rows = np.delete(np.arange(len(columns[0])), dropped)
    return [column.take(rows) for column in columns], lambda row: line_of(rows[row])


def repeats_of_header(header: Sequence[str], columns: Sequence[Written]) -> NDArray[np.intp]:
    """The rows that repeat the header in every column."""
    rows = _rows_that_hold(header, columns)
    # Columns may be named like their values, but then rows hold those values in other mixtures too.
    counts = (column.cells().may_hold(name).sum() for name, column in zip(header, columns, strict=True))
    return rows if len(rows) and len(rows) in counts else rows[:0]


def ends_in_totals(columns: Sequence[Written], rows: NDArray[np.intp]) -> bool:
    """Whether the last of some rows is labelled as a total, and holds the sum of some column."""
    if len(rows) < 3:
        return False
    last = [tidy(cell_text(column.at(int(rows[-1])))) for column in columns]
    words = [word for word in last if word and not is_number(word)]
    if len(words) != 1 or not re.fullmatch(_TOTAL, words[0]):
        return False
    sums = [(column, word) for column, word in zip(columns, last, strict=True) if is_number(word)]
    return not sums or any(_is_sum(word, column.take(rows[:-1]).cells().texts()) for column, word in sums)


def _is_sum(total: str, cells: Cells) -> bool:
    """Whether a numeral is a column's sum under either decimal mark, but for rounding."""
    readings = [
        numeral.readings() if (numeral := split_numeral(text)) else {} for text in [*cells.items, total]
    ]
    counts = np.bincount(cells.codes, minlength=len(cells.items))
    return any(
        math.isclose(number, counts @ [reading.get(mark, 0.0) for reading in readings[:-1]], rel_tol=0.01)
        for mark, number in readings[-1].items()
    )
