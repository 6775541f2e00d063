"""Reads that a deletion overtakes: Neo4j gives nulls for what they had not yet read."""

import pytest

from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.store.database import Database, StatementError, Transaction
from reasoning_consensus.store.runners import announce, retire
from tests.support.builders import question, stating
from tests.support.serving import path, problem, serving


@pytest.fixture
def overtake(store, cypher, monkeypatch):
    """Removes a property of the question `gone`, and deletes it once a statement has seen that."""
    store.ingest(*(question(stating("Ice floats."), id=id, gold="YES") for id in ("gone", "kept")))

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
                    cypher("MATCH (q:Question {id: 'gone'}) DETACH DELETE q")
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
        ("/revisions", "list_revisions", "Revision", "created_at"),
        ("/consensus", "read_revision", "Question", "gold"),
        ("/revisions", "list_revisions", "Revision", "answer"),
    ],
)
def test_a_question_deleted_during_a_request_is_not_found(overtake, rest, name, label, property):
    with serving(work=False) as api:
        overtake(name, label, property)
        assert problem(api.get(path("gone", rest))).startswith("404")


@pytest.mark.parametrize("property", ["text", "gold"])
def test_show_says_that_it_was_deleted(overtake, store, property):
    overtake("read_revision", "Question", property)
    with pytest.raises(NotFoundError, match="has just been deleted"):
        store.show("gone")


@pytest.mark.parametrize("property", ["text", "gold"])
def test_a_list_leaves_it_out(overtake, store, property):
    overtake("question_summaries", "Question", property)
    assert [listed.id for listed in store.list()] == ["kept"]


def test_a_search_leaves_it_out(overtake, store):
    overtake("search_claims", "Claim", "text")
    assert [hit.question_id for hit in store.search("Ice floats.", k=2)] == ["kept", "kept"]


@pytest.mark.parametrize("order", ["id", "doubt"])
def test_no_page_ends_at_it(overtake, order):
    with serving(work=False) as api:
        overtake("list_questions" if order == "id" else "list_doubtful", "Question", "uid")
        page = api.get("/v1/questions", params={"limit": 1, "order": order}).json()
        assert ([item["id"] for item in page["items"]], page["next_cursor"]) == (["kept"], None)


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


@pytest.mark.parametrize("bug", [TypeError, AttributeError, OverflowError])
def test_a_bug_in_a_read_is_raised_at_once_even_while_others_write(db, cypher, bug):
    calls = []

    def work(tx):
        calls.append(tx.run("count_changes"))
        cypher("CREATE (:Other)")
        raise bug("ours")

    with pytest.raises(bug, match="ours"):
        db.read(work)
    assert len(calls) == 1


def test_an_argument_that_neo4j_cannot_hold_is_the_caller_s_fault(db):
    for uid in (2**64, "\ud800"):
        with pytest.raises(InputError, match="too large a number, or broken text"):
            db.fetch("read_version", uid=uid)


@pytest.mark.parametrize("text", ["RETRUN 1", "RETURN $missing", "RETURN 1 / 0", "CALL no.such()"])
def test_a_faulty_statement_is_no_outage(db, text):
    for run in (db.read, db.write):
        with pytest.raises(StatementError, match="ClientError"):
            run(lambda tx: tx.run_text(text))
    assert not db.lost


def test_a_faulty_statement_is_a_500(store, monkeypatch):
    with serving(work=False) as api:
        monkeypatch.setattr(Transaction, "run", lambda tx, *_, **__: tx.run_text("RETRUN 1"))
        assert problem(api.get("/v1/questions")).startswith("500")
