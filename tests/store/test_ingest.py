"""The main job through the Python interface, on real Neo4j with the real embedding model."""

import asyncio
import json

import pytest

from reasoning_consensus import InputError, NotFoundError
from reasoning_consensus.ingest.intake import plans
from tests.support.builders import (
    demo_lines,
    question,
    stating,
    trace,
    weights,
    worked_example,
    write_lines,
)

SNAPSHOT = "MATCH (n) RETURN properties(n) AS node, COUNT { (n)--() } AS degree ORDER BY n.uid"


def counts(report):
    return report.model_dump(
        include={"done", "skipped", "waiting", "failed"}, exclude_defaults=True
    )


def test_the_worked_example_through_the_store(store):
    report = store.ingest(worked_example())

    result = store.show("q")
    assert counts(report) == {"done": 1}
    assert (result.answer, result.revision, result.cause) == ("YES", 1, "4 traces added")
    assert [answer.weight for answer in result.answers] == [27 / 128, 1 / 32]


def test_raw_traces_get_verdicts_steps_and_clusters(store):
    store.demo()

    assert {q.id: (q.answer, q.majority, q.outcome) for q in store.list()} == {
        "late-notice": ("B", "B", "right"),
        "melting-ice": ("C", "A", "right"),
        "audited-trust": ("Uncertain", "Uncertain", "right"),
        "loan-interest": ("1200", "1200", "right"),
    }
    [exported] = store.export("late-notice")
    steps = [(t["text"], step) for t in exported["traces"] for step in t["dag"]["nodes"]]
    received = [step for text, step in steps if "on 4 May" in text[slice(*step["span"])]]
    assert len({step["text"] for step in received}) == 2
    assert len({step["cluster"] for step in received}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The contract is valid.", "The contract is not valid."),
        ("The deposit was $1,500.", "The deposit was $1,600."),
        ("The landlord owes the tenant a refund.", "The tenant owes the landlord a refund."),
        ("If it rains, the match is cancelled.", "If the match is cancelled, it rains."),
        ("The genotype of the parent is DD.", "The genotype of the parent is Dd."),
    ],
)
def test_lookalikes_stay_apart(store, one, other):
    store.ingest(question(stating(one), stating(other), stating(one.replace(" ", "  "))))

    facts = {c.text: c.traces for c in store.show("q").claims if c.type == "Fact"}
    assert facts == {one: 2, other: 1}


def test_conclusions_merge_only_within_one_answer(store):
    store.ingest(question(stating("It rained."), stating("It rained.", answer="NO")))

    assert [c.traces for c in store.show("q").claims if c.type == "Conclusion"] == [1, 1]


def test_the_order_of_traces_changes_nothing(store):
    lines = demo_lines()
    store.ingest(*lines, collection="forward")
    store.ingest(*(q | {"traces": q["traces"][::-1]} for q in lines), collection="backward")

    forward, backward = (list(store.export(collection=c)) for c in ("forward", "backward"))
    assert [q["result"] for q in forward] == [q["result"] for q in backward]
    assert [q["traces"] for q in forward] == [q["traces"][::-1] for q in backward]


def test_running_again_changes_nothing(store, cypher):
    store.demo()
    before = cypher(SNAPSHOT)

    again, from_export = store.demo(), store.ingest(*store.export())

    assert counts(again) == counts(from_export) == {"skipped": 4}
    assert cypher(SNAPSHOT) == before


def test_a_late_trace_joins_the_claims_and_the_old_revision_stays(store):
    store.ingest(question(stating("The landlord signed the lease on Monday.")))
    first = store.show("q")

    report = store.ingest(question(stating("On Monday the landlord signed the lease.", model="n")))

    second = store.show("q")
    assert (counts(report), report.traces_added) == ({"done": 1}, 1)
    assert (second.revision, second.cause, second.traces_scored) == (2, "1 trace added", 2)
    assert {c.id: c.traces for c in second.claims} == {c.id: 2 for c in first.claims}
    assert store.show("q", revision=1) == first.model_copy(update={"latest_revision": 2})
    with pytest.raises(NotFoundError, match=r"no revision 3\. Its latest is 2"):
        store.show("q", revision=3)


