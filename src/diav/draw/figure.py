"""Paints a scene with matplotlib: into a file, or into axes that belong to the user."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from diav.draw import fonts
from diav.draw.cells import PIXELS_PER_POINT, paint_boxes, paint_panel
from diav.draw.labels import Measure
from diav.draw.page import MARGIN, Label, Page, Prose, set_out
from diav.draw.scene import Scene
from diav.draw.theme import FAINT_INK, WHITE
from diav.jit.progress import report

T = TypeVar("T")
Drawing = Scene | Callable[[Measure], Page]
"""A scene, or a function that sets out a page of another kind."""

# Without a salt, the ids in an SVG file are random.
_SETTINGS: dict[Any, Any] = {"svg.hashsalt": "diav", "svg.fonttype": "none", "pdf.fonttype": 42}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_SETTINGS_LOCK = threading.Lock()
_ANIMATION_DPI, _GIF_COLOURS = 100, 255
_NO_FONT = (
    "No font here has the characters that are written as \\u codes. Save as .svg or .html, which keep them."
)


@contextmanager
def _own_style() -> Iterator[None]:
    with _SETTINGS_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        # An SVG file keeps every character, since its viewer may have fonts that are not here.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def write_picture(scene: Drawing, file: BinaryIO, kind: str) -> float:
    """Write the same bytes for the same scene, whatever the user's style. Returns the width in points."""
    with _own_style():
        page = _page(scene, fonts.width if kind == "svg" else _drawn_width)
        if kind != "svg" and any(fonts.drawable(label.text) != label.text for label in page.labels):
            Prose(page, fonts.width).paragraph(Label(MARGIN, 0, _NO_FONT, 8.0, colour=FAINT_INK))
            page.height += MARGIN
        figure = Figure(figsize=(page.width / 72, page.height / 72), facecolor=WHITE)
        _paint(page, ax := figure.add_axes((0, 0, 1, 1)), escaping=kind != "svg")
        for image in ax.images:
            image.set_interpolation("none")  # It was made at the file's own density.
        figure.savefig(file, format=kind, dpi=72 * PIXELS_PER_POINT, metadata=_NO_DATE[kind])
    return page.width


def write_animation(scenes: Sequence[Scene], seconds: Sequence[float], file: BinaryIO) -> None:
    """Write a looping GIF that shows each scene for its number of seconds."""
    with _own_style():
        images = _images([set_out(scene, _drawn_width) for scene in scenes])
        first, *rest = (_with_palette(image) for image in images)
    durations = [round(1000 * time) for time in seconds]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)


