"""Reading and writing whole files, with errors that a user can act on."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from diav.core.errors import DiavError
from diav.formats.overwrite import note_input_stream, replacing

FilePath = str | os.PathLike[str]
STANDARD_INPUT = "-"
BINARY_TABLES = (".xlsx", ".xls", ".ods", ".parquet")

_drafts: set[Path] = set()


def source_name(path: FilePath) -> str:
    """A file as messages name it."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def files_at(path: FilePath) -> list[Path]:
    """The ordinary file at a path, or all those in a folder, in order."""
    return sorted(filter(os.path.isfile, Path(path).rglob("*") if os.path.isdir(path) else [Path(path)]))


def read_bytes(path: FilePath) -> bytes:
    """A file's content. `-` is standard input."""
    if path == STANDARD_INPUT:
        note_input_stream(sys.stdin)
    try:
        return sys.stdin.buffer.read() if path == STANDARD_INPUT else Path(path).read_bytes()
    except OSError as error:
        raise DiavError(f"cannot be read: {error.strerror}. Check the path.", source_name(path)) from None


def _unwritable(path: FilePath, reason: object, full: bool = False) -> DiavError:
    remedy = "Make room, or choose another disk" if full else "Choose another path"
    return DiavError(f"cannot be written: {reason}. {remedy}.", os.fspath(path))


def check_writable(path: FilePath) -> None:
    """Refuse an output path before any work is spent on it."""
    try:
        obstacle = _obstacle(Path(path))
    except (OSError, RuntimeError) as error:  # A name too long, a closed folder, or a loop of links.
        obstacle = getattr(error, "strerror", None) or str(error)
    if obstacle:
        raise _unwritable(path, obstacle)


def _obstacle(path: Path) -> str | None:
    target = path.resolve()
    if target.is_dir():
        return "it is a folder"
    if not target.parent.is_dir():
        return f"the folder {path.parent} does not exist"
    if target.exists() and not target.is_file():
        return "it is not an ordinary file"
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        return "permission denied"
    return None


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """Write a file atomically: it is replaced when the block ends, or not at all."""
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".diav-{os.urandom(6).hex()}.tmp")
    try:
        _drafts.add(draft)
        with replacing(path):
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
        raise _unwritable(path, error.strerror or error, full) from None
    finally:
        _discard(draft)


def discard_drafts() -> None:
    """Remove what is half written, for a process that is about to end without unwinding."""
    for draft in _drafts.copy():
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


def write_text(path: FilePath, text: str) -> None:
    """Write text as UTF-8, atomically."""
    with writing(path) as file:
        file.write(text.encode())
