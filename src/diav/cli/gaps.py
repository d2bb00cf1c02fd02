"""List the most general combinations of values that a table has no row for, and propose rows to try.

A result column is no part of any gap. It is the one that --target names or the file declares, or a
last column that reads as one (result, outcome, pass and fail). Rules learned for it predict failures.

examples:
  diav gaps runs.csv -o gaps.png
  diav gaps runs.csv --next next.csv --strength 3
  diav gaps runs.csv --impossible "[os=mac][compiler=msvc]" --target status --failure crash
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from diav.audit.gap_table import settings_of
from diav.audit.gaps import MOST, Gaps, gaps
from diav.cli.options import check_outputs
from diav.cli.output import Report, terminal_picture
from diav.cli.picture_options import add_picture_file
from diav.cli.table_options import add_table_options, describe_data, file_options
from diav.core.errors import DiavError
from diav.formats.files import STANDARD_INPUT
from diav.formats.table import read_sheet
from diav.formats.write import check_table_path
from diav.jit.kernel import clock
from diav.learn.options import check_count

if TYPE_CHECKING:
    from diav.audit.next_rows import NextRows


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "data", metavar="DATA", help="a table in any format that diav reads, or - for standard input"
    )
    parser.add_argument(
        "--top", type=int, default=10, metavar="N", help="the lines of each list (default: 10)"
    )
    parser.add_argument("--depth", type=int, metavar="N", help="the most columns in a gap (default: up to 4)")
    parser.add_argument(
        "--impossible", metavar="RULES", action="append", default=[], help="what cannot occur; repeatable"
    )
    add_table_options(parser)
    parser.add_argument(
        "--no-target", dest="target", action="store_false", default=None, help="no column is a result"
    )
    group = parser.add_argument_group("the rows to try next")
    group.add_argument("--next", metavar="TABLE", help="save them, as .csv, .xlsx or another format")
    group.add_argument(
        "--strength", type=int, metavar="N", help="cover pairs (2, the default) or triples (3)"
    )
    group.add_argument(
        "--failure", metavar="CLASS", help="the result to look for (default: fail, or the rarest)"
    )
    group = parser.add_argument_group("the picture")
    add_picture_file(group)
    group.add_argument("--theme", default="colour", help="colour (the default) or grey")
    group.add_argument("--title", help="the title")


def run(arguments: Namespace) -> Report:
    """Search, propose, save and draw."""
    check_count("--top", arguments.top)
    check_outputs(arguments.output, [arguments.next], [arguments.data])
    if arguments.next == STANDARD_INPUT:
        raise DiavError("--next writes a file. Name one, such as next.csv, or read the rows from --json.")
    if arguments.next:
        check_table_path(arguments.next)
    sheet = read_sheet(arguments.data, arguments.target, **file_options(arguments))
    examples = settings_of(sheet, arguments.target, arguments.ignore, arguments.keep)

    started = clock()
    found = gaps(
        examples, impossible=arguments.impossible, depth=arguments.depth, most=max(MOST, arguments.top)
    )
    seconds = clock() - started

    taken = "The class column is a result, and no part of any gap. --no-target makes it a setting."
    if examples.target is None:
        taken = "Every column is taken as a setting. If one is a result, name it with --target."
    lines = [*describe_data(examples), taken, "", found.table(arguments.top), ""]
    proposed = _proposed(found, arguments)
    lines += ["--next FILE proposes rows to try."] if proposed is None else _next_lines(proposed, arguments)
    if arguments.output:
        lines.append(_draw(found, proposed, arguments))
    if proposed is not None and arguments.next:
        proposed.save(arguments.next)
        lines.append(f"Saved the rows as {arguments.next}.")
    return Report(
        lines,
        {**_facts(found), "next": None if proposed is None else _next_facts(proposed), "seconds": seconds},
    )


def _proposed(found: Gaps, arguments: Namespace) -> "NextRows | None":
    asked = any(option is not None for option in (arguments.next, arguments.strength, arguments.failure))
    if asked or found.is_small:
        return found.next_rows(2 if arguments.strength is None else arguments.strength, arguments.failure)
    return None


def _next_lines(proposed: "NextRows", arguments: Namespace) -> list[str]:
    lines = ["To try next:", *(f"  {line}" for line in str(proposed).splitlines())]
    lines += [f"{number:>4}  {why}" for number, why in enumerate(proposed.reasons[: arguments.top], 1)]
    if len(proposed) > arguments.top:
        lines.append(f"      and {len(proposed) - arguments.top:,} more")
    if len(proposed) and not arguments.next:
        lines.append("--next FILE saves these rows in full.")
    return lines


def _draw(found: Gaps, proposed: "NextRows | None", arguments: Namespace) -> str:
    from diav.audit.gap_picture import GapPicture

    picture = GapPicture(found, proposed, arguments.theme, arguments.title)
    if arguments.output == STANDARD_INPUT:
        return "\n" + terminal_picture(picture)
    picture.save(arguments.output)
    return f"Drew {arguments.output}."


def _facts(found: Gaps) -> dict[str, Any]:
    examples = found.examples
    return {
        "examples": len(examples),
        "attributes": len(examples.columns),
        "target": None if examples.target is None else examples.target.name,
        "left_out": examples.origin.left_out,
        "depth": found.depth,
        "complete": found.complete,
        "rules": [str(gap) for gap in found],
        "gaps": [
            {"rule": str(gap), "expected": gap.expected, "chance": gap.chance, "surprising": gap.surprising}
            for gap in found
        ],
    }


def _next_facts(proposed: "NextRows") -> dict[str, Any]:
    table = proposed.table
    rows = zip(*(column.words() for column in table.columns), strict=True)
    return {
        "strength": proposed.strength,
        "untested": proposed.untested,
        "covering_rows": proposed.n_covering,
        "lower_bound": proposed.lower_bound,
        "failure": proposed.failure,
        "rows": [dict(zip(table.space.names, row, strict=True)) for row in rows],
    }
