"""The part of a trace that holds its reasoning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reasoning_consensus.text.masking import mask
from reasoning_consensus.verdicts.json_fields import find_field

Span = tuple[int, int]

_REASONING_FIELDS = (
    "reasoning|rationale|explanation|analysis|thoughts?|thinking|chain.of.thought|solution|steps"
)
_TAG = re.compile(
    r"</?(?:think(?:ing)?|thoughts?|reasoning|analysis|scratchpad|step|solution|explanation"
    r"|reflection|output|(?:final_)?answer|p|br|ul|ol|li)(?: [^<>\n]{1,40})?/?>|<\|\w{1,30}\|>",
    re.IGNORECASE,
)
_LIST_PUNCTUATION = re.compile(r'\A\[\s*+"|(?<!\\)"\s*+(?:,\s*+"|\]\Z)')


@dataclass(frozen=True)
class Passage:
    text: str
    offsets: Sequence[int]  # where each character starts in the trace, then where the last ends

    @cached_property
    def masked(self) -> str:
        return mask(self.text)

    def in_trace(self, span: Span) -> Span:
        return self.offsets[span[0]], self.offsets[span[1]]


def reasoning_passage(trace: str) -> Passage:
    """A JSON reply's reasoning field, or else the whole trace, with its tags blanked out."""
    if field := find_field(trace, _REASONING_FIELDS):
        text = field.value if field.is_string else _LIST_PUNCTUATION.sub(_blank, field.value)
        return Passage(_TAG.sub(_blank, text).rstrip(), field.offsets)
    if answer := find_field(trace, "(?:final.?)?answer|verdict"):
        before_object = trace[: max(0, trace.rfind("{", 0, answer.span[0]))]
        trace = before_object.rstrip().removesuffix("json").rstrip("`")
    return whole_passage(trace)


def whole_passage(trace: str) -> Passage:
    return Passage(_TAG.sub(_blank, trace).rstrip(), range(len(trace) + 1))


def _blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])
