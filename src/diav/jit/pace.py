"""Cutting long work into pieces so short that Ctrl-C is never kept waiting."""

from collections.abc import Iterator

from diav.jit.kernel import clock
from diav.jit.progress import report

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
