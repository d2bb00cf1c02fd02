"""Keeps a command's outputs from replacing its inputs, or each other.

A command declares its outputs before any work. Its inputs are not all known then: a table has its `.names`,
a program its includes, and a user's module whatever it loads. So Python's audit event `open` (PEP 578)
notes each file as it is opened, and one that is also an output stops the command there.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from stat import S_ISREG
from typing import IO, Any

from diav.core.errors import DiavError

_Path = str | os.PathLike[str]
_Identity = tuple[int, int] | str
"""A file's device and inode, which all links to it share. One that has none goes by its real path."""


@dataclass
class _Ledger:
    kept: set[_Identity] = field(default_factory=set)
    """The files that have been read or written."""
    outputs: dict[_Identity, str] = field(default_factory=dict)
    """The files that are still to be written, as the user named them."""
    refusal: DiavError | None = None

    def refuse(self, output: str) -> None:
        message = "this command already reads or writes that file. Choose another path."
        self.refusal = self.refusal or DiavError(message, output)
        raise self.refusal

    def add_input(self, identity: _Identity | None) -> None:
        if identity is not None:
            self.kept.add(identity)
            if identity in self.outputs:
                self.refuse(self.outputs[identity])


_ledger: _Ledger | None = None


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Run one command. Outside this block, the other functions here do nothing."""
    global _ledger
    _watch_opens()
    _ledger = ledger = _Ledger()
    try:
        if (identity := _stream_identity(sys.stdout)) is not None:
            ledger.outputs[identity] = "standard output"
        yield
    finally:
        _ledger = None
        if ledger.refusal:  # A reader that tries several files, or a user's module, may have caught it.
            raise ledger.refusal from None


def note_input(path: _Path) -> None:
    """Protect a file early, or one that a compiled library opens. Refuse if it is an output."""
    if ledger := _ledger:
        ledger.add_input(_identity(path))


def note_input_stream(stream: IO[Any]) -> None:
    """Protect the file that the shell has redirected to a stream."""
    if ledger := _ledger:
        ledger.add_input(_stream_identity(stream))


def declare_output(path: _Path) -> None:
    """Refuse a path that is an input or another output. From now on, refuse to read it."""
    if ledger := _ledger:
        identity = _identity(path) or _real_path(path)
        if identity in ledger.kept or identity in ledger.outputs:
            ledger.refuse(os.fspath(path))
        ledger.outputs[identity] = os.fspath(path)


@contextmanager
def replacing(path: _Path) -> Iterator[None]:
    """The last check, around writing. Only now can it see that `A.csv` and `a.csv` are one new file."""
    if (ledger := _ledger) is None:
        yield
        return
    identity = _identity(path) or _real_path(path)
    if ledger.refusal or identity in ledger.kept:
        ledger.refuse(os.fspath(path))
    yield
    ledger.outputs.pop(identity, None)  # The system may give the old inode to any new file.
    ledger.add_input(_identity(path))


@cache
def _watch_opens() -> None:
    """A hook cannot be removed, so it is added once."""
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or _ledger is None:
        return
    path, _, flags = arguments
    if isinstance(path, int) or flags & os.O_WRONLY:
        return
    note_input(path := os.fsdecode(path))
    if path.endswith(".pyc"):  # An import opens only the bytecode, if that is up to date.
        try:
            source = source_from_cache(path)
        except ValueError:
            return
        note_input(source)


def _identity(path: _Path) -> _Identity | None:
    """`None` if there is no ordinary file. The text may be a rule or a column's name, and no path at all."""
    with suppress(OSError, ValueError):
        if S_ISREG((status := os.stat(path)).st_mode):
            # Some file systems on Windows have no inode numbers, and report 0.
            return (status.st_dev, status.st_ino) if status.st_ino else _real_path(path)
    return None


def _stream_identity(stream: IO[Any]) -> _Identity | None:
    with suppress(OSError, ValueError):
        if S_ISREG((status := os.fstat(stream.fileno())).st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def _real_path(path: _Path) -> str:
    return os.path.normcase(os.path.realpath(path))
