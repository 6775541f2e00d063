"""Work through the questions that are queued, in the background."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from anyio.from_thread import start_blocking_portal

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work import run_stages
from reasoning_consensus.ingest.work.heartbeat import WORKER, Heartbeat
from reasoning_consensus.ingest.work.runner import POLL_SECONDS, reason
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.runners import unsign
from reasoning_consensus.store.work import Queue, pending_work, record_delay

# Questions taken at a time. Loading a managed model takes minutes, so the batches that may ask a
# model are long, as are those that must fill a cluster. Others are short, to be soon done.
SHORT_BATCH, LONG_BATCH = 32, 1_000
LONGEST_PAUSE = 30  # seconds between tries while a model's server is away

log = logging.getLogger(__name__)


@contextmanager
def working(models: Models) -> Iterator[None]:
    """On two queues, so that a slow or absent language model holds up only those that need it.

    They have an event loop of their own, which a stage may keep busy without delaying a request.
    """
    with Heartbeat(models.link, WORKER) as heartbeat, start_blocking_portal() as portal:
        for asks_model in (False, True):
            batch = LONG_BATCH if asks_model or models.settings.ray else SHORT_BATCH
            queue = Queue(heartbeat.uid, heartbeat.offers, asks_model, batch)
            portal.start_task_soon(_drain, queue, models, heartbeat)
        yield
        portal.call(portal.stop, True)


async def _drain(queue: Queue, models: Models, heartbeat: Heartbeat) -> None:
    pause = POLL_SECONDS
    while True:
        db, ledger, uids = models.link.open_db, Ledger(), []
        try:
            if db and (uids := await asyncio.to_thread(queue.take, db)):
                try:
                    await run_stages(models, heartbeat, ledger, uids, queue=queue)
                finally:
                    if queue.asks_model and not db.lost:
                        unsign(db, heartbeat.uid)
                pause = POLL_SECONDS
            else:
                await asyncio.sleep(POLL_SECONDS)
        except Exception as error:
            pause = min(2 * pause, LONGEST_PAUSE)
            if db and uids and not db.lost:
                with suppress(ServiceError):
                    await asyncio.to_thread(_delay, db, uids, ledger, reason(error), 2 * pause)
            log.warning(
                "Work is held up, and is tried again shortly: %s",
                reason(error),
                exc_info=not isinstance(error, ConsensusError),  # a bug
            )
            await asyncio.sleep(pause)


def _delay(db: Database, uids: list[str], ledger: Ledger, error: str, seconds: float) -> None:
    """Those that need the same models as the ones that were stopped sit out the next try."""
    pending = list(pending_work(db, [*{*uids, *ledger.stopped}]))
    needs = {(work.stage, *work.models) for work in pending if work.uid in ledger.stopped}
    alike = [work.uid for work in pending if (work.stage, *work.models) in needs]
    record_delay(db, alike or uids, error, seconds)
