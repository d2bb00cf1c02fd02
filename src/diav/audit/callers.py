"""How each kind of model is called. None of their libraries is imported unless its model is given."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.audit.fitted_inputs import CONSTANT, Inputs, inputs_of, libraries_of
from diav.core.attribute import Attribute
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.model import Model


@dataclass(frozen=True)
class Caller:
    """A model's entry points, and what it says of itself."""

    predict: Callable[[Any], Any]
    """Gives a label or a number for each row, or a row of probabilities."""
    probabilities: Callable[[Any], Any] | None = None
    labels: Sequence[Any] | None = None
    """Its classes, in the order of its probabilities."""
    regression: bool | None = None
    """`None` if only its answers can tell."""
    takes: str = "frame"
    """`examples`, `frame`, or `anything` for a function."""
    estimator: Any = None
    """The fitted object that can tell of its columns, if there is one."""

    @cached_property
    def inputs(self) -> Inputs:
        """The columns that it takes."""
        return inputs_of(self.estimator)


def caller_of(model: Any, name: str) -> Caller:
    """The way to call a model."""
    libraries = libraries_of(model)
    if isinstance(model, type) or ("Orange" in libraries and not hasattr(model, "original_domain")):
        raise DiavError(f"{name} is a learner, not a fitted model. Fit it first.")
    if isinstance(model, Model):
        return Caller(model.predict, model.predict_proba, model.classes, False, takes="examples")
    if "Orange" in libraries:
        return _orange(model)
    if "lightgbm" in libraries and hasattr(model, "dump_model"):
        return _lightgbm(model)
    if "xgboost" in libraries and hasattr(model, "save_config"):
        return _xgboost(model)
    if "statsmodels" in libraries:
        return _statsmodels(model, name)
    if hasattr(model, "predict"):
        return _estimator(model, name, "diav" in libraries and hasattr(model, "fit"))
    if callable(model):
        owner = getattr(model, "__self__", None)
        if "statsmodels" in libraries_of(owner) and model.__name__ == "predict":
            return _statsmodels(owner, name)
        labels = _classes(owner) if "predict" in getattr(model, "__name__", "") else None
        return Caller(model, labels=labels, takes="anything" if owner is None else "frame", estimator=owner)
    raise DiavError(
        f"{name} is a {type(model).__name__}, which cannot predict. Give a fitted model or a function."
    )


def _estimator(model: Any, name: str, ours: bool) -> Caller:
    regression = None
    if hasattr(model, "__sklearn_tags__") and hasattr(model, "fit"):
        from sklearn.base import is_regressor

        regression = is_regressor(model) or None
    labels = _classes(model)
    if isinstance(labels, list) and labels and np.ndim(labels[0]):
        raise DiavError(f"{name} predicts {len(labels)} targets. Give a function that returns one of them.")
    if "catboost" in libraries_of(model) and labels is not None and not hasattr(model, "predict_proba"):
        # The general class `CatBoost` gives raw scores unless it is asked otherwise.
        predict = partial(model.predict, prediction_type="Probability")
        return Caller(predict, labels=labels, regression=False, estimator=model)
    return Caller(
        model.predict,
        getattr(model, "predict_proba", None) if labels is not None else None,
        labels,
        regression if labels is None else False,
        "examples" if ours else "frame",
        model,
    )


def _classes(model: Any) -> Any:
    """Its `classes_`, if it has any. Those of CatBoost's regressor are empty."""
    labels = getattr(model, "classes_", None)
    return labels if labels is not None and len(labels) else None


def _two_columns(predict: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def both(frame: Any) -> NDArray[np.float64]:
        chance = predict(frame)
        return np.column_stack([1 - chance, chance])

    return both


def _scaled(predict: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda frame: (chances := predict(frame)) / chances.sum(axis=1, keepdims=True)


def _lightgbm(booster: Any) -> Caller:
    objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
    if objective in ("binary", "cross_entropy"):
        return Caller(_two_columns(booster.predict), regression=False, estimator=booster)
    if objective == "multiclassova":
        return Caller(_scaled(booster.predict), regression=False, estimator=booster)
    return Caller(booster.predict, regression=objective != "multiclass", estimator=booster)


def _xgboost(booster: Any) -> Caller:
    import xgboost
    from scipy.special import expit

    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]

    def predict(frame: Any) -> Any:
        rows = xgboost.DMatrix(frame, enable_categorical=True)
        # As its scikit-learn wrapper does, leave out the trees that were grown after the best round.
        answers = booster.predict(rows, iteration_range=(0, getattr(booster, "best_iteration", -1) + 1))
        return expit(answers) if objective == "binary:logitraw" else answers

    return Caller(
        _two_columns(predict) if objective in ("binary:logistic", "binary:logitraw") else predict,
        regression=not objective.startswith(("binary:", "multi:")),
        estimator=booster,
    )


def _statsmodels(results: Any, name: str) -> Caller:
    """From what `fit` returns. Its `predict` gives probabilities for a discrete choice, and else means."""
    if not hasattr(results, "model"):
        raise DiavError(f"{name} is not fitted. Give what its fit method returns.")
    model, columns = results.model, inputs_of(results).names

    def predict(frame: Any) -> Any:
        if columns is not None and CONSTANT in model.exog_names and hasattr(frame, "insert"):
            frame = frame.copy(deep=False)
            frame.insert(model.exog_names.index(CONSTANT), CONSTANT, 1.0)
        return results.predict(frame)

    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "MultinomialModel" in kinds:  # Its probabilities are numbered, and only this attribute names them.
        return Caller(predict, labels=list(model._ynames_map.values()), regression=False, estimator=results)
    if "BinaryModel" in kinds:
        return Caller(_two_columns(predict), regression=False, estimator=results)
    return Caller(predict, estimator=results)


def _orange(model: Any) -> Caller:
    from Orange.data import Domain, Table

    variables, label = model.original_domain.attributes, model.domain.class_var

    def numbers(examples: Examples, variable: Any) -> NDArray[np.float64]:
        column = examples[variable.name]
        if not variable.is_discrete:
            return column.numbers()
        codes = column.discrete().like(Attribute(variable.name, variable.values)).data
        return np.where((codes < 0) | (codes >= len(variable.values)), np.nan, codes)

    def table(examples: Examples) -> Any:
        rows = np.column_stack([numbers(examples, variable) for variable in variables])
        return Table.from_numpy(Domain(variables), rows)

    if not label.is_discrete:
        return Caller(lambda examples: model(table(examples)), regression=True, takes="examples")
    return Caller(
        lambda examples: np.array(label.values, object)[model(table(examples)).astype(np.intp)],
        lambda examples: model(table(examples), model.Probs),
        label.values,
        False,
        takes="examples",
    )


class Row(dict[Any, Any]):
    """One row of a frame, read as `row["size"]` or `row.size`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"a row has no column {name!r}")
        return self[name]


def by_row(function: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    """A function of a table, from one that is written for a single row."""

    def each(frame: Any) -> list[Any]:
        if isinstance(frame, np.ndarray):
            return [function(row) for row in frame]
        rows = frame.to_dicts() if hasattr(type(frame), "to_dicts") else frame.to_dict("records")
        return [function(Row(row)) for row in rows]

    return each
