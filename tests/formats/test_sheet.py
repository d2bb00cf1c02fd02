import pytest

from diav.core.errors import DiavError
from diav.formats.table import read_sheet

TRAIN = "Region,size,Class\nEU,1,yes\nNA,2,no\nEU,3,yes\n"


@pytest.mark.parametrize("target", ["region", 1, "1"])
def test_the_class_is_a_name_or_a_position(read, target):
    assert read(TRAIN, target).classes == ("EU", "NA")


@pytest.mark.parametrize(("target", "message"), [("regoin", "Did you mean 'Region'"), (0, "from 1 to 3")])
def test_an_unknown_class_column(read, target, message):
    with pytest.raises(DiavError, match=message):
        read(TRAIN, target)


def test_classes_stay_as_written(read):
    assert read("a,y\nu,+1\nv,-1\n").classes == ("-1", "+1")


def test_no_class_and_ignored_columns(read):
    examples = read(TRAIN, False, ignore=["SIZE"])
    assert (examples.space.names, examples.target) == (("Region", "Class"), None)


def test_a_headerless_file_lists_candidates(read):
    with pytest.raises(DiavError, match=r"--target 1 \(e, p\)"):
        read("p,x,s\ne,x,s\np,b,y\ne,b,y\n").labels  # noqa: B018


@pytest.mark.parametrize(
    ("name", "cell", "is_id"),
    [
        ("who", lambda row: f"person {row}", True),
        ("n", lambda row: row + 1, True),
        ("customer_id", lambda row: row * 37 % 101, True),
        ("", lambda row: row * 3, True),
        ("income", lambda row: row * 37 % 101, False),
        ("age", lambda row: row + 1, False),
        ("season", lambda row: 1990 + row, False),
        ("when", lambda row: f"2024-01-{row + 1:02}", False),
    ],
)
def test_ids_are_left_out_unless_kept(read, name, cell, is_id):
    text = f"{name},a,y\n" + "".join(f"{cell(row)},{row % 3},{row % 2}\n" for row in range(30))
    assert list(read(text).origin.left_out.values()) == ["id"] * is_id
    assert len(read(text, keep=[1]).columns) == 2


def test_a_tiny_table_keeps_its_distinct_words(read):
    assert read("shape,y\nround,a\nsquare,b\noval,a\nflat,b\n").space.names == ("shape",)


@pytest.mark.parametrize("cell", ["r{}", ""])
def test_a_last_column_of_ids_or_gaps_is_not_the_class(read, cell):
    assert (
        read("y,a,last\n" + "".join(f"{n % 2},{n % 3},{cell.format(n)}\n" for n in range(30))).target is None
    )


@pytest.mark.parametrize(
    ("text", "labelled"),
    [("NA,2,no\n", True), ("NA,2\n", False), ("SIZE,extra,region\n2,k,NA\n", False), ("NA,2,?\n", False)],
)
def test_a_test_table_is_matched_to_the_training_one(read, words, text, labelled):
    train = read(TRAIN)
    test = read(text, like=train).like(train.space.attributes)
    assert words(test) == {"Region": ["NA"], "size": ["2"]} | ({"Class": ["no"]} if labelled else {})


def test_a_headerless_table_of_another_width_is_refused(read):
    with pytest.raises(DiavError, match="4 columns cannot be matched"):
        read("EU,1,1,yes\nEU,2,2,no\n", "Class", like=read(TRAIN).origin)


def test_every_column_is_kept_as_written(tmp_path):
    (tmp_path / "t.csv").write_text("id,x,when\n007,1.50,31/01/2024\n008,NA,\n")
    written = [field.cells().rows_as_text() for field in read_sheet(tmp_path / "t.csv").fields.values()]
    assert written == [["007", "008"], ["1.50", "NA"], ["31/01/2024", ""]]


def test_headerless_columns_in_another_order_are_refused(read):
    with pytest.raises(DiavError, match="training table's order"):
        read("yes,1,EU\nno,2,EU\n", like=read(TRAIN))
