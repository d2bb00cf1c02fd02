"""Dates. They become numbers such as 20240131, which place unseen dates rightly."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from diav.core.moments import in_utc, moments_at

NOTE = "is read as dates"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<name>(?:{'|'.join(_MONTHS)})[a-z]*)\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    rf"(?P<day>\d\d?)[-. ]+{_MONTH}[-, ]+{_YEAR}",
    rf"{_MONTH} (?P<day>\d\d?),? {_YEAR}",
)
_DAY_FIRST = rf"(?P<day>\d\d?)(?:/|-(?=\d\d?-\d{{4}}))(?P<month>\d\d?)[-/]{_YEAR}"
_MONTH_FIRST = rf"(?P<month>\d\d?)(?:/|-(?=\d\d?-\d{{4}}))(?P<day>\d\d?)[-/]{_YEAR}"


def date_numbers(moments: Sequence[object] | NDArray[np.datetime64]) -> NDArray[np.float64]:
    """Each moment as `YYYYMMDD.hhmmss`, NaN if it is missing."""
    seconds = np.asarray(moments, "datetime64[s]")
    gaps, counts = np.isnat(seconds), seconds.view(np.int64)
    if gaps.any():
        counts = np.where(gaps, counts.max(initial=0, where=~gaps), counts)
    days = counts // 86_400
    time = (counts - days * 86_400).astype(np.int32)
    # The calendar is slow, so many rows share one reckoning for each day.
    if len(days) > 1000 and (last := days.max()) - (first := days.min()) < len(days):
        digits = _day_digits(np.arange(first, last + 1)).take(days - first)
    else:
        digits = _day_digits(days)
    digits += time + time // 60 * 40 + time // 3600 * 4000
    digits /= 1e6
    digits[gaps] = np.nan
    return np.asarray(digits)


def _day_digits(days: NDArray[np.int64]) -> NDArray[np.float64]:
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    day = days - months.astype("datetime64[D]").astype(np.int64)
    digits: NDArray[np.float64] = ((year + 1970) * 10_000 + (month + 1) * 100 + day + 1) * 1e6
    return digits


def has_times(numbers: NDArray[np.float64]) -> bool:
    """Whether any moment is not a midnight."""
    return bool((numbers > np.floor(numbers)).any())


def date_texts(numbers: NDArray[np.float64]) -> list[str]:
    """Each moment as `2024-01-31`, or all as `2024-01-31 09:30:00` if any has a time."""
    texts = np.datetime_as_string(moments_at(numbers), "s" if has_times(numbers) else "D").tolist()
    return [text.replace("T", " ") for text in texts]


def read_date(word: str, day_first: bool = True) -> datetime | None:
    """The moment that a word spells, if any."""
    try:
        if word[4:5] == word[7:8] == "-" and len(word) > 9 and word[-1] not in "mM":
            return in_utc(datetime.fromisoformat(word))
    except (ValueError, OverflowError):
        pass
    for form in (_DAY_FIRST if day_first else _MONTH_FIRST, *_FORMS):
        if match := re.fullmatch(form + _TIME, word.lower()):
            return _moment(match.groupdict("0"))
    return None


def is_date(word: str) -> bool:
    """Whether a word spells a moment with the day or the month first."""
    return not word.isalnum() and bool(read_date(word) or read_date(word, False))


def _moment(parts: dict[str, str]) -> datetime | None:
    year, day, hour, minute, second = (int(parts[key]) for key in ("year", "day", "hour", "minute", "second"))
    month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts["month"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if parts["half"] != "0":
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def date_readings(words: Sequence[str]) -> list[list[datetime]]:
    """Every different way to read all the words as dates: none, one, or day first and month first."""
    readings: list[list[datetime]] = []
    for day_first in (True, False):
        moments = []
        for word in words:
            if (moment := read_date(word, day_first)) is None:
                break
            moments.append(moment)
        else:
            if moments not in readings:
                readings.append(moments)
            if all(word[:4].isdigit() for word in words):
                break
    return readings
