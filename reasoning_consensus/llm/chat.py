"""What is asked of a model and what comes back, with the JSON in a reply as models write it."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.formats.damage import whole_value
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question, lettered

Schema = Mapping[str, Any]

# Servers read these as the chat template's own, wherever in a message they stand.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][^<>\s]{1,60}[|｜]>|/?(?:s|bos|eos|(?:start|end)_of_\w{1,20})>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\])"
)
CHARACTERS_PER_TOKEN = 4  # the usual figure for English

_BACKSLASH = re.compile(r'\\(?:[\\"/]|u[0-9a-fA-F]{4}|([A-Za-z]*))')
# LaTeX commands that start like the JSON escapes \n, \r and \t. \b and \f are always LaTeX.
_COMMAND = re.compile(
    r"n(?:abla|e(?![.)])|eg|eq|ewline|exists|[gl]eq|mid|ot|otin|u|onumber|subseteq)(?![a-z])"
    r"|r(?:angle|brace|ceil|floor|ho|ight[a-z]*|m|[vV]ert)(?![a-z])"
    r"|t(?:ag|anh?|au|ext[a-z]*|frac|herefore|heta|ilde|imes|op?|riangle[a-z]*)(?![a-z])"
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """One user message, since some chat templates refuse a system message or a second turn."""

    prompt: str
    seed: int
    schema: Schema | None = None  # of a JSON object; see `object_schema`
    optional: tuple[str, ...] = ()  # keys that a reply may lack, though a strict schema has none
    is_retry: bool = False  # it passes a spent budget, or the first try would be paid for again


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    thoughts: str = ""  # a reasoning model's, wherever the server put them
    cut_off: CutOff | None = None
    value: dict[str, Any] | None = None  # under a schema: the object, if it has the required keys
    problem: str | None = None  # under a schema: why there is no value
    sent: Mapping[str, object] = field(default_factory=dict, compare=False)  # the request's fields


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
    return len(text.encode()) // CHARACTERS_PER_TOKEN + 1


def read_json(source: str | bytes) -> Any:
    """With whole characters only, and line breaks allowed inside strings."""
    return whole_value(json.loads(source, strict=False))


def with_value(reply: Reply, schema: Schema, optional: Sequence[str] = ()) -> Reply:
    """The reply with its object, or else with the reason why it has none."""
    if reply.cut_off and reply.cut_off is not CutOff.LIMIT:  # which padding may have reached
        return replace(reply, problem=f"the reply was {reply.cut_off}")
    value = _object(reply.text)
    needed = [key for key in schema["required"] if key not in optional]
    if value is not None and set(needed) <= set(value):
        return replace(reply, value=value)
    if not reply.text.strip():
        problem = "the reply was blank" + " up to the token limit" * bool(reply.cut_off)
    elif reply.cut_off:
        problem = "the reply was cut off at the token limit"
    elif value is None:
        problem = "the reply was not a JSON object"
    elif "properties" in value:
        problem = "the reply repeated the schema instead of filling it in"
    else:
        missing = [key for key in needed if key not in value]
        problem = f"the reply lacks the key {missing[0]!r}"
    return replace(reply, problem=problem)


def _object(text: str) -> dict[str, Any] | None:
    """From the first brace to the last, so a fence or a greeting does no harm, and two objects,
    of which one may be a quotation, are none."""
    source = _BACKSLASH.sub(_escaped, text[text.find("{") : text.rfind("}") + 1])
    try:
        return dict(read_json(source))
    except (ValueError, RecursionError):
        return None


def _escaped(backslash: re.Match[str]) -> str:
    """Unmended, `\\frac` would read as a form feed and "rac", and `\\(` not at all."""
    word = backslash[1]
    is_command = _COMMAND.match(backslash.string, backslash.start() + 1)
    is_escape = word is None or (word.startswith(("n", "r", "t")) and not is_command)
    return backslash[0] if is_escape else "\\" + backslash[0]
