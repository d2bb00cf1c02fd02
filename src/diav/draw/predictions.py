"""A model's answers for some rows, kept while the model lives.

A picture needs them for its bands, its colours and its subtitle, and the workbench again for each change
of layout. Nearest neighbours or an SVM take seconds each time.
"""

import weakref
from hashlib import sha1

import numpy as np
from numpy.typing import NDArray

from diav.core.examples import Examples
from diav.core.model import Model
from diav.core.ruleset import RuleSet

_MOST_KEPT = 6
_known: dict[int, dict[object, NDArray[np.intp]]] = {}
"""By the identity of the model, since comparing two models may cost as much as asking one."""


def predictions(model: Model, examples: Examples) -> NDArray[np.intp]:
    """Each row's predicted class, as a position in the model's classes. The array is shared."""
    if isinstance(model, RuleSet):  # Rules answer sooner than the rows can be recognised.
        return model.predict_codes(examples)
    if id(model) not in _known:
        _known[id(model)] = {}
        weakref.finalize(model, _known.pop, id(model), None)
    known = _known[id(model)]
    key = tuple(
        (column.attribute, sha1(np.ascontiguousarray(column.data).data, usedforsecurity=False).digest())
        for column in examples.columns
    )
    if (codes := known.pop((len(examples), key), None)) is None:
        codes = model.predict_codes(examples)
    known[len(examples), key] = codes
    for old in list(known)[:-_MOST_KEPT]:
        known.pop(old, None)
    return codes
