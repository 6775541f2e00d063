"""Deleting one trace: a marker that only it has must be left nowhere in the graph."""

import json

import pytest

from reasoning_consensus import Consensus, InputError, NotFoundError
from tests.support.builders import question, stating, trace
from tests.support.files import write_csv
from tests.support.players import WORDINGS, panel, play, repairs, role, roles
from tests.support.serving import path, serving

MARKER = "zyxquux"


def marked(cypher):
    """The labels and properties, of any node or relationship, that have the marker."""
    rows = cypher(
        "MATCH (n) RETURN labels(n)[0] AS kind, properties(n) AS all "
        "UNION ALL MATCH ()-[r]->() RETURN type(r) AS kind, properties(r) AS all"
    )
    return {
        (row["kind"], key)
        for row in rows
        for key, value in row["all"].items()
        if MARKER in f"{key} {value}".lower()
    }


def trace_of(store, model, id="q"):
    return next(t.id for t in store.audit.traces(id) if t.model == model)


def override(store, action, reason, **fields):
    return store.audit.override("q", {"action": action, "reason": reason, **fields})


def test_no_text_stays_and_the_result_is_as_if_the_trace_had_never_come(store, cypher, cli):
    others = [trace("YES", "f; g; yes < f+g", model="a"), trace("NO", "g; h; no < h", model="b")]
    secret = trace(MARKER, f"f; {MARKER}; g; end < f+{MARKER}", model=f"by-{MARKER}")
    secret["dag"]["nodes"][2]["text"] = f"Claim g, or {MARKER}."
    store.ingest(question(others[0]))
    store.ingest(question(secret | {"note": MARKER, MARKER: 1}, others[1]))
    secret["dag"]["nodes"][0]["text"] = f"Claim f, says {MARKER}."  # a second extraction
    store.ingest(question(secret))
    id = trace_of(store, f"by-{MARKER}")
    override(store, "reject_claim", "Unfounded.", claim="g")
    override(store, "reject_claim", "It is private.", claim=MARKER)
    override(store, "reject_trace", "It names a client.", trace=id)
    override(store, "undo", "It does not.", entry=3)
    override(store, "review", f"I dislike '{MARKER}'.")
    cypher(
        "MATCH (q:Question) CREATE (q)-[:HAS_ASSESSMENT]->(:Assessment {proofs: [$m]})", m=MARKER
    )
    hashes, second = [e.hash for e in store.audit.log("q").entries], store.show("q", revision=2)
    assert {"Revision", "AuditEntry", "Claim", "Extraction"} <= {k for k, _ in marked(cypher)}

    refused = cli(f"delete q --trace {id}")
    assert (refused.status, "--reviewed" in refused.err) == (2, True)
    assert cli(f"delete --trace {id} --collection default --yes").status == 2
    assert cli("delete q --trace nothing --reviewed").status == 2
    assert store.show("q").traces_total == 3
    assert "has the answer NO, from 2 scored" in cli(f"delete q --trace {id} --reviewed").prose

    assert marked(cypher) == set()
    assert cypher("MATCH (s:Step) RETURN count(s) AS n") == [{"n": 6}]
    assert store.check().findings == []
    log, after = store.audit.log("q"), store.show("q")
    assert (log.verified, [e.hash for e in log.entries[:-1]]) == (True, hashes)
    assert [e.reason for e in log.entries] == ["Unfounded.", *["[erased with a trace]"] * 4, None]
    assert (after.cause, after.review.state) == ("trace deleted", "out of date")
    assert store.show("q", revision=1).traces_total == 1
    for earlier in ({"revision": 2}, {"as_of": second.revised_at}):
        with pytest.raises(NotFoundError, match="was erased"):
            store.show("q", **earlier)
    with pytest.raises(InputError, match="for good"):
        override(store, "undo", "Oops.", entry=6)
    assert "deleted a trace" in cli("audit log q").out
    assert "Deleted a trace" in cli("export q --format html").out

    store.ingest(question(*others, id="never"))
    store.audit.override("never", {"action": "reject_claim", "claim": "g", "reason": "No."})
    never = store.show("never")
    assert (after.claims, after.answers) == (never.claims, never.answers)

    cypher("MATCH (:Question {id: 'q'})-->(e:AuditEntry {number: 1}) SET e.reason = 'Else.'")
    assert store.audit.log("q").fault == "entry 1 was altered"


