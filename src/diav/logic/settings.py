"""The settings of a learning task, under Progol's names and Aleph's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from diav.core.errors import DiavError, unknown
from diav.logic.terms import Term
from diav.logic.writer import term_text

Dialect = Literal["progol", "aleph"]
EVALUATIONS = ("compression", "coverage", "accuracy", "laplace", "posonly")


@dataclass(frozen=True)
class Settings:
    """The defaults are Progol's; `Settings.of("aleph")` has Aleph's. `NAMES` has their names in files."""

    dialect: Dialect = "progol"
    body_length: int = 4
    layers: int = 3
    nodes: int = 200
    depth: int = 30
    steps: int = 10_000
    noise: int = 0
    """How many negative examples a clause may cover."""
    noise_share: float = 0.0
    """The share of the examples that a clause covers that may be negative."""
    min_positives: int = 1
    min_accuracy: float = 0.0
    min_score: float | None = None
    evaluation: str = "compression"
    positives_only: bool = False
    inflate: float = 1.0
    cover: bool = False
    sample_size: int = 100
    seed: int = 0

    @classmethod
    def of(cls, dialect: Dialect) -> "Settings":
        """A dialect's defaults."""
        if dialect == "progol":
            return cls()
        return cls(dialect, body_length=3, layers=2, nodes=5000, evaluation="coverage")

    def set(self, name: str, value: Term = "true") -> "Settings":
        """These settings after `set(name, value)`. The name must be in `NAMES`."""
        field, read = NAMES["noise%" if (name, self.dialect) == ("noise", "progol") else name]
        try:
            changes = {field: read(value)}
        except ValueError as error:
            raise DiavError(f"the setting {name} must be {error}, not {term_text(value)}.") from None
        if field == "evaluation":
            changes["positives_only"] = value == "posonly"
        if changes.get("positives_only"):
            changes["inflate"] = 4.0  # As in Progol; a later set(inflate, N) overrides it.
        return replace(self, **changes)


def with_settings(settings: Settings, values: Mapping[str, Term]) -> Settings:
    """Settings with some changed by their names in task files."""
    for name, value in values.items():
        if name not in NAMES:
            raise unknown("a supported setting", name, [known for known in NAMES if known.isalpha()])
        plain = value.item() if hasattr(value, "item") else value  # As from NumPy.
        settings = settings.set(name, str(plain).lower() if isinstance(plain, bool) else plain)
    return settings


def _count(least: int, offset: int = 0) -> Callable[[Term], int]:
    def read(value: Term) -> int:
        if value == "inf":
            return 10**9
        if type(value) is not int or value < least:
            raise ValueError(f"a whole number from {least}")
        return min(value, 10**9) + offset

    return read


def _number(least: float, most: float, unit: int = 1) -> Callable[[Term], float]:
    def read(value: Term) -> float:
        if not isinstance(value, int | float) or not least <= value <= most:
            raise ValueError(f"a number from {least:g} to {most:g}")
        return value / unit

    return read


def _flag(value: Term) -> bool:
    if value not in ("true", "false"):
        raise ValueError("true or false")
    return bool(value == "true")


def _evaluation(value: Term) -> str:
    if value not in EVALUATIONS:
        raise ValueError(f"one of {', '.join(EVALUATIONS)}")
    return str(value)


NAMES: dict[str, tuple[str, Callable[[Term], Any]]] = {
    "c": ("body_length", _count(0)),
    "clauselength": ("body_length", _count(1, -1)),
    "i": ("layers", _count(0)),
    "nodes": ("nodes", _count(1)),
    "h": ("depth", _count(1)),
    "depth": ("depth", _count(1)),
    "r": ("steps", _count(1)),
    "noise": ("noise", _count(0)),
    "noise%": ("noise_share", _number(0, 100, 100)),
    "minpos": ("min_positives", _count(0)),
    "minacc": ("min_accuracy", _number(0, 1)),
    "minscore": ("min_score", _number(-1e9, 1e9)),
    "evalfn": ("evaluation", _evaluation),
    "posonly": ("positives_only", _flag),
    "inflate": ("inflate", _number(1, 1e9, 100)),
    "cover": ("cover", _flag),
    "gsamplesize": ("sample_size", _count(1)),
    "seed": ("seed", _count(0)),
}
