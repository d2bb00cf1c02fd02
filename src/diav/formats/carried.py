"""Columns that are carried from one file to another, where no value may change."""

from typing import Any

import numpy as np

from diav.core.column import Column
from diav.formats.cells import BLANK, Cells, Field, cells_in
from diav.formats.typed_columns import declared_column
from diav.formats.word_inference import in_natural_order

_PLAIN_NUMERAL = r"^(-?(0|[1-9][0-9]*)(\.[0-9]+)?)?$"
_EXACT_DIGITS = 15
"""A float holds any numeral of so many digits."""


def with_plain_numbers(field: Field) -> Field:
    """A column of a text file as numbers, if each cell is empty or a numeral that would lose nothing.

    So `007`, `1E5`, a long serial and the versions `1.1` and `1.10` stay text.
    """
    if isinstance(field, Column) or not field.untyped:
        return field
    import pyarrow as pa
    import pyarrow.compute as pc

    from diav.formats import arrow
    from diav.formats.arrow_column import ArrowColumn

    texts = arrow.from_words(field.items) if isinstance(field, Cells) else field.array
    if not pc.all(pc.match_substring_regex(texts, _PLAIN_NUMERAL)).as_py():
        return field
    lengths = pc.binary_length(texts)
    if not (longest := pc.max(lengths).as_py()):
        return field
    known = pc.if_else(lengths.cast(pa.bool_()), texts, pa.nulls(len(texts), texts.type))
    has_fractions = pc.any(pc.match_substring(texts, ".")).as_py()
    if longest > _EXACT_DIGITS and not has_fractions:
        return field
    numbers = known.cast(pa.float64() if has_fractions else pa.int64())
    if has_fractions and not _are_faithful(known, numbers, longest):
        return field
    return ArrowColumn(numbers.take(arrow.from_numpy(field.codes)) if isinstance(field, Cells) else numbers)


def _are_faithful(texts: Any, numbers: Any, longest: int) -> bool:
    """Whether floats hold every digit of some numerals, and tell the different ones apart."""
    import pyarrow.compute as pc

    if longest > _EXACT_DIGITS + 1:
        long = pc.match_substring_regex(texts, f".{{{_EXACT_DIGITS + 2}}}")
        # A program that prints floats writes up to 17 digits, after any zeros.
        if pc.any(pc.match_substring_regex(texts.filter(long), r"[1-9](\.?[0-9]){16}.*[1-9]")).as_py():
            return False
    if not pc.any(pc.match_substring_regex(texts, r"\.[0-9]*0$")).as_py():
        return True
    return bool(pc.count_distinct(texts) == pc.count_distinct(numbers))


def as_written(name: str, field: Field) -> Column:
    """A field as a column: of its declared type, of plain numbers, or else of its words."""
    if (declared := declared_column(name, with_plain_numbers(field))) is not None:
        return declared
    cells = cells_in(field).texts()
    words = [None if word.strip() in BLANK else word for word in cells.items]
    return in_natural_order(name, words, np.asarray(cells.codes))
