"""What every concept hierarchy can do, given its nodes and a way to sort rows down them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.formation.counts import KNOWN, Counts
from diav.formation.cuts import Cluster, best_cut, cut_into
from diav.formation.days import moment_after
from diav.formation.stream import Encoder, Field, Record, Rows, Value

ROOT = 0
ACUITY = 0.25
"""The least deviation that is noticed, as a share of the column's."""
FEW = 5
"""A concept of fewer rows gives them away."""
INHERITED = 1.0
"""The rows that a parent's guess counts for beside a concept's own."""


class Guess(NamedTuple):
    """What is expected of one attribute in each of some rows."""

    values: list[Value]
    probabilities: NDArray[np.float64]
    """Shape (rows, values). What a row lacks of 1 is the probability of a number."""
    means: NDArray[np.float64]
    """The number expected, or NaN."""
    deviations: NDArray[np.float64]
    grain: int = 0
    """If the numbers are dates, as days since 1970, the seconds that they are exact to."""

    def likeliest(self) -> list[Any]:
        """Each row's likeliest value, its expected number or date, or None if nothing is known."""
        numeric = np.where(np.isnan(self.means), 0, 1 - self.probabilities.sum(1))
        options = np.column_stack([np.zeros(len(numeric)), self.probabilities, numeric])
        values = [None, *self.values]
        means = [moment_after(m, self.grain) if self.grain and m == m else m for m in self.means.tolist()]
        choices = zip(options.argmax(1).tolist(), means, strict=True)
        return [values[choice] if choice < len(values) else mean for choice, mean in choices]


