"""The sentences of a question that a fact can come from."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reasoning_consensus.records.passages import Match, Part, Passage
from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.text.sentences import Span, spans_within

# A line that goes on in lower case was wrapped, and is no new sentence.
_LINE = re.compile(r"\S(?:[^\r\n]|(?<![.!?])\r?\n(?=[ \t]*+[a-z]+[ ,]))*+")
_MARKER = re.compile(r"(?:[-*•]|(?:(?i:premise) |\()?(?P<number>\d{1,4})[.):])[ \t]++")
_ASKS = re.compile(r"[?？؟]\s*\Z")
_ORDER = re.compile(r"(?:Calculate|Compute|Determine|Decide|Find|Explain|Show|Prove|Say|State)\b")
_SUPPOSED = re.compile(
    r"(?:If|Given that|Suppose|Assuming)(?: that)? ([^?]+?), (?:what|which|who|how|will|is|can)\b"
)
_WORD = re.compile(r"\w+|[-+=<>%$€£¬≠≤≥](?<!\w-)|(?<=\d)[.-](?=\d)")


@dataclass(frozen=True)
class Sentence:
    part: Part
    choice: str | None
    span: Span
    text: str
    number: int | None = None  # by which a trace cites it, as in "premise 3"

    @cached_property
    def spelling(self) -> str:
        return spelling(self.text)

    def passage(self, match: Match) -> Passage:
        return Passage(
            part=self.part, choice=self.choice, span=self.span, text=self.text, match=match
        )


def spelling(text: str) -> str:
    """Equal for a sentence and its quotation: case, spacing and punctuation are left out."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def source_sentences(question: Question) -> Iterator[Sentence]:
    """What the question gives and what its choices offer. What it asks is no source."""
    context, text = question.context or "", question.text
    for number, span in _numbered(context):
        if not _ASKS.search(said := context[slice(*span)]):
            yield Sentence("context", None, span, said, number)

    numbered = list(_numbered(text))
    asked = {s for _, s in numbered if _ASKS.search(text, *s) or _ORDER.match(text, *s)}
    asked = asked or {span for _, span in numbered[-1:]}  # a statement to judge or to complete
    for number, span in numbered:
        if span in asked:
            if not (supposed := _SUPPOSED.match(text, *span)):
                continue
            span = supposed.span(1)
        yield Sentence("question", None, span, text[slice(*span)], None if context else number)

    for letter, choice in lettered(question.choices).items():
        for span in sentence_spans(choice):
            yield Sentence("choice", letter, span, choice[slice(*span)])


def sentence_spans(text: str) -> Iterator[Span]:
    return (span for _, span in _numbered(text))


def _numbered(text: str) -> Iterator[tuple[int, Span]]:
    """A sentence goes by its line's written number, or its line, or its place in a lone line."""
    lines = list(_LINE.finditer(text))
    for place, line in enumerate(lines, start=1):
        marker = _MARKER.match(text, *line.span())
        start, end = marker.end() if marker else line.start(), line.start() + len(line[0].rstrip())
        written = marker and marker["number"]
        for index, span in enumerate(spans_within(text, start, end) if start < end else (), 1):
            yield int(written or (place if len(lines) > 1 else index)), span
