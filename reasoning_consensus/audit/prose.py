"""A result as a few paragraphs of plain text, for where a model's reply is expected."""

import re
from collections import Counter
from collections.abc import Iterator

from reasoning_consensus.audit.brief import Brief
from reasoning_consensus.audit.narrative import Narrative, narrate
from reasoning_consensus.audit.outline import Outline
from reasoning_consensus.audit.wording import count
from reasoning_consensus.records.results import QuestionResult

_COMMON_OPENING = re.compile(
    r"(?:The|An|This|That|These|There|It|Its|Each|Every|All|No|We)(?= [a-z])"
)


def in_prose(result: QuestionResult) -> str:
    """It ends on a line with the answer alone, which is where programs look for one."""
    return "\n\n".join(filter(None, _paragraphs(result, narrate(result))))


def _paragraphs(result: QuestionResult, told: Narrative) -> Iterator[str | None]:
    best = result.consensus
    if not best:
        reasons = Counter(discard.reason for discard in result.discarded).most_common(3)
        discards = (f"{count(traces, 'trace')}: {reason}." for reason, traces in reasons)
        yield " ".join(["The models reached no answer.", *told.cautions, *discards])
        return
    confidence = [f"The confidence is {told.confidence}."] if told.confidence else []
    yield " ".join(
        [_closed(f"The answer is {told.headline}"), f"It has {told.brief.support}.", *confidence]
    )
    yield _argument(result, told.brief.proofs[best.label])
    yield _dispute(told.brief)
    yield " ".join(filter(None, [*told.cautions, *told.grounds, told.unaltered]))
    yield f"Answer: {best.label}"


def _argument(result: QuestionResult, proof: Outline) -> str | None:
    if not proof.lines:
        return proof.remark
    *sentences, last = (_closed(line.text) for line in proof.lines)
    inferred = {claim.id for claim in result.claims if claim.type == "Reasoning"}
    if sentences and proof.lines[-1].claim in inferred:
        opening = _COMMON_OPENING.match(last)
        last = "Therefore, " + (last[0].lower() + last[1:] if opening else last)
    between = "\n" if any("\n" in line.text for line in proof.lines) else " "
    return f"This is the most typical argument, {proof.makers}. " + between.join([*sentences, last])


def _dispute(brief: Brief) -> str:
    rivals = [f"{rival.name}, with {rival.support}" for rival in brief.rivals if rival.is_serious]
    dissent = f"Other traces answer {'; or '.join(rivals)}. " if rivals else ""
    for point in brief.disputes:
        if point.is_main:
            ours, theirs = (f'"{side.text}" ({side.held})' for side in point.sides)
            return f"{dissent}The main dispute is {ours} against {theirs}."
    return dissent + (brief.no_dispute or "") if brief.rivals else "No trace disputes this answer."


def _closed(sentence: str) -> str:
    return (
        sentence if "\n" in sentence or re.search(r"[.!?。][\"')]*$", sentence) else f"{sentence}."
    )
