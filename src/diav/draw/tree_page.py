"""Sets a labelled tree out from left to right: a column for each depth, and a row for each end."""

import heapq
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from diav.core.errors import plural
from diav.core.tree import LabelledTree, weight_text
from diav.core.words import printable
from diav.draw.labels import BOLD_WIDTH, Measure, abridged
from diav.draw.page import MARGIN, TEXT_SIZE, Box, Label, Page, Prose
from diav.draw.scene import Entry, Fill, Panel, Section
from diav.draw.theme import FAINT_INK, INK

if TYPE_CHECKING:
    from diav.draw.tree import TreePicture

_LINE, _BAR, _PAD, _GAP, _FORK = 11.5, 6.0, 4.0, 6.0, 18.0
_NARROWEST, _WIDEST = 64.0, 200.0
_MOST_LINES, _MOST_BRANCHES, _MOST_IN_LEGEND = 5, 12, 40
_CARD, _WIRE = "#f0f2f5", "#8a929c"


@dataclass
class _Card:
    """A node as it is drawn. With no node, it stands for the branches that have no room."""

    node: int | None
    depth: int
    more: str = ""
    children: list["_Card"] = field(default_factory=list)
    lines: list[Label] = field(default_factory=list)
    middle: float = 0.0

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + 2 * _PAD


def set_out_tree(picture: "TreePicture", measure: Measure) -> Page:
    """The page of a tree."""
    tree = picture.tree
    cards = _visible(tree, picture.max_leaves, picture.max_depth)
    widths = [_NARROWEST] * (max(card.depth for card in cards) + 1)
    for card in cards:
        card.lines = _lines(tree, card, measure)
        widest = max(measure(line.text) * line.size * (BOLD_WIDTH if line.bold else 1) for line in card.lines)
        widths[card.depth] = max(widths[card.depth], widest + 2 * _PAD)
    lefts = list(accumulate((width + _FORK for width in widths), initial=MARGIN))
    page = Page(max(lefts[-1] - _FORK + MARGIN, 440.0), stripes={_CARD: [], _WIRE: []})
    prose = Prose(page, measure)
    prose.paragraph(Label(MARGIN, 0, picture.title and printable(picture.title), 14.0, bold=True))
    prose.paragraph(Label(MARGIN, 0, picture.subtitle and printable(picture.subtitle), 9.5, colour=FAINT_INK))
    bar = _BAR * (tree.shares is not None)
    page.height = _stack(cards, page.height + 8, bar)
    for card in cards:
        height = card.height + bar
        box = Box(lefts[card.depth], card.middle - height / 2, widths[card.depth], height)
        _place(page, card, box)
        if tree.shares is not None and card.node is not None:
            _place_bar(page, tree.shares[card.node].tolist(), picture.colours, box)
    if tree.shares is not None:
        prose.legend([_legend(picture)])
    if hidden := len(tree) - sum(card.node is not None for card in cards):
        note = f"{hidden:,} of {len(tree):,} nodes are hidden. Saved as .html, the tree is shown whole."
        prose.paragraph(Label(MARGIN, 0, note, 8.0, colour=FAINT_INK))
    page.height += MARGIN
    return page


def _visible(tree: LabelledTree, max_leaves: int, max_depth: int) -> list[_Card]:
    """The cards in reading order. The heaviest nodes are opened first, while there are rows to spare."""
    root = _Card(0, 0)
    waiting, spare = [(0.0, 0, root)], max_leaves - 1
    while waiting:
        _, node, card = heapq.heappop(waiting)
        children = tree.children[node]
        rows = min(len(children), _MOST_BRANCHES if node else max(max_leaves, 2))
        if children and (card.depth >= max_depth or (node and rows - 1 > spare)):
            card.more = f"+ {plural(tree.descendants[node], 'node')} below"
        elif children:
            spare -= rows - 1
            ranked = sorted(children, key=lambda child: -tree.weights[child])
            kept = rows - (rows < len(children))
            for child in sorted(ranked[:kept]):
                card.children.append(_Card(child, card.depth + 1))
                heapq.heappush(waiting, (-tree.weights[child], child, card.children[-1]))
            if rest := ranked[kept:]:
                weight = weight_text(sum(tree.weights[child] for child in rest))
                card.children.append(_Card(None, card.depth + 1, f"+ {len(rest):,} more branches ({weight})"))
    cards, unread = [], [root]
    while unread:
        cards.append(unread.pop())
        unread += reversed(cards[-1].children)
    return cards


