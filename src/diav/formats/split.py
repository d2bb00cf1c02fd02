"""Splitting separated text: a long one with pyarrow, and a short one or a sample with `csv`."""

import csv
import io
import re
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice
from typing import Any

import numpy as np

from diav.core.column import FEW_WHOLE_NUMBERS, code_type
from diav.core.errors import DiavError, plural
from diav.formats.cells import Cells, Written, check_width
from diav.formats.text import damaged
from diav.jit.pace import aside
from diav.jit.progress import report
from diav.jit.threads import parallel_map, thread_count

LONGEST_LINE = 50_000_000
LINE_END = re.compile(rb"\r\n?|\n")
SHORT_TEXT = 100_000
"""Up to so many bytes, splitting text in Python is quicker than importing pyarrow."""
_FEW_ROWS = 200
"""So few cells are converted more quickly in Python than in Arrow."""
_BLOCK = 4 << 20
_CELLS_AT_ONCE = 100_000
_END = "\ufdd0"
"""A noncharacter, put on a line after the text to see whether a quotation swallows it."""

Row = tuple[int, list[Any]]
"""A line number and the cells that start on it."""
LineOf = Callable[[int], int | None]
"""Gives the line of the file on which a row stands."""


@dataclass(frozen=True)
class Dialect:
    """How a text is split. A space as the separator stands for any run of blanks."""

    separator: str = ","
    quote: str | None = '"'
    escape: str | None = None
    skips_spaces: bool = True
    """Whether spaces after a separator are dropped, as they must be before a quotation."""


def lines_of(data: bytes, newline: str | None = None) -> Iterator[str]:
    """The lines of UTF-8 text, one at a time, whichever way they end. `newline` is as for `open`."""
    read = partial(
        io.TextIOWrapper(source := io.BytesIO(data), "utf-8", newline=newline).readline, LONGEST_LINE + 1
    )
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


def rows_of(data: bytes, dialect: Dialect, first_line: int = 1, blank_width: int = -1) -> Iterator[Row]:
    """The rows from a line on. Of the blank ones, only those with `blank_width` cells are given."""
    lines: Iterable[str] = islice(lines_of(data, newline=""), first_line - 1, None)
    if dialect.separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(
        chain(lines, [_END]),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=dialect.skips_spaces,
    )
    line = first_line
    try:
        for cells in reader:
            check_width(len(cells), line)
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                raise csv.Error
            is_fence = len(cells) == 1 and cells[0].startswith("```")
            if (any(map(str.strip, cells)) and not is_fence) or max(len(cells), 1) == blank_width:
                yield line, cells or [""]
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