def test_equal_samples_are_two_votes(store):
    store.ingest(question(stating("It rained.")))
    store.ingest(question(stating("It rained."), stating("It rained.")))

    assert store.show("q").traces_scored == 2


def test_priors_rescore_a_stored_question_and_stay_with_it(store):
    store.ingest(worked_example())

    store.ingest(worked_example(), priors={"other": 7})
    again = store.ingest(worked_example())

    result = store.show("q")
    assert (result.answer, result.cause, result.priors) == ("NO", "weighting changed", {"other": 7})
    assert counts(again) == {"skipped": 1}
    assert store.show("q", revision=1).answer == "YES"

    store.ingest(worked_example(), priors={"other": 70, "big": 10, "small": 10})
    assert (store.show("q").revision, store.show("q").priors["other"]) == (3, 70)


def test_a_gold_answer_that_comes_later_sets_outcomes_but_is_no_revision(store):
    store.ingest(worked_example())

    store.ingest(question(gold="no"))

    [summary] = store.list()
    assert (summary.outcome, summary.revision, summary.status) == ("wrong", 1, "done")


def test_an_invalid_dag_is_kept_with_its_reason_until_it_is_mended(store, cypher):
    broken = trace("X", "x < f", text="same")
    report = store.ingest(question(broken))

    [exported] = store.export()
    assert exported["traces"][0]["dag"] == broken["dag"]
    assert list(report.discarded) == [exported["traces"][0]["discarded"]]
    assert (exported["result"]["status"], exported["result"]["answer"]) == ("done", None)

    store.ingest(question(trace("X", "f; x < f", text="same")))

    result = store.show("q")
    assert (result.answer, result.traces_total, result.cause) == ("X", 1, "1 trace corrected")
    extractions = cypher("MATCH (e:Extraction) RETURN e.current AS current ORDER BY current")
    assert extractions == [{"current": False}, {"current": True}]


def test_a_corrected_verdict_is_extracted_and_merged_again(store):
    sample = {"model": "m", "text": "The roof leaks. The answer is (A)."}
    store.ingest(question(sample, choices=["repair", "ignore"]))

    store.ingest(question(sample | {"answer": "B"}, choices=["repair", "ignore"]))
    store.ingest(question(sample, choices=["repair", "ignore"]))

    result = store.show("q")
    assert (result.answer, result.revision, len(result.answers)) == ("B", 2, 1)


def test_a_verdict_corrected_in_an_export_is_extracted_again(store, cypher):
    samples = [{"model": m, "text": "The roof leaks. The answer is No."} for m in "abc"]
    store.ingest(question(*samples, choices=["Yes", "No"]))
    [exported] = store.export()
    min(exported["traces"], key=lambda t: t["trace_hash"])["answer"] = (
        "Yes"  # it founded the claims
    )

    assert store.ingest(exported).done == 1

    conclusions = {c.text: c.traces for c in store.show("q").claims if c.type == "Conclusion"}
    assert conclusions == {"The answer is No.": 2, "The answer is Yes.": 1}
    dangling = """MATCH ()-[m:MEMBER_OF]->()
        WHERE m.matched IS NOT NULL AND NOT EXISTS { (:Step {uid: m.matched}) } RETURN m"""
    assert cypher(dangling) == []


def test_a_given_dag_stays_when_its_verdict_is_supplied_or_corrected(store):
    given = trace(None, "f; x < f", text="unclear")
    store.ingest(question(given, trace("X", "f; x < f")))

    store.ingest(question({"model": "m", "text": "unclear", "answer": "X"}))
    assert weights(store.show("q")) == {"f": 1, "x": 1, "answer:X": 1}

    store.ingest(question({"model": "m", "text": "unclear", "answer": "Y"}))
    weight = weights(store.show("q"))
    assert (weight["f"], weight["x"], weight["answer:Y"]) == (1, 1 / 2, 1 / 4)


def test_equal_samples_keep_their_ids_through_an_export(store):
    given = trace("7", "f; x < f", text="It rained. The answer is 7.")
    store.ingest(question(given, {"model": "m", "text": given["text"]}))

    assert counts(store.ingest(*store.export())) == {"skipped": 1}


