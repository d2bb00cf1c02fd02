"""Whatever a task, a file of instances or a saved theory holds, the outcome is a result or our own error."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from logic.damage import damaged_json, mutated

import diav
from diav.logic.builtins import TESTS
from diav.logic.control import CHOICES
from diav.logic.library import library
from diav.logic.reader import Reader, read_term
from diav.logic.terms import renumbered
from diav.logic.writer import atom_text, term_text

MODES = ":- modeh(1,p(+t))? :- modeb(*,q(+t,-n))? :- modeb(1,+n =< #n)? :- modeb(1,r(+t))? :- set(r,300)?\n"
FACTS = "t(a). t(b). t(c). t(d). q(a,1). q(b,2.5). q(c,3). q(d,9). p(a). p(b). p(c).\n"
TASKS = [
    MODES + FACTS + "r(X) :- q(X,Y), \\+ Y > 2. :- p(d). s --> [a], s. prune(_,(_,_,_)).",
    MODES + FACTS + ":- set(posonly)? :- modeb(1,p(+t))? :- op(700,xfx,r)? :- determination(p/1,q/2)?",
    ":- aleph.\n:- if(true).\n:- mode(1,p(+t)). :- modeb(*,q(+t,#n)).\n:- endif.\nq(a,1). q(b,1).\n"
    ":- begin_in_pos. p(a). p(b). :- end_in_pos. :- begin_in_neg. p(c). :- end_in_neg.",
]
INSTANCES = "cup(a) :- part(a,b), flat(b), light(a).\nbowl(X) :- part(X,Y), flat(Y), size(X,2).\n"
WORDS = [
    *"()[]{}|,.?!;#+-*'\"%\\_X0",
    ":-",
    "-->",
    "0'",
    "inf",
    "1e308",
    "9**9**9",
    "[]",
    "$0",
    "true",
    "call",
]
BUILT_INS = sorted({*TESTS, *CHOICES, *library()})


def calls(terms, keys=BUILT_INS):
    return st.sampled_from(keys).flatmap(
        lambda key: st.lists(terms, min_size=key[1], max_size=key[1]).map(
            lambda parts: atom_text(key[0]) + f"({','.join(parts)})" * bool(parts)
        )
    )


TERMS = st.recursive(
    st.sampled_from(["X", "Y", "_", "a", "[]", "''", "0", "-1", "3", "2.5", "1.0e300", "9**99", '"ab"', "!"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.tuples(inner, st.sampled_from([*",;+/^=", ":-", "**", "->"]), inner).map(
            "({0[0]} {0[1]} {0[2]})".format
        )
        | calls(inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "task.pl"


def learn(file, data):
    file.write_bytes(data)
    with suppress(diav.DiavError):
        theory = diav.progol(file, time_limit=0.2)
        assert 0 <= theory.train_accuracy <= 1
        assert len(list(Reader(str(theory)))) == len(theory.clauses)
        assert theory.why(theory.task.positives[0])


@given(st.sampled_from(TASKS).flatmap(lambda text: mutated(text, WORDS)) | st.binary())
def test_damaged_tasks(file, data):
    learn(file, data)


@given(st.lists(calls(TERMS), min_size=1, max_size=3))
def test_any_use_of_the_built_ins(file, goals):
    learn(file, f"{MODES}{FACTS}r(X) :- {', '.join(goals)} .".encode())


@given(
    calls(TERMS, [("modeh", 2), ("modeb", 2), ("set", 2), ("op", 3), ("dynamic", 1), ("consult", 1)]), TERMS
)
def test_any_directive_and_clause(file, directive, clause):
    learn(file, f"{MODES}{FACTS}{clause} .".encode())
    learn(file, f"{MODES}{FACTS}:- {directive} .".encode())


@given(mutated(INSTANCES, WORDS) | st.binary())
def test_damaged_instances(file, data):
    file.write_bytes(data)
    with suppress(diav.DiavError):
        assert list(Reader(str(diav.Rincon().learn(file))))


@pytest.fixture(scope="module")
def documents(file):
    file.write_text(TASKS[0])
    task, found = diav.read_task(file), []
    for learned in (diav.progol(task), diav.Rincon().learn([INSTANCES])):
        learned.save(file)
        found.append(json.loads(file.read_text()))
    return task, found


@given(st.integers(0, 1), st.data())
def test_damaged_saved_theories(file, documents, which, data):
    saved = file.with_name("saved.json")
    saved.write_text(data.draw(damaged_json(documents[1][which], WORDS)))
    with suppress(diav.DiavError):
        loaded = diav.load(saved)
        assert list(Reader(str(loaded))) is not None
        if isinstance(loaded, diav.Rincon):
            assert loaded.learn([INSTANCES]).match("cup(z) :- part(z,y), flat(y), light(z).").accepted
        else:
            assert 0 <= loaded.on(documents[0]).train_accuracy <= 1


@given(st.text())
def test_any_atom_reads_back(name):
    term = renumbered((name, name, ("-", name, name)))
    assert term_text(term).isprintable()
    assert read_term(term_text(term) + " .") == term
