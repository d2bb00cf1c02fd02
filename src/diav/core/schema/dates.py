"""Dates and times as people write them. Their values are seconds: since 1970 in UTC, or since midnight."""

import re
from datetime import date
from typing import Any, NamedTuple

from diav.core.schema.cells import cell_text, is_missing, means_no_quantity

DAY = 86_400
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<zone_hours>[+-]\d\d):?(?P<zone_minutes>\d\d)?)?"
_TIME = rf"(?:(?:,? +|t){_CLOCK}{_ZONE})?"
_NUMERIC_DATE = re.compile(rf"(?P<a>\d{{1,4}})(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<c>\d{{1,4}}){_TIME}")
_COMPACT_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)")
_NAMED_DATES = (
    re.compile(rf"{_WEEKDAY}(?P<day>\d\d?)[-. ]*{_MONTH}[-, ]*(?P<year>\d{{4}}|\d\d){_TIME}"),
    re.compile(rf"{_WEEKDAY}{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}}|\d\d){_TIME}"),
)
_MONTHS_ALONE = (
    re.compile(r"(?P<year>(?:1[5-9]|2[01])\d\d)[-/](?P<month>\d\d)"),
    re.compile(r"(?P<month>\d\d?)/(?P<year>(?:1[5-9]|2[01])\d\d)"),
    re.compile(rf"{_MONTH}[- ](?P<year>\d{{4}})"),
)
_CLOCK_ALONE = re.compile(
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
    r"(?:[.,](?P<decimals>\d+))? ?(?P<half>[ap]m)?"
)
_EPOCH = date(1970, 1, 1).toordinal()


class WrittenDate(NamedTuple):
    """The parts of a written date."""

    fields: tuple[str, str, str]
    """Its three numbers as they stand. A month's name is given as a number, after the day."""
    orders: tuple[str, ...]
    """The orders that its form allows, such as `dmy` and `mdy` for `01/02/2024`."""
    seconds: int
    """Its time of day, less its offset from UTC."""
    forms: tuple[str, ...]
    """Which of `compact`, `loose`, `months`, `names`, `times` and `zones` it is written with."""

    def field(self, letter: str, order: str) -> str:
        """The digits of its `d`, `m` or `y`."""
        return self.fields[order.index(letter)]

    def day(self, order: str, first_year: int) -> int | None:
        """Its days since 1970 under an order, unless the calendar has no such day."""
        year, month, day = (self.field(letter, order) for letter in "ymd")
        full_year = first_year + (int(year) - first_year) % 100 if len(year) == 2 else int(year)
        try:
            return date(full_year, int(month), int(day)).toordinal() - _EPOCH
        except ValueError:
            return None


def split_date(text: str) -> WrittenDate | None:
    """The parts of text that looks like a date, with or without a time."""
    text = " ".join(text.lower().split())
    if match := _NUMERIC_DATE.fullmatch(text):
        fields = match["a"], match["b"], match["c"]
        # With dots or dashes and no padding, it is as likely a version or a part's number.
        is_loose = match["mark"] != "/" and sum(map(len, fields)) < 6
        return _with_time(
            match, fields, _possible_orders(fields, match["mark"]), ("loose",) if is_loose else ()
        )
    if match := _COMPACT_DATE.fullmatch(text):
        return WrittenDate((match[1], match[2], match[3]), ("ymd",), 0, ("compact",))
    for pattern in _NAMED_DATES:
        if match := pattern.fullmatch(text):
            month = str(MONTHS.index(match["month"]) + 1)
            return _with_time(match, (match["day"], month, match["year"]), ("dmy",), ("names",))
    return _first_of_month(text)


def _first_of_month(text: str) -> WrittenDate | None:
    """A month such as `2024-01`, `1/2024` or `jan 2024` counts as its first day."""
    for pattern in _MONTHS_ALONE:
        if match := pattern.fullmatch(text):
            if match["month"] in MONTHS:
                month = str(MONTHS.index(match["month"]) + 1)
                return WrittenDate((match["year"], month, "1"), ("ymd",), 0, ("months", "names"))
            return WrittenDate((match["year"], match["month"], "1"), ("ymd",), 0, ("months",))
    return None


def _possible_orders(fields: tuple[str, str, str], mark: str) -> tuple[str, ...]:
    first, middle, last = map(len, fields)
    year_last = ("dmy",) if mark == "." else ("dmy", "mdy")  # Hardly anyone has dots after a month.
    if first == 4 and last <= 2:
        return ("ymd",)
    if first <= 2 and last == 4:
        return year_last
    if first == middle == last == 2:
        return (*year_last, "ymd")
    return year_last if first <= 2 and last == 2 else ()


