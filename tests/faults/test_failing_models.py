"""What a run makes of servers and models that misbehave."""

import pytest

from reasoning_consensus import Consensus, InputError, ServiceError
from reasoning_consensus.llm import breaker
from tests.support.builders import question, stating, write_lines
from tests.support.players import panel, play, repairs, role, roles, spoiled
from tests.support.scripted import DROP, HANG, error, says

pytestmark = pytest.mark.usefixtures("cypher")

MANY = [repairs(f"q{number}") for number in range(40)]


def ingest(llm, script, *lines, **keys):
    llm.script = script
    with Consensus(**panel(llm, **keys)) as store:
        return store.ingest(*lines or [repairs()])


@pytest.mark.parametrize("fault", [error(500), HANG, DROP], ids=["5xx", "hang", "drop"])
def test_one_model_failing_gives_a_partial_result_that_a_rerun_completes(store, llm, fault):
    report = ingest(llm, spoiled("small", fault), timeout=5 if fault is HANG else 60)

    result = store.show("q")
    assert (report.done, report.partial) == (1, 1)
    assert (result.answer, result.traces_scored, result.partial) == ("A", 2, True)
    assert report.missing_samples == result.missing_samples
    assert [(entry.model, entry.samples) for entry in result.missing_samples] == [("small", 2)]

    llm.seen.clear()
    ingest(llm, play)
    assert [seen.model for seen in llm.seen if role(seen) == "sample"] == ["small", "small"]
    assert (store.show("q").traces_scored, store.show("q").partial) == (4, False)


def test_a_partial_result_says_so_everywhere(cli, store, llm, cypher):
    llm.script = spoiled("small", error(400, "content filter"))
    write_lines("f.jsonl", repairs())

    run = cli(f"ingest f.jsonl --model big --model small --endpoint {llm.url}")

    assert run.status == 1
    assert "1 partial result" in run.prose
    assert "partial: it lacks 5 samples of small" in cli("show q").prose
    assert "(partial)" in cli("list").out
    assert cypher("MATCH (q:Question {partial: true}) RETURN q.missing_models AS m") == [
        {"m": ["small"]}
    ]
    [line] = store.export()
    store.delete("q")
    store.ingest(line)
    assert list(store.export()) == [line]

    assert cli(f"ingest f.jsonl --model big --endpoint {llm.url}").status == 0
    assert not store.show("q").partial

    llm.script = play
    cli(f"ingest f.jsonl --model small --endpoint {llm.url}")
    assert store.ingest(line).skipped == 1  # the older export knows less


def test_a_dead_model_is_soon_left_alone_while_the_others_finish(llm):
    def script(seen):
        return error(503) if seen.model == "small" else "No idea."

    report = ingest(llm, script, *MANY, concurrency=2)

    assert (report.done, report.partial, report.traces_added) == (40, 40, 80)
    assert sum(seen.model == "small" for seen in llm.seen) < 12


def test_a_few_requests_that_always_fail_do_not_condemn_the_model(llm):
    def script(seen):
        return error(403, "flagged") if "poison" in seen.prompt else "No idea."

    lines = [repairs(f"poison{number}") for number in range(4)]
    report = ingest(llm, script, *lines, repairs(), concurrency=1)

    assert (report.failed, report.done, report.partial) == (4, 1, 0)
    assert "answered 403 (flagged)" in report.failures[0].error


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, "Bad key s3cret-key"), r"401 \(Bad key \*\*\*\). Check the key in OWN_KEY"),
        (error(404, "The model `big` does not exist."), "does not exist.*Check `model`"),
        (error(500), "answered 500"),
    ],
    ids=["401", "unknown model", "5xx"],
)
def test_a_lasting_fault_stops_the_run_early(store, llm, monkeypatch, fault, message):
    monkeypatch.setenv("OWN_KEY", "s3cret-key")

    with pytest.raises(ServiceError, match=f"(?s){message}.*run it again to resume"):
        ingest(llm, lambda _: fault, *MANY, api_key_env="OWN_KEY", concurrency=2)

    assert len(llm.seen) < 25
    assert store.status().collections[0].pending >= 38


def test_a_lasting_fault_keeps_the_replies_that_were_paid_for(store, llm):
    with pytest.raises(ServiceError, match="needs a key"):
        ingest(llm, spoiled("small", error(401)))
    ingest(llm, play)

    assert sum(seen.model == "big" for seen in llm.seen) == 2
    assert store.show("q").traces_scored == 4


