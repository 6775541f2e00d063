"""Have Ray place ordinary runners, each with a share of the questions, and restart any that die.

The runners write to Neo4j themselves, so the command reads their progress and their costs there.
Only this module imports Ray, which is an extra.
"""

import asyncio
import logging
import math
import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from logging.handlers import QueueHandler
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import ray
from pydantic import SecretStr
from ray.exceptions import RayError
from ray.util import queue as ray_queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from reasoning_consensus.config import Settings, load_settings
from reasoning_consensus.config.models import Generator, Model
from reasoning_consensus.errors import ConsensusError, InputError, ServiceError
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.heartbeat import Heartbeat
from reasoning_consensus.ingest.work.runner import PAGE, Runner
from reasoning_consensus.ingest.work.sweeps import models_from
from reasoning_consensus.ingest.work.tally import Tally
from reasoning_consensus.llm.client import concurrency_limits
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.llm.vllm.command import gpus_needed
from reasoning_consensus.records.costs import Budget, summed, total
from reasoning_consensus.records.recipes import STAGE_ORDER
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.local.home import Home
from reasoning_consensus.store.runners import Attendant
from reasoning_consensus.store.work import Pending, Queue, pending_work, spent_on

RESTARTS = 3  # of a runner whose process or node has died
_STOP_SECONDS = 5  # for cancelled runners to give back their leases
_PAUSE = 0.5  # seconds between looks at the progress, and more for a long run:
_QUESTIONS_A_SECOND = 1_000

_joining = threading.Lock()
_kept: list[tuple[Settings, Models]] = []  # Ray reuses its processes, so each loads a model once

log = logging.getLogger(__name__)


class _Order(NamedTuple):
    """Secrets travel as arguments, since Ray logs a task's environment."""

    version: str
    settings: Settings
    keys: dict[str, str]
    attendant: Attendant
    budget: Budget | None  # counting what the questions had cost before, so a restart keeps to it
    log_records: Any


async def run_on_ray(
    models: Models,
    attendant: Attendant,
    ledger: Ledger,
    uids: Sequence[str],
    progress: Progress | None,
    queue: Queue | None,
) -> None:
    """As `Runner.run`. While others have the models that are needed, this holds no place on Ray."""
    db, tally = models.link.db, Tally(uids, progress)
    costs, samples = await asyncio.to_thread(spent_on, db, uids)
    if budget := ledger.budget:
        budget = budget._replace(amount=budget.amount + budget.measure(total(costs)))

    pending = await _pending(db, uids, tally)
    while pending:
        asked = [] if queue and not queue.asks_model else _models_ahead(pending, models)
        # A budget is exact only where one ledger sees every request.
        shared = uids if budget else [work.uid for work in pending]
        most = 1 if budget else math.ceil(len(shared) / PAGE)
        order, gpus = await asyncio.to_thread(_plan, models, attendant, budget, asked, most)
        tasks = [
            _RUNNER.options(name="consensus", num_gpus=own).remote(order, shared[n :: len(gpus)])
            for n, own in enumerate(gpus)
        ]
        running = {asyncio.ensure_future(task) for task in tasks}
        try:
            while running:
                pause = _PAUSE + len(pending) / _QUESTIONS_A_SECOND
                ended, running = await asyncio.wait(running, timeout=pause)
                await asyncio.to_thread(_relay, order.log_records)
                for future in ended:
                    _note_end(future, ledger, others_run=bool(running))
                pending = await _pending(db, [work.uid for work in pending], tally)
        finally:
            for task in tasks:
                ray.cancel(task)
            ray.wait(tasks, num_returns=len(tasks), timeout=_STOP_SECONDS)
        if ledger.stop or queue:
            break
        await asyncio.sleep(_PAUSE * bool(pending))

    now, sampled = await asyncio.to_thread(spent_on, db, uids)
    ledger.costs, ledger.traces = summed(now, less=costs), max(0, sampled - samples)
    if ledger.fault:
        raise ledger.fault


async def _pending(db: Database, uids: Sequence[str], tally: Tally) -> list[Pending]:
    pending = await asyncio.to_thread(list, pending_work(db, uids))
    tally.find(uids, pending)
    for stage in dict.fromkeys(work.stage for work in pending):
        tally.begin(stage)
    return pending


def _models_ahead(pending: Sequence[Pending], models: Models) -> list[Model]:
    """The configured models that these questions may still ask."""
    first = min((work.stage for work in pending), key=STAGE_ORDER.index)
    owing = {name for work in pending if work.stage == "sample" for name in work.models}
    ahead = models_from(first, models)
    return [model for model in ahead if not isinstance(model, Generator) or model.label in owing]


def _plan(
    models: Models, attendant: Attendant, budget: Budget | None, asked: Sequence[Model], most: int
) -> tuple[_Order, list[int]]:
    log_records = _join(str(models.settings.ray))
    gpus = _runners(asked, most)
    keys = {name: os.environ[name] for m in asked if (name := m.api_key_env or "") in os.environ}
    settings = _travelling(models.settings, models.link.db.uri, len(gpus))
    order = _Order(version("reasoning-consensus"), settings, keys, attendant, budget, log_records)
    return order, gpus


