"""What runs in a Ray worker: the same Sweeper as anywhere, on a part of a sweep."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import ray

from reasoning_consensus.config import Settings, load_settings
from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.ingest.cluster.meter import News
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work.sweeper import POLL_SECONDS, Sweeper
from reasoning_consensus.ingest.work.sweeps import Sweep
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.records.recipes import Cost
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.work import Attendant

_Tell = Callable[[News], Any]

# Ray reuses its processes, so each loads a model once.
_kept: list[tuple[Settings, Database, Models]] = []


class Order(NamedTuple):
    """Secrets travel as arguments, since Ray logs a task's environment."""

    version: str
    settings: Settings
    keys: dict[str, str]
    run: str
    attendant: Attendant
    budget: int | None
    owner: str  # of its leases, which a retry can so take over at once
    sweep: Sweep
    uids: Sequence[str]


def sweep_part(order: Order, meter: Any) -> tuple[ConsensusError | None, set[str]]:
    """Returns what stopped it, if anything, and the questions that met this."""

    def tell(news: News) -> Any:
        return meter.note.remote(order.run, news)

    os.environ.update(order.keys)
    if not ray.get_gpu_ids():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    log = logging.getLogger("reasoning_consensus")
    log.setLevel(logging.INFO)
    log.handlers = [_Forwarder(tell)]
    spent = ray.get(meter.spent.remote(order.run)) if order.budget else 0
    try:
        return asyncio.run(_sweep(order, _Ledger(order.budget, spent, tell), tell))
    except ConsensusError as error:
        return type(error)(str(error)), set()
    finally:
        ray.get(tell(News()))  # one caller's calls arrive in order, so all has then been told


async def _sweep(
    order: Order, ledger: Ledger, tell: _Tell
) -> tuple[ConsensusError | None, set[str]]:
    if (own := version("reasoning-consensus")) != order.version:
        raise ServiceError(
            f"The Ray node {socket.gethostname()} has reasoning-consensus {own}. "
            f"Install {order.version} there."
        )
    db, models = _equipment(order.settings)
    async with Sweeper(db, models, ledger, order.attendant, order.owner) as sweeper:
        while not sweeper.prepare(order.sweep):
            await asyncio.sleep(POLL_SECONDS)
        await sweeper.sweep(
            order.sweep, order.uids, lambda done, passed: tell(News(done=done, passed_over=passed))
        )
    return ledger.stop, sweeper.stopped


def _equipment(settings: Settings) -> tuple[Database, Models]:
    if _kept and (_kept[0][0] != settings or _kept[0][1].lost):
        _kept.pop()[1].close()
    if not _kept:
        here = load_settings()
        own = settings.model_copy(update={"home": here.home, "cache": here.cache})
        db = Database(own)
        _kept.append((settings, db, Models(db, own)))
    return _kept[0][1:]


class _Ledger(Ledger):
    def __init__(self, budget: int | None, spent: int, tell: _Tell) -> None:
        super().__init__(budget, spent)
        self._tell = tell

    def add(self, cost: Cost) -> None:
        super().add(cost)
        self._tell(News(costs=[cost])).future().result()  # counted before its reply is stored

    def add_traces(self, traces: int) -> None:
        self._tell(News(traces=traces))


class _Forwarder(logging.Handler):
    def __init__(self, tell: _Tell) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        message = f"{socket.gethostname()}, process {os.getpid()}: {record.getMessage()}"
        self._tell(News(messages=[(record.levelno, message)]))
