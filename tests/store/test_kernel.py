"""A session in a real notebook kernel."""

import asyncio

from jupyter_client.manager import start_new_async_kernel

from tests.support.players import panel, play
from tests.support.scripted import HANG

PATIENCE = 300  # seconds; only a failing test waits for it

SET_UP = """
import pandas
from reasoning_consensus import AsyncConsensus, Consensus
store = Consensus(generators={generators!r})
frame = pandas.DataFrame([dict(id=1, question="Who pays?", choices=["Landlord", "Tenant"])])
"""


async def run(client, cell):
    """The cell's value in each of its forms, or else the name of its error."""
    messages = []
    reply = await client.execute_interactive(cell, output_hook=messages.append, timeout=PATIENCE)
    values = [m["content"]["data"] for m in messages if m["msg_type"] == "execute_result"]
    return values[0] if values else reply["content"].get("ename")


async def session(manager, client, store, llm):
    loop = asyncio.get_running_loop()

    def interrupt(_):
        llm.script = play
        asyncio.run_coroutine_threadsafe(manager.interrupt_kernel(), loop).result()
        return HANG

    llm.script = interrupt
    assert not await run(client, SET_UP.format(**panel(llm, "big", samples=1)))

    assert await run(client, "store.ingest(frame)") == "KeyboardInterrupt"
    assert store.status().backlog.runners == []
    assert (await run(client, "store.show('1')"))["text/plain"] == "1 in default, pending"
    assert await run(client, "store.ingest(frame).done") == {"text/plain": "1"}

    shown = await run(client, "await AsyncConsensus().show('1')")
    assert "The roof leaks." in shown["text/html"]
    assert shown["text/plain"].endswith("\nAnswer: A")
    assert len(shown["text/plain"]) < 1_000
    assert await run(client, "store.ask('Who pays?', id='1', choices=frame.choices[0])") == shown
    assert "<td>Who pays?</td>" in (await run(client, "store.list().to_pandas()"))["text/html"]


def test_a_frame_is_ingested_interrupted_resumed_and_drawn(store, llm, monkeypatch, tmp_path):
    async def in_a_kernel():
        manager, client = await start_new_async_kernel(startup_timeout=PATIENCE)
        try:
            await session(manager, client, store, llm)
        finally:
            client.stop_channels()
            await manager.shutdown_kernel(now=True)

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    asyncio.run(in_a_kernel())

    assert len(llm.seen) == 2  # the request that was interrupted, and its repeat
