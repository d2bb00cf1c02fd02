"""The join of a finished theory against the prover."""

import random
from dataclasses import replace

import pytest

import diav
from diav.logic import theory as theories
from diav.logic.cover_loop import Covered
from diav.logic.reader import read_term
from diav.logic.terms import Clause

HEADS = ["p(A,B)", "p(A,A)", "p(1,B)", "p(A,[B|C])", "p(A,[A,B])"]
GOALS = [
    "e(A,B)",
    "e(B,C)",
    "e(C,C)",
    "e(D,2)",
    "\\+ e(A,D)",
    "far(A,C)",
    "B = [C|D]",
    "A > 1",
    "A \\= C",
    "on",
]


@pytest.mark.parametrize("seed", range(40))
def test_many_examples_get_the_provers_verdicts(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    facts = " ".join(f"e({rng.randrange(4)},{rng.randrange(4)})." for _ in range(6))
    (tmp_path / "t.pl").write_text(f":- modeh(1,p(+t,+t))? on. far(X,Z) :- e(X,Y), e(Y,Z). {facts}")
    texts = (f"{rng.choice(HEADS)} :- {', '.join(rng.sample(GOALS, rng.randint(1, 3)))}" for _ in "abc")
    clauses = tuple(Covered(*Clause.of(read_term(text)), 0, 0) for text in texts)
    proving = theories.Theory(diav.read_task(tmp_path / "t.pl"), clauses)
    examples = [f"p({a},{b})" for a in range(4) for b in (0, 1, 2, 3, [], [1], [a, 2], [3, 0])]

    def verdicts(theory):
        return theory.predict(examples), [column.words() for column in theory.attributes(examples).columns]

    expected = verdicts(proving)
    monkeypatch.setattr(theories, "MANY", 1)
    joining = replace(proving)
    assert verdicts(joining) == expected
    assert joining._tables.relations
