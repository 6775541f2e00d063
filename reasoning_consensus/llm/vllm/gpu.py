"""Managed models: one `vllm serve` at a time, for one run at a time."""

import asyncio
import logging
from dataclasses import dataclass
from functools import cached_property

from filelock import FileLock, Timeout

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.connection import Address
from reasoning_consensus.llm.vllm.command import check_arguments, find_program
from reasoning_consensus.llm.vllm.driver import old_driver
from reasoning_consensus.llm.vllm.process import VllmServer, device_suffix

_POLL_SECONDS = 0.1
_FIX = "Check that you can write to CONSENSUS_HOME and CONSENSUS_CACHE."

log = logging.getLogger(__name__)


@dataclass
class _Load:
    """One start of one model, shared by all who wait for it."""

    model: Model
    task: asyncio.Task[VllmServer]
    waiting: int = 0


class Gpu:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock: FileLock | None = None
        self._is_waiting = False
        self._load: _Load | None = None
        self._server: VllmServer | None = None
        self._failures: dict[tuple[str, ...], str] = {}

    @property
    def loaded(self) -> tuple[str, ...] | None:
        """The `server` of the model that is up or starting."""
        return self._load.model.server if self._load else None

    def check(self, model: Model) -> None:
        """Raise what can be known to stop a model before vLLM starts, or downloads anything."""
        check_arguments(model)
        try:
            find_program(self._settings)
        except ServiceError as error:
            raise ServiceError(f"{model.model} is managed, so it needs vLLM. {error}") from None
        if self._driver_fault:
            raise ServiceError(self._driver_fault)

    async def serve(self, model: Model) -> Address:
        """Where the model answers, once it does. It takes the place of any other.

        A model that has failed raises the same ServiceError until `release`, with no new start.
        """
        if failure := self._failures.get(model.server):
            raise ServiceError(failure)
        if not self._load or self.loaded != model.server:
            self.check(model)
            self._abandon_start()
            self._load = _Load(model, asyncio.create_task(self._start(model)))
            # With no caller left, asyncio would print its error as never retrieved.
            self._load.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        load = self._load
        if not load.task.done():
            await self._wait_for(load)
        if load.task.cancelled():
            raise ServiceError(f"vLLM was stopped before it had loaded {model.model}.")
        try:
            server = load.task.result()
            server.check()
        except ServiceError as error:
            if self._load is load:
                self._failures[model.server] = str(error)
                self._free()
            raise ServiceError(str(error)) from None
        return server.address

    def try_to_own(self) -> bool:
        """The lock is kept from one model to the next, so that runs do not take turns midway."""
        path = self._settings.cache / f"gpu{device_suffix()}.lock"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = self._lock = self._lock or FileLock(path, thread_local=False)
            if not lock.is_locked:
                lock.acquire(blocking=False)
        except Timeout:
            if not self._is_waiting:
                log.warning("Waiting for another run to finish with the GPU. It holds %s", path)
        except OSError as error:
            raise ServiceError(f"Cannot start vLLM: {error}. {_FIX}") from None
        self._is_waiting = not lock.is_locked
        return lock.is_locked

    def release(self) -> None:
        """Stop the server and give up the GPU. It returns once all its processes are gone."""
        self._failures.clear()
        self._free()

    @cached_property
    def _driver_fault(self) -> str | None:
        """Found once for a run. A mere suspicion is only logged."""
        if not (old := old_driver(find_program(self._settings))):
            return None
        if old.is_certain:
            return f"{old.detail} {old.fix}"
        log.warning("%s %s", old.detail, old.fix)
        return None

    async def _wait_for(self, load: _Load) -> None:
        """A caller that is cancelled leaves the start to the others, and the last one ends it."""
        load.waiting += 1
        try:
            await asyncio.wait([load.task])
        except BaseException:
            if load.waiting == 1 and self._load is load:
                self._free()
            raise
        finally:
            load.waiting -= 1

    async def _start(self, model: Model) -> VllmServer:
        while not self.try_to_own():
            await asyncio.sleep(_POLL_SECONDS)
        try:
            if self._server:
                await self._server.aclose()
            server = self._server = VllmServer(self._settings, model)
        except OSError as error:
            raise ServiceError(f"Cannot start vLLM for {model.model}: {error}. {_FIX}") from None
        await server.wait_until_ready()
        return server

    def _abandon_start(self) -> None:
        load, self._load = self._load, None
        if load:
            load.task.cancel()

    def _free(self) -> None:
        try:
            self._abandon_start()
            if self._server:
                self._server.close()
                self._server = None
        finally:
            if self._lock:
                self._lock.release()
