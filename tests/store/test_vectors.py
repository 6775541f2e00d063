import numpy as np
import pytest

from reasoning_consensus import Consensus, ServiceError
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.store import vectors
from tests.support.builders import question, stating


def add_steps(db, cypher, question, type, texts, angles):
    """Steps whose cosine with the angle 0 is the cosine of their own angle."""
    uids = [f"{question}-{type}-{i}" for i in range(len(texts))]
    create = "UNWIND $uids AS uid CREATE (:Step {uid: uid, question: $question, type: $type})"
    cypher(create, uids=uids, question=question, type=type)
    matrix = np.zeros((len(uids), 384), dtype=np.float32)
    matrix[:, 0], matrix[:, 1] = np.cos(angles), np.sin(angles)
    db.write(lambda tx: vectors.set_embeddings(tx, DEFAULT_EMBEDDER, [[u] for u in uids], matrix))
    return dict(zip(uids, texts, strict=True))


@pytest.mark.parametrize("exact_above", [0, 1500], ids=["exactly", "by the index"])
def test_candidates_are_found_behind_a_crowd_of_copies(db, cypher, monkeypatch, exact_above):
    monkeypatch.setattr(vectors, "EXACT_ABOVE", exact_above)
    texts = ["copy"] * 100 + ["near", "just in", "just out"]
    text_of = add_steps(db, cypher, "q", "Fact", texts, np.arccos([1] * 100 + [0.9, 0.56, 0.54]))
    add_steps(db, cypher, "other", "Fact", ["elsewhere"] * 300, np.zeros(300))
    add_steps(db, cypher, "q", "Reasoning", ["another type"] * 300, np.zeros(300))

    found = db.read(
        lambda tx: vectors.neighbours(tx, DEFAULT_EMBEDDER, text_of, ["q-Fact-0"], 0.55)
    )

    assert found == [("copy", "near", 0.9), ("copy", "just in", 0.56)]


def test_vectors_of_the_wrong_length_are_refused(db):
    with pytest.raises(ServiceError, match="vectors of 768 numbers"):
        vectors.ensure_index(db, DEFAULT_EMBEDDER, 768)


def test_another_embedder_gets_its_own_index_and_a_question_keeps_its_own(
    store, cypher, monkeypatch, tmp_path
):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(DEFAULT_EMBEDDER).save(
        str(tmp_path / "my `model`"), create_model_card=False
    )
    monkeypatch.setenv("CONSENSUS_EMBEDDER", str(tmp_path / "my `model`"))
    name = vectors.index_name(str(tmp_path / "my `model`"))
    with Consensus() as other:
        other.ingest(question(stating("The landlord signed the lease on Monday.")))

    store.ingest(question(stating("On Monday the landlord signed the lease.")))

    assert [claim.traces for claim in store.show("q").claims] == [2, 2, 2]
    assert cypher("MATCH (s:Step) RETURN DISTINCT size(s[$name]) AS n", name=name) == [{"n": 384}]
    cypher(f"DROP INDEX {name}")


def test_an_embedder_that_cannot_load_leaves_the_question_pending(cypher, monkeypatch, tmp_path):
    monkeypatch.setenv("CONSENSUS_EMBEDDER", str(tmp_path / "absent"))

    with Consensus() as store:
        with pytest.raises(ServiceError, match="Check the `embedder` setting"):
            store.ingest(question(stating("It rained.")))
        assert store.status().pending_by_stage == {"embed": 1}

    monkeypatch.delenv("CONSENSUS_EMBEDDER")
    with Consensus() as store:
        assert store.ingest(question(stating("It rained."))).done == 1
