"""Open-ended questions in the store."""

import json

from reasoning_consensus import Consensus
from tests.support.builders import trace, write_lines
from tests.support.players import numbered, panel, play, role
from tests.support.serving import path, serving, settled
from tests.unit.verdicts.test_open_ended import ASKED, CHARGE, NO_CHARGE, TEXTS, line

BUSES = "Invest in the bus network"


def support(result):
    return [(answer.label, answer.traces) for answer in result.answers]


def test_positions_come_with_proofs_and_models_and_survive_an_export(cli, store, cypher):
    write_lines("q.jsonl", line(top_k=2))
    assert cli("ingest q.jsonl").status == 0

    result, shown = store.show("q"), cli("show q").prose
    assert support(result) == [(CHARGE, 3), (BUSES, 2), (NO_CHARGE, 1)]
    assert (result.open_ended, result.positions) == (True, [CHARGE, BUSES])
    assert result.answers[1].models == {"a": 1, "b": 1}
    assert f"Other positions {BUSES} 33% of the vote" in shown
    assert f"With less support: {NO_CHARGE}" in shown
    assert "[2] Buses carry more people." in cli("show q --full").prose
    agreeing = "MATCH (t:Trace)-->(q:Question) WHERE t.verdict_key = q.answer_key RETURN t.model"
    assert len(cypher(agreeing)) == 3
    assert store.ingest("q.jsonl").skipped == 1

    [exported] = store.export("q")
    assert store.ingest(exported).skipped == 1
    store.delete("q")
    store.ingest(exported, line(*reversed(TEXTS), top_k=2, collection="reversed"))
    assert [*store.export(collection="default")] == [exported]
    assert next(store.export(collection="reversed"))["result"] == exported["result"]


def test_late_traces_join_their_position_over_the_api(cypher):
    with serving() as api:
        for texts in (TEXTS[-1:], TEXTS[2:4]):  # the first has no verdict, and settles nothing
            settled(api, api.post("/v1/questions", json=line(*texts)))
        settled(api, api.post(path("q", "/traces"), json={"traces": line(*TEXTS[4:6])["traces"]}))

        assert api.get(path("q", "/consensus")).json()["positions"][0] == BUSES
        answers = api.get(path("q", "/consensus")).json()["answers"]
        assert [answer["traces"] for answer in answers] == [2, 1, 1]


def test_spellings_of_a_number_are_one_answer_either_way(store):
    texts = [f"Answer: {value}" for value in ("1,000", "$1000.00", "1000", "100")]
    for open_ended in (False, True):
        store.ingest(line(*texts, question="What does it cost?", open_ended=open_ended))

        result = store.show("q")
        assert (result.open_ended, support(result)) == (open_ended, [("1000", 3), ("100", 1)])


def test_the_owner_can_change_how_verdicts_are_compared(store):
    texts = ["Answer: Buses, because they are cheap.", "Answer: Buses, because they are full."]
    store.ingest(line(*texts, gold="Buses", open_ended=True))
    assert next(store.list()).outcome is None

    store.ingest(line(*texts, open_ended=False))

    assert support(store.show("q")) == [("Buses", 2)]
    assert next(store.list()).outcome == "right"
    assert store.ingest(line(*texts)).skipped == 1
    [bad] = store.ingest(line(id="other", open_ended=True, choices=["A", "B"])).bad_lines
    assert bad.field == "choices"


def test_an_auditor_joins_splits_and_rejects_positions(store):
    traces = [trace(CHARGE, "f; x < f"), trace("Price the roads", "g; y < g")]
    traces += [trace(BUSES, "h; z < h", model=model) for model in "ab"]
    store.ingest({"id": "q", "question": ASKED, "traces": traces})

    def override(action, **fields):
        store.audit.override("q", {"action": action, "reason": "So it reads.", **fields})
        return store.show("q")

    assert support(override("join", claims=["x", "y"])) == [("Price the roads", 2), (BUSES, 2)]
    assert override("reject_claim", claim="h").positions == ["Price the roads"]
    own = next(t for t in store.audit.traces("q") if t.model == "a")
    parted = override("split", claim="z", steps=[{"trace": own.id, "step": "z"}])
    assert {answer.label for answer in parted.answers if answer.barred} == {BUSES, f"{BUSES} (2)"}
    [exported] = store.export("q")
    store.ingest(exported, collection="copy")
    assert store.show("q", collection="copy").answers == parted.answers


def test_an_asked_question_keeps_opposites_apart_whatever_the_judge_says(cli, llm):
    said = {"big": CHARGE, "small": "Charge drivers, but only downtown", "late": NO_CHARGE}

    def script(seen):
        if role(seen) == "sample":
            return f"Road space is free.\nAnswer: {said[seen.model]}."
        if role(seen) == "judge":
            return {"groups": [list(range(1, len(numbered(seen.prompt)) + 1))]}
        return play(seen)

    llm.script = script
    with Consensus(**panel(llm, *said, samples=1)) as store:
        result = store.ask(ASKED, id="q")
    with Consensus(extractor="builtin", judge="builtin") as store:
        assert store.redo("q").done == 1
        assert store.show("q").traces_scored == 3
        assert store.check().ok

    assert result.open_ended
    assert result.traces_scored == 3
    assert not any({"big", "late"} <= answer.models.keys() for answer in result.answers)
    assert NO_CHARGE in "".join(seen.prompt for seen in llm.seen if role(seen) == "judge")

    llm.seen.clear()
    models = f"--model big --model small --samples 1 --judge big --endpoint {llm.url}"
    asked = json.loads(cli(f"ask 'Cars?' --open-ended {models} --json").out)
    assert [answer["models"] for answer in asked["answers"]] == [{"big": 1, "small": 1}]
    assert "your position, in one sentence" in llm.seen[0].prompt
