"""Numbers as people write them: `1,234.5`, `1.234,5`, `−3`, `(3)`, `$12` and `12 kg`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from diav.core.column import FEW_WHOLE_NUMBERS
from diav.core.words import to_number

EITHER = "either"
"""In place of a decimal mark: even `1.234` is in doubt, as it is in a file with semicolons."""

_GROUPED = (
    r"[+-]?(?:[1-9][0-9]{{0,2}}(?:[{0} '’][0-9]{{2,3}})*[{0} '’][0-9]{{3}}|[0-9]*)(?:[{1}][0-9]*)?(?:e.+)?"
)
_NOTATION = {".": _GROUPED.format(",", "."), ",": _GROUPED.format(".", ",")}
_DIGITS = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_UNIT = r"([+-]?)([$€£¥₹]?) ?([+-]?[0-9][0-9., '’]*?)( ?[%$€£¥₹]| ?°.?| [^\W\d][\w/]{0,7}|[kcm]?[gm]|m?s|ml)?"


def is_code(word: str) -> bool:
    """Whether digits would lose something as a number: a leading zero, or the end of a long serial."""
    if word[:1] == "0":
        return len(word) > 1 and word.isdigit()
    return len(word) > 15 and len(digits := word.lstrip("+-")) > 15 and digits.isdigit()


def are_codes(words: Sequence[str]) -> bool:
    """Whether some would lose digits as numbers. Among mostly fractions, `00` or `007` is a number too."""
    return any(map(is_code, words)) and 2 * sum("." in w or "," in w for w in words) <= len(words)


def plain_numbers(words: Sequence[str]) -> NDArray[np.float64] | None:
    """The words as numbers, if all are spelled as a program would."""
    if re.search(r"[^0-9eE+.-]", "".join(words).replace("inf", "")):
        return None
    try:
        return np.array(list(map(float, words)))
    except ValueError:
        return None


def read_number(word: str, decimal: str) -> float | None:
    """The number that a word spells with the given decimal mark, if any."""
    word = unicodedata.normalize("NFKC", word).lower().replace("−", "-").replace("–", "-")
    if word.lstrip("+-") in ("inf", "infinity", "∞"):
        return -np.inf if word[0] == "-" else np.inf
    if word[:1] + word[-1:] == "()":
        word = f"-{word[1:-1]}"
    elif word.endswith("-"):
        word = f"-{word[:-1]}"
    return to_number(word.translate(_DIGITS[decimal])) if re.fullmatch(_NOTATION[decimal], word) else None


def is_number(word: str) -> bool:
    """Whether a word spells a number with either decimal mark."""
    if word[:1].isalpha():
        return word.lower() in ("inf", "infinity")
    return to_number(word) is not None or any(read_number(word, mark) is not None for mark in ".,")


def fitting_marks(words: Sequence[str]) -> list[str]:
    """The decimal marks with which every word is a number."""
    return [mark for mark in ".," if all(read_number(word, mark) is not None for word in words)]


def decimal_mark(columns: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark that some columns of a table prove and none contradicts."""
    proven = set()
    for words in columns:
        marked = [word for word in words if "." in word or "," in word][:12]
        if marked and to_number(marked[0]) is not None and "." in proven:
            continue
        if marked and len(marks := fitting_marks((without_unit(marked) or [marked])[0])) == 1:
            proven.add(marks[0])
    return proven.pop() if len(proven) == 1 else None


def without_unit(words: Sequence[str]) -> tuple[list[str], str] | None:
    """The words' digits and their unit, if they all have the same one."""
    digits, units = [], set()
    for word in words:
        if not (match := re.fullmatch(_UNIT, word.replace("−", "-"))):
            return None
        sign, before, number, after = match.groups("")
        digits.append(sign + number)
        units.add(before + after.strip())
    units.discard("")
    return (digits, units.pop()) if len(units) == 1 else None


def is_measurement(numerals: Sequence[str]) -> bool:
    """Whether some distinct numerals are too many or too fine to be labels."""
    return len(numerals) > FEW_WHOLE_NUMBERS or sum("." in word or "," in word for word in numerals) > 2
