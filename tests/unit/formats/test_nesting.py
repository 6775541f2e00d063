"""Dotted paths in --map."""

import json

import pandas
import pyarrow.parquet
import pytest

from reasoning_consensus import InputError
from tests.support.builders import write_lines
from tests.support.files import outcomes, votes, write_csv

COLUMNS = {
    "question": "request.messages.-1.content",
    "model": "response.model",
    "text": "response.choices.0.message.content",
}


def call(model, reply, finish="stop"):
    choices = [{"message": {"content": reply}, "finish_reason": finish}] if reply else []
    messages = [{"content": "Be brief."}, {"content": "What is 6 times 7?"}]
    return {"request": {"messages": messages}, "response": {"model": model, "choices": choices}}


CALLS = [call("a", None), call("b", "Answer: 42"), call("c", "Answer: 41")]
CONTAINERS = {
    "lines": lambda path: write_lines(path, *CALLS),
    "array": lambda path: path.write_text(json.dumps(CALLS)),
    "parquet": lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(CALLS), path),
    "csv": lambda path: write_csv(
        path, ["Calls"], ["Request", "Response"], *(map(json.dumps, c.values()) for c in CALLS)
    ),
}


@pytest.mark.parametrize("name", [*CONTAINERS, "frame"])
def test_a_path_leads_into_any_container(tmp_path, name):
    source = pandas.DataFrame(CALLS) if name == "frame" else tmp_path / "calls"
    if name in CONTAINERS:
        CONTAINERS[name](source)

    [read] = outcomes(source, columns=COLUMNS)

    assert read.question.text == "What is 6 times 7?"
    assert votes(read) == [("a", None), ("b", "42"), ("c", "41")]


def test_a_reply_that_was_cut_off_has_no_vote():
    calls = call("a", "Answer: 42"), call("b", "Answer: 41", finish="content_filter")

    [read] = outcomes(*calls, columns=COLUMNS)

    assert votes(read) == [("a", "42"), ("b", None)]


def test_a_column_that_is_led_into_is_only_metadata():
    choices = [{"text": "Answer: 2"}]
    row = {"question": "1 + 1?", "model": "m", "choices": choices}

    [read] = outcomes(row, columns={"text": "choices.0.text"})

    assert (votes(read), read.question.choices) == ([("m", "2")], ())
    assert read.traces[0].metadata == {"choices_column": choices}


@pytest.mark.parametrize(
    "row",
    [
        {"a.b.c": "Why?", "a": {"b": {"c": "Not this"}}},
        {"a.b": {"c": "Why?"}},
        {"a": {"b.c": "Why?"}},
        {"a": {"b": {"c": "Why?"}}, "a_b_c": "Not this"},
        {"a": 1, "A_b_c": "Why?"},
    ],
)
def test_names_may_hold_dots(tmp_path, row):
    [read] = outcomes(write_lines(tmp_path / "f", row), columns={"question": "a.b.c"})

    assert read.question.text == "Why?"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("response.choices.0.mesage", "'response.choices.0' has 'message', 'finish_reason'."),
        ("response.choices.1.message", "'response.choices' is a list of 1, whose first item is 0"),
        ("response.model.name", "'response.model' is 'a', which is no JSON object or list."),
        ("reply.text", "no column 'reply.text' for --map. It has 'request', 'response'"),
    ],
)
def test_a_path_that_matches_nothing_says_what_is_there(tmp_path, path, message):
    with pytest.raises(InputError) as refusal:
        outcomes(write_lines(tmp_path / "f", *CALLS), columns=COLUMNS | {"question": path})

    assert message in str(refusal.value)


def test_a_first_line_that_is_no_json_is_the_only_bad_one(tmp_path):
    (path := tmp_path / "f.jsonl").write_text(f"# calls\n{json.dumps(CALLS[1])}\n")

    bad, read = outcomes(path, columns=COLUMNS)

    assert bad.startswith("line 1, None: is not JSON")
    assert votes(read) == [("b", "42")]
