"""Conditional reads. The tag is a hash of the body, so it changes exactly when the body does."""

import hashlib
from typing import Annotated, Any

from fastapi import Header, Response
from pydantic import BaseModel
from pydantic_core import to_json

IfNoneMatch = Annotated[str | None, Header(description="An `ETag` that you hold the body of.")]
NOT_MODIFIED: dict[int | str, dict[str, Any]] = {304: {"description": "Not Modified"}}


def tagged(value: BaseModel | bytes, if_none_match: str | None) -> Response:
    body = value if isinstance(value, bytes) else to_json(value)
    tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    held = {entry.strip().removeprefix("W/") for entry in (if_none_match or "").split(",")}
    if held & {tag, "*"}:
        return Response(status_code=304, headers={"ETag": tag})
    return Response(body, media_type="application/json", headers={"ETag": tag})
