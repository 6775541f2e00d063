"""A write to Neo4j's log that breaks off. The fault script does the same on a real full disk."""

import itertools
import random
import shutil

import psutil
import pytest

from reasoning_consensus import Consensus, ServiceError
from reasoning_consensus.errors import DiskFullError
from reasoning_consensus.store.local.home import half_checkpoint, repeated_end
from tests.support.builders import question, stating
from tests.support.serving import path, problem, serving, until

ROOM = "reasoning_consensus.store.local.home.ROOM_TO_START"
LOG = "neo4j/data/transactions/neo4j/neostore.transaction.db.0"
WHOLE, HALF = random.Random(0).randbytes(50_000), random.Random(1).randbytes(3_000)

on_linux = pytest.mark.skipif(not psutil.LINUX, reason="it limits another process's files")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Consensus(home=tmp_path_factory.mktemp("full")) as local:
        yield local
        local.db_stop()


def break_off(store, prefix):
    """Submits until the log cannot grow, lets it grow again, and returns what was acknowledged."""
    status, acknowledged = store.db_start(), []
    server = psutil.Process(status.pid)
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    limit = (status.home / LOG).stat().st_size + 300_000
    server.rlimit(psutil.RLIMIT_FSIZE, (limit, unlimited[1]))
    try:
        for id in (f"{prefix}{number}" for number in itertools.count()):
            store.ingest(question(stating("Ice floats."), id=id, context=id * 20_000), wait=False)
            acknowledged.append(id)
    except ServiceError:
        return acknowledged
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, unlimited)


@on_linux
def test_logs_that_a_clean_stop_has_damaged_are_mended(store, caplog):
    store.db_start()
    assert "notification" not in caplog.text  # of labels that a new database lacks
    acknowledged = break_off(store, "a")
    status = store.db_status()
    assert (status.running, "has stopped" in status.error) == (False, True)
    torn = (status.home / LOG).stat().st_size

    store.db_stop()

    assert (status.home / LOG).stat().st_size > torn
    for database, times in [("neo4j", 1), ("system", 2)]:  # half a checkpoint too
        checkpoints = status.home / "neo4j/data/transactions" / database / "checkpoint.0"
        whole = checkpoints.read_bytes()
        checkpoints.write_bytes(whole + whole[-486:-186] * times)
    assert acknowledged
    assert [listed.id for listed in store.list()] == acknowledged
    assert store.check().findings == []
    assert store.delete(*acknowledged) == len(acknowledged)


@on_linux
def test_a_full_disk_is_named_and_the_api_recovers_once_there_is_room(store, monkeypatch):
    home = store.db_start().home
    with serving(work=False, home=home) as api:
        with monkeypatch.context() as full:
            full.setattr(ROOM, 2**62)
            acknowledged = break_off(store, "b")
            with pytest.raises(DiskFullError, match=f"disk that holds {home} ran out of space"):
                store.status()
            assert "ran out of space" in store.db_status().error
            until(lambda: api.get("/readyz").status_code == 503)
            for url in ("/readyz", path("b0")):
                assert problem(api.get(url)).startswith("503 Neo4j's disk ran out of space")

        until(lambda: api.get("/readyz").status_code == 200)
        assert [q["id"] for q in api.get("/v1/questions").json()["items"]] == acknowledged


def test_a_database_that_did_not_start_is_not_running(store):
    home = store.db_start().home
    store.db_stop()
    shutil.rmtree(home / "neo4j/data/transactions/neo4j")

    with pytest.raises(ServiceError, match=r"did not start.*debug\.log"):
        store.db_start()

    status = store.db_status()
    assert (status.running, "did not start" in status.error) == (False, True)


def test_no_server_is_started_on_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(ROOM, 2**62)

    with pytest.raises(DiskFullError, match="ran out of space"):
        Consensus(home=tmp_path).db_start()
    assert not (tmp_path / "neo4j/data").exists()


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (WHOLE + HALF + HALF, WHOLE + HALF),
        (WHOLE + HALF + HALF[:700], WHOLE + HALF),  # the disk filled again
        (WHOLE + HALF + bytes(40) + HALF + bytes(40), WHOLE + HALF + bytes(40)),
        (WHOLE + HALF, WHOLE + HALF),
        (WHOLE + WHOLE[:8], WHOLE + WHOLE[:8]),
        (WHOLE + bytes(100_000), WHOLE + bytes(100_000)),
        (b"", b""),
    ],
    ids=["twice", "twice in part", "ending in zeros", "once", "by chance", "preallocated", "empty"],
)
def test_only_what_was_written_twice_is_cut(written, kept):
    assert repeated_end(written) == len(written) - len(kept)


@pytest.mark.parametrize("written", [2, 100, 242, 244, 300, 484])
@pytest.mark.parametrize("times", [0, 1, 2])
def test_only_half_a_checkpoint_is_cut(written, times):
    entry = (b"\x20\x09" + HALF[:230]).ljust(482, b"\0") + b"csum"
    half = entry[:written] * times

    assert half_checkpoint(WHOLE[:128] + 2 * entry + half) == len(half)
    assert half_checkpoint(WHOLE[:128] + 9 * entry[:232] + half) == 0
