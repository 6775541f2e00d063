"""`eval panel`, on recorded traces and on sampled ones."""

import json
from pathlib import Path

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.evaluation.panel import halves
from tests.support.builders import question, trace
from tests.support.players import panel, play, repairs


@pytest.fixture(autouse=True)
def four_questions_do(monkeypatch):
    monkeypatch.setattr(halves, "_LEAST", 4)


def recorded(id, **fields):
    answers = {"[red]dear": "X", "cheap": "X", "poor": "Y"}
    traces = (trace(a, a, model=model, text=a * 400) for model, a in answers.items())
    return question(*traces, id=str(id), **fields)


def test_recorded_traces_are_priced_by_the_flag_and_the_settings(cli, store, llm):
    store.ingest(*(recorded(n, gold="X") for n in range(4)), recorded("ungraded"))
    table = f'model = "cheap"\nendpoint = "{llm.url}"\ninput_price = 0\noutput_price = 1'
    Path("consensus.toml").write_text(f"[[generators]]\n{table}\n")
    line = "eval panel --collection default --price [red]dear=0,9"

    assert "With no price for poor, cost goes by tokens." in cli(line).prose
    told = cli(f"{line} --price poor=0,0 --plot panel.png").prose

    assert "of the best: cheap. For 10% of the full panel's cost, it gets 100.0% right" in told
    assert "[red]dear 4 1.0 $0.90 100.0" in told
    assert "Left out: 1 question with no gold answer." in told
    assert Path("panel.png").read_bytes().startswith(b"\x89PNG")
    assert not llm.seen


def test_sampled_traces_cost_what_was_stored_and_need_no_gold(cli, llm):
    llm.script = play
    with Consensus(**panel(llm, samples=1, input_price=10, output_price=100)) as live:
        spent = sum(cost.dollars for cost in live.ingest(*map(repairs, "abcd")).costs)

    report = json.loads(cli("eval panel --collection default --json").out)

    assert report["full"]["dollars"] == pytest.approx(spent / 4)
    assert report["processors"] == ["extractor", "judge"]
    assert "measures agreement with the full panel" in cli("eval panel --collection default").prose
