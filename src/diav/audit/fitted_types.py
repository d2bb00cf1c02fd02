"""How a fitted model says that its columns were typed.

A text file holds no types, so whoever fitted the model may have told pandas that a column is a category,
or that `?` is a gap among numbers. Most models keep enough to tell.
"""

from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from diav.audit.fitted_inputs import inputs_of, libraries_of, lightgbm_booster, xgboost_booster
from diav.audit.user_frame import FrameColumn
from diav.core.schema.cells import cell_text
from diav.core.words import Vocabulary


class FittedType(NamedTuple):
    """How a column was typed in fitting. By default, nothing is known."""

    numeric: bool = False
    categorical: bool = False
    """Whether it must have pandas' dtype `category`."""
    categories: Sequence[Any] = ()
    """The values that the model knows."""


Columns = Sequence[FrameColumn | None]
"""All that an estimator takes, in its order. `None` stands for a column that an earlier step makes."""
Types = dict[Hashable, FittedType]

_NUMERIC, _UNKNOWN = FittedType(numeric=True), FittedType()
_MOST_COMPARED = 200
"""So many of a column's distinct cells are enough to recognise it among lists of categories."""
_MEMBERS = (
    "best_estimator_",
    "calibrated_classifiers_",
    "estimators_",
    "regressor_",
    "estimator_",
    "estimator",
)
"""Where scikit-learn's meta-estimators keep the estimators that they hand their rows to."""


def column_types(steps: Sequence[Any], columns: Columns) -> Types:
    """By label, the types that the steps of a pipeline tell. The first to read a column's values decides."""
    if not steps:
        return {}
    step, *later = steps
    if _passes_through(step):
        return column_types(later, columns)
    if hasattr(step, "steps"):
        return column_types([*(own for _, own in step.steps), *later], columns)
    if _is_sklearns(step) and hasattr(step, "transformers_"):
        return _column_transformer_types(step, later, columns)
    if _is_sklearns(step) and (members := _members(step)):
        told = [pair for member in members for pair in column_types([member], columns).items()]
        # A categorical column suits an encoder too, so that type wins.
        return dict(sorted(told, key=lambda pair: pair[1].categorical))
    pairs = zip(columns, _own_types(step, columns), strict=False)
    return {column.label: kind for column, kind in pairs if column is not None}


def _is_sklearns(step: Any) -> bool:
    """A subclass of the user's does not count, since it may read its cells in any way."""
    return type(step).__module__.startswith("sklearn.")


def _passes_through(step: Any) -> bool:
    """Whether it hands on its columns in their types: `passthrough`, or an imputer of words."""
    if not _is_sklearns(step):
        return step is None or isinstance(step, str)
    if hasattr(step, "func"):
        return step.func is None
    return hasattr(step, "statistics_") and step.statistics_.dtype == object


def _members(step: Any) -> list[Any]:
    """The estimators inside a meta-estimator. Of many that were fitted alike, one will do."""
    if hasattr(step, "named_estimators_"):
        return list(step.estimators_)
    member = next((own for name in _MEMBERS if (own := getattr(step, name, None)) is not None), None)
    while isinstance(member, list | np.ndarray):
        member = member[0]
    return [] if member is None else [member]


def _column_transformer_types(step: Any, later: Sequence[Any], columns: Columns) -> Types:
    """Each transformer tells of its own columns, and the later steps of those that are passed through."""
    by_name = {column.label: column for column in columns if column is not None}
    outputs: list[FrameColumn | None] = [None] * max(part.stop for part in step.output_indices_.values())
    types: Types = {}
    for name, transformer, selection in step.transformers_:
        if hasattr(transformer, "feature_names_in_"):
            selected = [by_name.get(label) for label in transformer.feature_names_in_]
        elif isinstance(selection, list) and all(isinstance(at, Integral) for at in selection):
            selected = [columns[at] for at in selection]
        else:
            continue
        place = step.output_indices_[name]
        if _passes_through(transformer) and len(outputs[place]) == len(selected):
            outputs[place] = selected
        else:
            types |= column_types([transformer], selected)
    return column_types(later, outputs) | types


