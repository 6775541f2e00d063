"""The terminal and the report tell one story."""

import csv

from tests.store.test_report import prose
from tests.support.builders import worked_example


def test_lost_votes_and_the_confidence_show_after_an_override(cli, store):
    curve = {"intercept": 0, "slope": 5, "quorum": 1, "rivals": 0.5}
    weighting = {"name": "calibrated", "version": 2, "rule": "vote", "confidence": curve}
    store.ingest(worked_example(weighting=weighting))

    changed = cli("audit reject q r --reason No").prose

    assert "1/3 traces" in changed
    assert "Confidence 56% 21%" in changed
    assert "scored confidence q default YES 50% YES 4/4 21%" in cli("list --review-below 0.3").prose
    assert "No question needs review" in cli("list --review-below 0").prose
    report = prose("".join(store.export_as("html", "q")))
    for text in (cli("show q --full").prose, report):
        assert "YES loses the vote of 2 of its 3 traces" in text
        assert "21%, as calibrated on questions with known answers, none of them overridden" in text
        assert "rule vote, weighting calibrated@2" in text
        assert "priors" not in text
    assert report.count("It has no vote") == 2
    row = next(csv.DictReader("".join(store.export_as("csv", "q")).splitlines()))
    assert (row["confidence"], row["weighting_version"]) == ("0.212069", "2")
    assert "share 0.5<br>confidence 0.212" in "".join(store.export_as("mermaid", "q"))


def test_a_rejected_claims_twin_is_named_and_a_generated_id_is_listed_with_its_question(cli, store):
    line = worked_example(id=None)
    line["traces"][2]["dag"]["nodes"][1]["text"] = "Claim r."
    store.ingest(line)
    [stored] = store.list()
    twin = "Claim s has the words of a rejected claim, and still stands."

    assert twin in cli(f"audit reject {stored.id} r --reason No").prose
    assert twin in cli(f"show {stored.id}").prose
    assert "3/4 traces: big ×2, small, of which 2 have no vote" in cli(f"show {stored.id}").prose
    assert "Is it so?" in cli("list").prose
