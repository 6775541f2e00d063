"""A step that arrives after a split or a join goes with the step that it matched."""

import json

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.ingest.stages import score
from tests.support.builders import question, stating
from tests.support.players import numbered, panel, play, role

# The input puts both in one claim, so no judge has to err.
ROOF, PIPE = "The roof of the house leaks.", "The pipe under the sink is blocked."
LATE_ROOF, LATER_ROOF = "The roof of the house is leaking.", "The house's roof is leaking."
LATE_PIPE = "The pipe under the sink was blocked."


def given(text, model, cluster="fault"):
    line = stating(text, model=model)
    line["dag"]["nodes"][0]["cluster"] = cluster
    return line


def add(store, collection=None, **texts):
    traces = [stating(text, model=model) for model, text in texts.items()]
    store.ingest(question(*traces), collection=collection)


def act(store, action, **fields):
    return store.audit.override("q", {"action": action, "reason": "Checked.", **fields})


def trace_of(store, model):
    return next(trace.id for trace in store.audit.traces("q") if trace.model == model)


def split(store, model="roof"):
    return act(
        store, "split", claim="fault", steps=[{"trace": trace_of(store, model), "step": "f0"}]
    )


def facts(store, **where):
    """The models that hold each Fact."""
    claims = store.show("q", **where).claims
    return {" ".join(claim.models) for claim in claims if claim.type == "Fact"}


@pytest.fixture
def merged(store):
    store.ingest(question(given(ROOF, "roof"), given(PIPE, "pipe")))
    yield store
    assert store.check().findings == []


@pytest.mark.parametrize("leaver", ["roof", "pipe"])
def test_paraphrases_and_repeats_go_to_the_half_that_they_matched(merged, leaver):
    ids = split(merged, leaver).after.overrides[0].claims

    add(merged, a=LATE_ROOF, b=LATE_PIPE, c=ROOF)
    add(merged, d=LATE_ROOF, e=LATER_ROOF)

    assert facts(merged) == {"a c d e roof", "b pipe"}
    assert merged.show("q").overrides[0].claims == ids
    why = {s.model: s for id in ids for s in merged.audit.explain("q", id).sources}
    assert (why[leaver].verdict, why["a"].verdict, why["a"].matched) == ("split", "same", ROOF)

    act(merged, "undo", entry=1)

    assert facts(merged) == {"a b c d e pipe roof"}


@pytest.mark.parametrize("strategy", ["partition", "pairwise"])
def test_an_llm_judge_is_shown_both_halves_and_a_chain_is_followed(merged, llm, strategy):
    def script(seen):
        if role(seen) != "judge":
            return play(seen)
        same = [n for n, text in enumerate(numbered(seen.prompt), start=1) if "roof" in text]
        if strategy == "pairwise":
            return {"same": len(same) == 2}
        return {"groups": [same] if same[1:] else []}

    llm.script = script
    add(merged, more=PIPE)  # which makes the pipe the cluster's commonest wording
    split(merged)

    with Consensus(judge=panel(llm)["judge"] | {"strategy": strategy}) as judged:
        add(judged, a="The house's roof lets the rain in.")
        add(judged, b="The roof lets the rain in.")

    assert facts(merged) == {"a b roof", "more pipe"}
    leaving = merged.show("q").overrides[0].claims[0]
    assert merged.audit.explain("q", leaving).sources[-1].matched.startswith("The house's roof")


def test_an_export_carries_the_sides_and_its_copy_takes_more_late_steps(merged):
    split(merged)
    merged.ingest(next(merged.export()), collection="behind")
    add(merged, a=LATE_ROOF)
    line = json.loads(json.dumps(next(merged.export(collection="default"))))

    for collection in ("copy", "behind"):
        assert merged.ingest(line, collection=collection).unknown_fields == []
        assert merged.show("q", collection=collection).claims == (
            merged.show("q", collection="default").claims
        )
        add(merged, collection, b=LATE_ROOF, c=LATER_ROOF)
        assert facts(merged, collection=collection) == {"a b c roof", "pipe"}


@pytest.mark.parametrize("leaver", ["roof", "pipe"])
def test_a_split_outlasts_the_step_that_was_matched(merged, cypher, leaver):
    split(merged, leaver)
    add(merged, a=LATE_ROOF)

    after = merged.delete_trace("q", trace_of(merged, "roof"))

    assert (facts(merged), after.overrides[0].stale) == ({"a", "pipe"}, False)
    assert ROOF not in str(cypher("MATCH (n) RETURN properties(n)"))
    add(merged, b=LATER_ROOF)
    assert facts(merged) == {"a b", "pipe"}


def test_a_join_takes_in_late_steps_and_outlasts_the_step_that_was_matched(store):
    store.ingest(question(given(ROOF, "roof", "r"), given(PIPE, "pipe", "p")))
    act(store, "join", claims=["p", "r"])
    add(store, a=LATE_ROOF)
    assert facts(store) == {"a pipe roof"}

    store.delete_trace("q", trace_of(store, "roof"))
    assert facts(store) == {"a pipe"}

    act(store, "undo", entry=1)
    assert (facts(store), store.check().findings) == ({"a", "pipe"}, [])


def test_a_late_step_follows_through_a_join_a_split_and_a_rejection(merged):
    merged.ingest(question(given("It rained.", "rain", "weather")))
    act(merged, "join", claims=["fault", "weather"])
    leaving = split(merged).after.overrides[1].claims[0]
    act(merged, "reject_claim", claim=leaving)

    add(merged, a=LATE_ROOF, b=LATE_PIPE)

    assert facts(merged) == {"a roof", "b pipe rain"}
    assert [[*c.models] for c in merged.show("q").claims if c.rejected] == [["a", "roof"]]


def test_a_trace_that_was_rejected_during_the_split_comes_back_to_its_own_half(store):
    store.ingest(question(given(ROOF, "roof")))
    add(store, a=LATE_ROOF)
    store.ingest(question(given(PIPE, "pipe")))
    act(store, "reject_trace", trace=trace_of(store, "a"))
    split(store)

    act(store, "undo", entry=1)

    assert facts(store) == {"a roof", "pipe"}


def test_a_late_step_of_an_earlier_release_stays_until_it_is_rescored(merged, monkeypatch):
    split(merged)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(score, "record_sides", lambda _, evidence: evidence)
        add(merged, a=LATE_ROOF)
    assert (facts(merged), merged.check().findings) == ({"roof", "a pipe"}, [])

    assert merged.rescore().revised == 1

    assert (facts(merged), facts(merged, revision=3)) == ({"a roof", "pipe"}, {"roof", "a pipe"})
