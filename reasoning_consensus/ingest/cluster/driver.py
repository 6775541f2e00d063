"""Run sweeps as tasks on a Ray cluster. Where they run, and again after a crash, is up to Ray."""

import asyncio
import logging
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from typing import Any, NamedTuple, Self
from uuid import uuid4

import ray
from ray.exceptions import RayError

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.ingest.cluster.connection import meter_at, travelling
from reasoning_consensus.ingest.cluster.task import Order, sweep_part
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.sweeper import PAGE
from reasoning_consensus.ingest.work.sweeps import Count, Sweep, models_to_check
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.llm.vllm.command import gpus_needed
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import Attendant, Leases

RETRIES = 3  # of a task whose process or node has died
_NEWS_SECONDS = 0.5

# With max_calls at 0, Ray keeps a process that has used a GPU, and so its embedder.
_TASK = ray.remote(num_cpus=1, max_calls=0, max_retries=RETRIES)(sweep_part)

log = logging.getLogger(__name__)


class _Split(NamedTuple):
    gpus: int  # for each task
    size: int  # its questions
    in_flight: int


class RaySweeper:
    """Takes the place of a Sweeper, and has each task run one on a part of the questions."""

    loaded = None  # a managed model lasts as long as its task

    def __init__(self, db: Database, models: Models, ledger: Ledger, attendant: Attendant) -> None:
        self.stopped: set[str] = set()
        self._db = db
        self._models = models
        self._ledger = ledger
        self._attendant = attendant
        self._run = uuid4().hex
        self._keys: dict[str, str] = {}

    async def __aenter__(self) -> Self:
        settings = self._models.settings
        self._meter = await asyncio.to_thread(meter_at, str(settings.ray))
        self._settings = await asyncio.to_thread(travelling, settings, self._db.uri)
        names = {model.api_key_env for model in settings.models}
        self._keys = {name: key for name, key in os.environ.items() if name in names}
        return self

    async def __aexit__(self, *_: object) -> None:
        self._meter.forget.remote(self._run)

    def rest(self) -> None:
        pass

    def prepare(self, sweep: Sweep) -> bool:
        for model in models_to_check(sweep, self._models):
            model.api_key()
        return True

    async def sweep(self, sweep: Sweep, uids: Sequence[str], count: Count) -> None:
        split = self._split(sweep, len(uids))
        parts = (uids[start : start + split.size] for start in range(0, len(uids), split.size))
        running: dict[asyncio.Future[Any], tuple[Any, Order]] = {}
        try:
            while True:
                room = 0 if sweep.is_stopped(self._ledger) else split.in_flight - len(running)
                for part in islice(parts, room):
                    order = self._order(sweep, part)
                    task = _TASK.options(num_gpus=split.gpus, name=f"consensus {sweep.stage}")
                    reference = task.remote(order, self._meter)
                    running[asyncio.ensure_future(reference)] = reference, order
                if not running:
                    return
                ended, _ = await asyncio.wait(
                    running, timeout=_NEWS_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                await self._hear(count)
                for future in ended:
                    del running[future]  # if it died, its leases stay to tell of that
                    stop, stopped = future.result()
                    self.stopped |= stopped
                    if stop:
                        self._ledger.halt(stop)
        except RayError as error:
            raise ServiceError(
                f"A task of the {sweep.stage} stage failed on Ray: {str(error).strip()}\n"
                "Check that every node has this package, and memory to spare."
            ) from None
        finally:
            for future, (reference, order) in running.items():
                future.cancel()
                ray.cancel(reference)
                with suppress(ServiceError):
                    Leases(self._db, 0, order.owner).release(order.uids)

    def _split(self, sweep: Sweep, questions: int) -> _Split:
        resources = ray.cluster_resources()
        cpus, gpus = (int(resources.get(name, 0)) for name in ("CPU", "GPU"))
        if sweep.server:
            model = next(m for m in self._models.serving(sweep.stage) if m.server == sweep.server)
            if (needed := gpus_needed(model)) > gpus:
                log.warning("Waiting for Ray to have %d GPU for %s.", needed, model.label)
            # A budget is exact only where one ledger sees every request.
            tasks = 1 if self._ledger.budget else min(gpus // needed, math.ceil(questions / PAGE))
            return _Split(needed, math.ceil(questions / max(1, tasks)), max(1, tasks))
        samples_locally = sweep.stage == "sample" and not self._models.settings.generators
        on_gpu = gpus > 0 and (sweep.stage == "embed" or samples_locally)
        if sweep.asks_model:  # one process keeps the endpoints full, and within their concurrency
            return _Split(int(on_gpu), questions, 1)
        slots = max(1, gpus if on_gpu else cpus)
        return _Split(int(on_gpu), min(PAGE, math.ceil(questions / slots)), 2 * slots)

    def _order(self, sweep: Sweep, uids: Sequence[str]) -> Order:
        return Order(
            version=version("reasoning-consensus"),
            settings=self._settings,
            keys=self._keys if sweep.asks_model else {},
            run=self._run,
            attendant=self._attendant,
            budget=self._ledger.budget,
            owner=uuid4().hex,
            sweep=sweep,
            uids=uids,
        )

    async def _hear(self, count: Count) -> None:
        news = await self._meter.take.remote(self._run)
        for cost in news.costs:
            self._ledger.add(cost)
        self._ledger.add_traces(news.traces)
        for level, message in news.messages:
            log.log(level, "%s", message)
        count(news.done, news.passed_over)
