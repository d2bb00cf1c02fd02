"""What every format asks of a cell: whether it is missing, and its text."""

from datetime import datetime
from decimal import Decimal
from numbers import Integral, Real

PANDAS_MISSING = frozenset(
    [
        *("", "NA", "N/A", "n/a", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "None", "<NA>"),
        *("#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
    ]
)
"""The cells that `pandas.read_csv` turns into NaN. A file and its frame must give the same answers."""
MISSING_WORDS = PANDAS_MISSING | {
    *("?", "N/a", "NAN", "NaT", "Null", "\\N", "(null)"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
}
"""What programs write for a missing value in any column."""
NAMED_MISSING = frozenset(["none", "missing", "unknown", "nil", "n.d.", "(blank)"])
"""Missing among measurements, but a value like any other beside a few numbers."""
_NO_QUANTITY = NAMED_MISSING | {
    *map(str.lower, MISSING_WORDS),
    *("n.a.", "n.a", "-", "--", "---", "–", "—", ".", ".."),
}

PADDING = " \t\xa0"
"""The characters that mean nothing at either end of a cell."""


def is_missing(cell: object) -> bool:
    """Whether a cell holds None, NaN, NaT or pandas' NA."""
    if hasattr(cell, "__len__"):
        return False
    if isinstance(cell, Decimal):
        return cell.is_nan()
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def means_no_quantity(text: str) -> bool:
    """Whether text stands for a missing value among numbers, dates or times."""
    return text.strip().lower() in _NO_QUANTITY


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number: `3`, not `3.0`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def cell_text(cell: object) -> str:
    """A typed cell as a person would write it."""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return number_text(float(cell))
    if type(cell) is int and cell.bit_length() > 2000:  # `str` refuses thousands of digits.
        return str(Decimal(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
