"""Reading rule text: `[hs=round,square][jc<>red] => yes; [age=30..40]`.

Printing is `str(rule)`, and whatever is printed reads back as the same rule.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from diav.core.attribute import Attribute
from diav.core.condition import Condition, Relation, Span, Value
from diav.core.errors import DiavError, unknown
from diav.core.moments import read_quantity
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import MISSING, number_text

QUOTED = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'"""
"""The pattern of a name or value in quotes. It starts at no escaped quote, which keeps a search linear."""

_SPACE = re.compile(r"\s*")
_QUOTED = re.compile(QUOTED)
_NAME = re.compile(r"""[^\[\]"<>=!≠≤≥;\n]+""")
_NAME_TO_COLON = re.compile(r"""[^\[\]"<>=!≠≤≥;:\n]+""")
_COLON = re.compile(":")
_RELATION = re.compile(r"<>|<=|>=|==|!=|[<>=≠≤≥]")
_WORD = re.compile(r"""(?:(?!\.\.)[^\s,;\[\]"])+""")
_LISTED_WORD = re.compile(r"""(?:(?!\.\.)[^\s,;\[\]")])+""")
_PHRASE = re.compile(r"""(?:(?!\.\.|\sor\s+\?)[^,;\[\]"\n]){1,200}""")
_POINTS = re.compile(r"\+[0-9]{1,9}(?=\s*(?:[;\[]|$))")
_OR_MISSING = re.compile(r"or\s+\?")
_INTERVAL = re.compile(
    r"(?P<opening>[(\[])(?P<low>[^,;()\[\]\n]++),(?P<high>[^,;()\[\]\n]++)(?P<closing>[)\]])"
    r"\s*+(?P<missing>or\s++\?)?\s*+\]"
)
_SPELLINGS = {":": "=", "==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">="}


def parse_rules(text: str, space: Space | None = None, first_line: int = 1) -> list[Rule]:
    """Read rules separated by `;`. Errors carry the line and column of the mistake."""
    return _Parser(text, space, first_line).rules()


def parse_rule(text: str, space: Space | None = None, first_line: int = 1) -> Rule:
    """Read exactly one rule."""
    rules = parse_rules(text, space, first_line)
    if len(rules) != 1:
        raise DiavError(f"expected one rule, such as [colour=red][size>3], but found {len(rules)}.")
    return rules[0]


def unquoted(token: str) -> str:
    """The text inside quotes: JSON's escapes in double ones, none in single ones."""
    if token[0] == "'":
        return token[1:-1]
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        raise DiavError(f"{token} has a stray backslash. Write a backslash as \\\\.") from None


class _Parser:
    """Recursive descent over the text, with `at` always on something other than white space."""

    def __init__(self, text: str, space: Space | None, first_line: int) -> None:
        self.text, self.space, self.first_line = text, space, first_line
        self.at = self.end = 0
        self._advance(0)

    def rules(self) -> list[Rule]:
        rules = []
        while self.at < len(self.text):
            if not self._take(";"):
                rules.append(self._rule())
        return rules

    def _rule(self) -> Rule:
        enclosed = self._take("(")
        if not self._sees("["):
            raise self._expected("a condition such as [colour=red]")
        conditions = self._conditions()
        if enclosed and not self._take(")"):
            raise self._expected("another condition, or )")
        if self._take("=>"):
            label, points = self._word(_WORD, "a class after =>"), self._peek(_POINTS)
            self._take(points)
            return Rule(conditions, label, int(points or 0))
        if self.at < len(self.text) and not self._sees(";"):
            raise self._expected("another condition, or ; between rules")
        return Rule(conditions)

    def _conditions(self) -> tuple[Condition, ...]:
        conditions: list[Condition] = []
        wrapped_at = None
        valued: set[str] = set()
        while True:
            self._take("[")
            if not self._take("]"):
                conditions += self._condition()
                last = conditions[-1]
                if last.relation == "=":
                    if wrapped_at is not None and last.attribute in valued:
                        raise self._unclear_break(wrapped_at)
                    valued.add(last.attribute)
            end = self.end
            joined = self._take("&")
            self._take(",")
            if not self._sees("["):
                break
            if not joined and "\n" in self.text[end : self.at]:
                wrapped_at = self.at
        if wrapped_at is not None and not self._sees(")") and not self._sees("=>") and ";" not in self.text:
            raise self._unclear_break(wrapped_at)
        return tuple(conditions)

    def _unclear_break(self, start: int) -> DiavError:
        """Rules typed one a line without `;` must not be read as one long rule."""
        advice = "End the line above with ; if it starts a new rule, or with & if the rule goes on."
        return self._placed(DiavError(f"it is unclear which rule this line belongs to. {advice}"), start, 1)

    def _condition(self) -> list[Condition]:
        """What stands in one pair of brackets: a condition, or the two bounds of an interval."""
        start = self.at
        with self._pointing():
            name = self._name()
            sign = self._peek(_RELATION) or self._peek(_COLON)
            if not sign:
                raise self._expected("one of = <> < <= > >=")
            attribute = None if self.space is None else self.space[name]
        self._take(sign)
        relation = cast(Relation, _SPELLINGS.get(sign, sign))
        if attribute is not None and (bounds := self._interval(attribute, relation)):
            return bounds
        values, missing = self._values(attribute, relation)
        if not self._take("]"):
            raise self._expected("] to close the condition")
        ranked = relation not in ("=", "<>") or any(isinstance(value, Span) for value in values)
        with self._pointing(start):
            if relation not in ("=", "<>") and (len(values) != 1 or isinstance(values[0], Span)):
                raise DiavError(f"{relation} takes exactly one value. Use = for a list or an interval.")
            if attribute is None and ranked:
                values = [_as_numbers(value) for value in values]
            order = attribute.values if attribute and ranked and attribute.numbers is None else ()
            for value in values:
                if isinstance(value, Span) and _rank(value.low, order) > _rank(value.high, order):
                    raise DiavError("this interval is empty. Write its lower end first.")
                if attribute and attribute.values and relation in ("=", "<>") and isinstance(value, float):
                    attribute.level(number_text(value))
        return [Condition(attribute.name if attribute else name, relation, tuple(values), missing, order)]

    def _interval(self, attribute: Attribute, relation: Relation) -> list[Condition]:
        """The bounds of `(10,30)`, `(10,30]` and the like, or none if no interval of numbers comes next.

        The manual lists values in parentheses, so two of a discrete attribute's own values stay a list.
        """
        match = _INTERVAL.match(self.text, self.at)
        if match is None or attribute.numbers is None:
            return []
        ends = [match[end].strip().strip("\"'") for end in ("low", "high")]
        low, high = map(attribute.number, ends)
        listed = match["opening"] + match["closing"] == "()" and all(self._known(attribute, e) for e in ends)
        if low is None or high is None or listed:
            return []
        with self._pointing():
            self._take(match.group())
            if relation != "=":
                raise DiavError(f"an interval takes =, not {relation}. For its outside, write two rules.")
            if low > high or (low == high and match["opening"] + match["closing"] != "[]"):
                raise DiavError("this interval is empty. Write its lower end first.")
        missing = bool(match["missing"])
        above = Condition(attribute.name, ">" if match["opening"] == "(" else ">=", (low,), missing)
        below = Condition(attribute.name, "<" if match["closing"] == ")" else "<=", (high,), missing)
        return [bound for bound, end in ((above, -low), (below, high)) if end < math.inf] or [above]

    def _name(self) -> str:
        """A colon ends a name only where no relation follows, as in `[colour: red]`."""
        bare = self._peek(_NAME)
        related = _RELATION.match(self.text, self.at + len(bare))
        return self._word(_NAME if related else _NAME_TO_COLON, "an attribute's name")

    def _values(self, attribute: Attribute | None, relation: Relation) -> tuple[list[Value | Span], bool]:
        values: list[Value | Span] = []
        missing = False
        enclosed = not self._known(attribute, self._peek(_PHRASE)) and self._take("(")
        bare = _LISTED_WORD if enclosed else _WORD
        while True:
            if self._peek(bare) == MISSING:
                self._take(MISSING)
                missing = relation != "<>"
            else:
                value = self._value(attribute, bare)
                values.append(Span(value, self._value(attribute, bare)) if self._take("..") else value)
            if self._peek(_OR_MISSING) or not (self._take(",") or self._peek(_QUOTED) or self._peek(bare)):
                break
        if enclosed and not self._take(")"):
            raise self._expected(") to close the values")
        if found := self._peek(_OR_MISSING):
            self._take(found)
        return values, missing or bool(found)

    @staticmethod
    def _known(attribute: Attribute | None, phrase: str) -> bool:
        return attribute is not None and attribute.vocabulary.find(phrase.strip()) is not None

    def _value(self, attribute: Attribute | None, bare: re.Pattern[str]) -> Value:
        with self._pointing():
            # People leave the quotes off values such as `no checking`.
            phrase = self._peek(_PHRASE).strip()
            word = self._word(
                _PHRASE if " " in phrase and self._known(attribute, phrase) else bare, "a value"
            )
            if attribute is None:
                return word
            if attribute.numbers is not None:
                held = "dates such as 2024-01-31" if attribute.dated else "numbers"
                return _number(
                    attribute.number(word), f"{attribute.name!r} holds {held}, and {word!r} is not one."
                )
            if (level := attribute.vocabulary.find(word)) is None:
                raise unknown(f"a value of {attribute.name!r}", word, attribute.values)
            return attribute.values[level]

    def _word(self, bare: re.Pattern[str], what: str) -> str:
        if token := self._peek(_QUOTED):
            with self._pointing():
                self._take(token)
                return unquoted(token)
        if token := self._peek(bare).rstrip():
            self._take(token)
            return token
        raise self._expected(what)

    def _peek(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        return match.group() if match else ""

    def _sees(self, token: str) -> bool:
        return self.text.startswith(token, self.at)

    def _take(self, token: str) -> bool:
        if seen := self._sees(token):
            self._advance(len(token))
        return seen

    def _advance(self, count: int) -> None:
        self.at = self.end = self.at + count
        self.at += len(self._peek(_SPACE))

    def _expected(self, what: str) -> DiavError:
        found = self._peek(_WORD)[:30] or self.text[self.at : self.at + 1]
        error = DiavError(f"expected {what}, but " + (f"found {found!r}." if found else "the text ends."))
        return self._placed(error, self.at if found else self.end, len(found))

    def _placed(self, error: DiavError, start: int, length: int) -> DiavError:
        if error.line is None:
            error.line = self.first_line + self.text.count("\n", 0, start)
            error.column = start - self.text.rfind("\n", 0, start)
            error.length = max(length, 1)
        return error

    @contextmanager
    def _pointing(self, start: int | None = None) -> Iterator[None]:
        """Make errors inside the block point at the text that it has read."""
        start = self.at if start is None else start
        try:
            yield
        except DiavError as error:
            self._placed(error, start, self.end - start)
            raise


def _number(number: float | None, complaint: str) -> float:
    if number is None:
        raise DiavError(complaint)
    return number


def _as_numbers(value: Value | Span) -> Value | Span:
    if isinstance(value, Span):
        return Span(*cast(list[Value], [_as_numbers(end) for end in value]))
    return _number(
        read_quantity(str(value)),
        f"{value!r} is not a number. To compare words, give the space that orders them.",
    )


def _rank(value: Value, order: tuple[str, ...]) -> float:
    return order.index(value) if isinstance(value, str) else value
