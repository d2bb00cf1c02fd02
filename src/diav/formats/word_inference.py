"""Inferring a column of words: which cells are missing, which are spellings of one word, and their order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column, code_type, looked_up
from diav.core.errors import listing
from diav.core.schema.cells import MISSING_WORDS, PADDING, PANDAS_MISSING
from diav.core.schema.words import WordFormat
from diav.core.words import natural_order, to_number
from diav.formats.cells import BLANK, Cells, tidy_all, unguarded

_SCALES = (
    "none|vlow|v-low|very low|low|med|medium|moderate|normal|high|vhigh|v-high|very high|critical",
    "tiny|xs|small|s|med|medium|m|big|large|l|xl|huge|xxl",
    "none|mild|moderate|severe",
    "cold|cool|mild|warm|hot",
    "very bad|very poor|bad|poor|fair|average|good|very good|excellent",
    "never|rarely|seldom|sometimes|often|usually|always",
    "strongly disagree|disagree|neutral|agree|strongly agree",
    "mon|monday|tue|tuesday|wed|wednesday|thu|thursday|fri|friday|sat|saturday|sun|sunday",
    "jan|january|feb|february|mar|march|apr|april|may|jun|june|jul|july|aug|august|sep|september"
    "|oct|october|nov|november|dec|december",
)
_RANKS = [{word: rank for rank, word in enumerate(scale.split("|"))} for scale in _SCALES]


def file_words(name: str, cells: Cells) -> tuple[Column, str]:
    """A file's column as words with their format, and a note of any that were merged or taken as missing."""
    cells = cells.texts()
    tidied = tidy_all(cells.items)
    if cells.untyped and "'" in "".join(tidied):
        tidied = [*map(unguarded, tidied)]
    missing = MISSING_WORDS.intersection(tidied) - {"None"}
    if "NA" in missing and _are_abbreviations(set(tidied) - missing):
        missing -= {"NA"}
    usual = _usual_spellings(cells.respelled(tidied), missing)
    values = [None if word in missing else usual.get(word, word) for word in tidied]
    column = in_natural_order(name, values, cells.codes)

    notes = []
    if missing - BLANK:
        notes.append(f"has {listing(map(repr, sorted(missing - BLANK)))} read as missing")
    if usual:
        notes.append(f"has {listing((f'{typed!r} read as {word!r}' for typed, word in usual.items()), 4)}")
    return column.formatted(_format(cells.items, values)), " and ".join(notes)


def _format(written: Sequence[str], values: Sequence[str | None]) -> WordFormat:
    """The format under which each written cell gives its value."""
    meanings = {cell.strip(PADDING): value for cell, value in zip(written, values, strict=True)}
    meanings |= {value: value for value in values if value is not None}
    caseless = {cell.casefold(): value for cell, value in meanings.items()}
    format = WordFormat(
        ignore_case=all(caseless[cell.casefold()] == value for cell, value in meanings.items())
    )

    respelled = {cell: value for cell, value in meanings.items() if cell != value}
    spellings = {
        str(format.key(cell)): value
        for cell, value in respelled.items()
        if (cell not in MISSING_WORDS if value is None else format.key(cell) != format.key(value))
    }
    lost = sorted(
        {value for cell in PANDAS_MISSING & meanings.keys() if (value := meanings[cell]) is not None}
    )
    return format._replace(
        spellings=tuple(sorted(spellings.items())),
        lost_in_pandas=tuple(lost),
        blank=lost[0] if len(lost) == 1 and None not in values else None,
    )


def _are_abbreviations(words: set[str]) -> bool:
    capitals = {word for word in words if len(word) > 1 and word.isupper() and word.isalpha()}
    return 2 * len(capitals - {"YES", "NO", "TRUE", "FALSE"}) >= max(1, len(words))


def _usual_spellings(cells: Cells, missing: Collection[str]) -> dict[str, str]:
    """For each word or number that was typed in several ways, the commonest way."""
    whole = "".join(cells.items)
    if whole.isascii() and "." not in whole and len(set(map(str.lower, cells.items))) == len(cells.items):
        return {}
    groups: defaultdict[str, list[int]] = defaultdict(list)
    known = [(code, word) for code, word in enumerate(cells.items) if word not in missing]
    for code, word in known:
        # `1` and `1.0` are one number, but `1.1` and `1.10` may be two versions.
        key = re.sub(r"(?<=[0-9])\.0+$|(?<=[^\W\d]{3})\.$", "", word) if "." in word else word
        groups[unicodedata.normalize("NFKC", key).casefold()].append(code)
    if len(groups) == len(known):
        return {}
    answers = any(set(groups) == set(pair) for pair in ("yn", "tf", "mf"))
    counts, usual = np.bincount(cells.codes), {}
    for codes in groups.values():
        spellings = [cells.items[code] for code in codes]
        if len(codes) > 1 and (answers or _are_one_word(spellings)):
            best = spellings[counts[codes].argmax()]
            usual.update({word: best for word in spellings if word != best})
    return usual


def _are_one_word(spellings: Sequence[str]) -> bool:
    """Letter case carries the meaning in short codes (`mW`, `MW`) and in genotypes (`AaBb`, `AABB`)."""
    word = spellings[0].casefold()
    if to_number(word) is not None or word in ("no", "ok", "on", "up"):
        return True
    ordinary = (text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in spellings)
    return len(word) > 2 and word[::2] != word[1::2] and all(ordinary)


def in_natural_order(name: str, words: Sequence[str | None], codes: NDArray[np.integer]) -> Column:
    """A nominal column of `words[code]`, with a scale such as low, medium, high in its own order."""
    distinct = frozenset(words) - {None}
    values = _cached_order(distinct) if len(distinct) < 100 else _order(distinct)
    position: dict[str | None, int] = dict(zip(values, range(len(values)), strict=True))
    position[None] = -1
    table = np.array([*map(position.__getitem__, words), -1], code_type(len(values)))
    return Column.from_codes(name, values, looked_up(table, codes))


def _order(words: frozenset[Any]) -> list[str]:
    values = natural_order(words)
    for rank in _RANKS:
        if all(value.lower() in rank for value in values):
            return sorted(values, key=lambda value: rank[value.lower()])
    return values


_cached_order = lru_cache(256)(_order)  # The columns of a wide table tend to share their values.


def label_type(classes: Sequence[str]) -> str:
    """`bool`, `int` or `float` if a file's classes all spell different such values, as pandas would find."""
    if {label.lower() for label in classes} <= {"true", "false"}:
        return "bool"
    numbers = {to_number(label) for label in classes}
    if (
        None in numbers
        or len(numbers) < len(classes)
        or any(re.match(r"[+-]?0[0-9]", label) for label in classes)
    ):
        return ""
    return "int" if all(re.fullmatch(r"[+-]?[0-9]{1,18}", label) for label in classes) else "float"
