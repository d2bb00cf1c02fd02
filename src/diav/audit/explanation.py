"""`diav.explain`: what any model says about a real table, on a grid small enough to read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from diav.audit import regions
from diav.audit.batches import Batches
from diav.audit.question import CELLS, Slice, question_of
from diav.audit.regions import Region
from diav.audit.survey import Survey, placed
from diav.core.errors import DiavError, listing, plural
from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.core.space import Event
from diav.draw.arrange import arrangement
from diav.draw.diagram import Look
from diav.draw.layout import Layout, Names
from diav.draw.picture import Picture
from diav.draw.scene import Scene
from diav.draw.theme import theme_named
from diav.jit.jobs import using_jobs

if TYPE_CHECKING:
    from diav.audit.gaps import Gap

LEANING = 1.2
"""A rare class wins a cell from the commonest if its share is within this factor: at 45% against 55%."""


@dataclass(frozen=True)
class Cell:
    """One cell of an explanation.

    Attributes:
        index: Its position in `Explanation.cells`.
        place: Its row and column in the picture, counted from 0.
        values: The label of its band of each attribute.
        rule: The same in the table's own values.
        n_rows: The rows of the table in it.
        answer: The class or the number that the view gives it.
        shares: The share of it that the model gives each class. Empty for a regression.
    """

    index: int
    place: tuple[int, int]
    values: dict[str, str]
    rule: Rule
    n_rows: int
    answer: Any
    shares: dict[Any, float]


def explain(
    model: Any,
    X: Any,
    against: Any = None,
    *,
    pin: Names = None,
    exclude: Names = None,
    slice: Slice = None,
    cells: int = CELLS,
    show: object = None,
    probabilities: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    rows: Names = None,
    columns: Names = None,
    theme: str = "colour",
    grid: bool = True,
    title: str | None = None,
) -> "Explanation":
    """A grid of the attributes that matter most to a model, with what it says in each cell.

    Args:
        model: A fitted model or a function. Or just its predictions: one for each row, or a column's name.
        X: Rows such as it was fitted on: a data frame, an array or `Examples`.
        against: A second model, to find where the two disagree.
        pin: Columns to show whatever their effect. Those in `rows` and `columns` are pinned too,
            and if both are given no others are shown.
        exclude: Columns never to show. The model still gets them.
        slice: The part of the table to explain: a rule such as `"[age>30]"`, or values by column.
        cells: The most cells.
        show: The class to colour by, against all others. By default the rarer of two, or all of many.
        probabilities: Colour by the mean probability rather than by the share predicted.
        seed: Picks the held-out rows and the probes.
        n_jobs: The processes that ask the model, or -1 for one on each core. It helps a slow model.

    >>> view = explain(lambda t: t[:, 1] > 40, np.random.default_rng(0).integers(0, 100, (2000, 3)))
    >>> view.n_cells, view.fidelity, [str(rule) for rule in view.rules(True)]
    (2, 1.0, ['[x1>40] => True'])
    """
    theme_named(theme)
    models = (model,) if against is None else (model, against)
    question = question_of(models, Batches(X), (rows, columns, pin), exclude, slice)
    if rows is not None and columns is not None:
        others = (name for name in question.table.space.names if name not in question.pin)
        question = replace(question, exclude=tuple(others))
    question = replace(
        question, cells=cells, show=show, probabilities=probabilities, seed=seed, n_jobs=n_jobs
    )
    with using_jobs(n_jobs):
        return Explanation(Survey(question), Look([], rows, columns, grid, theme, title or ""))


class Explanation(Picture):
    """A model's answers over a grid, with how faithful the grid is on rows that played no part in making it.

    Attributes:
        space: The attributes that are shown, with bands for values.
        n_cells: The number of cells.
        effects: For every column, the share of the model's variation that redrawing it causes,
            largest first. Empty if there was no model to ask.
        n_held_out: The rows on which the figures below are measured. With none, they are `None`.
        fidelity: The share on which the view gives the model's class, or R² for a regression.
        baseline: The same for always giving the commonest class, or the mean.
        shown: The class that colours the cells, as a position in `classes`, or `None` if all do.
    """

    def __init__(self, survey: Survey, look: Look) -> None:
        self.survey, self.look, self.model = survey, look, survey.respondents.model
        self.space, self.n_cells, self.effects = survey.space, survey.space.n_cells, survey.effects
        self.classes: list[Any] = list(self.model.labels)
        self.n_held_out, values = len(survey.held.values), survey.known.values
        self.answers: NDArray[Any]
        """For each cell, a position in `classes` or a number."""
        self.shown: int | None = survey.shown
        if self.model.regression:
            self.answers, self.trivial = survey.means[:, 0], values.mean()
        else:
            counts = np.bincount(values, minlength=len(self.classes))
            # Majorities alone would hide much of a rare class, for almost no gain in fidelity.
            self.leanings = np.minimum(np.cbrt((counts.max() + 1) / (counts + 1)), LEANING)
            self.answers, self.trivial = (survey.means * self.leanings).argmax(axis=1), counts.argmax()
            if self.shown is None and len(self.classes) <= 2:
                self.shown = len(counts) - 1 - int(self.trivial)
        self.fidelity = self._agreement(self.answers[survey.held_offsets])
        self.baseline = self._agreement(self.trivial)

    def __repr__(self) -> str:
        return (
            f"<Explanation: {plural(self.n_cells, 'cell')} of {listing(self.space.names) or 'no attribute'}>"
        )

    @cached_property
    def recalls(self) -> dict[Any, tuple[int, int]]:
        """For each class, the held-out rows that the view catches, and those that the model gives it."""
        values, said = self.survey.held.values, self.answers[self.survey.held_offsets]
        return {
            label: (int((said[values == code] == code).sum()), int((values == code).sum()))
            for code, label in enumerate(self.classes)
        }

    @property
    def rare_class(self) -> Any:
        """The class that is shown or, of many, the rarest in the held-out rows."""
        if self.shown is not None:
            return self.classes[self.shown]
        given = {label: total for label, (_, total) in self.recalls.items() if total}
        return min(given, key=given.__getitem__, default=None)

    @property
    def recall(self) -> float | None:
        """Of the held-out rows that the model gives `rare_class`, the share that the view catches."""
        caught, total = self.recalls.get(self.rare_class, (0, 0))
        return caught / total if total else None

    def predict(self, X: Any) -> NDArray[Any]:
        """The answer of each row's cell, in the model's own labels."""
        answers: NDArray[Any] = self._labelled[self.locate(X)]
        return answers

    def locate(self, X: Any) -> NDArray[np.intp]:
        """The index of each row's cell. Only the attributes that are shown count, not the slice."""
        table, survey = Batches(X), self.survey
        offsets = np.zeros(len(table), np.intp)
        for part, batch in table.read(table.positions(self.space.names, survey.question.table)):
            offsets[part] = placed(survey.bands, survey.usual, batch)[1]
        return offsets

    def rules(self, label: object = None) -> list[Region]:
        """Rules for a class, the most telling first. By default, for the one shown or all but the commonest.

        A regression gets rules for its highest and its lowest quarter.
        """
        survey, held = self.survey, self.survey.held.values
        if label is None and self.model.regression:
            return self._extremes()
        if label is not None or self.shown is not None:
            codes = [self.shown if label is None else survey.respondents.class_code(label)]
        else:
            codes = [code for code in np.unique(self.answers).tolist() if code != self.trivial]
        found = (
            regions.covering(survey, self.answers == code, self.model.classes[code or 0], held == code)
            for code in codes
        )
        return _in_turn(found)

    def disagreements(self) -> list[Region]:
        """Regions where the two models disagree more often than chance explains, on held-out rows."""
        if self.survey.held.rival is None:
            raise DiavError("there is no second model. Give one with against=.")
        return regions.disagreements(self.survey)

    @property
    def disagreement(self) -> float | None:
        """The share of held-out rows on which the two models disagree."""
        held = self.survey.held
        return (
            float(self.survey.disagree(held).mean()) if self.n_held_out and held.rival is not None else None
        )

    def gaps(self) -> "list[Gap]":
        """The combinations of the bands that have no rows, most surprising first."""
        from diav.audit.gaps import gaps

        counts, plain = self.survey.counts, regions.numbered(self.space)
        if counts.all() or not counts.any():
            return []
        cells = Examples.from_cells(plain, plain.cells_at(np.arange(self.n_cells)))
        found = gaps(cells.take(self.survey.offsets[self.survey.offsets >= 0]))
        rules = (regions.rule_for(self.survey, cube) for cube in plain.cubes(found))
        return [replace(gap, conditions=rule.conditions) for gap, rule in zip(found, rules, strict=True)]

    @cached_property
    def layout(self) -> Layout:
        """The attributes on the rows and on the columns."""
        if self.look.rows is None and self.look.columns is None:
            means = self.survey.means
            return Layout(
                self.space,
                *arrangement(self.space, values=(means - means.min()) / (np.ptp(means) or 1), wordy=True),
            )
        return Layout(self.space, self.look.rows, self.look.columns)

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """The index of the cell at each place in the picture, shape (rows, columns)."""
        offsets = self.layout.offsets(self.space.cells_at(np.arange(self.n_cells)))
        return np.argsort(offsets).reshape(self.layout.n_rows, self.layout.n_columns)

    @property
    def cells(self) -> list[Cell]:
        """Every cell."""
        return [self.cell(index) for index in range(self.n_cells)]

    def cell(self, which: "Cell | int | Event | None" = None) -> Cell:
        """A cell, by its index or by a value or label of each attribute. By default, the most mixed one."""
        index, survey = self._index(which), self.survey
        levels = self.space.cells_at(np.array([index]))
        [[row, column]] = np.argwhere(self.places == index).tolist()
        return Cell(
            index,
            (row, column),
            self.space.event(levels[0]),
            regions.rule_for(survey, survey.cubes[index]),
            int(survey.counts[index]),
            self._labelled[index : index + 1].tolist()[0],
            dict(zip(self.classes, survey.means[index].tolist(), strict=False)),
        )

    def rows(self, cell: "Cell | int | Event") -> NDArray[np.intp]:
        """The positions in the table of a cell's rows."""
        return np.flatnonzero(self.survey.offsets == self._index(cell))

    def drill(self, cell: "Cell | int | Event | None" = None, cells: int = 36) -> "Explanation":
        """The explanation of a cell (by default the most mixed), by the attributes that matter there."""
        show = self.survey.question.show if self.shown is None else self.classes[self.shown]
        question = replace(self.survey.question, where=self.cell(cell).rule, pin=(), cells=cells, show=show)
        with using_jobs(question.n_jobs):
            survey = Survey(question, self.survey.respondents)
        return Explanation(survey, self.look._replace(rows=None, columns=None))

    def scene(self) -> Scene:
        """Everything that is drawn, as plain data."""
        from diav.audit.explanation_scene import scene_of

        return scene_of(self)

    @cached_property
    def _labelled(self) -> NDArray[Any]:
        if self.model.regression:
            return self.answers
        numbers = all(isinstance(label, int | float | np.number | np.bool_) for label in self.classes)
        labels: NDArray[Any] = np.array(self.classes, None if numbers else object)[self.answers]
        return labels

    def _agreement(self, said: Any) -> float | None:
        values = self.survey.held.values
        if not self.model.regression:
            return float(np.mean(said == values)) if len(values) else None
        variation = ((values - values.mean()) ** 2).sum() if len(values) and np.ptp(values) else 0
        return float(1 - ((values - said) ** 2).sum() / variation) if variation else None

    def _extremes(self) -> list[Region]:
        survey, held, found = self.survey, self.survey.held.values, []
        low, high = np.quantile(survey.known.values, (0.25, 0.75))
        decimals = 1 - int(np.floor(np.log10(high - low or np.ptp(survey.known.values) or 1)))
        for name, bound, beyond in ("above", high, np.greater), ("below", low, np.less):
            # Predictions that come in steps may have nothing beyond a quartile.
            bound = round(float(bound if beyond(self.answers, bound).any() else self.trivial), decimals)
            found += [
                regions.covering(
                    survey, beyond(self.answers, bound), f"{name} {bound:.12g}", beyond(held, bound)
                )
            ]
        return _in_turn(found) if self.n_cells > 1 else []

    def _index(self, which: "Cell | int | Event | None") -> int:
        survey = self.survey
        if which is None:
            return int((np.sqrt(survey.counts) * survey.spread).argmax())
        if isinstance(which, Cell | int | np.integer):
            if not 0 <= (index := which.index if isinstance(which, Cell) else int(which)) < self.n_cells:
                raise DiavError(f"there is no cell {index}. They are numbered from 0 to {self.n_cells - 1}.")
            return index
        if isinstance(which, Mapping):
            which = {name: self._label(name, value) for name, value in which.items() if name in self.space}
        return int(np.dot(self.space.cell(which), self.space.strides))

    def _label(self, name: str, value: object) -> object:
        """The label of the band that holds a value, which may be a label already."""
        attribute, bands = self.space[name], self.survey.bands[self.space.index(name)]
        return (
            value if value in attribute.values else attribute.values[bands.groups[bands.source.level(value)]]
        )


def _in_turn(lists: Iterable[list[Region]]) -> list[Region]:
    """The first rule of each class, the largest first, then the second of each, and so on."""
    turns = zip_longest(*lists)
    return [region for turn in turns for region in sorted(filter(None, turn), key=lambda each: -each.rows)]
