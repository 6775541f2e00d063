"""Damaged text, logs, rows of traces and doubtful gold answers, all the way into the store."""

import json
import sys

import pytest

from tests.support.builders import parsed, question, trace, write_lines
from tests.support.files import votes
from tests.support.serving import path, problem, serving
from tests.unit.formats import test_logs
from tests.unit.formats.test_damage import HALF, MENDED
from tests.unit.formats.test_gold import GROUPS, ways_out
from tests.unit.formats.test_trace_rows import ROW, WHOLE

if sys.version_info >= (3, 14):
    pass
else:
    pass

LATEX = question(
    {"model": "m1", "text": "Half of six is \frac{1}{2} \times 6. The answer is \boxed{3}."},
    {"model": "m2", "text": "Half of six is three. Answer: 3"},
)


def test_the_api_mends_and_warns_too(cypher):
    line = question({"model": "M1", "text": HALF}, *LATEX["traces"])
    with serving() as api:
        reply = api.post(
            "/v1/questions", content=json.dumps(line), headers={"content-type": "application/json"}
        )
        stored = api.get(path("q", "/traces")).json()["items"]

    latex, names = reply.json()["warnings"]
    assert (stored[0]["text"], "\\boxed" in latex, "'M1' and 'm1'" in names) == (MENDED, True, True)


def test_unescaped_latex_gets_a_warning_and_its_verdict_is_read_as_it_was_meant(cli):
    write_lines("latex.jsonl", LATEX, LATEX | {"id": "r"})

    run = cli("ingest latex.jsonl --no-wait")

    warning = " ".join(run.err.split())
    assert "line 1: control characters stand where LaTeX had \\frac, \\times, \\boxed." in warning
    assert (run.status, "2 such questions" in warning) == (0, True)
    assert votes(parsed(LATEX)) == [("m1", "3"), ("m2", "3")]


def test_model_names_that_differ_only_in_case_get_a_warning_across_runs(store):
    def warnings(id, model):
        return store.ingest(question({"model": model, "text": "t"}, id=id), wait=False).warnings

    assert not warnings("a", "GPT-4")
    assert "'GPT-4' and 'gpt-4' differ only in case" in warnings("b", "gpt-4")[0]
    assert not warnings("c", "other")


@pytest.mark.parametrize(("gold", "key"), [("B", "B"), ("b", "C")])
def test_one_that_is_stored_keeps_its_meaning_in_an_export(store, cypher, gold, key):
    store.ingest(question(trace("C", "f; c < f"), choices=GROUPS, gold=f"({key})"))
    cypher("MATCH (q:Question) SET q.gold = $gold", gold=gold)

    [line] = store.export()

    assert parsed({name: line[name] for name in ("question", "choices", "gold")}).gold_key == key
    assert parsed(line | {"gold": gold}).gold_key == key


def test_the_api_refuses_it(cypher):
    with serving() as api:
        refusal = problem(api.post("/v1/questions", json=question(choices=GROUPS, gold="B")))

    assert (refusal[:3], ways_out(refusal)) == ("422", ["(B)", "(C)"])


def test_a_later_log_adds_its_traces_to_the_stored_question(tmp_path, cli, cypher):
    for model in ("lab/a", "lab/b"):
        log = test_logs.header(model) | {"samples": [test_logs.sample()]}
        (tmp_path / "log.json").write_text(json.dumps(log))
        cli("ingest log.json")
    rows = cypher("MATCH (q:Question) RETURN count(q) AS questions")
    models = cypher("MATCH (t:Trace) RETURN t.model AS model ORDER BY model")
    assert (rows, models) == ([{"questions": 1}], [{"model": "lab/a"}, {"model": "lab/b"}])


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ({"question": "Q?", "response": "r"}, "'response' is kept as metadata, and is no trace"),
        ({"question": "Q?", "model": "m", "reply": "r"}, "To make it one, add a `text`"),
        (WHOLE | {"model": "m", "response": "r"}, "put them in `traces`"),
    ],
)
def test_what_may_be_a_trace_and_is_not_read_as_one_gets_a_warning(store, line, warning):
    [found] = store.estimate_ingest(line).warnings

    assert warning in found


def test_the_api_takes_a_row(cypher):
    with serving() as api:
        assert api.post("/v1/questions", json=ROW).json()["traces_added"] == 1
        assert "422" in problem(api.post("/v1/questions", json=ROW | {"answer": "1"}))
