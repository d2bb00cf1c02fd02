"""The fills of a view whose pixels each hold many cells, and the scale that explains them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import count_text
from diav.core.words import printable
from diav.draw.estimates import SAMPLES, estimated_shares
from diav.draw.layers import Ground
from diav.draw.scene import Entry, Fill, Section, entry
from diav.draw.shading import Region
from diav.draw.shares import Floats, shares
from diav.draw.terms import TooManyTerms
from diav.draw.theme import FAINT_INK, channels
from diav.draw.view import View

_FAINTEST = 0.14
"""The strength of the least share above zero, so that no cell goes unseen."""
_SCALE = {"none": 0.0, "a trace": 1e-9, "10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75, "all": 1.0}
_ESTIMATED = (
    f"The rules overlap in too many ways to count. Each pixel is tried at {SAMPLES:,} random cells, "
    "so its share may be 3 points out, and a trace may be missed."
)
_PALE = 190
_COLOUR_STEP = 3
"""Channels are rounded to multiples of this, which keeps a palette short."""


class Tile(NamedTuple):
    """What a view holds: the share of each pixel's cells in each region, shape (regions, rows, columns)."""

    view: View
    regions: Sequence[Region]
    shares: Floats
    exact: bool = True
    """Otherwise the shares are estimates."""

    @classmethod
    def of(cls, view: View, regions: Sequence[Region]) -> "Tile":
        """Measure the regions in a view."""
        view.check_size(len(regions))
        if len(regions) == 1 and min(channels(regions[0].fill.colour)) > _PALE:
            # The tints of a pale fill could not be told from white.
            regions = [regions[0]._replace(fill=replace(regions[0].fill, colour=FAINT_INK))]
        formulas = [region.visible.formula for region in regions]
        try:
            return cls(view, regions, shares(formulas, view.rows, view.columns))
        except TooManyTerms:
            return cls(view, regions, estimated_shares(formulas, view.rows, view.columns), exact=False)

    def rgb(self) -> NDArray[np.uint8]:
        """Each pixel's colour, shape (rows, columns, 3)."""
        return _tinted([region.fill for region in self.regions], self.shares)

    def overall(self) -> Floats:
        """The share of the view's cells in each region."""
        down, across = np.diff(self.view.rows.edges), np.diff(self.view.columns.edges)
        overall: Floats = self.shares @ across @ down / down.sum() / across.sum()
        return overall

    def ground(self) -> Ground:
        """The pixels as fills. In plain text, a digit gives the tenths that are covered."""
        keys = _keys([region.fill for region in self.regions], self.shares)
        used, fills = np.unique(keys, return_inverse=True)
        worded = _percent if self.exact else "about {:.0%}".format
        entries = tuple(
            entry(
                f"{printable(region.name)} ({worded(share)})",
                region.fill,
            )
            for region, share in zip(self.regions, self.overall().tolist(), strict=True)
            if share or not region.optional
        )
        return Ground(fills.reshape(self.view.shape), tuple(map(_fill, used.tolist())), entries)

    def scale(self) -> list[Section]:
        """The part of the legend that says what a pixel is."""
        rows, columns = self.view.rows.step, self.view.columns.step
        text = f"Each is a block of {count_text(rows)} by {count_text(columns)} cells."
        if not self.regions:
            return [Section("Pixels", (Entry(text),))]
        text += f" Its strength shows the {'exact ' * self.exact}share covered"
        text += ", and regions that share it mix their colours." if len(self.regions) > 1 else "."
        steps = np.array(list(_SCALE.values()))
        samples = map(_fill, _keys([self.regions[0].fill], steps[None]).tolist())
        sections = [Section("Pixels", (Entry(text),)), Section("Share", tuple(map(entry, _SCALE, samples)))]
        return sections if self.exact else [*sections, Section("Estimated", (Entry(_ESTIMATED),))]


def _tinted(fills: Sequence[Fill], shares: Floats) -> NDArray[np.uint8]:
    """The mean of the regions' colours, paler as less is covered."""
    inks = 255 - np.array([channels(fill.colour) for fill in fills], np.float32).reshape(-1, 3)
    covered = np.maximum(shares.sum(axis=0), 1e-300)
    weights = (shares * ((_FAINTEST / covered + 1 - _FAINTEST) / _COLOUR_STEP)).astype(np.float32)
    tinted: NDArray[np.uint8] = np.rint(np.tensordot(weights, inks, (0, 0))).astype(np.uint8)
    return 255 - tinted * np.uint8(_COLOUR_STEP)


def _keys(fills: Sequence[Fill], shares: Floats) -> NDArray[np.int32]:
    """A number for each pixel that holds its colour and its glyph."""
    covered = shares.sum(axis=0)
    glyphs = np.where(covered > 0, 1 + (10 * covered + 1e-9).astype(np.int32), 0)
    return np.asarray(_tinted(fills, shares) @ np.array([1 << 20, 1 << 12, 1 << 4]) | glyphs, np.int32)


def _fill(key: int) -> Fill:
    return Fill(f"#{key >> 4:06x}", " 0123456789█"[key & 15])


def _percent(share: float) -> str:
    """Only all of the cells are 100%, and only none are 0%."""
    return "100%" if share == 1 else f"{100 * min(share, 0.999):.3g}%"
