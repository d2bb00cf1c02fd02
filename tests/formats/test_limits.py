"""Short files that ask for a great deal are refused or read, under a cap on memory and time."""

import io
import zipfile
from concurrent.futures import CancelledError

import pyarrow as pa
import pytest
import xlsxwriter
from capped import capped_python
from pyarrow import parquet

from diav.formats.frames import from_frame
from diav.formats.table import read_table
from diav.formats.write import write_table
from diav.jit.progress import watching

DIGITS, MILLION = "9" * 5000, 10**6
READ_EACH = """
import sys
from diav import DiavError, Space, read_table
from diav.formats.inputs import read_concept, read_space_or_table

readers = {"rs": read_space_or_table, "rules": lambda path: read_concept(path, Space.of({"a": "xy"}))}
for path in sys.argv[1:]:
    try:
        readers.get(path.rpartition(".")[2], read_table)(path)
        print("read")
    except DiavError as error:
        print(ascii(error.message))
"""


def arff(width):
    return "@relation r\n" + "".join(f"@attribute a{at} numeric\n" for at in range(width)) + "@data\n"


def xlsx(*corners):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        page = book.add_worksheet()
        for row, column in [(0, 0), *corners]:
            page.write(row, column, "x")
    return file.getvalue()


def ods(rows, columns):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr(
            "content.xml",
            f'<table:table><table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
            f'table:number-columns-repeated="{columns}" office:value-type="float"/>'
            "</table:table-row></table:table>",
        )
    return file.getvalue()


def nulls(rows, columns):
    table = pa.table({f"c{at}": pa.nulls(rows) for at in range(columns)})
    parquet.write_table(table, file := io.BytesIO())
    return file.getvalue()


def cases():
    yield "columns.csv", ("1," * MILLION + "\n") * 3, "a table can have 500,000"
    yield "line.csv", b"x" * (51 * MILLION), "more than 50,000,000 characters"
    yield "cell.csv", "a,b\n" + "x" * MILLION + ",1\n", "longer than 131,072"
    yield "digits.csv", f"a,b\n{DIGITS},x\n1.{DIGITS},y\n1e{DIGITS},x\n", "read"
    yield "rows.arff", arff(20_000) + "{1 1}\n" * 200_000, "2,000,000,000 cells"
    yield "sparse.arff", arff(2000) + "{1 1}\n" * 20_000, "read"
    yield "index.arff", arff(2) + f"{{{DIGITS} 1}}\n", "indices from 0 to 1"
    yield "nested.arff", arff(2) + "{" * MILLION, "write a sparse row"
    yield "short.tab", "a\t" * 9000 + "\n" + "c\t" * 9000 + "\nclass\n" + "1\n" * 9000, "stop early"
    yield "far.xlsx", xlsx((1_048_575, 16_383)), "Delete the stray cells"
    yield "apart.xlsx", xlsx((0, 16_383), (1_048_575, 0)), "Delete the stray cells"
    yield "repeats.ods", ods(6000, 16_000), "Delete the stray cells"
    yield "nulls.parquet", nulls(MILLION, 2001), "2,000,000,000 cells"
    yield "inputs.pla", ".i 99999999999\n.o 1\n", "more than 100,000"
    yield "cells.pla", ".i 900\n.o 1\n" + "-" * 900 + " 1\n", "as a table it has more"
    yield "largest.pla", ".i 22\n.o 1\n" + "-" * 22 + " 1\n", "read"
    yield "size.rs", f"S ({DIGITS})", "1,000,000 values"
    yield "range.rs", "S (2)\na (1..999999999999999)", "its size is 2"
    yield "quotes.rs", "S (2)\na " + '" \\' * 100_000, "its size is 2"
    yield "nested.rules", "(" * MILLION + "[a=x]", "expected a condition"
    yield "spaces.rules", "[" + " " * MILLION + "a", "expected one of"


def test_each_limit_under_a_cap(tmp_path):
    expected = {}
    for name, content, outcome in cases():
        expected[name] = outcome
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    child = capped_python(READ_EACH, *(tmp_path / name for name in expected), gigabytes=2, seconds=40)
    assert child.returncode == 0, child.stderr
    for (name, outcome), line in zip(expected.items(), child.stdout.splitlines(), strict=True):
        assert line == "read" if outcome == "read" else outcome in line, name


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".xlsx", ".arff", ".data"])
def test_a_watcher_stops_reading_and_writing(tmp_path, ending):
    def stop(activity, share):
        if share is not None:
            raise CancelledError(activity)

    examples, path = from_frame({"a": range(3000)}, ["p", "q"] * 1500), tmp_path / f"t{ending}"
    with watching(stop), pytest.raises(CancelledError, match="writing"):
        write_table(examples, path)
    assert not list(tmp_path.iterdir())
    write_table(examples, path)
    with watching(stop), pytest.raises(CancelledError, match="reading"):
        read_table(path)
