"""Waiting for a result, following the feed, and the terms of a submission."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from reasoning_consensus import Consensus, InputError
from reasoning_consensus.api import service
from reasoning_consensus.api.access import Keys, check_limits
from reasoning_consensus.config import load_settings
from tests.support.builders import worked_example
from tests.support.players import panel, play, repairs
from tests.support.serving import path, problem, serving, until

EVENTS = {"accept": "text/event-stream"}


def test_a_submission_or_a_read_waits_for_a_bounded_time(store):
    with serving(work=False) as api, ThreadPoolExecutor(41) as clients:
        early = api.post("/v1/questions?wait=0.1", json=worked_example())
        pending = api.get(path("q", "/consensus?wait=0.1")).json()
        assert (early.status_code, early.json()["result"]) == (202, None)
        assert (pending["status"], pending["rule"]) == ("pending", "vote")
        assert "less than or equal to 300" in problem(api.get(path("q", "?wait=301")))

        reading = clients.submit(api.get, path("q", "/consensus?wait=200"))
        posting = [
            clients.submit(api.post, "/v1/questions?wait=200", json=worked_example())
            for _ in range(service.WRITES.at_once + 16)
        ]
        assert api.post("/v1/questions", json=worked_example(id="r")).status_code == 202
        with store.working():
            assert reading.result().json()["answer"] == "YES"
            replies = [future.result() for future in posting]

    assert {(r.status_code, r.json()["result"]["answer"]) for r in replies} == {(200, "YES")}


def test_a_client_that_leaves_frees_its_place_and_a_deletion_ends_a_wait(store, monkeypatch):
    monkeypatch.setattr(service.WAITS, "at_once", 1)
    store.submit(worked_example())
    with serving(work=False) as api, ThreadPoolExecutor(1) as clients:

        def status():
            return api.get(path("q", "?wait=0")).status_code

        with pytest.raises(Exception, match="timed out"):
            api.get(path("q", "?wait=300"), timeout=0.3)
        until(lambda: status() == 200)
        waiting = clients.submit(
            until, lambda: api.get(path("q", "?wait=300")), lambda r: r.status_code != 429
        )
        until(lambda: status() == 429)
        store.delete("q")

        assert waiting.result().status_code == 404


def test_the_feed_comes_as_events_and_resumes_after_the_last(store):
    store.ingest(worked_example())

    def fields(response):
        return (line.split(": ", 1) for line in response.iter_lines() if line[:1].isalpha())

    with serving(work=False) as api:
        with api.stream("GET", "/v1/changes", headers=EVENTS) as response:
            lines = fields(response)
            _, (_, first), (_, completed) = islice(lines, 3)
            store.audit.override("q", {"action": "review"})
            _, (_, reviewed) = islice(lines, 2)
        resumed = EVENTS | {"last-event-id": first}
        with api.stream("GET", "/v1/changes?cursor=latest", headers=resumed) as response:
            *_, (_, again) = islice(fields(response), 3)

        assert [json.loads(completed), json.loads(reviewed)] == api.get("/v1/changes").json()[
            "items"
        ]
        assert again == reviewed
        assert "no cursor" in problem(api.get("/v1/changes?cursor=x", headers=EVENTS))


def test_an_unknown_collection_is_a_404_everywhere(store):
    store.ingest(worked_example())
    wanted = {"collection": "typo"}
    with serving(work=False) as api:
        responses = [
            api.get(f"/v1/{route}", params=wanted)
            for route in ("questions", "models", "questions/q")
        ]
        responses.append(api.get("/v1/search", params=wanted | {"q": "x"}))
        responses.append(api.post("/v1/queries/model_figures", json={"parameters": wanted}))
        responses.append(api.post("/v1/retry", json=wanted))

    assert [response.status_code for response in responses] == [404] * 6


def test_a_submission_lowers_the_samples_sets_a_budget_and_stops_early(cypher, llm):
    llm.script = play
    with serving(generators=panel(llm, samples=4)["generators"]) as api:

        def result(id, **terms):
            return api.post("/v1/questions?wait=100", json=repairs(id) | terms).json()["result"]

        assert result("few", samples=1)["answers"][0]["models"] == {"big": 1, "small": 1}
        assert result("early", until_settled=True)["saved_samples"] == {"small": 3}
        capped = result("capped", budget=150)
        assert (capped["partial"], capped["usage"]["requests"]) == (True, 2)
        assert "budget of 150 tokens is spent" in capped["missing_samples"][0]["reason"]
        assert result("capped", budget=150)["usage"] == capped["usage"]
        api.post("/v1/retry", json={})
        assert api.get(path("capped", "/consensus?wait=100")).json()["usage"] == capped["usage"]
        assert result("capped", budget=100_000)["traces_total"] == 8
        assert (
            'consensus_tokens{kind="prompt",model="big",stage="sample"} 900'
            in api.get("/metrics").text
        )

        for terms, said in (
            ({"samples": 5}, "samples: can only lower the server's 4"),
            ({"samples": "1"}, "samples: Input should be a valid integer"),
            ({"budget": "plenty"}, "Write tokens like 50000"),
            ({"budget": "1USD"}, "big has no input_price"),
            ({"temperature": 0}, "temperature: a submission can set only samples, budget"),
            ({"samples": 1, "traces": worked_example()["traces"]}, "nothing is sampled"),
        ):
            refusal = problem(api.post("/v1/questions", json=repairs("bad") | terms))
            assert (refusal[:3], said in refusal) == ("422", True), refusal
        slip = api.post("/v1/questions?wait=100", json={"question": "Who?", "choice": ["A"]})
        assert "Did you mean `choices`?" in slip.json()["warnings"][0]
        assert api.post("/v1/questions", json=worked_example(seed=1, judge="Ito")).is_success

    assert cypher("MATCH (q:Question {id: 'few'}) RETURN q.metadata AS kept") == [{"kept": None}]


def test_a_keys_limit_holds_for_what_is_queued_and_outlasts_deletion(cypher, llm, monkeypatch):
    gate = threading.Event()
    llm.script = lambda seen: gate.wait(60) and play(seen)
    monkeypatch.setenv("CONSENSUS_API_KEYS", "intern:write:" + "k" * 16)
    monkeypatch.setenv("CONSENSUS_SPENDING_LIMITS", "intern=0.005USD")
    generators = panel(llm, input_price=10, output_price=100)["generators"]
    with serving(generators=generators) as api:
        api.headers["Authorization"] = "Bearer " + "k" * 16
        for id in "abcd":
            assert api.post("/v1/questions", json=repairs(id)).status_code == 202
        gate.set()
        for id in "abcd":
            api.get(path(id, "?wait=100"))

        assert len(llm.seen) == 3
        assert problem(api.post("/v1/retry", json={})).startswith("402 No model was asked")
        for id in "abcd":
            api.delete(path(id))
        assert "intern has spent its limit of $0.005" in problem(
            api.post("/v1/questions", json=repairs())
        )
        assert api.get(path("q")).status_code == 404
        assert api.post("/v1/questions", json=worked_example()).status_code == 202
        assert 'consensus_key_dollars{key="intern"} 0.006' in api.get("/metrics").text
    with Consensus() as store:
        assert store.check().ok


def test_a_key_pays_for_what_is_in_flight_when_its_question_is_deleted(cypher, llm):
    gate = threading.Event()
    llm.script = lambda seen: gate.wait(60) and play(seen)
    with Consensus(generators=panel(llm)["generators"]) as store, store.working():
        store.submit(repairs(), payer="intern")
        until(lambda: len(llm.seen) == 4)
        store.delete("q")
        gate.set()

        assert until(store.spending, lambda spent: spent["intern"].requests == 4)


def test_a_question_that_waits_for_its_budget_keeps_no_slot(cypher, llm):
    gate = threading.Event()
    llm.script = lambda seen: ("thrifty" not in seen.prompt or gate.wait(60)) and play(seen)
    generators = panel(llm, concurrency=2)["generators"]
    with Consensus(generators=generators) as store, store.working():
        store.submit(repairs("thrifty") | {"budget": 600})
        until(lambda: llm.seen)
        store.submit(repairs())
        until(lambda: store.state("q").status == "done")

        assert store.show("thrifty").usage.requests == 0
        gate.set()


@pytest.mark.parametrize(
    ("limits", "said"),
    [("nobody=5", "no key of"), ("intern=5USD", "big has no input_price"), ("intern", "unclear")],
)
def test_a_limit_that_could_not_hold_stops_the_start(llm, monkeypatch, limits, said):
    monkeypatch.setenv("CONSENSUS_SPENDING_LIMITS", limits)

    def start():
        settings = load_settings(api_keys="intern:write:" + "k" * 16, **panel(llm))
        check_limits(settings, Keys(settings.api_keys))

    with pytest.raises(InputError, match=said):
        start()
