"""Work that is left to workers, and several runners at one question."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from reasoning_consensus import Consensus, ServiceError
from reasoning_consensus.ingest.work import heartbeat, runner
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.runners import announce, backlog
from reasoning_consensus.store.work import Leases
from tests.support.builders import question, stating, trace, weights, worked_example, write_lines
from tests.support.fake_vllm import FakeVllm
from tests.support.players import panel, play, repairs, role, roles, spoiled
from tests.support.scripted import HANG, error
from tests.support.serving import path, serving, until

pytestmark = pytest.mark.usefixtures("cypher")


@pytest.fixture(autouse=True)
def playing(llm):
    llm.script = play


@contextmanager
def worker(**models):
    with Consensus(**models) as served:
        served.probe()
        with served.working():
            yield


def ingest(models, *lines, **options):
    with Consensus(**models) as store:
        return store.ingest(*lines or [repairs()], **options)


def finished(store):
    return until(store.status, lambda status: not status.pending_by_stage)


def test_what_is_queued_waits_for_a_worker_that_has_its_models(cli, store, llm):
    write_lines("f.jsonl", repairs("sampled"), worked_example())
    flags = f"--model big --endpoint {llm.url}"

    run = cli(f"ingest f.jsonl --no-wait {flags}")

    assert (run.status, llm.seen) == (0, [])
    assert "0 done, 0 skipped (already stored), 2 queued" in run.prose
    assert "1 at sample, 1 at embed 2 are queued, and no worker runs" in cli("status").prose
    assert cli("ingest f.jsonl --no-wait --budget 5").status == 2
    with worker():
        until(lambda: store.show("q").status == "done")
        assert "No worker has big" in cli("status").prose
        with worker(generators=["big"], endpoint=llm.url):
            assert finished(store).collections[0].done == 2
    assert store.status().backlog.runners == []


def test_a_run_keeps_its_questions_until_it_breaks_off(store, llm):
    def break_off(stage, done, _):
        if (stage, done) == ("read", 1):
            ingest({}, worked_example(id="later"), wait=False)
            until(lambda: store.show("later").status == "done")
            assert llm.seen == []
            raise ServiceError("gone")

    with worker(**panel(llm)):
        with pytest.raises(ServiceError):
            ingest(panel(llm), progress=break_off)
        assert finished(store).collections[0].done == 2


def test_a_budget_takes_questions_back_from_the_workers(store, llm):
    ingest(panel(llm), wait=False)
    assert ingest(panel(llm), budget=1).pending == 1

    waiting = store.status().backlog
    assert (waiting.queued, waiting.budgeted) == (0, 1)


def test_sigterm_stops_cleanly(store, llm, cypher, tmp_path):
    llm.script = spoiled("small", HANG)
    write_lines(tmp_path / "f.jsonl", repairs())
    ingest({"generators": ["big", "small"], "endpoint": llm.url}, wait=False)
    line = f"-m reasoning_consensus ingest f.jsonl --model big --model small --endpoint {llm.url}"
    with subprocess.Popen(
        [sys.executable, *line.split()], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            until(lambda: store.status().collections[0].traces == 5)
            process.terminate()
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()

    assert (process.returncode, "Traceback" in said) == (130, False)
    assert cypher("MATCH (q:Question) RETURN q.lease_owner AS owner") == [{"owner": None}]
    left = store.status().backlog
    assert (left.queued, left.runners) == (1, [])


def test_retry_takes_up_the_failed_and_the_partial_and_leaves_no_mark(cli, store, llm):
    lines = [repairs("failed"), repairs("partial"), repairs("sound")]
    models = panel(llm, "big", "small", "late")
    ingest(models, *lines)
    undisturbed = list(store.export())
    store.delete(collection="default")

    def script(seen):
        failing = {"failed": "extractor", "partial": "big"}
        hit = any(f"repair {id}" in seen.prompt and seen.model == m for id, m in failing.items())
        return error(400, "Out of order.") if hit else play(seen)

    llm.script = script
    ingest(models, *lines)
    assert "failed (default) failed at extract" in cli("status").prose
    llm.script = play
    llm.seen.clear()

    with serving(work=False) as api:
        assert api.post("/v1/retry", json={"ids": ["failed", "sound"]}).json() == {"questions": 1}
        assert api.post("/v1/retry", json={"ids": ["typo"]}).status_code == 404
    with Consensus(**models) as mended:
        assert mended.retry().done == 1
    with worker(**models):
        finished(store)

    assert roles(llm)["sample"] == 2
    undisturbed[1]["result"]["revision"] = 2
    assert list(store.export()) == undisturbed
    assert "No question has failed" in cli("retry").out


def test_the_order_in_which_samples_arrive_leaves_no_mark(store, llm, cypher):
    def arriving(order):
        def script(seen):
            if role(seen) == "sample":
                until(lambda: sum(role(s) == "sample" for s in llm.seen) == 4)
                seeds = order([s.body["seed"] for s in llm.seen if role(s) == "sample"])
                ahead = seeds.index(seen.body["seed"])
                until(lambda: cypher("MATCH (t:Trace) RETURN count(t) AS n") == [{"n": ahead}])
            return play(seen)

        llm.seen.clear()
        llm.script = script
        ingest(panel(llm))
        [line] = store.export()
        store.delete("q")
        return line

    assert arriving(sorted) == arriving(lambda seeds: sorted(seeds, reverse=True))


def test_two_runs_with_different_panels_each_get_their_samples(store, llm):
    both = threading.Barrier(2, timeout=60)

    def run(model):
        def meet(stage, _, total):
            if stage == "read" and total:
                both.wait()

        return ingest(panel(llm, model), *map(repairs, "abc"), progress=meet)

    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(run, ["big", "small"]))

    assert [(r.done, r.partial, r.traces_added) for r in reports] == [(3, 0, 6)] * 2
    assert [(q.traces_scored, q.revision) for q in store.list()] == [(4, 1)] * 3


def test_a_run_does_not_wait_for_the_panel_of_one_that_has_ended(store, llm):
    second_has_read = threading.Event()

    def second():
        return ingest(panel(llm, "small"), progress=lambda *_: second_has_read.set())

    def break_off(*_):
        reports.append(pool.submit(second))
        second_has_read.wait(60)
        raise ServiceError("gone")

    reports = []
    with ThreadPoolExecutor(1) as pool, pytest.raises(ServiceError):
        ingest(panel(llm, "big"), progress=break_off)

    [missing] = reports[0].result().missing_samples
    assert (missing.model, "not configured" in missing.reason) == ("big", True)


def test_queued_panels_add_up_and_a_run_replaces_them_aloud(store, llm, caplog):
    for model in ("big", "small"):
        ingest(panel(llm, model), repairs("a"), repairs("b"), wait=False)

    ingest(panel(llm, "big"), repairs("a"))
    with worker(**panel(llm)):
        finished(store)

    assert [q.traces_scored for q in store.list()] == [2, 4]
    assert "Samples of 'small' were pending. They are dropped" in caplog.text


def test_a_run_adds_its_panel_to_one_that_a_worker_has_taken_up(store, llm):
    run_has_read = threading.Event()
    llm.script = lambda seen: run_has_read.wait(60) and play(seen)
    ingest(panel(llm, "big"), wait=False)

    with worker(**panel(llm, "big")):
        until(lambda: llm.seen)
        report = ingest(panel(llm, "small"), progress=lambda *_: run_has_read.set())

    assert (report.partial, store.show("q").traces_scored) == (0, 4)


def test_a_run_replaces_the_panel_of_one_that_broke_off_whoever_else_is_alive(store, db, llm):
    def break_off(*_):
        raise ServiceError("gone")

    with pytest.raises(ServiceError):
        ingest(panel(llm, "big"), progress=break_off)
    announce(db, "idle", {"command": "worker", "offers": ["sample big"]}, seconds=99)

    report = ingest(panel(llm, "small"))

    assert (report.partial, store.show("q").traces_scored) == (0, 2)


def test_a_mistyped_name_is_mended_beside_a_worker_that_has_left_the_question(store, llm, cypher):
    ingest(panel(llm, "big", "typo"), wait=False)

    with worker(**panel(llm, "big")):
        until(lambda: cypher("MATCH (q:Question {unsampled: ['typo'], runs: []}) RETURN q.id"))
        report = ingest(panel(llm, "big", "small"))

    assert (report.partial, store.show("q").traces_scored) == (0, 4)


def test_a_heartbeat_goes_on_while_a_leased_question_is_locked(store, db, cypher, monkeypatch):
    monkeypatch.setattr(heartbeat, "LIFE_SECONDS", 0.6)
    ingest({}, worked_example(), wait=False)
    uid, beats = store.state("q").uid, set()

    def hold(tx):
        lock(tx, uid)
        read = "MATCH (r:ConsensusRunner) RETURN r.until AS until"
        until(lambda: beats.add(cypher(read)[0]["until"]) or len(beats) > 4)

    with heartbeat.Heartbeat(store._link, "test") as beating, beating.leases(db) as leases:
        assert list(leases.take([uid], "embed")) == [uid]
        db.write(hold)


def test_a_bad_template_stops_a_server_at_its_start(cli):
    run = cli("serve --no-work --port 0 --template nonesuch")

    assert (run.status, "There is no template 'nonesuch'" in run.err) == (2, True)


def test_a_question_with_a_model_that_cannot_load_holds_up_no_other(store, monkeypatch, tmp_path):
    with monkeypatch.context() as mistyped:
        mistyped.setenv("CONSENSUS_EMBEDDER", str(tmp_path))
        bad = [question(stating("It rained."), id=f"bad{n}") for n in range(12)]
        ingest({}, *bad, wait=False)
    ingest({}, worked_example(), wait=False)

    with worker():
        until(lambda: store.show("q").status == "done")
        [delay] = until(lambda: store.status().backlog.delays)

    assert "Cannot load the embedding model" in delay


def test_a_question_that_kills_its_workers_is_tried_alone_and_set_aside(store, db, monkeypatch):
    ingest({}, worked_example(id="deadly"), worked_example(id="sound"), wait=False)
    uids = [q.uid for q in store.list()]
    sweep = runner.Runner._sweep

    async def dying(self, kind, these):
        if uids[0] not in these:
            return await sweep(self, kind, these)
        Leases(db, seconds=0).take(these, kind.stage)
        raise SystemError

    monkeypatch.setattr(runner.Runner, "_sweep", dying)
    monkeypatch.setattr("reasoning_consensus.ingest.work.worker.LONGEST_PAUSE", 0.01)
    with worker():
        [failure] = finished(store).failures

    assert (failure.id, "died" in failure.error) == ("deadly", True)
    assert store.show("sound").status == "done"


def test_ingests_a_worker_the_api_and_an_auditor_act_as_if_in_turn(store):
    late = [trace("NO", "g; no < g", model=f"late{number}") for number in range(3)]
    rejection = {"action": "reject_claim", "claim": "s", "reason": "Repealed."}
    store.ingest(worked_example(), worked_example(id="in turn"), question(*late, id="in turn"))

    with serving() as api, worker(), ThreadPoolExecutor(4) as pool:
        api.post(path("in turn", "/overrides"), json=rejection).raise_for_status()
        acts = [
            pool.submit(ingest, {}, question(late[0])),
            pool.submit(ingest, {}, question(late[1])),
            pool.submit(api.post, path("q", "/traces"), json={"traces": late[2:]}),
            pool.submit(api.post, path("q", "/overrides"), json=rejection),
        ]
        assert [act.result().status_code for act in acts[2:]] == [202, 200]
        assert [act.result().done for act in acts[:2]] == [1, 1]
        finished(store)

    together, in_turn = store.show("q"), store.show("in turn")
    assert (together.overridden, together.traces_scored) == (True, 7)
    assert weights(together) == weights(in_turn)
    assert store.check().findings == []


def test_of_two_workers_one_loads_each_managed_model_once(store, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "PAGE", 2)
    vllm, hold = FakeVllm(tmp_path, "tests.support.players.play"), tmp_path / "loaded"
    monkeypatch.setenv("CONSENSUS_VLLM", str(vllm.path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "test")
    table = {"managed": True, "samples": 1, "vllm_args": ["--fake-hold", str(hold)]}
    models = {"generators": [table | {"model": "big"}, table | {"model": "small"}]}
    ingest(models, *map(repairs, "abcde"), wait=False)

    with worker(**models), worker(**models):
        until(vllm.starts)
        ingest(models, repairs("late"), wait=False)
        hold.touch()
        assert finished(store).collections[0].traces_scored == 12

    in_turn = [(event, model) for model in ("big", "small") for event in ("start", "stop")]
    assert (vllm.events(), vllm.living()) == (in_turn, [])


def test_status_gives_a_running_ingests_rate(cli, store, llm, monkeypatch):
    monkeypatch.setattr(heartbeat, "LIFE_SECONDS", 3)
    seen_by_status = threading.Event()

    def script(seen):
        if "repair b" in seen.prompt:
            seen_by_status.wait(60)
        return play(seen)

    llm.script, started = script, time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(ingest, panel(llm), repairs("a"), repairs("b"))
        rates = until(lambda: json.loads(cli("status --json").out)["backlog"]["per_minute"])
        shown = until(lambda: cli("status").prose, lambda prose: "Time left: about" in prose)
        seen_by_status.set()

    assert rates["sample"] >= 60 / (time.monotonic() - started)
    assert "1 at sample, 1 at extract Running: ingest on" in shown


def test_time_left_adds_up_the_stages_at_the_busy_runners_rates(db, llm):
    ingest(panel(llm), *map(repairs, "abc"), worked_example(), wait=False)
    known = {"command": "worker", "host": "h", "pid": 1, "offers": [], "busy": True}
    known |= {"stages": ["sample", "score"], "per_minute": [3, 1]}
    for uid, busy, seconds in [("a", True, 99), ("b", True, 99), ("c", False, 99), ("d", True, 0)]:
        announce(db, uid, known | {"busy": busy}, seconds)

    found = backlog(db)

    assert found.per_minute == {"sample": 6, "score": 2}
    assert found.seconds_left == 60 * (3 / 6 + 4 / 2)
