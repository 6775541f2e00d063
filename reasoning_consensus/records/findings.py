"""What a model found in a question's steps: those that conflict, and those that the question gives.

This is evidence, so scoring calls no model. It names a step by a hash of its words, which outlasts
the step's trace and its claim, and quotes nothing.
"""

from collections.abc import Iterable, Set
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from reasoning_consensus.records.dags import Name
from reasoning_consensus.records.ids import digest

MAX_FINDINGS = 10_000  # of either kind

_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]


def wording_key(text: str) -> str:
    return digest(" ".join(text.split()), length=12)


class Contradiction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    wordings: tuple[_Key, _Key]
    strength: float = Field(gt=0, le=1)  # how surely they cannot both hold
    by: Name


class FactSource(BaseModel):
    """A sentence of the question that says what a fact does, or else the opposite."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    wording: _Key
    part: Literal["context", "question"]
    span: tuple[NonNegativeInt, NonNegativeInt]
    contradicts: bool = False
    by: Name


class Findings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    contradictions: tuple[Contradiction, ...] = Field(default=(), max_length=MAX_FINDINGS)
    sources: tuple[FactSource, ...] = Field(default=(), max_length=MAX_FINDINGS)

    def about(self, wordings: Set[str]) -> Self:
        """Those that name no other wordings than these, by their keys."""
        return type(self)(
            contradictions=tuple(c for c in self.contradictions if wordings >= {*c.wordings}),
            sources=tuple(source for source in self.sources if source.wording in wordings),
        )

    def joined(
        self, contradictions: Iterable[Contradiction], sources: Iterable[FactSource]
    ) -> Self:
        """With these too, but none twice."""
        pairs = {frozenset(c.wordings): c for c in (*self.contradictions, *contradictions)}
        return type(self)(
            contradictions=(*pairs.values(),)[:MAX_FINDINGS],
            sources=(*dict.fromkeys((*self.sources, *sources)),)[:MAX_FINDINGS],
        )