def _with_palette(image: Image.Image) -> Image.Image:
    """The image in the commonest colours, kept exact. Pillow's quick palettes merge the pale ones."""
    colours = sorted(image.getcolors(image.width * image.height) or (), reverse=True)
    table = np.array([colour for _, colour in colours], np.int32)
    palette = table[:_GIF_COLOURS]
    nearest = np.zeros(1 << 24, np.uint8)
    nearest[table @ (1, 1 << 8, 1 << 16)] = np.abs(table[:, None] - palette).sum(axis=2).argmin(axis=1)
    pixels = np.asarray(image.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
    indexed = Image.fromarray(nearest.take(pixels))
    indexed.putpalette(palette.astype(np.uint8).tobytes())
    return indexed


def _images(pages: Sequence[Page]) -> Iterator[Image.Image]:
    """Pages at one size. Text is slow to draw, so what they all share is drawn once, beneath the rest."""
    width, height = max(page.width for page in pages), max(page.height for page in pages)
    shared = _shared(pages)
    canvas: Any = FigureCanvasAgg(Figure((width / 72, height / 72), _ANIMATION_DPI, facecolor=WHITE))
    ax = canvas.figure.add_axes((0, 0, 1, 1))
    _paint(replace(shared, width=width, height=height), ax, escaping=True)
    canvas.draw()
    background, kept = canvas.copy_from_bbox(ax.figure.bbox), set(ax.get_children())
    for done, page in enumerate(pages):
        report("Drawing frames", done / len(pages))
        canvas.restore_region(background)
        _paint_contents(_without(page, shared), ax, escaping=True)
        for artist in sorted((a for a in ax.get_children() if a not in kept), key=Artist.get_zorder):
            ax.draw_artist(artist)
            artist.remove()
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _shared(pages: Sequence[Page]) -> Page:
    """What stands at the same place on every page."""
    shared = pages[0]
    for page in pages[1:]:
        shared = _without(shared, _without(shared, page))
    return shared


def _without(page: Page, other: Page) -> Page:
    def rest(items: list[T], unwanted: list[T]) -> list[T]:
        known = set(unwanted)
        return [item for item in items if item not in known]

    stripes = {colour: rest(boxes, other.stripes[colour]) for colour, boxes in page.stripes.items()}
    labels, panels = rest(page.labels, other.labels), rest(page.panels, other.panels)
    return replace(page, labels=labels, stripes=stripes, panels=panels)


def plot(scene: Drawing, ax: Axes | None) -> Axes:
    """Paint into axes, or into a new pyplot figure of the scene's own size."""
    if ax is None:
        from matplotlib import pyplot

        page = _page(scene, _drawn_width)
        ax = pyplot.figure(figsize=(page.width / 72, page.height / 72)).add_axes((0, 0, 1, 1))
    else:
        points = 72 / ax.figure.dpi
        page = _page_for(scene, ax.bbox.width * points, ax.bbox.height * points)
    _paint(page, ax, escaping=True)
    return ax


def _drawn_width(text: str) -> float:
    return fonts.width(fonts.drawable(text))


def _page(scene: Drawing, measure: Measure, zoom: float = 1.0) -> Page:
    return set_out(scene, measure, zoom) if isinstance(scene, Scene) else scene(measure)


def _page_for(scene: Drawing, width: float, height: float) -> Page:
    """In small axes the cells give way before the text does."""

    def scale(page: Page) -> float:
        return min(width / page.width, height / page.height)

    pages = []
    for zoom in (1.0, 0.8, 0.65):
        pages.append(_page(scene, _drawn_width, zoom))
        if scale(pages[-1]) >= 0.7:
            break
    return max(pages, key=scale)


def _paint(page: Page, ax: Axes, escaping: bool) -> None:
    ax.set_axis_off()
    ax.set(xlim=(0, page.width), ylim=(page.height, 0), aspect="equal")
    earlier = set(ax.get_children())
    paint_boxes(ax, [(0, 0, page.width, page.height)], WHITE)
    ax.collections[-1].set_zorder(-1)
    _paint_contents(page, ax, escaping)
    ax.add_artist(_Scaler(ax, earlier))


def _paint_contents(page: Page, ax: Axes, escaping: bool) -> None:
    for colour, boxes in page.stripes.items():
        paint_boxes(ax, boxes, colour)
    for panel, box in page.panels:
        paint_panel(ax, panel, box)
    for label in page.labels:
        _write(ax, label._replace(text=fonts.drawable(label.text)) if escaping else label)


def _write(ax: Axes, label: Label) -> None:
    families, weight = fonts.typeface(label.text, label.bold)
    drop = 0.35 * label.size  # from the middle of a line to its baseline
    ax.text(
        label.x + drop * label.upright,
        label.y + drop * (not label.upright),
        fonts.left_to_right(label.text),
        fontsize=label.size,
        fontfamily=families,
        fontweight=weight,
        color=label.colour,
        horizontalalignment=label.align,
        verticalalignment="baseline",
        rotation=90 * label.upright,
        rotation_mode="anchor",
        parse_math=False,
        usetex=False,
        in_layout=False,
    )


class _Scaler(Artist):
    """Drawn first, it sizes text and lines for the axes as they then are, so a page scales as a whole."""

    zorder = -2

    def __init__(self, ax: Axes, others: set[Artist]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._page_axes = ax
        self._texts = [(text, float(text.get_fontsize())) for text in ax.texts if text not in others]
        self._lines = [(c, np.array(c.get_linewidth())) for c in ax.collections if c not in others]

    def draw(self, renderer: RendererBase) -> None:
        ax = self._page_axes
        scale = abs(ax.transData.get_matrix()[0, 0]) * 72 / ax.figure.dpi
        for text, size in self._texts:
            text.set_fontsize(max(size * scale, 1.0))
        for lines, widths in self._lines:
            lines.set_linewidth((widths * scale).tolist())
