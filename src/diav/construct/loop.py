"""The loop of constructive induction, in the four parts of Matheus and Rendell (1989)."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, ClassVar, Generic, TypeVar

from diav.construct.feature import Feature, needed, with_columns
from diav.construct.model import ConstructedModel, Effort
from diav.core.attribute import Attribute
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.space import Space
from diav.jit.progress import report
from diav.learn.classes import teachable
from diav.learn.weights import ClassWeight

S = TypeVar("S")
C = TypeVar("C")


@dataclass(frozen=True)
class Table:
    """Examples with a column for each of the named `features` after their own."""

    examples: Examples
    features: Mapping[str, Feature] = field(default_factory=dict)
    issued: int = 0
    """The number in the last name given, so that the name of a dropped feature never comes back."""

    def adding(self, features: Iterable[Feature]) -> "Table":
        """The table with more features, defined over its present columns and named `f1`, `f2`, ..."""
        space, issued, new = self.examples.space, self.issued, {}
        for feature in features:
            issued = next(number for number in count(issued + 1) if f"f{number}" not in space)
            new[f"f{issued}"] = feature
        definitions = (feature.derived(name, space) for name, feature in new.items())
        return Table(with_columns(self.examples, definitions), {**self.features, **new}, issued)

    def keeping(self, names: Iterable[str]) -> "Table":
        """The table with only the features among some names, and those that they are built on."""
        kept = needed(self.features, names)
        columns = tuple(c for c in self.examples.columns if c.name in kept or c.name not in self.features)
        return Table(replace(self.examples, columns=columns), kept, self.issued)


@dataclass(frozen=True)
class Stage:
    """A table, and the model learned from it."""

    table: Table
    model: Model


class Shortlist(list[C]):
    """The candidates that are left of the many that a search `scored`."""

    def __init__(self, candidates: Iterable[C], scored: int) -> None:
        super().__init__(candidates)
        self.scored = scored


class Loop(ABC, Generic[S, C]):
    """The four parts, over any kind of stage `S` and candidate `C`. A subclass is a dataclass of options."""

    max_rounds: int
    class_weight: ClassWeight | None

    def run(self, stage: S) -> tuple[S, Effort]:
        """Build features from what was learned, and learn again, while that brings anything."""
        rounds, considered = 0, 0
        while rounds < self.max_rounds and self.detect(stage):
            rounds += 1
            report(f"constructing features (round {rounds})")
            selected = self.select(stage)
            considered += selected.scored - len(selected) if isinstance(selected, Shortlist) else 0
            candidates = dict.fromkeys(self.generalise(list(selected), stage))
            known = set(self.present(stage))
            new = [feature for feature in candidates if feature not in known]
            considered += len(new)
            if not new or (following := self.evaluate(new, stage)) is None:
                break
            stage = following
        return stage, Effort(rounds, considered)

    @abstractmethod
    def present(self, stage: S) -> Iterable[C]:
        """The features that a stage has already."""

    @abstractmethod
    def detect(self, stage: S) -> bool:
        """Whether the model calls for new features."""

    @abstractmethod
    def select(self, stage: S) -> Iterable[C]:
        """Candidates, from the model or the data."""

    def generalise(self, candidates: Sequence[C], stage: S) -> Iterable[C]:
        """The candidates and any more general ones. By default there are none."""
        return candidates

    @abstractmethod
    def evaluate(self, candidates: Sequence[C], stage: S) -> S | None:
        """The next stage, or `None` to end with this one."""

    @staticmethod
    def restore(state: dict[str, Any], space: Space, target: Attribute, origin: Origin) -> ConstructedModel:
        """The model whose `state` was saved."""
        return ConstructedModel.restore(state, space, target, origin)


class Builder(Loop[Stage, Feature]):
    """The loop for a learner whose candidates become columns of a table."""

    inner: ClassVar[str]
    """The registered learner that can restore the inner model."""

    def learn(self, examples: Examples) -> ConstructedModel:
        """The features, and the inner model of the last stage."""
        examples, _ = teachable(examples, self.class_weight)
        stage, effort = self.run(self.start(Table(examples)))
        return ConstructedModel.of(stage.table.features, stage.model, self.inner, effort, examples)

    def start(self, table: Table) -> Stage:
        """The stage before any feature is built."""
        return Stage(table, self.fit(table.examples))

    @abstractmethod
    def fit(self, examples: Examples) -> Model:
        """The inner model: a rule set or a tree."""

    def present(self, stage: Stage) -> Iterable[Feature]:
        """The table's features."""
        return stage.table.features.values()

    def detect(self, stage: Stage) -> bool:
        """Whether the model calls for new features. By default, whenever it tests anything."""
        return len(stage.model.tested) > 0

    def evaluate(self, candidates: Sequence[Feature], stage: Stage) -> Stage | None:
        """The next stage, or `None` to end with this one. By default every candidate is kept."""
        return self.start(stage.table.adding(candidates))
