"""The transcript: each step with its counts, and the Python that repeats it."""

from dataclasses import replace

from diav.core.errors import count_text
from diav.workbench import contents, reading
from diav.workbench.pictures import drawn
from diav.workbench.workspace import Change, Step, Workspace

_PREAMBLE = '''"""Steps taken in the diav workbench. Run this beside the tables and models that it names."""

from pathlib import Path

import diav
from diav import registry
from diav.draw.model import model_diagram, typical
from diav.formats.manual_examples import parse_examples
from diav.formats.manual_space import parse_space
from diav.formats.model import read_model
from diav.formats.projection import parse_projection
from diav.formats.table import read_sheet
from diav.workbench.placing import moved, placed

concepts = {}
'''


def recorded(before: Workspace, change: Change) -> Workspace:
    """The changed workspace, with the change as the last step of its transcript."""
    after, counts = change.workspace, {}
    if change.python is None:
        lines = [*_data(before, after), *_model(before, after), *_concepts(before, after)]
    else:
        lines = [change.python, *_model(before, after)]
    if after.panes:
        shown = drawn(after, next((pane for pane in after.panes if pane.id == change.pane), after.panes[0]))
        counts, lines = shown.counts, [*lines, shown.python]
    step = Step(change.title, tuple(counts_text(counts).items()), "\n".join(lines))
    return replace(after, transcript=(*before.transcript, step))


def counts_text(counts: dict[str, int]) -> dict[str, str]:
    """Counts for reading, without the zeros of what is not there to count."""
    compared = ("target", "learned", *(("omission", "commission", "errors") if "both" in counts else ()))
    return {name: count_text(count) for name, count in counts.items() if count or name in compared}


def script(workspace: Workspace) -> str:
    """The whole transcript as a program."""
    parts = [_PREAMBLE]
    for number, step in enumerate(workspace.transcript, 1):
        counts = ", ".join(f"{name} {count}" for name, count in step.counts)
        parts.append(
            _comment(f"{number}. {step.title}") + f"{step.python}\n" + _comment(counts) * bool(counts)
        )
    return "\n".join(parts)


def _comment(text: str) -> str:
    """A line break in a user's name must not end the comment."""
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text) + "\n"


def _data(before: Workspace, after: Workspace) -> list[str]:
    data, old = after.data, before.data
    if data == old:
        return []
    if data.table is not None:
        return [reading.python(data.table), "space = examples.space"]
    lines = [f"space = parse_space({data.space!r})"] * (data.space not in ("", old.space))
    examples = f"parse_examples({data.examples!r}, space)" if data.examples.strip() else None
    return [*lines, f"examples = {examples}"]


def _model(before: Workspace, after: Workspace) -> list[str]:
    model = after.model
    if model is None or (model, after.data) == (before.model, before.data):
        return []
    if model.file is not None:
        alone = [] if after.data.space or after.data.table else ["space, examples = model.space, None"]
        return [f"model = read_model({model.file.name!r}).model", *alone]
    if contents.learned_of(after.data, model).model is None:
        return []
    return [f"model = registry.create({model.learner!r}, {dict(model.options)!r}).learn(examples)"]


def _concepts(before: Workspace, after: Workspace) -> list[str]:
    same_space = (before.data.space, before.data.table) == (after.data.space, after.data.table)
    return [
        f"concepts[{name!r}] = space.concept({repr(text) if text.strip() else ''})"
        for name, text in after.concepts
        if not same_space or (name, text) not in before.concepts
    ]
