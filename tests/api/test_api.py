"""What a service can read and write over HTTP."""

import csv
import io
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from reasoning_consensus.api.app import listen
from tests.support.builders import question, stating, trace, worked_example
from tests.support.serving import path, problem, serving, settled

NO = trace("NO", "g; no < g", model="late")


@pytest.fixture
def api(cypher):
    with serving() as client:
        yield client


def submit(api, line):
    return settled(api, api.post("/v1/questions", json=line))


def pages(api, url, **params):
    while True:
        page = api.get(url, params=params).json()
        yield page["items"]
        if not (cursor := page["next_cursor"]):
            return
        params["cursor"] = cursor


def test_a_submission_is_worked_through_and_read_in_parts(api, store):
    state = submit(api, worked_example(gold="YES"))

    assert (state["status"], state["answer"], state["outcome"]) == ("done", "YES", "right")
    result = api.get(path("q", "/consensus")).json()
    assert result == store.show("q").model_dump(mode="json")
    assert result["answers"][0]["weight"] == 27 / 128
    graph = api.get(path("q", "/graph")).json()
    assert graph == {"revision": 1, "claims": result["claims"], "bundles": result["bundles"]}

    proofs = api.get(path("q", "/proofs")).json()
    strongest = [claim["id"] for claim in proofs["strongest_proof"]["claims"]]
    assert (strongest[:3], len(proofs["top_proofs"])) == (["answer:YES", "yes", "r"], 2)
    rival = api.get(path("q", "/proofs?answer=NO")).json()["strongest_proof"]
    assert [bundle["premises"] for bundle in rival["bundles"]] == [["no"], ["g"], []]
    assert "404 No scored trace answers 'X'" in problem(api.get(path("q", "/proofs?answer=X")))

    first, second = pages(api, path("q", "/traces"), limit=3)
    assert [t["model"] for t in first + second] == ["big", "big", "small", "other"]
    assert second[0]["steps"][-1] == {
        **{"id": "no", "type": "Conclusion", "text": "Claim no.", "span": None},
        **{"support": [["g"]], "defeats": [["d"]], "claim": "no"},
    }
    [model] = [m for m in api.get("/v1/models").json() if m["model"] == "other"]
    assert (model["accuracy"], model["agreement"], model["lone_claims"]) == (0, 0, 1)


def test_a_claim_leads_to_each_traces_own_words(api):
    words = ["The tenant paid the rent late.", "The tenant paid rent late."]
    submit(api, question(stating(words[0], model="a"), stating(words[1], model="b")))
    [fact] = [c for c in api.get(path("q", "/graph")).json()["claims"] if c["type"] == "Fact"]

    sources = api.get(path("q", f"/claims/{fact['id']}")).json()["sources"]

    assert [(s["model"], s["text"]) for s in sources] == list(zip("ab", words, strict=True))
    [merged] = [source for source in sources if source["matched"]]
    assert ({merged["text"], merged["matched"]}, merged["verdict"]) == (set(words), "same")
    of_answer = api.get(path("q", "/claims/answer:YES")).json()["sources"]
    assert [source["step"] for source in of_answer] == ["c", "c"]
    assert "404" in problem(api.get(path("q", "/claims/x")))


def test_sending_again_changes_nothing_however_many_race(api):
    with ThreadPoolExecutor(6) as pool:
        states = list(pool.map(lambda _: submit(api, worked_example()), range(6)))
    again = api.post("/v1/questions", json=worked_example())

    assert [(s["revision"], s["traces_total"]) for s in [*states, again.json()]] == [(1, 4)] * 7
    assert (again.status_code, again.json()["status"]) == (202, "done")
    other = api.post("/v1/questions", json=worked_example(question="Another?"))
    assert "409 id: 'q' is already stored" in problem(other)


