"""A server refuses part of a request: the client goes on without that part, and only that."""

import asyncio
import json
import threading

import pytest

from reasoning_consensus import ServiceError
from reasoning_consensus.config import load_settings
from reasoning_consensus.llm import breaker
from reasoning_consensus.llm.chat import Request, RequestFailed, TooLong, object_schema
from reasoning_consensus.llm.client import Client
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.records.costs import Budget
from tests.support.imitations import uses
from tests.support.scripted import Http, error

NUMBER = {"type": "integer", "minimum": 1, "maximum": 3, "enum": [1, 2, 3]}
SCHEMA = object_schema(n={"type": "array", "items": NUMBER, "minItems": 1, "maxItems": 2})
REQUEST = Request(prompt="Count each seed here.", seed=7, schema=SCHEMA)
BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}
KEYWORDS = (*BOUNDS, "enum", "additionalProperties", "strict")
FINE = {"n": [1]}


def ask(llm, times=1, budget=None, model="m", **keys):
    """The replies to that many requests at once, each for a question of its own."""
    extra = {"top_k": 5, "reasoning": {"effort": "low"}, "provider": {"zdr": True}}
    table = {"model": model, "endpoint": llm.url, "retries": 0, "extra_body": extra} | keys
    settings = load_settings(extractor=table)

    async def run():
        async with Client(settings, Ledger(budget)) as client:
            askers = (
                client.asker(settings.extractor, Tab(f"{n}", "extract")) for n in range(times)
            )
            return await asyncio.gather(*(asker(REQUEST) for asker in askers))

    return asyncio.run(run())


def parts(body):
    form = json.dumps(body.get("response_format"))
    return {*body, *(word for word in (*KEYWORDS, "json_schema") if f'"{word}":' in form)}


def unprocessable(field):
    """As pydantic words it, with a copy of the request."""
    sent = {"temperature": 0.3, "seed": 7, "messages": [{"content": "Is the seed invalid?"}]}
    fault = {
        "type": "extra_forbidden",
        "loc": ["body", field],
        "msg": "Extra inputs are not permitted",
    }
    return Http(422, {"detail": [fault | {"input": sent}]})


@pytest.mark.parametrize(
    ("refusal", "dropped"),
    [
        (error(400, "Unrecognized request argument supplied: seed"), {"seed"}),
        (error(400, "This model doesn't accept a seed."), {"seed"}),
        (error(400, "Temperature must be 1 when thinking is enabled"), {"temperature"}),
        (error(400, "Unsupported value.", param="temperature"), {"temperature"}),
        (Http(400, "temperature: range: 0..0.2"), {"temperature"}),
        (Http(400, {"error": "Bad Request", "message": "top_k is unknown"}), {"top_k"}),
        (Http(400, {"seed": ["Unknown field."]}), {"seed"}),
        (
            Http(400, [error(400, 'Unknown name "seed".\nUnknown name "reasoning".').body]),
            {"seed", "reasoning"},
        ),
        (error(400, "A reasoning model does not support temperature"), {"temperature"}),
        (error(400, "temperature is not supported with response_format"), {"temperature"}),
        (unprocessable("top_k"), {"top_k"}),
        (error(200, "seed is not supported", code=400), {"seed"}),
        (
            error(400, "Invalid schema for response_format 'reply': 'minItems' is not permitted."),
            {"minItems"},
        ),
        (
            error(400, "For 'integer' type, properties maximum, minimum are not supported"),
            {"minimum", "maximum"},
        ),
        (error(400, "minimum isn't available here"), {"minimum"}),
        (error(422, "Unsupported keyword: maximum"), {"maximum"}),
        (error(400, "response schemas specified unsupported field max_items"), {"maxItems"}),
        (error(400, "response_schema.properties[n].enum: only allowed for STRING type"), {"enum"}),
        (
            error(400, "response_format.json_schema.strict: Extra inputs are not permitted"),
            {"strict"},
        ),
        (error(400, 'Unknown name "additionalProperties"'), {"additionalProperties"}),
        (error(400, "The compiled grammar is too large"), BOUNDS),
        (error(400, "Request contains an invalid argument."), BOUNDS),
        (
            error(400, "'response_format' of type 'json_schema' is not supported"),
            {*KEYWORDS, "json_schema"},
        ),
    ],
)
def test_what_is_named_is_left_out_and_the_rest_stays(llm, refusal, dropped):
    llm.script = lambda seen: refusal if dropped & parts(seen.body) else FINE

    [reply] = ask(llm)

    first, second = (seen.body for seen in llm.seen)
    assert parts(first) - parts(second) == dropped
    assert (reply.value, reply.sent) == (FINE, second)


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "Out of order."),
        error(400, "Invalid prompt, flagged by our policy: 'the temperature of the seed'"),
        error(400, "The image exceeds the maximum size, and is not allowed"),
        error(400, "Prompt is below the minimum, and cannot be cached"),
        error(400, "This prompt is not allowed: Count each seed here."),
        error(400, "bytedance/seed is not a valid model ID"),
        error(400, "The model 'seed' does not exist"),
        error(400, "'messages' must not be empty; 'model' is invalid"),
        error(400, "Unknown field 'provider'"),
        error(400, "Unknown field 'logprobs'"),
        error(400, "Invalid request: {'temperature': 0.3, 'seed': 7}"),
        error(400, "JSON does not match the schema", failed_generation="{"),
        error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 2048]"),
        error(400, "max_tokens above 2048 is not supported"),
        error(500, "seed is not supported"),
        unprocessable("user"),
    ],
)
def test_another_error_is_not_taken_for_a_refusal(llm, fault):
    llm.script = lambda _: fault

    with pytest.raises(RequestFailed, match=f"answered {fault.status}"):
        ask(llm, model="seed" if "'seed' does" in str(fault.body) else "m")

    assert len(llm.seen) == 1


