"""Data that earlier releases stored. Each JSON file is a graph that one wrote, with its export.

The files hold no vectors. The replies in them came from the scripted server.
"""

import json
from pathlib import Path

import pytest

from reasoning_consensus import Consensus
from tests.support.builders import worked_example
from tests.support.players import panel, play, repairs
from tests.support.serving import until

pytestmark = pytest.mark.usefixtures("unmigrated")

LOAD_NODES = """
UNWIND $nodes AS node
CREATE (n:$(node.labels))
SET n = node.properties
SET n.created_at = datetime(n.created_at), n.at = datetime(n.at),
    n.queued_at = datetime(n.queued_at)
"""
LOAD_RELATIONSHIPS = """
UNWIND $relationships AS row
MATCH (a {uid: row[0]}), (b {uid: row[2]})
CREATE (a)-[r:$(row[1])]->(b)
SET r = row[3]
"""


def load(store, cypher, name):
    stored = json.loads(Path(__file__).with_name(f"{name}.json").read_text())
    store.db_start()  # which makes the indexes, as that release did
    cypher("MATCH (s:ConsensusSchema) DELETE s")
    cypher(LOAD_NODES, nodes=stored["nodes"])
    cypher(LOAD_RELATIONSHIPS, relationships=stored["relationships"])
    return {line["id"]: line for line in stored["export"]}


def without_additions(new, old):
    """`new`, less the fields that `old` does not have."""
    if isinstance(old, dict):
        return {name: without_additions(new[name], value) for name, value in old.items()}
    if isinstance(old, list):
        return [without_additions(*pair) for pair in zip(new, old, strict=True)]
    return new


def shares(result):
    return {answer.key: answer.share for answer in result.answers}


def test_schema_11_reads_as_it_was_until_rescore_applies_the_new_keys(store, cypher):
    exported = load(store, cypher, "schema_11")
    assert without_additions({line["id"]: line for line in store.export()}, exported) == exported
    assert {finding.part for finding in store.check().findings} == {"vectors"}  # left out
    assert store.ingest(*exported.values()).skipped == 2
    before = [store.show("cake", revision=1), store.show("rabbit")]

    assert (store.rescore().revised, store.rescore().unchanged) == (2, 2)

    cake, rabbit = store.show("cake"), store.show("rabbit")
    assert (cake.consensus.key, cake.unaltered_key) == ("0.75", "0.75")
    assert [override.stale for override in cake.overrides] == [False]
    assert shares(rabbit) == pytest.approx({"BB": 2 / 3, "bb": 1 / 3})
    assert cypher("MATCH (q:Question) RETURN q.outcome AS is ORDER BY q.id") == [
        {"is": "right"},
        {"is": "wrong"},
    ]
    assert {claim.text for claim in rabbit.claims if claim.type == "Conclusion"} == {
        "The answer is BB.",
        "The answer is bb.",
    }
    assert [store.show(id, revision=1).answers for id in ("cake", "rabbit")] == [
        result.answers for result in before
    ]
    assert {finding.part for finding in store.check().findings} == {"vectors"}


def test_an_export_of_schema_11_takes_the_new_keys_and_keeps_its_overrides(store):
    stored = json.loads(Path(__file__).with_name("schema_11.json").read_text())

    store.ingest(*stored["export"])

    cake = store.show("cake")
    assert (cake.consensus.traces, [override.stale for override in cake.overrides]) == (3, [False])
    assert shares(store.show("rabbit")).keys() == {"BB", "bb"}
    assert store.check().findings == []


def test_merges_of_an_earlier_judge_stay_until_they_are_redone(store, cypher):
    line = load(store, cypher, "schema_11")["rabbit"]
    cypher("MATCH (s:Step) REMOVE s.embedder")  # the file holds no vectors
    late = {"model": "late", "text": "The sum is clearly simple. Answer: BB"}
    judges = "MATCH (s:Fact:Step {question: $uid}) RETURN DISTINCT s.judge AS judge"

    def standing():
        result = store.show("rabbit")
        facts = [claim.traces for claim in result.claims if claim.type == "Fact"]
        return facts, {row["judge"] for row in cypher(judges, uid=result.uid)}

    store.ingest({"id": "rabbit", "question": line["question"], "traces": [late]})
    assert standing() == ([4], {"rules-1", "rules-3, types apart", "identical text"})

    with Consensus(judge="builtin") as redoing:
        assert redoing.redo("rabbit").done == 1
    assert standing() == ([4], {"rules-3", "identical text"})
    assert store.check("rabbit").findings == []


@pytest.fixture
def audited(store, cypher):
    return load(store, cypher, "schema_11_audited")


def test_a_calibration_overrides_a_review_and_llm_evidence_open_whole(audited, store, cypher):
    exported = {line["id"]: line for line in store.export()}
    lease, log = store.show("lease"), store.audit.log("lease")

    audited["queued"]["result"]["rule"] = "vote"  # which it is to be scored by
    assert without_additions(exported, audited) == audited
    assert {finding.part for finding in store.check().findings} == {"vectors"}
    assert (lease.weighting, lease.weighting_version) == ("calibrated", 1)
    assert lease.priors["good"] > lease.priors["poor"]
    assert (lease.overridden, lease.review.state, log.verified) == (True, "current", True)
    assert [entry.action for entry in log.entries] == ["split", "reject_claim", "review"]
    assert json.loads(store.show_json("lease")) == lease.model_dump(mode="json")
    assert "Repealed." in "".join(store.export_as("html", "lease"))
    assert len(store.changes(limit=500).items) == len(cypher("MATCH (c:ConsensusChange) RETURN c"))
    assert {cost.stage for cost in store.status().costs} == {"sample", "extract", "merge"}
    assert store.rescore().other_answer == 0


def test_auditors_go_on_from_its_log_and_new_questions_get_its_calibration(audited, store):
    undone = store.audit.override("lease", {"action": "undo", "entry": 2, "reason": "In force."})
    store.ingest(worked_example(id="later"), collection="panel")

    assert (undone.after.review.state, store.audit.log("lease").verified) == ("out of date", True)
    assert not any(claim.rejected for claim in undone.after.claims)
    assert store.show("later").priors == undone.after.priors


def test_its_queued_work_is_finished_and_no_stored_reply_is_asked_for_again(audited, store, llm):
    llm.script = play

    with Consensus(**panel(llm)) as live:
        assert (live.ingest(repairs("sampled"), collection="live").skipped, llm.seen) == (1, [])
        with live.working():
            until(lambda: store.show("queued").status == "done")

    assert store.show("queued").traces_scored == 4
    assert not any("repair sampled" in seen.prompt for seen in llm.seen)
