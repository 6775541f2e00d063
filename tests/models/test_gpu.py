"""Managed servers start when needed, and leave the GPU free however the run ends."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
import threading

import anyio
import psutil
import pytest
from filelock import FileLock, Timeout

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm.chat import Request
from reasoning_consensus.llm.connection import Connection
from reasoning_consensus.llm.vllm import command, process
from reasoning_consensus.llm.vllm.gpu import Gpu
from tests.support.fake_vllm import ROOT, FakeVllm

PATIENCE = 60  # seconds; only a failing test waits it out
FOREVER = ("--fake-hold", "/nowhere")


def managed(name, *vllm_args, **fields):
    return Model(model=name, managed=True, vllm_args=vllm_args, **fields)


@pytest.fixture
def vllm(tmp_path):
    fake = FakeVllm(tmp_path)
    yield fake
    for pid in (left := fake.living()):
        os.kill(pid, signal.SIGKILL)
    assert not left


@pytest.fixture
def settings(vllm, tmp_path):
    return Settings(home=tmp_path / "home", cache=tmp_path / "cache", vllm=str(vllm.path))


@pytest.fixture
def gpu(settings):
    gpu = Gpu(settings)
    yield gpu
    gpu.release()


@pytest.fixture
def notices(caplog):
    caplog.set_level(logging.INFO, "reasoning_consensus")
    return caplog


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def wait_until(condition):
    run(until(condition))


def gpu_is_free(settings):
    try:
        with FileLock(settings.cache / "gpu.lock", timeout=0):
            return True
    except Timeout:
        return False


def test_models_are_loaded_once_each_and_in_turn(gpu, vllm, settings):
    async def ask(model):
        request = Request(prompt="Who?", seed=0)
        [address] = set(await asyncio.gather(*(gpu.serve(model) for _ in range(50))))
        assert (gpu.loaded, gpu_is_free(settings)) == (model.server, False)
        connection = Connection(model, address)
        completion = await connection.complete(request)
        await connection.close()
        return completion.reply(request).text

    async def main():
        return [await ask(m) for m in (managed("a"), managed("a", temperature=1), managed("b"))]

    assert run(main()) == ["I am a", "I am a", "I am b"]
    gpu.release()
    gpu.release()
    assert vllm.events() == [("start", "a"), ("stop", "a"), ("start", "b"), ("stop", "b")]
    assert [start["living"] for start in vllm.starts()] == [[], []]
    assert (gpu.loaded, vllm.living(), gpu_is_free(settings)) == (None, [], True)

    assert run(ask(managed("b"))) == "I am b"
    assert len({start["environment"]["VLLM_API_KEY"] for start in vllm.starts()}) == 3


def test_the_server_is_private_and_gets_no_secret_of_ours(settings, vllm, monkeypatch):
    for name in ("NEO4J_PASSWORD", "FAKE_HOSTED_KEY", "FAKE_OTHER"):
        monkeypatch.setenv(name, "held")
    hosted = Model(model="h", endpoint="http://127.0.0.1:1", api_key_env="FAKE_HOSTED_KEY")
    gpu = Gpu(settings.model_copy(update={"extractor": hosted}))

    address = run(gpu.serve(managed("../org/a b", "--dtype", "float32", context_length=4096)))
    gpu.release()

    [start] = vllm.starts()
    argv, environment = start["argv"], start["environment"]
    assert argv[:5] == ["serve", "../org/a b", "--host", "127.0.0.1", "--port"]
    assert address.url == f"http://127.0.0.1:{argv[5]}/v1"
    assert argv[6:9] == ["--max-model-len", "4096", "--structured-outputs-config"]
    assert json.loads(argv[9])["disable_any_whitespace"]
    assert argv[-2:] == ["--dtype", "float32"]
    assert (environment["VLLM_API_KEY"], environment["VLLM_NO_USAGE_STATS"]) == (address.key, "1")
    assert [name for name, value in environment.items() if value == "held"] == ["FAKE_OTHER"]
    assert "Loading weights" in (settings.home / "vllm" / "org-a-b.log").read_text()
    assert settings.home.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "model",
    [
        managed("--trust-remote-code"),
        managed("-h"),
        managed("a", "--host", "127.0.0.2"),
        managed("a", "--por=1"),
        managed("a", "--api_key", "hunter2"),
        managed("a", "x\0"),
    ],
)
def test_flags_that_would_undo_ours_are_refused(gpu, vllm, model):
    with pytest.raises(InputError, match=r"vllm_args") as refusal:
        run(gpu.serve(model))

    assert "hunter2" not in str(refusal.value)
    assert (gpu.loaded, vllm.events()) == (None, [])


def test_the_program_is_found_on_the_path_or_beside_python(vllm, monkeypatch):
    monkeypatch.setenv("PATH", str(vllm.path.parent))
    assert command.find_program(Settings()) == vllm.path

    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.setattr(sys, "executable", str(vllm.path.with_name("python")))
    assert command.find_program(Settings()) == vllm.path


def test_a_missing_program_is_explained(settings):
    gpu = Gpu(settings.model_copy(update={"vllm": "no-such-vllm"}))

    with pytest.raises(ServiceError, match=r"org/a is managed.*no-such-vllm.*\.\[vllm\].*`vllm`"):
        run(gpu.serve(managed("org/a")))
    assert gpu.loaded is None


def test_a_home_that_cannot_be_written_is_explained(settings, gpu):
    settings.home.touch()

    with pytest.raises(ServiceError, match="CONSENSUS_HOME"):
        run(gpu.serve(managed("a")))
    assert gpu_is_free(settings)


def test_one_failed_start_answers_every_caller(gpu, vllm, settings, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    said = "OSError: You are trying to access a gated repo with $HF_TOKEN and $VLLM_API_KEY."
    model = managed("org/gated", "--fake-fail", said)

    async def main():
        together = [gpu.serve(model) for _ in range(20)]
        errors = await asyncio.gather(*together, return_exceptions=True)
        return errors + await asyncio.gather(gpu.serve(model), return_exceptions=True)

    [(kind, message)] = {(type(error), str(error)) for error in run(main())}

    assert kind is ServiceError
    assert "while loading org/gated (exit status 1)" in message
    assert "gated repo with *** and ***." in message
    assert "set HF_TOKEN" in message
    assert message.endswith(str(settings.home / "vllm" / "org-gated.log"))
    assert vllm.events() == [("start", "org/gated")]
    assert (gpu.loaded, vllm.living(), gpu_is_free(settings)) == (None, [], True)
    assert run(gpu.serve(managed("b"))).key


@pytest.mark.parametrize(
    ("said", "fix"),
    [
        ("torch.OutOfMemoryError: CUDA out of memory.", "lower `context_length`"),
        ("ValueError: No available memory for the cache blocks.", "lower `context_length`"),
        ("ValueError: Free memory on device (3.22/4.0 GiB) on startup is less", "nvidia-smi"),
        ("ModuleNotFoundError: No module named 'vllm'", "pip install"),
        ("vllm: error: unrecognized arguments: --fast", "vllm_args"),
        (
            "ValidationError: 1 validation error for ModelConfig\n  Value error, User-specified "
            "max_model_len (100000) is greater than the derived max_model_len",
            "what the model allows",
        ),
        ("RuntimeError: The NVIDIA driver on your system is too old", "driver is too old"),
        ("KeyError: 'something new'", None),
    ],
)
def test_the_cause_is_found_above_the_front_ends_own_error(tmp_path, said, fix):
    log = tmp_path / "log"
    log.write_text(
        "WARNING 07-17 [cuda.py:1] ImportError: no NVIDIA driver for an optional kernel\n"
        f"\x1b[1;36m(EngineCore pid=7)\x1b[0;0m ERROR 07-17 [core.py:718] {said}\n"
        + '(APIServer pid=6)   File "utils.py", line 1, in wait\n' * 200
        + "(APIServer pid=6) RuntimeError: Engine core initialization failed. See root cause.\n"
    )

    found = process.diagnose(process.tail(log, []))

    assert said.endswith(found.cause)
    assert fix in found.fix if fix else found.fix is None


def test_a_later_death_is_reported_and_its_engine_stopped(gpu, vllm, settings):
    async def main():
        await gpu.serve(managed("a"))
        os.kill(vllm.starts()[0]["pids"][0], signal.SIGKILL)
        while await gpu.serve(managed("a")):
            await asyncio.sleep(0.01)

    with pytest.raises(ServiceError, match=r"(?s)while serving a \(signal 9\).*memory.*a\.log"):
        run(main())
    assert (len(vllm.starts()), vllm.living(), gpu_is_free(settings)) == (1, [], True)


def test_a_server_does_not_outlive_a_keeper_that_was_killed(gpu, vllm):
    run(gpu.serve(managed("a")))
    keeper = psutil.Process(vllm.starts()[0]["pids"][0]).parent()
    keeper.kill()
    wait_until(lambda: keeper.status() == psutil.STATUS_ZOMBIE)

    gpu.release()

    assert vllm.living() == []


def test_a_start_that_never_ends_is_told_of_and_given_up(gpu, vllm, notices, monkeypatch):
    monkeypatch.setattr(process, "NOTICE_SECONDS", 0)

    async def main():
        start = asyncio.create_task(gpu.serve(managed("a", *FOREVER)))
        await until(lambda: "It last said: Loading weights" in notices.text)
        monkeypatch.setattr(process, "START_SECONDS", 0)
        await start

    with pytest.raises(ServiceError, match=r"(?s)has not loaded a after.*hf download"):
        run(main())
    assert vllm.living() == []


def test_a_cancelled_start_frees_the_gpu(gpu, vllm, settings):
    async def main():
        async with anyio.create_task_group() as tasks:
            for _ in range(3):
                tasks.start_soon(gpu.serve, managed("a", *FOREVER))
            await until(vllm.starts)
            tasks.cancel_scope.cancel()
        return gpu.loaded, vllm.living(), gpu_is_free(settings)

    assert run(main()) == (None, [], True)


def test_one_cancelled_caller_leaves_the_start_to_the_others(gpu, vllm, tmp_path):
    model = managed("a", "--fake-hold", str(tmp_path / "go"))

    async def main():
        first, second = (asyncio.create_task(gpu.serve(model)) for _ in range(2))
        await until(vllm.starts)
        first.cancel()
        await asyncio.wait([first])
        (tmp_path / "go").touch()
        return await second

    assert run(main()).key
    assert vllm.events() == [("start", "a")]


def test_a_release_in_the_middle_of_a_start_ends_the_wait(gpu, vllm):
    async def main():
        start = asyncio.create_task(gpu.serve(managed("a", *FOREVER)))
        await until(vllm.starts)
        gpu.release()
        await start

    with pytest.raises(ServiceError, match="stopped before it had loaded a"):
        run(main())
    assert vllm.living() == []


def test_a_second_run_waits_for_the_gpu(gpu, vllm, settings, notices):
    other = Gpu(settings)

    async def main():
        await other.serve(managed("a"))
        start = asyncio.create_task(gpu.serve(managed("b")))
        await until(lambda: "Waiting for another run" in notices.text)
        await asyncio.to_thread(other.release)
        await start

    run(main())
    assert vllm.events() == [("start", "a"), ("stop", "a"), ("start", "b")]


def test_a_server_that_ignores_sigterm_is_killed(gpu, vllm, monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.1)
    run(gpu.serve(managed("a", "--fake-stubborn")))

    gpu.release()

    assert vllm.living() == []


def test_ctrl_c_during_a_release_cuts_the_grace_short(gpu, vllm, settings, monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", PATIENCE)
    run(gpu.serve(managed("a", "--fake-stubborn")))

    def press():
        wait_until(lambda: ("ignored", "a") in vllm.events())
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored in the background
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        gpu.release()
    signal.signal(signal.SIGINT, before)

    assert (vllm.living(), gpu_is_free(settings)) == ([], True)


OWNER = """
import asyncio, signal, sys
from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.llm.vllm import gpu, process

