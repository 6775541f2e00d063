"""What several routes share: naming a question, pages of a list, and conditional reads."""

import hashlib
from datetime import date
from typing import Annotated, Any, NamedTuple
from urllib.parse import unquote

from fastapi import Depends, Header, Path, Query, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json

from reasoning_consensus.api.access import Key
from reasoning_consensus.api.service import service_of
from reasoning_consensus.api.waiting import WaitingRoom
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.status import QuestionState

QUESTION = "/questions/{id:path}"  # a slash in an id may come escaped or as it is

InCollection = Annotated[str | None, Query(description="Only this collection.")]
AtRevision = Annotated[int | None, Query(ge=1, lt=2**31, description="An earlier result.")]

LONGEST_WAIT = 300  # seconds
Wait = Annotated[
    float | None,
    Query(ge=0, le=LONGEST_WAIT, description="Wait up to this many seconds while it is pending."),
]

MAX_PAGE = 500
PageLimit = Annotated[int, Query(ge=1, le=MAX_PAGE, description="The most items in a page.")]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]

IfNoneMatch = Annotated[str | None, Header(description="An `ETag` that you hold the body of.")]
NOT_MODIFIED: dict[int | str, dict[str, Any]] = {304: {"description": "Not Modified"}}


async def _store(request: Request) -> Consensus:
    return service_of(request).store


async def _caller(request: Request) -> str | None:
    key: Key | None = request.state.key
    return key.name if key else None


async def _room(request: Request) -> WaitingRoom:
    return service_of(request).room


Room = Annotated[WaitingRoom, Depends(_room)]
Store = Annotated[Consensus, Depends(_store)]
Caller = Annotated[str | None, Depends(_caller)]  # the key's name


class _Named(NamedTuple):
    store: Consensus
    id: str
    collection: str | None

    async def awaited(self, room: WaitingRoom, seconds: float) -> QuestionState:
        state = await room.call(self.store.state, self.id, collection=self.collection)
        return await room.ended(state, seconds)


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


def tagged(value: BaseModel | bytes, if_none_match: str | None) -> Response:
    """The tag is a hash of the body, so it changes exactly when the body does."""
    body = value if isinstance(value, bytes) else to_json(value)
    tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    held = {entry.strip().removeprefix("W/") for entry in (if_none_match or "").split(",")}
    if held & {tag, "*"}:
        return Response(status_code=304, headers={"ETag": tag})
    return Response(body, media_type="application/json", headers={"ETag": tag})
