"""A trace of the STAR method: the steps that strict AQ took, told in words and as sets of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from diav.core.column import Column
from diav.core.condition import conditions_for
from diav.core.errors import DiavError, listing, plural
from diav.core.examples import NEGATIVE, POSITIVE, Examples
from diav.core.rule import Rule
from diav.core.space import Space
from diav.core.words import MISSING, name_text, value_text
from diav.draw.layers import class_symbols
from diav.learn.aq import AQ
from diav.learn.classes import teachable
from diav.learn.star import Complex, StarSearch, Step, bitset, rows_of
from diav.learn.trim import Trim, trimmed

MOST_EXAMPLES = 20_000
MOST_STEPS = 50_000
_MOST_RULES = 4
"""A caption lists no more rules than this."""
_TRIMS = {
    "general": "The cover as the stars left it",
    "minimal": "Each rule keeps its conditions, with only the values that its own examples need",
    "specific": "Each rule gains a condition on every other attribute",
}


class Frame(NamedTuple):
    """One moment of the search. The last three of a whole trace hold a trimmed cover and no star."""

    heading: str
    caption: tuple[str, ...]
    cover: tuple[Rule, ...]
    star: tuple[Rule, ...] = ()
    seed: int | None = None
    """A row of the trace's examples, as `negative` is."""
    negative: int | None = None