signal.signal(signal.SIGINT, signal.default_int_handler)
process.GRACE_SECONDS = 1
owner = gpu.Gpu(Settings.model_validate_json(sys.argv[1]))
asyncio.run(owner.serve(Model(model="a", managed=True, vllm_args=sys.argv[2:])))
"""


@pytest.fixture
def owner(settings, vllm):
    """Starts another run, as a shell would, and leaves it in the middle of a start."""

    def start(*flags):
        command = [sys.executable, "-c", OWNER, settings.model_dump_json(), *FOREVER, *flags]
        runs.append(subprocess.Popen(command, cwd=ROOT, process_group=0, stderr=subprocess.DEVNULL))
        wait_until(vllm.starts)
        return runs[-1]

    runs = []
    yield start
    for run in runs:
        run.kill()
        run.wait()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_run_stops_its_server(owner, vllm, settings, ending):
    process = owner()

    os.killpg(process.pid, ending)

    assert process.wait(PATIENCE) == -ending
    wait_until(lambda: not vllm.living())
    assert vllm.events() == [("start", "a"), ("stop", "a")]
    assert gpu_is_free(settings)


def test_after_kill_9_the_next_run_starts_only_once_the_server_is_gone(owner, gpu, vllm):
    owner("--fake-stubborn").kill()

    run(gpu.serve(managed("b")))

    assert vllm.events() == [("start", "a"), ("ignored", "a"), ("start", "b")]
    assert vllm.starts()[1]["living"] == []