def _note_end(task: asyncio.Future[Any], ledger: Ledger, others_run: bool) -> None:
    """The other runners go on after a fault, since stopping them would drop paid replies."""
    try:
        stop, stopped = task.result()
    except RayError as error:
        fix = "Check that every node has this package, and memory to spare."
        stop, stopped = ServiceError(f"A runner failed on Ray: {error}\n{fix}"), set()
    ledger.stopped |= stopped
    if stop:
        ledger.halt(stop)
    if stop and others_run:
        log.warning("One runner has stopped, and the others go on: %s", stop)


def _runners(asked: Sequence[Model], most: int) -> list[int]:
    """The GPUs of each runner to start. Each also takes one CPU."""
    resources = ray.cluster_resources()
    cpus, gpus = (int(resources.get(name, 0)) for name in ("CPU", "GPU"))
    most = min([most, cpus, *concurrency_limits(m for m in asked if m.endpoint).values()])
    needed = max((gpus_needed(model) for model in asked if model.managed), default=0)
    if not needed:
        free = 0 if asked else ray.available_resources().get("GPU", 0)  # for the embedder
        return [int(number < free) for number in range(max(1, most))]
    if needed > gpus:
        log.warning("Waiting for Ray to have %d GPU for a managed model.", needed)
    return [needed] * max(1, min(most, gpus // needed))


def _travelling(settings: Settings, uri: str, runners: int) -> Settings:
    """The runners' settings. They share each endpoint's concurrency, and name the database
    outright, so that no node starts one of its own."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    machines = {node["NodeManagerAddress"] for node in nodes if node["Alive"]}
    if len(machines) > 1 and urlsplit(uri).hostname in ("localhost", "127.0.0.1", "::1"):
        raise InputError(
            f"The Ray cluster has {len(machines)} machines, and only this one can reach Neo4j at "
            f"{uri}. Set NEO4J_URI to an address that all can reach."
        )
    limits = concurrency_limits(settings.models)

    def shared(model: object) -> object:
        if not (isinstance(model, Model) and model.endpoint):
            return model
        return model.model_copy(update={"concurrency": max(1, limits[model.server] // runners)})

    update: dict[str, object] = {
        "ray": None,
        "api_keys": None,
        "generators": tuple(map(shared, settings.generators)),
        "extractor": shared(settings.extractor),
        "judge": shared(settings.judge),
    }
    if not settings.neo4j_uri:
        update |= {"neo4j_uri": uri, "neo4j_password": SecretStr(Home(settings.home).password())}
        update |= {"neo4j_username": "neo4j", "neo4j_database": "neo4j"}
    return settings.model_copy(update=update)


def _join(address: str) -> Any:
    """The queue of the runners' log records. A program that has called `ray.init` stays joined."""
    with _joining:
        try:
            if not ray.is_initialized():
                if address != "auto":  # Ray itself would keep trying for minutes
                    host, _, port = address.rpartition(":")
                    socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, RuntimeError, RayError) as error:
            raise ServiceError(
                f"Cannot join the Ray cluster at {address}: {error}\nCheck `ray status`. This "
                "machine must be one of its nodes, and have its token."
            ) from None
        context = ray.get_runtime_context()
        return _log_queue(context.get_node_id(), context.get_job_id())


@cache
def _log_queue(node: str, _job: str) -> Any:
    """On this process's own node, so that it outlasts any other."""
    here = NodeAffinitySchedulingStrategy(node, soft=False)
    return ray_queue.Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here})


def _relay(log_records: Any) -> None:
    with suppress(ray_queue.Empty):
        while record := log_records.get_nowait():
            log.log(record.levelno, "%s", record.getMessage())


def _run_share(order: _Order, uids: Sequence[str]) -> tuple[ConsensusError | None, set[str]]:
    """On a node. Returns what stopped the runner, if anything, and the questions that met this."""
    host, own = socket.gethostname(), version("reasoning-consensus")
    if own != order.version:
        fault = f"The Ray node {host} has reasoning-consensus {own}. Install {order.version} there."
        return ServiceError(fault), set()

    os.environ.update(order.keys)
    if not ray.get_gpu_ids():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    handler, logger = QueueHandler(order.log_records), logging.getLogger("reasoning_consensus")
    handler.setFormatter(logging.Formatter(f"{host}, process %(process)d: %(message)s"))
    logger.setLevel(logging.INFO)
    logger.handlers = [handler]

    models, ledger = _models(order.settings), Ledger()
    try:
        db = models.link.db
        if order.budget:
            ledger = Ledger(order.budget, spent_on(db, uids)[0])
        with Heartbeat(models.link, "ray") as heartbeat:
            asyncio.run(Runner(models, heartbeat, order.attendant, ledger).run(uids))
    except ConsensusError as error:
        ledger.halt(error)
    return ledger.stop, ledger.stopped


def _models(settings: Settings) -> Models:
    if _kept and _kept[0][0] != settings:
        _kept.pop()[1].link.close()
    if not _kept:
        here = load_settings()
        own = settings.model_copy(update={"home": here.home, "cache": here.cache})
        _kept.append((settings, Models(Link(own))))
    return _kept[0][1]


# With max_calls at 0, Ray keeps a process that has used a GPU, and so its embedder.
_RUNNER = ray.remote(num_cpus=1, max_calls=0, max_retries=RESTARTS)(_run_share)