def test_nothing_is_remembered_unless_leaving_it_out_helped(llm, caplog):
    llm.script = lambda _: error(400, "The seed server is unavailable")
    with pytest.raises(RequestFailed, match="seed server"):
        ask(llm)
    llm.script = lambda _: FINE

    assert ask(llm)[0].sent["seed"] == 7
    assert "refused" not in caplog.text


def test_a_refusal_is_said_once_and_remembered_for_that_model(llm, caplog, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    all_in_flight = threading.Barrier(8, timeout=30)

    def script(seen):
        if seen.model == "other" or "seed" not in seen.body:
            return FINE
        all_in_flight.wait()
        return error(400, "Unknown name seed, for sk-0123456789")

    llm.script = script

    assert [reply.value for reply in ask(llm, times=8, api_key_env="MY_KEY")] == [FINE] * 8
    assert "seed" not in ask(llm, temperature=1)[0].sent
    assert len(llm.seen) == 17
    assert "seed" in ask(llm, model="other")[0].sent
    assert caplog.messages == [
        f"m at {llm.url} refused `seed` (Unknown name seed, for ***). Requests go on without."
    ]


def test_keywords_may_be_refused_one_at_a_time(llm):
    def script(seen):
        used = uses(seen, *sorted(BOUNDS))
        return error(400, f"property '{used[0]}' is not supported") if used else FINE

    llm.script = script

    ask(llm)

    assert len(llm.seen) == 5
    assert uses(llm.seen[-1], *BOUNDS, "enum") == ["enum"]


def test_with_no_response_format_the_schema_is_in_the_prompt_and_replies_are_checked(llm):
    refusal = error(400, "Unknown parameter: response_format")
    llm.script = lambda seen: refusal if "response_format" in seen.body else {"m": 1}

    [reply] = ask(llm)

    kinds = [seen.body.get("response_format", {}).get("type") for seen in llm.seen]
    assert kinds == ["json_schema", "json_object", None]
    assert [json.dumps(SCHEMA) in seen.prompt for seen in llm.seen] == [False, True, True]
    assert reply.problem == "the reply lacks the key 'n'"


def test_a_model_that_writes_json_unforced_passes_the_breakers_probe(llm):
    llm.script = lambda seen: {"fruit": "pear"} if "fruit" in seen.prompt else "No."

    replies = ask(llm, times=breaker.STRIKES, extra_body={"response_format": "omit"})

    assert all(reply.problem for reply in replies)
    assert "fruit" in llm.seen[-1].prompt


def test_the_token_limit_is_given_up_aloud_and_never_under_a_budget(llm, caplog):
    def script(seen):
        limits = [name for name in seen.body if name.startswith("max_")]
        return error(400, f"Unknown field {limits[0]}") if limits else FINE

    llm.script = script

    with pytest.raises(ServiceError, match="takes no token limit"):
        ask(llm, budget=Budget(10**6))
    assert ask(llm)[0].value == FINE
    assert "Replies have no token limit now" in caplog.text
    with pytest.raises(ServiceError, match="takes no token limit"):
        ask(llm, budget=Budget(10**6))


def test_a_long_prompt_is_known_inside_a_list(llm):
    message = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
    llm.script = lambda _: Http(400, [error(400, message).body])

    with pytest.raises(TooLong, match=r"of m \(The input token count"):
        ask(llm)

    assert all(seen.schema == SCHEMA for seen in llm.seen)
