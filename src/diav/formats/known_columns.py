"""Reading a column by the format that training decided on, and the checks that only a whole column allows.

No check changes an answer. Each refuses a table that cannot be the one that was meant.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from diav.core.attribute import Attribute, QuantityFormat
from diav.core.column import Column, quantities_at, read_cells
from diav.core.errors import DiavError, listing
from diav.core.schema.cells import means_no_quantity
from diav.core.schema.dates import ClockFormat, DateFormat
from diav.core.schema.numerals import NumberFormat, split_numeral
from diav.core.spellings import are_answers
from diav.core.words import to_number
from diav.formats.cells import Cells, Field, cells_in
from diav.formats.column_types import AmbiguousColumn, ColumnType
from diav.formats.date_inference import fitting_orders, open_dates
from diav.formats.inference import PLAIN_TEXT, Context
from diav.formats.number_inference import number_format, numbers_by_item, plain_numbers
from diav.formats.typed_columns import declared_column


def read_as(attribute: Attribute, field: Field, context: Context = PLAIN_TEXT) -> Column:
    """A column read by a known attribute's format. Words that it does not list stay apart, and come last."""
    attribute = _adjusted(attribute.with_format(), context)
    if attribute.numbers is None and not isinstance(field, Column):
        cells = field.cells()
        return read_cells(attribute, cells.items, cells.codes)
    if (declared := declared_column(attribute.name, field)) is not None:
        return _typed_like(declared, attribute)
    format = attribute.quantity_format
    if not isinstance(field, Cells | Column) and field.is_text:
        if (
            isinstance(format, NumberFormat)
            and (numbers := field.plain_numbers(_plain_mark(format))) is not None
        ):
            return Column.from_numbers(attribute.name, numbers).like(attribute).formatted(format)
        if type(format) is DateFormat and (numbers := field.plain_dates()) is not None:
            return Column.from_numbers(attribute.name, numbers, True, format)
    return _quantities(attribute, cells_in(field), context)


def _typed_like(column: Column, attribute: Attribute) -> Column:
    format = attribute.format
    if not isinstance(format, NumberFormat):
        return column.like(attribute)
    if format.groups_with_points and column.is_numeric and column.attribute.scale is float:
        distinct, codes = np.unique(column.data, return_inverse=True)
        return read_cells(attribute, distinct.tolist(), codes)
    return column.like(attribute).formatted(format)


def read_classes(target: Attribute, field: Field) -> Column:
    """A class column in a known one's spelling, with just the classes that it holds."""
    column = read_as(target, field)
    values = column.attribute.values
    present = np.bincount(column.data.astype(np.intp) + 1, minlength=len(values) + 1)[1:] > 0
    codes = np.append(present.cumsum() - 1, -1)[column.data]
    own = Column.from_codes(column.name, [*compress(values, present)], codes)
    label_type = "" if present[len(target.values) :].any() else target.word_format.label_type
    return own.formatted(own.attribute.word_format._replace(label_type=label_type))


def _plain_mark(format: NumberFormat) -> str:
    """The decimal mark that is such in any numeral with no other mark, even in `1.234`. There may be none."""
    is_sure = format.decimal in format.marks or (format.decimal == "." and "," not in format.marks)
    return format.decimal if is_sure else ""


def _quantities(attribute: Attribute, cells: Cells, context: Context) -> Column:
    name, format = attribute.name, attribute.quantity_format
    texts = [item for item in cells.items if isinstance(item, str) and not means_no_quantity(item)]
    if isinstance(format, NumberFormat):
        plain = plain_numbers(texts) if _plain_mark(format) == "." else None
        if plain is not None and set(map(type, cells.items)) <= {str, type(None)}:
            numbers = numbers_by_item(cells, texts, plain)
            return quantities_at(name, numbers, cells.codes, False, None).like(attribute).formatted(format)
        if format.settled:
            _refuse_other_decimal(name, cells, texts, format)
        else:
            own = number_format(name, cells, texts, ColumnType("number"), context.mark)
            format = format._replace(decimal=own.decimal, marks=".,")
    elif isinstance(format, DateFormat) and not format.settled:
        orders = fitting_orders(open_dates(texts), ("dmy", "mdy"))
        format = format._replace(order=orders[0]) if len(orders) == 1 else format
    column = read_cells(replace(attribute, format=format), cells.items, cells.codes)
    return column.formatted(attribute.format)


