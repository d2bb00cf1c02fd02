"""Numbers as people write them: `1,234.5`, `1.234,5`, `−3`, `($3.00)`, `12 kg` and `<8`."""

import math
import re
from typing import NamedTuple

from diav.core.schema.cells import cell_text, is_missing, means_no_quantity

PLAIN_CHARACTERS = str.maketrans(
    "−–－\xa0\u2009\u202f’．，％０１２３４５６７８９", "---   '.,%0123456789", "\0\u200b\ufeff"
)
YES, NO = ("true", "yes", "y", "t"), ("false", "no", "n", "f")
LOCAL_TRUE = ("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
LOCAL_FALSE = ("falsch", "faux", "falso", "onwaar")
"""Excel writes booleans in the language of its user."""

_NUMERAL = re.compile(
    r"""
    (?P<bound>[<>]=?|[≤≥])?\ ?
    (?P<outer>[-+(]?)\ ?
    (?P<currency>(?:US|R|A|C)?\$|[€£¥₹₽₩₺₪₫₴₦฿]|kr\.?
        |USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|JPY|CNY|INR|CAD|AUD|NZD|BRL|MXN|ZAR|)\ ?
    (?P<inner>[-+(]?)
    (?P<digits>[.,]?[0-9](?:[0-9.,]|[\ '](?=[0-9]))*+(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?)|∞)
    (?P<early_close>\)?)
    (?P<unit>\ ?[%$€£¥₹₽₩₺₪₫₴₦฿]|\ ?°.?|\ (?:sq\ )?[^\W\d][\w/]{0,7}
        |[kcm]?[gm]|m?s|ml|[KMGT]B|lbs?|oz|ft|mph|km/h|kWh?|hp|min|)
    (?P<close>\)?)
    (?P<trailing>[-+]?)
    """,
    re.VERBOSE,
)
DASH_FOR_CENTS = re.compile(r"(?<=[0-9][.,])[-–]{1,2}(?![0-9])")
"""As in the price `630,-`."""
_CASED_UNITS = ("mb", "gb", "tb", "mw", "mwh", "mj", "mv", "mpa")
_GROUPED = r"(?:[1-9][0-9]{{0,2}}(?:[{0} '][0-9]{{2,3}})*[{0} '][0-9]{{3}}|[0-9]*)(?:[{1}][0-9]*)?(?:[eE].+)?"
_NOTATION = {".": re.compile(_GROUPED.format(",", ".")), ",": re.compile(_GROUPED.format(".", ","))}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


class Numeral(NamedTuple):
    """The parts of a written number."""

    digits: str
    """With any decimal mark, thousands separators and exponent."""
    sign: int
    unit: str
    bounded: bool
    """Whether it gives only a bound, as `<8` and `10+` do."""
    trailing_minus: bool

    def readings(self) -> dict[str, float]:
        """Its value under each decimal mark that fits it. `1,234` has two values, and `1,23` has one."""
        if self.digits[0] in "iI∞":
            return dict.fromkeys(".,", self.sign * math.inf)
        return {
            mark: self.sign * float(self.digits.translate(_TO_PLAIN[mark]))
            for mark in ".,"
            if _NOTATION[mark].fullmatch(self.digits)
        }


def split_numeral(text: str) -> Numeral | None:
    """The parts of text that looks like a number."""
    plain = text.translate(PLAIN_CHARACTERS).strip()
    match = _NUMERAL.fullmatch(DASH_FOR_CENTS.sub("0", plain) if "-" in plain else plain)
    if match is None or (match["currency"] and match["unit"]):
        return None
    signs = match["outer"] + match["inner"] + match["trailing"].strip("+")
    closed = match["early_close"] + match["close"]
    if len(signs) > 1 or closed != (")" if signs == "(" else ""):
        return None
    return Numeral(
        digits=match["digits"],
        sign=-1 if signs in ("-", "(") else 1,
        unit=match["currency"] or match["unit"].strip(),
        bounded=bool(match["bound"]) or match["trailing"] == "+",
        trailing_minus=match["trailing"] == "-",
    )


def unit_key(unit: str) -> str:
    """What two spellings of one unit share. Letter case counts only where it tells `mW` from `MW`."""
    key = unit.casefold()
    if key in _CASED_UNITS:
        return unit
    return key.removesuffix("s") if len(key) > 2 else key


class NumberFormat(NamedTuple):
    """How a column writes its numbers."""

    decimal: str = "."
    """The decimal mark, or nothing if it is not known."""
    marks: str = ""
    """The characters other than digits and the unit that its numbers were written with."""
    unit: str = ""
    magnitude: float = 0.0
    """The power of ten that its numbers reached, which tells percentages from fractions. 0 accepts both."""
    bounds: bool = False
    """Whether `<8` counts as 8."""
    trailing_minus: bool = False
    """Whether `50-` is -50."""
    dash_for_cents: bool = False
    """Whether it had prices such as `630,-`."""
    boolean: bool = False
    """Whether it held only 0 and 1, for which `no` and `yes` may stand."""
    missing: tuple[str, ...] = ()
    """Its own words for a missing value, beside the usual ones."""
    settled: bool = True
    """False if no training table showed the decimal mark, so that each table must show its own."""

    def read(self, cell: object) -> float | None:
        """A cell's number, or None if it is missing. A `ValueError` says why it has none."""
        if is_missing(cell):
            return None
        if not isinstance(cell, str | bytes) and hasattr(cell, "__float__"):
            return self.in_unit(self.typed(float(cell)), "")
        if hasattr(cell, "total_seconds"):
            return float(cell.total_seconds())
        text = cell_text(cell).strip()
        if means_no_quantity(text) or text in self.missing:
            return None
        if self.boolean and text.lower() in (*YES, *NO, *LOCAL_TRUE, *LOCAL_FALSE):
            return float(text.lower() in (*YES, *LOCAL_TRUE))
        numeral = split_numeral(text)
        if numeral is None or not (readings := numeral.readings()):
            raise ValueError("Correct it, or leave it empty.")
        if (numeral.bounded and not self.bounds) or (numeral.trailing_minus and not self.trailing_minus):
            raise ValueError("It could be a range. Correct it, or state the column's type as number.")
        return self.in_unit(self._chosen(readings, numeral.digits), numeral.unit)

    @property
    def groups_with_points(self) -> bool:
        """Whether it had only whole numbers, with points between thousands."""
        return self.settled and self.decimal == "," and "." in self.marks and "," not in self.marks

    def typed(self, number: float) -> float:
        """A number that another program has read, unless that must have taken `6.300` for 6.3."""
        if self.groups_with_points and number % 1 > 0:
            raise ValueError("Training had points between thousands. Read the column as text.")
        return number

    def _chosen(self, readings: dict[str, float], digits: str) -> float:
        """The only value of some digits, or the one that they would have had in training."""
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        mark = "," if "," in digits else "."
        if self.decimal and (mark in self.marks or (mark == self.decimal == "." and "," not in self.marks)):
            return readings[self.decimal]
        raise ValueError(
            f"It could be {readings['.']:g} or {readings[',']:g}. "
            "State the column's type as number:point or number:comma, after its decimal mark."
        )

    def in_unit(self, number: float, unit: str) -> float:
        """The number, unless its unit shows that it is on another scale. Bare numbers pass for any unit."""
        if unit and self.unit and unit_key(unit) != unit_key(self.unit):
            raise ValueError(f"Training had amounts in {self.unit!r}. Convert it to those.")
        if unit == "%" and not self.unit and 0 < self.magnitude < 100:
            raise ValueError("Training had fractions. Convert it to one.")
        if not unit and 0 < abs(number) <= self.largest_fraction():
            raise ValueError(
                "Training had amounts in '%', and this could be a fraction. "
                "Write it with %, or state the column's type as number."
            )
        return number

    def largest_fraction(self) -> float:
        """Among percentages, bare numbers up to this are in doubt: a workbook holds 51% as 0.51."""
        return max(1.0, self.magnitude / 100) if self.unit == "%" and self.magnitude else 0.0
