"""All commands look and fail alike."""

import re
import shlex
from argparse import _SubParsersAction
from collections import defaultdict
from pathlib import Path

import openpyxl
import pytest

from diav import registry
from diav.cli import main


def parsers(name):
    """A command's parser, and those of its actions."""
    (commands,) = (a for a in main._parser([name])._actions if isinstance(a, _SubParsersAction))
    own = commands.choices[name]
    return [own, *(p for a in own._actions if isinstance(a, _SubParsersAction) for p in a.choices.values())]


ALL = [parser for name in main.COMMANDS for parser in parsers(name)]


@pytest.mark.parametrize("parser", [main._parser([]), *ALL], ids=lambda parser: parser.prog)
def test_every_help_has_an_example_that_parses(parser):
    examples = re.findall(rf"(?m)^  ({parser.prog}\b.*)", parser.format_help().partition("example")[2])
    assert examples
    for _, *words in map(shlex.split, examples):
        assert main._parser(words).parse_command(words).run


def test_a_flag_takes_the_same_type_everywhere():
    types = defaultdict(set)
    for action in (action for parser in ALL for action in parser._actions):
        for flag in action.option_strings:
            types[flag].add((action.nargs == 0, action.type if action.type in (int, float) else str))
    assert [flag for flag, found in types.items() if len(found) > 1] == []


@pytest.mark.parametrize("parser", ALL, ids=lambda parser: parser.prog)
def test_the_output_is_always_o_and_output(parser):
    flags = [action.option_strings for action in parser._actions if "-o" in action.option_strings]
    assert flags in ([], [["-o", "--output"]])


@pytest.mark.parametrize(
    ("command", "name"),
    [*(("learn", n) for n in registry.LEARNERS), *(("cluster", n) for n in registry.FORMERS)],
)
def test_a_learners_options_are_flags_of_the_same_name(command, name, capsys):
    with pytest.raises(SystemExit):
        main.run([command, "--learner", name, "--help"])
    flags = set(re.findall(r"--([\w-]+)", capsys.readouterr().out.replace("-\n", "-")))
    assert {
        option.name.replace("_", "-")
        for option in registry.options(name, registry.LEARNERS | registry.FORMERS)
    } <= flags


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("learn t.csv --maxstr 3", "did you mean --maxstar?"),
        ("learn t.csv --trees 3", "for this learner"),
        ("learn t.csv --maxstar many", "--maxstar: invalid int value"),
        ("learn my table.csv", "Put quotes"),
        ("learn t.csv --learner", "expected one argument"),
        ("learn", "required: DATA"),
        ("lern t.csv", "invalid choice"),
    ],
)
def test_a_mistake_gets_one_line(cli, line, words):
    assert words in cli(line, 2)


@pytest.mark.parametrize(
    "line", ["learn", "show", "star", "concept", "compare --learners aq,tree --cv 2", "compare [a=x] [b=u]"]
)
def test_every_command_that_reads_a_table_takes_its_options(cli, line):
    rows = [
        ["a", "b", "class"],
        *[["x", "u", "yes"], ["y", "u", "no"], ["x", "v", "yes"], ["y", "v", "no"]] * 2,
    ]
    book = openpyxl.Workbook()
    for row in [["c", "class"], ["p", "yes"], ["q", "no"]]:
        book.active.append(row)
    second = book.create_sheet("second")
    for row, note in zip(rows, ["note", *"mnmmnnmn"], strict=True):
        second.append([note, *row])
    book.save("t.xlsx")
    Path("t.csv").write_text("\n".join(map(",".join, rows)))
    command, _, rest = line.partition(" ")
    plain, chosen = (
        re.sub(
            r"\d\.\d\d( s|\n)|t\.(csv|xlsx)|(?m:^(Left out|Note).*\n)", "", cli(f"{command} {table} {rest}")
        )
        for table in ("t.csv", "t.xlsx --sheet second --ignore note")
    )
    assert plain == chosen
