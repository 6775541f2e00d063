"""The paper's Tables 2 and 3, and the recipe that reruns them all, on a scripted server."""

import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from reasoning_consensus.evaluation import paper, trials
from reasoning_consensus.evaluation.paper import published
from reasoning_consensus.evaluation.trials import DrawnProofs
from reasoning_consensus.ingest import roster
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.records.weightings import FEWEST
from tests.support.builders import derived, question, trace, write_lines
from tests.support.scripted import error


def five_proofs(id="q", **fields):
    """The higher a fact's number, the more traces hold it, and the more its proof scores."""
    traces = [trace("X", f"f{n}; x < f{n}", model="big") for n in range(1, 6) for _ in range(n)]
    return question(*traces, trace("Y", "g; y < g", model="small"), id=id, **fields)


def by_merit(seen):
    facts = re.findall(r"Claim f(\d)", seen.prompt)
    ranking = sorted(range(1, len(facts) + 1), key=lambda place: facts[place - 1], reverse=True)
    return {"better": ranking[0]} if len(facts) == 2 else {"ranking": ranking}


def by_place(seen):
    return {"better": 1} if "better" in seen.schema["properties"] else {"ranking": [1, 2, 3, 4, 5]}


@pytest.fixture
def judged(cli, store, llm):
    store.ingest(five_proofs(gold="X"))
    llm.script = by_merit
    table = f'model = "critic"\nendpoint = "{llm.url}"\nretries = 0'
    Path("consensus.toml").write_text(f"[quality_judge]\n{table}\n")
    return lambda line: cli(f"eval {line} --collection default --seeds 1,2")


def simple(run):
    return json.loads(run.out)["weightings"]["simple"]


def test_rho_shares_tied_ranks():
    assert trials.spearman([1, 2, 3, 4, 5], [2, 1, 4, 3, 50]) == pytest.approx(0.8)
    assert trials.spearman([1, 1, 2], [1, 2, 3]) == pytest.approx(3**0.5 / 2)


def test_each_proof_stands_once_in_each_place():
    trial = trials.ranking_trial(DrawnProofs(derived(five_proofs())), Random(0))

    assert len({argument.text for argument in trial.arguments}) == 5
    assert [sorted(place) for place in zip(*trial.orders, strict=True)] == [[0, 1, 2, 3, 4]] * 5


def test_a_rival_proof_is_of_the_majority_and_about_as_long():
    def pair(*traces):
        line = question(*traces, weighting={"name": "w", "priors": {"big": 9}})
        return trials.winrate_trial(DrawnProofs(derived(line)), Random(0))

    ours = trace("X", "f; x < f", model="big")
    long, short = trace("Y", "a; b < a; c < b; y < c"), trace("Y", "g; y < g")

    assert pair(ours, long, short).shown((1,)) == (
        '1. Fact: "Claim g."\n2. Conclusion from 1: "Claim y."\nAnswer: "Y"',
    )
    assert pair(ours, long, long) == trials.UNMATCHED
    assert pair(ours) == trials.NO_ALTERNATIVE


def test_ranking_is_stored_reused_and_erased(judged, store, llm, cypher):
    store.ingest(five_proofs("twin", gold="X", context="c"), question(trace("X", "x"), id="bare"))

    run = judged("ranking --calibration 1 --plot rho.svg")

    assert run.status == 0
    assert "simple 1.000 ± 0.000 2 2 0" in run.prose
    assert "accuracy 1.000 ± 0.000" in run.prose
    assert "2 left out: fewer than 5 proofs" in run.prose
    assert "judged by critic" in Path("rho.svg").read_text()
    assert {seen.model for seen in llm.seen} == {"critic"}
    assert len(llm.seen) == len(cypher("MATCH (:Question)-->(a:Assessment) RETURN a")) == 10
    again = json.loads(judged("ranking --calibration 1 --json").out)
    assert (again["reused"], again["costs"], len(llm.seen)) == (10, [], 10)
    assert store.show("q").revision == 1
    store.delete(collection="default")
    assert not cypher("MATCH (a:Assessment) RETURN a")


def test_winrate_asks_in_both_orders_and_a_liking_for_a_place_is_a_tie(judged, llm):
    found = simple(judged("winrate --json"))
    assert (found["mean"], found["scored"], found["steps"]) == (1, 2, [2, 2])
    shown = {tuple(re.findall(r"Claim f(\d)", seen.prompt)) for seen in llm.seen}
    assert shown == {pair[::-1] for pair in shown}
    assert all("5" in pair for pair in shown)

    llm.script = by_place
    for experiment in ("winrate", "ranking"):
        found = simple(judged(f"{experiment} --quality-judge lazy --endpoint {llm.url} --json"))
        assert (found["mean"], found["left_out"]) == (None, {trials.TIE: 2})


