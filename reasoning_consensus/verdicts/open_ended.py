"""Whether a question's verdicts are compared by meaning: as a line says, or as is evident."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reasoning_consensus.records.evidence import GIVEN, Evidence, Trace
from reasoning_consensus.verdicts import asked
from reasoning_consensus.verdicts.keys import answer_key
from reasoning_consensus.verdicts.positions import (
    in_full,
    prose_words,
    read_conclusion,
    states_position,
    without_lead,
)
from reasoning_consensus.verdicts.reading import find_verdicts, read_verdict

_REPLIES = ("yes", "no")  # values, whatever reasons follow them

# Words that a verdict needs to count as a sentence. "The law of conservation of energy" has six.
_SENTENCE, _WITH_VERB, _WHEN_INVITED = 7, 4, 3

_VERB = re.compile(r"\b(?:is|are|was|were|should|must|ought|would|will|can|cannot|has|have)\b")
_INVITES_OPINION = re.compile(
    r"\b(?:should|ought|why|recommend|advise|propose|suggest|your (?:view|opinion)|do you think"
    r"|discuss|argue"
    r"|best (?:way|approach|policy|strategy|course)|(?:how|what) (?:can|could|might))\b",
    re.IGNORECASE,
)


def is_evidently_open(evidence: Evidence) -> bool:
    """Most of what its traces conclude is prose, and nothing suggests a single right value."""
    question, traces = evidence.question, evidence.traces
    if question.choices or asked.a_figure(question.text):
        return False
    is_invited = bool(_INVITES_OPINION.search(question.text))
    if evidence.gold and not _is_sentence(evidence.gold, is_invited):
        return False
    if is_invited:
        said = [
            t.verdict if t.verdict_key in _REPLIES else with_position(t).verdict for t in traces
        ]
        return _mostly_sentences(said, is_invited)
    # A closing sentence may only be a value in words, as in "So the capital is Canberra".
    said = [None if _is_in_closing(t) else t.verdict or _given_conclusion(t) for t in traces]
    if any(said):
        return _mostly_sentences(said, is_invited)
    drawn = sum(not t.verdict and bool(read_conclusion(t.text, only_drawn=True)) for t in traces)
    return drawn > max(1, len(traces) / 2)


def with_position(trace: Trace) -> Trace:
    """Its verdict becomes its position: the whole of what it states, or else its conclusion."""
    if trace.cut_off:
        return trace
    verdict = trace.verdict
    if not (verdict and trace.verdict_key) or _is_in_closing(trace):
        verdict = _given_conclusion(trace) or read_conclusion(trace.text)
    elif _was_read(trace) and verdict == read_verdict(trace.text, ()):
        verdict = in_full(trace.text, verdict)
    if not verdict:
        return trace
    return replace(trace, verdict=verdict, verdict_key=answer_key(verdict, ()))


def _was_read(trace: Trace) -> bool:
    return bool(trace.sampling) or not trace.verdict_given


def _is_in_closing(trace: Trace) -> bool:
    """Its verdict was picked out of its last sentence, the whole of which is its position."""
    return bool(trace.verdict) and _was_read(trace) and not find_verdicts(trace.text, ()).statements


def _given_conclusion(trace: Trace) -> str | None:
    if not (trace.dag and trace.extraction and trace.extraction.extractor == GIVEN):
        return None
    text = trace.dag.conclusion.text.strip()
    return without_lead(text) if states_position(without_lead(text)) else None


def _mostly_sentences(said: Sequence[str | None], is_invited: bool) -> bool:
    verdicts = [verdict for verdict in said if verdict]
    return 2 * sum(_is_sentence(verdict, is_invited) for verdict in verdicts) > len(verdicts)


def _is_sentence(text: str, is_invited: bool) -> bool:
    needed = _WHEN_INVITED if is_invited else _WITH_VERB if _VERB.search(text) else _SENTENCE
    return prose_words(text) >= needed
