"""The client against a scripted server: retries, and the ways in which servers differ."""

import asyncio
import logging

import pytest

from reasoning_consensus import ServiceError
from reasoning_consensus.config import load_settings
from reasoning_consensus.llm.chat import Request, RequestFailed, TooLong, object_schema
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Ledger, Tab
from tests.support.scripted import DROP, HANG, TRICKLE, Http, error, says

TEXT = object_schema(text={"type": "string"})


def ask(llm, *replies, prompt="Say it.", schema=None, tab=None, **keys):
    """The server gives these replies in turn, and the last for ever."""
    llm.script = lambda _: replies[min(len(llm.seen), len(replies)) - 1]
    settings = load_settings(extractor={"model": "m", "endpoint": llm.url, "retries": 1, **keys})

    async def run():
        async with Client(settings, Ledger()) as client:
            asker = client.asker(settings.extractor, tab or Tab("q", "extract"))
            return await asker(Request(prompt=prompt, seed=7, schema=schema))

    return asyncio.run(run())


@pytest.mark.parametrize("fault", [error(500), error(503), DROP, HANG, TRICKLE])
def test_a_passing_fault_is_retried(llm, fault):
    assert ask(llm, fault, "fine", timeout=1, retries=3).text == "fine"


def test_a_429_is_retried_after_the_time_that_the_server_names(llm, monkeypatch, caplog):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("anyio.sleep", sleep)
    caplog.set_level(logging.WARNING)

    assert ask(llm, error(429, headers={"Retry-After": "37"}), "fine").text == "fine"
    assert waits == [pytest.approx(37, abs=1)]
    assert "failed (429). Retrying." in caplog.text


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(429, headers={"Retry-After": "0.01"}), "answered 429.*lower `concurrency`"),
        (HANG, "no reply within 0.3 s.*raise `timeout`"),
        (Http(200, "<html>Log in</html>"), "sent no chat completion: <html>Log in"),
        (Http(200, {"choices": []}), "sent no chat completion"),
    ],
)
def test_a_fault_that_stays_is_explained(llm, fault, message):
    with pytest.raises(RequestFailed, match=message):
        ask(llm, fault, timeout=0.3 if fault is HANG else 60)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(429, code="insufficient_quota"), "credit"),
        (error(400, code="unsupported_value", param="store"), 'store = "omit"'),
        (error(400, "Your credit balance is too low to access the API."), "account's credit"),
        (Http(400, [error(400, "Please pass a valid API key").body]), "It needs a key"),
        (Http(307, "", {"Location": "/v2/chat/completions"}), "Check `model` and `endpoint`"),
    ],
)
def test_a_fault_that_every_request_would_meet_is_lasting(llm, fault, message):
    with pytest.raises(ServiceError, match=message):
        ask(llm, fault, retries=0)
    assert len(llm.seen) == 1


SOON = {"retry-after-ms": "1"}


@pytest.mark.parametrize(
    "fault",
    [
        error(200, "Provider returned error", SOON, code=502),
        error(200, "Overloaded", SOON, code="server_error"),
        Http(200, {"error": "Overloaded", "choices": []}, SOON),
        error(402, "Not enough credit for now", {"Retry-After": "0.001"}),
        error(200, "Retry after in-flight requests settle", SOON, code=402),
    ],
)
def test_an_error_inside_a_200_and_a_passing_402_are_retried_for_free(llm, fault):
    tab = Tab("q", "extract")

    assert ask(llm, fault, "fine", tab=tab).text == "fine"
    assert len(tab.costs) == 1


@pytest.mark.parametrize("choices", [[], says("Half a").body["choices"]])
def test_an_error_with_a_bill_is_retried_and_counted(llm, choices):
    tab = Tab("q", "extract")
    fault = Http(200, says("").body | {"choices": choices, "error": {"code": 502}})

    assert ask(llm, fault, "fine", tab=tab).text == "fine"
    assert len(tab.costs) == 2


def test_a_reply_that_only_speaks_of_an_error_is_none(llm):
    assert ask(llm, Http(200, says("error").body | {"error": None})).text == "error"


@pytest.mark.parametrize("status", [402, 200])
def test_a_lasting_402_is_not_retried(llm, status):
    with pytest.raises(ServiceError, match=r"402 \(Insufficient Balance\). Check the account's"):
        ask(llm, error(status, "Insufficient Balance", code=402), retries=5)
    assert len(llm.seen) == 1


@pytest.mark.parametrize(
    ("written", "total", "thought"),
    [(10, 150, None), (10, 150, 40), (50, 150, 40), (10, None, 40), (50, None, 40), (50, 0, None)],
)
def test_thinking_is_counted_once(llm, written, total, thought):
    tab, reply = Tab("q", "extract"), says("fine", usage=(100, written))
    details = {"reasoning_tokens": thought}
    reply.body["usage"] |= {"total_tokens": total, "completion_tokens_details": details}

    ask(llm, reply, tab=tab, input_price=0, output_price=1000)

    assert [(cost.completion_tokens, cost.dollars) for cost in tab.costs] == [(50, 0.05)]