def split(
    data: bytes, dialect: Dialect, width: int, first_line: int = 1, sample: Sequence[Row] | None = None
) -> tuple[list[Written], LineOf]:
    """The columns of the text from a line on, and the line of each row. `sample` has its first rows.

    Cells stay just as they are. A row of bare separators is a row, as is an empty line of one column.
    """
    rows = partial(rows_of, data, dialect, first_line, width)
    sample = first_rows(rows()) if sample is None else sample
    widths = {len(cells) for _, cells in sample}
    text = _regular(
        data, line_start(data, first_line), dialect, width if max(widths, default=0) > width else 0
    )
    if len(text) <= SHORT_TEXT:
        in_place = b"\n" * (first_line - 1) + text
        exact_rows = rows_of(in_place, replace(dialect, skips_spaces=False), first_line, width)
        cells, line_of = columns_of(of_width(exact_rows, width), width)
        return [replace(column, untyped=True) for column in cells], line_of

    import pyarrow as pa

    from diav.formats.arrow_column import ArrowColumn

    try:
        arrays = _parsed(
            text, dialect, width, has_quotes=bool(dialect.quote and dialect.quote.encode() in data)
        )
    except pa.ArrowInvalid as error:
        deque(of_width(rows(), width), 0)  # pyarrow knows no lines, so `csv` names the one at fault.
        cause = ascii(str(error)[:200])
        raise DiavError(f"its rows cannot be split ({cause}). Give each row one cell a column.") from None
    if dialect.quote and len(arrays[-1]) and _may_be_open(text, arrays[-1][-1].as_py(), dialect.quote):
        deque(rows(), 0)

    def column(at: int) -> Written:
        """Measurements, times and ids hardly repeat, so hashing a long column of them would be wasted."""
        written = ArrowColumn(arrays[at], untyped=True)
        if len(written) <= _FEW_ROWS:
            return written.cells()
        distinct = {cells[at] for _, cells in sample if at < len(cells)}
        repeats = len(distinct) <= max(FEW_WHOLE_NUMBERS + 2, len(sample) // 2)
        return written.hashed() if repeats else written

    columns = parallel_map(column, range(width), len(arrays[0]) > 20_000)
    return columns, lambda row: next(islice(rows(), row, None), (None,))[0]


def _regular(data: bytes, start: int, dialect: Dialect, trimmed_width: int) -> bytes | memoryview:
    """The text from a position on, without the blanks that people type and that pyarrow would keep.

    With a `trimmed_width`, it also lacks empty cells after so many.
    """
    text: bytes | memoryview = memoryview(data)[start : len(data) - _empty_ending(data)]
    separator, quote = re.escape(dialect.separator).encode(), (dialect.quote or "\0").encode()
    quoted = b"%s(?:[^%s]++|%s%s)*+%s" % (quote, quote, quote, quote, quote)
    if dialect.separator == " ":
        spaced = bytes(text).replace(b"\t", b" ")
        text = re.sub(rb"((?<![^ \r\n])%s)|(?<![^\r\n]) +| +(?![^ \r\n])" % quoted, rb"\1", spaced)
    elif data.find(b" " + quote, start, start + _BLOCK) >= 0:  # A habit of typing shows early.
        text = re.sub(rb"(?<![^%s\r\n]) *+(%s)" % (separator, quoted), rb"\1", bytes(text))
    if trimmed_width:
        cell = rb"(?:%s)?+[^%s\r\n]*+" % (quoted, separator)
        row = rb"(?<![^\r\n])((?:%s%s){%d}%s)" % (cell, separator, trimmed_width - 1, cell)
        text = re.sub(rb"%s(?:%s *)*+(?![^\r\n])" % (row, separator), rb"\1", bytes(text))
    return text


def _empty_ending(data: bytes) -> int:
    """How many bytes at the end are empty lines, after the last line's own end."""
    tail = data[-4096:]
    return max(len(tail) - len(tail.rstrip(b"\r\n")) - 1, 0)


def _parsed(text: bytes | memoryview, dialect: Dialect, width: int, has_quotes: bool) -> list[Any]:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    def skipped_if_blank(row: Any) -> str:
        is_blank = not row.text.replace(dialect.separator, "").replace('""', "").strip()
        return "skip" if is_blank or row.text.startswith("```") else "error"

    names = list(map(str, range(width)))
    # Each column of each block costs some microseconds, so wide rows need larger blocks.
    block = min(max(_BLOCK, width << 14), 16 * _BLOCK)
    # Each thread gets a block, as long as that holds a row of the longest cells.
    block = min(block, max(len(text) // thread_count() + 1, width * csv.field_size_limit()))
    read = partial(
        arrow_csv.read_csv,
        pa.BufferReader(text),
        arrow_csv.ReadOptions(column_names=names, use_threads=thread_count() > 1, block_size=block),
        arrow_csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=has_quotes,
            ignore_empty_lines=width > 1,
            invalid_row_handler=skipped_if_blank,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=np.frombuffer(text, np.uint8).max() > 127,
        ),
    )
    table: Any = read() if len(text) <= _BLOCK else aside(read, "reading")
    return list(table.columns)


def _may_be_open(text: bytes | memoryview, last_cell: str, quote: str) -> bool:
    """Whether the last cell could be a quotation that is not closed, which pyarrow lets run to the end."""
    opened = (quote + last_cell.replace(quote, 2 * quote)).encode()
    return bytes(text[-len(opened) :]) == opened


def of_width(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """The rows without empty cells past the last column. A row of another width is an error."""
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) < width or any(str(cell).strip() for cell in cells[width:]):
                raise ragged(line, len(cells), width)
            del cells[width:]
        yield line, cells


def columns_of(rows: Iterator[Row], width: int) -> tuple[list[Cells], LineOf]:
    """Rows of one width turned into columns, and the line of each row."""
    lines = array("q")
    items = [defaultdict[Any, int](count().__next__) for _ in range(width)]
    codes = [array("i") for _ in range(width)]
    while batch := list(islice(rows, max(8, _CELLS_AT_ONCE // width))):
        report("reading")
        numbers, table = zip(*batch, strict=True)
        lines.extend(numbers)
        for known, column, cells in zip(items, codes, zip(*table, strict=True), strict=True):
            column.extend(map(known.__getitem__, cells))
    pairs = zip(items, codes, strict=True)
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
