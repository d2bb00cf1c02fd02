"""Whatever a reader is given, it has a result or raises our own error, and NumPy warns of nothing."""

import io
import zipfile
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diav.core.attribute import Attribute
from diav.core.errors import DiavError
from diav.core.space import Space
from diav.formats import inputs, split
from diav.formats.frames import from_frame
from diav.formats.projection import projection_text, read_projection
from diav.formats.table import read_sheet, read_table
from diav.formats.write import write_beside, write_table

pytestmark = pytest.mark.filterwarnings("error")

SPACE = Space((Attribute("a", ("x", "y")), Attribute.ordered("b", "012"), Attribute.numeric("n", [1.5])))
TABLES = {
    "t.csv": 'Title\n\na;b;when;c\n1,5;"x; y";2024-01-31;p\n2,5;z;1/2/2024;q\n3;z;NA;q\n',
    "long.csv": "id,n,day,c\n" + "".join(f"u{at},{at}.5,2024-01-{at},p\n" for at in range(10, 24)),
    "t.txt": " 1 a 2.5 r1\n 0 b 3.5 r2\n 1 b 4.5 r3\n",
    "t.arff": "@relation r\n@attribute a real\n@attribute d date yyyy\n"
    "@attribute c {x,'y z'}\n@data\n1,2001,x\n",
    "sparse.arff": "@relation r\n@attribute s string\n@attribute c {x,y}\n@data\n{0 'a',1 y},{2}\n?,x\n",
    "t.tab": "a\tw\tc\nx y\tc\td\n\tweight\tclass\nx\t1\tp\ny\t2\tq\n",
    "t.names": "p, q.\na: continuous.\nb: [ordered] x, y.\nc: ignore.\n",
    "t.data": "1,x,k,p.\n2,y,k,q | note\n",
}
IN_A_SPACE = {
    "t.pla": ".i 3\n.o 2\n.ob f g\n.type fr\n.p 2\n1-0 10\n011 01\n.e\n",
    "many.pla": ".mv 3 1 3 1\n.ilb b\n.label var=1 a=x a=y a=z\n1 110 1\n",
    "t.rs": 'Shop (2 3 3)\na (x, "y")\nb (0..2)\nsize: s < l ?\n',
    "projected.rs": "P (2 3)\nnew (u v)\nb (0 1 2)\n[new=u] <:: [a=x]; [n>2][b=0..1]\n",
    "t.examples": "Positive\na b n\nx 0 1\n\nNegative\nn a b\n2.5 y 2\n",
    "t.rules": 'One\n[a=x,y][b<>1 or ?];\nTwo: ([n=1..2.5]&["b">=1]) => c\n',
    "cells.csv": 'a,b,n,class\nx,0,≤1.5,p\ny,1,"(1.5, 3]",n\n',
}
WORDS = [
    *"\n\r\t ,;:.'\"{}[]()<>=&#\\|%?@-/012e\0\x1bé²٣\ufdd0",
    *(
        "",
        "NA",
        "inf",
        "nan",
        "1e999",
        "9" * 30,
        "total",
        "2024-01-31",
        "0001-01-01T00:00+23:00",
        "1,5",
        "$1",
    ),
    *("@data\n", "@attribute ", " date ", "continuous", "class", "weight", ".i ", ".o ", ".mv ", ".label "),
    *(
        "..",
        "<::",
        "=>",
        "+5",
        "[a=x]",
        "[n",
        "[b",
        " or ?",
        "Positive\n",
        "p-events\n",
        "a b n\n",
        "s (2)\n",
    ),
]
PIECES = st.sampled_from(WORDS) | st.text(max_size=2)
CELLS = st.sampled_from(WORDS) | st.integers().map(str) | st.floats().map(str) | st.dates().map(str)
GRIDS = st.builds(
    lambda separator, rows: "\n".join(map(separator.join, rows)),
    st.sampled_from(",;\t "),
    st.integers(1, 3).flatmap(lambda size: st.lists(st.tuples(*[CELLS] * size), max_size=8)),
)


