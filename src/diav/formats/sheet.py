"""A sheet: every column of a source as it was written, and the choice of class and attributes among them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, QuantityFormat
from diav.core.column import Column
from diav.core.errors import CellError, DiavError, located, plural, unknown
from diav.core.examples import Examples, Origin
from diav.core.source import Source, SourceRows
from diav.core.words import Vocabulary
from diav.formats import ids
from diav.formats.cells import Field, cells_in, distinct_names
from diav.formats.column_types import ColumnType
from diav.formats.declared import declared_weights
from diav.formats.inference import Context, Reading, infer_classes, infer_column
from diav.formats.known_columns import read_as, read_classes, refuse_misplaced
from diav.formats.split import LineOf
from diav.formats.typed_columns import as_it_is
from diav.jit.progress import report
from diav.jit.threads import parallel_map

Choice = str | int
"""A column's name, or its position counted from 1."""
Target = Choice | Literal[False] | None
Types = Mapping[str, str] | Mapping[int, str] | Mapping[Choice, str]
"""Columns, each with one of `column_types.TYPES`."""

_ROWS_FOR_THREADS = {False: 30_000, True: 200_000}
"""By whether the source is typed, which leaves little to convert."""


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a file. See `read_table`."""

    like: Origin | None = None
    target: Target = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: Choice | None = None
    every_row: bool = False
    """Whether the rows are to be predicted, so that none is taken for a title, units or totals."""
    needed: tuple[str, ...] = ()
    """The columns that it must have."""


@contextmanager
def at_lines(line_of: LineOf) -> Iterator[None]:
    """Give an error in a cell the line of its row."""
    try:
        yield
    except CellError as error:
        error.line = error.line or line_of(error.row)
        raise


def choose(choice: Choice, names: Sequence[str], what: str = "column") -> str:
    """The name that a name in any letter case, or a position, stands for. Text is first tried as a name."""
    if isinstance(choice, str):
        if (found := Vocabulary(names).find(choice)) is not None:
            return names[found]
        if not re.fullmatch(r"-?[0-9]{1,9}", choice.strip()):
            raise unknown(f"a {what}", choice, names)
    if not 1 <= int(choice) <= len(names):
        raise DiavError(f"there is no {what} {choice}. Give a name, or a position from 1 to {len(names)}.")
    return names[int(choice) - 1]


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns, none of them dropped. `origin.left_out` has those that the file says to ignore."""

    fields: Mapping[str, Field]
    origin: Origin = field(default_factory=Origin)
    name: str = ""
    declared_target: str | None = None
    weights: NDArray[np.float64] | None = None
    context: Context = field(default_factory=Context)
    """What the source says of all its columns."""
    line_of: LineOf = lambda row: None
    like: Origin | None = None
    """Where the training table came from, if this one is to be tested or predicted."""
    header: Sequence[str] = ()
    """The names as the source gives them, if it can repeat one."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The cells of a row of units that was skipped."""
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    """The types that the user stated."""
    metadata: Mapping[bytes, bytes] | None = None
    """What a Parquet file says of itself, such as which column is pandas' index."""
    counts: NDArray[np.float64] | None = None
    known: Sequence[Attribute] = ()
    """Attributes whose formats read its columns of the same names, as those given to `examples` do."""
    source: Source | None = None
    """How pandas would find the same table, if it reads the format."""

    def __len__(self) -> int:
        return len(next(iter(self.fields.values()), ()))

    def with_types(self, types: Types | None) -> "Sheet":
        """The sheet with the types that a user states for some columns."""
        stated = {
            choose(choice, list(self.fields)): ColumnType.parse(kind)
            for choice, kind in (types or {}).items()
        }
        return replace(self, types={**self.types, **stated})

    def weighted(self, weights: Choice | None = None, counts: Choice | None = None) -> "Sheet":
        """The sheet with one of its columns as the rows' weights, or as their counts."""
        numbers, left_out = {"weight": self.weights, "count": self.counts}, dict(self.origin.left_out)
        with located(self.origin.source), at_lines(self.line_of):
            for role, choice in (("weight", weights), ("count", counts)):
                if choice is not None:
                    name = choose(choice, list(self.fields))
                    numbers[role] = declared_weights(name, self.fields[name], self._context(name), role)
                    left_out[name] = role
        origin = replace(self.origin, left_out=left_out)
        return replace(self, weights=numbers["weight"], counts=numbers["count"], origin=origin)

    def examples(
        self,
        target: Target = None,
        ignore: Iterable[Choice] = (),
        keep: Iterable[Choice] = (),
        attributes: Sequence[Attribute] = (),
    ) -> Examples:
        """The sheet as examples. See `read_table`.

        `attributes` are those of a model or a space. Their columns are read by their formats.
        """
        with located(self.origin.source), at_lines(self.line_of):
            kept = self._chosen(keep)
            known = self._found([*self.known, *attributes])
            trained = self._found(self.like.attributes if self.like else ())
            left_out = self._left_out({*kept, *known}, self._chosen(ignore))
            class_name, why_target = self._target(target, left_out)
            left_out.pop(class_name or "", None)

            used = [name for name in self.fields if name != class_name and name not in left_out]
            readings, reasons = self._read(used, kept, known, trained)
            columns = {name: reading.column for name, reading in readings.items()}
            if class_name is not None:
                readings[class_name] = self._classes(class_name, (trained | known).get(class_name))
            if not self.origin.has_header:
                expected = (trained | known).items()
                refuse_misplaced([(own, readings[name].column) for name, own in expected if name in readings])

            labels = None if class_name is None else readings[class_name].column
            if self.like and labels is not None and labels.gaps().all():
                labels, why_target = None, ""
            origin = replace(
                self._origin_of(readings, class_name), why_target=why_target, left_out=left_out | reasons
            )
            rows = None if self.source is None else SourceRows(self.source, columns)
            return Examples(
                tuple(columns.values()), labels, self.weights, self.name, origin, self.counts, rows
            )

    def _chosen(self, choices: Iterable[Choice] | Choice) -> list[str]:
        several = [choices] if isinstance(choices, str | int) else choices
        names = list(self.fields)
        return [choose(choice, names) for choice in several]

    def _left_out(self, wanted: set[str], ignored: Sequence[str]) -> dict[str, str]:
        """The columns that are not read, with the reasons. A stated type wants any but weights and counts."""
        typed = {name for name in self.types if self.origin.left_out.get(name) not in ("weight", "count")}
        unwanted = {
            name: why for name, why in self._unwanted().items() if name not in wanted and name not in typed
        }
        return unwanted | dict.fromkeys(ignored, "ignored")

    def _read(
        self,
        names: Sequence[str],
        kept: Sequence[str],
        known: Mapping[str, Attribute],
        trained: Mapping[str, Attribute],
    ) -> tuple[dict[str, Reading], dict[str, str]]:
        """Some columns as attributes, and the reason for each that turns out to be none."""
        is_kept = set(kept).__contains__

        def read(at: int) -> Reading | str:
            report("reading", at / len(names))
            name = names[at]
            if name in known:
                return Reading(self._read_as(name, known[name]))
            if self.like:
                return self._optional(name, trained.get(name))
            return self._inferred(name, is_kept(name))

        is_long = len(self) > _ROWS_FOR_THREADS[self.context.typed]
        results = list(zip(names, parallel_map(read, range(len(names)), is_long), strict=True))
        readings = {name: result for name, result in results if isinstance(result, Reading)}
        return readings, {name: result for name, result in results if isinstance(result, str)}

    def _origin_of(self, readings: Mapping[str, Reading], class_name: str | None) -> Origin:
        """The sheet's origin, with what was decided in reading its columns."""
        notes = (f"{name!r} {reading.note}" for name, reading in readings.items() if reading.note)
        return replace(
            self.origin,
            columns=tuple(self.fields),
            notes=(*self.origin.notes, *notes),
            # Only the type `words` says that the many numbers of a class column are classes.
            stated=tuple(
                name for name, own in self.types.items() if name != class_name or own.kind == "words"
            ),
            attributes=tuple(reading.column.attribute for reading in readings.values()),
        )

    def _unwanted(self) -> dict[str, str]:
        earlier = self.like.left_out if self.like else {}
        ignored = {name: why for name, why in earlier.items() if why == "ignored" and name in self.fields}
        return {**self.origin.left_out, **ignored}

    def _found(self, attributes: Iterable[Attribute]) -> dict[str, Attribute]:
        """The attributes that the sheet has, under its own names for them."""
        names = list(self.fields)
        vocabulary = Vocabulary(names)
        found = ((vocabulary.find(attribute.name), attribute) for attribute in attributes)
        return {names[at]: attribute for at, attribute in found if at is not None}

    def _target(self, target: Target, left_out: Collection[str]) -> tuple[str | None, str]:
        names = list(self.fields)
        if target is False:
            return None, ""
        if self.like:
            found = Vocabulary(names).find(_class_name_in(self.like, target) or self.declared_target or "")
            return (None, "") if found is None else (names[found], "as in training")
        if target is not None:
            return choose(target, names), "as asked"
        if self.declared_target is not None and self.declared_target not in left_out:
            return self.declared_target, "declared in the file"
        last = next((name for name in reversed(names) if name not in left_out), None)
        # Beside a last column of ids the class is as often first as next to last, so it is not guessed.
        if last is None or not self.origin.has_header or self._is_no_class(last):
            return None, ""
        return last, "the last column"

    def _is_no_class(self, name: str) -> bool:
        try:
            return isinstance(self._inferred(name, False), str)
        except CellError:
            return False

    def _context(self, name: str, kept: bool = False) -> Context:
        if not kept and name not in self.types:
            return self.context
        return replace(self.context, stated=self.types.get(name, ColumnType()), kept=kept)

    def _inferred(self, name: str, kept: bool) -> Reading | str:
        """A column of a training table, or the reason to leave it out."""
        reading = infer_column(name, self.fields[name], self._context(name, kept))
        if reading is None:
            return "id"
        column, format = reading.column, reading.column.attribute.format
        if not kept and name not in self.types:
            if column.attribute.missing and column.take(slice(100)).gaps().all() and column.gaps().all():
                return "empty"
            # A frame's `range(100)` is as often a measurement that somebody made up.
            if (self.origin.source or ids.is_code_name(name)) and ids.counts_rows(column):
                return "id"
        # A later table may have the row of units too.
        if self.units.get(name) and isinstance(format, QuantityFormat):
            column = column.formatted(format._replace(missing=(*format.missing, self.units[name])))
        return Reading(column, reading.note)

    def _read_as(self, name: str, attribute: Attribute) -> Column:
        """A column by a known format."""
        context = replace(self._context(name), header=name if self.origin.source else "")
        return read_as(attribute, self.fields[name], context).renamed(name)

    def _optional(self, name: str, attribute: Attribute | None) -> Reading | str:
        """A column that a model may not need. One that cannot be read stays text, until a model does."""
        try:
            return (
                self._inferred(name, True) if attribute is None else Reading(self._read_as(name, attribute))
            )
        except CellError:
            return Reading(as_it_is(name, self.fields[name]))

    def _classes(self, name: str, known: Attribute | None) -> Reading:
        if known is None:
            return infer_classes(name, self.fields[name], self._context(name))
        return Reading(read_classes(known, self.fields[name]).renamed(name))

    def _refuse_repeats(self, like: Origin) -> None:
        """Of two different columns with the name of a training column, nothing says which is meant."""
        trained = Vocabulary([name for name in like.columns if name not in like.left_out])
        for given, name in zip(self.header, distinct_names(self.header), strict=True):
            if given and given != name and trained.find(given) is not None and trained.find(name) is None:
                first, second = (cells_in(self.fields[own]).rows_as_text() for own in (given, name))
                if first != second:
                    raise DiavError(f"two different columns are named {given!r}. Remove or rename one.")

    def named_like(self, like: Origin, target: Target) -> "Sheet":
        """The sheet as a companion of a training table, whose names it takes by position if it has none."""
        names = list(like.columns)
        if self.origin.has_header and (like.has_header or not self.fields.keys().isdisjoint(names)):
            self._refuse_repeats(like)
            return replace(self, like=like)
        if len(self.fields) == len(names) - 1 and (absent := _class_name_in(like, target)) in names:
            names.remove(absent)
        if len(self.fields) != len(names):
            raise DiavError(
                f"its {plural(len(self.fields), 'column')} cannot be matched by position to the training "
                f"table's {len(names)}. Give it the same columns, with or without the class, or add a header."
            )
        new = dict(zip(self.fields, names, strict=True))
        return replace(
            self,
            fields={new[name]: source for name, source in self.fields.items()},
            origin=replace(
                self.origin, left_out={new[name]: why for name, why in self.origin.left_out.items()}
            ),
            declared_target=new.get(self.declared_target or ""),
            like=like,
            source=self.source and self.source.renamed(new),
        )


def _class_name_in(like: Origin, target: Target) -> str | None:
    """The name that the class had in a training table."""
    if target is None or target is False:
        return like.columns[-1] if target is None and like.why_target == "the last column" else None
    is_name = isinstance(target, str) and not target.isdigit()
    return str(target) if is_name else choose(target, like.columns)
