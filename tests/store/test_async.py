"""AsyncConsensus is Consensus, with a free event loop."""

import asyncio
import inspect
import threading

import pytest

from reasoning_consensus import AsyncConsensus, Consensus, NotFoundError, awaiting
from reasoning_consensus.async_consensus import AsyncAuditor, AsyncExperiments
from reasoning_consensus.audit.auditor import Auditor
from reasoning_consensus.evaluation.experiments import Experiments
from reasoning_consensus.store.link import Link
from tests.support.builders import question, trace
from tests.support.players import panel, play, repairs, spoiled
from tests.support.scripted import HANG

PATIENCE = 120  # seconds; only a failing test waits for it


def generators(llm, *names, samples=1):
    return {"generators": panel(llm, *names, samples=samples)["generators"]}


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not await condition():
            await asyncio.sleep(0.02)


def methods(owner):
    return {
        name: inspect.signature(member).parameters
        for name, member in vars(owner).items()
        if inspect.isfunction(member) and name[0] != "_"
    }


@pytest.mark.parametrize(
    ("blocking", "awaited"),
    [(Consensus, AsyncConsensus), (Auditor, AsyncAuditor), (Experiments, AsyncExperiments)],
)
def test_it_has_the_same_methods(blocking, awaited):
    assert methods(awaited) == methods(blocking)
    for name in methods(blocking).keys() - {"working"}:
        method, original = getattr(awaited, name), getattr(blocking, name)
        is_lazy = hasattr(inspect.signature(original).return_annotation, "__next__")
        assert (method.__wrapped__, inspect.iscoroutinefunction(method)) == (original, not is_lazy)


def test_it_has_the_same_arguments_and_attributes():
    def public(owner):
        return {name for name in dir(owner) if name[0] != "_"}

    assert inspect.signature(AsyncConsensus) == inspect.signature(Consensus)
    assert public(AsyncConsensus()) == public(Consensus())


def test_it_gives_the_same_and_never_reaches_neo4j_from_the_loop(store, monkeypatch):
    reached_from, connection = set(), Link.open_db.fget

    def watched(link):
        reached_from.add(threading.current_thread())
        return connection(link)

    async def use():
        async with AsyncConsensus() as awaited:
            with pytest.raises(NotFoundError):
                await awaited.audit.log("q")
            await awaited.submit(question(trace("X", "f; x < f")))

            async def is_done():
                return (await awaited.state("q")).status == "done"

            async with awaited.working():
                await until(is_done)
            tables = await asyncio.gather(*(awaited.query(f"RETURN {n} AS n") for n in range(30)))
            assert [table.rows[0]["n"] for table in tables] == [*range(30)]
            return [
                await awaited.show("q"),
                await awaited.audit.narrative("q"),
                [summary async for summary in awaited.list()],
                [line async for line in awaited.export("q")],
                [piece async for piece in awaited.export_as("csv")],
            ]

    monkeypatch.setattr(Link, "open_db", property(watched))
    found = asyncio.run(use())

    assert threading.current_thread() not in reached_from
    assert found == [
        store.show("q"),
        store.audit.narrative("q"),
        [*store.list()],
        [*store.export("q")],
        [*store.export_as("csv")],
    ]


def test_many_questions_are_asked_at_once_and_reads_go_on(cypher, llm, monkeypatch):
    may_reply, at_once, asked = threading.Event(), 6, 8
    monkeypatch.setattr(awaiting, "RUNS_IN_FLIGHT", at_once)
    llm.script = lambda seen: may_reply.wait(PATIENCE) and play(seen)

    async def all_wait():
        return llm.in_flight == at_once

    async def use():
        async with AsyncConsensus(**generators(llm, "big")) as store:
            asks = [asyncio.create_task(store.ask(**repairs(f"q{n}"))) for n in range(asked)]
            try:
                await until(all_wait)
                assert (await store.status()).questions == at_once
                asks.pop().cancel()  # before its turn
            finally:
                may_reply.set()
            return await asyncio.gather(*asks)

    assert [result.answer for result in asyncio.run(use())] == ["A"] * (asked - 1)
    assert len(llm.seen) == asked - 1


def test_cancelling_stops_the_requests_and_keeps_what_is_paid(cypher, llm):
    llm.script = spoiled("small", HANG, times=1)

    async def use():
        async with AsyncConsensus(**generators(llm)) as store:

            async def one_is_stored():
                return len(llm.seen) == 2 and await store.costs()

            asking = asyncio.create_task(store.ask(**repairs()))
            await until(one_is_stored)
            asking.cancel()
            with pytest.raises(asyncio.CancelledError):
                await asking
            assert (await store.status()).backlog.runners == []
            assert [stored.model for stored in (await store.traces("q")).items] == ["big"]
            return await store.ask(**repairs())

    assert asyncio.run(use()).traces_scored == 2
    assert sorted(seen.model for seen in llm.seen) == ["big", "small", "small"]


def test_cancelling_stops_the_reading(cypher, llm):
    async def use():
        loop = asyncio.get_running_loop()

        def progress(*_):
            loop.call_soon_threadsafe(ingesting.cancel)
            # Wait until the loop has come round to that.
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()

        async with AsyncConsensus(**generators(llm)) as store:
            lines = map(repairs, "abc")
            ingesting = asyncio.create_task(store.ingest(*lines, progress=progress))
            await asyncio.wait([ingesting])
            return ingesting.cancelled(), (await store.status()).questions

    assert (asyncio.run(use()), llm.seen) == ((True, 1), [])