def _lines(tree: LabelledTree, card: _Card, measure: Measure) -> list[Label]:
    def wrapped(text: str, bold: bool) -> list[Label]:
        room = _WIDEST / TEXT_SIZE / (BOLD_WIDTH if bold else 1)
        lines = abridged(text, room, _MOST_LINES, measure) if text else []
        return [Label(0, 0, line, TEXT_SIZE, bold=bold, colour=INK) for line in lines]

    lines = []
    if card.node is not None:
        edge, text, figures = tree.wording(card.node)
        said = wrapped(f"{text} {figures}".strip(), False)
        if len(said) > 1:
            said = wrapped(text, False) + wrapped(figures, False)
        lines = wrapped(edge, True) + said
    return lines + [Label(0, 0, card.more, 8.0, colour=FAINT_INK)] * bool(card.more)


def _stack(cards: list[_Card], top: float, bar: float) -> float:
    """Give each card its place down the page, and return where the last ends.

    A subtree has a band of its own, as tall as its children's bands or else as its own card.
    """
    bands: dict[int, float] = {}
    for card in reversed(cards):
        bands[id(card)] = max(card.height + bar + _GAP, sum(bands[id(child)] for child in card.children))
    tops = {id(cards[0]): top}
    for card in cards:
        below = [bands[id(child)] for child in card.children]
        start = tops[id(card)] + (bands[id(card)] - sum(below)) / 2
        tops.update(zip(map(id, card.children), accumulate(below, initial=start), strict=False))
    for card in reversed(cards):
        start, band, half = tops[id(card)], bands[id(card)], (card.height + bar + _GAP) / 2
        wanted = (card.children[0].middle + card.children[-1].middle) / 2 if card.children else start
        card.middle = min(max(wanted, start + half), start + band - half)
    return top + bands[id(cards[0])]


def _place(page: Page, card: _Card, box: Box) -> None:
    page.stripes[_CARD].append(box)
    for index, line in enumerate(card.lines):
        page.labels.append(line._replace(x=box.x + _PAD, y=box.y + _PAD + (index + 0.5) * _LINE))
    if card.children:
        right, half = box.x + box.width, _FORK / 2
        ends = [card.middle, *(child.middle for child in card.children)]
        page.stripes[_WIRE] += [
            Box(right, card.middle - 0.5, half, 1),
            Box(right + half - 0.5, min(ends) - 0.5, 1, max(ends) - min(ends) + 1),
            *(Box(right + half, end - 0.5, half, 1) for end in ends[1:]),
        ]


def _place_bar(page: Page, shares: list[float], colours: list[str], card: Box) -> None:
    for share, before, colour in zip(shares, accumulate(shares, initial=0.0), colours, strict=False):
        if share > 0:
            part = Box(card.x + before * card.width, card.y + card.height - _BAR, share * card.width, _BAR)
            page.stripes.setdefault(colour, []).append(part)


def _legend(picture: "TreePicture") -> Section:
    classes = picture.tree.classes
    entries = [
        Entry(printable(name), Panel(np.zeros((1, 1), np.intp), (Fill(colour),)))
        for name, colour in zip(classes[:_MOST_IN_LEGEND], picture.colours, strict=False)
    ]
    if len(classes) > _MOST_IN_LEGEND:
        entries.append(Entry(f"and {len(classes) - _MOST_IN_LEGEND:,} more"))
    return Section("Shares", tuple(entries))
