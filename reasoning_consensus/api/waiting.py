"""Clients that wait for a result or follow the feed. They hold no thread and no session.

One task looks into the store for them all, and wakes those for whom something has changed.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import ParamSpec, TypeVar

import anyio

from reasoning_consensus.consensus import Consensus
from reasoning_consensus.records.paging import cursor_at
from reasoning_consensus.records.status import Change, QuestionState

EVERY = 0.2  # seconds
_THREADS = 8  # of their own, so that many clients who come or wake at once hold up no other read

_P = ParamSpec("_P")
_T = TypeVar("_T")


class WaitingRoom:
    def __init__(self, store: Consensus) -> None:
        self._store = store
        self._threads, self._own_thread = anyio.CapacityLimiter(_THREADS), anyio.CapacityLimiter(1)
        self._asleep: dict[asyncio.Event, QuestionState | str] = {}  # with what each has last seen
        self._is_closed = False

    async def call(self, work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return await anyio.to_thread.run_sync(partial(work, *args, **kwargs), limiter=self._threads)

    async def states(self, state: QuestionState, seconds: float) -> AsyncGenerator[QuestionState]:
        """This state and each later one, until the work has ended or the time is up."""
        deadline = anyio.current_time() + seconds
        yield state
        while state.status == "pending" and await self._sleep(state, deadline):
            yield (state := await self.call(self._store.state, state.uid))

    async def ended(self, state: QuestionState, seconds: float) -> QuestionState:
        """It is still pending if the time is up."""
        return [each async for each in self.states(state, seconds)][-1]

    async def changes(self, cursor: str) -> AsyncGenerator[tuple[str, Change]]:
        """Each change after the cursor, with the cursor that follows it, until the room closes."""
        while True:
            feed = await self.call(self._store.changes, cursor)
            for change in feed.items:
                yield cursor_at(change.number), change
            cursor = feed.next_cursor
            if not (feed.more or await self._sleep(cursor, float("inf"))):
                return

    def close(self) -> None:
        """All clients get what there is now, so that none holds up a shutdown."""
        self._is_closed = True
        for alarm in self._asleep:
            alarm.set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(EVERY)
            if asleep := dict(self._asleep):
                for alarm in await anyio.to_thread.run_sync(
                    self._due, asleep, abandon_on_cancel=True, limiter=self._own_thread
                ):
                    alarm.set()

    def _due(self, asleep: dict[asyncio.Event, QuestionState | str]) -> list[asyncio.Event]:
        states = [seen for seen in asleep.values() if isinstance(seen, QuestionState)]
        try:
            moved = self._store.moved_on(states) if states else set()
            latest = len(states) < len(asleep) and self._store.changes("latest").next_cursor
        except Exception:
            return [*asleep]  # each then meets the fault in its own read, and reports it
        return [
            alarm
            for alarm, seen in asleep.items()
            if (seen.uid in moved if isinstance(seen, QuestionState) else seen != latest)
        ]

    async def _sleep(self, seen: QuestionState | str, deadline: float) -> bool:
        """Say whether there is something new to read."""
        alarm = asyncio.Event()
        self._asleep[alarm] = seen
        try:
            with anyio.CancelScope(deadline=deadline):
                if not self._is_closed:
                    await alarm.wait()
        finally:
            del self._asleep[alarm]
        return alarm.is_set() and not self._is_closed
