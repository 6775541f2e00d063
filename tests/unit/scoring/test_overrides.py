"""Overrides inside the pure `derive`, and what decides an answer."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning_consensus.records.audit_log import next_entry
from reasoning_consensus.scoring import decision
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.overrides import Overruled
from tests.support.builders import derived, parsed, question, trace, weights, worked_example
from tests.unit.scoring.test_scoring_properties import QUESTIONS, every_proof


def logged(evidence, action, *groups, **fields):
    """With one more entry. A group is a claim's id, or some steps."""
    now = Overruled(evidence)
    places = [now.scored_steps(group) if isinstance(group, str) else group for group in groups]
    steps = [[now.anchors[place] for place in group] for group in places]
    entry = next_entry(
        evidence.log, evidence.log_head, action, by="me", revision=1, steps=steps, **fields
    )
    return replace(evidence, log=(*evidence.log, entry), log_head=entry.hash)


def rejecting(line, *claims):
    evidence = parsed(line)
    for claim in claims:
        evidence = logged(evidence, "reject_claim", claim)
    return evidence


def worded(line, **texts):
    """A trace with some steps worded otherwise."""
    for step in line["dag"]["nodes"]:
        step["text"] = texts.get(step["id"], step["text"])
    return line


def test_a_rejected_claim_weighs_nothing_and_proofs_go_round_it():
    result = derive(rejecting(worked_example(), "r"))

    assert (weights(result)["r"], weights(result)["yes"]) == (0, 3 / 4 * 3 / 16)
    assert ["r"] in [bundle.premises for bundle in result.bundles]
    assert [p.claims for p in result.consensus.top_proofs] == [["answer:YES", "yes", "s", "f"]]


def test_a_barred_answer_loses_even_to_a_bare_verdict():
    line = question(trace("A", "f; a < f"), trace("A", "f; a < f"), trace("B", "b"))

    result = derive(rejecting(line, "f"))

    assert (result.answer, result.tied, result.majority) == ("B", False, "A")
    assert (result.unaltered_answer, result.doubt) == ("A", 1)


def test_rejecting_an_objection_restores_its_target():
    assert weights(derive(rejecting(worked_example(), "d")))["no"] == 1 / 4 * 3 / 4


def test_later_steps_follow_rejections_splits_and_joins():
    first = [trace("X", "f; g; x < f+g"), worded(trace("X", "f; h; x < f+h"), f="Other.")]
    evidence = rejecting(question(*first), "g")
    stays, leaves = ([(t.id, "f")] for t in evidence.traces)
    evidence = logged(logged(evidence, "split", leaves, stays), "join", "h", "g")
    later = [worded(trace("X", "f; g; x < f", model=text), f=text) for text in ("Other.", "New.")]

    result = derive(replace(evidence, traces=parsed(question(*first, *later)).traces))

    facts = {(c.text, c.traces, c.rejected) for c in result.claims if c.type == "Fact"}
    assert facts == {("Other.", 2, False), ("New.", 2, False), ("Claim g.", 4, True)}


def test_a_later_step_can_be_split_free_of_a_rejection():
    first, later = trace("X", "f; x < f"), worded(trace("Y", "f; y < f"), f="Other.")
    traces = parsed(question(first, later)).traces
    evidence = replace(rejecting(question(first), "f"), traces=traces)
    stays, leaves = ([(t.id, "f")] for t in traces)

    assert derive(evidence).answer is None
    assert derive(logged(evidence, "split", leaves, stays)).answer == "Y"


def test_an_override_follows_its_words_and_goes_stale_without_them():
    evidence = rejecting(question(trace("X", "f; x < f", text="t")), "f")
    renamed = worded(trace("X", "k; x < k", text="t"), k="Claim f.")
    reworded = worded(trace("X", "f; x < f", text="t"), f="Other.")

    kept, lost = (
        derive(replace(evidence, traces=parsed(question(t)).traces)) for t in (renamed, reworded)
    )

    assert (kept.answer, kept.overrides[0].claims) == (None, ["k"])
    assert (lost.answer, lost.overrides[0].stale, lost.overridden) == ("X", True, False)


