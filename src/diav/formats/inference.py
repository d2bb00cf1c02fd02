"""The one place where a column's type and format are inferred, which happens only in training.

Everything is decided on a column's distinct cells. Where a cell could be two things, reading stops.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from diav.core.attribute import Attribute, Kind, QuantityFormat
from diav.core.column import FEW_WHOLE_NUMBERS, Column, quantities_at, read_cells
from diav.core.errors import listing
from diav.core.schema.cells import MISSING_WORDS, NAMED_MISSING, cell_text, is_missing, means_no_quantity
from diav.core.schema.dates import MONTHS, DateFormat, split_clock, split_date
from diav.core.schema.numerals import NumberFormat, split_numeral, unit_key
from diav.core.words import to_number
from diav.formats import ids
from diav.formats.cells import LONG, Cells, Field, cells_in
from diav.formats.column_types import AmbiguousColumn, ColumnType
from diav.formats.date_inference import clock_format, date_format, with_century
from diav.formats.number_inference import (
    TableMark,
    are_codes,
    may_have_thousands,
    number_format,
    numbers_by_item,
    plain_numbers,
    with_range,
)
from diav.formats.typed_columns import declared_column, has_zones, words_column
from diav.formats.word_inference import file_words, label_type

if TYPE_CHECKING:
    from diav.formats.arrow_column import ArrowColumn

_BLANKS = MISSING_WORDS - {"None"}
_MAY_BE_CODE = re.compile(r" (?:0[0-9]|[+-]?[0-9]{16})")
_START_OF_QUANTITY = re.compile(
    rf"^\W*(?:\d|∞|[a-z]{{1,3}}[^a-z]|inf|{'|'.join(MONTHS)}|mon|tue|wed|thu|fri|sat|sun)", re.MULTILINE
)
_SAMPLE = 200
"""So many cells are enough to tell what most of a column is."""
_GLANCE = 16
"""If none of so many is a quantity, most are not."""
_FEW_STRAYS = 5
"""So few different words among measurements may be remarks on missing ones, however many rows they fill."""


@dataclass(frozen=True)
class Context:
    """What is known of a column beside its cells."""

    typed: bool = False
    """Whether its source declares types, as a frame and Parquet do. Its words are then taken as they are."""
    mark: TableMark = TableMark()  # noqa: RUF009
    stated: ColumnType = ColumnType()  # noqa: RUF009
    kept: bool = False
    """Whether it is wanted, as words if need be, even if it looks like an id."""
    header: str = ""
    """Its name in a file's header, which a table to predict may repeat among its rows."""


PLAIN_TEXT = Context()


class Reading(NamedTuple):
    """A column with its format, and what was decided on the user's behalf."""

    column: Column
    note: str = ""


def infer_column(name: str, field: Field, context: Context) -> Reading | None:
    """The column, or nothing if it only names the rows."""
    may_drop = not context.kept and not context.stated.kind
    if context.stated.kind == "words":
        return _words(name, field, context)
    declared = declared_column(name, field)
    if declared is not None and context.stated.kind in ("", _kind_of(declared.attribute)):
        reading: Reading | None = Reading(with_usual_format(declared, has_zones(field)))
    elif declared is None and (plain := _plain_column(name, field, context)) is not None:
        reading = plain
    elif declared is None and may_drop and _is_long_id(field):
        reading = None
    else:
        reading = _from_cells(name, cells_in(field if declared is None else declared), context)
    return None if reading is None or (may_drop and ids.is_id(name, reading.column)) else reading


def infer_classes(name: str, field: Field, context: Context) -> Reading:
    """A column as classes: words as they are written, and the type that they had."""
    declared = declared_column(name, field)
    if declared is None:
        cells = cells_in(field)
        column, note = _words(name, cells, context)
        is_text = context.typed and not any(isinstance(item, bool | np.bool_) for item in cells.items)
    else:
        column, note = declared.discrete(), ""
        is_text = context.typed and declared.attribute.numbers is None
    attribute = replace(column.attribute, kind=Kind.NOMINAL)
    kind = "" if is_text or context.stated.kind == "words" else label_type(attribute.values)
    format = attribute.word_format._replace(blank=None, label_type=kind)
    return Reading(Column(replace(attribute, format=format), column.data), note)


