"""HTTP beneath the `openai` package: what may be sent, and which answers it should retry."""

import asyncio
import re
from typing import Any

import httpx2
import openai

from reasoning_consensus.config.models import Model

_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
# OpenRouter holds back credit for the requests in flight, and frees it as they end.
_PASSING = re.compile(rb"retry[- ]after|in[-_]flight", re.IGNORECASE)


class Transport(openai.DefaultAsyncHttpxClient):
    def __init__(self, model: Model, key: str | None) -> None:
        super().__init__(trust_env=not model.managed, follow_redirects=False)
        self._seconds = model.timeout
        self._login = {"authorization": f"Bearer {key}"} if key else {}

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The library adds whatever OPENAI_ variables hold, which is not for other endpoints.
        kept = {name: value for name, value in request.headers.items() if name in _HEADERS}
        request.headers = httpx2.Headers(kept | self._login)
        try:
            # Its own timeout is for each read, which a server that trickles never trips.
            async with asyncio.timeout(self._seconds):
                response = await super().send(request, **options)
                if request.method == "POST" and response.status_code in (200, 402):
                    await response.aread()
                    _mark_faults(response)
                return response
        except TimeoutError:
            raise httpx2.ReadTimeout("no reply in time", request=request) from None


def _mark_faults(response: httpx2.Response) -> None:
    """Put what the body says where the library looks for it."""
    if response.status_code == 200 and b'"error"' in response.content:
        response.status_code = _real_status(response)
    if response.status_code == 402 and (
        "retry-after" in response.headers or _PASSING.search(response.content)
    ):
        response.headers["x-should-retry"] = "true"


def _real_status(response: httpx2.Response) -> int:
    """A gateway sends its 200 before the model has answered. An error that comes with a reply or
    a bill keeps that status, so that the client counts its cost."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return 200
    match body:
        case {"choices": [_, *_]} | {"usage": dict()}:
            return 200
        case {"error": {"code": int(code)}} | [{"error": {"code": int(code)}}] if 400 <= code < 600:
            return code
        case {"error": error} | [{"error": error}] if error:
            return 502
    return 200
