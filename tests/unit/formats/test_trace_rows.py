"""Rows with a model and a reply give their traces in JSON, as they do in CSV."""

import json

import pytest

from reasoning_consensus import InputError
from tests.support.builders import question, write_lines
from tests.support.files import outcomes, votes, write_csv

ROW = {"question": "Who pays?", "model": "a", "response": "Answer: 1"}
WHOLE = question({"model": "w", "text": "Answer: 3"})


@pytest.mark.parametrize(
    "header",
    [
        ["question", "model", "response", "gold", "latency"],
        ["Prompt", "Model Name", "completion", "target", "latency"],
        ["question", "llm", "text", "answer", "choices"],
    ],
)
def test_they_read_as_the_same_table_in_csv(tmp_path, header):
    last = "1|2" if "choices" in header else 4
    rows = [["Q?", "a", "Answer: 1", "1", last]] * 2
    rows += [["R?", "a", "Answer: 2", "2", last], ["Q?", "b", "Answer: 2", "2", last]]
    rows[3][3] = "2" if "answer" in header else "1"
    objects = [dict(zip(header, row, strict=True)) for row in rows]

    expected = outcomes(write_csv(tmp_path / "t.csv", header, *rows))

    assert [len(found.traces) for found in expected] == [3, 1]
    assert outcomes(write_lines(tmp_path / "t.jsonl", *objects)) == expected
    assert outcomes(*objects) == expected


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("as_array", [False, True])
def test_a_file_may_mix_them_with_whole_questions_and_name_them_in_two_ways(
    tmp_path, order, as_array
):
    other = {"question": "Who pays?", "llm": "b", "text": "Answer: 2", "traces": None}
    items = [ROW, other, {"question": "Why?"}, WHOLE][::order]
    path = write_lines(tmp_path / "mixed", *items)
    if as_array:
        path.write_text(json.dumps(items))

    assert {found.question.text: sorted(votes(found)) for found in outcomes(path)} == {
        "Who pays?": [("a", "1"), ("b", "2")],
        "Why?": [],
        "Is it so?": [("w", "3")],
    }


def test_a_table_keeps_both_its_listed_traces_and_its_rows(tmp_path):
    listed = json.dumps(WHOLE["traces"])
    rows = [*ROW, "traces"], [*ROW.values(), listed], ["Why?", "", "", listed]

    found = outcomes(write_csv(tmp_path / "t.csv", *rows))

    assert list(map(votes, found)) == [[("w", "3"), ("a", "1")], [("w", "3")]]


def test_the_model_may_be_named_for_the_whole_run(tmp_path):
    row = {"question": "Who pays?", "output": "Answer: 1"}

    for source in row, write_lines(tmp_path / "t.jsonl", row):
        assert votes(outcomes(source, trace_model="m")[0]) == [("m", "1")]


def test_doubt_stops_the_run_or_once_others_are_stored_makes_the_rows_bad():
    doubtful = ROW | {"answer": "1"}

    with pytest.raises(InputError, match="rename it to gold or verdict"):
        outcomes(doubtful)
    good, bad = outcomes(doubtful, WHOLE)
    assert (votes(good), "rename it to gold or verdict" in bad) == ([("w", "3")], True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_failed_call_among_them_asks_for_no_sample(order):
    failed = {"question": "Who pays?", "model": "b", "error": "timeout"}

    [found] = outcomes(*[ROW, failed][::order])

    assert votes(found) == [("a", "1"), ("b", None)]
    assert not outcomes(failed, WHOLE)[1].traces_given


def test_the_id_and_ending_of_a_row_are_its_traces_alone():
    [found] = outcomes(ROW | {"trace_id": 7, "finish_reason": "stop", "topic": "tax"})

    assert (found.metadata, found.traces[0].own_id) == ({"topic": "tax"}, "7")


def test_a_list_holds_the_steps_of_a_reply_and_never_several_replies():
    [steps] = outcomes(ROW | {"response": ["2 + 2 = 4", "So it is 4.", "Answer: 4"]})
    [samples] = outcomes(ROW | {"response": ["Answer: 1", "So the answer is 2."]})

    assert votes(steps) == [("a", "4")]
    assert "give each reply its own row" in samples
