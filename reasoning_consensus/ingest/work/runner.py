"""The one runner: it picks the next sweep of pending work, until none is left."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from reasoning_consensus.ingest.pipeline import STAGES
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.heartbeat import Presence
from reasoning_consensus.ingest.work.overlap import Show, overlap, overlaps
from reasoning_consensus.ingest.work.sweeper import POLL_SECONDS, Sweeper
from reasoning_consensus.ingest.work.sweeps import Sweep, first_sweep, share_of, sweeps_of
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import (
    WORKERS,
    Pending,
    offer,
    others,
    pending_work,
    record_failure,
)

if TYPE_CHECKING:
    from reasoning_consensus.ingest.cluster.driver import RaySweeper


# A runner holds many questions when it dies, so each is tried alone before it gets the blame.
DEATHS_TO_SUSPECT, DEATHS_TO_BLAME = 2, 5
_DEADLY = "each process that worked on it died; if the memory ran out, give it fewer traces"


class Runner:
    """For one run, or for one batch of a worker."""

    def __init__(
        self,
        db: Database,
        models: Models,
        progress: Progress,
        budget: int | None = None,
        presence: Presence | None = None,
    ) -> None:
        self.ledger = Ledger(budget)
        self._db = db
        self._models = models
        self._progress = progress
        self._presence = presence or Presence(lambda: db, models.settings, "run")
        self._is_worker = self._presence.attendant == WORKERS
        kind: type[Sweeper | RaySweeper] = Sweeper
        if models.settings.ray:
            from reasoning_consensus.ingest.cluster import driver

            kind = driver.RaySweeper
        self._counted_at = 0.0
        self.sweeper = kind(db, models, self.ledger, self._presence.attendant)

    async def run(
        self, uids: Sequence[str], latecomers: Callable[[], Sequence[str]] | None = None
    ) -> None:
        """Return once none of these questions is pending, whichever runner did the work. A worker
        returns as soon as all that is left is in other hands.

        A question's own fault is stored with it. A ServiceError would hit every question, so it
        stops the run, once the replies in flight are stored, and leaves them pending. So does a
        spent budget, but work that needs no model then still goes on. The `latecomers` join after
        the first managed model's sweep, since loading it takes minutes.
        """
        async with self.sweeper as sweeper:
            if isinstance(sweeper, Sweeper) and overlaps(self._models.settings, len(uids)):
                self._counted_at = time.monotonic()
                await overlap(uids, self._finish_group, sweeper.width(STAGES), self._progress)
                self._raise_if_halted()
            while pending := await asyncio.to_thread(self._pending, uids):
                uids = [work.uid for work in pending]
                mine = self._affordable(pending)
                free = self._affordable(work for work in pending if not work.leased)
                if (sweep := self._next(free, mine)) and sweeper.prepare(sweep):
                    chosen = _suspect(pending, free[sweep]) or free[sweep]
                    self._counted_at = time.monotonic()
                    await self._sweep(sweep, chosen, partial(self._show, len(chosen)))
                    self._raise_if_halted()
                    if latecomers and sweep.server:
                        late, latecomers = await asyncio.to_thread(latecomers), None
                        uids = list(dict.fromkeys([*uids, *late]))
                    continue
                if self._is_worker and not (free or (mine and sweeper.loaded)):
                    return
                if self.ledger.stop and not mine:
                    return
                if not mine:
                    sweeper.rest()  # the runner whose models they need may be waiting for the GPU
                await asyncio.sleep(POLL_SECONDS)

    async def _finish_group(self, uids: Sequence[str], show: Show) -> None:
        """As far as it can without waiting for another runner. A suspect must run alone, later."""
        while not self.ledger.fault:
            pending = await asyncio.to_thread(self._pending, uids)
            plain = (w for w in pending if not w.leased and w.deaths < DEATHS_TO_SUSPECT)
            if not (free := self._affordable(plain)):
                return
            sweep = first_sweep(free, self._models, None)
            self.sweeper.prepare(sweep)
            await self._sweep(sweep, free[sweep], show)

    def _pending(self, uids: Sequence[str]) -> list[Pending]:
        """Each with the models that this runner is to ask next, which are none while it waits for
        another's. With no runner that has them, a run tries all the same, and says so."""
        pending = []
        for work in pending_work(self._db, uids):
            if work.deaths >= DEATHS_TO_BLAME and not work.leased:
                record_failure(self._db, work.uid, work.stage, _DEADLY, max_attempts=1)
            elif work.queued or not self._is_worker:
                pending.append(work)
        known = {w.uid: [m for m in w.models if self._models.has(w.stage, m)] for w in pending}
        foreign = [uid for uid, names in known.items() if not names]
        if foreign and not self._is_worker:
            found = self._db.read(lambda tx: others(tx, foreign, self._presence.attendant))
            for uid, stage, *_, names in pending:
                if uid in found and not any(offer(stage, m) in found[uid].offers for m in names):
                    known[uid] = names
        return [work._replace(models=known[work.uid]) for work in pending]

    def _affordable(self, pending: Iterable[Pending]) -> dict[Sweep, list[str]]:
        sweeps = sweeps_of(pending, self._models)
        return {sweep: uids for sweep, uids in sweeps.items() if not sweep.is_stopped(self.ledger)}

    def _next(self, free: Iterable[Sweep], mine: Iterable[Sweep]) -> Sweep | None:
        """A loaded model stays for the questions that others hold for a moment."""
        loaded = self.sweeper.loaded
        is_awaited = loaded and any(sweep.server == loaded for sweep in mine)
        open_ = [sweep for sweep in free if not is_awaited or sweep.server in (None, loaded)]
        return first_sweep(open_, self._models, loaded) if open_ else None

    async def _sweep(self, sweep: Sweep, uids: list[str], show: Show) -> None:
        seen, share = 0, share_of(sweep, self._models)

        def count(done: int, passed_over: int) -> None:
            """Where stages overlap, each second goes to one of them, so that their times add up."""
            nonlocal seen
            seen, now = seen + done + passed_over, time.monotonic()
            self._presence.worked(sweep.stage, done * share, now - self._counted_at)
            self._counted_at = now
            show(sweep.stage, min(seen, len(uids)))  # a retry counts again

        count(0, 0)
        with self._presence.busy():
            await self.sweeper.sweep(sweep, uids, count)

    def _show(self, total: int, stage: Stage, done: int) -> None:
        self._progress(stage, done, total)

    def _raise_if_halted(self) -> None:
        if self.ledger.fault:
            raise self.ledger.fault


def _suspect(pending: Iterable[Pending], uids: Sequence[str]) -> list[str]:
    """One of these, or none."""
    suspects = {work.uid for work in pending if work.deaths >= DEATHS_TO_SUSPECT}
    return [uid for uid in uids if uid in suspects][:1]
