"""Kernels: plain functions over arrays that run compiled, or as they are when the job is small.

Loading Numba takes half a second and a first compile several, so a small job runs the same source
in the interpreter, on memory views, which index three times faster than arrays do. Both ways give
the same result if a kernel keeps to loops, scalars and the primitives in `diav.jit.bits`.

Compiled kernels release the GIL, and threads come from `diav.jit.threads`. `prange` is not used:
its OpenMP layer dies after a fork, and its work queue under concurrent callers.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import FunctionType
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

PATIENCE = 0.6
"""The seconds that a process may spend interpreting kernels, about what a compiled start costs."""

_FLAGS = {"error_model": "numpy", "no_cfunc_wrapper": True}  # No kernel is called from C.
_natives: dict[Callable[..., Any], Callable[[], Callable[..., Any]] | None] = {}
_borrowing: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_interpreted_seconds = 0.0
_preparing_seconds = 0.0
_lock = threading.RLock()


def kernel(function: F) -> F:
    """Mark a function as compilable. Kernels call each other directly; other code uses `runner`."""
    _natives[function] = None
    return function


def borrowing_kernel(function: F) -> F:
    """Mark a kernel that, with all that it calls, neither makes nor returns an array.

    It is compiled without reference counts. Numba counts every array of a tuple atomically at each call
    that passes the tuple on, and cannot prune that from functions with loops. The arguments outlive the
    call, so nothing needs counting, and code that would allocate fails to compile.
    """
    _borrowing.add(function)
    return kernel(function)


def primitive(native: Callable[[], Callable[..., Any]]) -> Callable[[F], F]:
    """Mark a function that compiled kernels replace with the one that `native()` returns."""

    def mark(function: F) -> F:
        _natives[function] = native
        return function

    return mark


def runner(function: Callable[P, R], seconds: float) -> Callable[P, R]:
    """A kernel ready to call, for a job that would take about `seconds` in the interpreter."""
    if function in _compiled or _interpreted_seconds + seconds > PATIENCE:
        return compiled(function)
    return interpreted(function)


def interpreted(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that runs in the interpreter."""

    def run(*arguments: Any) -> Any:
        global _interpreted_seconds
        started = time.thread_time()
        result = cast(Callable[..., Any], function)(*map(_viewed, arguments))
        _interpreted_seconds += time.thread_time() - started
        return result

    return cast(Callable[P, R], run)


def _viewed(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple) and hasattr(argument, "_make"):
        return argument._make(map(_viewed, argument))
    return argument


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that runs as machine code, compiled at its first call or loaded from Numba's cache."""

    def run(*arguments: Any) -> Any:
        return (_compiled.get(function) or _prepare(cast(FunctionType, function), arguments))(*arguments)

    return cast(Callable[P, R], run)


def clock() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - _preparing_seconds


@contextmanager
def preparing() -> Iterator[None]:
    """Stop that clock while a library is imported."""
    global _preparing_seconds
    started = time.perf_counter()
    yield
    _preparing_seconds += time.perf_counter() - started


def _prepare(function: FunctionType, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    global _preparing_seconds
    with _lock:
        if function not in _compiled:
            started = time.perf_counter()
            import numba
            from numba.core.event import install_listener

            dispatcher = _dispatcher(function)
            with install_listener("numba:compile", _announcer()):
                dispatcher.compile(tuple(map(numba.typeof, arguments)))
            _compiled[function] = dispatcher
            _preparing_seconds += time.perf_counter() - started
    return _compiled[function]


def _dispatcher(function: FunctionType) -> Any:
    import hashlib
    import inspect

    import numba
    import numba.core.options

    from diav.jit.cache import ForgivingCache

    reached = list(_reached(function, set()))
    for callee in reached:
        _register(callee)
    # Numba checks only the kernel's own file, and names its cache after the function. With the
    # callees' sources in the name, a change to any of them is never served stale.
    modules = sorted({callee.__module__ for callee in reached})
    sources = "".join(inspect.getsource(sys.modules[module]) for module in modules)
    entry = FunctionType(function.__code__, function.__globals__, function.__name__)
    entry.__qualname__ = f"{function.__name__}_{hashlib.sha256(sources.encode()).hexdigest()[:12]}"
    # Numba documents `_nrt` only with `register_jitable`, so it is passed only while it exists.
    uncounted = function in _borrowing and hasattr(numba.core.options.DefaultOptions, "_nrt")
    options = {"_nrt": False} if uncounted else {}
    dispatcher = numba.njit(entry, nogil=True, **_FLAGS, **options)
    with suppress(RuntimeError):  # No folder can be written, so there is nowhere to keep a cache.
        dispatcher._cache = ForgivingCache(entry)  # As `cache=True` does.
    return dispatcher


def _reached(function: Callable[..., Any], seen: set[Callable[..., Any]]) -> Iterator[Callable[..., Any]]:
    """A kernel and every kernel or primitive that it calls, however indirectly."""
    seen.add(function)
    yield function
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if isinstance(callee, FunctionType) and callee in _natives and callee not in seen:
            yield from _reached(callee, seen)


def _register(function: Callable[..., Any]) -> None:
    """Let compiled code call a function."""
    from numba.extending import overload

    if function not in _registered:
        _registered.add(function)
        body = native() if (native := _natives[function]) else function
        overload(function, strict=False, jit_options=_FLAGS)(lambda *_: body)


@cache
def _announcer() -> Any:
    """A listener that says once that Numba is compiling. Loading from the cache does not call it."""
    from numba.core.event import Listener

    class Announcer(Listener):  # type: ignore[misc]
        said = False

        def on_start(self, event: Any) -> None:
            if not self.said:
                self.said = True
                with suppress(OSError):
                    print("diav: compiling for this machine; this takes some seconds, once.", file=sys.stderr)

        def on_end(self, event: Any) -> None:
            pass

    return Announcer()
