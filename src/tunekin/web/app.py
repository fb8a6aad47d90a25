"""The ASGI application: the JSON interface, the page's files, and the guard before both."""

import asyncio
import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from tunekin import __version__
from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.web.guard import Access, Guard
from tunekin.web.jobs import Jobs
from tunekin.web.routes import atlas, audio, ear, playlists, status, teaching, tracks
from tunekin.web.shapes import Problem, readable

MOST_BODY_BYTES = 1 << 18
STATIC = Path(__file__).parent / "static"


def create_app(library: Library, access: Access | None = None, jobs: Jobs | None = None) -> FastAPI:
    """By default it answers only requests that call it by a loopback name."""
    app = FastAPI(
        title="Tunekin",
        version=__version__,
        summary="Search, play and teach one music library.",
        docs_url=None,  # FastAPI's two viewers load their code from a CDN.
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        max_body_size=MOST_BODY_BYTES,
        responses={"4XX": {"model": Problem}},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={TunekinError: _expected, RequestValidationError: _malformed},
    )
    app.state.library, app.state.jobs = library, jobs or Jobs()
    app.state.map_turn = asyncio.Lock()
    for routes in (tracks, audio, atlas, ear, teaching, playlists, status):
        app.include_router(routes.router, prefix="/api")
    # Windows' registry may call scripts plain text, which browsers then refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.add_middleware(Guard, access=access or Access())
    return app


async def _expected(request: Request, error: TunekinError) -> JSONResponse:
    return JSONResponse({"detail": readable(error)}, 400)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"][1:])) or "the request"
    return JSONResponse({"detail": readable(f"{first['msg']} ({field[:100]}).")}, 422)
