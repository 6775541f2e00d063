"""What a drawing holds: boxes for claims, and joints for the bundles between them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reasoning_consensus.audit import wording
from reasoning_consensus.audit.wording import count
from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.results import (
    Answer,
    Bundle,
    BundleKind,
    Claim,
    Proof,
    Result,
    StoredTrace,
    TraceStep,
)

ProofKind = Literal["typical", "strongest"]


@dataclass(frozen=True)
class Box:
    id: str
    claim: str | None  # None for a step of a trace that is not scored
    heading: str
    text: str
    footing: str
    tags: Sequence[str]
    styles: Sequence[str]  # classes of drawing.css
    weight: float | None


@dataclass(frozen=True)
class Joint:
    kind: BundleKind
    premises: Sequence[str]
    target: str
    note: str = ""
    models: str = ""
    dropped: bool = False
    winning: bool = False


@dataclass(frozen=True)
class Figure:
    title: str
    boxes: Sequence[Box]
    joints: Sequence[Joint]


def proof(
    result: Result, label: str | None = None, rank: int | None = None, kind: ProofKind = "typical"
) -> Figure:
    """An answer's proof of that kind, or its top proof of that rank."""
    answer = _answer(result, label)
    if rank is not None:
        name, chosen = f"Top proof {rank}", _top_proof(answer, rank)
    elif kind == "typical" and answer.proof:
        name, chosen = "The typical proof", answer.proof
    else:
        name, chosen = "The strongest proof", answer.strongest_proof
    return of_proof(f"{name} of {answer.label}", result, chosen)


def of_proof(title: str, result: Result, proof: Proof) -> Figure:
    """In its own words, with what defeats its claims."""
    used, claims = set(proof.bundles), set(proof.claims)
    bundles = [
        bundle
        for bundle in result.bundles
        if bundle.id in used or (bundle.kind == "defeat" and bundle.target in claims)
    ]
    return _merged(title, result, bundles, result.claims_as_in(proof).values())


def whole_graph(result: Result) -> Figure:
    title = "The whole graph"
    if not result.consensus:
        return _merged(title, result, result.bundles, result.claims)
    shown = result.consensus.shown_proof
    claims = result.claims_as_in(shown).values()
    return _merged(title, result, result.bundles, claims, winning=shown.bundles)


def around(result: Result, claim: str) -> Figure:
    """A claim, all that it rests on directly, and all that rests on it directly."""
    bundles = [b for b in result.bundles if claim == b.target or claim in b.premises]
    if not bundles:
        raise NotFoundError(f"Revision {result.revision} has no claim {claim[:200]!r}.")
    return _merged("One claim and its neighbours", result, bundles, result.claims)


def own_dag(result: Result, trace: StoredTrace) -> Figure:
    """The steps in the trace's own words, with the weights of the claims that they joined."""
    boxes = _Boxes(result)
    joints = []
    for step in trace.steps:
        joints += [Joint("support", premises, step.id) for premises in step.support if premises]
        joints += [Joint("defeat", premises, step.id) for premises in step.defeats if premises]
    title = f"The reasoning of trace {trace.id}, by {trace.model}"
    return Figure(title, [boxes.of_step(step) for step in trace.steps], joints)


def _answer(result: Result, label: str | None) -> Answer:
    for answer in result.answers:
        if label in (None, answer.label):
            return answer
    wanted = f"the answer {label[:200]!r}" if label is not None else "an answer"
    raise NotFoundError(f"No scored trace of revision {result.revision} gives {wanted}.")


def _top_proof(answer: Answer, rank: int) -> Proof:
    if not 1 <= rank <= len(answer.top_proofs):
        has = count(len(answer.top_proofs), "top proof")
        raise NotFoundError(f"The answer {answer.label!r} has {has}, so none of rank {rank}.")
    return answer.top_proofs[rank - 1]


def _merged(
    title: str,
    result: Result,
    bundles: Sequence[Bundle],
    claims: Iterable[Claim],
    winning: Iterable[str] = (),
) -> Figure:
    ids = {claim for bundle in bundles for claim in (bundle.target, *bundle.premises)}
    drawn, stored, thick = _ways(bundles), _ways(result.bundles), set(winning)
    joints = [
        Joint(
            bundle.kind,
            bundle.premises,
            bundle.target,
            note=count(bundle.traces, "trace"),
            models=wording.models(bundle.models),
            dropped=bundle.dropped,
            winning=bundle.id in thick,
        )
        for bundle in bundles
        if bundle.premises or drawn[bundle.target] > 1  # else nothing leads to it, as is plain
    ]
    boxes = _Boxes(result)
    # A claim whose support is not drawn at all must not pass for one that needs none.
    inferred = {b.target for b in result.bundles if b.kind == "support" and b.premises}

    def hidden(id: str) -> list[str]:
        if not drawn[id]:
            return ["reasons not drawn"] * (id in inferred)
        more = stored[id] - drawn[id]
        return [f"OR {count(more, 'other way')}"] * bool(more)

    shown = [boxes.of_claim(claim, hidden(claim.id)) for claim in claims if claim.id in ids]
    return Figure(title, shown, joints)


def _ways(bundles: Iterable[Bundle]) -> Counter[str]:
    return Counter(b.target for b in bundles if b.kind == "support" and not b.dropped)


class _Boxes:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._claims = {claim.id: claim for claim in result.claims}
        self._answers = {answer.claim: answer for answer in result.answers}
        self._disputed = {id for d in result.disputes if not d.settled for id in d.claims}
        decision = result.decision
        self._decisive = {d.claim for d in decision.decisive} if decision else set()
        self._weakest = decision and decision.weakest_link and decision.weakest_link.claim

    def of_claim(self, claim: Claim, hidden: Sequence[str]) -> Box:
        heading, text, styles = self._heading(claim), claim.text, self._styles(claim)
        if answer := self._answers.get(claim.id):
            wins = answer is self._result.consensus
            role = "Consensus" if wins else "Barred answer" if answer.barred else "Rival answer"
            heading = f"{role} · share {wording.percent(answer.share)}"
            text, styles = wording.answer_name(answer), [*styles, *["wins"] * wins]
        tags = [*self._tags(claim), *hidden]
        footing = self._footing(claim)
        return Box(claim.id, claim.id, heading, text, footing, tags, styles, claim.weight)

    def of_step(self, step: TraceStep) -> Box:
        if not (claim := self._claims.get(step.claim or "")):
            return Box(step.id, None, step.type, step.text, "not scored", [], [step.type], None)
        heading, footing, tags = self._heading(claim), self._footing(claim), self._tags(claim)
        styles = self._styles(claim)
        return Box(step.id, claim.id, heading, step.text, footing, tags, styles, claim.weight)

    def _heading(self, claim: Claim) -> str:
        return " · ".join(filter(None, (claim.type, wording.origin(claim))))

    def _footing(self, claim: Claim) -> str:
        scored = count(self._result.traces_scored, "trace")
        return f"weight {wording.figure(claim.weight)} · {claim.traces} of {scored}"

    def _styles(self, claim: Claim) -> list[str]:
        marks = {
            "rejected": claim.rejected,
            "unsourced": wording.is_unsourced(claim),
            "contrary": bool(claim.contradicts),
        }
        return [claim.type, *(name for name, holds in marks.items() if holds)]

    def _tags(self, claim: Claim) -> list[str]:
        tags = {
            "rejected": claim.rejected,
            "disputed": claim.id in self._disputed,
            "decisive": claim.id in self._decisive,
            "weakest link": claim.id == self._weakest,
        }
        return [name for name, holds in tags.items() if holds]
