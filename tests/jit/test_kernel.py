import os
import subprocess
import sys

import numpy as np
import pytest

from diav.jit import bits
from diav.jit.kernel import borrowing_kernel, compiled, interpreted, kernel, runner
from diav.jit.progress import report, watching
from diav.jit.threads import parallel_map

popcount, lowest_bit, without_lowest = bits.popcount, bits.lowest_bit, bits.without_lowest


@kernel
def positions(words, out):
    found = 0
    for word in range(len(words)):
        left = words[word]
        for _ in range(popcount(left)):
            out[found] = word * 64 + lowest_bit(left)
            left = without_lowest(left)
            found += 1
    return found


@pytest.mark.parametrize("mode", [interpreted, compiled])
def test_primitives_list_the_set_bits(mode):
    flags = np.random.default_rng(0).random(300) < 0.4
    flags[[0, 63, 64, 127]] = True
    out = np.zeros(300, np.int64)
    found = mode(positions)(bits.pack(flags), out)
    assert out[:found].tolist() == np.flatnonzero(flags).tolist()
    assert (bits.unpack(bits.pack(flags), 300) == flags).all()


def test_a_long_job_is_compiled():
    @kernel
    def kind(array):
        return array.size  # A memory view has no size, so only compiled code can answer.

    assert runner(kind, 100.0)(np.zeros(3)) == 3


def run_python(code, folder):
    environment = {**os.environ, "PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(folder / "cache")}
    return subprocess.run(
        [sys.executable, "-Bc", code], env=environment, capture_output=True, text=True, check=True
    )


def test_a_compile_says_so_once_and_a_changed_callee_is_not_served_stale(tmp_path):
    header = "from diav.jit.kernel import kernel\n"
    (tmp_path / "outer.py").write_text(header + "from inner import g\n@kernel\ndef f(x):\n    return g(x)\n")
    call = "import outer; from diav.jit.kernel import compiled; print(compiled(outer.f)(1))"
    seen = []
    for step in (1, 1, 2):
        (tmp_path / "inner.py").write_text(header + f"@kernel\ndef g(x):\n    return x + {step}\n")
        done = run_python(call, tmp_path)
        seen.append((done.stdout.strip(), done.stderr.count("compiling")))
    assert seen == [("2", 1), ("2", 0), ("3", 1)]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_threads_keep_order_report_and_pass_errors_on(monkeypatch, threads):
    monkeypatch.setenv("DIAV_THREADS", threads)
    heard = []
    with watching(lambda activity, share: heard.append(activity)):
        assert parallel_map(lambda x: report(str(x)) or x * x, range(5)) == [0, 1, 4, 9, 16]
    assert sorted(heard) == list("01234")
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0, 2])


@borrowing_kernel
def borrowed_positions(words, out):
    return positions(words, out)


@borrowing_kernel
def allocates(size):
    return np.zeros(size).sum()


def test_a_borrowing_kernel_holds_no_array_and_may_make_none():
    from numba.core.errors import NumbaError

    words, out = bits.pack(np.array([False, True, True])), np.zeros(3, np.int64)
    assert compiled(borrowed_positions)(words, out) == 2
    references = sys.getrefcount(words), sys.getrefcount(out)
    assert compiled(borrowed_positions)(words, out) == compiled(positions)(words, out)
    assert (sys.getrefcount(words), sys.getrefcount(out)) == references
    with pytest.raises(NumbaError):
        compiled(allocates)(3)
