"""A rule set as the source of a Python function that needs only the standard library.

The rules come first. Beneath them is the source of the modules by which `predict` itself reads cells.
"""

import ast
import inspect
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

from diav.core.attribute import OTHER, Attribute, CellFormat
from diav.core.column import EXACT
from diav.core.condition import Condition
from diav.core.moments import Clock, Moment, quantity_text
from diav.core.ruleset import RuleSet
from diav.core.schema import cells, dates, numerals, words
from diav.core.schema.words import WordFormat
from diav.core.words import to_number
from diav.formats import export_rows
from diav.formats.export_conditions import quantity_test, spellings_of, tested_attributes, word_test

_WIDTH = 110
_HEAD = '''\
def predict(row):
    """The class of a row, which maps column names to cells: a file's text, or typed values."""
    x = read_row(row)
'''
_DIVIDER = "# The rules end here. What follows reads each cell as it was read in training."
_SECONDS = '''\
@functools.cache
def at(text):
    """The seconds of a date or a time in a rule."""
    return (DateFormat() if "-" in text else ClockFormat()).read(text)
'''


def to_python(model: RuleSet, labels: Sequence[Any] | None = None) -> str:
    """The source of a function `predict(row)` that gives a row's class, or that class's entry in `labels`."""
    attributes = tested_attributes(model)
    results = [*map(_literal, labels or model.target.typed_values)]
    rules = "".join(f"    {line}\n" for line in _body(model, attributes, results))
    used = {type(_format(attribute)).__module__ for attribute in attributes.values()}
    modules = [
        cells,
        *(module for module in (words, numerals, dates) if module.__name__ in used),
        export_rows,
    ]
    parts = [_HEAD + rules, f"{_DIVIDER}\n\n{_carried(modules)}"]
    if dates in modules:
        parts.append(_SECONDS)
    return "\n\n".join([*parts, _reader(model, attributes)])


def _body(model: RuleSet, attributes: dict[str, Attribute], results: list[str]) -> list[str]:
    lines = [] if model.start is None else [f"points = {[*map(int, model.start)]}"]
    for rule, code in zip(model.rules, model.rule_classes, strict=False):
        tests = [_test(condition, attributes[condition.attribute]) for condition in rule.conditions]
        line = f"if {' and '.join(tests) or 'True'}:"
        if len(line) + 4 <= _WIDTH:
            lines.append(line)
        else:
            lines += ["if (", f"    {tests[0]}", *(f"    and {test}" for test in tests[1:]), "):"]
        if model.start is None:
            lines.append(f"    return {results[code]}")
        else:
            lines.append(f"    points[{code}] += {rule.points}  # {results[code]}")
    if model.start is None:
        return [*lines, f"return {results[model.rule_classes[-1]]}"]
    return [*lines, f"return [{', '.join(results)}][points.index(max(points))]"]


def _test(condition: Condition, attribute: Attribute) -> str:
    value = f"x[{attribute.name!r}]"
    if attribute.numbers is None:
        listed, negated = word_test(condition, attribute)
        if len(listed) == 1 and listed[0] is not None:
            return f"{value} {'!=' if negated else '=='} {listed[0]!r}"
        return f"{value} {'not in' if negated else 'in'} {list(listed)!r}"

    def spell(number: Any) -> str:
        return _quantity(attribute.scale(number))

    condition = quantity_test(condition, attribute)
    if condition.relation in ("=", "<>"):
        tests = [
            f"{value} == {spell(low)}" if low == high else f"{spell(low)} <= {value} <= {spell(high)}"
            for low, high in condition.spans()
        ]
    else:
        tests = [f"{value} {condition.relation} {spell(condition.values[0])}"]
    is_negated = condition.relation == "<>"
    if is_negated and not tests:
        return "True" if condition.missing else f"known({value})"
    if is_negated:
        test = f"not ({' or '.join(tests)})"
        return test if condition.missing else f"known({value}) and {test}"
    if condition.missing:
        tests.append(f"not known({value})")
    return f"({' or '.join(tests)})" if len(tests) > 1 else "".join(tests) or "False"


def _quantity(quantity: float) -> str:
    """A threshold, as a date or a time wherever `at` reads that back exactly."""
    if type(quantity) in (Moment, Clock) and quantity.is_integer():
        text = quantity_text(quantity)
        is_date = type(quantity) is Moment and dates.split_date(text) is not None
        if is_date or dates.split_clock(text) is not None:
            return f"at({text!r})"
    return cells.number_text(quantity).replace("inf", "math.inf")


def _literal(value: Any) -> str:
    return (
        repr(value).replace("inf", "math.inf") if type(value) is float and math.isinf(value) else repr(value)
    )


def _format(attribute: Attribute) -> CellFormat:
    return attribute.word_format if attribute.numbers is None else attribute.quantity_format


def _constructor(format: CellFormat) -> str:
    """A format as a call, without the fields that have their defaults."""
    defaults = format._field_defaults
    fields = (f"{name}={value!r}" for name, value in format._asdict().items() if value != defaults[name])
    return f"{type(format).__name__}({', '.join(fields)})"


def _reader(model: RuleSet, attributes: dict[str, Attribute]) -> str:
    conditions: dict[str, set[Condition]] = {name: set() for name in attributes}
    for rule in model.rules:
        for condition in rule.conditions:
            conditions[condition.attribute].add(condition)
    columns = "".join(
        f"        {name!r}: {_column(attribute, conditions[name])},\n"
        for name, attribute in attributes.items()
    )
    return (
        f"read_row = RowReader(\n    columns={{\n{columns}    }},\n    inputs={list(model.inputs)!r},\n"
        f"    has_header={model.origin.has_header},\n    predict=predict,\n)\n"
    )


def _column(attribute: Attribute, conditions: Iterable[Condition]) -> str:
    if attribute.numbers is not None:
        holds = f"{attribute.type_name}s"
        return f"Quantities({_constructor(attribute.quantity_format)}, {holds!r})"
    own = attribute.word_format
    format = WordFormat(own.trim, own.ignore_case, lost_in_pandas=() if own.blank else own.lost_in_pandas)
    listed = tuple(value for condition in conditions for value in word_test(condition, attribute).listed)
    spellings = dict(sorted(spellings_of(attribute, listed).items(), key=repr))
    other = own.other or OTHER
    while other in listed:
        other = f"({other})"
    counts = Counter(number for number in map(to_number, attribute.values) if number is not None)
    doubtful = [number for number, count in counts.items() if count > 1 or EXACT <= abs(number) < math.inf]
    last = f", doubtful=({', '.join(map(_literal, doubtful))},)" if doubtful else ""
    return f"Words({_constructor(format)}, {spellings!r}, {other!r}{last})"


def _carried(modules: list[ModuleType]) -> str:
    """Some modules as one: their imports from the standard library, and then all that they define."""
    imports, bodies = {"import functools"} if dates in modules else set(), []
    for module in modules:
        source = inspect.getsource(module)
        statements = [
            node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        for node in statements:
            if isinstance(node, ast.Import):
                imports.add(ast.unparse(node))
            elif not str(node.module).startswith("diav."):
                imports.update(f"from {node.module} import {ast.unparse(name)}" for name in node.names)
        bodies.append("\n".join(source.split("\n")[statements[-1].end_lineno :]).strip() + "\n")
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
    return "\n\n".join(["\n".join(ordered) + "\n", *bodies])
