"""Options that several commands share, so that each has one name and one meaning."""

import os
import re
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from diav import registry
from diav.core.errors import DiavError, listing, plural
from diav.core.words import name_text
from diav.formats.files import STANDARD_INPUT, check_writable

if TYPE_CHECKING:
    from argparse import _ActionsContainer

    from diav.core.examples import Examples
    from diav.core.model import Model
    from diav.core.space import Space


def names(text: str) -> list[str]:
    """A list that is written with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def add_file_options(parser: ArgumentParser) -> None:
    """Options for a table that does not speak for itself."""
    group = parser.add_argument_group("reading a table (normally detected)")
    group.add_argument("--header", action="store_const", const=True, help="the first row holds names")
    group.add_argument(
        "--no-header", dest="header", action="store_const", const=False, help="it holds values"
    )
    group.add_argument("--separator", metavar="CHAR", help="the character between cells")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    group.add_argument("--sheet", help="the sheet of a workbook, by name or position")


def file_options(arguments: Namespace) -> dict[str, Any]:
    """Those options as arguments of `read_table`."""
    return {name: getattr(arguments, name) for name in ("header", "separator", "decimal", "sheet")}


def add_table_options(parser: ArgumentParser, target: str = "the class") -> None:
    """Options that choose among a table's columns, and those for reading it."""
    parser.add_argument("--target", metavar="COLUMN", help=f"{target}: a name, or a position counted from 1")
    parser.add_argument(
        "--ignore", metavar="COLUMN", action="append", default=[], help="a column to leave out"
    )
    parser.add_argument(
        "--keep",
        metavar="COLUMN",
        action="append",
        default=[],
        help="a column to use though it looks like an id",
    )
    add_file_options(parser)


def read_data(path: str, arguments: Namespace) -> "Examples":
    """A table, read as the options say."""
    from diav.formats.table import read_table

    return read_table(
        path, arguments.target, ignore=arguments.ignore, keep=arguments.keep, **file_options(arguments)
    )


class Setting(NamedTuple):
    """A space, any examples in it, and whether the space is a table's own."""

    space: "Space"
    examples: "Examples | None"
    is_table: bool


def read_space(path: str, arguments: Namespace) -> Setting:
    """A space file, a model's space or a table's, with the table's examples or those of --examples."""
    from diav.formats.inputs import read_examples, read_space_or_table

    reading = file_options(arguments)
    space, examples = read_space_or_table(path, arguments.target, arguments.ignore, arguments.keep, reading)
    others = getattr(arguments, "examples", None)
    return Setting(space, read_examples(others, space, reading) if others else examples, examples is not None)


def add_trial_options(parser: "_ActionsContainer") -> None:
    """The two ways to hold rows out."""
    parser.add_argument("--test", metavar="FILE", help="a table to measure accuracy on")
    parser.add_argument("--cv", type=int, metavar="K", help="measure accuracy by K-fold cross-validation")


def read_test(arguments: Namespace, training: "Examples") -> "Examples | None":
    """The table that --test names, if any, read as the training table was."""
    from diav.formats.table import read_table

    if not arguments.test:
        return None
    name = training.labels.name
    test = read_table(arguments.test, like=training, decimal=arguments.decimal)
    if test.target is None:
        raise DiavError(f"it has no class column {name!r} to measure against. Add it.", test.origin.source)
    if (test.labelled().labels.like(training.labels.attribute).data >= len(training.classes)).all():
        raise DiavError(
            f"its classes ({listing(test.classes, 4)}) are none of the training table's "
            f"({listing(training.classes, 4)}). Spell them alike.",
            test.origin.source,
        )
    return test


def warn_of_unseen_values(model: "Model", examples: "Examples") -> None:
    """Name each tested column in which most rows have a value that training never had."""
    for attribute in model.tested:
        if attribute.numbers is None:
            column = examples[attribute.name].like(attribute)
            if 2 * (count := int((column.data >= attribute.known_size).sum())) > len(column):
                unseen = listing(column.attribute.values[attribute.known_size :], 4)
                print(
                    f"diav: {examples.origin.source}: in {plural(count, 'row')}, {attribute.name!r} "
                    f"has values that training never had ({unseen}). "
                    f"It had {listing(attribute.values, 4)}.",
                    file=sys.stderr,
                )


