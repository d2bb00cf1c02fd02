"""SQL that reads a cell as its column's format does, whether the database holds it typed or as text.

SQLite casts any text to 0 and DuckDB refuses to, and they share no regular expressions or date functions.
So a cell is tested before it is cast, and dates are taken apart with string functions.
"""

from collections.abc import Iterable
from string import ascii_lowercase, digits

from diav.core.schema.cells import PADDING
from diav.core.schema.dates import DAY, MONTHS, ClockFormat, DateFormat
from diav.core.schema.numerals import LOCAL_FALSE, LOCAL_TRUE, NO, PLAIN_CHARACTERS, YES, NumberFormat
from diav.core.schema.words import WordFormat

Step = dict[str, str]
"""The expressions that one query of a `WITH` clause adds, by their names."""

_DIGITS = f"'{digits}'"
_NOT_DIGITS = f"'{ascii_lowercase} ,-./'"
_DAYS_TO_1970 = 719_469
"""From the last day of February in the year 0."""


def string(text: str) -> str:
    """Text as a literal."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    """A column's name, quoted."""
    return '"' + name.replace('"', '""') + '"'


def among(tested: str, literals: Iterable[str], negated: bool = False) -> str:
    """A test for one of some literals, or for none of them."""
    listed = list(literals)
    if len(listed) == 1:
        return f"{tested} {'<>' if negated else '='} {listed[0]}"
    return f"{tested} {'NOT IN' if negated else 'IN'} ({', '.join(listed)})"


def _text(column: str) -> str:
    return f"CAST({column} AS TEXT)"


def _trimmed(column: str) -> str:
    return f"TRIM({_text(column)}, {string(PADDING)})"


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        if old != new:
            text = f"REPLACE({text}, {string(old)}, {string(new)})"
    return text


def _unless_missing(test: str, column: str, missing: tuple[str, ...]) -> str:
    """A test that the column's own words for a missing value fail too."""
    return f"{test} AND {among(_trimmed(column), map(string, missing), negated=True)}" if missing else test


def has_key(column: str, format: WordFormat, keys: list[str], negated: bool) -> str:
    """A test of whether a cell's `WordFormat.key` is among some. It is unknown for NULL."""
    text = _trimmed(column) if format.trim else _text(column)
    folded = [key for key in keys if format.ignore_case and key.isascii()]
    exact = [key for key in keys if not (format.ignore_case and key.isascii())]
    tests = [
        among(tested, map(string, own), negated)
        for tested, own in ((f"LOWER({text})", folded), (text, exact))
        if own
    ]
    if len(tests) == 2:
        return f"({tests[0]} {'AND' if negated else 'OR'} {tests[1]})"
    return tests[0]


def number(column: str, format: NumberFormat) -> str:
    """A cell's number, or NULL."""
    arms = []
    if format.boolean:
        for words, bit in (((*YES, *LOCAL_TRUE), 1), ((*NO, *LOCAL_FALSE), 0)):
            arms.append(f"WHEN {among(f'LOWER({_trimmed(column)})', map(string, words))} THEN {bit}")
    if "∞" in format.marks:  # SQLite would cast `inf` to 0.
        text = f"REPLACE(LOWER({_text(column)}), '∞', 'inf')"
        arms.append(f"WHEN {text} LIKE '%-%inf%' THEN -9e999 WHEN {text} LIKE '%inf%' THEN 9e999")
    is_marked = format.unit or format.trailing_minus or format.dash_for_cents or format.marks.strip(".∞")
    if format.decimal == "." and not is_marked:
        arms.append(_plain_number(column, format))
    else:
        arms += _written_number(column, format)
    return f"CASE {' '.join(arms)} END"


def _plain_number(column: str, format: NumberFormat) -> str:
    # Past its sign, a number starts with a digit or is INF. The words for a missing one sort outside those.
    is_number = f"LTRIM(UPPER({_text(column)}), ' +-.<?') BETWEEN '0' AND 'J'"
    # The cell itself is cast, since SQLite keeps only 15 digits in its text.
    cell = f"RTRIM({_text(column)}, ' +')" if format.bounds else column
    return f"WHEN {_unless_missing(is_number, column, format.missing)} THEN CAST({cell} AS DOUBLE PRECISION)"


