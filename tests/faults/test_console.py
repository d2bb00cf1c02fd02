"""Consoles and pipes as they come."""

import os
import re
import subprocess
import sys

import pytest

from diav.cli import output

LATIN = {"PYTHONIOENCODING": "cp1252"}
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's streams")


def diav(line, folder, settings=(), **streams):
    words = [sys.executable, "-m", "diav", *line.split()]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(words, cwd=folder, env=os.environ | dict(settings), check=False, **streams)


@pytest.mark.parametrize("settings", [LATIN, ASCII])
def test_redirected_output_is_utf8_whatever_the_code_page(settings, tmp_path):
    (tmp_path / "żółć.csv").write_text("größe,class\n" + "大,sí\n小,no\n" * 9, "utf-8")
    done = diav("learn żółć.csv --save ż.json --export ż.py -o ż.html", tmp_path, settings)
    assert (done.returncode, done.stderr) == (0, b"")
    assert re.search("größe=[大小]", done.stdout.decode())
    assert "größe" in (tmp_path / "ż.py").read_text("utf-8")
    assert "größe" in diav("learn żółć.csv --target none", tmp_path, settings).stderr.decode()


@posix
def test_names_that_a_terminal_cannot_spell(tmp_path):
    (tmp_path / "t.csv").write_text("größe,class\n" + "大,sí\n小,no\n" * 9, "utf-8")
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stream:
        assert diav("learn t.csv", tmp_path, LATIN, stdout=stream).returncode == 0
        assert re.search(r"größe=(\\u5927|\\u5c0f)", shown.read(4096).decode("cp1252"))


@posix
@pytest.mark.parametrize(
    ("line", "stream", "status"), [("show bin4.rs", "stdout", 0), ("show no", "stderr", 2)]
)
def test_a_pipe_that_nobody_reads(manual, line, stream, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = diav(line, manual, **{stream: pipe})
    assert (done.returncode, done.stdout or done.stderr or b"") == (status, b"")


@posix
def test_no_streams_at_all(manual, tmp_path):
    line = f"concept bin4.rs [x0=1] --save {tmp_path / 'a.rules'}"
    assert diav(line, manual, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert "[x0=1]" in (tmp_path / "a.rules").read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk(manual):
    with open("/dev/full", "wb") as full:
        done = diav("show bin4.rs", manual, stdout=full)
    assert done.returncode == 2
    assert re.fullmatch(rb"diav: standard output: cannot be written: [^\n]*\n", done.stderr)


@pytest.mark.parametrize("command", ["learn", "evaluate", "cluster", "gaps", "show"])
def test_escapes_in_a_table_and_its_name_are_spelled_out(cli, tmp_path, command):
    if os.name != "posix":
        pytest.skip("needs such a file name")
    rows = "\x1b]0;a\x07,class\n" + "\x1b[2J,\x9b1m\nb\x08,n\n" * 9
    (tmp_path / "\x1b[1m.csv").write_text(rows, "utf-8")
    said = cli(f"{command} \x1b[1m.csv") + cli(f"{command} \x1b[2J.csv", 2)
    assert said.replace("\n", "").isprintable() and r"\x1b[2J.csv" in said


def test_a_picture_keeps_its_colours(cli, monkeypatch):
    monkeypatch.setattr(output, "_coloured", lambda: True)
    said = cli("show bin4.rs --truth [x0=1] --title \x1b[2J -o -")
    assert "\x1b[48;2;" in said and "\x1b[2J" not in said and r"\x1b[0m" not in said
