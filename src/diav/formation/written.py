"""Filling the gaps of a table as it was written, so that every other cell stays as it is."""

from dataclasses import replace
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np

from diav.core.column import Column
from diav.core.examples import Examples
from diav.core.moments import moment_number, read_moment
from diav.core.schema.cells import cell_text, number_text
from diav.core.schema.numerals import NumberFormat
from diav.formation.hierarchy import Hierarchy
from diav.formats.cells import Cells, cells_in
from diav.formats.sheet import Sheet


def filled_sheet(tree: Hierarchy, sheet: Sheet, examples: Examples) -> tuple[Sheet, int]:
    """The sheet with a guess in each gap of the examples read from it, and how many those are."""
    fields, total = dict(sheet.fields), 0
    for name, (rows, values) in tree.fillings(examples).items():
        if name not in examples.space.names:
            continue
        read, words = examples[name], cells_in(fields[name]).rows_as_text()
        gaps = read.gaps()  # A value that is new to the hierarchy is no gap.
        guesses = {
            row: v for row, v in zip(rows.tolist(), values, strict=True) if gaps[row] and v is not None
        }
        if guesses:
            for row, word in zip(guesses, _spelled(list(guesses.values()), read, words), strict=True):
                words[row] = word
            fields[name], total = replace(Cells.of(words), untyped=True), total + len(guesses)
    return replace(sheet, fields=fields), total


def _spelled(values: list[Any], read: Column, words: list[str]) -> list[str]:
    """Guesses as text. A number borrows the nearest cell, with its unit and its digits, if that is near.

    So does a date, however far, unless the column spells dates as `2024-01-31`.
    """
    if any(isinstance(value, datetime) for value in values):
        if not read.attribute.dated or all(map(read_moment, compress(words[:100], ~read.gaps()))):
            return [cell_text(value) for value in values]
        values = [moment_number(value) if isinstance(value, datetime) else value for value in values]
    if read.attribute.numbers is None or read.gaps().all():
        return [number_text(float(f"{v:.6g}")) if isinstance(v, float) else cell_text(v) for v in values]
    numbers = read.numbers()
    rows = np.argsort(numbers)[: np.count_nonzero(~read.gaps())]
    rising = numbers[rows]
    finite = rising[np.isfinite(rising)]
    near = finite.std() / 10 if len(finite) else 0
    places = next((places for places in range(12) if (finite.round(places) == finite).all()), None)

    def spell(value: float) -> str:
        at = int(np.searchsorted(rising, value))
        nearest = min(rows[max(at - 1, 0) : at + 1], key=lambda row: abs(numbers[row] - value))
        if read.attribute.scale is not float or abs(numbers[nearest] - value) <= near:
            return words[int(nearest)]
        text = number_text(float(f"{value:.6g}") if places is None else round(value, places))
        return text.replace(".", ",") if comma else text

    comma = isinstance(format := read.attribute.format, NumberFormat) and format.decimal == ","
    return [cell_text(value) if isinstance(value, str) else spell(value) for value in values]
