"""Spaces, examples and concepts from whatever a user names: any kind of file, or rule text."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from diav.core.attribute import Kind
from diav.core.concept import Concept
from diav.core.errors import DiavError, listing, located
from diav.core.examples import NEGATIVE, POSITIVE, Examples, Origin
from diav.core.space import Space
from diav.formats.files import BINARY_TABLES, FilePath, read_bytes, source_name
from diav.formats.manual_concept import parse_concept, parse_concepts
from diav.formats.manual_examples import is_classed_examples, parse_examples
from diav.formats.manual_lines import tokens
from diav.formats.pla import Pla, is_pla, parse_pla
from diav.formats.text import plain_text

if TYPE_CHECKING:
    from diav.core.model import Model

_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".arff", ".names", ".data", ".test", ".train")
_MANUAL_ENDINGS = (".rules", ".examples", ".aq")
_CONDITION = re.compile(r"""[\s(]{0,20}\[(?:\s*\]|[^\[\]\n,]*[<>=≠≤≥:])""")

Reading = Mapping[str, Any]
"""The arguments of `read_table` that say how a table is written."""


class Input(NamedTuple):
    """A file or some rule text, read once, since it may be a pipe."""

    path: FilePath
    data: bytes
    text: str | None
    """A workbook or a Parquet file has none."""
    reading: Reading | None = None

    @classmethod
    def read(cls, path: FilePath) -> "Input":
        data = read_bytes(path)
        return cls(path, data, None if Path(path).suffix.lower() in BINARY_TABLES else plain_text(data))

    @property
    def ending(self) -> str:
        return Path(self.path).suffix.lower()

    @property
    def first_line(self) -> str:
        return (self.text or "").lstrip().partition("\n")[0]

    def model(self) -> "Model | None":
        """The model, if it is a saved one."""
        if self.text is None or not re.match(r'\s*\{\s*(["}]|$)', self.text):
            return None
        from diav.formats.model import parse_model

        return parse_model(self.text).model

    def has_rules(self) -> bool:
        """Whether it holds a condition. Under a table's ending, one must come first."""
        return bool(
            (_CONDITION.match if self.ending in _TABLE_ENDINGS else _CONDITION.search)(self.text or "")
        )

    def pla(self) -> Pla | None:
        """The functions, if it is a PLA file."""
        return (
            parse_pla(self.text)
            if self.text is not None and (self.ending == ".pla" or is_pla(self.text))
            else None
        )

    def manual_text(self, space: Space) -> str | None:
        """The text, if it is rules or examples in the manual's format. Content counts before the ending."""
        if self.text is None or self.ending in _MANUAL_ENDINGS or not self.text.strip("; \n"):
            return self.text
        named_table = self.ending in _TABLE_ENDINGS
        names = tokens(self.first_line)
        bare = len(names) == len(space) < 2 * sum(name.strip("\"'") in space for name in names)
        if bare and named_table:
            bare = len(names) > 1 and not re.search("[,;\t]", self.first_line)
        return self.text if self.has_rules() or bare or is_classed_examples(self.text) else None

    def is_space(self) -> bool:
        """Under a table's ending a space must show its brackets; under any other it is presumed."""
        if self.text is None or is_classed_examples(self.text):
            return False
        if self.ending in _TABLE_ENDINGS:
            return bool(re.fullmatch(r"[^,;\t(]*\([0-9, ]+\)\s*", self.first_line))
        return self.ending == ".rs" or not re.search(r"^[@%]|[,;\t]\s*[^\d\s]", self.first_line)

    def table(self, space: Space) -> tuple[Space, Examples]:
        """Its rows in a space, and that space cut as the table is."""
        from diav.formats.concept_files import class_column_name
        from diav.formats.in_space import sheet_examples
        from diav.formats.table import read_sheet

        name = class_column_name(space)
        like = Origin(columns=(*space.names, name))
        return sheet_examples(
            read_sheet(self.path, name, like=like, data=self.data, every_row=False, **self.reading or {}),
            space,
        )


def read_space_or_table(
    path: FilePath,
    target: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    reading: Reading | None = None,
) -> tuple[Space, Examples | None]:
    """The space that a space file or a model declares, or a table's space with its examples."""
    with located(source_name(path)):
        given = Input.read(path)
        if (model := given.model()) is not None:
            return model.space, None
        if (pla := given.pla()) is not None:
            return pla.space, None
        if given.is_space():
            from diav.formats.manual_space import parse_space

            return parse_space(str(given.text)), None
    from diav.formats.table import read_sheet

    examples = read_sheet(path, target, data=given.data, **reading or {}).examples(target, ignore, keep)
    return examples.space, examples


def read_examples(path: FilePath, space: Space, reading: Reading | None = None) -> Examples:
    """Examples in a space, from the manual's format or any table. Unknown names and values are errors.

    `reading` may give a table's `header`, `separator`, `decimal` and `sheet`, as for `read_table`.
    """
    with located(source_name(path)):
        given = Input.read(path)
        if (pla := given.pla()) is not None:
            return pla.within(space).examples()
        if (text := given.manual_text(space)) is not None:
            return parse_examples(text, _cut_as_events(text, space))
        return given._replace(reading=reading).table(space)[1]


def read_concept(source: FilePath, space: Space) -> Concept:
    """One concept from rule text, or from a file of rules, of examples or with a two-class model.

    Of two classes such as `Positive` and `Negative`, `p` and `n` or `1` and `0`, it is the first.
    """
    return read_function(source, space)[0]


def read_function(
    source: FilePath, space: Space, output: str | None = None, reading: Reading | None = None
) -> tuple[Concept, Concept | None]:
    """A concept, and its don't-cares if it is an output of a PLA file that has any."""
    with located(_name_of(source)):
        given = _rules_or_file(source)
        if (pla := given.pla()) is None:
            return _one_concept(given._replace(reading=reading), space), None
        if output is None and len(pla.outputs) > 1:
            raise DiavError(
                f"it has the outputs {listing(pla.outputs)}. Choose one with diav concept --target."
            )
        pla = pla.within(space)
        return pla.concept(output).within(space), pla.dont_care(output) or None


def _one_concept(given: Input, space: Space) -> Concept:
    if (model := given.model()) is not None:
        label = _positive(model.classes, {rule.label for rule in model.rules})
        return space.concept() if label is None else model.concept(label, space)
    if (text := given.manual_text(space)) is not None:
        return parse_concept(text, _cut_as_events(text, space)).within(space)
    concepts = _table_concepts(given, space)
    label = _positive(tuple(concepts), set(concepts))
    return space.concept() if label is None else concepts[label]


def read_concepts(source: FilePath, space: Space) -> dict[str, Concept]:
    """A concept for each class, from rules or examples under class names, a table or a model."""
    with located(_name_of(source)):
        given = _rules_or_file(source)
        if (model := given.model()) is not None:
            return {label: model.concept(label, space) for label in model.classes}
        if (pla := given.pla()) is not None:
            return {output: pla.within(space).concept(output).within(space) for output in pla.outputs}
        if (text := given.manual_text(space)) is not None:
            concepts = parse_concepts(text, _cut_as_events(text, space))
            return {label: concept.within(space) for label, concept in concepts.items()}
        return _table_concepts(given, space)


def _is_inline(source: FilePath) -> bool:
    """Whether it looks like a condition and not like a file's name, and no file has that name."""
    looks = isinstance(source, str) and re.search(r"[\[=]", source) and not re.search(r"\.[a-z]+$", source)
    return bool(looks) and not os.path.exists(source)


def _name_of(source: FilePath) -> str:
    return "the rule text" if _is_inline(source) else source_name(source)


def _rules_or_file(source: FilePath) -> Input:
    if not _is_inline(source):
        return Input.read(source)
    if "[" not in str(source):
        raise DiavError(f"{source!r} is no file. If it is a condition, put it in square brackets.")
    return Input("inline.rules", b"", str(source))


def _positive(classes: tuple[str, ...], described: set[str]) -> str | None:
    """The class that is the concept: the positive one of two, or the only one that rules or rows describe."""
    from diav.formats.in_space import TWO_CLASSES

    labels = {label.casefold(): label for label in classes}
    for positive, negative in TWO_CLASSES.items():
        if len(labels) == len(classes) and labels.keys() <= {positive, negative}:
            return labels.get(positive)
    if len(described) == 1:
        return next(iter(described))
    raise DiavError(
        f"one concept is needed, but there are the classes {listing(classes)}. "
        f"Keep one of them, or name two classes {POSITIVE} and {NEGATIVE}. diav show --classes draws all."
    )


def _table_concepts(given: Input, space: Space) -> dict[str, Concept]:
    """The cells of each class of a table. A table with no class gives one named ''."""
    own, examples = given.table(space)
    parts = {"": examples} if examples.target is None else {c: examples.of_class(c) for c in examples.classes}
    return {label: Concept.from_examples(own, rows).within(space) for label, rows in parts.items()}


def _cut_as_events(text: str, space: Space) -> Space:
    """The space with the bands that a saved concept's AQ events have for its numeric attributes."""
    if not text.lstrip().startswith("p-events") or all(a.kind is not Kind.NUMERIC for a in space):
        return space
    from diav.formats.in_space import banded, with_attributes

    return with_attributes(space, banded(space, {c.name: c for c in parse_examples(text).columns}))
