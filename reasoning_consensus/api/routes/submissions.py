"""Add to the store, and erase from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Body, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from reasoning_consensus.api.guards import Write, router
from reasoning_consensus.api.openapi import NEW_TRACES, SUBMISSIONS
from reasoning_consensus.api.parameters import QUESTION, Caller, Named, Room, Store, Wait
from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.formats.file_format import LineFields, TraceFields
from reasoning_consensus.records.recipes import MAX_TRACES
from reasoning_consensus.records.status import Submitted
from reasoning_consensus.records.terms import Terms

routes = router(Write, "Submissions")


class NewQuestion(LineFields):
    """It only describes the terms, which are checked with the rest of the line."""

    samples: Any = Field(None, description=Terms.model_fields["samples"].description)
    budget: Any = Field(None, description=Terms.model_fields["budget"].description)
    until_settled: Any = Field(None, description=Terms.model_fields["until_settled"].description)


class NewTraces(BaseModel):
    model_config = ConfigDict(extra="forbid")

    traces: list[TraceFields] = Field(min_length=1, max_length=MAX_TRACES)


class Retry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ids: list[str] = Field(default=[], max_length=500, description="With none, all.")
    collection: str | None = None


class Retried(BaseModel):
    questions: int


async def _as_sent(request: Request) -> Any:
    return await request.json()


# A body is read by the very code that reads a file's line, so the two cannot drift apart.
_AsSent = Annotated[Any, Depends(_as_sent)]


@dataclass
class _Receipt:
    store: Store
    room: Room
    response: Response
    wait: Wait = None

    async def of(self, submit: Callable[[], Submitted]) -> Submitted:
        submitted = await (run_in_threadpool if self.wait is None else self.room.call)(submit)
        self.response.headers["Location"] = f"/v1/questions/{submitted.uid}"
        if self.wait is None:
            return submitted
        state = await self.room.ended(submitted, self.wait)
        submitted = submitted.model_copy(update=dict(state))
        if state.status != "pending":
            self.response.status_code = 200
        if state.status == "done":
            submitted.result = await self.room.call(self.store.show, state.uid)
        return submitted


async def _receipt(store: Store, room: Room, response: Response, wait: Wait = None) -> _Receipt:
    return _Receipt(store, room, response, wait)


_Accepting = Annotated[_Receipt, Depends(_receipt)]
_ENDED: dict[int | str, dict[str, Any]] = {
    200: {"model": Submitted, "description": "Its work ended within the `wait`"}
}


@routes.post("/questions", status_code=202, responses=_ENDED)
async def submit_question(
    question: Annotated[NewQuestion, Body(openapi_examples=SUBMISSIONS)],
    sent: _AsSent,
    caller: Caller,
    receipt: _Accepting,
) -> Submitted:
    """Store a question, as one line of the file format. It is durable once acknowledged.

    With no `traces`, the server's models are sampled. Sending it again adds only what is new,
    and retries it if it has failed. Give `wait` to get the result, or else poll the `Location`.
    """
    return await receipt.of(lambda: receipt.store.submit(sent, payer=caller))


@routes.post(QUESTION + "/traces", status_code=202, responses=_ENDED)
async def add_traces(
    question: Named,
    traces: Annotated[NewTraces, Body(examples=[NEW_TRACES])],
    sent: _AsSent,
    caller: Caller,
    receipt: _Accepting,
) -> Submitted:
    """Add traces to a stored question, which is then scored again.

    A trace that is stored already adds no vote, and is counted in `duplicates`. Equal samples are
    separate votes if each has an `id` of its own, or if they come in one request.
    """
    store, id, collection = question
    return await receipt.of(
        lambda: store.add_traces(id, sent["traces"], collection=collection, payer=caller)
    )


@routes.post("/retry", status_code=202)
def retry(store: Store, which: Annotated[Retry, Body(examples=[{}])], caller: Caller) -> Retried:
    """Queue again the questions that failed or lack samples."""
    report = store.retry(*which.ids, collection=which.collection, wait=False, payer=caller)
    return Retried(questions=report.questions)


_Reviewed = Annotated[bool, Query(description="Needed if the question has been reviewed.")]


# Before the question's own route, whose id would take in the rest of the path.
@routes.delete(QUESTION + "/traces/{trace}", status_code=204)
def delete_trace(
    question: Named,
    trace: Annotated[str, Path(description="The trace's id.")],
    caller: Caller,
    reviewed: _Reviewed = False,
) -> None:
    """Erase one trace for good, with the revisions that quote it, and score the question again."""
    store, id, collection = question
    store.delete_trace(id, trace, collection=collection, reviewed=reviewed, by=caller)


@routes.delete(QUESTION, status_code=204)
def delete_question(question: Named, caller: Caller, reviewed: _Reviewed = False) -> None:
    """Erase a question for good, with its traces, vectors and revisions."""
    store, id, collection = question
    if not store.delete(id, collection=collection, reviewed=reviewed, by=caller):
        raise NotFoundError(f"The question {id!r} has just been deleted.")
