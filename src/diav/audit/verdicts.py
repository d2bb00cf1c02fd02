"""What each compared model says of every cell and every example, in one set of classes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.audit.comparison_points import Points
from diav.audit.models import BATCH_VALUES, Model, Rows
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, listing, plural, unknown
from diav.core.examples import Examples
from diav.core.grid import Axis
from diav.core.schema.cells import cell_text
from diav.core.space import Space
from diav.core.words import Vocabulary, natural_order
from diav.draw.layers import leaning
from diav.formats.frames import column_from
from diav.jit.jobs import distribute, using_jobs

Codes = NDArray[np.integer[Any]]
MOST_CLASSES = 200
_TRUE_FALSE = ("True", "False")


@dataclass(frozen=True, eq=False)
class Verdict:
    """Classes as positions in `classes`, with -1 where there is no answer."""

    name: str
    classes: tuple[str, ...]
    votes: Codes
    """An answer for each point, or for each example that stands in for one."""
    places: Codes
    """The cell of each vote."""
    rows: Codes | None
    """An answer for each example."""

    def tally(self, n_cells: int) -> tuple[Codes, NDArray[np.bool_]]:
        """Each cell's most frequent class, and whether its votes differ."""
        given, size = self.votes >= 0, len(self.classes)
        pairs, counts = np.unique(self.places[given] * size + self.votes[given], return_counts=True)
        (cells, codes), best = np.divmod(pairs, size), np.zeros(n_cells, np.intp)
        np.maximum.at(best, cells, counts * size + size - 1 - codes)
        return np.where(best > 0, size - 1 - best % size, -1), np.bincount(cells, minlength=n_cells) > 1

    def recoded(self, classes: tuple[str, ...], codes: Sequence[int]) -> "Verdict":
        """The same answers, with each old class at a position among new ones."""
        table = np.array([*codes, -1], np.intp)
        rows = None if self.rows is None else table[self.rows]
        return replace(self, classes=classes, votes=table[self.votes], rows=rows)


class Judge(NamedTuple):
    """A model that has answered for the examples, and can be asked about the cells of any space."""

    rows: Codes | None
    verdict: Callable[[Points], Verdict]


def judge_of(name: str, given: Any, examples: Examples | None, like: Any) -> Judge:
    """From a model, a concept, one for each class, classed rows or a column of predictions."""
    if isinstance(given, Concept):
        given = dict(zip(_TRUE_FALSE, (given, ~given), strict=True))
    if isinstance(given, Mapping):
        return _of_concepts(name, given, examples)
    if isinstance(given, Examples):
        return _of_rows(name, given.labels, given, None)
    if isinstance(given, Column) or (hasattr(given, "__len__") and not _predicts(given)):
        column = (given if isinstance(given, Column) else column_from(name, given)).discrete()
        if examples is None or len(column) != len(examples):
            raise DiavError(
                f"{name} lists {plural(len(column), 'prediction')} for "
                f"{plural(len(examples or ()), 'example')}. Give one for each, or the model itself."
            )
        if any("." in value for value in column.attribute.values) and column.attribute.numbers is not None:
            raise _not_classes(name)
        return _of_rows(name, column, examples, column.data)
    return _of_model(Model.of(given, like, name), examples is not None)


def _of_concepts(name: str, concepts: Mapping[Any, Concept], examples: Examples | None) -> Judge:
    rows = None if examples is None else _claims(concepts, examples)

    def verdict(points: Points) -> Verdict:
        return Verdict(
            name, tuple(map(cell_text, concepts)), _claims(concepts, points), _owners(points), rows
        )

    return Judge(rows, verdict)


def _of_rows(name: str, said: Column, table: Examples, rows: Codes | None) -> Judge:
    classes = said.attribute.values
    return Judge(rows, lambda points: Verdict(name, classes, said.data, _places(points.space, table), rows))


def _of_model(model: Model, has_examples: bool) -> Judge:
    if model.regression:
        raise _not_classes(model.name)
    rows = model.predict_rows().values if has_examples else None

    def verdict(points: Points) -> Verdict:
        # An array's columns may have been given the names of the space.
        values = tuple(map(Column.renamed, points.values, model.table.space.names))
        votes = model.predict(replace(points, values=values)).values
        return Verdict(model.name, model.classes, votes, _owners(points), rows)

    return Judge(rows, verdict)


def _owners(points: Points) -> Codes:
    return np.arange(points.space.n_cells).repeat(points.each)


def _places(space: Space, examples: Examples) -> Codes:
    return Axis.of_cells(space.cells_of(examples)).offsets(space.strides)


def _predicts(given: Any) -> bool:
    return callable(given) or hasattr(type(given), "predict")


def _not_classes(name: str) -> DiavError:
    return DiavError(
        f"{name} gives numbers, and a comparison needs classes. Apply a threshold, "
        "or use diav.explain(model, X, against=other)."
    )


