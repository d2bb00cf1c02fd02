"""Objects made of components, which are matched to those of a concept whatever their names and order."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diav.core.schema.cells import cell_text, is_missing
from diav.formation.counts import KNOWN, MEAN
from diav.formation.hierarchy import ACUITY, ROOT, Hierarchy
from diav.formation.stream import LARGEST, Record, components, flattened, is_number

STRANGE = 12.0
"""The cost of a cell that a concept's component has never had, and the most that any cell costs."""
OWN_NAME = 1e-6
"""Between equal matches, a component keeps its name."""


def has_parts(record: Record) -> bool:
    """Whether a row is an object with components."""
    return not {dict, list, tuple}.isdisjoint(map(type, record.values()))


def parts_of(record: Record) -> tuple[dict[Any, Any], list[tuple[str, Record]]]:
    """An object's own cells, and its named components."""
    own, parts = {}, []
    for name, item in record.items():
        if (found := components(name, item)) is None:
            own[name] = item
        else:
            parts += found
    return own, parts


def match(
    tree: Hierarchy, slots: Mapping[str, None], record: Record, node: int, unit: float = 1.0
) -> dict[Any, Any]:
    """An object with its components named for the slots where they cost least in a concept.

    A slot that is left over gets an empty component. A component that is left over, or shares no attribute
    with its slot, keeps its name. Numbers are measured in `unit`.
    """
    from scipy.optimize import linear_sum_assignment

    matched, parts = parts_of(record)
    names = list(slots)
    cells = [dict(cell for key, item in part.items() for cell in flattened(key, item)) for _, part in parts]
    costs = -OWN_NAME * np.array([[name == slot for slot in names] for name, _ in parts], float, ndmin=2)
    shared = np.zeros(costs.shape, bool)
    for key in dict.fromkeys(key for part in cells for key in part):
        items = [part.get(key) for part in cells]
        held = np.array([not is_missing(item) for item in items])
        costs += held[:, None] * _costs(tree, node, [f"{slot}.{key}" for slot in names], items, unit)
        shared |= held[:, None] & np.array([f"{slot}.{key}" in tree.encoder.fields for slot in names], bool)
    chosen = {at: names[to] for at, to in zip(*linear_sum_assignment(costs), strict=True) if shared[at, to]}
    matched |= {slot: parts[at][1] for at, slot in chosen.items()}
    for at, (name, part) in enumerate(parts):
        if at not in chosen:
            while name in matched:
                name += "'"
            matched[name] = part
    return matched | {slot: {} for slot in names if slot not in matched}


def _costs(tree: Hierarchy, node: int, names: list[str], items: list[Any], unit: float) -> NDArray[Any]:
    """Shape (components, slots): the negative log-likelihood of one attribute of the components."""
    costs = np.full((len(items), len(names)), STRANGE)
    fields = {to: tree.encoder.fields[name] for to, name in enumerate(names) if name in tree.encoder.fields}
    numbers = np.array([item if is_number(item) and abs(item) < LARGEST else np.nan for item in items], float)
    counts, numbers = tree.counts.take([node, ROOT]), numbers / unit
    measured = {to: known.quantity for to, known in fields.items() if known.quantity >= 0}
    if measured and not np.isnan(numbers).all():
        quantities = list(measured.values())
        line = (counts.moments[0, quantities, KNOWN] == 0).astype(np.intp)
        means, deviations = counts.moments[line, quantities, MEAN], counts.deviations()[line, quantities]
        # All components give the scale, since one slot alone has none at the start of a stream.
        scale = ACUITY * np.nanstd(np.append(numbers, means)) or 1.0
        variances = 1 + (deviations / scale) ** 2
        # Heavy tails, so that one odd measurement does not outweigh all the others.
        found = np.log(variances) / 2 + 2 * np.log1p(
            ((numbers[:, None] - means) / scale) ** 2 / variances / 3
        )
        costs[:, list(measured)] = np.fmin(found, STRANGE)
    for to, known in fields.items():
        for at, item in enumerate(items if known.features else ()):
            feature = known.features.get(cell_text(item))
            seen = 0 if feature is None else counts.features[0, feature]
            costs[at, to] = min(costs[at, to], -np.log((seen + 0.1) / (counts.sizes[0] + 1)))
    return costs
