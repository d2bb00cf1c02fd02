"""Sets of examples as the bits of one integer, made and listed in time that is linear in their number."""

from collections.abc import Iterable

import numpy as np


def bitset(indices: Iterable[int]) -> int:
    """The set of some examples."""
    listed = np.fromiter(indices, np.intp)
    flags = np.zeros(listed.max(initial=0) + 1, bool)
    flags[listed] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def indices(examples: int) -> list[int]:
    """The examples of a set, in order."""
    packed = np.frombuffer(examples.to_bytes(examples.bit_length() // 8 + 1, "little"), np.uint8)
    listed: list[int] = np.flatnonzero(np.unpackbits(packed, bitorder="little")).tolist()
    return listed
