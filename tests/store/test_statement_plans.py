"""How Neo4j plans the store's own statements. It keeps a plan for minutes, as the store grows."""

import re
from importlib.resources import files

import pytest

from benchmarks.library import scans
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.readonly.guard import operators


def plan(db, text, parameters=None):
    return db.read(lambda tx: tx._transaction.run(f"EXPLAIN {text}", parameters).consume()).plan


def question_indexes(root):
    for operator in operators(root):
        details = operator["args"].get("Details", "")
        yield from re.findall(r"(?:INDEX|UNIQUE) \w+:Question\((\w+)\)", details)


@pytest.fixture(params=[0, 500], ids=["empty", "without-statuses"])
def misleading_statistics(request, db, cypher):
    """Statistics by which the index of statuses looks like the shortest way to a question."""
    cypher("UNWIND range(1, $n) AS i CREATE (:Question {uid: toString(i)})", n=request.param)
    cypher("CALL db.prepareForReplanning()")
    yield
    cypher("MATCH (q:Question) DELETE q")
    cypher("CALL db.prepareForReplanning()")


def test_a_question_is_found_by_its_uid_whatever_the_statistics(db, misleading_statistics):
    used = {
        file.name: set(question_indexes(plan(db, text)))
        for file in files("reasoning_consensus.cypher").glob("statements/*/*.cypher")
        if "Question {uid:" in (text := file.read_text())
    }

    assert sum("uid" in keys for keys in used.values()) > 50
    assert {name: keys for name, keys in used.items() if keys - {"id", "uid"}} == {}


def test_no_statement_of_an_ingest_is_planned_with_a_scan(store, db, monkeypatch):
    run_text, sent = Transaction.run_text, {}

    def noting(tx, text, /, **parameters):
        sent[text] = parameters
        return run_text(tx, text, **parameters)

    monkeypatch.setattr(Transaction, "run_text", noting)
    store.demo()
    plans = {
        text: plan(db, text, parameters)
        for text, parameters in sent.items()
        if not re.search(r"CREATE (VECTOR )?INDEX ", text)
    }

    assert len(plans) > 20
    found = {scan: text for text, each in plans.items() for scan in scans(each)}
    assert [
        text
        for scan, text in found.items()
        if not re.search(":ConsensusRunner|:ConsensusPayer|:Model", scan)
    ] == []
