"""Columns whose file declares their type, as ARFF, C4.5 and Orange do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column, code_type, looked_up
from diav.core.errors import CellError, unknown
from diav.core.schema.cells import MISSING_WORDS
from diav.core.words import Vocabulary
from diav.formats.cells import Cells, Field, Written, tidy
from diav.formats.inference import PLAIN_TEXT, Context
from diav.formats.known_columns import read_as


def declared_words(name: str, cells: Cells, values: Sequence[str], kind: Kind = Kind.NOMINAL) -> Column:
    """A column whose values its file lists."""
    exact, tidied = {value: code for code, value in enumerate(values)}, Vocabulary([*map(tidy, values)])
    table = []
    for word in cells.items:
        code = exact[word] if word in exact else tidied.find(tidy(word))
        if code is None and tidy(word) not in MISSING_WORDS:
            raise cells.error(word, unknown(f"a declared value of {name!r}", tidy(word), values).message)
        table.append(-1 if code is None else code)
    codes = looked_up(np.array(table, code_type(len(values))), cells.codes)
    return Column.from_codes(name, values, codes, kind)


def declared_numbers(name: str, field: Written) -> Column:
    """A column that its file says is numeric."""
    column = read_as(Attribute.numeric(name), field)
    return Column(replace(column.attribute, format=None), column.data)


def declared_weights(
    name: str, field: Field, context: Context = PLAIN_TEXT, role: str = "weight"
) -> NDArray[np.float64]:
    """A column that gives each row's `weight` or its `count`."""
    weights = read_as(Attribute.numeric(name), field, context).numbers()
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        raise CellError(
            f"the {role} in {name!r} must be a number from 0 up. Correct it.", int(valid.argmin())
        )
    return weights
