"""The pandas frame that the user has for some examples, which is what another library's model gets.

For a file that pandas reads, that is `pandas.read_csv`, `read_excel` or `read_parquet` of it, told only
where the table is and how it is punctuated. Its cells keep their spaces, spellings and units. Examples
from any other source get the frame that a model was most likely fitted on.
"""

import io
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import EXACT, Column
from diav.core.errors import DiavError, extra, listing, located, plural
from diav.core.examples import Examples
from diav.core.source import Source, SourceRows
from diav.core.words import number_text, to_number
from diav.formats.files import read_bytes
from diav.formats.sources import stamp_of
from diav.formats.text import to_utf8

BOOLEANS = {"true": True, "false": False}
_REMEDY = "Read it with pandas, and give that frame to diav.explain or diav.compare."

_parsed: WeakKeyDictionary[Source, dict[str, Any]] = WeakKeyDictionary()
"""A file is parsed once, however many models are asked about its rows."""


class FrameColumn(NamedTuple):
    """A column of examples, beside the same column of the user's frame."""

    ours: Column
    label: Hashable
    """Its name in the frame."""
    whole: Any
    """A pandas series of all the source's cells, since a type such as `category` depends on them all."""
    rows: NDArray[np.intp] | slice
    """Where the examples' cells are in that series."""
    is_guess: bool = False
    """Whether the cells were made from diav's values, for lack of a source."""

    def cells(self) -> Any:
        """The examples' cells, as a series."""
        return self.whole.iloc[self.rows].reset_index(drop=True)


def user_columns(table: Examples, set_aside: Collection[str] = ()) -> list[FrameColumn]:
    """The table's columns, but for any that pandas takes as the index.

    `set_aside` names columns that diav left out. Those that the source has come too, in their places.
    """
    extra("pandas", "pandas")
    link = table.source_rows
    if link is None:
        return [*map(_likely, table.columns)]
    columns = [_in_source(own, link, table) if link.holds(own) else _likely(own) for own in table.columns]
    for name in set_aside:
        unread = Column.from_codes(name, ["unread"], np.zeros(len(table), np.int8))
        columns.append(_in_source(unread, link, table))
    found = [column for column in columns if column is not None]
    if set_aside:
        order = {name: at for at, name in enumerate(link.source.places)}
        found.sort(key=lambda column: order.get(column.ours.name, len(order)))
    return found


def _in_source(column: Column, link: SourceRows, table: Examples) -> FrameColumn | None:
    if link.source not in _parsed:
        with located(table.origin.source):
            _parsed[link.source] = _series_by_name(link.source)
    series = _parsed[link.source].get(column.name)
    if series is None:
        return None
    label = series.name if link.source.has_header else column.name
    return FrameColumn(column, label, series, slice(None) if link.rows is None else link.rows)


def _series_by_name(source: Source) -> dict[str, Any]:
    """The source's columns under diav's names for them."""
    try:
        frame = _frame(source)
    except DiavError:
        raise
    except (ValueError, TypeError, NotImplementedError, OSError) as error:
        cause = listing([" ".join(str(error).split()).rstrip(".")])
        raise DiavError(f"pandas cannot read it for the model ({cause}). {_REMEDY}") from error
    if len(frame) != source.n_rows:
        raise DiavError(
            f"pandas finds {plural(len(frame), 'row')} in it, and diav {source.n_rows:,}. {_REMEDY}"
        )
    series = [own for _, own in frame.items()]
    if source.format == "parquet":
        found: dict[Any, Any] = {str(own.name): own for own in series}
    else:  # A header that is one name short leaves the first column to be the index.
        found = dict(enumerate(series, max(source.width - len(series), 0)))
    return {name: found[place] for name, place in source.places.items() if place in found}


