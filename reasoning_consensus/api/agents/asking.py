"""The tools about one question. Their docstrings and descriptions are written for the agent."""

from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from reasoning_consensus.api.agents.calls import LONGEST_WAIT, ToolCall
from reasoning_consensus.api.agents.digests import Digest, digest
from reasoning_consensus.api.service import HEAVY, READS, WAITS, audit_page_url
from reasoning_consensus.errors import BusyError
from reasoning_consensus.records.status import QuestionState
from reasoning_consensus.records.terms import Terms

_Wait = Annotated[
    float, Field(ge=0, le=LONGEST_WAIT, description="The most seconds to wait for unfinished work.")
]


class AskArguments(Terms):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(description="It must stand alone: the models see nothing of your chat.")
    choices: list[str] = Field([], description="The possible answers, which get the letters A, B…")
    context: str | None = Field(None, description="The text or facts to reason from.")
    collection: str | None = Field(None, description="Where to store it.")
    wait: _Wait = LONGEST_WAIT


class ShowArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(description="A question's uid, or its own id.")
    collection: str | None = Field(None, description="Needed if several collections have that id.")
    wait: _Wait = LONGEST_WAIT


async def ask(call: ToolCall, asked: AskArguments) -> Digest:
    """Put a question to a panel of language models. Gives the answer that they agree on, with its
    proof, its rivals and their disputes. The question is stored, and the models may cost money;
    asking the same again pays for nothing twice. If the status is `pending`, the work goes on:
    call `show` with the id."""
    line, payer = asked.model_dump(exclude={"wait"}, exclude_none=True), call.payer()
    submitted = await call.run(WAITS, lambda: call.store.submit(line, payer=payer))
    told = await _told(call, await call.wait(submitted, asked.wait))
    return told.model_copy(update={"reused": submitted.reused})


async def show(call: ToolCall, named: ShowArguments) -> Digest:
    """A stored question's answer, with its proof, its rivals and their disputes. It waits for
    work that is under way, and asks no model. For the traces or all the claims, use `query`."""
    state = await call.run(READS, lambda: call.store.state(named.id, collection=named.collection))
    return await _told(call, await call.wait(state, named.wait))


async def _told(call: ToolCall, state: QuestionState) -> Digest:
    cause = state.error or (await _lack(call) if state.status == "pending" else None)
    told = await call.run(
        WAITS, lambda: digest(state, call.store.show(state.uid) if state.revision else None, cause)
    )
    if call.request:
        told.url = audit_page_url(call.request, state.uid)
    return told


async def _lack(call: ToolCall) -> str | None:
    """A question that nobody takes up has no error of its own."""
    with suppress(BusyError):
        backlog = (await call.run(HEAVY, call.store.status)).backlog
        if not backlog.runners:
            return "No worker is running. `consensus worker` starts one."
        if backlog.lacking_models and not any(runner.busy for runner in backlog.runners):
            lacking = ", ".join(backlog.lacking_models)
            return f"Queued questions need {lacking}, which no worker has. Start one that does."
    return None
