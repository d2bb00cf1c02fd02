"""Workbooks: xlsx, and for reading also xls, xlsb and ods."""

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from diav.core.column import EXACT, Column
from diav.core.errors import DiavError, listing
from diav.core.moments import moments_at
from diav.core.words import number_text, to_number
from diav.formats.dates import has_times
from diav.formats.frames import cell_text
from diav.formats.layout import find_layout, sheet_from
from diav.formats.numerals import is_code
from diav.formats.sheet import Hints, Sheet, choose
from diav.formats.split import Row, columns_of, first_rows
from diav.formats.worksheet_size import check_workbook, check_worksheet
from diav.jit.progress import report
from diav.jit.threads import workers

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767
"""What a worksheet holds below its header."""


def read_workbook(data: bytes, hints: Hints) -> Sheet:
    """Read the chosen sheet, or else the first visible one that looks like a table."""
    # calamine cannot be interrupted, but a thread that waits for it can.
    with workers() as elsewhere:
        [(page, others, merges)] = elsewhere(lambda data: _opened(data, hints), [data])
    return _sheet(page, others, merges, hints)


def _opened(data: bytes, hints: Hints) -> tuple[Any, list[str], list[Any]]:
    from python_calamine import CalamineError

    unzipping = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
    try:
        return _page(data, hints)
    except DiavError:
        raise
    except BaseException as error:
        # A panic in calamine's Rust is no `Exception`, and its class cannot be imported.
        damaged = isinstance(
            error, (CalamineError, *unzipping, ExpatError, ParseError, ValueError, LookupError)
        )
        if not damaged and type(error).__name__ != "PanicException":
            raise
        raise DiavError(f"cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None


def _page(data: bytes, hints: Hints) -> tuple[Any, list[str], list[Any]]:
    """The sheet, the names of those passed over, and its merged ranges."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    check_workbook(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if hints.sheet is None:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names = [choose(hints.sheet, book.sheet_names, "sheet")]
    page = None
    has_merges = b"opendocument" not in data[:200]
    for name in names or book.sheet_names:
        check_worksheet(data, name)
        candidate = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        is_table = candidate.width > 1 and candidate.height > 2
        if page is None or is_table or candidate.height * candidate.width > page.height * page.width:
            page = candidate
        if is_table:
            break
    if page is None or page.start is None:
        raise DiavError("the file is empty. Give a table with a row for each example.")
    merges = page.merged_cell_ranges if has_merges else None
    return page, [name for name in names if name != page.name], merges or []


def _sheet(page: Any, others: list[str], merges: list[Any], hints: Hints) -> Sheet:
    fractions: set[bool] = set()
    rows = _rows(page, fractions)
    sample = first_rows(rows)
    layout = find_layout(sample, hints)
    if others:
        note = f"read the sheet {page.name!r}; --sheet chooses {listing(map(repr, others))}"
        layout = replace(layout, notes=(note, *layout.notes))
    body = _unmerged(chain(sample[layout.start :], rows), merges, page.start[1], layout.width)
    columns, line_of = columns_of(body, layout.width)
    # Numeric cells were spelled with a point, whatever the text cells use.
    if layout.decimal == "," and True in fractions:
        layout = replace(layout, decimal=None)
    return sheet_from(
        layout, columns, line_of, hints, format="workbook", sheet=page.name, first_column=page.start[1]
    )


def _rows(page: Any, fractions: set[bool]) -> Iterator[Row]:
    """The rows that are not empty, as text. `fractions` learns whether any numeric cell has one."""
    for line, row in enumerate(page.iter_rows(), 1):
        if not line % 256:
            report("reading", line / (page.end[0] + 1))
        if row.count("") < len(row):
            texts = [
                cell if type(cell) is str else number_text(cell) if type(cell) is float else cell_text(cell)
                for cell in row
            ]
            if True not in fractions:
                fractions.add(any(type(cell) is float and cell % 1 for cell in row))
            if any(map(str.strip, texts)):
                yield line, texts


def _unmerged(rows: Iterator[Row], merges: list[Any], left: int, width: int) -> Iterator[Row]:
    """A value merged down over several rows is stored in the first, but belongs to them all."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in merges:
        if last > first and 0 <= column - left < width:
            starts.setdefault(first + 1, []).append((column - left, last + 1))
    running: list[tuple[int, int, str]] = []
    for line, cells in rows:
        if starts:
            running = [merge for merge in running if merge[1] >= line]
            for column, _, text in running:
                cells[column] = text
            running += [(column, last, cells[column]) for column, last in starts.get(line, ())]
        yield line, cells


def write_workbook(columns: Sequence[Column], file: BinaryIO) -> None:
    """Write one sheet. Text is stored as text, so `=SUM(A1)` is never a formula."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    texts = (text for column in columns for text in (column.name, *column.attribute.values))
    if len(columns[0]) > MOST_ROWS or len(columns) > MOST_COLUMNS or max(map(len, texts)) > LONGEST_TEXT:
        raise DiavError(
            f"a worksheet holds {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {LONGEST_TEXT:,} characters "
            "in a cell. Write CSV or Parquet instead."
        )
    # After Ctrl-C the workbook is dropped: closing it would write all that it has.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        _fill(book, columns)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _fill(book: Any, columns: Sequence[Column]) -> None:
    page = book.add_worksheet()
    page.freeze_panes(1, 0)

    def put(row: int, at: int, cell: Any) -> None:
        if type(cell) is float:
            page.write_number(row, at, cell)
        elif type(cell) is not str:
            page.write_datetime(row, at, cell, styles[at])
        elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            page.write_rich_string(row, at, cell[0], cell[1], cell[2:])
        else:
            page.write_string(row, at, cell)

    styles = {}
    for at, column in enumerate(columns):
        put(0, at, column.name)
        if column.attribute.dated:
            styles[at] = book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm:ss" * has_times(column.data)})
            page.set_column(at, at, 19)
    rows, step, readers = len(columns[0]), 1 + 20_000 // len(columns), [*map(_reader, columns)]
    for start in range(0, rows, step):
        report("writing", start / rows)
        batch = zip(*(cells(slice(start, start + step)) for cells in readers), strict=True)
        for row, cells in enumerate(batch, start + 1):
            for at, cell in enumerate(cells):
                if cell is not None:
                    put(row, at, cell)


def _reader(column: Column) -> Callable[[slice], list[Any]]:
    """Gives some rows' cells as text, floats, datetimes or `None`."""
    attribute = column.attribute
    if attribute.dated and not (column.data < 19000301).any():  # Excel's calendar starts there.
        return lambda rows: moments_at(column.data[rows]).tolist()
    if column.is_numeric and not attribute.dated and not (abs(column.data) >= EXACT).any():
        return lambda rows: [number if number == number else None for number in column.data[rows].tolist()]
    discrete = column.discrete()
    table = [*(_cell(word, attribute.numbers is not None) for word in discrete.attribute.values), None]
    return lambda rows: [table[code] for code in discrete.data[rows].tolist()]


def _cell(word: str, is_quantity: bool) -> str | float:
    """A quantity as a number. A label is one too, if it would be shown just as it is written."""
    number = to_number(word)
    if number is None or abs(number) == float("inf") or (abs(number) >= EXACT and is_code(word)):
        return word
    return number if is_quantity or number_text(float(f"{number:.15g}")) == word else word
