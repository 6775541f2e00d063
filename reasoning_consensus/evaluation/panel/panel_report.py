"""What `eval panel` finds. Scores are fractions, and spending is the mean for one question."""

from typing import Literal

from pydantic import BaseModel

from reasoning_consensus.evaluation.accuracy import Gain
from reasoning_consensus.evaluation.panel.pricing import PriceSource


class Outlay(BaseModel):
    samples: float
    tokens: float
    dollars: float | None  # None if a model that it needs has no price


class ScoredPanel(Outlay):
    models: dict[str, int]  # the samples of each
    choosing_score: float  # flattering, since the panel was picked for it
    score: float  # on the scoring questions
    gain: Gain | None  # over the full panel; None for that panel itself


class ModelWorth(Outlay):
    """Its outlay is for a question that it was asked."""

    model: str
    questions: int  # that it was asked, of both parts
    vote: float  # of one trace, in the full panel
    alone: float | None  # its own samples' score, on the scoring questions that it was asked
    adds: Gain | None  # on those questions: the full panel over the panel without it
    price_source: PriceSource | None
    tokens_estimated: bool


class PanelReport(BaseModel):
    collection: str
    seed: int
    measure: Literal["accuracy", "agreement"]  # with the gold answers, or with the full panel
    unit: Literal["dollars", "tokens"]  # by which a panel is cheaper
    questions: int  # that are finished and, with `complete`, have every model
    gold_answers: int
    choosing_questions: int
    scoring_questions: int
    models: list[ModelWorth]  # the best alone first
    processors: list[str]  # the extractors and judges whose cost is counted
    unpriced: list[str]
    full: ScoredPanel
    best: ScoredPanel  # on the choosing questions
    cheapest: ScoredPanel  # of those within a point of the best, on the choosing questions
    until_settled: Outlay  # of the full panel, whose answers it gives
    by_cost: list[ScoredPanel]  # each beat all cheaper ones on the choosing questions
    by_samples: list[ScoredPanel]  # likewise, all with fewer samples

    def cost(self, outlay: Outlay) -> float:
        """In the report's unit."""
        return (outlay.dollars or 0) if self.unit == "dollars" else outlay.tokens
