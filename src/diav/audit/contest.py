"""Several learners on one table: the same held-out rows for all, and their diagrams on one layout."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from diav.audit.comparison import MOST_MODELS, Comparison, compare
from diav.audit.evaluation import Plan, Score, learner_of, pooled, score_of
from diav.audit.outcomes import aligned
from diav.core.errors import DiavError, listing, plural
from diav.core.model import Model
from diav.core.words import percent, printable
from diav.draw.diagram import Look
from diav.draw.layout import Names, attribute_indices
from diav.draw.model import diagrams_alike
from diav.draw.picture import Picture
from diav.draw.scene import Entry, Scene, Section
from diav.draw.theme import theme_named
from diav.jit.jobs import distribute, using_jobs
from diav.jit.kernel import clock
from diav.registry import Learner


class Entrant(NamedTuple):
    """A learner's model of the whole table, and its figures."""

    model: Model
    test_accuracy: float
    train_accuracy: float
    seconds: float

    @property
    def size(self) -> str:
        """Its rules and conditions, in words."""
        if not self.model.rules and self.model.state():
            return "no formula"
        return f"{plural(len(self.model.rules), 'rule')}, {plural(self.model.n_conditions, 'condition')}"


@dataclass(frozen=True, eq=False, repr=False)
class Contest(Picture):
    """What `compare_learners` returns. It prints as a table, and `contest["aq"]` is one `Entrant`."""

    entrants: dict[str, Entrant]
    refusals: dict[str, str]
    """Why some learners could not take the table."""
    plan: Plan
    against_truth: Comparison | None
    look: Look

    def __getitem__(self, name: str) -> Entrant:
        return self.entrants[name]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, ready for JSON."""
        learners = {
            name: {
                **{key: getattr(each, key) for key in Entrant._fields[1:]},
                "rules": [str(rule) for rule in each.model.rules],
                "conditions": each.model.n_conditions,
            }
            for name, each in self.entrants.items()
        }
        truth = self.against_truth and self.against_truth.to_dict()
        return {
            "method": str(self.plan),
            "learners": learners,
            "refused": self.refusals,
            "against_truth": truth,
        }

    def scene(self) -> Scene:
        """A panel for each learner."""
        if self.against_truth is not None:
            return self.against_truth.scene()
        table = self.plan.examples
        diagrams = diagrams_alike([each.model for each in self.entrants.values()], table, self.look)
        scenes, panels = [diagram.scene() for diagram in diagrams], []
        for (name, each), scene in zip(self.entrants.items(), scenes, strict=True):
            heading = f"{printable(name)}: {percent(each.test_accuracy)} held out"
            caption = f"{percent(each.train_accuracy)} on the rows drawn · {each.size}"
            width, height = scene.panels[0].cell
            cell = (width * 1.25, height * 1.25) if width > height else (width, height)
            panels.append(replace(scene.panels[0], heading=heading, caption=(caption,), cell=cell))
        shown = f"{len(diagrams[0].space):,} of {plural(len(table.columns), 'attribute')} shown"
        subtitle = f"Each learned from all {plural(len(table), 'row')} · measured {self.plan} · {shown}"
        hidden = [printable(name) for name in table.space.names if name not in diagrams[0].space.names]
        notes = (f"Left out: {listing(hidden, 16)}.",) * bool(hidden)
        return Scene(scenes[0].title, printable(subtitle), tuple(panels), _shared_legend(scenes), notes)

    def __str__(self) -> str:
        rows: list[list[object]] = [["learner", "held out", "training", "size", "seconds"]]
        for name, each in self.entrants.items():
            rows.append([name, *map(percent, each[1:3]), each.size, f"{each.seconds:.2f}"])
        lines = [f"Accuracy {self.plan}. Size and seconds are of learning from every row.", aligned(rows)]
        lines += [f"{printable(name)} is left out: {reason}" for name, reason in self.refusals.items()]
        return "\n".join(lines) + ("" if self.against_truth is None else f"\n\n{self.against_truth}")

    __repr__ = __str__


def compare_learners(
    learners: Mapping[str, Any] | Iterable[Any],
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    folds: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    truth: Any = None,
    positive: object = None,
    attributes: Names = None,
    rows: Names = None,
    columns: Names = None,
    theme: str = "colour",
    grid: bool = True,
    title: str | None = None,
) -> Contest:
    """Measure several learners on the same held-out rows, and draw what each learns from the whole table.

    Args:
        learners: Names such as `"aq"` or diav's estimators, in a list or under names of your own.
        X: The table. With `y`, `test`, `folds`, `seed` and `n_jobs`, it is as for `evaluate`.
        truth: A true concept. With it and `positive`, the picture is that of `compare`.
        attributes: The ones to draw. By default all, or of a large table the few that tell most.

    >>> compare_learners(["aq", "bayes"], {"sky": ["sun", "rain"] * 20}, ["out", "in"] * 20)["aq"].size
    '1 rule, 1 condition'
    """
    named = {name: learner_of(given) for name, given in _named(learners).items()}
    theme_named(theme)
    plan = Plan.of(X, y, test, folds, seed)
    table = plan.examples
    shown = [table.space.names[at] for at in attribute_indices(table.space, attributes)]
    with using_jobs(n_jobs):
        entrants, refusals = _entered(named, plan)
    if not entrants:
        raise next(iter(refusals.values()))
    title = title if title is not None else table.name or f"Models of {table.labels.name}"
    against = None
    if truth is not None:
        models = {name: each.model for name, each in entrants.items()}
        against = compare(
            models,
            truth,
            table,
            space=attributes,
            positive=positive,
            n_jobs=n_jobs,
            rows=rows,
            columns=columns,
        )
        against = replace(against, look=Look([], rows, columns, grid, theme, title))
    if shown and rows is None and columns is None:
        rows, columns = shown[: len(shown) // 2], shown[len(shown) // 2 :]
    reasons = {name: str(error) for name, error in refusals.items()}
    return Contest(entrants, reasons, plan, against, Look([], rows, columns, grid, theme, title))


def _entered(named: Mapping[str, Learner], plan: Plan) -> tuple[dict[str, Entrant], dict[str, DiavError]]:
    """Each learner's figures, or its refusal."""
    # The whole table comes last, so that imports do not count towards its seconds.
    parts = [*range(plan.folds), None]
    found: list[Any] = distribute(_tried, (named, plan), product(named, parts), "comparing learners")
    entrants, refusals = {}, {}
    for at, name in enumerate(named):
        *scores, whole = own = found[at * len(parts) : (at + 1) * len(parts)]
        if errors := [each for each in own if isinstance(each, DiavError)]:
            refusals[name] = errors[0]
        else:
            entrants[name] = whole._replace(test_accuracy=pooled(scores))
    return entrants, refusals


