"""Keep an eye on Neo4j, so that requests fail at once while it is away."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import TypeVar

import anyio

from reasoning_consensus.api.served import ServedStore
from reasoning_consensus.errors import ConsensusError

EVERY = 0.5  # seconds
SILENCE = 5  # seconds; a server that hangs is away too, but one that collects garbage is not

_T = TypeVar("_T")

log = logging.getLogger(__name__)


class Watch:
    def __init__(self, store: ServedStore) -> None:
        self._store = store
        self._away = asyncio.Event()
        self._own_thread = anyio.CapacityLimiter(1)  # stuck requests may hold all the others

    @property
    def is_up(self) -> bool:
        return self._store.is_connected and not self._away.is_set()

    def require_up(self) -> None:
        if not self.is_up:
            raise self._store.away()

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
            raise self._store.away()
        return working.result()

    def _lost(self, reason: str) -> None:
        if not self._away.is_set():
            log.warning("Neo4j is away. %s", reason)
        self._away.set()