@dataclass(eq=False)
class Hierarchy(ABC):
    """A tree of concepts. A subclass is a dataclass whose fields are its options.

    Nodes are integers, and the root is 0. Learning and loading may renumber the others. A subclass keeps
    `counts` up to date, with room for all that `encoder` knows, and implements the abstract methods.
    """

    name: ClassVar[str]
    """The learner's key in `registry.FORMERS`."""

    def __post_init__(self) -> None:
        self.encoder = Encoder()
        self.counts = Counts.zeros(1, 0, 0)

    @abstractmethod
    def children(self, node: int) -> list[int]:
        """A node's children, in an order that saving keeps."""

    @abstractmethod
    def learn_rows(self, rows: Rows) -> None:
        """Take in rows one at a time, in their order."""

    @abstractmethod
    def paths(self, rows: Rows) -> NDArray[np.int32]:
        """Shape (rows, depth): the nodes that each row passes from the root on, then -1. Nothing changes."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """As JSON, all but the options and the encoder that is needed to go on learning."""

    @abstractmethod
    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave, after the encoder has. Damage raises ValueError, KeyError or such."""

    def encode(self, X: Any, grow: bool = False) -> Rows:
        """A table, `Examples`, a dict or a list of dicts as this hierarchy sees it."""
        return self.encoder.encode(X, grow)

    def matched(self, records: Sequence[Record]) -> Sequence[Record]:
        """Objects with their components named as the hierarchy's are. By default names are trusted."""
        return records

    def paths_within(self, rows: Rows, deepest: int) -> NDArray[np.int32]:
        """`paths`, which may stop after so many steps if that saves time."""
        return self.paths(rows)

    def paths_to_best_level(self, rows: Rows) -> list[NDArray[np.int32]]:
        """The sets of paths whose guesses are averaged. Each ends where the row stops supporting it."""
        return [self.paths(rows)]

    def learn(self, X: Any) -> Self:
        """Take in more rows, in their order."""
        try:
            rows = self.encode(X, grow=True)
        finally:  # A row that is refused may have brought new values before its fault.
            self.make_room()
        self.learn_rows(rows)
        return self

    def make_room(self) -> None:
        """Widen the counts for what the encoder has just met."""
        self.counts = self.counts.with_room(1, self.encoder)

    def fit(self, X: Any) -> Self:
        """Take in a batch whose order means nothing. A subclass may choose a better one."""
        return self.learn(X)

    def count(self, node: int = ROOT) -> int:
        """The rows that a node has seen."""
        return int(self.counts.sizes[node])

    def holds_rows(self) -> bool:
        """Whether learned rows can be read from it: from a concept of a few, or of some that are alike."""
        acuities = self.acuities()
        for node, _ in self.walk():
            own, size = self.counts.take([node]), self.count(node)
            alike = ((own.features == 0) | (own.features == size)).all()
            if size and (size < FEW or (alike and (own.deviations() <= acuities).all())):
                return True
        return False

    def walk(self, node: int = ROOT) -> Iterator[tuple[int, int]]:
        """A node and all beneath it, each before its children and with its depth."""
        stack = [(node, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack.extend((child, depth + 1) for child in reversed(self.children(node)))

    def acuities(self) -> NDArray[np.float64]:
        """For each column of `counts.moments`, the least deviation that is noticed."""
        return np.maximum(ACUITY * self.counts.take([ROOT]).deviations().ravel(), sys.float_info.min)

    def utility(self, clusters: list[Cluster] | None = None) -> float:
        """The category utility of clusters, by default of the root's children."""
        clusters = clusters or [(child,) for child in self.children(ROOT)] or [(ROOT,)]
        gain = sum(map(self.guesses, clusters)) - self.guesses((ROOT,))
        return gain / max(self.count(), 1) / len(clusters)

    def guesses(self, cluster: Cluster) -> float:
        """The cells of a cluster's rows that knowing the cluster lets one guess."""
        return float(self.counts.take(cluster).pooled().guesses(self.acuities())[0])

    def cut(self, k: int | None = None) -> list[Cluster]:
        """`k` clusters (fewer if the leaves are), or those of the best level. The largest comes first."""
        return sorted(self._clusters(k), key=lambda cluster: -sum(map(self.count, cluster)))

    def _clusters(self, k: int | None) -> list[Cluster]:
        return best_cut(self) if k is None else cut_into(self, k)

    def predict(self, X: Any, k: int | None = None) -> NDArray[np.intp]:
        """Each row's position in `cut(k)`. One that stops above the cut joins the largest cluster beneath."""
        label_of, depth = self._labels(self.cut(k))
        nodes = np.array(sorted(label_of))
        labels = np.array([label_of[node] for node in nodes.tolist()], np.intp)
        found = []
        for rows in self._chunks(self.encode(X)):
            paths = self.paths_within(rows, depth)
            deepest = paths[np.arange(len(paths)), np.isin(paths, nodes).sum(1) - 1]
            found.append(labels[np.searchsorted(nodes, deepest)])
        return np.concatenate(found)

    def _chunks(self, rows: Rows) -> Iterator[Rows]:
        return map(rows.take, self.encoder.pieces(len(rows.features), "sorting rows"))

    def _labels(self, clusters: list[Cluster]) -> tuple[dict[int, int], int]:
        """The cluster of each node in a cut or above it, and the depth of the deepest."""
        labels = {node: label for label, cluster in enumerate(clusters) for node in cluster}
        above = [] if ROOT in labels else [(ROOT, 1)]
        for node, depth in above:
            above.extend((child, depth + 1) for child in self.children(node) if child not in labels)
        for node, _ in reversed(above):
            labels[node] = min((labels[child] for child in self.children(node)), default=0)
        return labels, above[-1][1] if above else 0

    def guess(self, X: Any, attribute: object, node: int | None = None) -> Guess:
        """What an attribute probably is in each row, with the row's own value for it hidden.

        Given a `node`, that concept alone answers. Otherwise each concept on the row's path refines its
        parent's answer as far as its rows warrant, so the deepest level that has evidence decides.
        """
        known, rows = self.encoder.field(attribute), self.encode(X)
        rows.features[:, known.index] = -1
        if known.quantity >= 0:
            rows.numbers[:, known.quantity] = np.nan
        return self.guess_rows(rows, known, node)

    def guess_rows(self, rows: Rows, known: Field, node: int | None = None) -> Guess:
        """`guess` for encoded rows, with nothing hidden."""
        if node is None:
            chunks = list(map(self.paths_to_best_level, self._chunks(rows)))
        elif isinstance(node, int | np.integer) and 0 <= node < len(self.counts.sizes) and self.count(node):
            chunks = [[np.full((len(rows.features), 1), node, np.int32)]]
        else:
            raise DiavError(f"there is no node {node!r}. Take one from walk(), children() or cut().")
        features = np.array(list(known.features.values()), np.intp)
        parts = zip(*(self._average(ways, features, known.quantity) for ways in chunks), strict=True)
        shares, means, deviations = map(np.concatenate, parts)
        values = [self.encoder.values[feature] for feature in features]
        return Guess(values, shares, means, deviations, known.grain)

    def _average(self, ways: list[NDArray[np.int32]], features: NDArray[np.intp], quantity: int) -> Any:
        blends = zip(*(self._blend(paths, features, quantity) for paths in ways), strict=True)
        return [np.mean(part, axis=0) for part in blends]

    def _blend(self, paths: NDArray[np.int32], features: NDArray[np.intp], quantity: int) -> tuple[Any, ...]:
        """The probabilities, means and deviations at the ends of paths."""
        shares = np.zeros((len(paths), len(features) + 1))
        mean, variance, weight = np.zeros((3, len(paths)))
        for level in paths.T:
            at = np.flatnonzero(level >= 0)
            nodes = level[at]
            moments = self.counts.moments[nodes, quantity] if quantity >= 0 else np.zeros((len(at), 3))
            counts = np.column_stack([self.counts.features[nodes[:, None], features], moments[:, KNOWN]])
            counts += INHERITED * shares[at]
            shares[at] = counts / np.maximum(counts.sum(1, keepdims=True), 1)
            if quantity >= 0:
                known, centre, scatter = moments.T
                total, step = np.maximum(known + weight[at], 1), centre - mean[at]
                variance[at] = (scatter + weight[at] * (variance[at] + step**2 * known / total)) / total
                pull = np.minimum(weight[at] / total, _doubt(known, scatter, step))
                mean[at] = np.where(known > 0, centre - step * pull, mean[at])
                weight[at[known > 0]] = INHERITED
        return shares[:, :-1], np.where(weight, mean, np.nan), np.where(weight, np.sqrt(variance), np.nan)

    def fillings(self, X: Any, node: int | None = None) -> dict[str, tuple[NDArray[np.intp], list[Any]]]:
        """For each attribute that some rows lack, those rows and the likeliest value in each."""
        rows, found = self.encode(X), {}
        for name, known in self.encoder.fields.items():
            gaps = rows.features[:, known.index] < 0
            if known.quantity >= 0:
                gaps &= np.isnan(rows.numbers[:, known.quantity])
            if gaps.any():
                found[name] = np.flatnonzero(gaps), self.guess_rows(rows.take(gaps), known, node).likeliest()
        return found


def _doubt(known: NDArray[np.float64], scatter: NDArray[np.float64], step: NDArray[np.float64]) -> Any:
    """The share of a step from the parent's mean that may be chance. Rows that agree leave none."""
    error = scatter / np.maximum(known * (known - 1), 1)
    return np.where(known > 1, error / np.maximum(error + step**2, sys.float_info.min), 1)