@pytest.mark.parametrize(
    "line", [repairs(), question(stating("The roof leaks."), stating("The roof is leaking."))]
)
def test_a_judges_missing_key_stops_the_run_before_any_request(llm, line):
    models = panel(llm)
    models["judge"]["api_key_env"] = "ABSENT_KEY"

    with Consensus(**models) as store, pytest.raises(InputError, match="ABSENT_KEY, which is not"):
        store.ingest(line)
    assert llm.seen == []


def test_ask_fails_loudly_when_no_sample_can_be_had(cli, llm):
    llm.script = lambda _: error(400, "This model's maximum context length is 8 tokens.")

    run = cli(f"ask 'Why?' --model big --endpoint {llm.url}")

    assert (run.status, run.out) == (1, "")
    assert "failed at sample: too long for the context of big" in run.err


def test_replies_without_a_verdict_are_stored_as_what_they_are(store, llm, cypher):
    replies = iter(
        [
            says("The answer is (A). But then", finish="length"),
            says(None, finish="length", reasoning="Is the answer A?"),
            says(None),
            says("It is hard to say."),
        ]
    )

    report = ingest(llm, lambda _: next(replies))

    assert report.discarded == {"cut off at the token limit": 2, "no verdict": 2}
    assert {trace["text"] for trace in next(store.export())["traces"]} == {
        "The answer is (A). But then",
        "<think>\nIs the answer A?\n</think>",
        "",
        "It is hard to say.",
    }
    assert ingest(llm, play).skipped == 1


def test_a_failed_extraction_request_sets_only_its_question_aside(store, llm):
    [failure] = ingest(llm, spoiled("extract", error(502), times=1)).failures
    assert (failure.stage, "502" in failure.error) == ("extract", True)
    llm.seen.clear()

    assert ingest(llm, play).done == 1
    assert roles(llm)["extract"] == 1


def test_a_trace_too_long_to_extract_is_refused_by_name_and_can_be_redone(store, llm):
    overflow = error(400, "This model's maximum context length is 8 tokens.")

    def script(seen):
        return overflow if role(seen) == "extract" and "leaking" in seen.prompt else play(seen)

    ingest(llm, script)

    result = store.show("q")
    assert [discard.model for discard in result.discarded] == ["small", "small"]
    assert "too long for the context of extractor" in result.discarded[0].reason
    llm.script = play
    with Consensus(**panel(llm)) as longer:
        longer.redo("q")
    assert store.show("q").traces_scored == 4


def test_an_unreadable_verdict_merges_nothing_is_counted_and_can_be_redone(store, llm):
    report = ingest(llm, spoiled("judge", {"groups": [[1, 2], [3, 99]]}))

    assert report.unreadable_verdicts == roles(llm)["judge"] > 0
    assert [claim.traces for claim in store.show("q").claims if claim.type == "Fact"] == [2, 2]
    llm.script = play
    with Consensus(**panel(llm)) as mended:
        assert mended.redo("q").unreadable_verdicts == 0
    assert [claim.traces for claim in store.show("q").claims if claim.type == "Fact"] == [4]


def test_a_server_that_ignores_schemas_stops_the_run_before_it_discards_everything(llm):
    with pytest.raises(ServiceError, match="extractor ignores the JSON schema"):
        ingest(llm, spoiled("extractor", "Sure! Here is my view."), *MANY, samples=1, concurrency=2)

    assert roles(llm)["extract"] < 12


@pytest.mark.parametrize(
    ("when", "reply", "fault"),
    [
        ("sample", says(None), "failed to sample .*blank"),
        ("extract", says('{"steps": [', finish="length"), "failed to extract .*cut off"),
        ("judge", {"groups": [[1, 99]]}, "failed to merge .*not among"),
    ],
)
def test_replies_that_are_all_useless_stop_the_run(llm, monkeypatch, when, reply, fault):
    monkeypatch.setattr(breaker, "LONGEST", 3)

    with pytest.raises(ServiceError, match=fault):
        ingest(llm, spoiled(when, reply), *MANY[:4], samples=1)


def test_ask_without_an_answer_fails_and_names_the_remedy(cli, llm):
    llm.script = spoiled("extract", "Sure! Here is my view.")

    run = cli(f"ask Why? --model big --extractor big --endpoint {llm.url}")

    assert run.status == 1
    assert "not extracted: the reply was not a JSON object" in run.prose
    assert "`consensus redo` tries again" in run.prose
