"""The standard classifiers, as scikit-learn has them. Only their encoding and defaults are ours."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.jit.libraries import openmp_after_fork
from diav.learn.adapter import Adapted, Adapter, softmax
from diav.learn.features import Coder, Features
from diav.learn.options import check_choice, check_count, check_number, option
from diav.learn.weights import class_scales

Kernel = Literal["rbf", "linear"]
MOST_KERNEL_ROWS = 100_000
MOST_WEIGHTS = 20_000_000
_FEW_ROWS = 2000
_MOST_DRAWS = 100_000
_SEED = "the seed of its random choices"
_TIES = 64
"""How many rows beyond the nearest are looked at, in case they are just as near."""


def _check_seed(seed: object) -> None:
    check_count("seed", seed, 2**32 - 1, 0)


def _check_positive(name: str, value: object) -> None:
    check_number(name, value)
    if not value:
        raise DiavError(f"{name} must be above zero.")


@dataclass(frozen=True)
class Forest(Adapter):
    """A random forest (Breiman, 2001). Rows are drawn from the distinct ones."""

    trees: int = option(100, "the number of trees")
    max_depth: int | None = option(None, "the most tests on a path")
    seed: int = option(0, _SEED)
    policy = "Trees grown on random samples of the rows vote."

    def __post_init__(self) -> None:
        check_count("trees", self.trees, 10_000)
        check_count("max_depth", 1 if self.max_depth is None else self.max_depth, 10_000)
        _check_seed(self.seed)

    def classifier(self, n_rows: int) -> Any:
        """The unfitted classifier."""
        from sklearn.ensemble import RandomForestClassifier

        # Under `joblib.parallel_config`, its trees would add up their votes in any order.
        return RandomForestClassifier(self.trees, max_depth=self.max_depth, random_state=self.seed, n_jobs=1)

    def fit(self, features: Features, rows: Examples) -> Any:
        """The forest. With weights a tree draws as many rows as were seen, or light ones would be lost."""
        if rows.weights is None:
            return super().fit(features, rows)
        totals = np.asarray(rows.total_weights)
        draws = min(rows.n_seen, max(len(rows), _MOST_DRAWS))
        forest = self.classifier(len(rows)).set_params(max_samples=1.0)
        return forest.fit(features.matrix(rows), rows.labels.data, totals * ((draws + 0.5) / totals.sum()))


@dataclass(frozen=True)
class SVM(Adapter):
    """A support vector machine (Cortes and Vapnik, 1995).

    A linear one on many rows is LIBLINEAR's, which squares the loss and sets each class against the rest.
    """

    kernel: Kernel = option("rbf", "a curved boundary, or a plane")
    cost: float = option(1.0, "the price of a row inside the margin, known as C")
    policy = "The side of the boundary with the widest margin decides."

    def __post_init__(self) -> None:
        check_choice("kernel", self.kernel, get_args(Kernel))
        _check_positive("cost", self.cost)

    def classifier(self, n_rows: int) -> Any:
        """The unfitted classifier for so many distinct rows."""
        from sklearn.svm import SVC, LinearSVC

        if self.kernel == "linear" and n_rows > _FEW_ROWS:
            return LinearSVC(C=self.cost, dual=False)
        if n_rows > MOST_KERNEL_ROWS:
            raise DiavError(
                f"a curved boundary takes at most {MOST_KERNEL_ROWS:,} distinct rows, not {n_rows:,}. "
                'Use --kernel linear (kernel="linear" in Python).'
            )
        return SVC(C=self.cost, kernel=self.kernel)

    def doubtful(self, model: Adapted) -> NDArray[np.bool_]:
        """The support vectors at their upper bound. Any other row is on its own side of every margin."""
        fitted = model.fitted
        if not hasattr(fitted, "support_"):
            return super().doubtful(model)
        bounds = self.cost * np.asarray(model.rows.total_weights)[fitted.support_]
        doubtful = np.zeros(len(model.rows), bool)
        doubtful[fitted.support_] = np.abs(fitted.dual_coef_).max(axis=0) >= bounds * (1 - 1e-6)
        return doubtful


@dataclass(frozen=True)
class NaiveBayes(Adapter):
    """Naive Bayes: counts for values, and a normal curve for numbers (John and Langley, 1995)."""

    smoothing: float = option(1.0, "what is added to every count")
    policy = "Each attribute multiplies the odds of the classes, as if it were independent of the others."

    def __post_init__(self) -> None:
        _check_positive("smoothing", self.smoothing)

    def classifier(self, n_rows: int) -> Any:
        """A counting classifier for one attribute's flags."""
        from sklearn.naive_bayes import CategoricalNB

        return CategoricalNB(alpha=self.smoothing, fit_prior=False)

    def fit(self, features: Features, rows: Examples) -> Any:
        """For each attribute, a classifier with even priors, or none if it says nothing."""
        from sklearn.naive_bayes import GaussianNB

        parts, weights = [], np.asarray(rows.total_weights)
        classes = np.flatnonzero(rows.class_weights())
        for coder, column in features.paired(rows):
            part = self.classifier(len(rows))
            if column.is_numeric:
                # The floor keeps a class whose numbers are all alike from having a curve of no width.
                part = GaussianNB(priors=np.full(len(classes), 1 / len(classes)), var_smoothing=1e-3)
            values, known = _evidence(coder, column)
            labels = rows.labels.data[known]
            useful = known.any() and (not column.is_numeric or np.isin(classes, labels).all())
            parts.append(part.partial_fit(values[known], labels, classes, weights[known]) if useful else None)
        return parts

    def chances(self, model: Adapted, examples: Examples) -> NDArray[np.float64]:
        """The prior, times what each attribute says. An unseen or missing value says nothing."""
        totals = model.rows.class_weights()
        odds = np.tile(np.log(totals[totals > 0]), (len(examples), 1))
        for part, (coder, column) in zip(model.fitted, model.features.paired(examples), strict=True):
            values, known = _evidence(coder, column)
            if part is not None and known.any():
                odds[known] += part.predict_joint_log_proba(values[known])
        return softmax(odds)


