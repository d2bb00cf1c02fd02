"""Which child of a concept a row resembles most, for the learners whose own tests may give no answer."""

import numpy as np
from numpy.typing import NDArray

from diav.formation.counts import KNOWN, MEAN, Counts
from diav.formation.hierarchy import Hierarchy
from diav.formation.stream import Rows

RIVALS = 24
"""The children that are weighed, the largest ones."""


class Chooser:
    """Picks the child under which a row is likeliest, taking its attributes as independent."""

    def __init__(self, tree: Hierarchy) -> None:
        self._tree, self._acuities = tree, tree.acuities()
        self._rivals: dict[int, NDArray[np.intp]] = {}

    def children(self, node: int, rows: Rows) -> NDArray[np.intp]:
        """One of a node's children for each row."""
        tree, counts = self._tree, self._tree.counts
        if node not in self._rivals:
            self._rivals[node] = np.array(sorted(tree.children(node), key=tree.count, reverse=True)[:RIVALS])
        rivals, (features, numbers) = self._rivals[node], rows
        sizes, words = counts.sizes[rivals, None], features >= 0
        scores = np.log(sizes) - words.sum(1) * np.log(sizes + 1)
        if words.any():
            # One imagined row, spread as the parent's are, keeps a small child from ruling a value out.
            usual = (counts.features[node, features] + 0.5) / (counts.sizes[node] + 1)
            scores += np.log(counts.features[rivals[:, None, None], features] + usual).sum(2, where=words)
        if held := numbers.shape[1]:
            own = Counts(sizes, counts.features[:0], counts.moments[rivals, :held])
            spreads = np.maximum(own.deviations(), self._acuities[:held])[:, None]
            with np.errstate(over="ignore"):
                distances = np.minimum(np.abs(own.moments[:, None, :, MEAN] - numbers) / spreads, 6)
            distances = np.where(own.moments[:, None, :, KNOWN] == 0, 6, distances)
            scores -= (distances**2 / 2 + np.log(spreads)).sum(2, where=numbers == numbers)
        chosen: NDArray[np.intp] = rivals[scores.argmax(0)]
        return chosen
