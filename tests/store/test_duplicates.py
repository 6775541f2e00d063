"""Equal samples: when they are separate votes, and that the sender is told when they are not."""

import json

from tests.support.builders import question, trace, write_lines
from tests.support.files import write_csv
from tests.support.serving import path, serving

SAMPLE = trace("YES", "f; yes < f")


def sent(store, *ids):
    """The traces added and the duplicates, for equal samples in one line."""
    report = store.ingest(question(*(SAMPLE | ({"id": id} if id else {}) for id in ids)))
    return report.traces_added, report.duplicates


def test_equal_samples_sent_one_by_one_are_counted_as_duplicates(cli, tmp_path):
    write_lines("three.jsonl", *(question(SAMPLE | {"latency": n}) for n in range(3)))

    report = json.loads(cli("ingest three.jsonl --json").out)

    assert (report["traces_added"], report["duplicates"]) == (1, 2)
    assert "3 duplicate traces added no vote" in cli("ingest three.jsonl").prose


def test_their_own_ids_tell_them_apart_in_any_grouping_and_in_a_copy(store):
    assert [sent(store, id) for id in ("c", 1, "b")] == [(1, 0)] * 3
    assert [sent(store, "b"), sent(store, "1", "c", "b"), sent(store, None)] == [
        (0, 1),
        (0, 3),
        (0, 1),
    ]
    assert (store.show("q").revision, store.show("q").traces_scored) == (3, 3)
    assert sent(store, "a", "b", "d") == (2, 1)

    [line] = store.export()
    assert store.ingest(line).skipped == 1
    store.ingest(line, collection="copy")
    assert next(store.export(collection="copy"))["traces"] == line["traces"]
    assert store.check().ok


def test_a_file_that_gains_ids_is_not_doubled(store):
    sent(store, None, None)

    assert [sent(store, id) for id in "abc"] == [(0, 1), (0, 1), (1, 0)]
    assert sorted(t["id"] for t in next(store.export())["traces"]) == [*"abc"]


def test_a_deleted_sample_leaves_the_others_their_ids(store):
    sent(store, "a", "b", "c")
    store.delete_trace("q", next(store.export())["traces"][0]["trace_hash"])

    assert (sent(store, "c"), sent(store, "d")) == ((0, 1), (1, 0))


def test_tables_repeat_each_other_unless_their_traces_have_ids(store, tmp_path):
    def files(column):
        rows = (
            [["id", "question", "model", "text", column], [column, "?", "m", "No.", n]]
            for n in "12"
        )
        return [write_csv(tmp_path / f"{column}{n}.csv", *each) for n, each in enumerate(rows)]

    plain, told_apart = (store.ingest(*files(name), wait=False) for name in ("run", "Trace ID"))

    assert (plain.traces_added, plain.duplicates) == (1, 1)
    assert (told_apart.traces_added, told_apart.duplicates) == (2, 0)
    assert store.estimate_ingest(*files("Trace ID")).read.traces == 2


def test_the_api_says_how_many_were_duplicates(cypher):
    with serving() as api:
        replies = [api.post("/v1/questions", json=question(SAMPLE | {"id": "a"}))]
        for id in "ab":
            replies.append(api.post(path("q", "/traces"), json={"traces": [SAMPLE | {"id": id}]}))

    counts = [(reply.json()["traces_added"], reply.json()["duplicates"]) for reply in replies]
    assert counts == [(1, 0), (0, 1), (1, 0)]
