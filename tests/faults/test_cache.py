"""Whatever befalls the cache of compiled kernels, they run."""

import ctypes
import os
import subprocess
import sys

import pytest

from diav.jit.kernel import compiled

KERNEL = """
from diav.jit.kernel import compiled, kernel

@kernel
def double(x):
    return x + x

if __name__ == "__main__":
    print(compiled(double)({}))
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it, with its cache in `tmp_path`."""
    import numba

    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(KERNEL)

    def imported():
        sys.modules.pop("doubling", None)
        return compiled(__import__("doubling").double)

    yield imported
    del sys.modules["doubling"]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_file_that_is_cut_short_is_made_again(fresh, tmp_path, ending):
    assert fresh()(2) == 4
    [file] = tmp_path.rglob(f"*.{ending}")
    os.truncate(file, short := file.stat().st_size // 2)
    assert fresh()(3) == 6
    assert file.stat().st_size > short


def test_two_first_runs_that_mix_their_files_up(fresh, tmp_path):
    assert (fresh()(2), fresh()(0.25)) == (4, 0.5)
    whole, real = sorted(tmp_path.rglob("*.nbc"))
    real.write_bytes(whole.read_bytes())
    assert fresh()(0.75) == 1.5


def unprivileged():
    """Root may write anywhere, unless it gives that up (PR_CAPBSET_DROP of CAP_DAC_OVERRIDE)."""
    if os.getuid() == 0 and ctypes.CDLL(None).prctl(24, 1):
        raise PermissionError


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's modes and folders")
@pytest.mark.parametrize("mode", [0o755, 0o555], ids=["a home", "no home"])
def test_two_first_runs_of_a_read_only_install(tmp_path, mode):
    (install := tmp_path / "install").mkdir()
    (home := tmp_path / "home").mkdir(mode)
    (install / "doubling.py").write_text(KERNEL.format(21))
    install.chmod(0o555)
    settings = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    words, settings["HOME"] = [sys.executable, install / "doubling.py"], str(home)
    try:
        children = [
            subprocess.Popen(words, env=settings, stdout=subprocess.PIPE, text=True, preexec_fn=unprivileged)
            for _ in range(1 + (mode == 0o755))
        ]
    except subprocess.SubprocessError:
        pytest.skip("root cannot give up its privilege here")
    assert {child.communicate()[0] for child in children} == {"42\n"}
    assert len(list(install.iterdir())) == 1
    assert len(list(home.rglob("*.nbc"))) == (mode == 0o755)
