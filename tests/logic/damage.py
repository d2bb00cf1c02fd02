"""Strategies that damage a valid file a little."""

import copy
import json
import re

from hypothesis import strategies as st

_VALUES = st.sampled_from([None, True, -1, 0, 7, 10**30, 0.5, float("inf"), "", "X", "a(", "1", [], [[]], {}])


@st.composite
def mutated(draw, text, words):
    """The bytes of a text with a few tokens dropped, copied or replaced."""
    tokens = [token.encode() for token in re.findall(r"\w+|\W", text)]
    others = st.sampled_from([b"", *tokens]) | st.sampled_from(words).map(str.encode) | st.binary(max_size=2)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(tokens) - 1))
        tokens[at] = draw(others) + tokens[at] * draw(st.booleans())
    return b"".join(tokens)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def damaged_json(draw, document, words=("",)):
    """The text of a document with one value dropped, replaced or mutated."""
    document = copy.deepcopy(document)
    places = list(_places(document))
    owner, key = places[draw(st.integers(0, len(places) - 1))]
    if isinstance(owner[key], str) and owner[key] and draw(st.booleans()):
        owner[key] = draw(mutated(owner[key], words)).decode(errors="replace")
    elif draw(st.integers(0, 3)):
        owner[key] = draw(_VALUES)
    else:
        del owner[key]
    return json.dumps(document)