def _tried(
    job: tuple[Mapping[str, Learner], Plan], task: tuple[str, int | None]
) -> Score | Entrant | DiavError:
    (named, plan), (name, fold) = job, task
    try:
        if fold is not None:
            return score_of(named[name], plan.trial(fold))
        started = clock()
        model = named[name].learn(plan.examples)
    except DiavError as error:
        return error.with_traceback(None)  # Its frames would keep the fold's rows alive.
    seconds = clock() - started
    return Entrant(model, 0.0, model.accuracy(plan.examples), seconds)


def _named(learners: Mapping[str, Any] | Iterable[Any]) -> dict[str, Any]:
    if isinstance(learners, Mapping):
        pairs = [(str(name), each) for name, each in learners.items()]
    else:
        listed = learners.split(",") if isinstance(learners, str) else learners
        pairs = [(each if isinstance(each, str) else repr(each), each) for each in listed]
    if not 1 <= len(pairs) < MOST_MODELS:
        raise DiavError(f"name from 1 to {MOST_MODELS - 1} learners, as in --learners aq,forest.")
    return dict(pairs)


def _shared_legend(scenes: list[Scene]) -> tuple[Section, ...]:
    """Every key that some panel needs, once and without that panel's count."""
    sections: dict[str, dict[str, Entry]] = {}
    for section in (section for scene in scenes for section in scene.legend if not section.listed):
        for each in section.entries:
            text = re.sub(r" \([\d,.e-]+( cells?)?\)$", "", each.text)
            sections.setdefault(section.heading, {}).setdefault(text, replace(each, text=text))
    return tuple(Section(heading, tuple(entries.values())) for heading, entries in sections.items())
