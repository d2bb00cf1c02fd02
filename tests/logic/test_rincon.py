import json
import random
import shutil
import subprocess
from itertools import pairwise, product

import pytest

from diav.core.errors import DiavError
from diav.logic.instances import generalised, parse_instances
from diav.logic.rincon import Rincon
from diav.logic.terms import Clause, Var, key_of, substitute
from diav.logic.writer import term_text


def train(rng):
    """A chain of cars, each with a shape and a load."""
    cars = [f"car{n}" for n in range(rng.randint(2, 3))]
    body = [("first", "t", cars[0]), *(("next", a, b) for a, b in pairwise(cars))]
    for car in cars:
        body += [(rng.choice(["long", "short"]), car), ("roof", car, rng.choice(["flat", "none"]))]
        body += [("load", car, f"{car}_load"), (rng.choice(["box", "ball"]), f"{car}_load")]
    return Clause(("east", "t"), tuple(body))


def kin(rng):
    """A path of relatives between two people."""
    people = [f"p{n}" for n in range(rng.randint(3, 5))]
    body = []
    for one, other in pairwise(people):
        link = rng.choice([("parent", one, other), ("parent", other, one), ("married", one, other)])
        body += [(rng.choice(["male", "female"]), one), link]
    return Clause(("related", people[0], people[-1]), (*body, ("alive", people[-1])))


def tangle(rng):
    """Any small digraph, with loops, values, bare atoms and parts that do not touch."""
    names = "abcd"
    literals = [("e", a, b) for a, b in product(names, repeat=2)] + [(p, a) for p in "pq" for a in names]
    body = rng.sample([*literals, ("v", "a", 1), ("v", "b", "red"), "rain", "wind"], rng.randint(2, 7))
    return Clause((rng.choice("gh"), "a"), tuple(body))


def naive_accepts(clauses, instance):
    def holds(goals, facts, values):
        if not goals:
            return True
        for fact in facts[0]:
            found = dict(values)
            pairs = zip(goals[0][1:], fact[1:], strict=False) if type(fact) is tuple else ()
            if (
                key_of(fact) == key_of(goals[0])
                and all((found.setdefault(a, b) if type(a) is Var else a) == b for a, b in pairs)
                and holds(goals[1:], facts[1:], found)
            ):
                return True
        return False

    return any(
        holds([c.head, *c.body], [[instance.head], *[instance.body] * len(c.body)], {}) for c in clauses
    )


def variants(instance, rng):
    """The instance, one with a fact less, and one in which two objects are the same."""
    body = list(generalised(instance).body)
    merged = substitute(("", generalised(instance).head, *body), {Var(1): Var(0)})
    ground = substitute(merged, {Var(n): f"o{n}" for n in range(20)})
    fewer = tuple(rng.sample(instance.body, len(instance.body) - 1))
    return [instance, instance._replace(body=fewer), Clause(ground[1], ground[2:])]


@pytest.mark.parametrize("domain", [train, kin])
def test_it_accepts_what_the_flat_theory_does_in_fewer_joins(domain):
    rng = random.Random(0)
    seen, unseen = ([domain(rng) for _ in range(count)] for count in (50, 25))
    learner, flat = Rincon().learn(seen), list(map(generalised, seen))
    probes = [probe for instance in seen[:25] + unseen for probe in variants(instance, rng)]
    verdicts = [naive_accepts(flat, probe) for probe in probes]
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9
    assert [learner.match(probe).accepted for probe in probes] == verdicts
    assert [learner.flat.match(probe).accepted for probe in probes] == verdicts
    for group in (seen, unseen):
        shared, alone = (sum(t.match(each).joins for each in group) for t in (learner.theory, learner.flat))
        assert shared < 0.75 * alone


@pytest.mark.parametrize("seed", range(12))
def test_rewriting_keeps_the_meaning_of_any_clauses_through_a_save(seed, tmp_path):
    rng = random.Random(seed)
    seen = [each for each in (tangle(rng) for _ in range(60)) if len(each.body) > 4][:16]
    Rincon().learn(seen[:8]).save(tmp_path / "half.json")
    learner = Rincon.load(tmp_path / "half.json").learn(seen[8:])
    assert learner.concepts
    assert str(learner) == str(Rincon().learn(seen))
    flat = list(map(generalised, seen))
    for probe in (
        probe for each in [*seen, *(tangle(rng) for _ in range(15))] for probe in variants(each, rng)
    ):
        assert learner.match(probe).accepted == naive_accepts(flat, probe)


