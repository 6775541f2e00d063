"""Calibrating a stored collection, applying the result, and measuring it."""

import json
from pathlib import Path

import pytest

from tests.support.builders import question, trace, write_lines
from tests.support.serving import path, serving


def outvoted(id, **fields):
    """The good model is right, and two poor ones agree on a wrong answer, except on q0."""
    poor = "A" if id == "q0" else "B"
    traces = [trace(poor, f"g; {poor} < g", model) for model in ("poor", "worse")]
    return question(trace("A", "f; A < f", "good"), *traces, id=id, collection="c", **fields)


def test_a_collection_is_calibrated_rescored_measured_and_deleted(store, cli, cypher):
    store.ingest(*(outvoted(f"q{n}", gold="A") for n in range(13)))
    assert "has none yet" in cli("rescore --collection c --weighting accuracy").err
    assert "Add --collection" in cli("rescore q1 --weighting accuracy").err

    measured = json.loads(cli("eval accuracy --collection c --calibration 10 --json").out)
    methods = measured["methods"]
    assert (measured["test_questions"], measured["seeds"]) == (3, [42, 43, 44, 45, 46])
    assert methods["calibrated"] == methods["best_single"] == measured["models"]["good"] == 1
    assert methods["majority"] == methods["simple"] == measured["models"]["poor"] < 0.2
    shown = cli("eval accuracy --collection c --calibration 10 --model good --seeds 1 --plot p.svg")
    assert "majority 100.0 ± 0.0" in shown.prose
    assert "Accuracy against coverage" in Path("p.svg").read_text()
    assert "leave none to test on" in cli("eval accuracy --collection c").err

    store.calibrate("c", size=10)
    assert "Version 2 for c, from 13 gold answers" in cli("calibrate --collection c").prose
    assert store.show("q1").answer == "B"
    assert "13 questions revised, 12 of them with another" in cli("rescore --collection c").prose
    result = store.show("q1")
    assert (result.answer, result.weighting, result.weighting_version) == ("A", "calibrated", 2)
    assert 0.5 < result.confidence < store.show("q0").confidence < 1
    assert store.show("q1", revision=1).confidence is None
    assert "Confidence" in cli("show q1").out
    assert store.rescore(collection="c").unchanged == 13
    assert cypher("MATCH (q:Question {id: 'q1'}) RETURN q.confidence AS p, q.outcome AS o") == [
        {"p": result.confidence, "o": "right"}
    ]

    threshold = store.show("q0").confidence
    store.audit.override("q2", {"action": "review"})
    doubtful = {q.id for q in store.list(review_below=threshold)}
    assert doubtful == {f"q{n}" for n in range(13)} - {"q0", "q2"}
    with serving(work=False) as api:
        asked = {"review_below": threshold}
        assert {q["id"] for q in api.get("/v1/questions", params=asked).json()["items"]} == doubtful
        marks = [api.get(path(f"q{n}", "/consensus"), params=asked).json() for n in range(3)]
        assert [mark["needs_review"] for mark in marks] == [False, True, False]

    store.ingest(outvoted("later"))
    assert store.show("later").confidence == result.confidence
    cli("rescore q1 --collection c --weighting accuracy@1 --rule paper")
    result = store.show("q1")
    assert (result.weighting, result.weighting_version, result.rule) == ("accuracy", 1, "paper")

    exported = list(store.export("q1", "q3"))
    store.delete(collection="c", reviewed=True)
    assert cypher("MATCH (n:Weighting|ConsensusCollection) RETURN n") == []
    store.ingest(*exported)
    assert [line | {"result": line["result"] | {"revision": 1}} for line in exported] == list(
        store.export()
    )


def test_an_ingest_suggests_calibrating_which_needs_no_gold(store, cli):
    models = ("a", "b", "c", "d")
    votes = ("AAAB", "AABA", "AABC", "AABB")
    lines = [
        question(
            *(trace(v, f"f; {v} < f", m) for v, m in zip(votes[n % 4], models, strict=True)),
            id=f"q{n}",
        )
        for n in range(24)
    ]
    write_lines("f.jsonl", *lines)
    hint = "`consensus calibrate --collection 'my law'` may give better answers"

    assert hint not in cli("ingest f.jsonl --collection 'my law' --limit 9").prose
    assert "There are 9 and 0" in " ".join(cli("calibrate --collection 'my law'").err.split())
    assert hint in cli("ingest f.jsonl --collection 'my law' --limit 22").prose
    learnt = cli("calibrate --collection 'my law'").prose

    assert "from the models' agreement on 22 questions" in learnt
    assert "There is no confidence" in learnt
    assert hint not in cli("ingest f.jsonl --collection 'my law'").prose
    assert "it has calibrated@1." in cli("rescore --collection 'my law' --weighting accuracy").err
    store.rescore(collection="my law")
    result = store.show("q3")
    assert (result.answer, result.majority, result.confidence) == ("A", None, None)


