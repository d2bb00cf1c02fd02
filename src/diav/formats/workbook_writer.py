"""Writing an xlsx workbook, in which text is stored as text, so that `=SUM(A1)` is never a formula."""

import math
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from diav.core.column import Column
from diav.core.errors import DiavError
from diav.core.moments import moments_at
from diav.core.schema.cells import cell_text, is_missing, number_text
from diav.core.words import to_number
from diav.formats.carried import with_plain_numbers
from diav.formats.cells import Field
from diav.jit.progress import report

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767
"""What a worksheet holds below its header."""
_FIRST_DAY = date(1900, 3, 1)
"""Excel's calendar is right from here on."""
_NUMBER_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_DATE_WIDTH = 19


def write_workbook(fields: Mapping[str, Field], file: BinaryIO) -> None:
    """Write one sheet."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(fields) > MOST_COLUMNS or len(next(iter(fields.values()))) > MOST_ROWS:
        raise _too_large()
    # After Ctrl-C the workbook is dropped: closing it would write all that it has.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        _fill(book, fields)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _too_large() -> DiavError:
    return DiavError(
        f"a worksheet holds {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {LONGEST_TEXT:,} characters "
        "in a cell. Write CSV or Parquet instead."
    )


def _fill(book: Any, fields: Mapping[str, Field]) -> None:
    page = book.add_worksheet()
    page.freeze_panes(1, 0)
    styles = {kind: book.add_format({"num_format": text}) for kind, text in _NUMBER_FORMATS.items()}
    dated = set()

    def put(row: int, at: int, cell: Any) -> None:
        if type(cell) is float:
            page.write_number(row, at, cell)
        elif type(cell) is bool:
            page.write_boolean(row, at, cell)
        elif type(cell) is not str:
            page.write_datetime(row, at, cell, styles[type(cell)])
            dated.add(at)
        elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            page.write_rich_string(row, at, cell[0], cell[1], cell[2:])
        else:
            page.write_string(row, at, cell)

    readers = [*map(_reader, fields.values())]
    for at, name in enumerate(fields):
        put(0, at, _cell(name))
    rows, step = len(next(iter(fields.values()))), 1 + 20_000 // len(fields)
    for start in range(0, rows, step):
        report("writing", start / rows)
        batch = zip(*(cells(slice(start, start + step)) for cells in readers), strict=True)
        for row, cells in enumerate(batch, start + 1):
            for at, cell in enumerate(cells):
                if cell is not None:
                    put(row, at, cell)
    for at in dated:
        page.set_column(at, at, _DATE_WIDTH)


def _reader(field: Field) -> Callable[[slice], list[Any]]:
    """Gives some rows' cells as a worksheet holds them."""
    if not isinstance(field, Column):
        cells = with_plain_numbers(field).cells()  # type: ignore[union-attr]
        items, codes = cells.items, cells.codes
    elif field.attribute.dated:
        return lambda rows: [*map(_cell, moments_at(field.data[rows]).tolist())]
    elif field.is_numeric and field.attribute.scale is float:
        return lambda rows: [*map(_cell, field.data[rows].tolist())]
    else:
        discrete = field.discrete()
        items, codes = [*map(_number_or_word, discrete.attribute.typed_values), None], discrete.data
    table = [*map(_cell, items)]
    return lambda rows: [table[code] for code in codes[rows].tolist()]


def _number_or_word(value: Any) -> Any:
    """A word is a number if it would be shown just as it is written."""
    number = to_number(value) if isinstance(value, str) else None
    return value if number is None or number_text(float(f"{number:.15g}")) != value else number


def _cell(item: Any) -> Any:
    """An item in one of a worksheet's types, or as text if none holds all of it."""
    if is_missing(item) or item == "":
        return None
    if type(item) is bool or (type(item) is float and math.isfinite(item)):
        return item
    if isinstance(item, int | Decimal) and -1e300 < item < 1e300 and Decimal(f"{float(item):.15g}") == item:
        return float(item)
    if isinstance(item, datetime) and item.tzinfo is None and item.date() >= _FIRST_DAY:
        return item.date() if item.time() == time() else datetime.combine(item.date(), item.time())
    if type(item) in (time, timedelta) or (type(item) is date and item >= _FIRST_DAY):
        return item
    if len(text := cell_text(item)) > LONGEST_TEXT:
        raise _too_large()
    return text
