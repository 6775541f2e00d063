"""What is asked of a model and what comes back, whatever serves it."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question, lettered

Schema = Mapping[str, Any]

# Servers read these as the chat template's own, wherever in a message they stand.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][^<>\s]{1,60}[|｜]>|/?(?:s|bos|eos|(?:start|end)_of_\w{1,20})>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\])"
)
_CHARACTERS_PER_TOKEN = 4  # the usual figure for English


@dataclass(frozen=True, kw_only=True)
class Request:
    """One user message, since some chat templates refuse a system message or a second turn."""

    prompt: str
    seed: int
    schema: Schema | None = None  # of a JSON object; see `object_schema`
    is_retry: bool = False  # it passes a spent budget, or the first try would be paid for again


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    thoughts: str = ""  # a reasoning model's, wherever the server put them
    cut_off: CutOff | None = None
    value: dict[str, Any] | None = None  # under a schema: the object, if it has the required keys
    problem: str | None = None  # under a schema: why there is no value


Ask = Callable[[Request], Awaitable[Reply]]


class RequestFailed(ConsensusError):
    """This request got no reply, retries included. Others may."""


class TooLong(RequestFailed):
    """The prompt does not fit the model's context, so asking again is of no use."""


class Outage(ServiceError):
    """The model has stopped answering anything, and is asked no more in this run."""


def object_schema(**properties: Schema) -> Schema:
    """The strict form that all servers take: every key required, no others, and no `$ref`."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def seed_for(*scope: object) -> int:
    """The same for the same scope. It has 28 bits, which fit every server's integer."""
    return int(digest(*scope, length=7), 16)


def quoted(text: str) -> str:
    """Text as a JSON string on one line, which nothing in the text can end or leave."""
    line = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)


def question_block(question: Question) -> str:
    """The question, quoted. It opens a prompt, where a server's prefix cache can serve it."""
    lines = [f"Context: {quoted(question.context)}"] if question.context else []
    lines.append(f"Question: {quoted(question.text)}")
    lines += (f"Choice {key}: {quoted(text)}" for key, text in lettered(question.choices).items())
    return "\n".join(lines)


def defused(prompt: str) -> str:
    """A zero-width space in each control token makes it plain text to the tokenizer."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", prompt)


def estimate_tokens(text: str) -> int:
    return len(text.encode()) // _CHARACTERS_PER_TOKEN + 1
