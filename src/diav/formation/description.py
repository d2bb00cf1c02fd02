"""What sets a concept apart, in a short line."""

import math

import numpy as np
from numpy.typing import NDArray

from diav.core.schema.cells import cell_text
from diav.core.schema.dates import DAY
from diav.core.words import name_text, number_text, value_text
from diav.formation.counts import KNOWN, Counts
from diav.formation.days import moment_after, moment_text
from diav.formation.stream import Encoder, Field

MOST_PHRASES, MOST_VALUES, ROOM = 3, 3, 72
SLIGHT = 0.1
"""A smaller difference between two distributions is not worth a phrase."""


def describe(encoder: Encoder, own: Counts, above: Counts, told: str | None = None) -> str:
    """The attributes in which some rows differ most from the others of a group. Each has one line of counts.

    Words and numbers compete on one scale: the share of probability that the two sides do not have in
    common. An attribute that was `told` already is left out.
    """
    inside, outside = own.features[0], np.maximum(above.features[0] - own.features[0], 0)
    words: dict[str, list[tuple[int, int, int]]] = {}
    held = np.flatnonzero(inside[: len(encoder.values)])
    for counted in zip(held.tolist(), inside[held].tolist(), outside[held].tolist(), strict=True):
        words.setdefault(encoder.owners[counted[0]].name, []).append(counted)
    size, others = int(own.sizes[0]), int(above.sizes[0] - own.sizes[0])
    found = {name: _words(encoder, counted, size, others) for name, counted in words.items()}
    for known in encoder.quantities:
        numbers = _numbers(
            own.moments[0, known.quantity], above.moments[0, known.quantity], size, known.grain
        )
        found[known.name] = max(numbers, found.get(known.name, numbers))
    ranked = sorted((name for name in encoder.fields if name in found), key=lambda n: -found[n][0])
    phrases: list[str] = []
    for name in [name for name in ranked if name != told][:MOST_PHRASES]:
        score, phrase = found[name][0], f"{name_text(name)}={found[name][1]}"
        if score < max(SLIGHT, found[ranked[0]][0] / 2) or (
            phrases and len("".join(phrases) + phrase) > ROOM
        ):
            break
        phrases.append(phrase)
    if phrases or told is not None:
        return ", ".join(phrases)
    lacking = [
        name_text(known.name)
        for known in encoder.fields.values()
        if _has(above, known) and not _has(own, known)
    ]
    return f"no {', '.join(lacking[:MOST_PHRASES])}" if lacking else "much like the others"


def _words(
    encoder: Encoder, counted: list[tuple[int, int, int]], size: int, others: int
) -> tuple[float, str]:
    """The values that are commoner inside than outside, from each one's feature and its two counts."""
    excess = sorted(((own / size - rest / max(others, 1), own, f) for f, own, rest in counted), reverse=True)
    kept = [each for each in excess[:MOST_VALUES] if each[0] >= excess[0][0] / 4] or excess[:1]
    share = sum(own for _, own, _ in kept) / size
    values = "|".join(value_text(cell_text(encoder.values[feature])) for _, _, feature in kept)
    # Each further value must earn its place in the line.
    score = sum(more for more, _, _ in kept) - SLIGHT * (len(kept) - 1)
    return score, values if share == 1 else f"{values} ({min(share, 0.99):.0%})"


def _numbers(
    own: NDArray[np.float64], above: NDArray[np.float64], size: int, grain: int
) -> tuple[float, str]:
    """The mean and deviation, scored as if both groups were normal."""
    (known, mean, scatter), (total, centre, spread) = own.tolist(), above.tolist()
    if not known:
        return 0.0, ""
    deviation, others = math.sqrt(scatter / known), total - known
    if others <= 0:
        return known / size, _plus_minus(mean, deviation, grain)
    step = (mean - centre) * total / others
    outside = math.sqrt(max(spread - scatter - step * step * known * others / total, 0) / others)
    width = max(deviation + outside, math.sqrt(spread / total) / 2)
    score = math.erf(abs(step) / width / math.sqrt(2)) if width else 0.0
    return score * known / size, _plus_minus(mean, deviation, grain)


def _plus_minus(mean: float, deviation: float, grain: int) -> str:
    """The deviation to two digits, and the mean to the same place."""
    if grain:
        text = moment_text(moment_after(mean, DAY if deviation >= 1 else grain))
        return f"{text}±{number_text(float(f'{deviation:.2g}'))} days" if deviation * DAY >= 1 else text
    if deviation <= abs(mean) * 1e-12:
        return number_text(float(f"{mean:.12g}"))
    places = 1 - math.floor(math.log10(deviation))
    return f"{number_text(round(mean, places))}±{number_text(round(deviation, places))}"


def _has(counts: Counts, known: Field) -> bool:
    numbers = known.quantity >= 0 and counts.moments[0, known.quantity, KNOWN] > 0
    return bool(numbers or counts.features[0, list(known.features.values())].any())
