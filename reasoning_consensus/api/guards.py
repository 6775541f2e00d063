"""What every request passes through: safe headers, its key, and limits of size, time and rate."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import quote, unquote_to_bytes

import anyio
import pydantic_core
from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reasoning_consensus.api.access import Right, require_own_site
from reasoning_consensus.api.problems import documented, respond
from reasoning_consensus.api.service import HEAVY, READS, WAITS, WRITES, Load, Service, service_of
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.formats.damage import whole_json

UPLOAD_SECONDS = 60
KEEP_ALIVE_SECONDS = 5

_MIB = 2**20
# It only tells the OpenAPI page of keys, since a dependency runs once the body has been read.
_BEARER = HTTPBearer(scheme_name="key", auto_error=False)

_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
_DOCS_POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'"  # Swagger UI's
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class JsonRequest(Request):
    """FastAPI finds the body already read and parsed."""

    parsed: Any = None

    async def load(self, limit: int) -> None:
        media_type = self.headers.get("content-type", "").partition(";")[0].strip().lower()
        too_large = HTTPException(413, f"This route takes a body of up to {limit >> 20} MiB.")
        if int(self.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        with anyio.move_on_after(UPLOAD_SECONDS) as upload:
            async for chunk in self.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
        if upload.cancelled_caught:
            raise HTTPException(408, f"The body did not arrive within {UPLOAD_SECONDS} s.")
        self._loaded = bytes(body)
        if body and media_type != "application/json":
            raise HTTPException(415, "Send JSON, with `Content-Type: application/json`.")
        try:
            if body:  # This parser also bounds nesting.
                self.parsed = pydantic_core.from_json(whole_json(self._loaded), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(400, f"The body is not JSON in UTF-8: {error}.") from None

    async def body(self) -> bytes:
        return self._loaded

    async def json(self) -> Any:
        return self.parsed


class Read(APIRoute):
    """About one question, or one page."""

    needs: ClassVar[Right] = "read"
    load: ClassVar[Load] = READS
    max_body: ClassVar[int] = _MIB

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(plain: Request) -> Response:
            request, service = JsonRequest(plain.scope, plain.receive), service_of(plain)
            request.state.key = service.keys.authorize(request.headers, self.needs)
            if self.include_in_schema:
                self._require_known_parameters(request)
            load = self._load_of(request)

            async def work() -> Response:
                with service.carrying(load), suppress(ClientDisconnect):
                    await request.load(self.max_body)
                    if load is not WAITS:
                        return await handle(request)
                    return await _unless_gone(request, handle(request))
                return Response(status_code=400)

            return await service.watch.unless_away(work())

        return guarded

    def _load_of(self, request: Request) -> Load:
        """One that waits takes no place from those that work, unless it brings a large body."""
        is_small = int(request.headers.get("content-length", 0)) <= _MIB
        is_sized = "transfer-encoding" not in request.headers
        return WAITS if "wait" in request.query_params and is_small and is_sized else self.load

    def _require_known_parameters(self, request: Request) -> None:
        """A mistyped filter or date would otherwise give a wrong answer that looks right."""
        operation = request.app.state.paths[self.path_format][request.method.lower()]
        known = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
        for name in request.query_params.keys() - known:
            takes = ", ".join(known) or "none"
            raise InputError(f"There is no parameter {name[:80]!r}. This route takes {takes}.")


class Heavy(Read):
    """Across questions, or costly for one."""

    load = HEAVY


class Write(Read):
    needs = "write"
    load = WRITES
    max_body = 32 * _MIB


async def _unless_gone(request: Request, work: Awaitable[Response]) -> Response:
    """Only the wait ends when its client goes away. What it submitted is finished all the same."""
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
    gone.cancel()
    if working.cancel():
        raise ClientDisconnect
    return working.result()


def event_stream(service: Service, events: AsyncIterator[ServerSentEvent]) -> Response:
    """It counts among those that wait. An outage ends it, and the client then connects again."""

    async def counted() -> AsyncIterator[ServerSentEvent]:
        with suppress(ServiceError), service.carrying(WAITS):
            async for event in events:
                yield event

    service.require_room(WAITS)
    return EventSourceResponse(counted(), ping=KEEP_ALIVE_SECONDS, sep="\n")


def router(kind: type[Read], tag: str) -> APIRouter:
    return APIRouter(
        prefix="/v1",
        tags=[tag],
        route_class=kind,
        dependencies=[Depends(_BEARER)],
        responses=documented(
            400, 401, *[402] * (kind is Write), 403, 404, 408, 409, 413, 415, 422, 429, 503
        ),
    )


class Front:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        scope["path"] = _escaped(scope["raw_path"])
        policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY

        async def finish(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", policy)
                seconds = time.perf_counter() - started
                self._service.metrics.observe(scope, message["status"], seconds)
            await send(message)

        try:
            if not self._service.keys:
                require_own_site(scope["method"], Headers(scope=scope))
        except HTTPException as refusal:
            return await respond(refusal, scope["path"])(scope, receive, finish)
        try:
            await self._app(scope, receive, finish)
        except Exception:
            self._service.metrics.observe(scope, 500, time.perf_counter() - started)
            raise


def _escaped(raw_path: bytes) -> str:
    """Routes see the path still escaped, so that `a%2Fgraph` is an id, and not a's graph."""
    return "/".join(quote(unquote_to_bytes(part), safe="") for part in raw_path.split(b"/"))
