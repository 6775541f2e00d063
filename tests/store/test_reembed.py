"""Changing the embedder of stored questions."""

import json

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.store.vectors import index_name
from tests.support.builders import question, stating

VECTORS = """
    MATCH (q:Question)<--()-->(s:Step)
    UNWIND [key IN keys(s) WHERE key STARTS WITH 'embedding'] AS key
    RETURN q.id AS id, collect(DISTINCT size(s[key])) AS sizes
"""


@pytest.fixture
def shorter(cypher, tmp_path):
    """The default model, with its vectors cut to 128 numbers."""
    from sentence_transformers import SentenceTransformer

    folder = tmp_path / "other"
    SentenceTransformer(DEFAULT_EMBEDDER, truncate_dim=128, local_files_only=True).save(
        str(folder), create_model_card=False
    )
    yield str(folder)
    cypher(f"DROP INDEX {index_name(str(folder))} IF EXISTS")


def test_it_resumes_changes_no_result_and_later_work_uses_it(
    store, cypher, cli, shorter, monkeypatch, tmp_path
):
    def sizes():
        return {row["id"]: row["sizes"] for row in cypher(VECTORS)}

    def interrupt(*_):
        raise KeyboardInterrupt

    signed = stating("The landlord signed the lease on Monday.")
    ice = stating("Ice floats on water.")
    store.ingest(question(signed, id="a"), question(ice, id="b"), question(id="waiting"))
    before = list(store.export())

    monkeypatch.setenv("CONSENSUS_EMBEDDER", str(tmp_path / "no-such-model"))
    assert (cli("reembed").status, sizes()) == (1, {"a": [384], "b": [384]})
    monkeypatch.setenv("CONSENSUS_EMBEDDER", shorter)
    with Consensus() as changed:
        with pytest.raises(KeyboardInterrupt):
            changed.reembed(progress=interrupt)
        assert (sizes(), store.check().findings) == ({"a": [128], "b": [384]}, [])

        cypher("MATCH (q:Question {id: 'b'}) SET q.lease_until = datetime() + duration('PT1H')")
        held = cli("reembed")
        assert (held.status, "1 more in hand" in held.prose) == (1, True)
        cypher("MATCH (q:Question {id: 'b'}) REMOVE q.lease_until")
        rest = json.loads(cli("reembed --json").out)

        assert (rest["embedded"], rest["skipped"], sizes()) == (1, 2, {"a": [128], "b": [128]})
        assert list(store.export()) == before
        assert changed.search("frozen water", k=1)[0].text == "Ice floats on water."

        cypher("MATCH (s:Step {id: 'f0'}) REMOVE s[$name]", name=index_name(shorter))
        assert (store.check().found, changed.reembed().embedded) == (2, 2)

    store.ingest(question(stating("On Monday the landlord signed the lease."), id="a"))
    assert [claim.traces for claim in store.show("a").claims] == [2, 2, 2]
    assert (sizes()["a"], store.check().findings) == ([128], [])
