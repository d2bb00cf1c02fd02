"""Genetic programming over logic expressions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from diav.core.attribute import Attribute
from diav.core.examples import Examples, Origin
from diav.core.space import Space
from diav.learn.classes import teachable
from diav.learn.evolution import Evolution, Task
from diav.learn.expressions import Expression, ExpressionList
from diav.learn.genes import Gene, GenePool

MOST_DEPTH = 17
"""Koza's limit. A deeper child gives way to its parent."""


@dataclass(frozen=True)
class GeneticProgramming(Evolution):
    """Koza's genetic programming (*Genetic Programming*, 1992) with `and`, `or` and `not`.

    An individual is a tree whose leaves test attributes. Ours departs in its selection and its price
    on size (see `Evolution`), in simplifying each tree as it is made, with every `not` moved into the
    leaves, and in a mutation that grafts a subtree for a misclassified example.
    """

    def learn(self, examples: Examples) -> ExpressionList:
        """The fittest expressions for labelled examples."""
        examples, order = teachable(examples, self.class_weight)
        pool, runs, default, notes = self.evolve(examples, order, Trees)
        branches = [(_in_words(pool, run.best), examples.classes[run.label]) for run in runs]
        if runs:
            # The last class and the default can change places, and the form with fewer rules reads better.
            other = _in_words(pool, _negated(pool, runs[-1].best))
            if other.n_terms < branches[-1][0].n_terms:
                branches[-1], default = (other, default), branches[-1][1]
        return ExpressionList.measured(branches, default, examples, notes)

    @staticmethod
    def restore(state: Mapping[str, Any], space: Space, target: Attribute, origin: Origin) -> ExpressionList:
        """The model that was saved."""
        return ExpressionList.restored(state, space, target, origin)


class Node(NamedTuple):
    """An `and` or an `or`. With no parts, the first is true and the second false."""

    all_of: bool
    parts: "tuple[Gene | Node, ...]"
    rows: int
    size: int


Tree = Gene | Node
Path = list[tuple[Node, int]]
"""The way down to a subtree: each node, and which of its parts comes next."""


