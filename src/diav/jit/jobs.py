"""Independent tasks on several processes or machines, through joblib.

A public function takes `n_jobs` and opens `using_jobs`. Anything beneath it may call `distribute`:

    def cross_validate(task, folds, n_jobs=None):
        with using_jobs(n_jobs):
            return distribute(_fold, task, range(folds), "cross-validating")

    def _fold(task, fold): ...

For the result to be the same wherever it runs, a task leaves what is shared unchanged, and draws its
random numbers from a seed of its own. joblib is not imported until several jobs are asked for.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeVar

from diav.core.errors import DiavError
from diav.jit.progress import report

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")
Prefer = Literal["threads"] | None

MOST_JOBS = 1024


class _Choice(NamedTuple):
    n_jobs: int | None = None
    backend: Any = None


_choice: ContextVar[_Choice | None] = ContextVar("jobs", default=None)


@contextmanager
def using_jobs(n_jobs: int | None, backend: Any = None) -> Iterator[None]:
    """Set how many tasks run at once inside the block, and perhaps on which joblib backend.

    As in scikit-learn, -1 is one for each core, and `None` leaves it to an enclosing block or to
    `joblib.parallel_config`. With neither, it is 1.
    """
    whole = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool)
    if n_jobs is not None and not (whole and 0 != n_jobs <= MOST_JOBS):
        raise DiavError(
            f"the number of jobs must be from 1 to {MOST_JOBS:,}, or -1 for every core, not {n_jobs!r}."
        )
    outer = _choice.get() or _Choice()
    token = _choice.set(_Choice(n_jobs or outer.n_jobs, backend or outer.backend))
    try:
        yield
    finally:
        _choice.reset(token)


def job_count() -> int:
    """How many tasks `distribute` would run at once."""
    return _resolved()[0]


def _resolved(prefer: Prefer = None) -> tuple[int, Any]:
    """The number of workers, and the backend unless the tasks stay in this thread."""
    n_jobs, backend = _choice.get() or _Choice()
    # Nothing can have configured joblib without importing it.
    if n_jobs == 1 or (n_jobs is None and backend is None and "joblib" not in sys.modules):
        return 1, None
    from diav.jit.backends import workers_for

    return workers_for(n_jobs, backend, prefer)


def distribute(
    function: Callable[[S, T], R], shared: S, items: Iterable[T], activity: str, prefer: Prefer = None
) -> list[R]:
    """`function(shared, item)` for each item, in order, with progress reported as `activity`.

    The function and `shared` are sent once, so whatever is large belongs there and not in the items.
    Tasks do not distribute any further, and an error in one ends them all. They run in processes,
    unless the user has chosen a backend, or they release the GIL and so `prefer` threads.
    """
    items = list(items)
    count, backend = _resolved(prefer) if len(items) > 1 else (1, None)
    if backend is not None:
        from diav.jit.backends import run_on

        return run_on(backend, count, function, shared, items, activity)
    results: list[R] = []
    for item in items:
        report(activity, len(results) / len(items))
        results.append(function(shared, item))
    return results
