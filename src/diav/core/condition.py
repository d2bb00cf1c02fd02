"""Conditions: `[attribute REL values]`, the selectors of Michalski's variable-valued logic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind, spell_cut
from diav.core.column import Column
from diav.core.errors import DiavError, unknown
from diav.core.moments import quantity_text
from diav.core.words import MISSING, just_above, just_below, name_text, value_text

Relation = Literal["=", "<>", "<", "<=", ">", ">="]
Value = str | float


class Span(NamedTuple):
    """The values from `low` to `high`, both included."""

    low: Value
    high: Value


_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


@dataclass(frozen=True)
class Condition:
    """A test of one attribute, in the user's names, values and real thresholds.

    `values` are floats for a quantity and strings otherwise; a bound has exactly one. A missing
    value passes only if `missing` is set. A value never seen before passes `<>` and fails `=`.
    `order` lists the attribute's values where a bound or a span of strings needs it.
    """

    attribute: str
    relation: Relation
    values: tuple[Value | Span, ...]
    missing: bool = False
    order: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def is_numeric(self) -> bool:
        """Whether it compares numbers."""
        return any(not isinstance(span.low, str) for span in self.spans())

    @property
    def size(self) -> int:
        """Its share of a model's conditions: two for an interval, else one."""
        return 2 if any(isinstance(value, Span) for value in self.values) else 1

    def __str__(self) -> str:
        items = [
            "..".join(map(_text, value)) if isinstance(value, Span) else _text(value) for value in self.values
        ]
        listed = self.missing if self.relation == "=" else not items
        tail = f" or {MISSING}" if self.missing and self.relation != "=" else ""
        return f"[{name_text(self.attribute)}{self.relation}{','.join(items + [MISSING] * listed)}{tail}]"

    def holds(self, column: Column) -> NDArray[np.bool_]:
        """Which rows of a column pass."""
        if column.is_numeric:
            return self.about(column.attribute)._passes(column.data)
        if self.is_numeric:
            return _looked_up(self._passes(column.value_numbers()), column.data)
        table = np.full(len(column.attribute.values) + 1, self.relation == "<>")
        for code in map(column.attribute.vocabulary.find, self.names()):
            if code is not None:
                table[code] = self.relation != "<>"
        table[-1] = self.missing
        return _looked_up(table, column.data)

    def about(self, attribute: Attribute) -> "Condition":
        """The condition with numbers for values if the attribute is numeric.

        Without a space, nothing tells whether the `3` of `[x=3]` is a word or a number.
        """
        if attribute.kind is not Kind.NUMERIC or self.is_numeric:
            return self
        numbers = {name: attribute.number(name) for name in self.names()}
        if words := sorted(name for name, number in numbers.items() if number is None):
            raise DiavError(f"{attribute.name!r} holds numbers, and {words[0]!r} in {self} is not one.")
        values = tuple(sorted(number for number in numbers.values() if number is not None))
        return Condition(self.attribute, "<>" if self.relation == "<>" else "=", values, self.missing)

    def mask(self, attribute: Attribute) -> NDArray[np.bool_]:
        """Which levels of an attribute pass."""
        if attribute.kind is Kind.NUMERIC:
            if not set(filter(math.isfinite, self.about(attribute).cuts())) <= set(attribute.cuts):
                raise DiavError(f"{self} falls inside a level of the space. Use space.cut_by(rules) first.")
        elif not self.is_numeric:
            for name in sorted(self.names()):
                if attribute.vocabulary.find(name) is None:
                    raise unknown(f"a value of {attribute.name!r}", name, attribute.labels)
        return self.holds(Column.at_levels(attribute, np.arange(attribute.size)))

    def cuts(self) -> list[float]:
        """The cuts that a numeric attribute needs for each of its levels to pass or fail as a whole."""
        spans = cast(list[tuple[float, float]], self.spans() if self.is_numeric else [])
        lower = [just_below(low) for low, _ in spans if self.relation not in ("<=", ">")]
        return lower + [high for _, high in spans if self.relation not in ("<", ">=")]

    def spans(self) -> list[Span]:
        """Each value or interval as a span."""
        return [value if isinstance(value, Span) else Span(value, value) for value in self.values]

    def _passes(self, numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
        passed: NDArray[np.bool_]
        if self.relation in _COMPARE:
            passed = _COMPARE[self.relation](numbers, self.values[0])
        else:
            passed = np.zeros(len(numbers), bool)
            for low, high in cast(list[tuple[float, float]], self.spans()):
                passed |= (low <= numbers) & (numbers <= high)
            if self.relation == "<>":
                passed = ~(passed | np.isnan(numbers))
        return passed | np.isnan(numbers) if self.missing else passed

    def names(self) -> set[str]:
        """The strings that the condition lists or bounds."""
        if self.relation in _COMPARE:
            inside = _COMPARE[self.relation](
                np.arange(len(self.order)), self.order.index(str(self.values[0]))
            )
            return {name for name, passes in zip(self.order, inside, strict=True) if passes}
        names: set[str] = set()
        for low, high in cast(list[tuple[str, str]], self.spans()):
            names.update(
                [low] if low == high else self.order[self.order.index(low) : self.order.index(high) + 1]
            )
        return names


def _looked_up(table: NDArray[np.bool_], codes: NDArray[Any]) -> NDArray[np.bool_]:
    """`table[codes]`. On a long column, comparing with a few codes is many times faster than a look-up."""
    usual = 2 * np.count_nonzero(table) > len(table)
    if len(codes) < 2048 or len(unusual := np.flatnonzero(table != usual).tolist()) > 8:
        return table.take(codes)
    found = np.zeros(len(codes), bool)
    for code in unusual:
        found |= codes == (code if code < len(table) - 1 else -1)
    return ~found if usual else found


def _text(value: Value) -> str:
    return value_text(value) if isinstance(value, str) else quantity_text(value)


def conditions_for(attribute: Attribute, mask: NDArray[Any], negate: bool = False) -> list[Condition]:
    """The conditions that pass exactly the marked levels, of which there must be at least one.

    With `negate`, a set of values is written with `<>` where that is shorter.
    """
    if mask.all():
        return []
    missing = bool(attribute.missing and mask[-1])
    known = np.asarray(mask[: attribute.known_size], bool)
    if not known.any():
        return [Condition(attribute.name, "=", (), True)]
    if known.all():
        return [Condition(attribute.name, "<>", ())]
    if attribute.kind is Kind.NUMERIC:
        return _interval_conditions(attribute, known, missing)
    values: Sequence[Value] = attribute.values if attribute.numbers is None else attribute.numbers.tolist()
    inside, outside = np.flatnonzero(known).tolist(), np.flatnonzero(~known).tolist()
    if attribute.kind is Kind.ORDERED and 1 < len(inside) == inside[-1] - inside[0] + 1:
        order = attribute.values if attribute.numbers is None else ()
        low, high = values[inside[0]], values[inside[-1]]
        if known[0]:
            return [Condition(attribute.name, "<=", (high,), missing, order)]
        if known[-1]:
            return [Condition(attribute.name, ">=", (low,), missing, order)]
        if len(inside) > 3:
            return [Condition(attribute.name, "=", (Span(low, high),), missing, order)]
    if negate and len(outside) < len(inside):
        return [Condition(attribute.name, "<>", tuple(values[level] for level in outside), missing)]
    return [Condition(attribute.name, "=", tuple(values[level] for level in inside), missing)]


def _interval_conditions(attribute: Attribute, known: NDArray[np.bool_], missing: bool) -> list[Condition]:
    """A lower bound, an upper bound, and one `<>` for any holes between them."""
    name, cuts = attribute.name, attribute.cuts
    typed = attribute.scale
    inside = np.flatnonzero(known)
    first, last = inside[0], inside[-1]
    if 0 < first == last < len(cuts) and just_above(cuts[first - 1]) == cuts[first]:
        return [Condition(name, "=", (typed(cuts[first]),), missing)]
    conditions = []
    if first > 0:
        threshold, below = spell_cut(cuts[first - 1])
        conditions.append(Condition(name, ">" if below else ">=", (typed(threshold),), missing))
    if last < len(cuts):
        threshold, below = spell_cut(cuts[last])
        conditions.append(Condition(name, "<=" if below else "<", (typed(threshold),), missing))
    jumps = np.flatnonzero(np.diff(inside) > 1)
    holes = [Span(typed(just_above(cuts[inside[jump]])), typed(cuts[inside[jump + 1] - 1])) for jump in jumps]
    if holes:
        conditions.append(
            Condition(name, "<>", tuple(h.low if h.low == h.high else h for h in holes), missing)
        )
    return conditions
