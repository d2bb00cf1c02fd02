"""What all saved files share: a JSON object that says its format, its kind and its version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from diav.core.errors import DiavError

KINDS = {
    "rules": ("a model", "diav predict"),
    "model": ("a model", "diav predict"),
    "concepts": ("a hierarchy of concepts", "diav cluster --load"),
    "theory": ("a PROGOL theory", "diav progol --load"),
    "intermediate concepts": ("a RINCON theory", "diav rincon --load"),
    "substructures": ("substructures", "diav graphs"),
    "workspace": ("a workspace", "diav open"),
}
"""For each kind, what it holds and the command that opens it."""


def head(kind: str, version: int) -> dict[str, Any]:
    """The keys with which a saved file begins."""
    return {"format": "diav", "kind": kind, "version": version}


def any_document(text: str) -> dict[str, Any]:
    """The content of a saved file of any kind."""
    remedy = "Give a file that diav saved, as --save does."
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DiavError(f"this is not valid JSON. {remedy}", line=getattr(error, "lineno", None)) from None
    if not isinstance(document, dict) or document.get("format") != "diav":
        raise DiavError(f"this is not a diav file. {remedy}")
    if str(document.get("kind")) not in KINDS:
        raise DiavError(f"this diav knows no file of the kind {document.get('kind')!r}. Upgrade diav.")
    return document


def checked(document: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    """The same content, which must hold what a kind does, and not be from a later version."""
    (found, command), wanted = KINDS[document["kind"]], KINDS[kind][0]
    if found != wanted:
        raise DiavError(f"this file holds {found}, not {wanted}. Open it with `{command}`.")
    if document.get("version") not in range(1, version + 1):
        raise DiavError(
            f"it has format version {document.get('version')!r}, and this diav reads up to {version}. "
            "Upgrade diav."
        )
    return document


def parse_document(text: str, kind: str, version: int) -> dict[str, Any]:
    """The content of a saved file of one kind."""
    return checked(any_document(text), kind, version)


@contextmanager
def undamaged(what: str) -> Iterator[None]:
    """Blame a saved file for whatever goes wrong in taking up its content."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else getattr(error, "message", error)
        raise DiavError(f"this {what} is damaged ({cause}). Learn and save it again.") from None
