"""Random CSV files with columns in the many ways that people write numbers, dates, times and words."""

import csv
from datetime import UTC, datetime, timedelta, timezone

import diav

GAPS = ["", "NA", "?", "N/A", "null", "#N/A", "nan"]
NO_QUANTITY = [*GAPS, "-", "missing", "None", "#DIV/0!", "n.d.", "<NA>", " "]
COMMA = str.maketrans(",.", ".,")


def amounts(write, low=-3000, high=3000):
    return lambda rng: write(round(rng.uniform(low, high), 2))


def moments(*patterns, offsets=()):
    def write(rng):
        moment = datetime(1996, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(9 * 365 * 86_400))
        moment = moment.astimezone(timezone(timedelta(minutes=rng.choice(offsets or [0]))))
        return rng.choice(patterns).format(moment, d=moment.day, m=moment.month, h=moment.hour)

    return write


def one_of(*cells):
    return lambda rng: rng.choice(cells)


QUANTITIES = {
    "plain": amounts(str),
    "fine": lambda rng: f"{rng.gauss(0, 1e-5):.6e}",
    "padded": amounts(" {:+} ".format),
    "whole": lambda rng: str(rng.randrange(-20, 90)),
    "few": one_of("1", "2", "3", "5"),
    "bit": one_of("0", "1"),
    "infinite": lambda rng: rng.choice(["inf", "-inf", *[f"{rng.uniform(-9, 9):.2f}"] * 5]),
    "thousands": amounts("{:,.2f}".format),
    "comma": amounts(lambda x: f"{x:.2f}".translate(COMMA)),
    "german": amounts(lambda x: f"{x:,.2f} €".translate(COMMA)),
    "french": amounts(lambda x: f"{x:,.2f}".replace(",", "\u202f").replace(".", ",").replace("-", "−")),
    "swiss": amounts(lambda x: f"CHF {x:,.2f}".replace(",", "'")),
    "accounts": amounts(lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})"),
    "trailing": amounts(lambda x: f"{abs(x):.2f}{'-' if x < 0 else ''}"),
    "percent": amounts("{}%".format, 0, 100),
    "unit": lambda rng: f"{rng.uniform(0, 99):.1f} {rng.choice(['kg', 'KG'])}",
    "micro": amounts("{} µg/m3".format),
    "bounded": lambda rng: rng.choice(["<8", "90+", "≥70", "absent", *[str(rng.randrange(8, 90))] * 6]),
    "iso": moments("{:%Y-%m-%d}"),
    "stamp": moments("{:%Y-%m-%d %H:%M:%S}"),
    "stamps": moments("{:%Y-%m-%dT%H:%M:%S}.25Z", "{:%Y-%m-%d %H:%M}", "{:%Y-%m-%d}"),
    "zoned": moments("{:%Y-%m-%dT%H:%M:%S%z}", offsets=[-480, -210, 0, 330]),
    "dmy": moments("{:%d/%m/%Y}"),
    "mdy": moments("{m}/{d}/{0:%Y %I:%M %p}", "{m}/{d}/{0:%Y}"),
    "dotted": moments("{d}.{m}.{0:%Y}, {h}:{0:%M:%S}"),
    "slashed": moments("{:%Y/%m/%d}"),
    "short": moments("{m}/{d}/{0:%y}"),
    "year first": moments("{:%y-%m-%d}"),
    "named": moments("{d} {0:%b %Y}", "{0:%A, %B} {d}, {0:%Y}", "{:%d-%b-%y %H:%M}", "{:%d%b%Y}"),
    "months": moments("{:%Y-%m}", "{m}/{0:%Y}"),
    "named months": moments("{:%b-%Y}", "{:%B %Y}"),
    "compact": moments("{:%Y%m%d}"),
    "clock": moments("{:%H:%M}"),
    "seconds": moments("{h}:{0:%M:%S}", "{:%I:%M %p}"),
    "laps": moments("{:%M:%S}"),
    "sprints": lambda rng: f"{rng.choice(['0:00:', '0:'])}{rng.uniform(10, 12):.2f}",
    "dashes": lambda rng: f"{rng.randrange(900)},{rng.choice(['-', '–', '50'])}",
    "plural": lambda rng: f"{rng.randrange(90)} {rng.choice(['year', 'years'])}",
}
WORDS = {
    "colour": one_of("red", "red", "Red", " red", "RED\xa0", "green", "blue\t", "blue", "dark blue"),
    'the "odd"; --': one_of("it's", 'a"b', "b'); --", "50%", "back\\slash", "{x}"),
    "accents": one_of("Éte", "Éte", "ÉTE", "żółć", "Straße", "plain", "日本"),
    "genes": one_of("AA", "Aa", "aa"),
    "answer": one_of("yes", "no"),
    "flag": one_of("True", "False"),
    "ticked": one_of("True", ""),
    "codes": one_of("01", "02", "10", "007"),
    "mixed": one_of("1", "2", "3", "many"),
    "note": one_of("No damage", "No damage", "No damage.", "bent", "fire"),
    "size": one_of("low", "medium", "high"),
}
TYPES = {
    "bounded": "number",
    "compact": "date",
    "year first": "date:ymd:1950",
    "short": "date:mdy:1950",
    "laps": "time:ms",
}
LATER = {
    "bit": ["yes", "FALSE"],
    "answer": ["Y", "true", "0"],
    "colour": ["unseen", "GREEN"],
    "genes": ["aA"],
}
MISREAD_BY_DUCKDB = {"year first", "laps"}
"""Left to itself it takes these for other dates and times than the user stated."""
COLUMNS = QUANTITIES | WORDS


def write_table(path, rng, names, gaps, later=False):
    """A file whose class follows the text of its first two columns, and so has rules of many kinds."""

    def cell(name):
        if rng.random() < gaps:
            return rng.choice(NO_QUANTITY if name in QUANTITIES and name not in ("few", "bit") else GAPS)
        return (
            rng.choice(LATER[name]) if later and name in LATER and rng.random() < 0.2 else COLUMNS[name](rng)
        )

    rows = [[*map(cell, names)] for _ in range(150)]
    with path.open("w", newline="", encoding="utf-8") as file:
        classes = (sum(row[0].encode()[:3] + row[-1].encode()[:2]) % 3 for row in rows)
        csv.writer(file).writerows(
            [[*names, "y"], *([*row, y] for row, y in zip(rows, classes, strict=True))]
        )
    return path


def training(path, names):
    return diav.read_table(path, "y", keep=names, types={n: TYPES[n] for n in names if n in TYPES})
