"""What an auditor asks for, and what comes back."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from reasoning_consensus.records.audit_log import MAX_REASON, Entry, Number
from reasoning_consensus.records.dags import Name
from reasoning_consensus.records.results import Bundle, Claim, QuestionResult, SourceStep

Reason = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_REASON)
]


class _Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    revision: Number | None = Field(
        default=None,
        description="The revision that you were looking at. The request is refused if it would "
        "change other claims or give another answer than there, or reviews an earlier revision.",
    )
    expect: Name | None = Field(
        default=None,
        description="The `outcome_hash` of the preview that you saw. The request is refused if "
        "its outcome is any other. It takes the place of `revision`.",
    )


class RejectClaim(_Request):
    """The claim weighs 0, and an answer that has no proof without it cannot win."""

    action: Literal["reject_claim"]
    claim: Name
    reason: Reason


class RejectTrace(_Request):
    """The trace leaves the vote."""

    action: Literal["reject_trace"]
    trace: Name
    reason: Reason


class StepRef(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    trace: Name
    step: Name


class Split(_Request):
    """These of the claim's steps leave it, and together form a new claim."""

    action: Literal["split"]
    claim: Name
    steps: list[StepRef] = Field(min_length=1, max_length=10_000)
    reason: Reason


class Join(_Request):
    """The claims become one, under the id of the first."""

    action: Literal["join"]
    claims: list[Name] = Field(min_length=2, max_length=100)
    reason: Reason


class MarkDispute(_Request):
    """`dispute` says that two claims cannot both hold, and `dismiss` that they can."""

    action: Literal["dispute", "dismiss"]
    claims: list[Name] = Field(min_length=2, max_length=2)
    reason: Reason


class MarkReviewed(_Request):
    """The latest revision has been reviewed."""

    action: Literal["review"]
    reason: Reason | None = None


class Undo(_Request):
    """The entry with this number no longer counts. It stays in the log."""

    action: Literal["undo"]
    entry: Number
    reason: Reason


AuditRequest = Annotated[
    RejectClaim | RejectTrace | Split | Join | MarkDispute | MarkReviewed | Undo,
    Field(discriminator="action"),
]


class Outcome(BaseModel):
    request: AuditRequest
    entry: Entry
    preview: bool  # nothing was stored
    before: QuestionResult
    after: QuestionResult
    effect: str  # on the answer, in words
    side_effects: list[str]
    outcome_hash: str  # send a preview's as `expect`, to record exactly what it shows


class Log(BaseModel):
    id: str
    collection: str
    uid: str  # the question's
    deleted: bool  # the entries then have no text, and the last one is the deletion
    entries: list[Entry]
    verified: bool
    fault: str | None  # what breaks the chain


class WeighedBundle(Bundle):
    weakest: str | None  # the premise whose weight is the bundle's strength
    strongest: bool  # it is the one that counts


class Term(BaseModel):
    """One side of a weight's subtraction: `value` is `mass` times `strength`."""

    trace_ids: list[str]  # that hold the claim, or that defeat it
    votes: float  # theirs
    mass: float  # their votes over those of all scored traces
    bundles: list[WeighedBundle]  # the strongest first, and dropped ones last
    strength: float
    value: float


class Explanation(BaseModel):
    """Why a claim weighs what it does: 0 if rejected, else max(0, support - defeat)."""

    revision: int
    claim: Claim
    votes: float  # of all scored traces
    support: Term
    defeat: Term
    rejected_by: list[int]  # entries of the log
    premises: list[Claim]  # of all its bundles
    sources: list[SourceStep]
