"""What a column of text holds: numbers, dates or words, and which cells are missing.

Everything is decided on a column's distinct words, so a long table costs no more than a short one.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import Column, code_type, looked_up
from diav.core.errors import listing, unknown
from diav.core.words import Vocabulary, natural_order, to_number
from diav.formats import dates, numerals
from diav.formats.cells import Cells, Numerals, Untyped, cells_in, tidy

BLANK = frozenset(["", "?"])
GAPS = BLANK | {
    *("NA", "N/A", "n/a", "N/a", "NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "<NA>", "\\N", "(null)"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
}
"""Missing in any column, except that `NA` is a word among other abbreviations."""
_GAPS_AMONG_NUMBERS = frozenset(["na", "n.a.", "n.a", "n/a", "nan", "-", "--", "---", "–", "—", ".", ".."])
_GAPS_AMONG_MEASUREMENTS = frozenset(["none", "missing", "unknown", "nil", "n.d.", "(blank)"])
_LOOSE_GAPS = _GAPS_AMONG_NUMBERS | _GAPS_AMONG_MEASUREMENTS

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

Reading = tuple[Column, str]
"""A column, and what was decided on the user's behalf in reading it (or nothing)."""


def is_gap(word: str) -> bool:
    """Whether a word would be missing in a column of measurements."""
    return word in GAPS or word.lower() in _LOOSE_GAPS


def quantities(name: str, cells: Cells, decimal: str | None = None, expected: bool = False) -> Reading | None:
    """The column as numbers, if it holds numbers or dates. If they are `expected`, a few are enough."""
    known = [word for word in cells.words[:200] if not is_gap(word)]
    # The first words are enough to give most columns away.
    if not any(map(str.isdigit, "".join(known))) or not all(map(_may_be_quantity, known)):
        return None
    known = [word for word in cells.words if not is_gap(word)]
    named_gaps = any(word.lower() in _GAPS_AMONG_MEASUREMENTS for word in cells.words)
    if not expected and (numerals.are_codes(known) or (named_gaps and not numerals.is_measurement(known))):
        return None
    note = unit = ""
    if (numbers := _numbers(name, cells, known, decimal)) is None:
        if (found := _dates_or_amounts(name, cells, known, decimal, expected)) is None:
            return None
        numbers, unit = found
        note = f"is read as numbers, without the unit {unit!r}" if unit else dates.NOTE
    table = np.full(len(cells.words), np.nan)
    table[[not is_gap(word) for word in cells.words] if len(known) < len(table) else slice(None)] = numbers
    column = Numerals(table, lambda: cells, note, codes=cells.codes).column(name)
    return Column(replace(column.attribute, unit=unit), column.data) if unit else column, note


def _may_be_quantity(word: str) -> bool:
    return not word[:1].isalpha() or numerals.is_number(word) or dates.read_date(word) is not None


def _numbers(name: str, cells: Cells, words: list[str], decimal: str | None) -> NDArray[np.float64] | None:
    plain = numerals.plain_numbers(words)
    if plain is not None and (decimal in (".", None) or "." not in "".join(words)):
        return plain
    if not (marks := numerals.fitting_marks(words)):
        return plain
    doubtful = next((word for word in words if "," in word or (decimal and "." in word)), None)
    if len(marks) == 2 and doubtful and decimal not in marks:
        raise cells.error(
            next(word for word in cells.words if doubtful in word),
            f"{doubtful!r} in {name!r} could be {numerals.read_number(doubtful, '.'):g} or "
            f"{numerals.read_number(doubtful, ','):g}. Give the decimal mark with --decimal . or --decimal , "
            "(decimal= in Python), or save the numbers without thousands separators.",
        )
    mark = decimal if decimal in marks else marks[0]
    return np.array([numerals.read_number(word, mark) for word in words])


def _dates_or_amounts(
    name: str, cells: Cells, words: list[str], decimal: str | None, expected: bool
) -> tuple[NDArray[np.float64], str] | None:
    """The numbers and their unit. Dates have none."""
    readings = dates.date_readings(words)
    if len(readings) == 2:
        word = next(word for word, one, other in zip(words, *readings, strict=True) if one != other)
        raise cells.error(
            word,
            f"the date {word!r} in {name!r} could have the day or the month first. "
            "Write dates as 2024-01-31, or leave the column out with --ignore.",
        )
    if readings:
        return dates.date_numbers(readings[0]), ""
    if (amounts := numerals.without_unit(words)) and (expected or numerals.is_measurement(amounts[0])):
        digits, unit = amounts
        bare = dict(zip(words, digits, strict=True))
        numbers = _numbers(
            name, cells.respelled(bare.get(word, word) for word in cells.words), digits, decimal
        )
        if numbers is not None:
            return numbers, unit
    return None


