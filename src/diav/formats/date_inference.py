"""Inferring how a column writes its dates or times: the order of their fields, and their century."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import date
from itertools import pairwise

import numpy as np

from diav.core.column import Column
from diav.core.moments import moment_at
from diav.core.schema.dates import ClockFormat, DateFormat, WrittenDate, split_clock, split_date
from diav.formats.cells import Cells
from diav.formats.column_types import AmbiguousColumn, ColumnType

_BIRTH_NAME = r"(?i).*(birth|born|geb|nacim|naiss).*|(.*[\W_])?dob([\W_].*)?"
_YEARS_AHEAD = 10
"""Due dates and expiries lie up to so many years ahead. Later years of two digits are of the last century."""
_CONVINCING_ODDS = 1000
_ANY_CENTURY = 2000
"""A first year under which every leap day is valid."""


def fitting_orders(dates: Collection[WrittenDate], among: Sequence[str] = ("dmy", "mdy", "ymd")) -> list[str]:
    """The orders under which every one of some dates is on the calendar."""
    return [
        order
        for order in among
        if all(order in written.orders and written.day(order, _ANY_CENTURY) is not None for written in dates)
    ]


def open_dates(texts: Sequence[str]) -> dict[WrittenDate, str]:
    """The different days whose form allows several orders, each with a text that has it."""
    dates = ((split_date(text), text) for text in reversed(texts))
    return {day._replace(seconds=0, forms=()): text for day, text in dates if day and len(day.orders) > 1}


def date_format(name: str, cells: Cells, texts: Sequence[str], stated: ColumnType) -> DateFormat:
    """The format of a column's distinct dates."""
    order = stated.order or _order(name, cells, open_dates(texts))
    dates = {text: written for text in texts if (written := split_date(text))}
    forms = {form for written in dates.values() for form in written.forms}
    if stated.order == "mdy" and any(re.match(r"\s*\d\d?\.\d", text) for text in dates):
        forms.add("month first with dots")
    short_years = {}
    for text, written in dates.items():
        own_order = order if order in written.orders else written.orders[0]
        year = written.field("y", own_order)
        if len(year) == 2:
            short_years[int(year)] = text
        if not re.match(r"\s*\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d[\d:.+ -]*(?:Z|UTC)?)?\s*$", text):
            forms.add(own_order)
    if not short_years:
        return DateFormat(order, stated.first_year or DateFormat().first_year, tuple(sorted(forms)))
    first_year = stated.first_year or _first_year(name, cells, short_years, order)
    return DateFormat(order, first_year, tuple(sorted({*forms, "two-digit years"})))


def _order(name: str, cells: Cells, dates: dict[WrittenDate, str]) -> str:
    if not dates:
        return ""
    orders = fitting_orders(dates)
    if not orders:
        usual = max(
            ("dmy", "mdy", "ymd"), key=lambda order: sum(bool(fitting_orders([d], [order])) for d in dates)
        )
        text = next(
            text for written, text in reversed(dates.items()) if not fitting_orders([written], [usual])
        )
        first = {"dmy": "day", "mdy": "month", "ymd": "year"}[usual]
        doubt = f"{name!r} has the {first} first in some dates, but not in {text!r}. It may be mistyped."
        raise AmbiguousColumn(doubt, cells.row_of(text), name, ["words"])
    if len(orders) > 1 and "ymd" in orders:
        orders = _likely_orders(dates, orders)
    if len(orders) == 1:
        return orders[0]
    differing = (
        text
        for written, text in reversed(dates.items())
        if len({written.day(o, _ANY_CENTURY) for o in orders}) > 1
    )
    if (text := next(differing, "")) == "":
        return ""
    fields = " or the ".join({"dmy": "day", "mdy": "month", "ymd": "year"}[order] for order in orders)
    doubt = f"the date {text!r} in {name!r} could have the {fields} first."
    raise AmbiguousColumn(doubt, cells.row_of(text), name, [*(f"date:{order}" for order in orders), "words"])


def _likely_orders(dates: Collection[WrittenDate], orders: list[str]) -> list[str]:
    """Whether the year is first or last, if the other reading would scatter the dates over far more years.

    Dates that fall evenly on a span of `s` years have a likelihood of `s ** -n`. Monthly dates do not.
    """

    def log_likelihood(order: str) -> float:
        years = sorted({int(written.field("y", order)) for written in dates})
        return -len(dates) * math.log(101 - _widest_gap(years)[0])

    def are_monthly(order: str) -> bool:
        days = {int(written.field("d", order)) for written in dates}
        return days in ({1}, {15}) or min(days) >= 28

    year_last = [order for order in orders if order != "ymd"]
    lead = log_likelihood("ymd") - log_likelihood(year_last[0])
    likely, others = (["ymd"], year_last) if lead > 0 else (year_last, ["ymd"])
    is_clear = abs(lead) > math.log(_CONVINCING_ODDS) and not any(map(are_monthly, others))
    return likely if is_clear else orders


def _widest_gap(years: Sequence[int]) -> tuple[int, int]:
    """The longest step between sorted years of two digits, going round the century, and where it starts."""
    return max((later - year, year) for year, later in pairwise([*years, years[0] + 100]))


def _first_year(name: str, cells: Cells, years: dict[int, str], order: str) -> int:
    """The start of the century in which years of two digits form one run, as recent as is plausible."""
    gap, last = _widest_gap(sorted(years))
    now = date.today().year
    is_birth = re.fullmatch(_BIRTH_NAME, name) is not None
    latest = now if is_birth else now + _YEARS_AHEAD
    end = latest - (latest - last) % 100
    start = end - 100 + gap
    # A run that a century later would begin soon may as well reach into the future.
    if gap > _YEARS_AHEAD and (is_birth or start + 100 > latest):
        return start - gap // 2
    if is_birth:
        return now - 99
    text = years[last]
    doubt = f"the year of {text!r} in {name!r} could be in {end} or in {end + 100}."
    kind = f"date:{order}" if order else "date"
    raise AmbiguousColumn(
        doubt, cells.row_of(text), name, [f"{kind}:{start}", f"{kind}:{start + 100}", "words"]
    )


def with_century(format: DateFormat, column: Column) -> DateFormat:
    """The format with years of two digits placed around those of a column that had four."""
    middle = moment_at(
        (np.fmin.reduce(column.data, initial=np.inf) / 2) + np.fmax.reduce(column.data, initial=0) / 2
    )
    return format if middle is None else format._replace(first_year=max(middle.year - 50, 1))


def clock_format(name: str, cells: Cells, texts: Sequence[str], stated: ColumnType) -> ClockFormat:
    """The format of a column's distinct times. Alone, `02:55` sorts and prints alike whatever it means."""
    clocks = {text: clock for text in texts if (clock := split_clock(text))}
    short = [text for text, (_, has_two_fields) in clocks.items() if has_two_fields]
    if stated.order or not short or not any(text.count(":") == 2 for text in clocks):
        return ClockFormat(stated.order or "hm", fractions=any(seconds % 1 for seconds, _ in clocks.values()))
    doubt = f"{short[0]!r} in {name!r} could be hours and minutes, or minutes and seconds."
    raise AmbiguousColumn(doubt, cells.row_of(short[0]), name, ["time:hm", "time:ms", "words"])
