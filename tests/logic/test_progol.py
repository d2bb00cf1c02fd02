import gc
import subprocess
import sys
from dataclasses import replace

import pytest

from diav.jit.progress import watching
from diav.logic.progol import learn
from diav.logic.task_files import read_task
from diav.logic.terms import Clause, Var

BIRDS = """
:- modeh(1, flies(+animal))?
:- modeb(1, bird(+animal))?
:- modeb(1, light(+animal))?
bird(a). bird(b). bird(c). bird(d). bird(e). bird(f). bird(x).
light(a). light(b). light(c). light(d). light(y). light(z).
flies(a). flies(b). flies(c). flies(d). flies(e). flies(f).
:- flies(y). :- flies(z).
"""


def texts(learned):
    return sorted("".join(str(Clause(each.head, each.body)).split()) for each in learned.clauses)


@pytest.fixture
def task(tmp_path):
    def read(text):
        (tmp_path / "task.pl").write_text(text)
        return read_task(tmp_path / "task.pl")

    return read


@pytest.mark.parametrize(
    ("name", "theory"),
    [
        ("progol/examples4.2/aunt.pl", "aunt_of(A,B):-parent_of(C,B),sister_of(A,C)."),
        ("benzene/posonly.pl", "benzene_ring(A,B,C,D,E,F):-single_bond(A,B)."),
        ("aleph/trains/train.b", "eastbound(A):-has_car(A,B),short(B),closed(B)."),
        ("aleph/recursion/mem.b", "mem(A,[A|B]). mem(A,[B|C]):-mem(A,C)."),
        ("progol/examples4.2/member.pl", "member(A,[A|B]). member(A,[B|C]):-member(A,C)."),
        ("progol/examples4.2/last.pl", "last(A,[A]). last(A,[B|C]):-last(A,C)."),
        ("progol/examples4.2/append.pl", "append([],A,A). append([A|B],C,[A|D]):-append(B,C,D)."),
        (
            "progol/examples4.2/krki.pl",
            "illegal(A,B,A,B,C,D). illegal(A,B,C,D,C,E). illegal(A,B,C,D,E,D). "
            "illegal(A,B,C,D,E,F):-adj(A,E),adj(B,F).",
        ),
        (
            "progol/examples4.2/family.pl",
            "parent_of(A,B):-father_of(A,B). parent_of(A,B):-mother_of(A,B). "
            "grandfather_of(A,B):-father_of(A,C),parent_of(C,B). "
            "grandparent_of(A,B):-parent_of(A,C),parent_of(C,B).",
        ),
    ],
)
def test_classic_tasks(relational, name, theory):
    assert texts(learn(read_task(relational / name))) == sorted(theory.split())


@pytest.mark.parametrize("name", ["negs.pl", "negs.b", "negs_sym_out.pl"])
def test_benzene_with_negatives_has_all_six_bonds(relational, name):
    (clause,) = learn(read_task(relational / "benzene" / name)).clauses
    assert sorted(goal[0] for goal in clause.body) == ["double_bond"] * 3 + ["single_bond"] * 3
    assert (clause.positives, clause.negatives) == (10, 0)


def test_animals_get_one_class_each(relational):
    animals = read_task(relational / "progol/examples4.2/animals.pl")
    prover = with_theory(animals, learn(animals))
    classes = {example[2] for example in animals.positives}
    for _, animal, right in animals.positives:
        assert {name for name in classes if prover.holds(("class", animal, name))} == {right}


def test_the_grammar(relational, task):
    text = (relational / "progol/examples4.2/grammar.pl").read_text()
    assert texts(learn(task(text.replace(":- [wpair]?", "")))) == [  # That file was never published with it.
        "s(A,B):-np(A,C),iverb(C,B).",
        "s(A,B):-np(A,C),vp(C,D),np(D,B).",
        "s(A,B):-np(A,C),vp(C,D),np(D,E),prep(E,F),np(F,B).",
    ]


def with_theory(task, learned):
    prover = task.prover(task.background.copy(task.targets))
    for clause in learned.clauses:
        prover.program.add(Clause(clause.head, clause.body))
    return prover


@pytest.mark.parametrize(
    "name", ["mutagenesis/mutagenesis.b", "alzheimers/aleph.b", "carcinogenesis/aleph.b"]
)
def test_reported_coverage_is_the_provers_and_keeps_the_settings(relational, name):
    noisy = read_task(relational / name, (relational / name).parent / "split" / "train")
    learned = learn(noisy)
    assert len(learned.clauses) > 2
    for clause in learned.clauses:
        prover = with_theory(noisy, learned._replace(clauses=[clause]))
        assert clause.positives == sum(map(prover.holds, noisy.positives)) >= noisy.settings.min_positives
        assert clause.negatives == sum(map(prover.holds, noisy.negatives)) <= noisy.settings.noise
        assert len(clause.body) <= noisy.settings.body_length


