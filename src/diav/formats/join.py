"""Joining columns into lines of text, for the writers."""

from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any

import numpy as np

from diav.core.column import EXACT, Column, code_type, distinct_numbers
from diav.core.moments import has_times, moments_at
from diav.core.words import number_text
from diav.formats.cells import Cells, Field
from diav.formats.split import SHORT_TEXT
from diav.jit.progress import report
from diav.jit.threads import parallel_map

_CELLS_AT_ONCE = 1_000_000

Spell = Callable[[str], str]
Speller = Callable[[slice], Any]
"""Gives the text of some rows' cells."""


def joined_rows(fields: Sequence[Field], spell: Spell, separator: str = ",", gap: str = "") -> Iterator[str]:
    """The rows, many lines at a time. `spell` writes a `Column`'s word. Other fields are final text."""
    # A row with nothing in it would be skipped when it is read.
    if all(isinstance(field, Column) and field.attribute.missing for field in fields):
        gap = gap or "?"
    rows, step = len(fields[0]), max(1, _CELLS_AT_ONCE // len(fields))
    long = step > 100 and rows * len(fields) > SHORT_TEXT // 2
    prepared = [_spelled(field, spell, gap) if isinstance(field, Column) else field for field in fields]
    spellers = [(_arrow_speller if long else _speller)(field, gap) for field in prepared]
    for start in range(0, rows, step):
        report("writing", start / rows)
        some = slice(start, start + step)
        cells = parallel_map(methodcaller("__call__", some), spellers, long and step > 10_000)
        if long:
            yield _arrow_lines(cells, separator)
        else:
            yield "\n".join(map(separator.join, zip(*cells, strict=True))) + "\n"


def _spelled(column: Column, spell: Spell, gap: str) -> Column | Cells:
    """The column as its cells' text, unless it holds plain numbers."""
    if column.is_numeric and column.attribute.scale is float:
        return column
    if column.attribute.dated:
        distinct = distinct_numbers(column.data)
        texts = np.datetime_as_string(moments_at(distinct), "s" if has_times(distinct) else "D").tolist()
        words = [text.replace("T", " ") for text in texts]
        codes = np.searchsorted(distinct, column.data)
    else:
        discrete = column.discrete()
        words, codes = list(discrete.attribute.values), discrete.data
    codes = codes.astype(code_type(len(words)))
    codes[column.gaps()] = len(words)
    return Cells([*map(spell, words), gap], codes)


def _speller(field: Field, gap: str) -> Speller:
    if isinstance(field, Column):
        return lambda rows: [number_text(n) if n == n else gap for n in field.data[rows].tolist()]
    if isinstance(field, Cells):
        table = np.array(field.items, object)
        return lambda rows: table[field.codes[rows]].tolist()
    return lambda rows: field.array[rows].to_pylist()


def _arrow_speller(field: Field, gap: str) -> Speller:
    import pyarrow as pa
    import pyarrow.compute as pc

    from diav.formats import arrow

    if isinstance(field, Cells):
        words = arrow.from_words(field.items)
        return lambda rows: words.take(arrow.from_numpy(field.codes[rows]))
    if not isinstance(field, Column):
        return lambda rows: pa.concat_arrays(arrow.chunks_of(field.array[rows].cast(pa.large_string())))

    def numerals(rows: slice) -> Any:
        gaps = np.isnan(numbers := field.data[rows])
        numbers = np.where(gaps, 0, numbers)
        if (numbers == np.floor(numbers)).all() and abs(numbers).max() < EXACT:
            numbers = numbers.astype(np.int64)
        texts = arrow.from_numpy(numbers + 0, gaps=gaps).cast(pa.large_string())
        return pc.coalesce(texts, arrow.from_words([gap])[0])

    return numerals


def _arrow_lines(cells: list[Any], separator: str) -> str:
    import pyarrow.compute as pc

    from diav.formats import arrow

    between, nothing, end = arrow.from_words([separator, "", "\n"])
    last = pc.binary_join_element_wise(cells[-1], nothing, end)
    bounds, data = arrow.text_buffers(pc.binary_join_element_wise(*cells[:-1], last, between))
    return str(data[bounds[0] : bounds[-1]].data, "utf-8")
