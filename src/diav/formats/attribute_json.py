"""An attribute and its format as JSON, in today's saved files and in those of version 1."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from diav.core.attribute import Attribute, CellFormat, Kind
from diav.core.moments import moment_at, moment_number
from diav.core.schema.dates import ClockFormat, DateFormat
from diav.core.schema.numerals import NumberFormat
from diav.core.schema.words import WordFormat
from diav.core.words import just_above, just_below

_FIRST_YEAR_OF_VERSION_1 = 1969
_ORDERS = [sorted(order) for order in ("", "dmy", "hm", "ms")]
_SECONDS = range(int(moment_number(datetime.min)), int(moment_number(datetime.max)) + 1)


class DigitDates(DateFormat):
    """Dates as numbers such as 20240131.093, to which a scikit-learn model of version 1 was fitted."""

    __slots__ = ()

    def read(self, cell: object) -> float | None:
        """A cell's number, or None if it is missing."""
        seconds = super().read(cell)
        return None if seconds is None else date_digits(seconds)


_FORMATS: dict[str, Any] = {
    "words": WordFormat,
    "number": NumberFormat,
    "date": DateFormat,
    "time": ClockFormat,
    "date as digits": DigitDates,
}


def attribute_entry(attribute: Attribute) -> dict[str, Any]:
    """An attribute as JSON."""
    levels = {"cuts": attribute.cuts} if attribute.kind is Kind.NUMERIC else {"values": attribute.values}
    entry: dict[str, Any] = {"name": attribute.name, "kind": attribute.kind.value, **levels}
    entry["missing"] = attribute.missing
    if attribute.dated:
        entry["dated"] = True
    if attribute.format is not None:
        entry["format"] = format_entry(attribute.format)
    return entry


def format_entry(format: CellFormat) -> dict[str, Any]:
    """A format's type, and those of its fields that are not the default."""
    kind = next(name for name, own in _FORMATS.items() if type(format) is own)
    fields = format._asdict().items()
    return {"type": kind} | {name: value for name, value in fields if value != format._field_defaults[name]}


def parse_attribute(entry: Mapping[str, Any]) -> Attribute:
    """The attribute that `attribute_entry` wrote."""
    format = parse_format(entry["format"]) if "format" in entry else None
    levels = entry.get("values", ()), entry["kind"], entry.get("cuts", ())
    attribute = Attribute(
        str(entry["name"]), *levels, bool(entry["missing"]), bool(entry.get("dated")), format
    )
    if isinstance(format, WordFormat) and attribute.numbers is None:
        attribute.spellings  # noqa: B018 - It raises if a spelling stands for no value.
    return attribute


def parse_format(entry: Mapping[str, Any]) -> CellFormat:
    """The format that `format_entry` wrote."""
    kind = _FORMATS[entry["type"]]
    fields = {
        name: _checked(name, value, kind._field_defaults[name])
        for name, value in entry.items()
        if name != "type"
    }
    format: CellFormat = kind(**fields)
    if fields.get("decimal", "") not in ("", ".", ",") or sorted(fields.get("order", "")) not in _ORDERS:
        raise ValueError("a format has an unknown decimal mark or order")
    return format


def _checked(name: str, value: Any, default: Any) -> Any:
    """A field of a format, which must have the type of its default."""
    if name == "spellings":
        return tuple((str(spelling), meant) for spelling, meant in value)
    if isinstance(default, tuple):
        return tuple(map(str, value))
    if type(value) is not (str if default is None else type(default)):
        raise TypeError(f"the {name} of a format is {value!r}")
    return value


def migrated_attribute(entry: Mapping[str, Any], keeps_digits: bool = False) -> dict[str, Any]:
    """An entry of version 1 as it is written today. That held dates as digits, and no format.

    With `keeps_digits`, a date stays a number such as 20240131.093.
    """
    format: CellFormat
    if entry.get("dated"):
        kind = DigitDates if keeps_digits else DateFormat
        format = kind(first_year=_FIRST_YEAR_OF_VERSION_1, forms=("times",), settled=False)
        cuts = entry["cuts"] if keeps_digits else [*map(_cut_in_seconds, entry["cuts"])]
        return {**entry, "cuts": cuts, "dated": not keeps_digits, "format": format_entry(format)}
    attribute = parse_attribute(entry)
    if attribute.numbers is None:
        return dict(entry)
    is_boolean = attribute.values == ("0", "1")
    format = NumberFormat(
        unit=str(entry.get("unit", "")), trailing_minus=True, boolean=is_boolean, settled=False
    )
    return {**entry, "format": format_entry(format)}


def date_digits(seconds: float) -> float:
    """A moment as version 1 held it."""
    moment = moment_at(seconds)
    return math.nan if moment is None else int(f"{moment.year}{moment:%m%d%H%M%S}") / 1e6


def _cut_in_seconds(cut: float) -> float:
    """The cut that parts the same moments as one among digits did."""
    after = _SECONDS.start + bisect_right(_SECONDS, cut, key=date_digits)
    return just_below(after) if date_digits(after) == just_above(cut) else float(after - 1)
