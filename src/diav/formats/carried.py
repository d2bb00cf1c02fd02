"""Columns that are carried from one file to another, where no value may change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, distinct_numbers
from diav.formats.cells import BLANK, Cells, Field, cells_in
from diav.formats.typed_columns import declared_column
from diav.formats.word_inference import in_natural_order

_FLOAT_DIGITS = 17
"""A program that prints a float writes no more, after any zeros."""


def with_plain_numbers(field: Field) -> Field:
    """A column of a text file as numbers, if each cell is empty or a numeral that would lose nothing.

    So `007`, `1E5`, a long serial and the versions `3.9` and `3.10` stay text.
    """
    if isinstance(field, Column) or not field.untyped:
        return field
    from diav.formats import arrow
    from diav.formats.arrow_column import ArrowColumn

    texts = ArrowColumn(arrow.from_words(field.items)) if isinstance(field, Cells) else field
    letters = texts.letters()
    if not letters or letters.strip("0123456789.-") or (numbers := texts.plain_numbers(".")) is None:
        return field
    lengths = np.concatenate([np.diff(arrow.text_buffers(part)[0]) for part in arrow.chunks_of(texts.array)])
    gaps = np.isnan(numbers)
    if (gaps != (lengths == 0)).any() or _lose_digits(texts, lengths):
        return field
    if isinstance(field, Cells):
        decimals = {text.partition(".")[2] for text in field.items if "." in text}
        is_padded = any(len(digits) > 1 and digits.endswith("0") for digits in decimals)
        if len(distinct_numbers(numbers)) < np.count_nonzero(~gaps) or (
            is_padded and len({*map(len, decimals)}) > 1
        ):
            return field
        numbers, gaps = numbers[field.codes], gaps[field.codes]
    values = numbers if "." in letters else np.where(gaps, 0, numbers).astype(np.int64)
    return ArrowColumn(arrow.from_numpy(values, gaps=gaps))


def _lose_digits(texts: Any, lengths: NDArray[Any]) -> bool:
    """Whether some numerals have more digits than a float holds."""
    import pyarrow.compute as pc

    long = texts.take(np.flatnonzero(lengths > _FLOAT_DIGITS)).array
    return bool(
        pc.any(pc.match_substring_regex(long, rf"[1-9](\.?[0-9]){{{_FLOAT_DIGITS - 1}}}.*[1-9]")).as_py()
    )


def as_written(name: str, field: Field) -> Column:
    """A field as a column: of its declared type, of plain numbers, or else of its words."""
    if (declared := declared_column(name, with_plain_numbers(field))) is not None:
        return declared
    cells = cells_in(field).texts()
    words = [None if word.strip() in BLANK else word for word in cells.items]
    return in_natural_order(name, words, np.asarray(cells.codes))
