"""Models that vote, and the formula of their majority."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.condition import Condition
from diav.core.errors import count_text, plural
from diav.core.examples import Examples, Origin
from diav.core.graded import GradedConcept
from diav.core.minimiser import MOST_FLAGS
from diav.core.model import MOST_ASKED, Model, every_cell
from diav.core.record import LearnedRule
from diav.core.ruleset import RuleSet
from diav.core.space import Space
from diav.core.words import value_text
from diav.learn.options import check_count
from diav.learn.rare_values import is_noise
from diav.learn.sop import SOP, Truths

if TYPE_CHECKING:
    from diav.draw.picture import Picture


class Voter(NamedTuple):
    """A model, its votes, and the registered learner that can open it again."""

    model: Model
    votes: int = 1
    learner: str = "sop"


@dataclass(frozen=True, repr=False)
class Ballot(Model):
    """The class with the most votes. `formula` is that majority, minimised."""

    space: Space = field(compare=False)
    target: Attribute
    voters: tuple[Voter, ...]
    formula: RuleSet
    whole: bool
    """Whether the formula agrees with the vote in every cell, or only on the training rows."""
    origin: Origin = field(default_factory=Origin, compare=False)
    rules: tuple[LearnedRule, ...] = ()
    ranked: bool = False
    """Whether the voters' own probabilities rank the rows that get equal votes."""

    @classmethod
    def of(cls, voters: Sequence[Voter], examples: Examples, default: str | None = None) -> "Ballot":
        """The vote of models that have the examples' attributes and classes."""
        for voter in voters:
            check_count("votes", voter.votes)
        names = {name for voter in voters for name in voter.model.tested.names}
        cuts: dict[str, set[float]] = {name: set() for name in examples.space.names}
        for attribute in (attribute for voter in voters for attribute in voter.model.tested):
            cuts[attribute.name].update(attribute.cuts)
        space = Space(tuple(a.cut_at(cuts[a.name]) for a in examples.space), examples.name)
        asked = space.select([name for name in space.names if name in names] or space.names[:1])
        # A model with no rules may tell apart numbers that share a cell.
        smooth = any(a.kind is Kind.NUMERIC for v in voters if not v.model.rules for a in v.model.tested)
        whole = not smooth and asked.n_cells <= min(MOST_ASKED, MOST_FLAGS // sum(asked.sizes))
        if whole:
            winners = every_cell(asked, lambda cells: vote_counts(voters, cells).argmax(axis=1))
            truths = Truths(asked, asked.cells_at(np.arange(asked.n_cells)), winners)
        else:
            said = Column(examples.labels.attribute, vote_counts(voters, examples).argmax(axis=1))
            # Codes that no voter needs would let the formula list rows.
            columns = [c for c in examples.columns if c.name in names or not is_noise(c, examples)]
            truths = Truths.of(replace(examples, columns=tuple(columns) or examples.columns, target=said))
        formula = SOP(default_class=default).cover(truths, examples)
        return cls(space, formula.target, tuple(voters), formula, whole, examples.origin, formula.rules)

    @property
    def policy(self) -> str:
        """How it reaches a class."""
        votes = plural(sum(voter.votes for voter in self.voters), "vote")
        return f"The class with the most of {votes} wins, or the first of equals."

    @property
    def notes(self) -> tuple[str, ...]:
        """Where the rules and the vote agree."""
        if self.whole:
            cells = count_text(self.tested.n_cells)
            return (f"The rules are that majority, minimised over all {cells} cells of the attributes used.",)
        return ("The rules are that majority, minimised over the training rows. Elsewhere they may differ.",)

    def conditions(self) -> list[Condition] | None:
        """Those of the formula and of the voters, if each voter has such."""
        parts = [self.formula.conditions(), *(voter.model.conditions() for voter in self.voters)]
        return None if None in parts else [condition for part in parts for condition in part or ()]

    def compared(self) -> set[str]:
        """The attributes that some voter compares."""
        return {name for voter in self.voters for name in voter.model.compared()}

    @cached_property
    def tested(self) -> Space:
        """The attributes that some voter needs."""
        used = {name for voter in self.voters for name in voter.model.tested.names}
        return self.space.select(name for name in self.space.names if name in used)

    def predict_codes(self, examples: Examples) -> NDArray[np.intp]:
        """The class with the most votes, or the first of equals."""
        return np.asarray(vote_counts(self.voters, examples).argmax(axis=1))

    def predict_proba(self, examples: Examples) -> NDArray[np.float64]:
        """Each class's share of the votes, shape (examples, classes).

        A rare class may win no vote in any row. If `ranked`, half a vote more is therefore divided by the
        voters' mean probabilities. Classes that tie for the lead get equal parts, so no winner changes.
        """
        if not self.ranked:
            return self._shares(examples)
        votes, total = vote_counts(self.voters, examples), sum(voter.votes for voter in self.voters)
        mean = sum(voter.votes * voter.model.predict_proba(examples) for voter in self.voters) / total
        leading = votes == votes.max(axis=1, keepdims=True)
        even = (mean * leading).sum(axis=1, keepdims=True) / leading.sum(axis=1, keepdims=True)
        return np.asarray((votes + np.where(leading, even, mean) / 2) / (total + 0.5))

    def _shares(self, examples: Examples) -> NDArray[np.float64]:
        return vote_counts(self.voters, examples) / sum(voter.votes for voter in self.voters)

    def concept(self, label: str, space: Space | None = None) -> Concept:
        """The cells that a class wins."""
        return (
            self.formula.concept(label, space or self.space) if self.whole else super().concept(label, space)
        )

    def graded(self, label: object, space: Space | None = None) -> GradedConcept:
        """A class's share of the votes in each cell of the model's space, or of another."""
        code = self.target.level(label)
        name = f"Votes for {value_text(self.classes[code])}"
        return GradedConcept(space or self.space, lambda examples: self._shares(examples)[:, code], name)

    def picture(self) -> "Picture":
        """The votes for the class of the first rule, in shades."""
        label = (*self.rules, self.formula.default)[0].label
        return self.graded(label, self.tested or self.space.select(self.space.names[:1])).diagram()

    def state(self) -> dict[str, Any]:
        """The voters and the formula, each as a saved model."""
        from diav.formats.model import SavedModel, model_text

        def saved(model: Model, learner: str) -> Any:
            return json.loads(model_text(SavedModel(model, learner)))

        voters = [[saved(voter.model, voter.learner), int(voter.votes)] for voter in self.voters]
        formula = saved(self.formula, "sop")
        return {"voters": voters, "formula": formula, "whole": self.whole, "ranked": self.ranked}

    @classmethod
    def restore(cls, state: Mapping[str, Any], space: Space, target: Attribute, origin: Origin) -> "Ballot":
        """The model that `state` came from."""
        from diav.formats.model import parse_model

        opened = [(parse_model(json.dumps(entry)), int(votes)) for entry, votes in state["voters"]]
        voters = tuple(Voter(saved.model, votes, saved.learner) for saved, votes in opened)
        if not voters or any(voter.votes < 1 or voter.model.classes != target.values for voter in voters):
            raise ValueError("its voters do not fit its classes")
        formula = parse_model(json.dumps(state["formula"])).rules
        whole, ranked = bool(state["whole"]), bool(state.get("ranked", False))
        return cls(space, target, voters, formula, whole, origin, formula.rules, ranked)

    def __str__(self) -> str:
        return str(self.formula)

    __repr__ = __str__


def vote_counts(voters: Sequence[Voter], examples: Examples) -> NDArray[np.float64]:
    """The votes for each class, shape (examples, classes)."""
    votes = np.zeros((len(examples), len(voters[0].model.classes)))
    slots = np.arange(len(examples)) * votes.shape[1]
    for voter in voters:
        votes.ravel()[slots + voter.model.predict_codes(examples)] += voter.votes
    return votes
