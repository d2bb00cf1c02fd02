import arff
import pytest

from diav.core.errors import DiavError

HEADER = r"""% A comment
@RELATION 'the name'
@attribute 'a b' INTEGER [0,9]
@attribute note string
@attribute day date "dd.MM.yyyy"
@attribute class { no, 'it\'s', "?" } % another
@data
"""


def test_dense_sparse_and_weighted_rows(read, words):
    rows = "1, 'x, y', 31.01.2024, '?', {2.5}\n?,?,?,?\n{1 01, 2 ?}\n{0 3, 1 None, 2 ?, 3 'it\\'s'} {0.5}\n"
    examples = read(HEADER + rows)
    assert words(examples) == {
        "a b": ["1", None, "0", "3"],
        "note": ["x, y", None, "01", "None"],
        "day": ["2024-01-31", None, None, None],
        "class": ["?", None, "no", "it's"],
    }
    assert (examples.name, examples.classes) == ("the name", ("no", "it's", "?"))
    assert examples.weights.tolist() == [2.5, 1, 1, 0.5]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,x,?,noo", "Did you mean 'no'"),
        ("one,x,?,no", "must hold numbers"),
        ("1,x,2024,no", "not a date"),
        ("1,x,no", "3 cells"),
        ("{9 1}", "from 0 to 3"),
        ("1,'x,?,no", "never closed"),
    ],
)
def test_faults_name_their_line(read, row, message):
    with pytest.raises(DiavError, match=f"line 9: .*{message}"):
        read(f"{HEADER}1,x,?,no\n{row}\n")


@pytest.mark.parametrize("name", ["credit-g.arff", "iris.arff", "vote.arff", "trains.arff"])
def test_liac_arff_agrees(tables, read, words, name):
    text = (tables / name).read_text()
    expected = [
        [format(cell, "g") if isinstance(cell, float) else cell for cell in column]
        for column in zip(*arff.loads(text)["data"], strict=True)
    ]
    assert list(words(read(text)).values()) == expected
