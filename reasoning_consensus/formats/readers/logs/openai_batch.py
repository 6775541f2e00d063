"""OpenAI Batch files. The input has the prompts, the output the replies, and `custom_id` both.

A batch may go to /v1/chat/completions, /v1/responses or /v1/completions.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, ValidationError

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.gather import Spool
from reasoning_consensus.formats.readers.json_objects import first_object, read_objects
from reasoning_consensus.formats.readers.logs.samples import (
    Logged,
    LoggedPrompt,
    LoggedReply,
    answered,
    attachment,
    failed,
    malformed,
    reconciled,
)
from reasoning_consensus.records.recipes import MAX_TRACES

_KIND = "an OpenAI Batch file"


class _Part(Logged):
    model_config = ConfigDict(extra="allow")

    type: str = "text"
    text: str | None = None
    refusal: str | None = None


def _text(content: str | Iterable[_Part] | None) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "\n".join(
        attachment(p.type, p.model_extra)
        if p.text is p.refusal is None
        else p.text or p.refusal or ""
        for p in content
    )


class _Message(Logged):
    """Or another item of the Responses API, such as its reasoning."""

    type: str = "message"
    role: str = ""
    content: str | list[_Part] | None = None
    refusal: str | None = None
    summary: list[_Part] | None = None
    # Servers that copy the API, such as vLLM, put a model's thinking in one of these.
    reasoning: str | None = None
    reasoning_content: str | None = None


class _RequestBody(Logged):
    model: str | None = None
    messages: list[_Message] | None = None
    instructions: str | None = None
    input: str | list[_Message] | None = None
    prompt: Any = None  # a string for completions; for responses, a stored template


class BatchRequest(Logged):
    custom_id: str
    url: str = ""
    body: _RequestBody

    def asked(self) -> LoggedPrompt:
        body = self.body
        if self.url.endswith(("/embeddings", "/moderations")):
            return LoggedPrompt("")
        given = body.messages or body.input or (body.prompt if isinstance(body.prompt, str) else "")
        messages = [_Message(role="user", content=given)] if isinstance(given, str) else given
        turns = [(message.role, _text(message.content)) for message in messages if message.role]
        return LoggedPrompt.in_chat(
            [("system", body.instructions or ""), *turns]
        ).with_listed_choices()


class _Error(Logged):
    code: str | None = None
    message: str | None = None


class _Choice(Logged):
    message: _Message = _Message()
    text: str | None = None
    finish_reason: str | None = None
    error: Any = None  # OpenRouter's, beside half a reply


class _Incomplete(Logged):
    reason: str | None = None


class _ResponseBody(Logged):
    model: str | None = None
    choices: Sequence[_Choice] = ()
    output: Sequence[_Message] = ()
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    usage: dict[str, Any] | None = None
    error: _Error | str | None = None


class _Response(Logged):
    status_code: int = 200
    body: _ResponseBody | None = None


class BatchResult(Logged):
    """A line of a batch's output file, or of its error file."""

    custom_id: str
    response: _Response | None = None
    error: _Error | str | None = None

    @property
    def _body(self) -> _ResponseBody:
        return (self.response and self.response.body) or _ResponseBody()

    @property
    def model(self) -> str | None:
        return self._body.model

    @property
    def failure(self) -> str | None:
        error = self.error or self._body.error
        if isinstance(error, _Error):
            error = ": ".join(filter(None, (error.code, error.message)))
        if error or not self.response:
            return error or "there is no response"
        return None if self.response.status_code == 200 else f"HTTP {self.response.status_code}"

    def replies(self) -> list[LoggedReply]:
        body = self._body
        kept = {"custom_id": self.custom_id, "usage": body.usage}
        if body.choices:
            return [
                LoggedReply(
                    text=c.text or _text(c.message.content) or c.message.refusal or "",
                    thoughts=c.message.reasoning or c.message.reasoning_content or "",
                    finish_reason="error" if c.error else c.finish_reason,
                    metadata=kept,
                )
                for c in body.choices
            ]
        texts = [_text(item.content) for item in body.output if item.type == "message"]
        thoughts = [_text(i.content or i.summary) for i in body.output if i.type == "reasoning"]
        details = body.incomplete_details
        ending = (details.reason or "max_output_tokens") if details else body.status
        return [LoggedReply("\n\n".join(texts), "\n\n".join(thoughts), ending, kept)]


