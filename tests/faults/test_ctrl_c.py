"""Ctrl-C ends a command that would otherwise never end, and leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

CHILD = """
import ctypes, os, time
from diav.cli import main
from diav.formats.files import writing
from diav.jit.jobs import distribute, using_jobs

def hang(library):
    lock, mutex = library(None).pthread_mutex_lock, ctypes.create_string_buffer(64)
    ctypes.CDLL(None).pthread_mutex_init(mutex, None)
    lock(mutex)
    print(flush=True) or lock(mutex)

def wait(*_):
    print(flush=True) or time.sleep(600)

def run(words):
    {}

main.run = run
main.main()
"""


def stopped(work, folder, number=signal.SIGINT, send=os.killpg):
    """The status and the messages. The pipes close only when no process is left that inherited them."""
    with subprocess.Popen(
        [sys.executable, "-c", CHILD.format(work)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.2)
            send(child.pid, number)
            said = child.communicate(timeout=30)[1]
        finally:
            child.kill()
    return child.returncode, said.strip()


@pytest.mark.parametrize("work", ["wait()", "hang(ctypes.CDLL)"])
def test_a_save_is_dropped_even_inside_a_library(work, tmp_path):
    (tmp_path / "model.json").write_text("old")
    assert stopped(f"with writing('model.json'): {work}", tmp_path) == (130, "diav: stopped.")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("reaction", ["wait()", "raise ImportError", "return 0"])
def test_a_library_cannot_swallow_it(reaction, tmp_path):
    work = f"try: wait()\n    except KeyboardInterrupt: {reaction}"
    assert stopped(work, tmp_path) == (130, "diav: stopped.")


def test_a_call_that_holds_the_gil_is_ended_from_outside(tmp_path):
    assert stopped("time.sleep(1); hang(ctypes.PyDLL)", tmp_path) == (-signal.SIGTERM, "")


@pytest.mark.parametrize(
    ("number", "send", "status"), [(signal.SIGINT, "killpg", 130), (signal.SIGTERM, "kill", -signal.SIGTERM)]
)
def test_no_worker_is_left(number, send, status, tmp_path):
    work = "with using_jobs(2): distribute(wait, None, range(4), 'waiting')"
    found, said = stopped(work, tmp_path, number, getattr(os, send))
    assert (found, said) == (status, "diav: stopped." * (status == 130))
