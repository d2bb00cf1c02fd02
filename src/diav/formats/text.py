"""Turning the bytes of a file into text, whatever encoding it was saved in."""

from codecs import BOM_UTF8
from itertools import islice

from diav.core.errors import DiavError, located
from diav.formats.files import FilePath, read_bytes, source_name

_REMEDY = "Check the path, or save the file as UTF-8 text."
_BLOCK, _BLOCKS = 1 << 16, 4
_PUNCTUATION = bytes.maketrans(b'",.:;=()/-', b" " * 10)
"""Marks that part words, and are never the second byte of a letter."""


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
    sample = _telling(data)
    if not sample:
        return "ascii"
    import chardet

    # By default it also weighs DOS and mainframe code pages, which short files mimic.
    encoding = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=_BLOCKS * _BLOCK,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise DiavError(f"this is not text: it holds binary data or control characters. {_REMEDY}")
    return encoding


def _telling(data: bytes) -> bytes:
    """Distinct words from the parts that are not ASCII. A table's numbers and repeats mislead chardet."""
    blocks = (data[at : at + _BLOCK] for at in range(0, len(data), _BLOCK))
    sample = b"".join(islice((block for block in blocks if not block.isascii() or 0 in block), _BLOCKS + 1))
    if 0 in sample:  # UTF-16 and binary data have no such words.
        return sample
    # The sample's last word may be cut inside a letter.
    words = sample.translate(_PUNCTUATION).split()[: -1 if len(sample) > _BLOCKS * _BLOCK else None]
    kept = (word for word in dict.fromkeys(words) if not word.isascii() or (len(word) > 2 and word.isalpha()))
    return b"".join(word + b" " for word in kept)


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise damaged(data, error.start) from None


def damaged(data: bytes, position: int) -> DiavError:
    """The error for a byte that does not fit the encoding of the others."""
    line = data.count(b"\n", 0, position) + 1
    return DiavError(f"the text is damaged, or mixes encodings. {_REMEDY}", line=line)
