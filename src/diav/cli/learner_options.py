"""The choice of a learner, and its options as flags."""

import os
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Mapping
from typing import Any

from diav import registry
from diav.cli.options import names


def add_learner_options(
    parser: ArgumentParser, among: Mapping[str, registry.Entry] = registry.LEARNERS
) -> None:
    """The choice of learner, by default the first, and a flag for each of its options. No other is loaded."""
    usual = next(iter(among))
    scout = type(parser)(parser.prog, add_help=False, allow_abbrev=False)
    scout.add_argument("--learner", default=usual)
    chosen = scout.parse_known_args(parser.get_default("words") or [])[0].learner
    choices = "; ".join(f"{name}: {entry.summary}" for name, entry in among.items())
    parser.add_argument("--learner", default=usual, metavar="NAME", help=choices)
    group = parser.add_argument_group(f"the learner {chosen} (for another's options: --learner NAME --help)")
    for option in registry.options(chosen, among):
        words = option.help.replace("%", "%%")
        flag, dest = f"--{option.name.replace('_', '-')}", f"learner_{option.name}"
        if option.name == "ignore":  # The table's option of that name leaves the column unread.
            continue
        if option.type is bool:
            group.add_argument(flag, dest=dest, action=BooleanOptionalAction, default=SUPPRESS, help=words)
            continue
        default = (
            ",".join(map(str, option.default)) or None
            if isinstance(option.default, tuple)
            else option.default
        )
        group.add_argument(
            flag,
            dest=dest,
            action="extend" if option.many else "store",
            type=_reader(option),
            default=SUPPRESS,
            metavar="|".join(option.choices) or {int: "N", float: "X"}.get(option.type, "TEXT"),
            help=words + ("" if default is None else f" (default: {default})"),
        )


def learner_settings(arguments: Namespace) -> dict[str, object]:
    """The learner's options that were given."""
    given = vars(arguments).items()
    settings: dict[str, Any] = {
        name.removeprefix("learner_"): tuple(value) if isinstance(value, list) else value
        for name, value in given
        if name.startswith("learner_")
    }
    if (rules := settings.get("rules")) and ("[" not in rules or os.path.exists(rules)):
        from diav.formats.text import read_text

        settings["rules"] = read_text(rules)
    return settings


def _reader(option: registry.Option) -> Callable[[str], Any]:
    """What makes an option's value of its text. argparse calls a bad one by this function's name."""

    def listed(text: str) -> tuple[Any, ...]:
        return tuple(map(option.type, names(text)))

    def number(text: str) -> float | dict[str, float]:
        if "=" not in text:
            return float(text)
        return {name.strip(): float(value) for name, _, value in (n.rpartition("=") for n in names(text))}

    return listed if option.many else number if option.by_name and option.type is float else option.type
