"""Examples: the rows of a table, held by column, with their classes, weights and counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column
from diav.core.errors import DiavError, extra, listing, plural
from diav.core.moments import moments_at
from diav.core.schema.words import WordFormat
from diav.core.source import SourceRows
from diav.core.space import Event, Space

if TYPE_CHECKING:
    import pandas

POSITIVE, NEGATIVE = "Positive", "Negative"
"""The class names that select the two-class mode."""


@dataclass(frozen=True)
class Origin:
    """Where examples came from, and the choices made in reading them."""

    source: str | None = None
    """The file, as messages name it."""
    columns: tuple[str, ...] = ()
    """Every column of the source in its order, the class and those left out included."""
    has_header: bool = True
    """False if the names were made up from the columns' positions."""
    why_target: str = ""
    """How the class column was chosen, such as `the last column`."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The columns that are not attributes, each with the reason, such as `id`."""
    notes: tuple[str, ...] = ()
    """Anything else that was decided on the user's behalf."""
    declared: bool = False
    """Whether the examples lie in a declared space, and so define their classes rather than sample them."""
    stated: tuple[str, ...] = ()
    """The columns whose type the user stated."""
    inputs: tuple[str, ...] = ()
    """The columns that an array stands for, in order, if those are not just the attributes."""
    attributes: tuple[Attribute, ...] = field(default=(), compare=False, repr=False)
    """The columns as they were read, the class included. Their formats read a later table the same way."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows described by attributes. `target` holds their classes, if they have any.

    A row's weight says how much it matters beside the others, and its count how often it was seen.
    """

    columns: tuple[Column, ...]
    target: Column | None = None
    weights: NDArray[np.float64] | None = None
    name: str = ""
    origin: Origin = field(default_factory=Origin)
    counts: NDArray[np.float64] | None = None
    source_rows: SourceRows | None = None
    """Where the rows stand in their file or frame, if pandas can read that."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        if self.target is not None:
            object.__setattr__(self, "target", self.target.discrete())
        for name in ("weights", "counts"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, numbers := np.asarray(getattr(self, name), np.float64))
                if numbers.ndim != 1:
                    raise DiavError(
                        f"{name} must have one number for each row, not the shape {numbers.shape}."
                    )
                if not (np.isfinite(numbers) & (numbers >= 0)).all():
                    raise DiavError(f"{name} must be finite and not negative.", self.origin.source)
        parts = (*self.columns, self.target, self.weights, self.counts)
        lengths = {len(part) for part in parts if part is not None}
        if len(lengths) > 1:
            raise DiavError(
                f"the columns, classes, weights and counts differ in length: {listing(sorted(lengths))}."
            )
        if self.source_rows is not None and lengths != {self.source_rows.n_rows}:
            object.__setattr__(self, "source_rows", None)

    @classmethod
    def from_cells(cls, space: Space, cells: ArrayLike, target: Column | None = None) -> "Examples":
        """One example in each of the given cells, shape (examples, attributes)."""
        levels = space.checked_cells(cells)
        columns = tuple(
            Column.at_levels(attribute, levels[:, index]) for index, attribute in enumerate(space)
        )
        return cls(columns, target, name=space.name, origin=Origin(declared=True))

    @classmethod
    def from_classes(cls, space: Space, events: Mapping[str, Iterable[Event]]) -> "Examples":
        """Examples listed under their classes, as in `{"Positive": ["round red", ...], ...}`."""
        cells = [[space.cell(event) for event in members] for members in events.values()]
        codes = np.repeat(np.arange(len(cells)), [len(members) for members in cells])
        target = Column.from_codes("class", list(events), codes)
        return cls.from_cells(space, [cell for members in cells for cell in members], target)

    @cached_property
    def space(self) -> Space:
        """The space of the columns' attributes."""
        return Space(tuple(column.attribute for column in self.columns), self.name)

    @property
    def labels(self) -> Column:
        """The class column. If there is none, the error lists the likely ones."""
        if self.target is not None:
            return self.target
        ends = [column for column in self.columns[:1] + self.columns[::-1] if not column.is_numeric]
        positions = {name: at for at, name in enumerate(self.origin.columns or self.space.names, 1)}
        likely = {
            f"--target {positions[column.name]} ({listing(column.attribute.values, 4)})": None
            for column in ends
            if column.name in positions and 1 < len(column.attribute.values) <= max(2, len(self) // 2)
        }
        raise DiavError(
            "nothing says which column is the class. Name it with --target (target= in Python), "
            f"as a position from 1 to {len(positions)}. Candidates: {listing(likely, 8) or 'none'}.",
            self.origin.source,
        )

    @cached_property
    def total_weights(self) -> NDArray[np.float64] | None:
        """Each row's weight times its count, or `None` if there are neither."""
        if self.weights is None or self.counts is None:
            return self.counts if self.weights is None else self.weights
        return self.weights * self.counts

    def weights_or_ones(self) -> NDArray[np.float64]:
        """`total_weights`, with 1 for each row if there are none."""
        return np.ones(len(self)) if self.total_weights is None else self.total_weights

    @property
    def n_seen(self) -> int:
        """The number of rows, each as often as it was seen."""
        return len(self) if self.counts is None else round(self.counts.sum())

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes."""
        return self.labels.attribute.values

    @property
    def class_attribute(self) -> Attribute:
        """The classes as a model has them: in no order, never missing, and with their spellings and type."""
        format = self.labels.attribute.format
        return Attribute(
            self.labels.name, self.classes, format=format if isinstance(format, WordFormat) else None
        )

    def __len__(self) -> int:
        return len(self.columns[0] if self.columns else self.target or ())

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.space.index(name)]

    def __repr__(self) -> str:
        classes = "" if self.target is None else f"; {self.target.name}: {listing(self.classes)}"
        return f"<Examples: {plural(len(self), 'row')} of {listing(self.space.names)}{classes}>"

    def take(self, rows: NDArray[Any] | slice) -> "Examples":
        """Some of the rows, given as positions, a mask or a slice."""
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            target=None if self.target is None else self.target.take(rows),
            weights=None if self.weights is None else self.weights[rows],
            counts=None if self.counts is None else self.counts[rows],
            source_rows=None if self.source_rows is None else self.source_rows.take(rows),
        )

    def blocks(self, rows: int) -> Iterator["Examples"]:
        """So many rows at a time. A table with no more than that is its own one block."""
        if len(self) <= rows:
            return iter([self])
        return (self.take(slice(start, start + rows)) for start in range(0, len(self), rows))

    def of_class(self, *labels: str) -> "Examples":
        """The rows of some classes."""
        return self.take(np.isin(self.labels.data, [self.labels.attribute.level(label) for label in labels]))

    def labelled(self) -> "Examples":
        """The rows that can teach: those with a class, some weight and some count."""
        useful = self.labels.data >= 0
        if self.total_weights is not None:
            useful &= self.total_weights > 0
        return self if useful.all() else self.take(useful)

    def class_weights(self, rows: NDArray[Any] | slice = slice(None)) -> NDArray[np.float64]:
        """The total weight of each class, among all rows or some."""
        weights = None if self.total_weights is None else self.total_weights[rows]
        totals = np.bincount(self.labels.data[rows].astype(np.intp) + 1, weights, len(self.classes) + 1)
        return totals[1:].astype(np.float64)

    def like(self, attributes: Sequence[Attribute]) -> "Examples":
        """Just the columns of known attributes, found by name and spelled as those are."""
        if absent := [attribute.name for attribute in attributes if attribute.name not in self.space]:
            present = self.origin.columns or self.space.names
            raise DiavError(
                f"the table lacks {listing(map(repr, absent))}. Its columns are {listing(present)}. "
                "Add what is missing, or rename a column.",
                self.origin.source,
            )
        if not attributes:
            return self
        return replace(self, columns=tuple(self[known.name].like(known) for known in attributes))

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a data frame, with the class last. Words become categories, and dates datetimes."""
        pandas = extra("pandas", "pandas")

        def series(column: Column) -> Any:
            attribute = column.attribute
            if attribute.dated:
                return moments_at(column.numbers())
            if attribute.numbers is not None:
                return column.numbers()
            return pandas.Categorical.from_codes(
                column.data, attribute.values, attribute.kind is Kind.ORDERED
            )

        columns = self.columns if self.target is None else (*self.columns, self.target)
        # By position, since the class may share its name with an attribute.
        frame = pandas.DataFrame(dict(enumerate(map(series, columns))))
        return frame.set_axis([column.name for column in columns], axis="columns")
