"""Generated tasks whose right theory is known."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import diav


@pytest.fixture
def learned(tmp_path):
    def learn(text, positives, negatives=()):
        lines = [*(f"{each}." for each in positives), *(f":- {each}." for each in negatives)]
        (tmp_path / "task.pl").write_text("\n".join([text, *lines]), encoding="utf-8")
        return sorted(str(clause).replace(" ", "") for clause in diav.progol(tmp_path / "task.pl").clauses)

    return learn


@pytest.mark.parametrize(
    ("rule", "literals"),
    [
        ("income >= 60", 2),
        ("40 <= income <= 70", 3),
        ("income >= 40 and age <= 55", 3),
        ("age > 40 and largest > 200", 4),
    ],
)
def test_bounds_from_frames_are_one_clause_and_hold_on_new_rows(rule, literals):
    rng, ids = np.random.default_rng(1), [f"c{n}" for n in range(600)]
    people = pd.DataFrame(
        {
            "id": ids,
            "age": rng.integers(18, 90, 600),
            "income": rng.uniform(0, 100, 600).round(2),
            "city": rng.choice(list("abcd"), 600),
        }
    )
    orders = pd.DataFrame({"id": rng.choice(ids, 1200), "amount": rng.uniform(0, 500, 1200).round(1)})
    truth = people.assign(largest=people.id.map(orders.groupby("id").amount.max())).eval(rule)
    sides = (people[:300][truth[:300] == sign][["id"]] for sign in (True, False))
    theory = diav.progol(diav.relational_task("good", *sides, facts={"person": people, "order": orders}))
    assert [len(clause.body) for clause in theory.clauses] == [literals]
    assert theory.train_accuracy == 1
    assert (theory.predict(("good", name) for name in ids[300:]) == truth[300:]).mean() > 0.96


@pytest.mark.parametrize("test", ["X >= Y", "X - Y >= 0"])
def test_a_lone_positive_beyond_the_first_bound_is_covered(learned, test):
    text = f"""
    :- modeh(1,big(+n))? :- modeb(1,over(+n,#n))?
    over(X,X).
    over(X,Y) :- number(Y), {test}.
    """
    examples = [f"big({n})" for n in (51, 60, 70, 80, 50)], [f"big({n})" for n in (10, 49)]
    assert learned(text, *examples) == ["big(A):-over(A,50)."]


def test_two_intervals_from_positives_alone(learned):
    text = ":- modeh(1,ok(+r))? :- modeb(3,+r =< #r)? :- modeb(3,#r =< +r)? r(X) :- uniform(X,0,200)."
    text += "prune(_,(_,_,_))."
    positives = [f"ok({n}.5)" for n in (*range(10, 40), *range(120, 150))]
    assert [sorted(clause[7:-1].split(",")) for clause in sorted(learned(text, positives), key=len)] == [
        ["10.5=<A", "A=<39.5"],
        ["120.5=<A", "A=<149.5"],
    ]


def test_ancestors_when_the_first_examples_are_distant_ones(learned):
    rng = random.Random(1)
    parents = {child: rng.randrange(max(0, child - 4), child) for child in range(1, 22)}

    def above(one, other):
        return other in parents and (parents[other] == one or above(one, parents[other]))

    text = ":- modeh(1,up(+n,+n))? :- modeb(*,par(+n,-n))? :- modeb(*,par(-n,+n))? :- modeb(1,up(+n,+n))?"
    text += " ".join(f"par({parent},{child})." for child, parent in parents.items())
    pairs = sorted(product(range(22), repeat=2), key=lambda pair: (pair[0], -pair[1]))
    sides = ([f"up({a},{b})" for a, b in pairs if above(a, b) == sign] for sign in (True, False))
    base, step = learned(text, *sides)
    assert base == "up(A,B):-par(A,B)."
    assert step in ("up(A,B):-par(A,C),up(C,B).", "up(A,B):-par(C,B),up(A,C).")


def test_a_rare_class_gets_a_general_clause_from_positives_alone(learned):
    text = """
    :- modeh(1,go(#kind,+c,+c,+c,+c))? :- modeb(1,apart(+c,+c,#nat))?
    kind(row). kind(column). c(0). c(1). c(2). c(3). c(4). c(5). c(6).
    apart(A,B,C) :- C is abs(A-B).
    """
    cells = list(product(range(7), repeat=3))
    positives = [f"go(column,{a},{b},{c},{b})" for a, b, c in cells[::2]]
    positives += [f"go(row,{a},{b},{a},{c})" for a, b, c in random.Random(0).sample(cells, 10)]
    assert learned(text, positives) == ["go(column,A,B,C,B).", "go(row,A,B,A,C)."]


def test_a_recursion_from_positives_survives_two_wrong_examples(relational):
    clauses = diav.progol(relational / "progol/examples4.4/append1.pl").covered
    assert [clause.positives for clause in clauses] == [4, 8, 2]
    assert [len(clause.body) for clause in clauses] == [0, 1, 0]


def test_points_near_a_law_widen_its_error_and_get_no_law_of_their_own(relational):
    theory = diav.progol(relational / "progol/examples4.2/order4.pl")
    assert [clause.positives for clause in theory.covered] == [12]
    assert "3*A ^ -2" in str(theory)
