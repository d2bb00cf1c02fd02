"""Measuring an xlsx or ods file before calamine opens it.

calamine sets memory aside for every cell between a sheet's corners, and ends the process if it gets none.
"""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from diav.core.errors import DiavError
from diav.formats.cells import MOST_EMPTY_CELLS
from diav.jit.progress import report

MOST_BYTES = 4 << 30
"""Of a workbook once it is unpacked."""

_CELL = rb""" r=["']([A-Za-z]%s)([0-9]{1,10})["'][^<>]*+(?<!/)>(?!</)"""
_ANY_CELL, _FAR_CELL = (re.compile(_CELL % letters) for letters in (b"+", b"{2,}"))
_BLOCK = 1 << 20
_ODS = "content.xml"


def check_workbook(data: bytes) -> None:
    """Refuse a workbook that unpacks to too much. calamine reads all sheets of an ods file as it opens it."""
    if data.startswith(b"PK"):
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise DiavError(f"the workbook unpacks to more than {MOST_BYTES >> 30} GB. Save it as CSV.")
            if _ODS in archive.namelist():
                for name, corner in _ods_corners(archive).items():
                    _check_area(name, *corner, archive.getinfo(_ODS).file_size)


def check_worksheet(data: bytes, name: str) -> None:
    """Refuse a sheet of an xlsx file whose few cells lie far apart."""
    if data.startswith(b"PK"):
        with ZipFile(io.BytesIO(data)) as archive:
            for member in _members(archive, name):
                _check_area(name, *_corner(archive, member), archive.getinfo(member).file_size)


def _check_area(name: str, rows: int, columns: int, size: int) -> None:
    # A cell that is spelled out takes more than ten bytes.
    if rows * columns > MOST_EMPTY_CELLS + size // 10:
        raise DiavError(
            f"the sheet {name!r} reaches to row {rows:,} and column {columns:,}, with few cells between. "
            "Delete the stray cells, or copy the table to a new sheet."
        )


def _ods_corners(archive: ZipFile) -> dict[str, tuple[int, int]]:
    """The last row and column that hold a value in each sheet, which stores a run of like ones once."""
    corners: dict[str, tuple[int, int]] = {}
    name, row, column = "", 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal name, row, column
        if tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                corners[name] = row, max(column, corners.get(name, (0, 0))[1])
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag == "table:table":
            name, row = attributes.get("table:name", ""), 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open(_ODS) as part:
        parser.ParseFile(part)
    return corners


def _members(archive: ZipFile, name: str) -> Iterator[str]:
    """The part of the archive that holds a sheet."""
    parts = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    lists = [parts.get(part) for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")]
    if lists[0] and lists[1]:
        book, links = (ElementTree.fromstring(archive.read(str(part))) for part in lists)
        sheets = (sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
        keys = {value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}
        for link in links:
            target = "xl/" + link.get("Target", "").lower().lstrip("/").removeprefix("xl/")
            if link.get("Id") in keys and target in parts:
                yield parts[target]


def _corner(archive: ZipFile, member: str) -> tuple[int, int]:
    """The last row and column that hold a value. Up to column Z, each block's last cells stand for all."""
    rows = columns = 0
    text = b""
    with archive.open(member) as part:
        while block := part.read(_BLOCK):
            report("reading")
            text = text[-200:] + block
            last = _ANY_CELL.findall(text[-3000:]) or _ANY_CELL.findall(text)
            for letters, digits in dict(_FAR_CELL.findall(text) + last).items():
                places = enumerate(letters[:8].upper()[::-1])
                columns = max(columns, sum((letter - ord("A") + 1) * 26**at for at, letter in places))
                rows = max(rows, int(digits))
    return rows, columns
