"""The panel as a model, through the real `openai` client."""

import threading

import openai
import pytest

from reasoning_consensus.api import guards
from reasoning_consensus.api.routes import completions
from tests.support.players import panel, play, role, spoiled
from tests.support.scripted import ScriptedServer, error
from tests.support.serving import serving, until

KEYS = {"writer": "w" * 16, "reader": "r" * 16, "thrifty": "t" * 16}
USER = {"role": "user", "content": "Who pays?"}


@pytest.fixture(scope="module")
def served(server):
    keys = "writer:write:{writer},reader:read:{reader},thrifty:write:{thrifty}".format(**KEYS)
    with pytest.MonkeyPatch.context() as patch, ScriptedServer() as llm:
        patch.setenv("CONSENSUS_API_KEYS", keys)
        patch.setenv("CONSENSUS_SPENDING_LIMITS", "thrifty=0.003USD")
        models = panel(llm, input_price=10, output_price=100)
        with serving(neo4j_uri=server.uri, neo4j_password=server.password, **models) as api:
            api.headers["Authorization"] = f"Bearer {KEYS['writer']}"
            yield api, llm


@pytest.fixture
def api(served, cypher):
    return served[0]


@pytest.fixture
def llm(served):
    served[1].script = play
    served[1].seen.clear()
    return served[1]


@pytest.fixture
def client(api, llm):
    with openai.OpenAI(
        base_url=f"{api.base_url}/openai/v1", api_key=KEYS["writer"], max_retries=0
    ) as client:
        yield client


def ask(client, *messages, **fields):
    fields = {"model": "consensus", "extra_body": {"choices": ["Landlord", "Tenant"]}} | fields
    return client.chat.completions.create(messages=[*messages] or [USER], **fields)


def held(gate):
    return spoiled("sample", lambda seen: gate.wait(60) and play(seen))


def test_a_reply_has_the_answer_its_proof_and_the_usage_of_all_stages(client, api, llm):
    history = [
        {"role": "system", "content": "Be fair."},
        USER,
        {"role": "assistant", "content": "What for?"},
    ]
    parts = [{"type": "text", "text": "Who pays"}, {"type": "text", "text": "for the roof?"}]

    reply = ask(client, *history, {"role": "user", "content": parts}, temperature=0, n=1, tools=[])

    text, extra = reply.choices[0].message.content, reply.consensus
    assert text.startswith("The answer is A: Landlord. It has 100% of the vote, 4/4 traces")
    assert "leak" in text
    assert text.endswith("No trace disputes this answer.\n\nAnswer: A")
    assert {*map(role, llm.seen)} == {"sample", "extract", "judge"}
    assert (reply.usage.total_tokens, reply.model) == (110 * len(llm.seen), "consensus")
    assert extra["dollars"] == pytest.approx(0.002 * len(llm.seen))
    assert (extra["shares"], extra["confidence"], extra["ignored"]) == (
        {"A": 1},
        None,
        ["temperature"],
    )
    assert extra["url"] == f"{api.base_url}/#q={extra['uid']}"
    stored = api.get(f"/v1/questions/{extra['id']}").json()
    assert stored["question"] == "Who pays\nfor the roof?"
    assert stored["context"] == "System: Be fair.\n\nUser: Who pays?\n\nAssistant: What for?"
    assert [model.id for model in client.models.list()] == [client.models.retrieve("consensus").id]


def test_a_stream_gives_the_same_and_asking_again_is_free(client, llm):
    chunks = [*ask(client, stream=True, stream_options={"include_usage": True})]
    paid, whole = len(llm.seen), ask(client)

    *said, last = chunks
    assert (
        "".join(c.choices[0].delta.content or "" for c in said) == whole.choices[0].message.content
    )
    assert (said[-1].choices[0].finish_reason, said[-1].consensus["reused"]) == ("stop", False)
    assert (last.choices, last.usage) == ([], whole.usage)
    assert (len(llm.seen), whole.consensus["reused"]) == (paid, True)
    short = ask(client, max_tokens=4).choices[0]
    assert (short.message.content, short.finish_reason) == ("The answer is A:", "length")
    assert ask(client, stop=[".", ":"]).choices[0].message.content == "The answer is A"