def _own_types(model: Any, columns: Columns) -> list[FittedType]:
    """By position, the types that a single estimator tells."""
    libraries, count = libraries_of(model), len(columns)
    if (booster := lightgbm_booster(model)) is not None:
        return _lightgbm_types(booster, columns)
    if (booster := xgboost_booster(model)) is not None:
        return _xgboost_types(booster)
    if "catboost" in libraries and inputs_of(model).names:
        words = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}
        return [_UNKNOWN if at in words else _NUMERIC for at in range(count)]
    if "statsmodels" in libraries and inputs_of(model).names:
        return [_NUMERIC] * count
    if not _is_sklearns(model) or not hasattr(model, "n_features_in_") or hasattr(model, "func"):
        return []
    if hasattr(model, "categories_"):
        return [FittedType(categories=list(values)) for values in model.categories_]
    if getattr(model, "is_categorical_", None) is not None:  # Histogram gradient boosting.
        return [_UNKNOWN if is_categorical else _NUMERIC for is_categorical in model.is_categorical_]
    return [_NUMERIC] * count


def _xgboost_types(booster: Any) -> list[FittedType]:
    """`feature_types` has `c` for a category. Only since 3.1 does a booster store their values too."""
    kinds = booster.feature_types or ["float"] * booster.num_features()
    if not booster.feature_names:  # It was fitted on an array, where a category is its code.
        return [_NUMERIC] * len(kinds)
    types = [FittedType(categorical=True) if kind == "c" else _NUMERIC for kind in kinds]
    if "c" in kinds and hasattr(booster, "get_categories"):
        for at, (_, stored) in enumerate(booster.get_categories(export_to_arrow=True).to_arrow()):
            if stored is not None:
                types[at] = FittedType(categorical=True, categories=_stored_categories(stored))
    return types


def _stored_categories(array: Any) -> list[Any]:
    """XGBoost measures its strings in letters and cuts them in bytes, so they may not be valid UTF-8."""
    import pyarrow

    if not pyarrow.types.is_string(array.type):
        return list(array.to_pylist())
    return [word.decode(errors="replace") for word in array.view(pyarrow.binary()).to_pylist()]


def _lightgbm_types(booster: Any, columns: Columns) -> list[FittedType]:
    """`pandas_categorical` lists the values of each categorical column in turn, but not which they were.

    `feature_infos` rules out the columns whose numbers were not codes of a list. Among the others, those
    are chosen whose cells are most like the lists.
    """
    from scipy.optimize import linear_sum_assignment

    types, lists = [_NUMERIC] * len(columns), booster.pandas_categorical
    if not lists:
        return types
    infos = booster.dump_model(num_iteration=1)["feature_infos"]
    scores = np.zeros((len(lists), len(columns)))
    for at, (name, column) in enumerate(zip(booster.feature_name(), columns, strict=False)):
        info = infos.get(name, {})  # A column that cannot be split has none.
        possible = [number for number, values in enumerate(lists) if _may_be_codes(info, len(values))]
        cells = [] if column is None or not possible else column.whole.dropna().unique()[:_MOST_COMPARED]
        for number in possible:
            scores[number, at] = 1 + bool(info.get("values")) / 2 + _share_among(cells, lists[number])
    for at, values in zip(sorted(linear_sum_assignment(scores, maximize=True)[1]), lists, strict=False):
        types[at] = FittedType(categorical=True, categories=values)
    return types


def _may_be_codes(info: dict[str, Any], count: int) -> bool:
    """LightGBM lists the codes of an unordered category, with -1 for a gap. An ordered one is a number."""
    low, high = info.get("min_value", 0), info.get("max_value", 0)
    return bool(-bool(info.get("values")) <= low <= high < count and low % 1 == high % 1 == 0)


def _share_among(cells: Sequence[Any], values: Sequence[Any]) -> float:
    known = Vocabulary([*map(cell_text, values)])
    return sum(known.find(cell_text(cell)) is not None for cell in cells) / max(len(cells), 1)
