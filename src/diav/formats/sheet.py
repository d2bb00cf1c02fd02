"""A sheet: every column of a source as it was written, and the choice of class and attributes among them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Attribute, Kind
from diav.core.column import Column, code_type, looked_up
from diav.core.errors import DiavError, listing, located, plural, unknown
from diav.core.examples import Examples, Origin
from diav.core.source import Source, SourceRows
from diav.core.words import Vocabulary
from diav.formats import infer, numerals
from diav.formats.cells import CellError, Cells, Field, Ids, Numerals, Verbatim, cells_in, distinct_names
from diav.formats.ids import is_id
from diav.jit.progress import report

Choice = str | int
"""A column's name, or its position counted from 1."""
Target = Choice | Literal[False] | None
LineOf = Callable[[int], int | None]
"""Gives the line of the file on which a row stands."""


@dataclass(frozen=True)
class Hints:
    """What the caller knows about a file. See `read_table`."""

    like: Origin | None = None
    target: Target = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: Choice | None = None


@contextmanager
def at_lines(line_of: LineOf) -> Iterator[None]:
    """Give an error in a cell the line of its row."""
    try:
        yield
    except CellError as error:
        raise DiavError(error.message, line=line_of(error.row)) from None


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
    decimal: str | None = None
    line_of: LineOf = lambda row: None
    like: Origin | None = None
    """Where the training table came from, if this one is to be tested or predicted."""
    header: Sequence[str] = ()
    """The names as the source gives them, if it can repeat one."""
    source: Source | None = None
    """How pandas would find the same table, if it reads the format."""

    def __len__(self) -> int:
        return len(next(iter(self.fields.values()), ()))

    def written(self) -> tuple[Column, ...]:
        """Every column in order, with its cells as they were written, for `write_table`."""
        return tuple(_as_written(name, field) for name, field in self.fields.items())

    def examples(
        self,
        target: Target = None,
        ignore: Iterable[Choice] = (),
        keep: Iterable[Choice] = (),
        attributes: Sequence[Attribute] = (),
    ) -> Examples:
        """The sheet as examples. See `read_table`.

        `attributes` are those of a model: the values that it knows are then read as they were in training.
        """
        with located(self.origin.source), at_lines(self.line_of):
            names = list(self.fields)
            kept = {choose(choice, names) for choice in _several(keep)}
            left_out = {name: why for name, why in self._unwanted().items() if name not in kept}
            left_out |= {choose(choice, names): "ignored" for choice in _several(ignore)}
            chosen, why_target = self._target(target, left_out)
            if chosen in left_out:
                del left_out[chosen]
            known = self._known_values(attributes)
            measured = self._found(attribute for attribute in attributes if attribute.kind is Kind.NUMERIC)
            readings = {}
            for position, name in enumerate(names):
                report("reading", position / len(names))
                if name != chosen and name not in left_out:
                    reading = self._attribute(name, name in kept, known.get(name, ()), name in measured)
                    if isinstance(reading, str):
                        left_out[name] = reading
                    else:
                        readings[name] = reading
            columns = tuple(column for column, _ in readings.values())
            if chosen is not None:
                readings[chosen] = class_column(chosen, self.fields[chosen], known.get(chosen, ()))
            if not self.origin.has_header:
                _refuse_misplaced([(readings[name][0], known[name]) for name in known if name in readings])
            labels = None if chosen is None else readings[chosen][0]
            if self.like and labels is not None and labels.gaps().all():
                labels, why_target = None, ""
            notes = (
                *self.origin.notes,
                *(f"{name!r} {note}" for name, (_, note) in readings.items() if note),
            )
            origin = replace(
                self.origin, columns=tuple(names), why_target=why_target, left_out=left_out, notes=notes
            )
            by_name = {column.name: column for column in columns}
            rows = None if self.source is None else SourceRows(self.source, by_name)
            return Examples(columns, labels, self.weights, self.name, origin, rows)

    def _unwanted(self) -> dict[str, str]:
        earlier = self.like.left_out if self.like else {}
        ignored = {name: why for name, why in earlier.items() if why == "ignored" and name in self.fields}
        return {**self.origin.left_out, **ignored}

    def _known_values(self, attributes: Sequence[Attribute]) -> dict[str, Collection[str]]:
        found = self._found(attribute for attribute in attributes if attribute.numbers is None)
        return {name: set(attribute.values) for name, attribute in found.items()}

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
            found = Vocabulary(names).find(class_name(self.like, target) or self.declared_target or "")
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
            return isinstance(self._attribute(name, False, ()), str)
        except CellError:
            return False

    def _attribute(
        self, name: str, kept: bool, known: Collection[str], measured: bool = False
    ) -> infer.Reading | str:
        """The typed column, or the reason to leave it out."""
        source = self.fields[name]
        may_drop = not kept and self.like is None
        if isinstance(source, Ids) and may_drop:
            return "id"
        source = _opened(source)
        if known and isinstance(source, Numerals) and source.texts:
            source = source.cells()  # Training had words here, such as the versions 1.1 and 1.10.
        if isinstance(source, Numerals):
            reading = source.column(name), source.note
        elif isinstance(source, Column):
            reading = source.renamed(name), ""
        elif not known and (numbers := infer.quantities(name, source, self.decimal, measured)):
            reading = numbers
        else:
            if may_drop:
                infer.refuse_stray_words(name, source)
                if is_id(name, source):
                    return "id"
            reading, may_drop = infer.labels(name, source, known), may_drop and len(source.words) < 9
        column, note = reading
        if may_drop and column.attribute.missing and column.gaps().all():
            return "empty"
        return "id" if may_drop and not note and is_id(name, column) else reading

    def _refuse_repeats(self, like: Origin) -> None:
        """Of two different columns with the name of a training column, nothing says which is meant."""
        trained = Vocabulary([name for name in like.columns if name not in like.left_out])
        for given, name in zip(self.header, distinct_names(self.header), strict=True):
            if given and given != name and trained.find(given) is not None and trained.find(name) is None:
                first, second = (_as_written(own, self.fields[own]).words() for own in (given, name))
                if first != second:
                    raise DiavError(f"two different columns are named {given!r}. Remove or rename one.")

    def named_like(self, like: Origin, target: Target) -> "Sheet":
        """The sheet as a companion of a training table, whose names it takes by position if it has none."""
        names = list(like.columns)
        if self.origin.has_header and (like.has_header or not self.fields.keys().isdisjoint(names)):
            self._refuse_repeats(like)
            return replace(self, like=like)
        if len(self.fields) == len(names) - 1 and (absent := class_name(like, target)) in names:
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


