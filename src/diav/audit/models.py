"""Any fitted model or function behind one interface, called in batches with the table it expects."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.audit.callers import Caller, by_row, caller_of
from diav.audit.model_table import template_for
from diav.audit.templates import Template, table_of
from diav.core.errors import DiavError, listing, plural
from diav.core.examples import Examples
from diav.core.schema.cells import cell_text
from diav.core.space import Space
from diav.formats.frames import column_from
from diav.jit.jobs import distribute, job_count

BATCH_ROWS, BATCH_VALUES = 65_536, 4_000_000
"""No call has more rows, or more rows times columns."""
MOST_CLASSES = 1000
_FEW_NUMBERS = 20
"""A function that returns no more distinct whole numbers than this is taken to return classes."""
_TRIAL_ROWS = 101
_LEAST_SHARED = 1024
"""No worker is sent fewer rows."""


class Prediction(NamedTuple):
    """A model's answers for some rows."""

    values: NDArray[Any]
    """Each row's class as a position in `Model.classes`, or its number if the model is a regression."""
    probabilities: NDArray[np.float64] | None
    """Shape (rows, classes), if they were asked for and the model has any."""


class Rows(Protocol):
    """Examples, which may be made only when a part of them is taken."""

    def __len__(self) -> int: ...

    def take(self, rows: slice, /) -> Examples:
        """Some of them."""


class _Batch(NamedTuple):
    """The answers to one call. Classes are positions in `distinct`, since a worker's labels stay with it."""

    values: NDArray[Any]
    distinct: NDArray[Any] | None
    probabilities: NDArray[np.float64] | None
    seconds: float


