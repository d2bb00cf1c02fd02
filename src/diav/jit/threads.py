"""Running work on the machine's cores, with results that do not depend on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import repeat
from typing import Protocol, TypeVar

from diav.jit.progress import report, watching

T = TypeVar("T")
R = TypeVar("R")

_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


class Abandoned(Exception):
    """Ends a task whose result nobody waits for any more."""


def thread_count() -> int:
    """The cores that this process may use, unless a setting says otherwise."""
    if allowed := _allowed.get():
        return allowed
    # joblib and Dask give each worker its share of the cores through OpenMP's setting.
    for name in ("DIAV_THREADS", "OMP_NUM_THREADS"):
        if (setting := os.environ.get(name, "")).isdecimal():
            return max(1, int(setting))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Keep the work inside the block to its share of the cores."""
    token = _allowed.set(count)
    try:
        yield
    finally:
        _allowed.reset(token)


class Mapper(Protocol):
    """Gives a function's result for each item, in order."""

    def __call__(self, function: Callable[[T], R], items: Iterable[T], /) -> list[R]: ...


def parallel_map(function: Callable[[T], R], items: Iterable[T], worthwhile: bool = True) -> list[R]:
    """The function's result for each item, in order. Only code that releases the GIL gains."""
    items = list(items)
    with workers(worthwhile and len(items) > 1) as parallel:
        return parallel(function, items)


@contextmanager
def workers(worthwhile: bool = True) -> Iterator[Mapper]:
    """A parallel map for many uses. Its threads end with the block, so a later fork is safe.

    After an error or Ctrl-C, each running task ends at its next progress report.
    """
    if not worthwhile or thread_count() == 1:
        yield lambda function, items: [function(item) for item in items]
        return

    from concurrent.futures import ThreadPoolExecutor

    caller = copy_context()
    abandoned = threading.Event()

    def relay(activity: str, share: float | None) -> None:
        if abandoned.is_set():
            raise Abandoned
        caller.copy().run(report, activity, share)

    def task(function: Callable[[T], R], item: T) -> R:
        with watching(relay):
            return function(item)

    pool = ThreadPoolExecutor(thread_count())
    try:
        yield lambda function, items: list(pool.map(task, repeat(function), items))
    except BaseException:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()
