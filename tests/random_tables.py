"""Seeded tables with every kind of column, for checking learners against brute force."""

import numpy as np

from diav.core.attribute import Kind
from diav.core.column import Column
from diav.core.examples import Examples


def random_table(seed, rows=120, classes=3, noise=0.1, weighted=False):
    random = np.random.default_rng(seed)

    def with_gaps(codes, gap):
        return np.where(random.random(rows) < random.choice([0, 0.1]), gap, codes)

    columns = (
        Column.from_codes("word", list("abcde"), with_gaps(random.integers(0, 4, rows), -1)),
        Column.from_numbers("real", with_gaps(random.normal(size=rows).round(2), np.nan)),
        Column.from_numbers("few", with_gaps(random.integers(1, 5, rows), np.nan)),
        Column.from_codes(
            "grade", list("zyxwvutsrq"), with_gaps(random.integers(0, 10, rows), -1), Kind.ORDERED
        ),
        Column.from_codes("flag", ["no", "yes"], random.integers(0, 2, rows)),
        Column.from_codes("many", [f"m{n}" for n in range(20)], random.integers(0, 20, rows)),
    )
    word, real, few, grade, flag, _ = (column.data for column in columns)
    labels = ((word == 1) & (real > 0)) + 2 * ((few >= 2) & (grade < 5) & (flag == 1))
    labels = np.where(random.random(rows) < noise, random.integers(0, classes, rows), labels % classes)
    counts = random.integers(1, 4, rows).astype(float) if weighted else None
    return Examples(
        columns, Column.from_codes("class", [f"c{n}" for n in range(classes)], labels), counts=counts
    )
