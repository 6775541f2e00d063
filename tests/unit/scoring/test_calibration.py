"""Priors, the vote rule and the confidence, as pure functions."""

import random
from dataclasses import replace

import pytest

from reasoning_consensus import InputError
from reasoning_consensus.evaluation.accuracy import best_single, by_merit, plain_vote, reliability
from reasoning_consensus.records.weightings import SIMPLE, Ballot, Curve
from reasoning_consensus.scoring.calibrating import (
    calibrated_weighting,
    require_evidence,
    split_any,
    split_ballots,
)
from reasoning_consensus.scoring.confidence import probabilities
from reasoning_consensus.scoring.priors import accuracy_weighting
from tests.support.builders import derived, question, trace, worked_example

VOTE = {"name": "simple", "rule": "vote"}


def ballot(gold, id="q", **verdicts):
    return Ballot(id, id, tuple((m, k) for m, keys in verdicts.items() for k in keys), gold)


def simulated(count=400, seed=0):
    """One good model, and two poor ones that give three samples each."""
    chance = random.Random(seed)

    def answers(skill, samples):
        return ["A" if chance.random() < skill else chance.choice("BC") for _ in range(samples)]

    return [
        ballot("A", f"q{n}", good=answers(0.85, 1), poor=answers(0.4, 3), worse=answers(0.3, 3))
        for n in range(count)
    ]


def test_the_papers_priors_are_accuracies_and_stay_positive():
    graded = [ballot("A", a="AB", b="B", c=[None]), ballot("A", a="AA", b="B", c="A")]

    weighting = accuracy_weighting(graded)

    assert (weighting.priors, weighting.default) == ({"a": 0.75, "b": 0.01, "c": 0.5}, 0.42)


def test_fitted_priors_beat_the_majority_and_the_papers_priors_on_other_questions():
    graded, ungraded, held_out = split_ballots(simulated(), 50, 42)
    weightings = (SIMPLE, accuracy_weighting(graded), calibrated_weighting(graded, ungraded))

    majority, papers, ours = (sum(plain_vote(b, w) for b in held_out) / 350 for w in weightings)

    assert majority < papers < 0.8 < ours
    assert weightings[2].vote("worse") < weightings[2].vote("unseen") < weightings[2].vote("good")


def test_more_samples_of_a_model_share_its_vote_and_hard_questions_do_not_count_against_it():
    easy = [ballot("A", f"e{n}", once="A", thrice="AAA") for n in range(10)]
    hard = [ballot("A", f"h{n}", once="B", thrice="BBB", late="B") for n in range(10)]

    priors = calibrated_weighting(easy + hard, []).priors

    assert priors == {"late": 1, "once": 1, "thrice": 0.3333}


def test_no_gold_answer_of_a_test_question_reaches_a_prior():
    ballots = simulated()
    graded, ungraded, held_out = split_ballots(ballots, 50, 42)
    spoiled = [b if b in graded else replace(b, gold_key="C") for b in ballots]

    again = split_ballots(spoiled, 50, 42)

    assert (len(graded), len(held_out), set(graded) & set(held_out)) == (50, 350, set())
    assert calibrated_weighting(*again[:2]) == calibrated_weighting(graded, ungraded)
    assert accuracy_weighting(again.graded) == accuracy_weighting(graded)
    assert set(split_ballots(ballots[::-1], 50, 42).graded) == set(graded)
    assert split_ballots(ballots, 50, 43).graded != graded
    with pytest.raises(InputError, match="needs 10 finished questions with a gold answer"):
        split_ballots(ballots[:9], 50, 42)


def without_gold(ballots):
    return calibrated_weighting([], [ballot.verdicts for ballot in ballots])


def panel_of(count, **skills):
    """Each model has its skill and its number of samples."""
    chance = random.Random(0)

    def answers(skill, samples):
        return ["A" if chance.random() < skill else chance.choice("BCD") for _ in range(samples)]

    return [
        ballot("A", f"q{n}", **{model: answers(*own) for model, own in skills.items()})
        for n in range(count)
    ]


def test_agreement_alone_ranks_the_models_and_gives_no_confidence():
    ballots = panel_of(400, a=(0.85, 1), b=(0.75, 1), c=(0.45, 1), d=(0.35, 1), e=(0.3, 1))

    weighting = without_gold(ballots)

    assert min(map(weighting.vote, "ab")) > 3 * max(map(weighting.vote, "cde"))
    assert sum(plain_vote(b, weighting) - plain_vote(b, SIMPLE) for b in ballots) > 0.04 * 400
    assert (weighting.rule, weighting.confidence) == ("vote", None)


def test_two_models_are_told_apart_only_by_their_own_samples():
    assert set(without_gold(panel_of(100, a=(0.9, 1), b=(0.4, 1))).priors.values()) == {1}
    sampled = without_gold(panel_of(100, a=(0.9, 5), b=(0.4, 5)))
    assert sampled.vote("a") > 3 * sampled.vote("b")


