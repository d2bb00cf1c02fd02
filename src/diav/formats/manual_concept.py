"""The manual's concept files: rules or examples, alone or under class names."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from diav.core.concept import Concept
from diav.core.errors import DiavError, listing, located
from diav.core.examples import NEGATIVE, POSITIVE
from diav.core.notation import QUOTED, parse_rules
from diav.core.rule import Rule
from diav.core.space import Space
from diav.formats.manual_examples import class_name, examples_in
from diav.formats.manual_lines import Line, lines_of, name_in

_OPENING = rf"""[ \t(]*\[\s*+(?:\]|(?:{QUOTED}|[^\[\]"<>=!≠≤≥:\n]*+)\s*[<>=!≠≤≥:])"""
_RULE_START = re.compile(_OPENING)
_HEADED_RULE = re.compile(rf"""\s*+((?:{QUOTED}|[^\[\]"(;&=:]++)\s*+[:=]?)(?={_OPENING})""")
_RULE_PART = re.compile(rf"""\s*(?:[&\[]|=>|(?:{QUOTED}|[^\]"])*+\])""")


def parse_concept(text: str, space: Space) -> Concept:
    """One concept, from rules or examples. Of `Positive` and `Negative`, it is the positives."""
    concepts = _concepts(text, space)
    if NEGATIVE in concepts and concepts.keys() <= {POSITIVE, NEGATIVE}:
        return concepts.get(POSITIVE, space.concept())
    if len(concepts) > 1:
        names = listing("rules with no class" if label is None else label for label in concepts)
        raise DiavError(
            f"one concept is needed, but there are several: {names}. "
            f"Keep one of them, or name two classes {POSITIVE} and {NEGATIVE}."
        )
    return next(iter(concepts.values()), space.concept())


def parse_concepts(text: str, space: Space) -> dict[str, Concept]:
    """A concept for each class: what stands under its name, and the rules that end in `=> class`."""
    concepts = _concepts(text, space)
    if None in concepts or not concepts:
        raise DiavError(
            "each concept needs a class. Put the name on a line above it, or end each rule with => class."
        )
    return {str(label): concept for label, concept in concepts.items()}


def rules_text(rules: Iterable[Rule]) -> str:
    """Rules as a file, one a line. No rules at all are a lone `;`, since an empty file is an error."""
    return ";\n".join(map(str, rules)) + ";\n"


def _concepts(text: str, space: Space) -> dict[str | None, Concept]:
    if not text.strip():
        raise DiavError("there is no concept here. Give rules such as [colour=red][size>3], or examples.")
    concepts: dict[str | None, Concept] = {}
    for label, concept in _parts(text, space):
        concepts[label] = concepts[label] | concept if label in concepts else concept
    return concepts


def _parts(text: str, space: Space) -> Iterator[tuple[str | None, Concept]]:
    """Each run of rules and each table. The line above a run of rules is its class."""
    source = text.split("\n")
    lines = [part for line in lines_of(text) for part in _heading_apart(line, source)]
    has_rules = any(_RULE_START.match(line.text) for line in lines) or text.lstrip().startswith("[")
    runs = [(key, [*run]) for key, run in groupby(lines, lambda line: has_rules and _is_rule(line))]
    heading = None
    for at, (is_rules, run) in enumerate(runs):
        if is_rules:
            # Lines of punctuation alone are in no run, so the rules reach to the next one.
            end = runs[at + 1][1][0].number - 1 if at + 1 < len(runs) else None
            rules = parse_rules("\n".join(source[run[0].number - 1 : end]), space, run[0].number)
            yield from _by_class(rules, heading, space)
            continue
        if at + 1 < len(runs):
            heading = _heading(run.pop(), space)
        if run:
            yield from _tables(run, space)


def _heading(line: Line, space: Space) -> str:
    with located(None, line.number):
        name = name_in(line.text)
        if (tested := re.split("[<>=]", name)[0]) != name and tested in space:
            raise DiavError(f"{name!r} looks like a condition. Put it in square brackets.")
    return class_name(name)


def _is_rule(line: Line) -> bool:
    return bool(_RULE_PART.match(line.text))


def _heading_apart(line: Line, source: list[str]) -> list[Line]:
    """Make two lines of `Class1: [hs=round]`, and blank the heading in the source to keep the columns."""
    if not (match := _HEADED_RULE.match(line.text)) or _RULE_START.match(line.text):
        return [line]
    source[line.number - 1] = rest = " " * match.end() + line.text[match.end() :]
    return [Line(line.number, match[1]), Line(line.number, rest)]


def _by_class(rules: list[Rule], heading: str | None, space: Space) -> Iterator[tuple[str | None, Concept]]:
    classes: dict[str | None, list[Rule]] = {}
    for rule in rules:
        if rule.points:
            raise DiavError(
                f"{rule} is a vote, which alone says nothing of a cell. Give the saved model instead."
            )
        classes.setdefault(heading if rule.label is None else class_name(rule.label), []).append(rule)
    for label, members in classes.items():
        yield label, space.concept(members)


def _tables(lines: list[Line], space: Space) -> Iterator[tuple[str | None, Concept]]:
    examples = examples_in(lines, space)
    if examples.target is None:
        yield None, Concept.from_examples(space, examples)
    else:
        for label in examples.classes:
            yield label, Concept.from_examples(space, examples.of_class(label))
