"""Encoded rows as plain values, for the learners that match one cell at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.formation.stream import Encoder, Rows, Value

Cell = Value | float | None
"""A float is a measurement, `None` is a gap, and anything else is a word."""


def cells_of(rows: Rows, encoder: Encoder, activity: str) -> Iterator[list[Cell]]:
    """Each row's cells, in the order of the attributes."""
    values, places = encoder.values, [known.index for known in encoder.quantities]
    for chunk in map(rows.take, encoder.pieces(len(rows.features), activity)):
        for features, numbers in zip(chunk.features.tolist(), chunk.numbers.tolist(), strict=True):
            cells: list[Cell] = [None if feature < 0 else values[feature] for feature in features]
            for place, number in zip(places, numbers, strict=True):
                if number == number:
                    cells[place] = number
            yield cells


def checked(cell: Any) -> Cell:
    """A cell from a saved file."""
    if cell is None or isinstance(cell, str | int | float):
        return cell
    raise ValueError("a cell holds neither a word nor a number")


def padded(paths: list[list[int]]) -> NDArray[np.int32]:
    """Paths of any lengths as one array, with -1 after the end of each."""
    depth = max(map(len, paths), default=1)
    return np.array([path + [-1] * (depth - len(path)) for path in paths], np.int32).reshape(-1, depth)
