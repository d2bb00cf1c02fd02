"""Recognising columns that name the rows rather than describe them."""

import re

import numpy as np

from diav.core.column import Column, distinct_numbers
from diav.core.schema.numerals import NumberFormat

ENOUGH_ROWS = 20
"""In a shorter table any column may be all different by chance, so its name or form must say more."""
DISTINCT_SHARE = 0.9
_ROWS_AN_ID = 20
"""A column that is named as an id is one if its values have no more rows each, as a customer's orders do."""

_ID_NAME = r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*)|.*[a-z](Id|ID)"
_PERSON = r"customer|client|user|patient|subject|member|account|employee|student|person|order|invoice"
_PERSON_NUMBER = rf"(?i)(.*[\W_])?({_PERSON})[\W_]?(no|nr|num|number|key|code|ref)\.?"
_PERSON_NAME = rf"(?i)(.*[\W_])?(({_PERSON})([\W_]?name)?|e?-?mail([\W_]?address)?|phone)"
"""Under such a name, words are ids, but numbers may be counts."""
_COUNTER_NAME = (
    r"(?i)index|idx|no\.?|nr\.?|#|key|serial"
    r"|row([\W_]?(no|num|number|names?))?|unnamed: 0|__index_level_\d+__"
)
"""Names of row numbers, some of which also name measurements: `NO` is a gas, and `index` may be a price."""
_CODE_NAME = (
    r"(?i).*(zip|post|plz|code|fips|phone|account|acct|sku|isbn|ssn).*|(.*[\W_])?(no|nr|num|number)\.?"
)
_MEASURE_NAME = (
    r"(?i)(.*[\W_])?(age|year|month|week|day|hour|minute|time|dose|size|count|temp\w*|[txyz]"
    r"|rank(ing)?|pos(ition)?|place|seed|score|level)s?([\W_].*)?|.*[a-z]Rank"
)


def is_code_name(name: str) -> bool:
    """Whether a column's name says that its digits are labels."""
    return any(re.fullmatch(pattern, name) for pattern in (_ID_NAME, _COUNTER_NAME, _CODE_NAME))


def is_id(name: str, column: Column) -> bool:
    """Whether a column identifies rows, or holds free text, by its name and its values."""
    attribute = column.attribute
    fewest_values = min(ENOUGH_ROWS * DISTINCT_SHARE, len(column))
    has_few_values = not column.is_numeric and len(attribute.values) < fewest_values
    if len(column) < 3 or has_few_values or attribute.scale is not float:
        return False
    is_named = bool(re.fullmatch(_ID_NAME, name) or re.fullmatch(_PERSON_NUMBER, name))
    if attribute.numbers is not None:
        return _is_numeric_id(column) if is_named else _is_named_counter(column)
    rows = int(np.count_nonzero(column.data >= 0)) if attribute.missing else len(column)
    if len(attribute.values) * _ROWS_AN_ID < rows:
        return False
    counts = np.bincount(column.data[column.data >= 0])
    distinct = int(np.count_nonzero(counts))
    if rows >= ENOUGH_ROWS:
        # Words with under two rows each can only be memorised, unless one of them is common.
        are_rare = distinct > 2 * ENOUGH_ROWS and 2 * distinct > rows > 10 * counts.max()
        are_people = bool(re.fullmatch(_PERSON_NAME, name)) or all(
            "@" in word for word in attribute.values[:9]
        )
        return are_rare or _are_distinct(distinct, rows, is_named or are_people)
    stems = {value.rstrip("0123456789") for value in attribute.values}
    is_numbered = rows > 8 and len(stems) == 1 and stems != {""}
    return distinct == len(column) and (is_named or is_numbered or bool(re.fullmatch(_COUNTER_NAME, name)))


def _are_distinct(distinct: int, rows: int, is_named: bool) -> bool:
    if distinct >= DISTINCT_SHARE * rows:
        return True
    return is_named and distinct > 2 * ENOUGH_ROWS and distinct * _ROWS_AN_ID >= rows


def _is_numeric_id(column: Column) -> bool:
    distinct = distinct_numbers(column.numbers())
    are_whole = np.isfinite(distinct).all() and not (distinct % 1).any()
    return bool(are_whole) and _are_distinct(len(distinct), len(column), is_named=True)


def _is_named_counter(column: Column) -> bool:
    """Whether a column such as `No.` holds row numbers: whole ones that rise, or that leave none out."""
    if not re.fullmatch(_COUNTER_NAME, column.name):
        return False
    numbers = column.numbers()
    distinct = distinct_numbers(numbers)
    if len(distinct) < len(numbers) or not np.isfinite(distinct).all() or (distinct % 1).any():
        return False
    says_row = re.match(r"(?i)row|unnamed|__", column.name) is not None
    return says_row or bool((numbers == distinct).all()) or distinct[-1] - distinct[0] == len(distinct) - 1


def counts_rows(column: Column) -> bool:
    """Whether a column goes up by one from each row to the next, and is not named as a measurement."""
    if (
        not column.is_numeric
        or column.data[-1] - len(column) + 1 != column.data[0]
        or column.attribute.scale is not float
        or re.fullmatch(_MEASURE_NAME, column.name)
    ):
        return False
    if isinstance(column.attribute.format, NumberFormat) and column.attribute.format.unit:
        return False
    first = float(column.data[0])
    if not first.is_integer() or 1800 <= first <= 2100:
        return False
    return bool((np.diff(column.data) == 1).all()) and (len(column) >= ENOUGH_ROWS or first in (0, 1))