def test_a_body_does_not_wait_for_its_head_to_be_acknowledged():
    with (
        listen("127.0.0.1", 0, False) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_stored_result_is_passed_on_just_as_it_would_be_parsed(api, store, cypher):
    def assert_fresh():
        for query, below in (("", None), ("?review_below=0.5", 0.5)):
            sent = api.get(path("q", f"/consensus{query}")).text
            assert sent == store.show("q", review_below=below).model_dump_json()

    store.ingest(worked_example())
    assert_fresh()
    for request in (
        {"action": "review"},
        {"action": "reject_claim", "claim": "f", "reason": "No."},
    ):
        store.audit.override("q", request)
        assert_fresh()
    store.ingest(worked_example(gold="NO"))
    assert_fresh()
    store.delete("q", reviewed=True)
    assert api.get(path("q", "/consensus")).status_code == 404
    store.ingest(question(NO))
    assert_fresh()
    cypher("MATCH (q:Question) SET q.status = 'failed'")
    assert_fresh()
    cypher("MATCH (r:Revision) SET r.shape = null, r.result = '{\"revision\": 1}'")  # an old one
    assert_fresh()


def test_revisions_dates_etags_and_the_feed_follow_a_questions_life(api, cypher):
    consensus = path("q", "/consensus")
    submit(api, worked_example())
    tag = api.get(consensus).headers["etag"]
    unchanged = api.get(consensus, headers={"If-None-Match": f'"other", W/{tag}'})
    assert (unchanged.status_code, unchanged.content, unchanged.headers["etag"]) == (304, b"", tag)
    cypher("MATCH (r:Revision) SET r.created_at = datetime('2026-03-31T22:00:00.123456789Z')")
    start = api.get("/v1/changes?cursor=latest").json()

    for _ in range(2):
        state = settled(api, api.post(path("q", "/traces"), json={"traces": [NO]}))
        assert (state["revision"], state["traces_total"]) == (2, 5)

    assert api.get(consensus, headers={"If-None-Match": tag}).json()["revision"] == 2
    [first], [second] = pages(api, path("q", "/revisions"), limit=1)
    assert (first["cause"], second["cause"]) == ("4 traces added", "1 trace added")
    for moment, revision in [
        ("2026-03-31", 1),
        ("2026-04-01T00:00:01+02:00", 1),
        (first["revised_at"], 1),
        (second["revised_at"], 2),
        ("9999-12-31", 2),
    ]:
        assert api.get(consensus, params={"as_of": moment}).json()["revision"] == revision
    assert "Its first is from 2026-03-31" in problem(api.get(consensus + "?as_of=2026-03-30"))
    assert "422 '31/03/2026' is not a date" in problem(api.get(consensus + "?as_of=31/03/2026"))
    assert api.get(consensus + "?revision=1").json()["traces_total"] == 4

    assert api.delete(path("q")).status_code == 204
    assert "404 There is no question 'q'" in problem(api.get(consensus))
    assert "404" in problem(api.delete(path("q")))
    feed = api.get("/v1/changes", params={"cursor": start["next_cursor"], "limit": 1}).json()
    rest = api.get("/v1/changes", params={"cursor": feed["next_cursor"]}).json()
    assert (start["items"], feed["more"], rest["more"]) == ([], True, False)
    everything = api.get("/v1/changes").json()["items"]
    assert everything[1:] == feed["items"] + rest["items"]
    assert [(c["kind"], c["id"], c["revision"]) for c in everything] == [
        ("completed", "q", 1),
        ("rescored", "q", 2),
        ("deleted", "q", 2),
    ]
    idle = api.get("/v1/changes", params={"cursor": rest["next_cursor"]}).json()
    assert (idle["items"], idle["next_cursor"]) == ([], rest["next_cursor"])
    assert "422 The feed has not reached" in problem(api.get("/v1/changes?cursor=OTk"))


def test_a_reader_of_the_feed_misses_nothing_while_writers_race(api, store):
    lines = [question(trace("X", "x"), id=f"q{n}") for n in range(12)]
    seen, cursor = [], None
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(store.ingest, *lines[n::4]) for n in range(4)]
        finished = False
        while not finished:
            finished = all(write.done() for write in writes)
            feed = api.get("/v1/changes", params={"cursor": cursor}).json()
            seen, cursor = seen + feed["items"], feed["next_cursor"]

    assert [change["number"] for change in seen] == list(range(1, 13))
    assert {change["id"] for change in seen} == {line["id"] for line in lines}


