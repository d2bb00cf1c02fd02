"""The options for a picture, so that each has one name and one meaning."""

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from itertools import chain
from typing import TYPE_CHECKING, Any

from diav.cli.options import names
from diav.core.errors import DiavError

if TYPE_CHECKING:
    from argparse import _ActionsContainer


def add_picture_file(parser: "_ActionsContainer") -> None:
    """Where a picture goes. `parser` may be a group of options."""
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", help="an .svg, .png, .pdf or .html file, or - for the terminal"
    )


def add_picture_options(parser: ArgumentParser) -> None:
    """Options for a diagram."""
    group = parser.add_argument_group("the picture")
    add_picture_file(group)
    group.add_argument(
        "--rows", type=names, metavar="A,B", help="the attributes on the rows, outermost first"
    )
    group.add_argument("--columns", type=names, metavar="C,D", help="the attributes on the columns")
    group.add_argument("--theme", default="colour", help="colour (the default), or the original's grey")
    group.add_argument("--no-grid", dest="grid", action="store_false", help="hide the grid")
    group.add_argument("--title", help="the title")


def picture_options(arguments: Namespace) -> dict[str, Any]:
    """Those options as arguments of a diagram."""
    return {name: getattr(arguments, name) for name in ("rows", "columns", "theme", "grid", "title")}


def add_view_options(parser: ArgumentParser) -> None:
    """Options for a diagram of a large space."""
    group = parser.add_argument_group("large spaces")
    group.add_argument(
        "--arrange",
        action=BooleanOptionalAction,
        help="search for the clearest rows and columns (the default for a table)",
    )
    group.add_argument(
        "--slice",
        metavar="A=V",
        action="append",
        default=[],
        help="hold attributes at values: a=1 or [a=1][b=2]",
    )
    group.add_argument(
        "--window", metavar="ROWS,COLUMNS", help="some rows and columns, as in 0:20,96:128 or 2^29:+20,:"
    )
    group.add_argument(
        "--resolution", metavar="ROWSxCOLUMNS", help="the most pixels, beyond which each shows a share"
    )
    group.add_argument("--pixels", action="store_true", help="write a bare PNG with one pixel per cell")


def view_options(arguments: Namespace) -> dict[str, Any]:
    """The slice, the window and the resolution, where given, as arguments of a diagram."""
    given: dict[str, Any] = {} if arguments.window is None else {"window": arguments.window}
    bracketed = (
        text[1:-1].split("][") if re.fullmatch(r"\[.*\]", text) else [text] for text in arguments.slice
    )
    for text in chain.from_iterable(bracketed):
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or given.setdefault("slice", {}).setdefault(name, value) != value:
            raise DiavError("give each attribute one value, as in --slice a=yes --slice b=2.", "--slice")
    if arguments.resolution is not None:
        if not (sides := re.fullmatch(r"([0-9]{1,9})(?:[x,]([0-9]{1,9}))?", arguments.resolution)):
            raise DiavError("give the rows and the columns of pixels, as in 600x800.", "--resolution")
        given["resolution"] = int(sides[1]), int(sides[2] or sides[1])
    return given
