"""What the store says about itself and about a run."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from reasoning_consensus.records.results import Status

Stage = Literal["extract", "embed", "merge", "score"]
Progress = Callable[[str, int, int | None], None]  # "read" or a stage, questions done, of how many


class DatabaseStatus(BaseModel):
    running: bool
    pid: int | None = None
    bolt_uri: str | None = None
    browser_url: str | None = None
    home: Path | None = None  # None for a server named by NEO4J_URI
    password_file: Path | None = None
    error: str | None = None  # why a server named by NEO4J_URI cannot be used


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


class StoreStatus(BaseModel):
    schema_version: int
    questions: int
    collections: list[CollectionStatus]
    pending_by_stage: dict[Stage, int]
    failures: list[Failure]


class BadLine(BaseModel):
    file: str
    line: int
    field: str | None
    message: str

    def __str__(self) -> str:
        field = f", {self.field}" if self.field else ""
        return f"{self.file}, line {self.line}{field}: {self.message}"


class IngestReport(BaseModel):
    """Each question read is counted once: done, skipped, waiting or failed."""

    questions: int = 0
    done: int = 0
    skipped: int = 0  # already stored, with nothing new
    waiting: int = 0  # stored, but without traces
    failed: int = 0
    traces_added: int = 0
    discarded: Counter[str] = Field(default_factory=Counter)  # traces of those done, by reason
    failures: list[Failure] = []
    bad_lines: list[BadLine] = []
    unknown_fields: list[str] = []  # kept and exported again, but not understood
    seconds: float = 0.0
