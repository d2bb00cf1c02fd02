"""What a command prints: its report on standard output, and its progress on standard error."""

import io
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from diav.core.errors import DiavError
from diav.jit.progress import watching

if TYPE_CHECKING:
    from diav.draw.picture import Picture

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_PAINTED = r"\x1b\[48;2;[0-9;]+m[^\x00-\x1f\x7f-\x9f]*\x1b\[0m"


class Report(NamedTuple):
    """A command's result, for people and for programs."""

    lines: list[str]
    data: dict[str, Any]


def prepare_streams() -> None:
    """Let any text be printed, whatever the console's encoding, and even with no console.

    What goes to a file or a pipe is UTF-8, like every file that diav writes. On Windows, Python would use
    the ANSI code page.
    """
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def drop_unwritten() -> None:
    """Flush both streams. Python would try a failing one again as it exits, and change the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_report(report: Report, as_json: bool) -> None:
    """Print one form of a report."""
    if as_json or report.lines:
        text = json.dumps(report.data) if as_json else _harmless("\n".join(report.lines), _coloured())
        try:
            print(text, flush=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise DiavError(f"cannot be written: {error.strerror}.", "standard output") from None


def say(message: str, end: str = "\n") -> None:
    """Print on standard error. Work goes on if nobody reads it."""
    with suppress(OSError):
        print(f"diav: {_harmless(message)}", end=end, file=sys.stderr, flush=True)


def _harmless(text: str, colours: bool = False) -> str:
    """The text with whatever a terminal would act on spelled out, apart from a picture's colours."""
    pattern = f"{_PAINTED}|{_CONTROL}" if colours else _CONTROL
    return re.sub(pattern, lambda found: found[0] if found[0][1:] else ascii(found[0])[1:-1], text)


def _coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def terminal_picture(picture: "Picture") -> str:
    """A picture as text, in colour if it goes to a terminal."""
    return picture.text(_coloured(), terminal_width())


def with_picture(result: "Picture", output: str | None) -> list[str]:
    """A result's text, having saved any picture of it. For the terminal, the picture instead."""
    if output == "-":
        return [terminal_picture(result)]
    if not output:
        return [str(result)]
    result.save(output)
    return [str(result), "", f"Drew {output}."]


def terminal_width() -> int:
    """The columns that a line may take."""
    return shutil.get_terminal_size((120, 40)).columns


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show reports of work that lasts: on one line of a terminal, or now and then in a log."""
    terminal = sys.stderr.isatty()
    started = time.monotonic()
    due = started + (1 if terminal else 30)
    shown = False

    def show(activity: str, share: float | None) -> None:
        nonlocal due, shown
        if (now := time.monotonic()) >= due:
            due, shown = now + (0.1 if terminal else 30), True
            line = f"{activity}{'' if share is None else f', {share:.0%}'}, {now - started:.0f} s"
            say(line, "\x1b[K\r" if terminal else "\n")

    try:
        with watching(show):
            yield
    finally:
        if shown and terminal:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