def test_the_export_goes_round_and_the_last_trace_can_go_over_http(store, cypher):
    twin = trace("YES", "f; yes < f")
    store.ingest(question(twin, twin))
    first, second = (t.id for t in store.audit.traces("q"))
    override(store, "reject_claim", "No.", claim="f")

    with serving(work=False) as api:
        assert api.delete(path("q", f"/traces/{first}")).status_code == 204
        assert api.delete(path("q", f"/traces/{first}")).status_code == 404
        [line] = store.export()
        assert store.ingest(line).skipped == 1
        store.ingest(line, collection="copy")
        [copy] = store.export(collection="copy")
        assert copy["result"] | {"revision": 3} == line["result"]
        assert api.delete(path("q", f"/traces/{second}?collection=copy")).status_code == 204

    empty = store.show("q", collection="copy")
    assert (empty.status, empty.answer, empty.claims) == ("done", None, [])
    store.delete("q", collection="default")
    assert store.audit.deletions("q")[0].verified
    assert store.check().findings == []


def test_a_sample_is_not_taken_again_and_its_verdicts_go(cypher, llm, monkeypatch):
    monkeypatch.setitem(WORDINGS, "small", f"The roof leaks {MARKER}. The landlord must repair it.")
    llm.script = play
    with Consensus(**panel(llm, "big", "small", "late", samples=1)) as store:
        store.ingest(repairs())
        assert ("Judgement", "texts") in marked(cypher)
        asked = roles(llm)

        after = store.delete_trace("q", trace_of(store, "small"))

        assert (after.status, after.traces_scored, after.partial) == ("done", 2, False)
        assert store.ingest(repairs()).skipped == 1
        assert (roles(llm), marked(cypher)) == (asked, set())
    with Consensus(**panel(llm, "big", "small", "late", samples=2)) as store:
        store.ingest(repairs())
        assert store.show("q").traces_scored == 5


def test_a_trace_that_goes_while_the_judge_is_asked_does_not_come_back(store, cypher, llm):
    store.ingest(question(stating(f"The roof leaks {MARKER}.", model="secret"), stating("Rain.")))
    id, during = trace_of(store, "secret"), []

    def script(seen):
        if role(seen) == "judge" and MARKER in json.dumps(seen.prompt) and not during:
            during.append(store.delete_trace("q", id))
            during.append((marked(cypher), store.check().findings))
        return play(seen)

    llm.script = script
    with Consensus(judge=panel(llm)["judge"]) as judged:
        judged.ingest(question(stating("The roof leaks.", model="late")))

    assert (during[0].status, during[0].traces_scored, during[1]) == ("pending", 1, (set(), []))
    assert (store.show("q").status, store.show("q").traces_scored) == ("done", 2)
    assert (marked(cypher), store.check().findings) == (set(), [])


@pytest.mark.parametrize("area", ["", "tax"])
def test_a_column_that_only_its_row_filled_goes_with_it(store, cypher, tmp_path, area):
    rows = [["q", "Q?", "a", "Answer: 1", MARKER, area], ["q", "Q?", "b", "Answer: 1", "", area]]
    header = ["id", "question", "model", "text", "note", "area"]
    store.ingest(write_csv(tmp_path / "t.csv", header, *rows))

    store.delete_trace("q", trace_of(store, "a"))

    assert not marked(cypher)
    assert cypher("MATCH (q:Question) RETURN q.meta_area AS area") == [{"area": area or None}]


def test_so_does_one_from_a_repeated_row_or_from_before_a_correction(store, cypher, tmp_path):
    def table(name, column, *notes):
        rows = (["q", "Q?", model, "Answer: 1", n] for model, n in zip("ab", notes, strict=True))
        return write_csv(tmp_path / name, ["id", "question", "model", "text", column], *rows)

    store.ingest(table("1.csv", "note", MARKER, ""), table("2.csv", "remark", MARKER, ""))
    store.ingest(table("3.csv", "note", "corrected", "another"))

    store.delete_trace("q", trace_of(store, "a"))

    assert not marked(cypher)
