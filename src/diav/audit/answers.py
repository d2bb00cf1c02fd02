"""What a model, and any rival that it is set against, say about probes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.audit.batches import rows_at
from diav.audit.models import Model, Prediction
from diav.audit.probes import Probes
from diav.core.errors import DiavError, listing, plural, unknown
from diav.core.schema.cells import cell_text
from diav.core.words import Vocabulary

Floats = NDArray[np.float64]

TOLERANCE = 0.25
"""Two regressions disagree where they differ by more than so many standard deviations of the first."""
_MOST_FOLLOWED = 24
_MOST_OUTPUTS = 5


class Answers(NamedTuple):
    """For each probe the model's class or number, its probabilities if asked for, and the rival's answer."""

    values: NDArray[Any]
    probabilities: Floats | None
    rival: NDArray[Any] | None
    """A class is a position among the model's classes, or -1."""

    def take(self, rows: NDArray[Any] | slice) -> "Answers":
        """The answers for some of the probes."""
        values, chances, rival = self
        return Answers(
            values[rows], None if chances is None else chances[rows], None if rival is None else rival[rows]
        )


def is_column(model: Any) -> bool:
    """Whether it is a column of predictions rather than something to call."""
    return (
        not callable(model)
        and not hasattr(model, "predict")
        and (hasattr(model, "shape") or isinstance(model, list | tuple))
    )


class Respondents:
    """A model and its rival, ready to be asked about a sample, which is `rows` of a table of `n_rows`."""

    def __init__(
        self, models: Sequence[Any], sample: Any, rows: NDArray[np.intp], n_rows: int, probabilities: bool
    ) -> None:
        self.callable = not any(map(is_column, models))
        """Whether they can be asked about altered rows."""
        self._columns = [is_column(model) for model in models]
        self.models = [
            _recorded(model, rows, n_rows, name) if is_column(model) else Model.of(model, sample, name)
            for model, name in zip(models, ("the model", "the other model"), strict=False)
        ]
        self.model, self.probabilities = self.models[0], probabilities
        if probabilities and not self.model.has_probabilities:
            raise DiavError("the model gives no probabilities. Leave that option out.")
        if self.model.regression != self.models[-1].regression:
            raise DiavError("one model gives classes and the other numbers. Compare two of a kind.")

    def resume(self, earlier: "Respondents") -> None:
        """Take the models for what they were on other rows: a function's few answers here may mislead."""
        for model, before in zip(self.models, earlier.models, strict=True):
            model.regression, model.labels = before.regression, list(before.labels)

    def ask(self, probes: Probes) -> Answers:
        """Their answers."""
        wanted = self.probabilities or len(self.model.labels) <= _MOST_FOLLOWED
        values, chances = self._asked(0, probes, wanted)
        rival = self._asked(1, probes, False).values if self.models[1:] else None
        if rival is not None and not self.model.regression:
            rival = self._translation()[rival]
        return Answers(values, chances, rival)

    def class_code(self, label: object) -> int:
        """The position of a class, given as the user's object or as text."""
        if self.model.regression:
            raise DiavError("the model gives numbers, so it has no class to show. Leave that option out.")
        if (code := self._find(label)) is None:
            raise unknown("a class that the model gives", cell_text(label), self.model.classes)
        return code

    def responses(self, answers: Answers, shown: int | None) -> Floats:
        """What a grid should reproduce, as a few centred outputs, shape (outputs, probes)."""
        outputs = self._outputs(answers.values, shown)
        if answers.rival is not None:
            outputs = np.vstack([outputs, outputs - self._outputs(answers.rival, shown, answers.values)])
        if answers.probabilities is not None:
            # A probability tells how near a row is to another answer, which its class alone does not.
            soft = answers.probabilities.T[self._followed(answers.values, shown)]
            outputs[: len(soft)] = soft if self.probabilities else (outputs[: len(soft)] + soft) / 2
        outputs -= outputs.mean(axis=1, keepdims=True)
        spreads, axes = np.linalg.eigh(outputs @ outputs.T)
        count = min(max(np.count_nonzero(spreads > 0.01 * spreads[-1]), 1), _MOST_OUTPUTS)
        components: Floats = axes.T[::-1][:count] @ outputs
        return components

    def _outputs(self, values: NDArray[Any], shown: int | None, like: NDArray[Any] | None = None) -> Floats:
        if self.model.regression:
            return values[None].astype(np.float64)
        flags: NDArray[np.bool_] = values == self._followed(values if like is None else like, shown)[:, None]
        return flags.astype(np.float64)

    def _followed(self, values: NDArray[Any], shown: int | None) -> NDArray[np.intp]:
        counts = np.bincount(values, minlength=len(self.model.labels))
        return np.argsort(-counts, kind="stable")[:_MOST_FOLLOWED] if shown is None else np.array([shown])

    def _asked(self, at: int, probes: Probes, probabilities: bool) -> Prediction:
        model = self.models[at]
        donors = None if self._columns[at] else dict(zip(model.table.space.names, probes.T, strict=True))
        return model.predict_rows(probes[:, 0], donors, probabilities)

    def _find(self, label: object) -> int | None:
        if label in self.model.labels:
            return self.model.labels.index(label)
        return Vocabulary(self.model.classes).find(cell_text(label))

    def _translation(self) -> NDArray[np.intp]:
        codes = [self._find(label) for label in self.models[1].labels]
        if len(codes) > 1 and len(self.model.labels) > 1 and all(code is None for code in codes):
            raise DiavError(
                f"the models share no class: one gives {listing(self.model.classes)}, and the other "
                f"{listing(self.models[1].classes)}. Wrap one in a function that renames its answers."
            )
        return np.array([-1 if code is None else code for code in codes], np.intp)


def _recorded(column: Any, rows: NDArray[np.intp], n_rows: int, name: str) -> Model:
    """A column of predictions as a model of the row's number, so that its answers get the same checks."""
    if len(column) != n_rows:
        raise DiavError(
            f"there are {plural(len(column), 'prediction')} for {plural(n_rows, 'row')}. Give one for each."
        )
    return Model.of(lambda numbers: rows_at(column, numbers[:, 0]), rows[:, None], name)
