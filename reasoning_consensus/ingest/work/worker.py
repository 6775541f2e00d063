"""Work through the questions that are queued, in the background."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.runs import Runs
from reasoning_consensus.ingest.work.heartbeat import WORKER, Presence
from reasoning_consensus.ingest.work.sweeper import POLL_SECONDS, reason
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import pending_work, queued_work, record_delay

# A run finishes its questions stage by stage, so the first waits for the last. Loading a managed
# model takes minutes, so the runs that ask models are longer, as are those that fill a cluster.
BATCH = {False: 32, True: 1_000}
LONGEST_PAUSE = 30  # seconds between tries while a model's server is away

log = logging.getLogger(__name__)

Reach = Callable[[], tuple[Database, Runs]]  # raises ServiceError while Neo4j is away


@contextmanager
def working(reach: Reach, settings: Settings) -> Iterator[None]:
    """In two lanes, so that a slow or absent language model holds up only those that need it.

    They have an event loop of their own, which a stage may keep busy without delaying a request.
    """
    presence = Presence(lambda: reach()[0], settings, WORKER)
    with presence.announced(), start_blocking_portal() as portal:
        for asks_model in (False, True):
            batch = BATCH[asks_model or bool(settings.ray)]
            portal.start_task_soon(_Lane(reach, presence, asks_model, batch).run)
        yield
        portal.call(portal.stop, True)


class _Lane:
    def __init__(self, reach: Reach, presence: Presence, asks_model: bool, batch: int) -> None:
        self._batch = batch
        self._reach = reach
        self._presence = presence
        self._asks_model = asks_model
        self._pause = POLL_SECONDS

    async def run(self) -> None:
        while True:
            try:
                if await self._work_once():
                    self._pause = POLL_SECONDS
                else:
                    await asyncio.sleep(POLL_SECONDS)
            except Exception as error:
                self._pause = self._longer_pause()
                log.warning(
                    "Work is held up, and is tried again shortly: %s",
                    reason(error),
                    exc_info=not isinstance(error, ConsensusError),  # a bug
                )
                await asyncio.sleep(self._pause)

    async def _work_once(self) -> bool:
        """Say whether there was work."""
        try:
            db, runs = await asyncio.to_thread(self._reach)
        except ServiceError:
            return False
        queued = partial(queued_work, db, self._asks_model, self._presence.offers, self._batch)
        uids = await asyncio.to_thread(queued)
        if not uids:
            return False
        runner = runs.runner(self._presence)
        try:
            await runner.run(uids, latecomers=queued)
        except Exception as error:
            if not db.lost:
                with suppress(ServiceError):
                    await asyncio.to_thread(self._delay, db, uids, runner.sweeper.stopped, error)
            raise
        return True

    def _delay(self, db: Database, uids: list[str], stopped: set[str], error: Exception) -> None:
        """Those that need the same models as the ones that were stopped sit out the next try."""
        pending = list(pending_work(db, uids))
        needs = {(work.stage, *work.models) for work in pending if work.uid in stopped}
        alike = [work.uid for work in pending if (work.stage, *work.models) in needs]
        record_delay(db, alike or uids, reason(error), seconds=2 * self._longer_pause())

    def _longer_pause(self) -> float:
        return min(2 * self._pause, LONGEST_PAUSE)
