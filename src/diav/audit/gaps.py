"""Gaps: the most general combinations of values that a table has no row for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from diav.audit.gap_search import MOST_DEPTH, GapSearch
from diav.audit.gap_table import settings_table
from diav.audit.items import Items
from diav.core.errors import DiavError, listing, located, plural
from diav.core.examples import Examples
from diav.core.notation import parse_rules
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.core.words import name_text
from diav.draw.diagram import Rules
from diav.draw.picture import Picture
from diav.draw.scene import Scene
from diav.formats.sheet import Target
from diav.learn.options import check_count

if TYPE_CHECKING:
    from diav.audit.next_rows import NextRows

SURPRISE = 0.05
MOST = 100


@dataclass(frozen=True, repr=False)
class Gap(Rule):
    """A rule that covers no row."""

    expected: float = 0.0
    """The rows that it would cover if some of its conditions were independent of the others."""
    chance: float = 1.0
    """At most this is the probability that independent columns would leave so striking a gap anywhere."""

    @property
    def surprising(self) -> bool:
        """Whether chance is no explanation for it."""
        return self.chance < SURPRISE

    @property
    def expected_text(self) -> str:
        """The expected rows, rounded for reading."""
        return f"{self.expected:,.0f}" if self.expected >= 10 else f"{self.expected:.2g}"


class Gaps(Sequence[Gap], Picture):
    """A table's gaps, the one with most expected rows first. It prints as a table and draws as a picture."""

    def __init__(self, items: Items, impossible: Sequence[Rule], depth: int | None, most: int) -> None:
        self.items, self.examples, self.impossible = items, items.examples, tuple(impossible)
        # A seed's promise only hints at its box, so more are widened than are kept.
        search = GapSearch(items, depth, 2 * max(most, MOST))
        boxes = sorted(search.boxes(), key=lambda found: -found.expected)
        self._found = tuple(
            Gap(items.rule(box).conditions, expected=expected, chance=chance)
            for box, expected, chance in boxes[:most]
        )
        self.depth = search.depth
        """The most columns that a gap was allowed to test."""
        self.complete = search.complete and len(boxes) <= most
        """Whether every empty combination of up to `depth` values lies in a gap or is declared impossible."""

    @overload
    def __getitem__(self, index: int) -> Gap: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Gap]: ...
    def __getitem__(self, index: int | slice) -> Gap | Sequence[Gap]:
        return self._found[index]

    def __len__(self) -> int:
        return len(self._found)

    @property
    def surprising(self) -> list[Gap]:
        """The gaps that chance does not explain."""
        return [gap for gap in self if gap.surprising]

    @property
    def overview(self) -> str:
        """What was searched and found, in a sentence."""
        scope = f"among combinations of up to {plural(self.depth, 'column')}"
        if not self:
            return f"No gap {scope}" if self.complete else f"No gap found {scope}, of which some were skipped"
        count = plural(len(self), "gap") if self.complete else f"The {len(self):,} largest gaps found"
        return f"{count} {scope}; {len(self.surprising) or 'none'} surprising"

    def table(self, top: int = 10) -> str:
        """The first gaps as text, and a line on the rest."""
        lines = [
            f"{number:>4}  {gap.expected_text:>13}  {'yes' if gap.surprising else 'no':<10}  {gap}"
            for number, gap in enumerate(self[:top], 1)
        ]
        heading = ["      rows expected  surprising  gap"] if lines else []
        rest = [f"      and {len(self) - top:,} more"] if len(self) > top else []
        return "\n".join([f"{self.overview}.", *heading, *lines, *rest])

    def __repr__(self) -> str:
        left_out, result = dict(self.examples.origin.left_out), self.examples.target
        left_out |= {} if result is None else {result.name: "the result"}
        names = listing(f"{name_text(name)} ({why})" for name, why in left_out.items())
        return self.table() + f"\nLeft out: {names}" * bool(names)

    @property
    def is_small(self) -> bool:
        """Whether learning rules and proposing rows is quick enough to be done unasked."""
        return len(self.examples) <= 10_000 and len(self.items.owners) <= 300

    @cached_property
    def model(self) -> RuleSet | None:
        """The default learner's rules for the result, if the table has one that can be learned."""
        from diav import registry
        from diav.learn.classes import teachable

        try:
            teachable(self.examples)
        except DiavError:
            return None
        return registry.create(registry.DEFAULT, {"policy": "first"}).learn(self.examples).as_rules()

    def next_rows(self, strength: int = 2, failure: object = None) -> "NextRows":
        """A few rows that try every untested combination of `strength` values, and the predicted failures.

        `failure` is a class of the result. By default it is the one that is called so, else the rarest.
        """
        from diav.audit.next_rows import propose

        return propose(self, strength, failure)

    def scene(self) -> Scene:
        """The gaps with the rows around them and, if there is room, the rules and the rows to try next."""
        from diav.audit.gap_picture import GapPicture

        return GapPicture(self, self.next_rows() if self.is_small else None).scene()


def gaps(
    X: Any, *, target: Target = None, impossible: Rules = (), depth: int | None = None, most: int = MOST
) -> Gaps:
    """The most general combinations that have no rows, ranked by how many would be expected there.

    Args:
        X: A data frame, an array, the path of a table, or `Examples`.
        target: The column that holds results, which is no part of any gap, or `False` for none. By
            default it is the one that the file declares, or a last column that reads as a result.
        impossible: Rules for combinations that cannot occur. They are neither listed nor proposed.
        depth: The most columns in one gap. By default up to 4, as far as that is quick.
        most: The most gaps to return.

    >>> [str(gap) for gap in gaps({"os": ["mac", "linux", "linux"], "cpu": ["arm", "arm", "x86"]})]
    ['[os=mac][cpu=x86]']
    """
    check_count("most", most)
    if depth is not None:
        check_count("depth", depth, MOST_DEPTH)
    examples = settings_table(X, target)
    if examples.total_weights is not None:
        examples = examples.take(examples.total_weights > 0)
    if not examples.columns or not len(examples):
        raise DiavError(
            "the table has no rows, or no columns but ids and results. Give it some settings.",
            examples.origin.source,
        )
    rules = _impossible_rules(impossible, examples)
    return Gaps(Items(examples, rules), rules, depth, most)


def _impossible_rules(given: Rules, examples: Examples) -> list[Rule]:
    """The rules in the table's spelling. One that some row satisfies is a mistake."""
    with located("the impossible combinations"):
        texts = map(str, [given] if isinstance(given, str | Rule) else given)
        rules = [rule for text in texts for rule in parse_rules(text, examples.space)]
        for rule in rules:
            if (covered := rule.covers(examples)).any():
                raise DiavError(
                    f"{rule} occurs in {plural(int(covered.sum()), 'row')}, first in row "
                    f"{covered.argmax() + 1}. Correct the rule, or remove those rows."
                )
    return rules
