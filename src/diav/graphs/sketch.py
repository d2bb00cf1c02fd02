"""One small graph as strokes and words: pills for vertices, and labelled lines, arcs and loops for edges."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.words import printable
from diav.draw.labels import Measure
from diav.draw.scene import Sketch, Stroke
from diav.draw.theme import FAINT_INK, INK, WHITE

Points = NDArray[np.float64]

_VERTEX_TEXT, _EDGE_TEXT, _RADIUS, _LONGEST = 9.0, 7.5, 9.0, 28
_STEPS = np.linspace(0, 1, 41)[:, None]
_STRETCHES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0, 2.4)
_TRIES, _ROUNDS = 4, 300


class Dot(NamedTuple):
    """A vertex to draw."""

    label: str
    fill: str = WHITE


class Line(NamedTuple):
    """An edge to draw. One with a `glow` lies on a band of that colour."""

    source: int
    target: int
    label: str
    directed: bool
    glow: str | None = None


def sketch(dots: Sequence[Dot], lines: Sequence[Line], measure: Measure) -> Sketch:
    """A connected graph, spread out until its labels stand clear of each other, or as far as is sensible."""
    texts = [_short(dot.label) for dot in dots] + [_short(line.label) for line in lines]
    halves = np.array(
        [(max(_RADIUS, measure(text) * _VERTEX_TEXT / 2 + 5), _RADIUS) for text in texts[: len(dots)]]
        + [(measure(text) * _EDGE_TEXT / 2 + 1.5, 4.5 * bool(text)) for text in texts[len(dots) :]]
    )
    needs = [
        halves[line.source, 0] + halves[line.target, 0] + 2 * half[0] + 14 + 12 * line.directed
        for line, half in zip(lines, halves[len(dots) :], strict=True)
    ]
    unit, plan = max([40.0, *needs]), _plan(len(dots), lines)
    for stretch in _STRETCHES:
        places = plan * unit * stretch
        paths = _paths(places, lines, halves)
        centres = np.vstack([places, *(path[len(path) // 2] for path in paths)])
        apart = (np.abs(centres[:, None] - centres) >= halves[:, None] + halves + 2).any(axis=2)
        if np.triu(~apart, 1).sum() == 0:
            break
    extent = np.vstack([centres - halves, centres + halves, *paths])
    corner = extent.min(axis=0) - 4
    centres, paths = centres - corner, [path - corner for path in paths]
    fills = [*(dot.fill for dot in dots), *[WHITE] * len(lines)]
    strokes = [Stroke(path, line.glow, 5.0) for path, line in zip(paths, lines, strict=True) if line.glow]
    for path, line in zip(paths, lines, strict=True):
        strokes.append(Stroke(path, FAINT_INK))
        if line.directed:
            strokes.append(_arrowhead(path, centres[line.target], halves[line.target]))
    words = []
    for index, (centre, half, text, fill) in enumerate(zip(centres, halves, texts, fills, strict=True)):
        is_vertex = index < len(dots)
        if is_vertex or text:
            strokes.append(Stroke(centre + _pill(half), INK if is_vertex else WHITE, 0.8, fill))
            words.append((centre[0], centre[1], text, _VERTEX_TEXT if is_vertex else _EDGE_TEXT))
    width, height = extent.max(axis=0) + 4 - corner
    return Sketch((width, height), tuple(strokes), tuple(words))


def _short(label: str) -> str:
    text = label and printable(label)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}…{text[1 - _LONGEST // 2 :]}"


def _plan(size: int, lines: Sequence[Line]) -> Points:
    """Places with edges about 1 long, wider than high: the least strained of a few layouts.

    Each is by Gansner, Koren and North, "Graph drawing by stress majorization" (2004). networkx's
    Kamada-Kawai layout seeks the same, and took longer than all the rest of a picture.
    """
    if size < 3:
        return np.array([[0.0, 0.0], [1.0, 0.0]])[:size]
    hops = np.full((size, size), np.inf)
    for line in lines:
        hops[line.source, line.target] = hops[line.target, line.source] = 1
    np.fill_diagonal(hops, 0)
    for via in range(size):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    # Classical scaling gives a start without folds, which the usual circle does not.
    centring = np.eye(size) - 1 / size
    spreads, axes = np.linalg.eigh(-centring @ hops**2 @ centring / 2)
    start = axes[:, -2:] * np.sqrt(np.abs(spreads[-2:]))
    random, tries = np.random.default_rng(0), []
    for attempt in range(_TRIES):
        places = _relaxed(start + random.normal(0, 0.002 + 0.3 * attempt, start.shape), hops)
        ratios = (np.linalg.norm(places[:, None] - places, axis=2) / np.maximum(hops, 1))[hops > 0]
        tries.append((ratios.std() / ratios.mean(), places / ratios.mean()))
    best = min(tries, key=lambda each: each[0])[1]
    turned: Points = best @ np.linalg.svd(best - best.mean(axis=0))[2].T
    return turned


def _relaxed(start: Points, hops: Points) -> Points:
    """Places whose distances are nearer to the hops. They are complex numbers meanwhile, for speed."""
    weights = np.divide(1, hops**2, where=hops > 0, out=np.zeros_like(hops))
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    places, pull = start @ [1, 1j], weights * hops
    for _ in range(_ROUNDS):
        apart = places[:, None] - places
        forces = (pull / np.maximum(np.abs(apart), 1e-9) * apart).sum(axis=1)
        before, places = places, (solver * forces).sum(axis=1)
        if np.abs(places - before).max() < 1e-3:
            break
    return np.column_stack([places.real, places.imag])


def _paths(places: Points, lines: Sequence[Line], halves: Points) -> list[Points]:
    """Edges between the same two vertices bow apart, and the loops of a vertex fan out."""
    bundles = defaultdict(list)
    for index, line in enumerate(lines):
        bundles[min(line[:2]), max(line[:2])].append(index)
    paths = {}
    for (one, other), members in bundles.items():
        widest = halves[len(places) + np.array(members)].max(axis=0)
        for rank, index in enumerate(members):
            offset = rank - (len(members) - 1) / 2
            if one == other:
                near = [sum(pair) - one for pair in bundles if one in pair and pair[0] != pair[1]]
                turn = _free_direction(places[near] - places[one]) + offset * min(1.2, 5 / len(members))
                paths[index] = places[one] + _loop(turn, halves[one] + widest)
            else:
                arc = _arc(places[one], places[other], offset, widest)
                paths[index] = arc if lines[index].source == one else arc[::-1]
    return [paths[index] for index in range(len(lines))]


def _arc(start: Points, end: Points, offset: float, label: Points) -> Points:
    along = end - start
    across = np.array([-along[1], along[0]]) / max(float(np.hypot(*along)), 1e-9)
    bow = offset * (2 * np.abs(across) @ label + 9)
    arc: Points = start + _STEPS * along + 4 * _STEPS * (1 - _STEPS) * bow * across
    return arc


def _free_direction(neighbours: Points) -> float:
    """The middle of the widest angle between a vertex's edges, or straight up."""
    if not len(neighbours):
        return -np.pi / 2
    angles = np.sort(np.arctan2(neighbours[:, 1], neighbours[:, 0]))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    return float((angles + gaps / 2)[gaps.argmax()])


