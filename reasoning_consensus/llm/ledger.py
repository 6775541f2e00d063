"""Count what a run spends, and let no request start once it must stop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.records.recipes import Cost, Stage, summed


class BudgetSpent(ServiceError):
    """The work stays pending, and the next run takes it up."""


@dataclass
class Tab:
    """What one stage has spent on one question, and has yet to store."""

    question: str
    stage: Stage
    costs: list[Cost] = field(default_factory=list)


class Ledger:
    def __init__(self, budget: int | None = None, spent: int = 0) -> None:
        self.budget = budget
        self.costs: list[Cost] = []
        self.traces = 0  # that were sampled and stored
        self.stop: ConsensusError | None = None  # once set, every request raises it
        self.stopped: set[str] = set()  # the questions that met it
        self._spent = spent
        self._reserved = 0
        self._settled = asyncio.Event()

    @property
    def fault(self) -> ConsensusError | None:
        """What stops all work. A spent budget stops only requests."""
        return None if isinstance(self.stop, BudgetSpent) else self.stop

    def halt(self, error: ConsensusError) -> None:
        """The first fault stands, and outranks a spent budget."""
        self.stop = self.fault or error

    def charge(self, tab: Tab, cost: Cost) -> None:
        tab.costs.append(cost)
        self.costs = summed([*self.costs, cost])
        self._spent += cost.tokens

    @asynccontextmanager
    async def reserving(self, tokens: int, past_budget: bool = False) -> AsyncIterator[None]:
        """Wait while the requests in flight could use up the budget, so that it is passed by one
        request at most. `tokens` is the most that this one can cost."""
        budget = None if past_budget else self.budget
        while budget and not self.stop and self._spent + self._reserved >= budget:
            if self._spent >= budget:
                self.stop = BudgetSpent(f"The budget of {budget:,} tokens is spent.")
            else:
                await self._settled.wait()
        if stop := self.fault if past_budget else self.stop:
            raise stop.with_traceback(None)
        self._reserved += tokens
        try:
            yield
        finally:
            self._reserved -= tokens
            self._settled.set()
            self._settled.clear()
