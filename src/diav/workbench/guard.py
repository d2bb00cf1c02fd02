"""What keeps other sites and other users out of the server."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diav.core.errors import DiavError
from diav.workbench.session import UPLOAD_LIMIT
from diav.workbench.wording import page_message

REQUEST_LIMIT = 8 << 20
"""The most bytes in any request but an upload."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def failure(error: DiavError, status: int = 400, cancelled: bool = False) -> JSONResponse:
    """An error as the page expects it."""
    parts = {name: getattr(error, name) for name in ("source", "line", "column", "length")}
    return JSONResponse({"error": parts | {"message": page_message(error), "cancelled": cancelled}}, status)


class Guard:
    """Passes on a request only if its host, origin, token and size are right.

    A module's imports cannot carry the token, so the page's own files also open to a cookie. Browsers
    send cookies to every port of a host, so the cookie is another secret, which opens nothing else.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self._cookie, self._pass = f"diav-{port}", secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        refusal = self._refusal(Request(scope))

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(_HEADERS)
                if refusal is not None:
                    headers["Connection"] = "close"
                elif scope["path"] == "/":
                    headers["Set-Cookie"] = f"{self._cookie}={self._pass}; HttpOnly; SameSite=Strict; Path=/"
            await send(message)

        await (refusal or self._app)(scope, receive, marked)

    def _refusal(self, request: Request) -> JSONResponse | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return failure(DiavError("the workbench answers only its own page."), 403)
        token = headers.get("x-diav-token") or request.query_params.get("token", "")
        is_asset = path != "/" and not path.startswith("/api/")
        has_pass = is_asset and _same(request.cookies.get(self._cookie, ""), self._pass)
        if not (_same(token, self._token) or has_pass):
            message = "the token is missing or out of date. Use the address that diav open printed."
            return failure(DiavError(message), 403)
        if "transfer-encoding" in headers:
            return failure(DiavError("a request must state its length."), 411)
        limit = UPLOAD_LIMIT if path == "/api/upload" else REQUEST_LIMIT
        if int(headers.get("content-length", 0)) > limit:
            message = f"that is more than {limit >> 20} MB. Name a file so large on the command line instead."
            return failure(DiavError(message), 413)
        return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
