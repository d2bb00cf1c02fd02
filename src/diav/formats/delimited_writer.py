"""Writing CSV and TSV, quoted as RFC 4180 asks, in which no text can run as a formula."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from diav.core.column import Column
from diav.formats.cells import Cells, Field, distinct_names, is_formula
from diav.formats.join import joined_rows

if TYPE_CHECKING:
    from diav.formats.arrow_column import ArrowColumn

_RUNS = r"^\s*(=.|[-+@].*([A-Za-z0-9]\(|[|!]))"
"""A formula that can call something. A phone number or a negative amount cannot."""


def delimited_text(fields: Mapping[str, Field], separator: str, header: Sequence[str] = ()) -> Iterator[str]:
    """A header and rows, in pieces. A cell from a file of text stays as it was, unless it could run.

    `header` has the names as their source gave them, which may be empty or repeated.
    """
    special = '[",;|\t\r\n]' if len(fields) > 1 else '[",;| \t\r\n]'
    needs_quotes = re.compile(special).search

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def spell(text: str) -> str:
        return quoted(f"'{text}" if is_formula(text) else text)

    def copy(text: str) -> str:
        return quoted(f"'{text}" if _could_run(text) else text)

    def prepared(field: Field) -> Field:
        if isinstance(field, Column):
            return field
        if not isinstance(field, Cells) and (texts := _arrow_texts(field, special)) is not None:
            return texts
        cells = field.cells().texts()
        return replace(cells, items=[*map(copy if cells.untyped else spell, cells.items)])

    given = dict(zip(distinct_names(header), header, strict=True))
    yield separator.join(spell(given.get(name, name)) for name in fields) + "\n"
    yield from joined_rows([*map(prepared, fields.values())], spell, separator)


def _could_run(text: str) -> bool:
    return re.match(_RUNS, text, re.DOTALL) is not None and not re.fullmatch(r"[-+0-9(). ]+", text)


def _arrow_texts(field: "ArrowColumn", special: str) -> "ArrowColumn | None":
    """The text of each cell, if Arrow can give it without a Python object for each."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from diav.formats import arrow

    kind, array = field.array.type, field.array
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if field.period or not (field.is_text or is_number or pa.types.is_timestamp(kind)):
        return None
    nothing, quote = arrow.from_words(["", '"'])
    texts = pc.coalesce(array.cast(pa.large_string()), nothing)
    if pa.types.is_timestamp(kind):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00(\.0+)?$)|\.0+($|[-+Z])", r"\3")
    if not field.is_text:
        return replace(field, array=texts)

    letters = replace(field, array=texts).letters()
    if re.search("[=@(|!]" if field.untyped else "[-+=@]", letters):
        suspects = pc.match_substring_regex(texts, f"(?s){_RUNS}" if field.untyped else r"^['\s]*[-+=@]")
        if pc.any(suspects).as_py():
            return None
    if re.search(special, letters):
        doubled = pc.replace_substring(texts, '"', '""')
        in_quotes = pc.binary_join_element_wise(quote, doubled, quote, nothing)
        texts = pc.if_else(pc.match_substring_regex(texts, special), in_quotes, texts)
    return replace(field, array=texts)
