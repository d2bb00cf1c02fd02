"""FRINGE: features from the last two tests above a tree's leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from diav.construct.pool import Term
from diav.construct.tree_search import TreeSearch, Trial
from diav.core.examples import Examples
from diav.learn.classes import classes_by_weight
from diav.learn.options import check_choice, option
from diav.learn.weights import ClassWeight, class_weight_option

Variant = Literal["symmetric", "conjunctive", "dual"]


@dataclass(frozen=True)
class Fringe(TreeSearch):
    """FRINGE (Pagallo, 1989; Pagallo and Haussler, 1990), after Aha's review of the former.

    It conjoins the last two tests above each positive leaf, and grows the tree again. The dual form takes
    the negative leaves, whose negated conjunctions are disjunctions, and the symmetric form takes both.

    Ours are the choices of `TreeSearch`, the symmetric default, and that a round keeps only the features
    that the last tree tested or suggested. So `max_features` bounds a round rather than the whole search,
    and the heaviest leaves come first. Missing values take one side of each test, as in `Tree`.
    """

    charge = 0.5

    variant: Variant = option("symmetric", "build from all leaves, the positive ones, or the negative ones")
    positive: str | None = option(None, "the positive class, if not the rarest; all others are negative")
    max_features: int = option(350, "the most new features in a round")
    max_rounds: int = option(40, "the most times that the tree is grown again")
    class_weight: ClassWeight | None = class_weight_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("variant", self.variant, get_args(Variant))

    def positive_class(self, examples: Examples) -> int | None:
        """The class that was named, or else the rarest."""
        return classes_by_weight(examples)[0] if self.positive is None else super().positive_class(examples)

    def select(self, stage: Trial) -> Iterable[Term]:
        """The conjunction of the last two tests above each leaf of the variant."""
        leaves = stage.leaves_of(None if self.variant == "symmetric" else self.variant == "conjunctive")
        literal, parent = stage.literal, stage.parent
        return (stage.pool.joined(literal[leaf], literal[parent[leaf]]) for leaf in leaves if parent[leaf])

    def kept(self, candidates: Sequence[Term], stage: Trial) -> Iterable[int]:
        """The features that the tree tests, and the new ones."""
        return [*stage.used, *(stage.pool.add(term) >> 1 for term in candidates[: self.max_features])]
