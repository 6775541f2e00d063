"""Results that draw themselves in a notebook. The records lie below the code that explains them,
so what Python's callers get is a subclass. Templates are loaded only once one is drawn."""

from typing import Protocol

from reasoning_consensus.records.reports import Asked
from reasoning_consensus.records.results import QuestionResult


class _Printer(Protocol):
    def text(self, text: str, /) -> None: ...


class ShownResult(QuestionResult):
    def __eq__(self, other: object) -> bool:
        """To pydantic, a subclass's instance would differ from the same result."""
        return dict(self) == dict(other) if isinstance(other, QuestionResult) else NotImplemented

    def _repr_html_(self) -> str:
        from reasoning_consensus.audit.notebook import first_screen

        return first_screen(self)

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        from reasoning_consensus.audit.prose import in_prose

        heading = f"{self.id} in {self.collection}, {self.status}"
        printer.text(f"{heading}\n\n{in_prose(self)}" if self.revision else heading)


class ShownAsked(ShownResult, Asked):
    pass


def shown(result: QuestionResult) -> QuestionResult:
    return ShownResult.model_construct(result.model_fields_set, **vars(result))