def _written_number(column: str, format: NumberFormat) -> list[str]:
    plain = {mark: mark.translate(PLAIN_CHARACTERS) for mark in format.marks if mark != "∞"}
    text = _replaced(f"UPPER({_text(column)})", {mark: new for mark, new in plain.items() if new.isdigit()})
    marks = {mark: new for mark, new in plain.items() if not new.isdigit()}
    prefixes = dict.fromkeys(f" +-.{format.decimal}{''.join(marks)}{format.unit.upper()}")
    is_number = f"LTRIM({text}, {string(''.join(prefixes))}) BETWEEN '0' AND ':'"

    bare = text
    if format.unit:
        unit = " E" if format.unit in "eE" else format.unit  # A bare E may start an exponent.
        singular = unit.removesuffix("s")
        for form in (f"{singular}s", singular) if len(singular) > 1 and singular.isalpha() else (unit,):
            upper = string(form.upper()) if form.isascii() else f"UPPER({string(form)})"
            bare = f"REPLACE({bare}, {upper}, '')"
    decimal = format.decimal or ("." if "," in marks.values() else ",")
    kept = {decimal: ".", "-": "-", "(": "-"}
    if not format.decimal:
        kept["."] = "."
    replacements = {mark: kept.get(new, "") for mark, new in (marks | {decimal: decimal}).items()}
    # Thousands separators go before a decimal comma becomes a point.
    bare = _replaced(bare, dict(sorted(replacements.items(), key=lambda pair: pair[1])))

    sign = ""
    if format.trailing_minus or format.bounds or format.dash_for_cents:
        bare = f"RTRIM({bare}, ' +-')"
    if format.trailing_minus:
        signed = _replaced(_trimmed(column), {mark: new for mark, new in marks.items() if new == "-"})
        sign = f" * CASE WHEN {signed} LIKE '%-' THEN -1 ELSE 1 END"
    arms = [
        f"WHEN {_unless_missing(is_number, column, format.missing)} "
        f"THEN CAST({bare} AS DOUBLE PRECISION){sign}"
    ]
    if replacements.get(".") == "":  # Only its type tells the number 1.234 from the text for 1234.
        is_typed = f"UPPER(SUBSTR(TYPEOF({column}), 1, 4)) IN ('REAL', 'DOUB', 'FLOA', 'DECI')"
        arms.insert(0, f"WHEN {is_typed} THEN CAST({column} AS DOUBLE PRECISION)")
    return arms


def sorts_as_text(format: DateFormat) -> bool:
    """Whether a column's dates are all in ISO 8601 with no offset from UTC."""
    return set(format.forms) <= {"times"} and not format.order


def iso_date(column: str, format: DateFormat) -> str:
    """A cell as text such as `2024-01-31 09:30`, or NULL. The format must be one that `sorts_as_text`."""
    is_date = _unless_missing(f"{_trimmed(column)} LIKE '____-__-__%'", column, format.missing)
    return (
        f"CASE WHEN {is_date} THEN REPLACE(TRIM({_text(column)}, {string(PADDING + 'ZUTC')}), 'T', ' ') END"
    )


def seconds(column: str, format: DateFormat | ClockFormat) -> str:
    """A subquery for a cell's seconds since 1970 or since midnight, or NULL."""
    text = _text(column)
    has_digits = f"LTRIM(LOWER({_trimmed(column)}), {_NOT_DIGITS}) BETWEEN '0' AND ':'"
    is_known = _unless_missing(f"{has_digits} AND {text} NOT LIKE '%#%'", column, format.missing)
    cell = _replaced(f"LOWER({text})", dict.fromkeys(PADDING + "\u202f", " "))
    steps = [{"diav_cell": f"CASE WHEN {is_known} THEN TRIM({cell}) END"}]
    if isinstance(format, DateFormat):
        steps += [*_date_steps(format), *_clock_steps("clock")]
        steps.append({"zone": f"REPLACE(LTRIM(tail, '{digits}:., acgmptuz'), ':', '')"})
        offset = f"{_integer('SUBSTR(zone, 2, 2)')} * 3600 + {_integer('SUBSTR(zone, 4, 2)')} * 60"
        total = f"days * {DAY} + day_seconds - CASE WHEN zone LIKE '-%' THEN -1 ELSE 1 END * ({offset})"
    else:
        steps += _clock_steps("diav_cell")
        total = "day_seconds"
        if format.order == "ms":
            total = "CASE WHEN LENGTH(tail) = 2 THEN day_seconds / 60 ELSE day_seconds END"
        if format.fractions:
            decimals = _first_digits("SUBSTR(LTRIM(tail, '0123456789:'), 2)")
            whole = f"CASE WHEN SUBSTR(tail, 3, 1) IN ('.', ',') THEN day_seconds / 60 ELSE {total} END"
            total = f"{whole} + CAST('0.' || {decimals} || '0' AS DOUBLE PRECISION)"
        bare_seconds = "CAST(diav_cell AS DOUBLE PRECISION)" if format.fractions else "hours"
        total = f"CASE WHEN diav_cell LIKE '%:%' THEN {total} ELSE {bare_seconds} END"
    return _chained(steps, total)


def _chained(steps: list[Step], result: str) -> str:
    queries = []
    for at, step in enumerate(steps, 1):
        added = ",\n        ".join(f"{expression} AS {name}" for name, expression in step.items())
        # Without DISTINCT, SQLite would copy each expression into every place that names it.
        query = f"SELECT DISTINCT *, {added} FROM diav_{at - 1}" if at > 1 else f"SELECT {added}"
        queries.append(f"diav_{at} AS ({query})")
    return "(WITH\n      " + ",\n      ".join(queries) + f"\n      SELECT {result} FROM diav_{len(steps)})"


