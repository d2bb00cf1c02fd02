"""JSON from outside as typed values: the arguments of operations, and the parts of a saved workspace."""

import inspect
import math
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from diav.core.errors import DiavError, unknown

Unpack = Callable[[str], bytes]
"""Gives the bytes that some text stands for."""


def arguments(function: Callable[..., Any], given: Any, unpack: Unpack | None = None) -> dict[str, Any]:
    """Arguments for a function or a dataclass, each of its annotated type. Positional-only ones are left."""
    if not isinstance(given, dict):
        raise DiavError("an object with named parts is needed here.")
    wanted = _parameters(function)
    for name in given.keys() - wanted.keys():
        raise unknown("an argument", name, list(wanted))
    for name, (_, required) in wanted.items():
        if required and name not in given:
            raise DiavError(f"{name!r} is missing.")
    return {name: typed(name, wanted[name][0], value, unpack) for name, value in given.items()}


def typed(name: str, hint: Any, value: Any, unpack: Unpack | None = None) -> Any:
    """A JSON value as the type that a hint gives. Lists become tuples."""
    origin, parts = get_origin(hint), get_args(hint)
    if isinstance(value, float) and not math.isfinite(value):  # Python reads these, but no browser does.
        raise DiavError(f"{name} cannot be {value}. Give a finite number.")
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return typed(name, part, value, unpack)
            except DiavError:
                continue
    elif origin is tuple and isinstance(value, list | tuple):
        hints = parts[:1] * len(value) if parts[-1] is ... else parts
        if len(hints) == len(value):
            return tuple(typed(name, part, item, unpack) for part, item in zip(hints, value, strict=True))
    elif origin is dict and isinstance(value, dict):
        return {_text(key): typed(key, parts[1], item, unpack) for key, item in value.items()}
    elif isinstance(hint, type) and is_dataclass(hint):
        return hint(**arguments(hint, value, unpack))
    elif hint is bytes and unpack and isinstance(value, str):
        return unpack(value)
    elif hint is type(value) or (origin is Literal and value in parts) or (hint, type(value)) == (float, int):
        return _text(value) if hint is str else value
    raise DiavError(f"{name} cannot be {value!r:.60}.")


def _text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which could never be written out again."""
    return text.encode(errors="replace").decode()


@cache
def _parameters(function: Callable[..., Any]) -> dict[str, tuple[Any, bool]]:
    hints, parameters = get_type_hints(function), inspect.signature(function).parameters.values()
    return {p.name: (hints[p.name], p.default is p.empty) for p in parameters if p.kind != p.POSITIONAL_ONLY}
