"""The table that a model is called with: the user's own, cut to the model's columns."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from diav.audit.callers import Caller
from diav.audit.fitted_inputs import Inputs
from diav.audit.fitted_types import FittedType, column_types
from diav.audit.templates import Template, is_native, native_template
from diav.audit.user_frame import FrameColumn, user_columns
from diav.core.errors import DiavError, listing, plural
from diav.core.examples import Examples
from diav.core.schema.cells import cell_text
from diav.core.words import MISSING, Vocabulary, to_number

_NO_INPUTS = ("ignored", "the true class", "weight", "count")
"""Reasons for leaving a column out that hold for any model."""


def template_for(caller: Caller, like: Any, table: Examples, name: str) -> Template:
    """The template of a model's rows. `like` is the table as it was given, and `table` its examples."""
    if caller.takes == "examples":
        return Template(table)
    if is_native(like):
        return native_template(like, table, _positions(caller.inputs, table.space.names, table, name))
    columns = user_columns(table, _set_aside(caller.inputs, table))
    table = replace(table, columns=tuple(column.ours for column in columns))
    wanted = _positions(caller.inputs, [column.label for column in columns], table, name)
    columns = [columns[at] for at in wanted]
    if caller.inputs.n_columns not in (None, len(columns)):
        raise DiavError(
            f"{name} takes {plural(caller.inputs.n_columns or 0, 'column')} by position, but the table has "
            f"{len(columns):,}: {listing(table.space.names)}. Give just those that it was fitted on."
        )
    if caller.inputs.names is not None:
        columns = [_labelled(own, label) for own, label in zip(columns, caller.inputs.names, strict=True)]
    table = replace(table, columns=tuple(column.ours for column in columns))
    return native_template(_frame(caller, columns), table, range(len(columns)))


def _set_aside(inputs: Inputs, table: Examples) -> list[str]:
    """The columns that diav left out and the model may need, such as ids and free text."""
    left_out = {name: why for name, why in table.origin.left_out.items() if name not in table.space.names}
    if inputs.names is not None and not inputs.numbered:
        names = list(left_out)
        return [names[at] for at in set(inputs.found_in(names).values()) if at is not None]
    if inputs.n_columns == len(table.columns):
        return []
    return [name for name, why in left_out.items() if why not in _NO_INPUTS]


def _positions(inputs: Inputs, labels: Sequence[Hashable], table: Examples, name: str) -> list[int]:
    """Where a model's columns are in a table: by name, unless either of them has no names."""
    everything = list(range(len(table.columns)))
    if inputs.names is None:
        return everything
    found = inputs.found_in(labels)
    positions = [at for at in found.values() if at is not None]
    if len(set(positions)) == len(inputs.names):
        return positions
    unnamed = not table.origin.has_header or all(str(label).isdigit() for label in labels)
    if inputs.numbered or unnamed:
        return everything
    absent = [wanted for wanted, at in found.items() if at is None or positions.count(at) > 1]
    raise _lacking(absent or inputs.names, table, name)


def _labelled(column: FrameColumn, name: str) -> FrameColumn:
    """The column under the model's name for it. LightGBM reports `a b` as `a_b`, and so may its ensemble."""
    if isinstance(column.label, str) and column.label.replace(" ", "_") == name:
        return column
    return column._replace(label=name)


def _lacking(absent: Sequence[str], table: Examples, name: str) -> DiavError:
    remedy = f"Its columns are {listing(table.space.names)}. Add what is missing, or rename a column."
    if any(wanted in table.origin.left_out for wanted in absent):
        remedy = "Read the table with --keep (keep= in Python) for each, and without --ignore."
    elif table.target is not None and table.target.name in absent:
        remedy = (
            f"{table.target.name!r} was read as the class. Name another with --target (target= in Python)."
        )
    return DiavError(
        f"{name} was fitted on {listing(map(repr, absent))}, which the table lacks. {remedy}",
        table.origin.source,
    )


def _frame(caller: Caller, columns: Sequence[FrameColumn]) -> Any:
    """The columns as a pandas frame, or as an array if the model was fitted without names."""
    import pandas

    types = column_types([caller.estimator], columns)
    series = [_typed(own, types.get(own.label, FittedType()), caller.takes == "anything") for own in columns]
    frame = pandas.DataFrame(dict(enumerate(series))).set_axis([own.label for own in columns], axis="columns")
    nameless = caller.inputs.names is None and caller.inputs.n_columns is not None
    return frame.to_numpy() if nameless and not any(own.categorical for own in types.values()) else frame


def _typed(column: FrameColumn, kind: FittedType, for_function: bool) -> Any:
    """A column's cells. They change only where the model tells that it was fitted on another type."""
    import pandas

    if kind.numeric and _is_numbers_as_text(column):
        return pandas.Series(column.ours.numbers())
    whole = _as_categories(column.whole, kind.categories) if len(kind.categories) else column.whole
    if kind.categorical:
        whole = _categorical(whole)
    elif column.is_guess and for_function and whole.dtype == "category" and not whole.cat.ordered:
        whole = whole.astype(object)
    cells = column._replace(whole=whole).cells()
    if any(map(pandas.isna, kind.categories)):  # It knows gaps, and may have had `?` read as one.
        return cells.mask(column.ours.gaps() & ~cells.isin(kind.categories))
    return cells


def _is_numbers_as_text(column: FrameColumn) -> bool:
    """Whether it has `?` or `1,200` among numbers. `10%` stays, since it may be 10 or 0.1."""
    attribute = column.ours.attribute
    if column.whole.dtype.kind != "O" or attribute.numbers is None or attribute.dated:
        return False
    return not column.cells().astype(str).str.contains("%").any()


def _as_categories(series: Any, categories: Sequence[Any]) -> Any:
    """The cells as the model spells them, if it knows none as it stands: `01234` for 1234, `a` for ` a`."""
    import pandas

    codes, cells = pandas.factorize(series)
    known = [value for value in categories if not pandas.isna(value)]
    if not set(known).isdisjoint(cells):
        return series
    vocabulary = Vocabulary([*map(cell_text, known)])
    words = [*map(cell_text, cells), MISSING]
    places = [*map(vocabulary.find, words)]
    if all(at is None for at in places[:-1]):
        return series
    unknown = str if isinstance(known[0], str) else to_number
    values = [unknown(word) if at is None else known[at] for word, at in zip(words, places, strict=True)]
    if places[-1] is None:
        values[-1] = np.nan
    # An encoder that knows dates as objects may not find NumPy's among them.
    dtype = object if isinstance(known[0], date) else None
    return pandas.Series(np.array(values, object)[codes].tolist(), dtype=dtype)


def _categorical(series: Any) -> Any:
    """As `astype` makes it, with sorted categories. XGBoost before 3.1 knows them only by their positions."""
    series = series.astype("category")
    categories = series.cat.categories
    # pandas reads integers as floats if they have gaps, and XGBoost refuses those as categories.
    if categories.dtype.kind == "f" and (categories % 1 == 0).all():
        return series.cat.rename_categories(categories.astype(np.int64))
    return series
