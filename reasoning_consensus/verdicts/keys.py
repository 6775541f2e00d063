"""When two verdicts are the same answer: each gets a key, and equal keys agree."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.verdicts.answers import Answers, Said
from reasoning_consensus.verdicts.values import value_of

_DRESSED_LETTER = re.compile(
    r"(?:(?:option|choice) )?\(?(?P<letter>[a-z]{1,2})(?:[).:]\s*(?P<text>.*))?", re.DOTALL
)


def answer_key(verdict: str | None, choices: Sequence[str]) -> str | None:
    """A choice's letter or, with no choices, a value's key while it has no rival that differs
    only in its unit or name; see `with_keys`. None if it names no answer."""
    if not (verdict and verdict.strip()):
        return None
    return _choice_key(verdict.strip(), lettered(choices)) if choices else value_of(verdict).figure


def with_keys(evidence: Evidence) -> Evidence:
    """The evidence with each free-form verdict keyed among the others, and then the gold answer."""
    if evidence.question.choices:
        return evidence
    said = {t.id: Said(t.verdict, t.text) for t in evidence.traces if t.verdict and t.verdict_key}
    answers = Answers(evidence.question.text, said.values())
    traces = tuple(
        replace(trace, verdict_key=answers.key(said[trace.id])) if trace.id in said else trace
        for trace in evidence.traces
    )
    gold_key = evidence.gold_key and evidence.gold and answers.gold_key(evidence.gold)
    return replace(evidence, traces=traces, gold_key=gold_key)


def may_agree(one: str, other: str) -> bool:
    """Whether two keys or verdicts are one value but for its case, unit or name."""
    return not _meanings(one).isdisjoint(_meanings(other))


def _meanings(text: str) -> set[str]:
    values = value_of(text), value_of(text.casefold())
    return {meaning for value in values for meaning in (value.figure, value.exact)}


def _choice_key(written: str, choices: dict[str, str]) -> str | None:
    if written in choices:
        return written
    for key, choice in choices.items():
        if choice.strip() == written:
            return key
    folded = _fold(written)
    if alike := [key for key, choice in choices.items() if _fold(choice) == folded]:
        return alike[0] if len(alike) == 1 else None
    dressed = _DRESSED_LETTER.fullmatch(folded)
    if dressed and (key := dressed["letter"].upper()) in choices:
        return key if dressed["text"] in (None, "", _fold(choices[key])) else None
    return _choice_key(bare, choices) if (bare := written.strip("* 。")) != written else None


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).removesuffix(".")
