"""Who may call the API, how much, and what happens while its parts are away."""

import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx2

from reasoning_consensus import Consensus
from reasoning_consensus.api import guards, service
from reasoning_consensus.ingest.work import worker
from tests.support.builders import question, trace, worked_example
from tests.support.players import panel, play, repairs
from tests.support.scripted import error
from tests.support.serving import Relay, path, problem, serving, settled, until

READ, WRITE = "r" * 16, "w" * 16
READING_POSTS = "/cypher", "{name}", "/preview", "/formulas"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_every_route_needs_a_key_of_its_scope(cypher, monkeypatch):
    monkeypatch.setenv("CONSENSUS_API_KEYS", f"reports:read:{READ},\n intake:write:{WRITE}")
    with serving() as api:
        paths = api.get("/openapi.json").json()["paths"]
        for url, method in [(u, m) for u in paths for m in paths[u]]:
            anyone, stranger, reader, writer = (
                api.request(method, url, headers=headers).status_code
                for headers in ({}, bearer("x" * 16), bearer(READ), bearer(WRITE))
            )
            only_reads = method == "get" or url.endswith(READING_POSTS)
            expected = 200 if url in ("/healthz", "/readyz") else 401
            assert (anyone, stranger, reader == 403) == (expected, expected, not only_reads), url
            assert writer not in (401, 403)

        assert api.get("/v1/questions").headers["www-authenticate"] == "Bearer"
        refused = api.post("/v1/questions", json=question(), headers=bearer(READ))
        assert "403 The key reports may only read" in problem(refused)
        behind_a_proxy = bearer(WRITE) | {"Host": "consensus.example"}
        assert api.post("/v1/questions", json=question(), headers=behind_a_proxy).is_success
        assert WRITE not in api.get("/metrics", headers=bearer(WRITE)).text


