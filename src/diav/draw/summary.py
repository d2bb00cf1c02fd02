"""The diagram of a table on a few banded attributes, with the number of rows in each cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.bands import Bands
from diav.core.errors import listing, plural
from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.core.words import printable
from diav.draw import layers, selection
from diav.draw.diagram import Diagram, Look
from diav.draw.facts import MOST_RULES, Facts, Traced, claims, touched
from diav.draw.predictions import predictions
from diav.draw.rulelist import listed_rules, overview, rule_sections, speaker
from diav.draw.scene import Entry, Fill, Marks, Panel, Section, entry, sample_mark
from diav.draw.theme import BLANK, INK, WHITE, blend
from diav.draw.view import View

WRONG = "✗"
_PALE = 0.78


def banded(table: Examples | None, bands: Sequence[Bands]) -> Examples | None:
    """A table with bands for values, or nothing if there are no bands."""
    if table is None or not bands:
        return None
    return replace(table, columns=tuple(each.column(table[each.source.name]) for each in bands))


class Summary(Diagram):
    """A table, a model or both, on bands of some attributes of a `source` space.

    A cell's colours are the classes that the model gives to its rows or, without one, the rows' own.
    """

    def __init__(
        self,
        source: Space,
        bands: Sequence[Bands],
        table: Examples | None,
        model: Model | None,
        look: Look,
    ) -> None:
        space = Space(tuple(each.attribute for each in bands), source.name)
        # The outlines speak of the source, so they must not cut the bands.
        super().__init__(space, examples=banded(table, bands), **look._replace(outline=[])._asdict())
        self.source, self.bands, self.table, self.model = source, tuple(bands), table, model
        self.outline = look.outline

    def possible(self, model: Model) -> layers.Flags:
        """The classes that it may give in each cell, shape (cells, classes). Without rules, a sample."""
        if not isinstance(model, RuleSet):
            cells = self.space.cells_at(np.arange(self.space.n_cells))
            given = selection.tried(
                model, self.table or selection.imagined(self.source, model), self.bands, cells
            )
            return given[np.argsort(self.layout.offsets(cells))]
        cubes = self.source.cubes(model.rules)
        hidden = np.ones(cubes.shape[1], bool)
        for name in self.space.names:
            hidden[self.source.parts[self.source.index(name)]] = False
        whole = self._cells_of(~self._touched(~cubes)) & cubes[:, hidden].all(axis=1, keepdims=True)
        return model.possible(whole, self._cells_of(self._touched(cubes)))

    @property
    def canvas(self) -> None:
        """A summary's cells are bands, which cannot be painted."""

    def _facts(self) -> Facts:
        facts = replace(super()._facts(), bands=self.bands, source=self.source)
        if (model := self.model) is None:
            return facts
        possible, rules = self.possible(model), model.rules[:MOST_RULES]
        said = claims(model.classes, lambda cells: possible[self.layout.offsets(cells)])
        traced = map(Traced, rules, self._touched(self.source.cubes(rules)))
        return replace(
            facts,
            answers={"rules may say" if isinstance(model, RuleSet) else "model may say": said},
            rules=[*facts.rules, *traced],
        )

    def _touched(self, cubes: layers.Flags) -> layers.Flags:
        return touched(self.source, self.bands, cubes)

    def _cells_of(self, cubes: layers.Flags) -> layers.Flags:
        grid = self.layout.grid
        down, across = grid.rows.allowed(self.space, cubes), grid.columns.allowed(self.space, cubes)
        return (down[:, :, None] & across[:, None, :]).reshape(len(cubes), self.space.n_cells)

    def _outline_cubes(self) -> layers.Flags:
        return self._touched(self.source.cubes(self.outline))

    def _subtitle(self) -> str:
        shown = f"{len(self.space):,} of {plural(len(self.source), 'attribute')} shown"
        return f"{overview(self.model, self.table)} · {shown}"

    def _closing(self) -> tuple[Section, ...]:
        return rule_sections(self.model, self.theme)

    def _notes(self) -> tuple[str, ...]:
        hidden = [name for name in self.source.names if name not in self.space.names]
        tested = () if self.model is None else self.model.tested.names
        used, unused = [n for n in hidden if n in tested], [n for n in hidden if n not in tested]
        merged = [each.source.name for each in self.bands if len(each) < each.source.size]
        ruled = isinstance(self.model, RuleSet)
        notes = {
            f"Left out, though {'rules test' if ruled else 'the model uses'} them": used,
            "Left out" if self.model is None else "Left out, and in no rule": unused,
            "Values are grouped for": merged,
        }
        notes["An outline marks where its rule can apply, which also depends on"] = [
            name for name in hidden if any(name in rule.attributes for rule in self.outline)
        ]
        return tuple(
            f"{what}: {listing(map(printable, names), 16)}." for what, names in notes.items() if names
        )

    def _cells(self, view: View) -> tuple[Panel, list[Section]]:
        classes: Sequence[str] = ()
        if self.model is not None:
            classes = self.model.classes
        elif self.table is not None and self.table.target is not None:
            classes = self.table.classes
        cells = _Cells(self, classes)
        if self.table is not None:
            cells.add_table(self.table)
        if self.model is not None:
            cells.add_rules(self.possible(self.model))
        return cells.panel(), cells.legend()