def test_a_small_task_needs_no_compile(relational):
    code = (
        "import sys; from diav.logic import progol, task_files;"
        "progol.learn(task_files.read_task(sys.argv[1])); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, relational / "progol/examples4.2/aunt.pl"], check=True)


@pytest.mark.parametrize(
    ("extra", "theory"),
    [
        ("", ["flies(A):-bird(A)."]),
        (":- flies(x).", ["flies(A):-bird(A),light(A)."]),
        (":- flies(x). :- set(noise, 20)?", ["flies(A):-bird(A)."]),
        (":- flies(x). :- set(noise, 20), set(minacc, 0.9)?", ["flies(A):-bird(A),light(A)."]),
        (":- flies(x). :- set(minpos, 5)?", []),
        (":- flies(x). :- set(c, 1)?", []),
        (":- set(minscore, 6)?", []),
        (":- set(evalfn, laplace)?", ["flies(A):-bird(A)."]),
        (":- set(evalfn, accuracy)?", ["flies(A):-bird(A)."]),
        ("heavy(x). :- flies(X), heavy(X).", ["flies(A):-bird(A),light(A)."]),
        ("prune(_, bird(_)).", []),
    ],
)
def test_settings_constraints_and_prune(task, extra, theory):
    assert texts(learn(task(BIRDS + extra))) == theory


def test_recursion_over_facts_whatever_the_order_of_the_examples(task):
    modes = ":- modeh(1,up(+n,+n))? :- modeb(*,next(+n,-n))? :- modeb(*,up(+n,+n))?\n"
    facts = [f"next({n},{n + 1})." for n in range(8)]
    examples = [f"{'' if a < b else ':- '}up({a},{b})." for a in range(9) for b in reversed(range(9))]
    learned = learn(task(modes + "\n".join(facts + examples)))
    assert texts(learned) == ["up(A,B):-next(A,B).", "up(A,B):-next(A,C),up(C,B)."]


def test_left_recursion_in_the_background_is_reported(task):
    learned = learn(task(BIRDS + ":- modeb(1, loops(+animal))?\nloops(X) :- loops(X)."))
    assert texts(learned) == ["flies(A):-bird(A)."]
    assert any("bound" in note for note in learned.notes)


def test_the_time_limit_keeps_the_theory_so_far(relational, monkeypatch):
    krk = read_task(relational / "progol/examples4.2/krki.pl")
    ticks = iter(range(10**9))
    monkeypatch.setattr("diav.logic.progol.clock", lambda: next(ticks))
    whole, total = learn(krk), next(ticks)
    early = learn(krk, seconds=total / 2)
    assert 0 < len(early.clauses) < len(whole.clauses)
    assert any("time limit" in note for note in early.notes)


@pytest.mark.parametrize(("directive", "noted"), [("", 0), (":- unset(cover)?", 0), (":- set(cover)?", 1)])
def test_asking_for_cover_testing_is_noted(task, directive, noted):
    assert sum("set(cover)" in note for note in learn(task(BIRDS + directive)).notes) == noted


def test_float_draws_a_number_only_for_a_new_variable(task):
    prover = task(BIRDS + "draw(X) :- float(F), X is F. check(X) :- float(X).").prover()
    assert 0 <= next(prover.solve(("draw", Var(0))))[1] < 1
    assert not prover.holds(("check", Var(0)))


def test_a_watcher_can_cancel(task):
    def cancel(activity, share):
        raise KeyboardInterrupt

    with watching(cancel), pytest.raises(KeyboardInterrupt):
        learn(task(BIRDS))
    assert gc.isenabled()


def test_learning_leaves_the_task_as_it_was(task):
    birds = task(BIRDS)
    assert learn(birds) == learn(birds)
    assert not birds.prover().holds(("flies", "a"))
    assert not learn(replace(birds, positives=())).clauses


def test_one_example_past_the_depth_bound_does_not_cost_the_recursion(task):
    modes = ":- modeh(1,has(+n,+list))? :- modeb(1,+list=[-n|-list])? :- modeb(1,has(+n,+list))?\n"
    lists = [[1], [2, 3], [3, 1, 2], [4, 5, 6, 7], [7, 2, 4]]
    examples = [f"{'' if n in items else ':- '}has({n},{items})." for items in lists for n in range(8)]
    learned = learn(task(modes + "\n".join([*examples, f"has(49,{list(range(50))})."])))
    assert texts(learned) == ["has(A,[A|B]).", "has(A,[B|C]):-has(A,C)."]
    assert any("bound" in note for note in learned.notes)


def test_a_clause_that_accepts_everything_is_pointed_out(task):
    learned = learn(task(":- modeh(1,p(+t))? t(a). t(b). t(c). p(a). p(b). p(c)."))
    assert texts(learned) == ["p(A)."]
    assert any("every random instance" in note for note in learned.notes)
