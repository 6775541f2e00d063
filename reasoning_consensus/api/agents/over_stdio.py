"""The tools on standard input and output, with a worker, until the client leaves."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import anyio
from mcp.server.stdio import stdio_server

from reasoning_consensus.api.access import Keys
from reasoning_consensus.api.agents.calls import FirstContact
from reasoning_consensus.api.agents.toolbox import tool_server
from reasoning_consensus.api.service import Service
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import ConsensusError, ServiceError

_T = TypeVar("_T")


class _Lines(anyio.AsyncFile[str]):
    """With `mcp`'s own reader, a signal would end the process only at the next line of input."""

    def __init__(self) -> None:
        file = open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        super().__init__(file)

    async def readline(self) -> str:
        return await _in_daemon(self.wrapped.readline)


def serve_stdio(store: Consensus) -> None:
    """What is unfinished at the end stays queued, for the next worker."""
    asyncio.run(_serve(store))


async def _serve(store: Consensus) -> None:
    service, contact = Service(store, Keys(None)), FirstContact()
    server = tool_server(service, contact)
    # While this is entered, whatever else is printed goes to standard error.
    async with stdio_server(_Lines()) as (reading, writing), anyio.create_task_group() as tasks:
        tasks.start_soon(_run_service, service, contact)
        await server.run(reading, writing, server.create_initialization_options())
        tasks.cancel_scope.cancel()


async def _run_service(service: Service, contact: FirstContact) -> None:
    """A fault is left for the tools to report, since few clients show why a server has ended."""
    try:
        await _in_daemon(service.store.probe)
    except ConsensusError as error:
        contact.fault = error
    contact.is_over.set()
    if isinstance(contact.fault, ServiceError | None):  # an outage may pass, unlike a bad setting
        async with service.running(work=True):
            await anyio.sleep_forever()


async def _in_daemon(work: Callable[[], _T]) -> _T:
    """In a thread that the process does not wait for at its end."""
    outcome: Future[_T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
