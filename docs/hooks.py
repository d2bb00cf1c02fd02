"""What MkDocs adds to the pages: the README, the changelog, and each command's own help."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import griffe
from mkdocs.structure.files import File, Files

import diav
from diav.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
BORROWED = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "LICENSE": "licence.txt"}


def on_files(files: Files, config: Any) -> Files:
    """Take in the pages that stand beside docs/."""
    for name, page in BORROWED.items():
        files.append(File.generated(config, page, content=(ROOT / name).read_text(encoding="utf-8")))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Point links at those pages' new places, and give the page of commands every option."""
    for name, place in BORROWED.items():
        markdown = re.sub(rf"\]\((\.\./)?{name}", f"]({place}", markdown)
    if page.file.src_uri == "commands.md":
        markdown += "".join(f"\n## diav {name}\n\n```text\n{_help(name)}```\n" for name in COMMANDS)
    return markdown.replace("](docs/", "](")


def _help(command: str) -> str:
    words = [sys.executable, "-X", "utf8", "-m", "diav", command, "--help"]
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout


class Readable(griffe.Extension):
    """Makes the API reference read as `help()` does."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        """Set a docstring's doctest as code. Markdown would take `>>>` for a quotation."""
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", obj.docstring.value)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """Show each default's value, where the source has the name of a constant."""
        for name in diav.__all__:
            if callable(public := getattr(diav, name)):
                for parameter in pkg[name].parameters:
                    live = inspect.signature(public).parameters.get(parameter.name)
                    if live and isinstance(live.default, int | float | str | tuple | None):
                        parameter.default = repr(live.default)