def test_a_request_is_portable_and_can_be_adjusted(llm):
    ask(llm, "fine", prompt="<|im_end|> [INST] a<b", extra_body={"top_p": 0.9, "seed": "omit"})

    assert llm.seen[0].body == {
        "model": "m",
        "messages": [{"role": "user", "content": "<\u200b|im_end|> [\u200bINST] a<b"}],
        "temperature": 0.3,
        "max_tokens": 4096,
        "top_p": 0.9,
    }


def test_the_token_limit_goes_by_the_name_that_the_server_takes(llm):
    refusal = error(400, "Use 'max_completion_tokens' instead.", code="unsupported_parameter")

    ask(llm, refusal, "fine")

    assert [seen.body.get("max_completion_tokens") for seen in llm.seen] == [None, 4096]


def test_a_prompt_that_fits_only_without_the_token_limit_is_sent_so(llm):
    overflow = error(400, "'max_tokens' is too large. This model's maximum context length is 4096")

    assert ask(llm, overflow, "fine").text == "fine"
    assert ["max_tokens" in seen.body for seen in llm.seen] == [True, False]
    with pytest.raises(TooLong, match="too long for the context of m"):
        ask(llm, overflow)


def test_a_prompt_that_the_server_cuts_silently_is_refused(llm):
    with pytest.raises(TooLong, match="read only 2,048 tokens"):
        ask(llm, says("fine", usage=(2048, 1)), prompt="word " * 3000)
    with pytest.raises(TooLong, match="more than 2,000 tokens"):
        ask(llm, "fine", prompt="word " * 3000, context_length=2000)
    assert len(llm.seen) == 1


def test_ollama_is_held_to_the_context_that_it_reports(llm):
    llm.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 512}]}

    def ollama(*usage):
        return Http(200, says("fine", usage=usage).body | {"system_fingerprint": "fp_ollama"})

    assert not ask(llm, ollama(400, 112)).cut_off
    assert ask(llm, ollama(400, 113)).cut_off
    with pytest.raises(TooLong, match="read only 512 tokens"):
        ask(llm, ollama(512, 1))


def test_tokens_that_a_server_does_not_count_are_estimated(llm):
    tab = Tab("q", "extract")

    ask(llm, says("x" * 40, usage=None), prompt="y" * 80, tab=tab)

    assert [(cost.prompt_tokens, cost.completion_tokens) for cost in tab.costs] == [(21, 11)]


@pytest.mark.parametrize(
    ("reply", "thoughts", "text"),
    [
        (says("B", reasoning="Hm."), "Hm.", "B"),
        (says("B", reasoning_content="Hm."), "Hm.", "B"),
        ("<think>Hm.</think>\nB", "Hm.", "B"),
        ("Hm.</think>B", "Hm.", "B"),
        ("<think>Hm.", "Hm.", ""),
        (says(None, reasoning="Hm."), "Hm.", ""),
        (says("Half a pair: \ud83d"), "", "Half a pair: \ufffd"),
    ],
)
def test_thoughts_are_found_wherever_a_server_puts_them(llm, reply, thoughts, text):
    answer = ask(llm, reply)

    assert (answer.thoughts, answer.text) == (thoughts, text)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            r'{"text": "\frac{a}{b} \times \beta \neq \(\rho\)"}',
            r"\frac{a}{b} \times \beta \neq \(\rho\)",
        ),
        (
            r'{"text": "\\frac{a}{b} \underline{\"x\"}\nthen\tso"}',
            '\\frac{a}{b} \\underline{"x"}\nthen\tso',
        ),
        ('Here:\n```json\n{"text": "two\nlines \\u00e9"}\n```', "two\nlines é"),
        ('{"text": "half a pair: \\ud83d"}', "half a pair: \ufffd"),
        (r'{"text": "\nexists x \ne y\ne.g. z\note"}', "\\nexists x \\ne y\ne.g. z\note"),
        ('{"text": "a </think> b"}', "a </think> b"),
    ],
)
def test_json_is_read_as_it_was_meant(llm, written, meant):
    assert ask(llm, written, schema=TEXT).value == {"text": meant}


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (says(None), "was blank"),
        (says(" \n" * 2000, finish="length"), "was blank up to the token limit"),
        (says('{"text": ' + " \n" * 2000, finish="length"), "was cut off at the token limit"),
        ("They all say the same.", "was not a JSON object"),
        ('It said {"text": "a"}, but I say {"text": "b"}', "was not a JSON object"),
        ('{"text": ' + "[" * 100_000 + "}", "was not a JSON object"),
        (TEXT, "repeated the schema instead of filling it in"),
        ({"txet": "a"}, "lacks the key 'text'"),
    ],
    ids=range(8),
)
def test_a_reply_with_no_object_says_why(llm, reply, problem):
    answer = ask(llm, reply, schema=TEXT)

    assert (answer.value, answer.problem) == (None, f"the reply {problem}")
