"""Requests that race a question's deletion, and reads that race writes."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from reasoning_consensus.store import catalog
from tests.support.builders import question, stating, trace, worked_example
from tests.support.serving import path, serving, until

REJECT = {"action": "reject_claim", "claim": "f", "reason": "No."}
WAITING = """CYPHER 25 SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'
RETURN count(*) AS n"""


@pytest.fixture
def api(store):
    with serving(work=False) as client:
        yield client


@pytest.fixture
def behind_a_deletion(store, cypher, monkeypatch):
    """Runs the calls so that each waits for the lock of `q`, which is then deleted."""
    store.ingest(worked_example(gold="YES"))

    def race(*calls):
        record_change, waiting = catalog.record_change, []

        def once_all_wait(*arguments):
            if not waiting:
                waiting.extend(map(pool.submit, calls))
                until(lambda: cypher(WAITING) == [{"n": len(calls)}])
            record_change(*arguments)

        monkeypatch.setattr(catalog, "record_change", once_all_wait)
        with ThreadPoolExecutor(len(calls)) as pool:
            assert store.delete("q") == 1
            return [call.result() for call in waiting]

    return race


def test_writers_that_waited_for_a_deleted_question_find_none(behind_a_deletion, api, store):
    first = store.audit.traces("q")[0].id

    responses = behind_a_deletion(
        partial(api.delete, path("q")),
        partial(api.delete, path("q")),
        partial(api.delete, path("q", f"/traces/{first}")),
        partial(api.post, path("q", "/overrides"), json=REJECT),
        partial(api.post, path("q", "/traces"), json={"traces": [trace("NO", "x; no < x")]}),
    )

    assert [response.status_code for response in responses] == [404] * 5
    assert (list(store.list()), store.check().findings) == ([], [])


def test_upkeep_passes_over_a_question_that_is_deleted(behind_a_deletion, store):
    rescored, checked = behind_a_deletion(store.rescore, partial(store.check, rebuild=True))

    assert (rescored.revised, rescored.unchanged, rescored.unfinished) == (0, 0, 0)
    assert (checked.questions, checked.findings) == (0, [])


def test_a_submission_that_waited_for_a_deletion_is_stored_anew(behind_a_deletion, api, store):
    line = question(trace("NO", "x; no < x"))

    [accepted] = behind_a_deletion(partial(api.post, "/v1/questions", json=line))

    assert accepted.status_code == 202, accepted.text
    assert [(q.gold, q.traces_total) for q in store.list()] == [(None, 1)]


def test_every_read_during_writes_is_whole_or_not_found(api, store):
    line = question(stating("Ice floats."), stating("Ice sinks.", answer="NO"), gold="YES")
    store.ingest(line | {"id": "kept"})
    rests = ["", "/consensus", "/graph", "/traces", "/revisions"]
    urls = [path("q", rest) for rest in rests]
    urls += ["/v1/questions", "/v1/status", "/v1/search?q=Ice+floats."]

    def write():
        for _ in range(5):
            store.ingest(line)
            store.delete_trace("q", store.audit.traces("q")[0].id)
            store.delete("q")

    def read(url):
        responses = [api.get(url)]
        while not writer.done():
            responses.append(api.get(url))
        return responses

    with ThreadPoolExecutor(len(urls) + 1) as pool:
        writer = pool.submit(write)
        seen = dict(zip(urls, pool.map(read, urls), strict=True))
        writer.result()

    for url, responses in seen.items():
        allowed = {200, 404} if url.startswith(path("q")) else {200}
        assert {response.status_code for response in responses} <= allowed, url
        assert not any('"gold":null' in response.text for response in responses), url
