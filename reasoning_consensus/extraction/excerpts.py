"""The part of a trace that holds its reasoning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reasoning_consensus.text.replies import blank, without_marks, without_thinking
from reasoning_consensus.text.sentences import Span, mask
from reasoning_consensus.verdicts.json_fields import find_field

ARGUES = 5  # claims; with fewer, a reply only sums up, and the reasons are in the thinking

_REASONING_FIELDS = (
    "reasoning|rationale|explanation|analysis|thoughts?|thinking|chain.of.thought|solution|steps"
)
_LIST_PUNCTUATION = re.compile(r'\A\[\s*+"|(?<!\\)"\s*+(?:,\s*+"|\]\Z)')


@dataclass(frozen=True)
class Excerpt:
    text: str
    offsets: Sequence[int]  # where each character starts in the trace, then where the last ends

    @cached_property
    def masked(self) -> str:
        return mask(self.text)

    def in_trace(self, span: Span) -> Span:
        return self.offsets[span[0]], self.offsets[span[1]]


def reply_passage(trace: str) -> Excerpt | None:
    """What a model said after it had thought, if it did think first. Where that ARGUES, it is the
    model's own account of what its thinking found, without the false starts."""
    reply, start = without_thinking(trace)
    return reasoning_passage(reply) if start else None


def reasoning_passage(trace: str) -> Excerpt:
    """A JSON reply's reasoning field, or else the whole trace, with its tags blanked out."""
    if field := find_field(trace, _REASONING_FIELDS):
        text = field.value if field.is_string else _LIST_PUNCTUATION.sub(blank, field.value)
        return Excerpt(without_marks(text).rstrip(), field.offsets)
    if answer := find_field(trace, "(?:final.?)?answer|verdict"):
        before_object = trace[: max(0, trace.rfind("{", 0, answer.span[0]))]
        trace = before_object.rstrip().removesuffix("json").rstrip("`")
    return whole_passage(trace)


def whole_passage(trace: str) -> Excerpt:
    return Excerpt(without_marks(trace).rstrip(), range(len(trace) + 1))
