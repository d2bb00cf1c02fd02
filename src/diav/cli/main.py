"""The `diav` command: finds the subcommand, runs it, and turns bad input into one message.

This uses argparse, since importing Typer and Rich alone takes longer than importing NumPy.
"""

import argparse
import sys
from contextlib import nullcontext
from importlib import import_module

import diav
from diav.cli.jobs import jobs_of
from diav.cli.output import drop_unwritten, prepare_streams, print_report, say, showing_progress
from diav.cli.parser import Parser
from diav.cli.stopping import stopping_at_ctrl_c
from diav.core.errors import DiavError
from diav.formats.overwrite import protecting_inputs

COMMANDS = {
    "learn": "learn rules or another model from a table, and draw it",
    "predict": "apply a saved model to a table",
    "evaluate": "measure a learner on rows that it has not seen",
    "show": "draw a space with examples, concepts and their errors",
    "concept": "combine, minimise and save concepts",
    "star": "show the STAR method of AQ step by step",
    "explain": "draw where any model says what, on a real table",
    "compare": "draw several models side by side, with their errors",
    "gaps": "find the combinations that a table lacks, and the rows to try next",
    "cluster": "form a hierarchy of concepts from a table, and fill its gaps",
    "progol": "learn a logic program from a Progol or Aleph task",
    "rincon": "learn intermediate concepts that make a relational theory quicker to match",
    "subdue": "discover substructures in graphs and molecules",
    "graphs": "find patterns in graphs, classify or tabulate by them, or convert graphs",
    "open": "open the workbench in the browser",
}
"""Each has a module here, with `configure(parser)` and `run(arguments) -> Report`."""

_EXAMPLES = """examples:
  diav learn table.csv -o rules.png
  diav show robots.rs --truth robots-target.rules --learned "[hs=round][jc=red]"

`diav COMMAND --help` lists a command's options."""


def main() -> None:
    """Run the command line, and exit with 0, 2 for bad input, or 130 after Ctrl-C."""
    with stopping_at_ctrl_c():
        prepare_streams()
        # After a failed save, a library's clean-up fails too, and would print a traceback for it.
        sys.unraisablehook = lambda _: None
        try:
            status = run(sys.argv[1:])
        except BrokenPipeError:  # Whoever was reading has seen enough.
            status = 0
        finally:
            drop_unwritten()
    sys.exit(status)


def run(words: list[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        arguments = _parser(words).parse_command(words or ["--help"])
        # The workbench writes only its own saved work, which it also reads.
        protection = nullcontext() if words[0] == "open" else protecting_inputs()
        with protection, showing_progress(), jobs_of(arguments):
            report = arguments.run(arguments)
        print_report(report, arguments.json)
    except DiavError as error:
        say(str(error))
        return 2
    except MemoryError:
        say("out of memory. Use fewer rows or columns, or a larger machine.")
        return 2
    return 0


def _parser(words: list[str]) -> Parser:
    """The parser, with the options of just the chosen command, so that no other is imported."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = Parser(
        "diav",
        description="Learn concepts that people can read, and draw what any learner has learned.",
        epilog=_EXAMPLES,
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"diav {diav.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout, allow_abbrev=False)
        if words[:1] == [name]:
            module = import_module(f"diav.cli.{name}")
            command.description, _, command.epilog = str(module.__doc__).partition("\n\n")
            command.set_defaults(words=words)  # Which options there are may depend on others.
            module.configure(command)
            command.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
            command.set_defaults(run=module.run, parser=command)
    return parser
