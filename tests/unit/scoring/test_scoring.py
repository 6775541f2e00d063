import pytest

from reasoning_consensus.scoring import proofs
from tests.support.builders import derived, question, trace, weights, worked_example


def dropped(result):
    return [(b.target, b.kind, b.premises) for b in result.bundles if b.dropped]


def test_the_worked_example():
    result = derived(worked_example())

    assert weights(result) == {
        "f": 3 / 4,
        "g": 3 / 4,
        "d": 1 / 4,
        "r": 3 / 8,
        "s": 3 / 16,
        "yes": 9 / 32,
        "no": 1 / 8,
        "answer:YES": 27 / 128,
        "answer:NO": 1 / 32,
    }
    yes, no = result.answers
    assert (result.answer, result.majority, result.tied) == ("YES", "YES", False)
    assert (yes.share, no.share) == (27 / 31, 4 / 31)
    assert yes.net_support == 27 / 128 + 9 / 32 + 3 / 8 + 3 / 16 + 3 / 2
    assert no.net_support == 1 / 32 + 1 / 8 + 3 / 4  # a defeater is in no proof
    assert sorted(yes.strongest_proof.claims) == ["answer:YES", "f", "g", "r", "yes"]
    assert [p.score for p in yes.top_proofs] == [303 / 128, 183 / 128]
    gates = {claim.id: claim.gate for claim in result.claims}
    assert (gates["f"], gates["r"], gates["yes"]) == ("Atomic", "And", "Or")


def test_priors_can_overturn_the_majority():
    result = derived(worked_example(weighting={"name": "w", "priors": {"other": 7}}))

    assert weights(result)["g"] == 9 / 10
    assert weights(result)["no"] == pytest.approx(0.7 * 0.9 - 0.7 * 0.7)
    assert (result.answer, result.majority, result.weighting) == ("NO", "YES", "w")


def test_decimal_priors_tie_exactly():
    traces = [trace("X", "f; x < f", "a"), trace("X", "f; x < f", "b"), trace("W", "f; w < f", "c")]
    priors = {"a": 0.1, "b": 0.2, "c": 0.3}

    result = derived(question(*traces, weighting={"name": "w", "priors": priors}))

    assert (result.tied, result.answer) == (True, "X")  # more traces beat the label's order


def test_a_full_tie_goes_to_the_first_label_and_the_majority_says_so():
    result = derived(question(trace("Y", "f; y < f"), trace("X", "f; x < f")))

    assert (result.answer, result.tied) == ("X", True)
    assert (result.majority, result.majority_tied) == (None, True)


def test_a_bare_verdict_adds_mass_but_is_no_reason():
    result = derived(question(trace("X", "x"), trace("X", "x"), trace("Y", "f; y < f")))
    assert (result.answer, weights(result)["x"]) == ("Y", 0)

    backed = derived(question(trace("X", "x"), trace("X", "f; x < f")))
    assert weights(backed)["x"] == 1 / 2
    assert backed.answers[0].strongest_proof.claims == ["answer:X", "x", "f"]


def test_with_no_weight_anywhere_the_share_is_the_mass():
    result = derived(question(trace("X", "x"), trace("Y", "y"), trace("Y", "y")))

    assert [(a.label, a.share) for a in result.answers] == [("Y", 2 / 3), ("X", 1 / 3)]


def test_traces_without_a_verdict_or_a_valid_dag_take_no_part():
    result = derived(
        question(trace("X", "f; x < f"), trace(None, "g; y < g"), trace("Y", "y < missing"))
    )

    assert weights(result) == {"f": 1, "x": 1, "answer:X": 1}
    assert (result.traces_total, result.traces_scored, result.majority) == (3, 1, "X")
    assert sorted(d.reason for d in result.discarded) == [
        "invalid DAG: step 'y' names the premise 'missing', which does not exist",
        "no verdict",
    ]


def test_with_nothing_scored_there_is_no_answer():
    result = derived(question(trace(None, "x")))

    assert (result.answer, result.answers, result.claims) == (None, [], [])


