"""Lists of names and paths of outputs, as every command takes them."""

import os
from pathlib import Path

from diav.formats.files import STANDARD_INPUT, check_writable
from diav.formats.overwrite import declare_output, note_input

_C45_ENDINGS = (".names", ".data")


def names(text: str) -> list[str]:
    """A list that is written with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def check_outputs(picture: str | None, others: list[str | None], inputs: list[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input.

    `inputs` are those on the command line. Any other file is noted as it is opened.
    """
    if picture not in (None, STANDARD_INPUT):
        from diav.draw.picture import check_picture_path

        check_picture_path(str(picture))
    for path in filter(None, inputs):
        for file in (path, *_parquet_parts(path)):
            note_input(file)
    for path in filter(None, (picture, *others)):
        for file in _files_written(path):
            check_writable(file)
            declare_output(file)


def _parquet_parts(path: str) -> list[str]:
    """The parts of a table that is a folder. pyarrow opens them where Python cannot see it."""
    return [*map(str, Path(path).rglob("*.parquet"))] if os.path.isdir(path) else []


def _files_written(path: str) -> list[str]:
    """A table in C4.5's format is a pair of files, whichever of them is named."""
    if path == STANDARD_INPUT:
        return []
    if Path(path).suffix.lower() in _C45_ENDINGS:
        return [str(Path(path).with_suffix(ending)) for ending in _C45_ENDINGS]
    return [path]
