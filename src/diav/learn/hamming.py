"""Hamming voting: a cell takes the class of the examples that differ from it in the fewest attributes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from diav.core.attribute import Attribute
from diav.core.column import Column
from diav.core.errors import DiavError, listing
from diav.core.examples import Examples, Origin
from diav.core.minimiser import MOST_FLAGS
from diav.core.model import MOST_ASKED, Model
from diav.core.space import Space
from diav.core.words import to_number
from diav.learn.classes import teachable
from diav.learn.encoding import row_groups
from diav.learn.levels import levels_of, threshold_between
from diav.learn.neighbours import Cells, Neighbours, levels_in
from diav.learn.options import check_apart, check_choice, check_count, option
from diav.learn.rare_values import is_noise
from diav.learn.rings import Floats
from diav.learn.sop import minimised
from diav.learn.weights import ClassWeight, class_weight_option, effective_weights, without_negligible

Ties = Literal["widen", "unknown"]
Amounts = str | Mapping[Any, float]

BANDS = 8
"""The most bands that a numeric attribute is cut into."""
MOST_RANKED = 1 << 16
"""Priors are met exactly in a space of up to this many cells, and on a sample of this size beyond."""


@dataclass(frozen=True)
class Hamming:
    """The nearest neighbour rule (Cover and Hart, 1967), in which a whole ring votes rather than k rows.

    Noisy labels are found as in Wilson's editing (1972), but are changed rather than dropped.
    """

    ties: Ties = option("widen", "whether a tie adds the next ring, or leaves the cell undecided")
    attribute_weights: Amounts | None = option(None, 'what a difference counts, as in "age=2,id=0"')
    priors: Amounts | None = option(None, 'each class\'s share of the cells, as in "no=6/8"')
    overrule: bool = option(False, "let neighbours overrule a training label that looks like noise")
    minimise: bool = option(False, "turn the votes into rules")
    seed: int = option(0, "the seed of random choices")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        check_choice("ties", self.ties, get_args(Ties))
        for name in ("overrule", "minimise"):
            check_choice(name, getattr(self, name), (False, True))
        check_count("seed", self.seed, least=0)
        check_apart(self, "priors, which decide every cell", self.priors is not None, "ties")

    def learn(self, examples: Examples) -> Model:
        """The voters or, with `minimise`, rules that say what they do."""
        examples, _ = teachable(examples, self.class_weight)
        model = self._voters(without_negligible(examples))
        if self.overrule:
            model = model.without_noise()
        if self.priors is not None:
            model = model.with_shares(_priors(self.priors, examples), self._ranked(model.tested))
        return _formula(model, examples) if self.minimise else model

    @staticmethod
    def restore(state: dict[str, Any], space: Space, target: Attribute, origin: Origin) -> Neighbours:
        """The model that a saved state describes."""
        given = state["importance"]  # Version 1 lists one for each attribute.
        weight_of = given if isinstance(given, dict) else dict(zip(space.names, given, strict=True))
        importance = tuple(float(weight_of.get(name, 0)) for name in space.names)
        labels, weights = np.array(state["labels"], np.intp), np.array(state["weights"], np.float64)
        quotas = tuple((int(label), float(needed)) for label, needed in state["quotas"])
        cells = np.array(state["cells"], np.intp)
        settings = bool(state["widen"]), quotas, int(state["overruled"])
        model = Neighbours(space, target, importance, cells, labels, weights, *settings, origin)
        # The kernel checks no bounds.
        shaped = labels.shape == weights.shape == (len(model.tested.checked_cells(cells)),)
        named = {*labels.tolist(), *(label for label, _ in quotas)} <= set(range(len(target.values)))
        if not (shaped and named and len(labels) and all(0 <= weight < math.inf for weight in importance)):
            raise ValueError("the cells, their classes and their weights do not agree")
        return model

    def _voters(self, examples: Examples) -> Neighbours:
        space = Space(tuple(_banded(column, examples) for column in examples.columns), examples.name)
        given = _amounts("attribute_weights", self.attribute_weights or {})
        weight_of = {space.index(name): weight for name, weight in given}
        usual = [float(not is_noise(column, examples)) for column in examples.columns]
        importance = tuple(weight_of.get(index, weight) for index, weight in enumerate(usual))
        if not any(importance):
            importance = tuple(weight_of.get(index, 1.0) for index in range(len(space)))
        if not any(importance):
            raise DiavError(
                "every attribute has a weight of 0, so no cell is nearer than another. Raise one."
            )
        tested = space.select(name for name, weight in zip(space.names, importance, strict=True) if weight)
        cells, labels = levels_in(tested, examples), examples.labels.data.astype(np.intp)
        groups = row_groups([labels, *cells.T])
        weights = np.bincount(groups, examples.total_weights).astype(np.float64)
        rows = np.empty(len(weights), np.intp)
        rows[groups] = np.arange(len(groups))
        target, widen = examples.class_attribute, self.ties == "widen"
        return Neighbours(
            space, target, importance, cells[rows], labels[rows], weights, widen, origin=examples.origin
        )

    def _ranked(self, space: Space) -> Cells:
        if space.n_cells <= MOST_RANKED:
            return space.cells_at(np.arange(space.n_cells))
        shape = MOST_RANKED, len(space)
        kind = np.min_scalar_type(-max(space.sizes) - 1)
        return np.random.default_rng(self.seed).integers(space.sizes, size=shape, dtype=kind)


def _banded(column: Column, examples: Examples) -> Attribute:
    """A column's attribute. Numbers are cut into bands where the classes change."""
    if not column.is_numeric:
        return column.attribute
    levels, _ = levels_of(column, examples, effective_weights(examples), BANDS, BANDS)
    cuts = (threshold_between(low, high, column.attribute.scale) for low, high in levels.gaps.tolist())
    return replace(column.attribute, cuts=tuple(cuts))