def test_a_mistyped_field_of_a_step_is_named(store):
    mistyped = trace("X", "f; x")
    mistyped["dag"]["nodes"][1]["supports"] = [["f"]]

    assert store.ingest(question(mistyped)).unknown_fields == ["traces.dag.nodes.supports"]


def test_a_question_with_too_many_steps_holds_up_no_other(store, monkeypatch):
    monkeypatch.setattr(plans, "MAX_QUESTION_STEPS", 2)
    raw = {"model": "m", "text": "It rained. The roof leaks. The answer is 7."}

    report = store.ingest(worked_example(), question(raw, id="raw"), question(trace("X", "x")))

    assert counts(report) == {"done": 1, "failed": 1}
    assert report.bad_lines[0].message == report.failures[0].error
    assert "may have 2 steps in all" in report.failures[0].error


def test_an_export_gives_the_same_export_from_an_empty_store(store):
    odd = question(
        trace("X", "f; x < f") | {"trace_id": "sample-1"},
        trace(None, "g; y < g"),
        trace("X", "x < nothing"),
        {"model": "m", "text": "t", "answer": "X", "extractor": "e", "discarded": "too long"},
        id="a/b 問",
        source={"pages": [1, 2]},
    )
    store.ingest(*demo_lines(), odd, question(id="no traces"), priors={"m": 0.3}, top_k=2)
    exported = list(store.export())
    for collection in ("demo", "default"):
        store.delete(collection=collection)

    store.ingest(*json.loads(json.dumps(exported)))

    assert list(store.export()) == exported
    assert (exported[0]["source"], exported[0]["traces"][0]["trace_id"]) == (
        odd["source"],
        "sample-1",
    )
    assert exported[0]["traces"][3]["discarded"] == "too long"


def test_bad_lines_are_reported_and_the_good_ones_kept(store, tmp_path):
    path = write_lines(
        tmp_path / "mixed.jsonl",
        worked_example(),
        question({"model": "m"}, id="no text"),
        question() | {"question": "Another question?"},
        question(trace("X", "f; c < f"), trace("Y", "f; c < f"), id="one conclusion"),
        worked_example(id="last"),
    )

    report = store.ingest(path)

    assert [(bad.line, bad.field) for bad in report.bad_lines] == [
        (2, "traces[0].text"),
        (3, "id"),
        (4, "traces"),
    ]
    assert [(q.id, q.question) for q in store.list()] == [("q", "Is it so?"), ("last", "Is it so?")]


def test_a_question_without_traces_waits_for_them(store):
    assert counts(store.ingest(question())) == {"waiting": 1}
    assert (store.show("q").status, store.show("q").revision) == ("waiting", 0)

    assert counts(store.ingest(worked_example())) == {"done": 1}
    assert weights(store.show("q"))["r"] == 3 / 8


def test_a_bare_id_works_only_where_it_is_unique(store):
    store.ingest(worked_example(collection="a"), question(trace("X", "x"), collection="b"))

    with pytest.raises(InputError, match="collections 'a', 'b'"):
        store.show("q")
    assert store.show(store.show("q", collection="b").uid).answer == "X"


def test_ingest_works_inside_a_running_event_loop(store):
    async def notebook_cell():
        return store.ingest(worked_example())

    assert asyncio.run(notebook_cell()).done == 1


def test_python_has_the_lists_that_http_has(store):
    start = store.changes("latest").next_cursor
    store.ingest(worked_example(id="a"), worked_example(id="b", gold="NO"))
    queued = store.add_traces("a", [trace("NO", "g; no < g", model="late")])

    first = store.find(limit=1)

    assert [q.id for q in first.items + store.find(cursor=first.next_cursor).items] == ["a", "b"]
    assert [q.id for q in store.find(outcome="wrong").items] == ["b"]
    assert (queued.traces_added, store.state("a").status, store.queued()) == (1, "pending", 1)
    assert [len(store.traces("a", revision=n).items) for n in (None, 1)] == [5, 5]
    assert [r.method for r in store.revisions("a").items] == ["rule vote, weighting simple"]
    assert sorted(change.id for change in store.changes(start).items) == ["a", "b"]
    with pytest.raises(InputError, match=r"colour: Extra.*The filters: collection, status"):
        store.find(colour="red")