def _loop(turn: float, clearance: Points) -> Points:
    out, side = np.array([np.cos(turn), np.sin(turn)]), np.array([-np.sin(turn), np.cos(turn)])
    reach = np.abs(out) @ clearance + 20
    loop: Points = np.sin(np.pi * _STEPS) * reach * out + np.sin(2 * np.pi * _STEPS) * 11 * side
    return loop


def _pill(half: Points) -> Points:
    turn = np.linspace(-np.pi / 2, np.pi / 2, 13)
    cap = half[1] * np.column_stack([np.cos(turn), np.sin(turn)]) + (max(half[0] - half[1], 0), 0)
    return np.vstack([cap, -cap])


def _arrowhead(path: Points, centre: Points, half: Points) -> Stroke:
    """A head whose tip touches the pill that the path ends in."""
    fine = np.column_stack([np.interp(np.linspace(0, 1, 400), _STEPS[:, 0], axis) for axis in path.T])
    beyond = np.maximum(np.abs(fine - centre) - (half[0] - half[1], 0), 0)
    last = max(np.flatnonzero(np.hypot(*beyond.T) > half[1] + 0.8), default=1)
    tip, along = fine[last], fine[last] - fine[max(last - 8, 0)]
    along = along / max(float(np.hypot(*along)), 1e-9)
    wing = np.array([-along[1], along[0]]) * 2.8
    return Stroke(np.array([tip, tip - 7.5 * along + wing, tip - 7.5 * along - wing]), INK, 0.5, INK)
