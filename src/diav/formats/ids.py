"""Recognising columns that name the rows rather than describe them."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, distinct_numbers
from diav.formats.cells import Cells
from diav.formats.infer import GAPS

ENOUGH_ROWS = 20
"""In a shorter table any column may be all different by chance, so its name or form must say more."""
DISTINCT_SHARE = 0.9

_ID_NAME = (
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|index|idx|no\.?|nr\.?|#|key|serial|row([\W_]?(no|num|number))?"
    r"|unnamed: 0|__index_level_\d+__)|.*[a-z](Id|ID)"
)
_MEASURE_NAME = (
    r"(?i)(.*[\W_])?(age|year|month|week|day|hour|minute|time|dose|size|count|temp\w*|[txyz])s?([\W_].*)?"
)


def is_id(name: str, field: Cells | Column) -> bool:
    """Whether a column of words, or a typed one, identifies rows."""
    if len(field) < 3:
        return False
    named = re.fullmatch(_ID_NAME, name) is not None
    if isinstance(field, Cells):
        doubtful = len(field) < 10 * ENOUGH_ROWS and len(GAPS.intersection(field.words)) > 1
        return _are_names(field.words, len(field), named) and not doubtful
    if field.attribute.numbers is not None:
        return _is_index(field, named)
    values = field.attribute.values
    if len(values) < DISTINCT_SHARE * len(field):
        return False
    used = np.flatnonzero(np.bincount(field.data[field.data >= 0]))
    return _are_names([values[code] for code in used], len(field), named)


def _are_names(words: Sequence[str], rows: int, named: bool) -> bool:
    if rows >= ENOUGH_ROWS:
        return len(words) >= DISTINCT_SHARE * rows
    stems = {word.rstrip("0123456789") for word in words}
    numbered = rows > 8 and len(stems) == 1 and stems != {""}
    return len(words) == rows and (named or numbered)


def _may_be_a_run(numbers: NDArray[np.float64]) -> bool:
    first, last = float(numbers.min()), float(numbers.max())
    return last == first + len(numbers) - 1 and math.isclose(numbers.mean(), (first + last) / 2)


def _is_index(column: Column, named: bool) -> bool:
    rows = len(column)
    if not column.is_numeric and rows > len(column.attribute.values):
        return False
    numbers = column.numbers()
    # Most measurements give themselves away at once: by a fraction, a repeat or a wide range.
    head = numbers[:16].tolist()
    if not all(map(float.is_integer, head)):
        return False
    if not named and (len(set(head)) < len(head) or not _may_be_a_run(numbers)):
        return False
    distinct = distinct_numbers(numbers)
    if not np.isfinite(distinct).all() or (distinct % 1).any():
        return False
    if named:
        return len(distinct) >= DISTINCT_SHARE * rows
    if len(distinct) < rows or re.fullmatch(_MEASURE_NAME, column.name) or 1800 <= distinct[0] <= 2100:
        return False
    counts_rows = distinct[0] in (0, 1)
    running = bool((numbers == distinct).all())
    return (counts_rows or running) if rows >= ENOUGH_ROWS else (counts_rows and running and rows > 8)
