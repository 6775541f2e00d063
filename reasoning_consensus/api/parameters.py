"""What several routes share: naming a question, pages of a list, and conditional reads.

A cursor names the last item's place in an order, so writes between two pages never repeat or
skip what was there all along. An ETag is a hash of the body.
"""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any, Generic, NamedTuple, TypeVar
from urllib.parse import unquote

import pydantic_core
from fastapi import Depends, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from reasoning_consensus.api.served import ServedStore
from reasoning_consensus.api.service import service_of
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.results import QuestionResult

QUESTION = "/questions/{id:path}"  # a slash in an id may come escaped or as it is

InCollection = Annotated[str | None, Query(description="Only this collection.")]
AtRevision = Annotated[int | None, Query(ge=1, lt=2**31, description="An earlier result.")]

_T = TypeVar("_T")

MAX_PAGE = 500
PageLimit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items in a page.")]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]
NUMBER: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**63, strict=True)])

IfNoneMatch = Annotated[str | None, Header(description="An `ETag` that you hold the body of.")]
NOT_MODIFIED: dict[int | str, dict[str, Any]] = {304: {"description": "Not Modified"}}


async def _store(request: Request) -> ServedStore:
    return service_of(request).store


async def _caller(request: Request) -> str | None:
    name: str | None = request.state.caller
    return name


Store = Annotated[ServedStore, Depends(_store)]
Caller = Annotated[str | None, Depends(_caller)]  # the key's name


class _Named(NamedTuple):
    store: ServedStore
    id: str
    collection: str | None

    def uid(self) -> str:
        return self.store.find(self.id, self.collection)


async def _named(
    store: Store,
    id: Annotated[str, Path(description="An id, percent-encoded, or a uid.", examples=["prime"])],
    collection: Annotated[
        str | None, Query(description="Needed if the id is in several collections.")
    ] = None,
) -> _Named:
    return _Named(store, unquote(id), collection)


Named = Annotated[_Named, Depends(_named)]


class _Version(NamedTuple):
    question: _Named
    revision: int | None
    as_of: str | date | None

    def read(self, review_below: float | None = None) -> QuestionResult:
        store, id, collection = self.question
        return store.show(
            id,
            collection=collection,
            revision=self.revision,
            as_of=self.as_of,
            review_below=review_below,
        )


async def _version(
    question: Named,
    revision: AtRevision = None,
    as_of: Annotated[
        str | None,
        Query(description="The result at this time, or at the end of this day in UTC; ISO 8601."),
    ] = None,
) -> _Version:
    return _Version(question, revision, as_of)


Version = Annotated[_Version, Depends(_version)]


class Page(BaseModel, Generic[_T]):
    items: list[_T]
    next_cursor: str | None = Field(description="Null on the last page.")


def cursor_at(place: object) -> str:
    return urlsafe_b64encode(pydantic_core.to_json(place)).decode().rstrip("=")


def place_of(cursor: str | None, shape: TypeAdapter[_T], start: _T) -> _T:
    try:
        return shape.validate_json(urlsafe_b64decode(cursor + "==")) if cursor else start
    except ValueError:
        raise InputError(
            "That is no cursor of this list. Send a `next_cursor` as it came, or none."
        ) from None


def page_of(found: Sequence[_T], limit: int, place: Callable[[_T], object]) -> Page[_T]:
    """`found` was read with a limit of one more, which tells whether there is another page."""
    more = len(found) > limit
    cursor = cursor_at(place(found[limit - 1])) if more else None
    return Page(items=list(found[:limit]), next_cursor=cursor)


def tagged(value: BaseModel | bytes, if_none_match: str | None) -> Response:
    body = value if isinstance(value, bytes) else to_json(value)
    tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    held = {entry.strip().removeprefix("W/") for entry in (if_none_match or "").split(",")}
    if held & {tag, "*"}:
        return Response(status_code=304, headers={"ETag": tag})
    return Response(body, media_type="application/json", headers={"ETag": tag})