def class_name(like: Origin, target: Target) -> str | None:
    """The name that the class had in a training table."""
    if target is None or target is False:
        return like.columns[-1] if target is None and like.why_target == "the last column" else None
    is_name = isinstance(target, str) and not target.isdigit()
    return str(target) if is_name else choose(target, like.columns)


def class_column(name: str, source: Field, known: Collection[str] = ()) -> infer.Reading:
    """A column as classes: discrete, with its values as written."""
    source = _opened(source)
    if not isinstance(source, Column):
        return infer.labels(name, cells_in(source), known)
    column = source.discrete()
    return Column(replace(column.attribute, name=name, kind=Kind.NOMINAL), column.data), ""


def _refuse_misplaced(pairs: Sequence[tuple[Column, Collection[str]]]) -> None:
    """Columns matched by position are in another order if many hold mostly values that training never had."""
    strange = []
    for column, known in pairs:
        vocabulary, discrete = Vocabulary(list(known)), column.discrete()
        unseen = np.array([*(vocabulary.find(value) is None for value in discrete.attribute.values), False])
        if unseen[discrete.data].mean() > 0.5:
            strange.append(column.name)
    if len(strange) > max(1, len(pairs) // 3):
        raise DiavError(
            f"it has no header, and by position {listing(map(repr, strange), 4)} hold values that training "
            "never had. Put the columns in the training table's order, or add a header."
        )


def _several(choices: Iterable[Choice] | Choice) -> Iterable[Choice]:
    return [choices] if isinstance(choices, str | int) else choices


def _opened(source: Field) -> Cells | Numerals | Column:
    return source.opened() if isinstance(source, Ids) else source


def _as_written(name: str, field: Field) -> Column:
    source = _opened(field)
    if isinstance(source, Column):
        return source.renamed(name)
    if isinstance(source, Cells):
        return _spelled(name, source)
    # A date may be finer than the second, to which its number is held.
    if source.note or not (column := source.column(name)).is_numeric:
        return _spelled(name, source.cells())
    return Verbatim(column.attribute, column.data, lambda: _spelled(name, source.cells()), source.texts)


def _spelled(name: str, cells: Cells) -> Column:
    codes = [code for code, word in enumerate(cells.words) if word not in infer.BLANK]
    words = [cells.words[code] for code in codes]
    # Rising numerals make a quantity, which the writers of typed formats store as numbers.
    numbers = None if any(map(numerals.is_code, words)) else numerals.plain_numbers(words)
    order = np.arange(len(words)) if numbers is None else numbers.argsort()
    table = np.full(len(cells.words), -1, code_type(len(words)))
    table[np.array(codes, np.intp)[order]] = np.arange(len(words))
    kind = Kind.NOMINAL if numbers is None else Kind.ORDERED
    return Column.from_codes(name, [words[at] for at in order.tolist()], looked_up(table, cells.codes), kind)