def refuse_stray_words(name: str, cells: Cells) -> None:
    """Stop at a few words among measurements or dates, which would turn them all into labels or ids."""
    if len(cells.words) < 4 or (found := _usual_quantity(cells.words[:20])) is None:
        return
    what, fits = found
    known = {word: code for code, word in enumerate(cells.words) if not is_gap(word)}
    strays = list(filterfalse(fits, known))
    usual = list(known.keys() - strays)
    if not numerals.is_measurement(usual) or numerals.are_codes(usual):
        return
    remedy = "Correct it, or use --ignore to leave the column out or --keep to read it as words."
    counts = np.bincount(cells.codes)
    if not strays and fits is numerals.is_number and not numerals.fitting_marks(usual):
        word = next(word for word in known if numerals.read_number(word, ".") is None)
        raise cells.error(word, f"{name!r} mixes decimal points with commas, as in {word!r}. {remedy}")
    if not strays and fits is dates.is_date:
        word = next(word for word in known if dates.read_date(word) is None)
        raise cells.error(word, f"{name!r} has the day first in some dates, but not in {word!r}. {remedy}")
    if strays and counts[[known[word] for word in strays]].sum() <= max(1, len(cells) // 10):
        raise cells.error(strays[0], f"{name!r} holds {what}, but here it has {strays[0]!r}. {remedy}")


def _usual_quantity(first: Sequence[str]) -> tuple[str, Callable[[str], bool]] | None:
    """What a column's first words mostly are, and the test for one of those."""
    if 2 * sum(map(dates.is_date, first)) > len(first):
        return "dates", dates.is_date
    [(unit, count)] = Counter(map(_unit, first)).most_common(1)
    if unit and 2 * count > len(first):
        amount = next(word for word in first if _unit(word) == unit)
        return f"amounts in {unit!r}", lambda word: numerals.without_unit([amount, word]) is not None
    return ("numbers", numerals.is_number) if any(map(numerals.is_number, first)) else None


def _unit(word: str) -> str:
    return "" if word[:1].isalpha() or not (amount := numerals.without_unit([word])) else amount[1]


def labels(name: str, cells: Cells, expected: Collection[str] = ()) -> Reading:
    """The column as words. The `expected` ones are taken as they are."""
    gaps = GAPS.intersection(cells.words).difference(expected)
    if "NA" in gaps and not expected and _are_abbreviations(set(cells.words) - gaps):
        gaps -= {"NA"}
    usual = {typed: word for typed, word in _usual_spellings(cells, gaps).items() if typed not in expected}
    notes = []
    if gaps - BLANK:
        notes.append(f"has {listing(map(repr, sorted(gaps - BLANK)))} read as missing")
    if usual:
        notes.append(f"has {listing((f'{typed!r} read as {word!r}' for typed, word in usual.items()), 4)}")
    words = [None if word in gaps else usual.get(word, word) for word in cells.words]
    return in_natural_order(name, words, cells.codes), " and ".join(notes)


def _are_abbreviations(words: set[str]) -> bool:
    capitals = {word for word in words if len(word) > 1 and word.isupper() and word.isalpha()}
    return 2 * len(capitals - {"YES", "NO", "TRUE", "FALSE"}) >= max(1, len(words))


def _usual_spellings(cells: Cells, gaps: Collection[str]) -> dict[str, str]:
    """For each word or number that was typed in several ways, the commonest way."""
    whole = "".join(cells.words)
    if whole.isascii() and "." not in whole and len(set(map(str.lower, cells.words))) == len(cells.words):
        return {}
    groups: defaultdict[str | float, list[int]] = defaultdict(list)
    known = [(code, word) for code, word in enumerate(cells.words) if word not in gaps]
    for code, word in known:
        # `1` and `1.0` are one number, but `1.1` and `1.10` may be two versions.
        key = re.sub(r"(?<=[0-9])\.0+$|(?<=[^\W\d]{3})\.$", "", word) if "." in word else word
        groups[unicodedata.normalize("NFKC", key).casefold()].append(code)
    if len(groups) == len(known):
        return {}
    answers = any(set(groups) == set(pair) for pair in ("yn", "tf", "mf"))
    counts, usual = np.bincount(cells.codes), {}
    for codes in groups.values():
        spellings = [cells.words[code] for code in codes]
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


def declared_words(name: str, cells: Cells, values: Sequence[str], kind: Kind = Kind.NOMINAL) -> Column:
    """A column whose values its file lists."""
    exact, tidied = {value: code for code, value in enumerate(values)}, Vocabulary([*map(tidy, values)])
    table = []
    for word in cells.words:
        code = exact[word] if word in exact else tidied.find(tidy(word))
        if code is None and word not in GAPS:
            raise cells.error(word, unknown(f"a declared value of {name!r}", word, values).message)
        table.append(-1 if code is None else code)
    return Column.from_codes(
        name, values, looked_up(np.array(table, code_type(len(values))), cells.codes), kind
    )


def declared_numbers(name: str, source: Untyped) -> Numerals:
    """A column that its file says is numeric."""
    if isinstance(source, Numerals) and not source.note:
        return source
    cells = cells_in(source)
    known = [word for word in cells.words if not is_gap(word)]
    if (numbers := _numbers(name, cells, known, None)) is None:
        word = next(word for word in known if numerals.read_number(word, ".") is None)
        raise cells.error(
            word, f"{name!r} is declared numeric, but here it has {word!r}. Correct it, or write ?."
        )
    number = dict(zip(known, numbers.tolist(), strict=True))
    table = np.array([number.get(word, np.nan) for word in cells.words])
    return Numerals(
        table, lambda: cells.respelled(w if w in number else "" for w in cells.words), codes=cells.codes
    )