def test_lists_are_filtered_and_paged_past_deletions(api, store):
    outvoted = [trace("A", "f; a < f"), trace("B", "b", text="1"), trace("B", "b", text="2")]
    store.ingest(
        question(*outvoted, id="a", gold="A", context="The LEASE ended."),
        question(trace("A", "a"), id="b", gold="B"),
        question(id="b", collection="other"),
        question(id="c"),
        rule="paper",
    )

    def listed(**filters):
        return [q["id"] for page in pages(api, "/v1/questions", limit=1, **filters) for q in page]

    assert listed() == ["a", "b", "b", "c"]
    assert listed(collection="default", status="waiting") == ["c"]
    assert listed(differs=True) == listed(outcome="right") == listed(contains="lease SO") == ["a"]
    assert listed(differs=False, tied=False) == ["b", "b", "c"]
    assert "409 The id 'b' is in the collections" in problem(api.get(path("b")))
    assert api.get(path("b", "?collection=other")).json()["status"] == "waiting"

    paging = pages(api, "/v1/questions", limit=2)
    store.delete(*(q["uid"] for q in next(paging)))
    assert [(q["id"], q["collection"]) for q in next(paging)] == [("b", "other"), ("c", "default")]


def test_any_id_works_in_every_route(api):
    ids = ["a/b c", "a", "a/graph", "a/claims/x", "法律/§ 5?#", "%2F%", "line\nbreak", "/", "+"]
    label = "a/b %41"
    for number, id in enumerate(ids):
        submit(api, question(trace(label, "f; x < f"), id=id, question=f"Number {number}?"))

    assert api.get("/v1/questions/a/b c/consensus").json()["id"] == "a/b c"
    for number, id in enumerate(ids):
        uid = settled(api, api.post(path(id, "/traces"), json={"traces": [NO]}))["uid"]
        assert api.get(path(id)).json()["question"] == f"Number {number}?"
        claim = "/claims/" + quote(f"answer:{label}", safe="")
        for part in (
            "/consensus",
            "/proofs",
            "/graph",
            "/traces",
            "/revisions",
            "/export",
            "/log",
            "/unaltered",
            claim,
        ):
            by_id, by_uid = api.get(path(id, part)), api.get(path(uid, part))
            assert (by_id.status_code, by_id.content) == (200, by_uid.content), (id, part)
        for part in ("/overrides/preview", "/overrides"):
            assert api.post(path(id, part), json={"action": "review"}).json()["after"]["id"] == id
        assert api.delete(path(id, "?reviewed=true")).status_code == 204
        assert api.get(path(uid)).status_code == 404


