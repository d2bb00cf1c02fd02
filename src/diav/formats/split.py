"""Splitting separated text into columns: with `csv`, or with pyarrow if its length repays the import."""

import csv
import io
import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice

import numpy as np

from diav.core.column import code_type
from diav.core.errors import DiavError, plural
from diav.formats.cells import Cells, Untyped, check_width
from diav.formats.sheet import LineOf
from diav.formats.text import damaged
from diav.jit.progress import report

LONGEST_LINE = 50_000_000
LINE_END = re.compile(rb"\r\n?|\n")
_CELLS_AT_ONCE = 100_000
_END = "\ufdd0"
"""A noncharacter, put on a line after the text to see whether a quotation swallows it."""

Row = tuple[int, list[str]]
"""A line number and the cells that start on it."""
Columns = list[Untyped]


@dataclass(frozen=True)
class Dialect:
    """How a text is split. A space as the separator stands for any run of blanks."""

    separator: str = ","
    quote: str | None = '"'
    escape: str | None = None
    decimal: str | None = None


def lines_of(data: bytes) -> Iterator[str]:
    """The lines of UTF-8 text, one at a time, whichever way they end."""
    read = partial(io.TextIOWrapper(source := io.BytesIO(data), "utf-8").readline, LONGEST_LINE + 1)
    try:
        for line, text in enumerate(iter(read, ""), 1):
            if len(text) > LONGEST_LINE:
                raise DiavError(
                    f"this line has more than {LONGEST_LINE:,} characters. Put each example on its own line.",
                    line=line,
                )
            if not line % 256:
                report("reading", source.tell() / len(data))
            yield text
    except UnicodeDecodeError as error:
        raise damaged(data, source.tell() - len(error.object) + error.start) from None


def line_start(data: bytes, line: int) -> int:
    """The position of a line's first byte."""
    ends = islice(LINE_END.finditer(data), line - 2, None) if line > 1 else None
    return 0 if ends is None else next((end.end() for end in ends), len(data))


def rows_of(data: bytes, dialect: Dialect, first_line: int = 1) -> Iterator[Row]:
    """The rows that are not empty, from a line on."""
    lines: Iterable[str] = islice(lines_of(data), first_line - 1, None)
    if dialect.separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(
        chain(lines, [_END]),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    line = first_line
    try:
        for cells in reader:
            check_width(len(cells), line)
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                raise csv.Error
            if any(map(str.strip, cells)) and not (len(cells) == 1 and cells[0].startswith("```")):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise DiavError(
            f"a quotation is never closed, or a cell is longer than {csv.field_size_limit():,} characters. "
            "Close the quotation, or shorten the cell.",
            line=line,
        ) from None


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough rows to judge a table by: 200, or fewer if they are wide."""
    sample, cells = [], 0
    for row in islice(rows, 200):
        sample.append(row)
        cells += len(row[1])
        if cells > 20_000 and len(sample) >= 24:
            break
    return sample


def is_long(size: int) -> bool:
    """Whether so many bytes of text repay what pyarrow costs to start."""
    return size > (50_000 if "pyarrow" in sys.modules else 500_000)


def split(data: bytes, dialect: Dialect, width: int, first_line: int = 1) -> tuple[Columns, LineOf]:
    """The columns of the text from a line on, and the line of each row."""
    rows = partial(rows_of, data, dialect, first_line)
    if is_long(len(data) - 200 * width):  # Each column costs pyarrow as much as 200 bytes cost `csv`.
        from diav.formats.pieces import split_in_pieces

        if columns := split_in_pieces(data, dialect, width, first_line):
            return columns, lambda row: next(islice(rows(), row, None), (None,))[0]
    return columns_of(rows(), width)


def of_width(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """The rows without empty cells past the last column. A row of another width is an error."""
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < width or any(map(str.strip, cells[width:])):
                raise ragged(line, len(cells), width)
            del cells[width:]
        yield line, cells


def columns_of(rows: Iterable[Row], width: int) -> tuple[Columns, LineOf]:
    """Rows turned into columns, and the line of each row. A row of another width is an error."""
    columns, line_of = exact_columns(of_width(rows, width), width)
    return [column.tidied() for column in columns], line_of


def exact_columns(rows: Iterator[Row], width: int) -> tuple[list[Cells], LineOf]:
    """The same for rows of the right width, whose cells stay just as they are."""
    lines = array("q")
    words = [defaultdict[str, int](count().__next__) for _ in range(width)]
    codes = [array("i") for _ in range(width)]
    while batch := list(islice(rows, max(8, _CELLS_AT_ONCE // width))):
        report("reading")
        numbers, table = zip(*batch, strict=True)
        lines.extend(numbers)
        for known, column, texts in zip(words, codes, zip(*table, strict=True), strict=True):
            column.extend(map(known.__getitem__, texts))
    pairs = zip(words, codes, strict=True)
    return [
        Cells(list(known), np.array(own, code_type(len(known)))) for known, own in pairs
    ], lines.__getitem__


def ragged(line: int, found: int, width: int) -> DiavError:
    """The error for a row with too few cells or too many."""
    remedy = (
        "Add the missing ones, empty or as ?" if found < width else "Quote any cell that holds a separator"
    )
    return DiavError(
        f"this row has {plural(found, 'cell')}, but the table has {plural(width, 'column')}. "
        f"{remedy}, or remove the row.",
        line=line,
    )
