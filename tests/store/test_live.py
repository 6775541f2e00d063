"""The whole pipeline with language models, on a scripted server."""

import json
import os
import signal
import threading
from pathlib import Path

import pytest

from reasoning_consensus import Consensus, InputError, ServiceError
from reasoning_consensus.ingest.work import runner
from tests.support.builders import question, stating, trace, write_lines
from tests.support.fake_vllm import FakeVllm
from tests.support.players import WORDINGS, panel, play, repairs, role, roles, spoiled
from tests.support.scripted import ScriptedServer, error, says

pytestmark = pytest.mark.usefixtures("cypher")


@pytest.fixture(autouse=True)
def playing(llm):
    llm.script = play


def ingest(models, *lines, **options):
    with Consensus(**models) as store:
        return store.ingest(*lines or [repairs()], **options)


def attested(result):
    return sorted((claim.type, claim.traces) for claim in result.claims)


def test_ask_samples_extracts_merges_and_prints(cli, llm, cypher):
    Path("lease.txt").write_text("\ufeffThe landlord keeps the roof.\r\nNo more.\r\n")
    ask = (
        f"ask 'Who pays?' --choice Landlord --choice Tenant --context lease.txt --samples 2 "
        f"--model big --model small --extractor big --judge big --endpoint {llm.url}"
    )

    run = cli(ask)

    assert run.status == 0
    assert "Answer A: Landlord" in run.prose
    assert "4/4 traces, not found in the question" in run.prose
    assert "sample big 2 200 20" in run.prose
    assert "extract big 4 400 40" in run.prose
    samples = [seen for seen in llm.seen if role(seen) == "sample"]
    assert samples[0].prompt.startswith("The landlord keeps the roof.\nNo more.\n\nQuestion: Who")
    assert len({seen.body["seed"] for seen in samples}) == 4
    assert {(role(seen), seen.body["temperature"]) for seen in llm.seen} == {
        ("sample", 0.6),
        ("extract", 0.3),
        ("judge", 0.3),
    }
    spans = (
        "MATCH (t:Trace)-[:HAS_STEP]->(s) RETURN t.text AS trace, s.span AS span, s.text AS text"
    )
    assert all(row["trace"][slice(*row["span"])] == row["text"] for row in cypher(spans))

    asked, again = len(llm.seen), json.loads(cli(f"{ask} --json").out)
    assert (again["answer"], again["report"]["skipped"], len(llm.seen)) == ("A", 1, asked)
    costs = json.loads(cli("status --json").out)["costs"]
    assert sum(cost["requests"] for cost in costs) == asked


def test_a_new_model_or_more_samples_cost_only_the_new_work(store, llm):
    ingest(panel(llm))
    llm.seen.clear()

    assert ingest(panel(llm, samples=3)).traces_added == 2
    assert roles(llm) == {"sample": 2, "extract": 2}  # their wordings are known
    llm.seen.clear()

    ingest(panel(llm, "big", "small", "late", samples=1))
    assert (roles(llm)["sample"], roles(llm)["extract"]) == (1, 1)
    judged = [seen.prompt for seen in llm.seen if role(seen) == "judge"]
    assert judged
    assert all("has a leak" in prompt or "is bound to" in prompt for prompt in judged)
    assert attested(store.show("q")) == [
        (t, 7) for t in ("Answer", "Conclusion", "Fact", "Reasoning")
    ]


def test_recorded_traces_are_not_added_to(store, llm):
    ingest(panel(llm), question({"model": "m", "text": "It rained. The answer is 4."}))

    assert roles(llm) == {"extract": 1}


def test_an_export_gives_the_same_result_and_the_same_samples_with_no_request(store, llm):
    ingest(panel(llm))
    [line] = store.export()
    store.delete("q")
    llm.seen.clear()

    report = ingest(panel(llm), line)

    assert (list(store.export()), report.unknown_fields) == ([line], [])
    assert (ingest(panel(llm)).skipped, llm.seen) == (1, [])


def test_deleting_leaves_no_verdict_and_no_cost(store, llm, cypher):
    ingest(panel(llm))
    labels = """MATCH (n:!ConsensusChange) UNWIND labels(n) AS label
        RETURN collect(DISTINCT label) AS labels"""
    assert {"Judgement", "Cost"} <= set(cypher(labels)[0]["labels"])

    store.delete("q")

    assert cypher(labels) == [{"labels": ["ConsensusSchema"]}]


def test_one_endpoint_is_kept_full_across_questions_and_no_fuller(llm):
    full = threading.Barrier(6, timeout=60)  # more than one question's requests
    llm.script = spoiled("sample", lambda seen: (full.wait(), says("No idea."))[1])

    report = ingest(panel(llm, samples=1, concurrency=6), *map(repairs, "abcdefghi"))

    assert (report.done, report.partial, llm.most_in_flight) == (9, 0, 6)


