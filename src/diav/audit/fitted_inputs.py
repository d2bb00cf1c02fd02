"""The columns that a fitted model says it takes. No library is imported unless its model is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from diav.core.words import Vocabulary

CONSTANT = "const"
"""The column of ones that statsmodels' `add_constant` adds."""


class Inputs(NamedTuple):
    """A model's columns, as far as it tells."""

    names: tuple[str, ...] | None = None
    n_columns: int | None = None
    numbered: bool = False
    """Whether its library made the names up from positions, as for an array."""

    def found_in(self, labels: Sequence[object]) -> dict[str, int | None]:
        """The position of each name among a table's, if it is there: as written, or else in other case."""
        exact = {str(label): at for at, label in enumerate(labels)}
        loose = Vocabulary([_comparable(str(label)) for label in labels])
        return {name: exact.get(name, loose.find(_comparable(name))) for name in self.names or ()}


def _comparable(name: str) -> str:
    """LightGBM writes an underscore for each space, and diav drops the spaces around a name."""
    return name.replace(" ", "_").strip("_")


def libraries_of(model: Any) -> set[str]:
    """The packages that define a model's class and its base classes."""
    return {kind.__module__.partition(".")[0] for kind in type(model).__mro__}


def inputs_of(model: Any) -> Inputs:
    """The names and the number of a model's columns."""
    if (booster := lightgbm_booster(model)) is not None:
        return _named(booster.feature_name())
    if (booster := xgboost_booster(model)) is not None:
        names = booster.feature_names
        return _named(names) if names else Inputs(n_columns=booster.num_features())
    if "statsmodels" in libraries_of(model) and hasattr(model, "model"):
        return _statsmodels_inputs(model.model)
    for attribute in ("feature_names_in_", "feature_names_"):  # scikit-learn's, and CatBoost's.
        if (names := getattr(model, attribute, None)) is not None:
            return _named(names)
    # A pipeline or a search passes on only scikit-learn's attribute.
    inner = model.steps[0][1] if hasattr(model, "steps") else getattr(model, "best_estimator_", None)
    if inner is not None and (inputs := inputs_of(inner)).names:
        return inputs
    return Inputs(n_columns=getattr(model, "n_features_in_", None))


def _named(names: Sequence[Any]) -> Inputs:
    """CatBoost and pandas number their columns 0, 1, and LightGBM calls them Column_0, Column_1."""
    given = tuple(map(str, names))
    numbered = all(name in (f"{at}", f"Column_{at}") for at, name in enumerate(given))
    return Inputs(given, len(given), numbered)


def _statsmodels_inputs(model: Any) -> Inputs:
    """A formula finds its own columns. Without one, `predict` takes them by position whatever their names."""
    if getattr(model, "formula", None) is not None or not hasattr(model.data.orig_exog, "columns"):
        return Inputs()
    return _named([name for name in model.exog_names if name != CONSTANT])


def lightgbm_booster(model: Any) -> Any:
    """The `Booster` that a model of LightGBM's is or has been fitted to, else `None`."""
    if "lightgbm" not in libraries_of(model):
        return None
    return model if hasattr(model, "dump_model") else getattr(model, "booster_", None)


def xgboost_booster(model: Any) -> Any:
    """The `Booster` that a model of XGBoost's is or has been fitted to, else `None`."""
    if "xgboost" not in libraries_of(model):
        return None
    if hasattr(model, "save_config"):
        return model
    return model.get_booster() if model.__sklearn_is_fitted__() else None
