"""What a command reports when it ends: an ingest, a dry run, a check, a backup."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.status import Failure

Progress = Callable[[str, int, int | None], None]  # "read" or a stage, questions done, of how many

CheckStatus = Literal["ok", "warning", "failed"]

MAX_FINDINGS = 1_000  # listed; all are counted

CheckedPart = Literal[
    "schema", "loose", "evidence", "vectors", "state", "log", "revision", "derived"
]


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
    samples_taken: int = 0  # of those done, in any run
    samples_saved: int = 0  # that they did not need, since their answers were settled
    worth_calibrating: list[str] = []  # collections
    unreadable_verdicts: int = 0  # judgements, on those done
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
    may_stop_early: bool = False  # the figures are for all samples, though fewer may settle it
    bad_lines: list[BadLine] = []


class BadRow(BadLine):
    """Of a file whose places are rows, items or samples."""

    unit: str

    def __str__(self) -> str:
        field = f", {self.field}" if self.field else ""
        return f"{self.file}, {self.unit} {self.line}{field}: {self.message}"


class FileRead(BaseModel):
    file: str
    format: str
    columns: dict[str, str]  # what each of a table's columns was taken for
    notes: list[str]


class Understood(BaseModel):
    files: list[FileRead] = []
    questions: int = 0
    with_gold: int = 0
    traces: int = 0
    models: Counter[str] = Field(default_factory=Counter)  # the traces of each
    verdicts_not_found: Counter[str] = Field(default_factory=Counter)  # by model
    templates: Counter[str] = Field(default_factory=Counter)  # of the questions to be sampled
    metadata: list[str] = []  # the names of other fields


class DryRun(Estimate):
    read: Understood
    warnings: list[str]


class Check(BaseModel):
    model_config = ConfigDict(frozen=True)

    subject: str  # the database, or a model with its roles
    name: str
    status: CheckStatus
    detail: str
    fix: str | None = None


class Finding(BaseModel):
    part: CheckedPart
    detail: str
    id: str | None = None  # of the question, if it is about one
    collection: str | None = None
    rebuilt: bool = False


class Checked(BaseModel):
    ok: bool = True  # nothing was found, or all of it was rebuilt
    questions: int = 0
    unfinished: int = 0  # of those; their graph is compared with their latest revision only
    found: int = 0
    rebuilt: int = 0
    findings: list[Finding] = []

    def add(self, finding: Finding) -> None:
        self.found += 1
        self.rebuilt += finding.rebuilt
        self.ok = self.found == self.rebuilt
        if len(self.findings) < MAX_FINDINGS:
            self.findings.append(finding)


class Reembedded(BaseModel):
    embedder: str
    embedded: int = 0
    skipped: int = 0  # they had its vectors, and no others
    busy: int = 0  # a runner was at work on them, so they are left for the next time


class Backup(BaseModel):
    file: Path
    bytes: int


class Restored(BaseModel):
    questions: int
    replaced: Path | None  # a home that holds the earlier database
