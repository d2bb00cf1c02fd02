"""Checking a learner's options. A bad one is an error, and never falls back to a default."""

import math
from collections.abc import Iterable, Sequence, Sized
from dataclasses import field
from numbers import Integral, Real
from types import UnionType
from typing import Any, TypeVar

from diav.core.errors import DiavError, unknown

T = TypeVar("T")
LARGEST = 1e100


def option(default: T, help: str) -> T:
    """A learner's field, with the words that the command line and the workbench show for it."""
    return field(default=default, metadata={"help": help})


def check_count(name: str, value: object, most: int | None = None, least: int = 1) -> None:
    """The option must be a whole number in a range."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= int(str(value)) <= (most or int(str(value)))):
        bounds = f"from {least} to {most:,}" if most else f"of at least {least}"
        raise DiavError(f"{name} must be a whole number {bounds}, not {value!r}.")


def check_number(name: str, value: Any) -> None:
    """The option must be a number that is not negative, and whose square is finite."""
    if isinstance(value, bool) or not isinstance(value, Real) or not value <= math.inf or value < 0:
        raise DiavError(f"{name} must be a number of at least 0, not {value!r}.")
    if not value <= LARGEST:
        raise DiavError(f"{name} must be a number of at least 0 and at most {LARGEST}.")


def check_kind(name: str, value: object, kinds: type | UnionType, what: str) -> None:
    """The option must be of some type, which `what` puts in words."""
    if not isinstance(value, kinds):
        raise DiavError(f"{name} must be {what}, not {value!r}.")


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """The option must be one of the choices."""
    if value not in choices:
        raise unknown(f"a choice for {name}", str(value), [str(choice) for choice in choices])


def set_options(learner: Any, names: Iterable[str]) -> list[str]:
    """Those of some options that are not at their defaults. An empty list or text is as good as none."""
    values = {name: getattr(learner, name) for name in names}
    empty = {name for name, value in values.items() if isinstance(value, Sized) and not len(value)}
    return [name for name in values if name not in empty and values[name] != getattr(type(learner), name)]


def check_apart(learner: Any, what: str, chosen: bool, *names: str) -> None:
    """If something is chosen, some options must stay at their defaults."""
    if chosen and (clashing := set_options(learner, names)):
        raise conflict(clashing[0], what)


def conflict(one: str, other: str) -> DiavError:
    """The error for two options that cannot both be honoured."""
    return DiavError(f"{one} cannot be combined with {other}. Leave one of them out.")
