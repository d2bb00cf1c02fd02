"""Reading workbooks: xlsx, xls, xlsb and ods. Each cell keeps its type."""

import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from diav.core.errors import DiavError, listing
from diav.core.words import Vocabulary
from diav.formats.inference import Context
from diav.formats.layout import find_layout, sheet_from
from diav.formats.number_inference import TableMark
from diav.formats.sheet import Hints, Sheet, choose
from diav.formats.split import Row, columns_of, first_rows
from diav.formats.worksheet_size import check_workbook, check_worksheet
from diav.jit.progress import report
from diav.jit.threads import workers


def read_workbook(data: bytes, hints: Hints) -> Sheet:
    """Read the chosen sheet, or else the first visible one that is a table with the needed columns."""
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
        if hints.like and hints.like.has_header and hints.needed:
            is_table = _has_names(candidate, hints.needed)
        else:
            is_table = candidate.width > 1 and candidate.height > (0 if hints.like else 2)
        if page is None or is_table or candidate.height * candidate.width > page.height * page.width:
            page = candidate
        if is_table:
            break
    if page is None or page.start is None:
        raise DiavError("the file is empty. Give a table with a row for each example.")
    merges = page.merged_cell_ranges if has_merges else None
    return page, [name for name in names if name != page.name], merges or []


def _has_names(page: Any, names: Sequence[str]) -> bool:
    """Whether one of a sheet's first rows has all of some names."""
    vocabulary = Vocabulary(names)
    rows = islice(page.iter_rows(), 50) if page.start is not None else ()
    matches = ({vocabulary.find(cell) for cell in row if type(cell) is str} - {None} for row in rows)
    return any(len(found) == len(names) for found in matches)


def _sheet(page: Any, others: list[str], merges: list[Any], hints: Hints) -> Sheet:
    filled = _rows(page)
    sample = first_rows(filled)
    layout = find_layout(sample, hints, is_text=False)
    if others:
        note = f"read the sheet {page.name!r}; --sheet chooses {listing(map(repr, others))}"
        layout = replace(layout, notes=(note, *layout.notes))
    rows: Iterator[Row] = chain(sample[layout.start :], filled)
    if hints.every_row:
        rows = _with_empty_rows(rows, layout.first_line + bool(layout.header), page.width)
    columns, line_of = columns_of(_unmerged(rows, merges, page.start[1], layout.width), layout.width)
    context = Context(mark=TableMark(layout.proven_decimal or ".", proven=layout.proven_decimal is not None))
    place = {"format": "workbook", "sheet": page.name, "first_column": page.start[1]}
    return sheet_from(layout, [*columns], line_of, hints, context, **place)


def _rows(page: Any) -> Iterator[Row]:
    """The rows that are not empty."""
    for line, row in enumerate(page.iter_rows(), 1):
        if not line % 256:
            report("reading", line / (page.end[0] + 1))
        if any(type(cell) is not str or cell.strip() for cell in row):
            yield line, row


def _with_empty_rows(rows: Iterator[Row], line: int, width: int) -> Iterator[Row]:
    """The rows from a line on, with the empty ones between them, so that answers line up with the sheet."""
    for row in rows:
        yield from ((empty, [""] * width) for empty in range(line, row[0]))
        yield row
        line = row[0] + 1


def _unmerged(rows: Iterator[Row], merges: list[Any], left: int, width: int) -> Iterator[Row]:
    """A value merged down over several rows is stored in the first, but belongs to them all."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in merges:
        if last > first and 0 <= column - left < width:
            starts.setdefault(first + 1, []).append((column - left, last + 1))
    running: list[tuple[int, int, Any]] = []
    for line, cells in rows:
        if starts:
            running = [merge for merge in running if merge[1] >= line]
            for column, _, text in running:
                cells[column] = text
            running += [(column, last, cells[column]) for column, last in starts.get(line, ())]
        yield line, cells
