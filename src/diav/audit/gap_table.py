"""Reading a table whose gaps are wanted: which columns are settings, and which one is a result."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from diav.core.column import Column
from diav.core.examples import Examples
from diav.formats.sheet import Choice, Sheet, Target
from diav.formats.table import read_sheet

FAILURE = r"(?i)fail(s|ed|ure)?|error|crash(ed)?"
_SUCCESS = r"(?i)pass(es|ed)?|success|ok"
_RESULT_NAME = r"(?i)(.*[\W_])?(result|outcome|verdict|pass(ed)?|fail(ed|ure)?|success)|class|label|target"


def settings_table(source: Any, target: Target = None) -> Examples:
    """Examples from a path, a frame or an array. Examples stay as they are unless `target` is given."""
    if not isinstance(source, Examples):
        return settings_of(read_sheet(source, target), target)
    if target is None:
        return source
    columns = (*source.columns, *([] if source.target is None else [source.target]))
    fields = {column.name: column for column in columns}
    origin = replace(source.origin, left_out={})
    sheet = Sheet(fields, origin, source.name, weights=source.weights, counts=source.counts)
    return sheet.examples(target, keep=fields)


def settings_of(
    sheet: Sheet, target: Target, ignore: Iterable[Choice] = (), keep: Iterable[Choice] = ()
) -> Examples:
    """A sheet's examples. Unless a result is named or declared, the last column is one only if it says so.

    A learner must have a class, so it takes the last column. Here that would hide a setting's gaps.
    """
    if target is not None or sheet.declared_target is not None:
        return sheet.examples(target, ignore, keep)
    examples = sheet.examples(False, ignore, keep)
    if len(examples.columns) < 2 or not _is_result(last := examples.columns[-1]):
        return examples
    examples = sheet.examples(last.name, ignore, keep)
    return replace(examples, origin=replace(examples.origin, why_target="the last column reads as one"))


def _is_result(column: Column) -> bool:
    """By its name, or by values such as `pass` with `fail`. One of those alone may be a setting's."""
    values = column.attribute.values
    both = all(any(re.fullmatch(words, value) for value in values) for words in (FAILURE, _SUCCESS))
    return both or re.fullmatch(_RESULT_NAME, column.name) is not None