def test_an_unreadable_reply_is_unscored_until_retried(judged, llm):
    llm.script = lambda _: {"ranking": [1, 1, 2, 3, 4]}
    run = judged("ranking")
    assert "2 unscored: 'ranking' does not name each" in run.prose
    assert "--retry" in run.prose

    llm.script = by_merit
    assert simple(judged("ranking --json"))["mean"] is None
    assert simple(judged("ranking --retry --json"))["mean"] == pytest.approx(1)


def test_a_run_that_lacks_replies_says_so_and_resumes(judged, llm):
    llm.script = lambda _: error(401, "Bad key")
    assert judged("ranking").status == 1

    llm.script = by_merit
    Path("consensus.toml").write_text(Path("consensus.toml").read_text() + "concurrency = 1\n")
    run = judged("ranking --budget 1")
    assert run.status == 1
    assert "These figures are partial" in run.prose
    assert simple(judged("ranking --json"))["scored"] == 2


def test_the_merge_judge_never_stands_in(cli, llm):
    Path("consensus.toml").write_text(f'[judge]\nmodel = "m"\nendpoint = "{llm.url}"\n')

    run = cli("eval ranking --collection default")

    assert (run.status, llm.seen) == (2, [])
    assert "[quality_judge]" in run.err


def test_diversity_is_the_mean_distance_of_correct_traces(cli, store):
    texts = ["The roof leaks.", "Rain comes in.", "The lease says so."]
    traces = [trace("X", "x", model="a", text=text) for text in texts[:2]]
    traces += [trace("X", "x", "b", texts[2]), trace("Y", "y", "b"), trace("Y", "y", "c")]
    store.ingest(question(*traces[:4], gold="X"), question(traces[4], id="lone", gold="X"))

    report = json.loads(cli("eval diversity --collection default --samples 2 --json").out)
    run = cli("eval diversity --collection default --samples 4 --plot d.png")

    units = [v / np.linalg.norm(v) for v in map(roster.Embedder(DEFAULT_EMBEDDER).embed_one, texts)]
    apart = [1 - float(units[a] @ units[b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    assert report["models"]["a"]["diversity"] == pytest.approx(apart[0], abs=1e-4)
    assert (report["models"]["b"]["diversity"], report["models"]["b"]["correct"]) == (None, 1)
    assert f"mixed {np.mean(apart):.3f} 1 of 1 3.0" in run.prose
    assert "c: at most 1 for a question" in run.prose
    assert Path("d.png").read_bytes().startswith(b"\x89PNG")


def test_the_published_figures_print_with_no_run(cli):
    run = cli("eval paper")

    assert "1a accuracy accuracy 0.5960 ± 0.0074" in run.prose
    assert "2b win rate simple 0.464 ± 0.026" in run.prose
    assert "3 diversity mixed 0.164 ± 0.064" in run.prose
    assert "Add --preset paper" in cli("eval paper --folio f.jsonl").err


def test_the_recipe_puts_our_figures_beside_the_published(cli, llm, monkeypatch):
    generators = [*published().diversity.keys() - {"mixed"}]
    roles = [("[[generators]]\nsamples = 1", name) for name in generators]
    roles.append(("[quality_judge]", "critic"))
    tables = (f'{role}\nmodel = "{name}"\nendpoint = "{llm.url}"\n' for role, name in roles)
    Path("consensus.toml").write_text("".join(tables))
    monkeypatch.delitem(paper.POOLS, "strong")  # for time's sake: it differs only in its model
    monkeypatch.setitem(paper.POOLS["weak"], "samples", 1)
    rows = [{"premises": "P.", "conclusion": f"C{n}.", "label": "True"} for n in range(FEWEST + 1)]
    write_lines("folio.jsonl", *rows)
    llm.script = lambda seen: f"Answer: {'B' if 'Llama' in seen.model else 'A'}"
    command = f"eval paper --folio folio.jsonl --seeds 1 --calibration {FEWEST}"
    assert "lower --calibration" in cli("eval paper --folio folio.jsonl").err
    assert not llm.seen

    report = json.loads(cli(f"{command} --json").out)

    figures = {(f["block"], f["row"]): (f["published"], f["ours"]) for f in report["figures"]}
    assert figures["mixed", "majority"] == ([0.6405, 0.0122], [1, 0])
    assert figures["weak", "majority"] == ([0.5464, 0.0136], [0, 0])
    assert figures["ranking", "simple"] == ([0.333, 0.021], None)
    assert "paper-folio-mixed has 1 test questions, the paper 153." in report["notes"]
    asked = len(llm.seen)
    assert (cli(f"{command} --plot p.pdf").status, len(llm.seen)) == (0, asked)
    assert Path("p.pdf").read_bytes().startswith(b"%PDF")
