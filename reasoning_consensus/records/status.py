"""How the store and its questions stand, and what has changed."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, computed_field

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.audit_log import ReviewState
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.results import QuestionResult, Status
from reasoning_consensus.records.weightings import scoring_method

ChangeKind = Literal["completed", "rescored", "overridden", "reviewed", "failed", "deleted"]

ListOrder = Literal["id", "doubt"]


class DatabaseStatus(BaseModel):
    running: bool
    pid: int | None = None
    bolt_uri: str | None = None
    browser_url: str | None = None
    home: Path | None = None  # None for a server named by NEO4J_URI
    password_file: Path | None = None
    error: str | None = None  # why a server that is there cannot be used


class QuestionSummary(BaseModel):
    id: str
    collection: str
    uid: str
    question: str
    status: Status
    revision: int
    answer: str | None
    share: float | None
    tied: bool
    majority: str | None
    majority_tied: bool
    gold: str | None
    outcome: Literal["right", "wrong", "no verdict"] | None
    traces_total: int
    traces_scored: int
    partial: bool
    confidence: float | None
    doubt: float | None
    overridden: bool
    review: ReviewState | None


class Failure(BaseModel):
    id: str
    collection: str
    stage: Stage
    error: str


class CollectionStatus(BaseModel):
    collection: str
    questions: int
    done: int = 0
    pending: int = 0
    waiting: int = 0
    failed: int = 0
    traces: int
    traces_scored: int


class RunnerStatus(BaseModel):
    command: str  # "worker" also for a server's own
    host: str
    pid: int
    busy: bool


class Backlog(BaseModel):
    """The pending questions, and those who work on them."""

    queued: int = 0  # for workers
    budgeted: int = 0  # for a run with a budget, and for no worker
    runners: list[RunnerStatus]
    lacking_models: list[str]  # which queued questions need next, and no runner has
    delays: list[str]  # what has lately held some up
    per_minute: dict[Stage, float]  # questions, by the runners that are busy
    seconds_left: int | None  # for the stages that have a rate, so at least this


class StoreStatus(BaseModel):
    schema_version: int
    questions: int
    collections: list[CollectionStatus]
    pending_by_stage: dict[Stage, int]
    backlog: Backlog
    failures: list[Failure]
    costs: list[Cost]


class Filter(BaseModel):
    """A question must pass all that are given."""

    model_config = ConfigDict(extra="forbid")

    collection: str | None = None
    status: Status | None = None
    outcome: Literal["right", "wrong", "no verdict"] | None = None
    tied: bool | None = None
    any_tie: bool | None = Field(None, description="The consensus or the majority vote is tied.")
    partial: bool | None = None
    overridden: bool | None = None
    reviewed: bool | None = Field(None, description="It has a review that is not out of date.")
    review_below: float | None = Field(
        None, ge=0, le=1, description="It has less confidence or none, and no current review."
    )
    differs: bool | None = Field(None, description="The majority gives another answer.")
    contains: str | None = Field(
        None, max_length=500, description="Words of the id, question or context, in any case."
    )

    @classmethod
    def checked(cls, filters: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(filters)
        except ValidationError as error:
            first, known = error.errors()[0], ", ".join(cls.model_fields)
            raise InputError(f"{first['loc'][0]}: {first['msg']}. The filters: {known}.") from None


class QuestionState(QuestionSummary):
    context: str | None
    choices: list[str]
    created_at: datetime
    stage: Stage | None  # the next one, or the one that failed
    attempts: int  # that have failed at this stage
    error: str | None  # why it failed, or why it is held up

    @property
    def is_held_up(self) -> bool:
        """By a fault that is not its own, and so costs it no attempt."""
        return bool(self.error and not self.attempts)


class Submitted(QuestionState):
    traces_added: int
    duplicates: int = Field(description="Traces that add no vote, since they were stored already.")
    warnings: list[str] = Field(description="About what was stored, and is probably a mistake.")
    reused: bool = Field(description="It was stored and finished already, so there is no new work.")
    result: QuestionResult | None = Field(None, description="With `wait`, if it is done in time.")


class Change(BaseModel):
    """It quotes nothing of a question but its id, so it can outlast a deletion."""

    number: int  # counts from 1, in the order of commits
    kind: ChangeKind
    cause: str | None
    at: datetime
    id: str
    collection: str
    uid: str
    revision: int  # the question's latest at that time


class RevisionSummary(BaseModel):
    revision: int
    revised_at: datetime
    cause: str
    software_version: str
    answer: str | None
    share: float | None
    confidence: float | None
    majority: str | None
    weighting: str
    weighting_version: int | None
    rule: str
    traces_scored: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def method(self) -> str:
        return scoring_method(self.rule, self.weighting, self.weighting_version)


class Feed(BaseModel):
    items: list[Change]
    next_cursor: str = Field(description="Keep it, and ask with it next time.")
    more: bool = Field(description="More changes are ready now.")
