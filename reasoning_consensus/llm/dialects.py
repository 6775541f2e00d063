"""A request's body, less what its model has refused. That is remembered for the process."""

import json
import logging
import threading
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from reasoning_consensus.config.models import Model
from reasoning_consensus.llm.chat import Request, Schema, defused
from reasoning_consensus.llm.refusals import LIMITS

_INSTEAD = {
    "max_tokens": "The token limit is sent as `max_completion_tokens`.",
    "max_completion_tokens": "Replies have no token limit now, and may cost more.",
    "json_schema": "The schema is given in the prompt, and each reply is still checked.",
    "json_object": "JSON is asked for in the prompt alone.",
}

log = logging.getLogger(__name__)


class Dialect:
    """The parts of a request that one model at one server does not take."""

    def __init__(self) -> None:
        self.refused: frozenset[str] = frozenset()
        self._lock = threading.Lock()  # runs in one process have a thread each

    def learn(self, where: str, reasons: Mapping[str, str]) -> None:
        """`reasons` has the server's words for each part. Call it once a request without those
        parts has been answered, which shows that they were the cause."""
        with self._lock:
            new = [part for part in reasons if part not in self.refused]
            self.refused = self.refused.union(new)
        for said in dict.fromkeys(reasons[part] for part in new):
            parts = [part for part in new if reasons[part] == said]
            names = ", ".join(f"`{part}`" for part in parts)
            instead = dict.fromkeys(_INSTEAD.get(part, "Requests go on without.") for part in parts)
            log.warning("%s refused %s (%s). %s", where, names, said, " ".join(instead))


@cache
def dialect_of(server: tuple[str, ...], model: str) -> Dialect:
    return Dialect()


def request_body(model: Model, request: Request, refused: Collection[str]) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model.served_name,
        "messages": [_message(request.prompt)],
        "temperature": model.temperature,
        "seed": request.seed,
        "max_tokens": model.max_tokens,
    }
    if request.schema:
        body["response_format"] = _response_format(request.schema, refused)
    body |= model.extra_body
    usual, newer = LIMITS
    if usual in refused:
        body.setdefault(newer, body[usual])
    body = {key: value for key, value in body.items() if value != "omit" and key not in refused}
    if request.schema and not has_schema(body):
        # Some servers take `json_object` only with the word "json" in the prompt.
        demand = "Reply with only a json object that fits this JSON Schema:"
        body["messages"] = [_message(f"{request.prompt}\n\n{demand} {json.dumps(request.schema)}")]
    return body


def has_schema(body: Mapping[str, Any]) -> bool:
    return isinstance(form := body.get("response_format"), Mapping) and "json_schema" in form


def _message(prompt: str) -> dict[str, str]:
    return {"role": "user", "content": defused(prompt)}


def _response_format(schema: Schema, refused: Collection[str]) -> object:
    if "json_schema" not in refused:
        named = {"name": "reply", "strict": True, "schema": schema}
        return {"type": "json_schema", "json_schema": _without(refused, named)}
    return "omit" if "json_object" in refused else {"type": "json_object"}


def _without(keywords: Collection[str], schema: object) -> object:
    """A property that is named like one of the keywords stays."""
    if not (keywords and isinstance(schema, Mapping)):
        return schema
    return {
        keyword: {name: _without(keywords, inner) for name, inner in value.items()}
        if keyword == "properties"
        else _without(keywords, value)
        for keyword, value in schema.items()
        if keyword not in keywords
    }
