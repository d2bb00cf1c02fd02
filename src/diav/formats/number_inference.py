"""Inferring how a column writes its numbers: its decimal mark, its unit, and whether they are codes."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.column import FEW_WHOLE_NUMBERS, Column
from diav.core.schema.numerals import DASH_FOR_CENTS, NumberFormat, Numeral, split_numeral
from diav.formats.cells import Cells
from diav.formats.column_types import AmbiguousColumn, ColumnType
from diav.formats.ids import is_code_name

_MOST_PADDED_LABELS = 60
"""Months, days, hours, minutes and states are padded, and so few values lose little as words."""
_COMMA_CURRENCIES = ("€", "eur", "r$", "kr", "zł", "kč", "ft", "lei", "tl")
"""Those that are often written with a point between thousands."""
_ENOUGH_NUMBERS = 2000
"""A sample of so many tells how large a column's numbers are."""
_POINT_CURRENCIES = ("$", "us$", "a$", "c$", "£", "¥", "₹", "usd", "gbp", "aud", "nzd", "jpy", "cny", "inr")
_NO_THOUSANDS = re.compile(r"\.(?![0-9]{3}(?![0-9eE]))|(?<![0-9])0\.|[0-9]{4}")
"""What shows that the points of a column are not between thousands."""
_MARK_TYPES = ("number:point", "number:comma")


def plain_numbers(texts: Sequence[str]) -> NDArray[np.float64] | None:
    """The texts as numbers, if all are spelled as a program would spell them."""
    if re.search(r"[^0-9eE+. -]", "".join(texts).replace("inf", "")):
        return None
    try:
        return np.array(list(map(float, texts)))
    except ValueError:
        return None


