"""A fitted model of constructive induction: features, and another model that tests them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.construct.feature import Feature, needed, with_columns
from diav.core.attribute import Attribute
from diav.core.condition import Condition
from diav.core.derived import Derived
from diav.core.errors import located, plural
from diav.core.examples import Examples, Origin
from diav.core.model import Model
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.formats.files import FilePath, write_text

if TYPE_CHECKING:
    from diav.core.projection import Projection
    from diav.draw.picture import Picture


class Effort(NamedTuple):
    """The rounds of construction, and the candidate features that they considered."""

    rounds: int
    considered: int


@dataclass(frozen=True, repr=False)
class ConstructedModel(Model):
    """Named `features`, each defined over `space` and those before it, and an `inner` model over both."""

    space: Space = field(compare=False)
    target: Attribute
    features: Mapping[str, Feature]
    inner: Model
    inner_learner: str
    effort: Effort
    origin: Origin = field(default_factory=Origin, compare=False)

    rules = ()  # Those of `inner` test features, so they are no formula over `space`.

    @classmethod
    def of(
        cls, features: Mapping[str, Feature], inner: Any, learner: str, effort: Effort, examples: Examples
    ) -> "ConstructedModel":
        """The model with only the features that `inner`, a dataclass, needs."""
        kept, tested = needed(features, inner.tested.names), inner.tested
        own = tuple(tested[a.name] if a.name in tested.names else a for a in examples.space)
        rules = (rule for feature in kept.values() for rule in feature.rules)
        cut = Space((*own, *_attributes(kept, examples.space))).cut_by(rules)
        inner = replace(inner, space=inner.space.select(n for n in inner.space.names if n in cut.names))
        space = Space(cut.attributes[: len(own)], examples.name)
        return cls(space, inner.target, kept, inner, learner, effort, examples.origin)

    @cached_property
    def definitions(self) -> tuple[Derived, ...]:
        """The features as derived attributes, which print as their definitions."""
        return definitions_of(self.features, self.space)

    def conditions(self) -> list[Condition] | None:
        """Those of the inner model, if it has such, and of the features."""
        if (inner := self.inner.conditions()) is None:
            return None
        rules = (rule for feature in self.features.values() for rule in feature.rules)
        return [*inner, *(condition for rule in rules for condition in rule.conditions)]

    def compared(self) -> set[str]:
        """The attributes that some feature compares."""
        return {name for feature in self.features.values() for name in feature.compared[::2]}

    @cached_property
    def tested(self) -> Space:
        """The attributes that the features or the inner model read. All others were dropped."""
        used = {*self.inner.tested.names, *(name for f in self.features.values() for name in f.inputs)}
        return self.space.select(name for name in self.space.names if name in used)

    @property
    def n_conditions(self) -> int:
        """The conditions in the inner model and in the features' definitions."""
        return self.inner.n_conditions + sum(feature.n_conditions for feature in self.features.values())

    @property
    def policy(self) -> str:
        """How to apply it, in a sentence or two."""
        return "Work out the features first. " * bool(self.features) + self.inner.policy

    @property
    def notes(self) -> tuple[str, ...]:
        """What the search did, and the size of its result."""
        rounds, considered = self.effort
        return (
            *self.inner.notes,
            f"{plural(rounds, 'round')} of construction considered {plural(considered, 'feature')} "
            f"and kept {len(self.features):,}.",
            f"The model has {plural(self.n_conditions, 'condition')}, definitions included, and reads "
            f"{len(self.tested):,} of {plural(len(self.space), 'attribute')}.",
        )

    def described(self, examples: Examples) -> Examples:
        """The examples as the inner model sees them: the tested attributes, then the features."""
        with located(examples.origin.source):
            return with_columns(examples.like(self.tested.attributes), self.definitions)

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """The inner model's probabilities."""
        return self.inner.predict_proba(self.described(examples))

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        """The inner model's classes."""
        return self.inner.predict_codes(self.described(examples))

    def as_rules(self) -> RuleSet:
        """The inner model's rules, if they need no feature."""
        return super().as_rules() if self.features else self.inner.as_rules()

    def projection(self) -> "Projection":
        """The map from `space` to the attributes and features that the inner model tests."""
        from diav.core.projection import Projection
        from diav.core.recipes import kept

        projection = self.space.project(self.tested.names or None, name="")
        waiting = list(self.definitions)
        while waiting:
            space = projection.space
            ready = [d for d in waiting if set(d.inputs.names) <= set(space.names)]
            waiting = [d for d in waiting if d not in ready]
            projection = projection.then(Projection(space, [*map(kept, space), *ready]))
        return projection.then(projection.space.project(self.inner.tested.names or None, name="constructed"))

    def save_projection(self, path: FilePath) -> None:
        """Write `projection()` as a file for `diav show --project`."""
        from diav.formats.projection import projection_text

        write_text(path, projection_text(self.projection()))

    def picture(self, examples: Examples | None = None) -> "Picture":
        """What it predicts in the original space and in the constructed one, with any examples."""
        from diav.construct.picture import BeforeAndAfter

        return BeforeAndAfter(self, examples)

    def state(self) -> dict[str, Any]:
        """The features, and the inner model as a saved one."""
        from diav.formats.model import SavedModel, model_text

        return {
            "features": {name: feature.state() for name, feature in self.features.items()},
            "inner": json.loads(model_text(SavedModel(self.inner, self.inner_learner))),
            "effort": list(self.effort),
        }

    @classmethod
    def restore(
        cls, state: Mapping[str, Any], space: Space, target: Attribute, origin: Origin
    ) -> "ConstructedModel":
        """The model that `state` came from."""
        from diav.formats.model import parse_model

        features, known = {}, space
        for name, entry in state["features"].items():
            features[name] = Feature.restore(entry, known)
            known = Space((*known, features[name].derived(name, known).attribute))
        saved = parse_model(json.dumps(state["inner"]))
        if saved.model.classes != target.values or not set(saved.model.tested.names) <= set(known.names):
            raise ValueError("its inner model does not fit its features and classes")
        effort = Effort(*map(int, state["effort"]))
        return cls(space, target, features, saved.model, saved.learner, effort, origin)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.definitions), *[""] * bool(self.features), str(self.inner)])

    __repr__ = __str__


def definitions_of(features: Mapping[str, Feature], space: Space) -> tuple[Derived, ...]:
    """Named features as derived attributes, each over a space and the features before it."""
    known, definitions = dict(zip(space.names, space, strict=True)), []
    for name, feature in features.items():
        definitions.append(feature.derived(name, Space(tuple(known[each] for each in feature.inputs))))
        known[name] = definitions[-1].attribute
    return tuple(definitions)


def _attributes(features: Mapping[str, Feature], space: Space) -> tuple[Attribute, ...]:
    return tuple(derived.attribute for derived in definitions_of(features, space))
