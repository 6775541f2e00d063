"""A chat completion as vLLM, llama.cpp, Ollama and hosted APIs send it, and where they differ."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from reasoning_consensus.llm.chat import Reply, Request, read_json, with_value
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


_Tokens = Annotated[int, Field(ge=0, lt=2**31)]


class _Details(BaseModel):
    reasoning_tokens: _Tokens | None = None


class Billed(BaseModel):
    prompt_tokens: _Tokens | None = None
    completion_tokens: _Tokens | None = None  # with the thinking, which is billed alike
    total_tokens: _Tokens | None = None
    completion_tokens_details: _Details | None = None
    cost: float | None = Field(default=None, ge=0, lt=1e6)  # OpenRouter's, in dollars

    @field_validator("cost", mode="before")
    @classmethod
    def _in_all(cls, cost: object) -> object:
        return cost.get("total_cost") if isinstance(cost, dict) else cost  # Perplexity itemises it

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_unknown(cls, value: object, read: ValidatorFunctionWrapHandler) -> object:
        """A reply that was paid for is not lost over its bill."""
        try:
            return read(value)
        except ValidationError:
            return None

    @model_validator(mode="after")
    def _counts_thinking(self) -> Self:
        """Most servers count it in `completion_tokens`, and Gemini only in `total_tokens`."""
        written = self.completion_tokens or 0
        thought = (self.completion_tokens_details or _Details()).reasoning_tokens or 0
        if self.total_tokens and self.prompt_tokens:
            self.completion_tokens = max(written, self.total_tokens - self.prompt_tokens)
        elif thought > written:  # so it cannot be among them
            self.completion_tokens = written + thought
        return self


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Billed | None = None
    system_fingerprint: str | None = None
    _sent: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _error_cuts_off(cls, body: object) -> object:
        """An error at the top counts as one beside the reply."""
        match body:
            case {"error": error, "choices": [dict(choice), *_], **rest} if error:
                return {**rest, "choices": [choice | {"error": error}]}
            case {"error": error, **rest} if error:
                return {**rest, "choices": [{"error": error}]}
        return body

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
