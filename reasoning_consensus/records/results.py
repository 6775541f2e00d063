"""A question's consensus, and the traces and steps behind it.

Revisions store a `Result` as JSON, so a new field needs a default.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel

from reasoning_consensus.records.audit_log import OverrideAction, ReviewState
from reasoning_consensus.records.costs import Usage
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.questions import Passage
from reasoning_consensus.records.weightings import Curve, Rule, Weighting

Status = Literal["done", "pending", "waiting", "failed"]
ClaimType = StepType | Literal["Answer"]
BundleKind = Literal["support", "defeat"]
DepartureSign = Literal["arithmetic", "source", "dispute", "figure", "ruling", "inference"]


class Claim(BaseModel):
    """Steps that assert the same thing, or an answer."""

    id: str
    type: ClaimType
    text: str
    weight: float
    gate: Literal["Atomic", "And", "Or"]
    mass: float
    defeat_mass: float
    traces: int
    models: dict[str, int]  # how many traces of each model hold it
    rejected: bool = False  # by an auditor
    steps_hash: str | None = None  # equal in two revisions if it has the same steps in both
    # A Fact's sources; empty if none was found in the question. None on other types.
    passages: list[Passage] | None = None
    contradicts: list[Passage] = []  # sentences of the question that say otherwise

    @property
    def source(self) -> str | None:
        if self.passages is None:
            return None
        return self.passages[0].part if self.passages else "model"


class Bundle(BaseModel):
    """Premises that jointly support or defeat a claim. With none, the claim is stated outright."""

    id: str
    kind: BundleKind
    target: str
    premises: list[str]
    strength: float
    mass: float
    dropped: bool  # to break a cycle; it then takes no part in weights or proofs
    traces: int
    models: dict[str, int]
    trace_ids: list[str]


class OwnWords(BaseModel):
    """A claim as one trace put it, and the passages that go with those words."""

    text: str
    passages: list[Passage] | None = None
    contradicts: list[Passage] = []


class Proof(BaseModel):
    """An answer and one support bundle for each claim below it. Both lists start at the answer."""

    claims: list[str]
    bundles: list[str]
    score: float  # the sum of its claims' weights
    traces: int  # how many traces make this whole argument
    stitched: bool  # none does: it joins inferences of several
    trace_id: str | None = None  # one of those, whose words it is shown in
    model: str | None = None
    wordings: dict[str, OwnWords] = {}  # by claim, where they are not the claim's own text
    main: list[str] = []  # of a typical proof: its main claims in reading order, at most ten

    def reworded(self, claims: Mapping[str, Claim]) -> dict[str, Claim]:
        """Those of the claims that it words otherwise, in its words."""
        return {id: claims[id].model_copy(update=dict(own)) for id, own in self.wordings.items()}


class Answer(BaseModel):
    label: str
    key: str  # equal for equal answers: a choice's letter, or a normalised value
    text: str
    claim: str
    weight: float
    share: float  # of all answers' votes or weight, whichever the rule ranks by; no probability
    traces: int
    models: dict[str, int]
    net_support: float
    proof: Proof | None = None  # the most typical of its traces; None in an older revision
    strongest_proof: Proof
    top_proofs: list[Proof]
    top_proofs_exact: bool  # False when the search was cut short, and may have missed some
    barred: bool = False  # its every proof uses a rejected claim, so it cannot win
    fallen: list[str] = []  # under `vote`, its traces that need a rejected claim, and have no vote
    confidence: float | None = None  # the probability that it is right, once calibrated

    @property
    def shown_proof(self) -> Proof:
        return self.proof or self.strongest_proof

    @property
    def proofs(self) -> list[tuple[str, int, Proof]]:
        """Each with its kind, and its rank among that kind."""
        typical = [("typical", 1, self.proof)] if self.proof else []
        top = (("top", rank, proof) for rank, proof in enumerate(self.top_proofs, start=1))
        return [*typical, ("strongest", 1, self.strongest_proof), *top]


class Discard(BaseModel):
    trace_id: str
    model: str
    reason: str


class Override(BaseModel):
    """An entry of the audit log that has not been undone, as it bears on one result."""

    entry: int
    action: OverrideAction
    by: str
    reason: str | None
    stale: bool  # what it names is gone, so it has no effect
    claims: list[str]  # that now hold the steps which it names
    trace: str | None


class Decisive(BaseModel):
    claim: str
    answer: str | None  # the consensus if that claim were rejected; None if no answer would be left


class WeakestLink(BaseModel):
    """The claim of the winner's strongest proof that passes on the least of its support."""

    claim: str
    bundle: str
    kept: float  # its weight over its bundle's strength


class Parting(BaseModel):
    """Where the strongest proofs of the consensus and of its leading rival leave common ground."""

    rival: str  # its label
    shared: list[str]  # claims of either proof that traces of both answers hold
    consensus_claims: list[str]  # the proof's lowest claims that no trace of the rival holds
    rival_claims: list[str]  # and the other way round


class Decision(BaseModel):
    """What decides the answer. With no answer, it is empty."""

    decisive: list[Decisive] = []  # the nearest to an answer first
    decisive_exact: bool = True  # False when the search was cut short, and may have missed some
    weakest_link: WeakestLink | None = None
    parting: Parting | None = None


