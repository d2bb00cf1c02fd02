"""Which examples a conjunction covers, as bitsets that last from one search to the next.

Once the head is bound, a body falls into parts that share no variable, and it covers what all of them
cover (Santos Costa and others, "Query transformations for improving the efficiency of ILP systems",
2003). Far fewer parts than clauses exist, so it is parts that are cached.
"""

from collections.abc import Callable, Sequence

import numpy as np

from diav.jit.kernel import runner
from diav.logic.bottom import Literal, atom_of
from diav.logic.example_sets import bitset, indices
from diav.logic.join import Cells, join
from diav.logic.modes import place_values
from diav.logic.tables import BOUND, Row, Tables, Untabled
from diav.logic.terms import Term, Var, conjunction, substitute

_CACHE_BYTES = 1 << 28
_BYTES_A_PART = 1000
_SECONDS_A_STEP = 8e-6
_MOST_EFFORT = 500_000
_CALLS_A_TURN = 40_000_000
"""The most calls that the join makes between two chances to stop."""


class Part:
    """A conjunction, the examples that it has not been tried on, and those that it covers."""

    __slots__ = ("literals", "plan", "proved", "untried")

    def __init__(self, literals: Sequence[Literal], untried: int) -> None:
        self.literals, self.untried, self.proved = literals, untried, 0
        self.plan: Cells | None = None


class Coverage:
    """Tests bodies on the examples that fit one head mode. `rows` holds the terms at its places."""

    def __init__(
        self, tables: Tables, head: Term, arity: int, examples: Sequence[Term], tick: Callable[[], None]
    ) -> None:
        self.tables, self.arity, self.tick = tables, arity, tick
        self.rows: dict[int, Row] = {}
        self._matrix = np.zeros((len(examples), arity), np.int32)
        for index, example in enumerate(examples):
            if (values := place_values(head, example)) is not None:
                self._matrix[index] = self.rows[index] = tables.row(values)
        self._fitting = bitset(self.rows)
        self._heads: dict[Row, int] = {tuple(range(arity)): self._fitting}
        self._parts: dict[tuple[Term, ...], Part] = {}
        self._size = (len(examples) // 64 + 1) * 8
        self._buffer = bytearray(2 * self._size)
        self._bits = np.frombuffer(self._buffer, np.uint64)
        self._effort = min(tables.prover.steps, _MOST_EFFORT)
        self._turn = _CALLS_A_TURN // (64 * self._effort)
        self._wanted = np.empty(1 << 14, np.int32)

    def of_head(self, places: Row) -> int:
        """The examples that have a head's constants."""
        if places not in self._heads:
            fixed = [(at, ~place) for at, place in enumerate(places) if place < 0]
            having = (index for index, row in self.rows.items() if all(row[at] == n for at, n in fixed))
            self._heads[places] = bitset(having)
        return self._heads[places]

    def part(self, literals: Sequence[Literal]) -> Part:
        """The one record of a conjunction, whatever its variables are called."""
        arity, names, key = self.arity, dict[int, int](), []
        for literal in literals:
            key.append(literal.template)
            for place in literal.places:
                key.append(place if place < arity else names.setdefault(place, arity + len(names)))
        part = self._parts.get(whole := tuple(key))
        if part is None:
            if len(self._parts) * (_BYTES_A_PART + 2 * self._size) > _CACHE_BYTES:
                self._parts.clear()
            part = self._parts[whole] = Part(literals, self._fitting)
        return part

    def of_body(self, literals: Sequence[Literal], examples: int) -> int:
        """Those of some examples that a conjunction covers, if it is neither recursive nor impure."""
        if not literals:
            return examples
        part = self.part(literals)
        if untried := part.untried & examples:
            self.test(part, untried)
        return part.proved & examples

    def test(self, part: Part, examples: int) -> None:
        """Try a part on some examples that it has not been tried on."""
        try:
            left = self._join(part, examples)
        except Untabled:
            left = examples
        if left:
            part.proved |= self.prove(part.literals, left)
        part.untried ^= examples

    def prove(self, literals: Sequence[Literal], examples: int) -> int:
        """The examples that the prover finds a conjunction to cover."""
        body = self.goal(literals)
        return bitset(index for index in indices(examples) if self.holds(body, index))

    def goal(self, literals: Sequence[Literal]) -> Term:
        """A conjunction as one term."""
        return conjunction([atom_of(literal, self.tables.terms) for literal in literals])

    def holds(self, body: Term, index: int) -> bool:
        """Whether the prover finds a goal to cover an example."""
        self.tick()
        values = {Var(at): self.tables.terms[number] for at, number in enumerate(self.rows[index])}
        return self.tables.prover.holds(substitute(body, values))

    def _join(self, part: Part, examples: int) -> int:
        """Run the join until it wants no more answers. What it gave up on is left for the prover."""
        tables, size, buffer = self.tables, self._size, self._buffer
        if part.plan is None:
            part.plan = self._plan(part.literals)
        buffer[:] = examples.to_bytes(2 * size, "little")
        run = runner(join, examples.bit_count() * len(part.literals) * _SECONDS_A_STEP)
        first = 0
        while first < size // 8:
            stop = min(first + self._turn, size // 8)
            arrays = (self._matrix, tables.slots, tables.cells, tables.numbers, self._bits, self._wanted)
            listed = run(part.plan, *arrays, self._effort, first, stop)
            if listed or first:
                self.tick()
            if listed:
                tables.store_calls(self._wanted[:listed].tolist())
            else:
                first = stop
        part.proved |= int.from_bytes(buffer[size:], "little")
        return int.from_bytes(buffer[:size], "little")

    def _plan(self, literals: Sequence[Literal]) -> Cells:
        constants = [place for literal in literals for place in literal.places if place < 0]
        registers = [*range(self.arity), *constants]
        plan = [len(literals), len(constants), *[~place for place in constants]]
        for template, places, _, _ in literals:
            inputs = [registers.index(place) for place in places if place in registers]
            fresh = [place for place in dict.fromkeys(places) if place not in registers]
            pattern = tuple([fresh.index(place) if place in fresh else BOUND for place in places])
            relation = self.tables.relation(template, pattern)
            self.tables.store_facts(relation)
            plan += (relation.number, relation.kind, len(inputs), len(fresh), *inputs)
            plan += range(len(registers), len(registers) + len(fresh))
            registers += fresh
        return np.array(plan, np.int32)
