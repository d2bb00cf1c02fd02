"""Workspaces of format version 1, which diav 0.2.0 saved.

They state no types, since tables were then read by guessing. So the guess is repeated here, and is stated
wherever today's reading would differ from it or stop.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from diav.core.attribute import Kind
from diav.core.column import FEW_WHOLE_NUMBERS
from diav.core.errors import CellError, DiavError, located
from diav.core.moments import moment_number, quantity_text
from diav.core.notation import QUOTED, unquoted
from diav.core.schema.cells import NAMED_MISSING, means_no_quantity
from diav.core.schema.dates import split_date
from diav.core.schema.numerals import split_numeral
from diav.core.space import Space
from diav.formats.cells import Field, cells_in
from diav.formats.column_types import AmbiguousColumn
from diav.formats.date_inference import fitting_orders, open_dates
from diav.formats.number_inference import plain_numbers
from diav.formats.typed_columns import declared_column
from diav.workbench import contents, reading
from diav.workbench.columns import with_types
from diav.workbench.workspace import Data, ModelSource, Table, Workspace

if TYPE_CHECKING:
    from diav.formats.sheet import Sheet

_FIRST_YEAR = 1969
_ENOUGH_ROWS, _DISTINCT_SHARE = 20, 0.9
_ID_NAME = (
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|index|idx|no\.?|nr\.?|#|key|serial|row([\W_]?(no|num|number))?"
    r"|unnamed: 0|__index_level_\d+__)|.*[a-z](Id|ID)"
)
_MEASURE_NAME = (
    r"(?i)(.*[\W_])?(age|year|month|week|day|hour|minute|time|dose|size|count|temp\w*|[txyz])s?([\W_].*)?"
)
_NO_DATE = r"\d{8}$|\d\d([-.])\d\d\1\d\d(?!\d)|[A-Za-z]+,? (\d+ [A-Za-z]|[A-Za-z])"
"""Forms that are read as dates only today: `20240131`, `31.01.24`, `31-01-24` and those with a weekday."""
_NO_AMOUNT = r"[A-Z]|kr|.*(?:[(₽₩₺₪₫₴₦฿]|-$|\ sq\ |[0-9](?:[KMGT]B|lbs?|oz|ft|mph|km/h|kWh?|hp|min)$)"
"""Amounts that are read as numbers only today."""
_CONDITION = re.compile(rf"""(\[\s*({QUOTED}|[^\[\]"<>=!≠≤≥;:\n]+)\s*[<>=!≠≤≥:])([^\];]*)""")
_DATE_DIGITS = re.compile(r"(?<![\w:+-])(\d{8})(?:\.(\d+))?(?![\w:+-])")


def migrated(workspace: Workspace) -> Workspace:
    """The same work as it would be saved today."""
    old = workspace.data
    if old.table is not None:
        with located(old.table.file.name):
            table = _stated(old.table, workspace.model is not None)
        workspace = _with_table(workspace, table)
    if contents.has_space(workspace):
        workspace = _with_todays_rules(workspace)
    model = workspace.model
    if model is not None and model.kept is not None and model.kept.digest == _old_digest(old, model):
        kept = replace(model.kept, digest=contents.digest(workspace.data, model))
        return replace(workspace, model=replace(model, kept=kept))
    return workspace


def _old_digest(data: Data, source: ModelSource) -> str:
    table, digests = "None", []
    if (own := data.table) is not None:
        table = f"Table(file={own.file!a}, names={own.names!a}, target={own.target!a})"
        digests = [own.file.digest, own.names and own.names.digest]
    text = f"Data(space={data.space!a}, examples={data.examples!a}, table={table})"
    return sha256(f"({text}, {digests!a}, {source.learner!a}, {source.options!a})".encode()).hexdigest()


def _stated(table: Table, has_model: bool) -> Table:
    """The table with whatever must be said for it to be read as it was."""
    sheet = reading.sheet_of(table.file, table.names)
    names = [name for name in sheet.fields if name not in sheet.origin.left_out]
    types, ids = {}, []
    for name in names:
        old = _old_type(name, sheet.fields[name], sheet.context.typed)
        if old is None:
            with suppress(CellError):
                if reading.read_column(sheet, name) is None:
                    continue
            ids.append(name)
        elif type := _type_to_state(sheet, name, old):
            types[name] = type
    if table.target is None and sheet.declared_target is None and names and names[-1] in ids:
        table = replace(table, target="")
    table = with_types(replace(table, ignored=tuple(name for name in ids if name != table.target)), types)
    doubt = reading.class_doubt(reading.read(table).examples) if has_model else None
    return with_types(table, {doubt.column: "words"}) if doubt and doubt.types else table


def _type_to_state(sheet: "Sheet", name: str, old: str) -> str:
    """Nothing if a column is still read as its `old` type, and else the type that brings that back."""
    kind = old.partition(":")[0]
    if old == "empty" or (old == kind and reading.column_of_kind(sheet, name, kind) is not None):
        return ""
    try:
        reading.read_column(sheet.with_types({name: old}), name)
    except AmbiguousColumn as error:  # `4.814 €` had a decimal point, unless its table showed a comma.
        return "number:point" if "number:point" in error.types else ""
    except CellError:
        return ""
    return old


def _old_type(name: str, field: Field, typed: bool) -> str | None:
    """The type that a column was read as, or `empty`, or nothing if it was left out as an id.

    Text in a `typed` source, such as Parquet, was always words.
    """
    declared = declared_column(name, field)
    if declared is not None and declared.attribute.numbers is not None:
        kind = declared.attribute.type_name
        return None if kind == "number" and _was_index(name, declared.numbers()) else kind
    cells = cells_in(field).texts()
    texts = [text for text in cells.items if not means_no_quantity(text)]
    if not texts:
        return "empty"
    has_named_gaps = any(text.lower() in NAMED_MISSING for text in cells.items)
    if declared is None and not typed and (_was_measurement(texts) or not has_named_gaps):
        if _were_numbers(texts):
            numbers = plain_numbers(cells.items)
            return None if numbers is not None and _was_index(name, numbers[cells.codes]) else "number"
        if type := _date_type(texts):
            return type
    return None if _were_names(name, cells.items, len(cells)) else "words"


def _was_measurement(texts: Sequence[str]) -> bool:
    return len(texts) > FEW_WHOLE_NUMBERS or sum("." in text or "," in text for text in texts) > 2


def _were_numbers(texts: Sequence[str]) -> bool:
    has_codes = any(re.fullmatch(r"0[0-9]+|[+-]?[0-9]{16,}", text) for text in texts)
    if has_codes and 2 * sum("." in text or "," in text for text in texts) <= len(texts):
        return False
    if plain_numbers(texts) is not None:
        return True
    units, marks = set(), {".", ","}
    for text in texts:
        if (numeral := split_numeral(text)) is None or numeral.bounded:
            return False
        units.add(numeral.unit)
        marks &= numeral.readings().keys()
    if not units - {""}:
        return bool(marks)
    were_amounts = not any(re.match(_NO_AMOUNT, text) for text in texts)
    return bool(marks) and len(units - {""}) == 1 and were_amounts and _was_measurement(texts)


def _date_type(texts: Sequence[str]) -> str:
    """The type of dates, in which the year never came first with two digits. Other texts have none."""
    has_short_years = False
    for text in texts:
        if re.match(_NO_DATE, text) or (written := split_date(text)) is None:
            return ""
        if not fitting_orders([written]) or {"loose", "months"}.intersection(written.forms):
            return ""
        has_short_years |= max(map(len, written.fields)) < 4
    orders = fitting_orders(open_dates(texts), ("dmy", "mdy"))
    if not orders:
        return ""
    return f"date:{orders[0]}:{_FIRST_YEAR}" if has_short_years else "date"


def _were_names(name: str, words: Sequence[str], rows: int) -> bool:
    if rows >= _ENOUGH_ROWS:
        return len(words) >= _DISTINCT_SHARE * rows
    stems = {word.rstrip("0123456789") for word in words}
    are_numbered = rows > 8 and len(stems) == 1 and stems != {""}
    return len(words) == rows > 2 and (are_numbered or re.fullmatch(_ID_NAME, name) is not None)


def _was_index(name: str, numbers: NDArray[np.float64]) -> bool:
    rows, distinct = len(numbers), np.unique(numbers)
    if rows < 3 or not np.isfinite(distinct).all() or (distinct % 1).any():
        return False
    if re.fullmatch(_ID_NAME, name):
        return len(distinct) >= (_DISTINCT_SHARE * rows if len(distinct) > FEW_WHOLE_NUMBERS else rows)
    is_run = len(distinct) == rows == distinct[-1] - distinct[0] + 1
    if not is_run or re.fullmatch(_MEASURE_NAME, name) or 1800 <= distinct[0] <= 2100:
        return False
    counts_rows, rises = distinct[0] in (0, 1), bool((numbers == distinct).all())
    return (counts_rows or rises) if rows >= _ENOUGH_ROWS else (counts_rows and rises and rows > 8)


def _with_table(workspace: Workspace, table: Table) -> Workspace:
    """The workspace with the migrated table, which its transcript then reads in the same way."""
    options = f", types={dict(table.types)!r}" if table.types else ""
    ignored = f", ignore={list(table.ignored)!r}" if table.ignored else ""
    from_file, from_text = (f"{call}({table.file.name!r}, " for call in ("diav.read_table", "read_sheet"))
    steps, edited = [], False
    for step in workspace.transcript:
        lines = step.python.split("\n")
        if lines[0].startswith(f"examples = {from_file}"):
            lines[0] = f"{lines[0].removesuffix(')')}{options}{ignored})"
            edited = edited and not step.title.startswith("Open")
        elif lines[0].startswith(f"sheet = {from_text}") and len(lines) > 1:
            lines[0] = f"{lines[0].removesuffix(')')}{options})"
            lines[1] = f"{lines[1].removesuffix(')')}{ignored})"
            edited = True
        steps.append(replace(step, python="\n".join(lines)))
    return replace(workspace, data=Data(table=replace(table, edited=edited)), transcript=tuple(steps))


def _with_todays_rules(workspace: Workspace) -> Workspace:
    space = contents.space_of(workspace)
    panes = tuple(
        replace(
            pane,
            outline=_todays_rules(pane.outline, space),
            projections=tuple(_todays_rules(text, space) for text in pane.projections),
        )
        for pane in workspace.panes
    )
    concepts = tuple((name, _todays_rules(text, space)) for name, text in workspace.concepts)
    steps = tuple(replace(step, python=_todays_rules(step.python, space)) for step in workspace.transcript)
    return replace(workspace, concepts=concepts, panes=panes, transcript=steps)


def _todays_rules(text: str, space: Space) -> str:
    """Rules that mean what they did. `(10,30)` listed two numbers, and a date could be `20240131.093`."""

    def condition(match: re.Match[str]) -> str:
        with suppress(DiavError):
            name = unquoted(match[2]) if re.fullmatch(QUOTED, match[2]) else match[2].strip()
            if name in space and space[name].kind is Kind.NUMERIC:
                values = re.sub(r"^\s*\((.*)\)", r"\1", match[3])
                return match[1] + (_DATE_DIGITS.sub(_iso_date, values) if space[name].dated else values)
        return match[0]

    return _CONDITION.sub(condition, text)


def _iso_date(match: re.Match[str]) -> str:
    digits = match[1] + (match[2] or "").ljust(6, "0")[:6]
    try:
        return quantity_text(moment_number(datetime.strptime(digits, "%Y%m%d%H%M%S")))
    except ValueError:
        return match[0]