class Dispute(BaseModel):
    """Two claims that cannot both hold. The one that is nearer to the consensus comes first."""

    claims: list[str]
    answers: list[dict[str, int]]  # for each, how many traces of each answer hold it
    strength: float  # how surely they conflict
    by: str  # the model or the auditor that says so
    settled: bool = False  # an auditor has rejected one of them


class Departure(BaseModel):
    """Where a trace that lost goes wrong. With no `claim`, no such step was found."""

    trace_id: str
    model: str
    answer: str
    span: tuple[int, int] | None = None  # characters of the trace's text, end excluded
    claim: str | None = None
    text: str | None = None  # in the trace's words
    sign: DepartureSign | None = None
    instead: str | None = None  # the claim that the winning side makes in its place
    instead_text: str | None = None


class Review(BaseModel):
    """A question's latest review that has not been undone."""

    entry: int
    by: str
    at: datetime
    revision: int  # if it is imported, of the store that it came from
    state: ReviewState
    imported: bool


class Result(BaseModel):
    status: Status = "done"
    revision: int = 0
    answer: str | None = None
    answer_text: str | None = None
    tied: bool = False
    confidence: float | None = None
    majority: str | None = None  # None when the vote is tied
    majority_tied: bool = False
    weighting: str = "simple"
    weighting_version: int | None = None  # of a calibration
    rule: Rule = "paper"
    open_ended: bool = False  # the answers are positions: verdicts clustered by meaning
    positions: list[str] = []  # if so, the labels of the `top_k` best that are not barred
    overridden: bool = False
    traces_total: int = 0
    traces_scored: int = 0
    answers: list[Answer] = []  # best first; the first is the consensus unless it is barred
    claims: list[Claim] = []
    bundles: list[Bundle] = []
    disputes: list[Dispute] = []  # the most telling first
    departures: list[Departure] = []
    discarded: list[Discard] = []
    partial: bool = False
    missing_samples: list[Missing] = []
    saved_samples: dict[str, int] = {}  # by model: not asked for, since the answer was settled
    settled: bool | None = None  # if so, whether they still could not change it
    weak_models: list[str] = []
    overrides: list[Override] = []
    unaltered_answer: str | None = None  # the models' own consensus, without overrides
    unaltered_key: str | None = None
    # These two are None only before the first revision.
    decision: Decision | None = None
    doubt: float | None = None  # from 0 to 1, for sorting; no probability

    @property
    def consensus(self) -> Answer | None:
        return self.answers[0] if self.answers and not self.answers[0].barred else None

    def claims_as_in(self, proof: Proof) -> dict[str, Claim]:
        """All claims by id, with those of the proof in its words."""
        claims = {claim.id: claim for claim in self.claims}
        return claims | proof.reworded(claims)


class QuestionResult(Result):
    """One revision's result, with the question that it answers."""

    id: str
    collection: str
    uid: str
    question: str
    context: str | None
    choices: list[str]
    gold: str | None
    latest_revision: int
    revised_at: datetime | None = None
    cause: str | None = None
    software_version: str | None = None
    priors: dict[str, float] = {}
    default_vote: float = 1.0  # of a model without a prior
    curve: Curve | None = None  # that gave the confidence
    review: Review | None = None  # the question's, whichever revision this is
    usage: Usage = Usage()  # of all work on the question so far, whichever revision this is
    needs_review: bool | None = None  # None unless a threshold of confidence was given

    @property
    def votes(self) -> Weighting:
        return Weighting(
            name=self.weighting,
            priors=self.priors,
            default=self.default_vote,
            rule=self.rule,
            version=self.weighting_version,
            confidence=self.curve,
        )

    def flagged(self, below: float | None) -> Self:
        """With `needs_review` at this threshold of confidence, if there is one."""
        if below is not None:
            review = self.review.state if self.review else None
            self.needs_review = needs_review(self.confidence, review, below)
        return self

    def as_result(self) -> Result:
        return Result(**{name: getattr(self, name) for name in Result.model_fields})


def needs_review(confidence: float | None, review: ReviewState | None, below: float) -> bool:
    """An answer with no confidence is not known to pass. list_questions.cypher has the same."""
    return review != "current" and (confidence is None or confidence < below)


class TraceStep(BaseModel):
    id: str
    type: StepType
    text: str
    span: tuple[int, int] | None  # characters of the trace's text, end excluded
    support: list[list[str]]
    defeats: list[list[str]]
    claim: str | None  # None while its trace is not scored


class StoredTrace(BaseModel):
    id: str
    position: int
    model: str
    text: str
    verdict: str | None
    verdict_key: str | None
    scored: bool
    discard_reason: str | None
    extractor: str | None
    steps: list[TraceStep]


class SourceStep(BaseModel):
    """A step of a claim, and why it is there."""

    trace: str
    model: str
    step: str
    text: str
    span: tuple[int, int] | None
    judge: str | None
    verdict: str | None
    similarity: float | None  # the cosine between `text` and `matched`
    matched: str | None  # the wording that it was found to repeat
    why: str = ""  # all that, in a sentence
