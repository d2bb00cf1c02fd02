"""Concept formation as scikit-learn estimators."""

import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from diav import registry
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.estimators.tags import TableEstimator
from diav.formation import filling, saved
from diav.formation.clustering import Clustering, examples_for
from diav.formation.hierarchy import Guess, Hierarchy
from diav.formation.stream import as_records
from diav.formats.document import undamaged
from diav.formats.files import FilePath
from diav.formats.frames import column_names, library_of, named_series
from diav.learn.options import check_count

if TYPE_CHECKING:
    from diav.draw.diagram import Diagram
    from diav.draw.tree import TreePicture


class ConceptFormer(ClusterMixin, TableEstimator):  # type: ignore[misc]
    """A learner of hierarchies. A subclass names it, and lists its options and `n_clusters`.

    `X` is a frame, an array, `Examples` (whose class is one more attribute), a dict or a list of dicts.

    Attributes:
        hierarchy_: The `Hierarchy`.
        labels_: The cluster of each row of the last `X` that was learned, as it was then.
        feature_names_in_: The attributes learned so far, if the first `X` named its columns with strings.
    """

    learner_name: ClassVar[str]
    n_clusters: int | None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn a new hierarchy from a batch. `y` is ignored."""
        tree = self._new().fit(X)
        if not tree.encoder.fields:
            raise DiavError(
                "X has 0 feature(s) (shape=(0, 0)) while a minimum of 1 is required. Add a column."
            )
        if not tree.count():
            raise DiavError("X has no rows. Give at least one.")
        self.hierarchy_, self._last, self._named = tree, _snapshot(X), _is_named(X)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from more rows, in their order. They may bring new columns and values."""
        if hasattr(self, "hierarchy_"):
            self.hierarchy_.learn(X)
        else:
            self.hierarchy_, self._named = self._new().learn(X), _is_named(X)
        self._last = _snapshot(X)
        return self

    def _new(self) -> Hierarchy:
        options = self.get_params()
        del options["n_clusters"]
        tree = saved.learner(self.learner_name)(**options)
        tree.encoder.learner = type(self).__name__
        return tree

    @property
    def _tree(self) -> Hierarchy:
        if not hasattr(self, "hierarchy_"):
            check_is_fitted(self)
        return self.hierarchy_

    @property
    def labels_(self) -> NDArray[np.intp]:
        return self._tree.predict(self._last, self.n_clusters)

    @property
    def n_features_in_(self) -> int:
        return len(self._tree.encoder.fields)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        names = np.array(list(self._tree.encoder.fields), object)
        if not self._named:
            raise AttributeError("X did not name its columns with strings, so there is no feature_names_in_.")
        return names

    def predict(self, X: Any, n_clusters: int | None = None) -> NDArray[np.intp]:
        """Each row's cluster, from 0 for the largest. With no `n_clusters`, the best level is cut."""
        return self._tree.predict(X, self.n_clusters if n_clusters is None else n_clusters)

    def impute(self, X: Any, node: int | None = None) -> Any:
        """A copy of `X` with its gaps filled and absent attributes added, by each row's path or a node."""
        return filling.impute(self._tree, X, node)

    def guess(self, X: Any, attribute: object, node: int | None = None) -> Guess:
        """The probabilities of an attribute's values in each row, or its mean and deviation."""
        return self._tree.guess(X, attribute, node)

    def clustering(self, X: Any = None, y: Any = None, n_clusters: int | None = None) -> Clustering:
        """The hierarchy as it is now, to print, describe and draw. `y` has classes to show beside it."""
        k = self.n_clusters if n_clusters is None else n_clusters
        return Clustering(self._tree, k, None if X is None else examples_for(self._tree, X, y))

    def describe(self, node: int | None = None) -> str:
        """What sets a concept apart from its siblings or, with no node, the top of the tree."""
        return str(self.clustering()) if node is None else self.clustering().describe(node)

    def picture(self, X: Any = None, y: Any = None) -> "TreePicture":
        """The tree, to `save` as a picture or a page that folds. Given rows and classes, it shows those."""
        return self.clustering(X, y).picture()

    def diagram(self, X: Any = None) -> "Diagram":
        """The clusters of some rows, by default the last that were learned, on a General Logic Diagram."""
        return self.clustering(getattr(self, "_last", None) if X is None else X).diagram()

    def save(self, path: FilePath) -> None:
        """Write the hierarchy as JSON, for `diav.load`. Warns if it holds rows, as its leaves mostly do."""
        saved.write_hierarchy(self._tree, path, self.n_clusters, self._named)
        if self._tree.holds_rows():
            warnings.warn(f"{path} {saved.HOLDS_ROWS}", UserWarning, stacklevel=2)


def _snapshot(X: Any) -> Any:
    """A copy of some rows that shares no memory with them."""
    if (records := as_records(X)) is not None:
        nested = (dict, list, tuple)
        return [
            {name: deepcopy(cell) if isinstance(cell, nested) else cell for name, cell in row.items()}
            for row in records
        ]
    if library_of(X) not in ("pandas", "numpy") and not isinstance(X, Examples | dict | list | tuple):
        import narwhals

        frame = narwhals.from_native(X, pass_through=True)
        frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
        if isinstance(frame, narwhals.DataFrame):  # Its own copy would share an array that it was made of.
            return frame[np.arange(len(frame))].to_native()
    return deepcopy(X)


def _is_named(X: Any) -> bool:
    """Whether strings name all the columns, which is when scikit-learn keeps the names."""
    if isinstance(X, Examples):
        return X.origin.has_header
    records = as_records(X)
    names = named_series(X)[0] if records is None else [name for row in records for name in row]
    return names is not None and all(isinstance(name, str) for name in names)


def restored(document: Mapping[str, Any]) -> ConceptFormer:
    """The estimator for the content of a saved file."""
    tree = saved.parse_hierarchy(document)
    estimator: ConceptFormer = registry.resolve(registry.FORMERS[tree.name].estimator)(
        **saved.options_of(tree)
    )
    estimator.hierarchy_, estimator.n_clusters = tree, document.get("clusters")
    if estimator.n_clusters is not None:
        with undamaged("hierarchy"):
            check_count("n_clusters", estimator.n_clusters)
    names = list(tree.encoder.fields)  # If the file does not say, names like an array's were made up.
    estimator._named = bool(document.get("named", names != column_names(None, len(names))))
    return estimator
