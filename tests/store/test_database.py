"""Connecting to a server, and its schema."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reasoning_consensus import Consensus, InputError, ServiceError
from reasoning_consensus import cypher as statements
from reasoning_consensus.cypher import migrations
from reasoning_consensus.store.database import require_supported

pytestmark = pytest.mark.usefixtures("unmigrated")


def drop_schema(cypher):
    for kind, query in [
        ("CONSTRAINT", "SHOW CONSTRAINTS YIELD name"),
        ("INDEX", "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"),
    ]:
        for row in cypher(query):
            cypher(f"DROP {kind} {row['name']}")


def schema_version(_=None):
    with Consensus() as store:
        return store.status().schema_version


def test_migrations_create_the_schema_once_however_many_race(cypher):
    drop_schema(cypher)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(schema_version, range(4))) == {max(migrations())}

    assert cypher("MATCH (s:ConsensusSchema) RETURN s.version AS v") == [{"v": max(migrations())}]
    assert len(cypher("SHOW CONSTRAINTS")) == str(migrations()).count("CREATE CONSTRAINT")
    [index] = cypher("SHOW VECTOR INDEXES YIELD properties, options")
    assert index["properties"] == ["embedding_all_minilm_l6_v2", "question", "type", "collection"]
    config = index["options"]["indexConfig"]  # which names the setting by the server's version
    assert [config[key] for key in config if "quantization" in key] in (["NONE"], [False])


def test_no_statement_has_an_option_that_the_oldest_server_lacks():
    files = Path(statements.__file__).parent.rglob("*.cypher")

    assert [file.name for file in files if "quantization.type" in file.read_text()] == []


def test_a_newer_schema_is_refused(cypher):
    cypher("CREATE (:ConsensusSchema {uid: 'schema', version: 999})")

    with pytest.raises(ServiceError, match=r"schema version 999.*Upgrade reasoning-consensus"):
        schema_version()


def test_other_data_that_blocks_a_migration_is_named_and_kept(cypher):
    drop_schema(cypher)
    cypher("CREATE (:Step {uid: 1}), (:Step {uid: 1})")

    with pytest.raises(ServiceError, match=r"(?s)Migration 11 failed.*NEO4J_DATABASE"):
        schema_version()
    assert cypher("MATCH (n) RETURN count(n) AS n") == [{"n": 2}]


def test_an_old_server_is_refused_by_name():
    require_supported("Neo4j/2026.01.0")
    for old in ("Neo4j/5.26.0", "Neo4j/2025.12.1"):
        with pytest.raises(ServiceError, match=f"{old}.*2026.01 or later"):
            require_supported(old)


@pytest.mark.parametrize(
    ("variable", "value", "error", "fix"),
    [
        ("NEO4J_PASSWORD", "s3cret-word", ServiceError, "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("NEO4J_DATABASE", "absent", InputError, "no database 'absent'"),
        ("NEO4J_URI", "bolt://neo4j:s3cret-word@127.0.0.1", InputError, "holds a login"),
        ("NEO4J_URI", "http://127.0.0.1", InputError, "Write it like bolt://"),
        ("NEO4J_URI", "bolts://127.0.0.1", InputError, "NEO4J_URI cannot be used"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_shown(
    cypher, monkeypatch, variable, value, error, fix
):
    monkeypatch.setenv(variable, value)

    with pytest.raises(error, match=fix) as caught:
        schema_version()
    assert "s3cret-word" not in str(caught.value)


def test_a_server_that_is_away_is_reported():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        store = Consensus(neo4j_uri=f"bolt://127.0.0.1:{ours.getsockname()[1]}")

        with pytest.raises(ServiceError, match="Cannot reach Neo4j"):
            store.status()
        assert not store.db_status().running


def test_a_named_server_is_never_stopped(store):
    with pytest.raises(InputError, match="left running"):
        store.db_stop()
    assert store.db_status().running


def test_a_schema_that_no_release_wrote_is_refused(cypher):
    cypher("CREATE (:ConsensusSchema {uid: 'schema', version: 8})")

    with pytest.raises(ServiceError, match="version 8, which no release wrote"):
        schema_version(None)
