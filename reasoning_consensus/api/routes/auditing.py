"""Overrule a result, and read who did."""

from typing import Annotated

from fastapi import Body, Query, Request
from pydantic import BaseModel, Field

from reasoning_consensus.api.access import Key, Right
from reasoning_consensus.api.guards import Heavy, Read, Write, router
from reasoning_consensus.api.openapi import OVERRIDES
from reasoning_consensus.api.parameters import (
    QUESTION,
    AtRevision,
    Caller,
    InCollection,
    Named,
    Store,
)
from reasoning_consensus.records.audit_log import who
from reasoning_consensus.records.audit_requests import AuditRequest, Log, Outcome
from reasoning_consensus.records.results import QuestionResult

reads, writes = router(Heavy, "Audit"), router(Write, "Audit")
identity = router(Read, "Audit")

_Request = Annotated[AuditRequest, Body(openapi_examples=OVERRIDES)]


class Identity(BaseModel):
    name: str = Field(description="Under which the audit log records the caller's acts.")
    scope: Right
    has_key: bool = Field(description="False where the server has no keys.")


@identity.get("/caller")
async def read_caller(request: Request) -> Identity:
    """Whose key this request has, and what it may do."""
    key: Key | None = request.state.key
    name, scope = key or Key(who(None), "write")
    return Identity(name=name, scope=scope, has_key=key is not None)


@writes.post(QUESTION + "/overrides")
def override(question: Named, request: _Request, caller: Caller) -> Outcome:
    """Log an override, a review or an undo under the key's name, and rescore at once.

    Send the preview's `outcome_hash` as `expect`. If the outcome is another by then, nothing is
    recorded, and the 409 has the new `preview`.
    """
    store, id, collection = question
    return store.audit.override(id, request, collection=collection, by=caller)


@reads.post(QUESTION + "/overrides/preview")
def preview_override(question: Named, request: _Request, caller: Caller) -> Outcome:
    """What that would give. It stores nothing, so a key that may only read is enough."""
    store, id, collection = question
    return store.audit.override(id, request, collection=collection, by=caller, preview=True)


@reads.get(QUESTION + "/log")
def read_log(question: Named, revision: AtRevision = None) -> Log:
    """Every entry of the audit log with its state, and whether its hash chain verifies."""
    return question.store.audit.log(question.id, collection=question.collection, revision=revision)


@reads.get(QUESTION + "/unaltered")
def read_unaltered(question: Named) -> QuestionResult:
    """The models' own consensus: the latest result as it would be with no override."""
    return question.store.audit.unaltered(question.id, collection=question.collection)


@reads.get("/deletions")
def list_deletions(
    store: Store,
    id: Annotated[str, Query(description="The id that the question had.", examples=["prime"])],
    collection: InCollection = None,
) -> list[Log]:
    """The audit logs that deleted questions of this id have left, without their text."""
    return store.audit.deletions(id, collection=collection)