def test_a_trace_attests_a_claim_once_and_a_self_loop_is_dropped():
    repeating = trace("X", "f; again < f; x < again")
    repeating["dag"]["nodes"][1]["cluster"] = "f"

    result = derived(question(repeating, trace("Y", "g; y < g")))

    assert weights(result)["f"] == 1 / 2
    assert dropped(result) == [("f", "support", ["f"])]


def test_a_cycle_loses_its_least_attested_bundle():
    forth, back = "f; a < f; b < a; x < b", "g; b < g; a < b; x < a"

    result = derived(question(trace("X", forth), trace("X", forth), trace("X", back)))

    assert dropped(result) == [("a", "support", ["b"])]
    assert weights(result)["a"] == 2 / 3  # all three still hold it


def test_a_bundle_that_a_claim_needs_is_passed_over():
    back = "b; a < b; x < a"
    # The weakest bundle on the cycle, c from a, is the only way to c.
    needed = question(
        trace("X", "a; c < a; b < c; x < b"), *[trace("X", back)] * 2, trace("X", "a; x < a")
    )
    assert dropped(derived(needed)) == [("b", "support", ["c"])]


def test_a_dropped_defeat_adds_no_defeating_mass():
    result = derived(question(*[trace("X", "a; b < a; x < b")] * 2, trace("X", "b; a ! b; x < a")))

    assert dropped(result) == [("a", "defeat", ["b"])]
    assert weights(result)["a"] == 1


def test_a_proof_says_when_no_single_trace_makes_it():
    result = derived(
        question(
            trace("X", "f; g; r < f+g; s < r; x < s"),
            trace("X", "f; r < f; x < r"),
            trace("X", "f; y; r < y; x < r"),
        )
    )

    by_claims = {"".join(sorted(p.claims[1:])): p for p in result.answers[0].top_proofs}
    assert (by_claims["fgrsx"].stitched, by_claims["fgrsx"].traces) == (False, 1)
    assert (by_claims["fgrx"].stitched, by_claims["fgrx"].traces) == (True, 0)


@pytest.mark.parametrize(
    ("verdicts", "labels"),
    [
        (["B", "the tenant", "b"], ["B"]),
        (["The Tenant", "the tenant", "A"], ["the tenant", "the landlord"]),
    ],
)
def test_a_letter_and_its_text_are_one_answer_labelled_as_most_traces_write(verdicts, labels):
    traces = [trace(v, "f; a < f" if v == "A" else "f; b < f") for v in verdicts]

    result = derived(question(*traces, choices=["the landlord", "the tenant"]))

    assert [answer.label for answer in result.answers] == labels
    assert (result.answers[0].key, result.answer_text) == ("B", "the tenant")


def test_a_chain_of_2000_steps_does_not_round_to_a_tie():
    def chain(answer, length):
        steps = [f"{answer}{i + 1} < {answer}{i}" for i in range(length)]
        return trace(answer, "; ".join([f"{answer}0", *steps]))

    result = derived(question(chain("a", 2001), chain("b", 2000)))

    assert (result.answer, result.tied, result.answers[0].share) == ("b", False, 2 / 3)
    assert len(result.answers[0].top_proofs[0].claims) == 2002


def test_top_proofs_are_exact_among_2_to_the_40():
    rungs = [f"a{i} < r{i}; b{i} < r{i}; r{i + 1} < a{i} | b{i}" for i in range(40)]

    best = derived(question(trace("X", "; ".join(["r0", *rungs])))).answers[0]

    assert best.top_proofs_exact
    assert [proof.score for proof in best.top_proofs] == [82] * 5
    assert len({frozenset(proof.claims) for proof in best.top_proofs}) == 5


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(proofs, "BEAM", 1)
    shared = "f; g; h; a < f | g | h; b < f | g | h; x < a+b"

    best = derived(question(trace("X", shared))).answers[0]

    assert not best.top_proofs_exact
    assert best.top_proofs[0].score == 6
