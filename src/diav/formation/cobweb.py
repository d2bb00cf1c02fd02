"""COBWEB and CLASSIT: hill climbing through hierarchies by category utility."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from diav.core.errors import DiavError
from diav.formation import groups, learning, matching
from diav.formation.hierarchy import ACUITY, ROOT, Guess
from diav.formation.linked import LinkedHierarchy
from diav.formation.search import LIVE
from diav.formation.stream import LARGEST, Encoder, Record, Rows, as_records
from diav.jit.kernel import runner
from diav.jit.progress import report
from diav.learn.options import check_count, check_number, option

TRIAL_ROWS, MOST_TRIALS = 400, 16
"""A small batch is learned in as many orders as these allow."""


@dataclass(eq=False)
class CobwebTree(LinkedHierarchy):
    """COBWEB (Fisher, 1987), with the numbers of CLASSIT (Gennari, Langley and Fisher, 1989).

    A number's 1 / deviation is multiplied by its acuity, which makes it a probability of guessing right
    like a word's, so one score serves mixed rows. A split is scored with the row in its best new host.
    The cutoff is tested at leaves only, on utility times rows, so no subtree is lost to it. Rows that are
    not being learned are sorted by likelihood, which their gaps do not bias as they do utility.

    The papers' top level depends on the order of the rows, and has too few clusters since utility is
    divided by their number. Fisher (1996) optimises the tree afterwards, by the same score. `fit` instead
    finds well-separated groups first, by likelihood (see `groups`), and the papers' search works beneath
    them. A batch with no such groups, and a stream that begins with `learn`, get the papers' search alone.
    """

    name: ClassVar[str] = "cobweb"
    codes: ClassVar[bool] = True

    acuity: float | Mapping[Any, float] | None = option(
        None, "The least deviation that is noticed. By default, a quarter of each column's."
    )
    cutoff: float = option(0.0, "A row joins a leaf unless parting them gains more right guesses than this.")
    relative_to: str | int | None = option(None, "The column that all numbers of a row are divided by.")
    seed: int = option(0, "Picks the order in which a batch is learned.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("cutoff", self.cutoff)
        check_count("seed", self.seed, least=0)
        given = self.acuity.values() if isinstance(self.acuity, Mapping) else [self.acuity]
        for acuity in () if self.acuity is None else given:
            check_number("acuity", acuity)
            if not acuity:
                raise DiavError("acuity must be above 0. Leave it out to follow each column's scale.")
        self.encoder = Encoder(self.codes and self.relative_to is None)
        self.encoder.dates = self.relative_to is None
        self.slots: dict[str, None] = {}
        """The names of the components that objects have had."""
        self._known_scales = np.zeros(0)

    def _scales(self) -> NDArray[np.float64]:
        """Each quantity's acuity, or minus the share of its deviation that is to be."""
        if len(self._known_scales) != len(self.encoder.quantities):
            named = isinstance(self.acuity, Mapping)
            given = (
                {str(name): a for name, a in self.acuity.items()} if isinstance(self.acuity, Mapping) else {}
            )
            others = -ACUITY if named else self.acuity or -ACUITY
            self._known_scales = np.array([given.get(q.name, others) for q in self.encoder.quantities], float)
        return self._known_scales

    def acuities(self) -> NDArray[np.float64]:
        acuities = super().acuities()
        if len(acuities):
            scales = self._scales()[: len(acuities)]
            np.copyto(acuities[: len(scales)], scales, where=scales > 0)
        return acuities

    def learn(self, X: Any) -> Self:
        records = as_records(X)
        if records is None or not any(map(matching.has_parts, records)):
            return super().learn(X)
        for at, record in enumerate(records):  # Each is matched to what those before it have taught.
            report("forming concepts", at / len(records))
            [matched] = self.matched([record])
            self.slots |= {name: None for name, part in matching.parts_of(matched)[1] if part}
            super().learn(_Matched(matched))
        return self

    def learn_rows(
        self, rows: Rows, order: NDArray[np.intp] | None = None, homes: NDArray[np.intp] | None = None
    ) -> None:
        """Take in rows, or those in an `order`. `homes` has for each of those what `learning.learn` takes."""
        count = len(rows.features if order is None else order)
        homes = np.full(count, learning.ANY_OR_NEW) if homes is None else homes
        bound, scales = self.bound(), self._scales()
        learn = runner(learning.learn, count * rows.features.shape[1] * 3e-5)
        for piece in self.encoder.pieces(count, "forming concepts"):
            chunk, row = rows.take(piece if order is None else order[piece]), 0
            while row < len(chunk.features):
                self.widen()
                tree = self.arrays(scales.copy())
                row = learn(tree, self.within(), chunk, homes[piece], row, scales, float(self.cutoff), bound)
                if self.ledger[LIVE] >= bound - 1:
                    self.prune()

    def fit(self, X: Any) -> Self:
        """Learn a batch in a seeded order that does not depend on the one given.

        Its well-separated groups become the top level. If it has none and is small, several orders are
        tried, and the one whose top level has the highest utility is kept.
        """
        random, records = np.random.default_rng(self.seed), as_records(X)
        if records is not None and any(map(matching.has_parts, records)):
            self.learn([records[at] for at in random.permutation(len(records))])
        else:
            rows = self.encode(X, grow=True)
            canonical, count = self._canonical(rows), len(rows.features)
            trials = min(TRIAL_ROWS // max(count, 1), MOST_TRIALS)
            orders = [random.permutation(canonical) for _ in range(max(trials, 1))]
            if not self._learn_in_groups(rows, orders[0], random):
                best = max(orders, key=lambda order: self._tried(rows, order)) if trials > 1 else orders[0]
                self._tried(rows, best)
        if isinstance(self.acuity, Mapping):
            for name in self.acuity:
                self.encoder.field(name)
        self.renumber()
        return self

    def _learn_in_groups(self, rows: Rows, order: NDArray[np.intp], random: np.random.Generator) -> bool:
        """Learn rows afresh beneath the groups that the first of them show, or say that there are none."""
        size = groups.sample_size(len(order))
        far = groups.outliers(rows.numbers, order[:size])
        sampled, rest = np.split(order[~far[order]], [size])
        acuities = np.maximum(self._scales(), 0)
        labels = groups.find_groups(rows.take(sampled), acuities, random)
        count = int(labels.max(initial=0)) + 1
        if not 1 < count < self.bound():
            return False
        self.start_groups(count)
        self.learn_rows(rows, sampled, labels + 1)
        self.variances, self.coupling = groups.variation_within(rows.numbers[sampled], labels, acuities)
        self.learn_rows(rows, rest, np.full(len(rest), learning.ANY))
        self.learn_rows(rows, order[far[order]])
        return True

    def _tried(self, rows: Rows, order: NDArray[np.intp]) -> float:
        """Learn rows afresh in an order, and give the utility of the top level."""
        self.clear()
        self.learn_rows(rows, order)
        return round(self.utility(), 12)

    def _canonical(self, rows: Rows) -> NDArray[np.intp]:
        """An order of rows that depends on their content alone."""
        texts = zip(self.encoder.owners, self.encoder.values, strict=True)
        hashes = [zlib.crc32(ascii((known.name, value)).encode()) for known, value in texts]
        table = np.array([*hashes, 0], np.uint64)
        table *= table + np.uint64(2**31)
        keys = np.zeros(len(rows.features), np.uint64)
        for features in rows.features.T:
            keys += table[features]
        order = np.arange(len(keys))
        for key in (*rows.numbers.T[::-1], keys):  # `lexsort` would keep Ctrl-C waiting.
            report("ordering rows")
            order = order[np.argsort(key[order], kind="stable")]
        return order

    def matched(self, records: Sequence[Record]) -> Sequence[Record]:
        """Components are matched at the root, and again at the concept that this leads to."""
        return [self._match(record) if matching.has_parts(record) else record for record in records]

    def _match(self, record: Record) -> Record:
        if isinstance(record, _Matched) or not self.slots:
            return record
        unit = 1.0 if self.relative_to is None else self._units(self.encoder.encode([record], False))[0]
        first = _Matched(matching.match(self, self.slots, record, ROOT, unit))
        path = self.paths_to_best_level(self.encode([first]))[0][0]
        return _Matched(matching.match(self, self.slots, first, int(path[path >= 0][-1]), unit))

    def encode(self, X: Any, grow: bool = False) -> Rows:
        records = as_records(X) if self.slots else None
        rows = self.encoder.encode(X if records is None else self.matched(records), grow)
        if self.relative_to is not None:
            with np.errstate(over="ignore"):
                ratios = rows.numbers / self._units(rows)[:, None]
            rows.numbers[:] = np.where(np.abs(ratios) < LARGEST, ratios, np.nan)
        return rows

    def _units(self, rows: Rows) -> NDArray[np.float64]:
        """What each row's numbers are divided by. NaN, for a gap or a zero, makes them all missing."""
        known = self.encoder.field(self.relative_to)
        if known.features and known.quantity < 0:
            raise DiavError(f"relative_to must name a column of numbers, but {known.name!r} holds words.")
        units = rows.numbers[:, known.quantity] if known.quantity >= 0 else np.zeros(len(rows.numbers))
        return np.where(units == 0, np.nan, units)

    def guess(self, X: Any, attribute: object, node: int | None = None) -> Guess:
        guess = super().guess(X, attribute, node)
        if self.relative_to is None:
            return guess
        if str(attribute) == str(self.relative_to):
            raise DiavError(f"{attribute!r} cannot be guessed, since only ratios to it are learned.")
        units = self._units(self.encoder.encode(X, False))
        return guess._replace(means=guess.means * units, deviations=guess.deviations * np.abs(units))

    def fillings(self, X: Any, node: int | None = None) -> dict[str, tuple[NDArray[np.intp], list[Any]]]:
        found = super().fillings(X, node)
        if self.relative_to is not None:
            units = self._units(self.encoder.encode(X, False))
            for rows, values in found.values():
                for at, unit in enumerate(units[rows].tolist()):
                    if isinstance(values[at], float):
                        values[at] = values[at] * unit if unit == unit else None
        return found

    def state(self) -> dict[str, Any]:
        return {"components": list(self.slots), **super().state()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.slots = dict.fromkeys(map(str, state["components"]))
        super().restore(state)


class _Matched(dict[Any, Any]):
    """An object whose components have been given the names of slots."""


@dataclass(eq=False)
class ClassitTree(CobwebTree):
    """CLASSIT: the same search, in which every number is a measurement and near rows share a leaf."""

    name: ClassVar[str] = "classit"
    codes: ClassVar[bool] = False

    cutoff: float = option(0.1, "A row joins a leaf unless parting them gains more right guesses than this.")