@pytest.mark.skipif(not shutil.which("swipl"), reason="needs SWI-Prolog")
def test_prolog_runs_the_printed_theory_to_the_same_verdicts(tmp_path):
    rng = random.Random(1)
    learner, probes = Rincon().learn([kin(rng) for _ in range(30)]), [kin(rng) for _ in range(40)]
    check = "try(G,Fs) :- maplist(assertz,Fs), (G -> print(1) ; print(0)), maplist(retract,Fs)."
    goals = [f":- try({term_text(p.head)},[{','.join(map(term_text, p.body))}])." for p in probes]
    (tmp_path / "t.pl").write_text("\n".join([str(learner), check, *goals, ":- halt.", ""]))
    said = subprocess.run(
        ["swipl", "-q", tmp_path / "t.pl"], capture_output=True, text=True, timeout=60
    ).stdout
    assert said == "".join(str(int(learner.match(probe).accepted)) for probe in probes)
    assert set(said) == {"0", "1"}


def test_parts_that_meet_only_at_a_hub_do_not_multiply_the_bindings(monkeypatch):
    monkeypatch.setattr("diav.logic.matcher.MOST_BINDINGS", 20_000)
    rng, molecules = random.Random(0), []
    for _ in range(10):
        body = []
        for atom in range(12):
            body += [("atom", "m", f"a{atom}"), ("element", f"a{atom}", rng.choice("ccchno"))]
            for other in rng.sample(range(atom)[-3:], min(atom, 1)):
                body += [("bond", f"a{atom}", f"a{other}"), ("bond", f"a{other}", f"a{atom}")]
        molecules.append(Clause(("active", "m"), tuple(body)))
    learner = Rincon().learn(molecules)
    assert learner.concepts
    assert all(learner.match(molecule).accepted for molecule in molecules)


def test_joins_are_counted_once_for_a_shared_concept():
    learner = Rincon().learn(["g(a) :- p(a), q(a), r(a), s(a).", "g(a) :- p(a), q(a), r(a), t(a)."])
    [probe] = parse_instances("g(x) :- p(x), q(x), r(x), t(x).")
    assert learner.flat.match(probe) == (True, 5)
    assert learner.match(probe) == (True, 3)


def test_the_bound_that_re_expresses_most_is_chosen_and_a_clause_has_several_parents():
    texts = ["g(x) :- a(x), b(x), k(x).", "g(x) :- a(x), b(x), l(x).", "g(x) :- c(x), d(x), m(x)."]
    learner = Rincon().learn([*texts, "h(x) :- a(x), b(x), c(x), d(x)."])
    assert {key_of(part)[0] for part in learner.theory.clauses[-1].body} == {"c1", "c2"}
    assert learner.picture().parents[5] == [0, 1]


def test_values_stay_and_objects_become_variables():
    learner = Rincon().learn(["ripe(a) :- colour(a,red), size(a,3), on(a,b), tree(b)."])
    assert learner.match("ripe(x) :- colour(x,red), size(x,3), on(x,y), tree(y).").accepted
    assert not learner.match("ripe(x) :- colour(x,green), size(x,3), on(x,y), tree(y).").accepted
    assert not learner.match("ripe(y) :- colour(x,red), size(x,3), on(x,y), tree(y).").accepted


def test_concept_names_never_meet_the_users():
    learner = Rincon().learn(["g(a) :- p(a), q(a), c1(a).", "g(a) :- p(a), q(a), r(a)."])
    assert [str(concept) for concept in learner.concepts] == ["c2(A) :- p(A), q(A)."]
    assert not learner.match("g(a) :- c2(a), r(a).").accepted
    assert not learner.match("c2(a) :- p(a), q(a).").accepted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cup(a).", "not an implication"),
        ("g(X) :- p(X), X > 3.", "belongs to Prolog"),
        ("g(X) :- p(X) ; q(X).", "belongs to Prolog"),
        ("g(X) :- p(f(X)).", "inside a term"),
        ("g(X) :- p(Y).", "in no condition"),
        ("g(a) :- 3.", "where a relation should"),
        ("g(a) :- p(a). p(a) :- q(a).", "both a conclusion and a condition"),
    ],
)
def test_what_joins_cannot_match_is_refused(text, message):
    with pytest.raises(DiavError, match=message):
        Rincon().learn([text])


def test_a_saved_theory_that_was_altered_is_refused(manual, tmp_path):
    Rincon().learn(manual / "vessels.pl").save(path := tmp_path / "theory.json")
    document = json.loads(path.read_text())
    document["nodes"][0] = document["nodes"][0].replace("light", "heavy")
    path.write_text(json.dumps(document))
    with pytest.raises(DiavError, match="damaged"):
        Rincon.load(path)


def test_a_name_may_start_with_a_dollar():
    instance = "'$x_1$'(a) :- '$y'(a), b(a)."
    assert Rincon().learn([instance]).match(instance).accepted
