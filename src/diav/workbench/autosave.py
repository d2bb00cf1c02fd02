"""Keeping the work in the user's state folder, so that stopping the server loses none of it.

Each line of work has a folder, named after the files that began it. A server locks the folder that
it writes, and one that resumes nothing takes a new folder, so none writes over another's work.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from diav.core.errors import DiavError, located
from diav.formats.files import read_bytes, write_text, writing
from diav.formats.text import read_text
from diav.workbench.document import parse_workspace, workspace_text
from diav.workbench.workspace import File, Workspace

_SAVED = "workspace.json"


class Autosave:
    """The saved work of one server that was started on some files, with `types` for some columns."""

    def __init__(
        self, files: Sequence[File], root: Path | None = None, types: Mapping[str, str] | None = None
    ) -> None:
        self.root = root or user_state_path("diav", appauthor=False) / "workbench"
        named = repr([*((file.name, file.digest) for file in files), *sorted((types or {}).items())])
        self._key = sha256(named.encode()).hexdigest()[:16] if files or types else "any"
        self._folder: Path | None = None
        self._lock: FileLock | None = None

    def resume(self) -> Workspace | None:
        """The latest work on the same files, or on any if there are none, that no other server has open."""
        pattern = "*" if self._key == "any" else f"{self._key}-*"
        saved = sorted(self.root.glob(f"{pattern}/{_SAVED}"), key=lambda path: -path.stat().st_mtime_ns)
        for path in saved:
            with suppress(Timeout):
                self._take(path.parent)
                with located(str(path)):
                    workspace = parse_workspace(read_text(path), self._unpack)
                if not path.parent.name.startswith(self._key):
                    self.release()  # It stays as it is, for whoever opens those files again.
                return workspace
        return None

    def save(self, workspace: Workspace) -> None:
        """Write the work atomically. A table is written once, beside it."""
        if self._folder is None:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            (new := self.root / f"{self._key}-{os.urandom(6).hex()}").mkdir(0o700)
            self._take(new)
        assert self._folder is not None
        folder, used = self._folder, set()

        def pack(file: File) -> str:
            used.add(path := folder / f"{file.digest}.bin")
            if not path.exists():
                with writing(path) as copy:
                    copy.write(file.data)
            return file.digest

        write_text(folder / _SAVED, workspace_text(workspace, pack))
        for path in set(folder.glob("*.bin")) - used:
            path.unlink()

    def release(self) -> None:
        """Leave the folder as it is. A later save takes a new one."""
        if self._lock is not None:
            self._lock.release()
        self._folder = self._lock = None

    def _take(self, folder: Path) -> None:
        lock = FileLock(folder / "lock", timeout=0, thread_local=False)
        lock.acquire()
        self._folder, self._lock = folder, lock

    def _unpack(self, digest: str) -> bytes:
        if self._folder is None or not re.fullmatch("[0-9a-f]{64}", digest):
            raise DiavError("it names a file that is not its own.")
        return read_bytes(self._folder / f"{digest}.bin")
