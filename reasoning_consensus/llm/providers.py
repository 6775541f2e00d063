"""The chat protocol as vLLM, llama.cpp, Ollama and hosted APIs speak it, and where they differ."""

import re
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from reasoning_consensus.config.models import Model
from reasoning_consensus.llm.chat import Reply, Request, defused, read_json, with_value
from reasoning_consensus.records.endings import CutOff, cut_off_by

# Some templates open the thinking in the prompt, and a reply that was cut off never closes it.
_THINKING = re.compile(r"\s*+(?:<think>)?(.*?)</think>|\s*+<think>(.*)", re.DOTALL)
_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|maximum model length|max_model_len|prompt is too long"
    r"|input token count|too many tokens",
    re.IGNORECASE,
)
_SMALLEST_CONTEXT = 1_000  # tokens; a lower count cannot come from a cut


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None  # vLLM and Ollama
    reasoning_content: str | None = None  # llama.cpp
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None  # OpenRouter's, beside half a reply

    @property
    def cut_off(self) -> CutOff | None:
        return cut_off_by(self.finish_reason) or (CutOff.FAULT if self.error else None)

    @model_validator(mode="after")
    def _has_message(self) -> Self:
        """Gemini's filter leaves none."""
        if "message" not in self.model_fields_set and not self.cut_off:
            raise ValueError("there is no message")
        return self


class Billed(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**31)
    cost: float | None = Field(default=None, ge=0, lt=1e6)  # OpenRouter's, in dollars


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Billed | None = None
    system_fingerprint: str | None = None
    _sent: dict[str, Any] = {}

    @classmethod
    def read(cls, response: bytes, sent: dict[str, Any]) -> Self:
        completion = cls.model_validate(read_json(response))
        completion._sent = sent
        return completion

    @property
    def is_from_ollama(self) -> bool:
        return self.system_fingerprint == "fp_ollama"

    def reply(self, request: Request) -> Reply:
        choice = self.choices[0]
        message = choice.message
        text = message.content or message.refusal or ""
        thoughts = message.reasoning or message.reasoning_content or ""
        is_json = request.schema and text.lstrip().startswith("{")  # it may quote a tag
        if not (thoughts or is_json) and (inline := _THINKING.match(text)):
            thoughts, text = inline[1] or inline[2] or "", text[inline.end() :]
        reply = Reply(
            text=text.strip(), thoughts=thoughts.strip(), cut_off=choice.cut_off, sent=self._sent
        )
        return with_value(reply, request.schema, request.optional) if request.schema else reply


def request_body(model: Model, request: Request, limit_key: str | None) -> dict[str, Any]:
    """`limit_key` names the token limit. With none, the reply may fill what the prompt leaves."""
    body: dict[str, Any] = {
        "model": model.model,
        "messages": [{"role": "user", "content": defused(request.prompt)}],
        "temperature": model.temperature,
        "seed": request.seed,
    }
    if limit_key:
        body[limit_key] = model.max_tokens
    if request.schema:
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return {key: value for key, value in (body | model.extra_body).items() if value != "omit"}


def says_too_long(message: str) -> bool:
    return bool(_OVERFLOW.search(message))


def fewest_tokens(prompt: str) -> int:
    """Every word takes a token at least."""
    return len(re.findall(r"(?<!\S)\S*?\w", prompt))


def was_cut(prompt: str, usage: Billed, context: int | None) -> bool:
    """Ollama drops part of a long prompt with no error, and only its count of tokens shows it."""
    counted = usage.prompt_tokens or 0
    fills_context = context and counted >= context - 1
    return bool(fills_context) or _SMALLEST_CONTEXT <= counted < fewest_tokens(prompt)


def overran(usage: Billed, context: int | None) -> bool:
    """Ollama also writes on past its context, forgetting the prompt as it goes."""
    return bool(context and (usage.prompt_tokens or 0) + (usage.completion_tokens or 0) > context)