def _evidence(coder: Coder, column: Column) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """An attribute as one column for naive Bayes, and the rows in which it says something."""
    if coder.attribute.kind is Kind.NUMERIC and coder.spread:
        return coder.magnitudes(column)[:, None], ~column.gaps()
    flags = coder.flags(column)
    return flags[:, None], (flags >= 0) & ~column.gaps() & (coder.attribute.kind is not Kind.NUMERIC)


@dataclass(frozen=True)
class Neighbours(Adapter):
    """k nearest neighbours (Cover and Hart, 1967). Rows as near as the last vote too, by weight."""

    neighbours: int = option(5, "how many of the nearest rows vote")
    policy = "The nearest training rows vote."

    def __post_init__(self) -> None:
        check_count("neighbours", self.neighbours, 1000)

    def classifier(self, n_rows: int) -> Any:
        """The unfitted index of so many distinct rows."""
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(n_neighbors=min(self.neighbours + _TIES, n_rows))

    def fit(self, features: Features, rows: Examples) -> Any:
        """The index. scikit-learn's own vote takes no weights, and breaks ties by position."""
        return self.classifier(len(rows)).fit(features.matrix(rows))

    def scanned(self, model: Adapted) -> int:
        """All of them, though a product of matrices or a tree does it several times faster."""
        return len(model.rows) // 4

    def chances(self, model: Adapted, examples: Examples) -> NDArray[np.float64]:
        """Each class's share of the votes."""
        with openmp_after_fork():
            distances, nearest = model.fitted.kneighbors(model.features.matrix(examples))
        counts, labels = np.asarray(model.rows.counts)[nearest], model.rows.labels.data[nearest]
        radius = (distances * (counts.cumsum(axis=1) - counts < self.neighbours)).max(axis=1, keepdims=True)
        weights = np.asarray(model.rows.total_weights)[nearest] * (distances <= radius + 1e-6)
        votes = np.column_stack(
            [(weights * (labels == c)).sum(axis=1) for c in np.unique(model.rows.labels.data)]
        )
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Perceptron(Adapter):
    """The perceptron (Rosenblatt, 1958), with a threshold unit for each class if there are more than two."""

    passes: int = option(100, "the passes over the rows")
    seed: int = option(0, _SEED)
    policy = "A weighted sum of the features is held against a threshold."

    def __post_init__(self) -> None:
        check_count("passes", self.passes, 1_000_000)
        _check_seed(self.seed)

    def classifier(self, n_rows: int) -> Any:
        """The unfitted classifier."""
        from sklearn import linear_model

        # By default it would stop when its loss levels off, which may be before separable rows are separated.
        return linear_model.Perceptron(max_iter=self.passes, tol=None, random_state=self.seed)

    def fit(self, features: Features, rows: Examples) -> Any:
        """The perceptron or, for weighted rows, its average over all steps (Freund and Schapire, 1999).

        Where classes overlap, the last step follows the last few rows, whatever the others weigh.
        """
        if rows.weights is None:
            return super().fit(features, rows)
        from sklearn.linear_model import SGDClassifier

        averaged = SGDClassifier(loss="perceptron", penalty=None, learning_rate="constant", average=True)
        averaged.set_params(eta0=1.0, max_iter=self.passes, tol=None, random_state=self.seed)
        return averaged.fit(features.matrix(rows), rows.labels.data, sample_weight=rows.total_weights)


