"""Rows for a model, in a table of the type, columns and dtypes that it was fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.audit.user_frame import BOOLEANS
from diav.core.column import Column
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.moments import moment_at, read_moment
from diav.core.schema.cells import cell_text
from diav.core.schema.dates import DAY
from diav.core.words import to_number
from diav.formats.frames import from_frame, library_of

Positions = NDArray[np.integer[Any]]


class Template:
    """A table, from which others like it are made. This one makes `Examples`."""

    def __init__(self, table: Examples) -> None:
        self.table = table

    def take(self, rows: Positions, donors: Mapping[str, Positions]) -> Any:
        """Some rows of the table. A column named in `donors` comes from those rows instead."""
        return self._joined(
            [self._taken(at, donors.get(name, rows)) for at, name in enumerate(self.table.space.names)]
        )

    def build(self, examples: Examples) -> Any:
        """Any rows, with values that the table need not hold.

        A column that diav left out, such as an id, is no part of any space. It gets the first row's cell.
        """
        first = np.zeros(len(examples), np.intp)
        unread = self.table.origin.left_out.keys() - set(examples.space.names)
        return self._joined(
            [
                self._taken(at, first) if name in unread else self._built(at, examples[name])
                for at, name in enumerate(self.table.space.names)
            ]
        )

    def _taken(self, at: int, rows: Positions) -> Any:
        return self.table.columns[at].take(rows)

    def _built(self, at: int, column: Column) -> Any:
        return column

    def _joined(self, columns: list[Any]) -> Any:
        return Examples(tuple(columns), origin=self.table.origin)


class _Native(Template):
    """A table of another library. A subclass gathers, casts and joins that library's columns."""

    def __init__(self, table: Examples, source: Any, columns: list[Any]) -> None:
        super().__init__(table)
        self.source, self.columns = source, columns
        self._firsts: dict[int, tuple[NDArray[Any], NDArray[np.intp]]] = {}

    def _taken(self, at: int, rows: Positions) -> Any:
        return self._gathered(self.columns[at], rows)

    def _built(self, at: int, column: Column) -> Any:
        """A value that the table holds is copied from it, so it keeps its type whatever that is."""
        if column.is_numeric and not column.attribute.dated and self._holds_floats(at):
            return column.data.astype(self.columns[at].dtype)
        distinct = column.discrete()
        values: list[str | None] = [*distinct.attribute.values, None]
        used, codes = np.unique(distinct.data, return_inverse=True)
        rows = self._rows_with(at, [values[code] for code in used.tolist()])
        if (rows >= 0).all():
            return self._taken(at, rows[codes])
        items = [
            self.columns[at][row] if row >= 0 else self._item(at, values[code], column)
            for row, code in zip(rows.tolist(), used.tolist(), strict=True)
        ]
        return self._gathered(self._cast(items, self.columns[at]), codes)

    def _holds_floats(self, at: int) -> bool:
        return isinstance(self.columns[at], np.ndarray) and self.columns[at].dtype.kind == "f"

    def _rows_with(self, at: int, values: list[str | None]) -> NDArray[np.intp]:
        """For each value a row of the table that has it, or -1."""
        column = self.table.columns[at]
        if at not in self._firsts:
            order = self._by_frequency(at)
            keys, firsts = np.unique(column.data[order], return_index=True)
            self._firsts[at] = keys, order[firsts]
        keys, rows = self._firsts[at]
        if column.is_numeric:
            read = column.attribute.number
            wanted = np.array([value and read(value) for value in values], np.float64)
        else:
            found = (-1 if value is None else column.attribute.vocabulary.find(value) for value in values)
            wanted = np.array([-2 if code is None else code for code in found])
        places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        is_gap = np.array([value is None for value in values])
        same = (keys[places] == wanted) | (np.isnan(keys[places]) & is_gap)
        return np.where(same, rows[places], -1)

    def _by_frequency(self, at: int) -> NDArray[np.intp]:
        """The rows, with a column's commonest cells first. One value of diav's may have several spellings."""
        cells = self.columns[at]
        if getattr(cells.dtype, "kind", None) != "O" or self.table.source_rows is None:
            return np.arange(len(cells))
        import pandas

        codes, _ = pandas.factorize(cells, use_na_sentinel=False)
        return np.argsort(-np.bincount(codes)[codes], kind="stable")

    def _item(self, at: int, value: str | None, column: Column) -> object:
        """A value that the table lacks, typed as its neighbours are."""
        own = self.table.columns[at]
        known = np.flatnonzero(~own.gaps())
        sample: Any = self.columns[at][int(known[0])] if len(known) else ""
        if value is None:
            return None
        if isinstance(sample, str):
            if not len(known) or own.attribute.numbers is None or to_number(sample.strip()) is not None:
                return value
            raise DiavError(
                f"{column.name!r} is text such as {sample!r} to the model, and no row has the value {value}. "
                "Add such a row, or keep the thresholds within the table's values."
            )
        is_moment: bool = isinstance(sample, date | np.datetime64)
        if own.attribute.dated and is_moment:
            start = moment_at(own.data[known[0]])
            if start and (moment := _moment_in_band(value)):
                return sample + (moment - start)  # This keeps the sample's type and time zone.
        number = to_number(value)
        if isinstance(sample, bool | np.bool_):
            return BOOLEANS.get(value.casefold(), bool(number))
        if number is None or own.attribute.dated or not isinstance(sample, int | float | np.number):
            raise DiavError(
                f"{column.name!r} holds values such as {cell_text(sample)}, so the model cannot be asked "
                f"about {value!r}. Describe the space in the values that the model was fitted on."
            )
        if isinstance(sample, float | np.floating):
            return number
        # A whole number must stay in its band, and only the top band is open above.
        return int(np.ceil(number) if number > max(column.attribute.cuts, default=np.inf) else number // 1)

    def _gathered(self, column: Any, rows: Positions) -> Any:
        return column.take(rows)

    def _cast(self, items: list[Any], like: Any) -> Any:
        raise NotImplementedError


def _moment_in_band(word: str) -> datetime | None:
    """A band's typical number may be a hair under a moment or, in the top band, a hair over one."""
    seconds = read_moment(word)
    if seconds is None:
        return None
    return moment_at(seconds // 1 + (DAY if 0 < seconds % 1 < 0.5 else 0))


class _Array(_Native):
    def _cast(self, items: list[Any], like: Any) -> Any:
        if None in items and like.dtype.kind in "biuf":
            return np.array(items, like.dtype if like.dtype.kind == "f" else np.float64)
        return np.array(items, str if like.dtype.kind == "U" else like.dtype)

    def _joined(self, columns: list[Any]) -> Any:
        return np.stack(columns, axis=1)


class _Pandas(_Native):
    def _cast(self, items: list[Any], like: Any) -> Any:
        import pandas

        if like.dtype.name == "category":
            # New categories go last, since LightGBM and XGBoost know the old ones by their codes.
            new = [item for item in items if not pandas.isna(item) and item not in like.categories]
            return pandas.Categorical(items, dtype=like.add_categories(new).dtype)
        items = [np.nan if item is None else item for item in items]
        holds_no_gaps = isinstance(like, np.ndarray) and like.dtype.kind in "biu"
        dtype = np.float64 if holds_no_gaps and any(map(pandas.isna, items)) else like.dtype
        return _pandas_values(pandas.Series(items, dtype=dtype))

    def _joined(self, columns: list[Any]) -> Any:
        import pandas

        # Told nothing, pandas would turn a column of objects into one of strings.
        series = {
            at: pandas.Series(part, dtype=object, copy=False)
            if isinstance(part.dtype, np.dtypes.ObjectDType)
            else part
            for at, part in enumerate(columns)
        }
        frame = pandas.DataFrame(series, copy=False)
        frame.columns = self.source.columns
        return frame


class _Polars(_Native):
    def _gathered(self, column: Any, rows: Positions) -> Any:
        return column.gather(rows)

    def _cast(self, items: list[Any], like: Any) -> Any:
        return type(like)(like.name, items, like.dtype)

    def _joined(self, columns: list[Any]) -> Any:
        return type(self.source)(columns)


def _pandas_values(series: Any) -> Any:
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def is_native(X: Any) -> bool:
    """Whether it is a table that a model could have been fitted on as it stands."""
    return library_of(X) in ("pandas", "polars", "numpy") or isinstance(X, list | tuple)


def native_template(X: Any, table: Examples, wanted: Sequence[int]) -> Template:
    """The template of some columns of a frame or an array, whose content is `table`."""
    table = replace(table, columns=tuple(table.columns[at] for at in wanted))
    if library_of(X) == "pandas":
        frame = X.iloc[:, list(wanted)]
        return _Pandas(table, frame, [_pandas_values(series) for _, series in frame.items()])
    if library_of(X) == "polars":
        frame = X.lazy().collect()
        return _Polars(table, frame, [frame.to_series(at) for at in wanted])
    plain = isinstance(X, np.ndarray) or all(column.attribute.numbers is not None for column in table.columns)
    array = np.asarray(X, None if plain else object)
    return _Array(table, array, [array[:, at] for at in wanted])


def table_of(X: Any, y: Any = None) -> Examples:
    """Examples from any table: a frame, an array, an Orange table or `Examples`."""
    if hasattr(X, "domain") and hasattr(X, "get_column"):
        label = X.domain.class_var
        columns = tuple(_orange_column(X, variable) for variable in X.domain.attributes)
        X = Examples(columns, _orange_column(X, label) if label and label.is_discrete else None)
    if not isinstance(X, Examples):
        return from_frame(X, y)
    return X if y is None else replace(X, target=from_frame({}, y).target)


def _orange_column(table: Any, variable: Any) -> Column:
    numbers = table.get_column(variable)
    if not variable.is_discrete:
        return Column.from_numbers(variable.name, numbers)
    return Column.from_codes(variable.name, variable.values, np.nan_to_num(numbers, nan=-1))
