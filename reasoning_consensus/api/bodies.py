"""A request's body: JSON, of bounded size and depth, that arrives in bounded time."""

from typing import Any

import anyio
import pydantic_core
from fastapi import Request
from starlette.exceptions import HTTPException

from reasoning_consensus.formats.damage import whole_json

UPLOAD_SECONDS = 60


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
