"""Saving a concept: as rules, or as a table of every cell with `p` for those inside and `n` for the rest."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from diav.core.column import Column
from diav.core.concept import Concept
from diav.core.errors import DiavError, count_text, listing, located, unknown
from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.core.space import Space
from diav.formats.cells import BLANK, tidy
from diav.formats.files import FilePath, check_writable, source_name, write_text
from diav.formats.manual_concept import rules_text
from diav.formats.manual_examples import examples_text
from diav.formats.pla import pla_text
from diav.formats.write import write_table

FORMATS = {
    "rules": (".rules",),
    "pla": (".pla",),
    "aq": (".aq", ".examples"),
    "c45": (".names", ".data"),
    "arff": (".arff",),
    "csv": (".csv",),
}
"""Each format, and the endings that pick it."""
RULE_FORMATS = ("rules", "pla")
AQ_HEADINGS = ("p-events", "n-events")
MOST_VALUES = 1 << 26
"""The most cells times attributes in a table, which is then a few hundred megabytes."""
_UNWRITABLE = re.compile("[\0\r\ufdd0-\ufdef]")
"""NUL makes a file look binary, CR is read as a newline, and the readers use noncharacters as marks."""


def concept_format(path: FilePath, format: str | None = None) -> str:
    """The format that is named, or else the one that a path's ending picks."""
    if format is None:
        format = next((name for name, ends in FORMATS.items() if Path(path).suffix.lower() in ends), None)
    if format is None:
        endings = listing(ends[0] for ends in FORMATS.values())
        raise DiavError(f"its ending names no format of concepts. Use one of {endings}.", source_name(path))
    if format not in FORMATS:
        raise unknown("a format of concepts", format, list(FORMATS))
    return format


def files_of(path: FilePath, format: str) -> list[str]:
    """The files that saving writes."""
    if format == "c45" and Path(path).name:
        return [str(Path(path).with_suffix(ending)) for ending in FORMATS[format]]
    return [str(path)]


def check_size(space: Space, path: FilePath, format: str) -> None:
    """Refuse a table with too many cells."""
    if format not in RULE_FORMATS and space.n_cells > (most := MOST_VALUES // max(len(space), 1)):
        raise DiavError(
            f"a table would list {count_text(space.n_cells)} cells, and can list {most:,} of this width. "
            "Save the concept as .rules.",
            source_name(path),
        )


def save_concept(
    concept: Concept, path: FilePath, format: str | None = None, rules: Iterable[Rule] | None = None
) -> None:
    """Write a concept so that `read_concept` gives the same cells. `rules` are its rules, if known."""
    format = concept_format(path, format)
    check_writable(path)
    check_size(concept.space, path, format)
    with located(source_name(path)):
        if format == "rules":
            write_text(path, rules_text(concept.rules() if rules is None else rules))
        elif format == "pla":
            terms = list(concept.rules() if rules is None else rules)
            write_text(path, pla_text(concept.space, terms, class_column_name(concept.space)))
        elif format == "aq":
            write_text(path, examples_text(_every_cell(concept, AQ_HEADINGS)))
        else:
            _check_words(concept.space, format)
            write_table(_every_cell(concept, ("p", "n")), path, FORMATS[format][0])


def _every_cell(concept: Concept, classes: Sequence[str]) -> Examples:
    """All columns are words: a number's band is written as its label, which keeps the cuts."""
    space, columns = concept.space, []
    for attribute, stride in zip(space, space.strides, strict=True):
        known = attribute.labels[: attribute.known_size]
        levels = Column.from_codes(attribute.name, known, [*range(len(known)), *[-1] * attribute.missing])
        columns.append(Column(levels.attribute, np.resize(levels.data.repeat(stride), space.n_cells)))
    target = Column.from_codes(class_column_name(space), classes, ~concept.flags())
    return Examples(tuple(columns), target, name=_UNWRITABLE.sub(" ", space.name))


def class_column_name(space: Space) -> str:
    """`class`, unless that could be taken for an attribute."""
    name, taken = "class", {name.strip().casefold() for name in space.names}
    while name in taken:
        name += "_"
    return name


def _check_words(space: Space, format: str) -> None:
    """Refuse a name or value that would read back as another. ARFF's quotes keep spaces and `?`."""
    for attribute in space:
        for word in (attribute.name, *attribute.values):
            changed = format != "arff" and (word in BLANK or word != tidy(word))
            if changed or not attribute.name or _UNWRITABLE.search(word):
                raise DiavError(f"this format cannot hold the text {word!r}. Save as .rules or .aq instead.")
