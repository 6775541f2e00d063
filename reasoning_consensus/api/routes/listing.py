"""Find questions, follow the work on one, and follow the changes to all."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from reasoning_consensus.api.guards import Read, router
from reasoning_consensus.api.parameters import (
    NUMBER,
    QUESTION,
    Cursor,
    Named,
    Page,
    PageLimit,
    Store,
    cursor_at,
    page_of,
    place_of,
)
from reasoning_consensus.records.status import Change, Filter, QuestionState, QuestionSummary
from reasoning_consensus.store import catalog
from reasoning_consensus.store.revisions import count_changes, read_changes

routes = router(Read, "Questions")

_PLACES: dict[catalog.Order, TypeAdapter[catalog.ListPlace]] = {
    "id": TypeAdapter(tuple[str, str]),
    "doubt": TypeAdapter(tuple[FiniteFloat, str]),
}

feed = router(Read, "Changes")


class _Wanted(Filter):
    order: catalog.Order = Field("id", description="`doubt` puts the most doubtful first.")
    cursor: Cursor = None
    limit: PageLimit = 50


@routes.get("/questions")
def list_questions(store: Store, wanted: Annotated[_Wanted, Query()]) -> Page[QuestionSummary]:
    """The questions that pass every filter given."""
    order, limit = wanted.order, wanted.limit
    after = place_of(wanted.cursor, _PLACES[order], catalog.START[order])
    found = catalog.list_questions(store.db, wanted, order, after, limit + 1)
    page = page_of(found, limit, lambda listed: listed.place)
    summaries = catalog.summaries(store.db, [listed.uid for listed in page.items])
    return Page(items=list(summaries), next_cursor=page.next_cursor)


@routes.get(QUESTION)
def read_question(question: Named) -> QuestionState:
    """A question and its status. Poll this after submitting, or follow `/v1/changes`.

    `error` says why it failed or, while it is `pending`, what holds it up.
    """
    return question.store.read(question.uid(), catalog.read_state)


class Feed(BaseModel):
    items: list[Change]
    next_cursor: str = Field(description="Keep it, and ask with it next time.")
    more: bool = Field(description="More changes are ready now.")


@feed.get("/changes")
def list_changes(
    store: Store,
    cursor: Annotated[
        str | None, Query(description="The last `next_cursor`, or `latest` to skip the past.")
    ] = None,
    limit: PageLimit = 100,
) -> Feed:
    """What has happened since the cursor, in the order of commits. Each change comes once."""
    after = count_changes(store.db) if cursor == "latest" else place_of(cursor, NUMBER, 0)
    found = read_changes(store.db, after, limit + 1)
    items = found[:limit]
    cursor = cursor_at(items[-1].number if items else after)
    return Feed(items=items, next_cursor=cursor, more=len(found) > limit)
