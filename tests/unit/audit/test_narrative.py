"""What a person is told of how the rule came to its answer."""

import pytest

from reasoning_consensus.audit.narrative import narrate
from tests.support.builders import question, shown, trace

X, Y = trace("X", "f; x < f"), trace("Y", "g; y < g", model="big")
LONG = trace("X", "f; r < f; x < r")


@pytest.mark.parametrize(
    ("traces", "priors", "expected"),
    [
        ([X, X, Y], {}, []),
        ([LONG, Y], {}, ["X and Y have equal votes. More distinct claims", "The reasons for Y"]),
        ([X, Y], {}, ["X and Y are tied in votes, claims and weight."]),
        ([X, X, Y], {"big": 3}, ["More traces answer X, but the priors"]),
        ([trace("X", "x")] * 2 + [Y], {}, ["The reasons for Y weigh more, so the paper's rule"]),
    ],
)
def test_the_vote_is_explained_where_counting_traces_does_not(traces, priors, expected):
    weighting = {"name": "given", "rule": "vote", "priors": priors}

    found = narrate(shown(question(*traces, weighting=weighting))).grounds

    assert len(found) == len(expected)
    assert all(map(str.startswith, found, expected))
