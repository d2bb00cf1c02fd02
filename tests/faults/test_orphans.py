"""Workers end when the process that started them is killed."""

import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, os, sys, time
import joblib
from diav.jit.backends import run_on

def work(fixed_parent, item):
    if fixed_parent:  # As on Windows, where the parent's id outlives it.
        os.getppid = lambda: fixed_parent
    os.write(1, b"working\\n")
    time.sleep(60)

if __name__ == "__main__":
    if sys.argv[1] == "windows":  # There loky gives a worker its parent's sentinel, as `spawn` does here.
        context = multiprocessing.get_context("spawn")
        run_on(context, 2, work, os.getpid(), [1, 2], "waiting")
    else:
        run_on(joblib.parallel.LokyBackend(), 2, work, None, [1, 2], "waiting")
"""


@pytest.mark.parametrize("system", ["this", "windows"])
def test_workers_end_with_their_parent(tmp_path, system):
    (script := tmp_path / "job.py").write_text(SCRIPT)
    words = [sys.executable, script, system]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        started = [parent.stdout.readline(), parent.stdout.readline()]
        parent.kill()
        assert started == [b"working\n"] * 2
        parent.communicate(timeout=20)  # The pipe closes only when the last worker has ended.
