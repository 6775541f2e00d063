"""The one loop that does pending work, for a command, for a worker and on Ray.

Questions go through the stages in groups, several groups at once. The embedder, Neo4j, the rules
and a model's server then all have work, and results come early. With a managed model all questions
are one group, since the model must have them all while it is loaded.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager

from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.pipeline import STAGES
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.stages.job import Job
from reasoning_consensus.ingest.work.heartbeat import Heartbeat
from reasoning_consensus.ingest.work.sweeps import (
    Sweep,
    first_sweep,
    models_from,
    models_to_check,
    share_of,
    sweeps_of,
)
from reasoning_consensus.ingest.work.tally import Tally
from reasoning_consensus.llm.chat import RequestFailed
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Allowance, Ledger, Overspent, Tab
from reasoning_consensus.records.costs import Budget, Usage, total
from reasoning_consensus.records.recipes import Recipe, Stage
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.store.payers import read_spending
from reasoning_consensus.store.runners import WORKERS, Attendant, offer, others_offers
from reasoning_consensus.store.work import (
    Leases,
    Pending,
    Queue,
    pending_work,
    record_failure,
    spent_on,
)

GROUP = 16  # questions; each stage of a group costs a few transactions besides its questions'
PAGE = 32  # questions leased at a time
IN_FLIGHT = 4  # questions at one stage: enough to overlap Python's work with Neo4j's
SPARE_LANES = 3  # for groups at stages that ask no language model
MAX_ATTEMPTS = 3
POLL_SECONDS = 0.25

# A runner holds many questions when it dies, so each is tried alone before it gets the blame.
DEATHS_TO_SUSPECT, DEATHS_TO_BLAME = 2, 5
_DEADLY = "each process that worked on it died; if the memory ran out, give it fewer traces"

log = logging.getLogger(__name__)


class Runner:
    """For one command, for one batch that a worker has taken from its `queue`, or on Ray.

    On Ray its `heartbeat` is not the `attendant`'s, which is the command or worker that sent it.
    """

    def __init__(
        self,
        models: Models,
        heartbeat: Heartbeat,
        attendant: Attendant,
        ledger: Ledger,
        queue: Queue | None = None,
    ) -> None:
        self._db = models.link.db
        self._models = models
        self._heartbeat = heartbeat
        self._attendant = attendant
        self._ledger = ledger
        self._queue = queue
        self._in_hand: set[str] = set()  # the questions that a lane has, or is about to take
        self._client = Client(models.settings, ledger)
        # Shared by all groups. Were every question to wait for the judge at once, all would end
        # together, and its server would stand idle while they are scored.
        judges = sum(map(self._client.concurrency, models.serving("merge")))
        self._at_judge = asyncio.Semaphore(judges + IN_FLIGHT)

    async def run(self, uids: Sequence[str], progress: Progress | None = None) -> None:
        """Return once none of these questions is pending, whichever runner did the work. A worker,
        or a runner on Ray, returns as soon as all that is left is in other hands.

        A question's own fault is stored with it. A ServiceError would hit every question, so it
        stops the run, once the replies in flight are stored, and leaves them pending. So does a
        spent budget, but work that needs no model then still goes on.
        """
        self._tally = Tally(uids, progress)
        async with self._client:
            while pending := await self._pending(uids):
                uids = [work.uid for work in pending]
                has_worked = await self._work_on(pending)
                if self._ledger.fault:
                    raise self._ledger.fault
                if not (has_worked or await self._wait_for_others(pending)):
                    return

    async def _work_on(self, pending: list[Pending]) -> bool:
        """Take each group as far as it goes without another runner. Say whether any moved."""
        self._clocked_at = time.monotonic()
        for work in pending:
            if self._free_sweeps([work], suspects=True):
                return await self._lane(iter([[work]]), suspects=True)

        is_managed = any(model.managed for model in self._models.settings.models)
        size = len(pending) if is_managed else GROUP
        groups = [pending[start : start + size] for start in range(0, len(pending), size)]
        # Each lane gets as many groups as the next, or the last would leave the servers half empty.
        turns = max(1, len(groups) // (self._width(STAGES) // GROUP + SPARE_LANES))
        waiting, self._in_hand = iter(groups), {work.uid for work in pending}
        async with _task_group() as tasks:
            lanes = [
                tasks.create_task(self._lane(waiting))
                for _ in range(math.ceil(len(groups) / turns))
            ]
            if self._queue and self._queue.asks_model and not is_managed:
                await self._take_latecomers(self._queue, tasks, lanes)
        return any(lane.result() for lane in lanes)

    async def _take_latecomers(
        self, queue: Queue, tasks: asyncio.TaskGroup, lanes: list[asyncio.Task[bool]]
    ) -> None:
        """Or whoever submits a question would wait for the slowest reply to an earlier one. A
        fault ends this, so that the next batch gives every model a fresh start."""
        running, models = set(lanes), self._models.settings.models
        while running := (await asyncio.wait(running, timeout=POLL_SECONDS))[1]:
            if self._ledger.stop or any(self._client.breaker(model).outage for model in models):
                return
            if len(self._in_hand) < self._width(STAGES) + SPARE_LANES * GROUP:
                queued = await asyncio.to_thread(queue.take, self._db)
                if new := [uid for uid in queued if uid not in self._in_hand][:GROUP]:
                    group = await self._pending(new)
                    self._in_hand.update(work.uid for work in group)
                    running.add(tasks.create_task(self._lane(iter([group]))))

    async def _lane(self, groups: Iterator[list[Pending]], suspects: bool = False) -> bool:
        has_worked = False
        for group in groups:
            taken = [work.uid for work in group]
            while chosen := self._next_sweep(group, suspects):
                await self._sweep(*chosen)
                has_worked, uids = True, [work.uid for work in group]
                if self._queue and chosen[0].server and not suspects:
                    # Loading took minutes, so more questions have come.
                    queue, self._queue = self._queue, None
                    uids += await asyncio.to_thread(queue.take, self._db)
                group = await self._pending([*dict.fromkeys(uids)])
            self._in_hand.difference_update(taken)
        return has_worked

    async def _wait_for_others(self, pending: Sequence[Pending]) -> bool:
        """Pause while others hold the questions, their models or the GPU. False if that is vain."""
        mine, gpu = self._sweeps(pending), self._client.gpu
        is_needed = self._sweeps(w for w in pending if not w.leased) or (mine and gpu.loaded)
        if (self._attendant == WORKERS and not is_needed) or (self._ledger.stop and not mine):
            return False
        if not mine and self._attendant != self._heartbeat.attendant:
            return False  # the runner whose models they need may be waiting for this one's place
        if not mine:
            gpu.release()  # the runner whose models they need may be waiting for it
        await asyncio.sleep(POLL_SECONDS)
        return True

    async def _pending(self, uids: Sequence[str]) -> list[Pending]:
        pending = await asyncio.to_thread(self._read_pending, uids)
        self._tally.find(uids, pending)
        return pending

    def _read_pending(self, uids: Sequence[str]) -> list[Pending]:
        """Each with the models that this runner is to ask next, which are none while it waits for
        another's. With no runner that has them, a command tries all the same, and says so."""
        pending, is_worker = [], self._attendant == WORKERS
        for work in pending_work(self._db, uids):
            if work.deaths >= DEATHS_TO_BLAME and not work.leased:
                record_failure(self._db, work.uid, work.stage, _DEADLY, max_attempts=1)
            elif work.queued or not is_worker:
                pending.append(work)

        known = {w.uid: [m for m in w.models if self._models.has(w.stage, m)] for w in pending}
        foreign = [uid for uid, names in known.items() if not names]
        if foreign and not is_worker:
            offers = self._db.read(lambda tx: others_offers(tx, foreign, self._attendant))
            for uid, stage, *_, names in pending:
                if uid in offers and not any(offer(stage, m) in offers[uid] for m in names):
                    known[uid] = names
        return [work._replace(models=known[work.uid]) for work in pending]

    def _sweeps(self, pending: Iterable[Pending]) -> dict[Sweep, list[str]]:
        """Those that this runner has the models and the budget for."""
        sweeps = sweeps_of(pending, self._models)
        return {sweep: uids for sweep, uids in sweeps.items() if not sweep.is_stopped(self._ledger)}

    def _free_sweeps(self, pending: Iterable[Pending], suspects: bool) -> dict[Sweep, list[str]]:
        free = (work for work in pending if not work.leased)
        return self._sweeps(w for w in free if (w.deaths >= DEATHS_TO_SUSPECT) == suspects)

    def _next_sweep(self, group: list[Pending], suspects: bool) -> tuple[Sweep, list[str]] | None:
        """None also while another run has the GPU that it needs. No question is leased before the
        GPU is had, so that its holder can take them all, and load each model once."""
        free, gpu = self._free_sweeps(group, suspects), self._client.gpu
        if gpu.loaded and any(sweep.server == gpu.loaded for sweep in self._sweeps(group)):
            # The model stays for the questions that others hold for a moment.
            free = {sweep: free[sweep] for sweep in free if sweep.server in (None, gpu.loaded)}
        if not free:
            return None

        sweep = first_sweep(free, group, self._models, gpu.loaded)
        for model in models_to_check(sweep, self._models):
            self._client.check(model)
        ahead = {model.server for model in models_from(sweep.stage, self._models)}
        if self._ledger.stop or gpu.loaded not in ahead:
            gpu.release()
        return (sweep, free[sweep]) if not sweep.server or gpu.try_to_own() else None

    async def _sweep(self, sweep: Sweep, uids: Sequence[str]) -> None:
        """A question starts as soon as another ends, so a server's batches never drain."""
        slots = asyncio.Semaphore(self._width([sweep.stage] * sweep.asks_model))
        if sweep.stage == "merge" and sweep.asks_model:
            slots = self._at_judge

        async def work(uid: str, recipe: Recipe, leases: Leases) -> None:
            try:
                await self._attempt(sweep, uid, recipe)
            finally:
                leases.finish(uid)
                slots.release()

        self._tally.begin(sweep.stage)
        with self._heartbeat.leases(self._db) as leases:
            async with _task_group() as tasks:
                for start in range(0, len(uids), PAGE):
                    page = uids[start : start + PAGE]
                    recipes = await asyncio.to_thread(leases.take, page, sweep.stage)
                    for uid, recipe in recipes.items():
                        await slots.acquire()
                        if sweep.is_stopped(self._ledger):
                            slots.release()
                            return
                        tasks.create_task(work(uid, recipe, leases))

    def _width(self, stages: Iterable[Stage]) -> int:
        """Questions at once. Each may have just one request to make, or be between requests."""
        served = (model for stage in stages for model in self._models.serving(stage))
        return max([IN_FLIGHT, *(2 * self._client.concurrency(model) for model in served)])

    async def _attempt(self, sweep: Sweep, uid: str, recipe: Recipe) -> None:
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
            if sweep.asks_model and (recipe.budget or recipe.payer_limit):
                job.tab.allowances = await self._allowances(uid, recipe)
            await STAGES[sweep.stage](job)
        except Exception as error:
            await self._fail(job, error)
        if job.tab.costs:
            await job.write(lambda *_: None, advancing=False)
        if uid not in self._ledger.stopped:
            self._count(sweep, uid)

    async def _allowances(self, uid: str, recipe: Recipe) -> list[Allowance]:
        allowances = []
        if recipe.budget:
            costs, _ = await asyncio.to_thread(spent_on, self._db, [uid])
            budget = Budget.read(recipe.budget)
            refusal = f"the budget of {budget} is spent; submit the question with a higher one"
            allowances.append(Allowance(budget, total(costs), refusal))
        if (payer := Payer.of(recipe)) and payer.limit:
            spent = await asyncio.to_thread(self._db.read, read_spending)
            allowances.append(self._ledger.allowance_of(payer))
            allowances[-1].catch_up(spent.get(payer.name, Usage()))
        return allowances

    async def _fail(self, job: Job, error: Exception) -> None:
        if isinstance(error, ServiceError):
            self._ledger.halt(error)
        if isinstance(error, ServiceError) or error is self._ledger.stop:
            self._ledger.stopped.add(job.uid)
            return
        stage = job.tab.stage
        log.debug("%s failed on %s", stage, job.uid, exc_info=error)
        # A request has had its retries, and a spent budget stays spent.
        attempts = 1 if isinstance(error, RequestFailed | Overspent) else MAX_ATTEMPTS
        await asyncio.to_thread(record_failure, self._db, job.uid, stage, reason(error), attempts)

    def _count(self, sweep: Sweep, uid: str) -> None:
        """Where stages overlap, each second goes to one of them, so that their times add up."""
        share, now = share_of(sweep, self._models), time.monotonic()
        self._heartbeat.worked(sweep.stage, share, now - self._clocked_at)
        self._clocked_at = now
        self._tally.add(uid, sweep.stage, share)


def reason(error: Exception) -> str:
    return str(error) if isinstance(error, ConsensusError) else repr(error)


@asynccontextmanager
async def _task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """One that raises its first error as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        error = errors.exceptions[0]
        raise error from error.__cause__
