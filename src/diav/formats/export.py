"""A rule set for other programs: a SQL expression, a Python function or a table."""

from pathlib import Path
from typing import Any

from diav.core.errors import DiavError
from diav.core.ruleset import RuleSet
from diav.formats.files import FilePath, write_text
from diav.formats.python_export import to_python as to_python
from diav.formats.sql_export import to_sql as to_sql


def to_columns(model: RuleSet) -> dict[str, list[Any]]:
    """A row for each rule. The default, or each class's start, is a last row whose premise is `[]`."""
    rows: list[tuple[Any, ...]] = [
        (rule.premise, rule.label, rule.points, rule.n_conditions, rule.t, rule.u, model.wrong(rule))
        for rule in (model.rules if model.start else (*model.rules, model.default))
    ]
    rows += [
        ("[]", label, start, 0, None, None, None)
        for label, start in zip(model.classes, model.start or (), strict=False)
    ]
    names = ("premise", "class", "points", "conditions", "t", "u", "wrong")
    return {name: list(cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True)}


def check_export_path(path: FilePath) -> None:
    """Refuse a path that `export` would refuse, before any work is spent on it."""
    from diav.formats.write import ENDINGS

    if Path(path).suffix.lower() not in (".sql", ".py", *ENDINGS):
        raise DiavError("its ending names no format for rules. Use .sql, .py, .csv or .xlsx.", str(path))


def export(model: RuleSet, path: FilePath, plain_sql: bool = False) -> None:
    """Write the rules as SQL, as Python or as a table, by the path's ending."""
    check_export_path(path)
    ending = Path(path).suffix.lower()
    if ending in (".sql", ".py"):
        text = to_sql(model, plain=plain_sql) if ending == ".sql" else to_python(model)
        write_text(path, text.rstrip() + "\n")
    else:
        from diav.formats.frames import from_frame
        from diav.formats.write import write_table

        write_table(from_frame(to_columns(model)), path)
