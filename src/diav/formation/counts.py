"""What the nodes of a hierarchy know of their rows, in flat arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.formation.stream import Encoder, Rows

KNOWN, MEAN, SCATTER = range(3)
"""A quantity's moments: how many rows have it, their mean, and the sum of squared deviations."""
MEMORY = 400 * 2**20
"""The bytes of counts that a tree may have if `max_nodes` is not given."""
_MOVED_BYTES = 1 << 22


def most_nodes(encoder: Encoder) -> int:
    """The nodes whose counts fit in `MEMORY`."""
    return max(MEMORY // (32 + 4 * len(encoder.values) + 24 * len(encoder.quantities)), 64)


class Counts(NamedTuple):
    """A line for each node. There may be more lines and columns than are in use."""

    sizes: NDArray[np.int64]
    """Shape (nodes,): the rows."""
    features: NDArray[np.int32]
    """Shape (nodes, features): the rows with each feature."""
    moments: NDArray[np.float64]
    """Shape (nodes, quantities, 3)."""

    @classmethod
    def zeros(cls, nodes: int, features: int, quantities: int) -> "Counts":
        """Nodes that have seen no row."""
        return cls(
            np.zeros(nodes, np.int64), np.zeros((nodes, features), np.int32), np.zeros((nodes, quantities, 3))
        )

    def with_room(self, nodes: int, encoder: Encoder, final: int = 0) -> "Counts":
        """These counts, or a larger copy, with room for so many nodes and all that the encoder knows.

        Past a quarter of the `final` nodes it makes room for all, so that it never copies at full size.
        The system gives memory to a line only when that is written.
        """
        have = *self.features.shape, self.moments.shape[1]
        need = nodes, len(encoder.values), len(encoder.quantities)
        if have[0] >= need[0] and have[1] >= need[1] and have[2] >= need[2]:
            return self
        shape = [old if old >= new else max(new, old + old // 2) for old, new in zip(have, need, strict=True)]
        if max(have[0], final // 4) < nodes <= final:
            shape[0] = final
        larger = Counts.zeros(*shape)
        larger.sizes[: have[0]] = self.sizes
        larger.features[: have[0], : have[1]] = self.features
        larger.moments[: have[0], : have[2]] = self.moments
        return larger

    def take(self, nodes: ArrayLike) -> "Counts":
        """A copy of some nodes' lines."""
        lines = np.asarray(nodes, np.intp)
        return Counts(self.sizes[lines], self.features[lines], self.moments[lines])

    def rearrange(self, order: NDArray[np.int64]) -> None:
        """Move some lines to the front in place, a few at a time, and empty the others."""
        place, holder = np.arange(len(self.sizes)), np.arange(len(self.sizes))
        step = _MOVED_BYTES // sum(array[:1].nbytes for array in self) + 1
        for start in range(0, len(order), step):
            sources = place[order[start : start + step]]
            targets = np.arange(start, start + len(sources))
            evicted, freed = np.setdiff1d(targets, sources), sources[sources > targets[-1]]
            sources, targets = np.append(sources, evicted), np.append(targets, freed)
            for array in (*self, holder):
                array[targets] = array[sources]
            place[holder[targets]] = targets
        self.sizes[len(order) :] = 0

    def add(self, nodes: list[int], rows: Rows, row: int) -> None:
        """Count a row in each of some distinct nodes."""
        features, numbers, lines = rows.features[row], rows.numbers[row], np.array(nodes)[:, None]
        self.sizes[lines] += 1
        self.features[lines, features[features >= 0]] += 1
        if len(numbers) and len(held := np.flatnonzero(numbers == numbers)):
            moments = self.moments[lines, held]
            known, step = moments[..., KNOWN] + 1, numbers[held] - moments[..., MEAN]
            moments[..., KNOWN] = known
            moments[..., MEAN] += step / known
            moments[..., SCATTER] += step * step * (known - 1) / known
            self.moments[lines, held] = moments

    def pooled(self) -> "Counts":
        """One line for the rows of all these nodes together."""
        known, mean, scatter = np.moveaxis(self.moments, 2, 0)
        centre = (known * mean).sum(0) / np.maximum(known.sum(0), 1)
        moments = known.sum(0), centre, (scatter + known * (mean - centre) ** 2).sum(0)
        features = self.features.sum(0, np.int32, keepdims=True)
        return Counts(self.sizes.sum(keepdims=True), features, np.stack(moments, 1)[None])

    def deviations(self) -> NDArray[np.float64]:
        """Shape (nodes, quantities): the standard deviations."""
        deviations: NDArray[np.float64] = np.sqrt(
            self.moments[..., SCATTER] / np.maximum(self.moments[..., KNOWN], 1)
        )
        return deviations

    def guesses(self, acuities: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each node, the cells of its rows that are guessed right by matching its probabilities.

        A number is guessed right with probability acuity / deviation, or surely if that is over 1.
        """
        sharpness = acuities / np.maximum(self.deviations(), acuities)
        numbers = (self.moments[..., KNOWN] ** 2 * sharpness).sum(1)
        words = np.square(self.features, dtype=np.float64).sum(1)
        guesses: NDArray[np.float64] = (words + numbers) / np.maximum(self.sizes, 1)
        return guesses

    def state(self, encoder: Encoder) -> dict[str, Any]:
        """The counts as JSON, without the features that a node lacks."""
        nodes, features = np.nonzero(self.features)
        return {
            "sizes": self.sizes.tolist(),
            "lengths": np.bincount(nodes, minlength=len(self.sizes)).tolist(),
            "features": features.tolist(),
            "counts": self.features[nodes, features].tolist(),
            "moments": self.moments[:, : len(encoder.quantities)].ravel().tolist(),
        }

    @classmethod
    def restored(cls, state: Mapping[str, Any], encoder: Encoder) -> "Counts":
        """The counts that `state` gave."""
        counts = cls.zeros(len(state["sizes"]), len(encoder.values), len(encoder.quantities))
        counts.sizes[:] = state["sizes"]
        if np.sum(state["lengths"]) != len(state["features"]):
            raise ValueError("its lists differ in length")
        nodes = np.repeat(np.arange(len(counts.sizes)), state["lengths"])
        counts.features[nodes, np.array(state["features"], np.intp)] = state["counts"]
        counts.moments[:] = np.reshape(state["moments"], counts.moments.shape)
        known, scatter = counts.moments[..., KNOWN], counts.moments[..., SCATTER]
        negative = min(part.min(initial=0) for part in (counts.sizes, counts.features, known, scatter)) < 0
        if negative or not np.isfinite(counts.moments).all() or scatter[known == 0].any():
            raise ValueError("a count is out of range")
        return counts
