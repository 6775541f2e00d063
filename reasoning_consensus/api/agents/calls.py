"""One call of a tool: who makes it, how long it may take, and its way to the store."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from itertools import count
from typing import Any, TypeVar

import anyio
from mcp.server import ServerRequestContext
from starlette.requests import Request

from reasoning_consensus.api.service import WAITS, Load, Service
from reasoning_consensus.errors import ConsensusError, ServiceError
from reasoning_consensus.records.recipes import STAGE_ORDER
from reasoning_consensus.records.status import QuestionState

# In seconds from the start of a call. Many clients give up on one at 60.
LONGEST_WAIT = 40
LONGEST_CALL = 50

_T = TypeVar("_T")


class FirstContact:
    """With Neo4j, for a server that takes calls before it has had any."""

    def __init__(self) -> None:
        self.is_over = asyncio.Event()
        self.fault: ConsensusError | None = None


class ToolCall:
    def __init__(
        self, service: Service, context: ServerRequestContext[Any], contact: FirstContact | None
    ) -> None:
        self.store = service.store
        self.request: Request | None = context.request  # None on standard input
        self._service, self._session, self._contact = service, context.session, contact
        self._started, self._reports = anyio.current_time(), count(1)

    def payer(self) -> str | None:
        """The name of the caller's key, if there are keys. It is refused unless it may write."""
        key = self._service.keys.authorize(self.request.headers, "write") if self.request else None
        return key.name if key else None

    async def run(self, load: Load, work: Callable[[], _T]) -> _T:
        """In a thread. If the client leaves, the work still ends, and counts until it has."""
        in_thread: Callable[[Callable[[], _T]], Awaitable[_T]] = (
            self._service.room.call if load is WAITS else anyio.to_thread.run_sync
        )

        async def carried() -> _T:
            with self._service.carrying(load):
                return await in_thread(work)

        await self._await_contact()
        return await self._service.watch.unless_away(carried())

    async def wait(self, state: QuestionState, seconds: float) -> QuestionState:
        """Until the work ends, is newly held up or has had its time. It holds no thread."""
        if state.status != "pending":
            return state
        seconds = min(seconds, self._seconds_left)
        following = asyncio.ensure_future(self._follow(state, seconds))
        try:
            return await self._service.watch.unless_away(following)
        finally:
            following.cancel()

    @property
    def _seconds_left(self) -> float:
        return self._started + LONGEST_WAIT - anyio.current_time()

    async def _follow(self, first: QuestionState, seconds: float) -> QuestionState:
        with self._service.carrying(WAITS):
            async with aclosing(self._service.room.states(first, seconds)) as states:
                async for state in states:
                    if state.is_held_up and not first.error:
                        break
                    if state.status == "pending" and state.stage:
                        number = STAGE_ORDER.index(state.stage) + 1
                        await self._report(f"Stage {number} of {len(STAGE_ORDER)}: {state.stage}")
        return state

    async def _await_contact(self) -> None:
        if not (contact := self._contact):
            return
        if not contact.is_over.is_set():
            await self._report("Starting Neo4j")
            with anyio.move_on_after(self._seconds_left):
                await contact.is_over.wait()
        if not contact.is_over.is_set():
            raise ServiceError(
                "Neo4j is still starting, so nothing was done. Its first start downloads it, "
                "which can take minutes. Call again."
            )
        if self._service.watch.is_up:
            contact.fault = None
        elif contact.fault:
            raise contact.fault

    async def _report(self, message: str) -> None:
        await self._session.report_progress(next(self._reports), message=message)