class Model:
    """A fitted model, ready to be asked about real rows, altered rows or cells.

    Attributes:
        table: The rows of `like`.
        regression: Whether it gives numbers rather than classes.
        labels: Its classes as the user's own objects. A function declares none, so its list grows
            at the end as new ones are returned.
        has_probabilities: Whether it gives any.
        batch_rows: The most rows that it is called with.
        seconds: The time spent inside it so far.
    """

    def __init__(self, caller: Caller, template: Template, table: Examples, name: str) -> None:
        self.name, self.table, self.seconds = name, table, 0.0
        self.batch_rows = max(1, min(BATCH_ROWS, BATCH_VALUES // len(table.columns)))
        self._caller, self._template = caller, template
        self.labels: list[Any] = [] if caller.labels is None else list(caller.labels)
        answers = self._trial()
        self._answer_shape = answers.shape[1:]
        self.has_probabilities = answers.ndim == 2 or caller.probabilities is not None
        self.regression = _are_quantities(answers) if caller.regression is None else caller.regression
        self.regression &= not self.labels
        if answers.ndim == 2:
            self.labels = self.labels or list(range(answers.shape[1]))
        elif not self.regression:
            self._adopted([self._distinct(answers)[0]])

    @classmethod
    def of(cls, model: Any, like: Any, name: str = "the model") -> "Model":
        """Wrap a fitted model of any library that `callers` knows, or a function of a table or a row.

        `like` is a table such as it was fitted on. For `Examples` or a `Space` it gets the pandas
        frame of `user_frame`, or an array if it was fitted without names. Messages call it `name`.
        """
        caller = caller_of(model, name)
        table = _each_level(like) if isinstance(like, Space) else table_of(like)
        if not len(table) or not table.columns:
            raise DiavError(f"the table for {name} is empty. Give rows such as it was fitted on.")
        return cls(caller, template_for(caller, like, table, name), table, name)

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels as text."""
        return tuple(map(cell_text, self.labels))

    def predict(self, examples: Rows, probabilities: bool = False) -> Prediction:
        """Its answers for any rows with the table's columns, such as `Examples.from_cells(...)`."""
        return self._batched(
            len(examples), lambda part: self._template.build(examples.take(part)), probabilities
        )

    def predict_rows(
        self,
        rows: ArrayLike | None = None,
        donors: Mapping[str, ArrayLike] | None = None,
        probabilities: bool = False,
    ) -> Prediction:
        """Its answers for rows of the table, by position (by default all).

        `donors` overwrites columns: for a column's name, it gives the row that each value comes from.
        """
        own = np.arange(len(self.table)) if rows is None else np.asarray(rows)
        others = {name: np.asarray(given) for name, given in (donors or {}).items()}

        def frame(part: slice) -> Any:
            return self._template.take(own[part], {name: given[part] for name, given in others.items()})

        return self._batched(len(own), frame, probabilities)

    def _batched(self, count: int, frame_of: Callable[[slice], Any], wanted: bool) -> Prediction:
        wanted &= self.has_probabilities
        if not count:
            none = np.empty(0, np.float64 if self.regression else np.int16)
            return Prediction(none, np.empty((0, len(self.labels))) if wanted else None)
        step = min(self.batch_rows, max(_LEAST_SHARED, -(-count // job_count())))
        parts = [slice(start, min(start + step, count)) for start in range(0, count, step)]

        def batch(model: Model, part: slice) -> _Batch:
            return model._batch(frame_of(part), part.stop - part.start, wanted)

        values, distinct, chances, seconds = zip(
            *distribute(batch, self, parts, f"asking {self.name}"), strict=True
        )
        self.seconds += sum(seconds)
        if distinct[0] is not None:
            values = tuple(map(np.take, self._adopted(distinct), values))
        return Prediction(
            np.concatenate(values), np.concatenate(chances, dtype=np.float64) if wanted else None
        )

    def _batch(self, frame: Any, size: int, wanted: bool) -> _Batch:
        answers, seconds = self._called(self._caller.predict, frame, (size, *self._answer_shape))
        distinct, chances = None, answers if wanted else None
        if wanted and self._caller.probabilities is not None:
            chances, more = self._called(self._caller.probabilities, frame, (size, len(self.labels)))
            seconds += more
        if answers.ndim == 2:
            values = answers.argmax(axis=1).astype(np.int16)
        elif self.regression:
            values = self._numbers(answers)
        else:
            distinct, values = self._distinct(answers)
        return _Batch(values, distinct, chances, seconds)

    def _trial(self) -> NDArray[Any]:
        """Its answers for a few rows. A function that fails on the table is tried row by row."""
        # On a square array, a function of one row would seem to give an answer for each row.
        size = _TRIAL_ROWS + (len(self._template.table.columns) == _TRIAL_ROWS)
        rows = np.linspace(0, len(self.table) - 1, size).astype(np.intp)
        try:
            answers, self.seconds = self._called(
                self._caller.predict, self._template.take(rows, {}), (size, ...)
            )
        except DiavError as error:
            if self._caller.takes != "anything":
                raise
            self._caller = replace(self._caller, predict=by_row(self._caller.predict))
            try:
                answers, self.seconds = self._called(
                    self._caller.predict, self._template.take(rows, {}), (size,)
                )
            except DiavError as second:
                if second.__cause__ is None or second.message == error.message:
                    raise error from error.__cause__
                hint = f"Called with one row at a time, it raised {_cause(second.__cause__)}."
                raise DiavError(f"{error.message} {hint}") from error.__cause__
        return answers

    def _called(
        self, function: Callable[[Any], Any], frame: Any, shape: tuple[Any, ...]
    ) -> tuple[NDArray[Any], float]:
        """One call's result and seconds. It must have a shape, where `...` allows for probabilities."""
        started = time.perf_counter()
        try:
            result = function(frame)
            seconds = time.perf_counter() - started
            answers = np.asarray(result)
        except MemoryError:
            raise
        except Exception as error:
            if type(error).__name__.endswith("NotFittedError"):
                raise DiavError(f"{self.name} is not fitted. Call its fit method first.") from error
            raise DiavError(
                f"{self.name} raised {_cause(error)}. It was called with {plural(shape[0], 'row')} of "
                f"{listing(self._template.table.space.names, 6)}. Check that it can predict such rows."
            ) from error
        if answers.shape[1:] == (1,) and shape[1:] != (1,):
            answers = answers[:, 0]
        if shape[-1] is ...:
            shape = (shape[0], answers.shape[1]) if _are_probabilities(answers) else shape[:1]
            if len(shape) == 2 and not self.labels:
                self.labels = list(getattr(result, "columns", ()))
        if answers.shape != shape:
            raise DiavError(
                f"{self.name} returned the wrong shape: {answers.shape} for {plural(shape[0], 'row')}. "
                "It must give one label or number for each row, or probabilities that add up to 1, "
                "as the softmax of logits does."
            )
        return answers, seconds

    def _numbers(self, answers: NDArray[Any]) -> NDArray[np.float64]:
        numbers = column_from(f"the answer of {self.name}", answers).numbers()
        if not np.isfinite(numbers).all():
            raise DiavError(f"{self.name} returned NaN or infinity. It must give a number for every row.")
        return numbers

    def _distinct(self, answers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The different answers in their natural order, and each row's position among them."""
        column = column_from(f"the answer of {self.name}", answers).discrete()
        if column.gaps().any():
            raise DiavError(f"{self.name} returned None or NaN. It must give a class for every row.")
        self._check_classes(len(column.attribute.values))
        sample = np.empty(len(column.attribute.values), np.intp)
        sample[column.data] = np.arange(len(column))
        return answers[sample], column.data

    def _adopted(self, batches: Sequence[NDArray[Any]]) -> list[NDArray[np.int16]]:
        """The codes of some batches' answers. New labels get one order, however the rows were divided."""
        distinct, places = self._distinct(np.concatenate(batches))
        known = {label: code for code, label in enumerate(self.labels)}
        codes = [known.setdefault(label, len(known)) for label in distinct.tolist()]
        self._check_classes(len(known))
        self.labels = list(known)
        return np.split(np.array(codes, np.int16)[places], np.cumsum(list(map(len, batches)))[:-1])

    def _check_classes(self, count: int) -> None:
        if count > MOST_CLASSES:
            raise DiavError(f"{self.name} gives more than {MOST_CLASSES:,} classes. Group them first.")


def _each_level(space: Space) -> Examples:
    """A few rows that hold every level of every attribute."""
    return Examples.from_cells(space, np.arange(max(space.sizes, default=0))[:, None] % space.sizes)


def _are_quantities(answers: NDArray[Any]) -> bool:
    if answers.ndim == 2 or answers.dtype.kind not in "iuf":
        return False
    return not np.isfinite(answers).all() or (answers % 1).any() or len(np.unique(answers)) > _FEW_NUMBERS


def _are_probabilities(answers: NDArray[Any]) -> bool:
    if answers.ndim != 2 or answers.dtype.kind not in "biuf":
        return False
    return bool((answers >= 0).all() and np.allclose(answers.sum(axis=1), 1, atol=1e-3))


def _cause(error: BaseException) -> str:
    text = " ".join(str(error).split()).rstrip(".")
    return f"{type(error).__name__}: {listing([text[:300]])}" if text else type(error).__name__
