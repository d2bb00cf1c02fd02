"""SUBDUE for scikit-learn. X is a sequence of graphs, RDKit molecules or SMILES strings."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from diav.core.errors import DiavError, listing
from diav.formats.files import FilePath
from diav.graphs.findings import discover
from diav.graphs.options import Subdue
from diav.graphs.reading import read_graphs


class _SubdueEstimator(BaseEstimator):  # type: ignore[misc]
    search: Subdue | None
    positive: Any

    def _fit(self, X: Any, y: Any, positive: Any, default: Subdue) -> Self:
        graphs = read_graphs(X)
        if positive is not None:
            if y is None or len(labels := column_or_1d(y)) != len(graphs):
                raise DiavError(f"y must hold a class for each of the {len(graphs):,} graphs.")
            if not (signs := labels == positive).any():
                raise DiavError(
                    f"no graph has the class {positive!r}. Choose from: {listing(np.unique(labels))}."
                )
            graphs = replace(graphs, positive=signs)
        self.findings_ = discover(graphs, self.search or default)
        self.patterns_ = self.findings_.patterns
        return self

    def save(self, path: FilePath) -> None:
        """Save the patterns, which `diav.load` opens as `Patterns`."""
        check_is_fitted(self)
        self.patterns_.save(path)


@dataclass(eq=False, repr=False)
class SubstructureTransformer(TransformerMixin, _SubdueEstimator):  # type: ignore[misc]
    """A column for each substructure: 1 where it occurs or, with `counts`, its number of instances.

    Args:
        search: By default, the best of each of 8 iterations.
        positive: The class to tell from the others. Without it, y is not used.
    """

    search: Subdue | None = None
    positive: Any = None
    counts: bool = False

    def fit(self, X: Any, y: Any = None) -> Self:
        """Discover the substructures."""
        return self._fit(X, y, self.positive, Subdue(nsubs=1, iterations=8))

    def transform(self, X: Any) -> NDArray[np.int64]:
        """Shape (graphs, substructures)."""
        check_is_fitted(self)
        return self.patterns_.transform(X, self.counts)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """S1, S2 and so on, as in `findings_.picture()`."""
        check_is_fitted(self)
        return np.array(self.patterns_.names, object)


@dataclass(eq=False, repr=False)
class SubdueClassifier(ClassifierMixin, _SubdueEstimator):  # type: ignore[misc]
    """Two classes: a graph is of the `positive` one, by default the later, if it holds a deciding pattern.

    Args:
        search: By default, set cover for 5 iterations.
    """

    search: Subdue | None = None
    positive: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        """Discover what the positive graphs have and the others lack."""
        self.classes_ = np.unique(column_or_1d(y))
        if len(self.classes_) != 2:
            raise DiavError(
                f"SUBDUE tells two classes apart, and y has {len(self.classes_)}. "
                "Put SubstructureTransformer before another classifier."
            )
        self.positive_ = self.classes_[1] if self.positive is None else self.positive
        return self._fit(X, y, self.positive_, Subdue(nsubs=1, iterations=5, measure="setcover"))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each graph's class."""
        check_is_fitted(self)
        later = self.patterns_.predict(X) == (self.positive_ == self.classes_[1])
        return np.asarray(self.classes_[later.astype(int)])
