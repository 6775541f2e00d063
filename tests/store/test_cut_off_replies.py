"""Only a finished reply votes, whether it is sampled live or read from a file."""

import pytest

from reasoning_consensus import Consensus
from tests.support.builders import question
from tests.support.files import write_csv
from tests.support.players import panel, repairs, roles, spoiled
from tests.support.scripted import Http, says
from tests.unit.formats.test_unfinished import FAULT, FAULTS, FILTER, HALF


def ingest(llm, **keys):
    with Consensus(**panel(llm, **keys)) as store:
        return store.ingest(repairs()), store.show("q")


@pytest.mark.parametrize(
    ("role", "finish"), list(zip(["sample", "extract", "judge", "sample"], FAULTS, strict=True))
)
def test_a_reply_that_broke_off_is_asked_for_again_and_paid_for(cypher, llm, role, finish):
    llm.script = spoiled(role, says(HALF, finish), times=2)

    report, shown = ingest(llm, retries=2)

    assert [(a.label, a.traces) for a in shown.answers] == [("A", 4)]
    assert (report.unreadable_verdicts, report.discarded, report.partial) == (0, {}, 0)
    assert sum(cost.requests for cost in report.costs) == len(llm.seen)
    assert roles(llm)["sample"] == 4 + 2 * (role == "sample")


def test_a_sample_that_always_breaks_off_is_missing(cypher, llm):
    llm.script = spoiled("small", says(HALF, "error"))

    _, shown = ingest(llm, retries=2)

    assert (shown.answer, shown.traces_total, roles(llm)["sample"]) == ("A", 2, 2 + 2 * 3)
    assert [(m.samples, FAULT in m.reason) for m in shown.missing_samples] == [(2, True)]


@pytest.mark.parametrize(
    "reply",
    [
        says(HALF, "content_filter"),
        Http(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    ],
)
def test_a_filtered_sample_is_stored_as_cut_off_and_exported_so(store, llm, reply):
    llm.script = spoiled("small", reply)

    report, shown = ingest(llm, retries=2)

    assert (shown.traces_scored, report.discarded, roles(llm)["sample"]) == (2, {FILTER: 2}, 4)
    assert store.ingest(*store.export(), collection="copy").discarded == {FILTER: 2}
    assert store.check().ok


def test_a_filtered_extraction_is_not_used(cypher, llm):
    llm.script = spoiled("extract", says({"steps": [], "conclusion": {}}, "content_filter"))

    report, _ = ingest(llm)

    assert [FILTER in reason for reason in report.discarded] == [True]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_a_retry_that_finishes_on_the_same_words_votes(store, tmp_path, order, together):
    header = ["id", "question", "model", "text", "finish_reason"]
    row = ["q", "Q?", "m", "Answer: 6"]
    files = [write_csv(tmp_path / f"{end}.csv", header, [*row, end]) for end in ("error", "stop")]

    for run in [files[::order]] if together else [[file] for file in files[::order]]:
        store.ingest(*run)

    [line] = store.export()
    assert line["result"]["answer"] == "6"
    assert [trace["finish_reason"] for trace in line["traces"]] == ["stop"]


def test_half_a_reply_takes_no_position_and_a_second_reading_withdraws_its_vote(store):
    whole = {"model": "a", "text": "Rents rise. Therefore the city should build more homes."}
    half = {"model": "b", "text": "Homes are dear. Therefore the city should cap all rents."}
    store.ingest(question(whole, half, open_ended=True))

    report = store.ingest(question(whole, half | {"finish_reason": "error"}, open_ended=True))

    assert (store.show("q").traces_scored, report.discarded) == (1, {FAULT: 1})
    assert store.ingest(*store.export(), collection="copy").discarded == {FAULT: 1}
