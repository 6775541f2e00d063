"""Auditors at work on a stored question."""

import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest

from reasoning_consensus import InputError, NotFoundError
from reasoning_consensus.config import load_settings
from reasoning_consensus.errors import ConflictError
from reasoning_consensus.ingest.intake.admit import admit
from tests.support.builders import parsed, question, trace, weights, worked_example


@pytest.fixture
def act(store):
    store.ingest(worked_example(gold="YES"))

    def run(action, by="first", preview=False, **fields):
        request = {"action": action, "reason": "Secret <b>reason</b>.", **fields}
        return store.audit.override("q", request, by=by, preview=preview)

    return run


def content(result):
    return result.as_result().model_dump(exclude={"revision"})


def states(store, **where):
    return [entry.state for entry in store.audit.log("q", **where).entries]


def test_a_rejection_is_previewed_made_and_undone(store, act, cypher):
    first = store.show("q")
    act("review")
    preview = act("reject_claim", claim="f", preview=True)
    assert (store.show("q").revision, states(store)) == (1, ["current"])

    made = act("reject_claim", claim="f")

    assert (made.before.answer, made.after.answer, made.after.revision) == ("YES", "NO", 2)
    assert (preview.after.as_result(), preview.after.review) == (
        made.after.as_result(),
        made.after.review,
    )
    assert content(store.audit.unaltered("q")) == content(first)
    assert cypher(
        "MATCH (q:Question {overridden: true, reviewed: false})-->(c:Claim {rejected: true}) "
        "RETURN q.unaltered_answer AS was, q.outcome AS outcome, q.review AS review, c.id AS id"
    ) == [{"was": "YES", "outcome": "wrong", "review": "out of date", "id": "f"}]
    assert cypher("MATCH (c:Claim {decisive: true}) RETURN c.id AS id ORDER BY id") == [
        {"id": "g"},
        {"id": "no"},
    ]

    undone = act("undo", entry=2).after

    assert (content(undone), undone.revision) == (content(first), 3)
    assert states(store) == ["out of date", "undone", "recorded"]
    assert cypher("MATCH (c:ConsensusChange) RETURN c.kind AS kind ORDER BY c.number") == [
        {"kind": kind} for kind in ("completed", "reviewed", "overridden", "overridden")
    ]


def test_there_may_be_no_answer_left(store, act, cypher, cli):
    dissenter = next(t for t in store.audit.traces("q") if t.model == "other")
    without = act("reject_trace", trace=dissenter.id).after
    assert (without.traces_scored, weights(without)["f"]) == (3, 1)
    assert [d.reason for d in without.discarded] == ["rejected by an auditor"]

    assert act("reject_claim", claim="f").after.answer is None

    assert cypher(
        "MATCH (q:Question)-[:HAS_ANSWER]->(a) "
        "RETURN q.answer_key AS key, q.outcome AS outcome, q.doubt AS doubt, a.rank AS rank"
    ) == [{"key": None, "outcome": "no verdict", "doubt": 1, "rank": None}]
    assert "Every proof of every answer uses a rejected claim." in cli("show q").prose


def test_splits_and_joins_move_steps_but_leave_the_evidence(store, act):
    traces = next(store.export())["traces"]
    small = next(t["trace_hash"] for t in traces if t["model"] == "small")

    split = act("split", claim="f", steps=[{"trace": small, "step": "f"}]).after
    joined = act("join", claims=["r", "s"]).after

    new = split.overrides[0].claims[0]
    assert (weights(split)["f"], weights(split)[new]) == (1 / 2, 1 / 4)
    assert [(s.trace, s.verdict) for s in store.audit.explain("q", new).sources] == [
        (small, "split")
    ]
    why = store.audit.explain("q", "r")
    assert [s.verdict for s in why.sources] == ["given", "given", "joined"]
    assert [(b.premises, b.weakest, b.strongest) for b in why.support.bundles] == [
        (["f", "g"], "f", True),
        ([new], new, False),
    ]
    assert (why.support.votes, why.votes, why.support.value) == (3, 4, weights(joined)["r"])
    assert next(store.export())["traces"] == traces


