"""A question's consensus. Revisions store these as JSON: a new field needs a default."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import Missing

Status = Literal["done", "pending", "waiting", "failed"]
ClaimType = StepType | Literal["Answer"]
BundleKind = Literal["support", "defeat"]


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


class Proof(BaseModel):
    """An answer and one support bundle for each claim below it. Both lists start at the answer."""

    claims: list[str]
    bundles: list[str]
    score: float  # the sum of its claims' weights
    traces: int  # how many traces make this whole argument
    stitched: bool  # none does: it joins inferences of several


class Answer(BaseModel):
    label: str
    key: str  # equal for equal answers: a choice's letter, or a normalised value
    text: str
    claim: str
    weight: float
    share: float  # of all answers' weight; no probability
    traces: int
    models: dict[str, int]
    net_support: float
    strongest_proof: Proof
    top_proofs: list[Proof]
    top_proofs_exact: bool  # False when the search was cut short, and may have missed some


class Discard(BaseModel):
    trace_id: str
    model: str
    reason: str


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
    rule: str = "paper"
    overridden: bool = False
    traces_total: int = 0
    traces_scored: int = 0
    answers: list[Answer] = []  # the consensus first
    claims: list[Claim] = []
    bundles: list[Bundle] = []
    discarded: list[Discard] = []
    partial: bool = False
    missing_samples: list[Missing] = []
    weak_models: list[str] = []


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

    def as_result(self) -> Result:
        return Result(**{name: getattr(self, name) for name in Result.model_fields})
