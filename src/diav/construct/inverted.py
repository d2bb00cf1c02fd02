"""The learner that constructs features toward the equiparameter lines of the inverted spaces."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from diav.construct.feature import Feature
from diav.construct.inverted_space import Point, Spaces, spread
from diav.construct.loop import Builder, Stage
from diav.construct.model import ConstructedModel
from diav.core.attribute import Attribute
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import printable, value_text
from diav.jit.progress import report
from diav.learn.classes import classes_by_weight, teachable
from diav.learn.encoding import Encoding
from diav.learn.options import check_count, option
from diav.learn.splits import Floats
from diav.learn.tree import Tree
from diav.learn.weights import ClassWeight, class_weight_option

if TYPE_CHECKING:
    from diav.draw.picture import Picture

MOST_CLASSES = 16
_NEARER = 0.95
"""A new feature's spread must be below this share of each of its parts', or chance would keep it going."""
_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, repr=False)
class InvertedModel(ConstructedModel):
    """A constructed model, and for some classes a test that held for just their training examples."""

    separators: Mapping[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        """The separators, then what the search did."""
        found = [
            f"{printable(test)} separates {value_text(label)}: it is in region II there and in I elsewhere."
            for label, test in self.separators.items()
        ]
        return (*(found or ["No one feature separates a class, so the tree combines them."]), *super().notes)

    def picture(self, examples: Examples | None = None) -> "Picture":
        """Its features in the two inverted spaces of some examples. With none, before and after."""
        from diav.construct.inverted_picture import InvertedPicture

        return super().picture() if examples is None else InvertedPicture(self, examples)

    def state(self) -> dict[str, Any]:
        """The features, the inner model and the separators."""
        return super().state() | {"separators": dict(self.separators)}


@dataclass(frozen=True)
class InvertedSpace(Builder):
    """Construction in inverted spaces, after Mehra, Rendell and Wah, "Principled constructive induction".

    We follow David Aha's review of that IJCAI 1989 paper, and have not seen the paper. From the review:
    a space for the positive and one for the negative examples, the corrected test for a separator, and
    the aim of features near the equiparameter line of both. It gives no algorithm, so the rest is ours:
    features are yes or no; nearness is `inverted_space.spread`; the constructors are `and` and `or`, the
    least and the greatest of two points' coordinates; each class is set against the rest; every example
    is an axis, with no choice of representatives; and a pruned tree predicts.
    """

    inner: ClassVar[str] = "tree"
    max_rounds: int = option(8, "the most rounds of construction")
    width: int = option(4, "the features that a round may add for each class")
    pool: int = option(128, "the features nearest the lines, whose pairs a round tries")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        check_count("max_rounds", self.max_rounds)
        check_count("width", self.width, 100)
        check_count("pool", self.pool, 1000, least=2)

    def learn(self, examples: Examples) -> InvertedModel:
        """Construct until each class has a separator, or nothing comes nearer to being one."""
        model, separators = super().learn(examples), {}
        if len(model.tested):
            described = model.described(teachable(examples)[0])
            tests = {label: spaces.separator() for label, spaces in _spaces(described).items()}
            separators = {label: test.premise for label, test in tests.items() if test}
        parts = {part.name: getattr(model, part.name) for part in fields(model)}
        return InvertedModel(**parts, separators=separators)

    def fit(self, examples: Examples) -> Model:
        """A tree, which is one split where there is a separator."""
        return Tree(min_leaf=1).learn(examples)

    def detect(self, stage: Stage) -> bool:
        """Whether some class lacks a separator."""
        return any(spaces.separator() is None for spaces in _spaces(stage.table.examples).values())

    def select(self, stage: Stage) -> Iterator[Feature]:
        """For each class that lacks a separator, the pairs that come nearest to the lines."""
        for label, spaces in _spaces(stage.table.examples).items():
            report(f"constructing features for {printable(label)}")
            if spaces.separator() is None and (points := spaces.nearest(self.pool)):
                yield from self._nearer(spaces, points)

    def _nearer(self, spaces: Spaces, points: Sequence[Point]) -> Iterator[Feature]:
        values = np.array([spaces.coordinates(point) for point in points])
        positive, negative = (_together(values, weights) for weights in spaces.weights)
        spreads = spread(positive, negative, spaces.totals)
        alone = spreads[1, 1].diagonal()
        nearer = np.argwhere(np.triu(spreads < _NEARER * np.minimum.outer(alone, alone), 1))
        ranked = nearer[np.argsort(spreads[tuple(nearer.T)], kind="stable")].tolist()
        # A feature and its opposite count as one.
        seen = {(row ^ row[0]).tobytes() for row in values}
        most = len(seen) + self.width
        for one_holds, other_holds, one, other in ranked[: self.pool * self.width]:
            row = (values[one] == one_holds) & (values[other] == other_holds)
            if len(seen) < most and (key := (row ^ row[0]).tobytes()) not in seen:
                seen.add(key)
                yield _combined(spaces, (points[one], bool(one_holds)), (points[other], bool(other_holds)))

    @staticmethod
    def restore(state: dict[str, Any], space: Space, target: Attribute, origin: Origin) -> ConstructedModel:
        """The model whose `state` was saved."""
        model: Any = InvertedModel.restore(state, space, target, origin)
        separators = {str(label): str(test) for label, test in state["separators"].items()}
        restored: InvertedModel = replace(model, separators=separators)
        return restored


def _spaces(examples: Examples) -> dict[str, Spaces]:
    """The spaces of the commonest classes. Of two classes, the second stands for both."""
    encoding, present = Encoding.of(examples), classes_by_weight(examples)
    chosen = [max(present)] if len(present) == 2 else sorted(present[-MOST_CLASSES:])
    return {examples.classes[code]: Spaces(encoding, code) for code in chosen}


def _together(values: Any, weights: Floats) -> Floats:
    """The weight on which two features have two values, indexed by those values and then the features."""
    both, rows = np.zeros((len(values), len(values))), np.flatnonzero(weights)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        block = values[:, some].astype(np.float64)
        both += (block * weights[some]) @ block.T
    first, second = both.diagonal()[:, None] - both, both.diagonal() - both
    return np.array([[weights.sum() - first - second - both, second], [first, both]])


def _combined(spaces: Spaces, *parts: tuple[Point, bool]) -> Feature:
    """That both parts have their values. `neither` is put as its opposite, `either`."""
    ordered = sorted(parts, key=lambda part: spaces.encoding.positions[part[0].attribute])
    if not any(holding for _, holding in parts):
        return Feature("any", tuple(spaces.rule(point) for point, _ in ordered))
    conditions = tuple(each for part in ordered for each in spaces.rule(*part).conditions)
    return Feature("any", (Rule(conditions),))
