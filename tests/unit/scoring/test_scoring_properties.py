"""Random merged graphs, checked against slow, literal readings of docs/method.md."""

from graphlib import TopologicalSorter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.builders import derived, question, weights


@st.composite
def traces(draw):
    """Valid DAGs over so few clusters that merging them closes cycles."""
    answer = draw(st.sampled_from("XY"))
    clusters = [*draw(st.lists(st.sampled_from("abcdef"), max_size=6)), f"so-{answer}"]
    nodes = []
    for index, cluster in enumerate(clusters):
        earlier = st.lists(st.integers(0, max(index - 1, 0)).map(str), min_size=1, max_size=3)
        support = draw(st.lists(earlier, max_size=2 if index else 0))
        defeats = draw(st.lists(earlier, max_size=1 if index else 0))
        type = "Conclusion" if cluster.startswith("so-") else "Reasoning" if support else "Fact"
        nodes.append(
            {"id": str(index), "type": type, "text": f"{cluster} {index}", "cluster": cluster}
            | {"support": support, "defeats": defeats}
        )
    model = draw(st.sampled_from(["m1", "m2", "m3"]))
    return {"model": model, "text": "same", "answer": answer, "dag": {"nodes": nodes}}


PRIORS = st.dictionaries(st.sampled_from(["m1", "m2"]), st.sampled_from([0.1, 0.7, 3]))
QUESTIONS = st.builds(
    lambda traces, priors: question(*traces, weighting={"name": "w", "priors": priors}),
    st.lists(traces(), min_size=1, max_size=6),
    PRIORS,
)


def derivable(bundles):
    known = set()
    for _ in bundles:
        known |= {b.target for b in bundles if b.kind == "support" and known >= set(b.premises)}
    return known


def on_a_cycle(bundle, bundles):
    reached = {bundle.target}
    for _ in bundles:
        reached |= {b.target for b in bundles if reached & set(b.premises)}
    return bool(reached & set(bundle.premises))


def every_proof(result, picks, needed):
    """The claims of each way to pick one bundle for each claim that is needed."""
    if not needed:
        yield frozenset(picks)
        return
    claim = min(needed)
    for b in result.bundles:
        if (b.target, b.kind, b.dropped) == (claim, "support", False):
            done = picks | {claim}
            yield from every_proof(result, done, (needed | set(b.premises)) - done)


@given(QUESTIONS, st.randoms(use_true_random=False))
def test_the_order_of_traces_changes_nothing(line, random):
    shuffled = line | {"traces": random.sample(line["traces"], len(line["traces"]))}

    assert derived(shuffled) == derived(line)


@given(QUESTIONS)
def test_weights_follow_the_formula_and_stay_between_0_and_1(line):
    result = derived(line)
    weight = weights(result)

    for claim in result.claims:
        best = {"support": 0, "defeat": 0}
        for b in result.bundles:
            if b.target == claim.id and not b.dropped:
                strength = min(map(weight.get, b.premises), default=claim.type != "Conclusion")
                best[b.kind] = max(best[b.kind], strength)
        expected = max(0, claim.mass * best["support"] - claim.defeat_mass * best["defeat"])
        assert claim.weight == pytest.approx(expected, abs=1e-12)
        assert 0 <= claim.weight <= 1
    assert sum(answer.share for answer in result.answers) == pytest.approx(1)


@given(QUESTIONS)
def test_no_cycle_survives_and_every_claim_stays_derivable(line):
    result = derived(line)
    kept = [bundle for bundle in result.bundles if not bundle.dropped]

    order = TopologicalSorter()
    for bundle in kept:
        order.add(bundle.target, *bundle.premises)
    assert set(order.static_order()) == derivable(kept) == set(weights(result))


@settings(max_examples=200)
@given(QUESTIONS)
def test_the_same_bundles_go_as_when_the_weakest_is_chosen_again_each_time(line):
    result = derived(line)

    kept = list(result.bundles)
    while cyclic := [b for b in kept if on_a_cycle(b, kept)]:
        cyclic.sort(
            key=lambda b: (b.mass, -len(b.premises), b.target, b.kind != "support", b.premises)
        )
        rests = ([other for other in kept if other is not bundle] for bundle in cyclic)
        kept = next(rest for rest in rests if derivable(rest) == set(weights(result)))
    assert kept == [bundle for bundle in result.bundles if not bundle.dropped]


@settings(max_examples=200)
@given(QUESTIONS)
def test_top_proofs_are_the_best_of_all_proofs(line):
    result = derived(line)
    weight = weights(result)

    for answer in result.answers:
        proofs = set(every_proof(result, set(), {answer.claim}))
        scores = sorted((sum(map(weight.get, proof)) for proof in proofs), reverse=True)
        found = [frozenset(proof.claims) for proof in answer.top_proofs]
        assert [proof.score for proof in answer.top_proofs] == pytest.approx(scores[:5])
        assert len(set(found)) == len(found)
        assert {*found, frozenset(answer.strongest_proof.claims)} <= proofs
        assert answer.net_support == pytest.approx(sum(map(weight.get, set().union(*proofs))))
