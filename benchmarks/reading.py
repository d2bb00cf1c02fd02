"""Reading, taking in and writing newly generated tables, against pyarrow at its defaults."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.measure import best_seconds, print_table
from diav.formats.frames import from_frame
from diav.formats.table import read_table
from diav.formats.write import write_table

ROWS = (100_000, 1_000_000)
WIDTH = 12
KINDS = ("words", "flags", "integers", "floats", "mixed with gaps", "quoted", "ids and dates", "wide")


def generated(kind: str, rows: int, seed: int = 0) -> pa.Table:
    """A table with a class. A wide one has a hundred times the columns and a hundredth of the rows."""
    rng = np.random.default_rng(seed)
    rows, width = (rows // 100, WIDTH * 100) if kind == "wide" else (rows, WIDTH)

    def among(words: list[str]) -> pa.Array:
        return pa.array(words).take(rng.integers(len(words), size=rows))

    def with_gaps(make: Callable[[], pa.Array]) -> Callable[[], pa.Array]:
        return lambda: make().take(pa.array(np.arange(rows), mask=rng.random(rows) < 0.05))

    def words() -> pa.Array:
        return among([f"value{at}" for at in range(rng.integers(2, 30))])

    def integers() -> pa.Array:
        return pa.array(rng.integers(10 ** rng.integers(1, 7), size=rows))

    def floats() -> pa.Array:
        return pa.array(rng.normal(0, 100, rows).round(rng.integers(1, 9)))

    makers = {
        "words": [words],
        "flags": [lambda: pa.array(rng.integers(2, size=rows)), lambda: among(["y", "n"])],
        "integers": [integers],
        "floats": [floats],
        "mixed with gaps": [*map(with_gaps, (words, integers, floats))],
        "quoted": [lambda: among(["Smith, J.", 'a 5" disk', "plain", "Zürich"]), floats],
    }.get(kind, [words, integers, floats])
    columns = {f"a{at}": makers[at % len(makers)]() for at in range(width)}
    if kind == "ids and dates":
        columns["a0"] = pa.array(np.char.add("user", rng.permutation(rows).astype(str)))
        columns["a1"] = pa.array(rng.integers(10**9, 2 * 10**9, size=rows).astype("datetime64[s]"))
    return pa.table(columns | {"class": among(["yes", "no"])})


def write_csv(table: pa.Table, path: Path) -> None:
    """With quotes only where they are needed, as most programs write it."""
    pl.DataFrame(table).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")


def against(ours: Callable[[], object], theirs: Callable[[], object]) -> list[str]:
    """Our seconds, and their ratio to the peer's on the wall clock and in CPU time."""
    wall, cpu = (
        [best_seconds(work, clock=clock) for work in (ours, theirs)]
        for clock in (time.perf_counter, time.process_time)
    )
    return [f"{wall[0]:.3f}", f"{wall[0] / wall[1]:.1f}x", f"{cpu[0] / cpu[1]:.1f}x"]


def _files(folder: Path) -> Iterator[list[Any]]:
    text, binary = folder / "t.csv", folder / "t.parquet"
    for kind in KINDS:
        for rows in ROWS:
            table = generated(kind, rows)
            write_csv(table, text)
            parquet.write_table(table, binary)
            yield [
                kind,
                f"{len(table):,}",
                *against(partial(read_table, text), partial(csv.read_csv, text)),
                *against(partial(read_table, binary), partial(parquet.read_table, binary)),
            ]


def frames(rows: int) -> Iterator[tuple[str, Any]]:
    """The same tables as each library holds them."""
    mixed, words = generated("mixed with gaps", rows), generated("words", rows)
    frame = mixed.to_pandas()
    texts = list(frame.select_dtypes(exclude="number"))
    yield "pandas, str", frame
    yield "pandas, object", frame.astype(dict.fromkeys(texts, object))
    yield "pandas, category", frame.astype(dict.fromkeys(texts, "category"))
    yield "polars", pl.DataFrame(mixed)
    yield "NumPy, float", np.random.default_rng(0).random((rows, WIDTH))
    yield "NumPy, int", np.random.default_rng(0).integers(5, size=(rows, WIDTH))
    yield "NumPy, str", words.to_pandas().to_numpy(str).copy(order="C")
    yield "NumPy, object", frame.to_numpy(object).copy(order="C")


def _taking_in() -> Iterator[list[Any]]:
    for pair in zip(*map(frames, ROWS), strict=True):
        yield [pair[0][0], *(f"{best_seconds(partial(from_frame, frame)):.3f}" for _, frame in pair)]


def _writing(folder: Path) -> Iterator[list[Any]]:
    for ending in (".csv", ".parquet", ".arff", ".xlsx"):
        path, cells = folder / f"out{ending}", []
        for rows in ROWS:
            rows //= 50 if ending == ".xlsx" else 1
            examples = from_frame(generated("mixed with gaps", rows))
            written = best_seconds(partial(write_table, examples, path), 1)
            cells += [f"{rows:,}", f"{written:.3f}", f"{best_seconds(partial(read_table, path), 1):.3f}"]
        yield [ending, *cells]


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        header = [cell for form in ("CSV", "Parquet") for cell in (f"{form}, s", "wall", "CPU")]
        print_table(["table", "rows", *header], _files(Path(name)))
        print()
        print_table(["frame", *(f"{rows:,} rows, s" for rows in ROWS)], _taking_in())
        print()
        print_table(["format", *["rows", "write, s", "read, s"] * len(ROWS)], _writing(Path(name)))
