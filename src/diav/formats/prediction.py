"""Reading the rows that a model is to predict, which is the same for a file and for a frame."""

from dataclasses import replace

import numpy as np

from diav.core.column import Column
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.schema.cells import is_missing
from diav.core.space import Space
from diav.core.words import Vocabulary
from diav.formats.cells import cells_in
from diav.formats.known_columns import refuse_wrong_column
from diav.formats.sheet import Sheet


def rows_to_predict(sheet: Sheet, model: Model, wanted: Space | None = None) -> Examples:
    """Some columns, by default the tested ones, read by the model's formats. No other is looked at.

    A table that is `like` the training one also gives its classes, if it has them.
    """
    names, wanted = list(sheet.fields), model.tested if wanted is None else wanted
    vocabulary = Vocabulary(names)
    needed = {names[at] for at in map(vocabulary.find, wanted.names) if at is not None}
    unused = [name for name in names if name not in needed]
    if sheet.like and model.target.name not in model.space.names:
        examples = sheet.examples(model.target.name, unused, attributes=[*wanted, model.target])
    else:
        examples = sheet.examples(False, unused, attributes=wanted.attributes)
    if not examples.columns:  # The rows must still be counted.
        examples = replace(examples, columns=(Column.from_numbers("row", np.zeros(len(sheet))),))
    with located(sheet.origin.source):
        for attribute in model.tested:
            if (at := vocabulary.find(attribute.name)) is not None:
                refuse_wrong_column(attribute, examples[names[at]])
    return examples


def refuse_lost_words(sheet: Sheet, model: Model, examples: Examples) -> None:
    """pandas reads `None` and `NA` as NaN. If training had those and gaps too, a NaN could be either."""
    names = list(sheet.fields)
    for at, attribute in enumerate(model.tested):
        format = attribute.word_format
        if attribute.numbers is not None or not format.lost_in_pandas or format.blank is not None:
            continue
        tested = examples.like(model.tested.attributes)
        cells = cells_in(sheet.fields[names[Vocabulary(names).find(attribute.name) or 0]])
        rows = np.flatnonzero(np.array([*map(is_missing, cells.items)])[cells.codes])
        gaps = tested.take(rows)
        for word in format.lost_in_pandas:
            if not len(rows) or cells.may_hold(word).any():
                continue
            filled = Column.from_words(attribute.name, [word] * len(rows)).like(attribute)
            other = replace(gaps, columns=(*gaps.columns[:at], filled, *gaps.columns[at + 1 :]))
            if (differs := model.predict_codes(gaps) != model.predict_codes(other)).any():
                raise DiavError(
                    f"row {rows[differs.argmax()] + 1} has no {attribute.name!r}, and its answer would "
                    f"differ if that was {word!r}, which pandas reads as missing. "
                    'Read the file with keep_default_na=False, or give a missing value as "".'
                )
