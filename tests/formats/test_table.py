import io
import subprocess
import sys

import pytest

from diav.core.errors import DiavError
from diav.formats.table import read_table


@pytest.mark.parametrize(
    ("name", "rows", "attributes", "target", "left_out"),
    [
        ("adult.names", 32561, 14, "class", []),
        ("agaricus-lepiota.data", 8124, 23, None, []),
        ("car.names", 1728, 6, "class", []),
        ("car.tab", 1728, 6, "y", []),
        ("connect-4.data", 67557, 43, None, []),
        ("credit-g.arff", 1000, 20, "class", []),
        ("monks-1.train", 124, 7, None, ["col8"]),
        ("monks-2_learn.tab", 169, 6, "y", ["instance"]),
        ("soybean.arff", 683, 35, "class", []),
        ("splice.arff", 3190, 60, "Class", ["Instance_name"]),
        ("tic-tac-toe.data", 958, 10, None, []),
        ("trains.arff", 10, 32, "class", []),
        ("voting.tab", 435, 16, "party", []),
        ("zoo.arff", 101, 16, "type", ["animal"]),
        ("zoo.tab", 101, 16, "type", ["name"]),
    ],
)
def test_public_tables_open_as_they_are(tables, name, rows, attributes, target, left_out):
    examples = read_table(tables / name)
    assert (len(examples), len(examples.columns)) == (rows, attributes)
    assert (None if examples.target is None else examples.target.name) == target
    assert list(examples.origin.left_out) == left_out


def test_the_manuals_examples_are_found_by_content(manual, read):
    content = (manual / "robots-multiclass.examples").read_bytes()
    assert read(content, name="robots.txt").classes == ("Class1", "Class2", "Class3", "Class4")


def test_standard_input(monkeypatch, words):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b\n1,x\n2,y\n")))
    examples = read_table("-")
    assert words(examples) == {"a": ["1", "2"], "b": ["x", "y"]}
    assert examples.origin.source == "standard input"


def test_a_small_file_imports_nothing_heavy(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,x\n2,y\n")
    code = "import sys; from diav.formats.table import read_table; read_table('t.csv'); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert not {"pyarrow.compute", "pandas", "narwhals", "chardet"} & set(result.stdout.split())


@pytest.mark.parametrize(
    "start", [b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\x89PNG\0\0\0\1", b'{"a": 1}']
)
def test_other_files_are_refused(read, start):
    with pytest.raises(DiavError, match=r"table\.csv"):
        read(start + bytes(40) + b"PAR1")
