"""What models were asked, by stage and model."""

from collections.abc import Iterable
from typing import get_args

from pydantic import BaseModel

from reasoning_consensus.records.recipes import Stage

_STAGES = get_args(Stage)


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
