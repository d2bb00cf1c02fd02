"""What the scikit-learn estimators of all learners share."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from diav import registry
from diav.core.column import Column
from diav.core.errors import DiavError, extra
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.record import LearnedRule
from diav.core.ruleset import RuleSet
from diav.core.words import Vocabulary
from diav.estimators.tags import TableEstimator
from diav.formats import export
from diav.formats.document import undamaged
from diav.formats.files import FilePath
from diav.formats.frames import (
    class_name_of,
    column_from,
    column_names,
    frame_sheet,
    from_frame,
    library_of,
    named_series,
    training_rows,
)
from diav.formats.model import HOLDS_ROWS, SavedModel, write_model
from diav.formats.prediction import refuse_lost_words, rows_to_predict
from diav.formats.word_inference import label_type
from diav.jit.jobs import using_jobs

if TYPE_CHECKING:
    import pandas

    from diav.draw.picture import Picture


@dataclass(eq=False, repr=False)
class RuleClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """A registered learner as a classifier. A subclass names the learner, and is a dataclass of its options.

    It is declared with `eq=False, repr=False`, which leaves comparing and printing to scikit-learn.

    Args:
        types: The types of some columns, as for `diav.read_table`. A column that has one is never left out.

    Attributes:
        model_: The `Model`. A `RuleSet` prints as the rules with their coverage.
        rules_: Its rules in order, without the default. A model with no formula has none.
        n_conditions_: A value set or a one-sided bound counts as one condition, an interval as two.
        classes_: The labels as they were given, sorted.
        left_out_: The columns that were not learned from, each with the reason, such as `id`.
    """

    learner_name: ClassVar[str]

    types: Mapping[str, str] | None = field(default=None, kw_only=True)

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None, counts: ArrayLike | None = None
    ) -> Self:
        """Learn from a frame or array and its labels, or from `Examples` that have their own.

        `sample_weight` says how much each row matters, on any scale. A row with a count of k in `counts`
        acts as k copies of it.
        """
        examples = X if isinstance(X, Examples) else training_rows(X, self.types, class_name_of(y))
        learner = self.as_learner(examples.origin.left_out)
        if y is not None:
            labels, target = _classes(y)
        elif examples.target is not None:
            labels, target = _own_classes(examples.target)
        elif isinstance(X, Examples):
            target = examples.labels  # Raises, and lists the columns that could be the class.
        else:
            raise DiavError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        weights = examples.weights if sample_weight is None else _weights(sample_weight)
        seen = examples.counts if counts is None else np.asarray(counts, np.float64)
        examples = replace(examples, target=target, weights=weights, counts=seen)
        with using_jobs(getattr(self, "n_jobs", None)):
            return self._adopt(learner.learn(examples), labels)

    def as_learner(self, left_out: Collection[str] = ()) -> registry.Learner:
        """The learner with these options, which takes `Examples` and needs no scikit-learn.

        It is not told to ignore the columns that are `left_out` already.
        """
        options = self._options()
        if left_out and isinstance(ignored := options.get("ignore"), str | list | tuple):
            names = [ignored] if isinstance(ignored, str) else ignored
            options["ignore"] = tuple(name for name in names if name not in left_out)
        return registry.create(self.learner_name, options)

    def _options(self) -> dict[str, Any]:
        """The learner's options. Where it runs and how tables are read are none of them."""
        return {name: value for name, value in self.get_params().items() if name not in ("n_jobs", "types")}

    def _adopt(self, model: Model, labels: NDArray[Any]) -> Self:
        self.model_ = model
        self.rules_ = list(model.rules)
        self.n_conditions_ = model.n_conditions
        self.left_out_ = dict(model.origin.left_out)
        self.n_features_in_ = len(model.inputs)
        self._label_order = np.argsort(labels, kind="stable")
        self._labels = labels
        self.classes_ = labels[self._label_order]
        if model.origin.has_header:
            self.feature_names_in_ = np.array(model.inputs, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. Named columns may come in any order, and unused ones may be absent."""
        examples = self._examples(X)
        return self._labels[self.model_.predict_codes(examples)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`."""
        examples = self._examples(X)
        return self.model_.predict_proba(examples)[:, self._label_order]

    def rules_behind(self, X: Any) -> list[tuple[LearnedRule, ...]]:
        """For each row, the rules that match it in their order, or else just the default."""
        examples = self._examples(X)
        ruleset = self.model_.as_rules()
        matching: list[tuple[LearnedRule, ...]] = [()] * len(examples)
        for rule, covered in zip(ruleset.rules, ruleset.matches(examples), strict=True):
            for row in np.flatnonzero(covered).tolist():
                matching[row] += (rule,)
        return [rules or (ruleset.default,) for rules in matching]

    def rows_behind(self, rule: LearnedRule | int, X: Any) -> NDArray[np.intp]:
        """The positions of the rows that a rule covers. The rule is one of `rules_`, or its index."""
        examples = self._examples(X)
        model = self.model_ if self.rules_ else self.model_.as_rules()
        if isinstance(model, RuleSet) and rule is model.default:
            return np.flatnonzero(
                ~reduce(np.logical_or, model.matches(examples), np.zeros(len(examples), bool))
            )
        chosen = rule if isinstance(rule, LearnedRule) else self.rules_[rule]
        return np.flatnonzero(chosen.covers(examples.like(self.model_.tested.attributes)))

    def diagram(self, X: Any = None, y: Any = None) -> "Picture":
        """What it predicts on a General Logic Diagram, with the examples if they are given."""
        check_is_fitted(self)
        if X is None:
            return self.model_.diagram()
        examples = self._examples(X, whole=True)
        if y is not None:
            examples = replace(examples, target=_classes(y)[1])
        return self.model_.diagram(examples)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `diav.load` and `diav predict`. Warns if it holds training rows."""
        labels = self._plain_labels()
        write_model(SavedModel(self.model_, self.learner_name, self._options(), labels), path)
        if self.model_.holds_rows:
            warnings.warn(f"{path} {HOLDS_ROWS}", UserWarning, stacklevel=2)

    def to_sql(self, plain: bool = False) -> str:
        """A SQL `CASE` expression over the columns that predicts as this model does.

        A `plain` one is short, and runs on any database, but needs typed columns spelled as the rules are.
        """
        labels = self._plain_labels()
        return export.to_sql(self.model_.as_rules(), labels, plain)

    def to_python(self) -> str:
        """The source of a function `predict(row)` that predicts as this model does, without diav."""
        labels = self._plain_labels()
        return export.to_python(self.model_.as_rules(), labels)

    def to_frame(self) -> "pandas.DataFrame":
        """The rules as a pandas data frame, with the default or each class's start last."""
        check_is_fitted(self)
        return extra("pandas", "pandas").DataFrame(export.to_columns(self.model_.as_rules()))

    def _plain_labels(self) -> list[Any] | None:
        """The labels, if they are numbers or booleans rather than text."""
        check_is_fitted(self)
        labels: list[Any] = self._labels.tolist()
        return labels if all(isinstance(label, int | float) for label in labels) else None

    def _examples(self, X: Any, whole: bool = False) -> Examples:
        """The rows under the model's names. Unless `whole`, only the tested columns are converted."""
        check_is_fitted(self)
        if isinstance(X, Examples):
            given = X.space.names
            names = self._names(given, X.origin.has_header or set(self.model_.tested.names) <= set(given))
            return replace(X, columns=tuple(map(Column.renamed, X.columns, names)))
        own, series = named_series(X)
        if own is not None and len(set(own)) < len(own):
            frame_sheet(X).named_like(self.model_.origin, False)  # Refuses a name that could mean either.
        names = self._names(column_names(own, len(series)), own is not None)
        attributes = self.model_.space if whole else self.model_.tested
        needed = [*map(Vocabulary(names).find, attributes.names)] or [0]
        # If one is absent, the message lists all that there are.
        kept = range(len(names)) if None in needed else set(needed)
        sheet = frame_sheet({name: series[at] for at, name in enumerate(names) if at in kept})
        examples = rows_to_predict(sheet, self.model_, attributes)
        if library_of(X) == "pandas":
            refuse_lost_words(sheet, self.model_, examples)
        return examples

    def _names(self, given: Sequence[str], named: bool) -> Sequence[str]:
        """A table's own names if the model can go by them, and else the model's, by position."""
        model = self.model_
        has_tested = bool(len(model.tested)) and set(model.tested.names) <= set(given)
        if named and (model.origin.has_header or has_tested):
            return given
        if len(given) != len(model.inputs):
            raise DiavError(
                f"X has {len(given)} features, but {type(self).__name__} "
                f"is expecting {len(model.inputs)} features as input."
            )
        return model.inputs


def restored(saved: SavedModel) -> RuleClassifier:
    """The estimator of a saved model. Its options are checked only if it is fitted again."""
    options = {
        name: tuple(value) if isinstance(value, list) else value for name, value in saved.options.items()
    }
    with undamaged("model"):
        estimator: RuleClassifier = registry.resolve(registry.entry(saved.learner).estimator)(**options)
        labels = np.array(saved.model.classes, object) if saved.labels is None else np.array(saved.labels)
        return estimator._adopt(saved.model, labels)


def _classes(y: Any, name: str | None = None) -> tuple[NDArray[Any], Column]:
    """The class column, and for each of its classes the label as the user gave it."""
    name = name or class_name_of(y)
    if (not isinstance(y, list) and getattr(y, "ndim", 1) != 1) or not hasattr(y, "__len__"):
        y = column_or_1d(y, warn=True)
    column = column_from(name, y)
    if column.is_numeric and not (np.isfinite(column.data).all() and (column.data % 1 == 0).all()):
        raise DiavError("Unknown label type: y holds continuous numbers, not classes. Group them first.")
    column = from_frame({}, y).labels if column.attribute.numbers is not None else column
    if column.gaps().any():
        raise DiavError(f"y has no class (NaN or None) in row {column.gaps().argmax() + 1}. Drop such rows.")
    example_of = np.full(len(column.attribute.values), -1)
    example_of[column.data] = np.arange(len(column))
    present = np.flatnonzero(example_of >= 0)
    rows = example_of[present]
    labels = np.asarray(y.take(rows) if hasattr(y, "take") else [y[row] for row in rows.tolist()])
    codes = np.cumsum(example_of >= 0) - 1
    target = Column.from_codes(name, [column.attribute.values[code] for code in present], codes[column.data])
    are_text = any(isinstance(label, str) for label in labels.tolist())
    kind = "" if are_text else label_type(target.attribute.values)
    if kind == "int" and labels.dtype.kind == "f":
        kind = "float"
    return labels, target.formatted(target.attribute.word_format._replace(label_type=kind))


def _own_classes(target: Column) -> tuple[NDArray[Any], Column]:
    """The same for a table's own class column, in which a row may have no class."""
    codes, rows = np.unique(target.data, return_index=True)
    firsts = np.sort(rows[codes >= 0])
    _, few = _classes(target.take(firsts).words(), target.name)
    attribute = replace(few.attribute, format=target.attribute.format)
    labels = np.array(attribute.typed_values)
    recoded = np.full(len(target.attribute.values) + 1, -1)  # The last entry serves the code -1.
    recoded[target.data[firsts]] = few.data
    return labels, Column.from_codes(target.name, attribute.values, recoded[target.data]).formatted(
        attribute.format
    )


def _weights(sample_weight: ArrayLike) -> NDArray[np.float64]:
    weights = np.asarray(sample_weight, np.float64)
    if weights.ndim != 1:
        raise DiavError(f"sample_weight must have one weight for each row, but its shape is {weights.shape}.")
    if len(weights) and not weights.any():
        raise DiavError("every sample weight is zero. Give some row a weight.")
    return weights
