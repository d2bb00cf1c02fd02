"""UNIMEM as a scikit-learn estimator."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, cast

from diav.core.errors import DiavError
from diav.estimators.formation import ConceptFormer
from diav.formation.unimem import Feature, UnimemTree


@dataclass(eq=False, repr=False)
class Unimem(ConceptFormer):
    """Learns overlapping concepts by generalising similar rows, and tests their features on later ones.

    Args:
        n_clusters: The clusters that `predict` tells apart. By default, those of the best level.
        similarity: The share of features that must agree, to form a concept or to enter one.
        permanent: A feature whose predictability reaches this stays, and no row that denies it enters.
        dropped: A feature whose predictability falls under this leaves the description.
        predictiveness: A feature whose predictiveness falls under this no longer leads to its concept.
        evidence: The rows that a feature is scored on before any of those three thresholds applies.
        min_features: A concept with fewer features is discarded.
        max_categories: The most categories that one row is placed in.
        max_nodes: The most concepts to keep.
    """

    learner_name = "unimem"

    n_clusters: int | None = None
    similarity: float = UnimemTree.similarity
    permanent: float = UnimemTree.permanent
    dropped: float = UnimemTree.dropped
    predictiveness: float = UnimemTree.predictiveness
    evidence: int = UnimemTree.evidence
    min_features: int = UnimemTree.min_features
    max_categories: int = UnimemTree.max_categories
    max_nodes: int | None = None

    def categories(self, X: Any) -> list[list[int]]:
        """For each row, every most specific concept that admits it."""
        return cast(UnimemTree, self._tree).categories(X)

    def features(self, node: int) -> dict[str, Feature]:
        """A concept's description: each attribute's value, predictability, predictiveness and permanence."""
        concepts = cast(UnimemTree, self._tree).concepts
        if node not in concepts:
            raise DiavError(f"there is no concept {node!r}. Take one from categories().")
        return deepcopy(concepts[node].description)
