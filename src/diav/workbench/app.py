"""The endpoints of docs/workbench-protocol.md."""

import json
import logging
import re
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from diav.core.errors import DiavError
from diav.draw import live
from diav.draw.picture import Picture
from diav.draw.webpage import view_script
from diav.workbench.downloads import download, pane_id
from diav.workbench.guard import Guard, failure
from diav.workbench.jobs import Cancelled, Job
from diav.workbench.opening import Role
from diav.workbench.pictures import described, drawn
from diav.workbench.session import Session
from diav.workbench.typed import arguments, typed
from diav.workbench.workspace import File

MOST_FILES = 32
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
Endpoint = Callable[[Session, Request], Awaitable[Any]]


def create_app(session: Session, token: str, port: int) -> ASGIApp:
    """The whole server, behind its guard."""
    routes = [
        Route(path, _answering(session, endpoint), methods=[method])
        for method, path, endpoint in (
            ("GET", "/api/state", _state),
            ("POST", "/api/do", _do),
            ("POST", "/api/upload", _upload),
            ("GET", "/api/job", _job),
            ("POST", "/api/cancel", _cancel),
            ("GET", "/api/diagrams/{id}/describe", _describe),
            ("POST", "/api/diagrams/{id}/ask", _ask),
            ("GET", "/api/download", _download),
            ("GET", "/{name:path}", _asset),
        )
    ]
    return Guard(Starlette(routes=routes), token, port)


def _answering(session: Session, endpoint: Endpoint) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        try:
            result = await endpoint(session, request)
            return result if isinstance(result, Response) else JSONResponse(result)
        except DiavError as error:
            return failure(error)
        except HTTPException as error:
            return failure(DiavError(error.detail), error.status_code)
        except (Cancelled, ClientDisconnect):
            return failure(DiavError("Cancelled. The work is as it was."), 409, cancelled=True)
        except MemoryError:
            return failure(DiavError("out of memory. Use fewer rows or columns."), 507)
        except Exception:
            logging.getLogger("diav").exception("A fault in diav:")
            return failure(DiavError("a fault in diav, shown in its terminal. The work is as it was."), 500)

    return answer


async def _json(request: Request) -> Any:
    try:
        return json.loads(await request.body())
    except (ValueError, RecursionError):
        raise DiavError("the request is not valid JSON.") from None


async def _state(session: Session, _: Request) -> Any:
    return session.state


async def _do(session: Session, request: Request) -> Any:
    given = await _json(request)
    op = given.get("op") if isinstance(given, dict) else None
    return await session.change(str(op), lambda history: history.after(given))


async def _upload(session: Session, request: Request) -> Any:
    async with request.form(max_files=MOST_FILES, max_fields=4) as form:
        role = typed("role", Role, form.get("role") or None)
        sent = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
        given = [
            File(re.split(r"[/\\]", part.filename or "")[-1] or "upload", await part.read()) for part in sent
        ]
    if not given:
        raise DiavError("no file was sent. Choose one.")
    return await session.change("open", lambda history: history.opening(given, role))


async def _job(session: Session, _: Request) -> Any:
    return {"job": session.progress}


async def _cancel(session: Session, _: Request) -> Any:
    session.cancel()
    return {}


def _picture(session: Session, request: Request) -> Callable[[], Picture]:
    workspace = session.workspace
    pane = workspace.pane(pane_id(request.path_params["id"]))
    return lambda: drawn(workspace, pane).picture


async def _describe(session: Session, request: Request) -> Any:
    picture = _picture(session, request)
    return await Job("describe", lambda: JSONResponse(described(picture()))).result


async def _ask(session: Session, request: Request) -> Any:
    picture, question = _picture(session, request), await _json(request)
    if not isinstance(question, dict):
        raise DiavError("a question is an object.")
    return await Job("ask", lambda: JSONResponse(live.answer(picture(), question))).result


async def _download(session: Session, request: Request) -> Response:
    given = arguments(
        download, {name: value for name, value in request.query_params.items() if name != "token"}
    )
    workspace = session.workspace
    file = await session.run("download", lambda: download(workspace, **given))
    headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
    return Response(file.data, headers=headers, media_type="application/octet-stream")


async def _asset(_: Session, request: Request) -> Response:
    """A file is looked up among those of the page, so no address can spell a path."""
    known = {file.name: file for file in (files("diav.workbench") / "page").iterdir() if file.is_file()}
    if (name := request.path_params["name"] or "index.html") == "view.js":
        return Response(view_script(), media_type=_TYPES["js"])
    if name not in known or (kind := _TYPES.get(name.rpartition(".")[2])) is None:
        raise HTTPException(404)
    return Response(known[name].read_bytes(), media_type=kind)
