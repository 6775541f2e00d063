"""A store that a benchmark can fill without touching the user's own."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

import neo4j
import psutil

from reasoning_consensus import Consensus
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.store.local.home import Home


@contextmanager
def scratch_store(**models: Unpack[ModelOptions]) -> Iterator[Consensus]:
    if os.environ.get("NEO4J_URI"):
        raise SystemExit("Benchmarks start a server of their own. Unset NEO4J_URI.")
    with tempfile.TemporaryDirectory() as home, Consensus(home=home, **models) as store:
        try:
            yield store
        finally:
            store.db_stop()


def start_command(store: Consensus, *arguments: str) -> psutil.Popen:
    """`consensus` on that store, in a process of its own."""
    environment = os.environ | {"CONSENSUS_HOME": str(store.db_start().home)}
    command = [sys.executable, "-m", "reasoning_consensus", *arguments]
    return psutil.Popen(command, env=environment, stdout=sys.stderr)


def login(store: Consensus) -> tuple[str, str]:
    """The private server's address and password, for a baseline with a driver of its own."""
    server = store.db_start()
    if not (server.bolt_uri and server.home):
        raise SystemExit("This benchmark reads the private server. Unset NEO4J_URI.")
    return server.bolt_uri, Home(server.home).password()


def plain_driver(uri: str, password: str) -> neo4j.Driver:
    auth = ("neo4j", password)
    return neo4j.GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")


def read_questions(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]
