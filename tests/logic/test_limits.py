"""Tasks that are too deep, too long or endless get a message or a note, under a cap on memory and time."""

import json

import pytest
from capped import capped_diav, refusal

import diav

TASK = """
:- modeh(1,p(+t))? :- modeb(1,q(+t))? :- modeb(1,r(+t))?
q(a). q(b). q(c). p(a). p(b). p(c). :- p(d).
"""


def test_long_lists_inside_each_other_are_refused(tmp_path):
    (tmp_path / "t.pl").write_text(TASK + "q(" + ("[" + "1," * 10_000) * 20 + "1" + "]" * 20 + ").")
    assert "25,000 deep" in refusal("progol", tmp_path / "t.pl")


def test_endless_rules_and_settings_end(tmp_path):
    rules = """
    :- set(i,inf), set(c,inf), set(r,2000)? :- modeh(1,far(+t,-t))? far(a,z). :- far(b,z).
    r(X) :- X is 9**(9**9).
    r(X) :- length(X,100000000).
    r(_) :- X = f(X), q(X), write(X), X == X.
    r(X) :- r(f(X,X)).
    """
    (tmp_path / "t.pl").write_text(TASK + rules)
    child = capped_diav("progol", tmp_path / "t.pl", "--json", gigabytes=1, seconds=20)
    assert json.loads(child.stdout)["clauses"] == ["p(A) :- q(A)."]
    assert "bound" in child.stdout


def test_files_may_load_each_other_in_a_circle_but_not_without_end(tmp_path):
    for number in range(60):
        (tmp_path / f"f{number}.pl").write_text(f":- [f{number + 1}].")
    (tmp_path / "f60.pl").write_text(TASK + ":- [f40].")
    assert len(diav.read_task(tmp_path / "f40.pl").positives) == 3
    with pytest.raises(diav.DiavError, match="more than 50 deep"):
        diav.read_task(tmp_path / "f0.pl")