def test_an_override_is_previewed_made_under_the_keys_name_and_undone(store, monkeypatch):
    monkeypatch.setenv("CONSENSUS_API_KEYS", "second-reader:write:" + "k" * 16)
    store.ingest(worked_example(), question(trace("X", "f; x < f"), id="sure"))
    rejection = {"action": "reject_claim", "claim": "f", "reason": "Repealed."}
    with serving() as api:
        api.headers["Authorization"] = "Bearer " + "k" * 16

        def listed(**filters):
            return [q["id"] for [q] in pages(api, "/v1/questions", limit=1, **filters)]

        first = api.get(path("q", "/consensus")).json()
        preview = api.post(path("q", "/overrides/preview"), json=rejection).json()
        assert (preview["after"]["answer"], api.get(path("q")).json()["revision"]) == ("NO", 1)
        made = api.post(path("q", "/overrides"), json=rejection).json()
        assert (made["entry"]["by"], made["before"], made["after"]["answer"]) == (
            "second-reader",
            first,
            "NO",
        )
        assert api.get(path("q", "/unaltered")).json()["answer"] == "YES"
        api.post(path("q", "/overrides"), json={"action": "review"})
        assert listed(overridden=True, reviewed=True) == ["q"]

        api.post(path("q", "/overrides"), json={"action": "undo", "entry": 1, "reason": "No."})
        assert api.get(path("q", "/graph")).json()["claims"] == first["claims"]
        assert listed(reviewed=False) == listed(order="doubt") == ["q", "sure"]
        assert api.get(path("q")).json()["review"] == "out of date"
        assert "409 'q' has been reviewed" in problem(api.delete(path("q")))
        api.delete(path("q", "?reviewed=true"))
        [log] = api.get("/v1/deletions?id=q").json()
        assert (log["verified"], log["entries"][-1]["by"]) == (True, "second-reader")
        kinds = [change["kind"] for change in api.get("/v1/changes").json()["items"][2:]]
        assert kinds == ["overridden", "reviewed", "overridden", "deleted"]


def test_analysts_routes(api):
    submit(api, question(stating("The rent was late.", "Ice floats."), question='=cmd|"`x`"'))

    [hit] = api.get("/v1/search", params={"q": "overdue payment", "k": 1, "type": "Fact"}).json()
    assert (hit["text"], hit["question_id"]) == ("The rent was late.", "q")
    assert "404 There is no collection" in problem(api.get("/v1/search?q=x&collection=typo"))
    assert "model_figures" in [query["name"] for query in api.get("/v1/queries").json()]
    named = api.post("/v1/queries/attestation_masses", json={"parameters": {"id": "q"}})
    assert [row["mass"] for row in named.json()["rows"]] == [1] * 4
    assert "422 The query attestation_masses needs id" in problem(
        api.post("/v1/queries/attestation_masses")
    )
    assert "404 There is no query" in problem(api.post("/v1/queries/RETURN 1"))

    counting = {"query": "UNWIND range(1, $n) AS n RETURN n", "parameters": {"n": 3}, "max_rows": 2}
    assert api.post("/v1/cypher", json=counting).json() == {
        "columns": ["n"],
        "rows": [{"n": 1}, {"n": 2}],
        "truncated": True,
    }
    refused = api.post("/v1/cypher", json={"query": "MATCH (n) DETACH DELETE n"})
    assert (refused.status_code, refused.json()["type"]) == (
        422,
        "urn:reasoning-consensus:query-refused",
    )
    assert api.get("/v1/status").json()["questions"] == 1

    exported = api.get(path("q", "/export?format=csv"))
    assert exported.headers["content-type"].startswith("text/csv")
    assert '\'=cmd|"`x`"' in next(csv.DictReader(io.StringIO(exported.text))).values()


def test_bad_requests_name_the_cause(api):
    def post(content, type="application/json"):
        return problem(api.post("/v1/questions", content=content, headers={"Content-Type": type}))

    assert "400 The body is not JSON" in post(b'{"question": ')
    assert "400 The body is not JSON" in post(b'{"question": "\xff"}')
    assert "recursion limit" in post(b"[" * 100_000)
    assert "415 Send JSON" in post(b'{"question": "x"}', "text/plain")
    assert "422 traces[0].model: is missing" in post(b'{"question": "x", "traces": [{"text": ""}]}')
    assert "422 gold: 'C' is none" in post(b'{"question": "x", "choices": ["a"], "gold": "C"}')
    assert "422 body: is missing" in post(b"")
    assert "no parameter 'colection'" in problem(api.delete(path("q", "?colection=x")))
    assert "422 limit: Input should be less" in problem(api.get("/v1/questions?limit=501"))
    assert "422 That is no cursor" in problem(api.get("/v1/questions?cursor=é"))
    assert "404 Not Found. /docs lists" in problem(api.get("/v2"))
    assert "405" in problem(api.put("/v1/questions"))
    assert api.get("/v1/questions").json()["items"] == []