def test_rejecting_a_rival_never_lowers_the_winners_confidence(store):
    curve = {"intercept": 0.5, "slope": 6, "quorum": 5, "rivals": 0.5}
    weighting = {"name": "calibrated", "rule": "vote", "confidence": curve}
    yes, no = trace("YES", "f; yes < f"), trace("NO", "g; no < g")
    store.ingest(*(question(*[yes] * 3, no, no, id=id, weighting=weighting) for id in "abc"))
    before = store.show("a").confidence
    rival = store.audit.traces("b")[-1].id

    store.audit.override("a", {"action": "reject_claim", "claim": "g", "reason": "No."})
    store.audit.override("b", {"action": "reject_trace", "trace": rival, "reason": "No."})
    store.audit.override("c", {"action": "reject_claim", "claim": "f", "reason": "No."})

    assert store.show("a").confidence > store.show("b").confidence > before
    assert (store.show("c").answer, store.show("c").confidence) == ("NO", curve["rivals"])


def test_a_question_keeps_its_rule_until_another_is_named(store, cli):
    write_lines("in.jsonl", outvoted("q"))

    def rule_after(command):
        assert cli(command).status == 0
        return store.show("q").rule, store.show("q").priors

    assert rule_after("ingest in.jsonl") == ("vote", {})
    assert rule_after("ingest in.jsonl --rule paper") == ("paper", {})
    assert rule_after("ingest in.jsonl --prior good=3") == ("paper", {"good": 3})
    assert rule_after("rescore") == ("paper", {"good": 3})
    assert rule_after("rescore q --rule vote") == ("vote", {"good": 3})
    assert rule_after("rescore --collection c --weighting simple --rule paper") == ("paper", {})
    store.ingest(outvoted("later"))
    assert store.show("later").rule == "paper"


def derived_graph(cypher):
    nodes = "MATCH (n:Claim|Bundle|Proof) RETURN labels(n), properties(n) ORDER BY n.uid"
    edges = """MATCH (a)-[r]->(b) WHERE a:Claim|Bundle|Proof OR b:Claim|Bundle|Proof
        RETURN a.uid, type(r), b.uid, r {.*, kept: null} ORDER BY a.uid, type(r), b.uid"""
    return cypher(nodes), cypher(edges)


@pytest.mark.parametrize(
    ("steps", "is_kept"),
    [
        ("f; g; h < f+g; A < h", True),
        ("f; g < f; A < g", False),  # it closes a cycle, which the weights now break elsewhere
    ],
)
def test_a_new_weighting_leaves_the_graph_that_a_rewrite_would(store, cypher, steps, is_kept):
    traces = [trace("B", "g; f < g; d; B < f ! d", model) for model in ("poor", "worse")]
    store.ingest(question(trace("A", steps, "good"), *traces, collection="c"))
    store.audit.override("q", {"action": "reject_claim", "claim": "d", "reason": "Unfounded."})
    store.ingest(*(outvoted(f"q{n}", gold="A") for n in range(12)))
    store.calibrate("c")
    cypher("MATCH (:Question {id: 'q'})-[r:HAS_CLAIM]->() SET r.kept = true")

    assert store.rescore("q", collection="c", weighting="calibrated").other_answer == 1
    assert bool(cypher("MATCH ()-[r:HAS_CLAIM {kept: true}]->() RETURN 1")) is is_kept
    reweighed = derived_graph(cypher)
    assert store.rescore("q").unchanged == 1
    assert cypher("MATCH ()-[r:HAS_CLAIM {kept: true}]->() RETURN 1") == []
    assert derived_graph(cypher) == reweighed


def new_question(store, collection, id):
    store.ingest(outvoted(id), collection=collection)
    result = store.show(id, collection=collection)
    return result.answer, result.weighting_version, result.confidence


def test_a_copy_follows_the_calibration_of_its_exports(store):
    def copied():
        lines = list(store.export(collection="c"))
        assert not store.ingest(*lines, collection="copy").warnings
        return lines

    store.ingest(*(outvoted(f"q{n}", gold="A") for n in range(10)))
    store.calibrate("c")
    first = copied()
    assert new_question(store, "copy", "early") == ("B", None, None)
    assert store.rescore(collection="copy").weighting.version == 1

    store.calibrate("c", seed=1)
    copied()
    store.rescore(collection="c")
    latest = copied()
    assert store.ingest(*latest, collection="copy").skipped == 10
    assert "'copy' keeps its own weighting" in store.ingest(*first, collection="copy").warnings[0]

    expected = new_question(store, "c", "new")
    assert (expected[:2], new_question(store, "copy", "new")) == (("A", 2), expected)
    assert store.rescore("new", collection="copy", weighting="accuracy@1").revised == 1
    assert store.calibrate("copy").version == 3
    assert store.check().ok


def test_one_exported_question_calibrates_a_new_collection_and_no_other(store):
    store.ingest(*(outvoted(f"q{n}", gold="A") for n in range(10)))
    store.calibrate("c")
    store.rescore(collection="c")
    [line] = store.export("q3")
    new_question(store, "other", "own")

    assert "'q4'" not in repr(line)
    assert not store.ingest(line, collection="part").warnings
    assert new_question(store, "part", "new") == new_question(store, "c", "new")
    for _ in range(2):
        assert "keeps its own weighting" in store.ingest(line, collection="other").warnings[0]
    assert new_question(store, "other", "new") == ("B", None, None)
