"""Count what a run spends, and let no request start once it must stop."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.records.costs import Budget, Cost, Usage, summed, total
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.terms import Payer


class BudgetSpent(ServiceError):
    """The work stays pending, and the next run takes it up."""


class Overspent(ConsensusError):
    """A question's own budget, or its payer's limit, allows no more requests for it."""


class Allowance:
    """A budget that requests share. It is passed by one of them at most."""

    def __init__(self, budget: Budget, spent: Usage, refusal: str = "") -> None:
        self.budget, self.spent, self.refusal = budget, spent, refusal
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    async def has_room(self) -> bool:
        """It waits while the requests in flight could use up what is left."""
        while 0 < (left := self.budget.left_after(self.spent)) <= sum(self._reserved):
            await self._settled.wait()
        return left > 0

    def catch_up(self, stored: Usage) -> None:
        """With what is stored, which has other runners' requests too."""
        self.spent = max(self.spent, stored, key=self.budget.measure)

    @contextmanager
    def holding(self, amount: float) -> Iterator[None]:
        self._reserved.append(amount)
        try:
            yield
        finally:
            self._reserved.remove(amount)
            self._settled.set()
            self._settled.clear()


@dataclass
class Tab:
    """What one stage has spent on one question, and has yet to store."""

    question: str
    stage: Stage
    costs: list[Cost] = field(default_factory=list)
    allowances: Sequence[Allowance] = ()  # besides the run's


class Ledger:
    def __init__(self, budget: Budget | None = None, earlier: Iterable[Cost] = ()) -> None:
        """`earlier` counts against the budget, but is no part of this run's costs."""
        self.budget = budget
        self.costs: list[Cost] = []
        self.traces = 0  # that were sampled and stored
        self.stop: ConsensusError | None = None  # once set, every request raises it
        self.stopped: set[str] = set()  # the questions that met it
        self._own = [Allowance(budget, total(earlier))] if budget else []
        self._payers: dict[Payer, Allowance] = {}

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
        for allowance in (*self._own, *tab.allowances):
            allowance.spent.add(cost)

    def allowance_of(self, payer: Payer) -> Allowance:
        """One for all the payer's questions."""
        fresh = Allowance(Budget.read(payer.limit or ""), Usage(), payer.refusal)
        return self._payers.setdefault(payer, fresh)

    @asynccontextmanager
    async def allowing(
        self, tab: Tab, most: Cost, past_budget: bool = False
    ) -> AsyncIterator[None]:
        """Hold the `most` that a request can cost against its question's and its payer's limits."""
        with ExitStack() as held:
            for allowance in tab.allowances:
                if not (past_budget or self.stop or await allowance.has_room()):
                    raise Overspent(allowance.refusal)
                held.enter_context(allowance.holding(self._reserve(allowance.budget, most)))
            yield

    @asynccontextmanager
    async def reserving(self, most: Cost, past_budget: bool = False) -> AsyncIterator[None]:
        """Hold it against the run's budget. Raises what has stopped the run."""
        with ExitStack() as held:
            for allowance in self._own:
                if not (past_budget or self.stop or await allowance.has_room()):
                    self.stop = self.stop or BudgetSpent(f"The budget of {self.budget} is spent.")
                held.enter_context(allowance.holding(self._reserve(allowance.budget, most)))
            if stop := self.fault if past_budget else self.stop:
                raise stop.with_traceback(None)
            yield

    def _reserve(self, budget: Budget, most: Cost) -> float:
        """Where only the provider knows the price, its first request goes alone. Later ones are
        taken to cost as if all that it has charged had been for the replies."""
        if budget.unit == "tokens" or most.dollars is not None:
            return budget.measure(most)
        seen = total(cost for cost in self.costs if cost.model == most.model)
        if seen.dollars is None:
            return budget.amount
        return most.tokens * seen.dollars / max(1, seen.completion_tokens)
