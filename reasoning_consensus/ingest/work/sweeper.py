"""Run one stage on many questions in this process, under expiring leases."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.pipeline import STAGES
from reasoning_consensus.ingest.roster import Models, Server
from reasoning_consensus.ingest.stages.job import Job
from reasoning_consensus.ingest.work.sweeps import Count, Sweep, models_from, models_to_check
from reasoning_consensus.llm.chat import RequestFailed
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.records.recipes import Recipe, Stage
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import Attendant, Leases, record_failure

PAGE = 32  # questions leased at a time
IN_FLIGHT = 4  # enough to overlap Python's work with Neo4j's
LEASE_SECONDS = 15  # also the longest wait for the work of a runner that was killed
MAX_ATTEMPTS = 3
POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


@dataclass
class _Held:
    """One sweep's leases."""

    all: set[str] = field(default_factory=set)
    finished: set[str] = field(default_factory=set)  # to be given back with the next renewal


class Sweeper:
    """For one run. Leaving it stops any server that it started."""

    def __init__(
        self,
        db: Database,
        models: Models,
        ledger: Ledger,
        attendant: Attendant,
        owner: str | None = None,
    ) -> None:
        self.stopped: set[str] = set()  # the questions that met what stopped the run
        self._db = db
        self._models = models
        self._ledger = ledger
        self._attendant = attendant
        self._client = Client(models.settings, ledger)
        self._leases = Leases(db, LEASE_SECONDS, owner)
        # Shared by all sweeps. Were every question to wait for the judge at once, all would end
        # together, and its server would stand idle while they are scored.
        judges = sum(map(self._client.concurrency, models.serving("merge")))
        self._at_judge = asyncio.Semaphore(judges + IN_FLIGHT)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.__aexit__()

    @property
    def loaded(self) -> Server | None:
        return self._client.gpu.loaded

    def rest(self) -> None:
        """Let others have the GPU."""
        self._client.gpu.release()

    def prepare(self, sweep: Sweep) -> bool:
        """False while another run has the GPU that it needs. No question is leased before it is
        had, so that its holder can take them all, and load each model once."""
        for model in models_to_check(sweep, self._models):
            self._client.check(model)
        ahead = models_from(sweep.stage, self._models)
        if self._ledger.stop or self.loaded not in {model.server for model in ahead}:
            self.rest()
        return not sweep.server or self._client.gpu.try_to_own()

    async def sweep(self, sweep: Sweep, uids: Sequence[str], count: Count) -> None:
        """Several may be under way at once, on different questions."""
        held = _Held()
        try:
            async with task_group() as group:
                working = group.create_task(self._work_through(sweep, uids, count, held))
                while not (await asyncio.wait([working], timeout=self._leases.seconds / 3))[0]:
                    await self._tend_leases(held)
        finally:
            if not self._db.lost:
                self._leases.release(list(held.all))  # not awaited: it must also run once cancelled

    def width(self, stages: Iterable[Stage]) -> int:
        """Questions at once. Each may have just one request to make, or be between requests."""
        served = (model for stage in stages for model in self._models.serving(stage))
        return max([IN_FLIGHT, *(2 * self._client.concurrency(model) for model in served)])

    async def _work_through(
        self, sweep: Sweep, uids: Sequence[str], count: Count, held: _Held
    ) -> None:
        """A question starts as soon as another ends, so a server's batches never drain."""
        slots = asyncio.Semaphore(self.width([sweep.stage] * sweep.asks_model))
        if sweep.stage == "merge" and sweep.asks_model:
            slots = self._at_judge

        async def work(uid: str, recipe: Recipe) -> None:
            try:
                count(await self._attempt(sweep, uid, recipe), 0)
            finally:
                held.finished.add(uid)
                slots.release()

        async with asyncio.TaskGroup() as group:
            for start in range(0, len(uids), PAGE):
                page = uids[start : start + PAGE]
                held.all.update(page)
                recipes = await asyncio.to_thread(self._leases.take, page, sweep.stage)
                held.finished.update(set(page) - recipes.keys())
                count(0, len(page) - len(recipes))
                for uid, recipe in recipes.items():
                    await slots.acquire()
                    if sweep.is_stopped(self._ledger):
                        slots.release()
                        return
                    group.create_task(work(uid, recipe))

    async def _tend_leases(self, held: _Held) -> None:
        finished, held.finished = held.finished, set()
        await asyncio.to_thread(self._leases.renew, list(held.all - finished))
        await asyncio.to_thread(self._leases.release, list(finished))
        held.all -= finished

    async def _attempt(self, sweep: Sweep, uid: str, recipe: Recipe) -> bool:
        """False if the run's stop cut it short."""
        job = Job(
            db=self._db,
            models=self._models,
            client=self._client,
            server=sweep.server,
            attendant=self._attendant,
            recipe=recipe,
            tab=Tab(uid, sweep.stage),
        )
        try:
            await STAGES[sweep.stage](job)
        except Exception as error:
            if isinstance(error, ServiceError):
                self._ledger.halt(error)
            if isinstance(error, ServiceError) or error is self._ledger.stop:
                self.stopped.add(uid)
            else:
                await self._record(sweep.stage, uid, error)
        if job.tab.costs:
            await job.write(lambda *_: None, advancing=False)
        return uid not in self.stopped

    async def _record(self, stage: Stage, uid: str, error: Exception) -> None:
        log.debug("%s failed on %s", stage, uid, exc_info=error)
        attempts = 1 if isinstance(error, RequestFailed) else MAX_ATTEMPTS  # it has had its retries
        await asyncio.to_thread(record_failure, self._db, uid, stage, reason(error), attempts)


def reason(error: Exception) -> str:
    return str(error) if isinstance(error, ConsensusError) else repr(error)


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """One that raises its first error as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        error = _first(errors)
        raise error from error.__cause__


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
