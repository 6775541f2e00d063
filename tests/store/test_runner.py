"""Resuming, failing and sharing work, with the built-in models behind scripted faults."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from reasoning_consensus import Consensus, ServiceError
from reasoning_consensus.config import load_settings
from reasoning_consensus.extraction.rules.rule_extractor import RuleExtractor
from reasoning_consensus.ingest.intake import batch
from reasoning_consensus.ingest.intake.admit import admit
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.work import heartbeat, run_stages, runner
from reasoning_consensus.llm.ledger import Ledger
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.records.dags import Dag, InvalidDag
from reasoning_consensus.store.link import Link
from reasoning_consensus.store.work import Leases
from tests.support.builders import demo_lines, parsed, question, stating


def submit(db, *lines):
    for line in lines:
        admit(db, parsed(line), load_settings())
    return [parsed(line).question.uid for line in lines]


def run(uids, **models):
    link = Link(load_settings())
    with closing(link), link.db and heartbeat.Heartbeat(link, "test") as beating:
        asyncio.run(run_stages(Models(link, **models), beating, Ledger(), uids))


def raw(text):
    return {"model": "m", "text": f"{text} The answer is 4."}


class Scripted(RuleExtractor):
    def __init__(self, script):
        self.script, self.calls = script, []

    async def extract(self, question, text, verdict):
        self.calls.append(text)
        return await self.script(text) or await super().extract(question, text, verdict)


def test_an_interrupted_run_ends_like_an_undisturbed_one(store, cypher):
    store.demo()
    undisturbed = list(store.export())
    store.delete(collection="demo")

    def interrupt(at, done, total):
        if (at, done) == ("merge", 1):
            raise ServiceError("gone")

    with pytest.raises(ServiceError):
        store.demo(progress=interrupt)
    store.demo()

    assert list(store.export()) == undisturbed
    assert cypher("MATCH (q:Question) WHERE q.lease_owner IS NOT NULL RETURN q.id") == []


def test_a_long_run_finishes_questions_early_and_ends_like_one_that_goes_stage_by_stage(
    store, monkeypatch
):
    store.demo()
    stage_by_stage, seen = list(store.export()), []
    store.delete(collection="demo")
    for name in ("GROUP", "SPARE_LANES"):
        monkeypatch.setattr(runner, name, 1)
    monkeypatch.setattr(runner, "IN_FLIGHT", 1)  # which leaves two lanes for four groups

    def interrupt(at, done, total):
        if at == "extract" and done == total:
            raise ServiceError("gone")

    with pytest.raises(ServiceError, match="gone"):
        store.demo(progress=interrupt)
    assert 0 < store.status().collections[0].done < 4
    store.demo()
    assert list(store.export()) == stage_by_stage

    store.delete(collection="demo")
    store.demo(progress=lambda *report: seen.append(report))
    for stage in ("extract", "embed", "merge", "score"):
        counts = [done for at, done, _ in seen if at == stage]
        assert (counts, counts[-1]) == (sorted(counts), 4)


def test_a_long_run_starts_to_load_its_embedder_while_it_reads(store, monkeypatch):
    events, embedder = [], Models.embedder
    monkeypatch.setattr(batch, "LONG", 1)
    monkeypatch.setattr(Models, "embedder", lambda *of: events.append("load") or embedder(*of))

    store.demo(progress=lambda stage, *_: events.append(stage))
    assert events[:4] == ["read", "read", "load", "read"]

    events.clear()
    store.demo()
    assert events == []


def test_a_failing_question_is_set_aside_and_loses_no_reply(store, db):
    async def script(text):
        if "poison" in text:
            raise RuntimeError("no luck")

    extractor = Scripted(script)
    bad = question(raw("It is poison."), raw("It is fine."), id="bad")
    run(submit(db, bad, question(raw("It rained."), id="good")), extractor=extractor)

    assert {q.id: q.status for q in store.list()} == {"bad": "failed", "good": "done"}
    [failure] = store.status().failures
    assert (failure.stage, failure.error) == ("extract", "RuntimeError('no luck')")
    assert extractor.calls.count(raw("It is poison.")["text"]) == runner.MAX_ATTEMPTS
    assert extractor.calls.count(raw("It is fine.")["text"]) == 1

    assert store.ingest(bad).done == 1
    assert store.show("bad").traces_scored == 2


def test_what_an_extractor_returns_is_validated(store, db):
    async def script(text):
        if "refused" in text:
            raise InvalidDag("too long")
        return Dag(nodes=()) if "empty" in text else None

    line = question(raw("It is refused."), raw("It is empty."), raw("It rained."))
    run(submit(db, line), extractor=Scripted(script))

    assert sorted(d.reason for d in store.show("q").discarded) == [
        "invalid DAG: a DAG needs exactly one Conclusion, and this has 0",
        "not extracted: too long",
    ]


def test_a_dead_runners_work_is_taken_up_when_its_lease_expires(store, db):
    uids = submit(db, question(raw("It rained.")))
    assert list(Leases(db, seconds=2).take(uids, "extract")) == uids
    assert Leases(db, seconds=2).take(uids, "extract") == {}

    run(uids)

    assert store.show("q").answer == "4"


def test_a_lease_is_renewed_while_slow_work_goes_on(db, cypher, monkeypatch):
    monkeypatch.setattr(heartbeat, "LIFE_SECONDS", 0.3)
    expiries = set()

    async def script(_):
        for _ in range(1000):
            expiries.add(cypher("MATCH (q:Question) RETURN q.lease_until AS t")[0]["t"])
            if len(expiries) == 3:
                return
            await asyncio.sleep(0.02)

    run(submit(db, question(raw("It rained."))), extractor=Scripted(script))

    assert len(expiries) == 3


def test_a_trace_that_arrives_during_a_merge_is_merged_along_with_the_rest(store, db):
    early = [stating("The roof was leaking."), stating("The roof leaked.")]
    late = stating("The roof leaked badly.")

    class Interrupted(RuleJudge):
        async def compare(self, asked, pairs):
            submit(db, question(late))  # would wait for ever if the question were locked
            return await super().compare(asked, pairs)

    run(submit(db, question(*early)), judge=Interrupted())

    store.ingest(question(*early, late, id="together"))
    assert store.show("q").as_result() == store.show("together").as_result()


def test_a_question_deleted_during_its_work_stays_deleted(store, db, cypher):
    async def script(_):
        store.delete("q")

    run(submit(db, question(raw("It rained."))), extractor=Scripted(script))

    assert cypher("MATCH (n) WHERE NOT n:ConsensusSchema|ConsensusChange RETURN n") == []


def test_writers_at_once_act_as_if_they_took_turns(store):
    lines = demo_lines()
    store.ingest(*lines, collection="alone")

    def ingest(writer):
        with Consensus() as own:
            own.ingest(question(stating("It rained.", model=f"m{writer}"), id="shared"), *lines)
            return own.show("shared")

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(ingest, range(4)))

    together, alone = (list(store.export(collection=c)) for c in ("demo", "alone"))
    assert {q["id"]: q["result"] for q in together} == {q["id"]: q["result"] for q in alone}
    assert [claim.traces for claim in store.show("shared").claims] == [4, 4, 4]
    assert all(claim.traces == result.traces_scored for result in seen for claim in result.claims)
