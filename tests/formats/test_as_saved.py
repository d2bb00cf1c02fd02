"""Every format of text, as editors and other systems save it, reads like the clean file."""

import unicodedata

import pytest

from diav.core.space import Space
from diav.formats import split
from diav.formats.inputs import read_concept, read_space_or_table
from diav.formats.projection import projection_text, read_projection
from diav.formats.table import read_table

SPACE = Space.of({"größe": ["groß", "grün"], "b": "01"})
FILES = {
    "t.csv": "größe,b,c\ngroß,1.5,p\ngrün,?,q\n",
    "t.arff": "@relation r\n@attribute größe {groß,grün}\n@attribute c {p,q}\n@data\ngroß,p\ngrün,?\n",
    "t.names": "p, q.\ngröße: groß, grün.\n",
    "t.data": "groß,p\ngrün,q\n",
    "t.tab": "größe\tb\tc\nd\tc\td\n\t\tclass\ngroß\t1.5\tp\ngrün\t?\tq\n",
    "t.pla": ".i 2\n.o 1\n.ilb größe grün\n1- 1\n.e\n",
    "t.examples": "Positive\ngröße b\ngroß 0\nNegative\ngröße b\ngrün 1\n",
    "t.rs": "S (2 2)\ngröße (groß, grün)\nb (0 1)\n",
    "t.projected": "P (2)\nnew (u v)\n[new=u] <:: [größe=groß][b=1]\n",
    "t.rules": "[größe=groß];\n[größe=grün][b=1];\n",
}
READERS = {
    ".rs": lambda path: read_space_or_table(path)[0],
    ".projected": lambda path: projection_text(read_projection(path, SPACE)),
    ".rules": lambda path: read_concept(path, SPACE).cells().tolist(),
}
WAYS = {
    **{
        name: lambda text, name=name: text.encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")
    },
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "empty lines": lambda text: ("\n" + text.replace("\n", "\n\n \n")).encode(),
    "stray spaces": lambda text: text.replace("\n", "  \n ").replace(",", " , ").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_way_gives_the_clean_result(tmp_path, words, monkeypatch, name):
    def read(content):
        (path := tmp_path / name).write_bytes(content)
        return READERS.get(path.suffix, lambda path: words(read_table(path)))(path)

    for sibling in ("t.names", "t.data"):
        (tmp_path / sibling).write_bytes(FILES[sibling].encode())
    clean = read(FILES[name].encode())
    for in_pieces in (False, True):
        monkeypatch.setattr(split, "SHORT_TEXT", 0 if in_pieces else 10**6)
        assert {way: read(save(FILES[name])) for way, save in WAYS.items()} == dict.fromkeys(WAYS, clean)


@pytest.mark.parametrize("first", ["BMI", "MZ", "ID3", "+AGE-", "coding: cp1251", "\x1b[1mbold"])
def test_plain_text_is_not_taken_for_another_format(read, first):
    assert read(f"{first},y\n1,a\n2,b\n").space.names == (first,)


def test_decomposed_accents_and_a_long_preamble(read, words):
    text = "# a note, or two\n" * 300 + unicodedata.normalize("NFD", FILES["t.csv"]).replace(",", ";")
    assert words(read(text)) == words(read(FILES["t.csv"]))
