"""Orange's `.tab`: text under three lines of names, types and roles, or under names like `cD#play`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from diav.core.errors import DiavError
from diav.core.examples import Origin
from diav.formats.cells import MOST_EMPTY_CELLS, Cells, Field, distinct_names, tidy_all
from diav.formats.declared import declared_numbers, declared_weights, declared_words
from diav.formats.sheet import Sheet, at_lines
from diav.formats.split import Dialect, Row, columns_of, of_width, rows_of
from diav.formats.word_inference import file_words

_TYPES = {"c": "continuous", "d": "discrete", "s": "string", "t": "time", "text": "string"}
_TYPE_WORDS = {*_TYPES, *_TYPES.values()}
_ROLES = {"c": "class", "m": "meta", "i": "ignore", "w": "weight"}
_FLAGGED_NAME = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(.+)")
_MISSING = ("", "?", "~", ".", "NA", "nan")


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
    if rows and (headings := _flagged_names(rows[0], sample[0][0])):
        return headings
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


def _flagged_names(names: list[str], line: int) -> Headings | None:
    """The headings of one line, in which letters before `#` give a column's type and role."""
    matches = [*map(_FLAGGED_NAME.fullmatch, names)]
    flags = [match[1] if match else "" for match in matches]
    if sum(map(bool, flags)) < 2 and not any(len(letters) == 2 for letters in flags):
        return None
    return Headings(
        [match[2] if match else name for name, match in zip(names, matches, strict=True)],
        [_TYPES.get(letters.strip("cmiw").lower(), "") for letters in flags],
        [_roles(letters.strip("CDST")) for letters in flags],
        line + 1,
    )


def _lists_values(kinds: list[str], below: Sequence[Row]) -> bool:
    """Whether each cell of a row is a type or lists the values below it, and some are lists."""
    if not any(" " in kind for kind in kinds):
        return False
    lists = [(at, {*_listed(kind), *_MISSING}) for at, kind in enumerate(kinds) if kind not in _TYPE_WORDS]
    has_several = any(len(_listed(kinds[at])) > 1 for at, _ in lists)
    fits = all(cells[at].strip() in values for _, cells in below for at, values in lists if at < len(cells))
    return has_several and len(below) > 1 and fits


def _roles(flags: str) -> set[str]:
    return {_ROLES.get(flag, flag) for flag in _listed(flags) if "=" not in flag}


def _declare(kinds: list[str], flags: list[str], below: Sequence[Row]) -> bool:
    """Whether two rows are types and roles. Data can spell those by chance, but then does so again."""
    if not flags and _lists_values(kinds, below):
        return True
    keywords = sum(map(_TYPE_WORDS.__contains__, kinds))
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
    columns, line_of = columns_of(of_width(rows, width), width)
    with at_lines(line_of):
        fields = dict(zip(names, map(_field, names, kinds, columns), strict=True))
        having = {
            role: [name for name, own in zip(names, roles, strict=True) if role in own]
            for role in _ROLES.values()
        }
        weights = None
        for name in having["weight"][:1]:
            weights = declared_weights(name, fields[name])
    texts = [name for name, kind in zip(names, kinds, strict=False) if kind == "string"]
    left_out = {
        **{name: "meta" for name in texts if name not in having["class"]},
        **dict.fromkeys(having["class"][1:], "another class"),
        **dict.fromkeys(having["meta"], "meta"),
        **dict.fromkeys(having["ignore"], "ignored"),
        **dict.fromkeys(having["weight"], "weight"),
    }
    target = next(iter(having["class"]), None)
    return Sheet(fields, Origin(left_out=left_out), declared_target=target, weights=weights, line_of=line_of)


def _field(name: str, kind: str, source: Cells) -> Field:
    cells, listed = replace(source, untyped=True).tidied(), _listed(kind)
    cells = cells.respelled("" if word in _MISSING and word not in listed else word for word in cells.items)
    if kind == "continuous":
        return declared_numbers(name, cells)
    if kind in ("discrete", "string"):
        return file_words(name, cells)[0]
    return cells if kind in ("", "time") else declared_words(name, cells, list(dict.fromkeys(listed)))
