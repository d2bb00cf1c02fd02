"""Turning the bytes of a file into text, whatever encoding it was saved in."""

from codecs import BOM_UTF8
from itertools import islice

import chardet

from diav.core.errors import DiavError, located
from diav.formats.files import FilePath, read_bytes, source_name

_REMEDY = "Check the path, or save the file as UTF-8 text."
_BLOCK, _BLOCKS = 1 << 16, 16


def decode(data: bytes) -> str:
    """The text, without a byte order mark. Line endings stay as they are."""
    return _decoded(data, _encoding(data))


def to_utf8(data: bytes) -> bytes:
    """The text as UTF-8 without a byte order mark: the same object, unchecked, if it is that already."""
    encoding = _encoding(data)
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return data.removeprefix(BOM_UTF8)
    return _decoded(data, encoding).encode()


def plain_text(data: bytes) -> str:
    """The text, with each line ending in a plain newline."""
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: FilePath) -> str:
    """A file's plain text. `-` is standard input."""
    with located(source_name(path)):
        return plain_text(read_bytes(path))


def _encoding(data: bytes) -> str:
    # Plain ASCII says nothing of the encoding, and would use up the little that chardet reads.
    blocks = (data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))
    telling = islice((block for block in blocks if not block.isascii() or 0 in block), _BLOCKS + 1)
    # By default it also weighs DOS and mainframe code pages, which short files mimic.
    encoding = chardet.detect(
        b"".join(telling),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_BLOCKS * _BLOCK,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise DiavError(f"this is not text: it holds binary data or control characters. {_REMEDY}")
    return encoding


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise damaged(data, error.start) from None


def damaged(data: bytes, position: int) -> DiavError:
    """The error for a byte that does not fit the encoding of the others."""
    line = data.count(b"\n", 0, position) + 1
    return DiavError(f"the text is damaged, or mixes encodings. {_REMEDY}", line=line)
