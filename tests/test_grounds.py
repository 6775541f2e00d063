"""What a person is told of how the rule came to its answer."""

import csv

import pytest

from reasoning_consensus.audit.explanation import grounds
from tests.builders import derived, question, trace, worked_example
from tests.test_report import prose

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

    found = list(grounds(derived(question(*traces, weighting=weighting))))

    assert len(found) == len(expected)
    assert all(map(str.startswith, found, expected))


def test_lost_votes_and_the_confidence_show_after_an_override(cli, store):
    curve = {"intercept": 0, "slope": 5, "quorum": 1, "rivals": 0.5}
    weighting = {"name": "calibrated", "version": 2, "rule": "vote", "confidence": curve}
    store.ingest(worked_example(weighting=weighting))

    changed = cli("audit reject q r --reason No").prose

    assert "1/3 traces" in changed
    assert "Confidence 56% 10%" in changed
    assert "scored confidence q default YES 50% YES 4/4 10%" in cli("list --review-below 0.2").prose
    assert "No question needs review" in cli("list --review-below 0").prose
    report = prose("".join(store.export_as("html", "q")))
    for text in (cli("show q").prose, report):
        assert "YES loses the vote of 2 of its 3 traces" in text
        assert "10%, as calibrated on questions with known answers, none of them overridden" in text
        assert "rule vote, weighting calibrated@2" in text
        assert "priors" not in text
    assert report.count("It has no vote") == 2
    row = next(csv.DictReader("".join(store.export_as("csv", "q")).splitlines()))
    assert (row["confidence"], row["weighting_version"]) == ("0.095349", "2")
    assert "share 0.5<br>confidence 0.0953" in "".join(store.export_as("mermaid", "q"))
