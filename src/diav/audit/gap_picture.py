"""The picture of a table's gaps, with the rows that are there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from diav.core.bands import Bands
from diav.core.errors import plural
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.core.words import printable
from diav.draw.arrange import arrangement
from diav.draw.diagram import Look
from diav.draw.facts import touched
from diav.draw.picture import Picture
from diav.draw.scene import Entry, Fill, Marks, Scene, Section, entry, sample_mark
from diav.draw.summary import Summary, banded
from diav.draw.theme import BLANK

if TYPE_CHECKING:
    from diav.audit.gaps import Gap, Gaps
    from diav.audit.next_rows import NextRows

MOST_GAPS = 6
MOST_CELLS = 512
"""The rules and the gaps share one diagram if it has no more cells than this."""
PANEL_BANDS, PANEL_CELLS = 6, 40
"""A gap's own panel keeps all the bands of a column while it stays within these."""
MOST_CLASSES = 8
_GAP = Fill("#47525f", "█")
_NEXT = "★"


@dataclass(frozen=True)
class GapPicture(Picture):
    """One diagram of the gaps, the rules and the `proposed` rows, or else a small one around each gap."""

    gaps: "Gaps"
    proposed: "NextRows | None" = None
    theme: str = "colour"
    title: str | None = None

    def scene(self) -> Scene:
        """Everything that is drawn, as plain data."""
        gaps, table = self.gaps, self.gaps.examples
        scene = self._together() or (self._apart() if gaps else self._plain())
        title = f"{table.name}: gaps" if table.name else "Gaps"
        return replace(
            scene,
            title=printable(title) if self.title is None else self.title and printable(self.title),
            subtitle=f"{plural(len(table), 'row')} · {gaps.overview}",
        )

    def _together(self) -> Scene | None:
        shown, proposed = self.gaps.surprising, self.proposed
        if (
            proposed is None
            or len(shown) > MOST_GAPS
            or (model := self.gaps.model) is None
            or not model.rules
        ):
            return None
        bands = self._fewest_bands([*shown, *model.rules])
        if _cells(bands) > MOST_CELLS or (self.gaps and not shown):
            return None
        summary = self._summary(bands, shown, model)
        scene = _shaded(summary.scene())
        keys = [entry(f"{gap}   ({gap.expected_text} rows expected)", _GAP) for gap in shown]
        legend = [Section("Gaps", tuple(keys), listed=True)] * bool(keys)
        if rows := banded(proposed.examples, bands):
            cells = np.unique(summary.layout.offsets(summary.space.cells_of(rows)))
            [panel] = scene.panels
            empty = ~np.isin(cells, np.concatenate([marks.cells for marks in panel.marks]))
            stars = (
                Marks(_NEXT, cells[empty], 0.6),
                Marks(_NEXT, cells[~empty], 0.3, (0.18, 0.25), aside=True),
            )
            scene = replace(scene, panels=(replace(panel, marks=(*panel.marks, *stars)),))
            key = entry(f"a row to try next ({len(rows):,})", BLANK, [sample_mark(_NEXT)])
            legend.append(Section("Proposed", (key,)))
        return replace(scene, legend=(*legend, *scene.legend))

    def _apart(self) -> Scene:
        """A panel for the first gap in each set of columns."""
        firsts: dict[tuple[str, ...], Gap] = {}
        for gap in self.gaps.surprising or self.gaps:
            firsts.setdefault(gap.attributes, gap)
        scenes = [self._around(gap) for gap in list(firsts.values())[:MOST_GAPS]]
        panels = tuple(scene.panels[0] for scene in scenes)
        keys = [entry("the gap", _GAP)]
        entries: dict[str, dict[str, Entry]] = {}
        for section in (*(s for scene in scenes for s in scene.legend), Section("Cells", tuple(keys))):
            entries.setdefault(section.heading, {}).update((key.text, key) for key in section.entries)
        return Scene(
            "", "", panels, tuple(Section(name, (*each.values(),)) for name, each in entries.items())
        )

    def _around(self, gap: "Gap") -> Scene:
        bands = self._fewest_bands([gap])
        own = [self.gaps.items.bands[self.gaps.examples.space.index(name)] for name in gap.attributes]
        for at in sorted(range(len(own)), key=lambda at: len(own[at])):
            finer = [*bands[:at], own[at], *bands[at + 1 :]]
            if len(own[at]) <= PANEL_BANDS and _cells(finer) <= PANEL_CELLS:
                bands = finer
        scene = _shaded(self._summary(bands, [gap]).scene())
        panel = replace(
            scene.panels[0],
            heading=f"Gap {self.gaps.index(gap) + 1}: {gap.expected_text} rows expected",
            caption=(str(gap), *(() if gap.surprising else ("Chance could explain it.",))),
        )
        return replace(scene, panels=(panel,))

    def _plain(self) -> Scene:
        """With no gap to show, the two columns that have the rarest values."""
        items = self.gaps.items
        rarest = sorted(range(len(items.bands)), key=lambda at: items.shares[items.parts[at]].min())
        scene = self._summary([items.bands[at] for at in rarest[:2]], []).scene()
        return replace(scene, notes=("Shown are the columns with the rarest values.",))

    def _fewest_bands(self, rules: Sequence[Rule]) -> list[Bands]:
        """The columns that rules test, in the fewest bands that no rule cuts through."""
        conditions = [condition for rule in rules for condition in rule.conditions]
        return [
            Bands.by(attribute, tests)
            for attribute in self.gaps.examples.space
            if (tests := [condition for condition in conditions if condition.attribute == attribute.name])
        ]

    def _summary(self, bands: list[Bands], shown: Sequence[Rule], model: RuleSet | None = None) -> Summary:
        table = self.gaps.examples
        if model is None and table.target is not None and len(table.classes) > MOST_CLASSES:
            table = replace(table, target=None)
        source = Space(tuple(each.source for each in bands))
        cubes = touched(source, bands, source.cubes([*shown, *(() if model is None else model.rules)]))
        rows, columns = arrangement(Space(tuple(each.attribute for each in bands)), cubes, wordy=True)
        summary = Summary(source, bands, table, model, Look([*shown], rows, columns, True, self.theme, ""))
        if (
            self.proposed is not None
            and table.target is not None
            and self.proposed.failure == table.classes[0]
        ):
            # Readers take the warm colour, which is the second, for failure.
            hues = summary.theme.hues
            summary.theme = replace(summary.theme, hues=(*hues[1::-1], *hues[2:]))
        return summary


def _cells(bands: Sequence[Bands]) -> int:
    return math.prod(map(len, bands))


def _shaded(scene: Scene) -> Scene:
    """The scene with what it outlines filled instead."""
    [panel] = scene.panels
    fills = panel.fills.copy()
    for outline in panel.outlines:
        for top, bottom in outline.rows:
            for left, right in outline.columns:
                fills[top:bottom, left:right] = len(panel.palette)
    panel = replace(panel, fills=fills, palette=(*panel.palette, _GAP), outlines=())
    return replace(scene, panels=(panel,), legend=tuple(s for s in scene.legend if s.heading != "Outlined"))
