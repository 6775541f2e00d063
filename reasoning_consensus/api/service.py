"""What all requests to one server share: the store, a watch on Neo4j, and limits."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

import anyio
from starlette.requests import HTTPConnection

from reasoning_consensus.api.access import Keys
from reasoning_consensus.api.metrics import Metrics
from reasoning_consensus.api.waiting import WaitingRoom
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import AwayError, BusyError, ConsensusError
from reasoning_consensus.records.queries import QUERIES_IN_FLIGHT

EVERY = 0.5  # seconds
SILENCE = 5  # seconds; a server that hangs is away too, but one that collects garbage is not

_T = TypeVar("_T")

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Load:
    """A kind of request, of which only so many may be under way."""

    at_once: int


READS, HEAVY, WRITES, WAITS = Load(256), Load(QUERIES_IN_FLIGHT), Load(24), Load(1_000)

# Enough that heavy requests and writes always leave some for plain reads.
_THREADS = HEAVY.at_once + WRITES.at_once + 24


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


class Service:
    def __init__(self, store: Consensus, keys: Keys) -> None:
        self.store, self.keys = store, keys
        self.watch, self.room, self.metrics = Watch(store), WaitingRoom(store), Metrics()
        self._in_flight: Counter[Load] = Counter()

    @asynccontextmanager
    async def running(self, work: bool) -> AsyncIterator[None]:
        """With `work`, it also finishes what is submitted."""
        anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
        tasks = [asyncio.create_task(part.run()) for part in (self.watch, self.room)]
        try:
            with self.store.working() if work else nullcontext():
                yield
        finally:
            for task in tasks:
                task.cancel()

    def require_room(self, load: Load) -> None:
        self.watch.require_up()
        if self._in_flight[load] >= load.at_once:
            raise BusyError(
                f"{load.at_once:,} requests of this kind are under way, which is the limit. "
                "Try again in a moment."
            )

    @contextmanager
    def carrying(self, load: Load) -> Iterator[None]:
        self.require_room(load)
        self._in_flight[load] += 1
        try:
            yield
        finally:
            self._in_flight[load] -= 1


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service


def audit_page_url(request: HTTPConnection, uid: str) -> str:
    return f"{request.base_url}#q={uid}"
