"""What the store says about itself and about a run."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.log import ReviewState
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.results import QuestionResult, Status

Progress = Callable[[str, int, int | None], None]  # "read" or a stage, questions done, of how many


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


class BadLine(BaseModel):
    file: str
    line: int
    field: str | None
    message: str

    def __str__(self) -> str:
        field = f", {self.field}" if self.field else ""
        return f"{self.file}, line {self.line}{field}: {self.message}"


class IngestReport(BaseModel):
    """Each question read is counted once: done, skipped, waiting, queued, pending or failed."""

    questions: int = 0
    done: int = 0
    skipped: int = 0  # already stored, with nothing new
    waiting: int = 0  # stored, but without traces
    queued: int = 0  # left to workers
    pending: int = 0  # left for the next run, since the budget was spent
    failed: int = 0
    partial: int = 0  # of those done, the ones that lack samples
    outdated: int = 0  # of those skipped, the ones that another extractor or judge did
    traces_added: int = 0
    duplicates: int = 0  # traces that add no vote, since they were stored or given already
    missing_samples: list[Missing] = []  # of the partial ones: for each model, with one reason
    unreadable_verdicts: int = 0  # the judge's, on those done
    discarded: Counter[str] = Field(default_factory=Counter)  # traces of those done, by reason
    failures: list[Failure] = []
    bad_lines: list[BadLine] = []
    warnings: list[str] = []  # about input that was stored, and is probably a mistake
    unknown_fields: list[str] = []  # kept and exported again, but not understood
    costs: list[Cost] = []  # of this run
    seconds: float = 0.0


class Asked(QuestionResult):
    """A question's result, with the report of the run that gave it."""

    report: IngestReport


class Estimate(BaseModel):
    """What a run would ask of models."""

    questions: int = 0  # that have work
    costs: list[Cost] = []
    seconds: float = 0.0  # of waiting for replies, with each endpoint kept full
    measured: bool = False  # every model's pace comes from stored costs, and none is assumed
    bad_lines: list[BadLine] = []
