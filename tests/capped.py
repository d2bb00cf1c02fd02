"""Running diav in a child process that the system ends if it takes too much memory or CPU time."""

import os
import subprocess
import sys

import pytest

COMMAND = "from diav.cli.main import main; main()"


def capped_python(code, *arguments, gigabytes=2, seconds=60):
    """The finished child. The cap is on its data, since libraries reserve addresses that they never use."""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on mapped memory")
    caps = (
        "import resource as r\n"
        f"r.setrlimit(r.RLIMIT_DATA, ({int(gigabytes * 2**30)},) * 2)\n"
        f"r.setrlimit(r.RLIMIT_CPU, ({seconds},) * 2)\n"
    )
    few_threads = dict.fromkeys(["DIAV_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "2")
    return subprocess.run(
        [sys.executable, "-c", caps + code, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | few_threads,
        check=False,
    )


def capped_diav(*arguments, gigabytes=2, seconds=60):
    """The same for a command line."""
    return capped_python(COMMAND, *arguments, gigabytes=gigabytes, seconds=seconds)


def refusal(*arguments, gigabytes=2, seconds=60):
    """The message with which a capped command refuses its input."""
    child = capped_diav(*arguments, gigabytes=gigabytes, seconds=seconds)
    assert child.returncode == 2, child.stderr
    assert "Traceback" not in child.stderr
    return child.stderr
