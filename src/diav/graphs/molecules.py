"""Molecules through RDKit: atoms are vertices, bonds are undirected edges, and hydrogens are implicit."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from diav.core.errors import DiavError, extra, unknown
from diav.graphs.collection import Builder, Collection
from diav.jit.progress import report

MOST_LETTERS = 10_000
"""RDKit cannot be interrupted, and its time grows faster than a molecule does."""


class Entry(NamedTuple):
    """A SMILES string or an RDKit molecule, with where it stands and what is said of it."""

    molecule: Any
    line: Callable[[], int | None] = lambda: None
    name: str = ""
    label: str = ""


def _rdkit(module: str) -> Any:
    return extra(f"rdkit.{module}", "chemistry")


def from_molecules(entries: Iterable[Entry]) -> Collection:
    """RDKit perceives aromatic bonds, so a ring reads the same however it was written."""
    chem, builder = _rdkit("Chem"), Builder()
    with _rdkit("rdBase").BlockLogs():
        for number, (given, line, name, label) in enumerate(entries, 1):
            report("reading molecules")
            if isinstance(given, str) and len(given) > MOST_LETTERS:
                message = f"a SMILES string may have {MOST_LETTERS:,} letters. Give larger ones as a .g file."
                raise DiavError(message, line=line())
            molecule = chem.MolFromSmiles(given) if isinstance(given, str) else given
            if molecule is None or not molecule.GetNumAtoms():
                shown = f" ({given[:60]!r})" if isinstance(given, str) else ""
                raise DiavError(
                    f"RDKit cannot read molecule {number}{shown}. Correct or remove it.", line=line()
                )
            builder.open(name=name, label=label)
            for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
                charge = atom.GetFormalCharge()
                builder.vertex(atom.GetIdx() + 1, atom.GetSymbol() + "+" * charge + "-" * -charge)
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                kind = bond.GetBondType().name.lower()
                builder.edge(bond.GetBeginAtomIdx() + 1, bond.GetEndAtomIdx() + 1, kind, False)
    return builder.finish()


def smiles_lines(text: str) -> Iterator[Entry]:
    """A SMILES string on each line, and then any name."""
    for number, line in enumerate(text.split("\n"), 1):
        if (words := line.split(maxsplit=1)) and words[0][0] != "#":
            yield Entry(words[0], partial(int, number), "".join(words[1:]).strip())


def sdf_records(text: str, target: str | None) -> Iterator[Entry]:
    """The records of an SDF or MOL file, with their classes in the data field `target`, or else `class`."""
    chem, line, fields = _rdkit("Chem"), 1, dict[str, None]()
    for record in re.split(r"(?m)^\$\$\$\$.*\n?", text):
        if record.strip():
            molecule = next(chem.ForwardSDMolSupplier(io.BytesIO(f"{record}\n$$$$\n".encode())), None)
            data = {} if molecule is None else {key: molecule.GetProp(key) for key in molecule.GetPropNames()}
            fields |= dict.fromkeys(data)
            yield Entry(
                molecule,
                partial(int, line),
                record.partition("\n")[0].strip(),
                data.get(target or "class", "").strip(),
            )
        line += record.count("\n") + 1
    if target and target not in fields:
        raise unknown("a data field", target, list(fields))
