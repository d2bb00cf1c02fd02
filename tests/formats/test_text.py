import random

import pytest

from diav.core.errors import DiavError
from diav.formats.text import decode, read_text, to_utf8

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text", ["café,b\n1,2\n", "größe;farbe\ngroß;grün\n", "temp °C,x\n1,2", "price €,y\n1,2\n", "a,b\nµm,2\n"]
)
def test_short_samples(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert to_utf8(text.encode(encoding)) == text.encode()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_only_accent_comes_late(encoding):
    text = "red,12,green,yes\n" * 50_000 + "café,1,blue,no\n"
    assert to_utf8(text.encode(encoding)) == text.encode()


@pytest.mark.parametrize("text", ["", "a,b\n", "é,b\n"])
def test_utf8_is_not_copied(text):
    data = text.encode() * 100
    assert to_utf8(data) is data


def test_line_endings_and_the_byte_order_mark_go(tmp_path):
    (tmp_path / "a").write_bytes("a\r\nb\rc\n".encode("utf-8-sig"))
    assert read_text(tmp_path / "a") == "a\nb\nc\n"


def test_binary_data_is_refused_by_name(tmp_path):
    (tmp_path / "junk").write_bytes(random.Random(0).randbytes(3000))
    with pytest.raises(DiavError, match="junk: this is not text"):
        read_text(tmp_path / "junk")


def test_a_stray_byte_after_much_utf8_names_its_line(read):
    with pytest.raises(DiavError, match="line 400002: the text is damaged"):
        read(("a,b\n" + "é,1\nü,2\n" * 200_000).encode() + b"\xe9,3\n")