def test_bad_requests_are_refused_and_leave_no_entry(store, act):
    every = [{"trace": s.trace, "step": s.step} for s in store.audit.explain("q", "f").sources]
    act("join", claims=["r", "s"])
    act("reject_claim", claim="d")

    for error, words, action, fields in [
        (NotFoundError, "no claim 'zz'", "reject_claim", {"claim": "zz"}),
        (InputError, "its Conclusion 'yes'", "reject_claim", {"claim": "answer:YES"}),
        (InputError, "reason", "reject_claim", {"claim": "f", "reason": " "}),
        (InputError, "by: ", "review", {"by": ""}),
        (InputError, "action", "erase", {}),
        (ConflictError, "already rejected", "reject_claim", {"claim": "d"}),
        (ConflictError, "no longer has the steps", "reject_claim", {"claim": "r", "revision": 1}),
        (ConflictError, "no longer has the steps", "reject_claim", {"claim": "s", "revision": 1}),
        (ConflictError, "has changed since", "review", {"revision": 2}),
        (NotFoundError, "no trace", "reject_trace", {"trace": "t0"}),
        (InputError, "every step", "split", {"claim": "f", "steps": every}),
        (InputError, "has no step", "split", {"claim": "g", "steps": every}),
        (InputError, "same answer", "join", {"claims": ["yes", "no"]}),
        (InputError, "same answer", "join", {"claims": ["yes", "f"]}),
        (InputError, "two different", "join", {"claims": ["f", "f"]}),
        (NotFoundError, "no entry 9", "undo", {"entry": 9}),
    ]:
        with pytest.raises(error, match=words):
            act(action, **fields)
    assert states(store) == ["active", "active"]


def test_auditors_acting_at_once_lose_nothing(store, act):
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda c: act("reject_claim", claim=c, by=c), "rsdg"))

    assert sorted(outcome.after.revision for outcome in made) == [2, 3, 4, 5]
    assert {claim.id for claim in store.show("q").claims if claim.rejected} == set("rsdg")
    assert store.audit.log("q").verified


def test_an_override_beside_pending_work_applies_at_once_and_stays(store, act, db):
    late = question(trace("YES", "f; yes < f", model="late"))
    admit(db, parsed(late), load_settings())

    during = act("reject_claim", claim="f").after
    store.ingest(late, priors={"late": 9})

    assert (during.status, during.answer, during.traces_total) == ("pending", "NO", 4)
    after = store.show("q")
    assert (after.answer, after.traces_total) == ("NO", 5)
    assert after.cause == "1 trace added, weighting changed"


def test_a_correction_refuses_overrides_until_it_is_scored_and_leaves_one_stale(
    store, act, db, cli
):
    act("reject_claim", claim="d")
    corrected = question(trace("NO", "g; no < g", model="other", text="g; d; no < g ! d"))
    admit(db, parsed(corrected), load_settings())

    with pytest.raises(ConflictError, match="Nothing was recorded"):
        act("reject_claim", claim="f")
    store.ingest(corrected)

    assert states(store) == ["stale"]
    assert "1 override went stale" in cli("show q").prose


def test_the_log_travels_in_an_export(store, act):
    act("review")
    act("reject_claim", claim="f")
    act("undo", entry=2)
    act("join", claims=["r", "s"])
    act("review", by="second")
    line = json.loads(json.dumps(next(store.export())))

    first, again = (store.ingest(line, collection="copy") for _ in range(2))

    assert (first.done, first.unknown_fields, again.skipped) == (1, [], 1)
    assert next(store.export(collection="copy")) == line | {
        "collection": "copy",
        "result": line["result"] | {"revision": 1},
    }
    log = store.audit.log("q", collection="copy")
    assert (log.verified, {entry.imported for entry in log.entries}) == (True, {True})
    assert store.show("q", collection="copy").review.state == "current"

    store.ingest(line | {"traces": line["traces"][1:]}, collection="fewer")
    assert store.show("q", collection="fewer").review.state == "out of date"


