"""Dates and times as quantities: seconds since 1970 in UTC, or since midnight, which print as they read."""

import math
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.schema.cells import number_text
from diav.core.schema.dates import DAY, split_clock
from diav.core.words import just_above, just_below, to_number

_EPOCH = datetime(1970, 1, 1)
_JUST_AFTER, _JUST_BEFORE = 1, 999_999
"""Data is held to the second, so these microseconds can stand for the floats next to a whole second."""


class Moment(float):
    """Seconds since 1970, which print as a date."""


class Clock(float):
    """Seconds since midnight, or of a duration, which print as `09:30` or `09:30:15`."""


def in_utc(moment: datetime) -> datetime:
    """The moment without a time zone, in UTC if it had one."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def moment_number(moment: datetime) -> Moment:
    """A moment's whole seconds since 1970."""
    return Moment((in_utc(moment) - _EPOCH) // timedelta(seconds=1))


def moment_at(number: float) -> datetime | None:
    """The moment so many seconds after 1970, if the calendar reaches it."""
    try:
        return _EPOCH + timedelta(seconds=float(number))
    except (ValueError, OverflowError):
        return None


def moment_numbers(moments: ArrayLike) -> NDArray[np.float64]:
    """The whole seconds since 1970 of each of NumPy's moments, NaN for NaT."""
    seconds = np.asarray(moments, "datetime64[s]")
    numbers = seconds.view(np.int64).astype(np.float64)
    numbers[np.isnat(seconds)] = np.nan
    return numbers


def moments_at(numbers: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """The moment of each number, or the next second if it lies between two. NaT stands for none."""
    known = np.abs(numbers) < 2**53
    moments = np.ceil(np.where(known, numbers, 0)).astype(np.int64).view("datetime64[s]")
    moments[~known] = "NaT"
    return moments


def has_times(numbers: NDArray[np.float64]) -> bool:
    """Whether any moment is not a midnight."""
    return bool((numbers % DAY > 0).any())


def read_moment(word: str) -> Moment | None:
    """The moment that a word spells in ISO 8601, such as `2024-01-31` or `2024-01-31T09:30`."""
    try:
        moment = datetime.fromisoformat(word)
        seconds = moment_number(moment)
    except (ValueError, OverflowError):
        return None
    if moment.microsecond == _JUST_AFTER:
        return Moment(just_above(seconds))
    return Moment(just_below(seconds + 1)) if moment.microsecond == _JUST_BEFORE else seconds


def read_clock(word: str) -> Clock | None:
    """The time that a word spells as `09:30`, as `09:30:15` or in seconds."""
    if (clock := split_clock(word)) is not None:
        return Clock(clock[0])
    return None if (seconds := to_number(word)) is None else Clock(seconds)


def read_quantity(word: str) -> float | None:
    """The number, the moment or the time that a word spells, if any."""
    readings = (read(word) for read in (to_number, read_moment, read_clock))
    return next((reading for reading in readings if reading is not None), None)


def quantity_text(quantity: float) -> str:
    """A number, a `Moment` or a `Clock` as rules write it."""
    if isinstance(quantity, Clock) and 0 <= quantity < math.inf:
        minutes, seconds = divmod(quantity, 60)
        text = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").removesuffix(".")
        if read_clock(text) == quantity:
            return text.removesuffix(":00")
    if not isinstance(quantity, Moment) or not math.isfinite(quantity):
        return number_text(quantity)
    if (moment := moment_at(math.floor(quantity))) is None:
        return number_text(quantity)
    if not quantity.is_integer():
        is_late = quantity % 1 > 0.5
        return moment.replace(microsecond=_JUST_BEFORE if is_late else _JUST_AFTER).isoformat()
    return moment.isoformat().removesuffix(":00").removesuffix("T00:00")


def round_times(seconds: float) -> list[float]:
    """A time rounded down to its day, its hour, its minute and its second."""
    return [seconds // step * step for step in (DAY, 3600, 60, 1)]


def moment_between(low: float, high: float) -> float:
    """The roundest time near the middle of two, for `x <= t` to pass `low` and fail `high`."""
    middle = (low + high) / 2
    if not math.isfinite(middle):
        return low
    return next((time for time in round_times(middle) if time >= low), low)
