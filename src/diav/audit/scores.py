"""A learner's full report: figures for each class, a learning curve, and the attributes that it needs."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.audit.evaluation import Plan, learner_of, model_of
from diav.audit.outcomes import aligned
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.words import percent
from diav.draw.picture import Picture
from diav.draw.scene import Scene
from diav.draw.selection import cut_at_quartiles, sample
from diav.jit.jobs import distribute, using_jobs
from diav.jit.progress import report
from diav.registry import Learner

MOST_SHOWN = 20
"""The most classes or attributes that are printed or drawn in a table."""
_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0)
_LEAST_SHUFFLED = 500


class ClassScore(NamedTuple):
    """One class's figures. A share of no rows is `None`."""

    precision: float | None
    recall: float | None
    f1: float | None
    rows: float


class Step(NamedTuple):
    """A point of a learning curve: the rows learned from, and the accuracy on those and on others."""

    rows: int
    train_accuracy: float
    test_accuracy: float


class Rank(NamedTuple):
    """What an attribute is worth."""

    attribute: str
    loss: float
    """The held-out accuracy that is lost when its values are shuffled (Breiman, 2001)."""
    bits: float
    """What it tells of the class by itself: the information gain, with numbers cut at their quartiles."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Picture):
    """What `evaluate` returns. It prints as tables, and draws its confusion matrix, curve and ranking."""

    title: str
    method: str
    accuracy: float
    baseline: float
    """The accuracy of always giving the commonest class of the training table."""
    per_class: dict[str, ClassScore]
    confusion: NDArray[np.float64]
    """The weight of rows by their true class (down) and their predicted class (across)."""
    curve: tuple[Step, ...]
    ranking: tuple[Rank, ...]

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have test rows."""
        return float(np.mean([each.recall for each in self.per_class.values() if each.recall is not None]))

    @property
    def headline(self) -> str:
        """The accuracies in a sentence."""
        return (
            f"Accuracy {percent(self.accuracy)} {self.method}, and {percent(self.balanced_accuracy)} "
            f"with the classes balanced. Always giving the commonest class gets {percent(self.baseline)}."
        )

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON."""
        return {
            **{key: getattr(self, key) for key in ("method", "accuracy", "balanced_accuracy", "baseline")},
            "classes": {name: score._asdict() for name, score in self.per_class.items()},
            "confusion": self.confusion.tolist(),
            "curve": [step._asdict() for step in self.curve],
            "ranking": [rank._asdict() for rank in self.ranking],
        }

    def scene(self) -> Scene:
        """Everything that is drawn, as plain data."""
        from diav.audit.score_sheet import score_scene

        return score_scene(self)

    def __str__(self) -> str:
        figures = [
            [name, *("-" if share is None else percent(share) for share in score[:3]), round(score.rows)]
            for name, score in self.per_class.items()
        ]
        parts = [self.headline, aligned([["class", "precision", "recall", "F1", "rows"], *figures])]
        if len(self.per_class) <= MOST_SHOWN:
            counts = [
                [name, *map(round, row)]
                for name, row in zip(self.per_class, self.confusion.tolist(), strict=True)
            ]
            parts.append(aligned([["true \\ predicted", *self.per_class], *counts]))
        if self.curve:
            steps = [[f"{step.rows:,}", *map(percent, step[1:])] for step in self.curve]
            parts.append(aligned([["rows learned from", "on those", "held out"], *steps]))
        if self.ranking:
            ranks = [[name, f"{loss:z.1%}", f"{bits:.3f}"] for name, loss, bits in self.ranking[:MOST_SHOWN]]
            rest = f"\nand {len(self.ranking) - len(ranks):,} more" * (len(self.ranking) > len(ranks))
            parts.append(aligned([["attribute", "accuracy lost if shuffled", "bits alone"], *ranks]) + rest)
        return "\n\n".join(parts)

    __repr__ = __str__


def evaluate(
    learner: Any,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    folds: int | None = None,
    curve: bool = False,
    rank: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Measure a learner on rows that it has not seen.

    Args:
        learner: A name such as `"aq"` or `"svm:kernel=linear"`, or one of diav's estimators.
        X: A frame or an array with its classes `y`, or `Examples`.
        test: `(X, y)` or `Examples` to measure on. Without it, stratified cross-validation is used.
        folds: By default 10.
        curve: Also learn from 1/32, 1/16 and so on of the training rows.
        rank: Also rank the attributes by what the models lose without them.
        seed: Decides the folds, the curve's rows and the shuffles.
        n_jobs: The processes that learn, or -1 for one on each core. It changes no figure.

    >>> evaluate("aq", {"sky": ["sun", "rain"] * 20}, ["out", "in"] * 20).accuracy
    1.0
    """
    learner, plan = learner_of(learner), Plan.of(X, y, test, folds, seed)
    shares = _SHARES if curve else _SHARES[-1:]
    job, tasks = _Job(learner, plan, seed, curve, rank), product(range(plan.folds), shares)
    with using_jobs(n_jobs):
        found = distribute(_Job.run, job, tasks, "measuring" if plan.test else "cross-validating")
    table, whole = plan.examples, found[len(shares) - 1 :: len(shares)]
    classes, name = (plan.test or table).classes, type(learner).__name__
    slots, weights = (np.concatenate(parts) for parts in zip(*(each.answers for each in whole), strict=True))
    confusion = np.bincount(slots, weights, len(classes) ** 2).reshape(len(classes), -1).astype(np.float64)
    right, rows, said = confusion.diagonal().tolist(), confusion.sum(axis=1), confusion.sum(axis=0).tolist()
    sizes = [each.answers[1].sum() for each in whole]
    steps = np.reshape([each.step for each in found], (plan.folds, len(shares), -1))
    return Evaluation(
        f"{table.name}: {name}" if table.name else name,
        str(plan),
        min(1.0, float(sum(right) / rows.sum())),
        float(rows[table.class_weights().argmax()] / rows.sum()),
        dict(zip(classes, map(_class_score, right, rows.tolist(), said), strict=True)),
        confusion,
        _curve(np.average(steps, axis=0, weights=sizes)) if curve else (),
        _ranking(table, np.average([each.losses for each in whole], axis=0, weights=sizes)) if rank else (),
    )


