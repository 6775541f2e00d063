"""Count what a run spends, and let no request start once it must stop."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.records.costs import Budget, Cost, summed, total
from reasoning_consensus.records.recipes import Stage


class BudgetSpent(ServiceError):
    """The work stays pending, and the next run takes it up."""


@dataclass
class Tab:
    """What one stage has spent on one question, and has yet to store."""

    question: str
    stage: Stage
    costs: list[Cost] = field(default_factory=list)


class Ledger:
    def __init__(self, budget: Budget | None = None, earlier: Iterable[Cost] = ()) -> None:
        """`earlier` counts against the budget, but is no part of this run's costs."""
        self.budget = budget
        self.costs: list[Cost] = []
        self.traces = 0  # that were sampled and stored
        self.stop: ConsensusError | None = None  # once set, every request raises it
        self.stopped: set[str] = set()  # the questions that met it
        self._spent = total(earlier)
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @property
    def fault(self) -> ConsensusError | None:
        """What stops all work. A spent budget stops only requests."""
        return None if isinstance(self.stop, BudgetSpent) else self.stop

    @property
    def counts_money(self) -> bool:
        return bool(self.budget and self.budget.unit == "dollars")

    def halt(self, error: ConsensusError) -> None:
        """The first fault stands, and outranks a spent budget."""
        self.stop = self.fault or error

    def charge(self, tab: Tab, cost: Cost) -> None:
        tab.costs.append(cost)
        self.costs = summed([*self.costs, cost])
        self._spent.add(cost)

    @asynccontextmanager
    async def reserving(self, most: Cost, past_budget: bool = False) -> AsyncIterator[None]:
        """Wait while the requests in flight could use up the budget, so that it is passed by one
        request at most. `most` is the most that this one can cost."""
        budget = None if past_budget else self.budget
        while budget and not self.stop:
            left = budget.amount - budget.measure(self._spent)
            if left <= 0:
                self.stop = BudgetSpent(f"The budget of {budget} is spent.")
            elif sum(self._reserved) < left:
                break
            else:
                await self._settled.wait()
        if stop := self.fault if past_budget else self.stop:
            raise stop.with_traceback(None)
        self._reserved.append(reserve := self._reserve(most))
        try:
            yield
        finally:
            self._reserved.remove(reserve)
            self._settled.set()
            self._settled.clear()

    def _reserve(self, most: Cost) -> float:
        """Where only the provider knows the price, its first request goes alone. Later ones are
        taken to cost as if all that it has charged had been for the replies."""
        if not self.budget:
            return 0
        if not self.counts_money or most.dollars is not None:
            return self.budget.measure(most)
        seen = total(cost for cost in self.costs if cost.model == most.model)
        if seen.dollars is None:
            return self.budget.amount
        return most.tokens * seen.dollars / max(1, seen.completion_tokens)
