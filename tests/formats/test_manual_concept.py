import pytest

from diav.core.errors import DiavError
from diav.core.notation import parse_rules
from diav.core.space import Space
from diav.formats.manual_concept import parse_concept, parse_concepts, rules_text

SPACE = Space.of({"a": "xy", "b": "01"})
X, Y0 = SPACE.concept("[a=x]"), SPACE.concept("[a=y][b=0]")


@pytest.mark.parametrize(
    "text",
    [
        "[a=x]",
        "\n;\n[a=x][b=0];\n\n[A=X]\n[b=1]\n;\n",
        "[a=x]\n[b=0,1]\n;",
        "([a=x][b=0]); ([a=x],[b=1])",
        "b a\n0 x\n1 x",
        "negative\na b\ny 0\npositive\na b\nx 0\nx 1",
        "[a=x] => positive; [a=y] => negative",
        "Target\n[a=x]",
    ],
)
def test_one_concept_in_any_form(text):
    assert parse_concept(text, SPACE) == X


@pytest.mark.parametrize(
    "text",
    [
        "One\n[a=x]\nTwo\n[a=y][b=0]",
        "One: [a=x][b=0];\n[a=x][b=1];\nTwo: [a=y][b=0];",
        "[a=x][b=0] => One; [a=y][b=0] => Two; [a=x][b=1]\n => One",
        "One\n[a=x][b=0]\nTwo\na b\ny 0\n\nOne:\n[a=x][b=1]",
        "One\na b\nx 0\nx 1\nTwo\na b\ny 0",
    ],
)
def test_several_concepts_in_any_form(text):
    assert parse_concepts(text, SPACE) == {"One": X, "Two": Y0}
    with pytest.raises(DiavError, match="several: One, Two"):
        parse_concept(text, SPACE)


@pytest.mark.parametrize("text", ["", "[]", "[a=x]; [b<>0][a=y]"])
def test_rules_read_back(text):
    assert parse_concept(rules_text(parse_rules(text)), SPACE) == SPACE.concept(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no concept here"),
        ("[a=x]", "needs a class"),
        ("One\n[a=x]\n\nTwo: [a=z]", "line 4, column 9"),
        ("One\n[a=x];\na=y]", "line 3"),
        ("One\n[a=x];\na=y\n[b=0]", "line 3"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(DiavError, match=message):
        parse_concepts(text, SPACE)
