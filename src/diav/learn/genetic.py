"""A genetic algorithm over rule sets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from diav.core.examples import Examples
from diav.core.rule import Rule
from diav.core.ruleset import RuleSet
from diav.learn.classes import teachable
from diav.learn.evolution import Evolution, Task
from diav.learn.genes import Gene, GenePool


@dataclass(frozen=True)
class Genetic(Evolution):
    """GABIL (De Jong, Spears and Gordon, "Using Genetic Algorithms for Concept Learning", 1993).

    An individual is a set of rules of any length, and a rule has a bit for each value of each
    attribute. Ours departs in its selection and its price on size (see `Evolution`), in bounds on
    numbers, and in two mutations that start from a misclassified example.
    """

    def learn(self, examples: Examples) -> RuleSet:
        """The fittest rules for labelled examples."""
        examples, order = teachable(examples, self.class_weight)
        pool, runs, default, notes = self.evolve(examples, order, RuleSets)
        rules = [
            Rule(
                tuple(c for gene in sorted(term.genes, key=pool.column) for c in pool.conditions(gene)),
                examples.classes[run.label],
            )
            for run in runs
            for term in sorted(run.best.terms, key=lambda term: -pool.weight(term.rows))
        ]
        return replace(RuleSet.measured(rules, default, examples), notes=notes)


class Term(NamedTuple):
    """A rule. Attributes whose bits are all set are left out."""

    genes: tuple[Gene, ...]
    rows: int
    size: int


class Cover(NamedTuple):
    """An individual: rules of which any may match."""

    terms: tuple[Term, ...]
    rows: int
    size: int


class RuleSets(NamedTuple):
    """The operators on rule sets."""

    pool: GenePool
    task: Task

    def founders(self, count: int) -> list[Cover]:
        """No rule, the rule that covers everything, and single random rules."""
        empty = self._cover([])
        return [empty, self._cover([self._term([])]), *(self._extended(empty) for _ in range(count))]

    def crossed(self, mother: Cover, father: Cover) -> Cover:
        """Two-point crossover: a stretch of the father's string replaces one of the mother's.

        The points fall between rules or, half the time, at the same attribute of a rule of each.
        """
        random = self.pool.random
        start, stop = sorted(random.choices(range(len(mother.terms) + 1), k=2))
        first, last = sorted(random.choices(range(len(father.terms) + 1), k=2))
        stretch = list(father.terms[first : last + 1])
        if stretch and start < stop and random.random() < 0.5:
            point = random.randrange(len(self.pool.encoding.attributes) + 1)
            head = [gene for gene in mother.terms[start].genes if gene.attribute < point]
            stretch[0] = self._term(head + [gene for gene in stretch[0].genes if gene.attribute >= point])
        return self._cover([*mother.terms[:start], *stretch, *mother.terms[stop:]])

    def mutated(self, parent: Cover) -> Cover:
        """Add or drop a rule, or in one rule switch a bit, or drop, add or exchange a condition."""
        pool, random = self.pool, self.pool.random
        if not parent.terms or (choice := random.random()) < 0.25:
            return self._extended(parent)
        others = list(parent.terms)
        genes = list(others.pop(at := random.randrange(len(others))).genes)
        if choice < 0.35:
            # A rule that is too wide hides the several that should replace it.
            rest = self._cover(others)
            while self.task.positives & parent.rows & ~rest.rows and random.random() < 0.75:
                rest = self._extended(rest)
            return rest
        if genes and choice < 0.85:
            gene = genes.pop(random.randrange(len(genes)))
            genes += [pool.mutated(gene)] if choice < 0.55 else []
        if choice >= 0.7:
            rows = pool.passing(genes)
            wanted, unwanted = rows & self.task.positives, rows & self.task.negatives
            if wanted and unwanted and (added := pool.separating(pool.any_row(wanted), wanted, unwanted)):
                genes.append(added)
        others.insert(at, self._term(genes))
        return self._cover(others)

    def shorter(self, individual: Cover) -> Iterator[Cover]:
        """The rule sets with one rule or one condition fewer."""
        for at, term in enumerate(individual.terms):
            others = individual.terms[:at] + individual.terms[at + 1 :]
            yield self._cover(others)
            for dropped in term.genes:
                yield self._cover([*others, self._term(g for g in term.genes if g is not dropped)])

    def _extended(self, cover: Cover) -> Cover:
        """The rule set with a new rule, for an example that it misses if there is one."""
        wanted = self.task.positives & ~cover.rows or self.task.positives
        if not wanted:
            return cover
        return self._cover([self._term(self.pool.term(wanted, self.task.negatives)), *cover.terms])

    def _term(self, genes: Iterable[Gene]) -> Term:
        tests = tuple(gene for gene in self.pool.merged(genes) if gene.size)
        return Term(tests, self.pool.passing(tests), sum(gene.size for gene in tests))

    def _cover(self, terms: Iterable[Term]) -> Cover:
        """The rules that each cover a positive example that those before them do not."""
        kept, rows, size, missed = [], 0, 0, self.task.positives
        for term in terms:
            if new := term.rows & missed:
                kept.append(term)
                rows, size, missed = rows | term.rows, size + term.size, missed ^ new
        return Cover(tuple(kept), rows, size)
