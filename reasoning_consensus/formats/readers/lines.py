"""What a reader yields: a question in the file format, or why a row gave none."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

# The limit is that of pydantic's JSON parser.
TOO_DEEP = "is nested past the recursion limit of 200 levels; flatten its fields"


@dataclass(frozen=True)
class Fault:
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
    fault: Fault | None = None
    duplicates: int = 0  # traces of other files that only repeated its own, and were left out

    @property
    def place(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"

    def holding(self, fields: Mapping[str, object]) -> "Line":
        return replace(self, fields=fields)

    def bad(self, field: str | None, message: str) -> "Line":
        return replace(self, fields={}, fault=Fault(field, message))