@dataclass(frozen=True)
class _Sent:
    file: str
    model: str | None
    asked: LoggedPrompt


_Entry = _Sent | tuple[Line, BatchResult]


def is_openai_batch(file: File) -> bool:
    first = first_object(file)
    return "custom_id" in first and not first.keys().isdisjoint({"body", "response", "error"})


def read_openai_batch(files: Sequence[File]) -> Iterator[Line]:
    return reconciled(_parts(files))


def _parts(files: Sequence[File]) -> Iterator[Line]:
    inputs = [file for file in files if "body" in first_object(file)]
    if not inputs:
        raise InputError(
            f"{files[0].name} is the output of an OpenAI Batch, which holds no prompts. Name the "
            "batch's input file too, as in: consensus ingest INPUT.jsonl OUTPUT.jsonl"
        )
    if len(inputs) == len(files):
        raise InputError(
            f"{files[0].name} is the input of an OpenAI Batch, which holds no replies. Name the "
            "batch's output file too, as in: consensus ingest INPUT.jsonl OUTPUT.jsonl"
        )
    unanswered = Counter[str]()
    with Spool[_Entry]() as by_id:
        for file in files:
            yield from _spooled(file, by_id, is_input=file in inputs)
        for group in map(list, by_id.groups()):
            requests = [entry for entry in group if isinstance(entry, _Sent)]
            results = [entry for entry in group if not isinstance(entry, _Sent)]
            unanswered.update(request.file for request in requests if not results)
            yield from _joined(requests, results)
    for file in files:
        file.notes = ["the prompts" if file in inputs else "the replies"]
        if left := unanswered[file.name]:
            file.notes.append(f"left out, as no output file has their replies: {left:,}")


def _spooled(file: File, by_id: Spool[_Entry], *, is_input: bool) -> Iterator[Line]:
    """Yields only the bad lines."""
    for line in read_objects(file):
        try:
            if line.fault:
                yield line
            elif is_input:
                request = BatchRequest.model_validate(line.fields)
                by_id.add(request.custom_id, _Sent(file.name, request.body.model, request.asked()))
            else:
                result = BatchResult.model_validate(line.fields)
                by_id.add(result.custom_id, (line.holding({}), result))
        except ValidationError as error:
            yield malformed(line, error, _KIND)
        except RecursionError:
            yield line.bad(None, "is nested too deeply; give the file as the tool wrote it")


def _joined(requests: list[_Sent], results: list[tuple[Line, BatchResult]]) -> Iterator[Line]:
    """The lines that share one `custom_id`."""
    if len(requests) > MAX_TRACES:
        cause = "is repeated all through the input files; give each request its own"
        yield from (line.bad("custom_id", cause) for line, _ in results)
        return
    done = {result.model for _, result in results if not result.failure and result.model}
    # A failure does not name its model, and a retry may have made it good.
    owed = [r for r in requests if not any(_is_version(model, r.model) for model in done)]
    for line, result in results:
        if result.failure and requests and not owed:
            continue
        matching = [r for r in requests if _is_version(result.model, r.model)]
        candidates = (owed if result.failure else matching) or requests
        if not candidates:
            yield line.bad("custom_id", "is in no input file; name this batch's input file too")
        elif any(other.asked != candidates[0].asked for other in candidates):
            cause = "has several prompts in the input files; ingest each batch by itself"
            yield line.bad("custom_id", cause)
        else:
            yield from _answered(line, candidates[0], result)
            owed = owed[1:] if result.failure else owed


def _is_version(answering: str | None, requested: str | None) -> bool:
    """`gpt-4o` answers as `gpt-4o-2024-08-06`, which `gpt-4o-mini` is not."""
    if not answering or not requested or not answering.startswith(requested):
        return False
    return not answering.removeprefix(requested).strip("-0123456789")


def _answered(line: Line, request: _Sent, result: BatchResult) -> Iterator[Line]:
    fields = request.asked.fields() | {"custom_id": result.custom_id}
    model = result.model or request.model or "unknown"
    if not request.asked.question:
        yield line.bad(None, "answers no prompt; only chat, responses and completions are read")
    elif result.failure:
        yield failed(line, fields, model, result.failure)
    else:
        traces = [reply.trace(model, request.asked.choices) for reply in result.replies()]
        yield from answered(line, fields, model, traces)
