"""Make blocking methods awaitable, with their signatures and docstrings, by way of threads."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from reasoning_consensus.ingest.cancelling import cancellable
from reasoning_consensus.records.queries import QUERIES_IN_FLIGHT

RUNS_IN_FLIGHT = 32  # each also has threads of its own, and shares Neo4j's 100 connections
_CALLS_IN_FLIGHT = 16

_Blocking = TypeVar("_Blocking")
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Threads:
    """Each kind of call has its own, so that no read waits behind runs that wait for models."""

    def __init__(self) -> None:
        self._calls = ThreadPoolExecutor(_CALLS_IN_FLIGHT, "consensus-call")
        self._queries = ThreadPoolExecutor(QUERIES_IN_FLIGHT, "consensus-query")
        self._runs = ThreadPoolExecutor(RUNS_IN_FLIGHT, "consensus-run")

    async def call(self, work: Callable[[], _T]) -> _T:
        return await asyncio.wrap_future(self._calls.submit(work))

    async def query(self, work: Callable[[], _T]) -> _T:
        """It waits for its turn, where the store would refuse one query too many."""
        return await asyncio.wrap_future(self._queries.submit(work))

    async def run(self, work: Callable[[], _T]) -> _T:
        """If it is cancelled, it ends only once the run has stopped and given up its questions."""
        cancel = threading.Event()
        run = self._runs.submit(cancellable(work, cancel))
        try:
            return await asyncio.wrap_future(run)
        except asyncio.CancelledError:
            cancel.set()
            if not run.cancel():
                await asyncio.gather(asyncio.wrap_future(run), return_exceptions=True)
            raise

    async def iterate(self, start: Callable[[], Iterator[_T]]) -> AsyncIterator[_T]:
        """No iterator of the store yields None."""
        items = await self.call(start)
        while (item := await self.call(lambda: next(items, None))) is not None:
            yield item


class Facade(Generic[_Blocking]):
    """It stands for a blocking object. Even `reach` may block, so only a thread calls that."""

    def __init__(self, reach: Callable[[], _Blocking], threads: Threads) -> None:
        self._reach = reach
        self._threads = threads

    def _bound(
        self, method: Callable[Concatenate[_Blocking, _P], _T], *args: _P.args, **kwargs: _P.kwargs
    ) -> _T:
        return method(self._reach(), *args, **kwargs)


def awaitable(
    method: Callable[Concatenate[_Blocking, _P], _T],
    how: Callable[[Threads, Callable[[], Any]], Coroutine[Any, Any, Any]] = Threads.call,
) -> Callable[Concatenate[Facade[_Blocking], _P], Coroutine[Any, Any, _T]]:
    @wraps(method)
    async def awaited(self: Facade[_Blocking], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        result: _T = await how(self._threads, partial(self._bound, method, *args, **kwargs))
        return result

    return awaited


def iterable(
    method: Callable[Concatenate[_Blocking, _P], Iterator[_T]],
) -> Callable[Concatenate[Facade[_Blocking], _P], AsyncIterator[_T]]:
    @wraps(method)
    def iterated(
        self: Facade[_Blocking], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> AsyncIterator[_T]:
        return self._threads.iterate(partial(self._bound, method, *args, **kwargs))

    return iterated
