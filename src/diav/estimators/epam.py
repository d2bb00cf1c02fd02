"""EPAM as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, cast

from diav.estimators.formation import ConceptFormer
from diav.formation.cells import Cell
from diav.formation.epam import EpamNet


@dataclass(eq=False, repr=False)
class Epam(ConceptFormer):
    """Learns a discrimination net. `fit` studies each row until it is known; `partial_fit` shows it once.

    Args:
        n_clusters: The clusters that `predict` tells apart. By default, those of the best level.
        pace: The cells that an image gains each time `partial_fit` shows it a row that it agrees with.
        max_nodes: The most nodes, by default what fits in 400 MB. A full net still counts rows.

    >>> X = {"cover": ["hair", "hair", "scales"], "legs": ["four", "two", "none"]}
    >>> Epam().fit(X).recall({"cover": "scales"})
    [{'cover': 'scales', 'legs': 'none'}]
    """

    learner_name = "epam"

    n_clusters: int | None = None
    pace: int = EpamNet.pace
    max_nodes: int | None = None

    @property
    def n_changes_(self) -> int:
        """The familiarisations and discriminations so far. It stops rising once every row is known."""
        return cast(EpamNet, self._tree).changes

    def recall(self, X: Any) -> list[dict[str, Cell]]:
        """The image that each row leads to. An attribute that it has not yet noticed is absent."""
        return cast(EpamNet, self._tree).recall(X)
