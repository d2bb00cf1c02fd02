"""Prolog text as terms: ISO syntax with operators, and Progol's directives that end in `?`.

Double quotes give a list of character codes, as in the standard. As in Progol, `p(a).p(b).` is two facts.
"""

import math
import re
from collections.abc import Iterator
from typing import NoReturn

from diav.core.errors import DiavError
from diav.logic.operators import Operators, task_operators
from diav.logic.terms import NIL, Term, Var, depth, make_list, real

MOST_NESTING = 200
MOST_ITEMS = 20_000
MOST_DIGITS = 1000
MOST_DEPTH = 25_000
"""Python hashes a tuple by recursion in C, and has no guard against one too deep for its stack."""

_LAYOUT = re.compile(r"(?:\s+|%[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\?|[0-7]+\\?|u[0-9a-fA-F]{4}|.)"
_TOKEN = re.compile(
    rf"""(?P<code>0'(?:{_ESCAPE}|''|[^\\']))
    |(?P<number>0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)
    |(?P<word>[^\W\d]\w*)
    |(?P<end>\.(?=\s|%|/\*|\Z)|(?<=\))\.(?=[a-z]))
    |(?P<name>(?!/\*)[-+*/\\^<>=~:.?@\#&$]+|[!;])
    |(?P<mark>[()\[\]{{}},|])
    |(?P<quoted>'(?:{_ESCAPE}|''|[^\\'\n])*+')
    |(?P<codes>"(?:{_ESCAPE}|""|[^\\"\n])*+")
    |(?P<eof>\Z)""",
    re.VERBOSE | re.DOTALL,
)
_CONSTANT = r"[ ]*+(?:[a-z]\w*+|-?[0-9]{1,18}+(?:\.[0-9]++)?|'[^'\\,\n]*+')[ ]*+"
_FLAT_FACT = re.compile(rf"(:- *+)?([a-z]\w*+)\(({_CONSTANT}(?:,{_CONSTANT})*+)\)\.\s+")
_LETTERS = dict(zip("abfnrtves\\'\"`\n", [*"\a\b\f\n\r\t\v\x1b \\'\"`", ""], strict=True))


class _Constants(dict[str, Term]):
    """The constant that each spelling in a flat fact stands for. Equal constants share one object."""

    def __missing__(self, spelling: str) -> Term:
        text = spelling.strip()
        value: Term = text
        if text[0] == "'":
            value = text[1:-1]
        elif not text[0].isalpha():
            value = real(float(text)) if "." in text else int(text)
        self[spelling] = value
        return value


class Reader:
    """The sentences of a text, one at a time, so that op/3 can change how the next one is read.

    `a :- b?` and `a?` come as `?-`(...), and a headless `:- a.` as `:-`(a). Each sentence numbers its
    variables from 0. While one is being handled, `line` is where it began and `ground` says whether it has
    no variable.
    """

    def __init__(self, text: str, source: str | None = None, operators: Operators | None = None) -> None:
        self.text = text
        self.source = source
        self.operators = operators or task_operators()
        self.ground = True
        self._began = self._start = self._end = 0
        self._kind = self._token = ""
        self._names: dict[object, Var] = {}
        self._counted = (0, 1)

    @property
    def line(self) -> int:
        """The line on which the current sentence began."""
        position, line = self._counted
        self._counted = self._began, line + self.text.count("\n", position, self._began)
        return self._counted[1]

    def __iter__(self) -> Iterator[Term]:
        text, flat, constant = self.text, _FLAT_FACT.match, _Constants().__getitem__
        while True:
            self._skip_layout()
            self.ground = True
            while fact := flat(text, self._end):
                self._began, self._end = fact.span()
                term = (constant(fact[2]), *map(constant, fact[3].split(",")))
                yield (":-", term) if fact[1] else term
            self._advance()
            if self._kind == "eof":
                return
            yield self._sentence()

    def _sentence(self) -> Term:
        self._began, self._names = self._start, {}
        term = self._term(1200, 0)
        self.ground = not self._names
        if self._start - self._began > MOST_DEPTH and depth(term) > MOST_DEPTH:
            self._fail(
                f"long lists or sums stand inside each other over {MOST_DEPTH:,} deep. Split the term."
            )
        if (self._kind, self._token) == ("name", "?"):
            return ("?-", term[1] if type(term) is tuple and term[:-1] in ((":-",), ("?-",)) else term)
        if self._kind != "end":
            self._expected("an operator or the full stop that ends the clause")
        return term

    def _skip_layout(self) -> None:
        if layout := _LAYOUT.match(self.text, self._end):
            self._end = layout.end()

    def _advance(self) -> None:
        self._skip_layout()
        self._start = self._end
        token = _TOKEN.match(self.text, self._start)
        if token is None:
            first = self.text[self._start]
            if first in "'\"/":
                self._fail(f"this {'comment' if first == '/' else 'quote'} is never closed. Close it.")
            self._fail(f"{first!r} cannot stand here. Remove it, or put the name in single quotes.")
        self._kind, self._token, self._end = token.lastgroup or "", token[0], token.end()
        if self._kind == "word":
            self._kind = "variable" if self._token[0] == "_" or self._token[0].isupper() else "name"

    def _fail(self, message: str) -> NoReturn:
        line = self.text.count("\n", 0, self._start) + 1
        column = self._start - self.text.rfind("\n", 0, self._start)
        length = max(1, self._end - self._start)
        raise DiavError(f"syntax error: {message}", self.source, line, column, length)

    def _expected(self, what: str) -> NoReturn:
        found = "the end of the text" if self._kind == "eof" else repr(self._token[:40])
        self._fail(f"expected {what}, but found {found}.")

    def _take(self, mark: str) -> bool:
        if found := self._kind == "mark" and self._token == mark:
            self._advance()
        return found

    def _close(self, mark: str) -> None:
        if not self._take(mark):
            self._expected(f"an operator, a comma or {mark!r}")

    def _term(self, most: int, nesting: int, in_arguments: bool = False) -> Term:
        """Operator precedence parsing. Operands that wait for their right side are kept on a stack."""
        if nesting > MOST_NESTING:
            self._fail(f"terms are nested more than {MOST_NESTING} deep. Split the term.")
        waiting: list[tuple[str, Term, int, int]] = []
        left, priority = self._primary(most, nesting, in_arguments)
        for _ in range(MOST_ITEMS):
            name = self._operator(in_arguments)
            infix, postfix = self.operators.infix.get(name), self.operators.postfix.get(name)
            if infix and infix[0] <= most and priority <= infix[1]:
                self._advance()
                waiting.append((name, left, infix[0], most))
                most = infix[2]
                left, priority = self._primary(most, nesting, in_arguments)
            elif postfix and postfix[0] <= most and priority <= postfix[1]:
                self._advance()
                left, priority = (name, left), postfix[0]
            elif waiting:
                name, first, priority, most = waiting.pop()
                left = (name, first, left)
            else:
                break
        else:
            return self._fail(f"a term has more than {MOST_ITEMS // 2:,} operators. Split it.")
        return left

    def _operator(self, in_arguments: bool) -> str:
        if self._kind == "mark" and not in_arguments:
            return {",": ",", "|": ";"}.get(self._token, "")
        return self._token if self._kind == "name" else ""

    def _primary(self, most: int, nesting: int, in_arguments: bool) -> tuple[Term, int]:
        kind, token, end = self._kind, self._token, self._end
        if kind in ("end", "eof") or (kind == "mark" and token not in "([{"):
            self._expected("a term")
        value = self._value()
        self._advance()
        if kind == "mark":
            return self._bracketed(token, nesting + 1), 0
        if kind not in ("name", "quoted"):
            return value, 0
        if self._start == end and self._take("("):
            parts = self._arguments(nesting + 1)
            self._close(")")
            return (value, *parts), 0
        if token == "-" and self._start == end and self._kind == "number":
            number = -self._value()
            self._advance()
            return (number if type(number) is int else real(number)), 0
        if token in self.operators.prefix and self._starts_operand():
            priority, operand = self.operators.prefix[token]
            return (token, self._term(min(operand, most), nesting + 1, in_arguments)), min(priority, most)
        return value, 0

    def _starts_operand(self) -> bool:
        if self._kind == "name" and self._token in self.operators.infix:
            return self._token in self.operators.prefix or self.text.startswith("(", self._end)
        return self._token in "([{" if self._kind == "mark" else self._kind not in ("end", "eof")

    def _arguments(self, nesting: int) -> list[Term]:
        parts = [self._term(1200, nesting, True)]
        while self._take(","):
            if len(parts) == MOST_ITEMS:
                self._fail(f"a list or a term has more than {MOST_ITEMS:,} items. State them as facts.")
            parts.append(self._term(1200, nesting, True))
        return parts

    def _bracketed(self, opening: str, nesting: int) -> Term:
        if opening == "[":
            if self._take("]"):
                return NIL
            items = self._arguments(nesting)
            tail = self._term(1200, nesting, True) if self._take("|") else NIL
            self._close("]")
            return make_list(items, tail)
        if opening == "{" and self._take("}"):
            return "{}"
        inner = self._term(1200, nesting)
        self._close(")" if opening == "(" else "}")
        return inner if opening == "(" else ("{}", inner)

    def _value(self) -> Term:
        kind, token = self._kind, self._token
        if kind == "variable":
            return self._names.setdefault(self._start if token == "_" else token, Var(len(self._names)))
        if kind == "number":
            return self._number(token)
        if kind == "code":
            return ord(self._unescaped(token[2:], "'") or "\n")
        if kind == "quoted":
            return self._unescaped(token[1:-1], "'")
        if kind == "codes":
            if len(token) > MOST_ITEMS:
                self._fail(f"a string has more than {MOST_ITEMS:,} characters. Put it in single quotes.")
            return make_list(map(ord, self._unescaped(token[1:-1], '"')))
        return token

    def _number(self, token: str) -> Term:
        whole = token.isdigit() or token[1] in "xob"
        if len(token) > MOST_DIGITS or not (whole or math.isfinite(float(token))):
            return self._fail("this number is too large. Put it in single quotes if it is a name.")
        return int(token, 10 if token.isdigit() else 0) if whole else real(float(token))

    def _unescaped(self, text: str, quote: str) -> str:
        return re.sub(f"(?s){_ESCAPE}|{quote * 2}", lambda match: self._character(match[0]), text)

    def _character(self, escape: str) -> str:
        if escape[1:] in _LETTERS:
            return _LETTERS[escape[1:]]
        digits = escape.strip("\\")
        try:
            character = chr(int(digits[1:], 16) if digits[0] in "xu" else int(digits, 8))
            character.encode()
        except (ValueError, OverflowError):
            self._fail(f"{escape[:12]!r} is not an escape sequence. Write a backslash as two.")
        return character


def read_term(text: str, operators: Operators | None = None) -> Term:
    """The one term in a text. The full stop may be left off."""
    ended = text.rstrip().endswith(".") and not text.rstrip().endswith("..")
    stop = (
        "" if ended else ".\n" if text.endswith(")") else " ."
    )  # The second lets a flat fact be read quickly.
    terms = list(Reader(text + stop, operators=operators))
    if len(terms) != 1:
        raise DiavError(f"{text[:60]!r} must be one term, such as parent(ann,bob).")
    return terms[0]
