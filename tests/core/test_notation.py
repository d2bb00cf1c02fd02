import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_concepts import AWKWARD, numbers, spaces, words

from diav.core.attribute import Attribute
from diav.core.condition import Condition, Span
from diav.core.errors import DiavError
from diav.core.notation import parse_rules
from diav.core.rule import Rule
from diav.core.space import Space

SPACE = Space(
    (
        Attribute("colour", ("red", "green", "dark blue", "(none)")),
        Attribute.ordered("size", ("small", "medium", "large")),
        Attribute.ordered("legs", range(5)),
        Attribute.numeric("weight"),
    )
)


@pytest.mark.parametrize("word", AWKWARD)
def test_awkward_words_read_back(word):
    space = Space((Attribute(word, tuple(AWKWARD)),))
    for relation in ("=", "<>"):
        for missing in (False, True):
            rule = Rule((Condition(word, relation, (word,), missing),), word)
            assert Rule.parse(str(rule)) == Rule.parse(str(rule), space) == rule


@given(words, st.lists(words, max_size=3), st.sampled_from(["=", "<>"]), st.booleans(), st.none() | words)
def test_any_words_read_back(name, values, relation, missing, label):
    missing = missing or (not values and relation == "=")
    rule = Rule((Condition(name, relation, tuple(values), missing),), label)
    assert Rule.parse(str(rule)) == rule
    assert str(rule).isprintable()


@given(numbers, numbers, st.sampled_from(["=", "<>", "<", "<=", ">", ">="]), st.booleans())
def test_any_numbers_read_back(a, b, relation, missing):
    span = Condition("weight", "=", (Span(min(a, b), max(a, b)),))
    rule = Rule((Condition("weight", relation, (a,), missing), span))
    assert Rule.parse(str(rule), SPACE) == rule


@settings(max_examples=200)
@given(spaces(), st.integers(0, 999), st.booleans())
def test_a_cube_reads_back_from_its_rule(space, seed, negate):
    random = np.random.default_rng(seed)
    cube = random.random(sum(space.sizes)) < 0.5
    for part in space.parts:
        cube[random.integers(part.start, part.stop)] = True
    rule = space.rule(cube, negate=negate)
    assert Rule.parse(str(rule), space) == rule
    assert space.cubes([rule])[0].tolist() == cube.tolist()


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("[ COLOUR == Red , green ]", "[colour=red,green]"),
        ("[colour: red green]", "[colour=red,green]"),
        ("[colour=(red, green)]", "[colour=red,green]"),
        ("[colour=(none)]", '[colour="(none)"]'),
        ("([colour=red], [legs ≥ 2]) => yes;", "[colour=red][legs>=2] => yes"),
        ("[colour != dark blue or ?]", '[colour<>"dark blue" or ?]'),
        ("['size' = small .. medium] &\n[weight<1e3]", "[size=small..medium][weight<1000]"),
        ("[colour=red]\n  [legs=2.0];", "[colour=red][legs=2]"),
    ],
)
def test_other_spellings(typed, clean):
    assert str(Rule.parse(typed, SPACE)) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[colour=red];\n[color=red]", "line 2, column 2.*Did you mean 'colour'"),
        ("[colour=gren]", "column 9.*Did you mean 'green'"),
        ("[legs=7]", "'7' is not a value of 'legs'"),
        ("[weight>heavy]", "holds numbers"),
        ("[legs=3..1]", "interval is empty"),
        ("[legs<1,2]", "exactly one value"),
        ('[colour "x" red]', "expected one of"),
        ("[colour=red", "the text ends"),
        ("[colour=red]\n[legs=2]", "line 2.*unclear"),
        ("[colour=red]\n[colour=green];", "line 2.*unclear"),
    ],
)
def test_mistakes_are_placed(text, message):
    with pytest.raises(DiavError, match=message):
        parse_rules(text, SPACE)


PIECES = [
    *"[]()=<>,;?&:\"' \n\\",
    "..",
    "=>",
    " or ?",
    "1",
    "inf",
    "red",
    "small",
    "[size",
    "[legs",
    "[weight",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.sampled_from(SPACE.names))
def test_any_text_gives_rules_or_a_message(text, name):
    for space in (None, SPACE):
        with contextlib.suppress(DiavError):
            rules = parse_rules(f"[{name}={text}]", space)
            assert [Rule.parse(str(rule), space) for rule in rules] == rules
            assert SPACE.concept(rules).count() >= 0


MEASURED = Space((Attribute("x", kind="numeric"), Attribute("n", ("1", "2", "3"), "ordered")))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("[x=(10,30)]", "[x>10][x<30]"),
        ("[x = (10, 30] ][n=1] => a", "[x>10][x<=30][n=1] => a"),
        ("[x=[-1.5,3e2)]", "[x>=-1.5][x<300]"),
        ("[x=[10,30] or ?]", "[x>=10 or ?][x<=30 or ?]"),
        ("[x=(-inf,30)]", "[x<30]"),
        ("[x=(10,inf)]", "[x>10]"),
        ("[n=(0,2.5)]", "[n>0][n<2.5]"),
        ("[n=(1,3)]", "[n=1,3]"),
    ],
)
def test_an_interval_in_brackets_is_its_bounds(text, meaning):
    assert Rule.parse(text, MEASURED) == Rule.parse(meaning, MEASURED)


@pytest.mark.parametrize(("text", "message"), [("[x=(30,10)]", "empty"), ("[x<>(10,30)]", "two rules")])
def test_an_interval_that_no_rule_can_hold_is_refused(text, message):
    with pytest.raises(DiavError, match=message):
        Rule.parse(text, MEASURED)
