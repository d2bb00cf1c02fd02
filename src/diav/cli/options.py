"""Lists of names and paths of outputs, as every command takes them."""

import os

from diav.core.errors import DiavError
from diav.formats.files import STANDARD_INPUT, check_writable


def names(text: str) -> list[str]:
    """A list that is written with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def check_outputs(picture: str | None, others: list[str | None], inputs: list[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    if picture not in (None, STANDARD_INPUT):
        from diav.draw.picture import check_picture_path

        check_picture_path(str(picture))
    taken = {os.path.realpath(path) for path in inputs if path}
    for path in (picture, *others):
        if path and path != STANDARD_INPUT:
            check_writable(path)
            if os.path.realpath(path) in taken:
                raise DiavError("this command already reads or writes that file. Choose another path.", path)
            taken.add(os.path.realpath(path))
