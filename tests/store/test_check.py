"""`check` on a sound store, beside writers, and after damage done with Cypher."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from reasoning_consensus.upkeep import check as checking
from tests.support.builders import question, trace, worked_example
from tests.support.serving import serving, until

REJECT = {"action": "reject_claim", "claim": "s", "reason": "No."}

# What is done to a question, the parts that are then found wrong, and words of the finding.
REBUILT = {
    "weight": (
        "MATCH (q)-->(c:Claim {id: 'f'}) SET c.weight = 0.7",
        ["derived"],
        "claim 'f' has weight 0.7, not 0.75",
    ),
    "headline": ("SET q.answer = 'NO'", ["derived"], "has answer 'NO', not 'YES'"),
    "premise": (
        "MATCH (q)-->(:Claim {id: 'f'})-[e:PREMISE_OF]->() DELETE e",
        ["derived"],
        "premises",
    ),
    "member": (
        "MATCH (q)-->(:Claim {id: 'g'})<-[m:MEMBER_OF]-() DELETE m",
        ["derived"],
        "has claims [], not ['g']",
    ),
    "proof": ("MATCH (q)-->()-->(p:Proof) DETACH DELETE p", ["derived"], "is missing"),
    "cut": ("MATCH (q)-[e:HAS_CLAIM]->({id: 'r'}) DELETE e", ["derived"], "claim 'r' is missing"),
    "vote": ("MATCH (q)<--(t {model: 'small'}) SET t.vote = 9.0", ["derived"], "vote 9.0"),
    "result": (
        "MATCH (q)-->(r:Revision) SET r.result = replace(r.result, '0.75', '0.7')",
        ["revision"],
        "in revision 1, ",
    ),
    "stuck": ("SET q.status = 'pending'", ["state"], "next stage None"),
}
BEYOND_REPAIR = {
    "step": (
        "MATCH (q)<--()-->(s:Step {id: 'd'}) SET s.text = 'Else.'",
        ["evidence"],
        "has text 'Else.', not 'Claim d.'",
    ),
    "dag": ("MATCH (q)<--()-->(e:Extraction) SET e.dag = '{'", ["evidence"], "cannot be read"),
    "cluster": ("MATCH (q)<--()-->(s:Step {id: 'd'}) REMOVE s.cluster", ["evidence"], "not merged"),
    "vector": (
        "MATCH (q)<--()-->(s:Step {id: 'd'}) REMOVE s.embedding_all_minilm_l6_v2",
        ["vectors"],
        "has no vector",
    ),
    "lost": ("MATCH (q)-->(r:Revision) DETACH DELETE r", ["revision"], "the latest should be 1"),
    "json": ("MATCH (q)-->(r:Revision) SET r.result = '[]'", ["revision"], "cannot be read"),
    "log": (
        "MATCH (q)-->(e:AuditEntry) SET e.action = 'join'",
        ["log", "revision", "derived"],
        "entry 1 was altered",
    ),
}


@pytest.fixture(autouse=True)
def quick_second_look(monkeypatch):
    monkeypatch.setattr(checking, "SECOND_LOOK_SECONDS", 0.2)


def damaged(store, cypher, damages):
    """One question for each damage, and one that is sound. Returns their earlier export."""
    store.ingest(*(worked_example(id=id) for id in ["sound", *damages]))
    if "log" in damages:
        store.audit.override("log", REJECT)
    before = list(store.export())
    for id, (damage, _, _) in damages.items():
        cypher("MATCH (q:Question {id: $id}) " + damage, id=id)
    return before


def assert_found(report, damages):
    for id, (_, parts, words) in damages.items():
        own = [finding for finding in report.findings if finding.id == id]
        assert [finding.part for finding in own] == parts, own
        assert words in own[0].detail
    assert {finding.id for finding in report.findings} - {None} == set(damages)


def test_damage_to_what_is_derived_is_found_and_rebuilt(store, cypher):
    before = damaged(store, cypher, REBUILT)
    cypher("DROP INDEX consensus_question_status")
    try:
        found = store.check()
    finally:
        mended = store.check(rebuild=True)

    assert_found(found, REBUILT)
    assert {f.part for f in found.findings if not f.id} == {"schema", "loose"}
    assert (found.ok, found.rebuilt, mended.ok) == (False, 0, True)
    assert store.check().found == 0
    assert store.show("result").cause == "rebuilt"
    for line in before:
        line["result"]["revision"] += line["id"] == "result"
    assert list(store.export()) == before


def test_damaged_evidence_is_found_and_never_becomes_a_result(store, cypher):
    damaged(store, cypher, BEYOND_REPAIR)
    revisions = cypher("MATCH (r:Revision) RETURN count(r)")
    report = store.check(rebuild=True)

    assert_found(report, BEYOND_REPAIR)
    assert (report.ok, report.rebuilt) == (False, 0)
    assert cypher("MATCH (r:Revision) RETURN count(r)") == revisions


@pytest.mark.parametrize(
    "damage",
    [
        "SET q.stage = 'embed'",
        "SET q.status = 'pending', q.budgeted = true",
        "SET q.status = 'pending', q.stage = 'embed'",  # which nobody sees through
    ],
)
def test_work_that_a_rebuild_finds_is_taken_up_by_a_worker(store, cypher, damage):
    store.ingest(worked_example())
    cypher(f"MATCH (q:Question)<--()-->(s:Step {{id: 'd'}}) REMOVE s.embedder {damage}")

    assert store.check(rebuild=True).ok

    assert store.status().backlog.queued == 1
    with serving():
        until(lambda: store.show("q").status == "done")
    assert store.check().findings == []


def test_a_rebuild_leaves_what_a_budget_holds_back(store, cypher):
    store.ingest(worked_example(), wait=False)
    cypher("MATCH (q:Question) SET q.budgeted = true, q.queued_at = null")

    assert store.check(rebuild=True).unfinished == 1
    assert store.status().backlog.queued == 0


def test_the_command_its_scope_and_what_deleted_questions_leave(store, cypher, cli):
    store.ingest(worked_example(id="a"), worked_example(id="gone"), question(id="waiting"))
    store.ingest(worked_example(id="b"), collection="other")
    store.audit.override("gone", REJECT)
    store.delete("gone")
    cypher("CREATE (:Question {uid: 'theirs'}), (:Claim {uid: 'theirs'}), (:Trace)")
    assert cli("check")[:2] == (0, "Checked 3 questions: nothing is wrong.\n")

    cypher("MATCH (:Question {id: 'b'})-->(c:Claim {id: 'f'}) SET c.weight = 1.0")
    cypher("MATCH (:Deletion)-->(e {number: 1}) SET e.by = 'another'")
    assert cli("check a").status == 0
    assert cli("check nothing").status == cli("check --collection nothing").status == 2
    other = cli("check --collection other")
    assert other.status == 1
    assert "b in other (derived): claim 'f' has weight 1.0, not 0.75." in other.prose
    whole = json.loads(cli("check --json").out)
    assert [(f["id"], f["part"]) for f in whole["findings"]] == [("b", "derived"), ("gone", "log")]
    assert cli("check b --rebuild").status == 0


def test_writers_cause_no_finding(store):
    store.ingest(worked_example())

    def write():
        for n in range(2):
            store.ingest(question(trace("NO", f"x{n}; no < x{n}")), worked_example(id="brief"))
            entry = store.audit.override("q", REJECT).entry.number
            store.audit.override("q", {"action": "undo", "entry": entry, "reason": "Yes."})
            store.delete("brief")

    with ThreadPoolExecutor() as pool:
        writer, reports = pool.submit(write), []
        while not writer.done():
            reports.append(store.check())
        writer.result()
    assert reports
    assert [finding for report in reports for finding in report.findings] == []
