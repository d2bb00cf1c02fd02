"""Text that looks like a formula, markup or an escape comes back from every file as it went in."""

import sqlite3

import openpyxl
import pytest

import diav
from diav.core.errors import DiavError
from diav.formats.concept_files import FORMATS, save_concept
from diav.formats.export import export
from diav.formats.frames import from_frame
from diav.formats.inputs import read_concept
from diav.formats.manual_space import read_space, space_text
from diav.formats.table import read_table
from diav.formats.write import ENDINGS, write_table

TEXTS = [
    *("=SUM(A1)", "@x+1", "$x_1$", "</script>", "a'b", "'q'", '"q"', '"""', "a\\", "x; --", "%s {0}"),
    *("two\nlines", "a\tb", "\x1b[31mred\x07", "\u202eb", "<r><t>x</t></r>", "_x0041_", "# c", "@data"),
]


def table(text):
    """The text is a column's name, a value and a class."""
    return {text: [text, "plain"] * 6, "other": ["u", "u", "v"] * 4}, [text, "no"] * 6


def c45_refuses(text, path):
    return path.suffix in (".names", ".data") and not text.isprintable()


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_tables(tmp_path, words, text):
    examples = from_frame(*table(text))
    for path in (tmp_path / f"t{ending}" for ending in ENDINGS):
        if c45_refuses(text, path):
            with pytest.raises(DiavError, match="cannot hold"):
                write_table(examples, path)
        else:
            write_table(examples, path)
            assert words(read_table(path)) == words(examples), path.name
    page = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for row in page for cell in row} == {"s"}


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_spaces_and_concepts(tmp_path, text):
    space = from_frame(table(text)[0]).space
    (tmp_path / "t.rs").write_bytes(space_text(space).encode())
    assert read_space(tmp_path / "t.rs") == space
    concept = diav.Concept.from_examples(space, from_frame({text: [text], "other": ["u"]}))
    for path in (tmp_path / f"t{endings[0]}" for endings in FORMATS.values()):
        if not c45_refuses(text, path):
            save_concept(concept, path)
            assert read_concept(path, space) == concept, path.name


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_exports(tmp_path, text):
    X, y = table(text)
    model = diav.AQClassifier(strict=True).fit(X, y).model_
    for name in ("r.py", "r.sql", "r.csv"):
        export(model, tmp_path / name)
    exec((tmp_path / "r.py").read_bytes(), namespace := {})
    assert [namespace["predict"]({text: value, "other": "u"}) for value in X[text]] == y
    database, column = sqlite3.connect(":memory:"), text.replace('"', '""')
    query = (
        f"SELECT {(tmp_path / 'r.sql').read_bytes().decode()} FROM (SELECT ? AS \"{column}\", 'u' AS other)"
    )
    assert [database.execute(query, [value]).fetchone()[0] for value in X[text]] == y
    database.close()
    rules = read_table(tmp_path / "r.csv", "class", keep=["premise"])
    assert rules["premise"].words()[:-1] == [rule.premise for rule in model.rules]
    assert text in rules.classes


def test_a_terminal_gets_no_escapes(capsysbinary, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    write_table(from_frame({"a": ["\x1b[31m"]}), "-")
    assert capsysbinary.readouterr().out == b"a\n\\x1b[31m\n"
