"""The panel as one model, in OpenAI's chat protocol."""

import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from sse_starlette import ServerSentEvent

from reasoning_consensus.api.chat_requests import MODEL, ChatRequest, require_model
from reasoning_consensus.api.guards import Read, event_stream
from reasoning_consensus.api.parameters import Caller
from reasoning_consensus.api.problems import OPENAI, as_openai_error
from reasoning_consensus.api.service import WAITS, Service, audit_page_url, service_of
from reasoning_consensus.audit.prose import in_prose
from reasoning_consensus.errors import ConsensusError, NotFoundError, ServiceError
from reasoning_consensus.llm.chat import CHARACTERS_PER_TOKEN
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.status import Submitted

LONGEST_WAIT = 570  # seconds; OpenAI's clients give up at 600
LONGEST_STREAM = 3_600

_Json = dict[str, Any]
_LISTED = {"id": MODEL, "object": "model", "created": 0, "owned_by": "reasoning-consensus"}


class Asking(Read):
    needs = "write"
    load = WAITS


# OpenAI's own reference describes these, so they stay out of ours.
routes = APIRouter(prefix=f"{OPENAI}v1", route_class=Read, include_in_schema=False)


@routes.get("/models")
async def list_chat_models() -> _Json:
    return {"object": "list", "data": [_LISTED]}


@routes.get("/models/{name}")
async def read_chat_model(name: str) -> _Json:
    require_model(unquote(name))
    return _LISTED


async def complete_chat(chat: ChatRequest, caller: Caller, request: Request) -> Response:
    service = service_of(request)
    submitted = await service.room.call(service.store.submit, chat.submission(), payer=caller)
    completion = _Completion(service, chat, submitted, audit_page_url(request, submitted.uid))
    if chat.stream:
        return event_stream(service, completion.events())
    return JSONResponse(await completion.whole())


routes.add_api_route(
    "/chat/completions", complete_chat, methods=["POST"], route_class_override=Asking
)


@routes.post("/{other:path}")
async def refuse_other_apis(other: str) -> None:
    raise NotFoundError(
        f"The panel does not offer /{unquote(other)[:80]}. Have the client use /chat/completions."
    )


class _Completion:
    def __init__(
        self, service: Service, chat: ChatRequest, submitted: Submitted, page: str
    ) -> None:
        self._service, self._chat, self._submitted, self._page = service, chat, submitted, page
        self._head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": MODEL}

    async def whole(self) -> _Json:
        result = await self._result(LONGEST_WAIT)
        text, ending = await self._service.room.call(self._text, result)
        message = {"role": "assistant", "content": text, "refusal": None}
        return self._head | {
            "object": "chat.completion",
            "choices": [
                {"index": 0, "message": message, "logprobs": None, "finish_reason": ending}
            ],
            "usage": _usage(result),
            "consensus": self._extra(result),
        }

    async def events(self) -> AsyncIterator[ServerSentEvent]:
        """Nothing can be said until the last model has replied, so the text comes all at once."""
        yield self._chunk({"role": "assistant", "content": ""})
        try:
            result = await self._result(LONGEST_STREAM)
        except (ConsensusError, HTTPException) as error:
            yield ServerSentEvent(json.dumps(as_openai_error(error)[1]))
            return
        text, ending = await self._service.room.call(self._text, result)
        for paragraph in re.split(r"(?<=\n\n)", text):
            yield self._chunk({"content": paragraph})
        usage, extra = _usage(result), self._extra(result)
        if self._chat.stream_options and self._chat.stream_options.include_usage:
            yield self._chunk({}, ending, consensus=extra)
            yield self._chunk({}, choices=[], usage=usage)
        else:
            yield self._chunk({}, ending, consensus=extra, usage=usage)
        yield ServerSentEvent("[DONE]")

    def _chunk(self, delta: _Json, ending: str | None = None, **fields: object) -> ServerSentEvent:
        choices = [{"index": 0, "delta": delta, "finish_reason": ending}]
        chunk = self._head | {"object": "chat.completion.chunk", "choices": choices} | fields
        return ServerSentEvent(json.dumps(chunk))

    async def _result(self, seconds: float) -> QuestionResult:
        room, again = self._service.room, "Ask again: what was paid for is kept."
        async with aclosing(room.states(self._submitted, seconds)) as states:
            async for state in states:
                if state.status == "failed":
                    raise HTTPException(
                        502, f"The panel failed at {state.stage}: {state.error}. {again}"
                    )
                if state.is_held_up:
                    raise ServiceError(f"The panel is held up: {state.error} {again}")
        if state.status != "done":
            raise HTTPException(504, f"The panel has not finished, and goes on. {again}")
        return await room.call(self._service.store.show, state.uid)

    def _text(self, result: QuestionResult) -> tuple[str, str]:
        """With why it ends. The limit is on this reply, and not on what the models write."""
        text, chat = in_prose(result), self._chat
        for stop in filter(None, [chat.stop] if isinstance(chat.stop, str) else chat.stop or ()):
            text = text.partition(stop)[0]
        limit = chat.max_completion_tokens or chat.max_tokens
        if limit and len(text) > limit * CHARACTERS_PER_TOKEN:
            return text[: limit * CHARACTERS_PER_TOKEN], "length"
        return text, "stop"

    def _extra(self, result: QuestionResult) -> _Json:
        headline = {"id", "collection", "uid", "revision", "answer", "confidence", "partial"}
        return result.model_dump(include=headline) | {
            "shares": {answer.label: answer.share for answer in result.answers},
            "dollars": result.usage.dollars,
            "reused": self._submitted.reused,
            "ignored": self._chat.ignored,
            "url": self._page,
        }


def _usage(result: QuestionResult) -> _Json:
    usage = result.usage
    return usage.model_dump(include={"prompt_tokens", "completion_tokens"}) | {
        "total_tokens": usage.tokens
    }
