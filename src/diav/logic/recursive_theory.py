"""Finishing a recursive theory, whose clauses can only be judged together."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from diav.logic.example_sets import indices
from diav.logic.referee import Referee
from diav.logic.search import Candidate
from diav.logic.terms import Term

_MOST_TRIED = 200


def reduced(theory: Sequence[Candidate], covered: int, referee: Referee) -> tuple[list[Candidate], int]:
    """A theory without the clauses that no positive needs, or only one that they restate; and its cover."""
    kept = list(theory)
    for each in theory:
        rest = [other for other in kept if other is not each]
        referee.adopt(rest)
        lost = covered & ~referee.entailed(covered)
        if all(referee.examples[index] == referee.clause(each).head for index in indices(lost)):
            kept, covered = rest, covered ^ lost
    return kept, covered


def narrowed(theory: list[Candidate], at: int, covered: int, slow: set[Term], referee: Referee) -> Candidate:
    """A base case with one more literal, if the positives that it then loses follow by recursion anyway.

    Without negatives, nothing else keeps a base case from taking in examples that fit it by chance.
    """
    base = best = theory[at]
    if len(theory) < 2 or any(literal.template in slow for literal in base.literals):
        return base
    bound = reduce(or_, (literal.uses for literal in base.literals), base.bottom.head.needs)
    for index, literal in enumerate(base.bottom.body[:_MOST_TRIED]):
        if literal.template in slow or literal.needs & ~bound or index in base.chosen:
            continue
        trial = base._replace(chosen=tuple(sorted((*base.chosen, index))))
        cover = referee.through(referee.clause(trial), base.cover & covered)
        if 0 < cover.bit_count() < (best.cover & covered).bit_count():
            referee.adopt([*theory[:at], trial, *theory[at + 1 :]])
            if referee.entailed(covered) == covered and referee.allows(trial):
                best = trial._replace(cover=cover)
    return best
