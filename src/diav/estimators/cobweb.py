"""COBWEB and CLASSIT as scikit-learn estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from diav.estimators.formation import ConceptFormer
from diav.formation import attention
from diav.formation.cobweb import ClassitTree, CobwebTree
from diav.formation.hierarchy import ROOT


@dataclass(eq=False, repr=False)
class Cobweb(ConceptFormer):
    """Learns a hierarchy of concepts one row at a time. A column of a few integers holds values like words.

    Args:
        n_clusters: The clusters that `predict` tells apart. By default, the well-separated groups that
            `fit` found, or else those of the best level.
        max_nodes: The most concepts to keep. By default, what fits in 400 MB.
        acuity: The least deviation that is noticed, for all columns or by name. By default, a quarter of
            each column's.
        cutoff: A row joins a leaf unless parting them gains more right guesses than this.
        relative_to: The column that all numbers of a row are divided by.
        seed: Picks the order in which `fit` learns the rows.

    >>> X = {"cover": ["hair", "hair", "scales"], "legs": ["four", "four", "none"]}
    >>> Cobweb().fit(X).impute({"cover": "scales"})
    {'cover': 'scales', 'legs': 'none'}
    """

    learner_name = "cobweb"

    n_clusters: int | None = None
    max_nodes: int | None = None
    acuity: float | Mapping[Any, float] | None = None
    cutoff: float = CobwebTree.cutoff
    relative_to: str | int | None = None
    seed: int = CobwebTree.seed

    def salience(self, node: int = ROOT) -> dict[str, float]:
        """How much each attribute tells about which of a node's children a row is in, the most first."""
        return attention.salience(self._tree, node)

    def attend(self, row: Mapping[Any, Any], confidence: float = 0.99) -> list[attention.Glance]:
        """A row's path, found by reading its most telling attributes until a child is so probable."""
        return attention.attend(cast(CobwebTree, self._tree), row, confidence)


@dataclass(eq=False, repr=False)
class Classit(Cobweb):
    """`Cobweb` for measurements: every number is one, and rows that are nearly alike share a leaf."""

    learner_name = "classit"

    cutoff: float = ClassitTree.cutoff
