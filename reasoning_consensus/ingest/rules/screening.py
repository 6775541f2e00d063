"""Drop loops, headings, and the echoes that only a sentence's surroundings give away."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reasoning_consensus.ingest.rules.clauses import Clause
from reasoning_consensus.ingest.rules.passages import Passage
from reasoning_consensus.ingest.rules.roles import Role
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.text.words import has_verb

_HEADING = re.compile(r"#{1,6} .*+|\*\*(?:Step \d|[^*\d])++\*\*")


def without_loops(spans: Iterable[Span], text: str) -> Iterator[Span]:
    """Skip a sentence from its third time on. The second may be where a verdict is settled."""
    times = Counter[str]()
    for start, end in spans:
        times[text[start:end]] += 1
        if times[text[start:end]] <= 2:
            yield start, end


def screen(
    sentences: Iterable[list[Clause]],
    passage: Passage,
    verdict_spans: Sequence[Span],
    key: str,
    choices: Sequence[str],
) -> Iterator[list[Clause]]:
    """Drop what copies out a choice, and mark what spells out the verdict `key` as a verdict.

    `verdict_spans` are the places in the trace that give that verdict.
    """
    listed = {_bare(f"{letter} {choice}") for letter, choice in lettered(choices).items()}
    chosen = _bare(f"{key} {lettered(choices).get(key, '')}")
    after_verdict = False
    for sentence in sentences:
        start = min(clause.span[0] for clause in sentence)
        end = max(clause.span[1] for clause in sentence)
        written = passage.text[start:end]
        words = _bare(written)
        if not any(clause.role is Role.VERDICT for clause in sentence):
            first, middle = passage.in_trace((start, (start + end) // 2))
            is_inside = any(low <= first and middle < high for low, high in verdict_spans)
            if is_inside and (written.rstrip("*").endswith(":") or words == " answer "):
                continue  # it leads in to the verdict
            if is_inside or (after_verdict and words in chosen):
                sentence = [replace(sentence[0], span=(start, end), role=Role.VERDICT)]
            elif (
                words in listed
                or _is_cut_off_repeat(passage.text, start, end)
                or (sentence[0].role is Role.CLAIM and _is_heading(written))
            ):
                continue
        after_verdict = sentence[-1].role is Role.VERDICT
        yield sentence


def _is_heading(written: str) -> bool:
    return bool(_HEADING.fullmatch(written)) and not has_verb(written)


def _is_cut_off_repeat(text: str, start: int, end: int) -> bool:
    """A loop that meets the token limit ends partway through a sentence given before."""
    return end == len(text) and text[start:end] in text[:start]


def _bare(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
