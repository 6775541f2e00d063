"""A question as an agent is told of it: how its work stands, and the first screen of its result."""

from typing import TypeVar

from pydantic import BaseModel, Field

from reasoning_consensus.api.agents.quoting import Excerpt, Quoting
from reasoning_consensus.audit.brief import Point, Rival
from reasoning_consensus.audit.narrative import narrate
from reasoning_consensus.audit.outline import ProofLine
from reasoning_consensus.records.costs import Usage
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.results import QuestionResult, Status
from reasoning_consensus.records.status import QuestionState

MAX_STEPS, MAX_RIVALS, MAX_DISPUTES, MAX_REMARKS = 12, 3, 3, 6

_T = TypeVar("_T")

_NEXT: dict[Status, str] = {
    "pending": "The work goes on. Call `show` with this id to wait for it.",
    "failed": "The work was given up, for the reason in `data.cause`. Once that is mended, ask "
    "again or run `consensus retry`: what was paid for is kept.",
    "waiting": "The question has no traces. Give it some with `consensus ingest`.",
}
_HELD_UP = (
    "The work is held up, for the reason in `data.cause`, and goes on once that is mended. "
    "Call `show` with this id later."
)


class DigestStep(BaseModel):
    step: int
    claim: Excerpt
    text: Excerpt
    note: Excerpt = Field(description="How many traces hold it, and what it rests on.")


class DigestSide(BaseModel):
    claim: Excerpt
    text: Excerpt
    held: Excerpt = Field(description="By how many traces, of which answers.")


class DigestRival(BaseModel):
    answer: Excerpt
    support: Excerpt
    departure: Excerpt | None = Field(None, description="Where one of its traces goes wrong.")


class DigestData(BaseModel):
    """All but the first four come with a result. What is empty is left out."""

    question_id: Excerpt
    collection: Excerpt
    question: Excerpt
    cause: Excerpt | None = Field(None, description="Why the work has failed, or is held up.")
    answer: Excerpt | None = Field(None, description="The consensus, if there is one.")
    answer_text: Excerpt | None = None
    share: float | None = Field(None, description="Its part of the vote. It is no probability.")
    confidence: float | None = Field(None, description="That it is right, once calibrated.")
    support: Excerpt | None = None
    remarks: list[Excerpt] | None = Field(None, description="Cautions, and why the answer won.")
    proof: list[DigestStep] | None = Field(None, description="The most typical argument for it.")
    checks: list[Excerpt] | None = Field(None, description="The proof's doubtful steps.")
    rivals: list[DigestRival] | None = None
    disputes: list[list[DigestSide]] | None = Field(
        None, description="Unsettled pairs of claims that contradict each other."
    )


class Digest(Quoting):
    id: str = Field(description="The question's uid, for `show` and for queries.")
    status: Status
    stage: Stage | None = Field(None, description="The one under way, or the one that failed.")
    next: str | None = Field(None, description="What to do, unless it is done.")
    revision: int = Field(description="Of the result, which is 0 until there is one.")
    usage: Usage | None = Field(None, description="Of all work on the question, if it cost any.")
    reused: bool | None = Field(None, description="It was answered already, so this was free.")
    url: str | None = Field(None, description="Of its audit page, over HTTP.")
    left_out: dict[str, int] | None = Field(None, description="The items cut from each list.")
    data: DigestData


def digest(state: QuestionState, result: QuestionResult | None, cause: str | None) -> Digest:
    left_out: dict[str, int] = {}
    advice = _HELD_UP if cause and state.status == "pending" else _NEXT.get(state.status)
    if advice and result:
        advice += " The result here is an earlier one."
    return Digest(
        id=state.uid,
        status=state.status,
        stage=state.stage,
        next=advice,
        revision=result.revision if result else 0,
        usage=result.usage if result and result.usage.requests else None,
        data=DigestData.model_validate(
            {"question_id": state.id, "collection": state.collection, "question": state.question}
            | {"cause": cause}
            | (_outcome(result, left_out) if result else {})
        ),
        left_out=left_out or None,
    )


def _outcome(result: QuestionResult, left_out: dict[str, int]) -> dict[str, object]:
    def first(name: str, most: int, items: list[_T]) -> dict[str, object]:
        if len(items) > most:
            left_out[name] = len(items) - most
        return {name: items[:most] or None}

    told, best = narrate(result), result.consensus
    brief = told.brief
    outline = brief.proofs[best.label] if best else None
    discards = dict.fromkeys(f"A trace was left out: {d.reason}." for d in result.discarded)
    remarks = [*told.cautions, told.unaltered, *told.grounds, outline and outline.remark]
    remarks += [brief.no_dispute if brief.rivals else None, *discards]
    unsettled = [p for p, d in zip(brief.disputes, result.disputes, strict=True) if not d.settled]
    unsettled.sort(key=lambda point: not point.is_main)
    return {
        **result.model_dump(include={"answer", "answer_text", "confidence"}),
        "share": best and round(best.share, 3),
        "support": brief.support,
        "checks": [check.sentence for check in brief.checks] or None,
        **first("remarks", MAX_REMARKS, [*filter(None, remarks)]),
        **first("proof", MAX_STEPS, [*map(_step, outline.lines)] if outline else []),
        **first("rivals", MAX_RIVALS, [*map(_rival, brief.rivals)]),
        **first("disputes", MAX_DISPUTES, [*map(_sides, unsettled)]),
    }


def _step(line: ProofLine) -> DigestStep:
    note = "; ".join([line.note, *line.warnings])
    return DigestStep(step=line.number, claim=line.claim, text=line.text, note=note)


def _rival(rival: Rival) -> DigestRival:
    found = (f"{parting.sentence} {parting.text}" for parting in rival.partings if parting.text)
    return DigestRival(answer=rival.name, support=rival.support, departure=next(found, None))


def _sides(point: Point) -> list[DigestSide]:
    return [DigestSide(claim=side.claim, text=side.text, held=side.held) for side in point.sides]
