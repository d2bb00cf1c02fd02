"""Ctrl-C, whatever the command is doing.

Python acts on a signal only between bytecodes, so a long call into a library would hold it up. There
are three steps, and the first that can act ends the process:

1. `KeyboardInterrupt` unwinds the command as usual.
2. A thread that the signal wakes gives it a moment, then tidies up and exits.
3. If a call holds the GIL, so that no thread can run, a small process outside ends this one.
"""

import io
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

_GRACE = 0.4
_QUICK = 0.25
"""A command that is over within so many seconds gets no guard."""
_GUARD = """
import os, select, signal, sys, time
while select.select([0], [], []):
    time.sleep(0.6)
    if select.select([0], [], [], 0)[0]:  # The thread has not taken the signal, or diav has ended.
        if not (numbers := os.read(0, 64)):
            break
        if signal.SIGINT in numbers:
            os.kill(int(sys.argv[1]), signal.SIGTERM)
"""

_pressed = False
_stopping = threading.Lock()


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """End the process within a second of Ctrl-C, with status 130, no draft of a file and no worker."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
        # joblib's process that clears up after its workers would call doing so a leak.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        signal.signal(signal.SIGINT, _interrupt)
        signal.set_wakeup_fd(writer.detach())
        threading.Thread(target=_watch, args=(reader,), daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        _stop()
    finally:
        if _pressed:  # A library has swallowed it, or made another error of it.
            _stop()


def _interrupt(number: int, frame: FrameType | None) -> None:
    global _pressed
    if not _pressed:
        _pressed = True
        sys.stderr = io.StringIO()  # What libraries say of being interrupted is of no use.
        raise KeyboardInterrupt


def _watch(reader: socket.socket) -> None:
    if not select.select([reader], [], [], _QUICK)[0] and os.name == "posix":
        _start_guard(reader)
    # `select` leaves the signal's number for the guard to see, until this thread has the GIL.
    while select.select([reader], [], []) and signal.SIGINT not in reader.recv(64):
        pass
    time.sleep(_GRACE)
    _stop()


def _start_guard(reader: socket.socket) -> None:
    streams = [
        (os.POSIX_SPAWN_DUP2, reader.fileno(), 0),
        (os.POSIX_SPAWN_CLOSE, 1),
        (os.POSIX_SPAWN_CLOSE, 2),
    ]
    words = [sys.executable, "-I", "-S", "-c", _GUARD, str(os.getpid())]
    with suppress(OSError):
        os.posix_spawn(sys.executable, words, os.environ, file_actions=streams, setsigmask=[signal.SIGINT])


def _stop() -> NoReturn:
    """A thread may be inside a library, so the interpreter's own exit could wait for ever."""
    with _stopping:
        try:
            if files := sys.modules.get("diav.formats.files"):
                files.discard_drafts()
            if processes := sys.modules.get("multiprocessing"):
                for worker in processes.active_children():
                    worker.kill()
            os.write(2, b"\ndiav: stopped.\n")
        finally:
            os._exit(130)
