"""Open the workbench in the browser, on some files or on the built-in examples.

A FILE is a space, a table, examples, rules, a projection, a model, a demo or a saved workspace.
The same command reopens the work where it stopped. Ctrl-C stops the server.

examples:
  diav open
  diav open table.csv
  diav open table.csv --type zip=words
  diav open robots.rs robots-training.examples robots-target.rules
"""

import sys
import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from diav.cli.output import Report, print_report
from diav.cli.table_options import add_type_option, stated_types
from diav.core.errors import located
from diav.formats.files import read_bytes


def configure(parser: ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument("files", metavar="FILE", nargs="*", help="a file to open")
    add_type_option(parser)
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port (default: any free one)")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="just print the address")
    parser.add_argument("--fresh", action="store_true", help="do not reopen earlier work")


def with_partners(named: list[str]) -> list[Path]:
    """The files, and the other half of any C4.5 pair, which `diav learn` would read too."""
    paths = list(map(Path, named))
    for path in tuple(paths):
        if sum(other.stem == path.stem and _is_c45(other) for other in paths) > 1 or not _is_c45(path):
            continue
        from diav.formats.c45 import data_beside, names_beside

        if path.suffix.lower().endswith("names"):
            with located(str(path)):
                paths.append(data_beside(path))
        elif found := names_beside(path):
            paths.append(found[0])
    return paths


def _is_c45(path: Path) -> bool:
    from diav.formats.delimited import HEADERLESS_ENDINGS

    return path.suffix.lower().endswith((*HEADERLESS_ENDINGS, "names"))


def run(arguments: Namespace) -> Report:
    """Print the address, and serve until Ctrl-C."""
    from diav.workbench.autosave import Autosave
    from diav.workbench.server import Server
    from diav.workbench.session import Session
    from diav.workbench.workspace import File

    files = [File(path.name, read_bytes(path)) for path in with_partners(arguments.files)]
    types = stated_types(arguments)
    session = Session(files, Autosave(files, types=types), arguments.fresh, types)
    server = Server(session, arguments.port)
    lines = [f"The workbench is at {server.address}", *session.state["notices"], "Ctrl-C stops it."]
    print_report(Report(lines, {"address": server.address, "port": server.port}), arguments.json)
    sys.stdout.flush()
    if arguments.browser:
        import webbrowser

        threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.serve_until_stopped()
    return Report([], {})
