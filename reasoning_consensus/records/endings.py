"""Why a reply ended before its writer had finished, whatever its server calls that."""

import re
from collections.abc import Mapping
from enum import StrEnum


class CutOff(StrEnum):
    """Each value is the reason given for discarding such a reply."""

    LIMIT = "cut off at the token limit"
    LOOP = "cut off for repeating itself"
    FILTER = "cut off by a content filter"
    FAULT = "cut off by a fault of the server"

    @property
    def may_follow_verdict(self) -> bool:
        """A model that runs on, perhaps long after its answer, is stopped in these ways."""
        return self in (CutOff.LIMIT, CutOff.LOOP)


_FINISH_REASONS = {
    "length": CutOff.LIMIT,
    "max_tokens": CutOff.LIMIT,  # Anthropic, Gemini and inspect_ai
    "max_output_tokens": CutOff.LIMIT,  # OpenAI's Responses
    "incomplete": CutOff.LIMIT,  # its status for that, where a script kept no reason
    "model_length": CutOff.LIMIT,  # Mistral and inspect_ai
    "model_context_window_exceeded": CutOff.LIMIT,  # Anthropic
    "repetition": CutOff.LOOP,  # vLLM
    "content_filter": CutOff.FILTER,
    "refusal": CutOff.FILTER,  # Anthropic
    "content_filtered": CutOff.FILTER,  # Bedrock, as is the next
    "guardrail_intervened": CutOff.FILTER,
    "safety": CutOff.FILTER,  # Gemini, as are the next four
    "recitation": CutOff.FILTER,
    "blocklist": CutOff.FILTER,
    "prohibited_content": CutOff.FILTER,
    "spii": CutOff.FILTER,
    "error_toxic": CutOff.FILTER,  # Cohere
    "sensitive": CutOff.FILTER,  # Z.ai, as is the next
    "network_error": CutOff.FAULT,
    "error": CutOff.FAULT,  # OpenRouter and vLLM
    "abort": CutOff.FAULT,  # vLLM
    "aborted": CutOff.FAULT,  # DeepSeek, as is the next
    "insufficient_system_resource": CutOff.FAULT,
    "timeout": CutOff.FAULT,  # Cohere
    "canceled": CutOff.FAULT,
    "cancelled": CutOff.FAULT,  # a status of OpenAI's Responses, as is the next
    "failed": CutOff.FAULT,
}


def cut_off_by(finish_reason: object) -> CutOff | None:
    """None for a reply that is finished. Servers have too many words for that to list them."""
    if isinstance(finish_reason, Mapping):  # SGLang's {"type": "abort"}
        finish_reason = finish_reason.get("type")
    # Gemini gives "content_filter: RECITATION", and Python prints an enum "FinishReason.SAFETY".
    name = str(finish_reason).partition(":")[0].rpartition(".")[2]
    return _FINISH_REASONS.get(re.sub("[ -]", "_", name.strip().lower()))