def test_a_model_that_repeats_itself_gains_nothing_by_it():
    ballots = panel_of(200, a=(0.8, 1), b=(0.8, 1), c=(0.7, 1), parrot=(0.3, 1))
    repeated = [replace(b, verdicts=b.verdicts + b.verdicts[-1:] * 4) for b in ballots]

    once, five_times = without_gold(ballots), without_gold(repeated)

    assert 5 * five_times.vote("parrot") == pytest.approx(once.vote("parrot"), rel=0.001)
    assert once.vote("parrot") < once.vote("c")


def test_thin_evidence_stays_near_equal_votes():
    agreed = [ballot(None, f"q{n}", a="A", b="A", c="A") for n in range(9)]
    ballots = [*agreed, ballot(None, a="A", b="A", c="B")]

    few, many = without_gold(ballots), without_gold(ballots * 30)

    assert 1 < few.vote("a") / few.vote("c") < many.vote("a") / many.vote("c")
    assert few.vote("a") < 1.6 * few.vote("c")
    assert set(without_gold(agreed).priors.values()) == {1}


def test_a_few_gold_answers_count_on_top_of_the_agreement():
    ballots = [ballot("A" if n < 6 else None, f"q{n}", a="A", b="B") for n in range(20)]

    found = split_any(ballots, 50, 42)
    weighting = calibrated_weighting(found.graded, found.ungraded)

    assert (len(found.graded), weighting.confidence) == (6, None)
    assert weighting.vote("a") > weighting.vote("b")
    assert split_any(ballots, 0, 42).graded == []
    with pytest.raises(InputError, match=r"several models have answered.* There are 9 and 6"):
        require_evidence(split_any(ballots[:9], 50, 42))


@pytest.mark.parametrize("gold", "AB")
def test_a_confidence_is_never_certain_and_a_lone_trace_gets_less(gold):
    curve = calibrated_weighting([ballot(gold, a="A", b="A", c="A")] * 50, []).confidence

    [unanimous], [alone] = probabilities(curve, [3]), probabilities(curve, [1])

    assert 0 < alone < unanimous < 1
    assert (unanimous > 0.95) if gold == "A" else (unanimous < 0.15)


def test_each_answer_has_a_probability_and_the_winner_the_highest():
    curve = Curve(intercept=0, slope=5, quorum=1, rivals=0.5).model_dump()
    weighting = VOTE | {"priors": {"big": 2, "small": 3, "other": 3}, "confidence": curve}

    result = derived(worked_example(weighting=weighting))

    assert [(a.share, a.confidence) for a in result.answers] == [(0.7, 0.5), (0.3, 0.25)]
    assert (result.confidence, result.doubt) == (0.5, 0.5)
    assert derived(worked_example(weighting=weighting | {"rule": "paper"})).confidence is None


def test_the_vote_rule_does_not_favour_a_short_argument_and_weights_stay_the_papers():
    long = [trace("YES", "f; r < f; s < r; t < s; u < t; yes < u", text=text) for text in "12"]
    line = question(*long, trace("NO", "f; no < f"))

    paper, vote = derived(line), derived(line | {"weighting": VOTE})

    assert (paper.rule, paper.answer, vote.rule, vote.answer) == ("paper", "NO", "vote", "YES")
    assert (vote.claims, vote.answers[0].share) == (paper.claims, 2 / 3)
    assert vote.answers[0].strongest_proof.claims == ["answer:YES", "yes", "u", "t", "s", "r", "f"]


@pytest.mark.parametrize(
    ("a", "b", "winner"),
    [
        ("f; a < f", "g; r < g; b < r", ("B", False)),  # though A weighs more
        ("f; r < f; a < r", "g; h; b < g+h", ("B", False)),  # as many claims, and B weighs more
        ("f; a < f", "f; b < f", ("A", True)),
    ],
)
def test_equal_votes_go_to_more_claims_and_then_to_weight(a, b, winner):
    result = derived(question(trace("A", a), trace("B", b), weighting=VOTE))

    assert (result.answer, result.tied) == winner


def test_baselines_share_ties_and_fall_back_to_the_next_best_model():
    order = by_merit([ballot("A", best="AAB", middle="AB", worst="B")])

    assert order == ["best", "middle", "worst"]
    assert plain_vote(ballot("A", a="AB", b="C", c=[None]), SIMPLE) == pytest.approx(1 / 3)
    assert best_single(ballot("A", best=[None], middle="AB", worst="A"), order) == 0.5
    assert plain_vote(ballot("A", a=[None]), SIMPLE) == best_single(ballot("A"), order) == 0


def test_reliability_by_hand():
    found = reliability([(0.25, 0), (0.25, 1), (1.0, 1), (0.9, 0)])

    assert found.calibration_error == pytest.approx((0.25 + 0.45) / 2)
    assert (found.brier, found.constant_brier) == (pytest.approx(1.435 / 4), 0.25)
    assert [(c.coverage, c.accuracy) for c in found.coverage[::19]] == [(1, 0.5), (0.25, 1)]