@dataclass(frozen=True)
class MLP(Adapter):
    """A multilayer perceptron (Rumelhart, Hinton and Williams, 1986): L-BFGS on few rows, else Adam."""

    hidden: tuple[int, ...] = option((32,), "the units in each hidden layer")
    passes: int = option(200, "the most passes over the rows")
    decay: float = option(0.1, "the penalty on large weights")
    seed: int = option(0, _SEED)
    policy = "Layers of weighted sums give each class its probability."

    def __post_init__(self) -> None:
        if not isinstance(self.hidden, tuple | list) or not 1 <= len(self.hidden) <= 16:
            raise DiavError(f"hidden must list from 1 to 16 layers, as in (32, 16), not {self.hidden!r}.")
        for units in self.hidden:
            check_count("each of hidden", units, 4096)
        if sum(one * other for one, other in pairwise(self.hidden)) > MOST_WEIGHTS:
            raise DiavError(f"hidden layers may have {MOST_WEIGHTS:,} weights between them. Use fewer units.")
        check_count("passes", self.passes, 1_000_000)
        _check_positive("decay", self.decay)
        _check_seed(self.seed)

    def classifier(self, n_rows: int) -> Any:
        """The unfitted classifier for so many distinct rows."""
        from sklearn.neural_network import MLPClassifier

        solver = "adam" if n_rows > _FEW_ROWS else "lbfgs"
        return MLPClassifier(
            self.hidden, solver=solver, alpha=self.decay, max_iter=self.passes, random_state=self.seed
        )

    def fit(self, features: Features, rows: Examples) -> Any:
        """The network. Weighted classes are fitted at their effective sample sizes, and the odds corrected.

        The penalty on large weights would otherwise flatten what many light rows show of a class. The
        correction is that for a case-control sample (King and Zeng, 2001).
        """
        if (scales := class_scales(rows)) is None:
            return super().fit(features, rows)
        labels = rows.labels.data
        weights = np.asarray(rows.total_weights) * scales[labels]
        weights *= rows.n_seen / weights.sum()
        network = self.classifier(len(rows)).fit(features.matrix(rows), labels, sample_weight=weights)
        shifts = np.log(scales[network.classes_])
        network.intercepts_[-1] -= np.diff(shifts) if len(shifts) == 2 else shifts
        return network
