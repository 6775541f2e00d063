"""The Python interface for asyncio. Each method is that of `Consensus`, run in a thread."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Self, Unpack

from reasoning_consensus.audit.auditor import Auditor
from reasoning_consensus.awaiting import Facade, Threads, awaitable, iterable
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.evaluation.experiments import Experiments


class AsyncAuditor(Facade[Auditor]):
    """Reached as `AsyncConsensus.audit`."""

    override = awaitable(Auditor.override)
    confirm = awaitable(Auditor.confirm)
    log = awaitable(Auditor.log)
    deletions = awaitable(Auditor.deletions)
    unaltered = awaitable(Auditor.unaltered)
    explain = awaitable(Auditor.explain)
    traces = awaitable(Auditor.traces)
    narrative = awaitable(Auditor.narrative)
    drawing = awaitable(Auditor.drawing)


class AsyncExperiments(Facade[Experiments]):
    """Reached as `AsyncConsensus.experiments`."""

    accuracy = awaitable(Experiments.accuracy)
    panel = awaitable(Experiments.panel)
    judged = awaitable(Experiments.judged)
    diversity = awaitable(Experiments.diversity)
    paper = awaitable(Experiments.paper)


class AsyncConsensus(Facade[Consensus]):
    """`Consensus` with methods to await, none of which blocks the event loop.

    `list`, `export` and `export_as` are for `async for`. Cancelling `ask`, `ingest`, `redo`,
    `retry` or `demo` stops it as Ctrl-C would. Any other call that has begun goes on to its end.
    """

    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        neo4j_uri: str | None = None,
        neo4j_username: str | None = None,
        neo4j_password: str | None = None,
        neo4j_database: str | None = None,
        query_seconds: float | None = None,
        **models: Unpack[ModelOptions],
    ) -> None:
        store = Consensus(
            home=home,
            neo4j_uri=neo4j_uri,
            neo4j_username=neo4j_username,
            neo4j_password=neo4j_password,
            neo4j_database=neo4j_database,
            query_seconds=query_seconds,
            **models,
        )
        super().__init__(lambda: store, Threads())
        self.settings = store.settings
        self.audit = AsyncAuditor(lambda: store.audit, self._threads)
        self.experiments = AsyncExperiments(lambda: store.experiments, self._threads)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = awaitable(Consensus.close)

    # Bringing questions in

    ask = awaitable(Consensus.ask, Threads.run)
    ingest = awaitable(Consensus.ingest, Threads.run)
    estimate_ingest = awaitable(Consensus.estimate_ingest, Threads.run)
    redo = awaitable(Consensus.redo, Threads.run)
    estimate_redo = awaitable(Consensus.estimate_redo)
    retry = awaitable(Consensus.retry, Threads.run)
    demo = awaitable(Consensus.demo, Threads.run)
    submit = awaitable(Consensus.submit)
    add_traces = awaitable(Consensus.add_traces)

    # Reading one question

    show = awaitable(Consensus.show)
    show_json = awaitable(Consensus.show_json)
    state = awaitable(Consensus.state)
    traces = awaitable(Consensus.traces)
    revisions = awaitable(Consensus.revisions)

    # Reading across questions

    list = iterable(Consensus.list)
    find = awaitable(Consensus.find)
    changes = awaitable(Consensus.changes)
    models = awaitable(Consensus.models, Threads.query)
    status = awaitable(Consensus.status)
    export = iterable(Consensus.export)
    export_as = iterable(Consensus.export_as)
    queries = awaitable(Consensus.queries)
    query = awaitable(Consensus.query, Threads.query)
    search = awaitable(Consensus.search)
    browse = awaitable(Consensus.browse)

    # Changing what is stored, with no language model

    calibrate = awaitable(Consensus.calibrate)
    rescore = awaitable(Consensus.rescore)
    delete = awaitable(Consensus.delete)
    delete_trace = awaitable(Consensus.delete_trace)
    reembed = awaitable(Consensus.reembed)
    check = awaitable(Consensus.check)

    # Running as a service

    probe = awaitable(Consensus.probe)
    outage = awaitable(Consensus.outage)
    queued = awaitable(Consensus.queued)
    moved_on = awaitable(Consensus.moved_on)
    costs = awaitable(Consensus.costs)
    spending = awaitable(Consensus.spending)
    doctor = awaitable(Consensus.doctor)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """While this is entered, a worker in this process finishes the queued questions."""
        entered = ExitStack()
        try:
            await self._threads.run(lambda: entered.enter_context(self._reach().working()))
            yield
        finally:
            await self._threads.call(entered.close)

    # The database

    db_start = awaitable(Consensus.db_start)
    db_stop = awaitable(Consensus.db_stop)
    db_backup = awaitable(Consensus.db_backup)
    db_restore = awaitable(Consensus.db_restore)
    db_status = awaitable(Consensus.db_status)
