"""The fault script in short, and what else needs its Ray cluster."""

import json
import re
import socket

import neo4j
import pytest

from reasoning_consensus import Consensus, InputError
from reasoning_consensus.config.models import Model
from reasoning_consensus.llm.vllm.command import gpus_needed
from tests.support.builders import write_lines
from tests.support.fake_vllm import FakeVllm
from tests.support.players import repairs
from tools.faults import faults
from tools.faults.processes import until
from tools.faults.world import KEY, SHORT, World


@pytest.fixture(scope="module")
def world(server, tmp_path_factory):
    with neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", server.uri)
        patch.setenv("NEO4J_PASSWORD", server.password)
        with World(tmp_path_factory.mktemp("faults"), SHORT, seed=1) as prepared:
            yield prepared


def survives(world, fault):
    with world.trial():
        fault(world)
    assert world.reader.seen["whole"]


@pytest.mark.parametrize(
    "fault",
    [
        faults.kill_ingest_for_a_worker,
        faults.lose_llm,
        faults.ingest_four_times,
        faults.kill_api,
    ],
)
def test_nothing_is_lost(world, fault):
    survives(world, fault)


def test_a_budget_holds_on_ray_and_no_secret_is_logged(world, server):
    world.empty()

    run = world.ingest(f"--ray {world.cluster.address} --budget 1500 --json")

    assert run.wait() == 1, run.err
    costs = json.loads(run.out)["costs"]
    assert [(cost["stage"], cost["requests"]) for cost in costs] == [
        *[("sample", 6)] * 2,
        ("extract", 2),  # 14 requests of 110 tokens are the first to pass it
    ]
    assert world.llm.requests.total() == 14
    assert json.loads(run.out)["traces_added"] == 12
    logs = [f.read_bytes() for f in world.cluster.folder.glob("**/logs/*.*") if f.is_file()]
    assert logs
    for secret in (KEY, server.password):
        assert not any(secret.encode() in log for log in [*logs, run.err.encode()])


def test_each_gpu_of_a_cluster_loads_a_managed_model_for_its_share(world, tmp_path):
    world.empty()
    vllm = FakeVllm(tmp_path, "tests.support.players.undecided")
    write_lines(tmp_path / "f.jsonl", *(repairs(f"many{number}") for number in range(33)))
    (tmp_path / "consensus.toml").write_text(
        f'vllm = "{vllm.path}"\n[[generators]]\nmodel = "big"\nmanaged = true\nsamples = 1'
    )

    assert world.start("ingest f.jsonl --no-wait", tmp_path).wait() == 0

    run = world.start(f"worker --ray {world.cluster.address}", tmp_path)

    until(lambda: world.store.status().collections[0].done == 33, pause=0.5)
    assert run.stop() == 130, run.err
    assert "SIGTERM received" not in run.err  # as Ray's handler says, before it aborts the process
    assert (len(vllm.starts()), vllm.living()) == (2, [])
    assert sorted(re.findall(r"big-(\d)\.log", run.err)) == ["1", "2"]  # the devices


def test_a_run_on_ray_holds_no_place_while_it_waits_for_anothers_samples(world, tmp_path):
    world.empty()
    vllm, hold = FakeVllm(tmp_path, "tests.support.players.undecided"), tmp_path / "loaded"
    runs = []
    for model in ("big", "small"):
        (folder := tmp_path / model).mkdir()
        write_lines(folder / "f.jsonl", *(repairs(f"many{number}") for number in range(33)))
        table = f'model = "{model}"\nmanaged = true\nsamples = 1'
        (folder / "consensus.toml").write_text(
            f'vllm = "{vllm.path}"\n[[generators]]\n{table}\nvllm_args = ["--fake-hold", "{hold}"]'
        )
        runs.append(world.start(f"ingest f.jsonl --ray {world.cluster.address}", folder))
        until(lambda: "read: 33/33" in runs[-1].err and len(vllm.starts()) == 2)
    hold.touch()

    assert [run.wait() for run in runs] == [0, 0], [run.err for run in runs]
    assert {question.traces_total for question in world.store.list()} == {2}


def test_a_wrong_address_is_named(world):
    world.empty()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = world.ingest(f"--ray 127.0.0.1:{unused.getsockname()[1]}")

        assert (run.wait(), "Cannot join the Ray cluster" in run.err) == (1, True)
    with pytest.raises(InputError, match="write HOST:PORT, or auto"):
        Consensus(ray="local")


def test_ray_outlives_a_killed_worker_and_a_lost_node(world):
    harms = world.cluster.kill_worker, world.cluster.lose_node
    survives(world, lambda _: faults.survive_on_ray(world, *harms))


@pytest.mark.parametrize(
    ("arguments", "gpus"),
    [([], 1), (["--tensor-parallel-size", "4"], 4), (["-tp=2", "--pipeline_parallel_size=2"], 4)],
)
def test_a_managed_model_declares_its_gpus(arguments, gpus):
    assert gpus_needed(Model(model="m", managed=True, vllm_args=arguments)) == gpus