class _Finding(NamedTuple):
    step: Step
    answers: tuple[NDArray[np.intp], NDArray[np.float64]]
    """For each test row, its place in the confusion matrix and its weight."""
    losses: list[float]


class _Job(NamedTuple):
    learner: Learner
    plan: Plan
    seed: int
    curve: bool
    rank: bool

    def run(self, task: tuple[int, float]) -> _Finding:
        """Learn from a share of a fold's training rows. Only all of them give answers and losses."""
        fold, share = task
        (training, test), random = self.plan.trial(fold), np.random.default_rng([self.seed, fold, 1])
        training = training if share == 1 else _part(training, share, random)
        model = model_of(self.learner, training)
        said, weights = model.predict_codes(test), test.weights_or_ones()
        held_out = float(np.average(said == test.labels.data, weights=weights))
        step = Step(training.n_seen, model.accuracy(training) if self.curve else 0.0, held_out)
        if share < 1:
            return _Finding(step, (np.empty(0, np.intp), np.empty(0)), [])
        losses = _losses(model, sample(test), self.plan.examples, random) if self.rank else []
        return _Finding(step, (test.labels.data.astype(np.intp) * len(test.classes) + said, weights), losses)


def _class_score(right: float, rows: float, said: float) -> ClassScore:
    shares = (right / whole if whole else None for whole in (said, rows, (said + rows) / 2))
    return ClassScore._make([*shares, rows])


def _part(training: Examples, share: float, random: np.random.Generator) -> Examples:
    """Rows with the classes in about their shares. With one seed, a part holds every smaller one."""
    places = np.empty(len(training))
    for code in range(len(training.classes)):
        members = np.flatnonzero(training.labels.data == code)
        places[members] = (random.permutation(len(members)) + random.random()) / max(len(members), 1)
    return training.take(np.sort(np.argsort(places)[: max(2, round(share * len(training)))]))


def _curve(means: NDArray[np.float64]) -> tuple[Step, ...]:
    """A small table repeats its least size."""
    return tuple({round(rows): Step(round(rows), *rest) for rows, *rest in means.round(12).tolist()}.values())


def _losses(model: Model, test: Examples, table: Examples, random: np.random.Generator) -> list[float]:
    """For each attribute. Values are drawn from the whole table, since a fold may have only one row."""
    copies = -(-_LEAST_SHUFFLED // len(test))
    test = test.like(table.space.attributes).take(np.tile(np.arange(len(test)), copies))
    whole, losses = model.accuracy(test), []
    for at, column in enumerate(table.columns):
        report("ranking attributes", at / len(test.columns))
        if column.name in model.tested.names:
            drawn = column.take(random.integers(len(table), size=len(test)))
            columns = (*test.columns[:at], drawn, *test.columns[at + 1 :])
            losses.append(whole - model.accuracy(replace(test, columns=columns)))
        else:
            losses.append(0.0)
    return losses


def _ranking(table: Examples, losses: NDArray[np.float64]) -> tuple[Rank, ...]:
    ranks, size = [], len(table.classes)
    for attribute, loss in zip(cut_at_quartiles(table.space, table), losses.tolist(), strict=True):
        slots = table[attribute.name].levels(attribute) * size + table.labels.data
        counts = np.bincount(slots, table.total_weights, attribute.size * size).reshape(-1, size)
        bits = _entropy(counts.sum(axis=0)) + _entropy(counts.sum(axis=1)) - _entropy(counts)
        ranks.append(Rank(attribute.name, loss, max(0.0, round(bits, 12))))
    return tuple(sorted(ranks, key=lambda rank: (-rank.loss, -rank.bits)))


def _entropy(counts: NDArray[Any]) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -float((shares * np.log2(shares)).sum())
