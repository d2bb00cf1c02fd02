"""The adapter that makes a scikit-learn classifier a learner, and its fitted form a model."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import located, plural
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.space import Space
from diav.core.words import value_text
from diav.jit.kernel import preparing
from diav.jit.libraries import held_together, one_blas_thread
from diav.jit.pace import aside
from diav.jit.progress import report
from diav.learn.baseline import baseline_offset, commonest_class
from diav.learn.classes import teachable
from diav.learn.features import Features, merged
from diav.learn.rare_values import unnameable
from diav.learn.weights import ClassWeight, class_weight_option

_BATCH_ROWS, _BATCH_NUMBERS, _BATCH_SCAN = 4096, 1 << 22, 1 << 28
_TRIAL_ROWS, _TRIAL_DEVIATIONS = 250, 4.5
"""A lead over the commonest class of so many standard errors, on at least so many rows, is beyond doubt."""
_FEW_DOUBTFUL = 1 / 3
"""A share of the rows that is no more work to predict than the samples may be."""
_LEAST_CHANCE = 1e-300


@dataclass(frozen=True)
class Adapter(ABC):
    """A learner that hands its work to scikit-learn. A subclass makes the classifier."""

    policy: ClassVar[str]

    _: KW_ONLY
    class_weight: ClassWeight | None = class_weight_option()

    def settings(self) -> dict[str, Any]:
        """The classifier's own options. Class weights reach it as the weights of rows."""
        return {name: value for name, value in asdict(self).items() if name != "class_weight"}

    @abstractmethod
    def classifier(self, n_rows: int) -> Any:
        """The unfitted classifier for so many distinct rows."""

    def fit(self, features: Features, rows: Examples) -> Any:
        """The classifier, fitted to distinct, weighted rows."""
        return self.classifier(len(rows)).fit(
            features.matrix(rows), rows.labels.data, sample_weight=rows.total_weights
        )

    def chances(self, model: "Adapted", examples: Examples) -> NDArray[np.float64]:
        """The probability of each class that has training rows. A margin gives a softmax, uncalibrated."""
        fitted, matrix = model.fitted, model.features.matrix(examples)
        if hasattr(fitted, "predict_proba"):
            return np.asarray(fitted.predict_proba(matrix))
        margins = fitted.decision_function(matrix)
        return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)

    def scanned(self, model: "Adapted") -> int:
        """How many training rows a prediction goes through, which says how many Ctrl-C can wait for."""
        return len(getattr(model.fitted, "support_", ()))

    def doubtful(self, model: "Adapted") -> NDArray[np.bool_]:
        """The training rows that the fit does not prove to be classified correctly."""
        return np.ones(len(model.rows), bool)

    def learn(self, examples: Examples) -> "Adapted":
        """The model of labelled examples."""
        from diav.draw.selection import cut_at_quartiles

        rows = merged(teachable(examples, self.class_weight)[0])
        rare = {column.name: unnameable(column, rows) for column in rows.columns}
        unnamed = {name: codes for name, codes in rare.items() if codes}
        return self._model(rows, cut_at_quartiles(rows.space, rows), unnamed)

    @classmethod
    def restore(cls, state: Mapping[str, Any], space: Space, target: Attribute, origin: Origin) -> "Adapted":
        """Fit a saved model again, to the rows that its file holds."""
        import sklearn

        columns = tuple(_column(*pair) for pair in zip(space, state["columns"], strict=True))
        labels = _column(target, state["classes"])
        rows = Examples(columns, labels, state.get("importance"), space.name, origin, state["weights"])
        rows = rows.labelled()
        if np.count_nonzero(rows.class_weights()) < 2:
            raise ValueError("its rows do not have two classes")
        settings: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in state["settings"].items()
        }
        notes = ["It was saved with another version of scikit-learn, so its answers may differ a little."]
        unnamed = {name: list(map(int, codes)) for name, codes in dict(state.get("unnamed", {})).items()}
        if not 0 <= (offset := float(state.get("offset", 0.0))) < np.inf:
            raise ValueError("its offset is not a number from 0 up")
        model = cls(**settings)._model(
            rows, space, unnamed, *notes * (state["sklearn"] != sklearn.__version__)
        )
        return replace(model, known_offset=offset)

    def _model(
        self, rows: Examples, space: Space, unnamed: Mapping[str, list[int]], *notes: str
    ) -> "Adapted":
        with preparing():
            self.classifier(len(rows))

        features = Features.of(rows, unnamed)
        # Sums that are shared among threads round differently, and a saved model must come out the same.
        with _unwarned(), one_blas_thread():
            fitted: Any = aside(lambda: self.fit(features, rows), "fitting")  # libsvm ignores Ctrl-C.
        if getattr(fitted, "tol", None) and 0 < fitted.max_iter <= np.max(fitted.n_iter_):
            notes += ("Training stopped at its limit of passes, before it had settled.",)
        target = rows.class_attribute
        return Adapted(space, target, rows.origin, self, rows, features, fitted, unnamed, notes)


