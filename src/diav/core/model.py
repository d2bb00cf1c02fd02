"""What every learner's result can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar, copy_context
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute
from diav.core.column import Column
from diav.core.concept import BITMAP_CELLS, Concept
from diav.core.condition import Condition
from diav.core.errors import DiavError, count_text
from diav.core.examples import Examples, Origin
from diav.core.formula import Bitmap
from diav.core.record import LearnedRule
from diav.core.space import Space
from diav.jit.jobs import distribute

if TYPE_CHECKING:
    from diav.core.ruleset import RuleSet
    from diav.draw.diagram import Diagram
    from diav.draw.picture import Picture

_MOST_SHARES = 1 << 22
"""Rows times classes, of which `predict_codes` holds no more at once."""
MOST_ASKED = 1 << 20
"""The most cells that a learner or a picture asks a model about, when nobody has requested it."""
_BATCH = 1 << 15
_most_cells = ContextVar("most cells", default=BITMAP_CELLS)


class Model(ABC):
    """A fitted classifier: an immutable value that prints in its field's notation.

    A subclass gives probabilities and, unless it is a `RuleSet`, a `state` from which its
    learner's `restore` makes it again.
    """

    space: Space
    """The attributes learned from, with numeric ones cut where the model tells numbers apart.

    Equal models may differ in this, since a saved one keeps only what it uses.
    """
    target: Attribute
    origin: Origin
    """The layout of the training table, by which a table with no header is read."""
    rules: tuple[LearnedRule, ...]
    """Its formula as rules, or none if it has no formula."""

    @property
    @abstractmethod
    def policy(self) -> str:
        """How it reaches a class, in a sentence."""

    @abstractmethod
    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """Each example's probability of each class, shape (examples, classes)."""

    def state(self) -> dict[str, Any]:
        """What a saved file must hold beside the space and the classes, as JSON."""
        return {}

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know of how it was found, in sentences."""
        return ()

    def as_rules(self) -> "RuleSet":
        """The rule set that predicts as it does, for exports and for the rule behind a row."""
        raise DiavError(
            "this needs rules that decide every row, and this model decides in another way. "
            "Learn with a rule learner such as aq, or let `diav explain` describe the model in rules."
        )

    def conditions(self) -> Iterable[Condition] | None:
        """Every condition that it tests, or nothing if it tells values apart in another way."""
        return None

    def compared(self) -> Collection[str]:
        """The attributes that it compares with one another, so that all their values matter."""
        return ()

    @property
    def holds_rows(self) -> bool:
        """Whether it needs training rows to predict, so that a saved file has them."""
        return self.conditions() is None

    def remembered(self) -> Examples | None:
        """Its training rows if it keeps them, which tell a diagram what numbers to try."""
        return None

    def picture(self) -> "Picture":
        """A picture in its own form, such as a tree."""
        raise DiavError("this model has no picture of its own. Draw its diagram instead.")

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes."""
        return self.target.values

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that an array stands for, in order."""
        return self.origin.inputs or self.space.names

    @property
    def n_conditions(self) -> int:
        """The conditions in all rules, an interval counting as two."""
        return sum(rule.n_conditions for rule in self.rules)

    @cached_property
    def tested(self) -> Space:
        """The attributes that a prediction needs."""
        return self.space

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        """Each example's predicted class, as a position in `classes`."""
        return self._likeliest(examples)[0]

    def answers(self, examples: Examples) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """`predict_codes` and each example's largest probability, with a slow model asked just once."""
        codes, chances = self._likeliest(examples)
        decides_otherwise = type(self).predict_codes is not Model.predict_codes
        return self.predict_codes(examples) if decides_otherwise else codes, chances

    def _likeliest(self, examples: Examples) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        codes, chances = [], []
        for shares in map(self.predict_proba, examples.blocks(_MOST_SHARES // len(self.classes))):
            codes.append(shares.argmax(axis=1))
            chances.append(np.take_along_axis(shares, codes[-1][:, None], axis=1)[:, 0])
        return np.concatenate(codes), np.concatenate(chances)

    def predict(self, examples: Examples) -> NDArray[np.object_]:
        """Each example's predicted class."""
        return np.array(self.classes, object)[self.predict_codes(examples)]

    def accuracy(self, examples: Examples, codes: NDArray[np.intp] | None = None) -> float:
        """The weighted share of labelled examples that are predicted right, by `codes` if those are known."""
        if codes is None:
            codes = self.predict_codes(examples := examples.labelled())
        truth = examples.labels.like(self.target).data
        weights = (truth >= 0) * (1 if examples.total_weights is None else examples.total_weights)
        return float(np.average(truth == codes, weights=weights))

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells predicted to be of a class, in the model's space or one with its attributes."""
        code, space = self.target.level(label), self.space if space is None else space
        tested = sorted(map(space.index, self.tested.names))
        asked = space.select(space.names[index] for index in tested)
        bits = every_cell(asked, lambda examples: np.packbits(self.predict_codes(examples) == code))
        return Concept(space, Bitmap(bits, tuple(tested)))

    def diagram(self, examples: Examples | None = None) -> "Diagram":
        """What it predicts on a General Logic Diagram, with the examples if given."""
        from diav.draw.model import model_diagram

        return model_diagram(self, examples)


def prompt_concept(model: Model, label: str, space: Space) -> Concept:
    """A model's concept for a caller that cannot be stopped, so refused where it would take minutes."""
    context = copy_context()
    context.run(_most_cells.set, MOST_ASKED)
    return context.run(model.concept, label, space)


def every_cell(space: Space, answer: Callable[[Examples], NDArray[Any]]) -> NDArray[Any]:
    """What a function of examples gives for the cells of a space, a batch at a time on any workers."""
    if space.n_cells > (most := _most_cells.get()):
        raise DiavError(
            f"this model has no formula, and its {count_text(space.n_cells)} cells are more than the "
            f"{most:,} that can be asked one by one. Look at it with `diav explain`."
        )

    def batch(space: Space, start: int) -> NDArray[Any]:
        stop = min(start + _BATCH, space.n_cells)
        columns = (
            Column.at_levels(attribute, levels_between(start, stop, stride, attribute.size))
            for attribute, stride in zip(space, space.strides, strict=True)
        )
        return answer(Examples(tuple(columns), name=space.name))

    starts = range(0, space.n_cells, _BATCH)
    return np.concatenate(distribute(batch, space, starts, "asking the model", prefer="threads"))


def levels_between(start: int, stop: int, stride: int, size: int) -> NDArray[np.intp]:
    """`offset // stride % size` for a range of offsets, made run by run to save the divisions."""
    runs = np.arange(start // stride, (stop - 1) // stride + 2)
    levels: NDArray[np.intp] = (runs[:-1] % size).repeat(np.diff((runs * stride).clip(start, stop)))
    return levels
