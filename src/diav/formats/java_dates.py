"""Dates in a pattern of Java's `SimpleDateFormat`, which is how ARFF declares them."""

import re
from datetime import datetime, timedelta

from diav.core.moments import in_utc

_DIRECTIVES = {"d": "%d", "D": "%j", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "a": "%p"}
_ZONE_HOURS = {
    **dict.fromkeys(["UTC", "GMT", "WET"], 0),
    "BST": 1,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
_YEARS_BACK = 80
"""Java puts a year of two digits in the century that began so long ago."""


def read_java_date(word: str, pattern: str) -> datetime:
    """The moment in UTC. Without a pattern the word is ISO 8601. A `ValueError` says that it does not fit."""
    if not pattern:
        return in_utc(datetime.fromisoformat(word))
    letters = re.sub("'[^']*'", "", pattern)
    offset = timedelta()
    if re.search("[zZ]", letters):
        word = re.sub(r"\bGMT(?=[+-][0-9])", "", word)
        if zone := re.search(rf"\b({'|'.join(_ZONE_HOURS)})\b", word):
            word, offset = word.replace(zone[0], "+0000"), timedelta(hours=_ZONE_HOURS[zone[0]])
    directives = re.sub(r"'([^']*)'|([A-Za-z])\2*|%", _directive, pattern)
    try:
        moment = datetime.strptime(word, directives)
    except ValueError:  # Four digits are a whole year under any pattern.
        return in_utc(datetime.strptime(word, directives.replace("%y", "%Y"))) - offset
    if "%y" in directives:
        first = datetime.now().year - _YEARS_BACK
        moment = moment.replace(year=first + (moment.year - first) % 100)
    return in_utc(moment) - offset


def _directive(part: re.Match[str]) -> str:
    """What `strptime` calls a quotation, a run of one letter, or a percent sign."""
    letter, count = part[2], len(part[0])
    if letter is None:
        return "%%" if part[0] == "%" else part[1].replace("%", "%%") or "'"
    if letter == "y":
        return "%y" if count <= 2 else "%Y"
    if letter == "M":
        return "%m" if count <= 2 else "%b" if count == 3 else "%B"
    if letter == "E":
        return "%a" if count <= 3 else "%A"
    if letter in "zZX":
        return "%z"
    return "%f" if letter == "S" else _DIRECTIVES.get(letter, part[0])
