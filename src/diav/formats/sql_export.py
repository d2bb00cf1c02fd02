"""A rule set as one SQL `CASE` expression."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from diav.core.attribute import Attribute
from diav.core.condition import Condition
from diav.core.moments import moment_at, quantity_text
from diav.core.ruleset import RuleSet
from diav.core.schema.cells import number_text
from diav.core.schema.dates import DateFormat
from diav.core.schema.numerals import NumberFormat
from diav.formats import sql_cells
from diav.formats.export_conditions import quantity_test, spellings_of, tested_attributes, word_test
from diav.formats.sql_cells import among, identifier, string

_MOST_TERMS = 100
"""SQLite refuses an expression 1,000 deep, so a longer sum is written in groups."""
_EXACT_DIGITS = 15


def to_sql(model: RuleSet, labels: Sequence[Any] | None = None, plain: bool = False) -> str:
    """A `CASE` expression that gives a row's class, or that class's entry in `labels`.

    A `plain` one compares the columns as they are, so they must be typed, and spelled as the rules are.
    """
    results = [*map(_label, labels or model.target.typed_values)]
    attributes = tested_attributes(model)
    aliases = {} if plain else _aliases(attributes)
    test = _plain_test if plain else partial(_test, aliases=aliases)
    premises = [
        [test(condition, attributes[condition.attribute]) for condition in rule.conditions]
        for rule in model.rules
    ]
    tests = ["\n    AND ".join(premise) or "1 = 1" for premise in premises]
    is_tallied = model.start is not None and len(results) != 2
    label = _tally(model, tests, results) if is_tallied else _decision(model, tests, results)
    if aliases:
        readings = ",\n    ".join(_reading(attributes[name], alias) for name, alias in aliases.items())
        label = f"(SELECT {label}\n  FROM (SELECT\n    {readings}\n  ) AS diav_times)"
    # A subquery is not made the operand of a `CASE`, since DuckDB would run it again for every `WHEN`.
    return f"CASE WHEN 1 = 1 THEN {label}\nEND" if aliases or is_tallied else label


def _aliases(attributes: dict[str, Attribute]) -> dict[str, str]:
    """A name for the seconds of each column that takes a subquery to read, so that it is read only once."""
    aliases = {}
    taken = {name.lower() for name in attributes}
    for name, attribute in attributes.items():
        format = attribute.quantity_format
        if attribute.numbers is None or isinstance(format, NumberFormat):
            continue
        if not (isinstance(format, DateFormat) and sql_cells.sorts_as_text(format)):
            alias = f"{name} in seconds"
            while alias.lower() in taken:
                alias += "_"
            taken.add(alias.lower())
            aliases[name] = identifier(alias)
    return aliases


def _reading(attribute: Attribute, alias: str) -> str:
    format = attribute.quantity_format
    assert not isinstance(format, NumberFormat)
    return f"{sql_cells.seconds(identifier(attribute.name), format)} AS {alias}"


def _decision(model: RuleSet, tests: list[str], results: list[str]) -> str:
    """The result of a decision list, or of a vote between two classes."""
    if model.start is not None:
        first, second = _totals(model, tests)
        return _case("CASE", [f"WHEN {first}\n  >= {second}\n  THEN {results[0]}"], results[1])
    *outcomes, default = (results[code] for code in model.rule_classes)
    arms = [f"WHEN {test}\n    THEN {outcome}" for test, outcome in zip(tests, outcomes, strict=True)]
    return _case("CASE", arms or [f"WHEN 1 = 1 THEN {default}"], default)


def _tally(model: RuleSet, tests: list[str], results: list[str]) -> str:
    """A subquery for the result of the first class with the most points. SQLite has no `GREATEST`."""
    points = "".join(f"\n  WHEN {code} THEN {total}" for code, total in enumerate(_totals(model, tests)))
    # Only a SELECT names its columns alike in every database.
    classes = f"SELECT 0 AS diav_class, {results[0]} AS diav_label"
    if rest := [f"({code}, {result})" for code, result in enumerate(results[1:], 1)]:
        classes += f" UNION ALL VALUES {', '.join(rest)}"
    return (
        f"(SELECT diav_label FROM (SELECT diav_class, diav_label, CASE diav_class{points}\n"
        f"  END AS diav_points FROM ({classes}) AS diav_classes\n"
        ") AS diav_tally ORDER BY diav_points DESC, diav_class LIMIT 1)"
    )


def _totals(model: RuleSet, tests: list[str]) -> list[str]:
    terms = [[str(start)] for start in model.start or ()]
    for rule, test, code in zip(model.rules, tests, model.rule_classes, strict=False):
        terms[code].append(f"CASE WHEN {test}\n    THEN {rule.points} ELSE 0 END")
    return [*map(_sum, terms)]


def _sum(terms: list[str]) -> str:
    if len(terms) > _MOST_TERMS:
        return _sum([f"({_sum(terms[at : at + _MOST_TERMS])})" for at in range(0, len(terms), _MOST_TERMS)])
    return "\n  + ".join(terms)


def _case(head: str, arms: list[str], otherwise: str) -> str:
    return "\n  ".join([head, *arms, f"ELSE {otherwise}"]) + "\nEND"


def _test(condition: Condition, attribute: Attribute, aliases: dict[str, str]) -> str:
    column = identifier(attribute.name)
    if attribute.numbers is None:
        listed, negated = word_test(condition, attribute)
        keys = spellings_of(attribute, listed)
        texts = sorted(key for key in keys if key is not None)
        null_passes = (None in keys) != negated
        if not texts:
            return _null_test(column, null_passes, negated)
        test = sql_cells.has_key(column, attribute.word_format, texts, negated)
        return f"COALESCE({test}, TRUE)" if null_passes else test

    condition, format = quantity_test(condition, attribute), attribute.quantity_format
    compare: Callable[[str, Condition], str]
    if isinstance(format, NumberFormat):
        value, compare = sql_cells.number(column, format), partial(_comparison, spell=_number)
    elif isinstance(format, DateFormat) and attribute.name not in aliases:
        value, compare = sql_cells.iso_date(column, format), _date_comparison
    else:
        value, compare = aliases[attribute.name], partial(_comparison, spell=partial(_seconds, attribute))
    if not condition.values:
        return _null_test(value, condition.missing, condition.relation == "<>")
    test = compare(value, condition)
    return f"COALESCE({test}, TRUE)" if condition.missing else test


def _plain_test(condition: Condition, attribute: Attribute) -> str:
    column = identifier(attribute.name)
    if attribute.numbers is None:
        listed, negated = word_test(condition, attribute)
        null_passes = (attribute.word_format.blank in listed) != negated
        words = [string(value) for value in listed if value is not None]
        test = among(column, words, negated) if words else None
    else:
        condition = quantity_test(condition, attribute)
        null_passes, negated = condition.missing, condition.relation == "<>"
        if not condition.values:
            test = None
        elif attribute.dated:
            test = _date_comparison(column, condition)
        else:
            test = _comparison(column, condition, _number if attribute.scale is float else _time)
    if test is None:
        return _null_test(column, null_passes, negated)
    return f"({test} OR {column} IS NULL)" if null_passes else test


def _null_test(value: str, null_passes: bool, others_pass: bool) -> str:
    if null_passes == others_pass:
        return "1 = 1" if null_passes else "1 = 0"
    return f"{value} IS NULL" if null_passes else f"{value} IS NOT NULL"


def _comparison(value: str, condition: Condition, spell: Callable[[Any], str]) -> str:
    if condition.relation not in ("=", "<>"):
        return f"{value} {condition.relation} {spell(condition.values[0])}"
    negated = condition.relation == "<>"
    between = "NOT BETWEEN" if negated else "BETWEEN"
    spans = condition.spans()
    tests = [f"{value} {between} {spell(low)} AND {spell(high)}" for low, high in spans if low != high]
    if points := [spell(low) for low, high in spans if low == high]:
        tests.append(among(value, points, negated))
    return tests[0] if len(tests) == 1 else f"({(' AND ' if negated else ' OR ').join(tests)})"


def _date_comparison(value: str, condition: Condition) -> str:
    """Every bound is `>=` or `<` a second's shortest text, since its longer texts sort just after that."""
    spans = cast(list[tuple[float, float]], condition.spans())
    if condition.relation in ("=", "<>"):
        tests = (f"{value} >= {_iso(low)} AND {value} < {_iso(high, after=True)}" for low, high in spans)
        return f"{'NOT ' if condition.relation == '<>' else ''}({' OR '.join(tests)})"
    bound = _iso(spans[0][0], after=condition.relation in ("<=", ">"))
    return f"{value} {'<' if condition.relation in ('<', '<=') else '>='} {bound}"


def _iso(seconds: float, after: bool = False) -> str:
    """The first whole second from a moment on, or `after` it."""
    if math.isfinite(seconds):
        seconds = math.floor(seconds) + 1 if after else math.ceil(seconds)
    if (moment := moment_at(seconds)) is None:
        return "'0000'" if seconds < 0 else "'9999-99'"
    return string(moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00"))


def _seconds(attribute: Attribute, seconds: float) -> str:
    return f"{_number(seconds)} /* {quantity_text(attribute.scale(seconds))} */"


def _time(seconds: float) -> str:
    return string(f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60 // 1:02.0f}")


def _number(number: float) -> str:
    if math.isinf(number):
        return "9e999" if number > 0 else "-9e999"
    text = number_text(number)
    # Without an exponent DuckDB reads a decimal, and a long one may not become the nearest float.
    return f"{text}e0" if "e" not in text and len(text) > _EXACT_DIGITS else text


def _label(label: Any) -> str:
    if isinstance(label, str):
        return string(label)
    if isinstance(label, float):  # The exponent makes it a float in any database.
        text = repr(label).replace("inf", "9e999")
        return text if "e" in text else f"{text}e0"
    return str(label).upper()
