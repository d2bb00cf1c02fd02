"""Any registered learners, run several times, as one that votes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diav import registry
from diav.core.errors import DiavError
from diav.core.examples import Examples
from diav.core.ruleset import RuleSet
from diav.jit.jobs import distribute
from diav.learn.ballot import Ballot, Voter, vote_counts
from diav.learn.baseline import baseline_offset, commonest_class
from diav.learn.classes import teachable
from diav.learn.features import merged
from diav.learn.options import check_choice, check_count, check_kind, option
from diav.learn.psop import MOST_RUNS
from diav.learn.rare_values import without_noise
from diav.learn.weights import ClassWeight, class_weight_option


@dataclass(frozen=True)
class Committee:
    """Runs of learners vote, each with its own seed and sample (Breiman, "Bagging Predictors", 1996).

    Ours samples within each class, so that none is lost, and minimises the majority into rules.
    If the vote is less accurate than always answering the commonest class, that class gets extra votes.
    """

    learners: Sequence[str] = option(("aq",), "who votes, each as NAME or NAME:option=value")
    runs: int = option(11, "how often each learner is run")
    resample: bool = option(True, "with several runs, give each a bootstrap sample with shuffled columns")
    seed: int = option(0, "fixes the random choices")
    class_weight: ClassWeight | None = class_weight_option()

    restore = staticmethod(Ballot.restore)

    def __post_init__(self) -> None:
        check_count("runs", self.runs, MOST_RUNS)
        check_count("seed", self.seed, least=0)
        check_choice("resample", self.resample, (False, True))
        check_kind("learners", self.learners, str | Collection, "names of learners")
        if not self.learners:
            raise DiavError("learners is empty. Name at least one.")
        for text in self._members():
            _created(text, 0)

    def learn(self, examples: Examples) -> Ballot:
        """The vote for labelled examples."""
        examples, _ = teachable(examples, self.class_weight)
        resampled = self.resample and self.runs > 1
        turns = list(enumerate(list(self._members()) * self.runs))
        rows = examples
        if resampled:
            # A row that is drawn twice would make its code look like evidence.
            rows = merged(without_noise(examples))

        def voter(rows: Examples, turn: tuple[int, str]) -> Voter:
            random = np.random.default_rng([self.seed, turn[0]])
            name, learner = _created(turn[1], int(random.integers(1 << 31)))
            return Voter(learner.learn(_bootstrap(rows, random) if resampled else rows), 1, name)

        voters = distribute(voter, rows, turns, "learning the voters")
        if votes := round(baseline_offset(vote_counts(voters, examples), examples)):
            commonest = examples.classes[commonest_class(examples)]
            voters = [*voters, Voter(RuleSet.measured((), commonest, examples), votes)]
        return replace(Ballot.of(voters, examples), ranked=True)

    def _members(self) -> Sequence[str]:
        return [self.learners] if isinstance(self.learners, str) else self.learners


def settings_of(text: str) -> tuple[str, dict[str, object]]:
    """The name and the settings in text such as `aq:strict:max_rules=5` or `mlp:hidden=16+8`."""
    name, *pairs = map(str.strip, text.split(":"))
    options = {each.name: each for each in registry.options(name)}
    given = {key.replace("-", "_"): value for key, _, value in (pair.partition("=") for pair in pairs)}
    return name.casefold(), {k: _typed(options[k], v) if k in options else v for k, v in given.items()}


def _typed(option: registry.Option, text: str) -> object:
    try:
        if option.type is bool:
            return {"": True, "true": True, "false": False}[text.lower()]
        return tuple(map(option.type, text.split("+"))) if option.many else option.type(text)
    except (KeyError, ValueError):
        if text.lower() == "null":
            return None
        raise DiavError(
            f"{option.name} takes a value of type {option.type.__name__}, not {text!r}."
        ) from None


def _created(text: str, seed: int) -> tuple[str, registry.Learner]:
    """The learner that the text describes, with the seed if it takes one."""
    name, settings = settings_of(str(text))
    seeded = any(each.name == "seed" for each in registry.options(name))
    return name, registry.create(name, {"seed": seed, **settings} if seeded else settings)


def _bootstrap(distinct: Examples, random: np.random.Generator) -> Examples:
    """Rows are drawn as often as they were seen, and keep their weights."""
    counts: NDArray[np.float64] = np.array(distinct.counts)
    for label, total in enumerate(np.bincount(distinct.labels.data, counts)):
        if total:
            rows = distinct.labels.data == label
            counts[rows] = random.multinomial(max(1, round(min(total, 2**53))), counts[rows] / total)
    # A learner breaks ties by the order of the columns, so that is drawn too.
    columns = tuple(distinct.columns[at] for at in random.permutation(len(distinct.columns)))
    return replace(distinct, columns=columns, counts=counts).labelled()
