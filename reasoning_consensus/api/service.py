"""What all requests to one server share: the store, a watch on Neo4j, and the metrics."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable
from dataclasses import dataclass, field
from http import HTTPMethod
from typing import TypeVar

import anyio
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.requests import HTTPConnection
from starlette.types import Scope

from reasoning_consensus.api.access import Keys
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import AwayError, ConsensusError

EVERY = 0.5  # seconds
SILENCE = 5  # seconds; a server that hangs is away too, but one that collects garbage is not

_T = TypeVar("_T")

log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "consensus_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "consensus_http_request_seconds",
            "Time until a response starts.",
            ["method", "route"],
            registry=registry,
        )
        self.up = Gauge("consensus_neo4j_up", "1 while Neo4j answers.", registry=registry)
        self.queued = Gauge(
            "consensus_questions_queued", "Left to workers, and unfinished.", registry=registry
        )

    def observe(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path_format", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)


class Watch:
    def __init__(self, store: Consensus) -> None:
        self._store = store
        self._away = asyncio.Event()
        self._own_thread = anyio.CapacityLimiter(1)  # stuck requests may hold all the others

    @property
    def is_up(self) -> bool:
        return not (self._store.outage() or self._away.is_set())

    def require_up(self) -> None:
        if not self.is_up:
            raise self._store.outage() or AwayError()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            silence = loop.call_later(SILENCE, self._lost, f"It has been silent for {SILENCE} s.")
            try:
                await anyio.to_thread.run_sync(
                    self._store.probe, abandon_on_cancel=True, limiter=self._own_thread
                )
            except Exception as error:
                self._lost(str(error) if isinstance(error, ConsensusError) else repr(error))
            else:
                if self._away.is_set():
                    log.info("Neo4j is back.")
                self._away.clear()
            finally:
                silence.cancel()
            await asyncio.sleep(EVERY)

    async def unless_away(self, work: Awaitable[_T]) -> _T:
        """The driver retries for many seconds, so work that loses Neo4j is left to end alone."""
        working, away = asyncio.ensure_future(work), asyncio.ensure_future(self._away.wait())
        try:
            await asyncio.wait([working, away], return_when=asyncio.FIRST_COMPLETED)
        finally:
            away.cancel()
            working.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        if not working.done():
            raise self._store.outage() or AwayError()
        return working.result()

    def _lost(self, reason: str) -> None:
        if not self._away.is_set():
            log.warning("Neo4j is away. %s", reason)
        self._away.set()


@dataclass(frozen=True)
class Service:
    store: Consensus
    keys: Keys
    watch: Watch
    metrics: Metrics = field(default_factory=Metrics)
    # By the class of route.
    in_flight: dict[type, int] = field(default_factory=lambda: defaultdict(int))


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service
