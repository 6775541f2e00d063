"""A request of OpenAI's chat protocol, read as a question. What it cannot honour, it refuses."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from reasoning_consensus.api.problems import UnknownModel
from reasoning_consensus.errors import FieldError
from reasoning_consensus.records.terms import Terms

MODEL = "consensus"

# Ours, which a client sends as `extra_body`.
_OWN = ("choices", "collection", "open_ended", *Terms.model_fields)
# These tune how one reply is drawn. Each model of the panel has its own, and many clients send
# them unasked, so they are accepted, and named in the reply.
_TUNING = {
    *("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty"),
    *("reasoning_effort", "verbosity"),
}
# These ask nothing of the reply.
_BOOKKEEPING = {
    *("user", "metadata", "store", "service_tier", "safety_identifier"),
    *("prompt_cache_key", "prompt_cache_retention", "parallel_tool_calls"),
}
# Any other field is refused, unless it only spells out the default.
_DEFAULTS: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "tool_choice": ("none", "auto"),
    "response_format": ({"type": "text"},),
    "modalities": (["text"],),
}


class ContentPart(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None
    tool_calls: list[Any] | None = None
    function_call: Any = None

    def text(self, place: str) -> str:
        if self.role in ("tool", "function") or self.tool_calls or self.function_call:
            raise FieldError(place, "the panel has no tools; leave out their calls and results")
        if not isinstance(self.content, list):
            return self.content or ""
        for part in self.content:
            if part.type != "text":
                raise FieldError(
                    f"{place}.content", f"the panel reads only text, and no {part.type[:40]}"
                )
        return "\n".join(part.text for part in self.content)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    model: str
    messages: Annotated[list[ChatMessage], Field(min_length=1)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stop: str | Annotated[list[str], Field(max_length=16)] | None = None

    @property
    def ignored(self) -> list[str]:
        return sorted(self._stated.keys() & _TUNING)

    @property
    def _stated(self) -> dict[str, object]:
        return {
            name: value for name, value in (self.model_extra or {}).items() if value is not None
        }

    def submission(self) -> dict[str, object]:
        """The last user message is the question, and the earlier messages are its context."""
        require_model(self.model)
        for name, value in self._stated.items():
            is_taken = name in _OWN or name in _TUNING or name in _BOOKKEEPING
            if value and not is_taken and value not in _DEFAULTS.get(name, ()):
                raise FieldError(name[:80], "the panel cannot honour this; leave it out")

        texts = [message.text(f"messages[{n}]") for n, message in enumerate(self.messages)]
        roles = [message.role for message in self.messages]
        asked = max((n for n, role in enumerate(roles) if role == "user"), default=None)
        if asked is None or not texts[asked].strip() or "assistant" in roles[asked:]:
            raise FieldError("messages", "should end on a user's message, which is the question")
        is_talk = {"user", "assistant"} & {*roles[:asked]}
        context = (
            f"{role.capitalize()}: {text}" if is_talk else text
            for n, (role, text) in enumerate(zip(roles, texts, strict=True))
            if n != asked and text.strip()
        )
        own = {name: value for name, value in self._stated.items() if name in _OWN}
        return {"question": texts[asked], "context": "\n\n".join(context), **own}


def require_model(name: str) -> None:
    if name != MODEL:
        raise UnknownModel(f"There is no model {name[:80]!r}. The panel is the model {MODEL!r}.")
