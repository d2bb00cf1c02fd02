"""Molecules through RDKit: atoms are vertices, bonds are undirected edges, and hydrogens are implicit."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from diav.core.errors import DiavError, extra, unknown
from diav.formats.files import FilePath
from diav.graphs.collection import Builder, Collection
from diav.jit.progress import report


class Entry(NamedTuple):
    """A SMILES string or an RDKit molecule, with where it stands and what is said of it."""

    molecule: Any
    line: int | None = None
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
            molecule = chem.MolFromSmiles(given) if isinstance(given, str) else given
            if molecule is None or not molecule.GetNumAtoms():
                shown = f" ({given[:60]!r})" if isinstance(given, str) else ""
                raise DiavError(
                    f"RDKit cannot read molecule {number}{shown}. Correct or remove it.", line=line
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
            yield Entry(words[0], number, "".join(words[1:]).strip())


def smiles_table(path: FilePath, target: str | None) -> Iterator[Entry]:
    """The rows of a table with a column named like `smiles`. Any `name` or `id` column names them."""
    from diav.formats.table import read_sheet

    columns = {column.name: column.words() for column in read_sheet(path, header=True).written()}
    if target and target not in columns:
        raise unknown("a column", target, list(columns))

    def column(pattern: str) -> list[str]:
        cells = next((cells for name, cells in columns.items() if re.search(pattern, name, re.I)), None)
        return [cell or "" for cell in cells or [""] * len(next(iter(columns.values())))]

    if not any(smiles := column("smiles")):
        raise DiavError("the table has no molecules. Put them in a column named `smiles`.")
    labels = column(f"(?-i:^{re.escape(target)}$)" if target else "^class$")
    for molecule, name, label in zip(smiles, column(r"(^|[\W_])(name|id)$"), labels, strict=True):
        yield Entry(molecule, None, name, label)


def sdf_records(text: str, target: str | None) -> Iterator[Entry]:
    """The records of an SDF or MOL file, with their classes in the data field `target`, or else `class`."""
    chem, line, fields = _rdkit("Chem"), 1, dict[str, None]()
    for record in re.split(r"(?m)^\$\$\$\$.*\n?", text):
        if record.strip():
            molecule = next(chem.ForwardSDMolSupplier(io.BytesIO(f"{record}\n$$$$\n".encode())), None)
            data = {} if molecule is None else {key: molecule.GetProp(key) for key in molecule.GetPropNames()}
            fields |= dict.fromkeys(data)
            yield Entry(
                molecule, line, record.partition("\n")[0].strip(), data.get(target or "class", "").strip()
            )
        line += record.count("\n") + 1
    if target and target not in fields:
        raise unknown("a data field", target, list(fields))
