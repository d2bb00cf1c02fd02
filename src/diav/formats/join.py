"""Joining columns into lines of text, for the writers."""

from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from diav.core.column import EXACT, Column, distinct_numbers
from diav.core.words import number_text
from diav.formats.cells import Verbatim
from diav.formats.dates import date_texts
from diav.formats.split import is_long
from diav.jit.progress import report
from diav.jit.threads import parallel_map

_CELLS_AT_ONCE = 1_000_000

Spell = Callable[[str], str]


def joined_rows(
    columns: Sequence[Column], spell: Spell, separator: str = ",", gap: str = "", as_written: bool = False
) -> Iterator[str]:
    """The rows, many lines at a time. `spell` gives the text of a word.

    `as_written` keeps the very text of numbers that came from a file of text.
    """
    # A row with nothing in it would be skipped when it is read.
    if all(column.attribute.missing for column in columns):
        gap = gap or "?"
    rows, step = len(columns[0]), max(1, _CELLS_AT_ONCE // len(columns))
    long = step > 100 and is_long(4 * rows * len(columns))
    speller = _arrow_speller if long else _speller
    spellers = [speller(_prepared(column, as_written, long), spell, gap) for column in columns]
    for start in range(0, rows, step):
        report("writing", start / rows)
        some = slice(start, start + step)
        cells = parallel_map(methodcaller("__call__", some), spellers, long and step > 10_000)
        if long:
            yield _arrow_lines(cells, separator)
        else:
            yield "\n".join(map(separator.join, zip(*cells, strict=True))) + "\n"


def _prepared(column: Column, as_written: bool, long: bool) -> Column:
    """The column as words or plain numbers, or as `Verbatim` if Arrow is to copy its text."""
    if isinstance(column, Verbatim):
        if as_written and column.texts:
            return column if long else column.discrete()
        if not column.texts and (abs(column.data) >= EXACT).any():
            return column.discrete()
    if not column.attribute.dated:
        return Column(column.attribute, column.data)
    distinct = distinct_numbers(column.data)
    codes = np.where(column.gaps(), -1, np.searchsorted(distinct, column.data))
    return Column.from_words(column.name, date_texts(distinct), codes)


def _speller(column: Column, spell: Spell, gap: str) -> Callable[[slice], Any]:
    if column.is_numeric:
        return lambda rows: [number_text(n) if n == n else gap for n in column.data[rows].tolist()]
    table = np.array([*map(spell, column.attribute.values), gap], object)
    return lambda rows: table[column.data[rows]].tolist()


def _arrow_speller(column: Column, spell: Spell, gap: str) -> Callable[[slice], Any]:
    import pyarrow as pa
    import pyarrow.compute as pc

    from diav.formats import arrow

    words = arrow.from_words([*map(spell, column.attribute.values), gap])
    blank, question, quote = arrow.from_words(["", "?", '"'])

    def copied(texts: Any) -> Any:
        texts = pc.ascii_trim_whitespace(texts.combine_chunks().cast(pa.large_string()))
        texts = pc.if_else(pc.or_(pc.equal(texts, blank), pc.equal(texts, question)), words[-1], texts)
        if (arrow.text_buffers(texts)[1] != ord(",")).all():
            return texts
        quoted = pc.binary_join_element_wise(quote, texts, quote, blank)
        return pc.if_else(pc.match_substring(texts, ","), quoted, texts)

    def numerals(rows: slice) -> Any:
        gaps = np.isnan(numbers := column.data[rows])
        numbers = np.where(gaps, 0, numbers)
        if (numbers == np.floor(numbers)).all() and abs(numbers).max() < EXACT:
            numbers = numbers.astype(np.int64)
        return pc.coalesce(arrow.from_numpy(numbers + 0, gaps=gaps).cast(pa.large_string()), words[-1])

    if isinstance(column, Verbatim) and column.texts:
        texts = column.texts()
        return lambda rows: copied(texts[rows])
    if column.is_numeric:
        return numerals
    return lambda rows: words.take(arrow.from_numpy(column.data[rows].astype(np.int32) % len(words)))


def _arrow_lines(cells: list[Any], separator: str) -> str:
    import pyarrow.compute as pc

    from diav.formats import arrow

    between, nothing, end = arrow.from_words([separator, "", "\n"])
    last = pc.binary_join_element_wise(cells[-1], nothing, end)
    bounds, data = arrow.text_buffers(pc.binary_join_element_wise(*cells[:-1], last, between))
    return str(data[bounds[0] : bounds[-1]].data, "utf-8")