def test_a_logged_join_of_two_answers_has_no_effect():
    result = derive(logged(parsed(worked_example()), "join", "yes", "no"))

    assert result.overrides[0].stale
    assert weights(result) == weights(derived(worked_example()))


def test_what_decides_the_worked_example():
    result = derived(worked_example())
    decision = result.decision

    assert {d.claim: d.answer for d in decision.decisive} == {"yes": "NO", "f": "NO"}
    assert (decision.weakest_link.claim, decision.weakest_link.kept) == ("r", 1 / 2)
    assert decision.parting.model_dump() == {
        "rival": "NO",
        "shared": ["g"],
        "consensus_claims": ["f"],
        "rival_claims": ["no"],
    }
    assert result.doubt == pytest.approx(1 - (27 - 4) / 31 * 3 / 4)


def test_under_the_vote_rule_a_trace_falls_with_a_claim_that_it_cannot_do_without():
    line = question(
        *(trace("YES", "f; yes < f", text=text) for text in "12"),
        trace("YES", "f; h; yes < f | h"),
        *(trace("NO", "g; no < g", text=text) for text in "34"),
        weighting={"name": "simple", "rule": "vote"},
    )

    result = derive(rejecting(line, "f"))

    assert [(a.label, a.share, a.barred) for a in result.answers] == [
        ("NO", 2 / 3, False),
        ("YES", 1 / 3, False),
    ]
    assert {d.claim for d in derived(line).decision.decisive} == {"f", "yes"}


@pytest.mark.parametrize("rule", ["paper", "vote"])
@given(line=QUESTIONS, rejected=st.sets(st.sampled_from("abc")))
def test_decisive_claims_are_those_found_by_rejecting_each(rule, line, rejected):
    weighting = (line.get("weighting") or {"name": "simple"}) | {"rule": rule}
    evidence = rejecting(line | {"weighting": weighting}, *sorted(rejected))
    result = derive(evidence)

    after = {
        claim.id: derive(logged(evidence, "reject_claim", claim.id)).answer
        for claim in result.claims
        if claim.type != "Answer"
    }
    assert {d.claim: d.answer for d in result.decision.decisive} == {
        claim: answer for claim, answer in after.items() if answer != result.answer
    }
    assert 0 <= result.doubt <= 1
    for answer in result.answers:
        assert answer.barred == all(
            p & rejected for p in every_proof(result, set(), {answer.claim})
        )
        for proof in (answer.strongest_proof, *answer.top_proofs):
            assert answer.barred or rejected.isdisjoint(proof.claims)


def test_a_long_chain_is_searched_in_linear_work_and_a_cut_is_reported(monkeypatch):
    chain = "; ".join(["c0", *(f"c{i} < c{i - 1}" for i in range(1, 500))])
    monkeypatch.setattr(decision, "BUDGET", 5 * 500)
    whole = derived(question(trace("X", chain))).decision
    monkeypatch.setattr(decision, "BUDGET", 100)
    cut = derived(question(trace("X", chain))).decision

    assert (len(whole.decisive), whole.decisive_exact, cut.decisive_exact) == (500, True, False)
    assert cut.decisive == whole.decisive[: len(cut.decisive)] != []


def test_a_fact_is_tied_to_its_passage_or_to_none():
    line = worded(trace("X", "f; g; x < f+g"), f="The roof leaks.", g="Whales are mammals.")

    result = derived(question(line, context="It is May. The roof leaks."))

    passages = {claim.id: claim.passages for claim in result.claims}
    assert [(p.part, p.span[0]) for p in passages["f"]] == [("context", 11)]
    assert (passages["g"], passages["x"]) == ([], None)