def edited(original, pieces=PIECES):
    def apply(edits):
        content = original
        for at, length, piece in edits:
            content = content[:at] + piece + content[at + length :]
        return content

    places = st.integers(0, len(original))
    return st.lists(st.tuples(places, st.sampled_from([0, 0, 1, 1, 2, 8]), pieces), max_size=5).map(apply)


def contents(valid):
    texts = st.one_of(edited(valid), edited(valid), GRIDS, st.lists(PIECES, max_size=12).map("".join))
    encoded = st.builds(str.encode, texts, st.sampled_from(["utf-8"] * 7 + ["utf-16"]))
    return st.integers(0, 9).flatmap(lambda die: encoded if die < 9 else st.binary(max_size=60))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check_table(path):
    with suppress(DiavError):
        examples = read_table(path)
        assert all(len(column) == len(examples) > 0 for column in examples.columns)
        read_table(path, like=examples).like(examples.space.attributes)
        write_beside(read_sheet(path), [], path.with_name("again.tsv"))


@pytest.mark.parametrize("name", TABLES)
@given(data=st.data(), in_pieces=st.booleans())
def test_tables_of_text(folder, name, data, in_pieces):
    for sibling in ("t.names", "t.data"):
        (folder / sibling).write_bytes(TABLES[sibling].encode())
    (folder / name).write_bytes(data.draw(contents(TABLES[name])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(split, "SHORT_TEXT", 0 if in_pieces else 10**6)
        check_table(folder / name)


@pytest.mark.parametrize("name", IN_A_SPACE)
@given(data=st.data())
def test_spaces_examples_and_concepts(folder, name, data):
    (path := folder / name).write_bytes(data.draw(contents(IN_A_SPACE[name])))
    for read in (
        lambda: inputs.read_space_or_table(path)[0].n_cells,
        lambda: len(read_table(path)),
        lambda: len(inputs.read_examples(path, SPACE)),
        lambda: inputs.read_concept(path, SPACE).count(),
        lambda: len(inputs.read_concepts(path, SPACE)),
        lambda: len(projection_text(read_projection(path, SPACE))),
    ):
        with suppress(DiavError):
            assert read() >= 0


@cache
def valid(path):
    (source := path.with_suffix(".csv")).write_bytes(TABLES["long.csv"].encode())
    write_table(read_table(source, keep="id"), path)
    return path.read_bytes()


@pytest.mark.parametrize("name", ["binary.parquet", "binary.xlsx"])
@given(data=st.data())
def test_damaged_binary_files(folder, name, data):
    original = valid(folder / name)
    changes = st.dictionaries(st.integers(4, len(original) - 1), st.integers(0, 255), max_size=3)
    damaged = bytearray(original)
    for at, byte in data.draw(changes).items():
        damaged[at] = byte
    (folder / name).write_bytes(damaged)
    check_table(folder / name)


@given(data=st.data(), part=st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml"]))
def test_damaged_worksheets(folder, data, part):
    pieces = st.sampled_from([*'<>/"019AZ-e', "", "99999", "1e999", "ZZZ", ' t="e"', ' t="b"', ' s="1"'])
    original = zipfile.ZipFile(io.BytesIO(valid(folder / "binary.xlsx")))
    with zipfile.ZipFile(folder / "parts.xlsx", "w") as book:
        for name in original.namelist():
            text = original.read(name).decode()
            book.writestr(name, data.draw(edited(text, pieces)) if name == part else text)
    check_table(folder / "parts.xlsx")


KINDS = [
    *(st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=3), st.binary(max_size=2)),
    *(st.decimals(), st.fractions(), st.dates(), st.datetimes(), st.timedeltas(), st.just(10**5000)),
]


@given(
    st.lists(st.sampled_from(KINDS), min_size=1, max_size=2).flatmap(lambda kinds: st.lists(st.one_of(kinds)))
)
def test_cells_of_any_type(cells):
    with suppress(DiavError):
        assert len(from_frame({"a": cells}, cells)["a"].words()) == len(cells)
