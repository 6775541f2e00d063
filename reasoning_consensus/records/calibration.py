"""What calibration learns from, and what it leaves."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from reasoning_consensus.records.recipes import Weighting

DEFAULT_SIZE, DEFAULT_SEED = 50, 42  # the paper's

Verdicts = tuple[tuple[str, str | None], ...]  # each trace's model, and its key if it was scored


@dataclass(frozen=True)
class Ballot:
    """How the models voted on one question, before any override."""

    uid: str
    id: str
    verdicts: Verdicts
    gold_key: str | None


class Calibrated(BaseModel):
    """One run of `calibrate`. Its weightings share a version."""

    collection: str
    version: int
    created_at: datetime
    seed: int
    questions: list[str]  # whose gold answers it saw
    ungraded: int  # other questions, of which it saw only the verdicts
    weightings: list[Weighting]


class Learnt(BaseModel):
    """One weighting of a run of `calibrate`, with how it came about."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    weighting: Weighting
    seed: int = Field(ge=0, lt=2**63)
    questions: list[str]
    created_at: AwareDatetime


class Calibration(BaseModel):
    """How a collection weighs its later questions. An export carries it to the copy."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: int = Field(0, ge=0, lt=2**30)  # of the latest run of `calibrate`
    in_force: Weighting | None = None
    proposed: Weighting | None = None  # which the next `rescore` puts in force
    learnt: tuple[Learnt, ...] = ()

    @model_validator(mode="after")
    def _is_numbered(self) -> Self:
        if not all(0 < (each.weighting.version or 0) <= self.version for each in self.learnt):
            raise ValueError("each learnt weighting needs a version, up to the collection's")
        return self

    @property
    def in_brief(self) -> "Calibration":
        return self.model_copy(update={"learnt": ()})

    def follows(self, earlier: "Calibration") -> bool:
        """It is a later state of the same collection."""
        is_later = (self.version, not self.proposed) > (earlier.version, not earlier.proposed)
        has_history = earlier.learnt and all(each in self.learnt for each in earlier.learnt)
        return bool(is_later and has_history)
