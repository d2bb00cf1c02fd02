"""Orange's `.tab`: tab-separated text under three lines that give names, types and roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diav.core.errors import DiavError
from diav.core.examples import Origin
from diav.formats import infer
from diav.formats.cells import (
    MOST_EMPTY_CELLS,
    CellError,
    Field,
    Untyped,
    cells_in,
    distinct_names,
    tidy_all,
)
from diav.formats.sheet import Sheet, at_lines
from diav.formats.split import Dialect, Row, columns_of, rows_of

_TYPES = {"c": "continuous", "d": "discrete", "s": "string", "t": "time", "text": "string"}
_ROLES = {"c": "class", "m": "meta", "i": "ignore", "w": "weight"}


@dataclass(frozen=True)
class Headings:
    """Each column's name, type and roles, and the line below them."""

    names: list[str]
    kinds: list[str]
    roles: list[set[str]]
    next_line: int


def _listed(text: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", text) if word]


def find_headings(sample: Sequence[Row]) -> Headings | None:
    """Orange's three lines among a file's first rows, if they are there. The last two may be empty."""
    rows = [tidy_all(cells) for _, cells in sample[:12]]
    for at in range(len(rows) - 2):
        names, second, third = rows[at : at + 3]
        if sum(map(bool, names)) < 2:
            continue
        for kinds, flags, lines in ((second, third, 3), (second, [], 2), ([], second, 2)):
            if _declare(kinds, flags, sample[at + lines : at + 30]):
                padding = [""] * len(names)
                roles = [_roles(cell) for cell in (flags + padding)[: len(names)]]
                kinds = [_TYPES.get(kind, kind) for kind in (kinds + padding)[: len(names)]]
                return Headings(names, kinds, roles, sample[at + lines - 1][0] + 1)
    return None


def _roles(flags: str) -> set[str]:
    return {_ROLES.get(flag, flag) for flag in _listed(flags) if "=" not in flag}


def _declare(kinds: list[str], flags: list[str], below: Sequence[Row]) -> bool:
    """Whether two rows are types and roles. Data can spell those by chance, but then does so again."""
    keywords = sum(map({*_TYPES, *_TYPES.values()}.__contains__, kinds))
    if not keywords and "class" not in flags:
        return False
    lists = sum(" " in kind for kind in kinds)
    flagged = [roles for roles in map(_roles, flags) if roles]
    if not set().union(*flagged) <= set(_ROLES.values()):
        return False
    if flagged and (keywords + lists > len(kinds) / 2 or not kinds):
        convincing = (keywords > 0 and len(flagged) < len(kinds)) or "class" in flags
        convincing = convincing and (bool(kinds) or len(flagged) < len(flags))
    else:
        convincing = not flags and keywords > 1 and keywords + lists == sum(map(bool, kinds))
    again = (
        cell and cell == other
        for row in (kinds, flags)
        for _, cells in (below if convincing else ())
        for cell, other in zip(row, cells, strict=False)
    )
    return convincing and ((len(kinds) > 2 and "class" in flags) or not any(again))


def read_orange(data: bytes, dialect: Dialect, headings: Headings) -> Sheet:
    """Read the UTF-8 rows under Orange's headings."""
    width = max(at for at, name in enumerate(headings.names, 1) if name)
    names, kinds, roles = distinct_names(headings.names[:width]), headings.kinds, headings.roles[:width]
    if (data.count(b"\n") or data.count(b"\r")) * width > MOST_EMPTY_CELLS + len(data):
        raise DiavError(
            f"its rows stop early, and leave out more than {MOST_EMPTY_CELLS:,} cells. Keep fewer columns."
        )
    # Orange lets a row stop early when the rest of it is missing.
    rows = (
        (line, row + [""] * (width - len(row))) for line, row in rows_of(data, dialect, headings.next_line)
    )
    columns, line_of = columns_of(rows, width)
    with at_lines(line_of):
        fields = dict(zip(names, map(_field, names, kinds, columns), strict=True))
        having = {
            role: [name for name, own in zip(names, roles, strict=True) if role in own]
            for role in _ROLES.values()
        }
        weights = None
        for name in having["weight"][:1]:
            weights = infer.declared_numbers(name, columns[names.index(name)]).numbers
            if not (valid := np.isfinite(weights) & (weights >= 0)).all():
                raise CellError(f"the weight in {name!r} must be a number from 0 up.", int(valid.argmin()))
    left_out = {
        **dict.fromkeys(having["class"][1:], "another class"),
        **dict.fromkeys(having["meta"], "meta"),
        **dict.fromkeys(having["ignore"], "ignored"),
        **dict.fromkeys(having["weight"], "weight"),
    }
    target = next(iter(having["class"]), None)
    return Sheet(fields, Origin(left_out=left_out), declared_target=target, weights=weights, line_of=line_of)


def _field(name: str, kind: str, source: Untyped) -> Field:
    cells = cells_in(source)
    cells = cells.respelled("" if word == "~" else word for word in cells.words)
    if kind == "continuous":
        return infer.declared_numbers(name, cells)
    if kind in ("discrete", "string"):
        return infer.labels(name, cells)[0]
    return (
        cells
        if kind in ("", "time")
        else infer.declared_words(name, cells, list(dict.fromkeys(_listed(kind))))
    )
