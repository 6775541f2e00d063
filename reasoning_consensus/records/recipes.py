"""How a question is to be worked on, and what that work has cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

BUILTIN = "builtin"  # names the extractor and the judge that need no language model
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_TOP_K = 5
MAX_TRACES = 1_000  # of one question

Stage = Literal["sample", "extract", "embed", "merge", "score"]
Strategy = Literal["partition", "pairwise"]

Samples = Annotated[int, Field(ge=1, le=MAX_TRACES)]
TopK = Annotated[int, Field(ge=1, le=50)]

_STAGES = get_args(Stage)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Names the models that supply the evidence which a question still lacks."""

    extractor: str
    embedder: str
    judge: str
    min_similarity: float
    strategy: Strategy = "partition"  # of an LLM judge
    panel: dict[str, int] = field(default_factory=dict)  # how many samples of each generator
    template: str | None = None
    seed: int = 0


class Cost(BaseModel):
    stage: Stage
    model: str
    requests: int = 0  # those that were answered
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0  # summed over requests, which overlap

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def summed(costs: Iterable[Cost]) -> list[Cost]:
    """One for each stage and model, in the pipeline's order."""
    totals: dict[tuple[int, str], Cost] = {}
    for cost in costs:
        key = _STAGES.index(cost.stage), cost.model
        total = totals.setdefault(key, Cost(stage=cost.stage, model=cost.model))
        total.requests += cost.requests
        total.prompt_tokens += cost.prompt_tokens
        total.completion_tokens += cost.completion_tokens
        total.seconds = round(total.seconds + cost.seconds, 3)
    return [totals[key] for key in sorted(totals)]