def _first_digits(text: str) -> str:
    return f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH(LTRIM({text}, {_DIGITS})))"


def _next_field(text: str) -> str:
    return f"LTRIM(LTRIM({text}, {_DIGITS}), {_NOT_DIGITS})"


def _integer(numeral: str) -> str:
    """Digits as a number, which is 0 if there are none."""
    return f"CAST('0' || {numeral} AS BIGINT)"


def _quotient(dividend: str, divisor: int) -> str:
    """Integer division, for which DuckDB and SQLite share no operator."""
    return f"({dividend} - {dividend} % {divisor}) / {divisor}"


def _date_steps(format: DateFormat) -> list[Step]:
    """From `diav_cell` to its `days` since 1970, and the text of its `clock`."""
    first = {"from_a": f"LTRIM(diav_cell, {_NOT_DIGITS})"}
    if "compact" in format.forms:
        dashed = " || '-' || ".join(f"SUBSTR(diav_cell, {place})" for place in ("1, 4", "5, 2", "7, 2"))
        is_compact = f"LENGTH({_first_digits('diav_cell')}) = 8"
        first["from_a"] = f"CASE WHEN {is_compact} THEN {dashed} ELSE {first['from_a']} END"
    from_c = _next_field("from_b")
    if "names" in format.forms:
        months = (f"WHEN diav_cell LIKE '%{name}%' THEN '{at}'" for at, name in enumerate(MONTHS, 1))
        first["named"] = f"CASE {' '.join(months)} END"
        from_c = f"CASE WHEN named IS NULL THEN {from_c} ELSE from_b END"

    def field(letter: str) -> str:
        def place(order: str) -> str:
            return "abc"[order.index(letter)]

        arms = [f"WHEN LENGTH(a) = 4 THEN {place('ymd')}"]
        if "names" in format.forms:
            arms.insert(0, f"WHEN named IS NOT NULL THEN {'named' if letter == 'm' else place('dmy')}")
        if "months" in format.forms:
            of_month = {"y": "CASE WHEN LENGTH(a) = 4 THEN a ELSE b END", "d": "'1'"}
            month = "CASE WHEN LENGTH(a) = 4 THEN b ELSE a END"
            of_month["m"] = f"COALESCE(named, {month})" if "names" in format.forms else month
            arms.insert(0, f"WHEN c = '' THEN {of_month[letter]}")
        if format.order == "dmy":
            return f"CASE {' '.join(arms)} ELSE {place('dmy')} END"
        if format.order == "ymd":
            arms.append(f"WHEN LENGTH(c) = 2 THEN {place('ymd')}")
        if "month first with dots" not in format.forms:
            arms.append(f"WHEN from_a LIKE a || '.%' OR {_integer('a')} > 12 THEN {place('dmy')}")
        return f"CASE {' '.join(arms)} ELSE {place('mdy')} END"

    year, start = _integer("y"), format.first_year
    full_year = f"CASE WHEN LENGTH(y) = 2 THEN {start} + ({year} + {-start % 100}) % 100 ELSE {year} END"
    leap_days = f"{_quotient('years', 4)} - {_quotient('years', 100)} + {_quotient('years', 400)}"
    return [
        first,
        {"a": _first_digits("from_a"), "from_b": _next_field("from_a")},
        {"b": _first_digits("from_b"), "from_c": from_c},
        {"c": _first_digits("from_c"), "clock": _next_field("from_c")},
        {"y": field("y"), "m": _integer(field("m")), "d": _integer(field("d"))},
        # Years that start in March end with their leap day, and their months average 153 / 5 days.
        {"years": f"{full_year} - CASE WHEN m < 3 THEN 1 ELSE 0 END", "fifths": "153 * ((m + 9) % 12) + 2"},
        {"days": f"365 * years + {leap_days} + {_quotient('fifths', 5)} + d - {_DAYS_TO_1970}"},
    ]


def _clock_steps(text: str) -> list[Step]:
    """From the text of a time to its `day_seconds`. The `tail` is what follows its `hours`."""
    halves = "WHEN tail LIKE '%pm%' THEN hours % 12 + 12 WHEN tail LIKE '%am%' THEN hours % 12"
    minutes = _integer("SUBSTR(tail, 1, 2)")
    rest = f"CASE WHEN tail LIKE '__:%' THEN {_integer('SUBSTR(tail, 4, 2)')} ELSE 0 END"
    return [
        {"hours": _integer(_first_digits(text)), "tail": f"SUBSTR(LTRIM({text}, {_DIGITS}), 2)"},
        {"day_seconds": f"CASE {halves} ELSE hours END * 3600 + {minutes} * 60 + {rest}"},
    ]
