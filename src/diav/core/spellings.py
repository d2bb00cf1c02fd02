"""The spellings under which a column's values are found, the same in Python, SQL and exported code."""

import unicodedata
from collections.abc import Iterator, Sequence

from diav.core.schema.cells import MISSING_WORDS, PADDING, number_text
from diav.core.schema.numerals import LOCAL_FALSE, LOCAL_TRUE, NO, YES
from diav.core.schema.words import WordFormat
from diav.core.words import to_number

_YES, _NO = (*YES, "1", "1.0"), (*NO, "0", "0.0")


def loosest_format(values: Sequence[str]) -> WordFormat:
    """The format that forgives spaces and letter case, as far as that keeps the values apart."""
    trimmed = {value.strip(PADDING) for value in values}
    folded = set(map(str.casefold, trimmed))
    return WordFormat(trim=len(trimmed) == len(values), ignore_case=len(folded) == len(trimmed))


def spelling_table(values: Sequence[str], format: WordFormat, usual_missing: bool) -> dict[str | None, int]:
    """For each key (see `WordFormat.key`), the position of its value, or -1 if it means a missing one.

    With `usual_missing`, words such as `NA` are missing unless they are values.
    """
    position: dict[str | None, int] = {value: code for code, value in enumerate(values)}
    missing = position[None] = position.get(format.blank, -1)
    table = dict.fromkeys([None, *map(format.key, MISSING_WORDS if usual_missing else ())], missing)

    claims: dict[str | None, set[int]] = {}
    for code, spelling in _other_spellings(values, format):
        claims.setdefault(format.key(spelling), set()).add(code)
    table |= {key: codes.pop() for key, codes in claims.items() if len(codes) == 1}

    table |= {format.key(value): code for code, value in enumerate(values)}
    return table | {format.key(spelling): position[value] for spelling, value in format.spellings}


def _other_spellings(values: Sequence[str], format: WordFormat) -> Iterator[tuple[int, str]]:
    """What becomes of each value in the programs that a table passes through."""
    for code, value in enumerate(values):
        if not value.isascii():  # Its key keeps its case, so the usual cases are listed.
            yield code, unicodedata.normalize("NFD", value)
            if format.ignore_case:
                cases = value.lower(), value.upper(), value.title(), value.capitalize()
                yield from ((code, spelling) for spelling in cases)
        number = to_number(value.strip())
        if number is not None and abs(number) < 2**53:  # Longer digit strings could round to one float.
            yield from ((code, spelling) for spelling in (number_text(number), repr(number)))
        elif value.startswith(("=", "+", "-", "@")):  # A CSV file guards it from being run as a formula.
            yield code, f"'{value}"
    yield from _answers(values)


def are_answers(values: Sequence[str]) -> bool:
    """Whether the values are a yes and a no, or just one of them."""
    return any(_answers(values))


def _answers(values: Sequence[str]) -> Iterator[tuple[int, str]]:
    """If the values are a yes and a no, or just one of them, the other ways to say each."""
    words = [value.strip().lower() for value in values[:3]]
    if words in (["true"], ["yes"], ["false"], ["no"]):  # A column of ticks, which a database holds as bits.
        yield from ((0, word) for word in (_YES if words[0] in YES else _NO))
    for yes, no in ((0, 1), (1, 0)) if len(words) == 2 else ():
        if words[yes] in (*_YES, *LOCAL_TRUE) and words[no] in (*_NO, *LOCAL_FALSE):
            # A spreadsheet translates only its own booleans.
            is_boolean = words[yes] in ("true", *LOCAL_TRUE)
            yield from ((yes, word) for word in (*_YES, *(LOCAL_TRUE if is_boolean else ())))
            yield from ((no, word) for word in (*_NO, *(LOCAL_FALSE if is_boolean else ())))
