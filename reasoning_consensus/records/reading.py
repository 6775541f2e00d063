"""What was understood of the input, for a dry run to show."""

from collections import Counter

from pydantic import BaseModel, Field

from reasoning_consensus.records.reports import BadLine, Estimate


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
