"""The workspace: all that a user has opened, typed and chosen, as plain immutable values.

Whatever can be computed from it (concepts, the model, pictures) is left to `contents` and `pictures`.
So undo keeps old values, saving writes them out, and nothing in it can name a path.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Literal, NamedTuple

from diav.core.errors import DiavError, unknown

MOST_PANES = 8
Setting = bool | int | float | str | tuple[str | int | float, ...] | None
Errors = Literal["omission", "commission", "total"]
Use = Literal["attribute", "weights", "counts", "ignored"]
PaneKind = Literal["cells", "summary", "star", "explain", "gaps", "clusters"]


@dataclass(frozen=True)
class File:
    """A file's content. Its name is only a label."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        """A name for the content."""
        return sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Table:
    """A table with any C4.5 `names`. `target` is `None` to let the file decide, or empty for no class.

    `types` holds each column whose type the user stated, with that type. If it was `edited` as text, the
    file on disk no longer has its rows.
    """

    file: File
    names: File | None = None
    target: str | None = None
    types: tuple[tuple[str, str], ...] = ()
    weights: str | None = None
    counts: str | None = None
    ignored: tuple[str, ...] = ()
    edited: bool = False

    def use_of(self, name: str) -> Use:
        """What a column is used for, unless it is the class."""
        if name in self.ignored:
            return "ignored"
        if name == self.weights:
            return "weights"
        return "counts" if name == self.counts else "attribute"

    def using(self, name: str, use: Use) -> "Table":
        """The table with a column put to one use, and to no other."""

        def holder(role: Use, present: str | None) -> str | None:
            if use == role:
                return name
            return None if present == name else present

        others = tuple(other for other in self.ignored if other != name)
        return replace(
            self,
            target=None if self.target == name and use != "attribute" else self.target,
            weights=holder("weights", self.weights),
            counts=holder("counts", self.counts),
            ignored=(*others, name) if use == "ignored" else others,
        )


@dataclass(frozen=True)
class Data:
    """A table, or else a space and its examples in the manual's formats."""

    space: str = ""
    examples: str = ""
    table: Table | None = None


@dataclass(frozen=True)
class Kept:
    """What a learner made in some `seconds`. It holds while the data and the options have this `digest`."""

    digest: str
    file: File
    seconds: float


@dataclass(frozen=True)
class ModelSource:
    """A learner with its options, or else a saved model. Saved work has `kept` what the learner made."""

    learner: str = ""
    options: tuple[tuple[str, Setting], ...] = ()
    file: File | None = None
    kept: Kept | None = None


@dataclass(frozen=True)
class Star:
    """What a STAR demo learns, or else the text of a demo file. `banded` learns from a table's summary."""

    maxstar: int = 2
    positive: str | None = None
    attributes: tuple[str, ...] | None = None
    text: str = ""
    banded: bool = False


@dataclass(frozen=True)
class Pane:
    """One of the diagrams that stand side by side. `truth`, `learned` and `classes` name concepts.

    A diagram of clusters shows the `k` that the learner named `former` finds.
    """

    id: int
    kind: PaneKind = "cells"
    projections: tuple[str, ...] = ()
    rows: tuple[str, ...] | None = None
    columns: tuple[str, ...] | None = None
    slice: tuple[tuple[str, str], ...] = ()
    truth: str | None = None
    learned: str | None = None
    classes: tuple[str, ...] = ()
    errors: Errors | None = None
    examples: bool = True
    model: bool = False
    grid: bool = True
    outline: str = ""
    theme: str = "colour"
    star: Star = Star()
    frame: int = 1
    drilled: tuple[int, ...] = ()
    former: str = "cobweb"
    k: int | None = None


@dataclass(frozen=True)
class Step:
    """An entry of the transcript. Its Python is shown and exported, and never run."""

    title: str
    counts: tuple[tuple[str, str], ...]
    python: str


@dataclass(frozen=True)
class Workspace:
    """`concepts` holds the name and the rule text of each."""

    data: Data = Data()
    concepts: tuple[tuple[str, str], ...] = ()
    model: ModelSource | None = None
    panes: tuple[Pane, ...] = ()
    transcript: tuple[Step, ...] = ()

    def rules(self, name: str) -> str:
        """The text of a concept."""
        texts = dict(self.concepts)
        if name not in texts:
            raise unknown("a concept", name, list(texts))
        return texts[name]

    def with_rules(self, name: str, text: str) -> "Workspace":
        """The workspace with a concept changed or added."""
        if not name.strip():
            raise DiavError("a concept needs a name. Give it one.")
        return replace(self, concepts=tuple((dict(self.concepts) | {name: text}).items()))

    def pane(self, id: int | None, *kinds: PaneKind) -> Pane:
        """A diagram, which must be of one of the kinds if any are given. By default, the first such."""
        for pane in self.panes:
            fits = not kinds or pane.kind in kinds
            if pane.id == id and not fits:
                raise DiavError(f"a diagram of the kind {pane.kind!r} does not allow that. Use another.")
            if fits and id in (None, pane.id):
                return pane
        raise DiavError("there is no such diagram. Open a file or an example, or add a diagram.")

    def with_pane(self, pane: Pane) -> "Workspace":
        """The workspace with a diagram changed or added."""
        panes = {each.id: each for each in (*self.panes, pane)}
        if len(panes) > MOST_PANES:
            raise DiavError(f"{MOST_PANES} diagrams are the most that stand side by side. Close one.")
        return replace(self, panes=tuple(panes.values()))

    @property
    def next_id(self) -> int:
        """The id for a new diagram."""
        return max((pane.id for pane in self.panes), default=0) + 1


class Change(NamedTuple):
    """What an operation did."""

    workspace: Workspace
    title: str
    pane: int | None = None
    """The diagram whose counts the transcript records. By default it is the first."""
    python: str | None = None
    """Code that changes the data and the concepts in the same way, if that beats spelling them out."""
