"""How much each model's vote counts, and what calibration learns that from."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

Rule = Literal["paper", "vote"]

DEFAULT_RULE: Rule = "vote"  # of a new question
Vote = Annotated[float, Field(gt=0, le=1e100)]  # bounded so that a sum in Cypher stays finite

DEFAULT_SIZE, DEFAULT_SEED = 50, 42  # the paper's
FEWEST = 10  # questions; fewer say next to nothing of a model

CastVotes = tuple[tuple[str, str | None], ...]  # each trace's model, and its key if it was scored


class Curve(BaseModel):
    """From the winner's part of the votes to the log-odds that it is right."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    CENTRE: ClassVar[float] = 0.7  # the part at which `intercept` holds
    USUAL_FOLLOWING: ClassVar[float] = 0.75  # about the mean of five corpora

    intercept: float = Field(ge=-100, le=100)
    slope: float = Field(ge=0, le=100)
    quorum: Vote  # a question with fewer votes counts the missing ones as against the winner
    rivals: float = Field(ge=0, le=1)  # how often, when the winner is wrong, a rival is right
    # The winner's part of the votes that are not heard, over its part of those that are.
    following: float = Field(USUAL_FOLLOWING, ge=0, le=1)


class Weighting(BaseModel):
    """The vote of each model's traces, and the rule that picks the answer. With no priors, every
    trace counts the same."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1, max_length=200)
    priors: dict[str, Vote] = {}
    default: Vote = 1.0  # for a model without a prior
    rule: Rule = "paper"
    version: int | None = Field(default=None, ge=1, lt=2**31)  # of a calibration
    confidence: Curve | None = None  # it needs gold answers, and the rule `vote`

    def under(self, rule: Rule) -> "Weighting":
        return self.model_copy(update={"rule": rule})

    def vote(self, model: str) -> float:
        return self.priors.get(model, self.default)

    def exact_vote(self, model: str) -> Fraction:
        """As it is written, so that 0.1 and 0.2 tie with 0.3."""
        return Fraction(str(self.vote(model)))


SIMPLE = Weighting(name="simple")


def scoring_method(rule: str, weighting: str, version: int | None) -> str:
    return f"rule {rule}, weighting {weighting}{f'@{version}' if version else ''}"


@dataclass(frozen=True)
class Ballot:
    """How the models voted on one question, before any override."""

    uid: str
    id: str
    verdicts: CastVotes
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


class Rescored(BaseModel):
    weighting: Weighting | None = None  # None where each question kept its own
    revised: int = 0
    other_answer: int = 0  # of those revised
    unchanged: int = 0
    unfinished: int = 0  # they get their result when their work is done