def numbers_by_item(cells: Cells, texts: Sequence[str], numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each item's number, from those of the `texts` among them. The rest are NaN, as is a last one for -1."""
    number_of = dict(zip(texts, numbers.tolist(), strict=True))
    return np.array([*map(number_of.get, cells.items), None], np.float64)


def _is_padded(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdigit()


def _padded(texts: Sequence[str]) -> list[str]:
    """The texts with a leading zero. Among mostly fractions, `00` or `007` is just a number."""
    padded = [text for text in texts if _is_padded(text.strip())]
    return padded if padded and not _are_mostly_fractions(texts) else []


def _are_mostly_fractions(texts: Sequence[str]) -> bool:
    return 2 * sum("." in text or "," in text for text in texts) > len(texts)


def are_codes(name: str, texts: Sequence[str], typed: bool = False) -> bool:
    """Whether distinct numerals are surely labels, which would lose a digit or their meaning as numbers.

    In a `typed` source, somebody has chosen to hold them as text.
    """
    serials = (text.strip().lstrip("+-") for text in texts if len(text) > 15)
    if any(len(digits) > 15 and digits.isdigit() for digits in serials):
        return not _are_mostly_fractions(texts)
    if padded := _padded(texts):
        are_phones = len(padded) == len(texts) and not any(text.strip().startswith("00") for text in padded)
        return typed or len(texts) <= _MOST_PADDED_LABELS or is_code_name(name) or are_phones
    are_whole = typed and all(map(str.isdigit, texts))
    return are_whole and (is_code_name(name) or min(map(len, texts)) == max(map(len, texts)) > 3)


def _fitting_marks(numerals: Iterable[Numeral]) -> list[str]:
    """The decimal marks with which every numeral is a number."""
    marks = {".", ","}
    for numeral in numerals:
        marks.intersection_update(numeral.readings())
    return sorted(marks)


def may_have_thousands(texts: Sequence[str]) -> bool:
    """Whether some numerals are like `950` and `6.300`. One who writes three decimals writes `950.000`."""
    whole = " ".join(texts)
    if "." not in whole or _NO_THOUSANDS.search(whole):
        return False
    is_padded = re.search(r"\.[0-9]{2}0", whole) or whole.count(".") > FEW_WHOLE_NUMBERS
    return bool(is_padded and re.search(r"(?<![0-9.,])[1-9][0-9]{2}(?![0-9.,])", whole))


def proven_decimal(columns: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark that some columns of a table prove and none contradicts."""
    proven = set()
    for texts in columns:
        marked = [text for text in texts if "." in text or "," in text][:12]
        if not marked or ("." in proven and "," not in "".join(marked)):
            continue
        numerals = [*map(split_numeral, marked)]
        if all(numerals) and len(marks := _fitting_marks(filter(None, numerals))) == 1:
            proven.add(marks[0])
    return proven.pop() if len(proven) == 1 else None


class TableMark(NamedTuple):
    """What is known of a table's decimal mark."""

    decimal: str = "."
    """The mark, or nothing if that is in doubt, as it is in a file with semicolons."""
    proven: bool = False
    """Whether the user or another column vouches for it, so that it settles even `1,234`."""
    stated: bool = False
    """Whether the user does."""


def number_format(
    name: str, cells: Cells, texts: Sequence[str], stated: ColumnType, table: TableMark
) -> NumberFormat:
    """The format of a column's distinct numerals."""
    if not stated.kind and (padded := _padded(texts)):
        doubt = f"{padded[0]!r} in {name!r} could be a padded number or a code."
        raise AmbiguousColumn(doubt, cells.row_of(padded[0]), name, ["number", "words"])
    decimal, proven, is_sure = TableMark(stated.decimal, True, True) if stated.decimal else table
    if decimal == "." and not is_sure and may_have_thousands(texts):
        decimal, proven = "", False
    whole = "".join(texts)
    if (decimal == "." or "." not in whole) and plain_numbers(texts) is not None:
        return NumberFormat(decimal, "." if "." in whole else "")
    numerals = {text: numeral for text in texts if (numeral := split_numeral(text))}
    unit = next((numeral.unit for numeral in numerals.values() if numeral.unit), "")
    if not stated.kind:
        _refuse_ranges(name, cells, numerals)
        _refuse_fractions(name, cells, numerals if unit == "%" else {})
    if decimal == "." and not is_sure and unit.casefold() in _COMMA_CURRENCIES:
        decimal, proven = "", False
    proven = proven or (decimal == "." and unit.casefold() in _POINT_CURRENCIES)
    characters = {letter for text, numeral in numerals.items() for letter in text.replace(numeral.unit, "")}
    return NumberFormat(
        decimal=stated.decimal or _decimal_mark(name, cells, numerals, decimal, proven),
        marks="".join(sorted(characters - set("0123456789+-eEinfINFtyTY"))),
        unit=unit,
        bounds=any(numeral.bounded for numeral in numerals.values()),
        trailing_minus=any(numeral.trailing_minus for numeral in numerals.values()),
        dash_for_cents=any(map(DASH_FOR_CENTS.search, numerals)),
    )


def _refuse_fractions(name: str, cells: Cells, percentages: dict[str, Numeral]) -> None:
    for text, numeral in percentages.items():
        if not numeral.unit and any(0 < abs(number) < 1 for number in numeral.readings().values()):
            doubt = f"{text!r} in {name!r} stands among percentages, and may be a fraction that lacks its %."
            raise AmbiguousColumn(doubt, cells.row_of(text), name, ["number", "words"])


def _refuse_ranges(name: str, cells: Cells, numerals: dict[str, Numeral]) -> None:
    """`<8` is no one number. `50-` is negative in accounts, which have cents, and else may be a band."""
    has_fractions = not all(numeral.digits.isdigit() for numeral in numerals.values())
    for text, numeral in numerals.items():
        if numeral.bounded:
            doubt = f"{text!r} in {name!r} is a bound, which as a number would count as {numeral.digits}."
        elif numeral.trailing_minus and not has_fractions:
            doubt = f"{text!r} in {name!r} could be a negative number or a band."
        else:
            continue
        raise AmbiguousColumn(doubt, cells.row_of(text), name, ["number", "words"])


def _decimal_mark(name: str, cells: Cells, numerals: dict[str, Numeral], usual: str, proven: bool) -> str:
    fitting = _fitting_marks(numerals.values())
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        text = next(text for text, numeral in numerals.items() if "." not in numeral.readings())
        doubt = f"{name!r} mixes decimal points with commas, as in {text!r}. It may be mistyped."
        raise AmbiguousColumn(doubt, cells.row_of(text), name, ["words"])
    for text, numeral in numerals.items():
        readings = numeral.readings()
        is_settled = proven or (usual == "." and "," not in numeral.digits)
        if readings["."] != readings[","] and not is_settled:
            doubt = f"{text.strip()!r} in {name!r} could be {readings['.']:g} or {readings[',']:g}."
            raise AmbiguousColumn(doubt, cells.row_of(text), name, _MARK_TYPES)
    return usual


def with_range(column: Column, format: NumberFormat, any_scale: bool = False) -> Column:
    """The column with a format that knows how large its numbers are, unless they may be on `any_scale`."""
    numbers = column.data if column.is_numeric else column.value_numbers()
    sample = numbers[:: len(numbers) // _ENOUGH_NUMBERS + 1] if column.is_numeric else numbers
    largest = float(np.fmax.reduce(np.abs(sample), initial=0))
    magnitude = 0.0 if any_scale else 10.0 ** math.ceil(math.log10(min(max(largest, 1), 1e6)))
    is_boolean = column.attribute.values == ("0", "1")
    if "∞" not in format.marks and np.isinf(numbers).any():  # Exported SQL must then look out for `inf`.
        format = format._replace(marks=format.marks + "∞")
    return column.formatted(format._replace(magnitude=magnitude, boolean=is_boolean))
