"""The one client: it bounds each server's load, counts the cost, and gives up on a dead model."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm import providers
from reasoning_consensus.llm.breaker import PLAIN, SCHEMA, Breaker, schema_fault
from reasoning_consensus.llm.chat import (
    Ask,
    Reply,
    Request,
    RequestFailed,
    TooLong,
    estimate_tokens,
)
from reasoning_consensus.llm.connection import Address, Connection, Unlimited
from reasoning_consensus.llm.ledger import Ledger, Overspent, Tab
from reasoning_consensus.llm.listings import served_context
from reasoning_consensus.llm.vllm.gpu import Gpu
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.endings import CutOff

CONCURRENCY = 16  # kind to a hosted API, and to a server with few slots
MANAGED_CONCURRENCY = 128  # vLLM's batches are ours to fill
_PAGE_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 8  # seconds before a reply that broke off is asked for again


class Client:
    """Serves one run, on one event loop. Leaving it stops any server that it started."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.ledger = ledger
        self.gpu = Gpu(settings)
        self._limits = concurrency_limits(settings.models)
        self._slots = {server: asyncio.Semaphore(n) for server, n in self._limits.items()}
        self._connections: dict[tuple[str, Address], Connection] = {}
        self._contexts: dict[Connection, int | None] = {}
        self._breakers: dict[str, Breaker] = {}

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.gpu.release()  # not awaited: it must also run once cancelled
        for connection in self._connections.values():
            await connection.close()

    def concurrency(self, model: Model) -> int:
        return self._limits[model.server]

    def breaker(self, model: Model) -> Breaker:
        if (key := repr(model)) not in self._breakers:
            self._breakers[key] = Breaker(model.label, self.ledger)
        return self._breakers[key]

    def check(self, model: Model) -> None:
        """Raise what can be known to fail without a request."""
        model.api_key()
        if model.managed:
            self.gpu.check(model)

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
        # Its own budget first: a question that waits for that must keep no slot from the others.
        most = _dearest(model, tab, request)
        async with self.ledger.allowing(tab, most, request.is_retry), self._slots[model.server]:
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
                self.breaker(model).note_request(tab, failed=False)
            return reply

    async def _strike(self, model: Model, tab: Tab, request: Request) -> None:
        """Raises Outage if the model, and not the request, turns out to be at fault."""
        breaker = self.breaker(model)
        breaker.note_request(tab, failed=True)
        async with breaker.probing:
            if breaker.wants_probe:
                breaker.note_probe(await self._probe(model, tab, bool(request.schema)))
        breaker.raise_if_out()

    async def _probe(self, model: Model, tab: Tab, with_schema: bool) -> str | None:
        try:
            reply = await self._send(model, tab, SCHEMA if with_schema else PLAIN)
        except RequestFailed as error:
            return f"{error}."
        fault = schema_fault(reply) if with_schema else None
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
        most = _dearest(model, tab, request)
        async with self.ledger.reserving(most, request.is_retry):
            self.breaker(model).raise_if_out()
            try:
                connection = await self._connection(model)
                started = time.monotonic()
                completion = await self._complete(connection, tab, request)
            except (ServiceError, InputError) as error:
                self.ledger.halt(error)
                raise
            reply, usage = completion.reply(request), completion.usage or providers.Billed()
            written = usage.completion_tokens or estimate_tokens(reply.thoughts + reply.text)
            cost = _cost(model, tab, usage.prompt_tokens or most.prompt_tokens, written, usage.cost)
            cost.seconds = time.monotonic() - started
            self.ledger.charge(tab, cost)
            if self.ledger.counts_money and cost.dollars is None and not model.managed:
                self.ledger.halt(_unpriced(model))
        context = await self._context(connection) if completion.is_from_ollama else None
        if providers.was_cut(request.prompt, usage, context or model.context_length):
            raise connection.too_long(f"the server read only {usage.prompt_tokens:,} tokens of it")
        if providers.overran(usage, context):
            problem = "the reply ran past the model's context" if request.schema else None
            return replace(reply, cut_off=CutOff.LIMIT, value=None, problem=problem)
        return reply

    async def _complete(
        self, connection: Connection, tab: Tab, request: Request
    ) -> providers.Completion:
        try:
            return await connection.complete(request, bool(self.ledger.budget or tab.allowances))
        except Unlimited as error:
            raise error if self.ledger.budget else Overspent(str(error)) from None
        except RequestFailed:
            if connection.model.managed:
                await self.gpu.serve(connection.model)  # if it has died, this raises the cause
            raise

    async def _context(self, connection: Connection) -> int | None:
        """Ollama's own figure, which it gives only once the model is loaded."""
        if connection not in self._contexts:
            found = await served_context(connection, {}, _PAGE_SECONDS)
            self._contexts[connection] = found.tokens or connection.model.context_length
        return self._contexts[connection]


def _cost(
    model: Model, tab: Tab, prompt_tokens: int, completion_tokens: int, billed: float | None = None
) -> Cost:
    """What the provider says that it billed beats the model's prices."""
    return Cost(
        stage=tab.stage,
        model=model.label,
        requests=1,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        dollars=model.price(prompt_tokens, completion_tokens) if billed is None else billed,
    )


def _dearest(model: Model, tab: Tab, request: Request) -> Cost:
    most = _cost(model, tab, estimate_tokens(request.prompt), model.max_tokens)
    if model.managed and most.dollars is None:
        most.dollars = 0
    return most


def _unpriced(model: Model) -> InputError:
    return InputError(
        f"The budget is in money, but {model.label} has no prices, and its server reports no cost. "
        "Give its table input_price and output_price, which may be 0, or give a budget in tokens."
    )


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
