"""The one error that bad input raises, and the wording that its messages share."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


class DiavError(ValueError):
    """Input that diav cannot use. The message gives the cause and the remedy.

    `line` and `column` count from 1, and `length` is the number of characters at fault.
    """

    def __init__(
        self,
        message: str,
        source: str | None = None,
        line: int | None = None,
        column: int | None = None,
        length: int = 1,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.source = source
        self.line = line
        self.column = column
        self.length = length

    def __str__(self) -> str:
        place = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.message}" if where else self.message


class CellError(DiavError):
    """A fault in one row of a column, counted from 0. Whoever knows the file turns the row into a line."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


@contextmanager
def located(source: str | None, line: int | None = None) -> Iterator[None]:
    """Give errors raised inside the block a file and a line, unless they have their own."""
    try:
        yield
    except DiavError as error:
        if error.source is None:
            error.source = source
            error.line = error.line or line
        raise


def extra(module: str, name: str) -> ModuleType:
    """A module that comes with the extra of that name. If it is absent, the error says how to get it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise DiavError(f'this needs {package}. Install it with: pip install "diav[{name}]"') from None


def listing(items: Iterable[object], most: int = 12) -> str:
    """`a, b, c and 9 more`. What a terminal would act on is escaped."""
    words = [str(item) for item in items]
    shown = ", ".join(word if word.isprintable() else repr(word) for word in words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most:,} more"


def count_text(count: int) -> str:
    """`1,200`, or `about 10^301` where the digits would fill lines (and Python may refuse to print them)."""
    return f"{count:,}" if count < 10**30 else f"about 10^{round(math.log10(count))}"


def plural(count: float, noun: str) -> str:
    """`1 rule`, `1,200 rules`, `2 classes`."""
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def unknown(what: str, word: str, known: Sequence[str]) -> DiavError:
    """The error for a word that is not among the known ones, with the nearest as a suggestion."""
    from difflib import get_close_matches

    folded = {option.casefold(): option for option in known}
    word = word if len(word) <= 80 else f"{word[:80]}..."
    nearest = get_close_matches(word.casefold(), folded, n=1, cutoff=0.5)
    hint = f"Did you mean {folded[nearest[0]]!r}? " if nearest else ""
    return DiavError(f"{word!r} is not {what}. {hint}Choose from: {listing(known, 20)}.")
