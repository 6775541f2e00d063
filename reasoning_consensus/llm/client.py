"""The one client: it bounds each server's load, counts the cost, and gives up on a dead model."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm import probes, served, vllm_command, wire
from reasoning_consensus.llm.chat import (
    Ask,
    Outage,
    Reply,
    Request,
    RequestFailed,
    TooLong,
    estimate_tokens,
)
from reasoning_consensus.llm.connection import Address, Connection
from reasoning_consensus.llm.gpu import Gpu
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.endings import CutOff

CONCURRENCY = 16  # kind to a hosted API, and to a server with few slots
MANAGED_CONCURRENCY = 128  # vLLM's batches are ours to fill
STRIKES = 3  # questions that fail in a row before a probe asks whether the model is to blame
_PAGE_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8  # seconds before a reply that broke off is asked for again

log = logging.getLogger(__name__)


@dataclass
class _Health:
    strikes: set[str] = field(default_factory=set)  # questions, since the last good reply
    probing: asyncio.Lock = field(default_factory=asyncio.Lock)
    outage: str | None = None


class Client:
    """Serves one run, on one event loop. Leaving it stops any server that it started."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.ledger = ledger
        self.gpu = Gpu(settings)
        self._settings = settings
        self._limits = concurrency_limits(settings.models)
        self._slots = {server: asyncio.Semaphore(n) for server, n in self._limits.items()}
        self._connections: dict[tuple[str, Address], Connection] = {}
        self._contexts: dict[Connection, int | None] = {}
        self._health: dict[str, _Health] = defaultdict(_Health)

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.gpu.release()  # not awaited: it must also run once cancelled
        for connection in self._connections.values():
            await connection.close()

    def concurrency(self, model: Model) -> int:
        return self._limits[model.server]

    def is_out(self, model: Model) -> bool:
        return bool(self._health[repr(model)].outage)

    def check(self, model: Model) -> None:
        """Raise what can be known to fail without a request."""
        model.api_key()
        if model.managed:
            vllm_command.check_arguments(model)
            vllm_command.find_program(self._settings)

    def asker(self, model: Model, tab: Tab) -> Ask:
        return partial(self._ask, model, tab)

    async def _connection(self, model: Model) -> Connection:
        """A managed model is started by its first request, so one with no work is never loaded."""
        if model.endpoint:
            address = Address(model.endpoint, model.api_key())
        else:
            address = await self.gpu.serve(model)
        key = repr(model), address
        if key not in self._connections:
            self._connections[key] = Connection(model, address)
        return self._connections[key]

    async def _ask(self, model: Model, tab: Tab, request: Request) -> Reply:
        health = self._health[repr(model)]
        async with self._slots[model.server]:
            try:
                reply = await self._send(model, tab, request)
            except TooLong:
                raise
            except RequestFailed:
                await self._strike(model, tab, request)
                raise
            if reply.problem:
                await self._strike(model, tab, request)
            else:
                health.strikes.clear()
            return reply

    async def _strike(self, model: Model, tab: Tab, request: Request) -> None:
        """Raises Outage if the model, and not the request, turns out to be at fault."""
        health = self._health[repr(model)]
        health.strikes.add(tab.question)
        async with health.probing:
            if len(health.strikes) >= STRIKES and not health.outage:
                health.outage = await self._probe(model, tab, bool(request.schema))
                health.strikes.clear()
                if health.outage:
                    log.warning("%s It is asked no more in this run.", health.outage)
        if health.outage:
            raise Outage(health.outage)

    async def _probe(self, model: Model, tab: Tab, with_schema: bool) -> str | None:
        try:
            reply = await self._send(model, tab, probes.SCHEMA if with_schema else probes.PLAIN)
        except RequestFailed as error:
            return f"{error}."
        fault = probes.schema_fault(reply) if with_schema else None
        return fault and f"{model.label} {fault}."

    async def _send(self, model: Model, tab: Tab, request: Request) -> Reply:
        """A server that fails in the middle of a reply still answers 200, and bills it, so the
        `openai` package does not retry that."""
        for retry in range(model.retries + 1):
            if retry:
                await asyncio.sleep(min(_FIRST_PAUSE * 2 ** (retry - 1), _LONGEST_PAUSE))
            reply = await self._send_once(model, tab, request)
            if reply.cut_off is not CutOff.FAULT:
                return reply
        raise RequestFailed(
            f"each reply of {model.label} was {CutOff.FAULT}; try again later, or raise `retries`"
        )

    async def _send_once(self, model: Model, tab: Tab, request: Request) -> Reply:
        prompt_tokens = estimate_tokens(request.prompt)
        async with self.ledger.reserving(prompt_tokens + model.max_tokens, request.is_retry):
            if outage := self._health[repr(model)].outage:
                raise Outage(outage)
            try:
                connection = await self._connection(model)
                started = time.monotonic()
                completion = await self._complete(connection, request)
            except (ServiceError, InputError) as error:
                self.ledger.halt(error)
                raise
            reply, usage = completion.reply(request), completion.usage or wire.Usage()
            cost = Cost(
                stage=tab.stage,
                model=model.label,
                requests=1,
                prompt_tokens=usage.prompt_tokens or prompt_tokens,
                completion_tokens=usage.completion_tokens
                or estimate_tokens(reply.thoughts + reply.text),
                seconds=time.monotonic() - started,
            )
            self.ledger.charge(tab, cost)
        context = await self._context(connection) if completion.is_from_ollama else None
        if wire.was_cut(request.prompt, usage, context or model.context_length):
            raise connection.too_long(f"the server read only {usage.prompt_tokens:,} tokens of it")
        if wire.overran(usage, context):
            problem = "the reply ran past the model's context" if request.schema else None
            return replace(reply, cut_off=CutOff.LIMIT, value=None, problem=problem)
        return reply

    async def _complete(self, connection: Connection, request: Request) -> wire.Completion:
        try:
            return await connection.complete(request)
        except RequestFailed:
            if connection.model.managed:
                await self.gpu.serve(connection.model)  # if it has died, this raises the cause
            raise

    async def _context(self, connection: Connection) -> int | None:
        """Ollama's own figure, which it gives only once the model is loaded."""
        if connection not in self._contexts:
            found = await served.context(connection, {}, _PAGE_SECONDS)
            self._contexts[connection] = found.tokens or connection.model.context_length
        return self._contexts[connection]


def concurrency_limits(models: Iterable[Model]) -> dict[tuple[str, ...], int]:
    """Models on one server share its slots, and the lowest number that any states holds."""
    sharing = defaultdict(list)
    for model in models:
        sharing[model.server].append(model)
    return {
        server: min(
            (model.concurrency for model in group if model.concurrency),
            default=MANAGED_CONCURRENCY if group[0].managed else CONCURRENCY,
        )
        for server, group in sharing.items()
    }
