"""Reads that a deletion overtakes: Neo4j gives nulls for what they had not yet read."""

import pytest

from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.store.attendance import announce, retire
from reasoning_consensus.store.database import Database, Transaction
from tests.builders import question, stating
from tests.serving import path, problem, serving


@pytest.fixture
def overtake(store, cypher, monkeypatch):
    """Removes a property of the question `gone`, and deletes it once a statement has seen that."""
    store.ingest(*(question(stating("Ice floats."), id=id) for id in ("gone", "kept")))

    def arrange(name, label, property):
        cypher(
            f"MATCH (:Question {{id: 'gone'}})-[*0..1]->(n:{label}) REMOVE n[$property]",
            property=property,
        )
        waiting = [statement(name)[-100:]]

        def then_delete(method, text_of):
            def run(self, given, /, **parameters):
                rows = method(self, given, **parameters)
                if waiting and text_of(given).endswith(waiting[0]):
                    waiting.clear()
                    store.delete("gone")
                return rows

            return run

        monkeypatch.setattr(Transaction, "run_text", then_delete(Transaction.run_text, str))
        monkeypatch.setattr(Database, "glance", then_delete(Database.glance, statement))

    return arrange


@pytest.mark.parametrize(
    ("rest", "name", "label", "property"),
    [
        ("/consensus", "read_revision", "Question", "text"),
        ("/consensus", "read_revision", "Revision", "created_at"),
        ("/graph", "read_revision", "Revision", "weighting_json"),
        ("", "question_summaries", "Question", "text"),
    ],
)
def test_a_question_deleted_during_a_request_is_not_found(overtake, rest, name, label, property):
    with serving(work=False) as api:
        overtake(name, label, property)
        assert problem(api.get(path("gone", rest))).startswith("404")


def test_show_says_that_it_was_deleted(overtake, store):
    overtake("read_revision", "Question", "text")
    with pytest.raises(NotFoundError, match="has just been deleted"):
        store.show("gone")


def test_a_list_leaves_it_out(overtake, store):
    overtake("question_summaries", "Question", "text")
    assert [listed.id for listed in store.list()] == ["kept"]


def test_a_search_leaves_it_out(overtake, store):
    overtake("search_claims", "Claim", "text")
    assert [hit.question_id for hit in store.search("Ice floats.", k=2)] == ["kept", "kept"]


def test_its_revisions_are_left_out(overtake):
    with serving(work=False) as api:
        overtake("list_revisions", "Revision", "created_at")
        assert api.get(path("gone", "/revisions")).json()["items"] == []


def test_the_status_leaves_it_out(overtake, store):
    overtake("count_questions", "Question", "collection")
    assert store.status().questions == 1


def test_the_status_leaves_out_a_run_that_ends(store, db, monkeypatch):
    announce(db, "ending", {"command": "ingest"}, seconds=60)
    run = Transaction.run

    def then_end(self, name, /, **parameters):
        rows = run(self, name, **parameters)
        if name == "living_runners":
            retire(db, "ending")
        return rows

    monkeypatch.setattr(Transaction, "run", then_end)
    assert store.status().backlog.runners == []


def test_lasting_damage_is_not_taken_for_a_deletion(store, cypher):
    store.ingest(question(stating("Ice floats.")))
    cypher("MATCH (q:Question) REMOVE q.text")
    with pytest.raises(ValueError, match="question"):
        store.show("q")
