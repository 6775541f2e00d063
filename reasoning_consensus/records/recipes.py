"""How a question is to be worked on, and what that work has cost."""

from collections.abc import Container, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

BUILTIN = "builtin"  # names the extractor and the judge that need no language model
DEFAULT_ENTAILMENT, NO_ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall", "none"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_TOP_K = 5
MAX_TRACES = 1_000  # of one question

Stage = Literal["sample", "extract", "embed", "merge", "score"]
STAGE_ORDER: tuple[Stage, ...] = get_args(Stage)
Strategy = Literal["partition", "pairwise"]

Samples = Annotated[int, Field(ge=1, le=MAX_TRACES)]
TopK = Annotated[int, Field(ge=1, le=50)]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Names the models that supply the evidence which a question still lacks."""

    extractor: str
    embedder: str
    judge: str
    min_similarity: float
    across_types: bool = True  # whether a Fact and a Reasoning step may be one claim
    strategy: Strategy = "partition"  # of an LLM judge
    panel: dict[str, int] = field(default_factory=dict)  # how many samples of each generator
    template: str | None = None
    seed: int = 0


def owed(
    panel: Mapping[str, int], taken: Set[tuple[str, int | None]], given_up: Container[str] = ()
) -> dict[str, list[int]]:
    """The numbers of the samples that each model of the panel has yet to give.

    `taken` has the model and number of each sample that is stored, or was stored and deleted.
    Models are `given_up` once their samples have failed for good.
    """
    due = {
        name: [number for number in range(samples) if (name, number) not in taken]
        for name, samples in panel.items()
        if name not in given_up
    }
    return {name: numbers for name, numbers in due.items() if numbers}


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
        key = STAGE_ORDER.index(cost.stage), cost.model
        total = totals.setdefault(key, Cost(stage=cost.stage, model=cost.model))
        total.requests += cost.requests
        total.prompt_tokens += cost.prompt_tokens
        total.completion_tokens += cost.completion_tokens
        total.seconds = round(total.seconds + cost.seconds, 3)
    return [totals[key] for key in sorted(totals)]


def spent_since(before: Iterable[Cost], now: Iterable[Cost]) -> list[Cost]:
    """The difference between two totals."""
    amounts = Cost.model_fields.keys() - {"stage", "model"}
    refunds = (c.model_copy(update={name: -getattr(c, name) for name in amounts}) for c in before)
    return [cost for cost in summed([*now, *refunds]) if cost.requests > 0]
