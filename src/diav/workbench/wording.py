"""An error's message for the page, where a remedy is a control and never a command-line option."""

from diav.core.errors import DiavError
from diav.formats.column_types import AmbiguousColumn

_TARGET_OPTION = "name the class column with --target (target= in Python)"


def page_message(error: DiavError) -> str:
    """The cause, with a remedy that the page offers."""
    if isinstance(error, AmbiguousColumn):
        return f"{error.doubt} Correct the file, or open it as a table of its own to state the type."
    return error.message.replace(_TARGET_OPTION, "pick another column under Class")
