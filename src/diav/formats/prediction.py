"""Reading the rows that a model is to predict, which is the same for a file and for a frame."""

from dataclasses import replace

import numpy as np

from diav.core.column import Column
from diav.core.errors import DiavError, located
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.space import Space
from diav.core.words import Vocabulary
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
    if sheet.like:
        examples = sheet.examples(model.target.name, unused, attributes=[*wanted, model.target])
    else:
        examples = sheet.examples(False, unused, attributes=wanted.attributes)
    if not examples.columns:  # The rows must still be counted.
        examples = replace(examples, columns=(Column.from_numbers("row", np.zeros(len(sheet))),))
    with located(sheet.origin.source):
        for attribute in model.tested:
            if (at := vocabulary.find(attribute.name)) is not None:
                refuse_wrong_column(attribute, examples[names[at]])
        if sheet.context.typed:
            _refuse_lost_words(model, examples)
    return examples


def _refuse_lost_words(model: Model, examples: Examples) -> None:
    """pandas reads `None` and `NA` as NaN. If a file had them as values, a gap in a frame could be either."""
    for at, attribute in enumerate(model.tested):
        format = attribute.word_format
        if attribute.numbers is not None or not format.lost_in_pandas or format.blank is not None:
            continue
        examples = examples.like(model.tested.attributes)
        rows = np.flatnonzero(examples.columns[at].gaps())
        gaps = examples.take(rows)
        for word in format.lost_in_pandas if len(rows) else ():
            filled = Column.from_words(attribute.name, [word] * len(rows)).like(attribute)
            other = replace(gaps, columns=(*gaps.columns[:at], filled, *gaps.columns[at + 1 :]))
            if (differs := model.predict_codes(gaps) != model.predict_codes(other)).any():
                raise DiavError(
                    f"row {rows[differs.argmax()] + 1} has no {attribute.name!r}, and its answer would "
                    f"differ if that was {word!r}, which pandas reads as missing. "
                    'Read the file with keep_default_na=False, and give a missing value as "".'
                )