def with_usual_format(column: Column, zoned: bool = False) -> Column:
    """A typed column with the format by which text is read in its place."""
    attribute = column.attribute
    if attribute.format is not None:
        return column
    if attribute.numbers is None:
        return column.formatted(attribute.word_format)
    if attribute.dated:
        forms = ("times", "zones") if zoned else ("times",)
        return column.formatted(with_century(DateFormat(forms=forms), column))
    return with_range(column, NumberFormat(marks="."))


def _kind_of(attribute: Attribute) -> str:
    """The stated type under which a typed column stays as it is. A duration is a number of seconds."""
    return "number" if attribute.type_name == "time" else attribute.type_name


def _words(name: str, field: Field, context: Context) -> Reading:
    if isinstance(field, Column) and field.attribute.numbers is None:
        return Reading(with_usual_format(field.renamed(name)))
    if context.typed or isinstance(field, Column):
        return Reading(with_usual_format(words_column(name, cells_in(field))))
    return Reading(*file_words(name, field.cells()))


def _first_words(field: "ArrowColumn", count: int) -> list[str]:
    """The different cells among the first that are not missing."""
    return [
        text
        for text in dict.fromkeys(field.array[:count].to_pylist())
        if text and not means_no_quantity(text)
    ]


def _plain_column(name: str, field: Field, context: Context) -> Reading | None:
    """A column of text that raises no doubt, converted in one go."""
    if isinstance(field, Column) or context.typed or context.stated.kind:
        return None
    if isinstance(field, Cells):
        return _plain_cells(name, field, context.mark.decimal) if field.untyped else None
    first = _first_words(field, _GLANCE)
    first = first if len(first) > FEW_WHOLE_NUMBERS else _first_words(field, _SAMPLE)
    if len(first) <= FEW_WHOLE_NUMBERS:
        return None
    if may_have_thousands([*first, "100"]) and may_have_thousands(_first_words(field, LONG)):
        return None
    if split_numeral(first[0]) and (numbers := field.plain_numbers(context.mark.decimal)) is not None:
        has_fractions = context.mark.decimal in "".join(first) or (np.floor(numbers) < numbers).any()
        marks = context.mark.decimal if has_fractions else ""
        return Reading(
            with_range(Column.from_numbers(name, numbers), NumberFormat(context.mark.decimal, marks))
        )
    if (written := split_date(first[0])) and (numbers := field.plain_dates()) is not None:
        column = Column.from_numbers(name, numbers, dated=True)
        forms = ("times", "zones") if "zones" in written.forms else ("times",)
        return Reading(column.formatted(with_century(DateFormat(forms=forms), column)), "is read as dates")
    return None


def _plain_cells(name: str, cells: Cells, decimal: str) -> Reading | None:
    """Numbers as a program writes them. The long way, cell by cell, would give the same."""
    texts = [*filterfalse(_BLANKS.__contains__, cells.items)]
    if not texts or to_number(texts[0]) is None or may_have_thousands(texts):
        return None
    whole = " ".join(texts)
    if (
        (decimal != "." and "." in whole)
        or _MAY_BE_CODE.search(f" {whole}")
        or (plain := plain_numbers(texts)) is None
    ):
        return None
    format = NumberFormat(decimal, "." if "." in whole else "")
    numbers = np.full(len(cells.items) + 1, np.nan)
    numbers[:-1][~np.fromiter(map(_BLANKS.__contains__, cells.items), bool)] = plain
    return Reading(with_range(quantities_at(name, numbers, cells.codes, False, None), format))


