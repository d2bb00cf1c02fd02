"""Labels for bands that stay short, whatever the values."""

from dataclasses import replace
from itertools import pairwise
from math import floor

import numpy as np

from diav.core.attribute import Attribute, Kind
from diav.core.bands import Bands
from diav.core.column import Column
from diav.core.words import MISSING

LONGEST = 24


def labelled(bands: Bands, column: Column) -> Attribute:
    """The bands as an attribute, given some rows: `17–26` for whole numbers, `red, blue +3` for a list."""
    labels = list(bands.labels)
    if (
        bands.source.kind is Kind.NUMERIC
        and bands.source.scale is float
        and not (column.data[np.isfinite(column.data)] % 1).any()
    ):
        for band, (low, high) in enumerate(pairwise(map(floor, bands.cuts)), 1):
            span = f"{high}" if low + 1 >= high else f"{low + 1}{'–' if low >= -1 else ' to '}{high}"
            labels[band] = span + f" or {MISSING}" * labels[band].endswith(MISSING)
    elif bands.source.kind is Kind.NOMINAL:
        counts = np.bincount(column.levels(bands.source), minlength=bands.source.size)
        commonest: list[list[str]] = [[] for _ in labels]
        for level in np.argsort(-counts, kind="stable").tolist():
            commonest[bands.groups[level]].append(bands.source.labels[level])
        labels = [_shortened(values) for values in commonest]
    return (
        replace(bands.attribute, values=tuple(labels)) if len(set(labels)) == len(labels) else bands.attribute
    )


def is_shortened(label: str, values: list[str]) -> bool:
    """Whether a nominal band's label leaves out some of its values."""
    return len(label) != len(", ".join(values))


def _shortened(values: list[str]) -> str:
    if len(values) == 1 or len(", ".join(values[:LONGEST])) <= LONGEST:
        return ", ".join(values)
    shown = 1
    while len(", ".join(values[: shown + 1])) <= LONGEST - 4:
        shown += 1
    return f"{', '.join(values[:shown])} +{len(values) - shown:,}"
