"""`consensus doctor` names each fault of an endpoint, with its fix."""

import asyncio
import json
import socket
import threading

import pytest

from reasoning_consensus.config import Settings
from reasoning_consensus.ingest.probes import PROBES
from reasoning_consensus.llm.checks import check_models
from tests.support.fake_vllm import FakeVllm
from tests.support.players import play, task
from tests.support.scripted import HANG, Http, ScriptedServer, error, says

KEY = "sk-Private-0123456789"


def lists(server, *names, **fields):
    server.pages["/v1/models"] = {"data": [{"id": name, **fields} for name in names]}


@pytest.fixture
def llm(llm):
    llm.script = play
    lists(llm, "org/m", owned_by="vllm", max_model_len=32768)
    return llm


def table(server, **fields):
    return {"model": "org/m", "endpoint": server.url, "retries": 0} | fields


def examine(**settings):
    """The checks of the models behind a server."""
    checks = asyncio.run(check_models(Settings(**settings), PROBES))
    return [check for check in checks if check.subject != "In this process"]


def statuses(checks):
    return [(check.name, check.status) for check in checks]


def faults(checks):
    return [check for check in checks if check.status != "ok"]


def test_a_model_in_three_roles_is_checked_once_with_each_roles_schemas(llm, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    model = table(llm, api_key_env="MY_KEY")

    checks = examine(generators=[model], extractor=model, judge=model)

    assert statuses(checks) == [
        (n, "ok") for n in ("key", "endpoint", "model", "schema", "context")
    ]
    assert {c.subject for c in checks} == {f"org/m at {llm.url} (generator, extractor, judge)"}
    assert "32,768" in checks[-1].detail
    assert {seen.headers["authorization"] for seen in llm.seen} == {f"Bearer {KEY}"}
    assert [seen.schema["required"][0] for seen in llm.seen] == ["fruit", "steps", "groups", "same"]


def test_endpoints_are_probed_at_the_same_time(llm):
    both = threading.Barrier(2, timeout=30)

    def meet(seen):
        if seen.number == 1:
            both.wait()
        return play(seen)

    llm.script = meet
    with ScriptedServer(meet) as other:
        other.pages = llm.pages
        assert faults(examine(extractor=table(llm), judge=table(other))) == []


def test_a_missing_key_sends_nothing(llm):
    [check] = examine(judge=table(llm, api_key_env="UNSET_KEY"))

    assert (check.name, check.status, llm.seen) == ("key", "failed", [])
    assert "UNSET_KEY, which is not set" in check.detail
    assert check.fix.startswith("Set it")


def test_a_wrong_key_is_named_and_never_shown(llm, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    llm.pages["/v1/models"] = error(401, f"Wrong key; you sent {KEY}")
    llm.script = lambda _: error(401, f"Wrong key; you sent {KEY}")

    [fault] = faults(examine(judge=table(llm, api_key_env="MY_KEY")))

    assert fault.detail.endswith("answered 401 (Wrong key; you sent ***).")
    assert fault.fix.startswith("Check the key in MY_KEY")


def test_a_key_in_the_list_of_models_is_not_shown(llm, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    lists(llm, f"for-{KEY}-\ud800")

    checks = examine(judge=table(llm, api_key_env="MY_KEY", context_length=8192))

    assert "lists only for-***-\ufffd" in faults(checks)[0].detail


def test_a_closed_port_and_a_silent_server_fail(monkeypatch):
    monkeypatch.setattr("reasoning_consensus.llm.checks.PAGE_SECONDS", 0.5)
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        first, second = (
            {"model": "m", "endpoint": f"http://127.0.0.1:{s.getsockname()[1]}", "retries": 0}
            for s in (closed, silent)
        )
        checks = examine(extractor=first, judge=second)

    assert statuses(checks) == [("endpoint", "failed")] * 2
    assert {check.fix for check in checks} == {"Check that the server runs, and check `endpoint`."}


def test_a_model_that_hangs_is_given_up(llm, monkeypatch):
    monkeypatch.setattr("reasoning_consensus.llm.checks.REPLY_SECONDS", 0.1)
    llm.script = lambda _: HANG

    assert statuses(examine(judge=table(llm))) == [("endpoint", "ok"), ("model", "failed")]


def test_a_failing_model_is_retried_once(llm):
    llm.script = lambda _: error(503, "Loading; wait", {"retry-after-ms": 1})

    [fault] = faults(examine(judge=table(llm, retries=20)))

    assert fault.detail.endswith("answered 503 (Loading; wait).")
    assert len(llm.seen) == 2


def test_an_unknown_model_gets_the_closest_name(llm):
    lists(llm, *(f"other-{n}" for n in range(20)), "Qwen/Qwen2.5-7B-Instruct")
    llm.script = lambda _: error(404, "The model does not exist.")

    [close] = faults(examine(judge=table(llm, model="qwen2.5-7b")))
    [far] = faults(examine(judge=table(llm, model="zzz")))

    assert (close.status, far.status) == ("failed", "failed")
    assert "It serves Qwen/Qwen2.5-7B-Instruct, other-" in close.detail
    assert close.detail.endswith("and 13 more.")
    assert close.fix.startswith('Did you mean "Qwen/Qwen2.5-7B-Instruct"?')
    assert "Did you mean" not in far.fix


def test_a_wrong_path_is_suspected(llm):
    llm.script = lambda _: error(404)

    [fault] = faults(examine(judge=table(llm, endpoint=llm.url + "/api")))

    assert "ends in /v1" in fault.fix


@pytest.mark.parametrize(
    "page",
    [error(404), error(403), error(500), Http(200, "<html>"), Http(200, "null"), {"data": [3, {}]}],
)
def test_an_api_need_not_list_its_models(llm, page):
    llm.pages["/v1/models"] = page

    unknown = examine(judge=table(llm))
    stated = examine(judge=table(llm, context_length=16384))

    assert [(c.name, c.status, c.detail) for c in faults(unknown)] == [
        ("context", "warning", "Its length is unknown.")
    ]
    assert (faults(stated), stated[-1].detail) == ([], "16,384 tokens, says `context_length`.")


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (says("An apple."), "Upgrade the server"),
        (says("{" + " " * 99, "length"), """--structured-outputs-config '{"backend"""),
        (says(None, "length", reasoning="Hmm"), "`max_tokens`"),
    ],
)
def test_the_schema_is_checked_where_it_is_needed(llm, reply, fix):
    llm.script = lambda _: reply

    [fault] = faults(examine(generators=[table(llm, constrain=True)]))

    assert (fault.name, fault.status) == ("schema", "failed")
    assert fix in fault.fix
    assert faults(examine(generators=[table(llm)])) == []


@pytest.mark.parametrize(
    ("reply", "status", "detail"),
    [
        (error(400, "Not today"), "failed", "answered 400 (Not today)"),
        ("Two steps.", "failed", "ignores the JSON schema"),
        (says('{"steps": [{"id": 1', "length"), "warning", "cut off at the token limit"),
        (HANG, "warning", "no reply within"),
    ],
)
def test_a_fault_that_only_the_real_schema_meets_is_found(llm, monkeypatch, reply, status, detail):
    def script(seen):
        if reply is HANG:  # from the next request on
            monkeypatch.setattr("reasoning_consensus.llm.checks.REPLY_SECONDS", 0.1)
        return reply if task(seen) == "extract" else play(seen)

    llm.script = script

    [fault] = faults(examine(extractor=table(llm)))

    assert (fault.name, fault.status) == ("schema", status)
    assert fault.detail.startswith("As the extractor: ")
    assert detail in fault.detail


def test_a_server_that_ignores_schemas_passes_with_a_warning_if_its_model_writes_json(llm):
    llm.script = lambda seen: {"fruit": "pear"} if task(seen) == "probe" else play(seen)

    assert statuses(faults(examine(judge=table(llm)))) == [("schema", "warning")]


def test_llama_server_answers_to_any_name(llm):
    lists(llm, "other.gguf", owned_by="llamacpp", meta={"n_ctx_train": 131072})
    llm.pages["/props?model=org%2Fm"] = {"default_generation_settings": {"n_ctx": 4096}}

    name, context = faults(examine(extractor=table(llm, max_tokens=1000)))

    assert (name.status, context.status) == ("warning", "warning")
    assert "has loaded is other.gguf" in name.detail
    assert "4,096 tokens is short: the extractor" in context.detail
    assert "--ctx-size" in context.fix


def test_ollama_cuts_silently_until_its_context_is_stated(llm):
    lists(llm, "org/m:latest", owned_by="library")
    running = [("other", 2048), ("org/m:latest", 8192)]
    llm.pages["/api/ps"] = {"models": [{"name": n, "context_length": c} for n, c in running]}

    [fault] = faults(examine(judge=table(llm)))

    assert "cuts a prompt of more than 8,192 tokens silently" in fault.detail
    assert fault.fix.startswith("Set context_length = 8192")
    assert faults(examine(judge=table(llm, context_length=8192))) == []


@pytest.mark.parametrize(
    ("fields", "fix"),
    [
        ({"context_length": 65536}, "Set context_length = 32768."),
        ({"context_length": 16384}, "Set context_length = 32768."),
        ({"max_tokens": 32768}, "Lower `max_tokens`, or start vLLM with a higher --max-model-len."),
    ],
)
def test_the_settings_of_each_role_are_held_against_the_context(llm, fields, fix):
    [fault] = faults(examine(extractor=table(llm), judge=table(llm, **fields)))

    assert (fault.name, fault.status, fault.fix) == ("context", "warning", fix)


def test_a_managed_model_is_not_loaded(tmp_path):
    vllm, model = FakeVllm(tmp_path), {"model": "m", "managed": True}

    [found] = examine(judge=model, vllm=str(vllm.path))
    missing, flags, context = examine(
        judge=model | {"vllm_args": ["--port=1"], "context_length": 4096}, vllm="no-such-vllm"
    )

    assert (found.status, vllm.events()) == ("ok", [])
    assert "not loaded" in found.detail
    assert (missing.status, flags.status, context.status) == ("failed", "failed", "warning")
    assert 'pip install ".[vllm]"' in missing.fix


def test_with_nothing_configured_it_says_what_will_be_used():
    checks = asyncio.run(check_models(Settings(judge="builtin"), PROBES))

    assert statuses(checks) == [("generator", "warning"), ("extractor", "warning"), ("judge", "ok")]
    assert Settings().local.model in checks[0].detail
    assert all("weak" in check.detail for check in checks)


def test_the_command_prints_fixes_and_fails_only_on_a_failure(cli, llm):
    line = f"doctor --judge org/m --endpoint {llm.url}"
    well = cli(line)
    llm.script = lambda _: error(404, "no \x1b[2J[red]model")
    unwell, as_json = cli(line), cli(f"{line} --json")

    assert (well.status, unwell.status, as_json.status) == (0, 1, 1)
    assert "ok schema A JSON schema is enforced." in well.prose
    assert "0 failed, 2 warnings" in well.prose
    assert r"(no \x1b[2J[red]model). fix Check `model`" in unwell.prose
    failed = [check for check in json.loads(as_json.out) if check["status"] == "failed"]
    assert [list(check) for check in failed] == [["subject", "name", "status", "detail", "fix"]]
