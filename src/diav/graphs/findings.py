"""A discovery as users meet it: it prints, draws, and gives patterns for new graphs."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from diav.core.errors import DiavError
from diav.graphs import subdue
from diav.graphs.listing import discovery_lines
from diav.graphs.options import Subdue
from diav.graphs.patterns import Pattern, Patterns
from diav.graphs.reading import read_graphs
from diav.graphs.result import Discovery, Iteration, Substructure

if TYPE_CHECKING:
    from diav.graphs.pictures import GraphPicture


class Named(NamedTuple):
    """A substructure under the name that tables and pictures give it, and the iteration that found it."""

    name: str
    substructure: Substructure
    step: Iteration

    @property
    def leads(self) -> bool:
        """Whether it is its iteration's best."""
        return self.substructure is self.step.best[0]


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Discovery):
    """What `discover` found, and the options that it had."""

    options: Subdue

    @cached_property
    def named(self) -> list[Named]:
        """Predefined patterns as P1, P2 and so on, then every reported substructure as S1, S2 and so on."""
        given = [Named(f"P{n}", step.best[0], step) for n, step in enumerate(self.predefined, 1)]
        found = [(each, step) for step in self.iterations for each in step.best]
        return given + [Named(f"S{n}", *pair) for n, pair in enumerate(found, 1)]

    def label(self, named: Named) -> str | None:
        """The vertex label that a substructure's instances were compressed to, if they were."""
        compresses = self.options.measure != "setcover" or named.step in self.predefined
        return named.step.label if named.leads and compresses else None

    @cached_property
    def patterns(self) -> Patterns:
        """The first iteration's best decides, as does each later best that raises training accuracy."""
        listed = [Pattern(n.name, n.substructure.pattern, self.label(n), False) for n in self.named]
        leaders = [i for i, n in enumerate(self.named) if n.leads and n.step in self.iterations]
        deciding = leaders[:1]
        if leaders[1:]:
            holds = Patterns(tuple(listed), self.options.overlap).transform(self.graphs) > 0
            for index in leaders[1:]:
                gained = holds[:, index] & ~holds[:, deciding].any(axis=1)
                deciding += [index] * bool(np.where(self.graphs.positive, 1, -1)[gained].sum() > 0)
        chosen = (pattern._replace(decides=index in deciding) for index, pattern in enumerate(listed))
        return Patterns(tuple(chosen), self.options.overlap)

    def picture(self, view: str = "substructures", title: str = "") -> "GraphPicture":
        """The `substructures`, their `instances` or their `hierarchy`. Saved as HTML, it holds all three."""
        from diav.graphs.pictures import GraphPicture

        return GraphPicture(self, view, title)

    def __repr__(self) -> str:
        return "\n".join(discovery_lines(self, self.options)).strip()


def discover(graphs: Any, options: Subdue | None = None) -> Findings:
    """Run SUBDUE on anything that `read_graphs` takes."""
    if not isinstance(options := options or Subdue(), Subdue):
        raise DiavError("the options are not a diav.Subdue. Give them as in diav.Subdue(beam=4).")
    found = subdue.discover(read_graphs(graphs), options)
    return Findings(found.graphs, found.predefined, found.iterations, found.notes, found.seconds, options)