class _Cells:
    """Gathers a summary's fills and marks, and a line of the legend for each kind that occurs."""

    def __init__(self, summary: Summary, classes: Sequence[str]) -> None:
        self.summary, self.classes, self.theme = summary, classes, summary.theme
        self.colours = layers.class_fills(len(classes), self.theme)
        self.neutral = Fill(self.theme.class_colours(1)[0] if not classes else "#cfcfcf")
        self.fills = [BLANK] * summary.space.n_cells
        self.main = np.full(len(self.fills), -1)
        """The class that fills most of each cell, if it is painted."""
        self.occupied = np.zeros(len(self.fills), bool)
        self.marks: list[Marks] = []
        self.keys: list[Entry] = []
        self.totals = np.zeros(len(classes))
        self.widest = 2

    def add_table(self, table: Examples) -> None:
        summary, model = self.summary, self.summary.model
        offsets = np.zeros(len(table), np.intp)
        if summary.examples is not None:
            offsets = summary.layout.offsets(summary.space.cells_of(summary.examples))
        weights = table.weights_or_ones()
        amounts = np.bincount(offsets, weights, len(self.fills))
        self.occupied = amounts > 0
        self._write(amounts, Marks("", offsets, 0.33, bold=False))
        self.keys.append(entry("rows in the cell", BLANK, [sample_mark("n", 0.7, bold=False)]))
        actual = np.full(len(table), -1) if table.target is None else table.target.data
        if model is None:
            self._shade(offsets, actual, weights)
            self.keys += [entry("no rows", BLANK)] * (not self.occupied.all())
            return
        predicted = predictions(model, table)
        self._shade(offsets, predicted, weights)
        self._flag_wrong(offsets, weights * ((actual >= 0) & (actual != predicted)))
        if isinstance(model, RuleSet) and model.start is None:
            self._tag_rules(offsets, model.deciders(table), listed_rules(model))

    def add_rules(self, possible: layers.Flags) -> None:
        """Fill the cells that have no rows, from the model alone."""
        with_rows = self.summary.table is not None
        pale = [Fill(blend(fill.colour, WHITE, _PALE), fill.glyph.lower()) for fill in self.colours]
        alone = np.count_nonzero(possible, axis=1) == 1
        settled, unsettled = np.flatnonzero(~self.occupied & alone), np.flatnonzero(~self.occupied & ~alone)
        for cell in settled:
            self.main[cell] = code = possible[cell].argmax()
            self.fills[cell] = (pale if with_rows else self.colours)[code]
        if with_rows and len(settled):
            sure = isinstance(self.summary.model, RuleSet)
            reason = "the rules give this class" if sure else "all rows tried there get this class"
            self.keys.append(entry(f"pale: no rows, but {reason}", self.fills[settled[0]]))
        if with_rows and len(unsettled):
            self.keys.append(entry("no rows, and the class may depend on what is left out", BLANK))
        elif len(unsettled):
            for cell in unsettled:
                fills = [pale[code] for code in np.flatnonzero(possible[cell])]
                self.fills[cell] = _divided(fills, [1.0] * len(fills), " ")
            self.marks.append(Marks("?", unsettled, 0.33, bold=False))
            text = "one of these classes, depending on what is left out"
            self.keys.append(entry(text, self.fills[unsettled[0]], [sample_mark("?", 0.65, bold=False)]))

    def _shade(self, offsets: NDArray[Any], codes: NDArray[Any], weights: NDArray[Any]) -> None:
        """Colour each cell in its rows' classes, side by side in their shares."""
        kinds, colours = len(self.classes) + 1, [*self.colours, self.neutral]
        slots = offsets * kinds + codes.astype(np.intp) % kinds
        table = np.bincount(slots, weights, len(self.fills) * kinds).reshape(-1, kinds)
        self.totals = table.sum(axis=0)[:-1]
        for cell in np.flatnonzero(self.occupied):
            present = np.flatnonzero(table[cell])
            self.fills[cell] = _divided(
                [colours[code] for code in present], table[cell, present].tolist(), "/"
            )
            self.main[cell] = table[cell].argmax()
        if any(fill.parts for fill in self.fills):
            ruled = self.summary.model is not None
            text = (
                "split by rows: the class depends on what is left out"
                if ruled
                else "split by the rows' classes"
            )
            self.keys.append(entry(text, _divided(colours[:2], [0.6, 0.4], "/")))
        if self.classes and table[:, -1].any():
            self.keys.append(entry("rows with no class", self.neutral))

    def _flag_wrong(self, offsets: NDArray[Any], weights: NDArray[Any]) -> None:
        wrong = np.bincount(offsets, weights, len(self.fills))
        if wrong.any():
            self._write(wrong, Marks(WRONG, offsets, 0.25, (0.5, 0.82), self.theme.alert))
            text = f"rows that {speaker(self.summary.model, 'get')} wrong ({_amount(wrong.sum())})"
            self.keys.append(entry(text, BLANK, [sample_mark(WRONG, 0.75, self.theme.alert)]))

    def _tag_rules(self, offsets: NDArray[Any], deciders: NDArray[Any], listed: Sequence[int]) -> None:
        """Name the listed rule, if any, that decides every row of a cell."""
        sole = np.full(len(self.fills), -1)
        sole[offsets] = deciders
        sole[offsets[sole[offsets] != deciders]] = -1
        tags = [
            Marks(f"#{index + 1}", cells, 0.21, (0.78, 0.17), bold=False, aside=True)
            for index in listed
            if len(cells := np.flatnonzero(self.occupied & (sole == index)))
        ]
        if tags:
            self.marks += tags
            sample = replace(sample_mark(tags[0].symbol, 0.6, bold=False), aside=True)
            self.keys.append(entry("the rule that decides all of the cell's rows", BLANK, [sample]))

    def _write(self, amounts: NDArray[Any], style: Marks) -> None:
        """Write each amount above zero after the style's symbol."""
        cells: dict[str, list[int]] = {}
        for cell in np.flatnonzero(amounts):
            cells.setdefault(style.symbol + _amount(amounts[cell]), []).append(int(cell))
        self.marks += [replace(style, symbol=text, cells=np.array(at)) for text, at in cells.items()]
        self.widest = max(self.widest, *map(len, cells), 0)

    def _numbers(self) -> list[str]:
        by_colour = self.theme.tells_apart(len(self.classes))
        return [""] * len(self.classes) if by_colour else layers.class_numbers(self.classes)

    def panel(self) -> Panel:
        layout = self.summary.layout
        tags = [
            layers.class_tag(n, np.flatnonzero(self.main == at)) for at, n in enumerate(self._numbers()) if n
        ]
        palette = {fill: position for position, fill in enumerate(dict.fromkeys(self.fills))}
        fills = np.array([palette[fill] for fill in self.fills]).reshape(layout.n_rows, layout.n_columns)
        marks = tuple(replace(marks, colour=marks.colour or INK) for marks in (*self.marks, *tags))
        return Panel(fills, tuple(palette), marks, cell=(max(40.0, 6.2 * self.widest + 8), 30.0))

    def legend(self) -> list[Section]:
        counted = self.summary.table is not None
        entries = tuple(
            entry(layers.class_name(name, number) + f" ({_amount(total)})" * counted, fill)
            for name, number, total, fill in zip(
                self.classes, self._numbers(), self.totals, self.colours, strict=True
            )
        )
        keys = list(self.keys)
        if any(self._numbers()):
            tag = replace(layers.class_tag(self._numbers()[0], np.zeros(1, np.intp)), size=0.5, at=(0.2, 0.3))
            keys.append(entry("the number of the cell's main class", BLANK, [tag]))
        heading = (
            "Classes"
            if self.summary.model is None
            else speaker(self.summary.model, "say").removeprefix("the ").capitalize()
        )
        return [Section(heading, entries), Section("Cells", tuple(keys))]


def _divided(fills: Sequence[Fill], amounts: Sequence[float], glyph: str) -> Fill:
    """Fills side by side. A small share is widened a little so that it cannot vanish."""
    if len(fills) == 1:
        return fills[0]
    widths = np.maximum(np.array(amounts) / sum(amounts), 0.05)
    parts = zip((fill.colour for fill in fills), (widths / widths.sum()).tolist(), strict=True)
    return Fill(fills[int(widths.argmax())].colour, glyph, tuple(parts))


def _amount(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 10 else f"{weight:.2g}"
