"""Only a finished reply votes: live, in a log, or in a file that says how it ended."""

import pytest

from reasoning_consensus.llm import client
from tests.support.builders import question, write_lines
from tests.support.files import outcomes, write_csv
from tests.unit.formats.test_logs import header, output, request, result, sample

HALF = "The tenant signed. So the answer is B. But the lease"
FAULT, FILTER = "cut off by a fault of the server", "cut off by a content filter"
LIMIT = "cut off at the token limit"
FAULTS = ["error", "aborted", "insufficient_system_resource", "abort"]
FILTERS = ["content_filter", "refusal", "content_filter: RECITATION"]
ENDINGS = [(name, FAULT) for name in FAULTS] + [(name, FILTER) for name in FILTERS]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0)


def reasons(*paths):
    [evidence] = outcomes(*paths)
    return [trace.discard_reason for trace in evidence.traces]


@pytest.mark.parametrize(("finish", "reason"), ENDINGS)
def test_no_kind_of_file_lets_half_a_reply_vote(tmp_path, finish, reason):
    asked = write_lines(tmp_path / "in.jsonl", request())
    replied = write_lines(tmp_path / "out.jsonl", result(HALF, finish=finish))
    logged = header() | {"plan": {}, "samples": [sample(output=output(HALF, finish))]}
    table = write_csv(
        tmp_path / "runs.csv",
        ["question", "model", "response", "prediction", "Finish Reason"],
        ["Who pays?", "m", HALF, "B", finish],
        ["Who pays?", "m", "Answer: A", "A", "stop"],
    )

    assert reasons(asked, replied) == [reason]
    assert reasons(write_lines(tmp_path / "log.json", logged)) == [reason]
    assert reasons(table) == [reason, None]
    assert reasons(question({"model": "m", "text": HALF, "stop_reason": finish})) == [reason]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"incomplete_details": {"reason": "content_filter"}}, FILTER),
        ({"status": "cancelled"}, FAULT),
        ({"incomplete_details": {"reason": "max_output_tokens"}}, None),
        ({"status": "completed"}, None),
    ],
)
def test_a_batch_of_responses_says_how_each_ended(tmp_path, body, reason):
    items = [{"type": "message", "content": [{"type": "output_text", "text": HALF}]}]
    asked = write_lines(tmp_path / "in.jsonl", request())
    replied = write_lines(tmp_path / "out.jsonl", result(output=items, **body))

    assert reasons(asked, replied) == [reason]


def test_inspect_logs_a_fault_as_unknown_and_the_servers_word_in_its_event(tmp_path):
    def logged(epoch, finish):
        replied = output(HALF, "unknown")
        replied["choices"][0]["message"]["id"] = "m1"
        call = {"response": {"choices": [{"finish_reason": finish}]}}
        event = {"event": "model", "output": replied, "call": call}
        return sample(epoch=epoch, output=replied, events=[event])

    log = header() | {"plan": {}, "samples": [logged(1, "error"), logged(2, "eos_token")]}

    assert reasons(write_lines(tmp_path / "log.json", log)) == [FAULT, None]


HALVES = ["12", "1,", "3.", "3/", "12 +", "(1, 2,", "New", r"2\sqrt{", r"$\boxed{\frac{3}{"]
WHOLES = ["125. To see why, we", "12.\n", "Paris.", r"$\boxed{12}$", "12, because we have"]


@pytest.mark.parametrize("value", HALVES + WHOLES)
def test_a_trace_at_the_token_limit_votes_only_with_a_whole_verdict(value):
    texts = ["We must first", f"The answer is {value}"]
    traces = [{"model": "m", "text": text, "finish_reason": "length"} for text in texts]

    assert reasons(question(*traces)) == [LIMIT, LIMIT if value in HALVES else None]


def test_a_guess_in_a_column_of_thinking_is_no_verdict(tmp_path):
    guess = "I guess the answer is 5. Let me check the"
    table = write_csv(
        tmp_path / "t.csv",
        ["question", "model", "reasoning", "response", "finish_reason"],
        ["Q?", "a", guess, "", "length"],
        ["Q?", "b", guess, "We start with", "length"],
        ["Q?", "c", guess, "The answer is 6. For", "length"],
    )

    [evidence] = outcomes(table, columns={"text": "reasoning,response"})

    assert [trace.verdict or trace.discard_reason for trace in evidence.traces] == [
        LIMIT,
        LIMIT,
        "6",
    ]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"metadata": {"finish_reason": "error"}}, FAULT),
        ({"response_metadata": {"stop_reason": "refusal"}}, FILTER),
        ({"finish_reason": {"type": "abort", "message": "Aborted"}}, FAULT),
        ({"finishReason": "FinishReason.SAFETY"}, FILTER),
        ({"finish_reason": "Content filter"}, FILTER),
        ({"finish_reason": "network_error"}, FAULT),
        ({"finish_reason": "TIMEOUT"}, FAULT),
        ({"metadata.finish_reason": "canceled"}, FAULT),
        ({"generation_info": {"finish_reason": "error"}}, FAULT),
        ({"grader_finish_reason": "error"}, None),
        ({"finish_reason": "content_filter", "text": None}, FILTER),
        ({"grader": {"finish_reason": "error"}, "metadata": "error"}, None),
    ],
)
def test_the_ending_is_found_however_a_script_recorded_it(fields, reason):
    assert reasons(question({"model": "m", "text": HALF} | fields)) == [reason]
