"""The options for reading a table, and what a command says of the table that it read."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any, NamedTuple

from diav.core.errors import DiavError, listing, plural
from diav.core.words import name_text
from diav.formats.column_types import TYPES

if TYPE_CHECKING:
    from argparse import _ActionsContainer

    from diav.core.examples import Examples
    from diav.core.model import Model
    from diav.core.space import Space
    from diav.formats.sheet import Target


_ENOUGH_ROWS = 20
"""In fewer rows, a tested value is often absent by chance."""


def add_file_options(parser: ArgumentParser) -> None:
    """Options for a table that does not speak for itself."""
    group = parser.add_argument_group("reading a table (normally detected)")
    group.add_argument("--header", action="store_const", const=True, help="the first row holds names")
    group.add_argument(
        "--no-header", dest="header", action="store_const", const=False, help="it holds values"
    )
    group.add_argument("--separator", metavar="CHAR", help="the character between cells")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    add_type_option(group)
    group.add_argument("--sheet", help="the sheet of a workbook, by name or position")


def add_type_option(parser: "_ActionsContainer") -> None:
    """The option that states a column's type."""
    parser.add_argument(
        "--type",
        dest="types",
        metavar="COLUMN=TYPE",
        action="append",
        default=[],
        help=f"a column's type: {', '.join(TYPES)}",
    )


def file_options(arguments: Namespace) -> dict[str, Any]:
    """Those options as arguments of `read_table`."""
    options = {name: getattr(arguments, name) for name in ("header", "separator", "decimal", "sheet")}
    return options | {"types": stated_types(arguments)}


def stated_types(arguments: Namespace) -> dict[str, str]:
    """Each column that --type names, with its type."""
    if malformed := [text for text in arguments.types if "=" not in text]:
        raise DiavError(f"--type {malformed[0]} names no type. Write it as COLUMN=TYPE, such as zip=words.")
    return dict(text.rsplit("=", 1) for text in arguments.types)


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


def add_weight_options(parser: ArgumentParser) -> None:
    """Options for a table whose rows do not all count alike."""
    parser.add_argument("--weights", metavar="COLUMN", help="the column that says how much each row matters")
    parser.add_argument("--row-counts", metavar="COLUMN", help="the column that says how often each was seen")


def read_data(path: str, arguments: Namespace) -> "Examples":
    """A table, read as the options say."""
    from diav.formats.table import read_table

    columns = {"weights": vars(arguments).get("weights"), "counts": vars(arguments).get("row_counts")}
    options = columns | file_options(arguments)
    return read_table(path, arguments.target, ignore=arguments.ignore, keep=arguments.keep, **options)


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


def read_test_table(path: str, training: "Examples", decimal: str | None = None) -> "Examples":
    """A table of further examples, read as the training table was, and with the same weights and counts."""
    from diav.formats.table import read_sheet

    classes = [] if training.target is None else [training.target.attribute]
    target: Target = classes[0].name if classes else False
    sheet = read_sheet(path, target, like=training, decimal=decimal, every_row=False)
    column_for = {role: name for name, role in training.origin.left_out.items() if name in sheet.fields}
    sheet = sheet.weighted(column_for.get("weight"), column_for.get("count"))
    return sheet.examples(target, attributes=[*training.space, *classes])


def read_test(arguments: Namespace, training: "Examples") -> "Examples | None":
    """The table that --test names, if any, read as the training table was."""
    if not arguments.test:
        return None
    name = training.labels.name
    test = read_test_table(arguments.test, training, arguments.decimal)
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
    """Name each tested column in which most rows have a value that training never had.

    A saved model knows only the values that it tests, so it can tell only that no row has one.
    """
    for attribute in model.tested:
        if attribute.numbers is not None:
            continue
        column, other = examples[attribute.name].like(attribute), attribute.word_format.other
        listed = [value for value in attribute.values if value != other]
        count = int((column.data >= len(listed)).sum())
        if other is None and 2 * count > len(column):
            unseen = listing(sorted(column.attribute.values[len(listed) :]), 4)
            finding = f"in {plural(count, 'row')}, {attribute.name!r} has values that training never had"
            finding += f" ({unseen}). It had {listing(listed, 4)}."
        elif listed and count == len(column) >= _ENOUGH_ROWS:
            finding = f"in no row has {attribute.name!r} a value that the model tests ({listing(listed, 4)})."
        else:
            continue
        print(f"diav: {examples.origin.source}: {finding}", file=sys.stderr)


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
