"""What a reader is told about its files, and what it yields: a line for each question."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypedDict, runtime_checkable

# The limit is that of pydantic's JSON parser.
TOO_DEEP = "is nested past the recursion limit of 200 levels; flatten its fields"


@runtime_checkable
class PandasFrame(Protocol):
    """A pandas DataFrame, told by its methods, so that pandas need not be installed."""

    @property
    def itertuples(self) -> Any: ...


Source = str | os.PathLike[str] | PandasFrame | Mapping[str, object]  # a mapping is one question


@dataclass(frozen=True)
class LineFault:
    field: str | None
    message: str  # the cause, then the fix: "is blank; write the question here"


@dataclass(frozen=True)
class Line:
    """A question's place and its JSON, not yet understood."""

    file: str
    number: int
    fields: Mapping[str, object] = field(default_factory=dict)
    unit: str = "line"  # what `number` counts: lines, rows, items or samples
    template: str | None = None  # the task that its benchmark sets
    fault: LineFault | None = None
    duplicates: int = 0  # traces of other files that only repeated its own, and were left out

    @property
    def place(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"

    def holding(self, fields: Mapping[str, object]) -> "Line":
        return replace(self, fields=fields)

    def bad(self, field: str | None, message: str) -> "Line":
        return replace(self, fields={}, fault=LineFault(field, message))


class ReadOptions(TypedDict, total=False):
    format: str | None
    encoding: str | None
    columns: Mapping[str, str] | None  # a table's column or path for each field, as in --map
    sheet: str | None
    gold_base: int | None  # the number that stands for the first choice
    decimal_mark: str | None  # "point" or "comma"
    trace_model: str | Sequence[str] | None  # one for all files, or one for each
