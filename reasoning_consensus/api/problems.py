"""The shape of an error, RFC 9457's or OpenAI's, and which status each fault gets."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from reasoning_consensus.errors import (
    BusyError,
    ConflictError,
    ConsensusError,
    DeadlineError,
    FieldError,
    InputError,
    NotFoundError,
    OutcomeChangedError,
    OverLimitError,
    RefusedError,
)
from reasoning_consensus.records.dags import field_path

OPENAI = "/openai/"  # under this path, errors have OpenAI's shape
MEDIA_TYPE = "application/problem+json"
_TYPE = "urn:reasoning-consensus:"
_LISTED = 10  # faults of one request

# The first class that fits decides.
_KINDS: dict[type[ConsensusError], tuple[int, str, str]] = {
    NotFoundError: (404, "not-found", "Not stored"),
    ConflictError: (409, "conflict", "In conflict with what is stored"),
    RefusedError: (422, "query-refused", "The query does more than read"),
    DeadlineError: (422, "query-deadline", "The query took too long"),
    OverLimitError: (402, "spending-limit", "The key has spent its limit"),
    InputError: (422, "bad-input", "Bad input"),
    BusyError: (429, "busy", "Too many such requests at once"),
    ConsensusError: (503, "unavailable", "Neo4j or a model is unavailable"),
}


_OPENAI_KINDS = {
    401: (401, None, "invalid_api_key"),
    402: (429, "insufficient_quota", "insufficient_quota"),
    422: (400, None, None),
    429: (429, "rate_limit_error", "rate_limit_exceeded"),
}


class UnknownModel(NotFoundError):
    """An OpenAI client has named another model than the panel."""


class Fault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    """RFC 9457. Tell problems apart by `type`, or by `status` where that is `about:blank`."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[Fault] = []
    preview: dict[str, Any] | None = Field(
        default=None, description="Only if an override's outcome has changed: its new preview."
    )


def respond(error: Exception, path: str) -> JSONResponse:
    problem = _problem(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if problem.status in (429, 503):
        headers["Retry-After"] = "1"
    if path == "/v1/chat/completions":  # an OpenAI client that was given the API's own address
        error = NotFoundError(f"The panel is a model under {OPENAI}v1. End the base URL with that.")
        return respond(error, OPENAI)
    if path.startswith(OPENAI):
        status, body = as_openai_error(error)
        retrying = {"x-should-retry": "true" if problem.status in (429, 503, 504) else "false"}
        return JSONResponse(body, status, headers | retrying)
    if isinstance(error, OutcomeChangedError):
        problem.preview = error.preview.model_dump(mode="json")
    body = problem.model_dump(exclude=None if problem.preview else {"preview"})
    return JSONResponse(body, problem.status, headers, MEDIA_TYPE)


def as_openai_error(error: Exception) -> tuple[int, dict[str, Any]]:
    """The status and the body that OpenAI's clients expect."""
    problem = _problem(error)
    status, kind, code = _OPENAI_KINDS.get(problem.status, (problem.status, None, None))
    kind = kind or ("server_error" if status >= 500 else "invalid_request_error")
    param = problem.errors[0].field if problem.errors else None
    if isinstance(error, UnknownModel):
        code, param = "model_not_found", "model"
    return status, {
        "error": {"message": problem.detail, "type": kind, "param": param, "code": code}
    }


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return respond(error, request.scope["path"])

    for kind in (ConsensusError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`. The app adds the schema that they refer to."""
    content = {"schema": {"$ref": "#/components/schemas/Problem"}}
    return {
        status: {"description": HTTPStatus(status).phrase, "content": {MEDIA_TYPE: content}}
        for status in statuses
    }


def _problem(error: Exception) -> Problem:
    if isinstance(error, HTTPException):
        title = HTTPStatus(error.status_code).phrase
        detail = error.detail if error.detail != title else f"{title}. /docs lists the routes."
        return Problem(title=title, status=error.status_code, detail=detail)

    faults = []
    if isinstance(error, RequestValidationError):
        faults = [_fault(found) for found in error.errors()[:_LISTED]]
        error = InputError()
    elif isinstance(error, FieldError):
        faults = [Fault(field=error.field or "body", message=str(error))]
    for kind, (status, name, title) in _KINDS.items():
        if isinstance(error, kind):
            detail = " ".join(f"{fault.field}: {fault.message}." for fault in faults) or str(error)
            return Problem(
                type=_TYPE + name, title=title, status=status, detail=detail, errors=faults
            )
    return Problem(title="Internal Server Error", status=500, detail="The server's log says why.")


def _fault(found: Mapping[str, Any]) -> Fault:
    where, *path = found["loc"]
    message = "is missing; add it" if found["type"] == "missing" else found["msg"]
    message = message.removeprefix("Value error, ")
    return Fault(field=field_path(tuple(path))[:200] or where, message=message[:500])
