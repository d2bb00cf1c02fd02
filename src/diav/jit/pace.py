"""Keeping Ctrl-C from waiting: work is cut into short pieces or, if it cannot be, is run aside."""

import math
from collections.abc import Callable, Iterator
from threading import Thread
from typing import TypeVar

from diav.jit.kernel import clock
from diav.jit.progress import report

T = TypeVar("T")
MOMENT = 0.05
"""The seconds that a piece should take."""


def paced(count: int, activity: str, first: int = 1, most: int = 8192) -> Iterator[slice]:
    """Slices of so many items, which grow or shrink with the time that the caller spends on each.

    Their lengths depend on the machine, so they must change no result.
    """
    done, length = 0, max(first, 1)
    while done < count:
        report(activity, done / count)
        started = clock()
        yield slice(done, min(done + length, count))
        done += length
        length = min(2 * length, most) if clock() - started < MOMENT else max(length // 2, 1)


def aside(work: Callable[[], T], activity: str, deadline: float = math.inf) -> T | None:
    """The result of work that cannot be interrupted, or None if `clock` reaches the deadline first."""
    from concurrent.futures import Future, wait

    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not future.done() and clock() < deadline:
        report(activity)
        wait([future], MOMENT)
    return future.result() if future.done() else None