def test_endpoints_work_side_by_side_and_each_gets_only_its_own_key(llm, monkeypatch, cypher):
    monkeypatch.setenv("OWN_KEY", " s3cret-key\n")
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    both = threading.Barrier(2, timeout=60)
    llm.script = lambda seen: (both.wait(), says("No idea."))[1]

    with ScriptedServer(llm.script) as other:
        [keyed] = panel(other, "small", samples=1, api_key_env="OWN_KEY")["generators"]
        [open_] = panel(llm, "big", samples=1)["generators"]
        assert ingest({"generators": [keyed, open_]}).partial == 0

    assert other.seen[0].headers["authorization"] == "Bearer s3cret-key"
    assert "authorization" not in llm.seen[0].headers
    assert "ambient" not in repr([llm.seen, other.seen])
    stored = repr(cypher("MATCH (n) RETURN properties(n) AS n"))
    assert "s3cret" not in stored
    assert "127.0.0.1" not in stored


def test_a_budget_stops_a_run_that_then_resumes_to_the_same_result(store, llm):
    lines = [repairs("a"), repairs("b")]
    whole = ingest(panel(llm), *lines)
    undisturbed = [store.show(id).as_result() for id in "ab"]
    store.delete("a", "b")
    llm.seen.clear()

    reports = [ingest(panel(llm), *lines, budget=300)]
    while reports[-1].pending:
        reports.append(ingest(panel(llm), *lines, budget=300))

    assert reports[0].pending == 2
    assert max(sum(cost.tokens for cost in report.costs) for report in reports) == 330
    assert len(llm.seen) == sum(cost.requests for cost in whole.costs)
    assert [store.show(id).as_result() for id in "ab"] == undisturbed


def test_a_spent_budget_is_said_and_other_work_goes_on(cli, llm):
    write_lines("f.jsonl", repairs(), question(stating("It rained."), id="recorded"))

    run = cli(f"ingest f.jsonl --model big --endpoint {llm.url} --budget 1")

    assert (run.status, len(llm.seen)) == (1, 1)
    assert "1 done, 0 skipped (already stored), 1 pending" in run.prose
    assert "budget is spent. Run the same command again" in run.prose


def test_a_dry_run_asks_and_stores_nothing_and_counts_only_new_work(store, llm):
    with Consensus(**panel(llm)) as models:
        first = models.estimate_ingest(repairs(), repairs(), {"id": "bad"})
        assert (llm.seen, list(store.list())) == ([], [])
        models.ingest(repairs())
        assert models.estimate_ingest(repairs()).costs == []
    with Consensus(**panel(llm, samples=5)) as models:
        later = models.estimate_ingest(repairs())

    assert (first.questions, len(first.bad_lines), first.measured) == (1, 1, False)
    assert [(c.stage, c.requests) for c in first.costs[:3]] == [("sample", 2)] * 2 + [
        ("extract", 4)
    ]
    assert first.costs[3].stage == "merge"
    assert first.seconds > 0
    assert [(c.requests, c.completion_tokens) for c in later.costs[:3]] == [
        (3, 30),
        (3, 30),
        (6, 60),
    ]
    assert later.measured


def test_the_command_line_prints_a_dry_run(cli, llm):
    run = cli(f"ask 'Why?' --model big --endpoint {llm.url} --dry-run")

    assert (run.status, llm.seen) == (0, [])
    assert "sample big 5" in run.prose


def recorded():
    traces = [{"model": name, "text": f"{text}\nAnswer: A"} for name, text in WORDINGS.items()]
    return repairs() | {"traces": traces}


def test_stored_questions_are_redone_once_by_a_better_extractor_and_judge(store, llm, cypher):
    store.ingest(recorded())
    before = store.show("q")
    assert ingest(panel(llm), recorded()).outdated == 1

    with Consensus(**panel(llm)) as better:
        assert better.estimate_redo("q").costs[0].requests == 3
        assert llm.seen == []
        assert better.redo(collection="default").done == 1
        again = better.redo("q")
        assert (again.skipped, again.costs) == (1, [])

    after = store.show("q")
    assert after.cause == "extracted by extractor (extract-2), judged by judge (judge-2)"
    assert {traces for _, traces in attested(after)} == {3}
    assert cypher("MATCH (q:Question) RETURN q.min_similarity AS cosine") == [{"cosine": 0.45}]
    assert store.show("q", revision=1).claims == before.claims != after.claims
    kept = "MATCH (e:Extraction) RETURN e.extractor AS by, e.current AS current, count(e) AS n"
    assert {tuple(row.values()) for row in cypher(kept)} == {
        ("rules-3", False, 3),
        ("extractor (extract-2)", True, 3),
    }