def _refuse_other_decimal(name: str, cells: Cells, texts: Sequence[str], format: NumberFormat) -> None:
    """Beside `1,5`, a column trained on points cannot be trusted to mean 1.5 by `1.500`."""
    readings = {text: numeral.readings() for text in texts if (numeral := split_numeral(text))}
    contrary = next((text for text, own in readings.items() if own and format.decimal not in own), None)
    doubtful = next((text for text, own in readings.items() if len(set(own.values())) > 1), None)
    if format.decimal and contrary and doubtful:
        doubt = f"{contrary!r} in {name!r} lacks training's decimal mark, so {doubtful!r} is in doubt."
        raise AmbiguousColumn(doubt, cells.row_of(doubtful), name, ["number:point", "number:comma"])


def _adjusted(attribute: Attribute, context: Context) -> Attribute:
    """The attribute with what the user says of this table, and without any stand-in for other words."""
    stated = context.stated
    if attribute.numbers is None:
        _check_kind(attribute, "words", stated)
        words = attribute.word_format
        if words.other is None:
            return attribute
        spellings = tuple(pair for pair in words.spellings if pair[1] != words.other)
        # Whatever would have been taken for another value, or for a missing one, is left to the model.
        gains_spellings = len(spellings) < len(words.spellings) or are_answers(attribute.values[:-1])
        if gains_spellings or words.blank == words.other:
            return attribute
        return replace(attribute, values=attribute.values[:-1], format=words._replace(other=None))

    format: QuantityFormat = attribute.quantity_format
    if isinstance(format, ClockFormat):
        _check_kind(attribute, "time", stated)
        format = format._replace(order=stated.order or format.order)
    elif isinstance(format, DateFormat):
        _check_kind(attribute, "date", stated)
        if stated.order:
            format = format._replace(order=stated.order, settled=True)
        format = format._replace(first_year=stated.first_year or format.first_year)
    else:
        _check_kind(attribute, "number", stated)
        if stated.kind:
            format = format._replace(magnitude=0.0, bounds=True, trailing_minus=True)
        if decimal := stated.decimal or (context.mark.decimal if context.mark.stated else ""):
            format = format._replace(decimal=decimal, marks=format.marks + ".,", settled=True)
        elif (
            context.mark.decimal != "."
            and format.decimal == "."
            and not ("." in format.marks and format.settled)
        ):
            format = format._replace(decimal="")  # Beside semicolons, `1.500` may have a thousands separator.
    if context.header and not any(map(str.isdigit, context.header)):
        try:
            format.read(context.header)
        except ValueError:  # Where the header is repeated, that row has no quantities.
            format = format._replace(missing=(*format.missing, context.header))
    return attribute if format == attribute.format else replace(attribute, format=format)


def _check_kind(attribute: Attribute, kind: str, stated: ColumnType) -> None:
    if stated.kind not in ("", kind):
        raise DiavError(
            f"{attribute.name!r} had the type {kind} in training, not {stated.kind}. "
            "Leave its type out, or learn again with it."
        )


def refuse_wrong_column(attribute: Attribute, column: Column) -> None:
    """Refuse a column of several rows that is empty, or has only numbers, where training never had such."""
    if len(column) < 2:
        return
    if column.attribute.missing and not attribute.missing and column.gaps().all():
        raise DiavError(
            f"{attribute.name!r} has no value in any row, and had one in every training row. "
            "Fill it in. If it holds formulas, save the workbook with their results."
        )
    if attribute.numbers is not None or attribute.known_size < 2:
        return
    known = len([value for value in attribute.values if value != attribute.word_format.other])
    unseen = column.attribute.values[known:]
    had_digits = attribute.word_format.other_digits or any(map(str.isdigit, "".join(attribute.values)))
    if not unseen or None in map(to_number, unseen) or had_digits:
        return
    if not ((column.data >= 0) & (column.data < known)).any():
        raise DiavError(
            f"{attribute.name!r} holds numbers ({listing(unseen, 4)}), but it had words in training "
            f"({listing(attribute.values, 4)}). Give the words, and check the order of the columns."
        )


def refuse_misplaced(pairs: Sequence[tuple[Attribute, Column]]) -> None:
    """Columns matched by position are in another order if many hold mostly values that training never had."""
    words = [pair for pair in pairs if pair[0].numbers is None and pair[0].word_format.other is None]
    strange = [
        known.name for known, column in words if (column.like(known).data >= known.known_size).mean() > 0.5
    ]
    if len(strange) > max(1, len(words) // 3):
        raise DiavError(
            f"it has no header, and by position {listing(map(repr, strange), 4)} hold values that training "
            "never had. Put the columns in the training table's order, or add a header."
        )
