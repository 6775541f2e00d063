"""The faults. Each is followed by the same ingest again, and by the checks of `World.trial`."""

import json
import time

import httpx2
import psutil

from reasoning_consensus.store.local.home import ROOM_TO_START
from tools.faults.processes import until

_NO_ROOM = "ran out of space"


def kill_ingest(world):
    run = world.ingest()
    run.reach(world.moment())
    run.kill()
    world.after_kill()


def kill_ingest_for_a_worker(world):
    kill_ingest(world)
    world.leave_to_a_worker()


def kill_neo4j(world):
    server = psutil.Process(world.store.db_status().pid)
    run = world.ingest()
    run.reach(world.moment())
    server.kill()
    assert run.wait() in (0, 1), run.err
    assert "Traceback" not in run.err, run.err
    world.store.db_start()


def fill_disk(world):
    """Once there is room, the next command is all that it takes."""
    _ingest_until_the_disk_is_full(world)
    world.disk.make_room()
    world.store.db_start()


def fill_disk_and_stop(world):
    """Given some room, Neo4j writes the half-written end of its log again as it stops."""
    _ingest_until_the_disk_is_full(world)
    world.disk.leave_free(ROOM_TO_START // 2)
    world.store.db_stop()
    refused = world.start("db start")
    assert (refused.wait(), _NO_ROOM in refused.err) == (1, True), refused.err
    world.disk.make_room()
    world.store.db_start()


def fill_disk_under_api(world):
    """The API and a worker must recover by themselves, and finish all that was acknowledged."""
    (server, url), worker = world.serve("--no-work"), world.start("worker")
    with httpx2.Client(base_url=url, timeout=120, trust_env=False) as api:
        sent = world.lines[: world.chance.randint(len(world.lines) // 2, len(world.lines) - 1)]
        for line in sent:
            assert api.post("/questions", json=line).status_code == 202
        world.disk.leave_free(0)
        until(lambda: api.get("/status").status_code != 200 and _NO_ROOM in worker.err, 0.2)
        refused = api.post("/questions", json=world.lines[-1])
        assert (refused.status_code, _NO_ROOM in refused.text) == (503, True), refused.text
        world.disk.make_room()

        def statuses():
            return [q["status"] for q in api.get("/questions").json().get("items", ())]

        until(lambda: statuses() == ["done"] * len(sent), 0.2)
    for command in (server, worker):
        command.stop()
        assert "Traceback" not in command.err, command.err


def _ingest_until_the_disk_is_full(world):
    run = world.ingest()
    run.reach(world.moment())
    world.disk.leave_free(world.chance.randrange(100_000))
    assert (run.wait(), _NO_ROOM in run.err) == (1, True), run.err
    assert "Traceback" not in run.err, run.err
    status = world.store.db_status()
    assert (status.running, _NO_ROOM in str(status.error)) == (False, True), status


def lose_llm(world):
    run = _held_at_a_request(world)
    world.llm.leave()
    world.llm.flowing.set()
    time.sleep(world.size.outage)
    world.llm.come_back()
    assert run.wait() in (0, 1), run.err


def ingest_four_times(world):
    runs = [world.ingest() for _ in range(4)]
    for run in runs:
        assert run.wait() == 0, run.out + run.err
    assert world.llm.requests.total() == world.requests, "Some request was made twice."


def kill_api(world):
    server, url = world.serve()
    sent = world.lines[: world.chance.randint(1, len(world.lines))]
    with httpx2.Client(timeout=120, trust_env=False) as api:
        for line in sent:
            assert api.post(f"{url}/questions", json=line).status_code == 202
        server.kill()
    world.after_kill()
    world.leave_to_a_worker()
    assert [question.status for question in world.store.list()] == ["done"] * len(sent)


def kill_ray_worker(world):
    survive_on_ray(world, world.cluster.kill_worker)


def lose_ray_node(world):
    survive_on_ray(world, world.cluster.lose_node)
    world.drop_cluster()


def survive_on_ray(world, *harms):
    """Ray must finish the run that it was in, which must know of all that was paid for."""
    run = _held_at_a_request(world, f"--ray {world.cluster.address} --json")
    for harm in harms:
        harm()
    world.llm.flowing.set()
    assert run.wait() == 0, run.out + run.err
    report = json.loads(run.out)
    assert report["done"] == len(world.lines)
    counted = sum(cost["requests"] for cost in report["costs"])
    assert world.requests <= counted <= world.llm.requests.total()


def _held_at_a_request(world, flags=""):
    world.llm.hold_at = world.chance.randint(1, world.requests)
    run = world.ingest(flags)
    until(lambda: not (world.llm.flowing.is_set() and run.is_running))
    assert run.is_running, run.err
    return run


TIMES = {
    kill_ingest: 20,
    kill_ingest_for_a_worker: 2,
    kill_neo4j: 5,
    fill_disk: 2,
    fill_disk_and_stop: 3,
    fill_disk_under_api: 1,
    lose_llm: 2,
    ingest_four_times: 1,
    kill_api: 2,
    kill_ray_worker: 1,
    lose_ray_node: 1,
}
ON_A_SMALL_DISK = (fill_disk, fill_disk_and_stop, fill_disk_under_api)
