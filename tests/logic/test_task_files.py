import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diav import DiavError, read_task
from diav.logic.progol import learn


@pytest.fixture
def task_of(tmp_path):
    def read(text):
        (tmp_path / "t.pl").write_text(":- modeh(1,p(+t))?\np(a).\n" + text)
        return read_task(tmp_path / "t.pl")

    return read


def test_both_dialects_give_the_same_task(manual):
    progol, aleph = read_task(manual / "benzene-negs.pl"), read_task(manual / "benzene-negs")
    assert (len(progol.positives), len(progol.negatives)) == (10, 6)
    assert (progol.positives, progol.negatives) == (aleph.positives, aleph.negatives)
    assert progol.settings.body_length == aleph.settings.body_length == 6
    assert not progol.background.facts(progol.targets[0])


def test_operators_constraints_and_grammar_rules(task_of):
    task = task_of(
        ":- op(700,xfx,likes)?\na likes b.\n:- p(b).\n:- p(X), X likes X.\ns --> [a], s.\ns --> []."
    )
    assert (task.negatives, len(task.constraints)) == ((("p", "b"),), 1)
    assert task.prover().holds((",", ("likes", "a", "b"), ("s", (".", "a", "[]"), "[]")))


def test_what_is_lacking_is_named(task_of):
    notes = " ".join(task_of(":- set(search,df), modeb(1,q(+t))?\n:- frobnicate?").notes)
    assert all(word in notes for word in ("search", "q/1", "frobnicate"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":- [absent]?", "absent.pl"),
        (":- set(c,many)?", "whole number"),
        (":- modeb(0,q(+t))?", "recall"),
        (":- shell(true)?", "cannot run a command"),
        (":- 3.", "not a goal"),
        ("[a] --> b.", "head of a grammar rule"),
        ("a, b.", "cannot be defined"),
    ],
)
def test_bad_directives_name_their_line(task_of, text, message):
    with pytest.raises(DiavError, match=f"line 3: .*{message}"):
        task_of(text)


def test_a_misspelt_negative_example_is_named(task_of):
    assert "pp/1" in task_of(":- pp(b).").notes[0]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DiavError, match=r"absent\.pl"):
        read_task(tmp_path / "absent.pl")
    (tmp_path / "t.b").write_text(":- modeh(1,p(+t)).")
    with pytest.raises(DiavError, match=r"t\.f"):
        read_task(tmp_path / "t.b")


@pytest.mark.parametrize(
    "text", [":- shell('touch {}')?", ":- open('{}',write,_).", "w :- G =.. [tell,'{}'], G.\n:- w?"]
)
def test_a_task_cannot_run_a_command_or_write_a_file(task_of, tmp_path, text):
    with pytest.raises(DiavError, match="cannot run a command or use a file"):
        task_of(text.format((tmp_path / "out").as_posix()))
    assert not (tmp_path / "out").exists()


def test_a_task_may_use_any_name_for_its_own_predicates(task_of):
    task = task_of(":- modeb(1,open(+t)), modeb(1,length(+t,-t))?\nopen(a). length(a,long).")
    assert not task.notes
    assert task.prover().holds((",", ("open", "a"), ("length", "a", "long")))


def test_a_fact_with_a_long_list_is_read_and_written(task_of):
    fact = f"q({list(range(5000))}).".replace(" ", "")
    assert list(map(str, task_of(fact).background.clauses(("q", 1)))) == [fact]


DEEPER = pytest.mark.skipif(
    sys.version_info >= (3, 12), reason="Python may compare any sum that the reader takes"
)


@pytest.mark.parametrize(
    "term", [str([0] * 15_000), pytest.param("+".join("1" * 9000), marks=DEEPER)], ids=["list", "sum"]
)
def test_terms_too_deep_to_learn_from_get_a_message(task_of, term):
    with pytest.raises(DiavError, match="too long, or a term too deep"):
        learn(task_of(f":- modeb(1,q(+t,#t))?\nt(_). p(b). p({term}). q(a,{term}). q(b,{term})."))


def sentences():
    leaves = ["a", "p(a)", "X", "1", "-1", "2.5", "*", "[]", "[a|X]", "+t", "p/1", "c", "xfx", "!", "false"]
    unary = ["set", "unset", "dynamic", "consult", "constraint", "p", "assert", "retract", "not", "{}"]
    binary = ["modeh", "modeb", "mode", "set", "determination", ",", ";", ":-", "-->", "is", "=..", "name"]
    ternary = ["op", "functor", "setof", "arg", "between", "uniform", "call"]

    def compounds(part):
        return st.one_of(
            st.builds("'{}'({})".format, st.sampled_from(names), st.tuples(*[part] * arity).map(",".join))
            for arity, names in enumerate((unary, binary, ternary), 1)
        )

    term = st.recursive(st.sampled_from(leaves), compounds, max_leaves=5)
    return st.builds(str.format, st.sampled_from(["{} .", ":- {} .", ":- {} ?"]), term)


@settings(max_examples=200)
@given(lines=st.lists(sentences(), max_size=3), name=st.sampled_from(["t.pl", "t.b"]))
def test_any_file_gives_a_task_or_a_located_error(tmp_path_factory, lines, name):
    folder = tmp_path_factory.getbasetemp()
    (folder / "t.f").write_text("p(a).")
    (folder / name).write_text("\n".join([":- modeh(1,p(+t))?", "p(a).", *lines]))
    try:
        assert ("p", 1) in read_task(folder / name).targets
    except DiavError as error:
        assert error.source and error.line >= 3


def test_every_public_aleph_task_is_read(relational):
    paths = sorted(relational.rglob("*.b"))
    assert paths
    for path in paths:
        task = read_task(path, None if path.with_suffix(".f").exists() else path.parent / "split" / "train")
        assert task.positives and task.body_modes, path


def test_every_public_progol_file_is_read(relational):
    refused = []
    for path in sorted(relational.glob("progol/*/*.pl")):
        try:
            read_task(path)
        except DiavError as error:
            refused.append(error.message.split(",")[0])
    assert refused == ["loads wpair"]


def test_alephs_single_file_with_its_sections_and_conditions(task_of):
    task = task_of("""
        :- use_module(library(aleph)).
        :- if(current_predicate(use_rendering/1)).
        :- use_rendering(prolog).
        q(wrong).
        :- else.
        q(right).
        :- endif.
        :- aleph.
        :- modeh(1,p(+t)). :- modeb(1,q(+t)).
        :- begin_bg. q(a). :- end_bg.
        :- begin_in_pos. p(a). :- end_in_pos.
        :- begin_in_neg. p(b). :- end_in_neg.
    """)
    assert (task.positives, task.negatives) == ((("p", "a"),), (("p", "b"),))
    assert task.background.facts(("q", 1)) == [("q", "right"), ("q", "a")]
    assert (task.settings.dialect, task.notes) == ("aleph", ())


def test_alephs_endings_in_capitals(tmp_path):
    for ending, text in zip("BFN", [":- modeh(1,p(+t)).", "p(a).", "p(b)."], strict=True):
        (tmp_path / f"T.{ending}").write_text(text)
    assert read_task(tmp_path / "T.B").negatives == read_task(tmp_path / "T.F").negatives == (("p", "b"),)