class Trees(NamedTuple):
    """The operators on expression trees. A child shares its parent's unchanged subtrees and their rows."""

    pool: GenePool
    task: Task

    def founders(self, count: int) -> list[Tree]:
        """False, true, and random trees of one to three grafts on either."""
        found = [self._joined(False, []), self._joined(True, [])]
        for at in range(count):
            tree = found[at % 2]
            for _ in range(1 + at % 3):
                tree = self._grafted(tree)
            found.append(tree)
        return found

    def crossed(self, mother: Tree, father: Tree) -> Tree:
        """A random subtree of the father replaces one of the mother or, half the time, joins it."""
        (path, old), (_, new) = self._any_subtree(mother), self._any_subtree(father)
        if (choice := self.pool.random.random()) < 0.5:
            new = self._joined(choice < 0.25, [old, new])
        return self._replaced(path, new)

    def mutated(self, parent: Tree) -> Tree:
        """Graft a subtree, or cut, regrow, hoist, negate or factor one, or change a leaf's test."""
        random = self.pool.random
        if (choice := random.random()) < 0.4:
            return self._grafted(parent)
        path, old = self._any_subtree(parent)
        if choice < 0.7 and path:
            cut = self._replaced(path, self._joined(path[-1][0].all_of, []))
            return cut if choice < 0.55 else self._grafted(cut)
        if choice > 0.97:
            return self._replaced(path, _negated(self.pool, old))
        if isinstance(old, Gene):
            return self._replaced(path, self._joined(True, [self.pool.mutated(old)]))
        return self._replaced(
            path, random.choice(old.parts) if old.parts and choice < 0.8 else self._factored(old)
        )

    def shorter(self, individual: Tree) -> Iterator[Tree]:
        """The trees with one subtree cut, or with one common part taken out of brackets."""
        if isinstance(individual, Node):
            yield self._factored(individual)
            for at, part in enumerate(individual.parts):
                for new in (self._joined(individual.all_of, []), *self.shorter(part)):
                    yield self._replaced([(individual, at)], new)

    def _any_subtree(self, tree: Tree) -> tuple[Path, Tree]:
        path: Path = []
        random = self.pool.random
        while isinstance(tree, Node) and tree.parts and random.random() > 1 / (1 + len(tree.parts)):
            path.append((tree, at := random.randrange(len(tree.parts))))
            tree = tree.parts[at]
        return path, tree

    def _grafted(self, tree: Tree) -> Tree:
        """Join a random subtree to a new one that mends some errors which that subtree decides."""
        pool, (path, old) = self.pool, self._any_subtree(tree)
        deciding = pool.everything
        for node, at in path:
            for other in node.parts[:at] + node.parts[at + 1 :]:
                deciding &= other.rows if node.all_of else ~other.rows
        positives, negatives = self.task.positives & deciding, self.task.negatives & deciding
        missed, let_in = positives & ~old.rows, negatives & old.rows
        if not missed | let_in:
            return tree
        if missed >> pool.any_row(missed | let_in) & 1:
            graft = self._joined(True, pool.term(missed, negatives & ~old.rows))
            return self._replaced(path, self._joined(False, [old, graft]))
        graft = self._joined(False, map(pool.opposite, pool.term(let_in, positives & old.rows)))
        return self._replaced(path, self._joined(True, [old, graft]))

    def _replaced(self, path: Path, new: Tree) -> Tree:
        if len(path) + _depth(new) > MOST_DEPTH:
            return path[0][0] if path else self._joined(False, [])
        for node, at in reversed(path):
            new = self._joined(node.all_of, [*node.parts[:at], new, *node.parts[at + 1 :]])
        return new

    def _factored(self, node: Node) -> Tree:
        """`(a and b) or (a and c)` as `a and (b or c)`, or the same with the operators exchanged."""
        inner = [part for part in node.parts if isinstance(part, Node)]
        for common, count in Counter(piece for part in inner for piece in part.parts).most_common(1):
            if count > 1:
                having = [part for part in inner if common in part.parts]
                rests = [self._joined(h.all_of, (p for p in h.parts if p != common)) for h in having]
                new = self._joined(not node.all_of, [common, self._joined(node.all_of, rests)])
                return self._joined(node.all_of, [new, *(part for part in node.parts if part not in having)])
        return node

    def _joined(self, all_of: bool, parts: Iterable[Tree]) -> Tree:
        """The `and` or `or` of some trees: flat, with one test for each attribute and no idle part."""
        genes, nodes = [], []
        for part in parts:
            for piece in part.parts if isinstance(part, Node) and part.all_of == all_of else (part,):
                if isinstance(piece, Gene):
                    genes.append(piece)
                else:
                    nodes.append(piece)
        everything = self.pool.everything
        kept: list[Tree] = []
        rows, size = everything if all_of else 0, 0
        pieces: list[Tree] = [*self.pool.merged(genes, all_of), *nodes]
        for piece in pieces:
            if (joint := rows & piece.rows if all_of else rows | piece.rows) != rows:
                kept.append(piece)
                rows, size = joint, size + piece.size
        if rows in (0, everything):
            return Node(bool(rows), (), rows, 0)
        return kept[0] if len(kept) == 1 else Node(all_of, tuple(kept), rows, size)


def _negated(pool: GenePool, tree: Tree) -> Tree:
    if isinstance(tree, Gene):
        return pool.opposite(tree)
    parts = tuple(_negated(pool, part) for part in tree.parts)
    return Node(not tree.all_of, parts, pool.everything ^ tree.rows, tree.size)


def _depth(tree: Tree) -> int:
    return 0 if isinstance(tree, Gene) else 1 + max(map(_depth, tree.parts), default=0)


def _in_words(pool: GenePool, tree: Tree) -> Expression:
    if isinstance(tree, Gene):
        return Expression.of(True, pool.conditions(tree))
    genes = sorted((part for part in tree.parts if isinstance(part, Gene)), key=pool.column)
    nodes = sorted((part for part in tree.parts if isinstance(part, Node)), key=lambda node: node.size)
    parts: list[Tree] = [*genes, *nodes]
    return Expression.of(tree.all_of, (_in_words(pool, part) for part in parts))
