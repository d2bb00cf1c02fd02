"""The thread pools of numerical libraries, and other settings that belong to the whole process."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

Setting = Callable[[], AbstractContextManager[Any]]

_first_process = os.getpid()


def held_together(setting: Setting) -> Setting:
    """The setting, made by the first thread to enter and undone by the last to leave.

    Threads that each saved and restored it would undo it under one another, and then leave it on.
    """
    lock, stack, holders = threading.Lock(), ExitStack(), 0

    @contextmanager
    def held() -> Iterator[None]:
        nonlocal holders
        with lock:
            if not holders:
                stack.enter_context(setting())
            holders += 1
        try:
            yield
        finally:
            with lock:
                holders -= 1
                if not holders:
                    stack.close()

    return held


@held_together
def one_blas_thread() -> Any:
    """Keep matrix products on one thread."""
    return _pools(len(sys.modules)).select(user_api="blas").limit(limits=1)


def openmp_after_fork() -> Any:
    """Keep OpenMP on one thread in a forked process, where it would wait for its parent's threads."""
    if os.getpid() == _first_process:
        return nullcontext()
    return _pools(len(sys.modules)).select(user_api="openmp").limit(limits=1)


@lru_cache(1)
def _pools(modules: int) -> Any:
    """Finding them is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