def _frame(source: Source) -> Any:
    import pandas

    content = source.content
    if source.format == "frame":
        return content if isinstance(content, pandas.DataFrame) else content.to_pandas()
    if isinstance(content, Path) and stamp_of(content) != source.stamp:
        raise DiavError("it has changed or gone since it was read, and the model needs it. Read it again.")
    if source.format == "parquet":
        return pandas.read_parquet(content if isinstance(content, Path) else io.BytesIO(content))
    data = read_bytes(content) if isinstance(content, Path) else content
    if source.format == "workbook":
        return _table_on_page(partial(_read_worksheet, data, source), source)
    text = to_utf8(data)
    if source.first_line > 1:
        text = re.split(rb"\r\n?|\n", text, maxsplit=source.first_line - 1)[-1]
    return _table_on_page(partial(_read_text, text, source), source)


def _table_on_page(read: Callable[..., Any], source: Source) -> Any:
    """The rows that diav kept. The others are skipped in parsing, or a row of units would make all text."""
    body = partial(read, header=None, names=range(source.width), usecols=range(source.width))
    header = [0] if source.has_header else []
    frame = body(header)
    if len(frame) != source.n_rows:
        texts = body([], dtype=str, na_filter=False, every_line=True)
        is_filled = np.logical_or.reduce([cells.str.strip() != "" for _, cells in texts.items()])
        kept = np.delete(np.flatnonzero(is_filled)[len(header) :], list(source.skipped))
        frame = body(np.setdiff1d(np.arange(len(texts)), kept).tolist())
    if not source.has_header:
        return frame
    labels = read([], nrows=0).columns[: source.width]
    return frame.iloc[:, source.width - len(labels) :].set_axis(labels, axis="columns")


def _read_text(
    text: bytes, source: Source, skipped: Sequence[int], every_line: bool = False, **options: Any
) -> Any:
    import pandas

    # pandas takes a quotation mark after a space for a letter, and would split such a cell in two.
    separator = re.escape(source.separator).encode()
    spaced_quotes = re.search(rb'%b +"[^"%b]+%b[^"]*"' % (separator, separator, separator), text)
    return pandas.read_csv(
        io.BytesIO(text),
        sep=r"\s+" if source.separator == " " else source.separator,
        decimal="," if source.decimal == "," else ".",
        skiprows=skipped,
        skipinitialspace=spaced_quotes is not None,
        skip_blank_lines=not every_line,
        index_col=False,
        low_memory=False,
        **options,
    )


def _read_worksheet(
    data: bytes, source: Source, skipped: Sequence[int], every_line: bool = False, **options: Any
) -> Any:
    import pandas

    titles = source.first_line - 1
    options["usecols"] = list(range(source.first_column, source.first_column + source.width))
    return pandas.read_excel(
        io.BytesIO(data),
        source.sheet,
        engine="calamine",
        decimal="," if source.decimal == "," else ".",
        skiprows=[*range(titles), *(titles + row for row in skipped)],
        **options,
    )


def _likely(column: Column) -> FrameColumn:
    """Numerals become numbers, True and False booleans, dates datetimes, and other words categories."""
    import pandas

    words, complete = column.attribute.values, not column.gaps().any()
    if column.attribute.dated:
        whole, rows = Examples((column,)).to_pandas().iloc[:, 0], slice(None)
        return FrameColumn(column, column.name, whole, rows, is_guess=True)
    if column.is_numeric:
        whole = pandas.Series(_integers_if_whole(column.data))
        return FrameColumn(column, column.name, whole, slice(None), is_guess=True)
    # One cell for each value, and then one for a gap, where the code -1 finds it.
    codes = np.arange(len(words)) if complete else np.append(np.arange(len(words)), -1)
    if all((number := to_number(word)) is not None and number_text(number) == word for word in words):
        values = _integers_if_whole(column.value_numbers()[codes])
    elif complete and all(word.casefold() in BOOLEANS for word in words):
        values = np.array([BOOLEANS[word.casefold()] for word in words])
    else:
        values = pandas.Categorical.from_codes(codes, words, column.attribute.kind is Kind.ORDERED)
    return FrameColumn(column, column.name, pandas.Series(values), column.data, is_guess=True)


def _integers_if_whole(numbers: NDArray[np.float64]) -> NDArray[Any]:
    whole = (np.abs(numbers) < EXACT).all() and not (numbers % 1).any()
    return numbers.astype(np.int64) if whole else numbers
