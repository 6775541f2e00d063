"""What merging asks of a judge."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.judgements import Comparison, Judgement
from reasoning_consensus.records.questions import Question

ACCEPTED = 0.5  # a higher score says that the pair is more likely the same than not


class Pair(NamedTuple):
    """Two different wordings of one type. Conclusions are paired only within one answer."""

    type: StepType
    left: str
    right: str
    similarity: float | None  # cosine of their embeddings; None if they were not candidates


class Judge(Protocol):
    name: str  # stored with each merge; it changes whenever the verdicts would

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        """For each pair, how surely both assert the same thing: 1 is certain, 0 forbids a merge."""
        ...


class Verifier(Protocol):
    """A judge whose every verdict is paid for, and may be wrong."""

    name: str  # stored with each merge; it changes whenever the verdicts would

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        """One request to a model."""
        ...