def _amounts(option_name: str, given: Amounts) -> list[tuple[str, float]]:
    """Names and numbers, from a mapping or from text such as `a=2,b=1/3`."""
    remedy = DiavError(f'{option_name} gives names numbers of 0 or more, as in "a=0.5,b=1/4", not {given!r}.')
    if not isinstance(given, str | Mapping):
        raise remedy
    items = given.split(",") if isinstance(given, str) else [f"{key}={given[key]}" for key in given]
    amounts = []
    for name, _, text in (item.rpartition("=") for item in items):
        above, slash, below = text.partition("/")
        amount, divisor = to_number(above.strip()), to_number(below.strip()) if slash else 1.0
        if not name.strip() or amount is None or not divisor or not 0 <= amount / divisor < math.inf:
            raise remedy
        amounts.append((name.strip(), amount / divisor))
    return amounts


def _priors(given: Amounts, examples: Examples) -> Floats:
    """A share for each class. Those that are not named split the rest evenly."""
    present = examples.class_weights() > 0
    shares, rest = np.zeros(len(present)), present.copy()
    for name, share in _amounts("priors", given):
        label = examples.labels.attribute.level(name)
        if share and not present[label]:
            raise DiavError(f"the class {name!r} has a prior but no example. Add one, or leave it out.")
        shares[label], rest[label] = share, False
    if (total := shares.sum()) > 1.015 or (total < 0.985 and not rest.any()):
        raise DiavError(
            f"the priors add up to {total:g}. Give shares of 1 in all to {listing(examples.classes)}."
        )
    shares[rest] = max(0.0, 1 - total) / max(1, rest.sum())
    scaled: Floats = shares / shares.sum()
    return scaled


def _formula(model: Neighbours, examples: Examples) -> Model:
    """Rules for the decided cells: all of them or, in a vast space, those with examples."""
    space = model.tested
    whole = space.n_cells <= min(MOST_ASKED, MOST_FLAGS // sum(space.sizes))
    cells = space.cells_at(np.arange(space.n_cells)) if whole else np.unique(model.cells, axis=0)
    return minimised(space, cells, model.verdicts(cells), examples)
