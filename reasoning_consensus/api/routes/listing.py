"""Find questions, follow the work on one, and follow the changes to all."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from reasoning_consensus.api.guards import Read, router
from reasoning_consensus.api.parameters import QUESTION, Cursor, Named, PageLimit, Store
from reasoning_consensus.records.paging import Page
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
def read_question(question: Named) -> QuestionState:
    """A question and its status. Poll this after submitting, or follow `/v1/changes`.

    `error` says why it failed or, while it is `pending`, what holds it up.
    """
    return question.store.state(question.id, collection=question.collection)


@feed.get("/changes")
def list_changes(
    store: Store,
    cursor: Annotated[
        str | None, Query(description="The last `next_cursor`, or `latest` to skip the past.")
    ] = None,
    limit: PageLimit = 100,
) -> Feed:
    """What has happened since the cursor, in the order of commits. Each change comes once."""
    return store.changes(cursor, limit=limit)