def describe_data(examples: "Examples") -> list[str]:
    """What was read, and each choice that was made on the user's behalf."""
    from diav.core.words import value_text

    origin = examples.origin
    lines = [
        f"{origin.source}: {plural(len(examples), 'example')}, {plural(len(examples.columns), 'attribute')}"
    ]
    if examples.target is not None:
        counts = zip(examples.classes, examples.class_weights(), strict=True)
        classes = listing((f"{value_text(label)} ({count:,.10g})" for label, count in counts if count), 8)
        why = f" ({origin.why_target})" if origin.why_target else ""
        lines.append(f"Class column: {name_text(examples.target.name)}{why}. Classes: {classes}")
        if unlabelled := int(examples.target.gaps().sum()):
            lines.append(f"Left out: {plural(unlabelled, 'row')} with no class")
    if origin.left_out:
        lines.append(
            f"Left out: {listing(f'{name_text(name)} ({why})' for name, why in origin.left_out.items())}"
        )
    return lines + [f"Note: {note}" for note in origin.notes]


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


def add_learner_options(
    parser: ArgumentParser, among: Mapping[str, registry.Entry] = registry.LEARNERS
) -> None:
    """The choice of learner, by default the first, and a flag for each of its options. No other is loaded."""
    usual = next(iter(among))
    scout = type(parser)(parser.prog, add_help=False, allow_abbrev=False)
    scout.add_argument("--learner", default=usual)
    chosen = scout.parse_known_args(parser.get_default("words") or [])[0].learner
    choices = "; ".join(f"{name}: {entry.summary}" for name, entry in among.items())
    parser.add_argument("--learner", default=usual, metavar="NAME", help=choices)
    group = parser.add_argument_group(f"the learner {chosen} (for another's options: --learner NAME --help)")
    for option in registry.options(chosen, among):
        words = option.help.replace("%", "%%")
        flag, dest = f"--{option.name.replace('_', '-')}", f"learner_{option.name}"
        if option.name == "ignore":  # The table's option of that name leaves the column unread.
            continue
        if option.type is bool:
            group.add_argument(flag, dest=dest, action=BooleanOptionalAction, default=SUPPRESS, help=words)
            continue
        default = (
            ",".join(map(str, option.default)) or None
            if isinstance(option.default, tuple)
            else option.default
        )
        group.add_argument(
            flag,
            dest=dest,
            action="extend" if option.many else "store",
            type=_reader(option),
            default=SUPPRESS,
            metavar="|".join(option.choices) or {int: "N", float: "X"}.get(option.type, "TEXT"),
            help=words + ("" if default is None else f" (default: {default})"),
        )


def learner_settings(arguments: Namespace) -> dict[str, object]:
    """The learner's options that were given."""
    given = vars(arguments).items()
    settings: dict[str, Any] = {
        name.removeprefix("learner_"): tuple(value) if isinstance(value, list) else value
        for name, value in given
        if name.startswith("learner_")
    }
    if (rules := settings.get("rules")) and ("[" not in rules or os.path.exists(rules)):
        from diav.formats.text import read_text

        settings["rules"] = read_text(rules)
    return settings


def _reader(option: registry.Option) -> Callable[[str], Any]:
    """What makes an option's value of its text. argparse calls a bad one by this function's name."""

    def listed(text: str) -> tuple[Any, ...]:
        return tuple(map(option.type, names(text)))

    def number(text: str) -> float | dict[str, float]:
        if "=" not in text:
            return float(text)
        return {name.strip(): float(value) for name, _, value in (n.rpartition("=") for n in names(text))}

    return listed if option.many else number if option.by_name and option.type is float else option.type
