"""When an answer is settled, as pure functions."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from reasoning_consensus.records.weightings import SIMPLE, Curve, Weighting
from reasoning_consensus.scoring.settling import leader, replayed, still_needed, tally
from tests.support.builders import derived, question, trace

WEIGHTING = Weighting(name="w", priors={"a": 0.3, "b": 0.2, "c": 0.1}, rule="vote")
VERDICTS = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["X", "X", "Y", "Z", None])))


@given(VERDICTS.map(lambda verdicts: tuple(verdicts[:7])), st.integers(1, 4))
def test_no_saved_samples_could_have_changed_or_tied_the_answer(verdicts, min_traces):
    cast, saved = replayed(verdicts, WEIGHTING, min_traces)

    if saved:
        winner = leader(tally(cast, WEIGHTING))
        assert sum(key is not None for _, key in cast) >= min_traces
        for keys in product("XYZ", repeat=len(saved)):
            votes = tally((*cast, *zip((m for m, _ in saved), keys, strict=True)), WEIGHTING)
            assert [key for key in votes if votes[key] >= votes[winner]] == [winner]


@given(VERDICTS.map(tuple), st.integers(1, 4))
def test_rounds_take_just_what_asking_one_at_a_time_would(verdicts, min_traces):
    cast, saved = replayed(verdicts, WEIGHTING, min_traces)
    models = [model for model, _ in (*cast, *saved)]

    assert all(still_needed(cast[:n], models[n:], WEIGHTING, min_traces) for n in range(len(cast)))


def test_votes_that_could_tie_do_not_settle_it():
    assert still_needed((("a", "X"),), ["b", "c"], WEIGHTING, 1) == 1
    assert still_needed((), ["m"] * 10, SIMPLE, 3) == 6


def test_saved_samples_lower_the_confidence_less_than_dissent_would():
    curve = Curve(intercept=0, slope=5, quorum=5, rivals=0.5).model_dump()
    weighting = {"name": "simple", "rule": "vote", "confidence": curve}
    yes, no = trace("YES", "f; yes < f"), trace("NO", "g; no < g")

    whole, early, split, open = (
        derived(question(*traces, weighting=weighting, saved_samples=saved))
        for traces, saved in (
            ([yes] * 5, None),
            ([yes] * 3, {"m": 2}),
            ([yes] * 3 + [no] * 2, None),
            ([yes] * 2 + [no], {"m": 2}),
        )
    )

    assert whole.confidence > early.confidence > split.confidence
    assert (whole.settled, early.settled, open.settled, early.partial) == (None, True, False, False)
