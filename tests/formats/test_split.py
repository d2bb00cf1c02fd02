import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diav.core.errors import DiavError
from diav.formats import arrow_column, join, split
from diav.formats.table import read_sheet, read_table
from diav.formats.write import write_beside

MAKERS = [
    lambda r: r.choice("abc"),
    lambda r: r.choice(["", "ab", "c"]),
    lambda r: r.choice(["None", "01", "1", '"x, y"', '"two\nlines"', "é"]),
    lambda r: str(r.randrange(5)),
    lambda r: str(r.randrange(-(10**6), 10**6)),
    lambda r: r.choice([f"{r.random():.5f}"] * 9 + ["NA", "", "?"]),
    lambda r: f" {r.random():.3e}",
    lambda r: f'"{r.randrange(999)},{r.randrange(99)}"',
    lambda r: f"{r.randrange(9_000, 999_999):05}",
    lambda r: r.choice([f"20{r.randrange(10, 30)}-0{r.randrange(1, 9)}-1{r.randrange(9)} 09:30"] * 9 + [""]),
    lambda r: f"2024-02-{r.randrange(10, 29)}T{r.randrange(10, 24)}:{r.randrange(10, 60)}:07.5Z",
    lambda r: f"user{r.getrandbits(40)}",
    lambda r: f"{r.getrandbits(128):032x}",
    lambda r: r.choice(["0", "0", "0", f"{r.random():.4f}"]),
]
ODD_CELLS = [
    *("007", "-", "unknown", "1.", "+5", "inf", "-nan", "1e999", "-1234567890123456789", "Total", "0", "é"),
    *('5" disk', ' "a, b"', ' "a"', '"open', '"a\r\nb"', '""', '"x"y', " 7 ", "1.234", "2024-01-31", "'=1+1"),
]


def outcome(path, words):
    try:
        examples = read_table(path, False, keep=["c1"])
    except DiavError as error:
        return str(error)
    write_beside(read_sheet(path), [], path.with_name("again.csv"))
    again = path.with_name("again.csv").read_bytes()
    return words(examples), examples.space, examples.origin, again


@given(st.integers(0, 2**32))
def test_columns_held_in_arrow_read_and_write_as_those_held_in_python(tmp_path_factory, words, seed):
    rng = random.Random(seed)
    separator, makers = rng.choice(",,;\t"), rng.sample(MAKERS, rng.randint(1, 5))
    rows = [[make(rng) for make in makers] for _ in range(700)]
    for _ in range(rng.randrange(3)):
        rng.choice(rows[250:])[rng.randrange(len(makers))] = rng.choice(ODD_CELLS)
    for _ in range(rng.randrange(3)):
        rows.insert(rng.randrange(250, 701), [rng.choice(["", " ", "NA"])] * rng.choice([1, len(makers)]))
    header = [f"c{at + 1}" for at in range(len(makers))]
    path = tmp_path_factory.mktemp("agree") / "t.csv"
    path.write_bytes(rng.choice(["\n", "\r\n", "\r"]).join(map(separator.join, [[], header, *rows])).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(split, "SHORT_TEXT", 10**9)
        slow = outcome(path, words)
        patch.setattr(split, "SHORT_TEXT", 0)
        patch.setattr(join, "SHORT_TEXT", 10**9 * (seed % 2))
        patch.setattr(arrow_column, "_PIECE", rng.choice([300, 10**6]))
        assert outcome(path, words) == slow


@pytest.mark.parametrize(
    ("row", "message"), [("1.5", "1 cell"), ("oops,x", "'oops'"), ('1,"x', "never closed")]
)
def test_a_fault_deep_in_a_long_file_names_its_line(read, row, message):
    rows = [f"{at / 7},x" for at in range(30_000)]
    rows[29_000] = row
    with pytest.raises(DiavError, match=f"line 29003: .*{message}"):
        read("a,b\n\n" + "\n".join(rows))
