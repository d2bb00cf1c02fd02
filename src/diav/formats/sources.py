"""Tells a sheet's `Source` where its content can be had again."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from diav.core.source import Source
from diav.formats.files import STANDARD_INPUT, FilePath, files_at
from diav.formats.sheet import Sheet


def with_file(sheet: Sheet, path: FilePath, data: bytes | None = None) -> Sheet:
    """A sheet that was read from a path. Its bytes are kept only if they came once, as through a pipe."""
    if sheet.source is None:
        return sheet
    if path == STANDARD_INPUT or not (os.path.isfile(path) or os.path.isdir(path)):
        return replace(sheet, source=replace(sheet.source, content=data))
    return replace(sheet, source=replace(sheet.source, content=Path(path).resolve(), stamp=stamp_of(path)))


def with_frame(sheet: Sheet, frame: Any) -> Sheet:
    """A sheet that was made of a table in memory. It has a source if that is a data frame."""
    if hasattr(type(frame), "iloc"):
        frame = frame.copy(deep=False)  # The user may go on to add and drop columns.
    elif not hasattr(type(frame), "to_pandas"):
        return sheet
    places = {name: at for at, name in enumerate(sheet.fields)}
    return replace(sheet, source=Source("frame", places, len(sheet), frame))


def stamp_of(path: FilePath) -> tuple[int, ...]:
    """Numbers that change when a file, or any in a folder, does."""
    statuses = map(os.stat, files_at(path))
    return tuple(number for status in statuses for number in (status.st_size, status.st_mtime_ns))
