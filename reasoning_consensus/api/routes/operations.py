"""What stands outside /v1: probes, metrics, and the audit page's files, which need no key."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from reasoning_consensus import audit
from reasoning_consensus.api.problems import documented
from reasoning_consensus.api.service import service_of

routes = APIRouter(tags=["Operations"], responses=documented(403))

# Not left to `mimetypes`, whose answers vary by system: a browser refuses a mistyped module.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PAGE = Path(__file__).parents[1] / "page"
_TEMPLATES = Path(audit.__file__).with_name("templates")
_SHARED = _TEMPLATES / "drawing.css", _TEMPLATES / "maths.css"
_FILES = {path.name: path for path in (*_PAGE.iterdir(), *_SHARED) if path.suffix in _TYPES}

page = APIRouter(include_in_schema=False)


class Health(BaseModel):
    status: Literal["ok"]


@routes.get("/healthz")
async def liveness() -> Health:
    """The process answers, whether or not Neo4j does. It needs no key."""
    return Health(status="ok")


@routes.get("/readyz", responses=documented(503))
async def readiness(request: Request) -> Health:
    """Neo4j answers too. It needs no key."""
    service_of(request).watch.require_up()
    return Health(status="ok")


@routes.get("/metrics", response_class=PlainTextResponse, responses=documented(401))
def metrics(request: Request) -> Response:
    """In Prometheus's text format. It needs a key, and answers while Neo4j is away."""
    service = service_of(request)
    service.keys.authorize(request.headers, "read")
    scraped = service.metrics.scrape(service.store, service.watch.is_up)
    return Response(scraped, media_type=CONTENT_TYPE_LATEST)


@page.get("/")
async def read_page() -> FileResponse:
    return await read_page_file("index.html")


@page.get("/page/{name}")
async def read_page_file(name: str) -> FileResponse:
    if not (path := _FILES.get(name)):
        raise HTTPException(404)
    return FileResponse(path, media_type=_TYPES[path.suffix])
