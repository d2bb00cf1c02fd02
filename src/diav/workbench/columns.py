"""A table's columns: how each was read, and the operation that states its type or its use."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from diav.core.attribute import Attribute
from diav.core.errors import DiavError
from diav.core.model import Model
from diav.core.schema.dates import DateFormat
from diav.core.schema.numerals import NumberFormat
from diav.core.words import Vocabulary
from diav.formats.cells import cells_in
from diav.formats.column_types import TYPES, ColumnType
from diav.workbench import reading
from diav.workbench.editing import refitted
from diav.workbench.workspace import Change, Data, Table, Use, Workspace

if TYPE_CHECKING:
    from diav.formats.sheet import Sheet

_SAMPLED_ROWS, _SAMPLES, _LONGEST_SAMPLE = 20, 3, 40
_TITLES = {
    "attribute": "Use {} as an attribute",
    "weights": "Take {} as the weights",
    "counts": "Take {} as the counts",
    "ignored": "Leave {} out",
}
_LEFT_OUT = {
    "id": "left out as an id",
    "empty": "left out as empty",
    "ignored": "left out",
    "weight": "the weights",
    "count": "the counts",
}


def column(workspace: Workspace, /, name: str, type: str | None = None, use: Use | None = None) -> Change:
    """State a column's type, which if empty is inferred again, or what the column is used for."""
    from diav.formats.sheet import choose

    table = _table(workspace)
    name, titles = choose(name, list(reading.sheet_of(table.file, table.names).fields)), []
    if type is not None:
        table = with_types(table, {name: type})
        titles.append(f"Read {name} as {type}" if type else f"Infer the type of {name}")
    if use is not None:
        table = table.using(name, use)
        titles.append(_TITLES[use].format(name))
    if not titles:
        raise DiavError("give the column a type or a use.")
    return refitted(replace(workspace, data=Data(table=table)), ". ".join(titles))


def restated(workspace: Workspace, types: Mapping[str, str]) -> Change:
    """State the types of several columns."""
    data = Data(table=with_types(_table(workspace), types))
    return refitted(replace(workspace, data=data), "State the types of columns")


def _table(workspace: Workspace) -> Table:
    if workspace.data.table is None:
        raise DiavError("only a table has columns whose type can be stated. Open one first.")
    return workspace.data.table


def with_types(table: Table, types: Mapping[str, str]) -> Table:
    """The table with the types of some columns, each given by name or position. An empty type is inferred."""
    from diav.formats.sheet import choose

    names, stated = list(reading.sheet_of(table.file, table.names).fields), dict(table.types)
    for choice, type in types.items():
        if type:
            ColumnType.parse(type)
        stated[choose(choice, names)] = type.strip().lower()
    return replace(table, types=tuple((name, stated[name]) for name in names if stated.get(name)))


def as_trained(table: Table, model: Model) -> Table:
    """The table with a model's class, and with its types for the tested columns that would lack them."""
    sheet = reading.sheet_of(table.file, table.names)
    names, types = list(sheet.fields), {}
    vocabulary = Vocabulary(names)
    for attribute in model.tested:
        if (at := vocabulary.find(attribute.name)) is None or names[at] in dict(table.types):
            continue
        if _changes_reading(sheet, names[at], type := _trained_type(attribute)):
            types[names[at]] = type
    if table.target is None and model.target.name in names:
        table = replace(table, target=model.target.name)
    return with_types(table, types)


def _changes_reading(sheet: "Sheet", name: str, type: str) -> bool:
    """Whether a column can be read as a type, and otherwise would not be read just so."""
    kind = ColumnType.parse(type).kind
    stated = reading.column_of_kind(sheet.with_types({name: type}), name, kind)
    inferred = reading.column_of_kind(sheet, name, kind)
    if stated is None or inferred is None:
        return stated is not None
    return kind != "words" and not np.array_equal(stated.numbers(), inferred.numbers(), equal_nan=True)


def _trained_type(attribute: Attribute) -> str:
    if attribute.numbers is None:
        return "words"
    format = attribute.quantity_format
    if isinstance(format, NumberFormat):
        is_proven = format.settled and format.decimal and any(mark in format.marks for mark in ".,")
        return {".": "number:point", ",": "number:comma"}[format.decimal] if is_proven else "number"
    if isinstance(format, DateFormat):
        return ":".join(filter(None, ("date", format.order, str(format.first_year))))
    return f"time:{format.order}"


def meaning(type: str) -> str:
    """A type in words."""
    first_year = ColumnType.parse(type).first_year
    if not first_year:
        return TYPES[type.strip().lower()]
    return f"{meaning(type.rpartition(':')[0])}, from {first_year} to {first_year + 99}"


def described(table: Table) -> dict[str, Any]:
    """The table as the page sees it."""
    examples, _, doubts = reading.read(table)
    sheet, stated = reading.sheet_of(table.file, table.names), dict(table.types)
    target = None if examples.target is None else examples.target.name
    read = {attribute.name: attribute.type_name for attribute in examples.space}
    read |= {name: _LEFT_OUT.get(why, f"left out ({why})") for name, why in examples.origin.left_out.items()}
    read |= {doubt.column: "in doubt" for doubt in doubts}
    if doubt := reading.class_doubt(examples):
        doubts = (*doubts, doubt)
    types = dict.fromkeys([*TYPES, *stated.values(), *(type for doubt in doubts for type in doubt.types)])
    return {
        "file": table.file.name,
        "target": target,
        "columns": examples.origin.columns,
        "readings": [
            {
                "name": name,
                "read": "the class" if name == target else read[name],
                "type": stated.get(name, ""),
                "use": table.use_of(name),
                "samples": _samples(sheet, name),
            }
            for name in sheet.fields
        ],
        "doubts": [doubt._asdict() for doubt in doubts],
        "types": {type: meaning(type) for type in types},
    }


def _samples(sheet: "Sheet", name: str) -> list[str]:
    """A column's first different cells, as they are written."""
    texts = cells_in(sheet.fields[name].take(slice(_SAMPLED_ROWS))).rows_as_text()
    return [text[:_LONGEST_SAMPLE] for text in dict.fromkeys(texts) if text.strip()][:_SAMPLES]
