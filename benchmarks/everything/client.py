"""The workbench, served on loopback by this process and driven as its page drives it."""

import json
import os
import sys
import threading
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from diav import DiavError
from diav.cli.main import run

_BOUNDARY = "a-boundary-that-no-input-holds"


@cache
def _address() -> tuple[str, str]:
    """Start the server, once in a process, and give its place and its token."""
    reading, writing = os.pipe()
    sys.stdout = os.fdopen(writing, "w")
    threading.Thread(target=run, args=(["open", "--no-browser", "--json", "--fresh"],), daemon=True).start()
    address = urlsplit(json.loads(os.fdopen(reading).readline())["address"])
    return address.netloc, parse_qs(address.query)["token"][0]


def _request(path: str, body: bytes | None = None, kind: str = "application/json") -> bytes:
    place, token = _address()
    connection = HTTPConnection(place)
    connection.request("POST" if body else "GET", path, body, {"X-Diav-Token": token, "Content-Type": kind})
    response = connection.getresponse()
    answer = response.read()
    connection.close()
    if response.status >= 400:
        message = json.loads(answer)["error"]["message"]
        raise DiavError(message) if response.status < 500 else RuntimeError(message)
    return answer


def _shown(answer: bytes) -> Any:
    """The new state, once its last diagram has been fetched."""
    state = json.loads(answer)
    for diagram in state["diagrams"][-1:]:
        _request(f"/api/diagrams/{diagram['id']}/describe")
    return state


def do(op: str, arguments: dict[str, object] | None = None) -> Any:
    state = _shown(_request("/api/do", json.dumps({"op": op, **(arguments or {})}).encode()))
    if op == "learn" and state["model"]["error"]:
        raise DiavError(state["model"]["error"])
    return state


def upload(*paths: Path) -> Any:
    """Open files in an empty workspace."""
    do("reset")
    head = '--{}\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'
    parts = [head.format(_BOUNDARY, path.name).encode() + path.read_bytes() + b"\r\n" for path in paths]
    body = b"".join([*parts, f"--{_BOUNDARY}--\r\n".encode()])
    return _shown(_request("/api/upload", body, f"multipart/form-data; boundary={_BOUNDARY}"))


def download(query: dict[str, object]) -> bytes:
    return _request(f"/api/download?{urlencode(query)}")
