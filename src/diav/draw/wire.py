"""Parts of a scene as the JSON that the view paints. Positions that may pass 2^53 are decimal strings."""

import base64
import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from diav.core.words import printable
from diav.draw.facts import Flags
from diav.draw.layout import Layout
from diav.draw.scene import Entry, Fill, Marks, Panel, Section, Strip
from diav.draw.theme import BLANK, ink_on

Json = dict[str, Any]


def tile(panel: Panel, legend: Sequence[Section] = ()) -> Json:
    """A panel's cells. Fills and marks are named after the lines of the legend that show them."""
    names = _names(legend)
    width = 1 if len(panel.palette) <= 1 << 8 else 2 if len(panel.palette) <= 1 << 16 else 4
    fills = np.ascontiguousarray(panel.fills, f"<u{width}")
    return {
        "rows": ["0", str(fills.shape[0])],
        "columns": ["0", str(fills.shape[1])],
        "shape": list(fills.shape),
        "width": width,
        "fills": _packed(fills.tobytes()) if fills.size > 1 else int(fills[0, 0]),
        "palette": [_fill(fill, names.get(fill)) for fill in panel.palette],
        "marks": [marks(each, names.get((each.symbol, each.colour))) for each in panel.marks],
        "outlines": [
            {
                "rows": o.rows.tolist(),
                "columns": o.columns.tolist(),
                "colour": o.colour,
                "dashes": [*o.dashes],
            }
            for o in panel.outlines
        ],
        "dots": None if panel.dots is None else panel.dots.round(3).ravel().tolist(),
    }


def marks(each: Marks, name: str | None = None) -> Json:
    """One symbol and its cells, in order."""
    style = {"symbol": each.symbol, "size": each.size, "at": [*each.at], "colour": each.colour}
    return style | {"bold": each.bold, "name": name, "cells": np.sort(each.cells).tolist()}


def strip(each: Strip) -> Json:
    """Labels with the edges of their runs."""
    runs = {"edges": each.edges.tolist(), "levels": each.levels.tolist()}
    return {"name": each.name, "labels": [*each.labels]} | runs


def nested_strips(layout: Layout, indices: Sequence[int]) -> list[Json]:
    """Labels that repeat in turn, each for `step` cells, along a side of any length."""
    side = layout.space.select(layout.space.names[at] for at in indices)
    return [
        {"name": printable(each.name), "labels": [*map(printable, each.labels)], "step": str(step)}
        for each, step in zip(side, side.strides, strict=True)
    ]


def outline(layout: Layout, cube: Flags) -> Json:
    """For each strip of each side, which of its labels a cube allows, or null for all of them."""
    parts = layout.space.parts
    sides = {"rows": layout.row_indices, "columns": layout.column_indices}
    missed = any(not cube[parts[at]][level] for at, level in layout.fixed.items())
    return {"empty": missed or not all(cube[part].any() for part in parts)} | {
        side: [None if cube[parts[at]].all() else cube[parts[at]].astype(int).tolist() for at in indices]
        for side, indices in sides.items()
    }


def section(each: Section, premises: Sequence[str]) -> Json:
    """Part of the legend. A line that quotes one of the premises gets its position as `rule`."""
    scale = each.scale and {"colours": [f.colour for f in each.scale.fills], "labels": [*each.scale.labels]}
    entries = [_entry(entry, premises) for entry in each.shown]
    return {"heading": each.heading, "listed": each.listed, "scale": scale, "entries": entries}


def _entry(entry: Entry, premises: Sequence[str]) -> Json:
    quoted = re.search(r"\[.*\]", entry.text)
    premise = quoted[0].replace("] [", "][") if quoted else None
    rule = premises.index(premise) if premise in premises else None
    return {"text": entry.text, "sample": entry.sample and tile(entry.sample), "rule": rule}


def _fill(fill: Fill, name: str | None) -> Json:
    extras = {"parts": [[*part] for part in fill.parts], "name": name}
    return {"colour": fill.colour, "ink": ink_on(fill.colour)} | {k: v for k, v in extras.items() if v}


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 3)).decode()


def _names(legend: Sequence[Section]) -> dict[object, str]:
    """The legend's words for each fill and symbol, without their counts."""
    names: dict[object, str] = {}
    for entry in (entry for each in legend for entry in each.entries):
        if (sample := entry.sample) is None or sample.outlines or sample.dots is not None:
            continue
        key = (sample.marks[0].symbol, sample.marks[0].colour) if sample.marks else sample.palette[0]
        if key != BLANK:
            names.setdefault(key, re.sub(r"\s+\([0-9][^()]*\)$", "", entry.text))
    return names
