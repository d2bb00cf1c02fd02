"""Dates as quantities: 2024-01-31 09:30 is held as 20240131.093, and is read and printed as a date."""

from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from diav.core.words import number_text, to_number


class Moment(float):
    """A threshold of a column of dates, which prints as a date."""


def in_utc(moment: datetime) -> datetime:
    """The moment without a time zone, in UTC if it had one."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def moment_number(moment: datetime) -> Moment:
    """The number that stands for a moment, to the second."""
    return Moment(int(f"{moment.year}{moment:%m%d%H%M%S}") / 1e6)


def moment_at(number: float) -> datetime | None:
    """The moment that a number stands for, if any."""
    try:
        moment = datetime.strptime(f"{round(number * 1e6):014}", "%Y%m%d%H%M%S")
    except (ValueError, OverflowError):
        return None
    return moment if moment_number(moment) == number else None


def moments_at(numbers: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """The moment of each number, or the next second if it lies between two. NaT stands for none."""
    known = (numbers > 10_000) & (numbers < 1e9)
    digits = np.rint(np.where(known, numbers, 0) * 1e6).astype(np.int64)
    second, minute, hour, day, month = (digits // 100**place % 100 for place in range(5))
    months = ((digits // 100**5 - 1970) * 12 + month - 1).astype("datetime64[M]")
    seconds = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second + (numbers > digits / 1e6)
    moments: NDArray[np.datetime64] = months + seconds.astype("timedelta64[s]")
    moments[~known] = "NaT"
    return moments


def read_moment(word: str) -> Moment | None:
    """The moment that a word spells as `2024-01-31`, with or without a time, or as its number."""
    if (number := to_number(word)) is not None:
        return Moment(number) if moment_at(number) else None
    try:
        return moment_number(in_utc(datetime.fromisoformat(word)))
    except (ValueError, OverflowError):
        return None


def read_quantity(word: str) -> float | None:
    """The number or the moment that a word spells, if any."""
    number = to_number(word)
    return read_moment(word) if number is None else number


def quantity_text(number: float, dated: bool) -> str:
    """A number or, if it is `dated`, its moment as `2024-01-31` or `2024-01-31T09:30`."""
    if not dated or (moment := moment_at(number)) is None:
        return number_text(number)
    return moment.isoformat().removesuffix(":00").removesuffix("T00:00")


def moment_between(low: float, high: float) -> Moment:
    """The roundest moment near the middle of a gap, for `x <= t` to pass `low` and fail `high`."""
    first, last = moment_at(low), moment_at(high)
    if first is None or last is None:
        return Moment(low)
    second = (first + (last - first) / 2).replace(microsecond=0)
    minute = second.replace(second=0)
    hour = minute.replace(minute=0)
    return moment_number(next(at for at in (hour.replace(hour=0), hour, minute, second) if at >= first))