def _with_time(
    match: re.Match[str], fields: tuple[str, str, str], orders: tuple[str, ...], forms: tuple[str, ...]
) -> WrittenDate | None:
    if not orders or int(match["hour"] or 0) > 23:
        return None
    if match["hour"] is None:
        return WrittenDate(fields, orders, 0, forms)
    if match["zone_hours"] is None:
        return WrittenDate(fields, orders, _clock_seconds(match), (*forms, "times"))
    minutes = abs(int(match["zone_hours"])) * 60 + int(match["zone_minutes"] or 0)
    offset = -60 * minutes if match["zone_hours"].startswith("-") else 60 * minutes
    return WrittenDate(fields, orders, _clock_seconds(match) - offset, (*forms, "times", "zones"))


def _clock_seconds(match: re.Match[str]) -> int:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    return hour * 3600 + int(match["minute"]) * 60 + int(match["second"] or 0)


class DateFormat(NamedTuple):
    """How a column writes its dates. `2024-01-31` and `31 Jan 2024` are read under any format."""

    order: str = ""
    """`dmy`, `mdy` or `ymd` for dates such as `01/02/03`, or nothing if it had none."""
    first_year: int = 1950
    """Years of two digits lie in the century that starts with this one."""
    forms: tuple[str, ...] = ()
    """What its dates were written with, as in `WrittenDate`, with their orders and other habits."""
    missing: tuple[str, ...] = ()
    """Its own words for a missing value, beside the usual ones."""
    settled: bool = True
    """False if no training table showed the order, so that each table must show its own."""

    def read(self, cell: object) -> float | None:
        """A cell's seconds since 1970, or None if it is missing. A `ValueError` says why it has none."""
        text = "" if is_missing(cell) else cell_text(cell).strip()
        if means_no_quantity(text) or text in self.missing:
            return None
        written = split_date(text)
        if written is not None:
            is_dotted = "month first with dots" in self.forms and written.orders == ("dmy",)
            fits = self.order in written.orders or (is_dotted and "names" not in written.forms)
            orders = [self.order] if fits else written.orders
            days = {written.day(order, self.first_year) for order in orders}
            known = [day for day in days if day is not None]
            if len(known) == 1:
                return float(known[0] * DAY + written.seconds)
            if known:
                choices = " or ".join(f"date:{order}" for order in orders)
                raise ValueError(f"Its order is in doubt. State the column's type as {choices}.")
        as_trained = f" or in the order {self.order}" if self.order else ""
        raise ValueError(f"Write it as 2024-01-31{as_trained}, or leave it empty.")


def split_clock(text: str) -> tuple[float, bool] | None:
    """The seconds of text such as `02:55:10` or `2:55 pm`, and whether it could be minutes and seconds."""
    match = _CLOCK_ALONE.fullmatch(" ".join(text.lower().split()))
    if match is None:
        return None
    seconds = _clock_seconds(match)
    if match["decimals"]:  # Only seconds have them, as in the lap `1:41.3`.
        return (seconds if match["second"] else seconds // 60) + float(f"0.{match['decimals']}"), False
    return seconds, not (match["second"] or match["half"])


class ClockFormat(NamedTuple):
    """How a column writes its times of day, or its durations."""

    order: str = "hm"
    """`hm` if `02:55` is hours and minutes, and `ms` if it is minutes and seconds."""
    missing: tuple[str, ...] = ()
    """Its own words for a missing value, beside the usual ones."""
    fractions: bool = False
    """Whether it had fractions of a second. Otherwise they are dropped."""

    def read(self, cell: object) -> float | None:
        """A cell's seconds, or None if it is missing. A `ValueError` says why it has none."""
        text = "" if is_missing(cell) else cell_text(cell).strip()
        if means_no_quantity(text) or text in self.missing:
            return None
        if hasattr(cell, "total_seconds"):
            seconds = cell.total_seconds()
        elif (clock := split_clock(text)) is not None:
            seconds = clock[0] // 60 if clock[1] and self.order == "ms" else clock[0]
        else:
            raise ValueError("Write it as 09:30 or 09:30:15, or leave it empty.")
        return float(self.rounded(seconds))

    def rounded(self, seconds: Any) -> Any:
        """Seconds, or an array of them, as finely as training had them."""
        return seconds if self.fractions else seconds // 1