def test_a_tampered_or_diverged_log_is_a_bad_line(store, act):
    act("reject_claim", claim="d")
    act("review")
    line = next(store.export())
    reworded, renamed, cut = (deepcopy(line) for _ in range(3))
    reworded["audit_log"]["entries"][0]["reason"] = "Another."
    renamed["audit_log"]["entries"][1]["by"] = "another"
    cut["audit_log"]["entries"].pop()
    store.ingest(line, collection="copy")
    for collection in ("copy", "default"):
        store.audit.override("q", {"action": "review"}, collection=collection)
    diverged = next(store.export(collection="default"))

    bad = [reworded, renamed, cut, line | {"id": "other", "question": "Other?"}, diverged]
    report = store.ingest(*bad, line, collection="copy")

    assert report.skipped == 1
    expected = ["1 was altered", "2 was altered", "missing", "another question", "entry 3 on"]
    for bad_line, words in zip(report.bad_lines, expected, strict=True):
        assert (bad_line.field, words in bad_line.message) == ("audit_log", True)


def test_a_log_that_was_cut_in_the_database_stays_broken(store, act, cypher, cli):
    act("review")
    act("review")
    cypher("MATCH (e:AuditEntry {number: 2}) DETACH DELETE e")
    assert not store.audit.log("q").verified

    act("review")

    shown = cli("audit log q")
    assert (shown.status, "entry 2 is missing or out of place" in shown.prose) == (1, True)


def test_deleting_a_reviewed_question_takes_a_flag_and_leaves_no_text(store, act, cypher):
    act("reject_claim", claim="f")
    act("review")
    line = next(store.export())
    store.ingest(question(id="another"))

    with pytest.raises(ConflictError, match="--reviewed"):
        store.delete("another", "q")
    assert store.delete(collection="default", reviewed=True, by="second") == 2

    [record] = store.audit.deletions()
    assert (record.id, record.verified) == ("q", True)
    assert [(e.action, e.by) for e in record.entries][1:] == [
        ("review", "first"),
        ("delete", "second"),
    ]
    left = str(cypher("MATCH (n) RETURN properties(n)"))
    assert not [word for word in ("Secret", "Claim f", "Is it so", "salt") if word in left]
    assert store.ingest(line).done == 1
    assert states(store) == ["active", "current"]


def test_an_auditor_works_from_the_command_line(act, cli):
    shown = cli("show q --full").prose
    assert "changes the answer to NO: f Claim f." in shown
    assert "id f, not found in the question" in shown
    assert "0.25 × 0.75 − 0.25 × 0.25 = 0.125" in cli("audit explain q no").prose
    step = next(word for word in cli("audit explain q f").out.split() if word.endswith(":f"))
    assert step.removesuffix(":f") in cli("audit explain q").out

    assert "nothing was stored" in cli(f"audit split q f {step} --reason r --preview").prose
    assert "Answer YES NO" in cli("audit reject q f --reason '[red]\x1b[2J'").prose
    assert cli("audit review q --revision 2").status == 0
    shown = cli("show q --full").prose
    for words in (r"rejected a claim: [red]\x1b[2J", "Unaltered YES", "Review current", "REJECTED"):
        assert words in shown
    assert "Answer YES" in cli("show q --unaltered").prose
    assert json.loads(cli("audit undo q 1 --reason r --json").out)["after"]["answer"] == "YES"
    assert cli("audit join q r s --reason r").status == 0
    assert cli(f"audit reject-trace q {step.removesuffix(':f')} --reason r").status == 0
    assert cli("audit reject q g").status == 2
    assert (cli("delete q").status, cli("delete q --reviewed").status) == (2, 0)
    assert "deleted the question" in cli("audit log --deleted").prose