def _claims(concepts: Mapping[Any, Concept], rows: Rows) -> Codes:
    """The class of each row that just one of the concepts covers."""
    step = BATCH_VALUES // max(len(concept.space) for concept in concepts.values()) + 1

    def claimed(rows: Rows, start: int) -> Codes:
        batch = rows.take(slice(start, start + step))
        inside = np.array([concept.covers(batch) for concept in concepts.values()])
        return np.where(inside.sum(axis=0) == 1, inside.argmax(axis=0), -1)

    with using_jobs(1):  # It would take longer to send the rows.
        return np.concatenate(distribute(claimed, rows, range(0, len(rows), step), "applying the rules"))


class Agreed(NamedTuple):
    """Verdicts in the same classes. Of two classes, the first is the concept."""

    classes: tuple[str, ...]
    verdicts: list[Verdict]
    labels: Codes | None
    """The examples' own classes."""


def agreed(verdicts: Sequence[Verdict], target: Column | None, positive: object, has_truth: bool) -> Agreed:
    """Match the verdicts' classes by name. `positive` sets one class against all others."""
    own = () if target is None else target.attribute.values
    classes = _all_classes(own, verdicts)
    if positive is None and len(classes) <= 2:
        positive = _positive(classes, verdicts, target, has_truth)
    if positive is None and len(classes) > MOST_CLASSES:
        raise DiavError(
            f"there are {len(classes):,} classes, and a comparison tells {MOST_CLASSES} apart. "
            "Group them, or set one against the rest with positive= or --positive."
        )
    known = Vocabulary(classes)
    if positive is None:
        names, codes = classes, list(range(len(classes)))
    elif (first := _place(cell_text(positive), classes, known)) is None:
        raise unknown("a class", cell_text(positive), classes)
    else:
        rest = classes[1 - first] if len(classes) == 2 else f"not {classes[first]}"
        names, codes = (classes[first], rest), [int(at != first) for at in range(len(classes))]

    def code(label: str, source: str) -> int:
        if (at := _place(label, classes, known)) is not None:
            return codes[at]
        if positive is None:
            raise _which_class(source, classes)
        return int(leaning(label) < 0)

    matched = [v.recoded(names, [code(label, v.name) for label in v.classes]) for v in verdicts]
    labels = None if target is None else np.array([*(code(c, target.name) for c in own), -1])[target.data]
    return Agreed(names, matched, labels)


def _is_yes_no(classes: Sequence[str]) -> bool:
    return sorted(map(leaning, classes)) in ([-1], [1], [-1, 1])


def _is_concept(verdict: Verdict) -> bool:
    return set(verdict.classes) <= set(_TRUE_FALSE)


def _place(label: str, classes: Sequence[str], known: Vocabulary) -> int | None:
    """Where a label is among the classes. `1`, `yes` and `Positive` all name the same of two."""
    if (at := known.find(label)) is not None or not _is_yes_no(classes):
        return at
    return next((at for at, name in enumerate(classes) if leaning(name) == leaning(label)), None)


def _all_classes(own: Sequence[str], verdicts: Sequence[Verdict]) -> tuple[str, ...]:
    classes = list(own)
    for verdict in (verdict for verdict in verdicts if not _is_concept(verdict)):
        known = Vocabulary(classes)
        two = _is_yes_no(verdict.classes)
        new = [c for c in verdict.classes if (_place(c, classes, known) if two else known.find(c)) is None]
        if len(classes) > 1 and len(new) == len(verdict.classes):
            raise DiavError(
                f"{verdict.name} says {listing(new, 5)}, but the classes are {listing(classes, 5)}. "
                "Give a function that turns its answers into those."
            )
        classes += natural_order(new)
    return tuple(classes) or _TRUE_FALSE


def _positive(classes: Sequence[str], verdicts: Sequence[Verdict], target: Column | None, truth: bool) -> str:
    """The class that is named as a yes, or is commoner inside the true concept. Else the last by name."""
    if _is_yes_no(classes) and leaning(best := max(classes, key=leaning)) > 0:
        return best
    first = verdicts[0]
    if truth and _is_concept(first) and target is not None and first.rows is not None:
        inside = np.array([label == "True" for label in first.classes])[first.rows]
        shares = [inside[rows].mean() if (rows := target.data == at).any() else 0 for at in range(2)]
        if shares[0] != shares[1]:
            return classes[int(np.argmax(shares))]
    if concepts := [verdict.name for verdict in verdicts if _is_concept(verdict)]:
        raise _which_class(concepts[0], classes)
    return natural_order(classes)[-1]


def _which_class(name: str, classes: Sequence[str]) -> DiavError:
    return DiavError(
        f"{name} says yes or no, but the classes are {listing(classes)}. "
        "Name the class that it describes with positive= or --positive."
    )
