"""A result's first screen: what the models agree on, what they dispute, and what to check."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from pydantic import BaseModel, Field

from reasoning_consensus.audit.outline import Outline, outlines
from reasoning_consensus.audit.wording import answer_name, count, if_rejected, models, percent
from reasoning_consensus.records.results import (
    Answer,
    Claim,
    Departure,
    DepartureSign,
    Dispute,
    Result,
)
from reasoning_consensus.text.words import terms

_CHECKS = 3
_SERIOUS = 0.2  # a rival's share
_MOST_RIVALS = 3

_SIGNS: dict[DepartureSign, str] = {
    "arithmetic": "makes a slip in arithmetic",
    "source": "goes against the question",
    "dispute": "seems to contradict the winning side",
    "figure": "first reaches a figure that no winning trace has",
    "ruling": "first takes a stand on the choices",
    "inference": "first infers something that no winning trace does",
}


class Stand(BaseModel):
    claim: str
    text: str
    held: str = Field(description='As "6 traces, F".')
    rejected: bool


class Point(BaseModel):
    """A dispute, in words."""

    sides: list[Stand]
    is_main: bool = Field(
        description="The winning side's first, or its first with a serious rival."
    )
    note: str | None


class Misstep(BaseModel):
    """A departure, in words."""

    trace: str
    sentence: str
    claim: str | None
    text: str | None
    instead: str | None = Field(description="What the winning side says in its place.")


class Rival(BaseModel):
    label: str
    name: str
    support: str
    is_serious: bool = Field(description="It belongs on the first screen.")
    partings: list[Misstep] = Field(description="One for each of its traces, the clearest first.")


class ToCheck(BaseModel):
    claim: str
    sentence: str


class Brief(BaseModel):
    support: str | None = Field(description="How firm the consensus is.")
    proofs: dict[str, Outline] = Field(description="By answer.")
    disputes: list[Point]
    no_dispute: str | None
    rivals: list[Rival]
    checks: list[ToCheck]


def brief(result: Result, question: str = "") -> Brief:
    best, claims = result.consensus, {claim.id: claim for claim in result.claims}
    rivals = [answer for answer in result.answers if answer is not best]
    serious = [
        rival.label
        for at, rival in enumerate(rivals[:_MOST_RIVALS])
        if not at or rival.traces > 1 or rival.share >= _SERIOUS
    ]
    if result.open_ended and best:
        serious = result.positions[1:]
    proofs = outlines(result, terms(question))
    departures = defaultdict(list)
    for departure in result.departures:
        departures[departure.answer].append(departure)
    main = _main_disputes(result, serious)
    return Brief(
        support=best and support(result, best),
        proofs=proofs,
        disputes=[_point(result, d, claims, at in main) for at, d in enumerate(result.disputes)],
        no_dispute=None if main else _no_dispute(result),
        rivals=[_rival(result, r, departures[r.label], r.label in serious) for r in rivals],
        checks=[*islice(_checks(result, proofs[best.label]), _CHECKS)] if best else [],
    )


def support(result: Result, answer: Answer) -> str:
    share = "share" if result.rule == "paper" else "of the vote"
    held = f"{answer.traces}/{result.traces_scored} traces: {models(answer.models)}"
    if answer.fallen and not answer.barred:
        held += f", of which {len(answer.fallen)} {'have' if answer.fallen[1:] else 'has'} no vote"
    return f"{'cannot win' if answer.barred else f'{percent(answer.share)} {share}'}, {held}"


def _main_disputes(result: Result, serious: list[str]) -> set[int]:
    unsettled = [(at, d) for at, d in enumerate(result.disputes) if not d.settled]
    main = {*islice((at for at, d in unsettled if result.answer in (None, *d.answers[0])), 1)}
    for rival in serious:
        with_rival = (
            at for at, d in unsettled if result.answer in d.answers[0] and rival in d.answers[1]
        )
        main.update(islice(with_rival, 1))
    return main


def _no_dispute(result: Result) -> str | None:
    if not result.answers:
        return None
    if any(not dispute.settled for dispute in result.disputes):
        return "Only the rivals were found to contradict each other."
    if result.disputes:
        return "Auditors have settled every dispute."
    if result.answers[1:] and not result.answers[0].proof:
        return "This revision is from a release that did not look for disputes."
    if result.answers[1:]:
        return "No two claims were found to contradict each other."
    return "None: every scored trace gives this answer."


def _point(result: Result, dispute: Dispute, claims: Mapping[str, Claim], is_main: bool) -> Point:
    sides = [
        Stand(claim=id, text=claims[id].text, held=_held(answers), rejected=claims[id].rejected)
        for id, answers in zip(dispute.claims, dispute.answers, strict=True)
    ]
    added = [
        o for o in result.overrides if o.action == "dispute" and {*o.claims} == {*dispute.claims}
    ]
    note = f"Added by {dispute.by}." if added else None
    if dispute.settled:
        note = "Settled: an auditor has rejected a side."
    return Point(sides=sides, is_main=is_main, note=note)


def _held(answers: Mapping[str, int]) -> str:
    return "; ".join(f"{count(n, 'trace')}, {_short(label)}" for label, n in answers.items())


def _short(label: str) -> str:
    return label if len(label) <= 30 else label[:29].rstrip() + "…"


def _rival(result: Result, rival: Answer, own: list[Departure], is_serious: bool) -> Rival:
    order = [*_SIGNS, None]
    own.sort(key=lambda departure: (order.index(departure.sign), not departure.instead))
    return Rival(
        label=rival.label,
        name=answer_name(rival),
        support=support(result, rival),
        is_serious=is_serious,
        partings=[*map(_parting, own)],
    )


def _parting(departure: Departure) -> Misstep:
    sentence = f"No step was found at which {departure.model} goes wrong."
    if departure.sign:
        sentence = f"{departure.model} {_SIGNS[departure.sign]}:"
    return Misstep(
        trace=departure.trace_id,
        sentence=sentence,
        claim=departure.claim,
        text=departure.text,
        instead=departure.instead_text,
    )


def _checks(result: Result, proof: Outline) -> Iterator[ToCheck]:
    """The lines that are in doubt, and then the premises that the question does not give."""
    decisive = {d.claim: d.answer for d in result.decision.decisive} if result.decision else {}
    lines = [
        line for line in proof.lines if line.warnings or (line.doubt and not result.open_ended)
    ]
    for line in sorted(lines, key=lambda line: (not line.warnings, not decisive.get(line.claim))):
        effect = f" Rejecting it {if_rejected(won)}." if (won := decisive.get(line.claim)) else ""
        yield ToCheck(claim=line.claim, sentence=f"Step {line.number} {line.doubt}.{effect}")
