"""Store replies as they arrive, so that a request that fails loses none of the others."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from reasoning_consensus.errors import ServiceError

_T = TypeVar("_T")


async def store_arrivals(
    calls: Iterable[Coroutine[Any, Any, _T]], store: Callable[[list[_T]], Awaitable[None]]
) -> None:
    """Once all have ended, raise the gravest failure among them."""
    tasks = [asyncio.create_task(call) for call in calls]
    waiting = set(tasks)
    try:
        while waiting:
            arrived, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if results := [task.result() for task in arrived if not task.exception()]:
                await store(results)
    finally:
        for task in tasks:
            task.cancel()  # on one that has ended, this only marks its failure as seen
    if failures := [error for task in tasks if (error := task.exception())]:
        raise max(failures, key=lambda error: isinstance(error, ServiceError))
