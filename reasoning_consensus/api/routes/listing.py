"""Find questions, follow the work on one, and follow the changes to all."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from sse_starlette import ServerSentEvent

from reasoning_consensus.api.guards import Read, event_stream, router
from reasoning_consensus.api.parameters import QUESTION, Cursor, Named, PageLimit, Room, Store, Wait
from reasoning_consensus.api.service import Service, service_of
from reasoning_consensus.records.paging import Page, cursor_at
from reasoning_consensus.records.status import (
    Feed,
    Filter,
    ListOrder,
    QuestionState,
    QuestionSummary,
)

routes = router(Read, "Questions")


feed = router(Read, "Changes")


class _Wanted(Filter):
    order: ListOrder = Field("id", description="`doubt` puts the most doubtful first.")
    cursor: Cursor = None
    limit: PageLimit = 50


@routes.get("/questions")
def list_questions(store: Store, wanted: Annotated[_Wanted, Query()]) -> Page[QuestionSummary]:
    """The questions that pass every filter given."""
    return store.find(**dict(wanted))


@routes.get(QUESTION)
async def read_question(question: Named, room: Room, wait: Wait = None) -> QuestionState:
    """A question and its status. `error` says why it failed or, while it is `pending`, what holds
    it up."""
    if wait is not None:
        return await question.awaited(room, wait)
    return await run_in_threadpool(
        question.store.state, question.id, collection=question.collection
    )


@feed.get("/changes", response_model=Feed)
async def list_changes(
    request: Request,
    cursor: Annotated[
        str | None, Query(description="The last `next_cursor`, or `latest` to skip the past.")
    ] = None,
    limit: PageLimit = 100,
) -> Feed | Response:
    """What has happened since the cursor, in the order of commits. Each change comes once.

    With `Accept: text/event-stream`, changes keep coming as server-sent events. The id of each is
    a cursor, and `Last-Event-ID` resumes from there.
    """
    service = service_of(request)
    if "text/event-stream" not in request.headers.get("accept", ""):
        return await run_in_threadpool(service.store.changes, cursor, limit=limit)
    cursor = request.headers.get("last-event-id") or cursor or cursor_at(0)
    first = await service.room.call(service.store.changes, cursor, limit=1)  # or it is refused
    return event_stream(
        service, _events(service, first.next_cursor if cursor == "latest" else cursor)
    )


async def _events(service: Service, cursor: str) -> AsyncIterator[ServerSentEvent]:
    yield ServerSentEvent(id=cursor)  # a client that is cut off before any change resumes from here
    async for following, change in service.room.changes(cursor):
        yield ServerSentEvent(change.model_dump_json(), id=following)
