"""What the user asks of `diav.explain`, checked and spelled as the table is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diav.audit.batches import Batches
from diav.core.condition import Condition
from diav.core.errors import DiavError, listing
from diav.core.notation import parse_rule
from diav.core.rule import Rule
from diav.core.schema.cells import cell_text
from diav.core.space import Space
from diav.draw.layout import Names, attribute_indices
from diav.learn.options import check_count

Slice = Rule | str | Mapping[str, object] | None

CELLS = 300
MOST_CELLS = 4096


@dataclass(frozen=True)
class Question:
    """See `explain`."""

    table: Batches
    models: tuple[Any, ...]
    pin: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    where: Rule = Rule()  # noqa: RUF009
    cells: int = CELLS
    show: object = None
    probabilities: bool = False
    seed: int = 0
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        check_count("cells", self.cells, MOST_CELLS)
        if not len(self.table) or not len(self.table.space):
            raise DiavError("the table is empty. Give rows such as the model was fitted on.")
        if not isinstance(self.seed, int | np.integer) or self.seed < 0:
            raise DiavError(f"the seed must be a whole number from 0 up, not {self.seed!r}.")
        if both := [name for name in self.pin if name in self.exclude]:
            raise DiavError(f"{listing(map(repr, both))} cannot be both pinned and excluded. Choose one.")
        if 2 ** len(self.pin) > self.cells:
            raise DiavError(
                f"what is pinned needs {2 ** len(self.pin):,} cells. Pin fewer, or allow more cells."
            )


def question_of(
    models: Sequence[Any], table: Batches, pins: Sequence[Names], exclude: Names, slice: Slice
) -> Question:
    """A question with the default settings. A model that is text names a column of predictions."""
    space = table.space

    def names(given: Names) -> list[str]:
        given = given if given is None or isinstance(given, str) else list(map(str, given))
        return [space.names[at] for at in attribute_indices(space, given)]

    named = [model for model in models if isinstance(model, str)]
    return Question(
        table,
        tuple(table.column(model) if isinstance(model, str) else model for model in models),
        tuple(dict.fromkeys(name for given in pins for name in names(given))),
        (*names(exclude), *names(named)),
        _rule(slice, space),
    )


def _rule(slice: Slice, space: Space) -> Rule:
    if isinstance(slice, Mapping):
        slice = Rule(tuple(_equal(str(name), value) for name, value in slice.items()))
    rule = parse_rule(slice) if isinstance(slice, str) else slice or Rule()
    return Rule(tuple(replace(each, attribute=space[each.attribute].name) for each in rule.conditions))


def _equal(name: str, value: Any) -> Condition:
    values = list(value) if isinstance(value, list | tuple | set) else [value]
    known = sorted(cell_text(each) for each in values if each is not None and each == each)
    return Condition(name, "=", tuple(known), missing=len(known) < len(values))
