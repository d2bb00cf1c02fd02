"""What a Dask cluster needs beyond joblib's backend, which waits for ever when a task is lost."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import diav
from diav.core.errors import DiavError

PATIENCE = 10
"""The seconds for which a cluster may have no worker, unless `wait_for_workers_timeout` says otherwise."""
_SAME = f"Install diav {diav.__version__} for the scheduler and for every worker."


def is_dask(backend: Any) -> bool:
    """Whether a joblib backend is Dask's."""
    return hasattr(backend, "wait_for_workers_timeout")


def worker_threads(backend: Any) -> int:
    """How many tasks the cluster runs at once. One that grows on demand is given time to start."""
    try:
        return max(1, int(backend.effective_n_jobs(-1)))
    except TimeoutError:
        raise _no_workers(backend.client) from None
    except (OSError, AttributeError):  # A closed client has no scheduler.
        raise _lost() from None


def for_one_job(backend: Any, count: int) -> Any:
    """A backend like it whose tasks are this job's alone, and which sends them even to a single worker."""
    own = type(backend)(client=backend.client, **backend.submit_kwargs)
    own.wait_for_workers_timeout = backend.wait_for_workers_timeout
    own.effective_n_jobs = lambda n_jobs: max(2, count)  # With 1, joblib would run them here.
    return own


@contextmanager
def holding(backend: Any, parcel: Any) -> Iterator[tuple[Any, Callable[[], None]]]:
    """A future of the parcel, and a check that raises once the tasks that use it can no longer finish.

    Data that joblib scatters dies with its worker. As a task's argument, it stays with the scheduler.
    """
    client = backend.client
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        future = client.submit(_received, parcel, diav.__version__, pure=False)
    patience = backend.wait_for_workers_timeout or PATIENCE
    staffed = busy = time.monotonic()

    def check() -> None:
        nonlocal staffed, busy
        if future.status == "error":
            raise DiavError(f"the cluster cannot take the job ({future.exception()}). {_SAME}")
        try:
            workers, now = client.nthreads(), time.monotonic()
        except Exception:
            raise _lost() from None
        staffed = now if workers else staffed
        busy = busy if backend.waiting_futures.is_empty() else now
        if now - staffed > patience:
            raise _no_workers(client)
        if now - busy > patience:
            raise DiavError(f"a task failed on every worker that tried it. Give them more memory. {_SAME}")

    try:
        yield future, check
    except Exception as error:
        if client.status != "running" or future.cancelled():
            raise _lost() from error
        raise
    finally:
        with suppress(Exception):  # The scheduler may be gone.
            future.cancel()  # With it go the tasks that have not begun.


def _received(parcel: Any, version: str) -> Any:
    if version != diav.__version__:
        raise DiavError(f"it has diav {diav.__version__}")
    return parcel


def _no_workers(client: Any) -> DiavError:
    return DiavError(f"the cluster has no workers. Start one with: dask worker {client.scheduler.address}")


def _lost() -> DiavError:
    return DiavError("the connection to the cluster is lost. Check its scheduler, and try again.")
