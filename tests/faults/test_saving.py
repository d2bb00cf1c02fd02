"""A full disk or a kill during a save leaves the old file whole."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

resource = pytest.importorskip("resource")

LEARN, ROBOTS = "learn robots-training.examples", "robots.rs robots-target.rules"
WRITERS = [
    f"{LEARN} --save out.json",
    *(f"{LEARN} --export out.{ending}" for ending in ("sql", "py", "csv", "xlsx")),
    *(f"{LEARN} -o out.{ending}" for ending in ("svg", "png", "pdf", "html")),
    f"{LEARN} --learner tree --view model -o out.html",
    *(f"concept {ROBOTS} --save out.{ending}" for ending in ("rules", "examples", "arff", "names")),
    "concept two-examples.pla --save out.pla",
    "show robots.rs --truth robots-target.rules --pixels -o out.png",
    "star robots.rs --examples robots-training.examples --save out.demo",
    "cluster solvents.csv --save out.json",
    "cluster solvents.csv --assign out.parquet",
    "progol family.pl --save out.json",
    "rincon vessels.pl --save out.json",
    "subdue benzene.g --limit 2 --save out.json",
    "subdue benzene.g --limit 2 -o out.html",
    "graphs convert benzene.g -o out.pl",
]


@contextmanager
def full_disk():
    """No file can grow past a few bytes. Python ignores the signal that this raises."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module", autouse=True)
def fonts_are_listed():
    """Or matplotlib would leave its own cache cut short."""
    import matplotlib.font_manager  # noqa: F401


@pytest.mark.filterwarnings("ignore:.*ZipFile.__del__")  # XlsxWriter leaves its archive open.
@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk(cli, tmp_path, line, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (old := tmp_path / line.split()[-1]).write_text("old")
    files = sorted(tmp_path.iterdir())
    with full_disk():
        message = cli(line, 2)
    assert "cannot be written" in message and "Make room" in message
    assert old.read_text() == "old" and sorted(tmp_path.iterdir()) == files


def test_a_kill(tmp_path):
    (tmp_path / "a").write_text("old")
    code = (
        "import os; from diav.formats.files import writing\n"
        "with writing('a') as file: file.write(b'new'); file.flush(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    assert (tmp_path / "a").read_text() == "old"