def _is_long_id(field: Field) -> bool:
    """Whether a long column of text is an id, as far as that shows without hashing its words."""
    if isinstance(field, Cells | Column) or not field.is_text or len(field) < LONG:
        return False
    first = _first_words(field, _SAMPLE)
    if len(first) < ids.DISTINCT_SHARE * _SAMPLE or _usual_kind(first) != "words":
        return False
    return field.count_distinct() >= ids.DISTINCT_SHARE * len(field)


def is_date(text: str) -> bool:
    """Whether text could be a date. `20240131` and `1.2.24` are none unless the user says so."""
    written = split_date(text)
    if written is None or not {"compact", "loose"}.isdisjoint(written.forms):
        return False
    return any(written.day(order, 2000) is not None for order in written.orders)


def is_number(text: str) -> bool:
    """Whether text could be a number, with or without a unit."""
    if to_number(text) is not None:
        return True
    numeral = split_numeral(text)
    return numeral is not None and bool(numeral.readings())


_TESTS: dict[str, Callable[[str], Any]] = {"number": is_number, "date": is_date, "time": split_clock}


def _usual_kind(texts: Sequence[str]) -> str:
    """What most of some texts are."""
    if re.search(r"\d", "".join(texts)):
        some = texts[:: len(texts) // _GLANCE + 1]
        for kind, fits in _TESTS.items():
            if any(map(fits, some)) and 2 * sum(1 for text in texts if fits(text)) > len(texts):
                return kind
    return "words"


def _are_plainly_words(items: Sequence[Any]) -> bool:
    """Whether some cells are text, none of which starts as a number, a date or a time could."""
    if not set(map(type, items)) <= {str, type(None)}:
        return False
    whole = "\n".join(filter(None, items)).lower()
    return not (re.search(r"\d|inf|∞", whole) and _START_OF_QUANTITY.search(whole))


def _from_cells(name: str, cells: Cells, context: Context) -> Reading:
    stated = context.stated
    if not stated.kind and _are_plainly_words(cells.items[:_SAMPLE]):
        return _words(name, cells, context)
    known = [item for item in cells.items if not is_missing(item) and not _is_missing_text(item)]
    texts = [item for item in known if isinstance(item, str)]
    plain = plain_numbers(texts) if len(texts) == len(known) and stated.kind in ("", "number") else None
    first = [cell_text(item) for item in known[:_SAMPLE]]
    kind = stated.kind or ("number" if plain is not None and known else _usual_kind(first))
    if kind == "words":
        return _words(name, cells, context)

    strays = {} if plain is not None else _strays(kind, known, bool(stated.kind))
    if not stated.kind:
        usual = [cell_text(item) for item in known if item not in strays]
        if _are_labels(name, kind, cells, usual, strays, context):
            return _words(name, cells, context)
        if strays:
            raise _stray_doubt(name, kind, cells, usual, next(iter(strays)))
    texts = [text for text in texts if text not in strays]
    try:
        format = _format(name, kind, cells, texts, context)
    except AmbiguousColumn as doubt:
        if "words" in doubt.types and (context.kept or (context.typed and not _are_measurements(texts))):
            return _words(name, cells, context)
        raise
    format = format._replace(missing=tuple(sorted({cell_text(item).strip() for item in strays})))

    if (
        plain is not None
        and isinstance(format, NumberFormat)
        and "." not in format.marks.strip(format.decimal)
    ):
        column = quantities_at(name, numbers_by_item(cells, texts, plain), cells.codes, False, format)
    else:
        attribute = Attribute(name, kind=Kind.NUMERIC, dated=kind == "date", format=format)
        column = read_cells(attribute, cells.items, cells.codes)
    return _finished(column, format, stated)


def _is_missing_text(item: object) -> bool:
    return isinstance(item, str) and means_no_quantity(item)


def _strays(kind: str, items: Sequence[Any], stated: bool) -> dict[Any, None]:
    """The cells that are not of the column's kind or, among amounts, have another unit than most."""
    if stated:  # A cell with digits may be a mistyped quantity, so only mere words become missing.
        return dict.fromkeys(item for item in items if not _has_digits(item) and not _TESTS[kind](str(item)))
    if kind != "number":
        return dict.fromkeys(item for item in items if not _TESTS[kind](cell_text(item)))
    numerals = {item: split_numeral(cell_text(item)) for item in items}
    units = Counter(unit_key(numeral.unit) for numeral in numerals.values() if numeral and numeral.unit)
    allowed = ("", *(unit for unit, _ in units.most_common(1)))
    return dict.fromkeys(
        item
        for item, numeral in numerals.items()
        if not (numeral and unit_key(numeral.unit) in allowed and numeral.readings())
    )


def _has_digits(item: object) -> bool:
    return any(map(str.isdigit, cell_text(item)))


def _are_measurements(texts: Sequence[str]) -> bool:
    """Whether some distinct numerals are too many or too fine to be labels."""
    return len(texts) > FEW_WHOLE_NUMBERS or sum("." in text or "," in text for text in texts) > 2


def _are_labels(
    name: str, kind: str, cells: Cells, usual: list[str], strays: Collection[Any], context: Context
) -> bool:
    """Whether cells that mostly look like quantities are words all the same."""
    is_few = not _are_measurements(usual)
    if strays:
        stray_rows = np.isin(cells.codes, [code for code, item in enumerate(cells.items) if item in strays])
        are_common = len(strays) > _FEW_STRAYS and stray_rows.sum() > len(cells) // 10
        return is_few or are_common or context.kept or (kind == "number" and are_codes(name, usual))
    if kind != "number":
        return False
    if is_few:
        named = any(isinstance(item, str) and item.strip().lower() in NAMED_MISSING for item in cells.items)
        numerals = [*filter(None, map(split_numeral, usual))]
        qualified = any(n.unit or n.bounded or (n.trailing_minus and n.digits.isdigit()) for n in numerals)
        if named or qualified or context.typed:
            return True
    return are_codes(name, usual, context.typed)


def _stray_doubt(name: str, kind: str, cells: Cells, usual: list[str], stray: object) -> AmbiguousColumn:
    numeral = split_numeral(usual[0])
    holds = f"amounts in {numeral.unit!r}" if numeral and numeral.unit else f"{kind}s"
    doubt = f"{name!r} holds {holds}, but here it has {cell_text(stray)[:80]!r}."
    if _has_digits(stray):
        return AmbiguousColumn(
            f"{doubt} It may be mistyped, or all may be words.", cells.row_of(stray), name, ["words"]
        )
    doubt += " That may be a missing value, or all may be words."
    return AmbiguousColumn(doubt, cells.row_of(stray), name, [kind, "words"])


def _format(name: str, kind: str, cells: Cells, texts: list[str], context: Context) -> QuantityFormat:
    if kind == "date":
        return date_format(name, cells, texts, context.stated)
    if kind == "time":
        return clock_format(name, cells, texts, context.stated)
    return number_format(name, cells, texts, context.stated, context.mark)


def _finished(column: Column, format: QuantityFormat, stated: ColumnType) -> Reading:
    """The column with what its values add to its format, and the note on it."""
    notes = []
    if isinstance(format, NumberFormat):
        column = with_range(column, format, any_scale=bool(stated.kind))
        if format.unit:
            notes.append(f"is read as numbers, without the unit {format.unit!r}")
    elif isinstance(format, DateFormat):
        if "two-digit years" in format.forms:
            years = [word[:4] for word in column.discrete().attribute.values]
            notes.append(f"is read as dates from {years[0]} to {years[-1]}")
        else:
            column = column if stated.first_year else column.formatted(with_century(format, column))
            notes.append("is read as dates")
    else:
        notes.append("is read as times")
    if format.missing:
        notes.append(f"has {listing(map(repr, format.missing), 4)} read as missing")
    return Reading(column, " and ".join(notes))
