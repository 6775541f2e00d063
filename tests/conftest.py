import os
import shlex
import sys
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import neo4j
import pytest
from hypothesis import settings

from reasoning_consensus import Consensus
from reasoning_consensus.cli import main
from reasoning_consensus.config import load_settings
from reasoning_consensus.ingest import roster
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.local.runtime import NEO4J_VERSION
from tests.support.llama import llama  # noqa: F401
from tests.support.scripted import ScriptedServer

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--neo4j",
        choices=["local", "container"],
        default="local",
        help="run the shared test server as the product's own, or in Docker",
    )


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """The tests empty their database, so they must never see the tester's own settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            keep = name in ("CONSENSUS_CACHE", "CONSENSUS_MAVEN_MIRROR")
            if name.startswith(("NEO4J_", "CONSENSUS_")) and not keep:
                patch.delenv(name)
        patch.setenv("CONSENSUS_HOME", str(tmp_path_factory.mktemp("unused-home")))
        # These servers live too briefly to repay Java's optimising compiler.
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
        patch.setattr(roster, "Embedder", cache(roster.Embedder))  # loaded once, not for each test
        patch.setattr(roster, "Entailer", cache(roster.Entailer))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


class Server(NamedTuple):
    uri: str
    password: str


@pytest.fixture(scope="session")
def server(request, tmp_path_factory, isolated):
    start = container if request.config.getoption("--neo4j") == "container" else local_server
    with start(tmp_path_factory) as running:
        yield running


@contextmanager
def local_server(tmp_path_factory):
    owner = Consensus(home=tmp_path_factory.mktemp("home"))
    try:
        status = owner.db_start()
        yield Server(status.bolt_uri, status.password_file.read_text().strip())
    finally:
        owner.db_stop()


@contextmanager
def container(_):
    from testcontainers.community.neo4j import Neo4jContainer

    password = os.urandom(16).hex()
    box = Neo4jContainer(f"neo4j:{NEO4J_VERSION}-community", username="neo4j", password=password)
    with box.with_env("NEO4J_dbms_usage__report_enabled", "false"):
        yield Server(box.get_connection_url(), password)


@pytest.fixture
def cypher(server, monkeypatch):
    """Points the product at the shared server, emptied, and runs queries as an analyst would."""
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    auth = ("neo4j", server.password)
    with neo4j.GraphDatabase.driver(
        server.uri, auth=auth, notifications_min_severity="OFF"
    ) as driver:

        def run(query, **parameters):
            return [record.data() for record in driver.execute_query(query, parameters).records]

        run("MATCH (n:!ConsensusSchema) DETACH DELETE n")  # which spares each test the migrations
        run("MATCH (s:ConsensusSchema) SET s = s {.uid, .version}")
        yield run


@pytest.fixture
def unmigrated(cypher):
    """For a test that makes a schema version of its own."""
    cypher("MATCH (s:ConsensusSchema) DELETE s")
    yield
    cypher("MATCH (s:ConsensusSchema) DELETE s")


@pytest.fixture
def store(cypher):
    with Consensus() as consensus:
        yield consensus


@pytest.fixture
def db(store):
    store.db_start()
    database = Database(load_settings())
    yield database
    database.close()


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def prose(self):
        """Standard output without its line wrapping."""
        return " ".join(self.out.replace("│", " ").split())


@pytest.fixture
def cli(cypher, capsys, monkeypatch, tmp_path):
    """Runs a `consensus` command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["consensus", *shlex.split(line)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Run(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def llm():
    """A scripted chat server. Set its `script`."""
    with ScriptedServer() as running:
        yield running
