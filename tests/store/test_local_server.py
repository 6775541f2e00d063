"""The private server's life, driven by separate `consensus` processes."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import neo4j
import psutil
import pytest

from reasoning_consensus import Consensus, InputError, ServiceError
from reasoning_consensus.store import database
from reasoning_consensus.store.local import launch
from tests.support.builders import question, write_lines


def spawn(home, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "reasoning_consensus", *arguments, "--json"],
        env=os.environ | {"CONSENSUS_HOME": str(home)},
        stdout=subprocess.PIPE,
    )


def finish(process):
    output, _ = process.communicate(timeout=400)
    assert process.returncode == 0
    return json.loads(output)


def servers(home):
    flag = f"--home-dir={home / 'neo4j'}"
    return [p for p in psutil.process_iter(["cmdline"]) if flag in (p.info["cmdline"] or [])]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local") / "a home with spaces, é"
    yield folder
    Consensus(home=folder).db_stop()


def test_status_and_stop_start_nothing(tmp_path):
    assert finish(spawn(tmp_path, "db", "status"))["running"] is False
    assert finish(spawn(tmp_path, "db", "stop")) == {"stopped": False}
    assert list(tmp_path.iterdir()) == []


def test_commands_that_start_at_once_get_one_server(home):
    racers = [spawn(home, "db", "start"), spawn(home, "db", "start"), spawn(home, "list")]

    first, second, questions = map(finish, racers)

    assert (first, questions) == (second, [])
    assert [process.pid for process in servers(home)] == [first["pid"]]


def test_the_server_is_private_and_serves_browser(home):
    status = finish(spawn(home, "db", "start"))
    process, password = psutil.Process(status["pid"]), (home / "password").read_text().strip()

    sockets = [c for c in process.net_connections() if not c.raddr]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in sockets} == {"127.0.0.1"}
    assert {c.laddr.port for c in sockets} == {
        urlsplit(status[name]).port for name in ("bolt_uri", "browser_url")
    }
    assert stat.S_IMODE((home / "password").stat().st_mode) == 0o600
    logs = [log.read_text() for log in (home / "neo4j/logs").iterdir()]
    assert not any(password in text for text in [*process.cmdline(), json.dumps(status), *logs])
    with build_opener(ProxyHandler({})).open(status["browser_url"]) as page:
        assert b"Neo4j Browser" in page.read()
    with neo4j.GraphDatabase.driver(status["bolt_uri"], auth=("neo4j", password)) as driver:
        settings = dict(map(tuple, driver.execute_query("SHOW SETTINGS YIELD name, value").records))
    reporting = ["dbms.usage_report.enabled", "client.allow_telemetry"]
    discovery = ["server.fleet_discovery.enabled", "dbms.fleet_manager.enabled"]
    assert {settings[name] for name in reporting + discovery} == {"false"}


def test_after_a_crash_or_a_reboot_the_next_call_recovers(home, monkeypatch):
    monkeypatch.setattr(database, "_RETRY_SECONDS", 0)
    with Consensus(home=home) as store:
        store.ingest(question())
        before = finish(spawn(home, "db", "status"))
        psutil.Process(before["pid"]).kill()
        while servers(home):
            time.sleep(0.1)
        assert finish(spawn(home, "db", "status"))["running"] is False
        with pytest.raises(ServiceError, match="Try again"):
            store.status()

        # After a reboot, other programs may have its process id and its port.
        (home / "server.pid").write_text(str(os.getpid()))
        with socket.create_server(("127.0.0.1", urlsplit(before["bolt_uri"]).port)):
            assert [q.id for q in store.list()] == ["q"]

    after = finish(spawn(home, "db", "status"))
    assert after["bolt_uri"] != before["bolt_uri"]
    assert after["browser_url"] == before["browser_url"]


def test_a_lost_password_is_replaced_as_the_docs_say_and_the_data_stays(home, tmp_path):
    finish(spawn(home, "ingest", write_lines(tmp_path / "q.jsonl", question())))
    (home / "password").unlink()
    with pytest.raises(ServiceError, match="A lost password"):
        Consensus(home=home).status()

    finish(spawn(home, "db", "stop"))
    for folder in ("databases", "transactions"):
        shutil.rmtree(home / "neo4j/data" / folder / "system")
    (home / "neo4j/data/dbms/auth.ini").unlink(missing_ok=True)

    assert [q["id"] for q in finish(spawn(home, "list"))] == ["q"]


def test_a_backup_comes_back_whole_and_no_restore_loses_anything(home, tmp_path):
    file, cut = tmp_path / "my backup.dump", tmp_path / "cut.dump"
    with Consensus(home=home) as store:
        store.ingest(question(id="kept", gold="é"))
        before = list(store.export())
        store.db_stop()

        assert finish(spawn(home, "db", "backup", file))["bytes"] == file.stat().st_size
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        cut.write_bytes(file.read_bytes()[:-2_000])
        for refused, words in [
            (lambda: store.db_backup(file), "exists"),
            (lambda: store.db_backup(tmp_path / "nowhere" / "x"), "No such file"),
            (lambda: Consensus(home=tmp_path / "empty").db_backup(tmp_path / "x"), "no database"),
            (lambda: Consensus(neo4j_uri="bolt://127.0.0.1:1").db_restore(file), "NEO4J_URI"),
            (lambda: store.db_restore(file), "--replace"),
            (lambda: store.db_restore(tmp_path / "x", replace=True), "No such file"),
            (lambda: store.db_restore(cut, replace=True), "nothing was changed"),
        ]:
            with pytest.raises(InputError, match=words):
                refused()
        assert sorted(tmp_path.iterdir()) == [cut, file]

        (home / "neo4j/data/databases/neo4j/neostore.nodestore.db").write_text("a bad disk")
        restored = store.db_restore(file, replace=True)

        assert restored.questions == len(before)
        assert list(store.export()) == before
        assert store.check().findings == []
    assert [folder.name for folder in home.glob("re*/")] == [restored.replaced.name]
    kept = restored.replaced / "neo4j/data/databases/neo4j/neostore.nodestore.db"
    assert kept.read_text() == "a bad disk"


def test_stop_finds_the_server_even_without_its_pid_file(home):
    finish(spawn(home, "db", "start"))
    (home / "server.pid").unlink()

    assert finish(spawn(home, "db", "stop")) == {"stopped": True}
    assert servers(home) == []


def test_a_server_that_cannot_start_shows_its_log(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSENSUS_HEAP", "1m")

    with pytest.raises(ServiceError, match=r"(?s)stopped while starting.*heap"):
        Consensus(home=tmp_path).db_start()


def test_a_collector_that_the_environment_names_is_the_only_one(monkeypatch):
    assert launch._collector() == ["-XX:+UseSerialGC"]
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xss2m -XX:+UseG1GC")
    assert launch._collector() == []


def test_a_home_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(InputError, match="Set CONSENSUS_HOME"):
        Consensus(home=tmp_path / "file").db_start()
