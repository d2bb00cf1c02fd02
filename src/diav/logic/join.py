"""The join: which examples satisfy a conjunction of calls whose answers stand in integer tables.

`cells` holds one record for each call: the key's width, the number of answers, where the next
record starts, the key (a relation, then its inputs) and the answers. `slots` is an open-addressed
hash table of where records start. Cell 0 is unused, so 0 is a free slot.

A plan starts with its number of steps and of constants, then the constants, then each step: its
relation, its kind, its numbers of inputs and outputs, and their registers. The registers hold an
example's arguments, then the constants, then the other variables.
"""

import numpy as np
from numpy.typing import NDArray

from diav.jit.bits import Words, bit, lowest_bit, scratch, without_lowest
from diav.jit.kernel import kernel

Cells = NDArray[np.int32]

COMPLETE, ON_DEMAND, BY_ORDER = range(3)
"""A call with no record fails, or must be asked for, or is keyed by how its two numbers compare."""

HEADER = 3


@kernel
def _slot(slots: Cells, cells: Cells, key: Cells, start: int, width: int) -> int:
    """The slot of a key, or the free one where it belongs."""
    mixed = 0
    for index in range(start, start + width):
        mixed = ((mixed ^ (key[index] & 0x7FFFFFFF)) * 0x9E3779B1 >> 15) & 0x7FFFFFFF
    while True:
        mixed &= len(slots) - 1
        record = slots[mixed]
        if record == 0:
            return mixed
        same = 0
        while same < width and cells[record + HEADER + same] == key[start + same]:
            same += 1
        if same == width:
            return mixed
        mixed += 1


@kernel
def place(slots: Cells, cells: Cells, start: int, stop: int) -> None:
    """Enter a run of records in the hash table."""
    while start < stop:
        slots[_slot(slots, cells, cells, start + HEADER, cells[start])] = start
        start = cells[start + 2]


@kernel
def _by_order(key: Cells, numbers: NDArray[np.float64]) -> None:
    """Replace two numbers in a key by their types and their order, as `Tables.stored_key` does."""
    one, other = key[1], key[2]
    if numbers[one, 0] > 0 and numbers[other, 0] > 0:
        key[1] = -int(2 * numbers[one, 0] + numbers[other, 0])
        key[2] = 2 * (numbers[one, 1] > numbers[other, 1]) + (numbers[one, 1] < numbers[other, 1])


@kernel
def join(
    plan: Cells,
    examples: Cells,
    slots: Cells,
    cells: Cells,
    numbers: NDArray[np.float64],
    bits: Words,
    wanted: Cells,
    effort: int,
    first: int,
    stop: int,
) -> int:
    """Seek one proof of each example in the first half of `bits`, from word `first` to `stop`.

    A decided example leaves that half, and a proved one enters the second. Calls that have no record
    yet are listed in `wanted`, each as its width and key; the result is the length of that list. An
    example that takes more than `effort` calls stays undecided.
    """
    steps, arity, words = plan[0], examples.shape[1], len(bits) // 2
    registers = scratch(np.empty(arity + len(plan), np.int32))
    key = scratch(np.empty(len(plan), np.int32))
    frames = scratch(
        np.empty((steps + 1, 3), np.int64)
    )  # A step's place in the plan, next answer, answers left.
    for index in range(plan[1]):
        registers[arity + index] = plan[2 + index]
    frames[0, 0] = 2 + plan[1]
    for step in range(steps):
        at = frames[step, 0]
        frames[step + 1, 0] = at + 4 + plan[at + 2] + plan[at + 3]
    listed = 0
    for word in range(first, stop):
        waiting = bits[word]
        while waiting:
            position = lowest_bit(waiting)
            waiting = without_lowest(waiting)
            for index in range(arity):
                registers[index] = examples[word * 64 + position, index]
            step, calls, entering, decided, before = 0, 0, True, True, listed
            while 0 <= step < steps and calls <= effort:
                at = frames[step, 0]
                inputs, outputs = plan[at + 2], plan[at + 3]
                if entering:
                    calls += 1
                    key[0] = plan[at]
                    for index in range(inputs):
                        key[1 + index] = registers[plan[at + 4 + index]]
                    if plan[at + 1] == BY_ORDER:
                        _by_order(key, numbers)
                    record = slots[_slot(slots, cells, key, 0, inputs + 1)]
                    frames[step, 1] = record + HEADER + inputs + 1
                    frames[step, 2] = cells[record + 1] if record else 0
                    if record == 0 and plan[at + 1] != COMPLETE:
                        decided = False
                        if listed + inputs + 2 <= len(wanted):
                            wanted[listed], wanted[listed + 1] = inputs + 1, plan[at]
                            for index in range(inputs):
                                wanted[listed + 2 + index] = registers[plan[at + 4 + index]]
                            listed += inputs + 2
                entering = frames[step, 2] > 0
                if entering:
                    for index in range(outputs):
                        registers[plan[at + 4 + inputs + index]] = cells[frames[step, 1] + index]
                    frames[step, 1] += outputs
                    frames[step, 2] -= 1
                step += 1 if entering else -1
            if step == steps:
                bits[words + word] |= bit(position)
                listed = before
            if step == steps or (decided and step < 0):
                bits[word] ^= bit(position)
    return listed
