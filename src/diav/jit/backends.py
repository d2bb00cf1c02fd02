"""How `jobs.distribute` runs on joblib's backends: threads, processes or a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from contextvars import copy_context
from functools import cache, partial
from itertools import pairwise
from multiprocessing import parent_process, resource_tracker
from typing import Any

import cloudpickle
import joblib
import numpy as np

from diav.core.errors import DiavError
from diav.jit import cluster
from diav.jit.jobs import Prefer, using_jobs
from diav.jit.progress import report, watching
from diav.jit.threads import Abandoned, thread_count, using_threads

_TASKS_PER_WORKER = 16
"""More items than this are grouped, since each task unpacks what is shared."""
_BEAT = 0.2


def workers_for(n_jobs: int | None, backend: Any, prefer: Prefer) -> tuple[int, Any]:
    """How many tasks run at once, and on what. One job on this machine needs no backend."""
    if backend is None:
        backend, configured = joblib.parallel.get_active_backend()
        n_jobs = n_jobs or configured or backend.default_n_jobs
        if prefer:  # Asked apart, since joblib forgets the configured number when it turns to threads.
            backend = joblib.parallel.get_active_backend(prefer)[0]
    if n_jobs == 1:
        return 1, None
    if cluster.is_dask(backend):
        return cluster.worker_threads(backend), backend
    count = backend.effective_n_jobs(n_jobs)
    return count, backend if count > 1 else None


def run_on(
    backend: Any, count: int, function: Callable[..., Any], shared: Any, items: Sequence[Any], activity: str
) -> list[Any]:
    """The results in order, from `count` workers."""
    edges = np.linspace(0, len(items), min(len(items), _TASKS_PER_WORKER * count) + 1).astype(int).tolist()
    groups: list[Any] = [items[start:stop] for start, stop in pairwise(edges)]
    threads = max(1, thread_count() // min(count, len(groups)))
    check: Callable[[], None] | None = None
    with ExitStack() as stack:
        task: Callable[..., list[Any]]
        parcel: Any
        if getattr(backend, "uses_threads", False):
            stack.callback((over := threading.Event()).set)
            task, parcel = _in_thread, (function, shared, over)
        else:
            # joblib maps a large array into memory once for all tasks. Each unpacks a copy that can be
            # written to, since Numba would compile its kernels again for arrays that cannot.
            task = partial(_in_process, None if cluster.is_dask(backend) else os.getpid())
            parcel = np.frombuffer(_packed((function, shared)), np.uint8)
            groups = list(map(_packed, groups))
        if cluster.is_dask(backend):
            threads, backend = 1, cluster.for_one_job(backend, count)
            parcel, check = stack.enter_context(cluster.holding(backend, parcel))
        parallel = joblib.Parallel(count, backend, batch_size=1)

        def beat() -> None:
            if check:
                check()
            report(activity, getattr(parallel, "n_completed_tasks", 0) / len(groups))

        report(activity, 0)
        stack.enter_context(_beating(parallel, beat))

        def calls() -> Iterator[Any]:
            if isinstance(backend, joblib.parallel.LokyBackend):
                stack.enter_context(_deaf_workers())  # joblib has made its pool, but no process yet.
            for group in groups:
                yield joblib.delayed(task)(parcel, group, threads)

        try:
            results = parallel(calls())
        except BrokenExecutor as error:
            raise DiavError("a worker process died, perhaps for lack of memory. Use fewer jobs.") from error
    return [result for group in results for result in group]


def _packed(value: Any) -> bytes:
    try:
        packed: bytes = cloudpickle.dumps(value)
    except (pickle.PicklingError, TypeError, ValueError, NotImplementedError) as error:
        raise DiavError(f"this cannot be sent to other processes ({error}). Use one job.") from error
    return packed


@contextmanager
def _beating(parallel: Any, beat: Callable[[], None]) -> Iterator[None]:
    """Call `beat` while joblib waits. What it raises ends the tasks, and is raised here."""
    done, raised = threading.Event(), []

    def run() -> None:
        try:
            while not done.wait(_BEAT):
                beat()
        except BaseException as error:
            raised.append(error)
            parallel.timeout = 0  # It has no other way to be stopped from outside.

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    try:
        yield
    except Exception:
        if not raised:
            raise
    finally:
        done.set()
    if raised:
        raise raised[0]


@contextmanager
def _deaf_workers() -> Iterator[None]:
    """Processes that this thread starts take no Ctrl-C, which would print a traceback for each.

    Another thread takes the signal for this process, and joblib then ends its workers.
    """
    with ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # Starting it later would undo the mask.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _in_thread(parcel: tuple[Any, Any, threading.Event], items: Sequence[Any], threads: int) -> list[Any]:
    function, shared, over = parcel

    def stop_if_over(activity: str, share: float | None) -> None:
        if over.is_set():
            raise Abandoned

    with watching(stop_if_over):
        return _results(function, shared, items, threads)


def _in_process(caller: int | None, parcel: Any, items: bytes, threads: int) -> list[Any]:
    if caller == os.getppid():
        _end_with(caller)
    try:
        # A user's module may print as it is imported again, which would spoil a command's JSON.
        with redirect_stdout(sys.stderr) if caller else nullcontext():
            (function, shared), unpacked = pickle.loads(parcel), pickle.loads(items)
    except (ImportError, AttributeError) as error:
        raise DiavError(
            f"a worker lacks code that this job needs ({error}). Give every worker the same modules."
        ) from error
    return _results(function, shared, unpacked, threads)


@cache
def _end_with(parent: int) -> None:
    """joblib's workers would finish their tasks and then linger for minutes, if their parent were killed."""

    def watch() -> None:
        while _is_alive(parent):
            time.sleep(_BEAT)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _is_alive(parent: int) -> bool:
    """POSIX gives an orphan another parent. Windows does not, but there a worker has a handle to it."""
    process = parent_process()
    if process is not None and process.sentinel is not None and not process.is_alive():
        return False
    return os.getppid() == parent


def _results(function: Callable[..., Any], shared: Any, items: Sequence[Any], threads: int) -> list[Any]:
    with joblib.parallel_config("sequential", n_jobs=1), using_jobs(1), using_threads(threads):
        return [function(shared, item) for item in items]
