"""Choosing among questions, and following the work on one."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.reports import QuestionSummary
from reasoning_consensus.records.results import Status


class Filter(BaseModel):
    """A question must pass all that are given."""

    collection: str | None = None
    status: Status | None = None
    outcome: Literal["right", "wrong", "no verdict"] | None = None
    tied: bool | None = None
    partial: bool | None = None
    overridden: bool | None = None
    reviewed: bool | None = Field(None, description="It has a review that is not out of date.")
    review_below: float | None = Field(
        None, ge=0, le=1, description="It has less confidence or none, and no current review."
    )
    differs: bool | None = Field(None, description="The majority gives another answer.")
    contains: str | None = Field(
        None, max_length=500, description="Words of the id, question or context, in any case."
    )


class QuestionState(QuestionSummary):
    context: str | None
    choices: list[str]
    created_at: datetime
    stage: Stage | None  # the next one, or the one that failed
    attempts: int  # that have failed at this stage
    error: str | None  # why it failed, or why it is held up


class Submitted(QuestionState):
    traces_added: int
    duplicates: int = Field(description="Traces that add no vote, since they were stored already.")
    warnings: list[str] = Field(description="About what was stored, and is probably a mistake.")
