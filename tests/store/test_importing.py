"""Other formats and metadata, all the way into the graph."""

import json
from itertools import pairwise

from reasoning_consensus import Consensus
from tests.support.builders import question, trace, write_lines
from tests.support.files import write_csv
from tests.support.players import panel, play

FLAT = """
MATCH (n:$($label))
UNWIND [key IN keys(n) WHERE key STARTS WITH 'meta_'] AS key
RETURN key, n[key] AS value
"""


def flat(cypher, label):
    return {row["key"]: row["value"] for row in cypher(FLAT, label=label)}


def test_a_dry_run_shows_what_is_understood_and_stores_nothing(cli, cypher):
    rows = [["Frage", "A", "B", "Output", "Area"], ["Q?", "x", "y", "Answer: B", "tax"]]
    write_csv("t.csv", *rows, ["Q?", "x", "y", "Hm."], ["", "x", "y", "Answer: A"])
    command = "ingest t.csv --map question=Frage --trace-model m --dry-run"

    run = cli(command)

    for shown in (
        "t.csv: csv Frage -> question",
        "Read 1 question (0 with a gold answer) and 2 traces m: 2 traces, 1 verdict not found",
        "1 bad line",
    ):
        assert shown in run.prose
    assert (run.status, "t.csv, line 4, Frage: is blank" in run.err) == (2, True)
    assert json.loads(cli(f"{command} --json").out)["read"]["models"] == {"m": 2}
    assert cypher("MATCH (q:Question) RETURN q") == []


def test_a_dry_run_sees_an_id_that_two_lines_claim(store):
    estimate = store.estimate_ingest(question(), question(question="Another?"))

    assert [(bad.line, bad.field) for bad in estimate.bad_lines] == [(2, "id")]


def test_a_benchmarks_template_holds_unless_the_user_names_another(cypher, llm, tmp_path):
    llm.script = play
    story = {"context": "It leaks.", "questions": [{"question": "Who?", "choices": ["Al", "Bo"]}]}
    path = write_lines(tmp_path / "musr.json", [story])

    for collection, template in (("own", None), ("named", "statute"), ("named", None)):
        with Consensus(**panel(llm), template=template) as store:
            assert not store.ingest(path, collection=collection).failed

    assert cypher("MATCH (q:Question) RETURN q.template AS t ORDER BY q.collection") == [
        {"t": "statute"},
        {"t": "narrative"},
    ]
    assert any(seen.prompt.startswith("The story:\nIt leaks.") for seen in llm.seen)


def test_metadata_is_exported_whole_and_its_flat_fields_follow_each_ingest(store, cypher):
    deep = json.loads("[" * 190 + "]" * 190)
    given = {"Due Date": "May", "status": 3, "tags": ["a"], "metadata": {"area": "tax", "x": {}}}
    given |= {"mixed": [1, "a"], "huge": 2**70, "deep": deep, "none": None, "sizes": [1, 2.5]}
    store.ingest(question(trace("X", "f; x < f") | {"uid": True, "t": 0.5}, **given))

    [line] = store.export()
    assert ({name: line[name] for name in given}, line["result"]["status"]) == (given, "done")
    kept = {"meta_due_date": "May", "meta_tags": ["a"], "meta_sizes": [1, 2.5]}
    assert flat(cypher, "Question") == kept | {"meta_status": 3, "meta_area": "tax"}
    assert flat(cypher, "Trace") == {"meta_uid": True, "meta_t": 0.5}

    store.ingest(question(trace("X", "f; x < f") | {"t": {}}, status=4, metadata={}))

    assert flat(cypher, "Question") == kept | {"meta_status": 4}
    assert flat(cypher, "Trace") == {"meta_uid": True}


def test_a_long_question_and_a_long_chain_come_through_a_table(store, tmp_path):
    names = [f"s{n}" for n in range(2_000)]
    chain = trace("X", "; ".join([names[0], *(f"{b} < {a}" for a, b in pairwise(names))]))
    for step in chain["dag"]["nodes"]:
        step["text"] = "It follows."  # one text to embed; their clusters keep the claims apart
    row = ["Is it so? " * 900 + "Well?", "m", chain["text"], "X", json.dumps(chain["dag"])]

    store.ingest(write_csv(tmp_path / "t", ["question", "model", "text", "verdict", "dag"], row))

    [line] = store.export()
    assert (line["question"], line["result"]["answer"]) == (row[0], "X")
    assert len(line["result"]["answers"][0]["strongest_proof"]["claims"]) >= 2_000
