"""What a submission asks of its work, and who pays for that."""

from typing import NamedTuple

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr, field_validator

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.costs import Budget
from reasoning_consensus.records.recipes import MAX_TRACES, Recipe


class Terms(BaseModel):
    samples: StrictInt | None = Field(
        None, ge=1, le=MAX_TRACES, description="Of each model, at most. It can only lower them."
    )
    budget: StrictInt | StrictStr | None = Field(
        None, description='The most that the question may cost in all: tokens, or as "0.50USD".'
    )
    until_settled: StrictBool | None = Field(
        None, description="Stop sampling once the answer cannot change."
    )

    @field_validator("budget")
    @classmethod
    def _is_readable(cls, budget: int | str | None) -> int | str | None:
        return None if budget is None else checked_budget(budget)


def checked_budget(written: int | str) -> str:
    """For pydantic, which wants a ValueError."""
    try:
        Budget.read(written)
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    return str(written).strip()


class Payer(NamedTuple):
    """The holder of an API key, who is charged for the work that they submit."""

    name: str
    limit: str | None = None  # as a budget is written

    @classmethod
    def of(cls, recipe: Recipe) -> "Payer | None":
        return cls(recipe.payer, recipe.payer_limit) if recipe.payer else None

    @property
    def refusal(self) -> str:
        limit = Budget.read(self.limit or "")
        return (
            f"the key {self.name} has spent its limit of {limit}; ask the server's owner for more"
        )
