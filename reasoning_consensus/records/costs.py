"""What work has cost, in tokens and in money, and how much it may."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.recipes import STAGE_ORDER, Stage

_DIGITS = 9  # of a dollar; one token can cost a hundred-millionth
_BUDGET = re.compile(
    r"(?P<tokens>-?\d{1,15})|(?:\$|USD) ?(?P<before>{0})|(?P<after>{0}) ?(?:\$|USD)".replace(
        "{0}", r"\d{1,9}(?:\.\d{1,30})?"
    ),
    re.IGNORECASE | re.ASCII,
)


class Usage(BaseModel):
    requests: int = 0  # those that were answered
    prompt_tokens: int = 0
    completion_tokens: int = 0  # thoughts included
    dollars: float | None = None  # of the requests whose price is known; None if there are none

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens" + (
            "" if self.dollars is None else f", {money(self.dollars)}"
        )

    def add(self, other: "Usage", times: int = 1) -> None:
        self.requests += times * other.requests
        self.prompt_tokens += times * other.prompt_tokens
        self.completion_tokens += times * other.completion_tokens
        if other.dollars is not None:
            self.dollars = round((self.dollars or 0) + times * other.dollars, _DIGITS)


class Cost(Usage):
    stage: Stage
    model: str
    seconds: float = 0.0  # summed over requests, which overlap


def total(costs: Iterable[Usage]) -> Usage:
    usage = Usage()
    for cost in costs:
        usage.add(cost)
    return usage


def summed(costs: Iterable[Cost], less: Iterable[Cost] = ()) -> list[Cost]:
    """One for each stage and model that has a request left, in the pipeline's order."""
    totals: dict[tuple[int, str], Cost] = {}
    for times, group in ((1, costs), (-1, less)):
        for cost in group:
            key = STAGE_ORDER.index(cost.stage), cost.model
            own = totals.setdefault(key, Cost(stage=cost.stage, model=cost.model))
            own.add(cost, times)
            own.seconds = round(own.seconds + times * cost.seconds, 3)
    return [totals[key] for key in sorted(totals) if totals[key].requests > 0]


def money(dollars: float) -> str:
    """To the cent, or to two figures of a smaller sum."""
    if not 0 < dollars < 0.1:
        return f"${dollars:,.2f}"
    return f"${float(f'{dollars:.2g}'):.{_DIGITS}f}".rstrip("0").ljust(len("$0.00"), "0")


class Budget(NamedTuple):
    amount: float
    unit: Literal["tokens", "dollars"] = "tokens"

    @classmethod
    def read(cls, written: int | str) -> Self:
        """A whole number is tokens. Money has its unit, as in 2.50USD or $2.50."""
        found = _BUDGET.fullmatch(str(written).strip())
        if not found:
            raise InputError(
                f"The budget {str(written)[:80]!r} is unclear. "
                "Write tokens like 50000, or money like 2.50USD."
            )
        dollars = found["before"] or found["after"]
        budget = cls(float(dollars), "dollars") if dollars else cls(int(found["tokens"]))
        if budget.amount <= 0:
            raise InputError(f"The budget is {written}. Give more than 0, or leave it out.")
        return budget

    def __str__(self) -> str:
        return money(self.amount) if self.unit == "dollars" else f"{self.amount:,.0f} tokens"

    def measure(self, usage: Usage) -> float:
        return (usage.dollars or 0) if self.unit == "dollars" else usage.tokens

    def left_after(self, spent: Usage) -> float:
        return self.amount - self.measure(spent)
