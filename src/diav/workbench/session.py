"""One user's work in a running server: the only state that changes."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from diav.core.errors import DiavError
from diav.workbench.autosave import Autosave
from diav.workbench.contents import keeping
from diav.workbench.history import History
from diav.workbench.jobs import Job
from diav.workbench.state import Json, state_of
from diav.workbench.workspace import File, Workspace

T = TypeVar("T")
UPLOAD_LIMIT = 512 << 20
_RESUMED = "Your earlier work was reopened. Press New, or run diav open with --fresh, to start afresh."


class Session:
    """Resumes earlier work unless `fresh`, or else opens the files. Every change is checked, then saved."""

    def __init__(
        self,
        files: Sequence[File],
        autosave: Autosave,
        fresh: bool = False,
        types: Mapping[str, str] | None = None,
    ) -> None:
        self._autosave, self._turn, self._revision = autosave, asyncio.Lock(), 0
        self._notices: list[str] = []
        self._jobs: list[Job[Any]] = []
        self._history = (None if fresh else self._resumed()) or (
            History().opening(files, types=types) if files or types else History()
        )
        self._state = state_of(self.workspace)

    @property
    def workspace(self) -> Workspace:
        """The present work."""
        return self._history.present

    @property
    def state(self) -> Json:
        """What the page shows."""
        past, future = self._history.past, self._history.future
        return self._state | {
            "revision": self._revision,
            "undo": past[-1].title if past else None,
            "redo": future[-1].title if future else None,
            "notices": self._notices,
            "upload_limit": UPLOAD_LIMIT,
        }

    @property
    def progress(self) -> Json | None:
        """How the oldest running job is doing."""
        return self._jobs[0].progress if self._jobs else None

    async def change(self, op: str, step: Callable[[History], History]) -> Json:
        """Take a step after those that are waiting. If it fails or is cancelled, the work stays as it was."""

        def work() -> tuple[History, Json]:
            history = step(self._history)
            return history, state_of(history.present)

        async with self._turn:
            history, state = await self.run(op, work)
            notices = await Job("save", lambda: self._save(history.present)).result
            self._history, self._state, self._notices = history, state, notices
            self._revision += 1
            return self.state

    async def run(self, op: str, work: Callable[[], T]) -> T:
        """Do something as a job that can be watched and cancelled."""
        self._jobs.append(job := Job(op, work))
        try:
            return await job.result
        finally:
            self._jobs.remove(job)

    def cancel(self) -> None:
        """Stop the running jobs."""
        for job in self._jobs:
            job.cancel()

    def _resumed(self) -> History | None:
        try:
            workspace = self._autosave.resume()
            if workspace is None or workspace == Workspace():
                return None
            state_of(workspace)
        except (DiavError, OSError) as error:
            self._autosave.release()
            self._notices = [f"Your earlier work could not be reopened, and is left as it was. {error}"]
            return None
        self._notices = [_RESUMED]
        return History(workspace)

    def _save(self, workspace: Workspace) -> list[str]:
        try:
            self._autosave.save(keeping(workspace))
        except (DiavError, OSError) as error:
            return [f"Your work could not be kept for a restart, so save the workspace yourself. {error}"]
        return []