def test_without_keys_other_sites_can_neither_read_nor_write(cypher):
    with serving() as api:
        own = str(api.base_url)
        for headers in [
            {"Host": "rebound.example"},
            {"Host": "localhost.rebound.example"},
            {"Origin": "https://other.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
            {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        ]:
            assert "403" in problem(api.get("/v1/questions", headers=headers))
            assert "403" in problem(api.post("/v1/questions", json=question(), headers=headers))
        for headers in [
            {"Origin": own, "Sec-Fetch-Site": "same-origin"},
            {"Host": "localhost:8000"},
            {"Host": "[::1]"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        ]:
            response = api.get("/v1/questions", headers=headers)
            assert response.json()["items"] == []
            assert "access-control-allow-origin" not in response.headers


def test_serve_refuses_an_unsafe_or_impossible_start(cli, monkeypatch):
    wide = cli("serve --host 0.0.0.0")
    assert (wide.status, "it needs keys" in wide.err) == (2, True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = cli(f"serve --port {taken.getsockname()[1]}")
    assert (busy.status, "another --host or --port" in busy.err) == (2, True)
    for keys in ("me:admin:" + READ, "me:read:hunter2", f"a:read:{READ},b:write:{READ}"):
        monkeypatch.setenv("CONSENSUS_API_KEYS", keys)
        run = cli("serve")
        assert (run.status, "CONSENSUS_API_KEYS" in run.err) == (2, True)
        assert keys.rpartition(":")[2] not in run.err


def test_bodies_and_heavy_requests_are_limited(cypher, monkeypatch):
    def unfinished_upload(api):
        connection = socket.create_connection((api.base_url.host, api.base_url.port))
        connection.sendall(
            b"POST /v1/cypher HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        )
        return connection

    with serving() as api:
        large = json.dumps({"query": " " * 2**20}).encode()
        for content in (large, iter([large])):  # with its length told, and in chunks
            assert "413 This route takes a body of up to 1 MiB" in problem(
                api.post("/v1/cypher", content=content)
            )

        with ExitStack() as uploads:
            busy = until(
                lambda: uploads.enter_context(unfinished_upload(api)) and api.get("/v1/queries"),
                lambda response: response.is_error,
            )
            assert ("429 8 requests" in problem(busy), busy.headers["retry-after"]) == (True, "1")
            assert api.get("/v1/questions").is_success
        until(lambda: api.get("/v1/queries").is_success)

        monkeypatch.setattr(guards, "UPLOAD_SECONDS", 0.01)
        with unfinished_upload(api) as slow:
            assert slow.recv(100).startswith(b"HTTP/1.1 408")


def test_503_while_neo4j_is_away_and_recovery_without_a_restart(store, server, monkeypatch):
    store.ingest(worked_example())
    with Relay(server.uri) as relay:
        relay.cut()
        with serving(neo4j_uri=relay.uri) as api:

            def assert_away():
                assert re.match("503 .*Neo4j", problem(api.get(path("q", "/consensus"))))
                assert "503" in problem(api.post("/v1/questions", json=question(id="refused")))
                assert (api.get("/healthz").status_code, api.get("/readyz").status_code) == (
                    200,
                    503,
                )
                assert "consensus_neo4j_up 0.0" in api.get("/metrics").text

            def assert_back(id):
                until(lambda: api.get("/readyz").is_success)
                line = question(trace("X", "x"), id=id)
                assert settled(api, api.post("/v1/questions", json=line))["answer"] == "X"

            assert_away()
            relay.mend()
            assert_back("after a late start")

            relay.cut()
            assert_away()
            relay.mend()
            assert_back("after a crash")

            with monkeypatch.context() as impatient:
                impatient.setattr(service, "SILENCE", 0.2)
                relay.flowing.clear()
                assert_away()
            relay.flowing.set()
            assert_back("after a hang")

            counted = 'method="GET",route="/v1/questions/{id}/consensus",status="503"} 3.0'
            assert counted in api.get("/metrics").text


def test_an_acknowledged_question_outlives_its_server_and_a_worker_finishes_it(store):
    command = [sys.executable, "-m", "reasoning_consensus", "serve", "--port", "0", "--no-work"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[1].removesuffix(",")
            with httpx2.Client(timeout=120, trust_env=False) as client:
                accepted = client.post(f"{url}/questions", json=worked_example())
                metrics = client.get(url.replace("/v1", "/metrics")).text
        finally:
            process.kill()

    assert (accepted.status_code, store.show("q").status) == (202, "pending")
    assert "consensus_questions_queued 1.0" in metrics
    with serving() as api:
        assert settled(api, accepted)["answer"] == "YES"
        assert "consensus_questions_queued 0.0" in api.get("/metrics").text


def test_a_question_without_traces_is_sampled_and_its_failure_shows(cypher, llm):
    llm.script = lambda request: error(400) if "fails" in request.prompt else play(request)
    with serving(**panel(llm)) as api:
        good = settled(api, api.post("/v1/questions", json=repairs("good")))
        bad = settled(
            api, api.post("/v1/questions", json=repairs("bad") | {"context": "It fails."})
        )

        assert (good["status"], good["traces_scored"], good["error"]) == ("done", 4, None)
        assert (bad["status"], bad["stage"], "400" in bad["error"]) == ("failed", "sample", True)
        feed = api.get("/v1/changes").json()["items"]
        assert [(c["id"], c["kind"]) for c in feed] == [("good", "completed"), ("bad", "failed")]


def test_a_model_that_is_away_holds_up_only_its_own_questions(cypher, llm, monkeypatch):
    monkeypatch.setattr(worker, "LONGEST_PAUSE", 0.1)
    llm.script = lambda _: error(401)
    with serving(**panel(llm) | {"extractor": None, "judge": None}) as api:
        accepted = api.post("/v1/questions", json=repairs("held"))
        held = until(lambda: api.get(path("held")).json(), lambda state: state["error"])

        assert (held["status"], "key" in held["error"]) == ("pending", True)
        assert settled(api, api.post("/v1/questions", json=worked_example()))["status"] == "done"
        llm.script = play
        state = settled(api, accepted)
        assert (state["status"], state["error"]) == ("done", None)


def test_work_that_a_budget_left_is_not_taken_up(cypher, llm):
    llm.script = play
    with Consensus(**panel(llm)) as store:
        assert store.ingest(repairs("thrifty"), budget=1).pending == 1

    with serving(**panel(llm)) as api:
        assert settled(api, api.post("/v1/questions", json=repairs("sent")))["status"] == "done"
        assert api.get(path("thrifty")).json()["status"] == "pending"