def test_going_back_to_earlier_models_reuses_their_work(store, llm):
    extractor, judge = panel(llm)["extractor"], panel(llm)["judge"]
    ingest(panel(llm), recorded())
    judged = store.show("q").claims

    pairwise = judge | {"strategy": "pairwise"}
    for others in ((extractor, pairwise), ("builtin", "builtin"), (extractor, judge)):
        llm.seen.clear()
        with Consensus(extractor=others[0], judge=others[1]) as models:
            assert models.redo("q").done == 1

    assert (store.show("q").claims, set(roles(llm))) == (judged, {"probe"})


def test_a_redo_by_a_mistyped_model_changes_nothing(store, llm):
    store.ingest(recorded())
    before = list(store.export())
    llm.script = lambda _: error(404, "No such model.")

    with (
        Consensus(extractor="typo", endpoint=llm.url) as mistyped,
        pytest.raises(ServiceError, match=r"(?s)No such model.*Nothing was changed"),
    ):
        mistyped.redo("q")

    assert list(store.export()) == before


def test_a_budget_lets_failing_work_get_further_with_every_run(store, llm):
    store.ingest(recorded(), recorded() | {"id": "r"})
    llm.script = spoiled("extract", lambda _: {"steps": [], "conclusion": {}})

    with Consensus(extractor=panel(llm)["extractor"]) as weak:
        pending = [weak.redo("q", "r", budget=1).pending for _ in range(6)]

    assert (pending[0], pending[-1], roles(llm)["extract"]) == (2, 0, 2 * 6)


def test_what_the_input_gave_is_redone_only_on_request(store, llm):
    store.ingest(question(trace("X", "f; x < f", text="The roof leaks. So X.")))

    with Consensus(**panel(llm)) as better:
        assert better.redo("q").skipped == 1
        assert better.redo("q", given=True).done == 1
    with pytest.raises(InputError, match="--extractor or --judge"):
        store.redo("q")

    assert "The roof leaks." in [claim.text for claim in store.show("q").claims]


def test_a_late_trace_is_not_quietly_handed_to_the_builtin_models(store, llm):
    ingest(panel(llm))

    [failure] = store.ingest(recorded()).failures

    assert "names 'extractor', which is not configured" in failure.error
    assert ingest({"extractor": "builtin", "judge": "builtin"}, recorded()).done == 1


def managed(tmp_path, monkeypatch, *generators, script="tests.support.players.play"):
    vllm = FakeVllm(tmp_path, script)
    monkeypatch.setenv("CONSENSUS_VLLM", str(vllm.path))
    big = {"model": "big", "managed": True}
    tables = [big | {"model": name, "samples": 1} for name in generators]
    return vllm, {"generators": tables, "extractor": big, "judge": big}


def test_each_managed_model_is_loaded_once_for_a_batch_and_then_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "PAGE", 2)
    vllm, models = managed(tmp_path, monkeypatch, "big", "small", "late")

    report = ingest(models, *map(repairs, "abc"))
    assert ingest(models, *map(repairs, "abc")).skipped == 3

    assert (report.done, report.traces_added, report.costs[-1].stage) == (3, 9, "merge")
    in_turn = [(event, model) for model in ("late", "small", "big") for event in ("start", "stop")]
    assert (vllm.events(), vllm.living()) == (in_turn, [])


def test_until_settled_loads_the_most_trusted_first_and_each_once(tmp_path, monkeypatch):
    vllm, models = managed(tmp_path, monkeypatch, "big", "late", "small", "unneeded")
    models = {"generators": [table | {"samples": 2} for table in models["generators"]]}
    priors = {"small": 3, "late": 2.5, "big": 2, "unneeded": 1}

    report = ingest(models | {"until_settled": True}, *map(repairs, "abc"), priors=priors)

    assert (report.done, report.samples_taken) == (3, 12)
    assert vllm.events() == [(e, model) for model in ("small", "late") for e in ("start", "stop")]


def test_ctrl_c_frees_the_gpu_and_the_questions(tmp_path, monkeypatch, cypher):
    vllm, models = managed(tmp_path, monkeypatch, "small")

    def interrupt(stage, done, _):
        if (stage, done) == ("sample", 1):
            os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        ingest(models, *map(repairs, "abc"), progress=interrupt)

    assert vllm.starts()
    assert vllm.living() == []
    assert cypher("MATCH (q:Question) WHERE q.lease_owner IS NOT NULL RETURN q.id") == []
    assert ingest(models, *map(repairs, "abc")).done == 3
