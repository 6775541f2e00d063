"""What a stage is handed: one question, and the means to work on it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.ingest.roster import Models, Server
from reasoning_consensus.llm.chat import Ask
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Tab
from reasoning_consensus.records.costs import Usage, total
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.payers import charge
from reasoning_consensus.store.runners import Attendant
from reasoning_consensus.store.work import add_costs, change

_T = TypeVar("_T")


@dataclass(frozen=True, kw_only=True)
class Job:
    db: Database
    models: Models
    client: Client
    server: Server | None  # the managed one whose turn it is; no other may be asked
    attendant: Attendant
    recipe: Recipe
    tab: Tab

    @property
    def uid(self) -> str:
        return self.tab.question

    def ask(self, model: Model) -> Ask:
        return self.client.asker(model, self.tab)

    def note_reply(self, model: Model, fault: str | None) -> None:
        """Tell the model's breaker whether its reply was of use, or why not."""
        self.client.breaker(model).note_reply(self.tab, fault)

    async def read(self, work: Callable[[Transaction], _T]) -> _T:
        return await asyncio.to_thread(self.db.read, work)

    async def write(
        self, work: Callable[[Transaction, Locked], object], advancing: bool = True
    ) -> None:
        """Run `work` under the question's lock, and store what has been spent on it so far.

        Unless told not to, then move the question on to what it lacks.
        """
        costs, self.tab.costs = self.tab.costs, []

        def with_costs(tx: Transaction, state: Locked) -> None:
            work(tx, state)
            add_costs(tx, self.uid, costs)

        if costs and (payer := Payer.of(self.recipe)):
            await self._charge(payer, total(costs))
        await asyncio.to_thread(change, self.db, self.uid, with_costs, advancing)

    async def _charge(self, payer: Payer, usage: Usage) -> None:
        """Apart from the question, which may have been deleted or have got another payer."""
        spent = await asyncio.to_thread(charge, self.db, payer.name, usage)
        if payer.limit:
            self.client.ledger.allowance_of(payer).catch_up(spent)


async def store_arrivals(
    calls: Iterable[Coroutine[Any, Any, _T]], store: Callable[[list[_T]], Awaitable[None]]
) -> None:
    """Once all have ended, raise the gravest failure among them."""
    tasks = [asyncio.create_task(call) for call in calls]
    waiting = set(tasks)
    try:
        while waiting:
            arrived, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if results := [task.result() for task in arrived if not task.exception()]:
                await store(results)
    finally:
        for task in tasks:
            task.cancel()  # on one that has ended, this only marks its failure as seen
    if failures := [error for task in tasks if (error := task.exception())]:
        raise max(failures, key=lambda error: isinstance(error, ServiceError))
