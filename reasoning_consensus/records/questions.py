"""A question, apart from its traces."""

from dataclasses import dataclass
from functools import cached_property

from reasoning_consensus.records.ids import digest, uid


@dataclass(frozen=True, kw_only=True)
class Question:
    id: str
    collection: str
    text: str
    context: str | None = None
    choices: tuple[str, ...] = ()

    @cached_property
    def uid(self) -> str:
        return uid("q", self.collection, self.id)

    @cached_property
    def content_hash(self) -> str:
        """What is asked, wherever it is filed. It is also the id of a question given none."""
        return digest(self.text, self.context, self.choices, length=16)
