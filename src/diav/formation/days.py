"""Dates in a hierarchy, which counts them in days since 1970."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np

from diav.core.moments import moment_number, quantity_text
from diav.core.schema.dates import DAY, DateFormat

_EPOCH = datetime(1970, 1, 1)


def days_in(item: Any, words: bool) -> float | None:
    """The days for a cell that holds a date or, with `words`, spells one from its year on."""
    if isinstance(item, np.datetime64):
        item = item.astype("datetime64[s]").item()
    elif words and isinstance(item, str) and item[:4].isdigit():
        try:
            seconds = DateFormat().read(item)
        except ValueError:
            return None
        return None if seconds is None else seconds / DAY
    if not isinstance(item, date):
        return None
    return moment_number(item if isinstance(item, datetime) else datetime.combine(item, time())) / DAY


def moment_after(days: float, grain: int) -> datetime:
    """The moment that some days stand for, to the nearest `grain` seconds."""
    return _EPOCH + timedelta(seconds=round(days * DAY / grain) * grain)


def moment_text(moment: datetime) -> str:
    """A moment as rules spell it."""
    return quantity_text(moment_number(moment))


def like(moment: datetime, sample: Any) -> Any:
    """A moment in the type and the time zone of another cell of its column."""
    if isinstance(sample, datetime):
        return moment.replace(tzinfo=UTC).astimezone(sample.tzinfo) if sample.tzinfo else moment
    if isinstance(sample, str):
        return moment_text(moment)
    return moment.date() if isinstance(sample, date) else moment
