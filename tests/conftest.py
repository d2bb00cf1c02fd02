import json
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from diav.cli import main

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.register_profile("long", max_examples=5000, deadline=None, derandomize=False, database=None)
settings.load_profile("quick")


def _public(name):
    folder = ROOT.parent / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the public data is not in ../shared/data/{name}")
    return folder


@pytest.fixture(scope="session")
def manual():
    """The folder with the DIAV manual's worked examples."""
    return ROOT / "examples"


@pytest.fixture(scope="session")
def tables():
    """The folder of public tables, which is not part of the project."""
    return _public("tables")


@pytest.fixture(scope="session")
def relational():
    """The folder of public relational tasks, which is not part of the project."""
    return _public("relational")


@pytest.fixture(scope="session")
def graph_data():
    """The folder of public graphs, which is not part of the project."""
    return _public("graphs")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, manual):
    """Runs a command line in a scratch folder with the manual's examples. `--json` gives the object."""
    for file in manual.iterdir():
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        words = shlex.split(line)
        assert main.run(words) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        if status:
            assert not out
            assert err.count("\n") == 1
            return err
        return json.loads(out) if "--json" in words else out

    return run
