"""The one runner: it sweeps pending work model by model, under expiring leases."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.job import Job
from reasoning_consensus.ingest.models import Models
from reasoning_consensus.ingest.pipeline import STAGES
from reasoning_consensus.ingest.streaks import Streaks
from reasoning_consensus.ingest.sweeps import Sweep, first_sweep, models_from, sweeps_of
from reasoning_consensus.llm.chat import RequestFailed
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import BudgetSpent, Ledger, Tab
from reasoning_consensus.records.recipes import Recipe, Stage
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import Leases, Pending, pending_work, record_failure

PAGE = 32  # questions leased at a time
IN_FLIGHT = 4  # enough to overlap Python's work with Neo4j's
LEASE_SECONDS = 15  # also the longest wait for the work of a runner that was killed
MAX_ATTEMPTS = 3
_POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


class Runner:
    """For one run."""

    def __init__(
        self, db: Database, models: Models, progress: Progress, budget: int | None = None
    ) -> None:
        self.ledger = Ledger(budget)
        self.tally: Counter[str] = Counter()
        self._db = db
        self._models = models
        self._progress = progress
        self._client = Client(models.settings, self.ledger)
        self._streaks = Streaks(self.ledger)
        self._leases = Leases(db, LEASE_SECONDS)
        self._held: set[str] = set()
        self._finished: set[str] = set()  # held, and to be given back with the next renewal

    async def run(self, uids: Sequence[str]) -> None:
        """Return once none of these questions is pending, whichever runner did the work.

        A question's own fault is stored with it. A ServiceError would hit every question, so it
        stops the run, once the replies in flight are stored, and leaves them pending. So does a
        spent budget, but work that needs no model then still goes on.
        """
        async with self._client:
            gpu = self._client.gpu
            while pending := await asyncio.to_thread(list, pending_work(self._db, uids)):
                uids = [work.uid for work in pending]
                if free := self._affordable(work for work in pending if not work.leased):
                    sweep = first_sweep(free, self._models, gpu.loaded)
                    self._prepare(sweep)
                    await self._sweep(sweep, free[sweep])
                elif self._affordable(pending):
                    gpu.release()  # the runner that holds them may be waiting for it
                    await asyncio.sleep(_POLL_SECONDS)
                else:
                    return

    def _affordable(self, pending: Iterable[Pending]) -> dict[Sweep, list[str]]:
        sweeps = sweeps_of(pending, self._models)
        return {sweep: uids for sweep, uids in sweeps.items() if not self._is_stopped(sweep)}

    def _prepare(self, sweep: Sweep) -> None:
        ahead = models_from(sweep.stage, self._models)
        if sweep.asks_model and sweep.stage != "merge":  # which may need no request
            for model in ahead:
                self._client.check(model)  # a judge's missing key is better found before sampling
        if self.ledger.stop or self._client.gpu.loaded not in {model.server for model in ahead}:
            self._client.gpu.release()

    async def _sweep(self, sweep: Sweep, uids: list[str]) -> None:
        done = 0

        def count(questions: int) -> None:
            nonlocal done
            done += questions
            self._progress(sweep.stage, done, len(uids))

        count(0)
        try:
            async with asyncio.TaskGroup() as group:
                working = group.create_task(self._work_through(sweep, uids, count))
                while not (await asyncio.wait([working], timeout=self._leases.seconds / 3))[0]:
                    await self._tend_leases()
        except ExceptionGroup as errors:
            error = _first(errors)
            raise error from error.__cause__
        finally:
            held, self._held, self._finished = self._held, set(), set()
            self._leases.release(list(held))  # not awaited: it must also run once cancelled
        if self.ledger.stop and not isinstance(self.ledger.stop, BudgetSpent):
            raise self.ledger.stop

    async def _work_through(
        self, sweep: Sweep, uids: list[str], count: Callable[[int], None]
    ) -> None:
        """A question starts as soon as another ends, so a server's batches never drain."""
        slots = asyncio.Semaphore(self._width(sweep))

        async def work(uid: str, recipe: Recipe) -> None:
            try:
                count(await self._attempt(sweep, uid, recipe))
            finally:
                self._finished.add(uid)
                slots.release()

        async with asyncio.TaskGroup() as group:
            for start in range(0, len(uids), PAGE):
                page = uids[start : start + PAGE]
                self._held.update(page)
                recipes = await asyncio.to_thread(self._leases.take, page, sweep.stage)
                self._finished.update(set(page) - recipes.keys())
                count(len(page) - len(recipes))  # other runners have these
                for uid, recipe in recipes.items():
                    await slots.acquire()
                    if self._is_stopped(sweep):
                        return
                    group.create_task(work(uid, recipe))

    def _is_stopped(self, sweep: Sweep) -> bool:
        stop = self.ledger.stop
        return bool(stop) and (sweep.asks_model or not isinstance(stop, BudgetSpent))

    def _width(self, sweep: Sweep) -> int:
        """Questions at once. Each may have just one request to make, or be between requests."""
        served = self._models.serving(sweep.stage) if sweep.asks_model else []
        return max([IN_FLIGHT, *(2 * self._client.concurrency(model) for model in served)])

    async def _tend_leases(self) -> None:
        finished, self._finished = self._finished, set()
        await asyncio.to_thread(self._leases.renew, list(self._held - finished))
        await asyncio.to_thread(self._leases.release, list(finished))
        self._held -= finished

    async def _attempt(self, sweep: Sweep, uid: str, recipe: Recipe) -> bool:
        """False if the run's stop cut it short."""
        job = Job(
            db=self._db,
            models=self._models,
            client=self._client,
            server=sweep.server,
            tally=self.tally,
            streaks=self._streaks,
            recipe=recipe,
            tab=Tab(uid, sweep.stage),
        )
        stopped = False
        try:
            await STAGES[sweep.stage](job)
        except ServiceError as error:
            stopped = True
            self.ledger.halt(error)
        except Exception as error:
            if not (stopped := error is self.ledger.stop):
                await self._record(sweep.stage, uid, error)
        if job.tab.costs:
            await job.write(lambda *_: None, advancing=False)
        return not stopped

    async def _record(self, stage: Stage, uid: str, error: Exception) -> None:
        log.debug("%s failed on %s", stage, uid, exc_info=error)
        reason = str(error) if isinstance(error, ConsensusError) else repr(error)
        attempts = 1 if isinstance(error, RequestFailed) else MAX_ATTEMPTS  # it has had its retries
        await asyncio.to_thread(record_failure, self._db, uid, stage, reason, attempts)


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