@dataclass(frozen=True, eq=False, repr=False)
class Adapted(Model):
    """A fitted scikit-learn classifier with its encoding. Its state is its training rows and settings."""

    space: Space
    target: Attribute
    origin: Origin
    learner: Adapter
    rows: Examples
    features: Features
    fitted: Any
    unnamed: Mapping[str, list[int]]
    """For some columns, the rare values that have no feature."""
    fit_notes: tuple[str, ...] = ()
    known_offset: float | None = None
    """The `offset`, if it need not be measured."""
    rules = ()

    @cached_property
    def offset(self) -> float:
        """What is added to the log odds of the commonest class.

        It is measured at its first use, since predicting the training rows can take longer than fitting them.
        """
        return _offset(replace(self, known_offset=0.0)) if self.known_offset is None else self.known_offset

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user should know of the fit and of the `offset`."""
        if not self.offset:
            return self.fit_notes
        note = (
            f"The log odds of {value_text(self.classes[commonest_class(self.rows)])} are raised by "
            f"{self.offset:.3g}, or always answering it would be more accurate on the training rows."
        )
        return (*self.fit_notes, note)

    @property
    def policy(self) -> str:
        """How it reaches a class, in a sentence."""
        return self.learner.policy

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """Each example's probability of each class, shape (examples, classes)."""
        with located(examples.origin.source):
            examples = examples.like(self.space.attributes)
        chances, seen = np.zeros((len(examples), len(self.classes))), self.rows.class_weights() > 0
        scanned = self.learner.scanned(self) * self.features.width
        step = min(_BATCH_ROWS, _BATCH_NUMBERS // self.features.width + 1, _BATCH_SCAN // (scanned + 1) + 1)
        for start in range(0, len(examples), step):
            report("predicting", start / len(examples))
            batch = slice(start, start + step)
            with _unwarned():
                chances[batch, seen] = self.learner.chances(self, examples.take(batch))
        if not self.offset:
            return chances
        scores = _log_chances(chances)
        scores[:, commonest_class(self.rows)] += self.offset
        return softmax(scores) * seen

    def remembered(self) -> Examples:
        """The distinct training rows."""
        return self.rows

    def state(self) -> dict[str, Any]:
        """What is needed to fit it again exactly."""
        import sklearn

        return {
            "sklearn": sklearn.__version__,
            "settings": {name: np.asarray(value).tolist() for name, value in self.learner.settings().items()},
            "columns": [
                [None if cell != cell else cell for cell in c.data.tolist()] for c in self.rows.columns
            ],
            "classes": self.rows.labels.data.tolist(),
            "weights": np.asarray(self.rows.counts).tolist(),
            "importance": None if self.rows.weights is None else self.rows.weights.tolist(),
            "unnamed": dict(self.unnamed),
            "offset": self.offset,
        }

    def __eq__(self, other: object) -> bool:
        def key(model: Adapted) -> tuple[object, ...]:
            return type(model.learner), model.space, model.target, model.state()

        return isinstance(other, Adapted) and key(self) == key(other)

    def __hash__(self) -> int:
        return hash((self.space, self.target))

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.learner.settings().items())
        return (
            f"{type(self.learner).__name__}({settings}), fitted by scikit-learn to "
            f"{plural(len(self.rows), 'distinct row')} of {plural(self.features.width, 'feature')}"
        )

    __repr__ = __str__


def _offset(model: Adapted) -> float:
    """The `baseline_offset` of a model on its training rows."""
    rows = model.rows
    weights, commonest = np.asarray(rows.total_weights), commonest_class(rows)
    doubtful, labels = model.learner.doubtful(model), rows.labels.data
    if doubtful.mean() < _FEW_DOUBTFUL:
        right = ~doubtful
        right[doubtful] = model.predict_codes(rows.take(doubtful)) == labels[doubtful]
        if weights[right].sum() >= weights[labels == commonest].sum():
            return 0.0
    # Asking about every row can take longer than fitting, so growing samples are asked first.
    drawn = np.random.default_rng(0).choice(len(rows), len(rows) // 3, p=weights / weights.sum())
    start, stop, lead, variance = 0, _TRIAL_ROWS, 0.0, 0.0
    while stop <= len(drawn):
        some = rows.take(drawn[start:stop])
        gains = (model.predict_codes(some) == some.labels.data).astype(float) - (
            some.labels.data == commonest
        )
        lead, variance = lead + gains.sum(), variance + np.abs(gains).sum()
        if lead > _TRIAL_DEVIATIONS * np.sqrt(variance):
            return 0.0
        start, stop = stop, 2 * stop
    return baseline_offset(_log_chances(model.predict_proba(rows)), rows, step=1e-6)


def _log_chances(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(np.maximum(chances, _LEAST_CHANCE))


def softmax(scores: NDArray[Any]) -> NDArray[np.float64]:
    """Each row of log odds as probabilities."""
    from scipy import special

    return np.asarray(special.softmax(scores, axis=1))


def _column(attribute: Attribute, cells: list[Any]) -> Column:
    if attribute.kind is Kind.NUMERIC:
        return Column(attribute, np.array(cells, np.float64))
    if not all(-1 <= code < len(attribute.values) for code in cells):
        raise ValueError(f"a row has no value of {attribute.name!r}")
    return Column(attribute, np.array(cells, np.intp))


@held_together
def _unwarned() -> Any:
    """Held around every call of scikit-learn, whose own filters would otherwise leak between threads."""
    from sklearn.exceptions import ConvergenceWarning

    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
