"""Inputs of any size, made from a seed. Files are written at their first use, and then shared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import diav
from diav import registry
from diav.core.column import Column


@dataclass(frozen=True)
class Input:
    """One size of a feature's input. For a table, `unit` says which of its dimensions has that size."""

    folder: Path
    seed: int
    size: int
    unit: str

    def examples(self) -> diav.Examples:
        """Words and four numbers, classed by six planted rules and a threshold, with 2% noise."""
        shape = {"rows": 5000, "columns": 20, "classes": 2, "values": 3} | {self.unit: self.size}
        rows, random = shape["rows"], np.random.default_rng([self.seed, 1])
        planted = diav.datasets.planted(rows, self.seed, shape["columns"] - 4, 6, noise=0).examples
        columns = list(planted.columns)
        columns += [
            Column(diav.Attribute.numeric(f"x{n}"), random.normal(size=rows).round(3)) for n in range(4)
        ]
        codes = ((planted.labels.data == 0) | (columns[-1].data > 1.3)).astype(int)
        if (values := max(shape["values"], shape["classes"])) > 3:
            kinds = random.integers(values, size=rows)
            columns[-5] = Column.from_codes("kind", [f"k{n}" for n in range(values)], kinds)
            codes = (codes + kinds * (kinds % 4 == 0 if self.unit == "values" else 1)) % shape["classes"]
        codes = np.where(random.random(rows) < 0.02, random.integers(shape["classes"], size=rows), codes)
        target = Column.from_codes("class", [f"c{n}" for n in range(shape["classes"])], codes)
        return diav.Examples(tuple(columns), target)

    def unseen(self) -> "Input":
        """As many other rows, to predict."""
        return replace(self, seed=self.seed + 2)

    def frames(self, library: str) -> tuple[Any, Any]:
        """`X` and `y` as a user of that library has them, with words as text."""
        if library == "diav":
            return self.examples(), None
        import pandas
        import polars

        if library == "polars":
            table = polars.read_csv(self.table())
            return table.drop("class"), table["class"]
        y = (X := pandas.read_csv(self.table(), engine="pyarrow")).pop("class")
        return (X, y) if library == "pandas" else (X.to_numpy(), y.to_numpy())

    def table(self, ending: str = "csv") -> Path:
        return self.file(f"table.{ending}", lambda path: diav.write_table(self.examples(), path))

    def model(self, learner: str = "aq") -> Path:
        """A saved model of a few thousand rows of the table."""

        def write(path: Path) -> None:
            estimator = registry.resolve(registry.entry(learner).estimator)
            estimator().fit(replace(self, size=min(self.size, 3000)).examples()).save(path)

        return self.file(f"{learner}.json", write)

    def space(self) -> Path:
        """A space of `size` cells, which must be a product of twos and fives."""
        fives = max(n for n in range(9) if self.size % 5**n == 0)
        sizes = [5] * fives + [2] * ((self.size // 5**fives).bit_length() - 1)
        lines = [f"s{at} ({', '.join(f'v{v}' for v in range(size))})" for at, size in enumerate(sizes)]
        return self._text("space.rs", lambda: iter([f"Cells ({' '.join(map(str, sizes))})", *lines]))

    def rules(self, name: str) -> Path:
        """Twelve random rules over that space."""

        def lines() -> Iterator[str]:
            space, random = diav.read_space(self.space()), np.random.default_rng([self.seed, *name.encode()])
            for _ in range(12):
                tested = [space[str(n)] for n in random.permutation(space.names)[:3]]
                yield "".join(f"[{a.name}={random.choice(a.values)}]" for a in tested) + ";"

        return self._text(f"{name}.rules", lines)

    def events(self) -> Path:
        """Rows of eight words, classed by planted rules without noise."""
        problem = diav.datasets.planted(self.size, self.seed, attributes=8, rules=5, noise=0)
        return self.file("events.csv", lambda path: diav.write_table(problem.examples, path))

    def task(self) -> Path:
        """An Aleph task: a train goes east if it has a short closed car, or a long one with three loads."""
        random = np.random.default_rng(self.seed)
        length, roof, loads = (random.integers(n, size=(self.size, 3)) for n in (2, 4, 5))
        east = (((length == 0) & (roof == 0)) | ((length == 1) & (loads == 3))).any(axis=1)

        def background() -> Iterator[str]:
            yield ":- modeh(1, east(+train)).\n:- modeb(*, car(+train, -car))."
            yield ":- determination(east/1, car/2)."
            yield from (f"car(t{train}, c{train}_{car})." for train, car in np.ndindex(self.size, 3))
            for name, values in {"size": length, "roof": roof, "loads": loads}.items():
                yield f":- modeb(1, {name}(+car, #kind)).\n:- determination(east/1, {name}/2)."
                yield from (f"{name}(c{train}_{car}, k{v})." for (train, car), v in np.ndenumerate(values))

        for name, chosen in {
            "train.f": east,
            "train.n": ~east,
            "test.f": east[:9],
            "test.n": ~east[:9],
        }.items():
            self._text(name, lambda chosen=chosen: (f"east(t{n})." for n in np.flatnonzero(chosen)))
        return self._text("train.b", background)

    def instances(self) -> Path:
        """Objects for RINCON, each made of three out of twelve kinds of part."""

        def lines() -> Iterator[str]:
            random = np.random.default_rng(self.seed)
            for _ in range(self.size):
                kinds = random.permutation(12)[:3]
                parts = ", ".join(f"part(o,p{k}), shape{k}(p{k}), finish{k % 5}(p{k})" for k in kinds)
                yield f"kind{kinds.sum() % 4}(o) :- {parts}, colour(o,c{random.integers(8)})."

        return self._text("instances.pl", lines)

    def graphs(self) -> Path:
        """Trees of 20 vertices, each with the same ring of five in it."""

        def lines() -> Iterator[str]:
            random = np.random.default_rng(self.seed)
            for _ in range(self.size // 20):
                labels = [*range(5), *random.integers(12, size=15)]
                yield from ["XP", *(f"v {at + 1} a{label}" for at, label in enumerate(labels))]
                yield from (f"u {at + 1} {(at + 1) % 5 + 1} ring" for at in range(5))
                yield from (
                    f"u {at + 1} {random.integers(at) + 1} b{random.integers(3)}" for at in range(5, 20)
                )

        return self._text("graphs.g", lines)

    def file(self, name: str, write: Callable[[Path], object] | None = None) -> Path:
        """The path of one of this input's files, which is written if it is not there yet."""
        path = self.folder / f"{self.size}-{self.unit}-{self.seed}" / name
        path.parent.mkdir(exist_ok=True)
        if write and not path.exists():
            write(path)
        return path

    def _text(self, name: str, lines: Callable[[], Iterator[str]]) -> Path:
        return self.file(name, lambda path: path.write_text("\n".join(lines()) + "\n", "utf-8"))
