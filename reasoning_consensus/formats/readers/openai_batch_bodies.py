"""The lines of a batch to /v1/chat/completions, /v1/responses or /v1/completions."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import ConfigDict

from reasoning_consensus.formats.readers.log_parts import Asked, Logged, Reply, attachment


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


class Request(Logged):
    custom_id: str
    url: str = ""
    body: _RequestBody

    def asked(self) -> Asked:
        body = self.body
        if self.url.endswith(("/embeddings", "/moderations")):
            return Asked("")
        given = body.messages or body.input or (body.prompt if isinstance(body.prompt, str) else "")
        messages = [_Message(role="user", content=given)] if isinstance(given, str) else given
        turns = [(message.role, _text(message.content)) for message in messages if message.role]
        return Asked.in_chat([("system", body.instructions or ""), *turns]).with_listed_choices()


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


class Result(Logged):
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

    def replies(self) -> list[Reply]:
        body = self._body
        kept = {"custom_id": self.custom_id, "usage": body.usage}
        if body.choices:
            return [
                Reply(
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
        return [Reply("\n\n".join(texts), "\n\n".join(thoughts), ending, kept)]
