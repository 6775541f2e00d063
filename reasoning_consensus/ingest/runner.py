"""The one runner: it sweeps pending work model by model, in pages, under expiring leases."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.job import Job
from reasoning_consensus.ingest.models import Models
from reasoning_consensus.ingest.pipeline import STAGES
from reasoning_consensus.records.reports import Progress, Stage
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import Leases, pending_work, record_failure

PAGE = 32  # questions under lease at once
IN_FLIGHT = 4  # enough to overlap Python's work with Neo4j's
LEASE_SECONDS = 15  # also the longest wait for the work of a runner that was killed
MAX_ATTEMPTS = 3
_POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, db: Database, models: Models, progress: Progress) -> None:
        self._db = db
        self._models = models
        self._progress = progress
        self._leases = Leases(db, LEASE_SECONDS)
        self._slots = asyncio.Semaphore(IN_FLIGHT)

    async def run(self, uids: Sequence[str]) -> None:
        """Return once none of these questions is pending, whichever runner did the work.

        A question's own fault is stored with it. A ServiceError would hit every question, so it
        stops the run and leaves them pending.
        """
        order = list(STAGES)
        while pending := await asyncio.to_thread(list, pending_work(self._db, uids)):
            uids = [work.uid for work in pending]
            free = defaultdict(list)
            for work in pending:
                if not work.leased:
                    free[work.stage, work.model].append(work.uid)
            if free:
                stage, model = min(free, key=lambda key: (order.index(key[0]), key[1]))
                await self._sweep(stage, free[stage, model])
            else:
                await asyncio.sleep(_POLL_SECONDS)

    async def _sweep(self, stage: Stage, uids: list[str]) -> None:
        done = 0

        def count(questions: int = 1) -> None:
            nonlocal done
            done += questions
            self._progress(stage, done, len(uids))

        count(0)
        for start in range(0, len(uids), PAGE):
            page = uids[start : start + PAGE]
            try:
                await self._work_through(stage, page, count)
            finally:
                self._leases.release(page)  # not awaited: it must also run once cancelled

    async def _work_through(
        self, stage: Stage, page: list[str], count: Callable[[int], None]
    ) -> None:
        recipes = await asyncio.to_thread(self._leases.take, page, stage)
        count(len(page) - len(recipes))  # other runners have these

        async def work(job: Job) -> None:
            async with self._slots:
                await self._attempt(stage, job)
            count(1)

        jobs = [Job(self._db, self._models, uid, recipe) for uid, recipe in recipes.items()]
        try:
            async with asyncio.TaskGroup() as group:
                running = {group.create_task(work(job)) for job in jobs}
                while running:
                    _, running = await asyncio.wait(running, timeout=self._leases.seconds / 3)
                    if running:
                        await asyncio.to_thread(self._leases.renew, page)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__

    async def _attempt(self, stage: Stage, job: Job) -> None:
        try:
            await STAGES[stage](job)
        except ServiceError:
            raise
        except Exception as error:
            log.debug("%s failed on %s", stage, job.uid, exc_info=True)
            reason = str(error) if isinstance(error, ConsensusError) else repr(error)
            await asyncio.to_thread(record_failure, self._db, job.uid, stage, reason, MAX_ATTEMPTS)
