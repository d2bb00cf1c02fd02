"""RINCON: a theory that is quicker to match, because its clauses share intermediate concepts.

Wogulis and Langley, "Improving efficiency by learning intermediate concepts" (IJCAI 1989), as David
Aha's review of December 1989 describes it; we have not seen the paper. From the review: instances are
implications and arrive one at a time; one that does not match is generalised and stored; of its least
upper bounds with stored concepts, the one that re-expresses the most becomes a concept; all that can
use it are rewritten; and work is counted in joins.

These choices are ours:
- which constants become variables (`instances.generalised`), and the order of joins (`matcher`);
- a bound is a connected common part under a one-to-one renaming, found greedily, so that rewriting
  with it never changes what a clause means;
- bounds are taken with the nodes most like the instance, and not only with the most general that fail;
- a bound is cut short where it would match the instance in more ways than that has conditions;
- bounds are added until the instance shares nothing more, and not just once.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from diav.core.errors import DiavError, located
from diav.formats import document
from diav.formats.files import FilePath, source_name, write_text
from diav.formats.text import read_text
from diav.jit.progress import report
from diav.logic.conjunctions import Body, embedding, linked, places, shape, upper_bound
from diav.logic.instances import RESERVED, Instances, checked, generalised, read_instances
from diav.logic.matcher import Match, Theory, selective_length
from diav.logic.reader import read_term
from diav.logic.terms import (
    Clause,
    Key,
    Term,
    arguments,
    key_of,
    list_parts,
    make_list,
    refusing_deep_terms,
    renumbered,
    substitute,
    variables,
)
from diav.logic.writer import key_text, term_text

if TYPE_CHECKING:
    from diav.logic.theory_picture import TheoryPicture

KIND, VERSION = "intermediate concepts", 1
_MOST_NEIGHBOURS, _MOST_BOUNDS = 32, 8


class _Node(NamedTuple):
    """A clause, and its body in the instances' own relations. A concept's head has all its variables."""

    head: Term
    body: Body
    flat: Body


class Rincon:
    """An incremental hierarchy of relational concepts. It prints as standard Prolog.

    >>> print(Rincon().learn(["cup(a) :- light(a), open(a), tall(a).", "bowl(b) :- light(b), open(b)."]))
    :- dynamic((light/1, open/1, tall/1)).
    c1(A) :- light(A), open(A).
    cup(A) :- c1(A), tall(A).
    bowl(A) :- c1(A).
    """

    def __init__(self) -> None:
        self._nodes: list[_Node] = []
        self._concepts: dict[str, int] = {}
        self._shapes: dict[int, set[Term]] = {}
        self._holders: dict[Term, set[int]] = defaultdict(set)
        self._goals: dict[Key, list[tuple[frozenset[Term], Clause]]] = {}
        self._relations: set[Key] = set()
        self._theory: Theory | None = None

    @refusing_deep_terms()
    def learn(self, instances: Instances) -> "Rincon":
        """Take in more instances, in order: a Prolog file's path, or a list of clauses."""
        clauses = read_instances(instances)
        heads = {*self._goals, *(key_of(clause.head) for clause in clauses)}
        if both := heads & {*self._relations, *(key_of(part) for each in clauses for part in each.body)}:
            raise DiavError(
                f"{key_text(min(both))} is both a conclusion and a condition, and a flat theory has no "
                "such chain. Write out its conditions where it is used."
            )
        for done, clause in enumerate(map(generalised, clauses)):
            report("Learning intermediate concepts", done / len(clauses))
            if not self._entails(clause):
                self._add(clause)
        return self

    @property
    def flat(self) -> Theory:
        """The stored instances, generalised, with no intermediate concept."""
        return Theory(clause for group in self._goals.values() for _, clause in group)

    @property
    def theory(self) -> Theory:
        """The intermediate concepts, from general to specific, and then the instances in their terms."""
        self._theory = self._theory or Theory(self._named_clauses())
        return self._theory

    @property
    def concepts(self) -> list[Clause]:
        """The intermediate concepts."""
        return self.theory.clauses[: len(self._concepts)]

    @refusing_deep_terms()
    def match(self, instance: Clause | str) -> Match:
        """Whether the theory gives an instance's head from its conditions, and the joins that it took."""
        if len(clauses := read_instances([instance])) != 1:
            raise DiavError(
                f"match takes one instance, and this text has {len(clauses)}. Match each in turn."
            )
        return self.theory.match(clauses[0]) if key_of(clauses[0].head) in self._goals else Match(False, 0)

    def picture(self, title: str = "") -> "TheoryPicture":
        """The hierarchy, to save or plot."""
        from diav.logic.theory_picture import TheoryPicture

        return TheoryPicture(self.theory, len(self._concepts), title)

    def __str__(self) -> str:
        # Undeclared, a relation that an instance does not mention would be an error in Prolog.
        relations = ", ".join(term_text(("/", *key), 999) for key in sorted(self._relations))
        return f":- dynamic(({relations})).\n{self.theory}" if relations else ""

    def save(self, path: FilePath) -> None:
        """Write JSON from which learning goes on as if never stopped."""
        nodes = [("node", node.head, make_list(node.body), make_list(node.flat)) for node in self._nodes]
        texts = [term_text(renumbered(node)) for node in nodes]
        write_text(path, json.dumps(document.head(KIND, VERSION) | {"nodes": texts}, indent=1) + "\n")

    @classmethod
    def load(cls, path: FilePath) -> "Rincon":
        """Open what `save` wrote."""
        made = cls()
        with located(source_name(path)):
            content = document.parse_document(read_text(path), KIND, VERSION)
            with document.undamaged("theory"):
                for _, head, body, flat in map(read_term, content["nodes"]):
                    made._store(_Node(head, tuple(list_parts(body)[0]), tuple(list_parts(flat)[0])))
                for node in made._nodes:
                    made._verify(node)
        return made

    def _verify(self, node: _Node) -> None:
        is_concept = key_of(node.head)[0] in self._concepts
        checked(Clause(("concept", *arguments(node.head)) if is_concept else node.head, node.flat))
        whole = len(node.body) > 1 and set(arguments(node.head)) == set(variables(("", *node.flat)))
        if Counter(self._unfolded(node.body)) != Counter(node.flat) or (is_concept and not whole):
            raise ValueError("a clause differs from its flat form")
        if key_of(node.head) in self._relations:
            raise ValueError("a conclusion is also a condition")

    def _entails(self, clause: Clause) -> bool:
        words = _words(clause)
        possible = (known for needed, known in self._goals.get(key_of(clause.head), ()) if needed <= words)
        return Theory(possible).match(clause).accepted

    def _add(self, clause: Clause) -> None:
        body = flat = linked(clause.body)
        shapes = set(map(shape, flat))
        usable = [self._nodes[at] for at, needed in self._shapes.items() if needed <= shapes]
        for concept in sorted(usable, key=lambda node: -len(node.flat)):
            body = _rewritten(body, concept.head, concept.flat)
        new = self._store(_Node(clause.head, body, flat))
        while bound := self._best_bound(new):
            self._share(*bound)

    def _store(self, node: _Node) -> int:
        at = len(self._nodes)
        self._nodes.append(node)
        self._set_body(at, node.body)
        if RESERVED.fullmatch((key := key_of(node.head))[0]):
            self._concepts[key[0]], self._shapes[at] = at, set(map(shape, node.flat))
        else:
            clause = Clause(node.head, node.flat)
            self._goals.setdefault(key, []).append((_words(clause), clause))
            self._relations.update(map(key_of, node.flat))
        return at

    def _set_body(self, at: int, body: Body) -> None:
        for literal in self._nodes[at].body:
            self._holders[shape(literal)].discard(at)
        for literal in body:
            self._holders[shape(literal)].add(at)
        self._nodes[at], self._theory = self._nodes[at]._replace(body=body), None

    def _best_bound(self, new: int) -> tuple[Body, list[int]] | None:
        """Of a node's bounds with others, the one that re-expresses the most nodes, and those nodes."""
        body = self._nodes[new].body
        likeness = Counter(at for literal in body for at in self._holders[shape(literal)] if at != new)
        near = sorted((at for at in likeness if likeness[at] > 1), key=lambda at: (-likeness[at], at))
        bounds = Counter(upper_bound(body, self._nodes[at].body) for at in near[:_MOST_NEIGHBOURS])
        common = [linked(bound) for bound, _ in bounds.most_common() if len(bound) > 1][:_MOST_BOUNDS]
        cut = dict.fromkeys(self._selective(bound, self._nodes[new].flat) for bound in common)
        tried = [bound for bound in cut if len(bound) > 1]
        found = [(bound, users) for bound in tried if len(users := self._users(bound)) > 1 and new in users]
        return max(found, key=lambda each: (len(each[1]), len(each[0])), default=None)

    def _selective(self, bound: Body, flat: Body) -> Body:
        """As much of a bound as matches an instance in few ways. Any more would save joins and cost time."""
        parts = [self._unfolded((literal,)) for literal in bound]
        return bound[: selective_length(parts, flat, len(flat))]

    def _users(self, bound: Body) -> list[int]:
        holders = set.intersection(*(self._holders[shape(literal)] for literal in bound))
        return [at for at in sorted(holders) if embedding(bound, self._nodes[at].body) is not None]

    def _share(self, bound: Body, users: list[int]) -> None:
        """Re-express nodes with a bound, which becomes a concept unless it is one already."""
        same = [at for at in users if len(self._nodes[at].body) == len(bound) and self._is_concept(at)]
        if same:
            renaming = embedding(bound, self._nodes[same[0]].body) or {}
            head = substitute(self._nodes[same[0]].head, {new: old for old, new in renaming.items()})
        else:
            name, own = f"${len(self._concepts)}", variables(("", *bound))
            head = (name, *own) if own else name
            self._store(_Node(head, bound, linked(self._unfolded(bound))))
        for at in users:
            if at not in same:
                self._set_body(at, _rewritten(self._nodes[at].body, head, bound))

    def _is_concept(self, at: int) -> bool:
        return key_of(self._nodes[at].head)[0] in self._concepts

    def _unfolded(self, body: Body) -> list[Term]:
        flat: list[Term] = []
        for literal in body:
            if (at := self._concepts.get(key_of(literal)[0])) is None:
                flat.append(literal)
            else:
                values = dict(zip(arguments(self._nodes[at].head), arguments(literal), strict=True))
                flat += [substitute(part, values) for part in self._nodes[at].flat]
        return flat

    def _named_clauses(self) -> list[Clause]:
        """The nodes under printable names, without the arguments that no user of a concept needs."""
        concepts = sorted((self._nodes[at] for at in self._concepts.values()), key=lambda n: len(n.flat))
        goals = [node for at, node in enumerate(self._nodes) if not self._is_concept(at)]
        taken = {name for name, _ in (*self._relations, *self._goals)}
        free = (name for number in count(1) if (name := f"c{number}") not in taken)
        names = {key_of(node.head)[0]: name for node, name in zip(concepts, free, strict=False)}
        needed: dict[str, set[int]] = {name: set() for name in names}

        def shown(literal: Term) -> Term:
            if (name := key_of(literal)[0]) not in names:
                return literal
            kept = [arguments(literal)[place] for place in sorted(needed[name])]
            return (names[name], *kept) if kept else names[name]

        def ordered(body: Body) -> Iterable[Term]:
            return linked(sorted(body, key=lambda literal: key_of(literal)[0] not in names))

        for node in reversed([*concepts, *goals]):  # A concept's users all come after it.
            uses = Counter(v for literal in (shown(node.head), *node.body) for v in places(literal))
            for literal in node.body:
                if (name := key_of(literal)[0]) in names:
                    needed[name].update(at for at, v in enumerate(arguments(literal)) if uses[v] > 1)
        return [Clause(shown(n.head), tuple(map(shown, ordered(n.body)))) for n in (*concepts, *goals)]


def _words(clause: Clause) -> frozenset[Term]:
    """The names and constants of a body. A clause can only match one that has all of its own."""
    return frozenset(word for literal in clause.body for word in shape(literal) if word is not None)


def _rewritten(body: Body, head: Term, definition: Body) -> Body:
    """A body with a concept's head in place of each occurrence of its definition."""
    while (renaming := embedding(definition, body)) is not None:
        replaced = {substitute(literal, renaming) for literal in definition}
        body = (substitute(head, renaming), *(literal for literal in body if literal not in replaced))
    return body