def test_a_stream_is_kept_alive_and_a_client_that_leaves_loses_nothing(
    client, api, llm, monkeypatch
):
    monkeypatch.setattr(guards, "KEEP_ALIVE_SECONDS", 0.05)
    llm.script = held(gate := threading.Event())
    body = {
        "model": "consensus",
        "messages": [USER],
        "choices": ["Landlord", "Tenant"],
        "stream": True,
    }

    with api.stream("POST", "/openai/v1/chat/completions", json=body) as response:
        assert next(line for line in response.iter_lines() if line.startswith(":"))
    with pytest.raises(openai.APITimeoutError):
        ask(client, timeout=0.5)
    gate.set()

    assert ask(client).consensus["answer"] == "A"
    assert sum(role(seen) == "sample" for seen in llm.seen) == 4


def test_a_slow_question_holds_up_no_later_one(client, api, llm):
    gate = threading.Event()
    llm.script = lambda seen: ("Slow" not in seen.prompt or gate.wait(60)) and play(seen)
    slow = api.post("/v1/questions", json={"question": "Slow?"}).headers["location"]
    until(lambda: llm.seen)

    assert ask(client).consensus["answer"] == "A"

    assert api.get(slow).json()["stage"] == "sample"
    gate.set()
    assert api.get(slow, params={"wait": 60}).json()["status"] == "done"


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"tools": [{"type": "function", "function": {"name": "f"}}]}, "tools"),
        ({"n": 2}, "n"),
        ({"logprobs": True}, "logprobs"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"extra_body": {"judge": "mine"}}, "judge"),
        ({"extra_body": {"samples": 3}}, "samples"),
        (
            {"messages": [USER | {"content": [{"type": "image_url", "image_url": {}}]}]},
            "messages[0].content",
        ),
        ({"messages": [{"role": "tool", "content": "4"}, USER]}, "messages[0]"),
        ({"messages": [USER, {"role": "assistant", "content": "The"}]}, "messages"),
        ({"messages": []}, "messages"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(client, llm, fields, param):
    with pytest.raises(openai.BadRequestError) as refused:
        client.chat.completions.create(**{"model": "consensus", "messages": [USER]} | fields)

    assert (refused.value.param, refused.value.type, llm.seen) == (
        param,
        "invalid_request_error",
        [],
    )


def test_keys_scopes_and_spending_limits_hold(client, api, llm):
    with pytest.raises(openai.NotFoundError) as unknown:
        ask(client, model="gpt")
    with pytest.raises(openai.NotFoundError, match="does not offer /responses"):
        client.responses.create(model="consensus", input="x")
    with pytest.raises(openai.NotFoundError, match="under /openai/v1"):
        ask(client.with_options(base_url=f"{api.base_url}/v1"))
    with pytest.raises(openai.AuthenticationError) as stranger:
        ask(client.with_options(api_key="x" * 16))
    with pytest.raises(openai.PermissionDeniedError, match="may only read"):
        ask(client.with_options(api_key=KEYS["reader"]))
    thrifty = client.with_options(api_key=KEYS["thrifty"])

    with pytest.raises(openai.InternalServerError, match=r"has spent its limit of \$0.003"):
        ask(thrifty)
    with pytest.raises(openai.RateLimitError) as spent:
        ask(thrifty)

    codes = [refused.value.code for refused in (unknown, stranger, spent)]
    assert codes == ["model_not_found", "invalid_api_key", "insufficient_quota"]
    assert len(llm.seen) == 2
    assert ask(client).consensus["partial"] is False
    assert ask(thrifty).consensus["reused"]


def test_a_failure_or_a_long_wait_is_an_error_in_openais_shape(client, llm, monkeypatch):
    llm.script = spoiled("extract", error(500, "Boom"))
    with pytest.raises(openai.APIError, match=r"failed at extract.*Boom"):
        [*ask(client, stream=True)]

    monkeypatch.setattr(completions, "LONGEST_WAIT", 0.1)
    llm.script = held(gate := threading.Event())
    with pytest.raises(openai.InternalServerError, match="has not finished, and goes on"):
        ask(client, USER | {"content": "And now?"})
    gate.set()
    monkeypatch.setattr(completions, "LONGEST_WAIT", 60)
    assert ask(client, USER | {"content": "And now?"}).consensus["answer"] == "A"

    llm.script = lambda _: error(401, "Bad key")
    with pytest.raises(openai.InternalServerError, match=r"held up.*Bad key"):
        ask(client, USER | {"content": "And then?"})