@dataclass(frozen=True, eq=False)
class Trace:
    """The steps of a search over `examples`, whose classes are `Positive` and `Negative`."""

    examples: Examples
    search: StarSearch
    steps: Sequence[Step]
    about: str = ""
    """What is being learned, and how."""
    notes: tuple[str, ...] = ()

    @classmethod
    def begin(cls, examples: Examples, positive: str | None, maxstar: int) -> "Trace":
        """The learner's search for one class against all others, before any step."""
        examples, order = teachable(examples)
        if len(examples) > MOST_EXAMPLES:
            raise DiavError(
                f"{len(examples):,} examples are too many to follow. Keep at most {MOST_EXAMPLES:,}.",
                examples.origin.source,
            )
        code = _positive_code(examples, order, positive)
        search, labels = AQ(strict=True, maxstar=maxstar).star_search(examples)
        if len(set((labels == code).tolist())) < 2:
            raise DiavError(
                "identical examples differ in class, and once they agree only one side is left. "
                "Add an attribute that tells them apart.",
                examples.origin.source,
            )
        moved = int(np.count_nonzero((labels == code) != (examples.labels.data == code)))
        note = f"{plural(moved, 'example')} took the commoner class of identical ones."
        label = examples.classes[code]
        about = (
            ""
            if label == POSITIVE
            else f"{name_text(examples.labels.name)}={value_text(label)} against the rest"
        )
        return cls(_relabelled(examples, labels == code), search, (), about, (note,) * bool(moved))

    def run(self) -> "Trace":
        """The trace with every step that the learner reports."""
        steps = list(islice(self.search.steps(self.positives, self.negatives), MOST_STEPS + 1))
        if len(steps) > MOST_STEPS:
            raise DiavError(f"the search takes more than {MOST_STEPS:,} steps. Use fewer examples.")
        about = " · ".join(filter(None, [self.about, f"MAXSTAR {self.search.maxstar}"]))
        return replace(self, steps=steps, about=about)

    @cached_property
    def positives(self) -> int:
        """The rows of the positive examples."""
        return bitset(self.examples.labels.data == 0)

    @cached_property
    def negatives(self) -> int:
        """The rows of the negative examples."""
        return self.search.everything ^ self.positives

    @cached_property
    def cover(self) -> tuple[Complex, ...]:
        """The best rule of each finished star."""
        return tuple(step.star[0] for step in self.steps if step.negative is None)

    @cached_property
    def space(self) -> Space:
        """The examples' space, with numeric attributes cut wherever a step cuts them."""
        if not any(column.is_numeric for column in self.examples.columns):
            return self.examples.space
        return self.examples.space.cut_by(self.rules([*{m for step in self.steps for m in step.star}]))

    @cached_property
    def cells(self) -> NDArray[np.intp]:
        """The cell of each example."""
        return self.space.cells_of(self.examples)

    @cached_property
    def covers(self) -> dict[str, list[Rule]]:
        """The general, minimal and specific covers, or none if the trace stops before the end."""
        if self.positives & ~rows_of(self.cover):
            return {}
        general = [self.search.rule(member, POSITIVE) for member in self.cover]
        # Trimming to the numbers themselves would cut the space at each of them, so rules keep whole cells.
        typical = Examples.from_cells(self.space, self.cells, self.examples.target)
        return {
            how: [self._whole_cells(rule) for rule in trimmed(general, typical, how)]
            for how in get_args(Trim)
        }

    def __len__(self) -> int:
        return len(self.steps) + len(self.covers)

    def rules(self, complexes: Sequence[Complex]) -> tuple[Rule, ...]:
        """Complexes in the user's words."""
        return tuple(map(self.search.rule, complexes))

    def frame(self, index: int) -> Frame:
        """A frame, counted from 0."""
        if index >= len(self.steps):
            return self._comparison(list(self.covers)[index - len(self.steps)])
        step, (number, depth) = self.steps[index], self._places[index]
        stage = "finished" if step.negative is None else f"extension {depth}" if depth else "the seed"
        happened = self._extension(self.steps[index - 1], step) if depth else self._opening(step)
        listed = [f"{self.search.rule(m)}  t={self._t(m)}" for m in step.star] if depth else []
        caption = (happened, *_few(listed), self._outlook(step))
        cover, star = self.rules(step.cover), self.rules(step.star)
        return Frame(f"Star {number}: {stage}", caption, cover, star, step.seed, step.negative)

    @cached_property
    def _places(self) -> list[tuple[int, int]]:
        """For each step, the number of its star and of the extensions so far."""

        def after(place: tuple[int, int], index: int) -> tuple[int, int]:
            before = self.steps[index - 1]
            same = before.negative is not None and before.seed == self.steps[index].seed
            return (place[0], place[1] + 1) if same else (place[0] + 1, 0)

        return list(accumulate(range(1, len(self.steps)), after, initial=(1, 0)))

    def _t(self, member: Complex) -> int:
        return (member.rows & self.positives).bit_count()

    def _values(self, row: int, attributes: Sequence[int]) -> str:
        columns = (self.examples.columns[a].take(slice(row, row + 1)) for a in attributes)
        words = ((column.name, column.words()[0]) for column in columns)
        return listing(
            f"{name_text(name)}={MISSING if word is None else value_text(word)}" for name, word in words
        )

    def _differing(self, seed: int, negative: int) -> list[int]:
        return [a for a, column in enumerate(self.search.columns) if column[seed] != column[negative]]

    def _opening(self, step: Step) -> str:
        left = plural((self.positives & ~rows_of(step.cover)).bit_count(), "positive")
        start = listing(self.rules(step.star)) if step.star[0].excluded else "the whole space"
        seed = self._values(step.seed, range(len(self.examples.columns)))
        return f"With {left} to cover, the seed is {seed}. Its star starts as {start}."

    def _extension(self, before: Step, step: Step) -> str:
        """What became of the rules that the learner's step makes of the star before."""
        assert before.negative is not None
        maximal, subsumed = self.search.extend(before.star, step.seed, before.negative)
        values = self._values(before.negative, self._differing(step.seed, before.negative))
        opening = f"Extending against the negative with {values}"
        if not set(step.star) <= set(maximal):
            return f"{opening}, and any steps that the trace leaves out, led to:"
        beaten = [member for member in maximal if member not in step.star]
        fates = [f"{len(subsumed):,} dropped as subsumed"] * bool(subsumed)
        if beaten:
            fates.append(f"{len(beaten):,} dropped by MAXSTAR (t={listing(map(self._t, beaten), 4)})")
        made = plural(len(maximal) + len(subsumed), "rule")
        return f"{opening} gave {made}" + (f": {', '.join(fates)}. That leaves:" if fates else ":")

    def _outlook(self, step: Step) -> str:
        if step.negative is None:
            uncovered = self.positives & ~rows_of(step.cover)
            new = (uncovered & step.star[0].rows).bit_count()
            left = uncovered.bit_count() - new or "none"
            return (
                f"No negative is left inside. The {'first ' * (len(step.star) > 1)}rule joins the cover with "
                f"{plural(new, 'new positive')}, which leaves {left} to cover."
            )
        inside = plural((self.negatives & rows_of(step.star)).bit_count(), "negative")
        names = listing(name_text(self.space.names[a]) for a in self._differing(step.seed, step.negative))
        return f"It still covers {inside}. The one selected differs from the seed in {names}."

    def _comparison(self, how: str) -> Frame:
        rules = self.covers[how]
        names = list(self.covers)[: list(self.covers).index(how) + 1]
        *wider, count = (self.space.concept(self.covers[name]).count() for name in names)
        margins = ((name, size - count) for name, size in zip(names, wider, strict=False))
        fewer = [
            f", {by:,} fewer than the {n} cover" if by else f", as in the {n} cover" for n, by in margins
        ]
        size = f"{plural(len(rules), 'rule')} over {plural(count, 'cell')}{''.join(fewer)}."
        positive = self.examples.labels.data == 0
        listed = [f"{rule}  t={np.count_nonzero(rule.covers(self.examples) & positive)}" for rule in rules]
        return Frame(f"The {how} cover", (f"{_TRIMS[how]}: {size}", *_few(listed)), tuple(rules))

    def _whole_cells(self, rule: Rule) -> Rule:
        """The rule without its class, and with each numeric bound moved out to the edge of its cell."""
        conditions = []
        for name in rule.attributes:
            own, attribute = [c for c in rule.conditions if c.attribute == name], self.space[name]
            if self.examples[name].is_numeric:
                levels = Column.at_levels(attribute, np.arange(attribute.size))
                own = conditions_for(attribute, np.all([c.holds(levels) for c in own], axis=0))
            conditions += own
        return Rule(tuple(conditions))


def sides(examples: Examples, positive: str | None) -> Examples:
    """The examples with one class as `Positive`, and all the others as `Negative`."""
    examples, order = teachable(examples)
    return _relabelled(examples, examples.labels.data == _positive_code(examples, order, positive))


def _relabelled(examples: Examples, positive: NDArray[np.bool_]) -> Examples:
    return replace(
        examples,
        target=Column.from_codes("class", [POSITIVE, NEGATIVE], ~positive),
        weights=None,
        counts=None,
    )


def _few(lines: list[str]) -> list[str]:
    shown = lines if len(lines) <= _MOST_RULES else lines[: _MOST_RULES - 1]
    more = [f"and {plural(len(lines) - len(shown), 'more rule')}"] * (len(shown) < len(lines))
    return [f"• {line}" for line in shown] + more


def _positive_code(examples: Examples, order: list[int], positive: str | None) -> int:
    """The class that was asked for, or the one that diagrams mark `+`, or else the rarest."""
    if positive is None:
        return class_symbols(examples.classes).index("+") if len(examples.classes) == 2 else order[0]
    if (code := examples.labels.attribute.level(positive)) not in order:
        raise DiavError(f"no example has the class {positive!r}. Name another.", examples.origin.source)
    return code
